"""A program may make steps and dependencies as it runs, each with a new name."""

import gc
import logging
import sys

import pytest
from sqlalchemy import select

from recovery_engine import Policy
from recovery_engine.core.dependency import Dependency
from recovery_engine.ledger.tables import totals
from tests.kit import Script, busy
from tests.ledger.entries import recover
from tests.steps.test_strategies import question_from


def requests(engine, count, prefix):
    for number in range(count):
        engine.step(int, name=f"{prefix} {number}", dependency=f"{prefix} {number}")()


@pytest.mark.thorough
def test_memory_stops_growing(engine, monkeypatch):
    # pytest would keep every record.
    monkeypatch.setattr(logging.getLogger("recovery_engine"), "disabled", True)

    def held_after(prefix):
        requests(engine, 15_000, prefix)
        for number in range(5000):
            engine.services.warn_once(f"{prefix} {number}")
        engine.close()
        gc.collect()
        return sys.getallocatedblocks()

    first, second = held_after("early"), held_after("later")
    # Keeping the names would take several blocks for each.
    assert second - first < 15_000


def test_steps_made_per_request_share_their_dependencys_state(make_engine):
    engine = make_engine(policy=Policy(max_retries=0, circuit_threshold=2))

    def reason(name, turn):
        requests(engine, 2500, "tenant")
        return question_from(engine.step(Script(turn), dependency=name)).reason

    assert reason("shop", busy(retry_after=1000)) and reason("shop", "fine")
    reasons = [reason("bank", turn) for turn in (busy(), busy(), "fine")]
    assert reasons == ["retries_exhausted", "retries_exhausted", "circuit_open"]


def test_a_step_that_lives_keeps_its_dependency_and_its_count(make_engine):
    engine = make_engine(policy=Policy(max_retries=0, circuit_threshold=1))
    recover(make_engine())
    requests(engine, 1500, "early")
    kept = engine.step(Script("fine"), name="kept", dependency="bank")
    requests(engine, 3500, "later")
    kept()
    question_from(engine.step(Script(busy()), dependency="bank"))
    assert question_from(kept).reason == "circuit_open"
    engine.close()
    rows = engine.ledger.store.journal.rows(select(totals))
    assert (sum(row.healthy for row in rows), "kept" in {row.step for row in rows}) == (5001, True)
    assert sum(tally.calls for tally in engine.services.tallies.values()) == 5001


def test_a_circuit_that_nobody_uses_is_forgotten_in_the_end(make_engine, clock):
    def alive():
        engine.close()
        gc.collect()
        return any(isinstance(o, Dependency) and o.name == "gone" for o in gc.get_objects())

    engine = make_engine(policy=Policy(max_retries=0, circuit_threshold=1))
    requests(engine, 1000, "tenant")
    question_from(engine.step(Script(busy()), dependency="gone"))
    gc.collect()
    assert alive()
    clock.advance(3661)
    assert not alive()
