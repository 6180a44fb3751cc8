"""`engine.node`: guard a function, a Runnable or a compiled graph as a LangGraph node."""

import asyncio
import dataclasses
import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from types import MethodType
from typing import Any, Literal, get_origin, get_type_hints

from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.types import Command
from pydantic import BaseModel

from recovery_engine.core import driver
from recovery_engine.core.attempt import Returned
from recovery_engine.core.call import Call
from recovery_engine.core.frame import Frame, data_digest, running
from recovery_engine.core.modes import Async, Mode, Sync, complete, is_async_callable
from recovery_engine.core.options import Options
from recovery_engine.core.services import Services
from recovery_engine.core.step import Step
from recovery_engine.diagnosis import Failure
from recovery_engine.graph import recovery_graph
from recovery_engine.graph.internals import RunnableCallable, Task, ambient
from recovery_engine.graph.services import GraphServices
from recovery_engine.graph.task_call import TaskCall, options_for_a_model
from recovery_engine.graph.undo.values import copy_of
from recovery_engine.ledger.doubts import ANY_INPUT
from recovery_engine.protocol.errors import InvalidAnswer
from recovery_engine.protocol.questions import Answer, Option, short_id
from recovery_engine.protocol.state_keys import input_keys, type_text

GUARD = "__recovery_step__"
"""The attribute that marks a guarded node, and holds its step."""


class Node(Step):
    services: GraphServices
    injected = frozenset({"config", "runtime", "store", "writer", "previous", "error"})
    ends_its_branch = False
    """Whether it routes only by Command, so that a skip with no Command leads nowhere."""

    def __init__(self, services: GraphServices, fn: Any, options: Options, is_model: bool) -> None:
        super().__init__(services, fn, options)
        self.is_model = is_model
        """Whether it is the model node of an agent, whose router needs a reply to go on."""
        self.is_method = inspect.isfunction(fn) and _first_parameter(fn) in ("self", "cls")
        """Whether it was guarded in a class's body, so that the state is its second argument."""
        if self.undo is not None:
            services.offers_undo(self)

    def enter(self) -> tuple[Frame, bool]:
        """A frame for a call, and whether its first attempt can take the short path."""
        task, outer = Task.current(), running.get()
        # Called by hand, from outside a graph or from inside another guard, it is a plain step.
        if task is None or (outer is not None and _runs_in(outer, task)):
            frame = Frame(self.name, outer, self.idempotent)
            frame.locate = self.services.locate
            return frame, self.simple and self.dependency.calm
        frame = Frame(self.given_name or task.node, outer, self.idempotent)
        frame.site = task
        if task.checkpointer is None:
            # Nothing is replayed, so the order of calls does not matter and numbering can wait.
            task.unnumbered = True
            return frame, self.simple and self.dependency.calm
        task.number_call()
        self.services.moved_on.saw(task)
        fresh = not task.resuming and task.run.told_to_end_at is None
        fresh = fresh and not (self.services.has_undo and task.run.brings_an_answer)
        return frame, self.simple and self.dependency.calm and fresh

    async def recover(
        self, frame: Frame, mode: Mode, error: Exception | None, args: Any, kwargs: Any
    ) -> Any:
        if frame.site is None:
            if self.undo is not None:
                self.services.warn_once(
                    f"Nobody can order the undo of '{self.name}': it is called outside a graph, "
                    "or inside another guarded call. Add it with add_node."
                )
            return await driver.recover(_CallByHand(self, frame, mode, args, kwargs), error)
        call = NodeCall(self, frame, mode, args, kwargs)
        if call.site.has_retry_policy:
            warn_of_retry_policy(self.services, call.site.node)
        return await recovery_graph.recover(call, error)


