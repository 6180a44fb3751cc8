"""`engine.step`: guard a plain callable."""

from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any

from recovery_engine.core.call import Call, running
from recovery_engine.core.guard import run_async, run_sync
from recovery_engine.core.modes import Async, Sync, complete, is_async_callable
from recovery_engine.core.options import Options
from recovery_engine.core.recovery import recover
from recovery_engine.core.results import FirstAttempt
from recovery_engine.core.services import Services
from recovery_engine.core.step import Step
from recovery_engine.kinds.function import FunctionKind


def guard_step(services: Services, fn: Any, options: Options) -> Callable[..., Any]:
    if not callable(fn):
        raise TypeError(
            f"A step must be callable, not {fn!r:.60}. For a Runnable, use engine.node."
        )
    if options.get("undo") is not None:
        raise TypeError(
            "Option 'undo' needs a graph's run to take the call back in, and a step has none. "
            "Give it to the node or the tool that calls this step, or to engine.map."
        )
    step = Step(services, fn, options)
    services.locate()  # If LangGraph is in use, this starts to watch for inner graphs.
    guard = _guard_async(step) if is_async_callable(fn) else _guard_sync(step)
    return wraps(fn, updated=())(guard)


def _guard_sync(step: Step) -> Callable[..., Any]:
    fn, name, traits, tally = step.fn, step.name, step.traits, step.tallies[step.name]
    mode = Sync(step.services.clock)
    # A lambda or a decorated function shows that it is async only by what it returns.
    returns_coroutines = False

    def guarded(*args: Any, **kwargs: Any) -> Any:
        nonlocal returns_coroutines
        call, made = Call(name, traits, running.get(), (args, kwargs)), None
        if step.take_on(call, args, kwargs):
            made = run_sync(step, tally, call, fn, args, kwargs)
            if type(made) is not FirstAttempt:
                return made
            if made.error is None:
                returns_coroutines = True
                return _await_first(step, call, made.value, args, kwargs)
        if returns_coroutines:
            return _recover_async(step, call, made, args, kwargs)
        return complete(recover(FunctionKind(step, call, mode, args, kwargs), made))

    return guarded


def _guard_async(step: Step) -> Callable[..., Any]:
    fn, name, traits, tally = step.fn, step.name, step.traits, step.tallies[step.name]

    async def guarded(*args: Any, **kwargs: Any) -> Any:
        call, made = Call(name, traits, running.get(), (args, kwargs)), None
        if step.take_on(call, args, kwargs):
            made = await run_async(step, tally, call, fn, args, kwargs)
            if type(made) is not FirstAttempt:
                return made
        return await _recover_async(step, call, made, args, kwargs)

    return guarded


async def _await_first(
    step: Step, call: Call, first: Coroutine[Any, Any, Any], args: Any, kwargs: Any
) -> Any:
    call.is_over = False
    made = await run_async(step, step.tallies[step.name], call, lambda: first, (), {})
    if type(made) is not FirstAttempt:
        return made
    return await _recover_async(step, call, made, args, kwargs)


async def _recover_async(
    step: Step, call: Call, made: FirstAttempt | None, args: Any, kwargs: Any
) -> Any:
    return await recover(FunctionKind(step, call, Async(step.services.clock), args, kwargs), made)
