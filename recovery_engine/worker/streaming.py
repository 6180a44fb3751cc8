"""Resume one thread under its lease, and give the graph's stream as it runs.

The run does not wait for the reader. If the reader leaves, it still goes on until it ends or
pauses, because its answer has been used up.
"""

import asyncio
import queue
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from typing import Any

from recovery_engine.core.modes import complete, on_own_thread
from recovery_engine.protocol.errors import AlreadyAnswered, InvalidAnswer, Stopped
from recovery_engine.worker.resumer import Resumed

Resume = Callable[[Callable[[Any], None]], Coroutine[Any, Any, list[Resumed]]]
"""Starts the resume. It takes a function to call with each chunk, from any thread."""

_END = object()
_unread: set[asyncio.Future[Any]] = set()


def stream(resume: Resume) -> Iterator[Any]:
    chunks: queue.SimpleQueue[Any] = queue.SimpleQueue()
    running = on_own_thread(complete, resume(chunks.put))
    running.add_done_callback(lambda _: chunks.put(_END))
    try:
        while (chunk := chunks.get()) is not _END:
            yield chunk
    except GeneratorExit:
        running.exception()
        raise
    _raise_unless_it_ran(running.result())


async def astream(resume: Resume) -> AsyncIterator[Any]:
    chunks: asyncio.Queue[Any] = asyncio.Queue()
    loop = asyncio.get_running_loop()

    def put(chunk: Any) -> None:
        loop.call_soon_threadsafe(chunks.put_nowait, chunk)

    running = asyncio.ensure_future(resume(put))
    _unread.add(running)  # The loop keeps only a weak reference to a task.
    running.add_done_callback(_unread.discard)
    running.add_done_callback(lambda _: put(_END))
    while (chunk := await chunks.get()) is not _END:
        yield chunk
    _raise_unless_it_ran(running.result())


def _raise_unless_it_ran(outcomes: list[Resumed]) -> None:
    for resumed in outcomes:
        thread = f"Thread '{resumed.thread_id}'"
        match resumed.outcome:
            case "stopped":
                raise Stopped(resumed.error)
            case "busy":
                raise AlreadyAnswered(f"{thread} is running elsewhere. Its answer still waits.")
            case "superseded":
                raise InvalidAnswer(f"{thread} has moved on, so its answer was not used.")
            case "failed":
                raise RuntimeError(f"{thread} failed: {resumed.error}")
