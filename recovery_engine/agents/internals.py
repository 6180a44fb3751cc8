"""What agents need of LangGraph's and LangChain's private API."""

import copy
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache, partial, wraps
from types import FunctionType, MethodType
from typing import Any

from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool
from langgraph._internal._runnable import coerce_to_runnable
from langgraph.prebuilt import ToolNode
from langgraph.prebuilt.tool_node import (
    _default_handle_tool_errors,
    _handle_tool_error,
    _infer_handled_types,
)

from recovery_engine.graph.internals import RunnableCallable, Task, ambient, loops, names
from recovery_engine.kinds.matched_names import (
    MODEL_HANDLER,
    RETRIES_FAILED,
    TOOL_FILTER,
    TOOL_HANDLER,
)
from recovery_engine.kinds.tool.context import ToolHandler

__all__ = ["coerce_to_runnable"]

_EDITS = "hitl_edited_tool_calls"
"""Where HumanInTheLoopMiddleware keeps a reviewer's edits, to apply as it wraps each call."""


def check_langchain() -> None:
    """Raise if `create_agent` is in use, and has changed in what we read of it."""
    if "langchain.agents" in sys.modules:
        names.refuse(_missing_in_langchain(), "langchain")


@cache
def _missing_in_langchain() -> list[str]:
    from langchain.agents.middleware import HumanInTheLoopMiddleware as Review

    gone = names.missing({"langchain.agents.factory:create_agent": "model_node"})
    # Older releases wrap no call. They edit the model's message, where we see it anyway.
    if "wrap_tool_call" in vars(Review) and _EDITS not in Review.state_schema.__annotations__:
        gone.append(f"HumanInTheLoopMiddleware's state key {_EDITS}")
    return gone


@contextmanager
def tool_config(request: Any, config: RunnableConfig) -> Iterator[None]:
    """Run a tool under `config`. ToolNode takes no other than the request's own dict."""
    own = request.runtime.config
    before = dict(own)
    own.update(config)
    try:
        with ambient(config):
            yield
    finally:
        own.update(before)


def as_reviewed(request: Any) -> Any:
    """Return the request with a reviewer's edit, which inner middleware would apply unseen."""
    if (edit := _edit_of(request)) is None:
        return request
    named = (tool for tool in request.runtime.tools if tool.name == edit["name"])
    same = edit["name"] == request.tool_call["name"]
    call = {**request.tool_call, "name": edit["name"], "args": edit["args"]}
    return request.override(tool_call=call, tool=request.tool if same else next(named, None))


def past_review(request: Any) -> Any:
    """Return the request, changed so that a reviewer's earlier edit does not replace its call."""
    if _edit_of(request) is None:
        return request
    call = request.tool_call
    edits = request.state[_EDITS] | {call["id"]: {"name": call["name"], "args": call["args"]}}
    return request.override(state={**request.state, _EDITS: edits})


def _edit_of(request: Any) -> Any:
    edits = request.state.get(_EDITS) if isinstance(request.state, Mapping) else None
    return edits.get(request.tool_call["id"]) if edits else None


def runs_the_tool(handler: Any) -> bool:
    """Return whether a wrapper's handler is ToolNode's own, with no other wrapper in between."""
    return str(getattr(handler, "__qualname__", "")).startswith(TOOL_HANDLER)


def calls_the_model(handler: Any) -> bool:
    """Return whether a model call's handler is LangChain's own, with no wrapper in between."""
    return MODEL_HANDLER in str(getattr(handler, "__qualname__", ""))


def wrappers_of(node: ToolNode) -> tuple[Any, Any]:
    return node._wrap_tool_call, node._awrap_tool_call


