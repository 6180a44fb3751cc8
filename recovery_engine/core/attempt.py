"""One attempt: what it runs, how it runs, and how it can end."""

import asyncio
import concurrent.futures
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from recovery_engine.core.abandoned import Leash, Running
from recovery_engine.core.frame import running
from recovery_engine.core.inner_graphs import InnerGraphs
from recovery_engine.core.intent import Intent
from recovery_engine.core.modes import complete, on_own_thread
from recovery_engine.core.signals import is_a, not_run
from recovery_engine.diagnosis import Category, Diagnosis, Effect, Failure
from recovery_engine.observe.patches import install
from recovery_engine.protocol.questions import Escalation
from recovery_engine.protocol.vocabulary import Result

if TYPE_CHECKING:
    from recovery_engine.core.call import Call

PARTIAL = "partial result"
"""The name of the step's `partial` callable among its approaches."""


@dataclass(frozen=True, slots=True)
class Approach:
    """What an attempt runs: the step, or an alternative by name, perhaps with changed input."""

    alternative: str | None = None
    changes: Mapping[str, Any] | None = None
    ordered: bool = False
    """A person asked for it, so no circuit or stated wait holds it back."""


@dataclass(frozen=True, slots=True)
class Returned:
    value: Any = None
    signal: BaseException | None = None
    """Raised in place of returning, such as a jump to another part of the graph."""
    result: Result | None = Result.RECOVERED
    """How the call's incident ends, if it has one. None leaves it for a later call to end."""

    def unwrap(self) -> Any:
        if self.signal is not None:
            raise self.signal
        return self.value


@dataclass(frozen=True, slots=True)
class Failed:
    error: Exception
    diagnosis: Diagnosis
    may_have_acted: bool
    reached_dependency: bool
    inner: Escalation | None
    """The question of a step inside this one, which has had its recovery already."""
    returned: bool = False
    """The call gave a result, which only looks like a failure and can be passed on as it is."""


async def run_once(call: "Call", approach: Approach, intent: Intent) -> Returned:
    """Run the approach, with an intent before it if it is unsafe. Its error is raised."""
    frame = call.frame
    unsafe = call.step.idempotent is False and approach.alternative != PARTIAL
    frame.runs_once = unsafe and not call.step.is_graph
    if unsafe:
        await intent.record()
    if call.step.watched:
        install()
    token = running.set(frame)
    try:
        outcome = Returned(await _checked(call, approach))
    except Exception as error:
        # A graph that was drained goes on from its checkpoint, as one that paused does.
        if is_a(error, "GraphInterrupt") or (call.step.is_graph and is_a(error, "GraphDrained")):
            await intent.withdraw()
            raise
        if not is_a(error, "ParentCommand"):
            await intent.recall_inner_calls()
            if isinstance(error, CheckFailed):
                _forget_graphs(call)
            raise
        outcome = Returned(signal=error)
    except (asyncio.CancelledError, KeyboardInterrupt):
        if intent.recorded or frame.doubt:
            await call.cut_off()
        raise
    finally:
        running.reset(token)
    await intent.returned()
    if unsafe:
        frame.tell_outer_calls(sheltered=call.site.is_resumed_by)
    return outcome


class CheckFailed(Failure):
    """The step's `check` refused its result."""


def _forget_graphs(call: "Call") -> None:
    """Resumed, they would give the same result. Started anew, they repeat what they did."""
    frame = call.frame
    frame.acted = frame.acted or frame.acted_in_graph or call.state.acted_in_graph
    frame.graphs = InnerGraphs()


def logic_failure(message: str, effect: Effect) -> Failure:
    return Failure(message, category=Category.LOGIC, effect=effect)


async def _checked(call: "Call", approach: Approach) -> Any:
    step, name = call.step, approach.alternative
    fn = step.fn if name is None else {PARTIAL: step.partial, **step.alternatives}.get(name)
    if fn is None:
        raise logic_failure(f"The step no longer has '{name}'", Effect.NONE)
    value = await within_timeout(call, fn, approach.changes)
    if step.check and name != PARTIAL and await call.mode.run(step.check, value) is False:
        why = "The result did not pass its check"
        raise CheckFailed(why, category=Category.LOGIC, effect=Effect.POSSIBLE)
    return value


async def within_timeout(call: "Call", fn: Any, changes: Mapping[str, Any] | None) -> Any:
    """Invoke `fn`. At the step's timeout it is cancelled if it can be, and else abandoned."""
    if (seconds := call.step.timeout) is None:
        return await call.invoke(fn, changes)
    timed_out = TimeoutError(f"The attempt timed out after {seconds:g} s")
    if call.mode.is_async and call.can_cancel(fn):
        try:
            async with asyncio.timeout(seconds) as limit:
                return await call.invoke(fn, changes)
        except TimeoutError:
            if limit.expired():
                raise timed_out from None
            raise
    abandoned, frame, name = call.services.abandoned, call.frame, call.frame.name
    if abandoned.is_full(name):
        raise not_run(f"too many calls of '{name}' have timed out and still run", "TIMEOUT")
    work: Running
    with (leash := Leash()).attached():
        if call.mode.is_async:
            work = asyncio.ensure_future(call.invoke(fn, changes))
        else:
            work = on_own_thread(complete, call.invoke(fn, changes))
    try:
        if isinstance(work, asyncio.Future):
            await asyncio.wait([work], timeout=seconds)
        else:
            concurrent.futures.wait([work], seconds)
    finally:
        if running_on := not work.done():
            frame.doubt = leash.cut() or frame.doubt
            # An inner graph that still runs can be neither resumed nor started again.
            frame.acted = frame.acted or bool(frame.graphs.names)
            abandoned.add(work, name, frame.doubt or frame.idempotency_key)
    if running_on:
        raise timed_out
    return work.result()
