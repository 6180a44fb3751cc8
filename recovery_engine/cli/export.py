"""Incidents as CSV that a spreadsheet reads as it was written."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable
from typing import TYPE_CHECKING

from recovery_engine.cli.terminal import as_text

if TYPE_CHECKING:
    from recovery_engine.ledger.records import Incident

COLUMNS = (
    "id",
    "started_at",
    "ended_at",
    "step",
    "thread_id",
    "correlation_id",
    "category",
    "code",
    "status",
    "result",
    "attempts",
    "fingerprint",
    "error",
    "hint",
    "run_id",
    "tokens_lost",
    "seconds_lost",
    "call",
)

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\n]")
# Text that a spreadsheet would turn into a number or a date. A short whole number comes to no harm.
_CONVERTED = re.compile(r"(?![1-9]\d{0,10}$|0$)(?:\d[\d.,:/ -]*%?|\d+(?:\.\d+)?[eE][+-]?\d+)")


def to_csv(incidents: Iterable["Incident"]) -> bytes:
    """Return a heading and one row per incident, in UTF-8."""
    sheet = io.StringIO()
    writer = csv.writer(sheet, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    for incident in incidents:
        attempts = ", ".join(f"{a.strategy} -> {a.outcome}" for a in incident.attempts)
        row = incident.to_dict() | {"attempts": attempts}
        writer.writerow(_cell(row[name]) for name in COLUMNS)
    return sheet.getvalue().encode()


def _cell(value: object) -> str:
    if isinstance(value, int | float):
        return f"{value:.3f}".rstrip("0").removesuffix(".")
    text = "" if value is None else as_text(str(value))
    # Some spreadsheets read the full-width forms of = + - @ as the plain ones.
    plain = unicodedata.normalize("NFKC", text)
    return f"'{text}" if _FORMULA.match(plain) or _CONVERTED.fullmatch(plain) else text
