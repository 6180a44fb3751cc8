"""One answer has one effect, whatever else happens around the resume."""

import asyncio
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypedDict

import pytest
from langgraph._internal import _serde
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.graph import START, StateGraph
from langgraph.types import Command

from recovery_engine.core import lease
from recovery_engine.graph.checkpointer import awaitable
from recovery_engine.protocol.questions import Status
from tests.kit import (
    SECRET,
    SECRET_URL,
    Script,
    Trail,
    asked,
    denied,
    eventually,
    on_thread,
    sqlite_saver,
    two_steps,
)
from tests.ledger.entries import at_once, pause

DONE = {"trail": ["work", "after"]}


class Gate:
    """A node that waits to be let through."""

    def __init__(self):
        self.calls, self.open = 0, threading.Event()

    def __call__(self, state):
        self.calls += 1
        assert self.open.wait(60)
        return {"trail": ["gate"]}


class FailingSaver(InMemorySaver):
    """Fails once, at the write that `countdown` comes to."""

    def __init__(self):
        super().__init__()
        self.countdown = []

    def put(self, *args):
        if self.countdown and self.countdown.pop():
            raise sqlite3.OperationalError("database is locked")
        return super().put(*args)


def outcomes(engine, graph):
    return [resumed.outcome for resumed in engine.resume(graph)]


def graph_of(*edges, **nodes):
    builder = StateGraph(Trail)
    for name, node in nodes.items():
        builder.add_node(name, node)
    for start, end in edges:
        builder.add_edge(start, end)
    return builder.compile(checkpointer=sqlite_saver())


def test_racing_resumes_run_the_step_once(make_engine, location):
    engine, work = make_engine(ledger=location), Script(denied(), {"trail": ["work"]})
    graph = two_steps(engine.node(work))
    engine.answer(asked(graph.invoke({"trail": []}, on_thread()))["id"], "retry")
    rivals = [make_engine(ledger=location) for _ in range(4)]
    reported = [o for some in at_once(lambda rival: outcomes(rival, graph), rivals) for o in some]
    assert [outcome for outcome in reported if outcome != "busy"] == ["finished"]
    assert work.calls == 2


def test_a_failing_thread_is_reported_once_and_stops_no_other(engine):
    after = Script(ConnectionError(f"cannot reach {SECRET_URL}"), {"trail": ["after"]})
    work = engine.node(Script(denied()))
    graph = graph_of((START, "work"), ("work", "after"), work=work, after=after)
    for thread, choice in {"a": "skip", "b": "stop", "c": "skip", "d": "retry"}.items():
        engine.answer(asked(graph.invoke({"trail": []}, on_thread(thread)))["id"], choice)
    resumed = engine.resume(graph)
    assert [r.outcome for r in resumed] == ["failed", "stopped", "finished", "paused"]
    assert "cannot reach" in resumed[0].error and SECRET not in resumed[0].error
    assert engine.resume(graph) == []


def test_a_graph_that_hits_its_recursion_limit_is_not_run_for_ever(engine):
    work = engine.node(Script(denied(), {}))
    graph = graph_of((START, "work"), ("work", "work"), work=work).with_config(recursion_limit=4)
    engine.answer(asked(graph.invoke({"trail": []}, on_thread()))["id"], "retry")
    assert (outcomes(engine, graph), outcomes(engine, graph)) == (["failed"], [])


@pytest.mark.parametrize("writes", range(3))
def test_an_answer_outlives_a_checkpointer_that_fails_at_any_write(engine, writes):
    saver = FailingSaver()
    graph = two_steps(engine.node(Script(denied(), {"trail": ["work"]})), saver)
    engine.answer(asked(graph.invoke({"trail": []}, on_thread()))["id"], "retry")
    saver.countdown += [True] + [False] * writes
    [failed] = engine.resume(graph)
    assert (failed.outcome, "locked" in failed.error) == ("failed", True)
    assert outcomes(engine, graph) == ["finished"]
    assert graph.get_state(on_thread()).values == DONE


def test_an_answer_waits_for_the_branches_beside_its_question(engine):
    gate = Gate()
    work = engine.node(Script(denied()))
    graph = graph_of((START, "work"), (START, "gate"), work=work, gate=gate)
    with ThreadPoolExecutor() as pool:
        pool.submit(graph.invoke, {"trail": []}, on_thread(), durability="sync")
        engine.answer(eventually(engine.ledger.pending)[0].id, "skip")
        meanwhile = outcomes(engine, graph)
        gate.open.set()
    assert (meanwhile, outcomes(engine, graph), gate.calls) == (["busy"], ["finished"], 1)


def test_an_answer_waits_for_a_branch_that_is_acting_on_another(engine):
    gate, first = Gate(), Script(denied(), None)
    slow = engine.node(lambda state: first() or gate(state))
    graph = graph_of(
        (START, "work"), (START, "slow"), work=engine.node(Script(denied())), slow=slow
    )
    paused = {i.value["step"]: i for i in graph.invoke({"trail": []}, on_thread())["__interrupt__"]}
    with ThreadPoolExecutor() as pool:
        pool.submit(graph.invoke, Command(resume={paused["slow"].id: "retry"}), on_thread())
        eventually(lambda: gate.calls)
        engine.answer(paused["work"].value["id"], "skip")
        meanwhile = outcomes(engine, graph)
        gate.open.set()
    eventually(lambda: "busy" not in outcomes(engine, graph))
    assert (meanwhile, gate.calls, graph.get_state(on_thread()).next) == (["busy"], 1, ())


