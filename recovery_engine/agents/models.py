"""Guard model calls one by one. The middleware and `engine.model` both come through here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from recovery_engine.agents.model_attempt import Handler, send
from recovery_engine.core.call import Call
from recovery_engine.core.guard import run_async
from recovery_engine.core.modes import Mode
from recovery_engine.core.options import Options, check_options
from recovery_engine.core.results import FirstAttempt
from recovery_engine.core.services import Services
from recovery_engine.kinds.model.kind import Fallback, ModelKind, ModelStep, Outside
from recovery_engine.kinds.model.listener import ModelListener
from recovery_engine.protocol.questions import short_id
from recovery_engine.resources import require

_OPTIONS = ("name", "fix", "dependency", "timeout", "check", "policy")


@dataclass(frozen=True, slots=True)
class ModelSettings:
    """What the user has said of a model's recovery."""

    services: Services
    options: Options
    fallbacks: Sequence[Any]
    may_trim: bool | None

    def __deepcopy__(self, memo: Any) -> "ModelSettings":
        return self  # A copy of a model keeps its engine and its fallbacks.

    def step_for(self, model: Any, outside: Outside | None = None) -> ModelStep:
        outside, name = outside or Outside(), circuit_name(model)
        borrowed = [_fallback(each, borrowed=True) for each in outside.models if each is not model]
        options: Options = {"name": "model", "dependency": name, **self.options}
        options["alternatives"] = [*map(_fallback, self.fallbacks), *borrowed]
        step = ModelStep(self.services, name, model, options, self.may_trim, outside)
        if "dependency" not in self.options:
            step.dependency.longest_hold = step.policy.circuit_cooldown
        return step


class ModelCall:
    """One request to a model. `handler` sends it."""

    def __init__(
        self, step: ModelStep, call: Call, mode: Mode, request: Any, handler: Handler
    ) -> None:
        self._step, self._call, self._mode = step, call, mode
        self._request, self._handler, self.listener = request, handler, ModelListener()
        call.is_model = True
        self._is_ready = step.take_on(call, (), {})

    async def try_once(self, conversation: Any) -> Any:
        """Take the healthy path. Return the response, a `FirstAttempt`, or None if it cannot.

        `conversation` is a function that gives the name.
        """
        step, memory = self._step, self._step.memory[None]
        if not self._is_ready or (memory.conversations and conversation() in memory.conversations):
            return None
        args = self._handler, self._mode, self._request, self.listener, memory
        return await run_async(step, step.tallies[self._call.name], self._call, send, args, {})

    def kind(self, conversation: str | None) -> ModelKind:
        """Return the call as the recovery loop takes it."""
        sender = partial(send, self._handler, self._mode)
        how = self._request, sender, conversation, self.listener
        return ModelKind(self._step, self._call, self._mode, *how)


def is_response(made: object) -> bool:
    """Return whether `try_once` has ended the call."""
    return made is not None and type(made) is not FirstAttempt


def model_options(options: Options | None) -> Options:
    """Return the options, or raise for one that does not apply to a model."""
    if options is not None and not isinstance(options, Mapping):
        raise TypeError(
            f"model must be options for model calls, as in {{'timeout': 30}}, not {options!r:.60}. "
            "The model itself goes to create_agent."
        )
    check_options(options or {})
    if unfit := [name for name in options or {} if name not in _OPTIONS]:
        raise TypeError(
            f"Option '{unfit[0]}' does not apply to a model. Options: {', '.join(_OPTIONS)}."
        )
    return options or {}


def chat_models(given: Any) -> list[Any]:
    """Return the models of `fallback_models`, which may be given by name."""
    models = [by_name(each) for each in (given if isinstance(given, list | tuple) else [given])]
    if wrong := [m for m in models if isinstance(m, type) or not hasattr(m, "bind_tools")]:
        raise TypeError(f"fallback_models must hold chat models or names, not {wrong[0]!r:.60}.")
    return models


def by_name(model: Any) -> Any:
    """Return the model that a text such as "openai:gpt-5" names, and anything else as it is."""
    if not isinstance(model, str):
        return model
    require("langchain", "langchain")
    from langchain.chat_models import init_chat_model

    return init_chat_model(model)


def _fallback(model: Any, *, borrowed: bool = False) -> Fallback:
    return Fallback(model_name(model), model, circuit_name(model), borrowed)


def circuit_name(model: Any) -> str:
    """Return the model's name, with a hash of its address if it has one of its own."""
    address = getattr(model, "openai_api_base", None) or getattr(model, "base_url", None)
    return model_name(model) + (f" ({short_id(str(address), 6)})" if address else "")


def model_name(model: Any) -> str:
    names = (getattr(model, field, None) for field in ("model_name", "model", "model_id"))
    return next((name for name in names if isinstance(name, str) and name), type(model).__name__)
