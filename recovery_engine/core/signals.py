"""Tell an error from control flow, and keep a redacted record of where it came from."""

import sys
from collections.abc import Iterator
from traceback import walk_tb
from typing import TypeVar

from recovery_engine.diagnosis import Category, Effect, Failure
from recovery_engine.diagnosis.redaction import Redactor
from recovery_engine.diagnosis.summaries import abridge
from recovery_engine.protocol.decision import Reason
from recovery_engine.protocol.errors import AlreadyAnswered, Escalated, Stopped

E = TypeVar("E", bound=BaseException)

HELD_BACK = ("CIRCUIT_OPEN", "STATED_WAIT")
"""The codes of a call that was not made because of its dependency."""

_SPENT = "__recovery_spent__"
_MAX_LINKS = 100
_MAX_FRAMES = 25
_MAX_MESSAGE = 4000
# A pydantic-ai tool or hook raises these to speak to its agent's loop.
_PYDANTIC_AI_SIGNALS = frozenset(
    {"ModelRetry", "ToolFailed", "CallDeferred", "ApprovalRequired", "RetryModelRequest"}
    | {"SkipModelRequest", "SkipToolValidation", "SkipToolExecution"}
)


class NotRun(Failure):
    """The engine held the call back."""


class CheckFailed(Failure):
    """The step's `check` refused its result."""


class RunEnds(RuntimeError):
    """The run must not go on. No guard recovers from this."""


class Overtaken(RunEnds, AlreadyAnswered):
    """Another run is carrying the thread on, or has done so."""


def not_run(why: str, code: str, wait: float | None = None) -> NotRun:
    message = f"The call was not made: {why}"
    return NotRun(
        message, category=Category.TRANSIENT, code=code, retry_after=wait, effect=Effect.NONE
    )


def outcome_unknown(why: str, effect: Effect = Effect.UNCONFIRMED_WRITE) -> NotRun:
    return NotRun(why, category=Category.TRANSIENT, code="OUTCOME_UNKNOWN", effect=effect)


def logic_failure(message: str, effect: Effect) -> Failure:
    return Failure(message, category=Category.LOGIC, effect=effect)


def control_flow(error: BaseException) -> BaseException | None:
    """Return the exception that must pass through unclassified, if `error` is or holds one."""
    for inner in _links(error, causes=False):
        if not isinstance(inner, Exception | BaseExceptionGroup) or _is_langgraph_signal(inner):
            return error
        if _is_pydantic_ai_signal(inner):
            return error
    return find(error, Stopped) or find(error, RunEnds)


def is_a(error: object, class_name: str) -> bool:
    """Do what `isinstance` does, for a class that a plain step must not have to import."""
    return any(kind.__name__ == class_name for kind in type(error).__mro__)


def find(error: BaseException, kind: type[E]) -> E | None:
    """Return the `kind` that `error` is, was raised from, or holds as a group."""
    return next((link for link in _links(error, causes=True) if isinstance(link, kind)), None)


def mark_as_spent(error: BaseException, spent: Escalated | Reason) -> None:
    """Note on an error that it has had its recovery, so that no outer guard starts another."""
    vars(error)[_SPENT] = spent


def spent_on(error: BaseException) -> Escalated | Reason | None:
    """Return the question, or the reason for one, in which an earlier recovery of it has ended.

    The mark is read once, since a program may raise the same object again later.
    """
    marks = (vars(link).pop(_SPENT, None) for link in _links(error, causes=True))
    return find(error, Escalated) or next(filter(None, marks), None)


def traceback_text(error: BaseException, redact: Redactor) -> str:
    """Return a redacted traceback. It has no source lines, which are slow and can hold secrets."""
    parts: list[str] = []
    link: BaseException | None = error
    while link is not None and len(parts) < 5:
        frames = [
            f'  File "{frame.f_code.co_filename}", line {line}, in {frame.f_code.co_name}\n'
            for frame, line in walk_tb(link.__traceback__)
        ]
        where = redact("".join(frames[-_MAX_FRAMES:]))
        what = abridge(redact.excerpt(_text(link)), _MAX_MESSAGE)
        parts.append(f"Traceback (most recent call last):\n{where}{type(link).__name__}: {what}")
        link = link.__cause__ or (None if link.__suppress_context__ else link.__context__)
    return "\n\nThat led to:\n\n".join(reversed(parts))


def _text(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return "<unprintable>"


def _is_langgraph_signal(error: BaseException) -> bool:
    # If LangGraph is not loaded, it has raised nothing.
    errors = sys.modules.get("langgraph.errors")
    bad_resume = errors is not None and errors.is_invalid_resume(error)
    return bad_resume or is_a(error, "GraphBubbleUp")


def _is_pydantic_ai_signal(error: BaseException) -> bool:
    return any(
        kind.__name__ in _PYDANTIC_AI_SIGNALS and kind.__module__.partition(".")[0] == "pydantic_ai"
        for kind in type(error).__mro__
    )


def _links(error: BaseException, *, causes: bool) -> Iterator[BaseException]:
    waiting = [error]
    for _ in range(_MAX_LINKS):
        if not waiting:
            return
        yield (link := waiting.pop())
        if isinstance(link, BaseExceptionGroup):
            waiting += link.exceptions
        if causes and link.__cause__ is not None:
            waiting.append(link.__cause__)
