"""Writes the one redacted line that stands for an error, and its fingerprint."""

import hashlib
from collections.abc import Callable
from http import HTTPStatus
from typing import NamedTuple

from recovery_engine.diagnosis.markup import find_page
from recovery_engine.diagnosis.patterns import lazy
from recovery_engine.diagnosis.signal import Signal

MAX_LENGTH = 300
FINGERPRINT_VERSION = "v1"

_GAP = " ... "
_UNINFORMATIVE = frozenset({"Exception", "RuntimeError", "ToolException"})
_OUR_PACKAGES = frozenset({"recovery_engine", "builtins"})
_REASONS = {status.value: status.phrase for status in HTTPStatus}
_ERROR_LINE = lazy(r"(?i)\b(?:error|fatal|err!|failed|denied|not found)\b")
_SQL = lazy(
    r"\b(?:SELECT\b.{0,400}?\bFROM|INSERT INTO|UPDATE \S+ SET|DELETE FROM|CREATE TABLE)\b.*"
    r"|(?<=on sql )'.*(?=': )|(?<=right syntax to use) near .*"
)
_OBJECT = lazy(r"<[\w.]{1,200} object at 0x\w+>[:,]? ?")
_VARYING = lazy(
    r"\?\S*|(?<![\w-])(?=[\w-]*\d)[\w-]++(?:[.:,]\d\w*)*|(?<![a-z])(?:req|call|msg|run|tmp)_?\w{8,}"
    r"|\b(?:mon|tue|wed|thu|fri|sat|sun),|\b(?:jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)\b"
)
# A gateway's own message, up to where the provider's begins.
_RELAYED = lazy(
    r"""(?<=Provider returned error)['"],.{0,80}?['"]raw['"]: ?['"]?"""
    r"""(?:\{.{0,160}?['"]message['"]: ?['"])?"""
)
_BETWEEN_SENTENCES = lazy(r"(?<=[.!?]) (?=[A-Z\[*])")
_INSTRUCTION = lazy(
    r"(?:Please|Enable|Set|Run|Try|Use|Grant|Add|Pass|Check|Make sure|Ensure|Ask|Install|Update"
    r"|Upgrade|Switch|Remove|To (?:fix|resolve|use|continue)|You (?:must|need|can|should))\b"
    r"(?! (?:see|refer to|read))"
)
_NOT_A_WORD = lazy(r"[\W_]+")
_CLASS_PREFIX = lazy(r"^(?:[\w.]+: )+")


class Description(NamedTuple):
    """An error in one redacted line of any length."""

    line: str
    """The words that identify the fault."""
    ending: str = ""
    """Further words for a reader. They are no part of the fingerprint."""


def describe(outer: Signal, decisive: Signal, redact: Callable[[str], str]) -> Description:
    """Say what was raised and, if that does not explain it, the cause that decided."""
    line, ending = _describe(decisive, redact)
    if outer is not decisive and not outer.members and outer.message:
        context = _describe(outer, redact)
        if _CLASS_PREFIX.sub("", line)[:60] in context.line[:MAX_LENGTH]:
            line, ending = context
        else:
            line = f"{_cut(context.line, MAX_LENGTH // 3).rstrip('.')}: {line}"
    return Description(line or "No error message", ending)


def summarise(description: Description) -> str:
    """Cut a description to length. Keep its start, its end and any sentence on what to do."""
    line = ": ".join(filter(None, description))
    short = abridge(line, MAX_LENGTH)
    later = _BETWEEN_SENTENCES.split(line)[1:]
    instructions = [sentence for sentence in later if _INSTRUCTION.match(sentence)]
    if not instructions or instructions[-1] in short:
        return short
    at = line.rindex(instructions[-1])
    end = abridge(line[at:], MAX_LENGTH * 2 // 3)
    return f"{_cut(line[:at].rstrip(), MAX_LENGTH - len(end) - 1)} {end}"


def abridge(text: str, length: int) -> str:
    """Cut redacted text to `length` by leaving out its middle, since a cause often comes last."""
    if len(text) <= length:
        return text
    room = max(length - len(_GAP), 2)
    start, end = text[: room - room // 2], text[-(room // 2) :]
    # The cuts move to a space, if one is near.
    near = min(room // 8, 20)
    if (space := start.rfind(" ", len(start) - near)) > 0:
        start = start[:space]
    return f"{start}{_GAP}{end[end.find(' ', 0, near) + 1 :]}"


def one_line(text: str, redact: Callable[[str], str]) -> str:
    """Return `text` redacted, on one line and cut to length."""
    return _cut(" ".join(redact(text).split()), 2 * MAX_LENGTH)


def fingerprint(code: str, status: int | None, subject: str | None, line: str) -> str:
    """Return a name for the fault that ids, numbers and times do not change."""
    # Longer numbers move the cut in a long summary, so only its first words count.
    start = _CLASS_PREFIX.sub("", _cut(line, MAX_LENGTH))
    shape = _NOT_A_WORD.sub(" ", _VARYING.sub(" ", start.lower()))
    about = _VARYING.sub("", subject or "")
    key = f"{code} {status} {about} {shape.split()[:20]}"
    return f"{FINGERPRINT_VERSION}:{hashlib.sha256(key.encode()).hexdigest()[:16]}"


def _describe(signal: Signal, redact: Callable[[str], str]) -> Description:
    has_status = bool(signal.status)
    stated = "" if find_page(signal.stated, has_status=has_status) else signal.stated
    text, ending = stated or signal.message, ""
    if page := find_page(text, has_status=has_status):
        # A page says no more than its status, if there is one.
        rest = page.after if has_status else f"{page.text} {page.after}"
        text, ending = (page.before, redact(rest)) if page.before else (rest, "")
    # A secret may span lines, so lines are chosen and joined only after redaction.
    lines = redact(text).splitlines()
    if not signal.types and sum(map(len, lines)) > MAX_LENGTH:
        errors = [line for line in lines if _ERROR_LINE.search(line)] or lines
        lines, ending = errors, ending if errors[-1] == lines[-1] else f"{lines[-1]} {ending}"
    text = _plain(" ".join(lines))
    if signal.status is not None:
        if str(signal.status) not in text:
            reason = _REASONS.get(signal.status, "Error")
            text = f"{signal.status} {reason}: {text.removeprefix(f'{reason}: ')}"
    elif isinstance(signal.source, BaseException) and signal.types:
        name = signal.types[0]
        is_ours = "Failure" in signal.types and signal.packages == _OUR_PACKAGES
        if not text or not (is_ours or name in _UNINFORMATIVE or name in text):
            text = f"{name}: {text}"
    return Description(text.rstrip(": "), _plain(ending).lstrip("'\")]}:,. "))


def _plain(text: str) -> str:
    """Return `text` on one line, without SQL, objects' addresses and a gateway's wrapping."""
    return _RELAYED.sub(": ", _SQL.sub("[SQL]", _OBJECT.sub("", " ".join(text.split()))))


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."
