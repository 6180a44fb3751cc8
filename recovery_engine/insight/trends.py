"""Errors by step and by fault, beside those of the stretch of time before."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import func, select

from recovery_engine.insight.window import IS_CALL, Window
from recovery_engine.ledger.tables import incidents, later_faults

_WITH_LATER = incidents.join(later_faults, later_faults.c.incident_seq == incidents.c.seq)


@dataclass(frozen=True, slots=True)
class Trend:
    key: str
    """A step's name, or a fault's fingerprint."""
    errors: int
    before: int
    example: Any
    """The `step` and `error` of its first incident in the window, or else before it."""


@dataclass(frozen=True, slots=True)
class Trends:
    top: list[Trend]
    left_out: int
    before: int
    """The sum of the earlier window's counts."""


def trends(window: Window, by: str, top: int) -> Trends:
    """Count errors `by` "step" or "fingerprint", now and before, with the most first.

    An incident whose error changed counts for each of its faults.
    """
    now, before = _counted(window, by), _counted(window.before, by)
    counts = {key: (now.get(key, (0,))[0], before.get(key, (0,))[0]) for key in before | now}
    keys = sorted(counts, key=lambda key: (-counts[key][0], -counts[key][1], key))[:top]
    firsts = [(now.get(key) or before[key])[1] for key in keys]
    examples: dict[tuple[str, int], Any] = {}
    for table, source in ((later_faults, _WITH_LATER), (incidents, incidents)):
        key_column = table.c.get(by, incidents.c[by])
        shown = select(incidents.c.seq, key_column.label("key"), incidents.c.step, table.c.error)
        rows = window.rows(shown.select_from(source).where(incidents.c.seq.in_(firsts)))
        examples |= {(row.key, row.seq): row for row in rows}
    found = [
        Trend(key, *counts[key], examples[key, seq])
        for key, seq in zip(keys, firsts, strict=True)
        if (key, seq) in examples
    ]
    return Trends(found, len(counts) - len(keys), sum(count for count, _ in before.values()))


def _counted(window: Window, by: str) -> dict[str, tuple[int, int]]:
    """Return each key's number of incidents, and the first of them."""
    first = func.min(incidents.c.seq)
    queries = [select(incidents.c[by], func.count(), first).group_by(incidents.c[by])]
    if by == "fingerprint":
        later = later_faults.c.fingerprint
        query = select(later, func.count(incidents.c.seq.distinct()), first).group_by(later)
        queries.append(query.select_from(_WITH_LATER).where(later != incidents.c.fingerprint))
    found: dict[str, tuple[int, int]] = {}
    for query in queries:
        for key, count, seq in window.rows(query.where(window.errors, IS_CALL)):
            earlier_count, earlier_seq = found.get(key, (0, seq))
            found[key] = earlier_count + count, min(earlier_seq, seq)
    return found
