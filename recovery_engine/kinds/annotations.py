"""Read the types that a function's author has declared. What cannot be read is `Any`."""

import inspect
from types import SimpleNamespace
from typing import Any, get_type_hints


def parameter_type(fn: Any, which: str | int) -> Any:
    """Return the type of a parameter, by name or position. Other names get that of `**kwargs`."""
    try:
        parameters = inspect.signature(fn).parameters
        if isinstance(which, int):
            return _resolved(fn, list(parameters.values())[which].annotation)
        rest = (each for each in parameters.values() if each.kind is each.VAR_KEYWORD)
        return _resolved(fn, (parameters.get(which) or next(rest)).annotation)
    except (TypeError, ValueError, IndexError, StopIteration):
        return Any


def return_type(fn: Any) -> Any:
    """Return the type of the result. For `-> None` it is `Any`, since nobody reads that result."""
    try:
        found = _resolved(fn, inspect.signature(fn).return_annotation)
    except (TypeError, ValueError):
        return Any
    return Any if found is type(None) else found


def _resolved(fn: Any, annotation: Any) -> Any:
    """Evaluate one annotation alone, since another may name what only a type checker imports."""
    if annotation is inspect.Parameter.empty:
        return Any
    own = inspect.unwrap(getattr(fn, "func", fn))
    names = getattr(own, "__globals__", None) or getattr(inspect.getmodule(own), "__dict__", {})
    holder = SimpleNamespace(__annotations__={"it": annotation})
    try:
        return get_type_hints(holder, names, include_extras=True)["it"]
    except Exception:
        return Any
