"""End the incidents that were left to the model, once a turn shows what came of them."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from recovery_engine.core.host import Host
from recovery_engine.core.incident import IncidentWriter
from recovery_engine.core.services import Services
from recovery_engine.core.state import Row, State
from recovery_engine.kinds.conversation.transcript import MODEL, Handover, Turn
from recovery_engine.ledger.records import Attempt, Incident
from recovery_engine.protocol.errors import UnknownId
from recovery_engine.protocol.vocabulary import Outcome, Result


async def close(host: Host, handovers: Iterable[Handover], result: Result) -> None:
    """End these incidents. `host` is that of the later call which saw what became of them."""
    outcome = Outcome.FAILED if result is Result.UNRESOLVED else Outcome.SUCCEEDED
    for handover in handovers:
        state = State(incident=handover.incident)
        writer = IncidentWriter(host.services, host.mode, host.site, state)
        for attempt in handover.attempts:
            writer.mark(outcome, attempt)
        writer.close(result)
        await writer.save()


async def end_turn(host: Host, messages: Sequence[Any], *, answered: bool = False) -> None:
    """End the incidents that the model has not mended in the turn that `messages` end in.

    If the model has `answered` the user, it has dealt with a tool's feedback in its own way.
    """
    for id, handover in Turn.of(messages).handovers.items():
        known = await host.mode.block(_recorded, host.services, id)
        if known is None or known.result is Result.RECOVERING:
            dealt_with = answered and handover.incident.get("feedback")
            end = Result.EXPECTED if dealt_with else Result.UNRESOLVED
            left_its_loop = answered and not handover.tool
            await close(host, [handover], Result.RECOVERED if left_its_loop else end)


async def end_loops(host: Host, turn: Turn) -> None:
    """End the turn's loops as recovered, because the model has gone on to a new call."""
    for (tool, _), fault in turn.faults.items():
        if not tool and (incident := fault.incident):
            known = await host.mode.block(_recorded, host.services, incident["id"])
            if known and known.result in (Result.RECOVERING, Result.UNRESOLVED):
                told = [_row(a) | {"fingerprint": known.fingerprint} for a in known.attempts[-1:]]
                await close(host, [Handover(tool, incident, told)], Result.RECOVERED)


async def end_dropped_step(host: Host) -> None:
    """End the handovers of a paused step that a new turn dropped. Only the ledger knows them."""
    store, thread_id = host.services.store, host.site.thread_id
    if thread_id is None:
        return

    def still_open() -> list[Incident]:
        return store.incidents.find(None, None, thread_id=thread_id, result=Result.RECOVERING)

    for incident in await host.mode.block(store.softly, still_open) or ():
        running = [a for a in incident.attempts if a.outcome is Outcome.RUNNING]
        if running and all(attempt.detail == MODEL for attempt in running):
            rows = [_row(a) | {"fingerprint": incident.fingerprint} for a in running]
            await close(host, [Handover(incident.step, _row(incident), rows)], Result.UNRESOLVED)


def attempts_after(services: Services, incident_id: str, number: int) -> tuple[int, bool]:
    """Return an incident's last attempt number, and whether an answer since reset its count."""
    known = _recorded(services, incident_id)
    later = [attempt for attempt in (known.attempts if known else ()) if attempt.number > number]
    answers = [str(attempt.detail) for attempt in later if attempt.outcome is Outcome.ANSWERED]
    afresh = any(answer.startswith(("retry", "alternative")) for answer in answers)
    return later[-1].number if later else number, afresh


def _recorded(services: Services, incident_id: str) -> Incident | None:
    """Return the incident as the ledger has it, if it can say. It blocks."""
    try:
        return services.store.softly(lambda: services.store.incidents.get(incident_id))
    except UnknownId:
        return None


def _row(record: Incident | Attempt) -> Row:
    row = {name: value for name, value in asdict(record).items() if name != "attempts"}
    return row | {"started_at": record.started_at.timestamp()}
