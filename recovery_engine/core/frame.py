"""The guarded call that is running now, and what it may know about itself."""

import json
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, is_dataclass
from datetime import date
from decimal import Decimal
from enum import Enum
from functools import cached_property
from pathlib import PurePath
from time import perf_counter
from typing import Any, Literal

from recovery_engine.core.inner_graphs import InnerGraphs
from recovery_engine.protocol.effects import SideEffect
from recovery_engine.protocol.questions import short_id


class CallSite:
    """Where a call runs. This one is outside any graph; the graph layer has the other."""

    def __init__(self, thread_id: str | None = None, correlation_id: str | None = None) -> None:
        self._thread_id, self._correlation_id = thread_id, correlation_id

    @property
    def key(self) -> str | None:
        """Names the call in a way that survives a resume and a restart."""
        return None

    @property
    def scope(self) -> str | None:
        """The same for all that one node's run calls directly, in any attempt."""
        return None

    @property
    def resuming(self) -> bool:
        """Whether this run carries on an earlier one, in which the call may have started."""
        return False

    def count(self, label: str) -> int:
        """Number a call in this run of the task, among those with its label."""
        return 1

    @property
    def thread_id(self) -> str | None:
        return self._thread_id

    @property
    def correlation_id(self) -> str | None:
        return self._correlation_id

    @property
    def metadata(self) -> dict[str, Any]:
        """That of the run's config."""
        return {}

    @property
    def can_pause(self) -> bool:
        return False

    @property
    def checkpoint_id(self) -> str:
        """The checkpoint of the outermost graph that the call started from."""
        return ""

    @property
    def run_key(self) -> str | None:
        """Names all that a thread does from one input to the next, through any pauses."""
        return None

    def is_resumed_by(self, outer: "Frame") -> bool:
        """Whether this is in a graph that a retry of `outer` resumes, and does not start anew."""
        return False

    def check_storable(self, value: object) -> None:
        """Raise if the checkpointer could not save this."""

    def stream(self, event: dict[str, Any]) -> None:
        """Send an event to whoever watches the run."""

    @contextmanager
    def apart(self, name: str) -> Iterator[None]:
        """Run one item of a batch so that the graphs it calls share nothing with another's."""
        yield


