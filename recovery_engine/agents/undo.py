"""What a tool's undo is given, and what the model is told once calls are undone."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from langchain_core.messages.tool import ToolOutputMixin
from langchain_core.tools import BaseTool
from langgraph.prebuilt.tool_node import ToolCallRequest

from recovery_engine.agents.internals import running_node, with_results_through
from recovery_engine.core.modes import Sync, complete
from recovery_engine.core.step import Step
from recovery_engine.graph.internals import Task
from recovery_engine.graph.services import GraphServices
from recovery_engine.graph.task_call import TaskCall
from recovery_engine.graph.undo.finding import whereabouts
from recovery_engine.graph.undo.finished import FinishedCalls, counted
from recovery_engine.graph.undo.offering import Branches
from recovery_engine.kinds.conversation.replies import error_in, replies_in
from recovery_engine.kinds.tool.arguments import as_parsed


def overheard(request: ToolCallRequest, results: list[Any], task: Task) -> ToolCallRequest:
    """With a tool that adds its result to `results`, since its reply holds only that as text."""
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


def for_undo(
    step: Step,
    tool: BaseTool | None,
    arguments: Mapping[str, Any],
    output: Any,
    call_id: str,
    results: Sequence[Any] = (),
) -> tuple[Any, Any] | str | None:
    """See `TaskCall.as_undo_takes_it`. `results` holds the tool's own, if it was `overheard`."""
    arguments, replies = as_parsed(tool, arguments), replies_in(output, "messages")
    if (reply := next((r for r in replies if r.tool_call_id == call_id), None)) is None:
        return arguments, getattr(output, "update", output)
    if reply.status == "error":
        return None
    if step.errors_in_results and error_in(reply):
        return "its result reads as an error"
    if results:
        return arguments, results[-1]
    content = _as_returned(reply.content, tool)
    has_two = reply.artifact is not None or (tool and tool.response_format != "content")
    return arguments, (content, reply.artifact) if has_two else content


@dataclass(frozen=True, slots=True)
class UndoBeneath:
    """For a guarded call's sub-agent that has the guard's tools, but no guard of its own."""

    services: GraphServices
    task: Task
    step_with_undo: Callable[[str], Step | None]

    def keep(self, name: str, key: str, arguments: Any, call_id: str, output: Any) -> None:
        """It blocks."""
        task, mode = self.task, Sync(self.services.clock)
        tools = getattr(running_node(task), "tools_by_name", {})
        step = self.step_with_undo(name)
        if step and (call := for_undo(step, tools.get(name), arguments or {}, output, call_id)):
            about = whereabouts(task, step, step.name, key, name)
            complete(FinishedCalls(self.services, mode, task).add_call(about, call))
            complete(Branches.of(task).one_finished(mode))


async def undo_notice(call: TaskCall) -> str:
    """Or else the next turn's model believes that the earlier results still hold."""
    if not call.services.has_undo:
        return ""
    undone = (await FinishedCalls(call.services, call.mode, call.site).read()).undone
    steps = ", ".join(counted(finished.step for finished in undone))
    return steps and f"\n\nThe task was then stopped, and these calls in it were undone: {steps}."


def _as_returned(content: Any, tool: BaseTool | None) -> Any:
    """LangChain turns a result into JSON for the model. A tool that gives text keeps its text."""
    fn = getattr(tool, "func", None) or getattr(tool, "coroutine", None)
    promised = getattr(fn, "__annotations__", {}).get("return")
    if isinstance(content, str) and promised not in (str, "str"):
        with suppress(ValueError, RecursionError):
            value = json.loads(content)
            is_data = promised is not None or isinstance(value, dict | list)
            if is_data and json.dumps(value, ensure_ascii=False) == content:
                return value
    return content
