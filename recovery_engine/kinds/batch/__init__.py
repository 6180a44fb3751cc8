"""`engine.map` and `engine.amap`: many items, each with its own recovery, and one report."""

from collections.abc import Callable, Iterable
from typing import Any, cast

from recovery_engine.core.call import Call
from recovery_engine.core.frame import Frame, running
from recovery_engine.core.modes import Async, Mode, Sync, complete
from recovery_engine.core.options import BatchOptions, Options, takes_two
from recovery_engine.core.services import Services, log
from recovery_engine.core.step import Step
from recovery_engine.kinds.batch.batch import Batch, Settings
from recovery_engine.kinds.batch.incident import BatchIncident
from recovery_engine.protocol.bulk_report import FailedItem
from recovery_engine.protocol.errors import InvalidAnswer, Stopped
from recovery_engine.protocol.vocabulary import Result

__all__ = ["Bulk", "BulkResult", "FailedItem"]


class BulkResult:
    """How a batch stood when this was returned."""

    succeeded: list[Any]
    """The results, in item order."""
    failed: list[FailedItem]
    """The items that have no result, in item order."""
    report: str
    """The PARTIAL SUCCESS form, redacted."""

    def __init__(self, batch: Batch) -> None:
        self._batch, self._clock = batch, batch.call.services.clock
        self.succeeded, self.failed = batch.results(), batch.failures()
        self.report = batch.report()

    def __repr__(self) -> str:
        return f"<BulkResult: {len(self.succeeded)} succeeded, {len(self.failed)} failed>"

    def retry_failed(self, *, outcome_unknown: bool = False) -> "BulkResult":
        """Run the failed items again, and return a new result for the whole batch.

        Items that may have taken effect stay failed, unless `outcome_unknown` is true.
        """
        return complete(self._retry(Sync(self._clock), outcome_unknown))

    async def aretry_failed(self, *, outcome_unknown: bool = False) -> "BulkResult":
        """`retry_failed`, on an event loop."""
        return await self._retry(Async(self._clock), outcome_unknown)

    def cancel(self) -> list[FailedItem]:
        """Call `undo` once for each finished item, and return the items for which it failed."""
        return complete(self._cancel(Sync(self._clock)))

    async def acancel(self) -> list[FailedItem]:
        """`cancel`, on an event loop."""
        return await self._cancel(Async(self._clock))

    async def _retry(self, mode: Mode, unknown_too: bool) -> "BulkResult":
        batch = self._batch
        if batch.cancelled:
            raise Stopped(f"The batch '{batch.call.frame.name}' was cancelled. Start a new one.")
        batch.call.mode, batch.round = mode, batch.round + 1
        await batch.run(unknown_too=unknown_too)
        return BulkResult(batch)

    async def _cancel(self, mode: Mode) -> list[FailedItem]:
        batch = self._batch
        batch.call.mode = mode
        if not batch.cancelled:
            batch.cancelled = True
            await batch.close_items("cancel", Result.STOPPED)
        return await batch.undo()


class Bulk:
    """One step for all the items, so that they share a circuit and a retry budget."""

    def __init__(
        self,
        services: Services,
        fn: Any,
        options: BatchOptions,
        concurrency: int,
        undo: Callable[[Any, Any], object] | None,
        progress: bool | None,
    ) -> None:
        self.step = Step(services, fn, cast(Options, options))
        if self.step.partial is not None:
            raise TypeError("A batch takes no 'partial': its partial result is what succeeded.")
        if isinstance(concurrency, bool) or not isinstance(concurrency, int) or concurrency < 1:
            raise ValueError(f"concurrency must be a whole number, 1 or more, not {concurrency!r}.")
        if undo is not None and not takes_two(undo):
            raise TypeError(f"undo must be callable as undo(item, result), not {undo!r:.60}.")
        if progress is not None and not isinstance(progress, bool):
            raise TypeError("progress must be True, False or None. For events, use on_event.")
        self.settings = Settings(concurrency, undo, progress)

    async def run(self, mode: Mode, items: Iterable[Any]) -> BulkResult:
        """Run the batch. If anything fails, `Engine(ask=)` gets the question, if there is one."""
        if isinstance(items, str | bytes) or not isinstance(items, Iterable):
            kind = type(items).__name__
            raise TypeError(f"items must be a list or another iterable of items, not {kind}.")
        call = Call(self.step, Frame(self.step.name, running.get()), mode, (), {})
        batch = Batch(call, list(items), self.settings)
        if call.services.ask is None:
            await batch.run()
            return BulkResult(batch)
        incident = BatchIncident(batch)
        try:
            await incident.settle(incident.ask_here)
        except InvalidAnswer as refusal:
            # Raising would lose every result for the sake of one bad answer.
            why = call.services.redactor(str(refusal))
            log.warning("%s: the batch's question is unanswered: %s", self.step.name, why)
        return BulkResult(batch)
