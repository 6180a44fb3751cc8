"""Find values that their name gives away: `password=...`, JSON fields, headers and flags."""

import re
from collections.abc import Iterator

from .names import FieldKind, is_private, kind_of
from .spans import MASK, Span, compiled, looks_generated, preceded_by

_FIELD = r"""(?x)
    (?<![\w.-]) (?P<name> [\w.-]++ )
    (?: (?P<pair> ["'], [ ]? (?: ["']value["']: [ ]? )? (?=b?["']) )
      | (?P<quote> ["']? ) \]? [ \t]{0,8}+ (?P<sign> => | := | =(?!=) | :(?!:|//) ) [ \t]{0,40}+
      | (?P<tag> > ) (?=[^<\n]{1,4096}+</) )
    | (?<![\w.-]) (?P<flag> --?[A-Za-z][\w.-]*+ ) [ ]++ (?![-=:])
"""
_OPENING = r"""(?:(?:Secret(?:Str|Bytes)\()?[bruf]?(?P<quote>["'`])|[\[(]\s*+b?(?P<item>["']))"""
# `'Enter password: ', 'next'`: this quote ends the string around the name and opens nothing.
_CLOSING = r"""["'`](?:[,)}\]]++(?:[\s"']|\Z)|\r?\n|\Z|(?<=`)[ .])"""
_NEXT_ITEM = r"""["'],\s*+b?(["'])"""
# Passwords hold any punctuation, so a separator ends one only where another field follows it.
_BARE = r"""(?x)
    (?: [^\s"'`&;,\\<]++ | ["'`](?=\w) | \\(?![nrt"'\\]) | <(?!/|br)
      | [&;,](?! [\s"'] | \Z | amp; | [\w.\[\]%-]{1,40}+(?:[ ]\w{1,20}+){0,2}[=:] ) )*+
"""
_IN_URL = r"""(?<=:)[^\s@/?#,"')]{1,2048}+@"""
_BRACED = r"""\{(?![\s"'])(?:[^}\n]|\}\})*+\}?"""
_STAND_IN = r"\[redacted\]|<[A-Za-z_. -]{1,40}>|<[\w.]{1,80} object at "
_SCHEME = r"(?i:bearer|basic|token|bot|api-?key|key|negotiate|ntlm|ssws|dpop|sharedkey)(?: +|\Z)"
_PARAMETERS = r"""(?i:digest|oauth|aws4-[\w-]{1,24}|signature) +((?:[^\r\n"'\\]|="[^"\n]*+")++)"""
_COOKIES = r"""\{[^}\n]*+\}?|[\w.-]{1,80}+=(?:"[^"\n]*+"|[^\s;"'\\]|; ?(?=[\w.-]{1,80}+=))*+"""
_CODE = (
    r"(?:self|cls|os|settings|config|args|kwargs|request|process)\.[A-Za-z_.]+(?:[(\[].*)?"
    r"|[A-Za-z_.]+\(\)*|(?:Optional|Union|Annotated|SecretStr|await|str|int|bytes)(?:\[.*)?"
)
_SOURCE_LINE = r", line \d+.*\n[ |]{4}.*"
_PROSE = (
    r"(?i)(?:a|an|the|this|that|it|its|is|was|has|have|are|not|no|none|must|should|can|can't"
    r"|cannot|could|does|do|did|may|will|you|your|please|use|set|see|check|try|add|pass|run|to"
    r"|for|of|in|on|at|or|and|if|when|with|without|from|by|as|too|only|either|field|value|input"
    r"|string|str|int|integer|type|invalid|unknown|unable|empty|bad|wrong|incorrect|error|none"
    r"|access|permission|option|flag|argument|requires|needs|instead|ensure|make|extra|timeout"
    r"|connection|request|user|status|mismatch|key|token|[a-z]{2,9}(?:ed|ing)"
    r"|\w+(?:Error|Exception)|invalid_[a-z_]+)[.:!]?"
)
# Only this much of a value is read to judge it, so that `key=key=key=...` stays linear.
_GLANCE = 80


def field_spans(text: str, kept: tuple[FieldKind, ...] = ()) -> Iterator[Span]:
    done = 0
    for field in compiled(_FIELD).finditer(text):
        kind = kind_of(field["name"] or field["flag"])
        if kind is None or kind in kept or field.end() <= done or not _introduces_value(field):
            continue
        for start, done in _values(kind, field):
            yield start, done, MASK


def _introduces_value(field: re.Match[str]) -> bool:
    if field["pair"]:
        is_named = field["name"].startswith("-") or "value" in field["pair"]
        return is_named or ("-" in field["name"] and preceded_by(r"""[(\[]b?["']""", field, 3))
    if preceded_by("://", field, 3) and compiled(_IN_URL).match(field.string, field.end()):
        # The credentials of a URL have their own rule, which keeps the host.
        return False
    # In "/etc/passwd: ..." and "arn:...:secret:name" the word belongs to something longer.
    return field["sign"] != ":" or not preceded_by(
        r"(?<!/)/|[0-9\]]:|(?i:unexpected|illegal) ", field, 11
    )


