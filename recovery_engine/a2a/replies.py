"""Read a peer's reply as content, a question or a Failure."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from a2a.types import Part, Role, StreamResponse, Task, TaskState

from recovery_engine.a2a.addresses import correlation_id_in
from recovery_engine.a2a.parts import Content, data_in, text_of, value_of, with_files
from recovery_engine.a2a.updates import AT_REST
from recovery_engine.core.services import log
from recovery_engine.core.signals import outcome_unknown
from recovery_engine.diagnosis import ENVELOPE_CODES, Category, Diagnosis, Effect, Failure
from recovery_engine.diagnosis.refusals import RPC_REFUSALS
from recovery_engine.protocol.policy import is_seconds
from recovery_engine.protocol.questions import is_escalation

Diagnose = Callable[[object], Diagnosis]

# How each ending is told, and what it means if the peer gives no cause.
_ENDINGS = {
    TaskState.TASK_STATE_FAILED: ("failed", Category.UNKNOWN, "UNKNOWN"),
    TaskState.TASK_STATE_REJECTED: ("rejected", Category.PERMANENT, "FORBIDDEN"),
    TaskState.TASK_STATE_CANCELED: ("canceled", Category.PERMANENT, "TASK_CANCELED"),
    TaskState.TASK_STATE_AUTH_REQUIRED: (
        "auth-required",
        Category.CONFIGURATION,
        "AUTHENTICATION_FAILED",
    ),
}
_WRAPPERS = ("error", "payload", "metadata")
_TASK_NOT_FOUND = -32001
_A2A_REFUSALS = (-32001, -32003, -32004, -32005, -32008, -32009)
"""The error codes that show that an A2A server has not run the message."""


@dataclass(frozen=True, slots=True)
class Question:
    """A task that waits for input."""

    task_id: str
    context_id: str
    value: Any

    def unanswered(self) -> Failure:
        return Failure(
            "The agent asked a question, and nothing here can pause for the answer",
            category=Category.PERMANENT,
            code="INPUT_REQUIRED",
            hint="Answer with send(answer, task_id=...), or call the agent from a graph "
            "that has a checkpointer.",
            details={"state": "input-required", "task_id": self.task_id, "question": self.value},
        )


class PeerReply:
    """A task as its events have built it so far, or the message that came in its place."""

    def __init__(self, diagnose: Diagnose) -> None:
        self.task = Task()
        self._message: list[Part] = []
        self._diagnose = diagnose

    @property
    def at_rest(self) -> bool:
        return bool(self._message) or self.task.status.state in AT_REST

    @property
    def is_working(self) -> bool:
        """Return whether there is a task to follow."""
        return bool(self.task.id) and not self.at_rest

    @property
    def asks(self) -> bool:
        return self.task.status.state == TaskState.TASK_STATE_INPUT_REQUIRED

    def take(self, event: StreamResponse) -> None:
        match event.WhichOneof("payload"):
            case "task" if event.task.id and event.task.status.state:
                self.task = event.task
            case "status_update":
                change = event.status_update
                self.task.id, self.task.context_id = change.task_id, change.context_id
                self.task.status.CopyFrom(change.status)
            case "artifact_update":
                self._take_artifact(event.artifact_update)
            case "message" if event.message.parts:
                if not self.task.id:
                    self._message = list(event.message.parts)
            case _:
                raise ValueError("The result is neither a task nor a message")

    def correct_effect(self, failure: Failure) -> None:
        """Mark the failure as one that may have acted, if the peer had already started a task."""
        if self.is_working and ended_its_task(failure):  # It has lost the task.
            failure.effect = Effect.UNCONFIRMED_WRITE
        elif self.task.id and failure.effect is Effect.NONE:
            failure.effect = Effect.POSSIBLE

    def outcome(self) -> Content | Question:
        task, said = self.task, self.task.status.message.parts
        if self._message:
            return _content(self._message)
        if self.asks:
            return Question(task.id, task.context_id, _question_in(said))
        if task.status.state != TaskState.TASK_STATE_COMPLETED:
            raise self._failure()
        parts = [part for artifact in task.artifacts for part in artifact.parts]
        # Text that was streamed in pieces arrives as the parts of one artifact.
        texts = (text_of(a.parts, "\n" if data_in(a.parts) else "") for a in task.artifacts)
        if text := "\n".join(filter(None, texts)):
            return with_files(text, parts)
        last = [p for m in task.history[-1:] if m.role == Role.ROLE_AGENT for p in m.parts]
        return _content([*parts, *said]) or _content(last)

    def _take_artifact(self, change: Any) -> None:
        new = change.artifact
        known = next((a for a in self.task.artifacts if a.artifact_id == new.artifact_id), None)
        if known is None:
            self.task.artifacts.append(new)
        elif change.append:
            known.parts.extend(new.parts)
        else:
            known.CopyFrom(new)

    def _failure(self) -> Failure:
        state, category, code = _ENDINGS[self.task.status.state]
        said = self.task.status.message.parts
        data, words = data_in(said), _words_in(said)
        found = self._diagnose([*data, words] if data else words)
        # Words that give the reason for a cancel must not bring the task back as a retry.
        if found.category is not Category.UNKNOWN and state in ("failed", "rejected"):
            category, code = found.category, found.code
        return _failure(
            f"The agent's task ended as {state}",
            found.summary if data or words else "",
            {"category": category, "code": code, "retry_after": found.retry_after},
            _envelope_in(data),
            {"state": state, "task_id": self.task.id},
        )


def as_text(reply: Content) -> str:
    """Return a reply's text. Warn if that leaves files out, and fail if it has only files."""
    if isinstance(reply, str):
        return reply
    if reply[0]["type"] == "text":
        log.warning("The agent's reply has files, which `send` leaves out. Use as_node or as_tool.")
        return str(reply[0]["text"])
    raise Failure(
        "The agent replied with files and no text, and `send` returns only text",
        category=Category.PERMANENT,
        code="UNSUPPORTED_CONTENT",
        hint="Call the agent through as_node or as_tool, which pass files on.",
        effect=Effect.POSSIBLE,
        details={"state": "completed"},
    )


