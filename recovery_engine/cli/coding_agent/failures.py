"""Read a command's output as a coding agent does: did tests fail, and is the failure a new one?"""

import re
from collections.abc import Callable
from dataclasses import replace

from recovery_engine.diagnosis import Category, Diagnosis, Effect
from recovery_engine.protocol.questions import short_id

TESTS_FAILED = "TESTS_FAILED"

_LINES = 200
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_TEST_REPORT = re.compile(
    r"""^[ =]{0,80}(?:
        [1-9]\d*\ failed\b[^\n]{0,120}\bin\ [\d.]+\ ?s  # pytest
      | (?:\d+\ \w+,\ ){0,6}[1-9]\d*\ errors?\ in\ [\d.]+s\b  # pytest, in set-up or collection
      | FAILED\ \S+::\S | ERROR\ \S+\.py::\S              # pytest
      | FAILED\ \((?:failures|errors)=\d                # unittest
      | Tests:?\ +[1-9]\d*\ failed\b                    # Jest, Vitest
      | [1-9]\d*\ failing$                              # Mocha
      | [\#\u2139]\ fail\ [1-9]                         # Node, TAP
      | ---\ FAIL:\ \S | FAIL\t\S+\ \[build\ failed\]     # Go
      | test\ result:\ FAILED\.                         # Cargo
      | \d+\ (?:examples?|tests?),\ [1-9]\d*\ failure   # RSpec, ExUnit
      | (?:\[ERROR\]\ )?Tests\ run:\ \d+,\ Failures:\ (?:[1-9]|0,\ Errors:\ [1-9])  # JUnit
      | \d+\ tests?\ completed,\ \d+\ failed            # Gradle
      | Failed!\ +-\ Failed:                            # .NET
      | \d+\ runs,\ \d+\ assertions,\ (?!0\ failures,\ 0)  # Minitest
      | Tests:\ \d+,\ Assertions:\ \d+,\ (?:Errors|Failures):  # PHPUnit
      | \d+%\ tests\ passed,\ [1-9]\d*\ tests\ failed     # CTest
    )""",
    re.MULTILINE | re.VERBOSE,
)
# A line of a report, or what a compiler or a linter says. It counts only if nothing else is known.
_PART_OF_A_REPORT = re.compile(
    r"""^\ {0,8}(?:
        FAIL(?:ED)?\b.{0,200}(?i:test|spec)
      | [1-9]\d*\ (?:tests?\ )?failed(?:,\ \d+\ passed|\.?$)
      | not\ ok\ \d
      | (?:-->\ )?[\w./\\-]{1,200}\.\w+:\d+:\d+\b
    )""",
    re.MULTILINE | re.VERBOSE,
)
_INCIDENTAL = re.compile(
    r"""(?:/tmp|/var/folders)/\S+
      | \b0x[\da-f]+
      | \b(?=[a-f-]{0,40}\d)(?=[\d-]{0,40}[a-f])[\da-f-]{7,}\b  # hashes and ids
      | \d{1,20}(?:\.\d+)?\ ?(?:[mnµ]?s|sec|seconds)\b
      | \d{1,4}(?::\d\d)+(?:[.,]\d+)?                   # times
      | (?:\b(?:line|pid|seed|port)[ =]|:)\d+           # an edit moves lines
      | ^[.FEsx]+(?=\ *(?:\[|$))                        # progress marks
      | [=_\s-]{3,}                                     # rules are as wide as their text allows
    """,
    re.IGNORECASE | re.VERBOSE,
)
_COMPARISON = re.compile(r"assert|expected|received|actual|\b(?:got|want|left|right)\b", re.I)
_DATE_OR_LONG_NUMBER = re.compile(r"\d{4,}(?:-\d\d)*|[=_\s-]")


def as_test_failure(found: Diagnosis, output: str, idempotent: bool | None) -> Diagnosis:
    """Diagnose a failed test run as a logic error, whatever errors its report quotes."""
    mendable = found.category is Category.CONFIGURATION and found.code.startswith("MISSING_")
    flaky = found.category is Category.TRANSIENT and idempotent
    plain = _COLOUR.sub("", output)
    hinted = found.category is Category.UNKNOWN and _PART_OF_A_REPORT.search(plain)
    if mendable or flaky or not (hinted or _TEST_REPORT.search(plain)):
        return found
    return replace(
        found,
        category=Category.LOGIC,
        code=TESTS_FAILED,
        status=None,
        retry_after=None,
        effect=Effect.POSSIBLE,
        hint="Mend the code, then run the tests again.",
    )


def output_digest(output: str, redact: Callable[[str], str]) -> str:
    """Return a digest that is the same for two runs that failed alike.

    A fingerprint will not do: it ignores all numbers, and reads only the start of a report.
    """
    lines = redact(_COLOUR.sub("", output)).splitlines()
    # Of a long output only the ends are kept, and where it was cut depends on every byte before.
    ends = lines[:_LINES] + lines[_LINES:][-_LINES:]
    # Tests that run in parallel report in any order.
    return short_id("\n".join(sorted(map(_essence, ends))), 8)


def _essence(line: str) -> str:
    """Strip a line of ids and times, and of dates and long numbers unless a test compares them."""
    line = _INCIDENTAL.sub("", line)
    return line if _COMPARISON.search(line) else _DATE_OR_LONG_NUMBER.sub("", line)
