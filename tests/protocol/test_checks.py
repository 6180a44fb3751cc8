"""Options and arguments are checked strictly, and a refusal names what is wrong."""

import subprocess
import sys
from decimal import Decimal

import pytest

from recovery_engine import Engine, Policy, Rule
from recovery_engine.core.options import BatchParameters
from recovery_engine.protocol.checks import check

LOADED = """
import atexit, sys
atexit.register(lambda: print("pydantic" in sys.modules))
"""


@pytest.mark.parametrize("wrong", [True, "3", Decimal(3), [3], float("inf"), -1], ids=repr)
def test_only_a_real_number_in_range_is_a_number(engine, wrong):
    with pytest.raises(ValueError, match="Policy max_retries must be a whole number, 0 or more"):
        Policy(max_retries=wrong)
    with pytest.raises(ValueError, match="Policy deadline must be a finite number of seconds"):
        Policy(deadline=wrong)
    with pytest.raises(ValueError, match="Option 'timeout' must be a number of seconds above 0"):
        engine.step(print, timeout=wrong)
    with pytest.raises(ValueError, match="concurrency must be a whole number, 1 or more"):
        check(BatchParameters, {"concurrency": wrong})


def test_none_leaves_any_option_unset_and_a_subclass_is_a_policy(engine):
    class Patient(Policy):
        pass

    unset = dict.fromkeys(["name", "fix", "expected", "ignore_errors", "timeout", "undo"])
    assert engine.step(abs, policy=Patient(), **unset)(-1) == 1


def test_an_unknown_option_is_a_type_error_even_if_it_is_none(engine):
    with pytest.raises(TypeError, match=r"Unknown option 'colour'\. Options: name, idempotent"):
        engine.step(print, colour=None)


@pytest.mark.parametrize(
    ("wrong", "said"),
    [
        ({"ask": "me"}, "ask must be callable, not 'me'."),
        ({"watch_http": 1}, "watch_http must be True or False, not 1."),
        ({"rules": [Rule("logic", status=418), "x"]}, "rules must be Rule objects, not 'x'."),
        ({"rules": {"category": "logic"}}, "rules must be Rule objects, not 'category'."),
        ({"metadata_keys": ["customer", 7]}, "metadata_keys must be names, not 7."),
    ],
)
def test_an_engine_quotes_the_argument_that_is_wrong(wrong, said):
    with pytest.raises(TypeError) as refusal:
        Engine(":memory:", **wrong)
    assert str(refusal.value) == said


@pytest.mark.parametrize(
    "program",
    [
        "import recovery_engine as r; r.classify('x', rules=[r.Rule('logic', code='x')])",
        "from recovery_engine.cli.app import COMMANDS, build; build(list(COMMANDS))",
    ],
    ids=["classify", "the commands"],
)
def test_what_must_start_quickly_loads_no_pydantic(program):
    ran = subprocess.run([sys.executable, "-c", LOADED + program], capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == ("False\n", "")
