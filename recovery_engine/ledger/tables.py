"""The schema. Times are epoch seconds. A change here needs a revision in migrations/."""

from typing import Any

from sqlalchemy import JSON, BigInteger, Column, Double, Index, Integer, LargeBinary, Table, Text
from sqlalchemy.orm import registry
from sqlmodel import Field, SQLModel

# SQLite numbers rows by itself only in a column declared INTEGER.
_SERIAL: Any = BigInteger().with_variant(Integer(), "sqlite")


class Row(SQLModel, registry=registry()):
    """The base of every table. Its own registry lets the ledger share an application's database."""


def _text(**options: Any) -> Any:
    return Field(sa_type=Text, **options)


def _time(**options: Any) -> Any:
    return Field(sa_type=Double, **options)


def _index(table: str, *columns: str, unique: bool = False) -> Index:
    return Index(f"recovery_{table}_by_{columns[0]}", *columns, unique=unique)


class IncidentRow(Row, table=True):
    __tablename__ = "recovery_incidents"
    __table_args__ = (
        _index("incidents", "id", unique=True),
        _index("incidents", "started_at", "seq"),
        _index("incidents", "ended_at", "started_at"),
        _index("incidents", "correlation_id"),
        _index("incidents", "run_id"),
        *(
            _index("incidents", column, "started_at", "seq")
            for column in ("step", "thread_id", "category", "result", "fingerprint")
        ),
    )

    seq: int | None = Field(sa_type=_SERIAL, primary_key=True)
    id: str = _text()
    step: str = _text()
    thread_id: str | None = _text()
    correlation_id: str | None = _text()
    error: str = _text()
    category: str = _text()
    code: str = _text()
    status: int | None
    fingerprint: str = _text()
    hint: str = _text()
    traceback: str | None = _text()
    result: str = _text()
    feedback: bool | None = None
    started_at: float = _time()
    ended_at: float | None = _time()
    run_id: str | None = _text()
    tokens_lost: int | None = Field(sa_type=BigInteger)
    seconds_lost: float | None = _time()
    flawed_result: bool | None = None
    """The call ended with a reply that was cut off, or had another flaw."""
    call: str | None = _text()


class WordsRow(Row, table=True):
    """The text in which a search looks for an incident. See `search.py`."""

    __tablename__ = "recovery_words"

    incident_seq: int = Field(sa_column=Column(_SERIAL, primary_key=True, autoincrement=False))
    text: str = _text()


class LaterFaultRow(Row, table=True):
    """An error of an incident that differs in kind from its first one."""

    __tablename__ = "recovery_later_faults"
    __table_args__ = (_index("later_faults", "fingerprint"), _index("later_faults", "category"))

    incident_seq: int = Field(sa_type=_SERIAL, primary_key=True)
    fingerprint: str = _text(primary_key=True)
    category: str = _text(primary_key=True)
    error: str = _text()


class AttemptRow(Row, table=True):
    __tablename__ = "recovery_attempts"
    __table_args__ = (_index("attempts", "fingerprint", "strategy", "outcome", "started_at"),)

    incident_id: str = _text(primary_key=True)
    number: int = Field(primary_key=True)
    strategy: str = _text()
    detail: str | None = _text()
    fingerprint: str = _text()
    outcome: str = _text()
    error: str | None = _text()
    wait: float = _time()
    started_at: float = _time()
    ended_at: float | None = _time()


