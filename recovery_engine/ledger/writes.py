"""The writes that live runs have begun. A row stays until its run has come to rest."""

import json
from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from typing import Literal

from sqlalchemy import bindparam, delete, select, update

from recovery_engine.ledger.claims import Intents
from recovery_engine.ledger.journal import Journal
from recovery_engine.ledger.tables import runs, writes

# An update, so that it waits for a transaction that is taking the run away.
_HOLDER = (
    update(runs)
    .where(runs.c.id == bindparam("run"))
    .values(revivals=runs.c.revivals)
    .returning(runs.c.holder)
)
_ONE = writes.c.id == bindparam("write")
_DROP, _SAVED = delete(writes).where(_ONE), update(writes).where(_ONE).values(is_saved=True)


@dataclass(slots=True, kw_only=True)
class BegunWrite:
    """The first write of an attempt, or an unsafe call. Its texts are redacted."""

    id: str
    run_id: str = ""
    step: str
    what: str
    """Such as "POST bank.example/pay"."""
    call: str | None = None
    """The step's arguments, as a question shows them."""
    held_by: Literal["intent", "guard"] | None = None
    """What keeps a replay from making it again. With None nothing does, as in an unguarded node."""
    key: str | None = None
    """The idempotency key of its call."""
    hashes: list[str] = field(default_factory=list)
    """By these a later call is known to be the same call."""
    attempt: str = ""
    """Names the attempt, for a replay from the same checkpoint."""
    place: str = ""
    """The nodes down to its step, for a replay from an earlier checkpoint."""
    checkpoint_id: str = ""
    """The checkpoint of the outermost graph that its task started from."""
    task: list[str] = field(default_factory=list)
    """The namespace and checkpoint of that task's own graph, and the task's id."""
    is_saved: bool = False
    """The checkpointer has its task's result, so no replay runs that task again."""

    def as_note(self) -> str:
        """Return the record as a thread stores it."""
        return json.dumps(asdict(self))


class Writes:
    def __init__(self, journal: Journal, intents: Intents) -> None:
        self._journal, self._intents = journal, intents
        self._add = journal.database.insert(writes).on_conflict_do_nothing()
        journal.database.must_keep[writes] = select(writes)

    def begin(self, write: BegunWrite, holder: str | None) -> bool:
        """Record a write. Return False, and record nothing, if its run has another holder now."""
        with self._journal.transaction() as connection:
            run = connection.execute(_HOLDER, {"run": write.run_id}).first()
            if is_ours := run is None or run.holder == holder:
                self._journal.write_with(connection, [(self._add, asdict(write))])
            return is_ours

    def add_later(self, write: BegunWrite) -> None:
        self._journal.write_later((self._add, asdict(write)))

    def recall(self, run_id: str, notes: Collection[str]) -> list[BegunWrite]:
        """Record for that run the noted writes that the ledger never heard of, and return them."""
        noted = (BegunWrite(**json.loads(note) | {"run_id": run_id}) for note in notes)
        new = [write for write in noted if not self._intents.exists(_heard_of(write))]
        for write in new:
            self.add_later(write)
            self.heard_of(write)
        self._journal.flush()
        return new

    def heard_of(self, write: BegunWrite) -> None:
        """Keep a write's note from being recalled, also once its row is gone. This does no I/O."""
        self._journal.write_later(self._intents.adding(_heard_of(write), None))
        self._intents.ended(_heard_of(write))

    def of_run(self, run_id: str) -> list[BegunWrite]:
        rows = self._journal.rows(select(writes).where(writes.c.run_id == run_id))
        return [BegunWrite(**row._asdict()) for row in rows]

    def saved(self, ids: Collection[str]) -> None:
        self._journal.write(*((_SAVED, {"write": id}) for id in ids))

    def drop(self, ids: Collection[str]) -> None:
        """Forget these writes. This does no I/O."""
        self._journal.write_later(*((_DROP, {"write": id}) for id in ids))


def _heard_of(write: BegunWrite) -> str:
    return f"{write.id}/noted"
