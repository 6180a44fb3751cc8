"""Other layers that deal with failures: warn of those that retry, and respect those that mend."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from recovery_engine.agents.internals import middleware_behind, middleware_in, running_node
from recovery_engine.core.services import Services
from recovery_engine.core.signals import is_a
from recovery_engine.graph.internals import Task
from recovery_engine.graph.node import warn_of_retry_policy
from recovery_engine.kinds.matched_names import SUMMARIZATION_MIDDLEWARE

_RETRY_MIDDLEWARE = {"ModelRetryMiddleware", "ToolRetryMiddleware"}


@dataclass(frozen=True, slots=True)
class Outside:
    """What middleware around ours would do about a model's error, but not about a pause."""

    summarizes: bool = False
    """deepagents shortens the conversation after an overflow, and calls again."""
    models: Sequence[Any] = ()
    """Those of a `ModelFallbackMiddleware`."""
    falls_back_on: Any = ()
    """Its filter: a predicate, or exception classes."""

    @classmethod
    def of(cls, layers: list[Any], handler: Callable[..., Any]) -> "Outside":
        """`layers` is all the middleware of a model node, and `handler` runs that inside ours."""
        inside = set(map(id, middleware_behind(handler))) if len(layers) > 1 else ()
        around = [each for each in layers if id(each) not in inside]
        summarizes = any(is_a(each, SUMMARIZATION_MIDDLEWARE) for each in around)
        fallback = next((each for each in around if is_a(each, "ModelFallbackMiddleware")), None)
        if fallback is None:
            return cls(summarizes)
        return cls(summarizes, fallback.models, getattr(fallback, "fallback_on", (Exception,)))

    def falls_back(self, error: Exception, *, ours: bool) -> bool:
        """The filter was not written for the engine's own errors, such as an open circuit's."""
        if ours or not self.models:
            return bool(self.models)
        test = self.falls_back_on
        with suppress(Exception):
            return isinstance(error, test) if isinstance(test, tuple | type) else bool(test(error))
        return False


def warn_of_client(services: Services, model: Any) -> None:
    """An unset `max_retries` leaves the SDK's own default, which its client holds."""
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
    """Look at the node that is running, and give its middleware."""
    if task.has_retry_policy:
        warn_of_retry_policy(services, task.node)
    for middleware in (layers := middleware_in(running_node(task))):
        if any(is_a(middleware, kind) for kind in _RETRY_MIDDLEWARE):
            services.warn_once(
                f"Retries are stacked: {type(middleware).__name__} retries the same calls as the "
                "engine. Remove it from the agent's middleware."
            )
    return layers
