"""Add an incident's call, its words and its later faults, and fill them from what is stored."""

import json
import unicodedata
from collections import defaultdict
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_SEQ = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_PAGE = 5000
_INCIDENTS = sa.text(
    "SELECT seq, error, step, thread_id, fingerprint, category FROM recovery_incidents "
    f"WHERE seq > :after ORDER BY seq LIMIT {_PAGE}"
)
_THEIRS = "ON t.incident_id = i.id WHERE i.seq > :after AND i.seq <= :last"
_ERRORS = sa.text(
    f"SELECT i.seq, t.error FROM recovery_incidents i JOIN recovery_attempts t {_THEIRS} "
    "AND t.error <> i.error"
)
_QUESTIONS = sa.text(
    f"SELECT i.seq, t.body FROM recovery_incidents i JOIN recovery_questions t {_THEIRS}"
)
_SET_CALL = sa.text('UPDATE recovery_incidents SET "call" = :call WHERE seq = :seq')


def upgrade() -> None:
    op.add_column("recovery_incidents", sa.Column("call", sa.Text))
    words = op.create_table(
        "recovery_words",
        sa.Column("incident_seq", _SEQ, primary_key=True, autoincrement=False),
        sa.Column("text", sa.Text, nullable=False),
    )
    later_faults = op.create_table(
        "recovery_later_faults",
        sa.Column("incident_seq", _SEQ, primary_key=True),
        sa.Column("fingerprint", sa.Text, primary_key=True),
        sa.Column("category", sa.Text, primary_key=True),
        sa.Column("error", sa.Text, nullable=False),
    )
    for table, columns in (
        ("incidents", ["ended_at", "started_at"]),
        ("later_faults", ["fingerprint"]),
        ("later_faults", ["category"]),
    ):
        op.create_index(f"recovery_{table}_by_{columns[0]}", f"recovery_{table}", columns)
    after = -1
    while page := op.get_bind().execute(_INCIDENTS, {"after": after}).all():
        _fill(page, {"after": after, "last": (after := page[-1].seq)}, words, later_faults)


def _fill(page: Any, bounds: dict[str, int], words: sa.Table, later_faults: sa.Table) -> None:
    """Fill in a page of incidents. Only their questions kept a call, or a later error's kind."""
    connection, texts = op.get_bind(), defaultdict(list)
    first = {row.seq: (row.seq, row.fingerprint, row.category) for row in page}
    calls: dict[int, str] = {}
    faults: dict[tuple[int, str, str], str] = {}
    for seq, error in connection.execute(_ERRORS, bounds).all():
        texts[seq].append(error)
    for seq, body in connection.execute(_QUESTIONS, bounds).all():
        asked = json.loads(body)
        error, call = _storable(asked["error"]), _storable(asked.get("call") or "")
        texts[seq] += error, call, call.replace('\\"', '"').replace("\\\\", "\\")
        if call:
            calls.setdefault(seq, call)
        if (fault := (seq, asked["fingerprint"], asked["category"])) != first[seq]:
            faults.setdefault(fault, error)
    found = [(r.seq, _words(r.error, r.step, r.thread_id or "", *texts[r.seq])) for r in page]
    for table, rows in ((words, found), (later_faults, [(*k, v) for k, v in faults.items()])):
        if rows:
            names = table.c.keys()
            connection.execute(table.insert(), [dict(zip(names, r, strict=True)) for r in rows])
    if calls:
        connection.execute(_SET_CALL, [{"seq": seq, "call": call} for seq, call in calls.items()])


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode().replace("\0", "\ufffd")


def _words(*texts: str) -> str:
    folded = unicodedata.normalize("NFKC", " ".join(texts)).casefold()
    return " ".join(dict.fromkeys(folded.replace("i\u0307", "i").replace("\u0131", "i").split()))
