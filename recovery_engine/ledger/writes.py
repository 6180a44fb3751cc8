"""The writes that live runs have begun. A row stays until its run has come to rest."""

import json
from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from typing import Literal

from sqlalchemy import bindparam, delete, select, update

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

    def as_note(self, holder: str | None) -> str:
        """Return the record as a thread stores it, for the `invoke` that holds its run."""
        return json.dumps({"holder": holder, "write": asdict(self)})


class Writes:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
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

    def recall(self, run_id: str, holder: str | None, notes: Collection[str]) -> list[BegunWrite]:
        """Record the writes that this holder noted only in its thread, and return them."""
        noted = [each["write"] for each in map(json.loads, notes) if each["holder"] == holder]
        known = {write.id for write in self.of_run(run_id)} if noted else set()
        new = [BegunWrite(**each | {"run_id": run_id}) for each in noted if each["id"] not in known]
        self._journal.write(*((self._add, asdict(write)) for write in new))
        return new

    def of_run(self, run_id: str) -> list[BegunWrite]:
        rows = self._journal.rows(select(writes).where(writes.c.run_id == run_id))
        return [BegunWrite(**row._asdict()) for row in rows]

    def saved(self, ids: Collection[str]) -> None:
        self._journal.write(*((_SAVED, {"write": id}) for id in ids))

    def drop(self, ids: Collection[str]) -> None:
        """Forget these writes. This does no I/O."""
        self._journal.write_later(*((_DROP, {"write": id}) for id in ids))
