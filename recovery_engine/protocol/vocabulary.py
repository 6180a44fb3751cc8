"""The words for how runs, incidents and attempts end, and a reader for words of later releases."""

from enum import StrEnum
from typing import TypeVar, cast

Word = TypeVar("Word", bound=StrEnum)


class Result(StrEnum):
    """How an incident stands or ended."""

    RECOVERING = "recovering"
    RECOVERED = "recovered"
    ESCALATED = "escalated"
    SKIPPED = "skipped"
    STOPPED = "stopped"
    UNDONE = "undone"
    EXPECTED = "expected"
    HANDLED = "handled"
    """Nothing mended it, and the program's own handler got it."""
    SUPERSEDED = "superseded"
    UNRESOLVED = "unresolved"


class Outcome(StrEnum):
    """How an attempt stands or ended."""

    WAITING = "waiting"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    INTERRUPTED = "interrupted"
    ASKED = "asked"
    ANSWERED = "answered"


class RunStatus(StrEnum):
    """How a run stands or ended."""

    RUNNING = "running"
    PAUSED = "paused"
    RECOVERED = "recovered"
    DEGRADED = "degraded"
    """It finished with a result that was skipped, ignored, handled or cut off."""
    FAILED = "failed"
    STOPPED = "stopped"
    CANCELLED = "cancelled"
    """Its caller cancelled it, or its thread went on without it."""
    ABANDONED = "abandoned"
    """Its process ended first."""


class _Unknown(str):
    """Stands in for a word of a later release. It shows as it was stored, and equals no member."""

    __slots__ = ()

    @property
    def value(self) -> str:
        return str(self)

    @property
    def name(self) -> str:
        return self.upper()


def known(words: type[Word], stored: str) -> Word:
    """Return the member of `words` with that value, or a stand-in that reads like one."""
    try:
        return words(stored)
    except ValueError:
        return cast(Word, _Unknown(stored))
