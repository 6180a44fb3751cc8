"""What the ledger knows about a fault that it has seen before."""

from typing import Any

from sqlalchemy import Row, bindparam, delete, insert, select, update

from recovery_engine.ledger.journal import Journal, storable
from recovery_engine.ledger.questions import dump_answer, load_answer
from recovery_engine.ledger.records import RememberedAnswer
from recovery_engine.ledger.tables import attempts, incidents, remembered
from recovery_engine.protocol.decision import Strategy
from recovery_engine.protocol.questions import Answer, Escalation, moment
from recovery_engine.protocol.vocabulary import Outcome, Result

_WORKED = (
    select(attempts.c.detail)
    .join(incidents, incidents.c.id == attempts.c.incident_id)
    .where(
        attempts.c.fingerprint == bindparam("fingerprint"),
        attempts.c.strategy == bindparam("strategy"),
        attempts.c.outcome == Outcome.SUCCEEDED,
        incidents.c.step == bindparam("step"),
        incidents.c.result != Result.HANDLED,
    )
    .order_by(attempts.c.started_at.desc(), incidents.c.seq.desc())
    .limit(1)
)
# Only the latest few are looked at, so that a fault that never ends well costs no more to look up.
_RECENT = (
    select(incidents.c.id, incidents.c.step, incidents.c.result, incidents.c.started_at)
    .where(incidents.c.fingerprint == bindparam("fingerprint"))
    .order_by(incidents.c.started_at.desc(), incidents.c.seq.desc())
    .limit(50)
)
_STANDING = select(remembered).where(remembered.c.until > bindparam("now"))
_FOR_FAULT = _STANDING.where(
    remembered.c.fingerprint == bindparam("fingerprint"), remembered.c.step == bindparam("step")
)
_ENDED = (Result.RECOVERED, Result.SKIPPED, Result.STOPPED, Result.UNDONE)


class Memory:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def what_worked(self, step: str, fingerprint: str, strategy: Strategy) -> str | None:
        """Return the name of the fix or alternative that last mended this fault in this step."""
        values = {"step": storable(step), "fingerprint": fingerprint, "strategy": strategy.value}
        return next((row.detail for row in self._journal.rows(_WORKED, values)), None)

    def last_time(self, step: str, fingerprint: str) -> str | None:
        """Say in a few words how this fault last ended in this step."""
        recent = self._journal.rows(_RECENT, {"fingerprint": fingerprint})
        last = next((row for row in recent if row.step == step and row.result in _ENDED), None)
        if last is None:
            return None
        made = select(attempts).where(attempts.c.incident_id == last.id).order_by(attempts.c.number)
        how = ""
        for attempt in (rows := self._journal.rows(made)):
            if attempt.outcome == Outcome.ANSWERED and attempt.detail.startswith("partial"):
                # The step's own partial result is an attempt that follows the answer.
                how = " with a supplied result" if attempt is rows[-1] else " with a partial result"
            elif attempt.outcome == Outcome.ANSWERED:
                how = f" after the answer {attempt.detail}"
            elif attempt.outcome == Outcome.SUCCEEDED and not how:
                how = f" by {attempt.strategy} {attempt.detail or ''}".rstrip()
        return f"{last.result}{how}, {moment(last.started_at):%Y-%m-%d %H:%M} UTC"

    def remember(self, question: Escalation, answer: Answer, seconds: float) -> None:
        """Give `answer` to this step's fault from now on, in place of an earlier one."""
        now, step = self._journal.now(), storable(question.step)
        same = remembered.c.step == step, remembered.c.fingerprint == question.fingerprint
        values = {"id": question.id, "step": step, "fingerprint": question.fingerprint}
        values |= {"error": storable(question.error), "answer": dump_answer(answer)}
        with self._journal.transaction() as connection:
            connection.execute(delete(remembered).where(*same))
            connection.execute(
                insert(remembered).values(**values, created_at=now, until=now + seconds, uses=0)
            )

    def answers(self) -> list[RememberedAnswer]:
        """Return the remembered answers that still hold."""
        query = _STANDING.order_by(remembered.c.created_at)
        return [_record(row) for row in self._journal.rows(query, {"now": self._journal.now()})]

    def answer_for(self, step: str, fingerprint: str) -> RememberedAnswer | None:
        values = {"step": storable(step), "fingerprint": fingerprint, "now": self._journal.now()}
        return next(map(_record, self._journal.rows(_FOR_FAULT, values)), None)

    def used(self, id: str) -> None:
        count = update(remembered).where(remembered.c.id == id).values(uses=remembered.c.uses + 1)
        self._journal.write((count, {}))

    def revoke(self, id: str) -> RememberedAnswer:
        row = self._journal.by_prefix(remembered, id, "remembered answer")
        with self._journal.transaction() as connection:
            connection.execute(delete(remembered).where(remembered.c.id == row.id))
        return _record(row)


def _record(row: Row[Any]) -> RememberedAnswer:
    answer, until = load_answer(row.answer), moment(row.until)
    return RememberedAnswer(row.id, row.step, row.fingerprint, row.error, answer, until, row.uses)
