"""An alternative that its own circuit holds back is still there when its service returns."""

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from tests.kit import Script, asked, on_thread, reply, two_steps

BEGIN, DONE = {"trail": []}, {"trail": ["spare", "after"]}


class Spare:
    __name__, is_down = "spare", True

    def __call__(self, state):
        if self.is_down:
            raise ConnectionRefusedError
        return {"trail": ["spare"]}


@pytest.fixture
def held_back(engine):
    """Six threads whose step has a bug. The last finds the alternative's circuit open."""
    work, spare = Script(KeyError("price")), Spare()
    graph = two_steps(engine.node(work, alternatives=[spare]), InMemorySaver())
    outputs = [graph.invoke(BEGIN, on_thread(f"t{number}")) for number in range(6)]
    assert asked(outputs[-1])["code"] == "CIRCUIT_OPEN"
    spare.is_down = False
    return graph, work, outputs[-1]


def test_a_worker_wakes_the_alternative_and_not_the_broken_step(engine, clock, held_back):
    graph, work, _ = held_back
    worker = engine.worker(graph)
    for _ in range(8):
        clock.advance(61)
        worker.run_once()
    assert [graph.get_state(on_thread(f"t{n}")).values for n in range(6)] == [DONE] * 6
    assert (work.calls, engine.ledger.pending()) == (6, [])


def test_a_persons_retry_reaches_the_alternative_at_once(held_back):
    graph, _, output = held_back
    assert graph.invoke(reply(output, "retry"), on_thread("t5")) == DONE


def test_a_batchs_items_wait_for_the_probe_of_their_last_alternative(engine):
    def spare(number):
        if number < 5:
            raise ConnectionRefusedError
        return number

    result = engine.map(Script(KeyError("price")), range(50), alternatives=[spare], concurrency=1)
    assert result.succeeded == list(range(5, 50))
