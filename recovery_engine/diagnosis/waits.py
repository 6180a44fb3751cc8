"""Finds how long the server asked us to wait."""

import math
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta

from recovery_engine.diagnosis.patterns import lazy
from recovery_engine.diagnosis.signal import Signal
from recovery_engine.diagnosis.time_units import add_up

_PART = (
    r"(\d{1,12}(?:\.\d{1,12})?) ?"
    r"(milliseconds?|ms|seconds?|secs?|s|minutes?|mins?|m|hours?|hrs?|h|days?|d)(?![a-z])"
)
_PARTS = lazy(_PART)
_DURATION = rf"(?:{_PART}(?:,? (?:and )?)?){{1,4}}"
_WHOLE_DURATION = lazy(_DURATION)
_SPOKEN = lazy(
    r"(?:(?:again|retry|retried|resets?|reset|available|come back|lifted) (?:in|after)"
    r"|(?:wait|back off|pause|sleep|cool ?down)(?: for| of)?"
    r"|retry[ _-]?(?:after|delay)[\s:={]{1,5}(?:seconds: )?)"
    rf" ?(?:about |around |approximately |at least |another |~)?({_DURATION})"
)
# In a rate limit, whatever is to last "for 30 seconds" is the pause.
_LASTING = lazy(rf"\bfor (?:another |the next )?({_DURATION})")
_FIELD = lazy(
    r"retry[ _-]?(?:after|delay)([ _-]?ms|[ _-]?seconds)?['\"]?[\s:={]{1,12}(?:seconds: )?['\"]?"
    r"(\d{1,9}(?:\.\d{1,9})?)(?![\w:-]|\.\d| (?:attempt|tries|retries|fail))"
)
_MOMENT = lazy(
    r"(?:retry[ _-]?after|again (?:at|after)|resets? at)['\"]?:? ['\"]?"
    r"(\d{4}-\d\d-\d\d[t ][\d:.]{5,18}(?:z|[+-]\d\d:\d\d)?|\w{3}, \d\d \w{3} \d{4} [\d:]{8} gmt)"
)
# The IETF's RateLimit field lists limits as `"name";r=0;t=30`. Its draft 7 had one, in full words.
_REMAINING = lazy(r"\b(?:r|remaining)=(\d{1,15})")
_RESET = lazy(r"\b(?:t|reset)=(\d{1,9})\b")
_ONE = lazy(r"\b(?:an?|one) (?=second|minute|hour)")
# No one asks for a wait of 30 years, so a number this large is a moment, not a span.
_EPOCH = 1e9


def stated_wait(chain: Sequence[Signal], now: float, *, rate_limited: bool) -> float | None:
    """Return the wait that `chain` states. Reset headers count only for a rate limit."""
    for signal in chain:
        for wait in (_from_headers(signal.headers, now), signal.retry_after):
            if wait is not None:
                return wait
    for signal in chain:
        words = " ".join(signal.text.lower().split())
        wait = _from_words(words, now)
        if wait is None and rate_limited:
            wait = _until_reset(signal.headers, now)
            if wait is None and (lasting := _LASTING.search(words)):
                wait = _duration(lasting[1])
        if wait is not None:
            return wait
    return None


def from_field(value: object, unit: float = 1.0) -> float | None:
    """Read a number, a duration such as "1m30s", or protobuf's seconds and nanos."""
    if isinstance(value, timedelta):
        value = value.total_seconds()
    elif isinstance(value, Mapping):
        seconds, nanos = from_field(value.get("seconds")), from_field(value.get("nanos"), 1e-9)
        return None if seconds is None and nanos is None else (seconds or 0) + (nanos or 0)
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    if isinstance(value, str) and _WHOLE_DURATION.fullmatch(value):
        return _duration(value)
    try:
        wait = float(value) * unit
    except (ValueError, OverflowError):
        return None
    return wait if 0 <= wait < math.inf else None


def _from_headers(headers: Mapping[str, str], now: float) -> float | None:
    for name in ("retry-after-ms", "x-ms-retry-after-ms", "grpc-retry-pushback-ms"):
        if (wait := from_field(headers.get(name), 0.001)) is not None:
            return wait
    return _span_or_moment(headers["retry-after"], now) if "retry-after" in headers else None


def _until_reset(headers: Mapping[str, str], now: float) -> float | None:
    """Return the latest reset among the limits that are spent, or do not say what remains."""
    resets = [
        _span_or_moment(value, now)
        for name, value in headers.items()
        if "reset" in name
        and "ratelimit" in name.replace("-", "")
        and not from_field(headers.get(name.replace("reset", "remaining")))
    ]
    field = headers.get("ratelimit", "")
    for limit in field.split(",") if ";" in field else [field]:
        remaining, reset = _REMAINING.search(limit), _RESET.search(limit)
        if reset and not (remaining and int(remaining[1])):
            resets.append(float(reset[1]))
    return max((wait for wait in resets if wait is not None), default=None)


def _span_or_moment(value: str, now: float) -> float | None:
    number = from_field(value)
    if number is None:
        return _until(value, now)
    if number < _EPOCH:
        return number
    return max(0.0, (number / 1000 if number > _EPOCH * 1000 else number) - now)


def _until(date: str, now: float) -> float | None:
    # Slow to import, and few errors state a date.
    from email.utils import parsedate_to_datetime

    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        try:
            moment = parse(date.upper())
        except (ValueError, OverflowError):
            continue
        return max(0.0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - now)
    return None


def _from_words(text: str, now: float) -> float | None:
    if found := _SPOKEN.search(_ONE.sub("1 ", text)):
        return _duration(found[1])
    if found := _FIELD.search(text):
        return float(found[2]) / (1000 if (found[1] or "").endswith("ms") else 1)
    found = _MOMENT.search(text)
    return _until(found[1].rstrip("."), now) if found else None


def _duration(text: str) -> float:
    return round(add_up(_PARTS.findall(text)), 6)
