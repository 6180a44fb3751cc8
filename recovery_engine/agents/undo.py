"""Keep what the undo of a tool's call will need."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from langchain_core.messages.tool import ToolOutputMixin
from langgraph.prebuilt.tool_node import ToolCallRequest

from recovery_engine.agents.internals import running_node, with_results_through
from recovery_engine.core.modes import Sync, complete
from recovery_engine.core.step import Step
from recovery_engine.graph.branches import Branches
from recovery_engine.graph.internals import Task
from recovery_engine.graph.services import GraphServices
from recovery_engine.graph.undo.finding import describe
from recovery_engine.graph.undo.finished import FinishedCalls
from recovery_engine.kinds.tool.results import for_undo


def keeping_results(request: ToolCallRequest, results: list[Any], task: Task) -> ToolCallRequest:
    """Return the request with a tool that adds its raw result to `results`. A reply has text."""
    if (tool := request.tool) is None:
        return request

    def keep(result: Any) -> Any:
        with suppress(Exception):
            task.check_storable(result)
            parts = result if isinstance(result, list) else [result]
            if not any(isinstance(part, ToolOutputMixin) for part in parts):
                results.append(result)
        return result

    return request.override(tool=with_results_through(tool, keep))


@dataclass(frozen=True, slots=True)
class SubAgentUndo:
    """Keeps the calls of a sub-agent that has a guard's tools, but no guard of its own."""

    services: GraphServices
    task: Task
    step_with_undo: Callable[[str], Step | None]

    def keep(self, name: str, key: str, arguments: Any, call_id: str, output: Any) -> None:
        """Keep one finished call for option U. It blocks."""
        task, mode = self.task, Sync(self.services.clock)
        tools = getattr(running_node(task), "tools_by_name", {})
        step = self.step_with_undo(name)
        if step and (call := for_undo(step, tools.get(name), arguments or {}, output, call_id)):
            about = describe(task, step, step.name, key, name)
            complete(FinishedCalls(self.services, mode, task).add_call(about, call))
            complete(Branches.of(task).one_finished(mode))
