"""`call` tells a failed call from the others of its step."""

import json
from dataclasses import dataclass
from decimal import Decimal

from langgraph.graph import START, StateGraph
from langgraph.types import Send

from tests.kit import SECRET, Script, Trail, all_bytes, busy, on_thread, sqlite_saver


@dataclass
class Order:
    id: str
    total: Decimal


class Client:
    def __repr__(self):
        return SECRET


def test_a_steps_arguments_are_named_and_redacted(engine, tmp_path):
    work = Script(busy(), "paid")

    @engine.step
    def pay(client, letter, order, password, *, tags):
        tags.append("changed by the attempt")
        return work()

    pay(Client(), "word " * 100_000, Order("ORD-7", Decimal("9.50")), SECRET, tags=["new"])
    [incident] = engine.ledger.incidents()
    for part in ('"order": {"id": "ORD-7", "total": "9.50"}', '"tags": ["new"]', '"<Client>"'):
        assert part in incident.call
    assert len(incident.call) <= 500
    assert SECRET.encode() not in all_bytes(tmp_path)


def test_an_argument_that_holds_itself_is_cut_short(engine):
    circle = []
    circle.append(circle)
    engine.step(Script(busy(), "ok"))(circle)
    assert engine.ledger.incidents()[0].call.startswith('{"input": [[[')


def test_each_branch_of_a_fan_out_shows_the_short_fields_of_its_input(engine):
    rest = {"api_key": SECRET, "letter": "x" * 300, "trail": ["long"]}
    sent = [{"order": "ORD-1", "amount": 5, **rest}, "ORD-2"]
    builder = StateGraph(Trail)
    builder.add_node("charge", engine.node(Script(TimeoutError()), idempotent=False))
    builder.add_conditional_edges(START, lambda state: [Send("charge", each) for each in sent])
    builder.compile(sqlite_saver()).invoke({"trail": []}, on_thread())
    calls = sorted(question.call for question in engine.ledger.pending())
    assert calls == sorted(incident.call for incident in engine.ledger.incidents())
    assert [json.loads(call) for call in calls] == [
        {"input": "ORD-2"},
        {"order": "ORD-1", "amount": 5, "api_key": "[redacted]"},
    ]


def test_the_question_about_a_dead_runs_write_shows_its_call(engine, tmp_path):
    store, asked = engine.ledger.store, []

    def charge(state):  # It does what a reader does that finds this process dead.
        [run] = store.runs.open_on("t1")
        asked.extend(store.cut_off.abandon(run))

    builder = StateGraph(Trail).add_node(engine.node(charge, idempotent=False))
    builder.add_conditional_edges(START, lambda state: [Send("charge", {"order": "ORD-1"})])
    builder.compile(sqlite_saver(tmp_path / "threads.db")).invoke({"trail": []}, on_thread())
    [found] = engine.ledger.incidents(search="ord-1")
    assert [(question.incident_id, question.call) for question in asked] == [(found.id, found.call)]
