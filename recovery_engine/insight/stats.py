"""Metrics over a window, and the alerts that follow from them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import ceil
from typing import Annotated

from pydantic import Field
from sqlalchemy import exists, func, select

from recovery_engine.core.presence import HEALTHY
from recovery_engine.diagnosis import Category, is_server_error
from recovery_engine.diagnosis.codes import SERVER_SIDE
from recovery_engine.insight.window import (
    FIRST_ASKED_AT,
    IS_CALL,
    IS_RETRY,
    WITH_ATTEMPTS,
    Window,
    share,
    total,
)
from recovery_engine.insight.wording import counted, percent
from recovery_engine.ledger.journal import storable
from recovery_engine.ledger.ledger import Ledger
from recovery_engine.ledger.records import LedgerRecord, Transition
from recovery_engine.ledger.tables import (
    incidents,
    questions,
    run_totals,
    runs,
    totals,
    transitions,
)
from recovery_engine.protocol.circuit import CircuitState
from recovery_engine.protocol.durations import Since
from recovery_engine.protocol.questions import UNSETTLED, Time, moment
from recovery_engine.protocol.vocabulary import Result, RunStatus

MIN_CALLS = 20
"""With fewer calls than this, a rate raises no alert."""

# Calls that the engine held back, work that was cut off, and errors that tell nothing.
_NEITHER_SIDE = (
    *("CIRCUIT_OPEN", "STATED_WAIT", "LEDGER_UNAVAILABLE"),
    *("RUN_CUT_OFF", "UNDO_CUT_OFF", "OUTCOME_UNKNOWN", "UNKNOWN"),
)
# With + "", no planner reads the index of a status, which holds all history.
_STATUS = (runs.c.status + "").label("how")
RUN_WAITS = exists().where(
    questions.c.run_id == runs.c.id, (questions.c.status + "").in_(UNSETTLED)
)
_ABANDONED = select(func.count()).where(runs.c.status == RunStatus.ABANDONED, RUN_WAITS)
IS_SERVER_ERROR = (incidents.c.status >= 500) | (
    incidents.c.status.is_(None) & incidents.c.code.in_(sorted(SERVER_SIDE - set(_NEITHER_SIDE)))
)
"""`side_of`, for a query."""


@dataclass(frozen=True, slots=True)
class Alert(LedgerRecord):
    name: str
    """error_rate, server_error_rate, retry_rate, circuit_open or abandoned_runs."""
    message: str
    dependency: Annotated[str | None, Field(exclude=True)] = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class CodeRate(LedgerRecord):
    code: str
    errors: int
    rate: float


@dataclass(frozen=True, slots=True)
class StepRate(LedgerRecord):
    step: str
    calls: int
    errors: int
    rate: float
    retries: int


@dataclass(frozen=True, slots=True)
class Handling(LedgerRecord):
    """Seconds from an error until it ended or a person was asked."""

    median: float
    p95: float
    longest: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Stats(LedgerRecord):
    """A window's metrics. A call counts once, and every rate is a share of the calls."""

    since: Time
    until: Time
    calls: int
    errors: int
    error_rate: float
    server_errors: int
    server_error_rate: float
    client_errors: int
    client_error_rate: float
    retries: int
    retry_rate: float
    runs: int
    """Those that ended in the window, healthy ones included."""
    degraded_runs: int
    degraded_rate: float
    """This one is a share of the runs."""
    abandoned_runs: int
    """Those whose question is not yet settled, however old they are."""
    handling: Handling | None
    codes: tuple[CodeRate, ...]
    steps: tuple[StepRate, ...]
    circuits: tuple[Transition, ...]
    min_calls: int
    alerts: tuple[Alert, ...] = ()


@dataclass(frozen=True, slots=True)
class Bucket:
    start: Time
    counts: dict[Category, int]
    """Incidents that began in it. Every category is there, in order."""


def side_of(code: str, status: int | None) -> str:
    """Return whose fault an error is: "server", "client" or "neither"."""
    if status is None and code in _NEITHER_SIDE:
        return "neither"
    return "server" if is_server_error(code, status) else "client"


def gather(ledger: Ledger, since: Since = "1h", *, min_calls: int = MIN_CALLS) -> Stats:
    """Return the metrics and alerts from `since` until now."""
    window = Window.since(ledger, since)
    kind = incidents.c.step, incidents.c.code, incidents.c.status
    by_step, by_code, by_side = Counter[str](), Counter[str](), Counter[str]()
    kinds = select(*kind, func.count()).where(window.errors, IS_CALL).group_by(*kind)
    for step, code, status, count in sorted(window.rows(kinds), key=lambda row: row.code):
        by_step[step] += count
        by_code[code] += count
        by_side[side_of(code, status)] += count
    # Calls are read after errors, so that an incident arriving now cannot take a rate past 100%.
    retries, step_calls = _retries_by_step(window), window.calls_by_step()
    calls = sum(step_calls.values())
    steps = (
        StepRate(step, made, by_step[step], share(by_step[step], made), retries[step])
        for step, made in step_calls.items()
    )
    ended = _ended_runs(window)
    stats = Stats(
        since=moment(window.start),
        until=moment(window.end),
        calls=calls,
        errors=by_code.total(),
        error_rate=share(by_code.total(), calls),
        server_errors=by_side["server"],
        server_error_rate=share(by_side["server"], calls),
        client_errors=by_side["client"],
        client_error_rate=share(by_side["client"], calls),
        retries=retries.total(),
        retry_rate=share(retries.total(), calls),
        runs=ended.total(),
        degraded_runs=ended[RunStatus.DEGRADED],
        degraded_rate=share(ended[RunStatus.DEGRADED], ended.total()),
        abandoned_runs=sum(row[0] for row in window.rows(_ABANDONED)),
        handling=_handling(window),
        codes=tuple(CodeRate(code, n, share(n, calls)) for code, n in by_code.most_common()),
        steps=tuple(sorted(steps, key=lambda each: (-each.errors, -each.calls, each.step))),
        circuits=tuple(_as_it_stands(window, circuit) for circuit in ledger.circuits()),
        min_calls=min_calls,
    )
    return replace(
        stats, alerts=(*_rate_alerts(stats), *_circuit_alerts(stats), *_run_alerts(stats))
    )


