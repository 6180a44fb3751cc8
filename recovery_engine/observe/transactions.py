"""Keep a database's writes apart until their transaction is committed or rolled back."""

from dataclasses import dataclass, field

from recovery_engine.core.effects import Report, watching


@dataclass(slots=True)
class Transaction:
    """The writes that the running attempt has made on one connection, and not yet committed.

    Until they are rolled back they bar a repeat, since a later commit would keep both rounds.
    """

    _levels: list[tuple[str, dict[str, Report]]] = field(default_factory=lambda: [("", {})])
    """The writes since the start and since each savepoint, by what they are."""

    @staticmethod
    def of(connection: object) -> "Transaction":
        calls = watching()
        notes = calls[-1].notes if calls else {}
        found: Transaction = notes.setdefault(("transaction", id(connection)), Transaction())
        return found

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
            for made in self._take(level):
                made.withdraw()
            self.save(name)

    def roll_back(self) -> None:
        for made in self._take(0):
            made.withdraw()

    def commit(self, *, answered: bool = True) -> None:
        for made in self._take(0):
            made.done("committed") if answered else made.failed(refused=False)

    def _level_of(self, name: str) -> int | None:
        levels = (at for at, (saved, _) in enumerate(self._levels) if at and saved == name)
        return max(levels, default=None)

    def _take(self, level: int) -> list[Report]:
        taken, self._levels = self._levels[level:], self._levels[:level] or [("", {})]
        return [made for _, writes in taken for made in writes.values()]
