"""The worker's loop in this process, and the command in its own."""

import json
import threading
import time
from contextlib import asynccontextmanager, contextmanager

import pytest

from recovery_engine import Policy
from recovery_engine.worker.local import LocalGraph
from recovery_engine.worker.resumer import Resumer
from recovery_engine.worker.worker import Worker
from tests.fleet.agent import Agent, command, exit_code, in_process
from tests.kit import Script, asked, denied, eventually, on_thread, sqlite_saver, two_steps
from tests.ledger.entries import pause

GRAPH = "tests.fleet.agent:graph"


def worker_for(engine, make_graph, reports):
    @asynccontextmanager
    async def connect(mode):
        yield Resumer(engine.services, mode, LocalGraph(make_graph(), mode))

    return Worker(engine.services.clock, connect, reports.append, interval=0.01)


def once(engine, graph):
    return [resumed.outcome for resumed in engine.worker(graph).run_once()]


@contextmanager
def working(engine, make_graph):
    with worker_for(engine, make_graph, reports := []):
        yield reports


def test_a_default_answer_is_off_unless_the_policy_has_one(engine, clock):
    plain, _ = pause(engine, "plain")
    impatient, id = pause(engine, "impatient", policy=Policy(default_answer="skip"))
    assert once(engine, impatient) == []
    clock.advance(3601)
    assert (once(engine, plain), len(engine.ledger.pending())) == ([], 2)
    assert once(engine, impatient) == ["finished"]
    assert engine.ledger.question(id).answer.by == "default"


def test_a_slow_thread_holds_up_no_other(engine):
    go, first = threading.Event(), Script(denied(), denied(), None)
    graph = two_steps(engine.node(lambda state: first() or {"trail": [go.wait(60)]}))
    slow, quick = (
        asked(graph.invoke({"trail": []}, on_thread(t)))["id"] for t in ("slow", "quick")
    )
    with working(engine, lambda: graph) as reports:
        engine.answer(slow, "retry")
        eventually(lambda: first.calls == 3)
        engine.answer(quick, "skip")
        eventually(lambda: reports)
        go.set()
    assert [(r.thread_id, r.outcome) for r in reports] == [
        ("quick", "finished"),
        ("slow", "finished"),
    ]


def test_a_failing_thread_waits_ever_longer_and_gets_a_fresh_connection(engine, tmp_path):
    node, connected = engine.node(Script(denied())), []

    def make_graph():
        connected.append(time.monotonic())
        graph = two_steps(node, sqlite_saver(tmp_path / "graph.db"))
        if len(connected) == 3:
            raise ConnectionRefusedError
        if 1 < len(connected) < 8:
            graph.checkpointer.conn.close()
        return graph

    engine.answer(asked(make_graph().invoke({"trail": []}, on_thread()))["id"], "skip")
    with working(engine, make_graph) as reports:
        eventually(lambda: reports and reports[-1].outcome == "finished")
    assert [resumed.outcome for resumed in reports] == ["failed"] * 5 + ["finished"]
    # A lower bound, which load cannot break.
    assert connected[-1] - connected[-2] >= 0.16


def test_the_worker_outlives_a_broken_ledger(make_engine, tmp_path, caplog):
    (tmp_path / "ledger.db").write_text("not a database\n" * 100)
    engine = make_engine()
    graph, id = pause(engine)
    with working(engine, lambda: graph) as reports:
        eventually(lambda: "The worker keeps trying" in caplog.text)
        (tmp_path / "ledger.db").unlink()
        engine.answer(id, "skip")
        assert eventually(lambda: reports)[0].outcome == "finished"
    assert caplog.text.count("not a database. The worker keeps trying") == 1


@pytest.fixture
def held(tmp_path):
    """An agent with an answer whose step will wait for the file `go`."""
    plan = ["denied", "hold", "ok"]
    (tmp_path / "plan.json").write_text(json.dumps(plan))
    agent = Agent(tmp_path, plan)
    agent.engine.answer(asked(agent.start())["id"], "retry")
    return agent


@pytest.mark.slow
def test_sigterm_lets_the_thread_in_hand_come_to_rest(held, tmp_path):
    worker = in_process(command, tmp_path, "worker", GRAPH)
    eventually(lambda: len(held.calls()) == 2)
    worker.terminate()
    (tmp_path / "go").touch()
    assert exit_code(worker) == 0
    assert held.trail() == ["work", "after"]
    assert (tmp_path / "output").read_text().splitlines() == [
        f"Working for {GRAPH} from {tmp_path / 'ledger.db'}.",
        "Thread 't1' finished",
    ]


@pytest.mark.slow
def test_a_thread_that_outlasts_the_grace_is_left_to_the_next_worker(held, tmp_path):
    worker = in_process(command, tmp_path, "worker", GRAPH, "--grace", "0")
    eventually(lambda: len(held.calls()) == 2)
    worker.terminate()
    assert exit_code(worker) == 0
    assert exit_code(in_process(command, tmp_path, "worker", GRAPH, "--once")) == 0
    assert held.trail() == ["work", "after"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "why"),
    [
        ([], "Name a graph"),
        (["no_such_module:graph"], "Cannot import"),
        ([GRAPH, "--context", "{"], "must be JSON"),
        ([GRAPH, "--interval", "nan"], "number of seconds"),
        (["--server", "localhost:2024"], "HTTP URL"),
    ],
)
def test_bad_input_gets_one_message(tmp_path, words, why):
    assert exit_code(in_process(command, tmp_path, "worker", *words)) == 1
    [line] = (tmp_path / "output").read_text().splitlines()
    assert why in line