class Frame:
    """One call of a step, through all its attempts. Made on every call, so it starts out lazy."""

    site: CallSite | None = None
    """Set if the call is a graph's own: a node, or a tool or model call."""
    number = 0
    variant = ""
    """Tells an alternative or a changed input from the call as it was first made."""
    acted = False
    """Whether an unsafe call ran inside this attempt, and a retry would run it again."""
    acted_in_graph = False
    """Whether one ran in an inner graph, whose checkpoints keep a retry from running it again."""
    acted_before = False
    """Whether one did in an earlier attempt."""
    doubt: str | None = None
    """The idempotency key of a call inside or before this attempt that may have acted."""
    doubt_is_loose = False
    """Whether that call had other input, and so may not be this one."""
    borrowed_key: str | None = None
    """The idempotency key that `reconcile` is looking up."""
    woken_for: str | None = None
    """The dependency whose circuit a worker's wake of this call passes, also in steps inside."""
    may_repeat = False
    """Whether a person or `reconcile` has cleared this attempt, though the last may have acted."""
    asks_for_inner = False
    """Whether a step inside leaves its question to this call, as in a batch's item."""
    has_undo = False
    watching = True
    given_key: str | None = None
    suffix = ""
    """What the name ends in to tell this call from others, for a tool that has no guard."""
    runs_once = False
    """Whether a pause inside would make LangGraph run this unsafe call again from its start."""
    locate: Callable[[], CallSite] = CallSite
    """Finds the graph task that a plain step is called from."""
    input: object = None
    _identity: str | None = None
    _slot: str | None = None
    _inner_calls: Counter[str] | None = None

    def __init__(self, name: str, parent: "Frame | None", idempotent: bool | None = None) -> None:
        self.idempotent, self.effects = idempotent, list[SideEffect]()
        self.name = name
        self.parent = parent
        self.began = perf_counter()
        """When the latest attempt did."""

    def begin(self, number: int, variant: str) -> None:
        self.began = perf_counter()
        self.number, self.variant, self._inner_calls = number, variant, None
        self.effects = []
        self.acted = self.acted_in_graph = self.may_repeat = False
        self.doubt, self.doubt_is_loose, self.woken_for = None, False, None

    @property
    def key(self) -> str:
        """The same for every repeat of this call, and for no call with other arguments."""
        if self._identity is None:
            self._identity = self._within("key", f"{self.name}({data_digest(self.input)})")
        return self._identity + self.variant

    @property
    def attempt_key(self) -> str:
        """New for each attempt, of this call or of one around it, and the same in a replay.

        It goes by the order of calls and not by their arguments, which a replay may compute anew.
        """
        if self._slot is None:
            self._slot = self._within("attempt_key", self.name)
        return f"{self._slot}@{self.number}"

    @property
    def step_name(self) -> str:
        return self.name.removesuffix(self.suffix)

    @property
    def is_covered(self) -> bool:
        """Whether its own undo covers it, or that of the node or the tool that calls it."""
        outer = self.parent if self.site is None and not self.suffix else None
        return self.has_undo or (outer is not None and outer.is_covered)

    def count(self, label: str) -> int:
        """Number a call inside this attempt, among those with its label."""
        calls = self._inner_calls = self._inner_calls or Counter()
        calls[label] += 1
        return calls[label]

    def lineage(self) -> list["Frame"]:
        """This frame, then those around it."""
        return [self, *(self.parent.lineage() if self.parent else ())]

    @property
    def idempotency_key(self) -> str:
        if self.borrowed_key is not None:
            return self.borrowed_key
        return str(uuid.uuid5(uuid.NAMESPACE_OID, self.key.encode(errors="replace").decode()))

    @property
    def can_ask(self) -> bool:
        """Whether this call, or one around it, can pause with a question."""
        return any(frame.site and frame.site.can_pause for frame in self.lineage())

    def tell_outer_calls(
        self, *, doubt: str | None = None, sheltered: Callable[["Frame"], bool] | None = None
    ) -> None:
        """This call has acted, or the one with the idempotency key `doubt` may have.

        A retry of a call around it would repeat that, unless it is `sheltered` from that call.
        """
        in_other_threads = [each for caller in handed_over_by.get() for each in caller.lineage()]
        for frame in (*self.lineage()[1:], *in_other_threads):
            if sheltered is not None and sheltered(frame):
                frame.acted_in_graph = True
            elif doubt is None:
                frame.acted = True
            elif frame.doubt is None:
                frame.doubt = doubt

    @cached_property
    def place(self) -> str:
        """Tells this call from the others in its parent's attempt that start a graph."""
        return f"{self.name}#{self.parent.count(f'graph in {self.name}') if self.parent else 0}"

    @cached_property
    def graphs(self) -> InnerGraphs:
        return InnerGraphs()

    def _within(self, kind: Literal["key", "attempt_key"], label: str) -> str:
        """Name this call after what is around it: the guarded call, or a graph's nearer task."""
        if self.site is not None:
            return str(self.site.key)
        task, parent = self.locate(), self.parent
        if parent is not None and (parent.site is None or task.scope in (None, parent.site.scope)):
            return f"{getattr(parent, kind)}/{label}#{parent.count(label)}"
        return f"{task.key}/{label}#{task.count(label)}" if task.key else uuid.uuid4().hex


def data_digest(input: object, *, without_ids: bool = False) -> str:
    """Of the data in `input`. Any other object counts by its class, which a restart keeps."""

    def plain(value: Any) -> Any:
        if isinstance(value, bytes | date | Decimal | Enum | PurePath | uuid.UUID):
            return str(value)
        is_record = is_dataclass(value) or hasattr(value, "model_fields_set")
        if without_ids and is_record and hasattr(value, "content"):
            return vars(value) | {"id": None}  # LangGraph gives a message its id in place.
        return getattr(value, "__dict__", None) if is_record else type(value).__name__

    try:
        return short_id(json.dumps(input, default=plain, sort_keys=True), 26)
    except (TypeError, ValueError, RecursionError):
        return ""


running: ContextVar[Frame | None] = ContextVar("recovery_frame", default=None)
handed_over_by: ContextVar[tuple[Frame, ...]] = ContextVar("recovery_callers", default=())
"""In a plain thread or pool, where nothing is `running`: the guarded calls whose work this is."""


@dataclass(frozen=True, slots=True)
class CurrentAttempt:
    """What a step, a fix or a veto can know about the call that it serves."""

    step: str
    number: int
    """0 for the first call, then the attempt's number in the ledger."""
    idempotency_key: str
    """A UUID that is the same on every retry and, in a graph, after a restart."""


def current_attempt() -> CurrentAttempt:
    """Describe the guarded call that this code runs in."""
    if (frame := running.get()) is None:
        raise LookupError(
            "current_attempt() works only inside a step, node or tool that is guarded."
        )
    frame.given_key = frame.idempotency_key
    return CurrentAttempt(frame.name, frame.number, frame.given_key)