def _values(kind: FieldKind, field: re.Match[str]) -> Iterator[tuple[int, int]]:
    text, start = field.string, field.end()
    if field["tag"]:
        end = text.index("</", start)
        if is_private(kind, text[start:end]):
            yield start, end
    elif opening := compiled(_OPENING).match(text, start):
        if field["quote"] or field["pair"] or not compiled(_CLOSING).match(text, start):
            yield from _quoted(kind, text, opening.end(), is_list=bool(opening["item"]))
    elif span := _bare(kind, field):
        yield span


def _quoted(kind: FieldKind, text: str, start: int, *, is_list: bool) -> Iterator[tuple[int, int]]:
    while True:
        quote = text[start - 1]
        # Without its closing quote the text was cut short, and the value runs to the line's end.
        body = rf"(?:[^{quote}\\\n]|\\.|{quote}{quote}?(?=[A-Za-z0-9]))*+"
        if kind is FieldKind.AUTHORIZATION and (scheme := compiled(_SCHEME).match(text, start)):
            start = scheme.end()
        if not is_private(kind, text[start : _end(body, text, start, start + _GLANCE)]):
            return
        end = _end(body, text, start, len(text))
        yield start, end
        following = compiled(_NEXT_ITEM).match(text, end) if is_list else None
        if following is None:
            return
        start = following.end()


def _bare(kind: FieldKind, field: re.Match[str]) -> tuple[int, int] | None:
    text, start = field.string, field.end()
    if kind is FieldKind.COOKIE and (cookies := compiled(_COOKIES).match(text, start)):
        return cookies.span()
    if kind is FieldKind.AUTHORIZATION:
        if parameters := compiled(_PARAMETERS).match(text, start):
            return parameters.span(1)
        if scheme := compiled(_SCHEME).match(text, start):
            start = scheme.end()
        elif custom := compiled(r"[A-Za-z-]{2,24} (?=[\w+/=.:-]{16})").match(text, start):
            start = custom.end()
    if compiled(_STAND_IN).match(text, start):
        return None
    pattern = _BRACED if text.startswith("{", start) else _BARE
    value = text[start : _end(pattern, text, start, start + _GLANCE)]
    core = value if pattern is _BRACED else _without_punctuation(value)
    if core in ("[", "(") or not is_private(kind, core) or _is_wording(kind, core, field):
        return None
    value = text[start : _end(pattern, text, start, len(text))]
    return start, start + len(value if pattern is _BRACED else _without_punctuation(value))


def _is_wording(kind: FieldKind, value: str, field: re.Match[str]) -> bool:
    """Return whether an unquoted value is the sentence going on, or a line of source code."""
    if compiled(_CODE).fullmatch(value):
        return True
    if field["name"] in ("PWD", "OLDPWD") and value.startswith(("/", "~")):
        return True
    if field["sign"] == ":" and not field["quote"] and _continues_sentence(field):
        return True
    if field["sign"] != "=":
        if compiled(_PROSE).fullmatch(value) or (field["flag"] and _is_metavariable(value, field)):
            return True
        if kind is not FieldKind.SECRET and compiled(r"[A-Za-z][a-z_]{0,14}").fullmatch(value):
            return kind is not FieldKind.IDENTITY and not field["flag"]
        if compiled(r"[A-Z]+(?:_[A-Z]+)+").fullmatch(value) and kind_of(value):
            return True
    is_name = compiled(r"\(?[A-Za-z_.]+").fullmatch(value) and not looks_generated(value)
    if not is_name and not compiled(r"[A-Za-z_][\w.]*[(\[]").match(value):
        return False
    is_argument = value == field["name"] and preceded_by(r"\(|, ", field, 2)
    return is_argument or preceded_by(_SOURCE_LINE, field, 240)


def _continues_sentence(field: re.Match[str]) -> bool:
    # Go and Rust chain causes with colons: "read secret: open /run/db: no such file".
    is_password = compiled(r"(?i)pass|pw").search(field["name"][-48:])
    sentence = compiled(r"https?://|[a-z]{2,10}[0-9]?:? [a-z/]").match(field.string, field.end())
    return sentence is not None and not is_password and preceded_by("[a-z] ", field, 2)


def _is_metavariable(value: str, field: re.Match[str]) -> bool:
    return value == field["flag"].lstrip("-").replace("-", "_").upper()


def _without_punctuation(value: str) -> str:
    return value.rstrip(".:)]}>")


def _end(pattern: str, text: str, start: int, limit: int) -> int:
    match = compiled(pattern).match(text, start, limit)
    return match.end() if match else start
