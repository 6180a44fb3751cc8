"""Looking up an unknown outcome before asking, and calls that time out and run on."""

import asyncio
import threading

import httpx
import pytest

from recovery_engine import Applied, Escalated, NotApplied, Policy, current_attempt
from recovery_engine.core import abandoned
from recovery_engine.testing import FaultyService, Reply
from tests.kit import Script, asked, busy, denied, history, on_thread, sqlite_saver, two_steps


def test_a_lost_reply_is_found_by_its_key(engine):
    def pay(cents):
        httpx.post(bank.url, headers={"x-ref": current_attempt().idempotency_key})

    def find(cents):
        refs = [request.headers["x-ref"] for request in bank.requests]
        return Applied(cents) if current_attempt().idempotency_key in refs else NotApplied()

    with FaultyService(Reply(drop=True)) as bank:
        assert (engine.step(pay, reconcile=find)(70), len(bank.requests)) == (70, 1)
    [incident] = engine.ledger.incidents()
    assert (incident.result, history(incident)) == ("recovered", [("reconcile", "succeeded")])


@pytest.mark.parametrize(
    ("second", "result", "calls"), [(NotApplied(), "paid", 2), (Applied("late"), "late", 1)]
)
def test_not_applied_needs_a_second_look(engine, clock, second, result, calls):
    pay, find = Script(TimeoutError(), "paid"), Script(NotApplied(), second)
    assert engine.step(pay, reconcile=find)() == result
    assert (pay.calls, find.calls, clock.sleeps) == (calls, 2, [30])


@pytest.mark.parametrize(("found", "looks"), [(None, 1), (False, 1), (denied(), 1), (busy(), 4)])
def test_a_look_that_cannot_tell_asks(engine, found, looks):
    pay, find = Script(TimeoutError()), Script(found)
    question = asked(two_steps(engine.node(pay, reconcile=find)).invoke({"trail": []}, on_thread()))
    assert "could not tell" in question["report"] and question["may_have_acted"]
    assert (pay.calls, find.calls) == (1, looks)


def test_a_refusal_needs_no_look(engine):
    find = Script(None)
    assert (engine.step(Script(busy(), "paid"), reconcile=find)(), find.calls) == ("paid", 0)


def test_it_looks_after_a_crash(make_engine):
    saver, pay = sqlite_saver(), Script(SystemExit())

    def graph():
        return two_steps(
            make_engine().node(pay, reconcile=Script(Applied({"trail": ["paid"]}))), saver
        )

    with pytest.raises(SystemExit):
        graph().invoke({"trail": []}, on_thread())
    assert (graph().invoke(None, on_thread()), pay.calls) == ({"trail": ["paid", "after"]}, 1)


def test_each_item_of_a_batch_is_looked_up(engine):
    async def pay(item):
        raise TimeoutError

    async def find(item):
        return Applied(item * 10) if item < 3 else None

    batch = asyncio.run(engine.amap(pay, [1, 2, 3], reconcile=find))
    assert batch.succeeded == [10, 20] and [f.may_have_acted for f in batch.failed] == [True]


@pytest.fixture
def hanging():
    """A sync call that does not return before the test has ended."""
    release, calls = threading.Event(), []

    def hang():
        calls.append(1)
        release.wait(60)

    hang.calls = calls
    yield hang
    release.set()


def test_not_applied_does_not_count_while_the_call_still_runs(engine, hanging):
    with pytest.raises(Escalated) as raised:
        engine.step(hanging, timeout=0.2, reconcile=lambda: NotApplied())()
    question = raised.value.escalation
    assert question.reason == "outcome_unknown" and "still running" in question.hint
    assert len(hanging.calls) == 1


def test_abandoned_calls_are_bounded(engine, hanging, monkeypatch):
    monkeypatch.setattr(abandoned, "LIMIT", 3)
    with pytest.raises(Escalated, match="still run"):
        engine.step(hanging, timeout=0.1, policy=Policy(max_retries=8))()
    assert len(hanging.calls) <= 3


def test_an_abandoned_call_starts_no_unsafe_step(engine):
    pay, late, ended = Script("paid"), threading.Event(), threading.Event()
    step = engine.step(pay, idempotent=False)

    def order():
        late.wait(60)
        try:
            step()
        finally:
            ended.set()

    with pytest.raises(Escalated):
        engine.step(order, timeout=0.05, policy=Policy(max_retries=0))()
    late.set()
    assert ended.wait(60) and pay.calls == 0


def test_a_look_up_that_cannot_take_the_steps_input_is_refused_at_once(engine):
    def pay(order, amount, *, currency):
        return order

    def node(state, config):
        return state

    with pytest.raises(ValueError, match=r"like 'pay', so it must take \(order, amount, currency"):
        engine.step(pay, reconcile=lambda key: NotApplied())
    with pytest.raises(ValueError, match=r"must take \(state\)"):
        engine.node(node, reconcile=lambda: NotApplied())
    assert engine.step(pay, reconcile=lambda **given: NotApplied())(7, 1, currency="EUR") == 7
    assert engine.node(node, reconcile=lambda state: NotApplied())(7, {}) == 7
