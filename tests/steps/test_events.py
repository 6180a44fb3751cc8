import asyncio
import json
import os

import pytest
from sqlalchemy import select

from recovery_engine.ledger.tables import totals
from tests.kit import Script, busy
from tests.steps.test_strategies import question_from


def test_each_event_goes_to_the_log_and_the_hook(run, make_engine, caplog):
    caplog.set_level("INFO", "recovery_engine")
    events = []
    question = question_from(run, Script(busy()), engine=make_engine(on_event=events.append))
    assert [event["event"] for event in events] == ["failed", *["retry"] * 3, "escalate", "ended"]
    assert events[3]["message"] == "retry 3 of 3 in 4 s"
    assert events[4]["question"]["id"] == question.id
    assert json.loads(json.dumps(events)) == events
    # An earlier test's engine may log a line of its own from the background.
    assert [record.recovery for record in caplog.records if hasattr(record, "recovery")] == events


def test_a_hook_that_fails_breaks_nothing(run, make_engine, caplog):
    engine = make_engine(on_event=Script(ConnectionError("the pager is down")))
    assert run(Script(busy(), "fine"), engine=engine) == "fine"
    assert "the pager is down" in caplog.text


def healthy_calls(engine):
    return sum(row.healthy for row in engine.ledger.store.journal.rows(select(totals)))


def test_healthy_calls_are_written_as_totals(engine):
    step = engine.step(Script("fine", "fine", busy(), "fine"))
    for _ in range(5):
        step()
    assert healthy_calls(engine) == 0
    engine.close()
    engine.close()
    assert healthy_calls(engine) == 4


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_worker_counts_only_its_own_calls(engine):
    step = engine.step(Script(busy(), "fine"))
    step(), step(), step()
    if (child := os.fork()) == 0:
        step(), engine.close()
        os._exit(0)
    os.waitpid(child, 0)
    engine.close()
    assert healthy_calls(engine) == 3


def test_async_hooks_that_need_threads_do_not_starve_each_other(make_engine):
    async def on_event(event):
        await asyncio.to_thread(int)

    engine = make_engine(on_event=on_event)

    @engine.step
    async def call(work):
        return work()

    async def main():
        return await asyncio.gather(*(call(Script(busy(), 1)) for _ in range(40)))

    assert sum(asyncio.run(main())) == 40
