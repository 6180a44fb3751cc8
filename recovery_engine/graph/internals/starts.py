"""The moment at which a run has read its thread, and has not yet run a node or read a subgraph."""

from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack, ExitStack
from functools import wraps
from typing import Any

from langgraph.pregel._loop import AsyncPregelLoop, SyncPregelLoop

from recovery_engine.core.clock import Clock
from recovery_engine.core.modes import Async, Mode, Sync, complete
from recovery_engine.graph.internals.loops import Run


def before_continuing(hook: Callable[[Mode, Run], Coroutine[Any, Any, None]]) -> None:
    """Call `hook` for each run that carries a thread on with no new input. It may end the run."""
    enter, aenter = SyncPregelLoop.__enter__, AsyncPregelLoop.__aenter__

    @wraps(enter)
    def enter_and_call(loop: Any) -> Any:
        entered = enter(loop)
        if _continues(loop):
            with ExitStack() as on_failure:
                on_failure.push(loop)
                complete(hook(Sync(Clock()), Run(loop)))
                on_failure.pop_all()
        return entered

    @wraps(aenter)
    async def aenter_and_call(loop: Any) -> Any:
        entered = await aenter(loop)
        if _continues(loop):
            async with AsyncExitStack() as on_failure:
                on_failure.push_async_exit(loop)
                await hook(Async(Clock()), Run(loop))
                on_failure.pop_all()
        return entered

    SyncPregelLoop.__enter__ = enter_and_call  # type: ignore[method-assign]
    AsyncPregelLoop.__aenter__ = aenter_and_call  # type: ignore[assignment, method-assign]


def _continues(loop: Any) -> bool:
    return not loop.is_nested and loop.checkpointer is not None and Run(loop).continues
