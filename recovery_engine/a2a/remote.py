"""Call another agent directly, as a graph's node, or as a tool."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Unpack

from langchain_core.messages import AIMessage, convert_to_messages
from langchain_core.tools import BaseTool, StructuredTool

from recovery_engine.a2a.addresses import agent_url, checked_token, usable_correlation_id
from recovery_engine.a2a.exchange import Exchange, ambient_correlation_id
from recovery_engine.a2a.parts import Content
from recovery_engine.a2a.peer import Peer
from recovery_engine.a2a.relay import Relay
from recovery_engine.a2a.replies import Question, as_text
from recovery_engine.core.call import running
from recovery_engine.core.clock import Clock
from recovery_engine.core.modes import Async, Mode, Sync, complete
from recovery_engine.core.options import Options
from recovery_engine.diagnosis import Category, Effect, Failure
from recovery_engine.engine import Engine
from recovery_engine.graph.internals import RunnableCallable
from recovery_engine.protocol.policy import Policy, is_seconds
from recovery_engine.protocol.questions import short_id

_SCHEDULE = ("max_retries", "immediate_first_retry", "backoff")


class RemoteAgent:
    """An A2A agent of version 1.0 or 0.3. Nothing is fetched before the first call.

    Args:
        url: The agent's address, under which its card is found, or the card's own.
        token: A bearer token. It is sent to the origin of `url` and nowhere else.
        timeout: Seconds for one attempt. The default leaves a peer time for its own recovery.
    """

    def __init__(self, url: str, token: str | None = None, *, timeout: float = 600) -> None:
        if not is_seconds(timeout) or not timeout:
            raise ValueError(f"timeout must be a number of seconds above 0, not {timeout!r:.40}.")
        self._peer = Peer(agent_url(url), checked_token(token), timeout)

    async def send(
        self,
        text: str,
        *,
        task_id: str | None = None,
        context_id: str | None = None,
        correlation_id: str | None = None,
    ) -> str:
        """Make one attempt, and return the reply's text or raise Failure.

        `task_id` makes `text` the answer to that task's question. `context_id` names a
        conversation. Inside a graph, `correlation_id` defaults to the run's. When a guarded step
        is retried, a message that got no reply goes again under the same messageId, if the peer's
        card promises to run it once. Otherwise its outcome is unknown.
        """
        if not isinstance(text, str):
            raise TypeError(f"A message must be text, not {type(text).__name__}.")
        if correlation_id is not None and usable_correlation_id(correlation_id) is None:
            raise ValueError("A correlation id is up to 128 letters, digits and any of '_.:-'.")
        outcome = await Exchange(self._peer, text, Async(Clock())).send_once(
            task_id or "", context_id or "", correlation_id or ambient_correlation_id()
        )
        if isinstance(outcome, Question):
            raise outcome.unanswered()
        return as_text(outcome)

    def as_node(self, engine: Engine, **options: Unpack[Options]) -> Any:
        """Return a guarded node that sends the last of `messages` and adds the reply.

        It takes the options of `engine.node`.
        """
        if not isinstance(engine, Engine):
            raise TypeError(f"as_node needs an Engine, not {type(engine).__name__}.")
        services, url = engine.services, str(self._peer.url)
        schedule = {name: getattr(Policy.a2a(), name) for name in _SCHEDULE}
        policy = options["policy"] = options.get("policy") or replace(services.policy, **schedule)
        # Two internal hosts read the same once they are masked.
        masked = services.redactor(url)
        options.setdefault("dependency", url if masked == url else f"{masked} {short_id(url, 6)}")

        async def call(state: Any, mode: Mode) -> dict[str, Any]:
            guarded = running.get()
            assert guarded is not None
            relay = Relay(services, policy, guarded, mode)
            reply = await Exchange(self._peer, _last_text(state), mode, relay).reply()
            return {"messages": [AIMessage(reply)] if reply else []}

        def run(state: Any) -> dict[str, Any]:
            return complete(call(state, Sync(services.clock)))

        async def arun(state: Any) -> dict[str, Any]:
            return await call(state, Async(services.clock))

        return engine.node(RunnableCallable(run, arun, name="remote_agent", trace=False), **options)

    def as_tool(
        self,
        name: str = "ask_agent",
        description: str = "Send a message to another agent, and get its reply.",
    ) -> BaseTool:
        """Return a tool that makes one attempt, for `engine.tool_node` or the middleware."""
        if not isinstance(name, str):
            raise TypeError(
                f"as_tool takes a name, not {type(name).__name__}. "
                "To recover its calls, pass the tool to engine.tool_node."
            )

        async def call(message: str, mode: Mode) -> Content:
            try:
                return _for_a_tool(await Exchange(self._peer, message, mode).reply())
            except Failure as failure:
                raise _in_fixed_words(failure) from None

        def run(message: str) -> Content:
            return complete(call(message, Sync(Clock())))

        async def arun(message: str) -> Content:
            return await call(message, Async(Clock()))

        return StructuredTool.from_function(run, arun, name, description)


def _last_text(state: Any) -> str:
    """Return the text of the last message that has any and is not a tool's error."""
    held = state.get("messages") if isinstance(state, Mapping) else getattr(state, "messages", None)
    for message in reversed(convert_to_messages(held or [])):
        if message.text and getattr(message, "status", None) != "error":
            return str(message.text)
    raise Failure(
        "There is no message to send to the agent",
        category=Category.LOGIC,
        hint="Put a message with text in the state's `messages` before this node.",
        effect=Effect.NONE,
    )


def _for_a_tool(reply: Content) -> Content:
    """Relabel audio and video as files, or LangChain turns the whole result into JSON text."""
    if isinstance(reply, str):
        return reply
    return [b | {"type": "file"} if b["type"] in ("audio", "video") else b for b in reply]


def _in_fixed_words(failure: Failure) -> Failure:
    """Remove the peer's own words from a failure, since the model may see a tool's error."""
    return Failure(
        f"{failure.message.partition(':')[0]} ({failure.code})",
        category=failure.category,
        code=failure.code,
        retry_after=failure.retry_after,
        hint=failure.hint,
        effect=failure.effect,
        details=failure.details,
    )
