"""Host the recovery of an `engine.model` call, which leaves any question to the guard around it."""

from dataclasses import replace
from typing import Any

from langgraph.config import get_config

from recovery_engine.agents.chat.request import ChatRequest
from recovery_engine.agents.model_attempt import Handler
from recovery_engine.core.call import Call, data_digest
from recovery_engine.core.host import Host
from recovery_engine.core.incident import IncidentWriter
from recovery_engine.core.losses import Losses
from recovery_engine.core.modes import Mode
from recovery_engine.core.recent import Recent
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

_spent_in_runs: Recent[bool] = Recent()
"""The requests whose retries are spent, of calls that have no guard around them to note it."""


class _ChatHost(Host):
    kind: ModelKind

    def __init__(self, kind: ModelKind, messages: list[Any]) -> None:
        super().__init__(kind)
        callbacks = get_config().get("callbacks")
        self._tags = getattr(callbacks, "tags", ())
        self._run = getattr(callbacks, "parent_run_id", None)
        self._spent_key = "retries spent", kind.step.dependency.name, data_digest(messages)

    async def ask(self, question: Escalation) -> None:
        if (around := self.call.parent) is not None:
            around.notes[self._spent_key] = True
        elif self._run is not None:
            _spent_in_runs.keep((self._run, self._spent_key), True)

    @property
    def is_retried_outside(self) -> bool:
        if any(tag.startswith(_RETRY_TAG) for tag in self._tags):
            return True
        if (around := self.call.parent) is not None:
            return self._spent_key in around.notes
        return self.site.is_a_retry or (self._run, self._spent_key) in _spent_in_runs


async def see_through(
    kind: ModelKind, made: FirstAttempt | None, request: ChatRequest, handler: Handler
) -> Any:
    """Return the response. With nothing left to try, end as the model itself has ended."""
    host = _ChatHost(kind, request.messages)
    ending = await Recovery(host).run(made)
    if not isinstance(escalated := ending.signal, Escalated):
        return ending.unwrap()
    error, around = kind.own_error, kind.call.parent
    if around is None:
        await _close(host.writer, Result.UNRESOLVED)
    was_called = any(model is request.model for model in request.sent_to)
    if error is None or not (was_called or isinstance(error, Flawed)):
        # The circuit has held the model back, and the caller's `except` knows only its errors.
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
        host.losses.used_after_all([kind.own_error_from])
        await _close(host.writer, Result.UNRESOLVED)
        if kind.state.discard is None:
            return error.response
        # Its id has been discarded, and LangGraph streams a message only under a new one.
        replies = [reply.model_copy(update={"id": None}) for reply in error.response.result]
        return replace(error.response, result=replies)
    error = error.response.error if isinstance(error, Flawed) else error
    escalated.__cause__ = None
    mark_as_spent(error, escalated)
    raise error


async def _close(writer: IncidentWriter, result: Result) -> None:
    writer.mark(Outcome.INTERRUPTED)
    writer.close(result)
    await writer.save()


def tell_of_shown(listener: ModelListener | None) -> None:
    """Tell the node of a reply that was streamed, which it takes back if it runs again."""
    if listener is not None and listener.shown and (node := listener_here()) is not None:
        node.message_ids.append(listener.shown)


async def tell_of_stream(
    step: ModelStep,
    call: Call,
    mode: Mode,
    prompt: list[Any],
    listener: ModelListener,
    verdict: ReplyVerdict | None,
    error: Exception | None,
) -> None:
    """Leave a stream's late fault to the node, which can run again. With no node, record it."""
    if (node := listener_here()) is not None:
        if verdict or error:
            node.hear(Heard(prompt, verdict, error))
    elif (fault := verdict.failure() if verdict else error) is not None:
        writer = IncidentWriter(step.services, mode, step.services.locate())
        writer.open(step.name, step.services.diagnose(fault), fault)
        if error is not None:  # The caller has used a reply that is merely flawed.
            Losses(call, writer.state, step.services.clock).attempt_failed(resumes_graphs=False)
        writer.close(Result.UNRESOLVED)
        await writer.save()
