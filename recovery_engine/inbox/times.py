"""Times as the pages write them and read them: in the browser's zone, whatever the server's is."""

import re
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from recovery_engine.diagnosis.time_units import in_largest_unit
from recovery_engine.protocol.durations import seconds
from recovery_engine.protocol.questions import moment

page_zone: ContextVar[tzinfo] = ContextVar("recovery_zone", default=UTC)
"""The zone of the page that is being written."""

_ZONE = re.compile(r"([\w+/-]{0,60}):(-?\d{1,3})", re.ASCII)
_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d)?")
_BARE_CLOCK = re.compile(rf"{_CLOCK.pattern}([+-]\d\d(:?\d\d)?)?")
_AGE = re.compile(r"[\d. SMHDW]+[SMHDW]")
_ZONE_NAME = re.compile(r"(?<=\d) ([A-Z]{3,5})$")
_SPELLINGS = (
    (re.compile(r" ?(?:\([^()]*\)|AGO)$"), ""),  # "03:10 UTC (2 h ago)", as a page has it.
    (re.compile(r"(\d ?[SMHDW])(?:EC(?:OND)?|IN(?:UTE)?|OUR|AY|EEK)S?\b"), r"\1"),
    (re.compile(r"(?<![\d:])\d:"), r"0\g<0>"),
    (re.compile(r"(?<=\d) ?UTC(?=[ +-]\d)"), ""),
    (re.compile(r"(:[\d.]+) (\d\d(:?\d\d)?)$"), r"\1+\2"),  # In a URL, a zone's + becomes a space.
    (re.compile(r"(:[\d.]+) ?(?:UTC|Z)$"), r"\1+00:00"),
)


def zone_from(text: str) -> tzinfo:
    """Read a zone as `zone.js` names it, such as "Europe/Berlin:60". Anything else is UTC."""
    if not (found := _ZONE.fullmatch(text)):
        return UTC
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(found[1])
    # This machine's list of zones is missing or older, so the browser's present offset stands in.
    return timezone(timedelta(minutes=int(found[2])))


def local(when: datetime, form: str) -> str:
    """Format a time as `strftime` does, in the page's zone."""
    there = when.astimezone(page_zone.get())
    name = str(there.tzname())
    return there.strftime(form.replace("%Z", f"UTC{name}" if name[0] in "+-" else name))


def stamp(when: datetime) -> str:
    return local(when, "%Y-%m-%d %H:%M:%S %Z")


def clock(when: datetime, now: float, form: str = "%H:%M %Z") -> str:
    """Format a time of day, with the date unless that is the date at `now`."""
    is_today = local(when, "%F") == local(moment(now), "%F")
    return local(when, form if is_today else f"%F {form}")


def in_link(time: float) -> str:
    """Format a time for a link, which must mean the same in every zone."""
    return f"{moment(time):%Y-%m-%d %H:%M:%S} UTC"


def from_now(when: datetime, now: float) -> str:
    """Format a time by its distance from now, such as "3 h ago" or "in 40 s"."""
    ahead = when.timestamp() - now
    if -60 < ahead < 1:
        return "just now"
    amount, unit = in_largest_unit(abs(ahead))
    return f"in {round(amount):,} {unit}" if ahead > 0 else f"{round(amount):,} {unit} ago"


def read_window(
    since: str, until: str, now: float, zone: tzinfo
) -> tuple[float | None, float | None]:
    """Read the two ends of a window, of which either may be empty."""
    start = read_time(since, now, zone) if since else None
    end = read_time(until, now, zone, end=True) if until else None
    if start is not None and end is not None and start >= end:
        # A night that is not yet over, as from 22:00 until 06:00, ends on the next day.
        end = read_time(until, now, zone, end=True, after=start)
        if start >= end:
            raise ValueError("Since is later than Until. Give each its date too.")
    return _writable(start), _writable(end)


def _writable(time: float | None) -> float | None:
    """Move a time to 1970 at the earliest, since not every earlier one can be formatted."""
    return None if time is None else max(time, 1)


def read_time(
    typed: str, now: float, zone: tzinfo = UTC, *, end: bool = False, after: float | None = None
) -> float:
    """Read an age, a date, a time or both as epoch seconds.

    With `end` it is the end of the day, minute or second that is named, so that Until includes it.
    A time with no date is the latest one, or else the first one `after` another.
    """
    text = typed.strip().upper()[:100]
    for pattern, replacement in _SPELLINGS:
        text = pattern.sub(replacement, text)
    try:
        if _AGE.fullmatch(text):
            return now - seconds(text)
        name = (named := _ZONE_NAME.search(text)) and named[1]
        text, zone = _ZONE_NAME.sub("", text), UTC if name == "UTC" else zone
        if (of_day := _CLOCK.search(text)) is None:
            with suppress(ValueError):
                day = date.fromisoformat(text) + timedelta(days=end)
                return min(_instants(datetime.combine(day, time()), zone, None))
        if _BARE_CLOCK.fullmatch(text):
            today, at = moment(after or now).astimezone(zone).date(), time.fromisoformat(text)
            days = (datetime.combine(today + timedelta(days=n), at) for n in range(-2, 3))
            near = [found for day in days if (found := _instants(day, zone, name))]
            past = [found for found in near if min(found) <= (after or now)]
            meant = past[-1] if after is None else near[len(past)]
        else:
            meant = _instants(datetime.fromisoformat(text), zone, name)
        return max(meant) + (1 if of_day and of_day[1] else 60) if end else min(meant)
    except (ValueError, OverflowError, IndexError):
        raise ValueError(
            f"{typed!r:.60} is neither a length of time, such as 2h, nor a time, "
            "such as 03:10 or 2026-01-31 03:10."
        ) from None


def _instants(read: datetime, zone: tzinfo, name: str | None) -> list[float]:
    """Return what a time can mean. When the clocks go back, only a name such as CET tells which."""
    both = (read.replace(tzinfo=read.tzinfo or zone, fold=fold) for fold in (0, 1))
    return [each.timestamp() for each in both if name in (None, str(each.tzname()).upper())]
