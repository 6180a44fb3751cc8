"""Tells a server's HTML or XML page from a message that only mentions a tag."""

from typing import NamedTuple

from recovery_engine.diagnosis.patterns import lazy

_OPENER = lazy(r"(?i)<(?:!doctype|html|head|body|h1|\?xml)\b")
_TAG = lazy(r"(?is)<(style|script)\b.*?(?:</\1>|\Z)|<[^<>]*+>?")
# The `repr` of a page spells out its line breaks.
_TAGS_IN_A_ROW = lazy(r"(?:<[^<>]*+>(?:\s|\\+[rnt])*+)*+(?:<[^<>]*+\Z)?")
_CLOSER = lazy(r"</[\w:-]+>")
_PAGE_CLOSER = lazy(r"(?is).*</(?:html|body)>")
_LEADS_IN = lazy(r"""[\d:=)\n-] ?b?['"]?\Z""")
_QUOTES = "b'\" \n"
_MOST_OPENERS = 20


class Page(NamedTuple):
    """A message that holds a page."""

    before: str
    text: str
    """What the page says, without its tags."""
    after: str


def find_page(message: str, *, has_status: bool) -> Page | None:
    """Split a message around the page in it, or return None if it holds none."""
    for _, opener in zip(range(_MOST_OPENERS), _OPENER.finditer(message), strict=False):
        before, rest = message[: opener.start()], message[opener.start() :]
        is_a_body = not before.strip(_QUOTES) or (has_status and _LEADS_IN.search(before[-10:]))
        if _is_a_page(rest, is_a_body=bool(is_a_body)):
            end = closed.end() if (closed := _PAGE_CLOSER.match(rest)) else len(rest)
            return Page(before, _TAG.sub(" ", rest[:end]), rest[end:])
    return None


def _is_a_page(text: str, *, is_a_body: bool) -> bool:
    """Judge text that starts at a tag. Where a reply's body would stand, one element is enough."""
    in_a_row = row[0].count("<") if (row := _TAGS_IN_A_ROW.match(text)) else 0
    if in_a_row >= 3 or (in_a_row == 2 and _PAGE_CLOSER.match(text)):
        return True
    last = text.rstrip(_QUOTES).rpartition("<")[2]
    return is_a_body and bool(
        in_a_row == 2 or _CLOSER.fullmatch(f"<{last}") or text.count("</") > 1
    )
