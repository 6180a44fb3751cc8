"""What one attempt was seen to send."""

from collections.abc import Container, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, Token
from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

from recovery_engine.diagnosis import Diagnosis, Effect, classify
from recovery_engine.diagnosis.refusals import status_refuses


class _Fate(Enum):
    UNANSWERED = auto()
    ANSWERED = auto()
    REFUSED = auto()
    SEEN_BELOW = auto()


@dataclass(slots=True, eq=False)
class Sent:
    """One request. No address, header or body is kept."""

    method: str
    is_write: bool
    status: int | None = None
    fate: _Fate = _Fate.UNANSWERED

    def answered(self, status: int, header_names: Container[str]) -> None:
        # A test's mock may stand in for the response.
        if self.fate is not _Fate.SEEN_BELOW and isinstance(status, int):
            self.status = status
            self.fate = _Fate.REFUSED if status_refuses(status, header_names) else _Fate.ANSWERED

    def failed(self, error: Exception) -> None:
        if self.fate is _Fate.UNANSWERED and classify(error).effect is Effect.NONE:
            self.fate = _Fate.REFUSED

    def seen_below(self) -> None:
        """A lower layer of the client reports this request, and each retry of it."""
        self.fate = _Fate.SEEN_BELOW


class Watch:
    """The requests of one attempt, and of the attempts inside it. Enter it around the attempt.

    `watching()` makes one that records. `Watch()` is one that is off, and sees nothing.
    """

    def __init__(self, *, records: bool = False, sees_all: bool = True) -> None:
        self.on = records and sees_all
        """Whether it records, with every client that the watcher knows in its sight."""
        self._records = records
        self._sent: list[Sent] = []
        self._token: Token[tuple[Watch, ...]] | None = None

    def __enter__(self) -> Self:
        if self._records:
            self._token = watches.set((*watches.get(), self))
        return self

    def __exit__(self, *raised: object) -> None:
        token, self._token = self._token, None
        if token is not None:
            watches.reset(token)

    def add(self, sent: Sent) -> None:
        # A task that the attempt started keeps its context, perhaps for as long as the process.
        if self._token is not None:
            self._sent.append(sent)

    def __len__(self) -> int:
        return len(self._sent)

    def after(self, count: int) -> "Watch":
        """What was seen after the first `count` requests."""
        later = Watch()
        later._sent = self._sent[count:]
        return later

    @property
    def refusals(self) -> int:
        """How many requests were turned away, or never left."""
        return sum(sent.fate is _Fate.REFUSED for sent in self._sent)

    def may_have_acted(self, diagnosis: Diagnosis | None = None) -> bool:
        """Whether a write was seen that was not refused. False is no proof of "no effect".

        Only its body tells whether a 409 or a 503 is a refusal, and the watcher reads none. So the
        attempt's `diagnosis` decides for the one request that it can be about.
        """
        seen = [sent for sent in self._sent if sent.fate is not _Fate.SEEN_BELOW]
        doubtful = [sent for sent in seen if sent.is_write and sent.fate is not _Fate.REFUSED]
        if diagnosis and diagnosis.effect is Effect.NONE and (diagnosis.status or 0) >= 400:
            described = [sent for sent in seen if sent.status == diagnosis.status]
            if len(described) == 1 and doubtful == described:
                return False
        return bool(doubtful)


watches: ContextVar[tuple[Watch, ...]] = ContextVar("recovery_watches", default=())


def is_watched() -> bool:
    return bool(watches.get())


def note(method: str, *, is_write: bool) -> Sent:
    """Tell the running attempt, and those around it, of a request that is about to go out."""
    sent = Sent(method, is_write)
    for watch in watches.get():
        watch.add(sent)
    return sent


@contextmanager
def unwatched() -> Iterator[None]:
    """For the engine's own traffic and its hooks, which are no part of the attempt around them."""
    token = watches.set(())
    try:
        yield
    finally:
        watches.reset(token)
