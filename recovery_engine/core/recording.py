"""Hold a write until its record is safe: in the ledger, or else in the run's thread."""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent import futures
from contextvars import ContextVar, Token
from dataclasses import dataclass

from recovery_engine.core.lease import Busy
from recovery_engine.core.modes import complete
from recovery_engine.core.presence import PATIENCE
from recovery_engine.core.run_record import LONG_PATIENCE, RunRecord, Work
from recovery_engine.core.signals import Overtaken, RunEnds

_BRIEFLY = 0.25
"""Seconds to wait for a note if the ledger is a file, whose lock may hold the checkpoints too."""


@dataclass(slots=True)
class Recording:
    """A write that is on its way to the ledger."""

    run: RunRecord
    work: Work
    """Gives whether the run is still this one's, or None if the ledger cannot say."""
    note_in_thread: Callable[[], Work] | None
    """Starts to store the record in the checkpointer."""
    on_refusal: Callable[[], None]

    def confirm(self) -> None:
        """Raise if the write must not be sent. Inside `WritesAwaited` that comes at its end."""
        if (awaited := _to_await.get()) is not None:
            awaited.append(self)
        else:
            complete(self._confirm(is_async=False))

    async def _confirm(self, *, is_async: bool) -> None:
        run = self.run
        # Nobody waits for a worker, so it takes no risk.
        patience = LONG_PATIENCE if run.row.by_worker else None
        if is_async:
            await run.presence.await_(self.work, patience)
        else:
            run.presence.wait(self.work, patience)
        is_ours = self.work.result() if self.work.done() else None
        if is_ours is False or (is_ours is None and run.row.by_worker):
            self.on_refusal()
            if run.row.by_worker:
                raise Busy
            raise Overtaken("Another run has carried this thread on, so this one stops here.")
        if is_ours is None and self.note_in_thread is not None:
            await self._without_the_ledger(self.note_in_thread(), is_async=is_async)

    async def _without_the_ledger(self, noting: Work, *, is_async: bool) -> None:
        """Raise if the checkpointer fails too. The run could not save the step's result."""
        if not is_async and self.run.row.is_async and _is_on_an_event_loop():
            return  # To wait here would stop the loop that has to store the note.
        seconds = _BRIEFLY if self.run.store.journal.database.is_sqlite else PATIENCE
        if is_async:
            await asyncio.wait([asyncio.wrap_future(noting)], timeout=seconds)
        else:
            futures.wait([noting], seconds)
        # Silence or a lock proves nothing: this step may hold the thread, connection or file.
        error = noting.result() if noting.done() else None
        if error is not None and not isinstance(error, sqlite3.OperationalError):
            self.on_refusal()
            why = "Neither the ledger nor the checkpointer could record a write, so it is not sent"
            raise RunEnds(why) from error


_to_await: ContextVar[list[Recording] | None] = ContextVar("recovery_recordings", default=None)


class WritesAwaited:
    """Surround an async client's report of a write, so that recording it blocks no event loop."""

    _token: Token[list[Recording] | None]

    def __init__(self, *, is_async: bool = True) -> None:
        self._is_async = is_async

    async def __aenter__(self) -> None:
        self._recordings: list[Recording] = []
        self._token = _to_await.set(self._recordings)

    async def __aexit__(self, *raised: object) -> None:
        _to_await.reset(self._token)
        for each in self._recordings:
            await each._confirm(is_async=self._is_async)


def _is_on_an_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
