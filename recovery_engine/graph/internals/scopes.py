"""Give a part of a task its own interrupts, subgraphs and `@task` calls.

LangGraph tells these apart by their order within the task. That order shifts when a replay leaves
out an attempt that failed, or a call that has finished.
"""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from types import MethodType
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph._internal._constants import (
    CONFIG_KEY_CALL,
    CONFIG_KEY_REPLAY_STATE,
    CONFIG_KEY_RESUME_MAP,
    CONFIG_KEY_RESUMING,
    CONFIG_KEY_RUNTIME,
    CONFIG_KEY_SCRATCHPAD,
    CONFIG_KEY_SEND,
    NULL_TASK_ID,
    PULL,
    RESUME,
    RETURN,
)
from langgraph.pregel._algo import LazyAtomicCounter, _xxhash_str
from langgraph.types import _interrupt_id

from recovery_engine.graph.internals import loops
from recovery_engine.graph.internals.task import Task


@dataclass(frozen=True, slots=True)
class OldNode:
    """The node of a private graph in which an earlier release started a stage."""

    checkpoint_id: str
    step: int
    name: str
    writes: list[Any]
    """The results of its `@task` calls, and the answers to their interrupts."""


def own_config(
    task: Task, namespace: str, answers: list[Any], *, takes_answer: bool = True
) -> RunnableConfig:
    """Return the task's config with another namespace, for its own interrupts and subgraphs.

    `answers` holds what its interrupts have been told so far, and grows.
    """
    given = (task.conf.get(CONFIG_KEY_RESUME_MAP) or {}) if takes_answer else {}
    if (awaited := _interrupt_id(namespace, len(answers))) in given:
        answers.append(given[awaited])
    scratchpad = replace(
        task.conf[CONFIG_KEY_SCRATCHPAD],
        resume=answers,
        interrupt_counter=LazyAtomicCounter(),
        subgraph_counter=LazyAtomicCounter(),
    )

    def send(writes: Any) -> None:
        task.conf[CONFIG_KEY_SEND]([write for write in writes if write[0] != RESUME])

    own = {"checkpoint_ns": namespace, CONFIG_KEY_SCRATCHPAD: scratchpad, CONFIG_KEY_SEND: send}
    return {**task.config, "configurable": task.conf | own}


def stage_config(
    task: Task,
    namespace: str,
    answers: list[Any],
    resuming: bool,
    old: OldNode | None,
) -> RunnableConfig:
    """Return the config for a stage of a recovery, so that no attempt replays another's work.

    In all else it looks like the first attempt's: the same metadata, runtime, state and stream.
    """
    config = own_config(task, namespace, answers, takes_answer=resuming)
    conf, runtime = config["configurable"], task.conf[CONFIG_KEY_RUNTIME]

    def stream_writer(chunk: Any) -> None:
        caller = Task.current()
        in_a_subgraph = caller is not None and caller.namespace != namespace
        (runtime.stream_writer if in_a_subgraph else task.stream)(chunk)

    conf[CONFIG_KEY_RESUMING], conf[CONFIG_KEY_REPLAY_STATE] = resuming, None
    conf[CONFIG_KEY_RUNTIME] = runtime.override(stream_writer=stream_writer)
    conf[CONFIG_KEY_CALL] = _own_tasks(loops.scheduler(task.conf), namespace, old)
    return config


def _own_tasks(scheduler: Any, namespace: str, old: OldNode | None) -> Any:
    """Return a scheduler whose `@task` calls get their ids from `namespace` and their order."""
    schedule, counter = scheduler.keywords["schedule_task"], LazyAtomicCounter()
    loop = schedule.__self__

    def schedule_own(loop: Any, caller: Any, number: int, call: Any) -> Any:
        # The tasks that the stage starts inherit this function.
        in_the_stage = caller is scheduler.args[0]()
        if old is not None:
            if in_the_stage:
                conf = caller.config["configurable"] | {"checkpoint_ns": namespace}
                config = caller.config | {"configurable": conf}
                caller, number = replace(caller, path=(PULL, old.name), config=config), counter()
            return getattr(_loop_at(old, loop), schedule.__name__)(caller, number, call)
        if not in_the_stage:
            return schedule(caller, number, call)
        # Straight to the loop, past the function of any stage around this one.
        plain = getattr(loop, schedule.__name__)
        return plain(replace(caller, path=(*caller.path, namespace)), counter(), call)

    schedule_own.__name__ = schedule.__name__
    return partial(scheduler, schedule_task=MethodType(schedule_own, loop))


def _loop_at(old: OldNode, loop: Any) -> Any:
    """Return a view of the loop that gives each `@task` its old id, and so all that it saved."""
    view = copy(loop)
    view.checkpoint, view.step = loop.checkpoint | {"id": old.checkpoint_id}, old.step
    # A bare answer is left to the caller, so that it is used up for the real loop too.
    since = [write for write in loop.checkpoint_pending_writes if write[0] != NULL_TASK_ID]
    view.checkpoint_pending_writes = [*since, *old.writes]
    return view


def node_task_id(checkpoint_id: str, namespace: str, step: int, node: str) -> str:
    """Return the id that LangGraph gives the task of a node that an edge leads to."""
    seed = bytes.fromhex(checkpoint_id.replace("-", ""))
    return _xxhash_str(seed, f"{namespace}|{node}", str(step), node, PULL, f"branch:to:{node}")


def answers_in(writes: Iterable[Any], task_id: str) -> list[Any]:
    """Return what a task's interrupts have been told, from a checkpoint's pending writes."""
    return next((list(value) for by, to, value in writes if (by, to) == (task_id, RESUME)), [])


def task_writes_in(writes: Iterable[Any]) -> list[Any]:
    """Return the results of tasks and the answers to them, from a checkpoint's pending writes."""
    return [each for each in writes if each[0] != NULL_TASK_ID and each[1] in (RETURN, RESUME)]
