"""Read a run's thread from any thread of the process, in the way that its checkpointer allows."""

import asyncio
from contextlib import suppress
from typing import Any

from langgraph._internal._constants import ERROR, INTERRUPT, RESUME

from recovery_engine.core.run_record import SeenCheckpoint
from recovery_engine.graph.internals.intents import OF_WRITES
from recovery_engine.graph.internals.loops import THREAD_PATIENCE


def read_checkpoint(
    saver: Any,
    address: Any,
    home: asyncio.AbstractEventLoop | None,
    checkpoint_id: str | None = None,
    namespace: str = "",
) -> SeenCheckpoint:
    """Read that checkpoint, or the latest. `home` is the event loop of a run that has one."""
    where = {"checkpoint_ns": namespace, "checkpoint_id": checkpoint_id}
    config = {"configurable": address["configurable"] | where}
    with suppress(Exception):  # The run itself reports a checkpointer that fails.
        if home is None:
            return seen_in(saver.get_tuple(config))
        reading = asyncio.run_coroutine_threadsafe(saver.aget_tuple(config), home)
        return seen_in(reading.result(THREAD_PATIENCE))
    return SeenCheckpoint()


def seen_in(saved: Any) -> SeenCheckpoint:
    if saved is None:
        return SeenCheckpoint()
    written = saved.pending_writes or ()
    finished = {str(by) for by, to, _ in written if to not in (INTERRUPT, RESUME, ERROR)}
    notes = [note for _, to, note in written if to == OF_WRITES]
    return SeenCheckpoint(saved.checkpoint["id"], saved.metadata.get("source", ""), finished, notes)
