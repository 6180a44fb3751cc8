"""Times as the pages write them and read them: in UTC, whatever the server's zone."""

import re
from datetime import UTC, date, datetime, time

from recovery_engine.diagnosis.time_units import SECONDS, in_largest_unit
from recovery_engine.protocol.durations import seconds
from recovery_engine.protocol.questions import moment

_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d)?")
_SPELLINGS = (
    (re.compile(r" ?(?:UTC(?: \(.*\))?|AGO)$"), ""),  # "03:10 UTC (2 h ago)", as a page has it.
    (re.compile(r"(\d ?[SMHDW])(?:EC(?:OND)?|IN(?:UTE)?|OUR|AY|EEK)S?"), r"\1"),
    (re.compile(r"(?<![\d:])\d:"), r"0\g<0>"),
    (re.compile(r"(:[\d.]+) (\d\d:\d\d)$"), r"\1+\2"),  # In a URL, a zone's + becomes a space.
)


def stamp(when: datetime) -> str:
    return f"{when:%Y-%m-%d %H:%M:%S} UTC"


def clock(when: datetime, now: float) -> str:
    """Format a time to the minute, with the date unless it is today's."""
    return f"{when:%H:%M} UTC" if when.date() == moment(now).date() else f"{when:%F %H:%M} UTC"


def from_now(when: datetime, now: float) -> str:
    """Format a time by its distance from now, such as "3 h ago" or "in 40 s"."""
    ahead = when.timestamp() - now
    if -60 < ahead < 1:
        return "just now"
    amount, unit = in_largest_unit(abs(ahead))
    return f"in {round(amount):,} {unit}" if ahead > 0 else f"{round(amount):,} {unit} ago"


def read_time(typed: str, now: float, *, end: bool = False) -> float:
    """Read an age, a date, a time or both as epoch seconds. A bare time is the latest one.

    With `end` it is the end of the day, minute or second that is named, so that Until includes it.
    """
    text = typed.strip().upper()
    for pattern, replacement in _SPELLINGS:
        text = pattern.sub(replacement, text)
    try:
        if _CLOCK.fullmatch(text):
            of_day = time.fromisoformat(text)
            start = datetime.combine(moment(now).date(), of_day, UTC).timestamp()
            start -= SECONDS["d"] * (start > now)
        elif text.endswith(tuple("SMHDW")):
            return now - seconds(text)
        else:
            read = datetime.fromisoformat(text)
            start = read.replace(tzinfo=read.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        raise ValueError(
            f"{typed!r:.60} is neither a length of time, such as 2h, nor a time, "
            "such as 03:10 or 2026-01-31 03:10."
        ) from None
    return start + end * _span(text)


def _span(text: str) -> float:
    try:
        date.fromisoformat(text)
    except ValueError:
        named = _CLOCK.search(text)
        return 1 if named and named[1] else 60
    return SECONDS["d"]
