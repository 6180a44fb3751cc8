"""Host the recovery of an `engine.model` call, which leaves any question to the guard around it."""

from typing import Any

from langgraph.config import get_config

from recovery_engine.agents.model_attempt import Handler
from recovery_engine.core.call import data_digest
from recovery_engine.core.host import Host
from recovery_engine.core.incident import IncidentWriter
from recovery_engine.core.modes import Mode
from recovery_engine.core.recovery import Recovery
from recovery_engine.core.results import FirstAttempt
from recovery_engine.core.signals import mark_as_spent
from recovery_engine.core.swallowed import take_back
from recovery_engine.kinds.model.in_nodes import Heard, listener_here
from recovery_engine.kinds.model.kind import ModelKind, ModelStep
from recovery_engine.kinds.model.listener import ModelListener
from recovery_engine.kinds.model.verdicts import Flawed, ReplyVerdict
from recovery_engine.protocol.errors import Escalated
from recovery_engine.protocol.questions import Escalation
from recovery_engine.protocol.vocabulary import Outcome, Result

_RETRY_TAG = "retry:attempt:"
"""How LangChain's `with_retry` marks each try after its first."""


class _ChatHost(Host):
    kind: ModelKind

    def __init__(self, kind: ModelKind, messages: list[Any]) -> None:
        super().__init__(kind)
        self._spent_key = "retries spent", kind.step.dependency.name, data_digest(messages)

    async def ask(self, question: Escalation) -> None:
        if (around := self.call.parent) is not None:
            around.notes[self._spent_key] = True

    @property
    def is_retried_outside(self) -> bool:
        around = self.call.parent
        tags = getattr(get_config().get("callbacks"), "tags", ())
        by_with_retry = any(tag.startswith(_RETRY_TAG) for tag in tags)
        return by_with_retry or (around is not None and self._spent_key in around.notes)


async def see_through(
    kind: ModelKind, made: FirstAttempt | None, request: Any, handler: Handler
) -> Any:
    """Return the response. With nothing left to try, end as the model itself has ended."""
    host = _ChatHost(kind, request.messages)
    ending = await Recovery(host).run(made)
    if not isinstance(escalated := ending.signal, Escalated):
        return ending.unwrap()
    error, around = kind.own_error, kind.call.parent
    if around is None:
        await _close(host.writer, Result.UNRESOLVED)
    if error is None:
        # No model was called, and the caller's `except` knows only the provider's errors.
        try:
            response = await kind.mode.run(handler, request)
        except Exception as own:
            error = own
        else:
            kind.step.dependency.succeeded(testing=True)
            take_back(around, escalated)
            await _close(host.writer, Result.RECOVERED)
            return response
    if isinstance(error, Flawed) and error.response.error is None:
        take_back(around, escalated)
        await _close(host.writer, Result.UNRESOLVED)
        return error.response
    error = error.response.error if isinstance(error, Flawed) else error
    escalated.__cause__ = None
    mark_as_spent(error, escalated)
    raise error


async def _close(writer: IncidentWriter, result: Result) -> None:
    writer.mark(Outcome.INTERRUPTED)
    writer.close(result)
    await writer.save()


async def tell_of_stream(
    step: ModelStep,
    mode: Mode,
    prompt: list[Any],
    listener: ModelListener,
    verdict: ReplyVerdict | None,
    error: Exception | None,
) -> None:
    """Leave a stream's late fault to the node, which can run again. With no node, record it."""
    if (node := listener_here()) is not None:
        node.message_ids += [listener.shown] if listener.shown else []
        if verdict or error:
            node.hear(Heard(prompt, verdict, error))
    elif (fault := verdict.failure() if verdict else error) is not None:
        writer = IncidentWriter(step.services, mode, step.services.locate())
        writer.open(step.name, step.services.diagnose(fault), fault)
        writer.close(Result.UNRESOLVED)
        await writer.save()
