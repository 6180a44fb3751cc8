"""The options of a step, and the checks that refuse wrong ones."""

import difflib
import inspect
from collections.abc import Callable, Mapping, Sequence, Set
from typing import Any, TypedDict

from recovery_engine.diagnosis import Diagnosis
from recovery_engine.protocol.policy import Policy, is_seconds

Fix = Callable[[Diagnosis], object]


class BatchOptions(TypedDict, total=False):
    """The options that a batch takes by keyword, beside parameters of its own."""

    name: str | None
    idempotent: bool | None
    fix: Fix | Sequence[Fix] | None
    alternatives: Any
    partial: Any
    on_skip: Any
    expected: type[BaseException] | Sequence[type[BaseException]] | None
    ignore_errors: bool
    errors_in_results: bool
    dependency: str | None
    reconcile: Callable[..., object] | None
    timeout: float | None
    check: Callable[[Any], object] | None
    policy: Policy | None


class Options(BatchOptions, total=False):
    """The options of `engine.step`, `engine.node` and the others."""

    undo: Callable[[Any, Any], object] | None


def takes_two(fn: Any) -> bool:
    """Found out at once, because by the time of an undo it is too late."""
    return _binds(fn, lambda signature: signature.bind(None, None))


def _binds(fn: Any, bind: Callable[[inspect.Signature], object]) -> bool:
    try:
        bind(inspect.signature(fn))
    except TypeError:
        return False
    except ValueError:  # Some built-in callables have no signature.
        return True
    return True


def check_look_up(fn: Any, reconcile: Any, injected: Set[str]) -> None:
    """Refuse one that no call of the step could fit. Else it fails only once a call is in doubt."""
    if not (inspect.isfunction(fn) and inspect.isfunction(reconcile)):
        return
    every = inspect.signature(fn, follow_wrapped=False).parameters.values()
    needed = [p for p in every if p.default is p.empty and p.name not in injected]
    placed = [p.name for p in needed if p.kind < p.VAR_POSITIONAL]
    named = {p.name: None for p in needed if p.kind is p.KEYWORD_ONLY}
    if not (
        _binds(reconcile, lambda signature: signature.bind_partial(*placed, **named))
        or _binds(reconcile, lambda s: s.bind_partial(**dict.fromkeys(placed), **named))
    ):
        raise ValueError(
            f"Option 'reconcile' is called like '{name_of(fn)}', so it must take "
            f"({', '.join([*placed, *named])})."
        )


def is_runnable(value: object) -> bool:
    return callable(value) or hasattr(value, "invoke")


def _is_name(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _each(test: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: all(map(test, listed(value)))


_NEEDS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "name": (_is_name, "a name"),
    "idempotent": (lambda value: isinstance(value, bool), "True, False or None"),
    "fix": (_each(callable), "a callable or a list of them"),
    "alternatives": (_each(is_runnable), "a list of callables"),
    "partial": (is_runnable, "a callable"),
    "on_skip": (lambda value: True, "any value"),
    "expected": (
        _each(lambda value: isinstance(value, type) and issubclass(value, BaseException)),
        "an exception class or a tuple of them",
    ),
    "ignore_errors": (lambda value: isinstance(value, bool), "True or False"),
    "errors_in_results": (lambda value: isinstance(value, bool), "True or False"),
    "dependency": (_is_name, "a name"),
    "timeout": (lambda value: is_seconds(value) and value > 0, "a number of seconds above 0"),
    "check": (callable, "a callable"),
    "reconcile": (callable, "a callable"),
    "undo": (takes_two, "callable as undo(state, update), or for a tool undo(arguments, result)"),
    "policy": (lambda value: isinstance(value, Policy), "a Policy"),
}


def check_options(options: Mapping[str, Any]) -> None:
    """Refuse an unknown option, or a wrong value, by name."""
    for name, value in options.items():
        if name not in _NEEDS:
            near = difflib.get_close_matches(name, _NEEDS, n=1)
            advice = f"Did you mean '{near[0]}'?" if near else f"Options: {', '.join(_NEEDS)}."
            raise TypeError(f"Unknown option '{name}'. {advice}")
        fits, wanted = _NEEDS[name]
        if value is not None and not fits(value):
            raise ValueError(f"Option '{name}' must be {wanted}, not {value!r:.60}.")


def idempotent_in(options: Options) -> bool | None:
    """Only a step that must not be repeated needs a look-up, so `reconcile` marks it too."""
    said = options.get("idempotent")
    return False if said is None and options.get("reconcile") is not None else said


def name_of(fn: Any) -> str:
    """The name of a function, a partial, a Runnable or a callable object."""
    if hasattr(fn, "get_name") and not isinstance(fn, type):
        return str(fn.get_name())
    return str(getattr(getattr(fn, "func", fn), "__name__", type(fn).__name__))


def listed(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [value]
