"""Read the middleware around ours, so as to respect those that mend or handle failures."""

from collections.abc import Callable
from functools import partial
from typing import Any

from recovery_engine.agents.internals import middleware_behind, takes_tool, when_retries_fail
from recovery_engine.core.signals import is_a
from recovery_engine.kinds.matched_names import RETRIES_FAILED, SUMMARIZATION_MIDDLEWARE
from recovery_engine.kinds.model.kind import Outside, passes
from recovery_engine.kinds.tool.context import ToolHandler


def middleware_outside(layers: list[Any], handler: Callable[..., Any]) -> Outside:
    """Read the middleware around ours. `layers` is all of it, and `handler` runs the inner part."""
    around = _around(layers, handler)
    fallback = next((each for each in around if is_a(each, "ModelFallbackMiddleware")), None)
    retry = next((each for each in around if _carries_on(each, "ModelRetryMiddleware")), None)
    return Outside(
        summarizes=any(is_a(each, SUMMARIZATION_MIDDLEWARE) for each in around),
        models=fallback.models if fallback else (),
        falls_back_on=getattr(fallback, "fallback_on", (Exception,)),
        answers_on=retry.retry_on if retry else (),
        answer=retry and partial(when_retries_fail, retry),
    )


def tool_handler_outside(layers: list[Any], handler: Callable[..., Any], call: Any) -> ToolHandler:
    """Return what LangChain's own middleware around ours does with this tool call's error."""
    for each in _around(layers, handler):
        if _carries_on(each, "ToolRetryMiddleware") and takes_tool(each, call["name"]):
            # Raising the error to it would start a second round of retries.
            return ToolHandler(partial(passes, each.retry_on), partial(_last_words, each, call))
        if is_a(each, "ToolErrorMiddleware") and takes_tool(each, call["name"]):
            return ToolHandler(lambda error: True)
    return ToolHandler()


def _around(layers: list[Any], handler: Callable[..., Any]) -> list[Any]:
    inside = set(map(id, middleware_behind(handler))) if len(layers) > 1 else ()
    return [each for each in layers if id(each) not in inside]


def _carries_on(middleware: Any, name: str) -> bool:
    is_known = is_a(middleware, name) and hasattr(middleware, RETRIES_FAILED)
    return is_known and middleware.on_failure not in ("error", "raise")


def _last_words(retry: Any, call: Any, error: Exception) -> Any:
    return when_retries_fail(retry, call["name"], call["id"], error).content
