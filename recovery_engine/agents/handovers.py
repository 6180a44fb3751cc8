"""End the incidents that were left to the model, once a turn shows what came of them."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from recovery_engine.core.call import Call
from recovery_engine.core.incident import IncidentWriter, Row
from recovery_engine.core.services import Services
from recovery_engine.core.state import State
from recovery_engine.kinds.conversation.transcript import MODEL, Handover, Turn
from recovery_engine.ledger.records import Attempt, Incident
from recovery_engine.protocol.errors import UnknownId
from recovery_engine.protocol.vocabulary import Outcome, Result


async def close(call: Call, handovers: Iterable[Handover], result: Result) -> None:
    """`call` is the later tool call or model call that saw the end."""
    outcome = Outcome.FAILED if result is Result.UNRESOLVED else Outcome.SUCCEEDED
    for handover in handovers:
        state = State(incident=handover.incident)
        writer = IncidentWriter(call.services, call.mode, call.site, state)
        for attempt in handover.attempts:
            writer.mark(outcome, attempt)
        writer.close(result)
        await writer.save()


async def end_turn(call: Call, messages: Sequence[Any], *, answered: bool = False) -> None:
    """The turn that `messages` end in is over, so what the model has not mended stays so.

    If the model has `answered` the user, it has dealt with a tool's feedback in its own way.
    """
    for id, handover in Turn.of(messages).handovers.items():
        known = await call.mode.block(recorded, call.services, id)
        if known is None or known.result is Result.RECOVERING:
            dealt_with = answered and handover.incident.get("feedback")
            end = Result.EXPECTED if dealt_with else Result.UNRESOLVED
            left_its_loop = answered and not handover.tool
            await close(call, [handover], Result.RECOVERED if left_its_loop else end)


async def end_dropped_step(call: Call) -> None:
    """A new turn dropped a paused step with its marks, so only the ledger knows its handovers."""
    store, thread_id = call.services.store, call.site.thread_id
    if thread_id is None:
        return

    def still_open() -> list[Incident]:
        return store.incidents.find(None, None, thread_id=thread_id, result=Result.RECOVERING)

    for incident in await call.mode.block(store.softly, still_open) or ():
        running = [a for a in incident.attempts if a.outcome is Outcome.RUNNING]
        if running and all(attempt.detail == MODEL for attempt in running):
            rows = [_row(a) | {"fingerprint": incident.fingerprint} for a in running]
            await close(call, [Handover(incident.step, _row(incident), rows)], Result.UNRESOLVED)


def recorded(services: Services, incident_id: str) -> Incident | None:
    """The incident as the ledger has it, if it can say. It blocks."""
    try:
        return services.store.softly(lambda: services.store.incidents.get(incident_id))
    except UnknownId:
        return None


def _row(record: Incident | Attempt) -> Row:
    row = {name: value for name, value in asdict(record).items() if name != "attempts"}
    return row | {"started_at": record.started_at.timestamp()}
