"""The shapes of the overview's chart, as shares of the plot, so that it fits any width."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from recovery_engine.diagnosis import Category
from recovery_engine.insight.stats import Bucket


@dataclass(frozen=True, slots=True)
class Period:
    since: str
    name: str
    buckets: int
    label_every: int
    time_format: str


PERIODS = {
    period.since: period
    for period in (
        Period("1h", "hour", 30, 5, "%H:%M"),
        Period("24h", "24 hours", 24, 4, "%H:%M"),
        Period("7d", "7 days", 28, 4, "%d %b"),
        Period("30d", "30 days", 30, 5, "%d %b"),
    )
}


@dataclass(frozen=True, slots=True)
class Block:
    """One category's part of a bar. `top` is measured down from the top of the plot."""

    category: Category
    incidents: int
    top: float
    height: float


@dataclass(frozen=True, slots=True)
class Bar:
    bucket: Bucket
    end: float | None
    """When the next bucket starts."""
    total: int
    blocks: list[Block]


@dataclass(frozen=True, slots=True)
class Chart:
    bars: list[Bar]
    totals: dict[Category, int]
    ceiling: int


def chart(buckets: Sequence[Bucket]) -> Chart:
    ceiling = _ceiling(max(sum(bucket.counts.values()) for bucket in buckets))
    totals = {c: sum(bucket.counts.get(c, 0) for bucket in buckets) for c in Category}
    ends = [*(bucket.start.timestamp() for bucket in buckets[1:]), None]
    bars = [_bar(*each, ceiling) for each in zip(buckets, ends, strict=True)]
    return Chart(bars, totals, ceiling)


def _bar(bucket: Bucket, end: float | None, ceiling: int) -> Bar:
    blocks, total = [], 0
    for category in Category:
        if incidents := bucket.counts.get(category, 0):
            total += incidents
            blocks.append(Block(category, incidents, 1 - total / ceiling, incidents / ceiling))
    return Bar(bucket, end, total, blocks)


def _ceiling(peak: int) -> int:
    """Round the peak up to a number whose half, the middle grid line, is whole."""
    scale = 1
    while peak > 20 * scale:
        scale *= 10
    return 2 * scale * max(ceil(peak / (2 * scale)), 1)
