"""Cleans text that was logged, copied or piped, and bounds its size."""

import codecs
import re

from recovery_engine.diagnosis.patterns import lazy

LIMIT = 6_000
"""How many characters are kept from each end of a long text."""

TRACEBACK = "Traceback (most recent call last)"

_ESCAPE = lazy(
    r"(?:\x1b|\\x1b|\\u001[bB]|\\033|\ufffd|\u241b)\[[0-?]{0,40}[@-~]"
    r"|\x1b\][^\x07\x1b]{0,2000}(?:\x07|\x1b\\)|\[\d{1,2}(?:;\d{1,3}){0,5}m(?!\w{0,2}\])"
)
_CONTROL = lazy(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]"
)
_TYPOGRAPHY = str.maketrans("\r\xa0\u202f\u2018\u2019\u201c\u201d", "\n  ''\"\"")
_LOG_PREFIX = lazy(
    r"^\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d{1,9})?"
    r"(?:Z| ?[+-]\d\d:?\d\d)?\]?:? ?"
    r"(?:[-| ]{0,3}\[?(?:ERROR|WARN(?:ING)?|INFO|DEBUG|CRITICAL|FATAL)\b\]?[-|: ]{0,3})?",
    re.MULTILINE,
)
_CONTAINER_PREFIX = lazy(r"^[\w.-]{1,60}[-_]\d{1,3} {1,40}\| ?", re.MULTILINE)
_BACKSLASHED = lazy(r"""\\{1,8}(["'])""")
_BACKSLASHED_BREAK = lazy(r"(?:\\{1,8}r)?\\{1,8}n")
WINDOWS_PATH = lazy(r"\b[A-Za-z]:\\")
_LAST_WORD = lazy(r"(?<!\S)\S*+\Z")
# If the first word is a line of a private key, the rest of that key goes with it.
_FIRST_WORD = lazy(r"\S*+(?:[\w\s+/=\\]*+(?=-----END ))?")


def decode(data: bytes | bytearray) -> str:
    """Return `data` as text, whether it is UTF-8, UTF-16 or a Windows code page."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    if data[1:4:2] == b"\0\0":
        return data.decode("utf-16-le", "replace")
    if data[0:3:2] == b"\0\0":
        return data.decode("utf-16-be", "replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def printed(value: object) -> str:
    """Return a value as text, or "" if it cannot be printed, as when it is nested too deeply."""
    try:
        return decode(value) if isinstance(value, bytes) else str(value)
    except Exception:
        return ""


def shorten(text: str, limit: int = LIMIT) -> str:
    """Keep both ends of a long text. Words at the cuts go: half a secret would not be masked."""
    if len(text) <= 2 * limit:
        return text
    head, tail = _LAST_WORD.sub("", text[:limit]), _FIRST_WORD.sub("", text[-limit:], count=1)
    return f"{head}\n{tail}"


def clean(text: str, limit: int = LIMIT) -> str:
    """Return `text` without colour codes, control characters and the timestamps of a log."""
    text = shorten(text, limit)
    if not (text.isascii() and text.isprintable()) or "[" in text:
        text = _ESCAPE.sub("", text.replace("\0", "").replace("\r\n", "\n"))
        text = _CONTROL.sub("", text).translate(_TYPOGRAPHY).lstrip("\ufffd")
    if "|" in text:
        text = _CONTAINER_PREFIX.sub("", text)
    return _LOG_PREFIX.sub("", text).strip()


def unescape(text: str) -> str:
    """Undo the backslashes of JSON or a `repr` that was quoted inside another."""
    if "\\" not in text:
        return text
    text = _BACKSLASHED.sub(r"\1", text)
    if TRACEBACK in text or not WINDOWS_PATH.search(text):
        return _BACKSLASHED_BREAK.sub("\n", text)
    return text
