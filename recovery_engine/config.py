"""Read a configuration file. Every complaint names the file and the key."""

import os
import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, TypedDict, get_args, get_type_hints
from urllib.parse import urlsplit

from recovery_engine.diagnosis import Redactor, Rule
from recovery_engine.diagnosis.addresses import UrlPatterns
from recovery_engine.protocol.checks import Must, check, several
from recovery_engine.protocol.durations import seconds
from recovery_engine.protocol.policy import Policy

_POLICY_TYPES = get_type_hints(Policy)
_RULE_KEYS = [each.name for each in fields(Rule) if each.name != "when"]
_CONTROL = re.compile("[\0-\x08]")
_ADDRESS = "an address such as https://ops.example.org/inbox"
_IN_TOML = {"True or False": "true or false", "be None": "be false", "a tuple": "a list"}
"""`Policy` and `Rule` say what they need in Python's words, which a file cannot hold."""


class _File(TypedDict):
    policy: Annotated[dict[str, Any], Must("one table, headed [policy]")]
    rules: Annotated[list[dict[str, Any]], Must("tables, each headed [[rules]], with two brackets")]
    redact: Annotated[str | list[str], Must("a list of regular expressions, each in quotes")]
    notify: Annotated[str | list[str], Must("a list of Apprise URLs, each in quotes")]
    inbox_url: Annotated[str, Must(_ADDRESS)]
    ledger: Annotated[str, Must("a path or a database URL, in quotes", str.strip)]
    metadata_keys: Annotated[str | list[str], Must("a list of names, each in quotes")]
    reads: Annotated[str | list[str], Must("a list of URL patterns, each in quotes")]
    reader: Annotated[str, Must('a model\'s name, such as "openai:gpt-5-mini"', str.strip)]


@dataclass(frozen=True)
class Config:
    """The settings from a configuration file. With no file, all are empty."""

    path: str | None = None
    policy: Policy | None = None
    rules: tuple[Rule, ...] = ()
    redact: tuple[str, ...] = field(default=(), repr=False)
    notify: tuple[str, ...] = field(default=(), repr=False)
    inbox_url: str | None = None
    ledger: str | None = field(default=None, repr=False)
    metadata_keys: tuple[str, ...] = ()
    reads: tuple[str, ...] = ()
    reader: str | None = None

    @cached_property
    def redactor(self) -> Redactor:
        return Redactor(self.redact)

    def arguments(self, **given: Any) -> dict[str, Any]:
        """Return `Engine`'s arguments. Given rules, reads and masks join the file's; others win."""
        ledger = given.get("ledger") or os.environ.get("RECOVERY_LEDGER") or self.ledger
        return given | {
            "ledger": ledger,
            "metadata_keys": given.get("metadata_keys", self.metadata_keys),
            "policy": self.policy if given.get("policy") is None else given["policy"],
            "rules": (*several(given.get("rules", ())), *self.rules),
            "reads": (*several(given.get("reads", ())), *self.reads),
            "redact": (*several(given.get("redact", ())), *self.redact),
        }


def read_config(path: str | os.PathLike[str]) -> Config:
    """Read a file. Raise OSError if it cannot be read, and ValueError if it is wrong."""
    file, name = Path(path).expanduser(), os.fspath(path)
    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"{name}: TOML must be UTF-8. Save the file in that encoding.") from None
    except OSError as error:
        raise type(error)(f"Cannot read the configuration {name}: {error.strerror}.") from None
    with _within(f"{name}: "):
        data = _parsed(text)
        _require_known(data, _File.__annotations__)
        check(_File, data, secret=True)
        UrlPatterns(reads := several(data.get("reads", ())))
        return Config(
            path=name,
            policy=_policy(data["policy"]) if "policy" in data else None,
            rules=tuple(_rule(n, table) for n, table in enumerate(data.get("rules", ()), 1)),
            redact=_patterns(several(data.get("redact", ()))),
            notify=_urls(several(data.get("notify", ()))),
            inbox_url=checked_inbox_url(data.get("inbox_url")),
            ledger=_ledger(data.get("ledger"), file),
            metadata_keys=several(data.get("metadata_keys", ())),
            reads=reads,
            reader=data.get("reader"),
        )


