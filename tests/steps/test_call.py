"""`call` tells a failed call from the others of its step."""

import json
from collections import namedtuple
from dataclasses import dataclass, field
from decimal import Decimal

import pytest
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Send
from pydantic import BaseModel, Field

from tests.kit import SECRET, Script, Trail, all_bytes, busy, denied, on_thread, sqlite_saver


@dataclass
class Order:
    id: str
    total: Decimal


class Booking(Trail):
    hotel: str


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
    rest = {"api_key": SECRET, "letter": "x" * 300, "messages": ["long"]}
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


@dataclass(slots=True)
class Account:
    name: str
    pin: str = field(repr=False)
    _note: str


class Card(BaseModel):
    name: str
    pin: str = Field(repr=False)


@pytest.mark.parametrize(
    "record",
    [
        namedtuple("Login", "name password")("ann", "hunter2"),
        Account("ann", "hunter2", "hunter2"),
        Card(name="ann", pin="hunter2"),
    ],
    ids=lambda record: type(record).__name__,
)
def test_a_records_secrets_and_hidden_fields_are_not_kept(engine, record):
    engine.step(Script(busy(), "ok"))(record)
    [incident] = engine.ledger.incidents(search='"name" ann')
    assert "hunter2" not in incident.call


def test_a_list_that_is_cut_says_so(engine):
    engine.step(Script(busy(), "ok"))(list(range(100)))
    assert json.loads(engine.ledger.incidents()[0].call)["input"][-2:] == [19, "... 80 more"]


class Attributes(dict):
    __getattr__ = dict.__getitem__


@pytest.mark.parametrize(
    "sent",
    [
        {"order": {"id": "ORD-1", "letter": "x" * 300}},
        {"order": Order("ORD-1", Decimal(5))},
        {"orders": ["ORD-1"]},
        ("ORD-1", 5),
        Account("ORD-1", "", ""),
        Attributes(order="ORD-1"),
    ],
    ids=["nested", "a record inside", "a list", "a tuple", "slots", "any attribute"],
)
def test_a_branch_is_found_by_its_order_whatever_the_shape_of_its_input(engine, sent):
    builder = StateGraph(Trail).add_node("charge", engine.node(Script(busy(), {})))
    builder.add_conditional_edges(START, lambda state: [Send("charge", sent)])
    builder.compile().invoke({"trail": []})
    [incident] = engine.ledger.incidents(search="ord-1")
    assert "xxx" not in incident.call


def test_a_chats_user_is_not_sent_the_private_state_that_an_operator_sees(engine):
    class State(MessagesState):
        margin: str

    builder = StateGraph(State, output_schema=MessagesState)
    builder.add_node("charge", engine.node(Script(TimeoutError()), idempotent=False))
    graph = builder.add_edge(START, "charge").compile(sqlite_saver())
    output = graph.invoke({"messages": ["Tea."], "margin": "forty percent"}, on_thread())
    assert "forty percent" not in str(output["__interrupt__"])
    assert "forty percent" in engine.ledger.pending()[0].call


def test_a_word_from_the_middle_of_a_long_error_finds_it(engine):
    error = TimeoutError(f"{'early words ' * 30}ORD-4471 {'later words ' * 30}")
    engine.step(Script(error, "ok"))()
    [incident] = engine.ledger.incidents(search="ord-4471")
    assert "ORD-4471" not in incident.error


def test_a_failed_undo_says_which_call_it_was_to_take_back(engine):
    def cancel(state, update):
        raise denied()

    book = engine.node(Script({"trail": ["booked"]}), idempotent=False, undo=cancel)
    steps = [("book", book), ("pay", engine.node(Script(denied())))]
    graph = StateGraph(Booking).add_sequence(steps).add_edge(START, "book").compile(sqlite_saver())
    graph.invoke({"trail": [], "hotel": "H-12"}, on_thread())
    engine.answer(engine.ledger.pending()[0].id, "undo")
    engine.resume(graph)
    [question] = engine.ledger.pending()
    assert (question.step, json.loads(question.call)) == ("undo book", {"input": {"hotel": "H-12"}})
