"""Lays out the review and the metrics, for a terminal or as Markdown."""

import re
import shutil
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from recovery_engine.cli.terminal import as_text, say, table_lines


class Verbatim(str):
    """Text that came from a user or an error. No format may read anything into it."""


@dataclass(frozen=True, slots=True)
class Section:
    """A table, or some lines. A heading that starts with ">" marks a column of numbers."""

    title: str
    headings: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    lines: Sequence[str] = ()
    """Already quoted for the format."""
    toml: str = ""
    """Printed as it is, so that it can be pasted."""


def code_span(text: str) -> str:
    """Quote text as a Markdown code span, since escapes would still let a bare URL link."""
    text = _one_line(text) or " "
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def print_markdown(sections: Iterable[Section]) -> None:
    for number, section in enumerate(sections):
        say(f"\n## {section.title}\n" if number else f"# {section.title}\n")
        for line in section.lines:
            say(f"- {line}")
        if section.toml:
            say(f"\n```toml\n{section.toml}\n```")
        if section.rows:
            say(_markdown_row(heading.lstrip(">") for heading in section.headings))
            say(_markdown_row("--:" if h.startswith(">") else "---" for h in section.headings))
            for row in section.rows:
                say(_markdown_row(row))


def print_plain(sections: Iterable[Section]) -> None:
    width = max(shutil.get_terminal_size((120, 0)).columns, 40)
    for number, section in enumerate(sections):
        say(f"\n{section.title}" if number else section.title)
        for line in section.lines:
            say(
                textwrap.fill(
                    _one_line(line),
                    width,
                    initial_indent="  - ",
                    subsequent_indent="    ",
                    break_on_hyphens=False,
                )
            )
        if section.toml:
            say(f"\n{section.toml}")
        if section.rows:
            wrapping = [n for n, cell in enumerate(section.rows[0]) if isinstance(cell, Verbatim)]
            rows = (map(_one_line, row) for row in section.rows)
            for line in table_lines(section.headings, rows, width - 2, wrapping):
                say(f"  {line}".rstrip())


def _one_line(text: str) -> str:
    return as_text(" ".join(text.split()))


def _markdown_row(cells: Iterable[str]) -> str:
    texts = (code_span(cell) if isinstance(cell, Verbatim) else cell for cell in cells)
    # A table's parser reads pipes before code spans, and some count the backslashes before them.
    escaped = (re.sub(r"(\\*)\|", r"\1\1\\|", text) for text in texts)
    return f"| {' | '.join(escaped)} |"
