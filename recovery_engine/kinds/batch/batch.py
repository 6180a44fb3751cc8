"""A batch: its items, how each of them stands, and the passes that change that."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from recovery_engine.core.call import Call
from recovery_engine.core.incident import IncidentWriter
from recovery_engine.core.modes import is_async_callable
from recovery_engine.core.services import log
from recovery_engine.core.signals import control_flow
from recovery_engine.core.state import State
from recovery_engine.diagnosis import Diagnosis, Failure
from recovery_engine.kinds.batch.item import Done, ItemCall, Round, Unfinished, run_item
from recovery_engine.kinds.batch.pool import Job, Pool, work_through
from recovery_engine.kinds.batch.progress import Meter
from recovery_engine.protocol.bulk_report import FailedItem, item_label, partial_report
from recovery_engine.protocol.decision import Reason
from recovery_engine.protocol.reports import safe_hint
from recovery_engine.protocol.vocabulary import Outcome, Result, known

Keep = Callable[[str, int, dict[str, Any]], Awaitable[None]]
"""Saves a record by its kind and index, in place of an earlier one."""


@dataclass(frozen=True, slots=True)
class Settings:
    concurrency: int
    undo: Callable[[Any, Any], object] | None
    progress: bool | None


async def keep_nothing(kind: str, index: int, record: dict[str, Any]) -> None:
    """A batch outside a checkpointed graph lives in memory."""


class Batch:
    def __init__(
        self, call: Call, items: Sequence[Any], settings: Settings, keep: Keep = keep_nothing
    ) -> None:
        self.call, self.items, self.settings, self.keep = call, items, settings, keep
        self.round = 0
        self.cancelled = False
        self.done: dict[int, Done] = {}
        self.unfinished: dict[int, Unfinished] = {}
        self.undone: dict[int, dict[str, Any] | None] = {}
        """For each item whose undo was called: the diagnosis, if that failed."""
        self.first_error: Exception | None = None
        self._key = call.frame.key

    def results(self) -> list[Any]:
        return [self.done[index].value for index in sorted(self.done)]

    def report(self) -> str:
        """The PARTIAL SUCCESS form."""
        others = sum(not d.ignored and d.alternative is not None for d in self.done.values())
        foreign = others if self.settings.undo else 0
        return partial_report(
            len(self.items), self.failures(), self.call.services.redactor, foreign
        )

    def failures(self) -> list[FailedItem]:
        return [
            self._failed(index, left.diagnosis, known(Reason, left.reason), left)
            for index, left in sorted(self.unfinished.items())
        ]

    async def run(self, *, unknown_too: bool = True) -> None:
        """Run the items that have no result and have not had their turn in this round."""

        def is_due(index: int) -> bool:
            if (left := self.unfinished.get(index)) is None:
                return index not in self.done
            return left.round < self.round and (unknown_too or not left.may_have_acted)

        async def job(pool: Pool, index: int) -> None:
            before = self.unfinished.get(index)
            end = await run_item(ItemCall(round, pool, index, self.items[index], before))
            if isinstance(end, Done):
                self.done[index] = end
                self.unfinished.pop(index, None)
                await self.keep("done", index, {f.name: getattr(end, f.name) for f in fields(end)})
            else:
                self.unfinished[index] = end
                await self.keep("unfinished", index, asdict(end))
            await meter.count(pool, succeeded=isinstance(end, Done))

        total, round = len(self.items), Round(self.call, self.round, ordered=self.round > 0)
        if due := list(filter(is_due, range(total))):
            meter = Meter(self.call, total, len(self.done), total - len(self.done) - len(due))
            with meter.bar(self.settings.progress):
                await self._work(job, due, self.call.step.fn)
            self.first_error = round.first_error

    async def undo(self) -> list[FailedItem]:
        """Take back the finished items, last first and once each. Returns those it could not."""
        undo = self.settings.undo

        async def job(pool: Pool, index: int) -> None:
            assert undo is not None
            if self.call.step.idempotent is False:
                await self._note_undo(index, cut_off)
            error = None
            try:
                await pool.run(undo, self.items[index], self.done[index].value)
            except Exception as raised:
                if (signal := control_flow(raised)) is not None:
                    raise signal from None
                error = self.call.services.diagnose(raised)
                await self._record_failed_undo(pool, index, error)
            await self._note_undo(index, error)

        if undo is not None:
            why = "The undo was started, and its outcome is unknown"
            cut_off = self.call.services.diagnose(Failure(why, category="unknown"))
            left = [i for i, done in self.done.items() if not (done.ignored or i in self.undone)]
            await self._work(job, sorted(left, reverse=True), undo)
        failed = [(index, error) for index, error in sorted(self.undone.items()) if error]
        return [self._failed(index, error, Reason.NO_STRATEGY) for index, error in failed]

    async def close_items(self, choice: str, result: Result) -> None:
        """End the failed items' incidents as the batch's answer says."""
        call = self.call
        for left in self.unfinished.values():
            if left.recovery is not None:
                writer = IncidentWriter(call.services, call.mode, call.site, State(**left.recovery))
                writer.mark(Outcome.ANSWERED, detail=choice)
                writer.close(result)
                await writer.save()

    async def _work(self, job: Job, indexes: Iterable[int], fn: object) -> None:
        await work_through(
            job,
            indexes,
            size=self.settings.concurrency,
            mode=self.call.mode,
            clock=self.call.services.clock,
            needs_loop=is_async_callable(fn),
        )

    async def _note_undo(self, index: int, error: Diagnosis | None) -> None:
        self.undone[index] = error.to_dict() if error else None
        await self.keep("undone", index, {"error": self.undone[index]})

    async def _record_failed_undo(self, pool: Pool, index: int, error: Diagnosis) -> None:
        services, step = self.call.services, self.call.frame.name
        label = item_label(self.items[index], services.redactor)
        error = replace(error, summary=f"Could not undo {label}: {error.summary}")
        await pool.block(log.warning, "%s: %s", step, error.summary)
        writer = IncidentWriter(services, pool, self.call.site)
        writer.open(step, error, seed=f"{self._key}/undo#{index}/{services.clock.now()}")
        writer.close(Result.UNRESOLVED)
        await writer.save()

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
