"""Find a row by its id, or by the start of it."""

from typing import Any

from sqlalchemy import Row, Table, select

from recovery_engine.ledger.journal import Journal, storable
from recovery_engine.protocol.errors import UnknownId

_ID_LENGTH = 12


def by_prefix(journal: Journal, table: Table, prefix: str, what: str) -> Row[Any]:
    """Return the one row whose id starts with `prefix`. Errors call the record `what`."""
    start = storable(str(prefix)).strip().lower()
    # A range uses the index where LIKE would not; "z" is the last character that an id can hold.
    near = table.c.id.between(start, start.ljust(_ID_LENGTH, "z"))
    found = journal.rows(select(table).where(near).order_by(table.c.id).limit(4)) if start else []
    rows = [row for row in found if row.id.startswith(start)]
    if not rows:
        raise UnknownId(f"No {what} has the id {prefix!r} in {journal.database.name}.")
    if len(rows) > 1:
        ids = ", ".join(row.id for row in rows)
        raise UnknownId(f"The id {prefix!r} fits several {what}s ({ids}). Give more of it.")
    return rows[0]
