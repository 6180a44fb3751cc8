"""Errors by step and by fault, beside those of the stretch of time before."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import func, select

from recovery_engine.insight.window import IS_CALL, Window
from recovery_engine.ledger.tables import incidents


@dataclass(frozen=True, slots=True)
class Trend:
    key: str
    """A step's name, or a fault's fingerprint."""
    errors: int
    before: int
    example: Any
    """The `step`, `error` and `category` of its first error in the window, or else before it."""


@dataclass(frozen=True, slots=True)
class Trends:
    top: list[Trend]
    left_out: int
    before: int
    """All the errors of the earlier window."""


def trends(window: Window, by: str, top: int) -> Trends:
    """Count errors `by` "step" or "fingerprint", now and before, with the most first."""
    now, before = _counted(window, by), _counted(window.before, by)
    counts = {key: (now.get(key, (0,))[0], before.get(key, (0,))[0]) for key in before | now}
    keys = sorted(counts, key=lambda key: (-counts[key][0], -counts[key][1], key))[:top]
    firsts = [(now.get(key) or before[key])[1] for key in keys]
    shown = select(incidents.c.seq, incidents.c.step, incidents.c.error, incidents.c.category)
    examples = {row.seq: row for row in window.rows(shown.where(incidents.c.seq.in_(firsts)))}
    found = [
        Trend(key, *counts[key], examples[seq])
        for key, seq in zip(keys, firsts, strict=True)
        if seq in examples
    ]
    return Trends(found, len(counts) - len(keys), sum(count for count, _ in before.values()))


def _counted(window: Window, by: str) -> dict[str, tuple[int, int]]:
    query = select(incidents.c[by], func.count(), func.min(incidents.c.seq))
    rows = window.rows(query.where(window.errors, IS_CALL).group_by(incidents.c[by]))
    return {key: (count, first) for key, count, first in rows}
