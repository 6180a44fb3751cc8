"""Find the runs whose process died, and resume them if the worker has `carry_on`."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from recovery_engine.core.closing import announce_new, close_as_known, moved_past
from recovery_engine.core.recent import Recent
from recovery_engine.ledger.questions import Paused
from recovery_engine.ledger.runs import StoredRun
from recovery_engine.protocol.questions import UNSETTLED, Answer, Status
from recovery_engine.worker.resumer import MOST_REVIVALS, Resumer

_NEWEST = 1000
_CARRY_ON = Answer("retry", by="worker")


@dataclass
class DeadRuns:
    carry_on: bool
    _seen: Recent[None] = field(default_factory=lambda: Recent(size=2 * _NEWEST))

    async def see_to(self, resumer: Resumer) -> None:
        """Find the dead runs, and look once at the thread of each."""
        mode, store = resumer.mode, resumer.store
        await announce_new(resumer.services, mode, await mode.block(store.cut_off.find_dead))
        for death in await mode.block(store.runs.abandoned, _NEWEST):
            if death not in self._seen and (run := await mode.block(store.runs.get, death[0])):
                with suppress(Exception):  # The next pass tries an unreadable thread again.
                    await self._look_at(resumer, run)
                    self._seen.keep(death, None)

    async def _look_at(self, resumer: Resumer, run: StoredRun) -> None:
        services, mode, store = resumer.services, resumer.mode, resumer.store
        asked = await mode.block(partial(store.questions.find, *UNSETTLED, run_id=run.id))
        asked = [paused for paused in asked if not paused.detached]
        if not asked:
            return await self._ask_anew(resumer, run)
        if any(paused.question.status is not Status.OPEN for paused in asked):
            return
        if any([await resumer.objection_to_a_wake(paused) for paused in asked]):
            return
        if await resumer.is_replaced(run):
            await mode.block(partial(store.runs.change, run, is_open=False))
            await moved_past(services, mode, asked)
        elif (await resumer.target.state(run)).finished:
            await resumer.finish(run)  # It died after its last checkpoint.
        elif await self._all_writes_had_ended(resumer, run, asked):
            await self._ask_anew(resumer, run)
        elif (
            self.carry_on and run.revivals < MOST_REVIVALS and not any(map(_needs_a_person, asked))
        ):
            question = await mode.block(store.cut_off.question_about, run)
            if not question.may_have_acted:
                await mode.block(store.questions.claim, question.id, _CARRY_ON)

    async def _ask_anew(self, resumer: Resumer, run: StoredRun) -> None:
        """Ask whether to carry a run on, now that its other questions are closed."""
        mode, store = resumer.mode, resumer.store
        if run.is_durable and run.is_open and await mode.block(store.runs.get, run.id) == run:
            question = await mode.block(store.cut_off.question_about, run)
            if question.status is Status.OPEN:
                await announce_new(resumer.services, mode, [question])
                await self._look_at(resumer, run)

    async def _all_writes_had_ended(
        self, resumer: Resumer, run: StoredRun, asked: list[Paused]
    ) -> bool:
        """Close the questions about writes whose results were saved just before the death.

        Return whether those were all of its questions.
        """
        mode, store = resumer.mode, resumer.store
        begun = [w for w in await mode.block(store.writes.of_run, run.id) if not w.is_saved]
        if not (ended := [w for w in begun if await resumer.target.has_finished(run, w)]):
            return False
        await mode.block(store.writes.saved, [write.id for write in ended])
        keys = {write.key or write.id for write in ended}
        if were_all := all(paused.question.idempotency_key in keys for paused in asked):
            await mode.block(store.cut_off.question_about, run)  # First, in case of a kill.
        await close_as_known(resumer.services, mode, run, ended)
        return were_all


def _needs_a_person(paused: Paused) -> bool:
    """Return whether the question is held, or is about a write that no step would hold back."""
    question = paused.question
    return question.held or (question.may_have_acted and question.idempotency_key is None)
