"""Take what a user types into a paused chat as their next message, unless it is an answer.

Chat servers pass it on as `Command(resume=text)`, since they take every interrupt for their own.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

from langchain_core.messages import HumanMessage

from recovery_engine.core.modes import Mode
from recovery_engine.core.services import Services
from recovery_engine.graph.checkpointer import in_mode
from recovery_engine.graph.internals import RootLoop
from recovery_engine.protocol.answers import is_an_answer
from recovery_engine.protocol.questions import Escalation, is_escalation


async def take_as_a_message(
    mode: Mode, root: RootLoop, engines: Sequence[Services]
) -> list[Escalation]:
    """Make such text the run's input, and return the questions that it then leaves behind."""
    if (text := root.plain_answer) is None or not root.takes("messages"):
        return []
    if (saved := await in_mode(mode, root.checkpointer, "get_tuple", root.latest_address)) is None:
        return []
    pauses = root.waiting_in(saved)
    if not all(map(is_escalation, pauses)):
        return []
    asked = [Escalation.from_dict(each) for each in pauses]
    # A worker may have taken the thread on since the server saw it paused.
    meant_for = asked or ([] if root.breakpoints else await _latest(mode, root, engines))
    if not meant_for or any(is_an_answer(question, text) for question in meant_for):
        return []
    earlier = saved.checkpoint["channel_values"].get("messages")
    earlier = earlier if isinstance(earlier, list) else []
    kept = [] if root.merges("messages") else earlier
    root.start_with({"messages": [*kept, _like(earlier[-1] if earlier else None, text)]})
    return asked


async def _latest(mode: Mode, root: RootLoop, engines: Sequence[Services]) -> list[Escalation]:
    stores = [services.store for services in engines]
    found = [
        await mode.block(s.softly, partial(s.questions.latest, root.thread_id)) for s in stores
    ]
    return [question for question in found if question is not None]


def _like(earlier: Any, text: str) -> Any:
    """Return a user's message in the form that the thread keeps its messages in."""
    match earlier:
        case str():
            return text
        case dict():
            return {"role": "user", "content": text}
        case tuple() | list():
            return "user", text
    return HumanMessage(text)
