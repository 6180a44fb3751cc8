"""Runs: which process has each, how to resume it, and what it came to."""

import json
from dataclasses import dataclass, field, fields
from typing import Any

from sqlalchemy import (
    Row,
    bindparam,
    case,
    delete,
    exists,
    func,
    literal,
    select,
    true,
    update,
)

from recovery_engine.ledger.incidents import checked_filter, checked_limit
from recovery_engine.ledger.journal import Journal, storable
from recovery_engine.ledger.records import Run
from recovery_engine.ledger.tables import incidents, leases, questions, runs, writes
from recovery_engine.protocol.questions import Status, moment
from recovery_engine.protocol.vocabulary import Result, RunStatus, known


@dataclass(slots=True, kw_only=True)
class StoredRun:
    """A run's row."""

    id: str = ""
    thread_id: str | None = None
    status: str = RunStatus.RUNNING.value
    started_at: float = 0
    ended_at: float | None = None
    error: str | None = None
    is_open: bool = True
    """It can go on: it has not finished, and its thread has had no new input since."""

    # Who runs it.
    process: str = ""
    owner: str | None = None
    """While it runs: the name of the lease by which its process shows that it lives."""
    holder: str | None = None
    """Names the one `invoke` that may change this row. A worker's has the name of its lease."""
    by_worker: bool = False
    revivals: int = 0
    """How often a worker has carried it on unasked."""

    # Where its checkpoints are.
    is_durable: bool = False
    """They outlive its process, and no server of LangGraph's sees to the run."""
    since: str = ""
    """An id that sorts before those of all its checkpoints. Empty if it has no checkpointer."""
    began_with_input: bool = False
    was_typed: bool = False
    """That input was text that a user typed at a question."""
    checkpoint_id: str | None = None
    """One that its thread has, by which to know that thread in a checkpointer: the one that the
    latest `invoke` started from, or ended at."""

    # How to run it again.
    graph: str | None = None
    code: list[str] = field(default_factory=list)
    """Names its graph's nodes and what they run, to know the graph again if it has no name."""
    server: str | None = None
    behind_auth: bool = False
    correlation_id: str | None = None
    has_context: bool = False
    is_async: bool = False
    recursion_limit: int | None = None
    breakpoints: dict[str, Any] = field(default_factory=dict)
    """The `interrupt_before` and `interrupt_after` of the latest `invoke`."""
    own_config: dict[str, list[str]] = field(default_factory=dict)
    """The names of the application's own entries in its config, and where each was."""

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _COLUMNS}


_COLUMNS = [each.name for each in fields(StoredRun)]
_HOLDING = (
    *("status", "ended_at", "error", "is_open", "breakpoints", "code"),
    *("process", "owner", "holder", "by_worker"),
)
_OPEN_ON = select(runs).where(runs.c.thread_id == bindparam("thread"), runs.c.is_open == true())
_OTHERS = _OPEN_ON.where(runs.c.id != bindparam("run")).order_by(runs.c.seq + 0)
_HELD = runs.c.id == bindparam("run"), runs.c.holder.is_not_distinct_from(bindparam("held_by"))
_REMOVE = delete(runs).where(*_HELD, runs.c.owner.is_not(None))
_CHANGE = update(runs).where(*_HELD)
_ASKING = select(questions.c.id).limit(1)
_ASKING = _ASKING.where(
    questions.c.thread_id == bindparam("thread"), questions.c.status + "" == Status.OPEN.value
)

# Every healthy run makes these three.
_BEGIN_ALONE = (
    f"INSERT INTO {runs.name} ({', '.join(_COLUMNS)}) SELECT :{', :'.join(_COLUMNS)} "
    f"WHERE NOT EXISTS (SELECT 1 FROM {runs.name} WHERE thread_id = :thread_id AND is_open = 1) "
    f"AND NOT EXISTS (SELECT 1 FROM {questions.name} WHERE thread_id = :thread_id "
    f"AND status || '' = '{Status.OPEN}')"
)
_ANCHOR = f"UPDATE {runs.name} SET checkpoint_id = :at WHERE id = :run AND holder = :held_by"
_REMOVE_OWN = f"DELETE FROM {runs.name} WHERE id = :run AND holder = :held_by AND owner NOT NULL"

