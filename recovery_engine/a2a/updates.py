"""Build the status updates that a caller gets. No text of an error passes through here.

A failure goes out as the error envelope, which holds only fixed words, numbers and ids.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from a2a.types import Part, Task, TaskState

from recovery_engine.diagnosis import Category
from recovery_engine.protocol.decision import Reason
from recovery_engine.protocol.end_users import ONLY_AN_OPERATOR, refusal
from recovery_engine.protocol.policy import is_seconds
from recovery_engine.protocol.questions import Answer, Escalation, is_escalation

TERMINAL = frozenset(
    {
        TaskState.TASK_STATE_COMPLETED,
        TaskState.TASK_STATE_CANCELED,
        TaskState.TASK_STATE_FAILED,
        TaskState.TASK_STATE_REJECTED,
    }
)
AT_REST = TERMINAL | {TaskState.TASK_STATE_INPUT_REQUIRED, TaskState.TASK_STATE_AUTH_REQUIRED}
"""The states in which a run has ended."""

MESSAGES = {
    "RATE_LIMIT_EXCEEDED": "A rate limit was reached.",
    "INTERNAL_ERROR": "The agent had an internal error.",
    "SERVICE_UNAVAILABLE": "The agent, or a service that it needs, is unavailable.",
    "TIMEOUT": "The work took too long.",
    "BAD_GATEWAY": "A service that the agent needs gave no valid answer.",
    "AGENT_OVERLOADED": "The agent, or a service that it needs, is overloaded.",
    "AUTHENTICATION_FAILED": "A service refused the agent's credentials.",
    "AGENT_NOT_REGISTERED": "The agent is not registered with a service that it needs.",
    "SESSION_EXPIRED": "The agent's session with a service has expired.",
    "NONCE_REUSED": "A service refused a nonce that was used before.",
    "SIGNATURE_INVALID": "A service refused the agent's signature.",
    "INVALID_MESSAGE": "A message was malformed.",
    "VALIDATION_FAILED": "Some input was not valid.",
    "METHOD_NOT_ALLOWED": "An operation is not on offer.",
    "PAYLOAD_TOO_LARGE": "Some input was too large.",
    "FORBIDDEN": "The agent was not allowed to do the work.",
    "NOT_FOUND": "Something that the work needs does not exist.",
}

_NEAREST = {
    "CONTEXT_OVERFLOW": "PAYLOAD_TOO_LARGE",
    "INCOMPLETE_RESPONSE": "BAD_GATEWAY",
    "MODEL_NOT_FOUND": "NOT_FOUND",
    "RETIRED": "NOT_FOUND",
}
_BY_CATEGORY = {Category.TRANSIENT: "SERVICE_UNAVAILABLE", Category.PERMANENT: "FORBIDDEN"}

# The engine's own labels name steps and functions.
_LABELS = {
    "alternative": "Try another way",
    "partial": "Continue with a partial result",
    "skip": "Skip this step, continue",
    "stop": "Stop the task",
    "retry": "Retry what failed",
    "continue": "Continue with the successful items",
    "cancel": "Cancel all",
    "undo": "Undo what is finished, and stop",
}
_LABELS_WITH_A_VALUE = {
    "alternative": "Run it again with changed input",
    "partial": "Continue with a result that you supply",
}
_EVENTS = {
    "failed": "A step failed.",
    "retry": "Retrying a step.",
    "fix": "Trying a fix.",
    "alternative": "Trying another way.",
    "undo": "Undoing what is finished.",
    "answered": "Carrying out an answer.",
}
REFUSED = "That answer cannot be carried out."
_NO_WORDS = "The agent needs input."


@dataclass(frozen=True, slots=True)
class Update:
    """A task's next status."""

    state: TaskState
    says: tuple[Any, ...] = ()
    """The parts of the status message."""
    reply: Sequence[Part] = ()
    asked: dict[str, Any] | None = None
    """Names the pause that the next message answers. It is stored, and never sent."""


STARTED = Update(TaskState.TASK_STATE_WORKING)
STEP_DONE = Update(TaskState.TASK_STATE_WORKING, ("A step finished.",))
CANCELED = Update(TaskState.TASK_STATE_CANCELED, ("The task was canceled.",))
STOPPED = Update(TaskState.TASK_STATE_CANCELED, ("The task was stopped.",))
SUPERSEDED = Update(
    TaskState.TASK_STATE_CANCELED, ("A newer task in this context took this one's place.",)
)
AT_BREAKPOINT = Update(
    TaskState.TASK_STATE_INPUT_REQUIRED, ("The agent paused. Any message continues it.",), asked={}
)


