"""Find a finished call's undo again, perhaps in a process that never ran the call.

The running graph is searched first. A graph that a function or a tool calls cannot be seen from
there, so its steps are known by name, and only if that leaves no doubt.
"""

import gc
import inspect
import itertools
import time
from typing import Any

from recovery_engine.core.signals import logic_failure
from recovery_engine.core.step import Step
from recovery_engine.diagnosis import Effect
from recovery_engine.graph.internals import Task
from recovery_engine.graph.records import Record
from recovery_engine.graph.services import GraphServices

_tie_breaks = itertools.count()
"""Orders the calls within one tick of the clock, which on Windows can last 16 ms."""


def describe(task: Task, step: Step, name: str, source: str, tool: str | None = None) -> Record:
    """Return what it takes to find the undo again. `source` is a lasting name for the call."""
    return {
        "step": name,
        "source": source,
        "path": task.path,
        "tool": tool,
        "known_as": _known_as(step),
        "instance": step.id,
        "order": [task.checkpoint_id, time.time_ns(), next(_tie_breaks)],
    }


def step_of(services: GraphServices, task: Task, about: Record) -> tuple[Step, list[Any]]:
    """Return the step that has the undo and the classes its input may have, or raise Failure."""
    for bound, schema in task.run.nodes_at(about["path"]):
        guard = services.guard_of(bound)
        step = guard and guard.step_with_undo(about["tool"])
        if step is not None and step.name == about["known_as"][0]:
            return step, [schema, *_annotated(step)]
    found = _alike(services, about)
    if len(found) > 1:
        gc.collect()  # A graph that is built for each request leaves its steps behind.
        found = _alike(services, about)
    if len(found) == 1:
        return found[0], _annotated(found[0])
    why = (
        "Several steps go by its name. Give it a name= of its own"
        if found
        else "Build the graph that holds it before the thread is resumed"
    )
    raise logic_failure(f"The undo of '{about['step']}' was not found. {why}", Effect.NONE)


def _alike(services: GraphServices, about: Record) -> list[Step]:
    steps = (guard.step_with_undo(about["tool"]) for guard in services.undo_guards())
    alike = [step for step in steps if step and _known_as(step) == list(about["known_as"])]
    if same := [step for step in alike if step.id == about["instance"]]:
        return same
    return list({_behaviour(step.undo): step for step in alike}.values())


def _known_as(step: Step) -> list[str]:
    return [step.name, str(getattr(step.undo, "__qualname__", type(step.undo).__qualname__))]


def _behaviour(fn: Any) -> tuple[int, ...]:
    """Return a key that is equal for two functions which one factory made from the same objects."""
    if inspect.ismethod(fn):
        return id(fn.__self__), id(fn.__func__)
    if not inspect.isfunction(fn):
        return (id(fn),)
    held = [*inspect.getclosurevars(fn).nonlocals.values(), *(fn.__defaults__ or ())]
    return id(fn.__code__), *map(id, [*held, *(fn.__kwdefaults__ or {}).values()])


def _annotated(step: Step) -> list[Any]:
    hints = (getattr(fn, "__annotations__", {}).values() for fn in (step.undo, step.fn))
    return [hint for some in hints for hint in some]
