"""How dependencies and steps are doing: circuit transitions, and totals of healthy calls."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import Row, bindparam, func, insert, select

from recovery_engine.ledger.journal import Journal, storable
from recovery_engine.ledger.records import Transition
from recovery_engine.ledger.tables import run_totals, totals, transitions
from recovery_engine.protocol.circuit import CircuitState
from recovery_engine.protocol.questions import moment
from recovery_engine.protocol.vocabulary import known

_LATEST = (
    select(transitions)
    .where(transitions.c.dependency == bindparam("dependency"))
    .order_by(transitions.c.seq.desc())
    .limit(1)
)


class Health:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        total = journal.database.insert(totals)
        self._add_total = total.on_conflict_do_update(
            index_elements=["minute", "step"],
            set_={"healthy": totals.c.healthy + total.excluded.healthy},
        )
        total = journal.database.insert(run_totals)
        self._add_runs = total.on_conflict_do_update(
            index_elements=["minute"],
            set_={"healthy": run_totals.c.healthy + total.excluded.healthy},
        )

    def add_transition(
        self,
        dependency: str,
        state: CircuitState,
        probe_at: float | None,
        engine: str,
        step: str | None = None,
    ) -> None:
        values = {"dependency": dependency, "state": state.value, "engine": engine, "step": step}
        times = {"at": self._journal.now(), "probe_at": probe_at}
        self._journal.write((insert(transitions), values | times))

    def opened_elsewhere(self, dependency: str, engine: str) -> float | None:
        """Return the time of the next probe, if another engine has this circuit open."""
        for row in self._journal.rows(_LATEST, {"dependency": storable(dependency)}):
            if row.state == CircuitState.OPEN and row.engine != engine:
                now = self._journal.now()
                # If it opened in what is now the future, a clock is wrong: wait one cooldown.
                left = float(row.probe_at - max(now, row.at))
                return now + left if left > 0 else None
        return None

    def circuits(self) -> list[Transition]:
        latest = select(func.max(transitions.c.seq)).group_by(transitions.c.dependency)
        query = select(transitions).where(transitions.c.seq.in_(latest))
        return [_record(row) for row in self._journal.rows(query.order_by("dependency"))]

    def add_totals(self, counts: Mapping[tuple[float, str], int]) -> None:
        """Add healthy calls, counted by minute and step."""
        # In one order everywhere, so that two processes cannot deadlock on these rows.
        in_order = sorted(counts.items())
        rows = [{"minute": at, "step": step, "healthy": n} for (at, step), n in in_order]
        self._journal.write(*((self._add_total, row) for row in rows))

    def add_healthy_runs(self, count: int) -> None:
        minute = self._journal.now() // 60 * 60
        self._journal.write((self._add_runs, {"minute": minute, "healthy": count}))


def _record(row: Row[Any]) -> Transition:
    probe_at = None if row.probe_at is None else moment(row.probe_at)
    return Transition(row.dependency, known(CircuitState, row.state), moment(row.at), probe_at)
