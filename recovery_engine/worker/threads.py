"""Look up paused threads in the ledger, and on the graph or server that is to resume them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from recovery_engine.core.closing import supersede
from recovery_engine.core.modes import Mode
from recovery_engine.core.services import Services
from recovery_engine.ledger.ledger import Store
from recovery_engine.ledger.questions import Paused
from recovery_engine.ledger.runs import StoredRun
from recovery_engine.protocol.questions import ANSWER_WAITS, NOT_TAKEN_UP, Status
from recovery_engine.worker.target import Objection, Target

_NO_CONTEXT = Objection(
    "it ran with a context, which LangGraph does not checkpoint. Resume it with context=, "
    "context_for= or --context",
    is_sure=True,
)


@dataclass(frozen=True, slots=True)
class Threads:
    services: Services
    mode: Mode
    target: Target

    @property
    def store(self) -> Store:
        return self.services.store

    async def answered(self, **only: Any) -> list[Paused]:
        """Return the questions whose answers wait to be carried out."""
        return await self.mode.block(partial(self.store.questions.find, *ANSWER_WAITS, **only))

    async def run_of(self, paused: Paused) -> StoredRun:
        """Return the question's run. If the ledger has lost it, only its thread is known."""
        run = await self.mode.block(self.store.runs.get, paused.origin.run_id) or StoredRun()
        return replace(run, thread_id=paused.question.thread_id)

    async def objection(self, paused: Paused) -> Objection | None:
        """Return why the question seems not to be this target's, or None if it is."""
        return await self.target.objection(paused, await self.run_of(paused))

    async def objection_to_a_wake(self, paused: Paused) -> Objection | None:
        """Return why a worker cannot resume the question's thread unasked, and note that on it."""
        return await self.note_objection(paused, await self.run_of(paused))

    async def is_replaced(self, run: StoredRun) -> bool:
        """Return whether the run's thread has had new input since. An edit of its state is none."""
        if run.checkpoint_id is None:  # Its own input may be missing, so a count proves nothing.
            latest = await self.mode.block(self.store.runs.latest_on, str(run.thread_id))
            if latest is not None and latest.id != run.id and latest.began_with_input:
                return True
        steerings = await self.target.steerings_since(str(run.thread_id), run.since)
        return steerings.count("input") > run.began_with_input

    async def finish(self, run: StoredRun) -> None:
        """End a run that was cut off after its last checkpoint."""
        store, which = self.store, partial(self.store.questions.find, *NOT_TAKEN_UP, run_id=run.id)
        asked = [paused for paused in await self.mode.block(which) if not paused.detached]
        for paused in asked:
            store.doubts.answered(paused.question.idempotency_key or "", "partial")
        await supersede(self.services, self.mode, asked)
        store.writes.drop([w.id for w in await self.mode.block(store.writes.of_run, run.id)])
        await self.mode.block(store.runs.finish, run)

    async def note_objection(self, paused: Paused, run: StoredRun) -> Objection | None:
        """Return why this target cannot resume the thread, and store that as `waits_because`."""
        question, objection = paused.question, await self.target.objection(paused, run)
        only_stops = question.answer is not None and question.answer.choice == "stop"
        if objection is None and run.has_context and self.target.lacks_context and not only_stops:
            self.services.warn_once(f"A thread waits, because {_NO_CONTEXT.why}.")
            objection = _NO_CONTEXT
        why = self.services.redactor(objection.why) if objection else None
        is_sure = objection is None or objection.is_sure
        # While a question is open, another graph's worker is no reason to alarm anybody.
        is_news = is_sure or question.answer is not None or paused.is_about_its_run
        if is_news and why != question.waits_because:
            note = partial(self.store.questions.note_wait, is_sure=is_sure)
            await self.mode.block(note, question.id, why)
        return objection

    async def questions_of(self, thread_id: str) -> dict[str, Paused]:
        found = await self.mode.block(partial(self.store.questions.find, thread_id=thread_id))
        return {paused.question.id: paused for paused in found}

    async def move(self, some: list[Paused], status: Status) -> None:
        if ids := [paused.question.id for paused in some]:
            await self.mode.block(self.store.questions.move, ids, ANSWER_WAITS, status)


def by_pause(questions: Iterable[Paused]) -> dict[tuple[str, str], list[Paused]]:
    """Group questions by the thread and the checkpoint that they were asked at."""
    groups = defaultdict(list)
    for paused in questions:
        groups[pause_of(paused)].append(paused)
    return groups


def pause_of(paused: Paused) -> tuple[str, str]:
    return str(paused.question.thread_id), paused.origin.checkpoint_id


def being_resumed(questions: list[Paused]) -> list[Paused]:
    return [paused for paused in questions if paused.question.status is Status.RESUMING]
