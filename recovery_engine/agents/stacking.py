"""Read the middleware around ours, so as to respect those that mend a model's failures."""

from collections.abc import Callable
from typing import Any

from recovery_engine.agents.internals import middleware_behind
from recovery_engine.core.signals import is_a
from recovery_engine.kinds.matched_names import SUMMARIZATION_MIDDLEWARE
from recovery_engine.kinds.model.kind import Outside


def middleware_outside(layers: list[Any], handler: Callable[..., Any]) -> Outside:
    """Read the middleware around ours. `layers` is all of it, and `handler` runs the inner part."""
    inside = set(map(id, middleware_behind(handler))) if len(layers) > 1 else ()
    around = [each for each in layers if id(each) not in inside]
    summarizes = any(is_a(each, SUMMARIZATION_MIDDLEWARE) for each in around)
    fallback = next((each for each in around if is_a(each, "ModelFallbackMiddleware")), None)
    if fallback is None:
        return Outside(summarizes)
    return Outside(summarizes, fallback.models, getattr(fallback, "fallback_on", (Exception,)))
