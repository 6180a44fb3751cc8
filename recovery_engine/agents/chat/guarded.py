"""Make the model that `engine.model` returns.

It is of a subclass of the model's own class, and shares its fields. So whatever reads its type, its
profile or its settings finds the provider's, and only its calls are different.
"""

import copy
from collections.abc import AsyncIterator, Callable, Container, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, cast

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import Runnable, RunnableBinding, RunnableConfig
from pydantic import BaseModel

from recovery_engine.agents.chat.calling import ChatGuard
from recovery_engine.agents.chat.configurable import ConfigurableModel, is_configurable
from recovery_engine.agents.chat.request import Bound
from recovery_engine.agents.models import ModelSettings, model_name

_GUARD = "_recovery_guard"


class _GuardedCalls:
    """Sends a Runnable's calls through its guard. `batch` makes one `invoke` for each input."""

    __slots__ = ()
    _recovery_guard: ChatGuard

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return self._recovery_guard.invoke(input, config, kwargs)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return await self._recovery_guard.ainvoke(input, config, kwargs)

    def stream(
        self, input: Any, config: RunnableConfig | None = None, **kwargs: Any
    ) -> Iterator[Any]:
        return self._recovery_guard.stream(input, config, kwargs)

    def astream(
        self, input: Any, config: RunnableConfig | None = None, **kwargs: Any
    ) -> AsyncIterator[Any]:
        return self._recovery_guard.astream(input, config, kwargs)


class _GuardedRunnable(_GuardedCalls, Runnable[Any, Any]):
    """What a guarded model's `with_structured_output` returns."""

    def __init__(self, guard: ChatGuard) -> None:
        self._recovery_guard = guard

    @property
    def _own(self) -> Runnable[Any, Any]:
        return cast(Runnable[Any, Any], self._recovery_guard.bound.own)

    @property
    def InputType(self) -> Any:
        return self._own.InputType

    @property
    def OutputType(self) -> Any:
        return self._own.OutputType

    def get_name(self, *args: Any, **kwargs: Any) -> str:
        return self._own.get_name(*args, **kwargs)

    def get_input_schema(self, config: RunnableConfig | None = None) -> Any:
        return self._own.get_input_schema(config)

    def get_output_schema(self, config: RunnableConfig | None = None) -> Any:
        return self._own.get_output_schema(config)


class _GuardedModel(_GuardedCalls):
    __slots__ = ()

    def bind_tools(self, tools: Sequence[Any], *args: Any, **kwargs: Any) -> Any:
        def bind(model: Any, tools: Sequence[Any], left_out: Container[str] = ()) -> Any:
            kept = {key: value for key, value in kwargs.items() if key not in left_out}
            return model.bind_tools(tools, *args, **kept)

        guard, tools = self._recovery_guard, list(tools)
        own = bind(guard.model, tools)
        others = _for_fallbacks(guard, "bind_tools", lambda model: bind(model, tools))
        if isinstance(own, RunnableBinding) and own.bound is guard.model:
            # Libraries read the tools from the binding, and it passes them to each call.
            bound = Bound(None, others, tools, frozenset(own.kwargs), bind)
            return own.model_copy(update={"bound": _as_model(replace(guard, bound=bound))})
        return _as_model(replace(guard, bound=Bound(own, others, tools, rebind=bind)))

    def with_structured_output(self, schema: Any = None, **kwargs: Any) -> Runnable[Any, Any]:
        def structured(model: Any) -> Any:
            return model.with_structured_output(schema, **kwargs)

        guard = self._recovery_guard
        own = structured(guard.model)
        others = _for_fallbacks(guard, "with_structured_output", structured)
        bound = Bound(own, others, is_structured=True, has_raw=bool(kwargs.get("include_raw")))
        return _GuardedRunnable(replace(guard, bound=bound))

    def configurable_fields(self, **fields: Any) -> Any:
        guard = self._recovery_guard
        return guarded(guard.model.configurable_fields(**fields), guard.settings)

    def __copy__(self) -> Any:
        return self._with(copy.copy(self._recovery_guard.model))

    def __deepcopy__(self, memo: Any = None) -> Any:
        return self._with(copy.deepcopy(self._recovery_guard.model, memo))

    def _with(self, model: Any) -> Any:
        return _as_model(replace(self._recovery_guard, model=model, steps={}))


def guarded(chat: Any, settings: ModelSettings) -> Any:
    """Return the model, guarded. Raise TypeError for anything that is no chat model."""
    if isinstance(chat, BaseChatModel):
        bound = chat._recovery_guard.bound if isinstance(chat, _GuardedModel) else Bound()
        return _as_model(ChatGuard(plain_of(chat), settings_with(settings, chat), bound))
    if isinstance(chat, ConfigurableModel):
        return chat.guarded_by(settings_with(settings, chat))
    if is_configurable(chat):
        return ConfigurableModel(chat, guarded, settings)
    if isinstance(chat, RunnableBinding) and hasattr(chat.bound, "bind_tools"):
        if settings.fallbacks and chat.kwargs.get("tools"):
            raise TypeError(
                "This model has tools bound, which its fallbacks would lack. "
                "Write engine.model(chat, ...).bind_tools(tools)."
            )
        return chat.model_copy(update={"bound": guarded(chat.bound, settings)})
    raise TypeError(
        f"engine.model needs a chat model, not {type(chat).__name__}. Wrap the model itself, and "
        "then add with_structured_output, with_retry or a prompt to the result."
    )


def plain_of(model: Any) -> Any:
    """Return the model without its guard, if it has one."""
    if isinstance(model, _GuardedModel):
        return model._recovery_guard.model
    if _settings_of(model) is None:
        return model
    if isinstance(model, ConfigurableModel):
        return model.guarded_by(None)
    return model.model_copy(update={"bound": plain_of(model.bound)})


def settings_with(settings: ModelSettings, model: Any) -> ModelSettings:
    """Add to these settings those of the model's own guard, if it has one."""
    if (own := _settings_of(model)) is None:
        return settings
    options: Any = {k: v for k, v in settings.options.items() if v is not None} | own.options
    fallbacks = {id(each): each for each in (*own.fallbacks, *settings.fallbacks)}
    may_trim = settings.may_trim if own.may_trim is None else own.may_trim
    return replace(settings, options=options, fallbacks=[*fallbacks.values()], may_trim=may_trim)


def _settings_of(model: Any) -> ModelSettings | None:
    if isinstance(model, _GuardedModel):
        return model._recovery_guard.settings
    if isinstance(model, ConfigurableModel):
        return model.recovery_settings
    return _settings_of(model.bound) if isinstance(model, RunnableBinding) else None


def _for_fallbacks(guard: ChatGuard, feature: str, bind: Callable[[Any], Any]) -> dict[int, Any]:
    runnables = {}
    for model in guard.settings.fallbacks:
        try:
            runnables[id(model)] = bind(model)
        except (NotImplementedError, TypeError, ValueError) as error:
            why = str(error) or "it does not have that"
            message = f"The fallback model '{model_name(model)}' cannot take this {feature}: {why}"
            raise TypeError(message) from error
    return runnables


def _as_model(guard: ChatGuard) -> Any:
    kind: type = type(guard.model)
    model: Any = object.__new__(_subclass_of(kind))
    for slot in BaseModel.__slots__:
        object.__setattr__(model, slot, getattr(guard.model, slot))
    object.__setattr__(model, _GUARD, guard)
    return model


@cache
def _subclass_of(kind: type) -> type:
    namespace = {"__slots__": (_GUARD,), "__module__": kind.__module__}
    return type(kind)(kind.__name__, (_GuardedModel, kind), namespace)
