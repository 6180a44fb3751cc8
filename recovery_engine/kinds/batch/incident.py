"""A batch's one question, and the incident whose result follows the answer."""

from collections.abc import Sequence

from recovery_engine.core.asking import ask_here, pose, recall
from recovery_engine.core.recovery import Ask
from recovery_engine.core.state import DONE
from recovery_engine.diagnosis import Diagnosis, Failure
from recovery_engine.kinds.batch.batch import Batch
from recovery_engine.protocol.bulk_report import (
    OPTIONS,
    FailedItem,
    batch_hint,
    commonest,
    count_of_items,
    item_label,
)
from recovery_engine.protocol.decision import Reason, Strategy
from recovery_engine.protocol.errors import Stopped
from recovery_engine.protocol.questions import Answer, Escalation, moment, short_id
from recovery_engine.protocol.reports import tried_text
from recovery_engine.protocol.vocabulary import Outcome, Result


class BatchIncident:
    """Runs a batch, asks about what failed and carries out the answer, until nothing is open.

    Its state is kept before each question and after each answer, so that a new process carries
    on from there.
    """

    def __init__(self, batch: Batch) -> None:
        self.batch, self.call, self.services = batch, batch.call, batch.call.services
        self.state, self.writer = batch.call.state, batch.call.writer
        batch.round = len(self.state.history)

    async def settle(self, ask: Ask) -> Escalation | None:
        """Returns the question if `ask` gave no answer. A cancel raises Stopped."""
        batch, state = self.batch, self.state
        while state.answer is None:
            if state.attempt.get("strategy") != Strategy.ESCALATE:
                await batch.run()
                if not batch.unfinished:
                    await self._end(Result.RECOVERED)
                    return None
                remembered = await self.call.mode.block(self._pose)
                await self._save()
            else:
                remembered = None
            assert state.question is not None
            question = Escalation.from_dict(state.question)
            if (answer := remembered or await ask(question)) is None:
                await self._end(Result.ESCALATED)
                return question
            self._take(question, answer)
            await self._save()
        if state.answer["choice"] == "continue":
            await self._end(Result.SKIPPED)
            return None
        if state.answer["choice"] == "undo":
            undone = await self.call.undo()
            await self._end(self.writer.end_undoing(undone))
            raise Stopped(undone.after(self._why_stopped(state.answer["note"], ())))
        not_undone = await batch.undo()
        await self._end(Result.STOPPED)
        raise Stopped(self._why_stopped(state.answer["note"], not_undone))

    async def ask_here(self, question: Escalation) -> Answer | None:
        return await ask_here(self.writer, await self.call.with_undo(question, self.call.mode))

    def _pose(self) -> Answer | None:
        """Put the question together, and return any remembered answer. It reads the ledger."""
        state, batch, failed = self.state, self.batch, self.batch.failures()
        diagnosis = _diagnosis(len(batch.items), failed)
        state.diagnosis = diagnosis.to_dict()
        state.may_have_acted = any(failure.may_have_acted for failure in failed)
        if state.incident:
            self.writer.mark(Outcome.FAILED, error=diagnosis.summary)
        else:
            frame, error = self.call.frame, batch.first_error or Failure(diagnosis.summary)
            self.writer.open(frame.name, diagnosis, error, frame.site.key if frame.site else None)
        unfinished = batch.unfinished.values()
        waits = [left.not_before for left in unfinished if left.not_before is not None]
        tried = (s for left in unfinished if left.recovery for s in left.recovery["history"])
        can_park = self.call.frame.can_ask and all(left.can_wait for left in unfinished)
        question = pose(
            self.writer,
            Reason.OUTCOME_UNKNOWN if state.may_have_acted else commonest(failed).reason,
            OPTIONS,
            tried_text(tried),
            unsafe=self.call.step.idempotent is False,
            parking=(self.call.gate.name, self.call.step.policy) if can_park else None,
            type="partial_success",
            report=batch.report(),
            not_before=moment(max(waits)) if _only_wait(failed, waits) else None,
        )
        return recall(self.writer, question)

    def _take(self, question: Escalation, answer: Answer) -> None:
        state = self.state
        self.writer.answered(question, answer)
        if answer.choice == "retry":
            self.writer.start(Strategy.RETRY, Outcome.RUNNING, detail="failed items")
            self.batch.round = len(state.history)
        else:
            state.answer = answer.to_dict()
        if answer.choice == "undo":
            self.writer.start_undoing()

    async def _end(self, result: Result) -> None:
        state = self.state
        if not state.incident or state.stage == DONE:
            return
        if result is Result.RECOVERED:
            self.writer.mark(Outcome.SUCCEEDED)
        elif state.answer is not None:
            await self.batch.close_items(state.answer["choice"], result)
        state.stage = DONE
        self.writer.close(result)
        await self._save()

    async def _save(self) -> None:
        await self.writer.save()
        await self.batch.keep("recovery", 0, dict(vars(self.state)))

    def _why_stopped(self, note: str | None, not_undone: Sequence[FailedItem]) -> str:
        text = f"The batch '{self.call.frame.name}' was cancelled{f': {note}' if note else ''}."
        if not_undone:
            first = not_undone[0]
            label = item_label(first.item, self.services.redactor)
            text += f" Could not undo {count_of_items(len(not_undone))}, first {label}: "
            text += first.error
        return text


def _only_wait(failed: Sequence[FailedItem], waits: Sequence[float]) -> bool:
    return bool(waits) and all(failure.category == "transient" for failure in failed)


def _diagnosis(total: int, failed: Sequence[FailedItem]) -> Diagnosis:
    """The fingerprint covers every kind of fault, so no remembered answer hides a new kind."""
    usual, kinds = commonest(failed), sorted({failure.fingerprint for failure in failed})
    return Diagnosis(
        category=usual.category,
        code="PARTIAL_SUCCESS",
        retry_after=None,
        summary=f"{len(failed)} of {count_of_items(total)} failed, such as: {usual.error}",
        hint=batch_hint(failed),
        rule="batch",
        fingerprint=short_id(" ".join(kinds)),
    )
