"""Coordinate siblings: the tool calls of one reply of the model, which run in parallel."""

import asyncio
import threading
import weakref
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import AIMessage, ToolCall

from recovery_engine.core.state import State
from recovery_engine.kinds.conversation.transcript import FaultCount

REPEAT_LIMIT = 3


@dataclass(slots=True)
class Repeats:
    """The count of one kind of failure in the turn, including those of these calls."""

    fault: FaultCount
    afresh: bool = False
    """A person's answer reset the count, and no mark says so yet."""
    counted: list[str] = field(default_factory=list)
    asker: State | None = None
    """The recovery that asks a person. One question does for all the calls."""
    numbered: int = 0

    def must_ask(self, call_id: str, state: State) -> bool:
        """Count a call's failure once, and return whether this call must ask a person."""
        if call_id not in self.counted:
            self.counted.append(call_id)
            if self.asker is None and self.fault.count + len(self.counted) >= REPEAT_LIMIT:
                self.asker = state
        return self.asker is state


@dataclass(eq=False)
class Siblings:
    """The state that the calls of one reply share."""

    calls: list[ToolCall]
    complete: bool = True
    """It is False if the state does not hold the AI message, so that there may be other calls."""
    finished: dict[str, Any] = field(default_factory=dict)
    """The outputs of the calls that have finished in this run, by call id."""
    results: dict[str, Any] = field(default_factory=dict)
    """The tools' own replies, by call id, if these calls may be part of a repetition."""
    stopped: str | None = None
    failed: bool = False
    """A call has raised an error, which ends the run."""
    repeats: dict[tuple[str, str], Repeats] = field(default_factory=dict)
    """The failures so far, by tool and fingerprint."""
    counting: threading.Lock = field(default_factory=threading.Lock)
    """Guards `repeats`. It is held over ledger reads, so never take it on an event loop."""
    _running: int = 0
    _idle: asyncio.Event | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def alone(self) -> bool:
        return self.complete and len(self.calls) == 1

    @property
    def all_finished(self) -> bool:
        return self.complete and len(self.finished) == len(self.calls)

    def is_last_with(self, call_id: str, reply: Any) -> bool:
        """Record a result, and return whether every call now has one."""
        with self._lock:
            self.results[call_id] = reply
            return self.complete and len(self.results) == len(self.calls)

    def enter(self) -> bool:
        """Count a call as running. Return False if the task is stopped, so it must not start."""
        with self._lock:
            if self.stopped is None:
                self._running += 1
            return self.stopped is None

    def leave(self, stopped: str | None) -> tuple[str | None, bool]:
        """Count a call as ended. Return why the task is stopped, if so, and if none still runs."""
        with self._lock:
            self._running -= 1
            self.stopped = self.stopped or stopped
            if not self._running and self._idle is not None:
                self._idle.set()
                self._idle = None
            return self.stopped, not self._running

    def leave_with(self, call_id: str, output: Any) -> bool:
        """Count a healthy call as finished. Return False instead if a sibling ended the run."""
        with self._lock:
            if goes_on := self.stopped is None and not self.failed:
                self._running -= 1
                self.finished[call_id] = output
            return goes_on

    async def idle(self) -> None:
        """Wait until no call is running."""
        if self._running:
            self._idle = self._idle or asyncio.Event()
            await self._idle.wait()


_shared: dict[tuple[int, Hashable], Siblings] = {}


def key_of(call: ToolCall, asking: AIMessage | None) -> str:
    """Return the call's id, made distinct if the model gave it to an earlier sibling too."""
    if asking is None or len(asking.tool_calls) == 1:
        return str(call["id"])
    same_id = [other for other in asking.tool_calls if other["id"] == call["id"]]
    earlier = same_id.index(call) if len(same_id) > 1 and call in same_id else 0
    return f"{call['id']}#{earlier}" if earlier else str(call["id"])


def siblings_of(call: ToolCall, asking: AIMessage | None, superstep: Hashable) -> Siblings:
    """Return the state that this call shares with the other calls of the reply `asking`.

    The tasks of a superstep all read one AIMessage object, so the state lives as long as that does.
    """
    if asking is None or call["id"] not in [other["id"] for other in asking.tool_calls]:
        return Siblings([call], complete=False)
    new = Siblings(asking.tool_calls)
    if new.alone:
        return new
    key = (id(asking), superstep)
    if (found := _shared.setdefault(key, new)) is new:
        weakref.finalize(asking, _shared.pop, key, None)
    return found
