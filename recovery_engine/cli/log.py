"""`recovery log`."""

import json
import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from recovery_engine.cli.export import to_csv
from recovery_engine.cli.forms import lost_text, say_incidents
from recovery_engine.cli.terminal import (
    BadInput,
    JsonOption,
    LedgerOption,
    open_ledger,
    say,
    say_json,
    say_table,
    warn,
)

if TYPE_CHECKING:
    from recovery_engine.ledger.records import Incident

SCREENFUL = 50
"""How many incidents the formats for people show without --limit."""


class Format(StrEnum):
    REPORT = "report"
    TABLE = "table"
    JSON = "json"
    JSONL = "jsonl"
    CSV = "csv"


def _filter(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help)


def log(
    search: Annotated[
        str | None,
        _filter("WORDS", "Words of an error, an argument, or part of a thread's id.", "--search"),
    ] = None,
    step: Annotated[str | None, _filter("NAME", "Only this step.", "--step")] = None,
    category: Annotated[
        str | None,
        _filter("WORD", "transient, configuration, logic, permanent or unknown.", "--category"),
    ] = None,
    result: Annotated[
        str | None,
        _filter("WORD", "Such as recovered, handled, escalated or stopped.", "--result"),
    ] = None,
    thread_id: Annotated[str | None, _filter("ID", "Only this thread.", "--thread")] = None,
    fingerprint: Annotated[str | None, _filter("TEXT", "Only this fault.", "--fingerprint")] = None,
    correlation_id: Annotated[
        str | None, _filter("ID", "The id that a remote caller was given.", "--correlation-id")
    ] = None,
    since: Annotated[
        str | None, _filter("WHEN", "A length of time, such as 2h, or a date.", "--since")
    ] = None,
    limit: Annotated[
        int | None,
        _filter("N", f"At most this many. Default: {SCREENFUL}; all in an export.", "--limit"),
    ] = None,
    format: Annotated[
        Format | None,
        typer.Option("--format", case_sensitive=False, help="Default: report."),
    ] = None,
    as_json: JsonOption = False,
    ledger: LedgerOption = None,
) -> None:
    """List incidents, newest first."""
    if as_json and format not in (None, Format.JSON):
        raise BadInput(f"--json and --format {format} ask for different formats. Give one.")
    if limit is not None and not 0 <= limit < 2**63:
        raise BadInput(f"--limit takes a number of incidents, 0 or more, not {limit}.")
    format = format or (Format.JSON if as_json else Format.REPORT)
    capped = limit is None and format in (Format.REPORT, Format.TABLE)
    filters = {
        "search": search,
        "step": step,
        "category": category,
        "result": result,
        "thread_id": thread_id,
        "fingerprint": fingerprint,
        "correlation_id": correlation_id,
        "since": since,
    }
    opened = open_ledger(ledger)
    found = opened.incidents(**filters, limit=SCREENFUL + 1 if capped else limit)
    shown = found[:SCREENFUL] if capped else found
    match format:
        case Format.JSON:
            say_json([incident.to_dict() for incident in shown])
        case Format.JSONL:
            for incident in shown:
                say(json.dumps(incident.to_dict()))
        case Format.CSV:
            sys.stdout.buffer.write(to_csv(shown))
            sys.stdout.buffer.flush()
        case _ if not shown:
            say("No incidents match." if any(filters.values()) else "No incidents.")
        case Format.TABLE:
            _say_table(shown)
        case Format.REPORT:
            say_incidents(shown)
    if len(found) > len(shown):
        count = opened.store.incidents.count(opened.store.incidents.match(**filters))
        warn(f"\nThese are the newest {SCREENFUL} of {count:,}. For more, give --limit.")


def _say_table(incidents: list["Incident"]) -> None:
    say_table(
        ("ID", "WHEN (UTC)", "STEP", "CATEGORY", "ATTEMPTS", "RESULT", "LOST", "ERROR"),
        (
            (
                each.id,
                f"{each.started_at:%m-%d %H:%M}",
                each.step,
                each.category,
                len(each.attempts),
                each.result,
                lost_text(each),
                each.error,
            )
            for each in incidents
        ),
    )
