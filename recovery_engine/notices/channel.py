"""Send a notice to one Apprise URL. The URL holds a secret, so it is never logged or stored."""

import hashlib
import hmac
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property
from typing import NamedTuple

from recovery_engine.notices.pagers import Pager
from recovery_engine.notices.recipients import Recipients
from recovery_engine.notices.wording import Notice
from recovery_engine.resources import require

# Each of these logs a request's address or headers, which is where most services put the token.
_TELLTALES = ("apprise", "urllib3", "requests_oauthlib", "oauthlib")
_STATUS = re.compile(r"\b(?:error|status|code)[=: ]+([3-5]\d\d)\b", re.IGNORECASE)
_HASH_ROUNDS = 100_000

_withheld: ContextVar[list[str] | None] = ContextVar("recovery_withheld", default=None)


class Delivery(NamedTuple):
    """What became of a notice."""

    trouble: str | None = None
    """Why it did not reach every recipient, if it did not."""
    reached: tuple[str, ...] = ()
    """The recipients that have it despite the trouble, as hashes."""


class Channel:
    """Sends to one Apprise URL. Messages name it by `place`, such as "notify[1]"."""

    def __init__(self, url: str, place: str) -> None:
        require("notify", "apprise")
        from apprise import Apprise

        self._url, self._apprise, service = url.strip(), Apprise(), None
        with _logs_withheld(), suppress(Exception):
            service = Apprise.instantiate(self._url)
        if service is None or len(self._url.split()) > 1:
            raise ValueError(
                f"{place} is not a URL that Apprise can use, such as slack://A/B/C or "
                "jsons://host/path. It is not shown here, because it may hold a secret."
            )
        self._apprise.add(service)
        self._service, self.pager = service, Pager.of(service)
        Recipients.prepare(service)
        self.name = f"{place} ({service.service_name})"
        # The text is inert already, and Apprise's escapes for Markdown would break the link.
        usual = service.resolve_format()
        self._format, self._break = ("markdown", "\n\n") if usual == "markdown" else ("text", "\n")

    def __repr__(self) -> str:
        return f"<Channel {self.name}>"

    @property
    def id(self) -> str:
        """Return the name that the ledger knows this channel by."""
        return self._secret.hex()[:20]

    @cached_property
    def _secret(self) -> bytes:
        """Hash the URL alike in every worker, and slowly, so that a ledger reveals no password."""
        url = self._url.encode(errors="replace")
        return hashlib.pbkdf2_hmac("sha256", url, b"recovery-engine channel", _HASH_ROUNDS)

    def send(self, notice: Notice, alert: str, reached: Iterable[str] = ()) -> Delivery:
        """Send the notice to the recipients that it has not `reached` yet, and wait.

        `alert` is the key by which a pager pairs a notice with its all-clear.
        """
        body = self._break.join([*notice.lines, *filter(None, [notice.link])])
        recipients = Recipients(self._service, reached, self._hashed)
        with _logs_withheld() as said, suppress(Exception):
            if self._deliver(notice, body, alert):
                return Delivery()
        if status := _STATUS.search("\n".join(said)):
            why = f"it answered with status {status[1]}"
        elif any("connection" in line.lower() for line in said):
            why = "it could not be reached in time"
        else:
            why = "it did not accept the notice"
        if recipients.reached:
            why = f"{why} for {recipients.missed()} of its recipients; the others have it"
        return Delivery(why, tuple(sorted(recipients.reached)))

    def _deliver(self, notice: Notice, body: str, alert: str) -> bool:
        if self.pager:
            self.pager.address(alert)
            if notice.kind == "success" and self.pager.needs_own_close:
                return self.pager.close(f"{notice.title}\n{body}")
        return bool(self._apprise.notify(body, notice.title, notice.kind, body_format=self._format))

    def _hashed(self, recipient: str) -> str:
        """Hash a recipient for the ledger, as slowly as the URL that it is a part of."""
        return hmac.new(self._secret, recipient.encode(errors="replace"), "sha256").hexdigest()[:16]


@contextmanager
def _logs_withheld() -> Iterator[list[str]]:
    """Keep what this context logs from every handler, and yield the warnings among it."""
    for name, logger in list(logging.root.manager.loggerDict.items()):
        if isinstance(logger, logging.Logger) and name.partition(".")[0] in _TELLTALES:
            logger.addFilter(_may_be_logged)
    said: list[str] = []
    token = _withheld.set(said)
    try:
        yield said
    finally:
        _withheld.reset(token)


def _may_be_logged(record: logging.LogRecord) -> bool:
    said = _withheld.get()
    if said is not None and record.levelno >= logging.WARNING:
        with suppress(Exception):
            said.append(record.getMessage())
    return said is None