def timeline(ledger: Ledger, since: Since, buckets: int) -> list[Bucket]:
    """Count incidents by category in `buckets` equal stretches of time, oldest first."""
    if buckets < 1:
        raise ValueError(f"buckets must be 1 or more, not {buckets!r}.")
    window = Window.since(ledger, since)
    width = max(window.end - window.start, 1) / buckets
    width = ceil(width) if width > 60 else width  # Whole seconds, which a filter can name.
    place = func.floor((incidents.c.started_at - window.start) / width).label("place")
    placed = select(place, incidents.c.category).where(window.began).subquery()
    found = [
        Bucket(moment(window.start + number * width), dict.fromkeys(Category, 0))
        for number in range(buckets)
    ]
    for number, category, count in window.rows(select(placed, func.count()).group_by(*placed.c)):
        found[min(int(number), buckets - 1)].counts[Category(category)] += count
    return found


def _retries_by_step(window: Window) -> Counter[str]:
    query = select(incidents.c.step, func.count().label("made")).select_from(WITH_ATTEMPTS)
    query = query.where(window.began, IS_CALL, IS_RETRY)
    return Counter({row.step: row.made for row in window.rows(query.group_by(incidents.c.step))})


def _ended_runs(window: Window) -> Counter[str]:
    failing = select(_STATUS, func.count()).where(window.holds(runs.c.ended_at))
    healthy = select(total(run_totals.c.healthy)).where(window.holds(run_totals.c.minute))
    ended = Counter({row[0]: row[1] for row in window.rows(failing.group_by("how"))})
    ended[HEALTHY] = sum(int(row[0]) for row in window.rows(healthy))
    return ended


def _handling(window: Window) -> Handling | None:
    taken = func.coalesce(FIRST_ASKED_AT, incidents.c.ended_at) - incidents.c.started_at
    ranked = (
        select(
            taken.label("seconds"),
            func.row_number().over(order_by=taken).label("rank"),
            func.count().over().label("count"),
        )
        .where(window.errors, IS_CALL, taken.is_not(None))
        .subquery()
    )
    nearest_ranks = (
        func.min(ranked.c.seconds).filter(ranked.c.rank * 100 >= ranked.c["count"] * percentile)
        for percentile in (50, 95, 100)
    )
    found = next(iter(window.rows(select(*nearest_ranks))), None)
    return None if found is None or found[0] is None else Handling(*(max(0, s) for s in found))


def steps_behind(ledger: Ledger, dependency: str) -> set[str]:
    """Return the steps that are known to use a circuit."""
    name = storable(dependency)
    named = select(transitions.c.step).where(transitions.c.dependency == name).distinct()
    return {name, *(row.step for row in ledger.store.journal.rows(named) if row.step)}


def _as_it_stands(window: Window, circuit: Transition) -> Transition:
    """Return the circuit as closed if healthy calls followed, though nobody recorded that."""
    if circuit.state is CircuitState.CLOSED:
        return circuit
    steps = steps_behind(window.ledger, circuit.dependency)
    failing = select(func.max(incidents.c.started_at)).where(
        incidents.c.step.in_(steps),
        incidents.c.started_at > circuit.at.timestamp(),
        incidents.c.category == Category.TRANSIENT,
        (incidents.c.result != Result.RECOVERED) | (incidents.c.code == "CIRCUIT_OPEN"),
    )
    failed_at = window.rows(failing)[0][0] or circuit.at.timestamp()
    serving = totals.c.step.in_(steps), totals.c.minute > failed_at
    served_at = window.rows(select(func.min(totals.c.minute)).where(*serving))[0][0]
    if served_at is None:
        return circuit
    return Transition(circuit.dependency, CircuitState.CLOSED, moment(served_at), None)


def _rate_alerts(stats: Stats) -> Iterator[Alert]:
    if stats.calls < stats.min_calls:
        return
    for name, limit, rate, what in (
        ("error_rate", 0.05, stats.error_rate, counted(stats.errors, "error")),
        (
            "server_error_rate",
            0.01,
            stats.server_error_rate,
            counted(stats.server_errors, "server error"),
        ),
        ("retry_rate", 0.5, stats.retry_rate, counted(stats.retries, "retry", "retries")),
    ):
        if rate > limit:
            calls = counted(stats.calls, "call")
            yield Alert(name, f"{what} in {calls}: {percent(rate)}, above {percent(limit)}")


def _run_alerts(stats: Stats) -> Iterator[Alert]:
    if stats.abandoned_runs:
        waiting = counted(stats.abandoned_runs, "abandoned run waits", "abandoned runs wait")
        yield Alert("abandoned_runs", f"{waiting} for an answer, or for a worker to carry one out")


def _circuit_alerts(stats: Stats) -> Iterator[Alert]:
    for circuit in stats.circuits:
        # A process that ended while its circuit was open never records that it closed.
        lately = (circuit.probe_at or circuit.at) >= stats.since
        if circuit.state is CircuitState.OPEN and lately:
            name = circuit.dependency
            yield Alert("circuit_open", f"The circuit for '{name}' is open", name)
