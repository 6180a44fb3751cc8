"""Generated programs, with and without the engine.

RECOVERY_SEEDS chooses them: "3000" for so many, or "342:343" for a range.
"""

import itertools
import os

import pytest

from recovery_engine import Policy
from recovery_engine.core.inputs import Inputs
from recovery_engine.protocol import effects
from tests.differential.channels import HAS_MONGO, Servers
from tests.differential.once_failed import ONCE_FAILED
from tests.differential.programs import (
    PATIENT_WORKER,
    Action,
    Function,
    Graph,
    Program,
    generate,
    parts_of,
)
from tests.differential.verdict import judge

SEEDS = range(*map(int, os.environ.get("RECOVERY_SEEDS", "30").split(":")))


@pytest.fixture(scope="module")
def servers(request, tmp_path_factory):
    with Servers(tmp_path_factory.mktemp("channels"), request.getfixturevalue) as servers:
        yield servers


@pytest.fixture
def verdict(servers, make_engine, clock, tmp_path):
    """Judges a program under a new engine, with a ledger of its own."""
    ledgers = (tmp_path / f"{number}.db" for number in itertools.count())
    return lambda program, **options: judge(
        program, servers, make_engine(ledger=next(ledgers), **options), clock
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_the_engine_does_no_worse_than_no_engine(seed, verdict):
    faults, report = verdict(generate(seed, HAS_MONGO))
    assert not faults, report


@pytest.mark.parametrize("name", ONCE_FAILED)
def test_a_program_that_once_found_a_fault(name, verdict):
    faults, report = verdict(ONCE_FAILED[name])
    assert not faults, report


def test_the_comparison_catches_an_engine_that_does_not_watch(verdict):
    def repeats(program, **options):
        return any(fault.startswith("repeated") for fault in verdict(program, **options)[0])

    programs = [generate(seed, HAS_MONGO) for seed in range(100)]
    programs.sort(key=lambda program: len(list(parts_of(program.root))))
    assert any(repeats(each, watch_http=False) and not repeats(each) for each in programs)


def one_node(*actions, changes=None):
    node = Function("step", actions, is_async=False, guard="plain", changes=changes)
    return Program(Graph("graph", ((node,),), "node", checkpoints=True), False, (PATIENT_WORKER,))


def kinds(verdict):
    faults, report = verdict
    assert "Program(" in report
    return [fault.partition(":")[0] for fault in faults]


OUTAGE = Action("read", "read", "httpx", ("busy",) * 5)


def test_the_comparison_catches_an_engine_that_takes_a_put_for_an_effect(verdict, monkeypatch):
    program = one_node(Action("put", "put", "httpx"), OUTAGE)
    assert kinds(verdict(program)) == []
    monkeypatch.setattr(effects, "_bars", lambda effect, *_: effect.fate is effects.Fate.DONE)
    assert kinds(verdict(program)) == ["false doubt", "needs a person"]


def test_the_comparison_catches_an_engine_that_wakes_nothing(verdict):
    assert kinds(verdict(one_node(OUTAGE))) == []
    assert kinds(verdict(one_node(OUTAGE), policy=Policy(max_wakes=0))) == ["needs a person"]


@pytest.mark.parametrize("changes", ["pop", "append"])
def test_the_comparison_catches_an_engine_that_restores_no_input(verdict, monkeypatch, changes):
    program = one_node(Action("read", "read", "httpx", ("busy",)), changes=changes)
    assert kinds(verdict(program)) == []
    monkeypatch.setattr(Inputs, "restore", lambda self: False)
    assert kinds(verdict(program)) == ["changed input"]
