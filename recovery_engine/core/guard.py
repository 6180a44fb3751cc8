"""`engine.step`: wrap a callable so that a healthy call costs a few attribute reads."""

from collections.abc import Callable, Coroutine
from functools import wraps
from types import CoroutineType
from typing import Any

from recovery_engine.core.call import Call
from recovery_engine.core.driver import recover
from recovery_engine.core.frame import Frame, running
from recovery_engine.core.modes import Async, Sync, complete, is_async_callable
from recovery_engine.core.options import Options
from recovery_engine.core.services import Services
from recovery_engine.core.step import Step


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
    fn, name, simple, dependency = step.fn, step.name, step.simple, step.dependency
    locate = step.services.locate
    tally, mode = step.services.tallies[name], Sync(step.services.clock)

    def guarded(*args: Any, **kwargs: Any) -> Any:
        frame, error = Frame(name, running.get(), step.idempotent), None
        frame.locate, frame.input = locate, (args, kwargs)
        if simple and dependency.calm:
            token = running.set(frame)
            try:
                result = fn(*args, **kwargs)
            except Exception as raised:
                # Recovery runs outside this block, or its errors would all be chained to this one.
                error = raised
            else:
                if type(result) is CoroutineType:
                    step.returns_coroutines = True
                    return _await_first(step, frame, result, args, kwargs)
                dependency.successes += 1
                tally.calls += 1
                return result
            finally:
                running.reset(token)
        if step.returns_coroutines:
            return _recover_async(step, frame, error, args, kwargs)
        return complete(recover(Call(step, frame, mode, args, kwargs), error))

    return guarded


def _guard_async(step: Step) -> Callable[..., Any]:
    fn, name, simple, dependency = step.fn, step.name, step.simple, step.dependency
    locate = step.services.locate
    tally = step.services.tallies[name]

    async def guarded(*args: Any, **kwargs: Any) -> Any:
        frame, error = Frame(name, running.get(), step.idempotent), None
        frame.locate, frame.input = locate, (args, kwargs)
        if simple and dependency.calm:
            token = running.set(frame)
            try:
                result = await fn(*args, **kwargs)
            except Exception as raised:
                error = raised
            else:
                dependency.successes += 1
                tally.calls += 1
                return result
            finally:
                running.reset(token)
        return await _recover_async(step, frame, error, args, kwargs)

    return guarded


async def _await_first(
    step: Step, frame: Frame, first: Coroutine[Any, Any, Any], args: Any, kwargs: Any
) -> Any:
    """A lambda or a decorated function shows that it is async only by what it returns."""
    token = running.set(frame)
    try:
        result = await first
    except Exception as raised:
        error = raised
    else:
        step.dependency.successes += 1
        step.services.tallies[step.name].calls += 1
        return result
    finally:
        running.reset(token)
    return await _recover_async(step, frame, error, args, kwargs)


async def _recover_async(
    step: Step, frame: Frame, error: Exception | None, args: Any, kwargs: Any
) -> Any:
    return await recover(Call(step, frame, Async(step.services.clock), args, kwargs), error)
