"""One Apprise URL. It holds a token or a password, so nothing here lets it out."""

import hashlib
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property

from recovery_engine.notices.wording import Notice
from recovery_engine.resources import require

# Each of these logs a request's address or headers, which is where most services put the token.
_TELLTALES = ("apprise", "urllib3", "requests_oauthlib", "oauthlib")
_STATUS = re.compile(r"\b(?:error|status|code)[=: ]+([3-5]\d\d)\b", re.IGNORECASE)
_HASH_ROUNDS = 100_000

_withheld: ContextVar[list[str] | None] = ContextVar("recovery_withheld", default=None)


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
        self.name = f"{place} ({service.service_name})"
        # The text is inert already, and Apprise's escapes for Markdown would break the link.
        usual = getattr(service, "resolve_format", lambda: service.notify_format)()  # Apprise 2, 1.
        self._format, self._break = ("markdown", "\n\n") if usual == "markdown" else ("text", "\n")

    def __repr__(self) -> str:
        return f"<Channel {self.name}>"

    @cached_property
    def id(self) -> str:
        """Hash the URL alike in every worker, and slowly, so that a ledger reveals no password."""
        secret = self._url.encode(errors="replace")
        return hashlib.pbkdf2_hmac(
            "sha256", secret, b"recovery-engine channel", _HASH_ROUNDS
        ).hex()[:20]

    def send(self, notice: Notice) -> str | None:
        """Send the notice and wait. Return None if it was delivered, or else the reason."""
        body = self._break.join([*notice.lines, *filter(None, [notice.link])])
        with _logs_withheld() as said, suppress(Exception):
            if self._apprise.notify(body, notice.title, notice.kind, body_format=self._format):
                return None
        if status := _STATUS.search("\n".join(said)):
            return f"it answered with status {status[1]}"
        unreached = any("connection" in line.lower() for line in said)
        return "it could not be reached in time" if unreached else "it did not accept the notice"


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
