"""All that a recovery must remember: counters and redacted plain data.

A paused thread holds this in its checkpoint, so later releases must read it. Add fields with
defaults; never rename one.
"""

from dataclasses import dataclass, field
from typing import Any

CLASSIFY = "classify"
DONE = "done"


@dataclass(kw_only=True)
class State:
    stage: str = CLASSIFY
    """What runs next: classify, a strategy's name, or done."""
    last_stage: str = CLASSIFY
    """The stage that ended the recovery, to run again if a crash loses its output."""
    incident: dict[str, Any] = field(default_factory=dict)
    """The incident's row in the ledger."""
    attempt: dict[str, Any] = field(default_factory=lambda: {"number": 0})
    """The latest attempt's row."""

    diagnosis: dict[str, Any] = field(default_factory=dict)
    """Of the latest failure, as are the next five."""
    may_have_acted: bool = False
    returned: bool = False
    reached_dependency: bool = False
    inner: dict[str, Any] | None = None
    fixes_declined: bool = False

    doubt: str | None = None
    """The idempotency key of the call that may have acted."""
    graphs: dict[str, dict[str, str]] = field(default_factory=dict)
    """For the step and each variant of it, the inner graphs that a retry resumes."""
    acted_in_graph: bool = False
    """Whether an unsafe call ran in one of those, so that nothing but a retry is safe."""

    unsure_of: list[str] = field(default_factory=list)
    """The findings of `reconcile` that would not settle this doubt."""
    looks: dict[str, Any] = field(default_factory=dict)
    """What `reconcile` has found out about the latest failure."""

    tried: list[str] = field(default_factory=list)
    """Strategies since the counters were last fresh."""
    history: list[str] = field(default_factory=list)
    """Strategies since the start."""
    fixes_tried: list[str] = field(default_factory=list)
    fixes_shared: dict[str, int] = field(default_factory=dict)
    """For a fix that another call ran: the closer company in which to try it again."""
    alternatives_tried: list[str] = field(default_factory=list)
    elapsed: float = 0

    alternative: str | None = None
    """With the next three: what the next attempt runs, and when."""
    changes: dict[str, Any] | None = None
    ordered: bool = False
    due: float = 0

    question: dict[str, Any] | None = None
    offered: str | None = None
    """The alternative that the question's option A names."""
    answer: dict[str, Any] | None = None
    answered_by: list[str] = field(default_factory=list)
    parking: dict[str, Any] = field(default_factory=dict)
    """Of the latest parked question: its failed wakes that count, and its times."""
    not_to_wake: list[str] = field(default_factory=list)
    """The alternatives, and "" for the step, whose latest failure may do harm if it is repeated."""

    def start_afresh(self) -> None:
        self.tried, self.fixes_tried, self.elapsed, self.alternative = [], [], 0, None
        self.fixes_shared = {}