_LEAVE_NO_GAP = (Result.RECOVERED, Result.EXPECTED, Result.SUPERSEDED)
_ITS_INCIDENT = incidents.c.run_id == runs.c.id
_RESULT = incidents.c.result + ""
"""The result, such that no planner reads its index."""
_LEFT_A_GAP = exists().where(
    _ITS_INCIDENT,
    _RESULT.not_in([literal(each.value) for each in _LEAVE_NO_GAP])
    | (incidents.c.flawed_result == true())
    # A tool's error reached the model, which answered without the tool.
    | ((_RESULT == Result.EXPECTED) & (incidents.c.feedback == true())),
)
_FINISH = _CHANGE.values(
    status=case((_LEFT_A_GAP, RunStatus.DEGRADED.value), else_=RunStatus.RECOVERED.value)
)
_WITH_LOSSES = select(
    runs,
    *(
        select(func.sum(incidents.c[name])).where(_ITS_INCIDENT).scalar_subquery().label(name)
        for name in ("tokens_lost", "seconds_lost")
    ),
)


class Runs:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._add = journal.database.insert(runs).on_conflict_do_nothing()
        journal.database.must_keep[runs] = select(*(runs.c[name] for name in _COLUMNS)).where(
            runs.c.owner.is_not(None)
        )

    def begin(self, run: StoredRun) -> list[StoredRun]:
        """Record a live run, and return the others of its thread that can go on, oldest first."""
        with self._journal.transaction() as connection:
            self._journal.write_with(connection, [(self._add, run.values())])
            if run.thread_id is None:
                return []
            others = connection.execute(_OTHERS, {"thread": storable(run.thread_id), "run": run.id})
            return [stored_in(row) for row in others]

    def begin_at_once(self, run: StoredRun) -> bool:
        """Record a live run if that takes no waiting, and nothing is open on its thread."""
        as_json = {n: json.dumps(getattr(run, n)) for n in ("code", "breakpoints", "own_config")}
        return self._journal.write_at_once(_BEGIN_ALONE, run.values() | as_json)

    def anchor_at_once(self, run: StoredRun) -> bool:
        return self._journal.write_at_once(_ANCHOR, _held(run) | {"at": run.checkpoint_id})

    def remove_at_once(self, run: StoredRun) -> bool:
        return self._journal.write_at_once(_REMOVE_OWN, _held(run))

    def add_later(self, run: StoredRun) -> None:
        """Record a run unless it is there. This does no I/O."""
        self._journal.write_later((self._add, run.values()))

    def open_on(self, thread_id: str) -> list[StoredRun]:
        """Return the thread's runs that can go on, oldest first."""
        found = self._journal.rows(_OTHERS, {"thread": storable(thread_id), "run": ""})
        return [stored_in(row) for row in found]

    def has_a_question(self, thread_id: str) -> bool:
        """Return whether one is open on the thread. It may have outlived its run."""
        return bool(self._journal.rows(_ASKING, {"thread": storable(thread_id)}))

    def latest_on(self, thread_id: str) -> StoredRun | None:
        ours = select(runs).where(runs.c.thread_id == storable(thread_id))
        rows = self._journal.rows(ours.order_by((runs.c.seq + 0).desc()).limit(1))
        return stored_in(rows[0]) if rows else None

    def get(self, id: str | None) -> StoredRun | None:
        rows = self._journal.rows(select(runs).where(runs.c.id == id)) if id else []
        return stored_in(rows[0]) if rows else None

    def by_prefix(self, id: str) -> StoredRun:
        return stored_in(self._journal.by_prefix(runs, id, "run"))

    def abandoned(self, limit: int) -> list[tuple[str, str | None]]:
        """Return the id and the last holder of the newest runs that were abandoned."""
        query = select(runs.c.id, runs.c.holder)
        query = query.where(runs.c.status == RunStatus.ABANDONED, runs.c.is_open)
        rows = self._journal.rows(query.order_by(runs.c.seq.desc()).limit(limit))
        return [(row.id, row.holder) for row in rows]

    def count(self, *where: Any) -> int:
        query = select(func.count()).select_from(runs).where(*where)
        return sum(row[0] for row in self._journal.rows(query))

    def find(self, limit: int | None, *where: Any, skip: int = 0, **filters: Any) -> list[Run]:
        given = ((name, value) for name, value in filters.items() if value is not None)
        query = _WITH_LOSSES.where(*(runs.c[n] == checked_filter(n, value) for n, value in given))
        query = query.where(*where).order_by(runs.c.seq.desc())
        query = query.limit(checked_limit(limit)).offset(skip or None)
        return [_run(row) for row in self._journal.rows(query)]

    def take_over(self, id: str, own: StoredRun) -> bool:
        """Make the `invoke` that began as `own` carry run `id` on, in place of a run of its own."""
        holding = {name: getattr(own, name) for name in _HOLDING}
        with self._journal.transaction() as connection:
            still_ours = _held(own) | {"holder": own.holder}
            if own.by_worker and not connection.execute(_CHANGE, still_ours).rowcount:
                return False  # A new turn has outranked it.
            if not connection.execute(update(runs).where(runs.c.id == id), holding).rowcount:
                return False
            connection.execute(delete(runs).where(runs.c.id == own.id, runs.c.id != id))
            for table in (incidents, writes):
                connection.execute(update(table).where(table.c.run_id == own.id), {"run_id": id})
            return True

    def stop_workers(self, thread_id: str, run_id: str | None = None) -> None:
        """Take the thread, or one run of it, from any worker. That then writes nothing more."""
        theirs = [runs.c.thread_id == storable(thread_id), runs.c.is_open == true()]
        theirs += [runs.c.by_worker == true(), *([runs.c.id == run_id] if run_id else [])]
        holders = select(runs.c.holder).where(*theirs).scalar_subquery()
        with self._journal.transaction() as connection:
            ours = leases.c.thread_id == storable(thread_id), leases.c.holder.in_(holders)
            connection.execute(delete(leases).where(*ours))
            connection.execute(update(runs).where(*theirs).values(holder=None))

    def change(self, run: StoredRun, **values: Any) -> None:
        """Change a run, unless another `invoke` has taken it since it was read. It never raises."""
        self._journal.write((_CHANGE, _held(run) | values))

    def stop(self, id: str | None) -> None:
        """End a run as stopped, unless a process is at work on it. It never raises."""
        idle = update(runs).where(runs.c.id == id, runs.c.owner.is_(None), runs.c.is_open)
        over = {"status": RunStatus.STOPPED.value, "is_open": False}
        self._journal.write((idle, over | {"ended_at": self._journal.now()}))

    def finish(self, run: StoredRun, checkpoint_id: str | None = None) -> None:
        """End a run that met a failure: as degraded if an incident left a gap in its result."""
        over: dict[str, Any] = {"ended_at": self._journal.now(), "is_open": False, "owner": None}
        over["checkpoint_id"] = checkpoint_id or run.checkpoint_id
        self._journal.write((_FINISH, _held(run) | over))

    def remove(self, run: StoredRun) -> bool:
        """Remove a healthy run. Return False if it has been taken for dead, or taken over."""

        def remove() -> bool:
            with self._journal.transaction() as connection:
                return bool(connection.execute(_REMOVE, _held(run)).rowcount)

        if (removed := self._journal.softly(remove)) is None:
            self._journal.write_later((_REMOVE, _held(run)))
        return removed is not False


def stored_in(row: Row[Any]) -> StoredRun:
    return StoredRun(**{name: getattr(row, name) for name in _COLUMNS})


def _held(run: StoredRun) -> dict[str, Any]:
    return {"run": run.id, "held_by": run.holder}


def _run(row: Row[Any]) -> Run:
    return Run(
        id=row.id,
        thread_id=row.thread_id,
        status=known(RunStatus, row.status),
        started_at=moment(row.started_at),
        ended_at=None if row.ended_at is None else moment(row.ended_at),
        tokens_lost=int(row.tokens_lost or 0),
        seconds_lost=row.seconds_lost or 0,
        error=row.error,
    )
