"""Make the model that `engine.model` returns.

It is of a subclass of the model's own class, and shares its fields. So whatever reads its type, its
profile or its settings finds the provider's, and only its calls are different.
"""

import copy
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import Runnable, RunnableBinding, RunnableConfig
from pydantic import BaseModel

from recovery_engine.agents.chat.calling import ChatGuard
from recovery_engine.agents.chat.configurable import ConfigurableModel, is_configurable
from recovery_engine.agents.chat.request import Bound
from recovery_engine.agents.models import ModelSettings, model_name

_GUARD = "_recovery_guard"


class _Calls:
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


class _GuardedRunnable(_Calls, Runnable[Any, Any]):
    """What a guarded model's `with_structured_output` returns."""

    def __init__(self, guard: ChatGuard) -> None:
        self._recovery_guard = guard

    def get_name(self, *args: Any, **kwargs: Any) -> str:
        guard = self._recovery_guard
        return str(guard.bound.runnables[id(guard.model)].get_name(*args, **kwargs))


class _GuardedModel(_Calls):
    __slots__ = ()

    def bind_tools(self, tools: Sequence[Any], *args: Any, **kwargs: Any) -> Any:
        guard, tools = self._recovery_guard, list(tools)
        own = guard.model.bind_tools(tools, *args, **kwargs)
        others = _for_fallbacks(guard, "bind_tools", lambda m: m.bind_tools(tools, *args, **kwargs))
        if isinstance(own, RunnableBinding) and own.bound is guard.model:
            # Libraries read the tools from the binding, and it passes them to each call.
            bound = Bound(others, tools, frozenset(own.kwargs))
            return own.model_copy(update={"bound": _as_model(replace(guard, bound=bound))})
        return _as_model(replace(guard, bound=Bound(others | {id(guard.model): own}, tools)))

    def with_structured_output(self, schema: Any = None, **kwargs: Any) -> Runnable[Any, Any]:
        def structured(model: Any) -> Any:
            return model.with_structured_output(schema, **kwargs)

        guard = self._recovery_guard
        runnables = {id(guard.model): structured(guard.model)}
        runnables |= _for_fallbacks(guard, "with_structured_output", structured)
        return _GuardedRunnable(replace(guard, bound=Bound(runnables, is_structured=True)))

    def configurable_fields(self, **fields: Any) -> Any:
        guard = self._recovery_guard
        return guarded(guard.model.configurable_fields(**fields), guard.settings)

    def __copy__(self) -> Any:
        return self._with(copy.copy(self._recovery_guard.model))

    def __deepcopy__(self, memo: Any = None) -> Any:
        return self._with(copy.deepcopy(self._recovery_guard.model, memo))

    def _with(self, model: Any) -> Any:
        return _as_model(ChatGuard(model, self._recovery_guard.settings))


def guarded(chat: Any, settings: ModelSettings) -> Any:
    """Return the model, guarded. Raise TypeError for anything that is no chat model."""
    if isinstance(chat, BaseChatModel):
        return _as_model(ChatGuard(plain_of(chat), settings_with(settings, chat)))
    if is_configurable(chat):
        return ConfigurableModel(chat, lambda model: guarded(model, settings))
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
    return model._recovery_guard.model if isinstance(model, _GuardedModel) else model


def settings_with(settings: ModelSettings, model: Any) -> ModelSettings:
    """Add to these settings those of the model's own guard, if it has one."""
    if not isinstance(model, _GuardedModel):
        return settings
    own = model._recovery_guard.settings
    options: Any = {k: v for k, v in settings.options.items() if v is not None} | own.options
    fallbacks = {id(each): each for each in (*own.fallbacks, *settings.fallbacks)}
    may_trim = settings.may_trim if own.may_trim is None else own.may_trim
    return replace(settings, options=options, fallbacks=[*fallbacks.values()], may_trim=may_trim)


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
