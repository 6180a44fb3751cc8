import asyncio
import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from recovery_engine import Escalated, Policy
from tests.kit import Script, busy, denied
from tests.steps.test_strategies import question_from


def reasons(step, times):
    return [question_from(step).reason for _ in range(times)]


def states(engine):
    return {circuit.dependency: circuit.state for circuit in engine.ledger.circuits()}


@pytest.fixture
def opened(engine):
    reasons(engine.step(Script(busy()), dependency="bank"), 5)


def test_five_spent_calls_open_the_circuit_and_two_probes_close_it(engine, clock):
    work = Script(*[busy()] * 20, "fine")
    step = engine.step(work, name="fetch")
    assert reasons(step, 7) == ["retries_exhausted"] * 5 + ["circuit_open"] * 2
    assert (work.calls, states(engine)) == (20, {"fetch": "open"})
    assert question_from(step).not_before.timestamp() == clock.now() + 60
    clock.advance(60)
    assert (step(), states(engine)) == ("fine", {"fetch": "half_open"})
    assert (step(), states(engine)) == ("fine", {"fetch": "closed"})


@pytest.mark.parametrize("between", ["fine", denied()])
def test_any_other_ending_breaks_the_streak(engine, between):
    step = engine.step(Script(*[busy()] * 16, between, busy()))
    for _ in range(9):
        with contextlib.suppress(Escalated):
            step()
    assert states(engine) == {}


def test_a_failed_probe_reopens_it_with_no_retry(engine, clock, opened):
    work = Script(busy())
    clock.advance(60)
    assert reasons(engine.step(work, dependency="bank"), 3) == ["circuit_open"] * 3
    assert (work.calls, states(engine)) == (1, {"bank": "open"})


def test_an_open_circuit_moves_on_to_an_alternative(engine, opened):
    work = Script("fine")
    step = engine.step(work, dependency="bank", idempotent=False, alternatives=[Script("spare")])
    assert (step(), work.calls) == ("spare", 0)


def test_a_persons_retry_passes(make_engine):
    engine = make_engine(ask=Script(*[None] * 5, "retry"))
    step = engine.step(Script(*[busy()] * 20, "fine"))
    reasons(step, 5)
    assert step() == "fine"


def test_two_lambdas_share_no_circuit(engine):
    down, blip = Script(busy()), Script(busy(), "fine")
    reasons(engine.step(lambda: down()), 6)
    assert engine.step(lambda: blip())() == "fine"


def test_one_probe_passes_at_a_time_with_no_lock_held(engine, clock, opened):
    inside, finish = threading.Event(), threading.Event()

    def probe():
        inside.set()
        return finish.wait(30)

    clock.advance(60)
    step = engine.step(probe, dependency="bank")
    with ThreadPoolExecutor() as pool:
        first = pool.submit(step)
        assert inside.wait(30)
        assert reasons(step, 2) == ["circuit_open"] * 2
        finish.set()
    assert first.result() is True


def test_a_cancelled_probe_frees_its_slot(engine, clock, opened):
    step = engine.step(asyncio.sleep, dependency="bank")

    async def main():
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(step(60), 0.01)
        return await step(0, "fine")

    clock.advance(60)
    assert asyncio.run(main()) == "fine"


def test_another_worker_learns_of_it_at_its_own_first_failure(make_engine, opened):
    work = Script(busy())
    assert reasons(make_engine().step(work, dependency="bank"), 3) == ["circuit_open"] * 3
    assert work.calls == 1


def test_a_stated_wait_holds_for_every_call_to_the_dependency(engine, clock):
    reasons(engine.step(Script(busy(retry_after=400)), dependency="bank"), 1)
    work = Script("fine")
    other = engine.step(work, dependency="bank")
    assert (reasons(other, 1), work.calls) == (["wait_too_long"], 0)
    clock.advance(390)
    assert (other(), other(), clock.sleeps) == ("fine", "fine", [10])


def test_the_budget_is_earned_back_by_successes_and_by_time(engine, clock):
    def step(*turns):
        return engine.step(Script(*turns), dependency="bank", policy=Policy(retry_budget=2))

    healthy = step("fine")
    assert step(busy(), "fine")() == "fine"
    assert step(busy(), "fine")() == "fine"
    assert step(busy(), "fine")() == "fine"
    assert reasons(step(busy()), 1) == ["budget_exhausted"]
    healthy()
    assert step(busy(), "fine")() == "fine"
    assert reasons(step(busy()), 1) == ["budget_exhausted"]
    clock.advance(1)
    assert step(busy(), "fine")() == "fine"


def test_many_threads_leave_a_dead_service_alone(engine):
    work = Script(busy())
    step = engine.step(work)
    with ThreadPoolExecutor(8) as pool:
        assert len(list(pool.map(lambda _: question_from(step), range(200)))) == 200
    assert work.calls < 80
    assert len(engine.ledger.incidents()) == 200
