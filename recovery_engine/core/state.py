"""All that a recovery must remember: counters and redacted plain data.

A paused thread holds this in its checkpoint, so later releases must read it. Add fields with
defaults; never rename one.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

CLASSIFY = "classify"
DONE = "done"

Row = dict[str, Any]
"""A row of the ledger, as plain data."""


@dataclass(kw_only=True)
class State:
    stage: str = CLASSIFY
    """What runs next: classify, a strategy's name, or done."""
    last_stage: str = CLASSIFY
    """The stage that ended the recovery."""
    incident: Row = field(default_factory=dict)
    attempt: Row = field(default_factory=lambda: {"number": 0})
    """The latest attempt."""

    # The latest failure. `Failed` describes these fields.
    diagnosis: dict[str, Any] = field(default_factory=dict)
    may_have_acted: bool = False
    remedies: dict[str, Any] = field(default_factory=dict)
    failed_alternative: str | None = None
    reached_dependency: bool = False
    inner: dict[str, Any] | None = None
    returned: bool = False
    discard: str | None = None
    discard_too: list[str] = field(default_factory=list)
    fixes_declined: bool = False
    effects: list[str] = field(default_factory=list)
    """What it was seen to do that bars a repeat, redacted."""
    doubt: str | None = None
    """The idempotency key of the call that may have acted."""
    unsure_of: list[str] = field(default_factory=list)
    """The findings of `reconcile` that would not settle that doubt."""
    looks: dict[str, Any] = field(default_factory=dict)
    """What `reconcile` has found out about it."""

    input_is_stored: bool = False
    """Whether the thread holds a copy of the input, because an attempt had changed it."""

    # Inner graphs.
    graphs: dict[str, dict[str, str]] = field(default_factory=dict)
    """For the step and each variant of it, the inner graphs that a retry resumes."""
    acted_in_graph: bool = False
    """Whether an unsafe call ran in one of those, so that nothing but a retry is safe."""
    wrote_in_graph: bool = False
    """Whether a write was sent from one of them."""
    wrote_with_key: bool = False
    """Whether a write went out with the call's idempotency key, which an alternative lacks."""

    # What has been tried.
    tried: list[str] = field(default_factory=list)
    """The strategies since the counters were last reset."""
    history: list[str] = field(default_factory=list)
    """The strategies since the start."""
    fixes_tried: list[str] = field(default_factory=list)
    fixes_shared: dict[str, int] = field(default_factory=dict)
    """For a fix that another call ran without helping this one: how widely to share it next."""
    alternatives_tried: list[str] = field(default_factory=list)
    held_back: list[str] = field(default_factory=list)
    """Those of them that were not called, because of their circuit or a stated wait."""
    elapsed: float = 0
    other_retries: int = 0
    """The retries that clients have made inside the attempts."""
    handed_over_for: str | None = None
    """The reason for which it would have asked, if the program's handler gets the failure."""

    # What it has cost. `core/losses.py` counts.
    lost: dict[str, list[float]] = field(default_factory=dict)
    """Tokens and seconds, by call, since several calls of a tool can share an incident."""
    tokens_in_graphs: int = 0
    """Those of the inner graphs' finished nodes, which are lost if no retry uses them."""

    # What the next attempt runs, and when.
    alternative: str | None = None
    changes: dict[str, Any] | None = None
    ordered: bool = False
    due: float = 0

    # The latest question.
    question: dict[str, Any] | None = None
    offered: str | None = None
    """The alternative that its option A names."""
    answer: dict[str, Any] | None = None
    answered_by: list[str] = field(default_factory=list)
    parking: dict[str, Any] = field(default_factory=dict)
    """If it is parked: its failed wakes that count, and its times."""
    longest_hold: float | None = None
    """For how long its stated wait may keep other parked threads from being woken."""
    not_to_wake: list[str] = field(default_factory=list)
    """The alternatives, and "" for the step, whose latest failure may do harm if it is repeated."""

    def restore(self, saved: Mapping[str, Any]) -> Self:
        """Take over the saved values of the fields that this class has."""
        vars(self).update({name: saved[name] for name in vars(self) if name in saved})
        return self

    def start_afresh(self) -> None:
        """Reset the counters, because an answer has ordered another try."""
        self.tried, self.fixes_tried, self.elapsed, self.alternative = [], [], 0, None
        self.fixes_shared, self.other_retries = {}, 0