def test_the_lease_is_renewed_while_a_step_runs(engine, monkeypatch):
    monkeypatch.setattr(lease, "LEASE_SECONDS", 0.06)
    leases, renewers = engine.ledger.store.leases, []
    renew = leases.renew

    def noting(*claim):
        renewers.append(threading.current_thread().name)
        return renew(*claim)

    def after(state):
        eventually(lambda: renewers.count("recovery-lease") > 1)

    monkeypatch.setattr(leases, "renew", noting)
    work = engine.node(Script(denied()))
    graph = graph_of((START, "work"), ("work", "after"), work=work, after=after)
    engine.answer(asked(graph.invoke({"trail": []}, on_thread()))["id"], "skip")
    assert outcomes(engine, graph) == ["finished"]
    assert leases.take("t1", "the next holder")


@pytest.mark.parametrize("left_as", [Status.ANSWERED, Status.RESUMING])
def test_a_thread_that_a_caller_has_steered_is_not_run(engine, make_engine, left_as):
    graph, id = pause(make_engine())
    engine.answer(id, "retry")
    engine.ledger.store.questions.move([id], [Status.ANSWERED], left_as)
    graph.update_state(on_thread(), {"trail": ["by hand"]}, as_node="work")
    assert outcomes(engine, graph) == ["superseded"]
    assert graph.get_state(on_thread()).next == ("after",)
    assert engine.ledger.question(id).status == "superseded"


def test_a_question_that_died_in_a_buffer_is_asked_again_at_takeover(make_engine, tmp_path):
    (tmp_path / "file").touch()
    engine, cut_off = make_engine(), make_engine(ledger=tmp_path / "file" / "ledger.db")
    edges = (START, "work"), ("work", "after")
    graph, twin = (
        graph_of(*edges, work=engine.node(Script(denied())), after=e.node(Script(denied())))
        for e in (engine, cut_off)
    )
    twin.checkpointer = graph.checkpointer
    engine.answer(asked(graph.invoke({"trail": []}, on_thread()))["id"], "skip")
    assert (outcomes(engine, twin), engine.ledger.pending()) == (["failed"], [])
    assert outcomes(engine, graph) == ["paused"]
    assert [question.step for question in engine.ledger.pending()] == ["after"]


def test_async_nodes_resume_on_a_sync_checkpointer_with_their_context(engine):
    async def work(state, runtime):
        if runtime.context is None:
            raise denied()
        return {"trail": [runtime.context["word"]]}

    saver = sqlite_saver()
    served = two_steps(engine.node(work), awaitable(saver))
    engine.answer(asked(asyncio.run(served.ainvoke({"trail": []}, on_thread())))["id"], "retry")
    [resumed] = engine.resume(two_steps(engine.node(work), saver), context={"word": "work"})
    assert resumed.output == DONE


@pytest.mark.parametrize("breakpoint", [{"interrupt_before": ["after"]}, {"interrupt_after": "*"}])
def test_a_takeover_does_not_run_past_a_breakpoint(engine, breakpoint):
    graph, id = pause(engine)
    graph = graph.builder.compile(checkpointer=graph.checkpointer, **breakpoint)
    engine.answer(id, "retry")
    assert outcomes(engine, graph) == ["paused"]
    engine.ledger.store.questions.move([id], [Status.CARRIED_OUT], Status.RESUMING)
    assert outcomes(engine, graph) == ["paused"]
    assert graph.get_state(on_thread()).next == ("after",)


@dataclass
class Invoice:
    total: int


class Billing(TypedDict):
    invoice: Invoice
    seen: str


def test_a_strict_checkpointer_still_reads_the_graphs_own_types(engine, monkeypatch):
    monkeypatch.setattr(_serde, "STRICT_MSGPACK_ENABLED", True)
    first = Script(denied(), None)
    node = engine.node(lambda state: first() or {"seen": type(state["invoice"]).__name__})
    saver = InMemorySaver(serde=JsonPlusSerializer(allowed_msgpack_modules=None))
    builder = StateGraph(Billing).add_node("work", node).add_edge(START, "work")
    graph = builder.compile(checkpointer=saver)
    engine.answer(asked(graph.invoke({"invoice": Invoice(3)}, on_thread()))["id"], "retry")
    assert engine.resume(graph)[0].output["seen"] == "Invoice"


def test_a_resume_keeps_the_recursion_limit_of_the_run_that_paused(engine):
    work = Script(denied(), {})
    builder = StateGraph(Trail).add_node("work", engine.node(work))
    graph = builder.add_edge(START, "work").add_edge("work", "work").compile(sqlite_saver())
    question = asked(graph.invoke({"trail": []}, on_thread() | {"recursion_limit": 4}))
    engine.answer(question["id"], "retry")
    [resumed] = engine.resume(graph)
    assert "limit of 4" in resumed.error and work.calls < 10