def checked_inbox_url(url: object) -> str | None:
    """Return the inbox's address without its last slash, or raise ValueError."""
    if url is None:
        return None
    if not (isinstance(url, str) and re.fullmatch(r"https?://[^\s/<>|][^\s<>|]*", url)):
        raise ValueError(f"inbox_url must be {_ADDRESS}.")
    if "?" in url or "#" in url or "@" in urlsplit(url).netloc:
        raise ValueError(
            "inbox_url goes into every notice, so give it without a token, a password or a query."
        )
    return url.rstrip("/")


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        said = re.sub("|".join(_IN_TOML), lambda words: _IN_TOML[words[0]], str(error))
        raise ValueError(place + re.sub(r"^Policy (?=\w+ must)", "", said)) from None


def _parsed(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        # The line itself is not shown, because it may hold a notice's URL.
        at = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(at[1]) - 1] if at else ""
        key = re.match(r"\s*(\w+)\s*(?:=|: )", line)
        subject = f"the line of {key[1]}" if key else "this"
        raise ValueError(f"{subject} is not valid TOML: {error}.{_advice(line)}") from None


def _advice(line: str) -> str:
    if re.search("[\xa0\u2018\u2019\u201c\u201d]", line):
        return " It has a curly quote or a no-break space. Type that again."
    if re.search(r"=\s*(True|False|None|null)\b", line):
        return " Write true or false."
    return " Put a pattern or a path in 'single quotes'." if "\\" in line else ""


def _require_known(table: dict[str, Any], known: Collection[str]) -> None:
    for key in table:
        if key in known:
            continue
        if key in _POLICY_TYPES:
            advice = "It belongs under [policy]."
        elif key in _File.__annotations__.keys() - {"policy", "rules"}:
            advice = "It belongs at the top of the file, above the first [heading]."
        elif near := get_close_matches(key.lower(), known, n=1):
            advice = f"Did you mean {near[0]}?"
        else:
            advice = f"The keys are {', '.join(known)}."
        shown = "a URL" if "://" in key else ascii(key)[1:-1]
        raise ValueError(f"{shown} is not a key here. {advice}")


def _policy(table: dict[str, Any]) -> Policy:
    with _within("policy."):
        _require_known(table, _POLICY_TYPES)
        return Policy(**{key: _policy_value(key, value) for key, value in table.items()})


def _policy_value(key: str, value: object) -> Any:
    """Convert a TOML value for `Policy`. TOML has no None, so `false` stands for it."""
    if value is False and NoneType in get_args(_POLICY_TYPES[key]):
        return None
    return _length(key, value) if _POLICY_TYPES[key] in (float, float | None) else value


def _rule(number: int, table: dict[str, Any]) -> Rule:
    with _within(f"rules[{number}]: "):
        _require_known(table, _RULE_KEYS)
        if "category" not in table:
            raise ValueError('category is missing. Add, say, category = "transient".')
        values: Any = {k: tuple(v) if isinstance(v, list) else v for k, v in table.items()}
        if "retry_after" in values:
            values["retry_after"] = _length("retry_after", values["retry_after"])
        if isinstance(values.get("pattern"), str):
            values["pattern"] = _pattern("pattern", values["pattern"])
        return Rule(**values)


def _length(key: str, value: object) -> Any:
    with _within(f"{key}: "):
        return seconds(value) if isinstance(value, str) else value


def _patterns(patterns: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(_pattern(f"redact[{number}]", each) for number, each in enumerate(patterns, 1))


def _pattern(key: str, pattern: str) -> str:
    # Text copied from a web page or a chat may have no-break spaces where the error has spaces.
    pattern = re.sub(r"\\?\xa0", r"\\s", pattern)
    if not pattern:
        raise ValueError(f"{key} is empty, so it would match everywhere.")
    # In double quotes TOML reads \b as a backspace, and the pattern would never match.
    if _CONTROL.search(pattern):
        raise ValueError(f"{key} holds a control character. Put it in 'single quotes'.")
    try:
        re.compile(pattern)
    except (re.error, OverflowError) as error:
        raise ValueError(f"{key} is not a regular expression: {error}.") from None
    return pattern


def _urls(urls: tuple[str, ...]) -> tuple[str, ...]:
    for number, url in enumerate(urls, 1):
        if "://" not in url:
            raise ValueError(f"notify[{number}] is not an Apprise URL, such as slack://A/B/C.")
    return urls


def _ledger(value: str | None, file: Path) -> str | None:
    if value is None or "://" in value or value == ":memory:":
        return value
    return str(file.absolute().parent / Path(value).expanduser())