def ended_its_task(failure: Failure) -> bool:
    """Return whether the peer is done with the message, so that a retry needs a new one."""
    details = failure.details or {}
    return "state" in details or details.get("rpc_code") == _TASK_NOT_FOUND


def was_turned_away(failure: Failure) -> bool:
    """Return whether the failure of a message's sending shows that the peer did not run it."""
    code = (failure.details or {}).get("rpc_code")
    return failure.effect is Effect.NONE or code in _A2A_REFUSALS


def put_in_doubt(failure: Failure) -> Failure:
    """Mark the failure of a message that may have run, and that the peer would run again."""
    failure.effect = Effect.UNCONFIRMED_WRITE
    failure.hint = failure.hint or (
        "The agent's card does not promise to run a repeated message once. "
        "If a repeat is harmless, set idempotent=True."
    )
    return failure


def not_resent() -> Failure:
    return put_in_doubt(outcome_unknown("The message may have reached the agent in an earlier try"))


def refused(error: Any, diagnose: Diagnose) -> Failure:
    """Make the Failure for a JSON-RPC error."""
    found = diagnose({"error": error})
    number, data = (error.get("code"), error.get("data")) if isinstance(error, dict) else (0, None)
    stated = {"category": found.category, "code": found.code, "retry_after": found.retry_after}
    # A stock server sends on whatever its executor raised, such as a 429 that came after a payment.
    effect = Effect.NONE if number in RPC_REFUSALS else Effect.POSSIBLE
    return _failure(
        "The agent answered with an error",
        found.summary,
        stated | {"effect": effect},
        _envelope_in(data if isinstance(data, list) else [data]),
        {"rpc_code": number},
    )


def unreached(found: Diagnosis, hint: str | None = None) -> Failure:
    """Make the Failure for an HTTP or network error."""
    return Failure(
        f"The call to the agent failed: {found.summary}",
        category=found.category,
        code=found.code,
        retry_after=found.retry_after,
        hint=hint,
        # Only the peer's card tells whether a resend is safe.
        effect=Effect.NONE if found.effect is Effect.NONE else Effect.POSSIBLE,
    )


def malformed(what: str) -> Failure:
    return Failure(
        f"The agent's {what} does not follow the A2A protocol",
        category=Category.LOGIC,
        code="INVALID_OUTPUT",
        hint="Check that the address is that of an A2A agent, of version 1.0 or 0.3.",
    )


def decoded(text: str | bytes, what: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(data := json.loads(text), dict):
            return data
    raise malformed(what)


def _failure(
    what: str, summary: str, read: dict[str, Any], envelope: dict[str, Any], details: dict[str, Any]
) -> Failure:
    """Make a Failure. What the envelope states outranks what was `read` from the peer's words."""
    stated: dict[str, Any] = {"effect": Effect.POSSIBLE} | read
    if (code := str(envelope.get("code"))) in ENVELOPE_CODES:
        stated |= {"code": code, "category": ENVELOPE_CODES[code]}
    if envelope.get("category") in list(Category):
        stated["category"] = envelope["category"]
    with suppress(KeyError, TypeError, ValueError, OverflowError):
        if is_seconds(wait := float(envelope["retry_after"])):
            stated["retry_after"] = wait
    if isinstance(more := envelope.get("details"), dict) and more.get("may_have_acted") is True:
        stated["effect"] = Effect.UNCONFIRMED_WRITE
    if id := correlation_id_in(envelope):
        details = details | {"correlation_id": id}
        stated["hint"] = f"The agent's owner can run: recovery log --correlation-id {id}"
    return Failure(f"{what}: {summary}" if summary else what, details=details, **stated)


def _content(parts: list[Part]) -> Content:
    return with_files(text_of(parts), parts)


def _question_in(parts: Any) -> Any:
    """Return a question's data, with its text unless it is an escalation, whose text repeats it."""
    value, words = value_of(parts), _words_in(parts)
    both = words and data_in(parts) and not is_escalation(value)
    return {"text": words, "data": value} if both else value


def _words_in(parts: Any) -> str:
    return "\n".join(part.text for part in parts if part.text)


def _envelope_in(values: list[Any], depth: int = 3) -> dict[str, Any]:
    objects = [value for value in values if isinstance(value, dict)]
    for value in objects:
        if isinstance(value.get("code"), str) or "category" in value:
            return value
    inner = [value.get(key) for value in objects for key in _WRAPPERS]
    return _envelope_in(inner, depth - 1) if depth and inner else {}
