"""Lengths of time and moments as people write them."""

import re
from datetime import UTC, date, datetime, timedelta

from recovery_engine.diagnosis.time_units import add_up
from recovery_engine.protocol.policy import is_seconds

_PART = re.compile(r"(\d+(?:\.\d+)?)([smhdw])")

Duration = float | str | timedelta
Since = Duration | date


def seconds(duration: Duration) -> float:
    """Read seconds, a timedelta, or text such as "90s", "2h" or "1d12h"."""
    amount: object = duration
    if isinstance(duration, timedelta):
        amount = duration.total_seconds()
    elif isinstance(duration, str):
        text = "".join(duration.split()).lower()
        if text and not _PART.sub("", text):
            amount = add_up(_PART.findall(text))
    if not is_seconds(amount):
        raise ValueError(f"{duration!r} is not a length of time. Try 90s, 15m, 2h, 7d or 4w.")
    return float(amount)  # type: ignore[arg-type]


def start_time(since: Since, now: float) -> float:
    """Return epoch seconds for an age before `now`, a date or a time (local if no zone)."""
    if isinstance(since, int | float):
        return since
    try:
        if isinstance(since, timedelta) or (isinstance(since, str) and _PART.match(since.lower())):
            return now - seconds(since)
        return _epoch_seconds(datetime.fromisoformat(str(since).strip()))
    except (ValueError, OverflowError):
        raise ValueError(
            f"{since!r} is neither a length of time, such as 2h, nor a date, such as 2026-01-31."
        ) from None


def _epoch_seconds(time: datetime) -> float:
    try:
        return time.timestamp()
    except OSError:  # Windows knows no local time up to the start of 1970, or after the year 3000.
        return time.replace(tzinfo=UTC).timestamp()
