"""One run of a thread, as its outermost loop shows it."""

import uuid
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AsyncExitStack, ExitStack
from typing import Any, TypeVar

from langgraph._internal._constants import (
    CONFIG_KEY_RESUME_MAP,
    CONFIG_KEY_RUNTIME,
    INTERRUPT,
    NULL_TASK_ID,
    TASKS,
)
from langgraph.constants import END, START
from langgraph.types import Command

from recovery_engine.graph.internals import streams
from recovery_engine.graph.internals.channels import value_in
from recovery_engine.graph.internals.loops import is_async, outward
from recovery_engine.graph.internals.reading import seen_in
from recovery_engine.protocol.questions import short_id

T = TypeVar("T")


class RootLoop:
    """One `invoke` or `stream` of a thread: the loop of the outermost graph."""

    def __init__(self, loop: Any) -> None:
        *_, self._loop = outward(loop)

    def shared(self, kind: type[T]) -> T:
        """Return the run's one object of this class, which all of its tasks share."""
        made: dict[type, Any] = vars(self._loop).setdefault("recovery_shared", {})
        found: T = made.get(kind) or made.setdefault(kind, kind())
        return found

    @property
    def run_key(self) -> str:
        return self.key_on(self.config["configurable"].get("thread_id"))

    def key_on(self, thread_id: object) -> str:
        """Return a name that is new for each input to the thread, and kept through pauses."""
        return short_id(f"{thread_id}/{self._input_version}", 26)

    @property
    def _input_version(self) -> str:
        if self._loop.checkpointer is None:
            return str(vars(self._loop).setdefault("recovery_input", uuid.uuid4().hex))
        # The functional API has no start node, and only one step.
        checkpoint = self._loop.checkpoint
        return str(
            (checkpoint["versions_seen"].get(START) or checkpoint["channel_versions"]).get(START)
        )

    def had_finished(self, saved: Any) -> bool:
        """Return whether the step that wrote this checkpoint left nothing to run."""
        updated = saved.checkpoint.get("updated_channels")
        if updated is None or saved.metadata.get("source") != "loop":
            return False
        return not any(name == TASKS or name in self._loop.trigger_to_nodes for name in updated)

    def nodes_at(self, path: Sequence[str]) -> list[tuple[Any, Any]]:
        """Return the Runnable and input class of the node there, if LangGraph can see it."""
        graphs, nodes = [self._loop], []
        for name in path:
            nodes = [each.nodes[name] for each in graphs if name in getattr(each, "nodes", ())]
            graphs = [inner for node in nodes for inner in node.subgraphs]
        return [(node.bound, getattr(node.mapper, "args", [None])[0]) for node in nodes]

    @property
    def nodes(self) -> Mapping[str, Any]:
        nodes: Mapping[str, Any] = self._loop.nodes
        return nodes

    @property
    def is_async(self) -> bool:
        return is_async(self._loop)

    @property
    def has_context(self) -> bool:
        return self.config["configurable"][CONFIG_KEY_RUNTIME].context is not None

    @property
    def brings_input(self) -> bool:
        """Return whether it starts the graph anew, and so drops any step that is unfinished."""
        return not (self._loop.input is None or isinstance(self._loop.input, Command))

    @property
    def status(self) -> str:
        """Return LangGraph's word for how it stands. It is "input" until it has read its input."""
        return str(getattr(self._loop, "status", "input"))

    @property
    def is_stored(self) -> bool:
        """Return whether the checkpointer has the checkpoint that it is at, as it ends."""
        if self.status == "input" or not self.is_saved:
            return False
        saving = self._loop._put_checkpoint_fut
        return not hasattr(saving, "done") or (
            saving.done() and not saving.cancelled() and saving.exception() is None
        )

    @property
    def is_at_rest(self) -> bool:
        return self.status != "input" and hasattr(self._loop, "tasks") and self.has_paused

    @property
    def is_saved(self) -> bool:
        return self._loop.checkpointer is not None

    @property
    def config(self) -> Mapping[str, Any]:
        config: Mapping[str, Any] = self._loop.config
        return config

    @property
    def checkpointer(self) -> Any:
        return self._loop.checkpointer

    @property
    def thread_id(self) -> str:
        return str(self.config["configurable"].get("thread_id"))

    @property
    def latest_address(self) -> Any:
        """Return the config that finds its thread's latest checkpoint."""
        where = {"thread_id": self.thread_id, "checkpoint_ns": "", "checkpoint_id": None}
        return {"configurable": self.config["configurable"] | where}

    @property
    def on_a_server(self) -> bool:
        server = self.config["configurable"][CONFIG_KEY_RUNTIME].server_info
        return bool(server and server.assistant_id)

    @property
    def pauses(self) -> dict[str, Any]:
        """Return the value of each interrupt at its checkpoint, by id."""
        return {one.id: one.value for one in _interrupts(self._loop.checkpoint_pending_writes)}

    @property
    def answered_ids(self) -> Collection[str] | None:
        """Return the interrupts that its answer names, or None for an answer with no id."""
        ids: Collection[str] | None = self.config["configurable"].get(CONFIG_KEY_RESUME_MAP)
        return ids

    def catch_up(self, writes: Iterable[tuple[str, str, Any]]) -> None:
        """Take what tasks have saved at its checkpoint by now. No task may have started."""
        own = [write for write in self._loop.checkpoint_pending_writes if write[0] == NULL_TASK_ID]
        saved = [(str(by), to, what) for by, to, what in writes if str(by) != NULL_TASK_ID]
        self._loop.checkpoint_pending_writes = saved + own

    @property
    def brings_an_answer(self) -> bool:
        return isinstance(self._loop.input, Command) and self._loop.input.resume is not None

    @property
    def plain_answer(self) -> Any:
        """Return the text or content blocks in its input, if that is just `Command(resume=)`."""
        given = self._loop.input
        match (
            given.resume
            if isinstance(given, Command) and not (given.update or given.goto)
            else None
        ):
            case str() | [{"type": "text" | "image" | "image_url" | "file" | "audio"}, *_] as said:
                return said
        return None

    @property
    def asked_for(self) -> str | None:
        """Return the checkpoint that its config names."""
        return self._loop.checkpoint_config["configurable"].get("checkpoint_id") or None

    def is_one_of(self, loops: Iterable[object]) -> bool:
        return any(each is self._loop for each in loops)

    def has_key(self, key: str) -> bool:
        return key in self._loop.specs

    def value_of(self, key: str) -> Any:
        """Return the value of this key of its graph's state, or None if it has none."""
        return value_in(self._loop.channels.get(key))

    def takes(self, key: str) -> bool:
        """Return whether its graph's input may set this key of the state."""
        schema = getattr(self._loop.specs.get(START), "typ", None)
        named = (getattr(each, "__annotations__", ()) for each in getattr(schema, "__mro__", ()))
        return self.has_key(key) and any(key in names for names in named)

    def merges(self, key: str) -> bool:
        return merges(self._loop.specs[key])

    @property
    def breakpoints(self) -> dict[str, Any]:
        """Return its `interrupt_before` and `interrupt_after`, where they are set."""
        named = {
            name: getattr(self._loop, name) for name in ("interrupt_before", "interrupt_after")
        }
        return {name: at if at == "*" else list(at) for name, at in named.items() if at}

    @property
    def steers(self) -> bool:
        """Return whether its input is a `Command` that changes the thread and answers nothing."""
        given = self._loop.input
        return isinstance(given, Command) and given.resume is None

    @property
    def first_checkpoint(self) -> str:
        """Return the checkpoint that it started from, or on a new thread the first that it made."""
        start = self._loop._initial_checkpoint_config["configurable"]
        return str(start["checkpoint_id"]) if self._loop._has_persisted_parent else self.is_at

    @staticmethod
    def waiting_in(saved: Any) -> dict[str, Any]:
        """Return, by id, the values of the interrupts that a stored checkpoint's tasks wait at."""
        written, done = saved.pending_writes or (), seen_in(saved).finished
        return {
            one.id: one.value for one in _interrupts(w for w in written if str(w[0]) not in done)
        }

    def start_with(self, input: Any) -> None:
        """Replace its input. It must not have read its thread yet."""
        self._loop.input = input

    def filter_streams(self, owner: object, error: streams.Change, output: streams.Change) -> None:
        streams.filter_streams(self._loop, owner, error, output)

    @property
    def brings_an_update(self) -> bool:
        return isinstance(self._loop.input, Command) and bool(self._loop.input.update)

    @property
    def told_to_end_at(self) -> str | None:
        """Return the checkpoint that it started from, if its input is just `Command(goto=END)`."""
        given = self._loop.input
        if not isinstance(given, Command) or given.resume is not None or given.update:
            return None
        start = self._loop._initial_checkpoint_config["configurable"]
        return start.get("checkpoint_id") if given.goto in (END, [END], (END,)) else None

    @property
    def started_from(self) -> str | None:
        """Return the thread's latest checkpoint at the start, or None if it was not loaded."""
        if not (self._loop._loaded_latest and self._loop._has_persisted_parent):
            return None
        return str(self._loop._initial_checkpoint_config["configurable"]["checkpoint_id"])

    @property
    def is_at(self) -> str:
        return str(self._loop.checkpoint["id"])

    @property
    def has_paused(self) -> bool:
        """Return whether it can only end now, though nobody may read its stream to the end."""
        loop, written = self._loop, self._loop._written_task_ids
        asked = any(
            by in written and to == INTERRUPT for by, to, _ in loop.checkpoint_pending_writes
        )
        return asked and all(t.writes or t.id in written for t in list(loop.tasks.values()))

    def at_exit(self, sync: Callable[[], None], on_loop: Callable[[], Awaitable[None]]) -> None:
        """Call one of these when the run is over and all that it wrote is saved."""
        inner = self._loop.stack
        if isinstance(inner, AsyncExitStack):
            outer: Any = AsyncExitStack()
            outer.push_async_callback(on_loop)
            outer.push_async_exit(inner)
        else:
            outer = ExitStack()
            outer.callback(sync)
            outer.push(inner)
        self._loop.stack = outer


def merges(channel: Any) -> bool:
    """Return whether a channel adds an update to its value, and does not replace that."""
    return hasattr(channel, "operator") or hasattr(channel, "reducer")


def _interrupts(writes: Iterable[tuple[str, str, Any]]) -> list[Any]:
    raised = (what for _, to, what in writes if to == INTERRUPT)
    return [one for each in raised for one in (each if isinstance(each, Sequence) else [each])]
