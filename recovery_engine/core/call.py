"""A guarded call: its name, the call around it, and what its current attempt has done."""

import json
import uuid
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, is_dataclass
from datetime import date
from decimal import Decimal
from enum import Enum
from functools import cached_property
from pathlib import PurePath
from time import perf_counter
from typing import Any, Literal, final

from recovery_engine.core.dependency import Dependency
from recovery_engine.core.inner_graphs import InnerGraphs
from recovery_engine.core.inputs import Inputs
from recovery_engine.core.site import CallSite
from recovery_engine.diagnosis.addresses import UrlPatterns
from recovery_engine.protocol.effects import SideEffect, barring
from recovery_engine.protocol.questions import short_id

REVIEWS = "reviews"
"""The key in a call's notes for the functions that bring its effects up to date."""
GOT_A_TOKEN = "got a token"
"""The key in its notes that says that the attempt has asked for an access token."""
LONGEST_CHAIN = 32
"""Past so many callers, the ended ones are let go. A step may start its own successor for good."""


@dataclass(frozen=True, slots=True)
class Traits:
    """What is the same for every call of one step."""

    idempotent: bool | None
    watched: bool
    """Whether observers report to its calls."""
    locate: Callable[[], CallSite]
    """Finds the graph task that the running code is in."""
    has_fixes: bool = False
    reads: UrlPatterns = field(default_factory=UrlPatterns)
    """The user's own patterns for requests that only read."""
    pauses: bool = True
    """False if its policy says never."""
    run_at: Callable[[CallSite], Any] = lambda site: None
    """Finds the `LiveRun` that such a task is in."""
    fn: Any = None
    """The step's function, whose signature names a call's arguments."""


