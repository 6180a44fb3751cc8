"""A call of a graph's node, or of a `@task` of the functional API."""

import copy
import dataclasses
import inspect
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from types import MethodType
from typing import Any

from langchain_core.runnables import Runnable
from langgraph.config import get_config
from langgraph.types import Command
from pydantic import BaseModel, ValidationError

from recovery_engine.core.call import Call, data_digest
from recovery_engine.core.kind import Guarded, Menu, ReadError
from recovery_engine.core.modes import Mode
from recovery_engine.core.results import Approach, Failed, Returned
from recovery_engine.core.step import Step
from recovery_engine.diagnosis import Failure
from recovery_engine.kinds.annotations import parameter_type
from recovery_engine.kinds.function import FunctionKind, options_for_a_model, usual_options
from recovery_engine.kinds.model.mends import OVERFLOWS
from recovery_engine.kinds.model.node_failures import (
    KeptResult,
    NodeState,
    behind_error,
    behind_result,
)
from recovery_engine.kinds.updates import StateKeys, as_update, reducer_of, type_in_state
from recovery_engine.protocol.answers import check_who_answers
from recovery_engine.protocol.conversion import converted, field_type
from recovery_engine.protocol.effects import ANY_INPUT
from recovery_engine.protocol.errors import InvalidAnswer
from recovery_engine.protocol.questions import OLD_STATE, Answer, Escalation, short_id
from recovery_engine.protocol.state_keys import input_keys, type_text
from recovery_engine.protocol.vocabulary import Result

SHORTEN = "shorten the model's request"
"""The alternative that runs the node again, and lets `engine.model` leave old messages out."""


