"""Guard a model that each call's config chooses, such as `init_chat_model`'s configurable one."""

from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig, ensure_config
from langchain_core.runnables.configurable import DynamicRunnable

from recovery_engine.agents.models import ModelSettings
from recovery_engine.core.signals import is_a

_BINDING_METHODS = ("bind_tools", "with_structured_output")

Binding = tuple[str, tuple[Any, ...], dict[str, Any]]


def is_configurable(chat: object) -> bool:
    if isinstance(chat, DynamicRunnable):
        return hasattr(chat.default, "bind_tools")
    return is_a(chat, "_ConfigurableModel")


class ConfigurableModel(Runnable[Any, Any]):
    """Finds the model for each call, guards it, and then binds to it what was asked for."""

    def __init__(
        self,
        chat: Any,
        guard: Callable[[Any, ModelSettings], Any],
        settings: ModelSettings | None,
        bindings: tuple[Binding, ...] = (),
    ) -> None:
        if queued := getattr(chat, "__dict__", {}).get("_queued_declarative_operations"):
            chat, bindings = _copy_of(chat), (*bindings, *queued)
            chat._queued_declarative_operations = []
        self._chat, self._guard, self._bindings = chat, guard, bindings
        self.recovery_settings = settings

    def __getattr__(self, name: str) -> Any:
        if name in _BINDING_METHODS:
            return lambda *args, **kwargs: self._with(self._chat, (name, args, kwargs))
        if name == "_chat" or name.startswith("__"):  # It is being copied.
            raise AttributeError(name)
        return getattr(self._chat, name)

    def guarded_by(self, settings: ModelSettings | None) -> "ConfigurableModel":
        """Return it with other settings, or for None with no guard."""
        return ConfigurableModel(self._chat, self._guard, settings, self._bindings)

    def with_config(self, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        # The model puts what is not about its choice into its queue of bindings.
        return self._with(self._chat.with_config(config, **kwargs))

    def _with(self, chat: Any, *bindings: Binding) -> "ConfigurableModel":
        settings = self.recovery_settings
        return ConfigurableModel(chat, self._guard, settings, (*self._bindings, *bindings))

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        model, config = self._model_for(config)
        return model.invoke(input, config, **kwargs)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        model, config = self._model_for(config)
        return await model.ainvoke(input, config, **kwargs)

    def stream(
        self, input: Any, config: RunnableConfig | None = None, **kwargs: Any
    ) -> Iterator[Any]:
        model, config = self._model_for(config)
        yield from model.stream(input, config, **kwargs)

    async def astream(
        self, input: Any, config: RunnableConfig | None = None, **kwargs: Any
    ) -> AsyncIterator[Any]:
        model, config = self._model_for(config)
        async for chunk in model.astream(input, config, **kwargs):
            yield chunk

    def _model_for(self, config: RunnableConfig | None) -> tuple[Any, RunnableConfig | None]:
        if isinstance(self._chat, DynamicRunnable):
            chosen, config = self._chat.prepare(ensure_config(config))
        else:
            chosen = self._chat._model(config)
        settings = self.recovery_settings
        model = chosen if settings is None else self._guard(chosen, settings)
        for name, args, kwargs in self._bindings:
            model = getattr(model, name)(*args, **kwargs)
        return model, config


def _copy_of(chat: Any) -> Any:
    """Copy it by hand, since its `__getattr__` does not survive `copy.copy`."""
    new = object.__new__(type(chat))
    vars(new).update(vars(chat))
    return new
