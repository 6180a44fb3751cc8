"""Make one call of `engine.model`. It never pauses, and ends as the provider's client would."""

from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, cast
from uuid import uuid4

from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.runnables import RunnableConfig, ensure_config
from langgraph.config import get_config

from recovery_engine.agents.chat.host import see_through, tell_of_shown, tell_of_stream
from recovery_engine.agents.chat.request import Bound, ChatRequest, ChatResponse
from recovery_engine.agents.model_attempt import judged
from recovery_engine.agents.models import ModelCall, ModelSettings, is_response
from recovery_engine.core.call import Call, running
from recovery_engine.core.modes import Async, Mode, Sync, complete
from recovery_engine.graph.internals import ambient
from recovery_engine.kinds.conversation.replies import PROVIDER_RAN
from recovery_engine.kinds.model import verdicts
from recovery_engine.kinds.model.histories import with_notices
from recovery_engine.kinds.model.kind import ModelStep
from recovery_engine.kinds.model.listener import ModelListener
from recovery_engine.kinds.model.text_calls import names_of
from recovery_engine.kinds.model.verdicts import Flaw, ReplyVerdict


@dataclass(frozen=True, slots=True, eq=False)
class ChatGuard:
    """A model, with what the user has said of its recovery and has bound to it."""

    model: Any
    settings: ModelSettings
    bound: Bound = field(default_factory=Bound)
    steps: dict[bool, ModelStep] = field(default_factory=dict)
    """By whether a person has allowed it to shorten the request. Its bindings share these."""

    def invoke(self, input: Any, config: RunnableConfig | None, kwargs: dict[str, Any]) -> Any:
        call = _ChatCall(self, Sync(self.settings.services.clock), input, config, kwargs)
        return call.output_of(complete(call.respond(streams=False)))

    async def ainvoke(
        self, input: Any, config: RunnableConfig | None, kwargs: dict[str, Any]
    ) -> Any:
        call = _ChatCall(self, Async(self.settings.services.clock), input, config, kwargs)
        return call.output_of(await call.respond(streams=False))

    def stream(
        self, input: Any, config: RunnableConfig | None, kwargs: dict[str, Any]
    ) -> Iterator[Any]:
        call = _ChatCall(self, Sync(self.settings.services.clock), input, config, kwargs)
        response = complete(call.respond(streams=True))
        try:
            yield from response.chunks
            yield from map(call.noted, response.rest or ())
        except Exception as error:
            complete(call.stream_ended(response, error))
            raise
        finally:
            getattr(response.rest, "close", bool)()
        complete(call.stream_ended(response, None))

    async def astream(
        self, input: Any, config: RunnableConfig | None, kwargs: dict[str, Any]
    ) -> AsyncIterator[Any]:
        call = _ChatCall(self, Async(self.settings.services.clock), input, config, kwargs)
        response = await call.respond(streams=True)
        for chunk in response.chunks:
            yield chunk
        if response.rest is None:
            return
        try:
            async for chunk in response.rest:
                yield call.noted(chunk)
        except Exception as error:
            await call.stream_ended(response, error)
            raise
        finally:
            await response.rest.aclose()
        await call.stream_ended(response, None)

    def __deepcopy__(self, memo: Any) -> "ChatGuard":
        return self  # It never changes, and its steps hold the engine.

    def step(self, *, shortens: bool) -> ModelStep:
        if (step := self.steps.get(shortens)) is None:
            settings = replace(self.settings, may_trim=True) if shortens else self.settings
            step = self.steps.setdefault(shortens, settings.step_for(self.model))
        return step