class NodeStep(Step):
    injected = frozenset({"config", "runtime", "store", "writer", "previous", "error"})
    ends_its_branch = False
    """Whether it routes only by Command, so that a skip with no Command leads nowhere."""
    is_model = False
    """Whether it is the model node of an agent, whose router needs a reply to go on."""

    def takes_state(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
        """Return False for a `@task` that takes any other arguments than one."""
        fits = len(args) == 1 + self.is_method and (not kwargs or kwargs.keys() <= self.injected)
        return fits or isinstance(self.fn, Runnable)

    @cached_property
    def is_method(self) -> bool:
        """Return whether it was guarded in a class's body, so the state is its second argument."""
        return inspect.isfunction(self.fn) and _first_parameter(self.fn) in ("self", "cls")


class NodeKind(FunctionKind):
    """`run_as_node` calls a function or a Runnable on a state, as LangGraph would."""

    step: NodeStep
    state: NodeState

    def __init__(
        self,
        step: NodeStep,
        call: Call,
        mode: Mode,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        keys: StateKeys,
        run_as_node: Callable[[Any, Any], Awaitable[Any]],
    ) -> None:
        super().__init__(step, call, mode, args, kwargs)
        self.state = NodeState()
        self._standing: KeptResult | None = None
        self._keys, self._run_as_node, self._is_method = keys, run_as_node, step.is_method
        self._takes_state = step.takes_state(args, kwargs)
        self._input = args[self._takes_state and self._is_method] if args else None
        self._as_given: Any = None
        """For its undo: the state before the node could change it in place."""

    async def attempt(self, number: int, approach: Approach, guarded: Guarded) -> Returned | Failed:
        self.attempts_in_result = ()
        self.call.shortens = SHORTEN in self.state.alternatives_tried
        if approach.alternative == SHORTEN:
            approach = replace(approach, alternative=None)
        return await guarded(approach)

    def failure_in(self, value: Any) -> Failed | None:
        if not (found := behind_result(self.step, self.call, self.state, value, self._standing)):
            return None
        failed, self._standing = found
        self.attempts_in_result = (self._standing.attempt,)
        return failed

    async def explain(self, error: Exception, read: ReadError) -> Failed:
        failed = behind_error(self.step, self.call, self.state, await read(error))
        if self._standing is None or failed.in_doubt or self.call.changes_its_input:
            return failed
        return replace(failed, remedies=replace(failed.remedies, handled=True))

    async def hand_to_program(self, error: Exception) -> Returned:
        if self._standing is None:
            return await super().hand_to_program(error)
        self.attempts_in_result = (self._standing.attempt,)
        return Returned(self._standing.value, result=Result.HANDLED)

    async def run(self, fn: Any, changes: Mapping[str, Any] | None) -> Any:
        if not self._takes_state:
            if "config" in self.kwargs:
                self.kwargs["config"] = get_config()
            return await super().run(fn, changes)
        state = self._changed(changes) if changes else self._input
        if self.step.undo is not None and fn is self.step.fn:
            self._as_given = state
            with suppress(Exception):  # It may hold a lock or a connection.
                self._as_given = copy.deepcopy(state)
        return await self._run_as_node(self._bound(fn), state)

    def identity(self) -> list[str]:
        """Match any input too, since each new turn changes the state."""
        if not self._takes_state:
            return super().identity()
        name = f"{self.call.name}{self.call.variant}"
        exact = short_id(f"{name}({data_digest(self._input)})", 26)
        return [exact, ANY_INPUT + short_id(name, 26)] if self._keys.take_updates else [exact]

    def menu(self, alternative: str | None) -> Menu:
        step, labels = self.step, {}
        fields: dict[str, Any] = {"operator_only": self._operator_only(alternative)}
        if step.is_model:
            return Menu(options_for_a_model(alternative), fields)
        if step.ends_its_branch and not isinstance(step.on_skip, Command):
            labels["skip"] = "Skip this step; it routes by Command, so the branch ends"
        elif step.on_skip is None and self._takes_state and self._returns_an_update:
            labels["skip"] = f"Skip this step, continue {OLD_STATE}"
        if self._takes_state and self._returns_an_update:
            channels = self._keys.by_key.items()
            state = {key: type_text(c.UpdateType, reducer_of(c)) for key, c in channels}
            changes = input_keys(self._input, state, step.services.redactor)
            fields["value_keys"] = {"partial": state, "alternative": changes}
        result: Any = "object" if self._returns_an_update else "any"
        guided = SHORTEN if self._offers_to_shorten and not alternative else None
        return Menu(
            usual_options(step, alternative or guided, result=result, **labels), fields, guided
        )

    def _operator_only(self, alternative: str | None) -> tuple[str, ...]:
        """Return the ways past this node that its author did not give to a chat's users."""
        step, state, site = self.step, self.state, self.call.site
        if site is None or not site.is_in_a_chat:
            return ()
        may_repeat = state.acted_in_graph or state.wrote_in_graph or state.wrote_with_key
        allowed = {
            "alternative": bool(alternative or self._offers_to_shorten) and not may_repeat,
            "partial": step.partial is not None,
            "skip": step.on_skip is not None,
        }
        return tuple(action for action, given in allowed.items() if not given)

    @property
    def _offers_to_shorten(self) -> bool:
        overflows = (self.state.inner or {}).get("code") in OVERFLOWS
        return overflows and SHORTEN not in self.state.alternatives_tried

    def vet(self, answer: Answer) -> None:
        if answer.from_end_user and self.state.question:
            # An earlier release, or a worker's run, may have saved the question with less.
            now = {"operator_only": self._operator_only(self.state.offered)}
            check_who_answers(Escalation.from_dict(self.state.question | now), answer)
        if answer.value is None or not self._takes_state:
            return super().vet(answer)
        try:
            if answer.choice == "alternative":
                self._changed(answer.value)
            else:
                self._as_result(answer.value)
        except InvalidAnswer:
            raise
        except Exception as error:
            why = self.step.services.summary(error)
            raise InvalidAnswer(f"The value does not fit the graph's state: {why}") from None

    def can_cancel(self, fn: Any) -> bool:
        return isinstance(fn, Runnable) or super().can_cancel(fn)

    def for_undo(self, returned: Returned) -> tuple[Any, Any]:
        update = returned.signal.args[0] if returned.signal else returned.value
        input = self._input if self._takes_state or len(self.args) == 1 else self.args
        if self._as_given is not None:
            input = self._as_given
        elif self.state.changes and self._takes_state:
            input = self._changed(self.state.changes)
        return input, update.update if isinstance(update, Command) else update

    @property
    def _returns_an_update(self) -> bool:
        return _has_keys(self._input) and self._keys.take_updates

    def _bound(self, fn: Any) -> Any:
        """Bind a method's alternative or look-up, which is called with the object first too."""
        is_method = self._is_method and not isinstance(fn, Runnable)
        return MethodType(fn, self.args[0]) if is_method else fn

    def _changed(self, changes: Mapping[str, Any]) -> Any:
        """Return the changed input. The one argument of a `@task` can also be replaced by name."""
        if not (isinstance(self.step.fn, Runnable) or self._returns_an_update):
            name = _first_parameter(fn := self._bound(self.step.fn))
            if changes.keys() == {name}:
                return converted(f"'{name}'", parameter_type(fn, 0), changes[name])
            if not _has_keys(self._input):
                raise Failure(f"its one argument is '{name}'")
        typed = {key: converted(f"'{key}'", self._type_of(key), v) for key, v in changes.items()}
        return _merged(self._input, typed)

    def _type_of(self, key: str) -> Any:
        """Return the type of a key of the input, as its class, the node or the state declares."""
        if not isinstance(self._input, Mapping):
            return field_type(type(self._input), key)
        declared = field_type(parameter_type(self._bound(self.step.fn), 0), key)
        return type_in_state(self._keys, self._input, key) if declared is Any else declared

    def _as_result(self, value: Any) -> Any:
        keys = self._keys
        # After a `Send` of a bare value, only its keys tell an update from a `@task`'s result.
        is_update = isinstance(value, Mapping) and (
            self._returns_an_update or (keys.take_updates and value.keys() <= keys.by_key.keys())
        )
        if not (self._takes_state and is_update):
            return value if isinstance(value, Command) else super()._as_result(value)
        if not keys.are_declared:
            return value or None  # An empty result would replace the whole state.
        update = {name: as_update(keys, name, part) for name, part in value.items()}
        if isinstance(self._input, BaseModel):
            self._try_on_model(self._input, update)
        return update

    def _try_on_model(self, state: BaseModel, update: Mapping[str, Any]) -> None:
        """Refuse what the state's own validators would refuse when the next node starts."""
        fields, channels = dict(state).keys(), self._keys.by_key
        if not fields <= channels.keys():
            return
        replaced = {k: v for k, v in update.items() if k in fields and not reducer_of(channels[k])}
        try:
            _merged(state, replaced)
        except ValidationError as error:
            for each in error.errors():
                if each["loc"] and (key := each["loc"][0]) in replaced:
                    takes = type_text(channels[key].UpdateType)
                    raise InvalidAnswer(f"'{key}' takes {takes}. {each['msg']}.") from None


def _first_parameter(fn: Any) -> str:
    return next(iter(inspect.signature(fn).parameters), "")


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
