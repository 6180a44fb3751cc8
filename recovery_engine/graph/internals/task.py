"""A running LangGraph task, as the site of a guarded call."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NoReturn

from langchain_core.messages import RemoveMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config as ambient_config
from langgraph._internal._constants import (
    CONFIG_KEY_CALL,
    CONFIG_KEY_CHECKPOINTER,
    CONFIG_KEY_DURABILITY,
    CONFIG_KEY_NODE_ERROR,
    CONFIG_KEY_REPLAY_STATE,
    CONFIG_KEY_RESUME_MAP,
    CONFIG_KEY_RESUMING,
    CONFIG_KEY_RUNTIME,
    CONFIG_KEY_SCRATCHPAD,
    CONFIG_KEY_TASK_ID,
    ERROR,
    INTERRUPT,
    NO_WRITES,
    NULL_TASK_ID,
    PULL,
    RESUME,
)
from langgraph.errors import GraphDrained, GraphInterrupt
from langgraph.graph.message import push_message
from langgraph.types import Interrupt

from recovery_engine.core.clock import Clock
from recovery_engine.core.modes import Mode, Sync, complete, wait_until
from recovery_engine.core.site import CallSite
from recovery_engine.graph.checkpointer import Delegating, Duties, in_mode
from recovery_engine.graph.internals import intents, loops, saving
from recovery_engine.graph.internals.channels import Channels
from recovery_engine.graph.internals.run import RootLoop
from recovery_engine.protocol.effects import ANY_INPUT
from recovery_engine.protocol.end_users import from_end_user
from recovery_engine.protocol.questions import short_id

STREAM_EVENTS = "__recovery_stream_events"
"""In a run's `configurable`: its reader is the engine's own, and wants every event."""
_WAIT_FOR_WRITE = 2


def ambient_is(config: RunnableConfig) -> bool:
    return ambient_config.get() is config


@contextmanager
def ambient(config: RunnableConfig) -> Iterator[None]:
    """Make `config` the one that LangGraph and LangChain find when they are given none."""
    token = ambient_config.set(config)
    try:
        yield
    finally:
        ambient_config.reset(token)


class Task(CallSite):
    """A running LangGraph task. `call_id` tells apart several guarded calls in one task."""

    unnumbered = False
    purpose: Callable[[], str] | None = None
    """Says what the call does, for a `call_id` that a model makes up anew each time it is asked."""
    _erased = False

    def __init__(self, config: RunnableConfig, call_id: str = "") -> None:
        self.config = config
        self.conf = config["configurable"]
        self.call_id = call_id

    @staticmethod
    def current() -> "Task | None":
        if (config := ambient_config.get()) is None:
            return None
        # A router that `update_state` runs has a task's id too, and so may a copy of a config.
        is_running = CONFIG_KEY_CALL in config.get("configurable", ())
        return (
            Task(config) if is_running and "langgraph_node" in config.get("metadata", ()) else None
        )

    @property
    def key(self) -> str:
        if self.unnumbered:
            self.number_call()
        if self.checkpointer is None or self.can_pause:
            return f"{self.thread_id}/{self.namespace}/{self.call_id}"
        loop = loops.loop_of(self.conf)
        if self.purpose is None:
            return f"{self.thread_id}/{loops.lasting_name(loop, self.namespace)}/{self.call_id}"
        name = loops.lasting_name(loop, self.namespace, self.purpose(), self.call_id)
        return f"{self.thread_id}/{name}"

    @property
    def has_started_no_graph(self) -> bool:
        return getattr(self.conf[CONFIG_KEY_SCRATCHPAD].subgraph_counter, "_counter", 0) is None

    def number_call(self) -> None:
        """Tell a guarded node from those that this run of the task has called before it."""
        self.unnumbered, number = False, self.count("node")
        self.call_id = str(number) if number > 1 else ""

    @property
    def namespace(self) -> str:
        return str(self.conf["checkpoint_ns"])

    @property
    def scope(self) -> str:
        return str(self.config["metadata"]["langgraph_checkpoint_ns"])

    def count(self, label: str) -> int:
        # The counts must last for one run of the task. LangGraph makes this function anew for each
        # run, and it is the only such object that takes attributes.
        counts: dict[Any, int] = vars(self.conf[CONFIG_KEY_SCRATCHPAD].get_null_resume)
        run = self.conf[CONFIG_KEY_RUNTIME].execution_info
        key = self.conf["checkpoint_ns"], run and run.node_attempt, label
        counts[key] = number = counts.get(key, 0) + 1
        return number

    @property
    def node(self) -> str:
        return str(self.config["metadata"]["langgraph_node"])

    @property
    def node_and_if_pulled(self) -> tuple[str, bool]:
        """Return the node's name, and whether LangGraph has made its input for it alone.

        It has not for a `Send` or a `@task`, whose caller can give one object to several.
        """
        about = self.config["metadata"]
        return about["langgraph_node"], about["langgraph_path"][0] == PULL

    @property
    def thread_id(self) -> str | None:
        thread_id = self.conf.get("thread_id")
        return None if thread_id is None else str(thread_id)

    @property
    def checkpoint_id(self) -> str:
        """Return the checkpoint of the outermost graph that this task started from."""
        return str(self.conf["checkpoint_map"].get("", ""))

    @property
    def superstep(self) -> tuple[str, str]:
        """Return the namespace and checkpoint id of its own graph, which its siblings share."""
        run = self.conf[CONFIG_KEY_RUNTIME].execution_info
        return self.namespace.rpartition("|")[0], run.checkpoint_id

    @property
    def correlation_id(self) -> str | None:
        given = self.conf.get("correlation_id") or self.config["metadata"].get("correlation_id")
        return None if given is None else str(given)

    @property
    def metadata(self) -> dict[str, Any]:
        return self.config["metadata"]

    @property
    def checkpointer(self) -> Any:
        return self.conf.get(CONFIG_KEY_CHECKPOINTER) or None

    @property
    def can_pause(self) -> bool:
        if self.checkpointer is None:
            return False
        # A subgraph with `checkpointer=False` passes its parent's on, though it saves nothing.
        return loops.outermost_unsaved_graph(loops.loop_of(self.conf)) is None

    @property
    def run(self) -> RootLoop:
        return RootLoop(loops.loop_of(self.conf))

    @property
    def run_key(self) -> str:
        return self.run.key_on(self.thread_id)

    @property
    def path(self) -> list[str]:
        """Return the names of the nodes from the outermost graph down to this task."""
        return loops.node_names(self.scope)

    @property
    def is_a_tool_call(self) -> bool:
        return self.purpose is not None

    @property
    def was_sent(self) -> bool:
        return not self.node_and_if_pulled[1]

    def hashes(self, step: str) -> list[str]:
        if self.purpose is not None:
            return [self.purpose()]
        return [ANY_INPUT + short_id(step, 26)] if self.node_and_if_pulled[1] else []

    def saved_at(self) -> list[str]:
        for loop, task_id in saving.saved_tasks(self.conf):
            namespace = loop.config["configurable"].get("checkpoint_ns", "")
            return [namespace, loop.checkpoint["id"], task_id]
        return super().saved_at()

    def when_saved(self, tell: Callable[[], None]) -> None:
        saving.when_saved(self.conf, tell)

    @property
    def handles_an_error(self) -> bool:
        """Return whether this is a node's `error_handler`."""
        return CONFIG_KEY_NODE_ERROR in self.conf

    def is_resumed_by(self, outer_call: object) -> bool:
        return loops.is_resumed_by(loops.loop_of(self.conf), outer_call)

    def finish_check(self) -> Callable[[], bool]:
        # Work that a node left running in the background can outlive its task.
        writes = getattr(loops.scheduler(self.conf).args[0](), "writes", ())

        def has_finished() -> bool:
            written = {channel for channel, _ in list(writes)}
            return ERROR not in written and bool(written - {RESUME, INTERRUPT})

        return has_finished

    def end_if_draining(self) -> None:
        """Raise GraphDrained if the run was told to drain, and a later one can carry it on."""
        control = self.conf[CONFIG_KEY_RUNTIME].control
        if control and control.drain_requested and self.conf.get(CONFIG_KEY_DURABILITY) != "exit":
            raise GraphDrained(control.drain_reason or "shutdown")

    async def checkpoints_stored(self, mode: Mode) -> bool:
        """Wait for the checkpoints that `key` comes from. False if a kill can still lose one."""
        saving = (loop for loop in loops.outward(loops.loop_of(self.conf)) if loop.checkpointer)
        return all(
            [loop.durability != "exit" and await loops.stored(loop, mode) for loop in saving]
        )

    def had_begun(self, intent: str) -> bool:
        return intents.had_begun(loops.loop_of(self.conf), intent)

    async def note_begun(self, mode: Mode, intent: str, begun: bool) -> None:
        await intents.note(loops.loop_of(self.conf), mode, intent, begun)

    def note_write(self, note: str) -> None:
        if self.conf.get(CONFIG_KEY_DURABILITY) == "exit":
            return  # There is no checkpoint to hold it.
        mode, loop = Sync(Clock()), loops.loop_of(self.conf)
        complete(self.checkpoints_stored(mode))
        complete(intents.note_write(loop, mode, note))

    def check_storable(self, value: object) -> None:
        if self.checkpointer is not None:
            self.checkpointer.serde.dumps_typed(value)

    @property
    def resuming(self) -> bool:
        return bool(self.conf.get(CONFIG_KEY_RESUMING)) and self.can_pause

    @property
    def has_error_handler(self) -> bool:
        conf = self.conf
        for loop in loops.outward(loops.loop_of(conf)):
            node = loop.nodes.get(loops.scheduler(conf).args[0]().name)
            if getattr(node, "error_handler_node", None) and CONFIG_KEY_NODE_ERROR not in conf:
                return True
            conf = loop.config["configurable"]
        return False

    @property
    def has_interrupted(self) -> bool:
        return bool(self.conf[CONFIG_KEY_SCRATCHPAD].resume)

    @property
    def is_a_retry(self) -> bool:
        run = self.conf[CONFIG_KEY_RUNTIME].execution_info
        return bool(run and run.node_attempt > 1)

    @property
    def is_in_a_subgraph(self) -> bool:
        return bool(loops.loop_of(self.conf).is_nested)

    @property
    def streams_events(self) -> bool:
        return bool(self.conf.get(STREAM_EVENTS))

    @property
    def is_in_a_chat(self) -> bool:
        return self.run.has_key("messages") or self.channels.has("messages")

    def take_back(self, message_id: str) -> None:
        with ambient(self.config):
            push_message(RemoveMessage(id=message_id), state_key=None)

    def stream(self, event: Any) -> None:
        # The writer reads the namespace from the ambient config.
        with ambient(self.config):
            self.conf[CONFIG_KEY_RUNTIME].stream_writer(event)

    @contextmanager
    def for_item(self, name: str) -> Iterator[None]:
        # Subgraphs are numbered in the order of their calls, which differs from run to run.
        conf: dict[str, Any] = self.conf | {"checkpoint_ns": f"{self.namespace}-{name}"}
        conf[CONFIG_KEY_CHECKPOINTER] = conf[CONFIG_KEY_REPLAY_STATE] = None
        conf[CONFIG_KEY_RESUMING] = False
        counter = itertools.count().__next__
        conf[CONFIG_KEY_SCRATCHPAD] = replace(conf[CONFIG_KEY_SCRATCHPAD], subgraph_counter=counter)
        with ambient({**self.config, "configurable": conf}):
            yield

    @property
    def channels(self) -> Channels:
        return Channels(self.conf)

    def redacting_errors(
        self, config: RunnableConfig, summary: Callable[[Any], str]
    ) -> RunnableConfig:
        """Return a config under which a subgraph saves an error's summary, not its raw text."""
        conf = config["configurable"]
        if not (saver := conf.get(CONFIG_KEY_CHECKPOINTER)):
            return config
        duties = Duties(change_write=lambda to, what: summary(what) if to == ERROR else what)
        return {
            **config,
            "configurable": conf | {CONFIG_KEY_CHECKPOINTER: Delegating(saver, duties)},
        }

    def take_resume_value(self, *, is_a_choice: bool = True) -> Any:
        """Return what `Command(resume=)` brought for this task's interrupt, if anything.

        Unlike `interrupt()` this saves nothing, so a bad answer cannot stick. A choice in plain
        text that names no interrupt is marked, since a chat server may pass on what a user typed.
        """
        scratchpad = self.conf[CONFIG_KEY_SCRATCHPAD]
        if scratchpad.resume:
            return scratchpad.resume[-1]
        given = scratchpad.get_null_resume(True)
        return from_end_user(given) if is_a_choice and isinstance(given, str) else given

    @property
    def interrupt_id(self) -> str:
        return Interrupt.from_ns(None, self.namespace).id

    def resume_value_for(self, interrupt_id: str | None) -> Any:
        """Return what `Command(resume=)` brought for another task's interrupt, if anything."""
        return (self.conf.get(CONFIG_KEY_RESUME_MAP) or {}).get(interrupt_id)

    def interrupt(self, value: Any, id: str | None = None) -> NoReturn:
        raise GraphInterrupt((Interrupt(value, id or self.interrupt_id),))

    def stand_by(self) -> NoReturn:
        """End this task with no output and no question. An error would cancel the others."""
        raise GraphInterrupt(())

    async def forget_bare_resume(self, mode: Mode) -> None:
        """Erase a resume value that came with no id, or each later run would apply it again."""
        if self._erased or self.conf[CONFIG_KEY_SCRATCHPAD].get_null_resume(False) is None:
            return
        if self.conf.get(CONFIG_KEY_DURABILITY) == "exit":
            return
        # LangGraph saves it in the background, and erasing it before that would do nothing.
        root = {"checkpoint_ns": "", "checkpoint_id": self.checkpoint_id}

        async def is_saved() -> bool:
            return _holds_bare_resume(await self._saved(mode, **root))

        await wait_until(mode, is_saved, _WAIT_FOR_WRITE)
        erased = [(RESUME, None)]
        await in_mode(
            mode, self.checkpointer, "put_writes", self.address(**root), erased, NULL_TASK_ID
        )
        self._erased = True

    async def step_writes(self, mode: Mode) -> list[Any]:
        """Return what this task and its siblings have written, as (writer, channel, value)."""
        namespace, checkpoint_id = self.superstep
        saved = await self._saved(mode, checkpoint_ns=namespace, checkpoint_id=checkpoint_id)
        return list(saved.pending_writes or ()) if saved else []

    async def update_state(self, mode: Mode, channel: str, value: Any) -> None:
        """Write as `Command(update=)` does, which alone outlasts a step that never finishes."""
        written = await self.step_writes(mode)
        # A saver numbers writes by position, and keeps the first that it got for each number.
        writes = [w[1:] for w in written if w[0] == NULL_TASK_ID and w[1] != RESUME]
        namespace, checkpoint_id = self.superstep
        address = self.address(checkpoint_ns=namespace, checkpoint_id=checkpoint_id)
        writes.append((channel, value))
        await in_mode(mode, self.checkpointer, "put_writes", address, writes, NULL_TASK_ID)

    async def end_branch(self, mode: Mode) -> NoReturn:
        """Leave the outermost graph's task as finished with no output, so no edge leads on."""
        *inner, _ = loops.outward(loops.loop_of(self.conf))
        task_id = (inner[-1].config["configurable"] if inner else self.conf)[CONFIG_KEY_TASK_ID]
        root = self.address(checkpoint_ns="", checkpoint_id=self.checkpoint_id)
        await in_mode(mode, self.checkpointer, "put_writes", root, [(NO_WRITES, None)], task_id)
        raise GraphInterrupt(())

    @property
    def private_namespace(self) -> str:
        return f"{self.namespace}|{loops.PRIVATE}{self.call_id.replace('|', '_')}"

    def address(self, **where: str | None) -> RunnableConfig:
        return {"configurable": self.conf | {"thread_id": self.thread_id} | where}

    async def _saved(self, mode: Mode, **where: str) -> Any:
        return await in_mode(mode, self.checkpointer, "get_tuple", self.address(**where))


def _holds_bare_resume(saved: Any) -> bool:
    writes = saved.pending_writes if saved else ()
    return any(write[:2] == (NULL_TASK_ID, RESUME) and write[2] is not None for write in writes)
