"""Calls on a thread that may have acted, kept until someone finds out whether they did."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import bindparam, delete, select

from recovery_engine.ledger.journal import Journal, Write, storable
from recovery_engine.ledger.tables import doubts
from recovery_engine.protocol.effects import ANY_INPUT

_LIKE = select(doubts.c.idempotency_key, doubts.c.likeness).where(
    doubts.c.thread_id == bindparam("thread_id"),
    doubts.c.likeness.in_(bindparam("hashes", expanding=True)),
    doubts.c.checkpoint_id != bindparam("checkpoint_id"),
)
_CLEAR = delete(doubts).where(doubts.c.attempt == bindparam("cleared"))


@dataclass(frozen=True, slots=True)
class Doubt:
    attempt: str
    hashes: Sequence[str]
    """By these a later call is known to be the same call. The column is called `likeness`."""
    thread_id: str
    checkpoint_id: str
    """Calls from one checkpoint are retries or siblings, and do not hold each other back."""
    idempotency_key: str
    step: str


class Doubts:
    """Keeps the calls that may have acted. Its writes do no I/O, and wait for the next flush."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._add = journal.database.insert(doubts).on_conflict_do_nothing()
        journal.database.must_keep[doubts] = select(doubts)

    def rows(self, doubt: Doubt) -> list[Write]:
        values = {"attempt": doubt.attempt, "idempotency_key": doubt.idempotency_key}
        values |= {"thread_id": storable(doubt.thread_id), "checkpoint_id": doubt.checkpoint_id}
        values |= {"step": storable(doubt.step)}
        return [(self._add, values | {"likeness": each}) for each in doubt.hashes]

    def add(self, doubt: Doubt) -> None:
        self._journal.write_later(*self.rows(doubt))

    def clear(self, attempt: str) -> None:
        """Forget the doubt about an attempt, because its outcome is now known."""
        self._journal.write_later((_CLEAR, {"cleared": attempt}))

    def answered(self, idempotency_key: str, choice: str | None) -> None:
        """Lift the doubt after a result or a retry. Else hold back only the same input."""
        ours = doubts.c.idempotency_key == idempotency_key
        if choice not in ("partial", "retry"):
            ours &= doubts.c.likeness.startswith(ANY_INPUT)
        self._journal.write_later((delete(doubts).where(ours), {}))

    def like(self, doubt: Doubt) -> tuple[str, bool] | None:
        """Return the key of an earlier such call in doubt, and whether its input differed."""
        values = {"thread_id": storable(doubt.thread_id), "checkpoint_id": doubt.checkpoint_id}
        found = self._journal.rows(_LIKE, values | {"hashes": list(doubt.hashes)})
        matches = ((row.idempotency_key, row.likeness.startswith(ANY_INPUT)) for row in found)
        return min(matches, key=lambda match: match[1], default=None)

    def steps_at(self, thread_id: str, checkpoint_id: str) -> dict[str, str]:
        """Map idempotency key to step, for a checkpoint's calls in flight or in doubt."""
        here = doubts.c.thread_id == storable(thread_id), doubts.c.checkpoint_id == checkpoint_id
        rows = self._journal.rows(select(doubts.c.idempotency_key, doubts.c.step).where(*here))
        return {row.idempotency_key: row.step for row in rows}

    def stands(self, idempotency_key: str) -> bool:
        ours = select(doubts.c.attempt).where(doubts.c.idempotency_key == idempotency_key)
        return bool(self._journal.rows(ours.limit(1)))
