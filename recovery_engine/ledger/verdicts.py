"""The reader's verdicts, one for each fingerprint, and whose turn it is to get one."""

import logging
from enum import Enum, auto
from typing import Any

from sqlalchemy import Row, delete, func, insert, select, update

from recovery_engine.diagnosis import Category, Diagnosis
from recovery_engine.ledger import schema
from recovery_engine.ledger.journal import Journal, storable
from recovery_engine.ledger.tables import verdicts
from recovery_engine.protocol.reading import Verdict

MOST_AN_HOUR = 50
"""How many errors all the processes on one ledger may put to their readers in an hour."""
ASK_AGAIN_AFTER = 600
"""The seconds after which an error is put again to a reader that failed or never replied."""

_log = logging.getLogger("recovery_engine")


class ReaderTurn(Enum):
    """What to do about an error that has no verdict."""

    ASK = auto()
    WAIT = auto()
    """Another caller is asking now."""
    GO_WITHOUT = auto()


class Verdicts:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def claim(self, diagnosis: Diagnosis, patience: float) -> Verdict | ReaderTurn:
        """Return the error's verdict, or else what to do. Only one caller is told to ask."""
        now, is_ours = self._journal.now(), verdicts.c.fingerprint == diagnosis.fingerprint
        stored = select(verdicts).where(is_ours)
        if known := _standing(next(iter(self._journal.rows(stored)), None), now, patience):
            return known
        asked = select(func.count()).select_from(verdicts).where(verdicts.c.asked_at > now - 3600)
        with self._journal.transaction() as connection:
            schema.lock(connection)
            if known := _standing(connection.execute(stored).first(), now, patience):
                return known
            if (left := MOST_AN_HOUR - connection.execute(asked).scalar_one()) <= 0:
                return ReaderTurn.GO_WITHOUT
            row = {"fingerprint": diagnosis.fingerprint, "rules_gave": diagnosis.category.value}
            connection.execute(delete(verdicts).where(is_ours))
            connection.execute(insert(verdicts).values(**row, asked_at=now, state="asking"))
        if left == 1:
            _log.warning("The reader has reached its limit of %d new errors an hour.", MOST_AN_HOUR)
        return ReaderTurn.ASK

    def record(self, fingerprint: str, verdict: Verdict | None) -> None:
        """Keep the reader's reply for good, even if it had no verdict."""
        category, hint = (verdict.category.value, verdict.hint) if verdict else (None, None)
        self._set(fingerprint, state="replied", category=category, hint=hint and storable(hint))

    def give_up(self, fingerprint: str) -> None:
        self._set(fingerprint, state="failed")

    def _set(self, fingerprint: str, **values: str | None) -> None:
        change = update(verdicts).where(verdicts.c.fingerprint == fingerprint).values(values)
        self._journal.write((change, {}))


def _standing(row: Row[Any] | None, now: float, patience: float) -> Verdict | ReaderTurn | None:
    """Return what a stored row settles, or None if the reader may be asked."""
    if row is None:
        return None
    if row.state == "replied":
        return Verdict(Category(row.category), row.hint) if row.category else ReaderTurn.GO_WITHOUT
    if row.state == "asking" and now - row.asked_at < patience:
        return ReaderTurn.WAIT
    return ReaderTurn.GO_WITHOUT if now - row.asked_at < ASK_AGAIN_AFTER else None
