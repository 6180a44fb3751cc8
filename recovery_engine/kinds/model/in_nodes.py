"""Hear the model calls that a node's own code makes, through LangChain's callbacks.

The engine changes none of these calls. It learns of flawed replies, and of errors that are caught.
"""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any
from uuid import UUID

from langchain_core.messages import AIMessage
from langchain_core.outputs import LLMResult
from langchain_core.tracers.context import register_configure_hook

from recovery_engine.core.call import Call, running
from recovery_engine.kinds.model import verdicts
from recovery_engine.kinds.model.listener import ModelListener
from recovery_engine.kinds.model.text_calls import names_of
from recovery_engine.kinds.model.usage import listen_to_usage
from recovery_engine.kinds.model.verdicts import NO_CHOICES, Flaw, ReplyVerdict

_LISTENER = "model listener"


@dataclass(slots=True)
class Heard:
    """One model call that went wrong. It has a flawed reply, or else an error."""

    prompt: list[Any]
    verdict: ReplyVerdict | None = None
    error: Exception | None = None
    from_client: bool = False
    """The model is a provider's client, and not a script."""


@dataclass(slots=True)
class _Asked:
    prompt: list[Any]
    tools: list[str]
    method: str | None
    """How structured output was asked for, if it was."""
    from_client: bool


class NodeListener(ModelListener):
    """Listens to one attempt of a node."""

    ignore_chain = ignore_chat_model = False

    def __init__(self, call: Call) -> None:
        super().__init__()
        self.heard: list[Heard] = []
        self.message_ids: list[str] = []
        """Those of every reply, which a reader of the run's stream may have been given."""
        self._call, self._notes = call, call.notes
        self._asked: dict[UUID, _Asked] = {}
        self._parsers: set[UUID] = set()
        self._latest: list[Any] | None = None
        """The prompt of the latest reply that a provider gave."""

    def hear(self, heard: Heard) -> None:
        self.heard.append(heard)
        if self._call.notes is self._notes:  # Or its attempt has timed out and been replaced.
            self._call.hides_a_failure = True

    def on_chat_model_start(
        self, serialized: Any, messages: Any, *, run_id: UUID, **more: Any
    ) -> None:
        format = (more.get("options") or {}).get("ls_structured_output_format")
        method = format and str(format.get("kwargs", {}).get("method"))
        tools = names_of((more.get("invocation_params") or {}).get("tools") or ())
        self._asked[run_id] = _Asked(messages[0], tools, method, _is_a_client(serialized))

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **more: Any) -> None:
        super().on_llm_end(response, run_id=run_id)
        if (asked := self._asked.pop(run_id, None)) is None:
            return
        reply = (
            None if self.had_no_choices else getattr(response.generations[0][0], "message", None)
        )
        if reply is not None and reply.id:
            self.message_ids.append(reply.id)
        if verdict := NO_CHOICES if reply is None else self._judge(reply, asked):
            self.hear(Heard(asked.prompt, verdict))
        else:
            # The node has asked again by itself, perhaps after telling the model what was wrong.
            self.heard = [h for h in self.heard if asked.prompt[: len(h.prompt)] != h.prompt]

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **more: Any) -> None:
        if (stream := self._streams.get(run_id)) and stream.message_id:
            self.message_ids.append(stream.message_id)
        if (asked := self._asked.pop(run_id, None)) and isinstance(error, Exception):
            is_parsed = asked.method and asked.from_client
            verdict = verdicts.unfit_output(error) if is_parsed else None
            self.hear(Heard(asked.prompt, verdict, error, asked.from_client))

    def on_chain_start(self, serialized: Any, inputs: Any, *, run_id: UUID, **more: Any) -> None:
        if more.get("run_type") == "parser":
            self._parsers.add(run_id)

    def on_chain_error(self, error: BaseException, *, run_id: UUID, **more: Any) -> None:
        if run_id in self._parsers and self._latest is not None and isinstance(error, Exception):
            refused = any(
                h.prompt is self._latest and h.verdict and h.verdict.flaw is Flaw.REFUSED
                for h in self.heard
            )
            if not refused and (verdict := verdicts.unfit_output(error)):
                self.hear(Heard(self._latest, verdict, error))

    def _judge(self, reply: AIMessage, asked: _Asked) -> ReplyVerdict | None:
        if not verdicts.has_provider_metadata(reply):
            self._latest = None
            says_nothing = not (reply.content or reply.tool_calls or reply.invalid_tool_calls)
            was_streamed = self.arguments_of(reply) is not None
            return NO_CHOICES if asked.from_client and was_streamed and says_nothing else None
        self._latest = asked.prompt
        verdict = verdicts.judge(reply, self.arguments_of(reply), tools=asked.tools)
        if verdict and verdict.flaw is Flaw.UNFINISHED and not verdicts.reasons_of(reply):
            return None  # Many servers give no reason, and only a model that is wrapped is known.
        lacks_output = asked.method == "function_calling" and not reply.tool_calls
        if lacks_output and not (verdict and verdict.flaw in (Flaw.SPOILT, Flaw.REFUSED)):
            return verdicts.missing_output(Flaw.SPOILT)
        return verdict


def _is_a_client(serialized: Any) -> bool:
    """Tell a provider's client from a script, by what callbacks are told of the model."""
    said = serialized or {}
    module = ".".join(said.get("id", ())[:-1])
    in_a_package = re.match(r"langchain_(?!core)", module) and "fake" not in module
    return bool(in_a_package) or said.get("type") == "constructor"


def listener_of(call: Call) -> NodeListener | None:
    """Return the listener of the node's latest attempt, if it has used LangChain at all."""
    return call.notes.get(_LISTENER)


def listener_here() -> NodeListener | None:
    """Return the listener of the node whose own code is running, or of a plain step in that."""
    call = running.get()
    while call is not None and call.site is None and not call.is_model:
        call = call.parent
    if call is None or not call.is_node:
        return None
    found: NodeListener | None = listener_of(call)
    return found or call.notes.setdefault(_LISTENER, NodeListener(call))


class _Variable:
    """LangChain asks this for a handler, as it would a context variable that each node had set."""

    get = staticmethod(listener_here)


@cache
def listen_in_nodes() -> None:
    listen_to_usage()
    register_configure_hook(_Variable(), inheritable=False)  # type: ignore[arg-type]
