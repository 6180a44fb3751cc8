"""Tells whether a text in SQL, Cypher, SPARQL, Flux or GraphQL reads or writes."""

from recovery_engine.diagnosis.operations import starts_with_a_change
from recovery_engine.diagnosis.patterns import lazy

_LONGEST = 100_000
"""Characters. A longer text is taken to write, since reading it would hold up the request."""

_GRAPHQL = lazy(r"\s*+(?:#.*+\s*+)*+(?:(?:query|fragment)\b[^{]*+)?\{\s*+[\w.#]++(?!\s*+[=!])")
_MUTATION = lazy(r"\bmutation\b")
_PREAMBLE = lazy(r"(?s)\A(?:[\s(]|--[^\n]*+|/\*.*?\*/)*+")
_SELECT = lazy(r"(?i)(?:select|with|show|describe|explain|match|unwind)\b")
_KEYWORD = lazy(
    r"(?i)\b(?:insert|upsert|update|delete|merge|create|drop|alter|truncate|into|set|remove|call"
    r"|exec|execute|nextval|setval|pg_\w++(?=\())\b"
)
_FUNCTION = lazy(r"\b(\w++)\(")
# A verb alone is no statement, since a question may hold one.
_WRITE = lazy(
    r"(?i)\b(?:mutation\b[\w\s]{0,80}[({@]|(?:insert|upsert|replace|merge)"
    r"\s++(?:or\s+\w+\s+|ignore\s+)?(?:into|data|overwrite)\b|update\s++(?:\S++\s++){1,3}set\b"
    r"|(?:delete|copy\s++\S++)\s++(?:from|data|where)\b|detach\s++delete|(?:create|merge)\s*+\("
    r"|(?:create|drop|alter|truncate)\s+(?:\w+\s+){0,3}(?:table|index|view|database|schema|user)\b"
    r"|(?:call|exec(?:ute)?)\s++[\w.]++\s*+[(@;]|set\s++\w++\.\w++\s*+=|\)\s*+delete\s)"
    r"|\|>\s*+[\w.]{0,40}(?:to|post)\("
)


def is_graphql(text: str) -> bool:
    """Return whether `text` is a GraphQL document that starts with a query or a fragment."""
    return _GRAPHQL.match(text) is not None


def reads(text: str) -> bool:
    """Return whether `text` is made of statements, all of which only read."""
    if is_graphql(text):
        return not _MUTATION.search(text)
    return not writes(text) and all(map(_SELECT.match, _split(text) or [""]))


def writes(text: str) -> bool:
    """Return whether `text`, which may be a statement or a question in words, seems to write."""
    if quotes_a_write(text):
        return True
    statements = _split(text)
    verbs = {*statements, *_FUNCTION.findall(text)}
    nested = any(map(_SELECT.match, statements)) and _KEYWORD.search(text)
    return bool(nested) or any(map(starts_with_a_change, verbs))


def quotes_a_write(text: str) -> bool:
    """Return whether a statement that writes stands anywhere in `text`."""
    return len(text) > _LONGEST or _WRITE.search(text) is not None


def _split(text: str) -> list[str]:
    return [bare for part in text.split(";") if (bare := _PREAMBLE.sub("", part))]