class QuestionRow(Row, table=True):
    __tablename__ = "recovery_questions"
    __table_args__ = (
        _index("questions", "id", unique=True),
        _index("questions", "status", "seq"),
        _index("questions", "incident_id"),
        _index("questions", "thread_id"),
        _index("questions", "run_id"),
        _index("questions", "step", "status", "seq"),
        _index("questions", "fingerprint", "status", "seq"),
        _index("questions", "choice", "thread_id"),
        _index("questions", "dependency", "status", "wake_at", "seq"),
        _index("questions", "parked_until"),
        _index("questions", "automatic_at"),
        _index("questions", "sending"),
        # It holds all that counting the backlog by fault needs, so that no row is read for it.
        Index(
            "recovery_questions_backlog", "status", "fingerprint", "parked_until", "held_at", "seq"
        ),
    )

    seq: int | None = Field(sa_type=_SERIAL, primary_key=True)
    id: str = _text()
    incident_id: str = _text()
    thread_id: str | None = _text()
    status: str = _text()
    body: str = _text()
    asked_at: float = _time()
    answer: str | None = _text()
    answered_at: float | None = _time()
    taken_at: float | None = _time()
    automatic_answer: str | None = _text()
    automatic_at: float | None = _time()
    step: str | None = _text()
    fingerprint: str | None = _text()
    choice: str | None = _text()
    answered_by: str | None = _text()
    held_at: float | None = _time()
    dependency: str | None = _text()
    wake_at: float | None = _time()
    parked_until: float | None = _time()
    sending: int | None = Field(sa_type=BigInteger)
    """Answers that were given together share it, and later ones have a greater one."""
    outcome: str | None = _text()
    outcome_error: str | None = _text()
    refused_answer: str | None = _text()
    waits_because: str | None = _text()
    # `AskedAt` describes the rest.
    run_id: str | None = _text()
    checkpoint_id: str | None = _text()
    namespace: str | None = _text()
    source: str | None = _text()
    interrupt_id: str | None = _text()
    undo_of: str | None = _text()
    recorded_at: float | None = _time()
    detached: bool | None = None


class RunRow(Row, table=True):
    """`StoredRun` describes the columns."""

    __tablename__ = "recovery_runs"
    __table_args__ = (
        _index("runs", "id", unique=True),
        _index("runs", "thread_id", "is_open"),
        _index("runs", "status", "seq"),
        _index("runs", "owner"),
        _index("runs", "ended_at"),
    )

    seq: int | None = Field(sa_type=_SERIAL, primary_key=True)
    id: str = _text()
    thread_id: str | None = _text()
    status: str = _text()
    started_at: float = _time()
    ended_at: float | None = _time()
    error: str | None = _text()
    is_open: bool
    process: str = _text()
    owner: str | None = _text()
    holder: str | None = _text()
    by_worker: bool
    revivals: int
    is_durable: bool
    since: str = _text()
    began_with_input: bool
    was_typed: bool
    checkpoint_id: str | None = _text()
    graph: str | None = _text()
    code: list[str] = Field(sa_column=Column(JSON, nullable=False))
    server: str | None = _text()
    behind_auth: bool
    correlation_id: str | None = _text()
    has_context: bool
    is_async: bool
    recursion_limit: int | None = Field(sa_type=BigInteger)
    breakpoints: dict[str, Any] = Field(sa_column=Column(JSON, nullable=False))
    own_config: dict[str, list[str]] = Field(sa_column=Column(JSON, nullable=False))


class WriteRow(Row, table=True):
    """`BegunWrite` describes the columns."""

    __tablename__ = "recovery_writes"
    __table_args__ = (_index("writes", "run_id"),)

    id: str = _text(primary_key=True)
    run_id: str = _text()
    step: str = _text()
    what: str = _text()
    call: str | None = _text()
    held_by: str | None = _text()
    key: str | None = _text()
    hashes: list[str] = Field(sa_column=Column(JSON, nullable=False))
    attempt: str = _text()
    place: str = _text()
    checkpoint_id: str = _text()
    task: list[str] = Field(sa_column=Column(JSON, nullable=False))
    is_saved: bool


class OutageRow(Row, table=True):
    __tablename__ = "recovery_outages"

    dependency: str = _text(primary_key=True)
    failures: int
    width: int
    tickets: int
    next_at: float = _time()
    served_at: float = _time()


class RememberedRow(Row, table=True):
    __tablename__ = "recovery_remembered"
    __table_args__ = (_index("remembered", "fingerprint", "step"),)

    id: str = _text(primary_key=True)
    step: str = _text()
    fingerprint: str = _text()
    error: str = _text()
    answer: str = _text()
    created_at: float = _time()
    until: float = _time()
    uses: int


class VerdictRow(Row, table=True):
    """What the reader was asked about, and what it said."""

    __tablename__ = "recovery_verdicts"
    __table_args__ = (_index("verdicts", "asked_at"),)

    fingerprint: str = _text(primary_key=True)
    rules_gave: str = _text()
    """The category that the rules had given."""
    asked_at: float = _time()
    state: str = _text()
    """One of "asking", "replied" and "failed"."""
    category: str | None = _text()
    hint: str | None = _text()


