"""Which tools are unsafe to repeat, also where they run beneath a guard and have none of their own.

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

from recovery_engine.agents.undo import UndoBeneath
from recovery_engine.core.frame import Frame, handed_over_by, running
from recovery_engine.core.intent import Intent
from recovery_engine.core.modes import Sync, complete
from recovery_engine.core.services import Services
from recovery_engine.diagnosis import Failure
from recovery_engine.diagnosis.effects import Witness
from recovery_engine.graph.internals import ambient_is
from recovery_engine.kinds.tool.arguments import digest
from recovery_engine.kinds.tool.errors import ErrorMessage, is_refusal
from recovery_engine.observe.threads import witnesses
from recovery_engine.protocol.decision import may_have_acted
from recovery_engine.protocol.effects import Fate, barring
from recovery_engine.protocol.errors import Stopped

IsUnsafe = Callable[[str, Mapping[str, Any] | None], bool]
"""Given a tool's name and metadata."""


def says_it_writes(metadata: Mapping[str, Any] | None) -> bool:
    """Whether an MCP tool's annotations say that it writes, and not that it may be repeated."""
    match metadata:
        case {"mcp": {"tool": {"annotations": Mapping() as hints}}} | (Mapping() as hints):
            read_only = hints.get("readOnlyHint", hints.get("read_only_hint"))
            repeats = hints.get("idempotentHint", hints.get("idempotent_hint"))
            return read_only is False and repeats is not True
    return False


class _Lookout(BaseCallbackHandler):
    """For one attempt of one guarded call. Under `ainvoke` LangChain calls it on a thread."""

    raise_error = True
    ignore_llm = ignore_chat_model = ignore_chain = ignore_retriever = True
    ignore_retry = ignore_custom_event = True
    is_over = False

    def __init__(
        self,
        services: Services,
        is_unsafe: IsUnsafe,
        undos: list[UndoBeneath],
        config: RunnableConfig,
        watches: bool,
    ) -> None:
        self.is_unsafe, self.undos, self.watches = is_unsafe, undos, watches
        self.seen = frame.effects if (frame := running.get()) and services.watch_http else []
        self._services, self._config = services, config
        self._to_keep: dict[UUID, Callable[[Any], None]] = {}
        self._running: dict[UUID, tuple[Frame, Intent, int, bool]] = {}
        """With each, how many writes the watcher had seen before it, and whether it is MCP's."""

    @property
    def ignore_agent(self) -> bool:
        """This covers tools' events. A nearer guard sees to its own, as this one does."""
        return _nearest.get() is not self or ambient_is(self._config)

    def on_tool_start(self, serialized: Any, input_str: str, *, run_id: UUID, **more: Any) -> None:
        name, services = str(serialized.get("name")), self._services
        unsafe = self.is_unsafe(name, more.get("metadata"))
        undo = next((each for each in self.undos if each.step_with_undo(name)), None)
        if not (unsafe or undo) or _above() is None:
            return
        # Parallel calls start in any order, so the model's id for the call tells them apart.
        frame = Frame(name + (suffix := f"/{more.get('tool_call_id')}"), running.get())
        frame.suffix = suffix
        frame.locate, frame.input = services.locate, more.get("inputs")
        site, likeness = services.locate(), digest(name, more.get("inputs") or {"": input_str})
        if (why := services.stop_for(site)) is not None:
            raise Stopped(why)
        if undo is not None:
            frame.has_undo, call_id = True, str(more.get("tool_call_id"))
            self._to_keep[run_id] = partial(undo.keep, name, frame.key, frame.input, call_id)
        if not unsafe:
            return
        intent = Intent(services, Sync(services.clock), frame, site, lambda: [likeness])
        try:
            complete(intent.record())
        except Failure as held:
            if held.code == "OUTCOME_UNKNOWN":
                frame.tell_outer_calls(doubt=frame.doubt or frame.idempotency_key)
            raise
        frame.tell_outer_calls(sheltered=site.is_resumed_by)
        self._running[run_id] = frame, intent, len(self.seen), says_it_writes(more.get("metadata"))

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
        frame, intent, sent_before, is_mcp = started
        if isinstance(error, GraphBubbleUp) and not isinstance(error, GraphInterrupt):
            complete(intent.returned())
        elif isinstance(error, GraphInterrupt) or not self._acted(error, sent_before, is_mcp):
            complete(intent.withdraw())
        else:
            intent.failed(frame.idempotency_key)
            frame.tell_outer_calls(doubt=frame.idempotency_key)

    def _acted(self, error: BaseException, sent_before: int, is_mcp: bool) -> bool:
        seen = self.seen[sent_before:]
        diagnosis = self._services.diagnose(
            error, Witness(sum(e.fate is Fate.REFUSED for e in seen))
        )
        if is_refusal(error, diagnosis, unsafe=True):
            # The write that the watcher saw an MCP tool make is the call that brought this answer.
            return not is_mcp and bool(barring(seen, False, diagnosis))
        return may_have_acted(diagnosis, idempotent=False) or bool(barring(seen, False, diagnosis))


_nearest: ContextVar[_Lookout | None] = ContextVar("recovery_lookout", default=None)
register_configure_hook(_nearest, inheritable=True)
witnesses.append(_nearest)


def _above() -> _Lookout | None:
    """A plain thread that outlives the attempt may be a queue's, and go on to serve others."""
    nearest = _nearest.get()
    return None if nearest is None or (nearest.is_over and handed_over_by.get()) else nearest


def unsafe_above(name: str, metadata: Mapping[str, Any] | None) -> bool:
    """Whether a guard around this code calls that tool unsafe."""
    return (above := _above()) is not None and above.is_unsafe(name, metadata)


def needs_a_lookout(is_unsafe: IsUnsafe | None, undo: UndoBeneath | None) -> bool:
    return not (is_unsafe is None and undo is None and _nearest.get() is None)


@contextmanager
def looking_out(
    services: Services,
    is_unsafe: IsUnsafe | None,
    undo: UndoBeneath | None,
    config: RunnableConfig,
    *,
    watch: bool,
) -> Iterator[None]:
    """Run a guarded call under `config`. `is_unsafe` is None if no tool can be unsafe.

    `watch` is whether one is known to be, since only then may the HTTP watcher be installed.
    """
    if not needs_a_lookout(is_unsafe, undo):
        yield
        return
    above = _above()
    tests = [test for test in (is_unsafe, above and above.is_unsafe) if test]
    undos = [*([undo] if undo else ()), *(above.undos if above else ())]
    watch = watch or (above is not None and above.watches)
    lookout = _Lookout(services, lambda *t: any(test(*t) for test in tests), undos, config, watch)
    token = _nearest.set(lookout)
    try:
        yield
    finally:
        lookout.is_over = True
        _nearest.reset(token)
