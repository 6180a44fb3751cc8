"""Writes the one redacted line that stands for an error, and its fingerprint."""

import hashlib
from collections.abc import Callable
from http import HTTPStatus

from recovery_engine.diagnosis.patterns import lazy
from recovery_engine.diagnosis.signal import Signal

MAX_LENGTH = 300
FINGERPRINT_VERSION = "v1"

_UNINFORMATIVE = frozenset({"Exception", "RuntimeError", "ToolException"})
_OUR_PACKAGES = frozenset({"recovery_engine", "builtins"})
_REASONS = {status.value: status.phrase for status in HTTPStatus}
_MARKUP = lazy(r"(?i)<(?:!doctype|html|head|body|h1|\?xml)")
_TAG = lazy(r"(?is)<(style|script)\b.*?(?:</\1>|\Z)|<[^<>]*+>?")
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


def describe(outer: Signal, decisive: Signal, redact: Callable[[str], str]) -> str:
    """Say what was raised and, if that does not explain it, the cause that decided."""
    line = _describe(decisive, redact)
    if outer is not decisive and not outer.members and outer.message:
        context = _describe(outer, redact)
        gist = _CLASS_PREFIX.sub("", line)[:60]
        said = gist in context[:MAX_LENGTH]
        line = context if said else f"{_cut(context, MAX_LENGTH // 3).rstrip('.')}: {line}"
    return line or "No error message"


def summarise(line: str) -> str:
    """Cut `line` to length. Its start says what happened, and its end often what to do."""
    if len(line) <= MAX_LENGTH:
        return line
    later = _BETWEEN_SENTENCES.split(line)[1:]
    instructions = [sentence for sentence in later if _INSTRUCTION.match(sentence)]
    kept = instructions or [sentence for sentence in later[-1:] if sentence.endswith(".")]
    start = _cut(line, MAX_LENGTH)
    if not kept or kept[-1] in start:
        return start
    end = _cut(kept[-1], MAX_LENGTH * 3 // 5)
    return f"{_cut(line[: line.rindex(kept[-1])].rstrip(), MAX_LENGTH - len(end) - 1)} {end}"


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


def _describe(signal: Signal, redact: Callable[[str], str]) -> str:
    stated = "" if _MARKUP.search(signal.stated) else signal.stated
    text = stated or signal.message
    if markup := _MARKUP.search(text):
        # A page says no more than its status, if there is one.
        page = "" if signal.status else _TAG.sub(" ", text[markup.start() :])
        text = text[: markup.start()] or page
    # A secret may span lines, so lines are chosen and joined only after redaction.
    lines = redact(text).splitlines()
    if not signal.types and sum(map(len, lines)) > MAX_LENGTH:
        lines = [line for line in lines if _ERROR_LINE.search(line)] or lines
    text = _SQL.sub("[SQL]", _OBJECT.sub("", " ".join(" ".join(lines).split())))
    text = _RELAYED.sub(": ", text)
    if signal.status is not None:
        if str(signal.status) not in text:
            reason = _REASONS.get(signal.status, "Error")
            text = f"{signal.status} {reason}: {text.removeprefix(f'{reason}: ')}"
    elif isinstance(signal.source, BaseException) and signal.types:
        name = signal.types[0]
        is_ours = "Failure" in signal.types and signal.packages == _OUR_PACKAGES
        if not text or not (is_ours or name in _UNINFORMATIVE or name in text):
            text = f"{name}: {text}"
    return text.rstrip(": ")


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."
