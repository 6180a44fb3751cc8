"""A call of a plain function."""

import inspect
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Literal

from recovery_engine.core.call import Call, data_digest
from recovery_engine.core.kind import Kind, Menu
from recovery_engine.core.modes import Mode
from recovery_engine.core.signals import logic_failure
from recovery_engine.core.step import Step
from recovery_engine.diagnosis import Effect
from recovery_engine.kinds.annotations import parameter_type, return_type
from recovery_engine.protocol.conversion import converted, field_type
from recovery_engine.protocol.decision import Strategy
from recovery_engine.protocol.errors import InvalidAnswer
from recovery_engine.protocol.questions import RETRY, STOP, Answer, Option, short_id


class FunctionKind(Kind):
    def __init__(
        self, step: Step, call: Call, mode: Mode, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> None:
        super().__init__(step, call, mode)
        self.args, self.kwargs = args, kwargs

    async def run(self, fn: Any, changes: Mapping[str, Any] | None) -> Any:
        args, kwargs = self._changed_arguments(changes) if changes else (self.args, self.kwargs)
        if self.mode.is_async or fn is not self.step.fn or not callable(fn):
            return await self.mode.run(as_function(fn, self.mode), *args, **kwargs)
        if inspect.iscoroutine(result := fn(*args, **kwargs)):
            result.close()
            message = "The step returned a coroutine. With these options it must be an `async def`"
            raise logic_failure(message, Effect.NONE)
        return result

    def identity(self) -> list[str]:
        input = data_digest((self.args, self.kwargs))
        return [short_id(f"{self.call.name}({input}){self.call.variant}", 26)]

    def menu(self, alternative: str | None) -> Menu:
        return Menu(usual_options(self.step, alternative))

    async def result(self, answer: Answer) -> Any:
        if answer.choice == "skip":
            return self.step.on_skip
        if self.state.stage == Strategy.ESCALATE:  # Otherwise it is what `reconcile` found.
            with suppress(InvalidAnswer):  # An earlier release may have accepted it.
                return self._as_result(answer.value)
        return answer.value

    def vet(self, answer: Answer) -> None:
        """Try the conversion. An answer is saved as it was given, and converted when it is used."""
        if answer.choice == "partial" and answer.value is not None:
            self._as_result(answer.value)
        elif answer.choice == "alternative" and answer.value:
            try:
                args, kwargs = self._changed_arguments(answer.value)
                inspect.signature(self.step.fn).bind(*args, **kwargs)
            except (TypeError, ValueError) as error:
                why = str(error).removesuffix(".")
                raise InvalidAnswer(f"The step cannot take this input: {why}.") from None

    def _as_result(self, value: Any) -> Any:
        return converted("The result", return_type(self.step.fn), value)

    def _changed_arguments(
        self, changes: Mapping[str, Any]
    ) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """Give each change to the parameter of its name, or else to a first argument's mapping."""
        parameters = inspect.signature(fn := self.step.fn).parameters
        args, kwargs = list(self.args), dict(self.kwargs)
        positions = [n for n, p in parameters.items() if p.kind < p.VAR_POSITIONAL][: len(args)]
        has_mapping = bool(args) and isinstance(args[0], Mapping)
        for name, value in changes.items():
            if has_mapping and name not in parameters and name not in self.kwargs:
                takes = field_type(parameter_type(fn, 0), name)
                args[0] = {**args[0], name: converted(f"'{name}'", takes, value)}
            elif name in positions:
                args[positions.index(name)] = converted(
                    f"'{name}'", parameter_type(fn, name), value
                )
            else:
                kwargs[name] = converted(f"'{name}'", parameter_type(fn, name), value)
        return tuple(args), kwargs


class ItemKind(FunctionKind):
    """A function's call for one item of a batch, whose pool awaits whatever it returns."""

    async def run(self, fn: Any, changes: Mapping[str, Any] | None) -> Any:
        return await self.mode.run(as_function(fn, self.mode), *self.args)


def as_function(fn: Any, mode: Mode) -> Any:
    """Return a function as it is, and for a Runnable the method that fits the mode."""
    return fn if callable(fn) else fn.ainvoke if mode.is_async else fn.invoke


def usual_options(
    step: Step,
    alternative: str | None,
    *,
    skip: str = "Skip this step, continue",
    result: Literal["object", "any"] = "any",
) -> tuple[Option, ...]:
    """Return options A to D and R. `result` says what a supplied result must be."""
    other = f"Try the alternative: {alternative}" if alternative else None
    has_partial = step.partial is not None
    source = "the partial result" if has_partial else "a result that you supply"
    return (
        Option("A", "alternative", other or "Run it again with changed input", "object", not other),
        Option("B", "partial", f"Continue with {source}", result, not has_partial),
        Option("C", "skip", skip),
        STOP,
        RETRY,
    )


def options_for_a_model(alternative: str | None) -> tuple[Option, ...]:
    """Return options with no skip and no supplied result, which would speak for the model."""
    other = Option("A", "alternative", f"Try the alternative: {alternative}")
    return (other, STOP, RETRY) if alternative else (STOP, RETRY)
