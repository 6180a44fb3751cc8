"""Resume threads on a compiled graph in this process. `Target` describes the methods."""

import copy
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.pregel import Pregel
from langgraph.types import Command

from recovery_engine.core.lease import Busy, Lease
from recovery_engine.core.modes import Mode
from recovery_engine.core.services import call_hook, log
from recovery_engine.graph import own_config
from recovery_engine.graph.checkpointer import Delegating, Duties, is_async
from recovery_engine.graph.host import STOP_AT_ONCE
from recovery_engine.graph.internals import RunnableCallable
from recovery_engine.graph.internals.reading import seen_in
from recovery_engine.ledger.questions import Paused
from recovery_engine.ledger.runs import StoredRun
from recovery_engine.ledger.writes import BegunWrite
from recovery_engine.worker.ownership import guard_at, objection_to
from recovery_engine.worker.target import STEERING, CutOff, Guard, Objection, TaskState, ThreadState


@dataclass(frozen=True, slots=True)
class LocalGraph:
    graph: Any
    mode: Mode
    context: Any = None
    config: RunnableConfig | None = None
    context_for: Callable[[str], Any] | None = None
    on_chunk: Callable[[Any], None] | None = None
    """If given, the graph is streamed with `stream_options`, and a run has no output."""
    stream_options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.graph, Pregel):
            raise TypeError(
                f"Resuming needs a compiled graph, not {type(self.graph).__name__}. "
                "Pass what builder.compile(checkpointer=...) returns."
            )
        if not isinstance(self.graph.checkpointer, BaseCheckpointSaver):
            raise ValueError("This graph has no checkpointer, so it holds no paused threads.")
        if self.context_for is not None and not callable(self.context_for):
            raise TypeError(
                f"context_for must take a thread's id, not be {self.context_for!r:.40}."
            )
        if self.context_for is not None and self.context is not None:
            raise TypeError("Give context= for all the threads or context_for= for each, not both.")

    async def objection(self, paused: Paused, run: StoredRun) -> Objection | None:
        if paused.is_about_its_run:
            saved = await self._checkpoint(run)
            if saved and run.began_with_input and saved.checkpoint["id"] < run.since:
                saved = None  # That is an earlier turn's.
            if run.checkpoint_id and not await self._checkpoint(run, run.checkpoint_id):
                saved = None  # That is another thread of the same name.
        else:
            saved = await self._checkpoint(run, paused.origin.checkpoint_id)
        return objection_to(self.graph, paused, run, saved and saved.metadata)

    async def deleted(self, paused: Paused, run: StoredRun) -> bool:
        return False  # A checkpointer has no name, so only the process that asked can tell.

    def guard_at(self, namespace: str) -> Guard:
        return guard_at(self.graph, namespace)

    @property
    def lacks_context(self) -> bool:
        return self.context is None and self.context_for is None

    async def has_finished(self, run: StoredRun, write: BegunWrite) -> bool:
        namespace, checkpoint_id, task_id = write.task
        at = self._config(run.thread_id, checkpoint_ns=namespace, checkpoint_id=checkpoint_id)
        saved = await self._call(self.graph.checkpointer, "get_tuple", at)
        is_stored = await self._checkpoint(run, write.checkpoint_id) is not None
        return is_stored and task_id in seen_in(saved).finished

    async def noted_writes(self, run: StoredRun) -> Collection[str]:
        return seen_in(await self._checkpoint(run)).notes

    async def state(self, run: StoredRun) -> ThreadState:
        snapshot = await self._call(self.graph, "get_state", self._config(run.thread_id))
        before, after = self._breakpoints(run).values()
        held = False
        if after and snapshot.parent_config:
            parent = await self._call(self.graph, "get_state", snapshot.parent_config)
            held = any(after == "*" or task.name in after for task in parent.tasks)
        tasks = [
            TaskState(
                name=task.name,
                done=task.result is not None,
                failed=task.error is not None,
                interrupts={pause.id: pause.value for pause in task.interrupts},
                at_breakpoint=held or before == "*" or task.name in before,
            )
            for task in snapshot.tasks
        ]
        return ThreadState.of(snapshot.config["configurable"].get("checkpoint_id") or "", tasks)

    async def latest_checkpoint(self, thread_id: str) -> str:
        saved = await self._call(self.graph.checkpointer, "get_tuple", self._config(thread_id))
        return str(saved.checkpoint["id"]) if saved else ""

    async def steerings_since(self, thread_id: str, checkpoint_id: str) -> list[str]:
        config: RunnableConfig | None = self._config(thread_id)
        sources: list[str] = []
        while config and (saved := await self._call(self.graph.checkpointer, "get_tuple", config)):
            if saved.checkpoint["id"] <= checkpoint_id:
                return sources + ["fork"] * (saved.checkpoint["id"] < checkpoint_id)
            if (source := saved.metadata.get("source")) in STEERING:
                sources.append(source)
            config = saved.parent_config
        return sources

    async def run(
        self, run: StoredRun, answers: dict[str, Any], lease: Lease, stop: str | None
    ) -> Any:
        config = await self._config_like_the_askers(run)
        if stop is not None:
            config["configurable"][STOP_AT_ONCE] = stop
        needs_loop = run.is_async or self._has_async_nodes()
        saver = self.graph.checkpointer
        can_await = (needs_loop or self.mode.is_async) and await is_async(
            self.graph.checkpointer, self.mode
        )
        use_async = needs_loop or can_await
        failures: list[Exception] = []
        duties = Duties(
            on_threads=use_async and not can_await,
            before_write=lease.fence,
            on_fork=Busy,
            on_failure=failures.append,
        )
        graph = copy.copy(self.graph)
        graph.checkpointer = Delegating(saver, duties)
        input: Any = Command(resume=answers) if answers else None
        options = {
            **self._breakpoints(run),
            **self.stream_options,
            "context": await self._context(run),
            "durability": "sync",
        }
        go = partial(_arun if use_async else _run, graph, self.on_chunk, input, config)
        try:
            # A sync graph gets a thread of its own: its steps may need the loop's pool.
            return await self.mode.hook(partial(go, **options))
        except Exception:
            if failures:
                raise CutOff from failures[0]
            raise

    async def _config_like_the_askers(self, run: StoredRun) -> RunnableConfig:
        config, names = self._config(run.thread_id), run.own_config
        del config["configurable"]["checkpoint_ns"]
        if run.correlation_id:
            config["configurable"].setdefault("correlation_id", run.correlation_id)
        if run.recursion_limit:
            config.setdefault("recursion_limit", run.recursion_limit)
        if any(names.values()) and (saved := await self._checkpoint(run)):
            config = own_config.restored(config, names, saved.metadata)
        given = config["configurable"] | (self.graph.config or {}).get("configurable", {})
        for name in set(names.get("unsaved", ())) - given.keys():
            _warn_once_of(name)
        return config

    async def _checkpoint(self, run: StoredRun, id: str | None = None) -> Any:
        """Return that checkpoint of the run's thread, or its latest, or None if it is gone."""
        at = self._config(run.thread_id, **({"checkpoint_id": id} if id else {}))
        return await self._call(self.graph.checkpointer, "get_tuple", at)

    def _breakpoints(self, run: StoredRun) -> dict[str, Any]:
        """Return where to stop: as the run was told to, or else as the graph is compiled."""
        compiled = self.graph.interrupt_before_nodes, self.graph.interrupt_after_nodes
        names = "interrupt_before", "interrupt_after"
        return {n: run.breakpoints.get(n) or at for n, at in zip(names, compiled, strict=True)}

    async def _context(self, run: StoredRun) -> Any:
        if self.context_for is None:
            return self.context
        try:
            return await call_hook(self.mode, self.context_for, run.thread_id)
        except Exception as error:
            raise CutOff from error

    def _config(self, thread_id: str | None, **where: str) -> RunnableConfig:
        config = self.config or {}
        ours = {"thread_id": thread_id, "checkpoint_ns": "", **where}
        return {**config, "configurable": config.get("configurable", {}) | ours}

    async def _call(self, owner: Any, method: str, config: RunnableConfig) -> Any:
        use_async = self.mode.is_async and await is_async(self.graph.checkpointer, self.mode)
        return await self.mode.run(getattr(owner, f"a{method}" if use_async else method), config)

    def _has_async_nodes(self) -> bool:
        bound = (node.bound for node in self.graph.nodes.values())
        return any(isinstance(node, RunnableCallable) and node.func is None for node in bound)


@lru_cache
def _warn_once_of(name: str) -> None:
    log.warning(
        "A thread that ran with configurable[%r] is resumed without it, because LangGraph does "
        "not checkpoint it. Pass it in config= when you resume.",
        name,
    )


def _run(graph: Any, on_chunk: Any, *args: Any, **options: Any) -> Any:
    if on_chunk is None:
        return graph.invoke(*args, **options)
    for chunk in graph.stream(*args, **options):
        on_chunk(chunk)


async def _arun(graph: Any, on_chunk: Any, *args: Any, **options: Any) -> Any:
    if on_chunk is None:
        return await graph.ainvoke(*args, **options)
    async for chunk in graph.astream(*args, **options):
        on_chunk(chunk)
