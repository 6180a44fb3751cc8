"""Pruning removes what is over, and nothing that a thread still needs."""

import json

import pytest
from sqlalchemy import func, select

from recovery_engine import Escalated
from recovery_engine.ledger import pruning
from recovery_engine.ledger.records import Pruned
from recovery_engine.ledger.tables import Row
from recovery_engine.protocol.questions import Status
from recovery_engine.testing import FakeClock
from tests.kit import Script, busy, cli
from tests.ledger.entries import pause, recover

DAY = 86_400


def sizes(engine):
    rows, tables = engine.ledger.store.journal.rows, Row.metadata.tables
    counts = {name: rows(select(func.count()).select_from(t))[0][0] for name, t in tables.items()}
    return {name.removeprefix("recovery_"): count for name, count in counts.items() if count}


def test_old_records_go_in_batches_and_recent_ones_stay(engine, clock, monkeypatch):
    monkeypatch.setattr(pruning, "BATCH", 2)
    for _ in range(5):
        recover(engine, "old")
    graph, id = pause(engine, idempotent=False)
    engine.answer(id, "retry")
    engine.resume(graph)
    engine.close()
    clock.advance(31 * DAY)
    recover(engine, "new")
    pruned = engine.ledger.prune("30d")
    assert (pruned.incidents, pruned.attempts, pruned.questions) == (6, 7, 1)
    assert sizes(engine) == {"incidents": 1, "attempts": 1, "words": 1}
    assert engine.ledger.prune("30d") == Pruned()


@pytest.mark.parametrize("status", [Status.OPEN, Status.ANSWERED, Status.RESUMING])
def test_a_waiting_question_keeps_its_incident_and_its_threads_intents(engine, clock, status):
    graph, id = pause(engine, idempotent=False)
    if status is not Status.OPEN:
        engine.answer(id, "retry")
        engine.ledger.store.questions.move([id], [Status.ANSWERED], status)
    clock.advance(365 * DAY)
    assert engine.ledger.prune(0) == Pruned()
    if status is Status.OPEN:
        engine.answer(id, "retry")
    assert engine.resume(graph)[0].output == {"trail": ["work", "after"]}


def test_an_old_incident_that_ended_lately_stays(engine, clock):
    graph, id = pause(engine)
    clock.advance(60 * DAY)
    engine.answer(id, "skip")
    engine.resume(graph)
    assert engine.ledger.prune("30d").incidents == 0


def test_the_intent_of_a_call_that_never_came_back_stays(engine, clock):
    intents = engine.ledger.store.intents
    assert intents.claim("killed", "t1")
    clock.advance(365 * DAY)
    engine.ledger.prune("1d")
    assert not intents.claim("killed", "t1")


def test_a_circuit_keeps_its_present_state_and_a_remembered_answer_its_time(engine, clock):
    engine.answer(pause(engine)[1], "skip", remember="4w")
    down = engine.step(Script(busy()), dependency="billing")
    for wait in (0, 0, 0, 0, 61, 2 * DAY):
        with pytest.raises(Escalated):
            down()
        clock.advance(wait)
    circuits = engine.ledger.circuits()
    assert sizes(engine)["transitions"] > 1
    engine.ledger.prune("1d")
    assert (engine.ledger.circuits(), sizes(engine)["transitions"]) == (circuits, 1)
    assert len(engine.ledger.remembered()) == 1


@pytest.mark.slow
def test_the_command_reports_counts_and_refuses_a_wrong_age(make_engine, tmp_path):
    engine = make_engine(clock=FakeClock(start=1e9))
    recover(engine)
    pause(engine)
    wrong = cli("prune", "--older-than", "-3", "--ledger", "ledger.db", cwd=tmp_path)
    assert wrong.returncode == 1 and "Try 90s" in wrong.stderr and "Traceback" not in wrong.stderr
    done = cli("prune", "--older-than", "30d", "--ledger", "ledger.db", "--json", cwd=tmp_path)
    assert json.loads(done.stdout)["incidents"] == 1
    assert len(engine.ledger.pending()) == 1
