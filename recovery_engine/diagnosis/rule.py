"""A user's own classification."""

import re
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from recovery_engine.diagnosis import arguments
from recovery_engine.diagnosis.model import Category, Effect
from recovery_engine.diagnosis.signal import Signal

_ExceptionType = type[BaseException] | str


@dataclass(frozen=True, slots=True)
class Rule:
    """Gives `category` to errors that meet every condition set, ahead of the built-in rules.

    The conditions are tried on the error and on each of its causes. `exception`, `status` and
    `code` take one value or a tuple of alternatives.

    Args:
        category: The category to give.
        exception: A class, or the name of one. Subclasses match too.
        status: An HTTP status.
        code: A provider's code, a SQLSTATE, or a code that the built-in rules give.
        pattern: A regular expression to search the error's text for. A string ignores case.
        when: A predicate, given the exception (or the text or data) itself.
        name: Shown in `Diagnosis.rule`.
        as_code: The code to give.
        retry_after: The wait, if the error states none.
        hint: What a person or model should do about it.
        effect: Whether the failed call changed anything.
    """

    category: Category | str
    _: KW_ONLY
    exception: _ExceptionType | tuple[_ExceptionType, ...] | None = None
    status: int | tuple[int, ...] | None = None
    code: str | tuple[str, ...] | None = None
    pattern: str | re.Pattern[str] | None = None
    when: Callable[[Any], object] | None = None
    name: str | None = None
    as_code: str | None = None
    retry_after: float | None = None
    hint: str | None = None
    effect: Effect | str | None = None

    def __post_init__(self) -> None:
        checked: dict[str, object] = {
            "category": arguments.member("category", self.category, Category),
            "retry_after": arguments.seconds("retry_after", self.retry_after),
        }
        if self.effect is not None:
            checked["effect"] = arguments.member("effect", self.effect, Effect)
        if self.pattern is not None:
            checked["pattern"] = _compile(self.pattern)
        for name in ("name", "as_code", "hint"):
            arguments.text(name, getattr(self, name))
        for name, (wanted, is_valid) in _CHOICES.items():
            value = getattr(self, name)
            if value is not None and not (_each(value) and all(map(is_valid, _each(value)))):
                raise ValueError(f"{name} must be {wanted}, or a tuple of them, not {value!r}.")
        if self.when is not None and not callable(self.when):
            raise TypeError(f"when must be callable, not {self.when!r}.")
        if not (self.exception or self.status or self.code or self.pattern or self.when):
            raise ValueError("A rule needs a condition: exception, status, code, pattern or when.")
        for name, value in checked.items():
            object.__setattr__(self, name, value)


def matches(rule: Rule, signal: Signal, built_in_code: str) -> bool:
    """Return whether `signal` meets all of `rule`. A rule that raises matches nothing."""
    try:
        return (
            (rule.exception is None or any(_is_a(signal, kind) for kind in _each(rule.exception)))
            and (rule.status is None or signal.status in _each(rule.status))
            and (rule.code is None or _has_code(signal, built_in_code, _each(rule.code)))
            and (rule.pattern is None or re.search(rule.pattern, signal.text) is not None)
            and (rule.when is None or bool(rule.when(signal.source)))
        )
    except Exception:
        return False


def _is_a(signal: Signal, kind: _ExceptionType) -> bool:
    if isinstance(kind, str):
        return kind in signal.types or kind.rpartition(".")[2] in signal.types
    if isinstance(signal.source, BaseException):
        return isinstance(signal.source, kind)
    return kind.__name__ in signal.types


def _has_code(signal: Signal, built_in_code: str, wanted: tuple[str, ...]) -> bool:
    found = {code.rpartition(":")[2].lower() for code in (*signal.codes, built_in_code)}
    return any(code.rpartition(":")[2].lower() in found for code in wanted)


def _each(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


def _compile(pattern: object) -> re.Pattern[str]:
    if isinstance(pattern, re.Pattern) and isinstance(pattern.pattern, str):
        return pattern
    if not isinstance(pattern, str):
        raise TypeError(f"pattern must be a regular expression over text, not {pattern!r}.")
    try:
        return re.compile(pattern, re.IGNORECASE)
    except re.error as error:
        raise ValueError(f"pattern {pattern!r} is not a regular expression: {error}.") from None


def _names_exception(value: object) -> bool:
    if isinstance(value, str):
        return value.rpartition(".")[2].isidentifier()
    return isinstance(value, type) and issubclass(value, BaseException)


_CHOICES: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "exception": ("an exception class or its name", _names_exception),
    "status": ("an integer from 100 to 599", lambda v: isinstance(v, int) and 100 <= v <= 599),
    "code": ("a string that is not empty", lambda v: isinstance(v, str) and v != ""),
}
