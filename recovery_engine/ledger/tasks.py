"""What the ledger knows of served agents' tasks. It does not need the `a2a` extra."""

from pathlib import Path

from recovery_engine.ledger.database import Database

ENDED = (3, 4, 5, 7)
"""The protocol's numbers for completed, failed, canceled and rejected."""


def file_beside(ledger: Database) -> Path | None:
    """Return the file for a SQLite ledger's tasks, which are kept apart as they are unredacted."""
    return ledger.path and ledger.path.with_suffix(".tasks.db")
