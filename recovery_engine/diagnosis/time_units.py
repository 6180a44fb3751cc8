"""The units in which lengths of time are read and written."""

from collections.abc import Iterable

SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


def add_up(parts: Iterable[tuple[str, str]]) -> float:
    """Return the seconds in pairs of a number and a unit, such as ("1.5", "hours")."""
    return sum(
        float(number) * SECONDS["ms" if unit.startswith(("ms", "mil")) else unit[0]]
        for number, unit in parts
    )


def in_largest_unit(seconds: float, at_least: int = 1) -> tuple[float, str]:
    """Convert `seconds` to the largest of d, h, min and s that gives `at_least` of it."""
    unit = next((u for u in ("d", "h", "min") if seconds >= at_least * SECONDS[u[0]]), "s")
    return seconds / SECONDS[unit[0]], unit
