"""The record of every incident, attempt and question, on SQLite or PostgreSQL.

The tables named here are public, for `Ledger.query`.
"""

from recovery_engine.ledger.tables import AttemptRow, IncidentRow, QuestionRow, RunRow, TotalRow

__all__ = ["AttemptRow", "IncidentRow", "QuestionRow", "RunRow", "TotalRow"]
