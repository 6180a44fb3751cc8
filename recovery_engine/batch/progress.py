"""Report a batch's progress, as events and as a bar."""

import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from recovery_engine.core.modes import Mode
from recovery_engine.core.services import Services, event
from recovery_engine.core.site import CallSite

_EVENTS = 100


class Meter:
    """Counts items from any thread, and tells of each hundredth of the batch."""

    def __init__(
        self, services: Services, site: CallSite, name: str, total: int, succeeded: int, failed: int
    ) -> None:
        self._services, self._site, self._name, self._total = services, site, name, total
        self._succeeded, self._failed = succeeded, failed
        self._untold: deque[tuple[int, int]] = deque()
        self._counting, self._telling = threading.Lock(), threading.Lock()
        self._draw: Callable[[], None] = lambda: None

    async def count(self, mode: Mode, *, succeeded: bool) -> None:
        """Count one item, and send a progress event if it completes a hundredth."""
        with self._counting:
            before = self._done * _EVENTS // self._total
            self._succeeded += succeeded
            self._failed += not succeeded
            self._draw()
            if self._done * _EVENTS // self._total > before:
                self._untold.append((self._done, self._failed))
        # One job at a time sends all that is due, so the events arrive in order.
        while self._untold and self._telling.acquire(blocking=False):
            try:
                if self._untold:
                    await self._tell(mode, *self._untold.popleft())
            finally:
                self._telling.release()

    async def _tell(self, mode: Mode, done: int, failed: int) -> None:
        total = self._total
        message = f"{done} of {total} done, {failed} failed"
        told = event("progress", self._name, message, done=done, failed=failed, total=total)
        await self._services.emit(mode, self._site, told)

    @contextmanager
    def bar(self, wanted: bool | None) -> Iterator[None]:
        """Show a bar on standard error if it is wanted, or by default in a terminal."""
        if not (bool(sys.stderr and sys.stderr.isatty()) if wanted is None else wanted):
            yield
            return
        from rich import console, progress

        with progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TextColumn("{task.fields[failed]} failed"),
            progress.TimeRemainingColumn(elapsed_when_finished=True),
            console=console.Console(stderr=True),
            redirect_stdout=False,
            redirect_stderr=False,
        ) as bar:
            name = self._name
            row = bar.add_task(name, total=self._total, completed=self._done, failed=self._failed)
            self._draw = lambda: bar.update(row, completed=self._done, failed=self._failed)
            yield

    @property
    def _done(self) -> int:
        return self._succeeded + self._failed
