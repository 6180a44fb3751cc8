"""Give the commands their common options, and print text with its control characters escaped."""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from recovery_engine.config import Config
    from recovery_engine.ledger.ledger import Ledger

LedgerOption = Annotated[
    str | None,
    typer.Option(
        "--ledger",
        envvar="RECOVERY_LEDGER",
        metavar="PATH|URL",
        help="The ledger. Default: .recovery/ledger.db.",
    ),
]
ResumeGraphOption = Annotated[
    str | None,
    typer.Option("--graph", metavar="MODULE:ATTR", help="Resume the thread on this graph."),
]
ResumeContextOption = Annotated[
    str | None, typer.Option("--context", metavar="JSON", help="The context for --graph.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]

# Controls that a terminal would obey, marks that reorder a line, and lone surrogates.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class BadInput(Exception):
    """Ends the command with its message, a non-zero exit and no traceback."""


def as_text(text: str) -> str:
    """Return `text` with everything that a terminal would act on spelled out."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: object) -> str:
    """Return `as_text` on one line, for a cell or field, where a break could pass for a row."""
    return as_text(str(text)).replace("\n", "\\n").replace("\t", "\\t")


def when(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S} UTC"


def say(text: str = "", style: str | None = None) -> None:
    """Print `text`, in a Rich `style` if the output is a terminal."""
    encoding = sys.stdout.encoding or "utf-8"
    text = as_text(text).encode(encoding, "backslashreplace").decode(encoding)
    if style and sys.stdout.isatty():
        from rich.console import Console

        Console().out(text, style=style, highlight=False)
    else:
        print(text, flush=True)


def warn(text: str) -> None:
    """Print to standard error, which leaves the output fit for a pipe."""
    print(as_text(text), file=sys.stderr, flush=True)


def table_lines(
    headings: Sequence[str],
    rows: Iterable[Iterable[str]],
    width: int = sys.maxsize,
    wrapping: Collection[int] = (),
) -> list[str]:
    """Lay out a table in `width`, by wrapping the columns whose numbers are in `wrapping`.

    A heading that starts with ">" marks a column of numbers.
    """
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, padding=(0, 0, 0, 2), pad_edge=False)
    for number, heading in enumerate(headings):
        table.add_column(
            heading.lstrip(">"),
            justify="right" if heading.startswith(">") else "left",
            no_wrap=number not in wrapping,
            overflow="fold",
        )
    for row in rows:
        table.add_row(*map(Text, row))
    lines = Console(width=width).render_lines(table, pad=False)
    return ["".join(segment.text for segment in line).rstrip() for line in lines]


def say_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a line for each row. In a terminal the last column is cut to fit."""
    from rich.cells import cell_len, set_cell_size

    cells = (["-" if cell is None else one_line(cell) for cell in row] for row in rows)
    lines = table_lines(headings, cells)
    width = max(shutil.get_terminal_size().columns, lines[0].rindex(headings[-1]) + 24)
    for number, line in enumerate(lines):
        too_long = sys.stdout.isatty() and cell_len(line) > width
        say(
            set_cell_size(line, width - 3) + "..." if too_long else line, None if number else "bold"
        )


def say_json(data: Any) -> None:
    print(json.dumps(data, indent=2), flush=True)


def open_ledger(location: str | None, config: "Config | None" = None) -> "Ledger":
    """Open an existing ledger. A missing one is an error at the first read."""
    from recovery_engine.diagnosis import redact
    from recovery_engine.ledger.ledger import Ledger

    return Ledger(location, create=False, redact=config.redactor if config else redact)


def await_ledger(location: str | None, config: "Config") -> "Ledger":
    """Open a ledger that no failure may have created yet. Until one does, it reads as empty.

    A path that only `--ledger` gives may be mistyped. It is an error at the first read if its
    folder is missing too, or if it is another program's database.
    """
    from recovery_engine.ledger.database import DEFAULT_PATH
    from recovery_engine.ledger.ledger import Ledger

    ledger = open_ledger(location, config)
    path = ledger.store.journal.database.path
    if path is not None and location not in (
        None,
        os.environ.get("RECOVERY_LEDGER"),
        config.ledger,
    ):
        is_usual = path.parent.name == Path(DEFAULT_PATH).parent.name
        if path.exists() or not (path.parent.parent if is_usual else path.parent).is_dir():
            return ledger
    if ledger.store.journal.database.missing:
        warn(
            f"There is no ledger at {ledger.name} yet. An agent creates it when it first needs it. "
            "If yours has failed already, name its ledger with --ledger or RECOVERY_LEDGER."
        )
    return Ledger(location, redact=config.redactor)


def ledger_flag(location: str | None) -> str:
    """Return what a suggested command needs at its end to reach the same ledger."""
    if location is None or location == os.environ.get("RECOVERY_LEDGER"):
        return ""
    # A URL can hold a password.
    return f" --ledger {'URL' if '://' in location else shlex.quote(location)}"
