"""What this process has learned of models and conversations, so that it need not learn it twice."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from recovery_engine.agents.mends import NO_MENDS, Mends
from recovery_engine.agents.replies import each_reply, telling_of_changes
from recovery_engine.agents.stopping import paired
from recovery_engine.agents.turn import latest_reply_at
from recovery_engine.core.recent import Recent
from recovery_engine.core.services import Services


@dataclass(slots=True)
class ModelMemory:
    gives_reasons: bool | None = None
    """Whether its streams end with a finish reason. None until that is known."""
    always: Mends = NO_MENDS
    """What every request to it needs."""
    conversations: Recent[Mends] = field(default_factory=Recent)


Memories = defaultdict[str | None, ModelMemory]
"""Of one model and its fallbacks, by a fallback's name. None is the model itself."""

_by_engine: WeakKeyDictionary[Services, dict[tuple[str, bool], Memories]] = WeakKeyDictionary()


def memories_of(services: Services, model: str, may_trim: bool) -> Memories:
    """They are the engine's, since a service may build its agent anew for each request."""
    return _by_engine.setdefault(services, {}).setdefault(
        (model, may_trim), defaultdict(ModelMemory)
    )


class Prompts:
    """Adds to a request what the model must be told of its calls. It reads each message once."""

    def __init__(self) -> None:
        self._needed_nothing: Recent[int] = Recent()
        """The length of such a request, by its thread and the id of its last message."""

    def told(self, messages: list[Any], thread_id: str | None) -> tuple[list[Any], bool]:
        """The messages, as the same list if none changes, and whether a call had no result."""
        start = max(latest_reply_at(messages), 0)
        seen = start > 0 and self._needed_nothing.pop((thread_id, _id(messages[start - 1])), 0)
        new = messages[start:] if seen == start else messages
        whole = new if _is_one_whole_step(new) else paired(new)
        told = each_reply(whole, telling_of_changes) if _has_notes(whole) else whole
        if told is not new:
            return [*messages[: len(messages) - len(new)], *told], whole is not new
        if messages and (last := _id(messages[-1])):
            self._needed_nothing.keep((thread_id, last), len(messages))
        return messages, False


def _is_one_whole_step(messages: list[Any]) -> bool:
    """A reply and then its results in order, which is nearly all that is ever new."""
    calls = [call["id"] for call in getattr(messages[0], "tool_calls", ())] if messages else []
    return calls == [getattr(message, "tool_call_id", 0) for message in messages[1:]]


def _has_notes(messages: list[Any]) -> bool:
    for message in messages:
        if getattr(message, "type", "") == "tool" and message.response_metadata:
            return True
    return False


def _id(message: Any) -> Any:
    """Other middleware may add a message as a dict or a tuple."""
    return getattr(message, "id", None)
