"""Numbers as people read them."""

from recovery_engine.diagnosis.time_units import in_largest_unit


def counted(number: int, one: str, several: str | None = None) -> str:
    """Write a number with its noun, such as "1 retry" or "1,200 retries"."""
    return f"{number:,} {one if number == 1 else several or one + 's'}"


def percent(rate: float) -> str:
    return "<0.1%" if 0 < rate < 0.001 else f"{rate:.1%}".replace(".0%", "%")


def length(seconds: float) -> str:
    """Write a length of time, such as "40 ms", "6 s" or "2.5 h"."""
    if 0.0005 < seconds < 0.9995:
        return f"{seconds * 1000:.0f} ms"
    amount, unit = in_largest_unit(seconds, at_least=2)
    return f"{round(amount, 1):g} {unit}"
