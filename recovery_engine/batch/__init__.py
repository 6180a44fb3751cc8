"""`engine.map` and `engine.amap`: many items, each with its own recovery, and one report."""

from collections.abc import Callable, Iterable
from typing import Any, cast

from recovery_engine.batch.batch import Batch, Settings
from recovery_engine.core.call import Call, running
from recovery_engine.core.host import Host
from recovery_engine.core.modes import Async, Mode, Sync, complete
from recovery_engine.core.options import BatchOptions, BatchParameters, Options
from recovery_engine.core.recovery import Recovery
from recovery_engine.core.services import Services, log
from recovery_engine.core.step import Step
from recovery_engine.kinds.batch import BatchKind
from recovery_engine.protocol.bulk_report import FailedItem
from recovery_engine.protocol.checks import check
from recovery_engine.protocol.errors import Escalated, InvalidAnswer, Stopped
from recovery_engine.protocol.vocabulary import Result

__all__ = ["Bulk", "BulkResult", "FailedItem"]


class BulkResult:
    """A batch's results and failures, as they were when this was returned."""

    succeeded: list[Any]
    """The results, in item order."""
    failed: list[FailedItem]
    """The items that have no result, in item order."""
    report: str
    """The PARTIAL SUCCESS form, redacted."""

    def __init__(self, batch: Batch) -> None:
        self._batch, self._clock = batch, batch.step.services.clock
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
        """Do what `retry_failed` does, on an event loop."""
        return await self._retry(Async(self._clock), outcome_unknown)

    def cancel(self) -> list[FailedItem]:
        """Call `undo` once for each finished item, and return the items for which it failed."""
        return complete(self._cancel(Sync(self._clock)))

    async def acancel(self) -> list[FailedItem]:
        """Do what `cancel` does, on an event loop."""
        return await self._cancel(Async(self._clock))

    async def _retry(self, mode: Mode, unknown_too: bool) -> "BulkResult":
        batch = self._batch
        if batch.cancelled:
            raise Stopped(f"The batch '{batch.call.name}' was cancelled. Start a new one.")
        batch.mode = mode
        await batch.run(batch.round + 1, unknown_too=unknown_too)
        return BulkResult(batch)

    async def _cancel(self, mode: Mode) -> list[FailedItem]:
        batch = self._batch
        batch.mode = mode
        if not batch.cancelled:
            batch.cancelled = True
            await batch.close_items({"choice": "cancel"}, Result.STOPPED)
        return await batch.undo()


class Bulk:
    """A batch's checked options. Its items share one step, and so a circuit and a retry budget."""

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
        check(BatchParameters, {"concurrency": concurrency, "undo": undo, "progress": progress})
        self.step.undo, self.settings = undo, Settings(concurrency, progress)

    async def run(self, mode: Mode, items: Iterable[Any]) -> BulkResult:
        """Run the batch. If anything fails, `Engine(ask=)` gets the question, if there is one."""
        if isinstance(items, str | bytes) or not isinstance(items, Iterable):
            kind = type(items).__name__
            raise TypeError(f"items must be a list or another iterable of items, not {kind}.")
        step = self.step
        call = Call(step.name, step.traits, running.get())
        batch = Batch(step, call, mode, list(items), self.settings)
        if step.services.ask is None:
            await batch.run(0)
            return BulkResult(batch)
        host = Host(BatchKind(batch))
        try:
            await settle(batch, host)
        except Escalated:
            if not host.state.question:  # It is not the batch's own.
                raise
        except InvalidAnswer as refusal:
            # Raising would lose every result for the sake of one bad answer.
            why = step.services.redactor(str(refusal))
            log.warning("%s: the batch's question is unanswered: %s", step.name, why)
        return BulkResult(batch)


async def settle(batch: Batch, host: Host) -> None:
    """Run a batch where nothing can pause, and ask about what fails until nothing is open."""
    ending = await Recovery(host).run()
    await batch.close_items(host.state.answer, ending.result)
    ending.unwrap()
