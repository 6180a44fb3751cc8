"""Finds the phrase rules that a text meets."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from recovery_engine.diagnosis.patterns import cues
from recovery_engine.diagnosis.rules.clues import CLUES
from recovery_engine.diagnosis.rules.languages import LANGUAGES
from recovery_engine.diagnosis.rules.phrases import PHRASES
from recovery_engine.diagnosis.rules.traps import TRAPS
from recovery_engine.diagnosis.rules.weight import Weight

# What a fault is about (an address, a file, a field's name) must not be read as the fault.
_ADDRESS = re.compile(
    r"://[^\s'\"]+|url: /\S*"
    r"|(?<![\w/])(?!/usr/bin/env:)(?:[A-Z]:\\|[.~]{0,2}/)[\w.~-][^\s'\":]*"
    r"|(?<![\w./-])[\w.-]{1,60}+/[\w./-]{1,200}\.(?:py|js|ts|go|rs|java|rb)\b(?:::\S+)?"
)
_KEY = re.compile(r"""(?<=[{,])\s{0,40}(['"])[\w@.-]{1,60}\1\s?:""")
_TOOL = re.compile(
    r"""(?i)error (?:executing|calling|running) tool:? ['"`]?[\w.-]{1,128}+['"`]?(?=:|$)"""
    r"""|\btool ['"`][\w.-]{1,128}+['"`] (?:execution )?failed(?=:)"""
)
# A model may have made the name up, so "tool shell_command not found" is not about a command.
_TOOL_NAME = re.compile(
    r"""(?i)\b((?:tool|function|action)(?: named| (?:call )?with name)?) """
    r"""(?:['"`][^'"`\n]{1,128}['"`]|(?:[a-z\d]{1,60}+_|(?<=name ))[\w.-]{1,128}+"""
    r"""|(?!(?:call|result|output|is|was|does|that|which)\b)"""
    r"""[\w.-]{1,128}+(?= (?:is |was |does )?not ))"""
)
_HUMP = re.compile(
    r"(?=[A-Z])(?:(?<=[a-z])|(?<=[A-Z])(?=.[a-z]))"
    # These are one word, whatever their capitals say.
    r"(?!(?<=O)Auth|(?<=Graph)QL|(?<=Web)Socket|(?<=Java)Script)"
)
_CANNOT = re.compile(r"\b(?:could not|couldnt|can not|cant|(?:unable|not able|fail(?:ed|s)?) to)\b")
# Marks that mean something, but go with the punctuation. Each is looked for only after its sign.
_MARKS = {
    "'": (re.compile(r"(?<![\w'])[bu](?=')"), ""),
    '"': (re.compile(r'(?<![\w"])[bu](?=")'), ""),
    "run": (
        re.compile(
            r"(?:(?<=[.!?:;,] )|(?<=please )|(?<=must )|(?<=manually )|(?<=try )|(?<=need to )"
            r"|(?<=forget to )|(?<=\n))run(?:ning)?:? ++['\"`](?![^\n]{0,60}\b(?:help|usage)\b)"
        ),
        "run command ",
    ),
    "--": (re.compile(r"(?<![\w-])--[a-z][\w-]*"), "flag"),
}
# Advice for some other case, and what was run or sent, say nothing about this fault.
_ASIDE = re.compile(
    r"(?:(?<=[.!?] )|(?<=\n))If (?:[^\n\".]|\.(?=\S))*+"
    r"|(?<=[Aa]vailable tools):.*"
    r"|Please (?:verify|check) your settings and try again"
    r"|(?<=Command )'[^\n]{1,500}?'(?= (?:returned|timed out|died))"
    r"|(?<=process )\"[^\n]{1,500}?\"(?= did not complete)"
    r"|(?<![\w-])(?i:x-[a-z]++-[\w-]++(?=['\"]?[:,]))"
)
_GAP = r"(?:(?!\. |(?<=error): |(?<=exception): ).){1,80}?\b"
_PUNCTUATION = str.maketrans("_-\t", "   ", "'\"`*")
_WRAPPED = re.compile(r"(?<=[\w, ])\n *(?=[a-z\d])")
_SPACES = re.compile("  +")
TABLES = (*PHRASES, *TRAPS, *CLUES, *LANGUAGES)
_WEIGHTS = sorted({weight for table in TABLES for _, weight in table}, reverse=True)

_Cues = dict[tuple[str, ...], list[tuple[str, int]]]
"""Each cue and its phrase's number, under three of its letters: a text has few of those."""


class Phrase(NamedTuple):
    """One phrase rule."""

    pattern: str
    code: str
    weight: Weight


def without_names(text: str) -> str:
    """Return `text` without URLs, paths, a failed tool's name, keys of data and asides."""
    text = _TOOL_NAME.sub(r"\1 @", _TOOL.sub("", _ASIDE.sub("", text)))
    return _KEY.sub(" ", _ADDRESS.sub(" @", text))


def plain(text: str) -> str:
    """Return `text` in the one spelling that the phrase rules are written in."""
    text = text.replace("\u2502", " ")  # The side of a box that a terminal draws around the error.
    text = _HUMP.sub(" ", _WRAPPED.sub(" ", text) if "\n" in text else text).lower()
    for sign, (pattern, spelling) in _MARKS.items():
        if sign in text:
            text = pattern.sub(spelling, text)
    text = text.replace("can't", "cannot").replace("n't", " not").translate(_PUNCTUATION)
    return _CANNOT.sub("cannot", _SPACES.sub(" ", text))


def phrases_in(words: str, heavier_than: Weight) -> Iterator[tuple[Phrase, str]]:
    """Yield the rules that plain `words` meet, the weightiest first, each with what it found."""
    triples = {(), *zip(words, words[1:], words[2:], strict=False)}
    for weight in _WEIGHTS:
        if weight <= heavier_than:
            return
        phrases, index = _index(weight)
        likely = (entry for triple in triples & index.keys() for entry in index[triple])
        for number in sorted({number for cue, number in likely if cue in words}):
            phrase = phrases[number]
            if found := compiled(phrase.pattern).search(words):
                # Only the rule's own words are kept, since a gap may have matched a secret.
                yield phrase, " ".join(_vocabulary(phrase.pattern).findall(found[0]))


@cache
def _vocabulary(pattern: str) -> re.Pattern[str]:
    terms = sorted(set(re.findall(r"(?<!\\)[a-z]{2,}", pattern)), key=lambda term: -len(term))
    return re.compile(rf"\b(?:{'|'.join(terms)})" if terms else "|".join(cues(pattern)))


@cache
def all_phrases() -> tuple[Phrase, ...]:
    """Return every phrase rule, the heaviest first."""
    phrases = [
        Phrase(pattern.strip(), code, weight)
        for table in TABLES
        for (code, weight), entries in table.items()
        for pattern in re.split("[;\n]", entries.strip())
    ]
    return tuple(sorted(phrases, key=lambda phrase: -phrase.weight))


@cache
def _index(weight: Weight) -> tuple[list[Phrase], _Cues]:
    """Index the phrases of one weight by their cues, so that most are never compiled."""
    phrases = [phrase for phrase in all_phrases() if phrase.weight is weight]
    index: _Cues = {}
    for number, phrase in enumerate(phrases):
        for cue in cues(phrase.pattern):
            longest = max(cue.split(" "), key=len)
            triple = tuple(longest[:3]) if len(longest) >= 3 else ()
            index.setdefault(triple, []).append((cue, number))
    return phrases, index


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Return the regular expression that a phrase stands for."""
    start = "" if pattern.startswith("\\") or not pattern.isascii() else r"\b"
    return re.compile(start + pattern.replace(" ~ ", _GAP))
