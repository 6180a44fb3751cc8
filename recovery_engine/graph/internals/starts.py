"""The moment at which a run has read its thread, and has not yet run a node or read a subgraph."""

from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack, ExitStack
from functools import wraps
from typing import Any

from langgraph.pregel._loop import AsyncPregelLoop, SyncPregelLoop

from recovery_engine.core.clock import Clock
from recovery_engine.core.modes import Async, Mode, Sync, complete
from recovery_engine.graph.internals.run import Run


def before_answering(hook: Callable[[Mode, Run], Coroutine[Any, Any, None]]) -> None:
    """Call `hook` for each run that brings an answer to its thread. It may end the run."""
    enter, aenter = SyncPregelLoop.__enter__, AsyncPregelLoop.__aenter__

    @wraps(enter)
    def enter_and_call(loop: Any) -> Any:
        entered = enter(loop)
        if _answers(loop):
            with ExitStack() as on_failure:
                on_failure.push(loop)
                complete(hook(Sync(Clock()), Run(loop)))
                on_failure.pop_all()
        return entered

    @wraps(aenter)
    async def aenter_and_call(loop: Any) -> Any:
        entered = await aenter(loop)
        if _answers(loop):
            async with AsyncExitStack() as on_failure:
                on_failure.push_async_exit(loop)
                await hook(Async(Clock()), Run(loop))
                on_failure.pop_all()
        return entered

    SyncPregelLoop.__enter__ = enter_and_call  # type: ignore[method-assign]
    AsyncPregelLoop.__aenter__ = aenter_and_call  # type: ignore[assignment, method-assign]


def _answers(loop: Any) -> bool:
    if loop.is_nested:
        return False
    return (run := Run(loop)).brings_an_answer and run.started_from is not None
