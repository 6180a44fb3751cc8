"""The place where a call runs."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from recovery_engine.core.modes import Mode


class CallSite:
    """A place outside any graph. The graph layer's `Task` is the same for a LangGraph task."""

    def __init__(self, thread_id: str | None = None, correlation_id: str | None = None) -> None:
        self._thread_id, self._correlation_id = thread_id, correlation_id

    @property
    def key(self) -> str | None:
        """Return a name for the call that stays the same after a resume or a restart."""
        return None

    @property
    def scope(self) -> str | None:
        """Return a name that is shared by everything one run of a node calls directly."""
        return None

    @property
    def resuming(self) -> bool:
        """Return whether this run continues an earlier one, in which the call may have started."""
        return False

    def count(self, label: str) -> int:
        """Count one more call with this label in this run of the task, and return its number."""
        return 1

    @property
    def thread_id(self) -> str | None:
        return self._thread_id

    @property
    def correlation_id(self) -> str | None:
        return self._correlation_id

    @property
    def metadata(self) -> dict[str, Any]:
        """Return the metadata of the run's config."""
        return {}

    @property
    def can_pause(self) -> bool:
        return False

    @property
    def checkpoint_id(self) -> str:
        """Return the checkpoint of the outermost graph that the call started from."""
        return ""

    @property
    def run_key(self) -> str | None:
        """Return a name for all that a thread does from one input to the next, through pauses."""
        return None

    def is_resumed_by(self, outer_call: object) -> bool:
        """Return whether a retry of that call resumes this graph, and does not start it again."""
        return False

    def finish_check(self) -> Callable[[], bool]:
        """Return a function that tells, later on, whether this task has finished successfully."""
        return bool

    @property
    def has_error_handler(self) -> bool:
        """Return whether an error that leaves this task goes to a handler of the program's."""
        return False

    @property
    def interrupt_id(self) -> str:
        """Return the id of the task's own `interrupt()`."""
        return ""

    @property
    def has_interrupted(self) -> bool:
        """Return whether the task's own `interrupt()` has been answered."""
        return False

    @property
    def is_a_retry(self) -> bool:
        """Return whether the graph's own retry policy is running this task again."""
        return False

    def had_begun(self, intent: str) -> bool:
        """Return whether the thread says that an earlier run began this unsafe attempt."""
        return False

    async def note_begun(self, mode: Mode, intent: str, begun: bool) -> None:
        """Store in the thread that an unsafe attempt begins, or that it may be made again."""

    def note_write(self, note: str) -> None:
        """Store in the thread a write's record that the ledger has not taken. It blocks."""

    @property
    def path(self) -> list[str]:
        """Return the names of the nodes from the outermost graph down to this place."""
        return []

    @property
    def is_a_tool_call(self) -> bool:
        return False

    @property
    def was_sent(self) -> bool:
        """Return whether its input was made for it by a `Send` or a `@task`, and is no state."""
        return False

    def hashes(self, step: str) -> list[str]:
        """Return hashes by which a call from another checkpoint is known to be this one again."""
        return []

    def saved_at(self) -> list[str]:
        """Return the namespace and checkpoint at which a replay finds this task, and its id."""
        return ["", "", ""]

    def when_saved(self, tell: Callable[[], None]) -> None:
        """Call `tell`, on any thread, once the checkpointer has this task's result or pause."""

    def check_storable(self, value: object) -> None:
        """Raise if the checkpointer could not save this value."""

    @property
    def is_in_a_chat(self) -> bool:
        """Return whether its graph, or the outermost one, has `messages` in its state."""
        return False

    @property
    def streams_events(self) -> bool:
        """Return whether the reader of the run's stream has asked for every event."""
        return False

    def take_back(self, message_id: str) -> None:
        """Tell whoever reads the run's messages to drop this one."""

    def stream(self, event: dict[str, Any]) -> None:
        """Send an event to whoever reads the run's stream."""

    def for_item(self, name: str) -> AbstractContextManager[None]:
        """Run one item of a batch, so that the graphs it calls share nothing with another's."""
        return nullcontext()
