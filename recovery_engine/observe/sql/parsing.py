"""Reads what an SQL statement does, without keeping any of its values."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from recovery_engine.diagnosis.patterns import lazy

_NOT_CODE = lazy(r"(?s)'[^']*+'|--[^\n]*+|/\*.*?(?:\*/|\Z)|(\$\w*\$).*?(?:\1|\Z)")
_NAME = r"""([\w.$"`\[\]]+)"""
_CHANGES_ROWS = (
    rf"(insert|replace|upsert|merge)\s+(?:\w+\s+){{0,3}}?into\s+{_NAME}"
    rf"|(update)\s+(?:or\s+\w+\s+|only\s+)?{_NAME}[^;]{{0,500}}?\bset\b"
    rf"|(delete)\s+(?:\w+\s+)?from\s+{_NAME}"
)
_PLAIN_WRITE = lazy(rf"(?i)[\s(]*(?:{_CHANGES_ROWS})")
_INNER_WRITE = lazy(rf"(?i)[()]\s*(?:{_CHANGES_ROWS})")
_OTHER_WRITE = lazy(
    r"(?i)\s*(?:(insert|update|delete|merge|replace|upsert|do|load|notify)\b()"
    rf"|(call|exec|execute)\s+{_NAME}|(copy)\s+(?:into\s+)?{_NAME}\s*(?:\([^)]*\)\s*)?from\b"
    # A function is known to write only by its name.
    r"|(select)\s+(?:\*\s+from\s+)?((?:\w+\.)?(?:pg_notify|(?:add|append|book|cancel|charge|create"
    r"|debit|credit|delete|enqueue|increment|insert|pay|place|record|refund|reserve|send|transfer"
    r"|update|upsert|withdraw)(?:_\w+)?))\s*\()"
)
_CONTROL = lazy(
    r"(?i)\s*(?:(?P<COMMIT>commit|end)\b"
    r"|rollback\s+(?:work\s+|transaction\s+)?to\s+(?:savepoint\s+)?(?P<ROLLBACK_TO>\S+)"
    r"|(?P<ROLLBACK>rollback|abort)\b|savepoint\s+(?P<SAVEPOINT>\S+)"
    r"|release\s+(?:savepoint\s+)?(?P<RELEASE>\S+))"
)
_LONGEST_CACHED = 10_000


class Verb(Enum):
    READ = auto()
    """Anything that changes no rows. So it includes making a table."""
    WRITE = auto()
    COMMIT = auto()
    ROLLBACK = auto()
    SAVEPOINT = auto()
    RELEASE = auto()
    ROLLBACK_TO = auto()


@dataclass(frozen=True, slots=True)
class Statement:
    verb: Verb
    name: str = ""
    """A write's verb and table, such as "INSERT orders", or a savepoint's name."""
    counts_rows: bool = False
    """Whether the driver's count of rows tells if it changed any."""


def statements_in(sql: str) -> tuple[Statement, ...]:
    """Return what each statement in the text does, leaving out those that change nothing."""
    return _cached(sql) if len(sql) <= _LONGEST_CACHED else _read_all(sql)


def _read_all(sql: str) -> tuple[Statement, ...]:
    parts = [part for part in _NOT_CODE.sub(" ", sql).split(";") if part.strip()]
    read = (_read(part, alone=len(parts) == 1) for part in parts)
    return tuple(each for each in read if each.verb is not Verb.READ)


_cached = lru_cache(1000)(_read_all)


def _read(sql: str, *, alone: bool) -> Statement:
    if control := _CONTROL.match(sql):
        return Statement(Verb[str(control.lastgroup)], control[str(control.lastgroup)].lower())
    plain = _PLAIN_WRITE.match(sql)
    has_with = sql.lstrip()[:4].lower() == "with"
    if found := plain or _OTHER_WRITE.match(sql) or (has_with and _INNER_WRITE.search(sql)):
        verb, name = (group for group in found.groups() if group is not None)
        counts = alone and bool(plain) and "returning" not in sql.lower()
        return Statement(Verb.WRITE, f"{verb.upper()} {name}".strip(), counts)
    return Statement(Verb.READ)
