"""Questions that were raised inside a guarded call, and that an `except` there has swallowed.

The program has handled such a failure, so its question is closed. If the policy or an effect in
doubt needs a person all the same, the guard raises it again.
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from inspect import ismemberdescriptor
from typing import Any

from recovery_engine.core.call import Call
from recovery_engine.core.incident import IncidentWriter
from recovery_engine.core.modes import Mode
from recovery_engine.diagnosis import Failure
from recovery_engine.protocol.errors import Escalated
from recovery_engine.protocol.policy import Policy
from recovery_engine.protocol.questions import Escalation
from recovery_engine.protocol.vocabulary import Outcome, Result

_RAISED = "questions raised"


@dataclass(frozen=True, slots=True)
class RaisedQuestion:
    question: Escalation
    signal: Exception
    """LangGraph's interrupt, or `Escalated`."""
    writer: IncidentWriter


def escalated_for(around: Call | None, question: Escalation, error: Exception | None) -> Escalated:
    """Return what a call raises when it cannot ask.

    In a node or a tool it is of the error's class too, so that their `except` for that class works.
    """
    escalated = Escalated(question)
    is_the_programs = error is not None and not isinstance(error, Failure | Escalated)
    if around and around.site and is_the_programs and not question.may_have_acted:
        with suppress(Exception):  # Some classes allow no subclass.
            escalated = _as_both(escalated, error)
    escalated.__cause__ = error
    return escalated


def _as_both(escalated: Escalated, error: Any) -> Escalated:
    kind: type = type(error)
    built_in: Any = next(each for each in kind.__mro__ if each.__module__ == "builtins")
    both: Escalated = built_in.__new__(_class_of_both(kind))
    # Such as OSError's errno. Those with underscores are Python's.
    slots = (name for name in dir(kind) if ismemberdescriptor(getattr(kind, name, None)))
    for name in (name for name in slots if hasattr(error, name) and not name.startswith("__")):
        object.__setattr__(both, name, getattr(error, name))
    vars(both).update(vars(error) | vars(escalated))
    both.args = escalated.args
    return both


@lru_cache(256)
def _class_of_both(kind: type) -> Any:
    # The error's own text is not redacted.
    text = {"__str__": BaseException.__str__, "__repr__": BaseException.__repr__}
    return type("Escalated", (Escalated, kind), text | {"__module__": Escalated.__module__})


def note_raised(around: Call | None, raised: RaisedQuestion) -> None:
    """Tell the node or tool around a call that the call is raising a question."""
    if around is not None and around.site is not None:
        around.notes.setdefault(_RAISED, []).append(raised)
        around.hides_a_failure = True


def take_back(around: Call | None, signal: Exception) -> None:
    """Say that the call has found a result after all, and raises nothing."""
    if around is not None:
        around.notes[_RAISED] = [
            each for each in around.notes.get(_RAISED, ()) if each.signal is not signal
        ]


async def settle_swallowed(call: Call, policy: Policy, mode: Mode) -> Exception | None:
    """After the call has returned, close its swallowed questions, or return what to raise again."""
    swallowed: list[RaisedQuestion] = call.notes.pop(_RAISED, [])
    pauses = [each for each in swallowed if not isinstance(each.signal, Escalated)]
    must_ask = policy.pause == "always"
    if pauses and (must_ask or any(each.question.may_have_acted for each in pauses)):
        return type(pauses[0].signal)(tuple(i for each in pauses for i in each.signal.args[0]))
    if swallowed and must_ask:
        return swallowed[0].signal
    for each in swallowed:
        store = each.writer.services.store
        if each in pauses:
            await mode.block(store.softly, partial(store.questions.supersede, [each.question.id]))
        each.writer.mode = mode
        each.writer.mark(Outcome.INTERRUPTED)
        each.writer.close(Result.HANDLED)
        await each.writer.save()
    return None