class IntentRow(Row, table=True):
    __tablename__ = "recovery_intents"
    __table_args__ = (_index("intents", "run"),)

    key: str = _text(primary_key=True)
    thread_id: str | None = _text()
    at: float = _time()
    ended_at: float | None = _time()
    run: str | None = _text()
    step: str | None = _text()
    """Set once the call has returned, unless an undo covers it."""


class DoubtRow(Row, table=True):
    __tablename__ = "recovery_doubts"
    __table_args__ = (_index("doubts", "thread_id"), _index("doubts", "idempotency_key"))

    attempt: str = _text(primary_key=True)
    likeness: str = _text(primary_key=True)
    thread_id: str = _text()
    checkpoint_id: str = _text()
    idempotency_key: str = _text()
    step: str | None = _text()


class LeaseRow(Row, table=True):
    __tablename__ = "recovery_leases"

    thread_id: str = _text(primary_key=True)
    holder: str = _text()
    process: str = _text()
    until: float = _time()
    clock_offset: float | None = _time()
    """How far the clock behind `until` was ahead of the monotonic clock of the holder's machine."""


class TransitionRow(Row, table=True):
    __tablename__ = "recovery_transitions"
    __table_args__ = (_index("transitions", "dependency", "seq"),)

    seq: int | None = Field(sa_type=_SERIAL, primary_key=True)
    dependency: str = _text()
    state: str = _text()
    engine: str = _text()
    at: float = _time()
    probe_at: float | None = _time()
    step: str | None = _text()


class TotalRow(Row, table=True):
    __tablename__ = "recovery_totals"

    minute: float = _time(primary_key=True)
    step: str = _text(primary_key=True)
    healthy: int = Field(sa_type=BigInteger)


class RunTotalRow(Row, table=True):
    """How many runs ended in a minute with no failure, and so left no row of their own."""

    __tablename__ = "recovery_run_totals"

    minute: float = _time(primary_key=True)
    healthy: int = Field(sa_type=BigInteger)


class NoticeRow(Row, table=True):
    __tablename__ = "recovery_notices"
    __table_args__ = (_index("notices", "channel", "due_at"),)

    channel: str = _text(primary_key=True)
    fingerprint: str = _text(primary_key=True)
    told: str | None = _text()
    """The `Fault` as it was announced, once it has been."""
    due_at: float | None = _time()
    failures: int
    found_at: float = _time()


class PageTimeRow(Row, table=True):
    """When to send a notice about a parked question, if its step's policy sets that time."""

    __tablename__ = "recovery_page_times"

    question_id: str = _text(primary_key=True)
    at: float = _time()


class TaskRow(Row, table=True):
    """A served agent's task. `body` is the protocol's own message, and is not redacted."""

    __tablename__ = "recovery_a2a_tasks"

    id: str = _text(primary_key=True)
    agent: str = _text()
    context_id: str = _text(index=True)
    state: int
    changed_ns: int = Field(sa_type=BigInteger, index=True)
    version: int
    body: bytes = Field(sa_type=LargeBinary)
    asked: dict[str, Any] | None = Field(sa_type=JSON)
    created_at: float = _time()


class TaskMessageRow(Row, table=True):
    __tablename__ = "recovery_a2a_messages"

    key: str = _text(primary_key=True)
    task_id: str = _text(index=True)


def _table(row: type[Row]) -> Table:
    return Row.metadata.tables[str(row.__tablename__)]


incidents = _table(IncidentRow)
words = _table(WordsRow)
later_faults = _table(LaterFaultRow)
attempts = _table(AttemptRow)
questions = _table(QuestionRow)
runs = _table(RunRow)
writes = _table(WriteRow)
run_totals = _table(RunTotalRow)
outages = _table(OutageRow)
remembered = _table(RememberedRow)
verdicts = _table(VerdictRow)
intents = _table(IntentRow)
doubts = _table(DoubtRow)
leases = _table(LeaseRow)
transitions = _table(TransitionRow)
totals = _table(TotalRow)
notices = _table(NoticeRow)
page_times = _table(PageTimeRow)
tasks = _table(TaskRow)
task_messages = _table(TaskMessageRow)
