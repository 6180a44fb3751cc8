"""What a person is asked, and what they can answer."""

import base64
import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from functools import cache, partial
from typing import Annotated, Any, Literal, Self, cast

from pydantic import Field, PlainSerializer, PlainValidator, TypeAdapter

from recovery_engine.diagnosis import Category
from recovery_engine.protocol.decision import Reason
from recovery_engine.protocol.vocabulary import known

STOPS = ("stop", "cancel", "undo")
"""The actions that end the task: a step's, a batch's, and the one that first takes it back."""

SKIPS = ("skip", "continue")
"""The actions that go on without what failed: a step's, and a batch's."""

LANGCHAIN_DECISIONS = {"approve": ("retry",), "edit": ("alternative",), "reject": SKIPS}
"""LangChain's review decisions, each with the actions that it can stand for."""

MAY_REPEAT = "It may repeat an unsafe step that ran inside"
"""Ends the label of an option that is a repeat, though the call itself cannot have acted."""

OLD_STATE = "(later steps see the old state)"
"""Ends the label of a skip that leaves the graph's state as it is."""

_HOW_TO_REPEAT = (
    "This call may have taken effect. Reject goes on without it. To repeat it or to supply its "
    "result, use the inbox or: recovery answer {}"
)

Time = Annotated[datetime, PlainSerializer(datetime.isoformat)]
"""A time in a record. In JSON it ends in "+00:00", where pydantic would write "Z"."""

_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


class Status(StrEnum):
    """Where a question stands."""

    OPEN = "open"
    ANSWERED = "answered"
    """The answer waits for `engine.resume`."""
    RESUMING = "resuming"
    """A process took the answer and has not yet brought the thread to rest."""
    CARRIED_OUT = "carried_out"
    SUPERSEDED = "superseded"
    RAISED = "raised"
    """Nothing could pause, so the question left as `Escalated`."""


UNSETTLED = (Status.OPEN, Status.ANSWERED, Status.RESUMING)
"""The statuses of a question that waits for an answer, or for that to be carried out."""
NOT_TAKEN_UP = (Status.OPEN, Status.ANSWERED)
"""Those in which no process has begun to carry an answer out."""
ANSWER_WAITS = (Status.ANSWERED, Status.RESUMING)
"""Those of a question whose answer is not yet carried out."""


@dataclass(frozen=True, slots=True)
class Option:
    """One thing that a person can choose."""

    key: str
    action: str
    label: str
    takes: Annotated[Literal["object", "any"] | None, Field(exclude=True)] = None
    """The kind of value that it accepts."""
    needs_value: Annotated[bool, Field(exclude=True)] = False


STOP = Option("D", "stop", "Stop the task")
RETRY = Option("R", "retry", "Retry as it is")
UNDO = Option("U", "undo", "Undo these and stop")
AFTER_THE_FACT = (
    Option("B", "partial", "It took effect. The thread has moved on; this only settles the doubt"),
    Option("C", "skip", "Close this question. A call like it will ask again"),
    Option("R", "retry", "It had no effect. Nothing runs now; the next call like it is made"),
)
"""For an unknown outcome that its thread has left behind."""


@dataclass(frozen=True, slots=True)
class Answer:
    """A choice that fits its question."""

    choice: str
    """The chosen option's action."""
    value: Any = None
    note: str | None = None
    by: str = "person"
    """Who chose: person, memory (a remembered answer), wake, default or worker."""
    from_end_user: bool = field(default=False, compare=False, repr=False)
    """It may be an end user's. This is not stored, since only an allowed answer is."""

    def given(self) -> dict[str, Any]:
        """Return the answer in the form that a person gives, as in `Command(resume=)`."""
        return {"choice": self.choice, "value": self.value, "note": self.note}

    def to_dict(self) -> dict[str, Any]:
        return self.given() | {"by": self.by}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        return cast(Self, _adapter(cls).validate_python(data))