class _ChatCall:
    def __init__(
        self, guard: ChatGuard, mode: Mode, input: Any, config: RunnableConfig | None, kwargs: Any
    ) -> None:
        self._guard, self._bound, self._mode, self._input = guard, guard.bound, mode, input
        self._config, self._around = ensure_config(config), running.get()
        messages = guard.model._convert_input(input).to_messages()
        if any(PROVIDER_RAN in message.response_metadata for message in messages):
            self._input = messages = with_notices(messages)[0]
        self._request = ChatRequest(
            guard.model, messages, guard.bound.tools, kwargs, guard.bound.is_structured
        )
        self._listener: ModelListener | None = None
        self._parts: dict[str, Any] = {}
        """With `include_raw`, the latest of each part that the stream has given."""
        lineage = self._around.lineage() if self._around else ()
        self._step = guard.step(shortens=any(call.shortens for call in lineage))
        self._call = Call(self._step.name, self._step.traits, self._around)

    async def respond(self, *, streams: bool) -> ChatResponse:
        """Return the whole response, or a stream that has given its first chunk."""
        self._request.needs_listener |= streams
        handler = (
            (self._astart if self._mode.is_async else self._start)
            if streams
            else (self._ainvoke if self._mode.is_async else self._invoke)
        )
        asked = ModelCall(self._step, self._call, self._mode, self._request, handler)
        with ambient(self._config):
            made = await asked.try_once(self._conversation)
            if not is_response(made):
                made = await see_through(
                    asked.kind(self._conversation()), made, self._request, handler
                )
        tell_of_shown(self._listener)
        response = cast(ChatResponse, made)
        if response.error is not None:
            raise response.error
        return response

    def output_of(self, response: ChatResponse) -> Any:
        return response.structured_response if self._bound.is_structured else response.result[0]

    def noted(self, chunk: Any) -> Any:
        """Return a stream's chunk, and keep what it says of the structured output."""
        if self._bound.has_raw:
            self._parts |= chunk
        return chunk

    async def stream_ended(self, response: ChatResponse, error: Exception | None) -> None:
        """Report a stream that went wrong after its caller had read a part of it."""
        listener, verdict = self._listener, None
        if response.rest is None or listener is None:
            return
        if error is not None:
            verdict = verdicts.unfit_output(error) if self._bound.is_structured else None
        elif listener.reply is not None:
            model, tools = self._request.sent_to[-1], names_of(self._request.tools)
            verdict = judged(listener.reply, model, tools, listener, self._step.memory[None])
            if self._bound.has_raw and not (verdict and verdict.flaw is Flaw.REFUSED):
                verdict = self._flaw_in(self._parts) or verdict
        await tell_of_stream(
            self._step, self._call, self._mode, self._request.messages, listener, verdict, error
        )

    def _conversation(self) -> str | None:
        """Name the conversation by its first message. Without ids, no later request is known."""
        said = [message for message in self._request.messages if message.type != "system"]
        return said[0].id if said and all(message.id for message in said[:-1]) else None

    # One attempt.

    def _prepare(
        self, request: ChatRequest
    ) -> tuple[Any, tuple[Any, RunnableConfig], dict[str, Any]]:
        """Return the Runnable to call, with its arguments."""
        config = get_config()
        if request.sent_to and "run_id" in config:  # A trace takes an id only once.
            config = {**config, "run_id": uuid4()}
        request.sent_to.append(request.model)
        callbacks: Any = config.get("callbacks")
        handlers = getattr(callbacks, "handlers", callbacks) or ()
        self._listener = next((h for h in handlers if type(h) is ModelListener), None)
        input = self._input if request.messages is self._request.messages else request.messages
        runnable, settings = self._bound_for(request)
        return runnable, (input, config), settings

    def _bound_for(self, request: ChatRequest) -> tuple[Any, dict[str, Any]]:
        """Return the request's model with its tools or schema bound, and its keyword arguments."""
        bound, model, settings = self._bound, request.model, request.model_settings
        left_out = self._request.model_settings.keys() - settings.keys()
        if bound.rebind and (left_out or request.tools != bound.tools):  # A mend has changed them.
            runnable = bound.rebind(model, request.tools, left_out)
        elif model is self._guard.model:
            return bound.own or model, settings
        else:
            runnable = bound.fallbacks.get(id(model), model)
        return runnable, {k: v for k, v in settings.items() if k not in bound.own_settings}

    def _invoke(self, request: ChatRequest) -> ChatResponse:
        runnable, args, settings = self._prepare(request)
        try:
            return self._response(runnable.invoke(*args, **settings))
        except Exception as error:
            return self._unparsed(error)

    async def _ainvoke(self, request: ChatRequest) -> ChatResponse:
        runnable, args, settings = self._prepare(request)
        try:
            return self._response(await runnable.ainvoke(*args, **settings))
        except Exception as error:
            return self._unparsed(error)

    def _start(self, request: ChatRequest) -> ChatResponse:
        runnable, args, settings = self._prepare(request)
        stream, chunks = runnable.stream(*args, **settings), []
        try:
            for chunk in stream:
                chunks.append(chunk)
                if _says_something(chunk):
                    return ChatResponse([], chunks=chunks, rest=stream)
        except Exception as error:
            return self._unparsed(error)
        return self._silent(chunks)

    async def _astart(self, request: ChatRequest) -> ChatResponse:
        runnable, args, settings = self._prepare(request)
        stream, chunks = runnable.astream(*args, **settings), []
        try:
            async for chunk in stream:
                chunks.append(chunk)
                if _says_something(chunk):
                    return ChatResponse([], chunks=chunks, rest=stream)
        except Exception as error:
            return self._unparsed(error)
        return self._silent(chunks)

    def _silent(self, chunks: list[Any]) -> ChatResponse:
        """Return a stream that has ended with nothing in it, for which it is not yet too late."""
        flaw = verdicts.missing_output(Flaw.SPOILT) if self._bound.is_structured else None
        return ChatResponse(self._replies(), flaw=flaw, chunks=chunks)

    def _response(self, output: Any) -> ChatResponse:
        if not self._bound.is_structured:
            return ChatResponse([output])
        return ChatResponse(self._replies(), output, self._flaw_in(output))

    def _flaw_in(self, output: Any) -> ReplyVerdict | None:
        if self._bound.has_raw and isinstance(error := output.get("parsing_error"), Exception):
            return verdicts.unfit_output(error)
        parsed = output.get("parsed") if self._bound.has_raw else output
        return verdicts.missing_output(Flaw.SPOILT) if parsed is None else None

    def _unparsed(self, error: Exception) -> ChatResponse:
        """Return the parser's error as a flaw of the reply. Raise any other."""
        if not self._bound.is_structured or (flaw := verdicts.unfit_output(error)) is None:
            raise error
        # OpenAI's client parses by itself, and then gives no reply.
        return ChatResponse(self._replies() or [AIMessage("")], flaw=flaw, error=error)

    def _replies(self) -> list[Any]:
        reply = self._listener and self._listener.reply
        return [reply] if reply else []


def _says_something(chunk: Any) -> bool:
    if isinstance(chunk, AIMessageChunk):
        return bool(chunk.content or chunk.tool_call_chunks or chunk.additional_kwargs)
    return chunk is not None
