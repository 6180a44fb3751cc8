"""Guard the unsafe tools of a sub-agent that runs inside a guarded call and has no guard itself.

A sub-agent can inherit an agent's tools and not its middleware. LangChain's callbacks still reach
it, so a handler gives each unsafe call there an intent, and tells the guards above how it ended.
A call there that has an undo is kept for it.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.runnables import RunnableConfig
from langchain_core.tracers.context import register_configure_hook
from langgraph.errors import GraphBubbleUp, GraphInterrupt

from recovery_engine.agents.undo import SubAgentUndo
from recovery_engine.core.call import Call, Traits, handed_over_by, running
from recovery_engine.core.intent import Intent
from recovery_engine.core.modes import Sync, complete
from recovery_engine.core.services import Services
from recovery_engine.diagnosis import Failure
from recovery_engine.diagnosis.writes import Risk
from recovery_engine.graph.internals import ambient_is
from recovery_engine.kinds.tool.arguments import digest
from recovery_engine.kinds.tool.errors import ErrorMessage, is_refusal
from recovery_engine.observe.mcp import annotated_risk
from recovery_engine.observe.threads import witnesses
from recovery_engine.protocol.effects import SideEffect, barring, in_doubt, may_repeat, witness_of
from recovery_engine.protocol.errors import Stopped

IsUnsafe = Callable[[str, Mapping[str, Any] | None], bool]
"""Given a tool's name and metadata."""


def says_it_writes(metadata: Mapping[str, Any] | None) -> bool:
    """Return whether an MCP tool's annotations say that it writes, and is not idempotent."""
    return annotated_risk(metadata) is Risk.WRITE


class _SubAgentHandler(BaseCallbackHandler):
    """Hears the tools inside one attempt. Under `ainvoke` LangChain calls it on a thread."""

    raise_error = True
    ignore_llm = ignore_chat_model = ignore_chain = ignore_retriever = True
    ignore_retry = ignore_custom_event = True
    is_over = False

    def __init__(
        self,
        services: Services,
        is_unsafe: IsUnsafe,
        undos: list[SubAgentUndo],
        config: RunnableConfig,
    ) -> None:
        self.is_unsafe, self.undos = is_unsafe, undos
        self._call = running.get()
        self._services, self._config = services, config
        self._to_keep: dict[UUID, Callable[[Any], None]] = {}
        self._running: dict[UUID, tuple[Call, Intent, set[SideEffect], bool]] = {}
        """Each unsafe call, with the effects that were seen before it, and whether it is MCP's."""

    @property
    def ignore_agent(self) -> bool:
        """Return whether to ignore a tool's events, because a guard sees to that call itself."""
        return _nearest.get() is not self or ambient_is(self._config)

    def on_tool_start(self, serialized: Any, input_str: str, *, run_id: UUID, **more: Any) -> None:
        name, services = str(serialized.get("name")), self._services
        unsafe = self.is_unsafe(name, more.get("metadata"))
        undo = next((each for each in self.undos if each.step_with_undo(name)), None)
        if not (unsafe or undo) or _above() is None:
            return
        # Parallel calls start in any order, so the model's id for the call tells them apart. In an
        # agent that saves nothing, the model makes up new ids each time that it is run.
        site, inputs = services.locate(), more.get("inputs")
        identity = [digest(name, inputs or {"": input_str})]
        suffix = f"/{more.get('tool_call_id') if site.can_pause else identity[0]}"
        call = Call(name + suffix, Traits(False, False, services.locate), running.get(), inputs)
        call.suffix, call.passed = suffix, ((), inputs or {})
        if (why := services.stop_for(site)) is not None:
            raise Stopped(why)
        if undo is not None:
            call.has_undo, call_id = True, str(more.get("tool_call_id"))
            self._to_keep[run_id] = partial(undo.keep, name, call.key, inputs, call_id)
        if not unsafe:
            return
        intent = Intent(services, Sync(services.clock), call, site, lambda: identity)
        try:
            complete(intent.record())
        except Failure as held:
            if held.code == "OUTCOME_UNKNOWN":
                doubt = in_doubt(call.effects)
                intent.leave_to_outer_calls((doubt and doubt.key) or call.idempotency_key)
            raise
        self._running[run_id] = (
            call,
            intent,
            set(self._seen()),
            says_it_writes(more.get("metadata")),
        )

    def on_tool_end(self, output: Any, *, run_id: UUID, **more: Any) -> None:
        if getattr(output, "status", None) == "error":
            self.on_tool_error(ErrorMessage(output.text), run_id=run_id)
            return
        if keep := self._to_keep.pop(run_id, None):
            keep(output)
        if started := self._running.pop(run_id, None):
            complete(started[1].returned())

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **more: Any) -> None:
        if (started := self._running.pop(run_id, None)) is None:
            return
        call, intent, sent_before, is_mcp = started
        if isinstance(error, GraphBubbleUp) and not isinstance(error, GraphInterrupt):
            complete(intent.returned())
        elif isinstance(error, GraphInterrupt) or not self._acted(error, sent_before, is_mcp):
            complete(intent.withdraw())
        else:
            intent.failed(call.idempotency_key)
            intent.leave_to_outer_calls(call.idempotency_key)

    def _seen(self) -> list[SideEffect]:
        return [effect for effect in self._call.effects if effect.observed] if self._call else []

    def _acted(self, error: BaseException, sent_before: set[SideEffect], is_mcp: bool) -> bool:
        seen = [effect for effect in self._seen() if effect not in sent_before]
        diagnosis = self._services.diagnose(error, witness_of(seen))
        if is_refusal(error, diagnosis, unsafe=True):
            # The write that the watcher saw an MCP tool make is the call that brought this answer.
            return not is_mcp and bool(barring(seen, False, diagnosis))
        return not may_repeat(seen, False, diagnosis)


_nearest: ContextVar[_SubAgentHandler | None] = ContextVar("recovery_sub_agents", default=None)
register_configure_hook(_nearest, inheritable=True)
witnesses.append(_nearest)


def _above() -> _SubAgentHandler | None:
    """Return the nearest handler, unless its attempt is over and this thread has outlived it."""
    nearest = _nearest.get()
    return None if nearest is None or (nearest.is_over and handed_over_by.get()) else nearest


def unsafe_above(name: str, metadata: Mapping[str, Any] | None) -> bool:
    """Return whether a guard around this code calls that tool unsafe."""
    return (above := _above()) is not None and above.is_unsafe(name, metadata)


def must_watch(is_unsafe: IsUnsafe | None, undo: SubAgentUndo | None) -> bool:
    return not (is_unsafe is None and undo is None and _nearest.get() is None)


@contextmanager
def watching_sub_agents(
    services: Services,
    is_unsafe: IsUnsafe | None,
    undo: SubAgentUndo | None,
    config: RunnableConfig,
) -> Iterator[None]:
    """Run a guarded call under `config`. `is_unsafe` is None if no tool can be unsafe."""
    if not must_watch(is_unsafe, undo):
        yield
        return
    above = _above()
    tests = [test for test in (is_unsafe, above and above.is_unsafe) if test]
    undos = [*([undo] if undo else ()), *(above.undos if above else ())]
    handler = _SubAgentHandler(services, lambda *t: any(test(*t) for test in tests), undos, config)
    token = _nearest.set(handler)
    try:
        yield
    finally:
        handler.is_over = True
        _nearest.reset(token)
