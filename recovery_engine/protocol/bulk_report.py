"""Write the PARTIAL SUCCESS report, which says how a batch ended and which items failed."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from recovery_engine.diagnosis import Category
from recovery_engine.diagnosis.summaries import abridge
from recovery_engine.protocol.decision import Reason
from recovery_engine.protocol.questions import Option
from recovery_engine.protocol.reports import RULE, option_lines, safe_hint

OPTIONS = (
    Option("A", "retry", "Retry only failed items"),
    Option("B", "continue", "Continue with successful items, skip failed"),
    Option("C", "cancel", "Cancel all"),
)

_LISTED = 10
_GROUPS = 5
_ITEM_WIDTH = 60
_ERROR_WIDTH = 200
_ITEM_READ = 10_000


@dataclass(frozen=True, slots=True, kw_only=True)
class FailedItem:
    """An item that has no result. `item` is as it was given; every text is redacted."""

    index: int
    item: Any = field(repr=False)
    error: str
    category: Category
    code: str
    fingerprint: str
    hint: str
    reason: Reason
    """Why its recovery ended."""
    tried: bool
    """False if the call was never made, as when the circuit stayed open."""
    may_have_acted: bool
    """The outcome is unknown, so a repeat is not safe."""


def partial_report(
    total: int, failed: Sequence[FailedItem], redact: Callable[[str], str], foreign: int = 0
) -> str:
    """Write the PARTIAL SUCCESS report, whose length does not grow with the batch.

    `foreign` counts the results that an alternative gave, if a cancel would undo them.
    """
    untried = sum(not failure.tried for failure in failed)
    unknown = sum(failure.may_have_acted for failure in failed)
    check = "may have taken effect. Check before you retry."
    rows = {
        "Successful": f"{total - len(failed)} / {total}",
        "Failed": count_of_items(len(failed)),
        "Not tried": untried and f"{untried} of those",
        "Warning": unknown and f"{count_of_items(unknown)} {check}",
        "Undo": foreign and f"A cancel also gives it an alternative's results ({foreign})",
        "Hint": batch_hint(failed) if failed else "",
    }
    head = [RULE, *(f"{name:<10} : {text}" for name, text in rows.items() if text), RULE]
    if not failed:
        return "\n".join(["SUCCESS", *head])
    # What a person must check comes first, and what says least comes last.
    ranked = sorted(failed, key=lambda failure: (not failure.may_have_acted, not failure.tried))
    listed = [f"  - {item_label(f.item, redact)}: {_what(f)}" for f in ranked[:_LISTED]]
    body = ["Failed items:", *listed, *_grouped(ranked[_LISTED:])]
    return "\n".join(["PARTIAL SUCCESS", *head, *body, "", *option_lines(OPTIONS)])


def commonest(failed: Sequence[FailedItem]) -> FailedItem:
    """Return the first item with the most frequent fault, preferring items that were tried."""
    among = [failure for failure in failed if failure.tried] or failed
    counts = Counter(failure.fingerprint for failure in among)
    return max(among, key=lambda failure: counts[failure.fingerprint])


def batch_hint(failed: Sequence[FailedItem]) -> str:
    """Return the commonest fault's hint, unless it urges a retry and any item may have acted."""
    usual = commonest(failed)
    return safe_hint(usual.category, usual.hint, any(item.may_have_acted for item in failed))


@dataclass(frozen=True, slots=True, kw_only=True)
class Unfinished:
    """Records why an item has no result. Checkpoints hold this, so a new field needs a default."""

    round: int
    diagnosis: dict[str, Any]
    reason: str
    tried: bool
    may_have_acted: bool = False
    not_before: float | None = None
    can_wait: bool = False
    """Time may mend it, and a repeat does no harm."""
    recovery: dict[str, Any] | None = None
    """The state from which a retry carries on its incident."""


def count_of_items(count: int) -> str:
    return f"{count} item{'s' * (count != 1)}"


def item_label(item: object, redact: Callable[[str], str]) -> str:
    """Return an item as one short, redacted line."""
    try:
        text = str(item)
    except Exception:
        text = f"<{type(item).__name__}>"
    return _one_line(redact(text[:_ITEM_READ]), _ITEM_WIDTH)


def _grouped(rest: Sequence[FailedItem]) -> list[str]:
    groups: dict[object, list[FailedItem]] = {}
    for failure in rest:
        kind = failure.fingerprint, failure.tried, failure.may_have_acted
        groups.setdefault(kind, []).append(failure)
    largest = sorted(groups.values(), key=len, reverse=True)
    lines = [f"  ... and {len(group)} more like: {_what(group[0])}" for group in largest[:_GROUPS]]
    if others := sum(map(len, largest[_GROUPS:])):
        lines.append(f"  ... and {others} more with other errors")
    return lines


def _what(failure: FailedItem) -> str:
    error = _one_line(failure.error, _ERROR_WIDTH)
    if failure.may_have_acted:
        return f"{error} (outcome unknown)"
    return error if failure.tried else f"{error} (not tried)"


def _one_line(text: str, width: int) -> str:
    line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return abridge(line, width)
