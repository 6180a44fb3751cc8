"""Make a resumer from the arguments of `engine.resume` or `engine.worker`."""

from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from recovery_engine.core.modes import Mode, Sync, home_loop, runs_here
from recovery_engine.core.services import Services
from recovery_engine.worker.left_behind import close_superseded
from recovery_engine.worker.local import LocalGraph
from recovery_engine.worker.resumer import Resumed, Resumer
from recovery_engine.worker.server import ServerGraph, checked_url
from recovery_engine.worker.worker import Connect


def resuming(
    services: Services, target: LocalGraph, thread_id: object
) -> Coroutine[Any, Any, list[Resumed]]:
    """Check the arguments on the caller's thread, and return the resume as a coroutine."""
    if not target.mode.is_async:
        check_may_block(target.graph)
    named = {thread_id, (target.config or {}).get("configurable", {}).get("thread_id")}
    if len(ids := {str(name) for name in named if name is not None}) > 1:
        raise ValueError(f"thread_id and config name two threads: {' and '.join(sorted(ids))}.")
    resumer, only = Resumer(services, target.mode, target), {"thread_id": min(ids)} if ids else {}

    async def resume() -> list[Resumed]:
        await close_superseded(resumer, **only)
        return await resumer.resume_each(await resumer.answered(**only))

    return resume()


def check_may_block(graph: Any) -> None:
    if runs_here(home_loop(getattr(graph, "checkpointer", None))):
        raise RuntimeError(
            "This call would block the event loop that the graph's checkpointer needs. Use "
            "aresume, aresume_stream, arun_once or `async with worker:`."
        )


def connector(
    services: Services, graph: Any, context_for: Callable[[str], Any] | None, config: Any
) -> Connect:
    """Check a worker's arguments on the caller's thread, and return how it is to connect."""
    if isinstance(graph, str):
        if context_for is not None or config is not None:
            raise TypeError("A server resumes with the context and config of the last run.")
        return partial(_to_server, services, checked_url(graph))
    if "thread_id" in (config or {}).get("configurable", {}):
        raise ValueError("A worker serves every thread. For one, use engine.resume(thread_id=).")
    local = LocalGraph(graph, Sync(services.clock), None, config, context_for)
    return partial(to_graph, services, local)


@asynccontextmanager
async def to_graph(services: Services, local: LocalGraph, mode: Mode) -> AsyncIterator[Resumer]:
    yield Resumer(services, mode, replace(local, mode=mode))


@asynccontextmanager
async def _to_server(services: Services, url: str, mode: Mode) -> AsyncIterator[Resumer]:
    async with ServerGraph(url) as server:
        yield Resumer(services, mode, server)
