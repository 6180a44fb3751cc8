"""The options of a step, and the checks that refuse wrong ones."""

import inspect
from collections.abc import Callable, Mapping, Sequence, Set
from typing import Annotated, Any, TypedDict

from recovery_engine.diagnosis import Diagnosis
from recovery_engine.protocol.checks import Must, check, whole_number
from recovery_engine.protocol.policy import Policy, is_seconds

Fix = Callable[[Diagnosis], object]


def takes_two(fn: Any) -> bool:
    """Return whether `fn` can be called with two positional arguments, as an undo is."""
    return _binds(fn, lambda signature: signature.bind(None, None))


def is_runnable(value: object) -> bool:
    return callable(value) or hasattr(value, "invoke")


_Name = Annotated[str | None, Must("a name", str.strip)]
_Switch = Annotated[bool | None, Must("True or False")]


class BatchOptions(TypedDict, total=False):
    """The options that a batch takes by keyword, beside parameters of its own."""

    name: _Name
    idempotent: Annotated[bool | None, Must("True, False or None")]
    fix: Annotated[Fix | Sequence[Fix] | None, Must("a callable or a list of them")]
    alternatives: Annotated[
        Any, Must("a list of callables", lambda given: all(map(is_runnable, listed(given))))
    ]
    partial: Annotated[Any, Must("a callable", is_runnable)]
    on_skip: Annotated[Any, Must("any value")]
    expected: Annotated[
        type[BaseException] | Sequence[type[BaseException]] | None,
        Must("an exception class or a tuple of them"),
    ]
    ignore_errors: _Switch
    errors_in_results: _Switch
    dependency: Annotated[
        str | Callable[..., object] | None,
        Must(
            "a name, or a function that gives one", lambda given: callable(given) or given.strip()
        ),
    ]
    reconcile: Annotated[Callable[..., object] | None, Must("a callable")]
    timeout: Annotated[
        float | None, Must("a number of seconds above 0", lambda n: is_seconds(n) and n > 0)
    ]
    check: Annotated[Callable[[Any], object] | None, Must("a callable")]
    policy: Annotated[Policy | None, Must("a Policy")]


class Options(BatchOptions, total=False):
    """The options of `engine.step`, `engine.node` and the others."""

    undo: Annotated[
        Callable[[Any, Any], object] | None,
        Must("callable as undo(state, update), or for a tool undo(arguments, result)", takes_two),
    ]


class BatchParameters(TypedDict):
    """A batch's own parameters, for `check`."""

    concurrency: Annotated[int, whole_number(1)]
    undo: Annotated[Any, Must("callable as undo(item, result)", takes_two, TypeError)]
    progress: Annotated[
        bool | None, Must("True, False or None (for events, use on_event)", error=TypeError)
    ]


def check_options(options: Mapping[str, Any]) -> None:
    """Raise TypeError for an unknown option, and ValueError for a wrong value."""
    check(Options, options, "Option '{}'")


def _binds(fn: Any, bind: Callable[[inspect.Signature], object]) -> bool:
    try:
        bind(inspect.signature(fn))
    except TypeError:
        return False
    except ValueError:  # Some built-in callables have no signature.
        return True
    return True


def accepted_by(fn: Any, arguments: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return those of the keyword arguments that `fn` takes."""
    parameters = inspect.signature(fn).parameters if arguments else {}
    if any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
        return arguments
    return {name: value for name, value in arguments.items() if name in parameters}


def check_look_up(fn: Any, reconcile: Any, injected: Set[str]) -> None:
    """Refuse a `reconcile` that cannot take the step's arguments, before a call needs it."""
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


def idempotent_in(options: Options) -> bool | None:
    """Return whether the step is safe to repeat. Unless it is said, `reconcile` means no."""
    said = options.get("idempotent")
    return False if said is None and options.get("reconcile") is not None else said


def name_of(fn: Any) -> str:
    """Return the name of a function, a partial, a Runnable or a callable object."""
    if hasattr(fn, "get_name") and not isinstance(fn, type):
        return str(fn.get_name())
    return str(getattr(getattr(fn, "func", fn), "__name__", type(fn).__name__))


def listed(value: Any) -> list[Any]:
    """Return as a list an option that is None, one value or a sequence of values."""
    if value is None:
        return []
    return list(value) if isinstance(value, Sequence) and not isinstance(value, str) else [value]
