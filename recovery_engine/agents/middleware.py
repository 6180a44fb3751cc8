"""`engine.middleware`: recovery for the tool calls and model calls of `create_agent`."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from langchain.agents.middleware import AgentMiddleware, ModelRequest
from langchain.chat_models import init_chat_model
from langchain_core.messages import HumanMessage, ToolMessage
from langgraph.prebuilt.tool_node import ToolCallRequest

from recovery_engine.agents.handovers import end_dropped_step, end_turn
from recovery_engine.agents.internals import check_langchain, running_node
from recovery_engine.agents.model_attempt import send
from recovery_engine.agents.stacking import middleware_outside, warn_of_client, warn_of_layers
from recovery_engine.agents.stopping import tell_of_undo
from recovery_engine.agents.tools import Tools, check_defaults, enter, options_by_name
from recovery_engine.core.guard import run_async
from recovery_engine.core.modes import Async, Mode, Sync, complete
from recovery_engine.core.options import Options, check_options
from recovery_engine.core.results import FirstAttempt
from recovery_engine.graph.host import starts_afresh
from recovery_engine.graph.internals import Task
from recovery_engine.graph.node import GUARD
from recovery_engine.graph.services import GraphServices
from recovery_engine.graph.undo.host import UndoableHost
from recovery_engine.kinds.conversation.transcript import Transcripts
from recovery_engine.kinds.model.histories import with_notices
from recovery_engine.kinds.model.kind import Fallback, ModelKind, ModelStep
from recovery_engine.kinds.model.listener import ModelListener
from recovery_engine.protocol.errors import Escalated, Stopped
from recovery_engine.protocol.questions import short_id

_MODEL_OPTIONS = ("name", "fix", "dependency", "timeout", "check", "policy")


class RecoveryMiddleware(AgentMiddleware[Any, Any]):
    """Wraps an agent's calls. It has no hooks, which would add nodes to the agent's stream."""

    def __init__(
        self,
        services: GraphServices,
        tools: Mapping[str, Options] | None,
        model: Options | None,
        fallback_models: Sequence[Any],
        trim_on_overflow: bool,
        defaults: Options,
    ) -> None:
        check_langchain()
        check_defaults(defaults)
        self._services, self._may_trim = services, trim_on_overflow
        self._tools = Tools(services, options_by_name(tools, "tools"), defaults, in_agent=True)
        self._model_options: Options = {"policy": defaults.get("policy"), **_for_model(model)}
        self._fallbacks = [_fallback(m) for m in _chat_models(fallback_models or ())]
        self._models: WeakKeyDictionary[Any, dict[str, ModelStep]] = WeakKeyDictionary()
        """By the agent's model node, and by the model's name."""
        self._latest: tuple[Any, Any, ModelStep] | None = None
        self._transcripts, self._sync, self._inspected = Transcripts(), Sync(services.clock), False
        for fallback in self._fallbacks:
            warn_of_client(services, fallback.model)
        setattr(self, GUARD, self._tools)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Any) -> Any:
        self._inspect_tools(request)
        return complete(self._tools.call(request, handler, self._sync))

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Any) -> Any:
        self._inspect_tools(request)
        return await self._tools.call(request, handler, Async(self._services.clock))

    def wrap_model_call(self, request: ModelRequest[Any], handler: Any) -> Any:
        return complete(self._call_model(request, handler, self._sync))

    async def awrap_model_call(self, request: ModelRequest[Any], handler: Any) -> Any:
        return await self._call_model(request, handler, Async(self._services.clock))

    def _inspect_tools(self, request: ToolCallRequest) -> None:
        if not self._inspected:
            self._inspected = True
            warn_of_layers(self._services, Task(request.runtime.config))

    async def _call_model(self, request: ModelRequest[Any], handler: Any, mode: Mode) -> Any:
        task, messages = Task.current(), request.state["messages"]
        if task is None:
            self._services.warn_once(
                "Model calls are not guarded: middleware around the engine's runs them on a thread "
                "that lacks the run's context. List it after engine.middleware()."
            )
            return await mode.run(handler, request)
        told, lacked_results = request.messages, False
        if self._transcripts.before_model_call(told, task.thread_id).needs_notices:
            told, lacked_results = with_notices(told)
        step = self._step(request.model, task, handler)
        sent = request if told is request.messages else request.override(messages=told)
        call, listener = enter(step, task, self._services), ModelListener()
        last = messages[-1] if len(messages) > 1 else None
        follows_a_turn = type(last) is not ToolMessage and isinstance(last, HumanMessage)
        mended = step.memory[None].conversations
        ready = step.take_on(call, (), {}) and not follows_a_turn and starts_afresh(task)
        made = None
        if ready and not (mended and _conversation(task, sent) in mended):
            args = handler, mode, sent, listener, step.memory[None]
            made = await run_async(step, step.tallies[call.name], call, send, args, {})
            if type(made) is not FirstAttempt and not _ends_turn(made):
                return made
        sender, conversation = partial(send, handler, mode), _conversation(task, sent)
        host = UndoableHost(ModelKind(step, call, mode, sent, sender, conversation, listener), "")
        if follows_a_turn:
            # A limit or a crash can end the turn before with no last word from the model.
            await end_turn(host, messages[:-1])
            if lacked_results:
                await end_dropped_step(host)
        try:
            is_reply = made is not None and type(made) is not FirstAttempt
            response = made if is_reply else await host.recover(made)
        except (Stopped, Escalated):
            await end_turn(host, messages)
            await tell_of_undo(host, messages)
            raise
        if _ends_turn(response):
            await end_turn(host, messages, answered=True)
        return response

    def _step(self, model: Any, task: Task, handler: Any) -> ModelStep:
        """Return the step for a model. Other middleware may choose another for each request."""
        node = running_node(task)
        if (latest := self._latest) is not None and latest[0] is model and latest[1] is node:
            return latest[2]
        name = _circuit_name(model)
        steps = self._models.setdefault(node, {})
        if name not in steps:
            warn_of_client(self._services, model)
            outside = middleware_outside(warn_of_layers(self._services, task), handler)
            others = [_fallback(m, borrowed=True) for m in outside.models if m is not model]
            options: Options = {"name": "model", "dependency": name, **self._model_options}
            options["alternatives"] = [*self._fallbacks, *others]
            step = ModelStep(self._services, name, model, options, self._may_trim, outside)
            if "dependency" not in self._model_options:
                step.dependency.longest_hold = step.policy.circuit_cooldown
            steps.setdefault(name, step)
        self._latest = model, node, steps[name]
        return steps[name]


def _ends_turn(response: Any) -> bool:
    for message in response.result:
        if getattr(message, "tool_calls", None):
            return response.structured_response is not None
    return True


def _for_model(options: Options | None) -> Options:
    if options is not None and not isinstance(options, Mapping):
        raise TypeError(
            f"model must be options for model calls, as in {{'timeout': 30}}, not {options!r:.60}. "
            "The model itself goes to create_agent."
        )
    check_options(options or {})
    if unfit := [name for name in options or {} if name not in _MODEL_OPTIONS]:
        raise TypeError(
            f"Option '{unfit[0]}' does not apply to a model. Options: {', '.join(_MODEL_OPTIONS)}."
        )
    return options or {}


def _chat_models(given: Any) -> list[Any]:
    listed = given if isinstance(given, list | tuple) else [given]
    models = [init_chat_model(model) if isinstance(model, str) else model for model in listed]
    if wrong := [model for model in models if not hasattr(model, "bind")]:
        raise TypeError(f"fallback_models must hold chat models or names, not {wrong[0]!r:.60}.")
    return models


def _conversation(task: Task, request: Any) -> str | None:
    first = next(iter(request.state["messages"]), None)
    return task.thread_id or getattr(first, "id", None)


def _fallback(model: Any, *, borrowed: bool = False) -> Fallback:
    return Fallback(_model_name(model), model, _circuit_name(model), borrowed)


def _circuit_name(model: Any) -> str:
    """Return the model's name, with a hash of its address if it has one of its own."""
    address = getattr(model, "openai_api_base", None) or getattr(model, "base_url", None)
    return _model_name(model) + (f" ({short_id(str(address), 6)})" if address else "")


def _model_name(model: Any) -> str:
    names = (getattr(model, field, None) for field in ("model_name", "model", "model_id"))
    return next((name for name in names if isinstance(name, str) and name), type(model).__name__)
