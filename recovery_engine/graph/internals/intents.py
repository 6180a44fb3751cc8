"""The thread's own records, which hold without the ledger: that an unsafe attempt began, and that
an unmarked step began a write while the ledger was away.

Each is a write to the checkpoint that the outermost graph's step started from, by a writer that is
no task. A run that resumes there has read it already. Stored threads hold them: never change their
form.
"""

import asyncio
import concurrent.futures
import uuid
from typing import Any

from recovery_engine.core.modes import Mode, runs_here
from recovery_engine.graph.internals.loops import THREAD_PATIENCE, outward

_CHANNEL, OF_WRITES = "__recovery_intent__", "__recovery_write__"


def had_begun(loop: Any, intent: str) -> bool:
    """Return whether the latest record of this intent says that it began."""
    return (root := _root(loop)) is not None and _records(root).get(intent, (0, False))[1]


async def note(loop: Any, mode: Mode, intent: str, begun: bool) -> None:
    """Store a new record of this intent."""
    if (root := _root(loop)) is None:
        return
    records = _records(root)
    records[intent] = version, _ = records.get(intent, (0, False))[0] + 1, begun
    await _store(root, mode, f"{intent}/{version}", (_CHANNEL, [intent, version, begun]))


async def note_write(loop: Any, mode: Mode, note: str) -> None:
    """Store the record of a write."""
    if (root := _root(loop)) is not None:
        await _store(root, mode, note, (OF_WRITES, note))


async def _store(root: Any, mode: Mode, name: str, write: tuple[str, Any]) -> None:
    address = root.checkpoint_config["configurable"] | {"checkpoint_id": root.checkpoint["id"]}
    args = {"configurable": address}, [write], str(uuid.uuid5(uuid.NAMESPACE_OID, name))
    # A step can be sync in an async graph, or the reverse. The checkpointer suits the graph.
    if (home := getattr(root.submit.__self__, "loop", None)) is None:
        await mode.block(root.checkpointer.put_writes, *args)
    elif not runs_here(home):
        saving = asyncio.run_coroutine_threadsafe(root.checkpointer.aput_writes(*args), home)
        await mode.block(concurrent.futures.wait, [saving], THREAD_PATIENCE)
        if saving.done():
            saving.result()
    elif mode.is_async:
        await root.checkpointer.aput_writes(*args)
    else:  # To wait here would stop the loop that has to store it.
        root.submit(root.checkpointer.aput_writes, *args)


def _root(loop: Any) -> Any:
    """Return the outermost loop that saves checkpoints on this one's thread, or None."""
    thread_id, found = loop.config["configurable"].get("thread_id"), None
    for each in outward(loop):
        if each.checkpointer is not None and each.config["configurable"]["thread_id"] == thread_id:
            found = each
    return found


def _records(root: Any) -> dict[str, tuple[int, bool]]:
    """Return each intent's latest version, and what that says, for the running step."""
    records: dict[str, tuple[int, bool]]
    at, records = vars(root).get("recovery_intents", (None, {}))
    if at != root.checkpoint["id"]:
        stored = (value for _, to, value in list(root.checkpoint_pending_writes) if to == _CHANNEL)
        records = {intent: (version, begun) for intent, version, begun in sorted(stored)}
        root.recovery_intents = root.checkpoint["id"], records
    return records
