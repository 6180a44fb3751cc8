"""Add runs and their writes, and move each question's `origin` into columns and a run."""

import json
import uuid
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

_SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_WHERE_ASKED = ("checkpoint_id", "namespace", "source", "interrupt_id", "undo_of")
_PAGE = 1000


def _columns(kind: Any, names: str, *, nullable: bool = True) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=nullable) for name in names.split()]


def upgrade() -> None:
    flags = "is_open by_worker is_durable began_with_input behind_auth has_context is_async"
    flags += " was_typed"
    runs = op.create_table(
        "recovery_runs",
        sa.Column("seq", _SERIAL, primary_key=True),
        *_columns(sa.Text, "id status process since", nullable=False),
        *_columns(sa.Text, "thread_id error owner holder checkpoint_id graph server"),
        *_columns(sa.Boolean, flags, nullable=False),
        *_columns(sa.JSON, "code breakpoints own_config", nullable=False),
        sa.Column("correlation_id", sa.Text),
        sa.Column("started_at", sa.Double, nullable=False),
        sa.Column("ended_at", sa.Double),
        sa.Column("revivals", sa.Integer, nullable=False),
        sa.Column("recursion_limit", sa.BigInteger),
    )
    op.create_table(
        "recovery_writes",
        sa.Column("id", sa.Text, primary_key=True),
        *_columns(sa.Text, "run_id step what attempt place checkpoint_id", nullable=False),
        *_columns(sa.Text, "call held_by key"),
        *_columns(sa.JSON, "hashes task", nullable=False),
        sa.Column("is_saved", sa.Boolean, nullable=False),
    )
    op.create_table(
        "recovery_run_totals",
        sa.Column("minute", sa.Double, primary_key=True),
        sa.Column("healthy", sa.BigInteger, nullable=False),
    )
    for column in (
        sa.Column("run_id", sa.Text),
        sa.Column("tokens_lost", sa.BigInteger),
        sa.Column("seconds_lost", sa.Double),
        sa.Column("flawed_result", sa.Boolean),
    ):
        op.add_column("recovery_incidents", column)
    for column in (
        *_columns(sa.Text, " ".join(("waits_because", "run_id", *_WHERE_ASKED))),
        sa.Column("recorded_at", sa.Double),
        sa.Column("detached", sa.Boolean),
    ):
        op.add_column("recovery_questions", column)
    op.create_index("recovery_runs_by_id", "recovery_runs", ["id"], unique=True)
    for table, columns in (
        ("runs", ["thread_id", "is_open"]),
        ("runs", ["status", "seq"]),
        ("runs", ["owner"]),
        ("runs", ["ended_at"]),
        *((name, ["run_id"]) for name in ("writes", "incidents", "questions")),
    ):
        op.create_index(f"recovery_{table}_by_{columns[0]}", f"recovery_{table}", columns)
    _move_origins(runs)
    op.drop_column("recovery_questions", "origin")


def _move_origins(runs: sa.Table) -> None:
    """Give every pause that still waits a run. Nothing tells which runs the others were in."""
    connection, stored = op.get_bind(), sa.MetaData()
    questions = sa.Table("recovery_questions", stored, autoload_with=connection)
    incidents = sa.Table("recovery_incidents", stored, autoload_with=connection)
    page = sa.select(questions).order_by(questions.c.seq).limit(_PAGE)
    one = questions.update().where(questions.c.seq == sa.bindparam("at"))
    run_ids: dict[tuple[str, str], str] = {}
    after = -1
    while rows := connection.execute(page.where(questions.c.seq > after)).all():
        changes = []
        for row in rows:
            origin, run_id, after = json.loads(row.origin), None, row.seq
            waits = row.status in ("open", "answered", "resuming") and not origin.get("detached")
            if waits and "checkpoint_id" in origin:
                if (pause := (row.thread_id, origin["checkpoint_id"])) not in run_ids:
                    run_ids[pause] = uuid.uuid4().hex[:12]
                    connection.execute(runs.insert(), _run(run_ids[pause], row, origin))
                run_id = run_ids[pause]
                theirs = incidents.c.id.in_([row.incident_id, origin.get("undo_of") or ""])
                connection.execute(incidents.update().where(theirs), {"run_id": run_id})
            changes.append(
                {name: origin.get(name) for name in (*_WHERE_ASKED, "detached")}
                | {"at": row.seq, "run_id": run_id, "recorded_at": origin.get("at")}
            )
        connection.execute(one, changes)


def _run(id: str, question: Any, origin: dict[str, Any]) -> dict[str, Any]:
    return {
        "id": id,
        "thread_id": question.thread_id,
        "status": "paused",
        "started_at": question.asked_at,
        "is_open": True,
        "process": origin.get("process", "").rpartition("@")[2],
        "by_worker": False,
        "revivals": 0,
        "is_durable": not origin.get("server"),
        "since": origin["checkpoint_id"],
        "began_with_input": False,
        "was_typed": False,
        "checkpoint_id": origin["checkpoint_id"],
        "code": [],
        "breakpoints": {},
        "behind_auth": bool(origin.get("behind_auth")),
        "has_context": bool(origin.get("context")),
        "is_async": bool(origin.get("is_async")),
        "own_config": origin.get("own_config", {}),
    } | {n: origin.get(n) for n in ("graph", "server", "correlation_id", "recursion_limit")}
