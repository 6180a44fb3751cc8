"""Keep a database's writes apart until their transaction is committed or rolled back."""

from dataclasses import dataclass, field

from recovery_engine.core.effects import Report, watching
from recovery_engine.diagnosis.writes import Risk
from recovery_engine.observe.reporting import report_to
from recovery_engine.observe.upkeep import is_upkeep


@dataclass(slots=True)
class Transaction:
    """The writes that the running attempt has made on one connection, and not yet committed.

    Until they are rolled back they bar a repeat, since a later commit would keep both rounds.
    """

    is_inherited: bool = False
    """Whether it was open before the attempt, so that it may hold writes that nobody saw."""
    _levels: list[tuple[str, dict[str, Report]]] = field(default_factory=lambda: [("", {})])
    """The writes since the start and since each savepoint, by what they are."""

    @staticmethod
    def of(connection: object, *, is_open: bool = False) -> "Transaction":
        """Return a connection's transaction. `is_open` counts only at the attempt's first use."""
        calls = watching()
        notes = calls[-1].notes if calls else {}
        found: Transaction = notes.setdefault(("transaction", id(connection)), Transaction(is_open))
        return found

    @property
    def level(self) -> object:
        """Return an object that a savepoint, a commit or a rollback replaces."""
        return self._levels[-1]

    def add(self, what: str, made: Report) -> None:
        writes = self._levels[-1][1]
        if what in writes and writes[what].is_like(made):
            return made.withdraw()
        made.update(outcome="not committed")
        writes[f"{what} {len(writes)}" if what in writes else what] = made
        return None

    def save(self, name: str) -> None:
        self._levels.append((name, {}))

    def release(self, name: str) -> None:
        if (level := self._level_of(name)) is not None:
            merged = self._levels[level - 1][1]
            for _, writes in self._levels[level:]:
                merged |= {f"{key} {id(made)}": made for key, made in writes.items()}
            del self._levels[level:]

    def roll_back_to(self, name: str) -> None:
        if (level := self._level_of(name)) is not None:
            self._undo(self._take(level))
            self.save(name)
        elif self.is_inherited:
            self._undo([], unseen=True)

    def roll_back(self) -> None:
        unseen, self.is_inherited = self.is_inherited, False
        self._undo(self._take(0), unseen=unseen)

    def commit(self, *, answered: bool = True) -> None:
        self.is_inherited = False
        for made in self._take(0):
            made.done("committed") if answered else made.failed(refused=False)

    def _undo(self, writes: list[Report], *, unseen: bool = False) -> None:
        """Withdraw rolled-back writes. A call that undid another's writes may not be repeated."""
        makers = [{call for call, _ in made.entries} for made in writes if made.entries]
        barred = [call for call in watching() if unseen or any(call not in m for m in makers)]
        if barred and not is_upkeep():
            what = "rollback of a transaction that began before the attempt"
            report_to(barred, what, Risk.WRITE, remote=False).done()
        for made in writes:
            made.withdraw()

    def _level_of(self, name: str) -> int | None:
        levels = (at for at, (saved, _) in enumerate(self._levels) if at and saved == name)
        return max(levels, default=None)

    def _take(self, level: int) -> list[Report]:
        taken, self._levels = self._levels[level:], self._levels[:level] or [("", {})]
        return [made for _, writes in taken for made in writes.values()]