class NodeCall(TaskCall):
    step: Node
    _as_given: Any = None
    """For its undo: the state before the node could change it in place."""

    def __init__(self, step: Node, frame: Frame, mode: Mode, args: Any, kwargs: Any) -> None:
        super().__init__(step, frame, mode, args, kwargs)
        self.takes_state = isinstance(step.fn, Runnable) or (
            len(args) == 1 + step.is_method and kwargs.keys() <= step.injected
        )
        """False for a `@task` of the functional API, which takes any arguments."""
        if self.takes_state and step.is_method:
            self.input = args[1]

    async def invoke(self, fn: Any, changes: Mapping[str, Any] | None) -> Any:
        with self.configured() as config:
            if not self.takes_state:
                if "config" in self.kwargs:
                    self.kwargs["config"] = config
                return await super().invoke(fn, changes)
            if self.step.is_graph:
                diagnose = self.services.diagnose
                config = self.site.redacting_errors(config, lambda error: diagnose(error).summary)
            state = self._changed(changes) if changes else self.input
            if self.step.undo is not None and fn is self.step.fn:
                self._as_given = copy_of(state)
            return await self.mode.run(_node_runner(self._bound(fn), self.mode), state, config)

    def can_cancel(self, fn: Any) -> bool:
        return isinstance(fn, Runnable) or super().can_cancel(fn)

    def vet(self, answer: Answer) -> None:
        if answer.value is None or not self.takes_state:
            return super().vet(answer)
        try:
            if answer.choice == "alternative":
                self._changed(answer.value)
            elif self.result_kind == "object":
                self._try_as_update(answer.value)
        except Exception as error:
            why = self.services.diagnose(error).summary
            raise InvalidAnswer(f"The value does not fit the graph's state: {why}") from None

    def as_undo_takes_it(self, outcome: Returned) -> tuple[Any, Any]:
        update = outcome.signal.args[0] if outcome.signal else outcome.value
        input = self.input if self.takes_state or len(self.args) == 1 else self.args
        if self._as_given is not None:
            input = self._as_given
        elif self.state.changes and self.takes_state:
            input = self._changed(self.state.changes)
        return input, update.update if isinstance(update, Command) else update

    def likenesses(self) -> list[str]:
        """A new turn changes the state, so a node's doubt holds for any input until it is seen."""
        if not self.takes_state:
            return super().likenesses()
        name = f"{self.frame.name}{self.frame.variant}"
        exact = short_id(f"{name}({data_digest(self.input)})", 26)
        return (
            [exact, ANY_INPUT + short_id(name, 26)] if self.site.channels.take_updates else [exact]
        )

    def _bound(self, fn: Any) -> Any:
        """A method's alternatives and look-up are called like it, with its object first."""
        is_method = self.step.is_method and not isinstance(fn, Runnable)
        return MethodType(fn, self.args[0]) if is_method else fn

    def _changed(self, changes: Mapping[str, Any]) -> Any:
        """The one argument of a `@task` is no state, so it can also be replaced by its name."""
        if not (isinstance(self.step.fn, Runnable) or self.result_kind == "object"):
            name = _first_parameter(self._bound(self.step.fn))
            if changes.keys() == {name}:
                return changes[name]
            if not _has_keys(self.input):
                raise Failure(f"its one argument is '{name}'")
        return _merged(self.input, changes)

    def _try_as_update(self, update: Mapping[str, Any]) -> None:
        """LangGraph drops an unknown key silently, and a reducer's error blocks the thread."""
        for name, value in update.items():
            if not self.site.channels.has(name):
                raise Failure(f"it has no key '{name}'")
            self.site.channels.try_update(name, value)

    @property
    def result_kind(self) -> Literal["object", "any"]:
        return "object" if _has_keys(self.input) and self.site.channels.take_updates else "any"

    @property
    def value_keys(self) -> dict[str, dict[str, str]]:
        if self.step.is_model or not self.takes_state or self.result_kind != "object":
            return {}
        state = {
            key: type_text(c.UpdateType, getattr(c, "operator", getattr(c, "reducer", None)))
            for key, c in self.site.channels.by_key.items()
        }
        changes = input_keys(self.input, state, self.services.redactor)
        return {"partial": state, "alternative": changes}

    def options(self, alternative: str | None) -> tuple[Option, ...]:
        return (options_for_a_model if self.step.is_model else super().options)(alternative)

    @property
    def skip_label(self) -> str:
        if self.step.ends_its_branch and not isinstance(self.step.on_skip, Command):
            return "Skip this step; it routes by Command, so the branch ends"
        return super().skip_label


