"""Other layers that deal with failures: warn of those that retry, and respect those that mend."""

from collections.abc import Callable
from typing import Any

from recovery_engine.agents.internals import middleware_behind, middleware_in, running_node
from recovery_engine.core.services import Services
from recovery_engine.core.signals import is_a
from recovery_engine.graph.internals import Task
from recovery_engine.graph.node import warn_of_retry_policy
from recovery_engine.kinds.matched_names import SUMMARIZATION_MIDDLEWARE
from recovery_engine.kinds.model.kind import Outside

_RETRY_MIDDLEWARE = {"ModelRetryMiddleware", "ToolRetryMiddleware"}


def middleware_outside(layers: list[Any], handler: Callable[..., Any]) -> Outside:
    """Read the middleware around ours. `layers` is all of it, and `handler` runs the inner part."""
    inside = set(map(id, middleware_behind(handler))) if len(layers) > 1 else ()
    around = [each for each in layers if id(each) not in inside]
    summarizes = any(is_a(each, SUMMARIZATION_MIDDLEWARE) for each in around)
    fallback = next((each for each in around if is_a(each, "ModelFallbackMiddleware")), None)
    if fallback is None:
        return Outside(summarizes)
    return Outside(summarizes, fallback.models, getattr(fallback, "fallback_on", (Exception,)))


def warn_of_client(services: Services, model: Any) -> None:
    """Warn if the model's client retries too. An unset `max_retries` is the SDK's default."""
    retries = getattr(model, "max_retries", None)
    if retries is None:
        retries = getattr(getattr(model, "root_client", None), "max_retries", None)
    if isinstance(retries, int) and retries > 0:
        kind = type(model).__name__
        services.warn_once(
            f"Retries are stacked: {kind} retries by itself (max_retries={retries}) inside each "
            f"of the engine's attempts. Turn that off with {kind}(max_retries=0)."
        )


def warn_of_layers(services: Services, task: Task) -> list[Any]:
    """Warn of other retries around the running node, and return its middleware."""
    if task.has_retry_policy:
        warn_of_retry_policy(services, task.node)
    for middleware in (layers := middleware_in(running_node(task))):
        if any(is_a(middleware, kind) for kind in _RETRY_MIDDLEWARE):
            services.warn_once(
                f"Retries are stacked: {type(middleware).__name__} retries the same calls as the "
                "engine. Remove it from the agent's middleware."
            )
    return layers
