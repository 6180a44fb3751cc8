"""The example of a hand-written graph runs against its mock, and against a URL that is given."""

import json
import runpy
from pathlib import Path

import pytest

from examples.mock_model import calls, fails, says
from recovery_engine import Engine
from recovery_engine.testing import FaultyService

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def run_example(monkeypatch, capsys, clock):
    monkeypatch.syspath_prepend(EXAMPLES)
    monkeypatch.delenv("EXAMPLE_MODEL", raising=False)
    monkeypatch.setattr("recovery_engine.Engine", lambda *a, **k: Engine(*a, clock=clock, **k))

    def run():
        runpy.run_path(str(EXAMPLES / "research_graph.py"), run_name="__main__")
        report, _, ledger = (
            capsys.readouterr().out.partition("Report: ")[2].partition("The ledger:")
        )
        return report.strip(), sorted(line.split()[:2] for line in ledger.strip().splitlines())

    return run


def test_it_recovers_what_it_can_and_leaves_the_quota_to_the_writer(run_example):
    report, incidents = run_example()
    assert report.startswith("(Unedited notes) The Moon") and report.count(".") == 3
    assert incidents == [
        ["model", "handled"],
        ["model", "recovered"],
        ["model", "recovered"],
        ["research", "recovered"],
    ]


def test_the_environment_points_it_at_a_provider(run_example, monkeypatch):
    busy = fails(503, "overloaded", "Busy.", retry_after=0.01)
    turns = busy, calls("Plan", topics=["moon", "whales"]), says("The Moon does.")
    with FaultyService(*turns) as provider:
        monkeypatch.setenv("EXAMPLE_MODEL", "local")
        monkeypatch.setenv("OPENAI_API_KEY", "unused")
        monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
        monkeypatch.delenv("OPENAI_API_BASE", raising=False)
        assert run_example() == ("The Moon does.", [["research", "recovered"]])
    assert [json.loads(request.body)["model"] for request in provider.requests] == ["local"] * 5
