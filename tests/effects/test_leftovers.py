"""Work that an attempt leaves running can write after the attempt has failed."""

import asyncio
import threading
import time

import pytest
import uvloop

from recovery_engine import Escalated, Policy
from recovery_engine.core import leftovers
from recovery_engine.core.call import LONGEST_CHAIN, running
from recovery_engine.testing import FaultyService
from tests.effects.kit import OK, UNKNOWN, count, ending, post
from tests.kit import Script, busy, eventually


@pytest.fixture
def bank():
    with FaultyService(OK) as bank:
        yield bank


@pytest.mark.parametrize("run", [asyncio.run, uvloop.run])
@pytest.mark.parametrize("way", ["gather", "task"])
def test_a_task_that_pays_after_its_sibling_has_failed_pays_once(engine, bank, run, way):
    async def pay():
        await asyncio.sleep(0.05)
        post(f"{bank.url}/pay")

    async def look():
        fault()

    async def work():
        if way == "gather":
            return await asyncio.gather(pay(), look())
        paying = asyncio.create_task(pay())
        return await look(), await paying

    fault = Script(busy(), None)
    with pytest.raises(Escalated, match="/pay: 200"):
        run(engine.step(work)())
    assert count(bank) == 1


def test_so_does_a_thread(engine, bank):
    def work():
        threading.Thread(target=lambda: (time.sleep(0.05), post(f"{bank.url}/pay"))).start()
        raise busy()

    assert (ending(engine, work, None), count(bank)) == (UNKNOWN, 1)


@pytest.mark.parametrize(("gathered", "ends"), [(False, "done"), (True, UNKNOWN)])
def test_a_task_that_never_ends_bars_a_retry_only_if_it_was_gathered(
    engine, monkeypatch, gathered, ends
):
    async def look():
        fault()

    async def work():
        kept.append(asyncio.create_task(asyncio.Event().wait()))
        await (asyncio.gather(kept[-1], look()) if gathered else look())

    monkeypatch.setattr(leftovers, "GRACE", 0.01)
    fault, kept = Script(busy(), None), []
    assert ending(engine, work, None, policy=Policy(max_wait=0.01)) == ends


def test_a_call_that_has_timed_out_sends_no_write_beside_its_retry(engine, bank):
    def work():
        if not stopped and not late.is_set():
            late.set()
            eventually(lambda: count(bank))
            try:
                post(f"{bank.url}/pay")
            except RuntimeError as error:
                stopped.append(error)
        else:
            post(f"{bank.url}/pay")

    late, stopped = threading.Event(), []
    assert ending(engine, work, None, timeout=0.5) == "done"
    assert "timed out" in str(eventually(lambda: stopped)) and count(bank) == 1


def test_a_gather_in_a_background_task_bars_nothing(engine, monkeypatch):
    async def serve():
        await asyncio.gather(asyncio.Event().wait(), asyncio.Event().wait())

    async def work():
        kept.append(asyncio.create_task(serve()))
        await asyncio.sleep(0)
        fault()

    monkeypatch.setattr(leftovers, "GRACE", 0.01)
    fault, kept = Script(busy(), None), []
    assert ending(engine, work, None, policy=Policy(max_wait=0.01)) == "done"


def test_a_step_can_start_its_own_successor_for_good(engine):
    @engine.step
    async def page(number, done):
        chains.append(len(running.get().lineage()))
        if number == 1200:
            return done.set_result(number)
        kept.append(asyncio.create_task(page(number + 1, done)))

    async def main():
        await page(0, done := asyncio.Future())
        return await done

    chains, kept = [], []
    assert asyncio.run(main()) == 1200
    assert max(chains) <= LONGEST_CHAIN + 1
