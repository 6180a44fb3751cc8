"""Add the user's last message to a chat's question, so that a person knows what was wanted."""

from contextlib import suppress
from dataclasses import replace

from langchain_core.messages import HumanMessage, convert_to_messages

from recovery_engine.diagnosis.redaction import Redactor
from recovery_engine.graph.internals import Task
from recovery_engine.protocol.questions import Escalation

_LONGEST = 300


def with_last_message(question: Escalation, task: Task, redactor: Redactor) -> Escalation:
    """Return the question with `last_message`, or as it is if no user has said anything."""
    # The outermost graph comes first: in a sub-agent, the "user" is the agent that called it.
    for messages in (task.run.value_of("messages"), task.channels.value_of("messages")):
        if said := _last_said(messages):
            # It is cut after it is redacted, or half of a secret would be left.
            text = " ".join(redactor.excerpt(said).split())
            short = text if len(text) <= _LONGEST else f"{text[: _LONGEST - 3]}..."
            return replace(question, last_message=short)
    return question


def _last_said(messages: object) -> str:
    for each in reversed(messages if isinstance(messages, list) else []):
        with suppress(Exception):  # A state's `messages` may hold anything.
            [message] = convert_to_messages([each])
            # Bare text has no role, and is as likely to be the program's own.
            if isinstance(message, HumanMessage) and not isinstance(each, str):
                return message.text.strip() or "[A message with no text]"
    return ""
