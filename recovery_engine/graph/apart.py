"""Run part of a task as a private graph, whose interrupts and subgraphs no other part can take."""

from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from recovery_engine.core.modes import Mode, complete
from recovery_engine.graph.checkpointer import in_mode
from recovery_engine.graph.internals import RunnableCallable, Task

_WORK = "__recovery_work"

Work = Callable[[Task, bool], Awaitable[dict[str, Any]]]
"""Given the private graph's task, and whether an earlier run had entered that graph."""


async def run_apart(task: Task, mode: Mode, work: Work) -> dict[str, Any]:
    """The task's `call_id` names the part. Once it has finished, a replay only gives its result."""
    replaying = await task.has_private_checkpoint(mode)
    config = task.private_config(resuming=replaying, **{_WORK: lambda at: work(at, replaying)})
    input: _Result | None = None if replaying else {"answer": {}}
    end = await in_mode(mode, _graph(), "invoke", input, config, durability="sync")
    return dict(end["answer"])


class _Result(TypedDict):
    answer: dict[str, Any]


@cache
def _graph() -> CompiledStateGraph[_Result, None, _Result, _Result]:
    """A paused batch's checkpoint holds these names: never rename one."""

    async def run(state: _Result, config: RunnableConfig) -> _Result:
        return {"answer": await config["configurable"][_WORK](Task(config))}

    def run_sync(state: _Result, config: RunnableConfig) -> _Result:
        return complete(run(state, config))

    builder = StateGraph(_Result)
    builder.add_node("escalate", RunnableCallable(run_sync, run, trace=False))
    return builder.add_edge(START, "escalate").compile(name="recovery")
