"""The retrospective: what failed, what it cost, what worked, and what to change."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import PlainSerializer
from sqlalchemy import func, select

from recovery_engine.insight import findings
from recovery_engine.insight.advice import Advice, advise
from recovery_engine.insight.findings import FaultSummary, Remedy
from recovery_engine.insight.window import Window, total
from recovery_engine.ledger.ledger import Ledger
from recovery_engine.ledger.records import LedgerRecord
from recovery_engine.ledger.tables import incidents
from recovery_engine.protocol.durations import Since
from recovery_engine.protocol.questions import Time, moment


@dataclass(frozen=True, slots=True)
class ResultCount(LedgerRecord):
    result: str
    incidents: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Review(LedgerRecord):
    """A window's review. Totals cover every fault, and lists the first few. Times are seconds."""

    since: Time
    until: Time
    calls: int
    incidents: int
    results: tuple[ResultCount, ...]
    faults: int
    new_faults: int
    questions: int
    waited: float
    paused: float
    tokens_lost: int
    seconds_lost: float
    advice: tuple[Annotated[Advice, PlainSerializer(Advice.to_dict)], ...]
    most_frequent: tuple[FaultSummary, ...]
    most_costly: tuple[FaultSummary, ...]
    most_tokens_lost: tuple[FaultSummary, ...]
    new: tuple[FaultSummary, ...]
    strategies: tuple[Remedy, ...]


def look_back(ledger: Ledger, since: Since = "7d", *, top: int = 10) -> Review:
    """Review the incidents from `since` until now."""
    window = Window.since(ledger, since)
    askings, remedies = findings.askings(window), findings.remedies(window)
    faults, calls = findings.faults(window, askings), window.calls_by_step()
    lost = total(incidents.c.tokens_lost), total(incidents.c.seconds_lost)
    by_result = select(incidents.c.result, func.count(), *lost).where(window.began)
    rows = window.rows(by_result.group_by("result"))
    results = [ResultCount(*row[:2]) for row in rows]
    tokens_lost, seconds_lost = sum(row[2] for row in rows), sum(row[3] for row in rows)
    costly = [fault for fault in faults if fault.seconds or fault.seconds_lost or fault.tokens_lost]
    costly.sort(key=lambda fault: (-max(fault.seconds, fault.seconds_lost), -fault.tokens_lost))
    wasteful = sorted((f for f in faults if f.tokens_lost), key=lambda fault: -fault.tokens_lost)
    new = [fault for fault in faults if fault.new]
    return Review(
        since=moment(window.start),
        until=moment(window.end),
        calls=sum(calls.values()),
        incidents=sum(count.incidents for count in results),
        results=tuple(sorted(results, key=lambda count: (-count.incidents, count.result))),
        faults=len(faults),
        new_faults=len(new),
        questions=sum(fault.questions for fault in faults),
        waited=sum(fault.waited for fault in faults),
        paused=sum(fault.paused for fault in faults),
        tokens_lost=int(tokens_lost),
        seconds_lost=round(seconds_lost, 3),
        advice=advise(faults, remedies, askings, calls, findings.placed_by_the_reader(window)),
        most_frequent=tuple(faults[:top]),
        most_costly=tuple(costly[:top]),
        most_tokens_lost=tuple(wasteful[:top]),
        new=tuple(new[:top]),
        strategies=tuple(remedies[:top]),
    )