class _CallByHand(Call):
    async def invoke(self, fn: Any, changes: Mapping[str, Any] | None) -> Any:
        if isinstance(fn, Runnable):
            fn = _node_runner(fn, self.mode)
        return await super().invoke(fn, changes)


def guard_node(
    services: GraphServices, fn: Any, options: Options, *, is_model: bool = False
) -> Any:
    """A function stays a function, so that LangGraph reads its signature and type hints."""
    node, is_async = Node(services, fn, options, is_model), is_async_callable(fn)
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


def warn_of_retry_policy(services: Services, node: str) -> None:
    services.warn_once(
        f"Retries are stacked: node '{node}' has a RetryPolicy around the engine's own retries. "
        "Remove retry_policy= from add_node or set_node_defaults."
    )


def _guard_sync(node: Node, fn: Callable[..., Any]) -> Callable[..., Any]:
    dependency, tallies, mode = node.dependency, node.services.tallies, Sync(node.services.clock)

    def guarded(*args: Any, **kwargs: Any) -> Any:
        (frame, short_path), error = node.enter(), None
        if short_path:
            token = running.set(frame)
            try:
                result = fn(*args, **kwargs)
            except Exception as raised:
                error = raised
            else:
                dependency.successes += 1
                tallies[frame.name].calls += 1
                return result
            finally:
                running.reset(token)
        return complete(node.recover(frame, mode, error, args, kwargs))

    return guarded


def _guard_async(node: Node, fn: Callable[..., Any]) -> Callable[..., Any]:
    dependency, tallies, clock = node.dependency, node.services.tallies, node.services.clock

    async def guarded(*args: Any, **kwargs: Any) -> Any:
        (frame, short_path), error = node.enter(), None
        if short_path:
            token = running.set(frame)
            try:
                result = await fn(*args, **kwargs)
            except Exception as raised:
                error = raised
            except asyncio.CancelledError:
                if frame.doubt and frame.site:
                    await NodeCall(node, frame, Async(clock), args, kwargs).cut_off()
                raise
            else:
                dependency.successes += 1
                tallies[frame.name].calls += 1
                return result
            finally:
                running.reset(token)
        return await node.recover(frame, Async(clock), error, args, kwargs)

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


def _node_runner(fn: Any, mode: Mode) -> Callable[[Any, RunnableConfig], Any]:
    """How LangGraph would call `fn` as a node, with the arguments that its signature asks for."""
    if isinstance(fn, Runnable):
        return fn.ainvoke if mode.is_async else fn.invoke
    if mode.is_async and is_async_callable(fn):
        return RunnableCallable(None, fn, trace=False).ainvoke
    return RunnableCallable(fn, trace=False).invoke


def _first_parameter(fn: Any) -> str:
    return next(iter(inspect.signature(fn).parameters), "")


def _runs_in(outer: Frame, task: Task) -> bool:
    """Whether `task` is the one that the nearest guard above runs its attempt in."""
    return task.scope == next((f.site.scope for f in outer.lineage() if f.site), None)


def _type_hints(fn: Any) -> dict[str, Any]:
    try:
        return get_type_hints(fn if hasattr(fn, "__code__") else fn.__call__, include_extras=True)
    except (NameError, TypeError, AttributeError):
        return dict(getattr(fn, "__annotations__", {}))


def _has_keys(state: Any) -> bool:
    return isinstance(state, Mapping | BaseModel) or dataclasses.is_dataclass(state)


def _merged(state: Any, changes: Mapping[str, Any]) -> Any:
    if isinstance(state, BaseModel):
        if unknown := changes.keys() - dict(state).keys():
            raise Failure(f"it has no key '{min(unknown)}'")
        return state.model_validate({**dict(state), **changes}, by_name=True)
    if dataclasses.is_dataclass(state) and not isinstance(state, type):
        return dataclasses.replace(state, **changes)
    return {**state, **changes}
