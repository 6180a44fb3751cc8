"""`engine.node`: guard a function, a Runnable or a compiled graph as a LangGraph node."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any, get_origin, get_type_hints

from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.config import get_config
from langgraph.types import Command

from recovery_engine.core.call import Call, running
from recovery_engine.core.guard import run_async, run_sync
from recovery_engine.core.modes import Async, Mode, Sync, complete, is_async_callable
from recovery_engine.core.options import Options
from recovery_engine.core.recovery import recover
from recovery_engine.core.results import FirstAttempt
from recovery_engine.graph.guards import source_of
from recovery_engine.graph.internals import RunnableCallable, Task, ambient
from recovery_engine.graph.new_turns import answer_dropped_calls
from recovery_engine.graph.services import GraphServices
from recovery_engine.graph.undo.host import UndoableHost
from recovery_engine.kinds.function import FunctionKind
from recovery_engine.kinds.model.in_nodes import listen_in_nodes
from recovery_engine.kinds.node import NodeKind, NodeStep

GUARD = "__recovery_step__"
"""The attribute that marks a guarded node, and holds its step."""


class Node(NodeStep):
    services: GraphServices

    def enter(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Call, bool]:
        """Return a new call, and whether its first attempt can take the healthy path."""
        task, outer = Task.current(), running.get()
        # Called by hand, from outside a graph or from inside another guard, it is a plain step.
        if task is None or (outer is not None and _runs_in(outer, task)):
            call = Call(self.name, self.traits, outer)
            given = args[:1] if isinstance(self.fn, Runnable) else args
            return call, self.take_on(call, given, self._not_injected(kwargs))
        name, is_pulled = task.node_and_if_pulled
        call = Call(self.given_name or name, self.traits, outer)
        call.site, call.is_node = task, True
        if is_pulled and len(args) == 1 and not kwargs:  # The usual node, which is spared a call.
            ready = self.take_on(call, args, kwargs, args[0])
        else:
            ready = self._take_on(call, args, kwargs)
            call.is_plain &= is_pulled or call.plain_state is None
        if task.checkpointer is None:
            # Nothing is replayed, so the order of calls does not matter and numbering can wait.
            task.unnumbered = True
            return call, ready
        task.number_call()
        self.services.moved_on.saw(task)
        fresh = not task.resuming and task.run.told_to_end_at is None
        fresh = fresh and not self.services.must_look_first(task)
        return call, ready and fresh and not (self.services.has_undo and task.run.brings_an_answer)

    def _take_on(self, call: Call, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
        if args and self.takes_state(args, kwargs):
            state = args[self.is_method]
            return self.take_on(call, (state,), {}, state)
        return self.take_on(call, args, self._not_injected(kwargs))

    def _not_injected(self, kwargs: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in kwargs.items() if name not in self.injected}

    async def recover(
        self, call: Call, mode: Mode, made: FirstAttempt | None, args: Any, kwargs: Any
    ) -> Any:
        if not isinstance(task := call.site, Task):
            if self.undo is not None:
                self.services.warn_once(
                    f"Nobody can order the undo of '{self.name}': it is called outside a graph, "
                    "or inside another guarded call. Add it with add_node."
                )
            return await recover(FunctionKind(self, call, mode, args, kwargs), made)
        run = partial(self._run_as_node, task, mode)
        kind = NodeKind(self, call, mode, args, kwargs, task.channels, run)
        return await UndoableHost(kind, source_of(self.fn)).recover(made)

    async def _run_as_node(self, task: Task, mode: Mode, fn: Any, state: Any) -> Any:
        """Call `fn` as LangGraph would, with the arguments that its signature asks for."""
        config = get_config()
        if self.is_graph:
            config = task.redacting_errors(config, self.services.summary)
        if isinstance(fn, Runnable):
            return await mode.run(fn.ainvoke if mode.is_async else fn.invoke, state, config)
        if mode.is_async and is_async_callable(fn):
            return await mode.run(RunnableCallable(None, fn, trace=False).ainvoke, state, config)
        return await mode.run(RunnableCallable(fn, trace=False).invoke, state, config)


def guard_node(services: GraphServices, fn: Any, options: Options) -> Any:
    """Guard a node. A function stays one, so that LangGraph reads its signature and type hints."""
    node, is_async = Node(services, fn, options), is_async_callable(fn)
    services.follow_runs()
    listen_in_nodes()
    answer_dropped_calls()
    if node.undo is not None:
        services.offers_undo(node)
    guarded: Any
    if isinstance(fn, Runnable):
        guarded = _guard_runnable(node, fn)
    else:
        guarded = wraps(fn, updated=())((_guard_async if is_async else _guard_sync)(node, fn))
        guarded.__name__ = node.name
        guarded.__annotations__ = hints = _type_hints(fn)
        node.ends_its_branch = Command in (hints.get("return"), get_origin(hints.get("return")))
    setattr(guarded, GUARD, node)
    return guarded


def _guard_sync(node: Node, fn: Callable[..., Any]) -> Callable[..., Any]:
    mode = Sync(node.services.clock)

    def guarded(*args: Any, **kwargs: Any) -> Any:
        (call, ready), made = node.enter(args, kwargs), None
        if ready:
            made = run_sync(node, node.tallies[call.name], call, fn, args, kwargs)
            if type(made) is not FirstAttempt:
                return made
        return complete(node.recover(call, mode, made, args, kwargs))

    return guarded


def _guard_async(node: Node, fn: Callable[..., Any]) -> Callable[..., Any]:
    async def guarded(*args: Any, **kwargs: Any) -> Any:
        (call, ready), made = node.enter(args, kwargs), None
        if ready:
            made = await run_async(node, node.tallies[call.name], call, fn, args, kwargs)
            if type(made) is not FirstAttempt:
                return made
        return await node.recover(call, Async(node.services.clock), made, args, kwargs)

    return guarded


def _guard_runnable(node: Node, runnable: Runnable[Any, Any]) -> RunnableCallable:
    run, arun = _guard_sync(node, runnable.invoke), _guard_async(node, runnable.ainvoke)

    def invoke(state: Any, config: RunnableConfig) -> Any:
        # LangGraph finds a subgraph, for drawing and `get_state`, only if this code names it.
        assert node.fn is runnable
        with ambient(config):
            return run(state, config)

    async def ainvoke(state: Any, config: RunnableConfig) -> Any:
        with ambient(config):
            return await arun(state, config)

    return RunnableCallable(invoke, ainvoke, name=node.name, trace=False)


def _runs_in(outer: Call, task: Task) -> bool:
    """Return whether `task` is the one in which the nearest guard above makes its attempt."""
    return task.scope == next((c.site.scope for c in outer.lineage() if c.site), None)


def _type_hints(fn: Any) -> dict[str, Any]:
    try:
        return get_type_hints(fn if hasattr(fn, "__code__") else fn.__call__, include_extras=True)
    except (NameError, TypeError, AttributeError):
        return dict(getattr(fn, "__annotations__", {}))
