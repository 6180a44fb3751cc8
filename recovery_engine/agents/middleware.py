"""`engine.middleware`: recovery for the tool calls and model calls of `create_agent`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from langchain.agents.middleware import AgentMiddleware, ModelRequest
from langchain_core.messages import HumanMessage, ToolMessage
from langgraph.prebuilt.tool_node import ToolCallRequest

from recovery_engine.agents.chat.guarded import plain_of, settings_with
from recovery_engine.agents.handovers import end_dropped_step, end_turn
from recovery_engine.agents.internals import check_langchain, middleware_in, running_node
from recovery_engine.agents.models import (
    ModelCall,
    ModelSettings,
    chat_models,
    circuit_name,
    is_response,
    model_options,
)
from recovery_engine.agents.stacking import middleware_outside
from recovery_engine.agents.stopping import tell_of_undo
from recovery_engine.agents.tools import Tools, check_defaults, enter, options_by_name
from recovery_engine.core.modes import Async, Mode, Sync, complete
from recovery_engine.core.options import Options
from recovery_engine.graph.host import starts_afresh
from recovery_engine.graph.internals import Task
from recovery_engine.graph.new_turns import answer_dropped_calls
from recovery_engine.graph.node import GUARD
from recovery_engine.graph.services import GraphServices
from recovery_engine.graph.undo.host import UndoableHost
from recovery_engine.kinds.conversation.transcript import Transcripts
from recovery_engine.kinds.model.histories import with_notices
from recovery_engine.kinds.model.kind import ModelStep
from recovery_engine.kinds.model.usage import listen_to_usage
from recovery_engine.protocol.errors import Escalated, Stopped


class RecoveryMiddleware(AgentMiddleware[Any, Any]):
    """Wraps an agent's calls. It has no hooks, which would add nodes to the agent's stream."""

    def __init__(
        self,
        services: GraphServices,
        tools: Mapping[str, Options] | None,
        model: Options | None,
        fallback_models: Sequence[Any],
        trim_on_overflow: bool | None,
        defaults: Options,
    ) -> None:
        check_langchain()
        check_defaults(defaults)
        answer_dropped_calls()
        listen_to_usage()
        self._services = services
        self._tools = Tools(services, options_by_name(tools, "tools"), defaults, in_agent=True)
        options: Options = {"policy": defaults.get("policy"), **model_options(model)}
        fallbacks = [plain_of(each) for each in chat_models(fallback_models or ())]
        self._settings = ModelSettings(services, options, fallbacks, trim_on_overflow)
        self._models: WeakKeyDictionary[Any, dict[str, ModelStep]] = WeakKeyDictionary()
        """By the agent's model node, and by the model's name."""
        self._latest: tuple[Any, Any, ModelStep] | None = None
        self._transcripts, self._sync = Transcripts(), Sync(services.clock)
        setattr(self, GUARD, self._tools)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Any) -> Any:
        return complete(self._tools.call(request, handler, self._sync))

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Any) -> Any:
        return await self._tools.call(request, handler, Async(self._services.clock))

    def wrap_model_call(self, request: ModelRequest[Any], handler: Any) -> Any:
        return complete(self._call_model(request, handler, self._sync))

    async def awrap_model_call(self, request: ModelRequest[Any], handler: Any) -> Any:
        return await self._call_model(request, handler, Async(self._services.clock))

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
        if (model := plain_of(request.model)) is not request.model:
            sent = sent.override(model=model)  # So that a fault is recovered once, here.
        asked = ModelCall(step, enter(step, task, self._services), mode, sent, handler)
        last, conversation = (
            messages[-1] if len(messages) > 1 else None,
            partial(_conversation, task, sent),
        )
        follows_a_turn = type(last) is not ToolMessage and isinstance(last, HumanMessage)
        made = None
        if not follows_a_turn and starts_afresh(task) and not self._services.must_look_first(task):
            made = await asked.try_once(conversation)
            if is_response(made) and not _ends_turn(made):
                return made
        host = UndoableHost(asked.kind(conversation()), "")
        if follows_a_turn:
            # A limit or a crash can end the turn before with no last word from the model.
            await end_turn(host, messages[:-1])
            if lacked_results:
                await end_dropped_step(host)
        try:
            response = made if is_response(made) else await host.recover(made)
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
        steps, name = self._models.setdefault(node, {}), circuit_name(model)
        if name not in steps:
            outside = middleware_outside(middleware_in(node), handler)
            outside = replace(outside, models=[plain_of(each) for each in outside.models])
            settings = settings_with(self._settings, model)
            steps.setdefault(name, settings.step_for(plain_of(model), outside))
        self._latest = model, node, steps[name]
        return steps[name]


def _ends_turn(response: Any) -> bool:
    for message in response.result:
        if getattr(message, "tool_calls", None):
            return response.structured_response is not None
    return True


def _conversation(task: Task, request: Any) -> str | None:
    first = next(iter(request.state["messages"]), None)
    return task.thread_id or getattr(first, "id", None)
