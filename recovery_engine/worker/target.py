"""What resuming needs to know about a graph, wherever that graph runs."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, Self

from recovery_engine.core.lease import Lease
from recovery_engine.ledger.questions import Paused
from recovery_engine.ledger.runs import StoredRun
from recovery_engine.ledger.writes import BegunWrite

STEERING = ("input", "update", "fork")
"""The sources of the checkpoints that a caller makes, rather than a running graph."""

Guard = Literal["there", "gone", "around", "unseen"]
"""Whether the node that asked is guarded now. "there": it is. "around": only a node that contains
it is. "gone": neither is. "unseen": a function or a tool hides the node, and none around it is."""


class CutOff(Exception):
    """The checkpointer or the server failed, not the graph. The cause says how."""


@dataclass(frozen=True, slots=True)
class Objection:
    """Why a target does not take a thread."""

    why: str
    is_sure: bool = False
    """False if the thread may simply be another graph's."""


@dataclass(frozen=True, slots=True, kw_only=True)
class TaskState:
    name: str
    done: bool
    failed: bool
    interrupts: Mapping[str, Any]
    """Their values, by id."""
    at_breakpoint: bool


@dataclass(frozen=True, slots=True)
class ThreadState:
    """A thread at its latest checkpoint."""

    checkpoint_id: str = ""
    interrupts: dict[str, str] = field(default_factory=dict)
    """Interrupt ids by question id."""
    finished: bool = False
    at_rest: bool = False
    """Finished, or waiting at interrupts or a breakpoint and for nothing else."""
    unsettled: bool = False
    """A task has neither a result, an interrupt nor an error: it is running, or was killed."""
    at_breakpoint: bool = False
    failed: bool = False
    unfinished: frozenset[str] = frozenset()
    """The nodes of the tasks that failed or were killed, which any run starts again."""
    running: bool | None = None
    """Whether a run has the thread now. Only a server knows."""

    @classmethod
    def of(
        cls, checkpoint_id: str, tasks: Sequence[TaskState], running: bool | None = None
    ) -> Self:
        """Sum up the tasks of a thread's latest checkpoint."""
        left = [task for task in tasks if not task.done]
        return cls(
            checkpoint_id=checkpoint_id,
            interrupts={
                value["id"]: id
                for task in left
                for id, value in task.interrupts.items()
                if isinstance(value, dict) and {"id", "incident_id", "options"} <= value.keys()
            },
            finished=not tasks,
            at_rest=not tasks
            or any(task.at_breakpoint for task in left)
            or (bool(left) and all(task.interrupts for task in left)),
            unsettled=any(not (task.interrupts or task.failed) for task in left),
            at_breakpoint=any(task.at_breakpoint for task in left),
            failed=any(task.failed for task in left),
            unfinished=frozenset(task.name for task in left if not task.interrupts),
            running=running,
        )


class Target(Protocol):
    """A graph that threads can be resumed on."""

    async def objection(self, paused: Paused, run: StoredRun) -> Objection | None:
        """Return None if this graph asked the question, and else why it seems not to have."""

    async def deleted(self, paused: Paused, run: StoredRun) -> bool:
        """Return whether the thread was certainly here, and is gone."""

    def guard_at(self, namespace: str) -> Guard: ...

    @property
    def lacks_context(self) -> bool: ...

    async def state(self, run: StoredRun) -> ThreadState:
        """Return how the run's thread stands."""

    async def has_finished(self, run: StoredRun, write: BegunWrite) -> bool:
        """Return whether the result of the task that began this write is saved."""

    async def noted_writes(self, run: StoredRun) -> Collection[str]:
        """Return `SeenCheckpoint.notes` for the latest checkpoint of the run's thread."""

    async def latest_checkpoint(self, thread_id: str) -> str:
        """Return `state().checkpoint_id`, at less cost if possible. Ids sort by time."""

    async def steerings_since(self, thread_id: str, checkpoint_id: str) -> list[str]:
        """Return the sources in `STEERING` of the checkpoints that came after that one."""

    async def run(
        self, run: StoredRun, answers: dict[str, Any], lease: Lease, stop: str | None
    ) -> Any:
        """Run the thread on, with `answers` by interrupt id if there are any.

        With `stop`, a guard that has no question of its own raises Stopped and runs nothing.
        """
