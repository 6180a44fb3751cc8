"""What a notice says.

Escaping cannot keep an error's text from being read as markup: each service has its own dialect,
and Discord and Mattermost render what Apprise hands them as plain text. So every character that
any of them acts on is replaced by one that looks like it.
"""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote

from recovery_engine.diagnosis.redaction import MASK
from recovery_engine.diagnosis.summaries import abridge
from recovery_engine.insight.wording import counted, length
from recovery_engine.ledger.notices import HandledFault, WaitingFault
from recovery_engine.protocol.questions import moment

_LOOK_ALIKES = str.maketrans(
    {"@": "(at)", "[": "(", "]": ")", "{": "(", "}": ")", "`": "'", "|": "\N{BROKEN BAR}"}
    | {"\N{FULLWIDTH COMMERCIAL AT}": "(at)", "\N{SMALL COMMERCIAL AT}": "(at)"}
    | {"<": "\u2039", ">": "\u203a", "*": "\u2217", "~": "\u223c", "#": "\u266f", "\\": "\u2216"}
)
_IN_CONTEXT = (
    (re.compile(r"(?<![^\W_])_|_(?![^\W_])"), "\u02cd"),  # Within a word it is no emphasis.
    (re.compile(r":(?=//|[\w+-]+:(?!\d))|(?<=mailto):", re.IGNORECASE), "\u2236"),  # Links, emoji.
    (re.compile(r"&(?=\w+;)"), "& "),
    (re.compile(r"\$(?=\$)"), "$ "),
)
_HOST = re.compile(
    r"(?<=://)[^\s/]+|\bwww\.[^\s/]+|(?<![\w./-])[\w.-]+\.[a-z]{2,}(?=/)", re.IGNORECASE
)
_UNSEEN = ("Cc", "Cf", "Cs")
_JOINERS = "\u200c\u200d"  # Persian and the scripts of India spell with these.
_STEPS_NAMED = 3

Redact = Callable[[str], str]


@dataclass(frozen=True, slots=True)
class Notice:
    kind: Literal["info", "success", "warning", "failure"]
    title: str
    lines: tuple[str, ...]
    link: str | None


WITHDRAWN = Notice("success", "The fault is over", ("No thread waits on it any more.",), None)
"""Closes the alert that a notice may have opened though it seemed to fail."""


def link_to(fingerprint: str, inbox_url: str | None) -> str | None:
    """Return the page of a fault, which also shows the threads that meet it later."""
    return inbox_url and f"{inbox_url}/?fault={quote(fingerprint, safe=':')}"


def begun(fault: WaitingFault, link: str | None, redact: Redact) -> Notice:
    threads, steps = counted(fault.threads, "thread"), _steps(fault, redact)
    lines = [f"Error: {inert(redact(fault.error), 300)}", f"Since: {_time(fault.since)}"]
    if fault.may_have_acted:
        lines.append("A call may have taken effect. Check that before you retry.")
    if fault.parked_until is None:
        title = f"{threads} waiting for an answer in {steps}"
        lines += [f"Hint: {inert(redact(fault.hint), 200)}"] if fault.hint else []
    else:
        title = f"{threads} parked in {steps}"
        lines.append(
            f"A worker keeps retrying. From {_time(fault.parked_until)} it needs an answer."
        )
    if link is None:
        lines.append("To answer, run: recovery answer")
    kind: Literal["failure", "warning"] = "failure" if fault.parked_until is None else "warning"
    return Notice(kind, title, tuple(lines), link)


def ended(fault: WaitingFault, now: float, link: str | None, redact: Redact) -> Notice:
    lines = (
        f"Error: {inert(redact(fault.error), 300)}",
        f"No thread waits on it any more. It began {length(max(now - fault.since, 0))} ago.",
    )
    return Notice("success", f"The fault in {_steps(fault, redact)} is over", lines, link)


def handled(fault: HandledFault, inbox_url: str | None, redact: Redact) -> Notice:
    lines = [f"Error: {inert(redact(fault.error), 300)}", f"Since: {_time(fault.since)}"]
    lines += [f"Hint: {inert(redact(fault.hint), 200)}"] if fault.hint else []
    lines.append("The program handles this error and carries on without the result.")
    if inbox_url is None:
        lines.append(f"To see it, run: recovery show {fault.incident_id}")
    title = f"A fault in {inert(redact(fault.step), 50)} needs an operator"
    link = inbox_url and f"{inbox_url}/incidents/{fault.incident_id}"
    return Notice("failure", title, tuple(lines), link)


def trial(inbox_url: str | None) -> Notice:
    lines = ("This channel can be reached. Nothing has failed.",)
    return Notice(
        "info", "A test notice from recovery-engine", lines, inbox_url and f"{inbox_url}/"
    )


def inert(text: str, limit: int) -> str:
    """Return `text` on one line, with nothing in it that could be markup or a mention."""
    text = "".join(
        c if c in _JOINERS or unicodedata.category(c) not in _UNSEEN else " " for c in text
    )
    text = _HOST.sub(lambda host: host[0].replace(".", "\u2024"), " ".join(text.split()))
    # A mask keeps its brackets, unless a "(" after it would make it the text of a link.
    parts = [part.translate(_LOOK_ALIKES) for part in text.split(MASK)]
    text = MASK.join(parts).replace("](", "] (").replace("][", "] [")
    text = abridge(text, limit)
    for pattern, replacement in _IN_CONTEXT:
        text = pattern.sub(replacement, text)
    return _in_reading_order(text)


def _in_reading_order(text: str) -> str:
    """Mark Arabic or Hebrew that holds a Latin word, or an English line would show it backwards."""
    kinds = [unicodedata.bidirectional(c).replace("AL", "R") for c in text]
    start = kinds.index("R") if "R" in kinds else len(text)
    if 0 < kinds[start:].count("L") < 2 * kinds.count("R"):
        return f"{text[:start]}\N{RIGHT-TO-LEFT ISOLATE}{text[start:]}\N{POP DIRECTIONAL ISOLATE}"
    return text


def _steps(fault: WaitingFault, redact: Redact) -> str:
    named = ", ".join(inert(redact(step), 50) for step in fault.steps[:_STEPS_NAMED])
    more = len(fault.steps[_STEPS_NAMED:])
    return f"{named} and {counted(more, 'more step')}" if more else named


def _time(seconds: float) -> str:
    return f"{moment(seconds):%Y-%m-%d %H:%M} UTC"
