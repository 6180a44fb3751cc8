import asyncio

import pytest

from recovery_engine import Policy
from tests.bulk.kit import Loader
from tests.kit import busy


@pytest.fixture(params=["map", "amap"])
def run(request, engine):
    return engine.map if request.param == "map" else lambda *a: asyncio.run(engine.amap(*a))


def test_a_dead_dependency_is_probed_until_the_deadline_and_the_rest_is_not_tried(
    engine, clock, run
):
    load = Loader(*range(300), error=busy)
    result = run(load, range(300))
    assert len(result.failed) == 300 and load.calls.total() < 80
    assert {f.item for f in result.failed if f.tried} == set(load.calls)
    assert f"Not tried  : {300 - len(load.calls)} of those" in result.report
    assert all("busy" in f.error for f in result.failed if f.tried)
    assert 200 <= sum(wait for wait in clock.sleeps if wait > 4) <= 300
    assert len(engine.ledger.incidents()) == len(load.calls)


def test_a_batch_outlasts_an_outage_that_ends_within_its_deadline(engine, clock, run):
    def load(item):
        if not any(wait > 4 for wait in clock.sleeps):
            raise busy()
        return item

    result = run(load, range(200))
    assert all(f.tried and f.index < 20 for f in result.failed)
    assert engine.ledger.circuits()[0].state == "closed"


def test_no_fake_time_passes_while_a_probe_is_out(engine, clock):
    policy, out, back = Policy(max_retries=0, circuit_threshold=1), asyncio.Event(), asyncio.Event()
    engine.map(Loader(0, error=busy), [0], dependency="crm", policy=policy)
    clock.advance(60)

    async def probe():
        out.set()
        await back.wait()

    async def load(item):
        return item

    async def both():
        probing = asyncio.create_task(engine.step(probe, dependency="crm")())
        await out.wait()
        batch = asyncio.create_task(engine.amap(load, range(20), dependency="crm"))
        await asyncio.sleep(0.05)
        assert not batch.done()
        back.set()
        await probing
        return await batch

    assert len(asyncio.run(both()).succeeded) == 20
    assert clock.sleeps == []


def test_a_retry_passes_the_open_circuit(engine, clock):
    load = Loader(*range(50), error=busy)
    result = engine.map(load, range(50))
    load.broken, slept = set(), len(clock.sleeps)
    assert len(result.retry_failed().succeeded) == 50
    assert len(clock.sleeps) == slept


def test_a_retry_does_not_send_every_item_to_a_dependency_that_is_still_down(engine):
    load = Loader(*range(300), error=busy)
    result = engine.map(load, range(300)).retry_failed()
    assert len(load.calls) < 60
    assert {f.item for f in result.failed if f.tried} == set(load.calls)


def test_an_open_circuit_moves_items_on_to_the_alternative_without_a_wait(engine, clock):
    load = Loader(*range(30), error=busy)
    assert engine.map(load, range(30), alternatives=[abs]).succeeded == list(range(30))
    assert max(clock.sleeps) <= 4


def test_a_stated_wait_beyond_the_deadline_holds_back_the_other_items(engine):
    load = Loader(0, error=lambda: busy(retry_after=3600))
    result = engine.map(load, range(4), concurrency=1, dependency="shop")
    assert [f.tried for f in result.failed] == [True, False, False, False]
    assert {f.reason for f in result.failed} == {"wait_too_long"}
