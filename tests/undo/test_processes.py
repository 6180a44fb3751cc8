"""Undoing across processes and kills, and in the example."""

import runpy
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.slow
@pytest.mark.thorough
def test_after_a_kill_the_rest_are_undone_and_no_unsafe_undo_is_repeated(engine, tmp_path):
    def run(*words):
        command = [sys.executable, "-m", "tests.undo.killed_trip", tmp_path, *words]
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
        return "killed" if done.returncode == -9 else done.stdout.strip() or done.stderr

    run("start")
    engine.answer(engine.ledger.pending()[0].id, "undo")
    assert [run("resume", "car"), run("resume")] == ["killed", "paused"]
    [question] = engine.ledger.pending()
    assert (question.step, question.reason) == ("undo car", "outcome_unknown")
    engine.answer(question.id, "B")
    assert [run("resume", "hotel"), run("resume")] == ["killed", "stopped"]
    steps, keys = zip(*map(str.split, (tmp_path / "undone").read_text().splitlines()), strict=True)
    assert steps == ("show", "car", "hotel", "hotel", "flight")
    assert len(set(keys)) == 4 and question.idempotency_key == keys[1]
    assert engine.ledger.incidents(step="card")[0].result == "undone"


@pytest.mark.parametrize(("choice", "left"), [("undo", []), ("stop", ["flight-1", "hotel-2"])])
def test_the_example(choice, left, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(ROOT / "examples" / "trip.py"))["main"](choice)
    printed = capsys.readouterr().out
    assert "U) Undo these and stop" in printed and printed.endswith(f"Booked: {left}\n")