@final
class Call:
    """One call of a step, through all its attempts.

    A healthy call makes one too, so nearly everything is a class default or is worked out lazily.
    """

    site: CallSite | None = None
    """The graph's task, if the call is a node, a tool call or a model call."""
    is_node = is_model = False
    """The model calls inside a node are listened to, unless they are guarded themselves."""
    asks_for_inner = False
    """Whether a step inside leaves its question to this call, as in a batch's item."""
    has_undo = is_undo = False
    suffix = ""
    """The end of the name, which tells apart the calls of a tool that has no guard."""

    dependency: Dependency | None = None
    """The one that its arguments name, if any. Otherwise it is the step's."""
    counts = (0, 0)
    """How many calls that dependency had served, and had failed, when this call began."""
    given: tuple[Sequence[Any], Any] = ((), None)
    """Its arguments, and a graph's state."""
    passed: tuple[Sequence[Any], Mapping[str, Any]] = ((), {})
    """Its arguments as they were passed: by position, and by name."""
    is_plain = False
    """Whether those hold only numbers and text, so that a healthy call has no more to keep."""
    plain_state: dict[str, Any] | None = None
    """A copy of such a state."""
    changes_its_input = False
    """Whether any of its failed attempts has changed those in place."""

    # The rest describes the latest attempt.
    inputs: Inputs | None = None
    hides_a_failure = False
    """Whether something failed inside it, so that even a result must be looked at."""
    shortens = False
    """Whether a person has allowed the model calls inside it to leave old messages out."""
    number = 0
    began = 0.0
    """When it began, which tells whether another call's fix came after its failure."""
    started_at: float | None = None
    """When it began on the engine's clock. None once its time has been counted as lost."""
    variant = ""
    """Tells an alternative or a changed input from the call as it was first made."""
    is_over = False
    """Whether the attempt has ended, so that a thread it left behind reports to it no more."""
    runs_once = False
    """Whether it is unsafe and no graph, so that a pause inside would make LangGraph repeat it."""
    is_cleared = False
    """Whether a person or `reconcile` allowed it, though the attempt before may have acted."""
    woken_for: str | None = None
    """The dependency that a worker woke it to probe. Steps inside pass that circuit too."""
    given_key: str | None = None
    """The idempotency key, once the step has asked for it."""
    borrowed_key: str | None = None
    """The idempotency key that `reconcile` is looking up."""
    _depth = 0
    _key: str | None = None
    _slot: str | None = None
    _inner_calls: Counter[str] | None = None

    def __init__(
        self, name: str, traits: Traits, parent: "Call | None", input: object = None
    ) -> None:
        self.name = name
        self.traits = traits
        self.parent = parent
        self.input = input
        if parent is not None:
            self._depth = parent._depth + 1
            if self._depth > LONGEST_CHAIN:
                self._forget_ended_callers()
        if traits.has_fixes:
            self.began = perf_counter()

    @property
    def effects(self) -> list[SideEffect]:
        """Return what the latest attempt has done."""
        reviews = vars(self).get("_notes", {}).get(REVIEWS, ())
        for look in tuple(reviews):
            with suppress(Exception):  # The effect then stays as it was reported.
                if look():
                    reviews.remove(look)
        return list(vars(self).get("_effects", ()))

    @property
    def notes(self) -> dict[Any, Any]:
        """Return where observers keep what they must remember during the attempt."""
        notes: dict[Any, Any] = vars(self).setdefault("_notes", {})
        return notes

    def add(self, effect: SideEffect) -> None:
        """Add to the attempt's effects. Any thread may."""
        vars(self).setdefault("_effects", {})[effect] = None

    def drop(self, effect: SideEffect) -> None:
        vars(self).get("_effects", {}).pop(effect, None)

    def begin(self, number: int, variant: str) -> None:
        """Start another attempt, from the input that the one before it was given."""
        self.number, self.variant, self.began = number, variant, perf_counter()
        vars(self).pop("_effects", None)
        vars(self).pop("_notes", None)
        self.restore_input()
        self.is_over = self.is_cleared = self.hides_a_failure = False
        self.woken_for = self._inner_calls = None

    def keep_inputs(self) -> Inputs:
        """Keep what the attempt is given."""
        earlier, self.inputs = self.inputs, Inputs(self, *self.given)
        if earlier is not None:
            self.inputs.follows(earlier)
        return self.inputs

    def note_changed_input(self) -> list[str]:
        """Note what the failed attempt has changed, and describe what cannot be put back."""
        if self.inputs is None and self.plain_state is not None:
            self.inputs = Inputs.from_copy(self, self.given[1], self.plain_state)
        keeps_text = GOT_A_TOKEN in self.notes
        return [] if self.inputs is None else self.inputs.note_changes(keeps_text=keeps_text)

    def restore_input(self) -> None:
        """Undo what the failed attempt has changed in the call's input."""
        if self.inputs is not None:
            self.changes_its_input |= self.inputs.restore()

    def place_in_batch(self, key: str, slot: str) -> None:
        """Set the call's keys by hand, since a batch's items start in no fixed order."""
        self._key, self._slot, self.asks_for_inner = key, slot, True

    @property
    def key(self) -> str:
        """Return a name that is the same for every repeat of this call with these arguments."""
        if self._key is None:
            self._key = self._within("key", f"{self.name}({data_digest(self.input)})")
        return self._key + self.variant

    @property
    def attempt_key(self) -> str:
        """Return a name that is new for each attempt, here or further out, and stable in a replay.

        It goes by the order of calls and not by their arguments, which a replay may compute anew.
        """
        if self._slot is None:
            self._slot = self._within("attempt_key", self.name)
        return f"{self._slot}@{self.number}"

    @property
    def idempotency_key(self) -> str:
        if self.borrowed_key is not None:
            return self.borrowed_key
        return str(uuid.uuid5(uuid.NAMESPACE_OID, self.key.encode(errors="replace").decode()))

    @property
    def step_name(self) -> str:
        return self.name.removesuffix(self.suffix)

    @property
    def can_be_undone(self) -> bool:
        """Return whether it has an undo, or the node or tool that calls it has one."""
        outer = self.parent if self.site is None and not self.suffix else None
        return self.has_undo or (outer is not None and outer.can_be_undone)

    @property
    def can_ask(self) -> bool:
        """Return whether this call, or one around it, can pause with a question."""
        return any(call.can_pause for call in self.lineage())

    @property
    def can_pause(self) -> bool:
        return self.site is not None and self.traits.pauses and self.site.can_pause

    @property
    def repeats_a_write(self) -> bool:
        """Return whether resuming it after a pause would send one of its writes again."""
        sent = (effect for effect in barring(self.effects, None) if effect.observed)
        return not self.traits.idempotent and any(not effect.in_saved_graph for effect in sent)

    def lineage(self) -> list["Call"]:
        """Return this call, then those around it."""
        calls = [self]
        while (parent := calls[-1].parent) is not None:
            calls.append(parent)
        return calls

    def count(self, label: str) -> int:
        """Count one more inner call with this label in this attempt, and return its number."""
        calls = self._inner_calls = self._inner_calls or Counter()
        calls[label] += 1
        return calls[label]

    @cached_property
    def place(self) -> str:
        """Return a name that tells it from other calls in its parent that start a graph."""
        return f"{self.name}#{self.parent.count(f'graph in {self.name}') if self.parent else 0}"

    @cached_property
    def graphs(self) -> InnerGraphs:
        return InnerGraphs()

    @cached_property
    def shared_losses(self) -> dict[str, list[float]]:
        """Return its entry of `State.lost`, with those of any calls that share its incident."""
        return {}

    def _forget_ended_callers(self) -> None:
        left = [self, *(call for call in self.lineage()[1:] if not call.is_over)]
        for call, parent in zip(left, [*left[1:], None], strict=True):
            call.parent = parent
        self._depth = len(left) - 1

    def _within(self, kind: Literal["key", "attempt_key"], label: str) -> str:
        """Name this call after the nearest thing around it: a guarded call or a graph's task."""
        if self.site is not None:
            return str(self.site.key)
        task, parent = self.traits.locate(), self.parent
        if parent is not None and (parent.site is None or task.scope in (None, parent.site.scope)):
            return f"{getattr(parent, kind)}/{label}#{parent.count(label)}"
        return f"{task.key}/{label}#{task.count(label)}" if task.key else uuid.uuid4().hex


def data_digest(input: object, *, without_ids: bool = False) -> str:
    """Return a hash of the data in `input`. Any other object counts only by its class's name."""

    def plain(value: Any) -> Any:
        if isinstance(value, bytes | date | Decimal | Enum | PurePath | uuid.UUID):
            return str(value)
        is_record = is_dataclass(value) or hasattr(type(value), "model_fields_set")
        if without_ids and is_record and hasattr(value, "content"):
            return vars(value) | {"id": None}  # LangGraph gives a message its id in place.
        return getattr(value, "__dict__", None) if is_record else type(value).__name__

    try:
        return short_id(json.dumps(input, default=plain, sort_keys=True), 26)
    except (TypeError, ValueError, RecursionError):
        return ""


running: ContextVar[Call | None] = ContextVar("recovery_call", default=None)
handed_over_by: ContextVar[tuple[Call, ...]] = ContextVar("recovery_callers", default=())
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
    if (call := running.get()) is None:
        raise LookupError(
            "current_attempt() works only inside a step, node or tool that is guarded."
        )
    call.given_key = call.idempotency_key
    return CurrentAttempt(call.name, call.number, call.given_key)
