"""Save how far an exchange with a peer has got, through retries, pauses and restarts.

LangGraph runs a node again from its first line, and most servers would make a second task of a
message sent again. So the exchange has a checkpoint of its own, in the thread that it serves.
"""

from dataclasses import asdict, dataclass, field, replace
from typing import Any
from weakref import WeakKeyDictionary

from recovery_engine.core.call import Call
from recovery_engine.core.modes import Mode
from recovery_engine.graph.internals import Task
from recovery_engine.graph.records import Records

_KIND = "exchange"


@dataclass(frozen=True, slots=True)
class Leg:
    """The message to send next, or the question that has to be answered before it."""

    number: int = 0
    """The messageId is derived from this, which goes up only once the peer has replied."""
    task_id: str = ""
    context_id: str = ""
    question: Any = None
    answer: Any = None
    incident: dict[str, Any] | None = None
    """Set if the question is a peer's escalation that is in the ledger here."""
    answered_by: list[str] = field(default_factory=list)
    ended_in: int | None = None
    """The number of the attempt that saw the task end. Only a later one starts a new task."""
    unheard: bool = False
    """Whether the message may have gone out, with no reply since."""
    follows: str = ""
    """The task that the message has started, which a retry reads in place of sending again."""


_in_memory: WeakKeyDictionary[Call, dict[str, Leg]] = WeakKeyDictionary()


class Memo:
    def __init__(self, key: str, call: Call | None, task: Task | None, mode: Mode) -> None:
        self._key, self._call = key, call
        self._legs = _in_memory.setdefault(call, {}) if call else {}
        saves = task is not None and task.checkpointer is not None
        self._records = Records.apart(task, mode, f"a2a:{key}") if task and saves else None

    async def load(self) -> Leg:
        saved = (await self._records.read())[_KIND].get(0) if self._records else None
        if self._key in self._legs or saved is None:
            return self._legs.get(self._key, Leg())
        leg = Leg(**saved)
        replay = leg.ended_in is None or (self._call and self._call.number == leg.ended_in)
        return leg if replay else Leg(leg.number + 1)

    async def save(self, leg: Leg) -> Leg:
        self._legs[self._key] = leg
        if self._records is not None:
            await self._records.keep(_KIND, 0, asdict(leg))
        return leg

    async def end(self, leg: Leg) -> None:
        """Note that the peer's task is over, so that the next call starts another."""
        await self.save(replace(leg, ended_in=self._call.number if self._call else 0))
        self._legs[self._key] = Leg(leg.number + 1)
