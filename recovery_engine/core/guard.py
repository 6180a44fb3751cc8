"""The healthy path: make a first attempt that needs no preparation, at almost no cost.

Every guard uses one of these two functions. Each returns the step's result, or a `FirstAttempt`
for the caller to pass to a recovery. That recovery then runs outside any `except` block, so its
errors are not all chained to the first.
"""

from asyncio import CancelledError
from collections.abc import Awaitable, Callable
from types import CoroutineType
from typing import Any

from recovery_engine.core.call import Call, running
from recovery_engine.core.results import FirstAttempt
from recovery_engine.core.step import Step
from recovery_engine.core.tallies import Tally

_CAUGHT = (Exception, KeyboardInterrupt, CancelledError)
"""The last two are raised again, after a question if they cut off an unsafe call."""


def run_sync(
    step: Step, tally: Tally, call: Call, fn: Callable[..., Any], args: Any, kwargs: Any
) -> Any:
    """Call `fn`. A coroutine that it returns is no result yet, so it is handed back too."""
    dependency = call.dependency or step.dependency
    inputs = None if call.is_plain else call.keep_inputs()
    token, call.started_at = running.set(call), step.services.clock.now()
    dependency.in_flight += 1
    try:
        result = fn(*args, **kwargs)
    except _CAUGHT as error:
        return FirstAttempt(error)  # Work that it has left running is still watched.
    finally:
        dependency.in_flight -= 1
        running.reset(token)
        if inputs is not None:
            inputs.release()
    call.is_over = True
    if type(result) is CoroutineType or call.hides_a_failure:
        return FirstAttempt(value=result)
    dependency.successes += 1
    tally.calls += 1
    return result


async def run_async(
    step: Step,
    tally: Tally,
    call: Call,
    fn: Callable[..., Awaitable[Any]],
    args: Any,
    kwargs: Any,
    is_healthy: Callable[[Any], bool] | None = None,
) -> Any:
    """Await `fn`. A result that `is_healthy` refuses goes to the recovery too."""
    dependency = call.dependency or step.dependency
    inputs = None if call.is_plain else call.keep_inputs()
    token, call.started_at = running.set(call), step.services.clock.now()
    dependency.in_flight += 1
    try:
        result = await fn(*args, **kwargs)
    except _CAUGHT as error:
        return FirstAttempt(error)  # Work that it has left running is still watched.
    finally:
        dependency.in_flight -= 1
        running.reset(token)
        if inputs is not None:
            inputs.release()
    call.is_over = True
    if call.hides_a_failure or (is_healthy is not None and not is_healthy(result)):
        return FirstAttempt(value=result)
    dependency.successes += 1
    tally.calls += 1
    return result