def error_handler_of(node: ToolNode) -> ToolHandler | None:
    """Return what the node's `handle_tool_errors` does, unless it is off or the default."""
    flag = node._handle_tool_errors
    if not flag or flag is _default_handle_tool_errors:
        return None
    is_function = callable(flag) and not isinstance(flag, type)
    kinds: Any = flag if isinstance(flag, type | tuple) else Exception
    kinds = _infer_handled_types(flag) if is_function else kinds  # type: ignore[arg-type]
    words_for = partial(_handle_tool_error, flag=flag)
    return ToolHandler(lambda error: isinstance(error, kinds), words_for, isinstance(flag, str))


def when_retries_fail(middleware: Any, *call_and_error: Any) -> Any:
    """Return what LangChain's retry middleware answers once its own retries are spent."""
    return getattr(middleware, RETRIES_FAILED)(*call_and_error, middleware.max_retries + 1)


def takes_tool(middleware: Any, name: str) -> bool:
    chosen = getattr(middleware, TOOL_FILTER, None)
    return chosen is None or name in chosen


def messages_key(node: ToolNode) -> str:
    return node._messages_key


def rewired(node: ToolNode, wrap: Any, awrap: Any, inspect: Callable[[Any], None]) -> ToolNode:
    """Return a copy whose errors all reach the wrappers, and whose outputs `inspect` sees."""
    new: Any = copy.copy(node)
    new.func, new.afunc = new._func, new._afunc
    new._wrap_tool_call, new._awrap_tool_call, new._handle_tool_errors = wrap, awrap, False

    def combine(outputs: Any, input_type: Any) -> Any:
        inspect(outputs)
        return node._combine_tool_outputs(outputs, input_type)

    new._combine_tool_outputs = combine
    return new  # type: ignore[no-any-return]


def with_results_through(tool: BaseTool, keep: Callable[[Any], Any]) -> BaseTool:
    """Return a copy that calls the tool itself, and passes each result through `keep`."""

    # LangChain reads from the signature what to pass.
    @wraps(tool._run)
    def run(*args: Any, **kwargs: Any) -> Any:
        return keep(tool._run(*args, **kwargs))

    @wraps(tool._arun if type(tool)._arun is not BaseTool._arun else tool._run)
    async def arun(*args: Any, **kwargs: Any) -> Any:
        return keep(await tool._arun(*args, **kwargs))

    return tool.model_copy(update={"_run": run, "_arun": arun})


def function_of(runnable: Any) -> Any:
    """Return the function that `add_node` made this Runnable from, or else the Runnable."""
    if type(runnable) is not RunnableCallable or runnable.kwargs or runnable.trace:
        return runnable
    if runnable.func is None:
        return runnable.afunc
    return runnable.func if isinstance(runnable.afunc, partial) else runnable


def is_model_node(runnable: Any) -> bool:
    fn = getattr(runnable, "func", None) if type(runnable) is RunnableCallable else None
    return getattr(fn, "__qualname__", None) == "create_agent.<locals>.model_node"


def running_node(task: Task) -> Any:
    """Return the Runnable of the task's node."""
    return getattr(loops.scheduler(task.conf).args[0]().proc, "steps", [None])[0]


def middleware_in(node: Any) -> list[Any]:
    """Return the middleware around a `create_agent` node's calls, which only its closures hold."""
    is_tools = isinstance(node, ToolNode)
    return middleware_behind(*wrappers_of(node) if is_tools else [getattr(node, "func", None)])


def middleware_behind(*handlers: Any) -> list[Any]:
    waiting, seen, found = list(handlers), set(), []
    while waiting:
        fn = waiting.pop()
        if id(fn) in seen:
            continue
        seen.add(id(fn))
        if isinstance(fn, MethodType) and hasattr(fn.__self__, "wrap_model_call"):
            found.append(fn.__self__)
        elif isinstance(fn, FunctionType) and hasattr(fn, "__wrapped__"):
            waiting.append(fn.__wrapped__)
        elif isinstance(fn, FunctionType) and fn.__module__ == "langchain.agents.factory":
            for cell in fn.__closure__ or ():
                with suppress(ValueError):  # An empty cell.
                    waiting.append(cell.cell_contents)
    return found
