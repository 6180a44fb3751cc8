"""Track which of a URL's recipients have a notice, so that only the others get it again."""

from collections.abc import Callable, Iterable
from typing import Any

_SHOWN = 3
"""The most characters of a recipient that a message shows. A topic or a device is a secret."""


class Recipients:
    """Takes over the two methods by which a plugin skips a recipient and notes a delivery.

    Apprise remembers those only within one call, and says of the whole URL that it failed.
    """

    def __init__(self, service: Any, reached: Iterable[str], hashed: Callable[[str], str]) -> None:
        self.reached = set(reached)
        """A hash for each recipient that has the notice."""
        self._hashed, self._piece, self._missed = hashed, 0, dict[str, object]()
        service.is_delivered, service.mark_delivered = self._is_delivered, self._mark_delivered

    @staticmethod
    def prepare(service: Any) -> None:
        """Set a plugin up so that each recipient succeeds or fails alone."""
        from apprise.plugins.email import NotifyEmail

        service.retry = 0  # The notifier retries.
        if isinstance(service, NotifyEmail):
            # If the server refuses one address of a mail, the plugin counts all as refused.
            copied = (service.cc | service.bcc) - {address for _, address in service.targets}
            service.targets += [(False, address) for address in sorted(copied)]
            service.cc, service.bcc = set(), set()

    def missed(self) -> str:
        """Name those that were not reached, by as little as tells them apart."""
        starts = dict.fromkeys(filter(None, map(_start_of, self._missed.values())))
        return ", ".join(f"'{start}...'" for start in starts) or "some"

    def _is_delivered(self, key: object, per_message: bool = False) -> bool:
        if type(key) is object:  # Apprise asks this before each piece of a message that it splits.
            self._piece += 1
            return False
        if (name := self._name(key, per_message)) not in self.reached:
            self._missed[name] = key
        return name in self.reached

    def _mark_delivered(self, key: object, per_message: bool = False) -> None:
        if type(key) is not object:
            self.reached.add(name := self._name(key, per_message))
            self._missed.pop(name, None)

    def _name(self, key: object, per_message: bool) -> str:
        return self._hashed(f"{0 if per_message else self._piece} {key!r}")


def _start_of(key: object) -> str:
    """Return the start of the name in a plugin's key, such as ("message", "#ops")."""
    parts = [str(part) for part in (key if isinstance(key, tuple) else [key]) if part]
    name = parts[-1] if parts else ""
    return name[: min(_SHOWN, len(name) // 2)]
