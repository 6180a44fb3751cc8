"""Names a request by its host and path, and matches it against the user's patterns."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

_PARTS = re.compile(r"(?:([\w+.-]+)://)?(?:[^/?#]*@)?([^/?#]*)([^?#]*)")
_REGEX_SIGNS = re.compile(r"[\\^|]|\.[*+]|\$$")


def address_of(url: str) -> str:
    """Return a URL's host and path, without its user, password or query."""
    _, host, path = _parts(url)
    return host + path


def path_of(url: str) -> str:
    return unquote(_parts(url)[2])


def _parts(url: str) -> tuple[str, str, str]:
    parts = _PARTS.match(url)
    assert parts is not None
    return parts[1] or "", parts[2], parts[3]


class UrlPatterns:
    """The patterns of `Engine(reads=)`. Raises ValueError for one that is wrong."""

    def __init__(self, patterns: Iterable[str | re.Pattern[str]] = ()) -> None:
        self._patterns = tuple(map(_compiled, patterns))

    def match(self, url: str) -> bool:
        """Return whether any pattern fits the URL, whose query is left out."""
        if not self._patterns:
            return False
        scheme, host, path = _parts(url)
        return any(each.search(f"{scheme}://{host}{path}") for each in self._patterns)


def _compiled(pattern: object) -> re.Pattern[str]:
    if isinstance(pattern, re.Pattern) and isinstance(pattern.pattern, str):
        return pattern
    if not isinstance(pattern, str) or not pattern.strip():
        raise ValueError(f"reads must hold URL patterns, such as '*/quotes', not {pattern!r:.60}.")
    if _REGEX_SIGNS.search(pattern):
        try:
            return re.compile(pattern)
        except re.error as error:
            raise ValueError(f"'{pattern}' in reads is no regular expression: {error}.") from None
    if "?" in pattern:
        raise ValueError(f"'{pattern}' in reads has a query, but only host and path are matched.")
    start = "^" if "://" in pattern else "" if pattern[0] in "/*" else "//"
    whole_host = pattern[0] != "*" and "/" not in pattern.rpartition("://")[2]
    text = ".*".join(map(re.escape, pattern.rstrip("/").split("*")))
    return re.compile(start + text + (r"(?::\d+)?(?:/|$)" if whole_host else "/?$"))