@dataclass(frozen=True, slots=True, kw_only=True)
class Escalation:
    """A question for a person. Every text in it, an answer's value aside, is redacted."""

    id: str
    incident_id: str
    type: str = "error_escalation"
    step: str
    thread_id: str | None = None
    call: str | None = None
    """A tool call's arguments."""
    last_message: str | None = None
    """In a chat, the start of what the user said last."""
    metadata: dict[str, str] = field(default_factory=dict, hash=False)
    """The run's metadata under the engine's `metadata_keys`."""
    value_keys: dict[str, dict[str, str]] = field(default_factory=dict, hash=False)
    """For a node, by action: the keys that its value can have, each with its type in words."""
    error: str
    category: Annotated[Category, PlainValidator(partial(known, Category))]
    code: str
    fingerprint: str
    hint: str = ""
    reason: Annotated[Reason, PlainValidator(partial(known, Reason))]
    tried: str
    options: tuple[Option, ...]
    report: str = ""
    may_have_acted: bool = False
    effects: tuple[str, ...] = ()
    """What the attempt was seen to do, such as "POST bank.example/pay: 200"."""
    unsafe: bool = False
    """Only a person may run the step again: it is not idempotent, or it may have acted."""
    operator_only: tuple[str, ...] = ()
    """The actions that an end user may not choose, even if the call cannot have acted."""
    idempotency_key: str | None = None
    """The key of the attempt that may have acted, to look it up by."""
    undoable: tuple[str, ...] = ()
    """The finished steps that option U takes back, newest first."""
    cannot_undo: tuple[str, ...] = ()
    """The steps that option U leaves as they are, though they acted or may have."""
    last_time: str | None = None
    """What became of this fault when the step last had it."""
    asked_at: Time
    not_before: Time | None = None
    parked: bool = False
    """Time may mend it, so a worker retries it by itself."""
    dependency: str | None = None
    """The dependency that the question waits for, if time may mend the fault."""
    held: bool = False
    """It is kept for a person, from wakes and default answers."""
    status: Annotated[Status, PlainValidator(partial(known, Status))] = Status.OPEN
    answer: Answer | None = None
    answered_at: Time | None = None
    answered_by: str | None = None
    """The name that came with the answer, as it was given."""
    outcome: str | None = None
    """What became of the thread when the engine carried out this answer, as in `Resumed`."""
    outcome_error: str | None = None
    waits_because: str | None = None
    """Why a worker that looked at its thread could not resume it."""
    refused: str | None = None
    """Why the last answer was refused, when the question is asked again."""

    @property
    def user_message(self) -> str:
        """Return what to tell an end user who waits. It holds nothing of the error or call."""
        if self.may_have_acted:
            return "We are checking whether your request went through. Please do not send it again."
        if self.parked:
            return "A service that we need is unavailable. We will try again by ourselves."
        return "We ran into a problem, and have passed it on to a person."

    def needs_a_person_for(self, action: str) -> bool:
        """Return whether this action needs a person, so that it cannot be remembered."""
        if action == "undo":  # What it takes back differs each time.
            return True
        if self.may_have_acted:
            return action not in STOPS
        return self.unsafe and action in ("retry", "alternative")

    def refusing(self, why: str) -> Self:
        """Return the question as it is asked again after a bad answer."""
        return replace(self, refused=why, report=f"{self.report}\n\nAnswer refused: {why}")

    def to_dict(self) -> dict[str, Any]:
        """Return the question as plain JSON data."""
        # An answer's value stays as it was given, JSON or not.
        return to_data(self, exclude={"answer": {"value"}}) | {
            "takes": {o.key: o.takes for o in self.options if o.takes},
            "needs_value": [o.key for o in self.options if o.needs_value],
            "answer": self.answer and self.answer.to_dict(),
            "user_message": self.user_message,
        }

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        """Read a question from what `to_dict` gave, or from an interrupt's value."""
        takes, needed = data["takes"], data["needs_value"]
        options = tuple(
            Option(o["key"], o["action"], o["label"], takes.get(o["key"]), o["key"] in needed)
            for o in data["options"]
        )
        return cast(Self, _adapter(cls).validate_python(data | {"options": options}))

    def to_interrupt(self, args: dict[str, Any] | None = None) -> dict[str, Any]:
        """Return the interrupt's value. `args` is what LangChain's chat UI offers to edit."""
        actions = {option.action for option in self.options}
        if not args:  # The UI would show an empty form, and send it as an approval.
            actions -= set(LANGCHAIN_DECISIONS["edit"])
        decisions = [name for name, means in LANGCHAIN_DECISIONS.items() if actions & set(means)]
        name, args = self.step, args or {}
        if self.may_have_acted:
            # The UI hides the description, and makes Approve the default wherever it is allowed.
            name = f"{name} may have taken effect. Check before you run it again"
            args = {"warning": _HOW_TO_REPEAT.format(self.id)} | args
            decisions = [each for each in decisions if each == "reject"]
        return self.to_dict() | {
            "action_requests": [{"name": name, "args": args, "description": self.report}],
            "review_configs": [{"action_name": name, "allowed_decisions": decisions}],
        }


def repeats_an_effect(question: Escalation, action: str) -> bool:
    """Return whether this action lets a call that may have taken effect run again."""
    return action in ("retry", "alternative") and bool(question.may_have_acted or question.effects)


def may_lack_a_result(question: Escalation, option: Option) -> bool:
    """Return whether this option says that the call took effect, which needs no result.

    The value of such an answer is `{}`, which for a node is an update that changes nothing.
    """
    return option.action == "partial" and option.needs_value and question.may_have_acted


def is_escalation(value: object) -> bool:
    """Return whether an interrupt's value is a question of the engine's."""
    return isinstance(value, dict) and value.get("type") in ("error_escalation", "partial_success")


def to_data(record: object, exclude: Any = None) -> dict[str, Any]:
    """Return a dataclass as plain JSON data. A word of a later release stays as it was stored."""
    data = _adapter(type(record)).dump_python(record, mode="json", exclude=exclude, warnings=False)
    return cast(dict[str, Any], data)


def moment(seconds: float) -> datetime:
    """Convert epoch seconds to UTC, capped at the year 9999, which a stated wait can pass."""
    # On Windows, `fromtimestamp` refuses a time before 1970 or after the year 3000.
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=min(seconds, 253_402_214_400))


def short_id(seed: str, length: int = 12) -> str:
    """Return an id of five bits a character, the same for one seed in every process."""
    digest = hashlib.sha256(seed.encode(errors="replace")).digest()
    return base64.b32encode(digest[:length]).decode()[:length].lower()
