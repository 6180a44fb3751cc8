"""Run a batch's items in rounds, keep each one's result or failure, and undo them."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

from recovery_engine.batch.item import Done, ItemHost, ItemUndoHost, Round, run_item
from recovery_engine.batch.pool import Job, Pool, work_through
from recovery_engine.batch.progress import Meter
from recovery_engine.core.call import Call
from recovery_engine.core.incident import IncidentWriter
from recovery_engine.core.inputs import Inputs
from recovery_engine.core.modes import Mode, is_async_callable
from recovery_engine.core.recovery import Recovery
from recovery_engine.core.results import Failed
from recovery_engine.core.services import log
from recovery_engine.core.state import State
from recovery_engine.core.step import Step
from recovery_engine.diagnosis import Diagnosis
from recovery_engine.kinds.function import ItemKind
from recovery_engine.kinds.undo import UndoKind, undo_of
from recovery_engine.protocol.bulk_report import FailedItem, Unfinished, item_label, partial_report
from recovery_engine.protocol.decision import Reason
from recovery_engine.protocol.reports import safe_hint
from recovery_engine.protocol.vocabulary import Outcome, Result, known

Keep = Callable[[str, int, dict[str, Any]], Awaitable[None]]
"""Saves a record by its kind and index, in place of an earlier one."""


@dataclass(frozen=True, slots=True)
class Settings:
    concurrency: int
    progress: bool | None


async def _keep_nothing(kind: str, index: int, record: dict[str, Any]) -> None:
    """Save nothing, since a batch outside a checkpointed graph lives in memory."""


class Batch:
    def __init__(
        self, step: Step, call: Call, mode: Mode, items: Sequence[Any], settings: Settings
    ) -> None:
        self.step, self.call, self.mode, self.items = step, call, mode, items
        self._services, self._settings = step.services, settings
        self._site = call.site or step.services.locate()
        self.keep: Keep = _keep_nothing
        self.round = 0
        self.cancelled = False
        self.done: dict[int, Done] = {}
        self.unfinished: dict[int, Unfinished] = {}
        self.undone: dict[int, dict[str, Any] | None] = {}
        """For each item whose undo was called: the diagnosis, if that failed."""
        self._inputs: dict[int, Inputs | None] = {}
        """What each unfinished item's last attempt was given, for the next round to restore."""
        self.first_error: Exception | None = None
        call.is_over = True  # Observers report to the items, and the batch has no use for it.
        self._key, self._slot = call.key, call.attempt_key

    def results(self) -> list[Any]:
        return [self.done[index].value for index in sorted(self.done)]

    def report(self) -> str:
        """Return the PARTIAL SUCCESS form."""
        others = sum(not d.ignored and d.alternative is not None for d in self.done.values())
        foreign = others if self.step.undo else 0
        return partial_report(len(self.items), self.failures(), self._services.redactor, foreign)

    def failures(self) -> list[FailedItem]:
        return [
            self._failed(index, left.diagnosis, known(Reason, left.reason), left)
            for index, left in sorted(self.unfinished.items())
        ]

    async def run(self, round: int, *, unknown_too: bool = True) -> None:
        """Run the items that have no result and have not had their turn in this round."""

        def is_due(index: int) -> bool:
            if (left := self.unfinished.get(index)) is None:
                return index not in self.done
            return left.round < round and (unknown_too or not left.may_have_acted)

        async def job(pool: Pool, index: int) -> None:
            call, label = Call(self.call.name, self.step.traits, self.call), f"{index}.{round}"
            call.place_in_batch(f"{self._key}/item#{index}", f"{self._slot}/item#{label}")
            self.step.take_on(call, item := (self.items[index],), {})
            call.inputs = self._inputs.pop(index, None)
            kind = ItemKind(self.step, call, pool, item, {})
            host = ItemHost(kind, self._site, label, shared)
            end = await run_item(host, self.unfinished.get(index))
            if isinstance(end, Done):
                self.done[index] = end
                self.unfinished.pop(index, None)
                await self.keep("done", index, {f.name: getattr(end, f.name) for f in fields(end)})
            else:
                self.unfinished[index], self._inputs[index] = end, call.inputs
                await self.keep("unfinished", index, asdict(end))
            await meter.count(pool, succeeded=isinstance(end, Done))

        self.round, total, shared = round, len(self.items), Round(self.step, round, round > 0)
        if due := list(filter(is_due, range(total))):
            counts = total, len(self.done), total - len(self.done) - len(due)
            meter = Meter(self._services, self._site, self.call.name, *counts)
            with meter.bar(self._settings.progress):
                await self._work(job, due, self.step.fn)
            self.first_error = shared.first_error

    async def undo(self) -> list[FailedItem]:
        """Take back the finished items, last first and once each. Return those that failed."""
        if self.step.undo is not None:
            left = [i for i, done in self.done.items() if not (done.ignored or i in self.undone)]
            await self._work(self._undo_item, sorted(left, reverse=True), self.step.undo)
        failed = [(index, error) for index, error in sorted(self.undone.items()) if error]
        return [self._failed(index, error, Reason.NO_STRATEGY) for index, error in failed]

    async def close_items(self, answer: Mapping[str, Any] | None, result: Result | None) -> None:
        """End the failed items' incidents as the batch's answer says, if it has ended them."""
        if answer is None or result is None:
            return
        for left in self.unfinished.values():
            if left.recovery is not None:
                state = State().restore(left.recovery)
                writer = IncidentWriter(self._services, self.mode, self._site, state)
                writer.mark(Outcome.ANSWERED, detail=answer["choice"])
                writer.close(result)
                await writer.save()

    async def _undo_item(self, pool: Pool, index: int) -> None:
        item, label = self.items[index], f"undo#{index}"
        kind = UndoKind(undo_of(self.step), self.call.name, pool, (item, self.done[index].value))
        kind.call.parent = self.call
        kind.call.place_in_batch(f"{self._key}/{label}", f"{self._slot}/{label}")
        recovery = Recovery(host := ItemUndoHost(kind, self._site, label))
        # Each item gets one try, even while the circuit is open.
        first = await recovery.attempts.first(ordered=True)
        ending = await recovery.finish(first) if isinstance(first, Failed) else first
        self.undone[index] = None
        if ending.result is Result.ESCALATED:
            self.undone[index] = error = host.state.diagnosis
            shown = item_label(item, self._services.redactor)
            why = f"Could not undo {shown}: {error['summary']}"
            await pool.block(log.warning, "%s: %s", self.call.name, why)
            host.state.incident |= {"error": why}
            host.writer.mark(Outcome.INTERRUPTED)
            host.writer.close(Result.UNRESOLVED)
            await host.writer.save()
        await self.keep("undone", index, {"error": self.undone[index]})

    async def _work(self, job: Job, indexes: Iterable[int], fn: object) -> None:
        await work_through(
            job,
            indexes,
            size=self._settings.concurrency,
            mode=self.mode,
            clock=self._services.clock,
            needs_loop=is_async_callable(fn),
        )

    def _failed(
        self, index: int, error: dict[str, Any], reason: Reason, left: Unfinished | None = None
    ) -> FailedItem:
        diagnosis, acted = Diagnosis.from_dict(error), left is not None and left.may_have_acted
        return FailedItem(
            index=index,
            item=self.items[index],
            error=diagnosis.summary,
            category=diagnosis.category,
            code=diagnosis.code,
            fingerprint=diagnosis.fingerprint,
            hint=safe_hint(diagnosis.category, diagnosis.hint, acted),
            reason=reason,
            tried=left is None or left.tried,
            may_have_acted=acted,
        )