def envelope(
    code: str,
    category: Category,
    correlation_id: str,
    *,
    retry_after: float | None = None,
    may_have_acted: bool = False,
) -> dict[str, Any]:
    """Build the error envelope. An unlisted code could leak text, so the nearest one is used."""
    if code not in MESSAGES:
        code = _NEAREST.get(code) or _BY_CATEGORY.get(category, "INTERNAL_ERROR")
    return {
        "code": code,
        "category": category.value,
        "message": MESSAGES[code],
        "details": {
            "retryable": category is Category.TRANSIENT and not may_have_acted,
            "may_have_acted": may_have_acted,
        },
        "retry_after": retry_after,
        "correlation_id": correlation_id,
    }


def completed(reply: Sequence[Part], *, direct: bool = False) -> Update:
    """Return the end of a task. A `direct` reply is a message, and any other an artifact."""
    state = TaskState.TASK_STATE_COMPLETED
    return Update(state, tuple(reply)) if direct else Update(state, reply=reply)


def replies_directly(task: Task) -> bool:
    return task.status.state == TaskState.TASK_STATE_COMPLETED and task.status.HasField("message")


def failed(error: dict[str, Any]) -> Update:
    return Update(TaskState.TASK_STATE_FAILED, (error["message"], error))


def recovering(event: Mapping[str, Any]) -> Update | None:
    """Return the update for a recovery event, in fixed words, or None if callers do not get it."""
    if (kind := str(event.get("event"))) not in _EVENTS:
        return None
    numbers = {name: event[name] for name in ("retry", "wait") if is_seconds(event.get(name))}
    data = {"type": "recovery", "event": kind} | numbers
    return Update(TaskState.TASK_STATE_WORKING, (_EVENTS[kind], data))


def progress(text: str) -> Update:
    return Update(TaskState.TASK_STATE_WORKING, (text,))


def question(
    value: Any, asked: dict[str, Any], correlation_id: str, *, refused: bool, trusted: bool
) -> Update:
    """Return the update for a pause: an escalation in fixed words, a node's question as it is."""
    says: tuple[Any, ...]
    if not is_escalation(value):
        says = (*[REFUSED] * refused, _NO_WORDS if value is None else value)
    elif (data := escalation_data(value, correlation_id)) is None:
        says = (_NO_WORDS,)
    else:
        offered = [option for option in data["options"] if trusted or not option["operator_only"]]
        options = [f"  {o['key']}) {o['label']} ({o['action']})" for o in offered]
        lines = [f"A step needs a decision. {data['message']}", "Options:", *options]
        says = ("\n".join([data["refusal"] or REFUSED] * data["refused"] + lines), data)
    return Update(TaskState.TASK_STATE_INPUT_REQUIRED, says, asked=asked)


def escalation_data(value: dict[str, Any], correlation_id: str) -> dict[str, Any] | None:
    """Return an interrupt's or a peer's escalation as it goes on the wire, or None if malformed."""
    try:
        wait = value.get("retry_after")
        if not_before := value.get("not_before"):
            left = datetime.fromisoformat(not_before) - datetime.fromisoformat(value["asked_at"])
            wait = left.total_seconds()
        error = envelope(
            value["code"],
            Category(value["category"]),
            correlation_id,
            retry_after=wait if is_seconds(wait) else None,
            may_have_acted=bool(value.get("details", value).get("may_have_acted")),
        )
        # Any other refusal may quote the graph's state, or an operator's value.
        why = str(value.get("refusal") or value.get("refused"))
        return error | {
            "type": value["type"],
            "reason": Reason(value["reason"]).value,
            "options": [_option(option, value) for option in value["options"]],
            "refused": bool(value.get("refused")),
            "refusal": why if why.startswith(ONLY_AN_OPERATOR) else None,
        }
    except (LookupError, TypeError, ValueError, AttributeError):
        return None


def _option(option: dict[str, Any], escalation: dict[str, Any]) -> dict[str, Any]:
    """Return an option as it goes on the wire, where each says for itself what value it takes."""
    key, action = str(option["key"])[0], option["action"]
    needs_value = bool(option.get("needs_value")) or key in escalation.get("needs_value", ())
    takes = option.get("takes") or escalation.get("takes", {}).get(key)
    return {
        "key": key,
        "action": action,
        "label": (_LABELS_WITH_A_VALUE if needs_value else _LABELS)[action],
        "takes": takes if takes in ("object", "any") else None,
        "needs_value": needs_value,
        "operator_only": _is_operator_only(option, escalation),
    }


def _is_operator_only(option: dict[str, Any], escalation: dict[str, Any]) -> bool:
    """Return whether only an operator may choose it. If unsaid, that is all but retry and stop."""
    if "operator_only" in escalation:
        return refusal(Escalation.from_dict(escalation), Answer(option["action"])) is not None
    return bool(option.get("operator_only", option["action"] not in ("retry", "stop")))
