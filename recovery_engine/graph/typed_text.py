"""Take what a user types into a paused chat as their next message, unless it is an answer.

Chat servers pass it on as `Command(resume=text)`, since they take every interrupt for their own.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

from langchain_core.messages import HumanMessage
from langgraph.types import Command

from recovery_engine.core.modes import Mode
from recovery_engine.core.services import Services
from recovery_engine.graph.checkpointer import in_mode
from recovery_engine.graph.internals import RootLoop
from recovery_engine.ledger.ledger import Store
from recovery_engine.protocol.answers import is_an_answer
from recovery_engine.protocol.end_users import from_end_user
from recovery_engine.protocol.questions import Escalation, is_escalation
from recovery_engine.protocol.vocabulary import RunStatus


async def take_as_a_message(
    mode: Mode, root: RootLoop, engines: Sequence[Services]
) -> list[Escalation] | None:
    """Make such text the run's input, and return the questions that it then leaves behind.

    Return None if the run is to resume the thread after all.
    """
    if (said := root.plain_answer) is None or not root.takes("messages"):
        return None
    saved = await in_mode(mode, root.checkpointer, "get_tuple", root.latest_address)
    if saved is None or root.asked_for not in (None, saved.checkpoint["id"]):
        return None
    pauses = root.waiting_in(saved)
    asked = {id: value for id, value in pauses.items() if is_escalation(value)}
    meant_for = list(asked.values()) if pauses else await _just_resumed(mode, root, engines, saved)
    if not meant_for:
        return None
    # LangGraph refuses an answer with no id while several interrupts wait.
    if len(own := pauses.keys() - asked.keys()) == 1:
        root.start_with(Command(resume=dict.fromkeys(own, said)))
    elif answered := [id for id, question in asked.items() if is_an_answer(question, said)]:
        if len(pauses) > 1 and not own:
            root.start_with(Command(resume=dict.fromkeys(answered, from_end_user(said))))
    elif not (own or any(is_an_answer(question, said) for question in meant_for)):
        earlier = saved.checkpoint["channel_values"].get("messages")
        earlier = earlier if isinstance(earlier, list) else []
        kept = [] if root.merges("messages") else earlier
        root.start_with({"messages": [*kept, _like(earlier[-1] if earlier else None, said)]})
        return [question for value in asked.values() for question in _ours(value)]
    return None


async def _just_resumed(
    mode: Mode, root: RootLoop, engines: Sequence[Services], saved: Any
) -> list[dict[str, Any]]:
    """Return the question that the server saw, if a worker has since taken the thread past it."""

    def look(store: Store) -> Escalation | None:
        if (run := store.runs.latest_on(root.thread_id)) is None or not run.by_worker:
            return None
        is_last = run.status == RunStatus.RUNNING or run.checkpoint_id == saved.checkpoint["id"]
        return store.questions.latest(root.thread_id) if is_last else None

    stores = [] if root.breakpoints else [services.store for services in engines]
    found = [await mode.block(store.softly, partial(look, store)) for store in stores]
    return [question.to_dict() for question in found if question is not None]


def _ours(value: dict[str, Any]) -> list[Escalation]:
    try:
        return [Escalation.from_dict(value)]
    except (KeyError, ValueError):  # It is another agent's, which sees to its own doubts.
        return []


def _like(earlier: Any, text: Any) -> Any:
    """Return a user's message in the form that the thread keeps its messages in."""
    match earlier:
        case str():
            return text
        case dict():
            return {"role": "user", "content": text}
        case tuple() | list():
            return "user", text
    return HumanMessage(text)
