"""A value in an answer is converted to its field's type, or refused."""

import operator
from dataclasses import dataclass, field
from datetime import date
from typing import Annotated, Literal, NotRequired, TypedDict

import pytest
from langchain_core.messages import AnyMessage
from langgraph.func import entrypoint, task
from langgraph.graph import START, StateGraph, add_messages
from langgraph.types import Send
from pydantic import BaseModel, Field

from recovery_engine import Engine, InvalidAnswer
from recovery_engine.protocol.conversion import converted
from tests.kit import Script, asked, cli, denied, on_thread, reply, sqlite_saver


class Line(TypedDict):
    count: int
    note: NotRequired[str]


@dataclass
class Box:
    width: int


class Buyer(BaseModel):
    age: int = Field(alias="years")


class Client:
    pass


def append(items: list[int], item: int) -> list[int]:
    return [*items, item]


class Order(TypedDict, total=False):
    price: int
    size: Literal["S", "L"]
    due: date | None
    lines: list[Line]
    sums: Annotated[list[int], operator.add]
    total: Annotated[int, operator.add]
    each: Annotated[list[int], append]
    latest: Annotated[int, lambda old, new: new]
    letters: Annotated[int, lambda count, text: count + len(text)]
    messages: Annotated[list[AnyMessage], add_messages]


@dataclass
class OrderData:
    price: int = 0
    lines: list[Line] = field(default_factory=list)


class OrderModel(BaseModel):
    price: int = Field(0, ge=0)
    sums: Annotated[list[int], operator.add] = []


STATES = pytest.mark.parametrize("state", [Order, OrderData, OrderModel])


def price_in(state):
    return state["price"] if isinstance(state, dict) else state.price


def graph_of(engine, work, state=Order, saver=None):
    builder = StateGraph(state).add_node("work", engine.node(work)).add_edge(START, "work")
    return builder.compile(checkpointer=saver or sqlite_saver())


def answered(graph, choice, value, input=None):
    paused = graph.invoke({"price": 1} if input is None else input, on_thread())
    return graph.invoke(reply(paused, {"choice": choice, "value": value}), on_thread())


@pytest.mark.parametrize(
    ("annotation", "given", "made"),
    [
        (int, "40", 40),
        (int, 40.0, 40),
        (float, "0.1", 0.1),
        (bool, "false", False),
        (int | str, "40", "40"),
        (int | bool, True, True),
        (int | None, None, None),
        (date | None, "2024-01-31", date(2024, 1, 31)),
        (list[Line] | None, [{"count": "2"}], [{"count": 2}]),
        (dict[int, Box], {"1": {"width": "2"}}, {1: Box(2)}),
        (Buyer, {"years": "30"}, Buyer(years=30)),
        (set[int], ["1", 2], {1, 2}),
        (Client, "anything", "anything"),
        (list["Missing"], ["40"], ["40"]),  # noqa: F821
    ],
)
def test_what_is_converted(annotation, given, made):
    assert repr(converted("'it'", annotation, given)) == repr(made)


@pytest.mark.parametrize(
    ("annotation", "given"),
    [
        (int, 40.5),
        (int, True),
        (float | None, True),
        (float, 2**53 + 1),
        (float, "nan"),
        (str, 40),
        (date, "0"),
        (Literal["S", "L"], "XL"),
        (list[int], "40"),
        (set[int], [1, "1"]),
        (set[int], [True]),
        (dict[int, int], {"1": 1, "01": 2}),
        (list[Line], [{"count": True}]),
        (Line, {"note": "no count"}),
        (Line, {"count": 1, "colour": "red"}),
        (Box, {"width": 1, "height": 2}),
        (Buyer, {"years": 1, "name": "Al"}),
        (Buyer, {"years": 1, "age": 2}),
    ],
)
def test_what_is_refused(annotation, given):
    with pytest.raises(InvalidAnswer, match="'it' takes "):
        converted("'it'", annotation, given)


@STATES
def test_an_update_is_converted(engine, state):
    assert answered(graph_of(engine, Script(denied()), state), "B", {"price": "40"})["price"] == 40


@STATES
def test_a_changed_input_is_converted(engine, state):
    work = Script(denied(), {})
    answered(graph_of(engine, work, state), "A", {"price": "40"})
    assert price_in(work.inputs[-1]) == 40


@STATES
@pytest.mark.parametrize("choice", "AB")
def test_a_refusal_names_the_field_and_asks_again(engine, state, choice):
    work = Script(denied())
    again = answered(graph_of(engine, work, state), choice, {"price": True})
    assert "'price' takes whole number" in asked(again)["refused"] and work.calls == 1


def test_a_models_own_constraints_hold_for_an_update(engine):
    again = answered(graph_of(engine, Script(denied()), OrderModel), "B", {"price": "-1"})
    assert "greater than or equal to 0" in asked(again)["refused"]


def test_each_reducer_gets_what_it_takes(engine):
    update = {"sums": ["2"], "total": "2", "each": "2", "latest": "2", "letters": "40"}
    input = {"sums": [1], "total": 1, "each": 1, "latest": 1, "letters": "a"}
    output = answered(graph_of(engine, Script(denied())), "B", update | {"messages": "hi"}, input)
    assert [message.content for message in output.pop("messages")] == ["hi"]
    assert output == {"sums": [1, 2], "total": 3, "each": [1, 2], "latest": 2, "letters": 3}


def test_an_overwrite_is_converted(engine):
    update = {"sums": {"__overwrite__": ["2"]}}
    assert answered(graph_of(engine, Script(denied())), "B", update, {"sums": [1]})["sums"] == [2]


@pytest.mark.parametrize(
    "update", [{"size": "XL"}, {"total": True}, {"each": [1]}, {"latest": "x"}, {"messages": 5}]
)
def test_an_update_that_does_not_fit_is_refused(engine, update):
    again = answered(graph_of(engine, Script(denied())), "B", update)
    assert asked(again)["refused"].startswith(f"'{next(iter(update))}' takes ")


class Job(TypedDict):
    size: int


@pytest.mark.parametrize(
    ("annotation", "sent", "changes", "got"),
    [
        (Job, {"size": 1}, {"size": "2"}, {"size": 2}),
        (Box, Box(1), {"width": "2"}, Box(2)),
        (int, 1, {"job": "2"}, 2),
        (None, {"size": 1}, {"size": 2}, {"size": 2}),
    ],
)
def test_a_sent_input_has_types_of_its_own(engine, annotation, sent, changes, got):
    work = Script(denied())

    def pack(job):
        return work(job)

    pack.__annotations__ = {"job": annotation} if annotation else {}
    builder = StateGraph(Order).add_node("pack", engine.node(pack))
    builder.add_conditional_edges(START, lambda state: [Send("pack", sent)])
    graph = builder.compile(checkpointer=sqlite_saver())
    again = answered(graph, "A", changes)
    output = graph.invoke(reply(again, {"choice": "B", "value": {"price": "40"}}), on_thread())
    assert (work.inputs[-1], output["price"]) == (got, 40)


def test_a_recorded_answer_is_converted_after_a_restart_and_when_remembered(tmp_path):
    def started():
        engine, saver = Engine(tmp_path / "ledger.db"), sqlite_saver(tmp_path / "threads.db")
        return engine, graph_of(engine, Script(denied()), saver=saver)

    engine, graph = started()
    with engine:
        id = asked(graph.invoke({"price": 1}, on_thread()))["id"]
        engine.answer(id, "B", {"due": "2024-01-31"}, remember="1h")
    engine, graph = started()
    with engine:
        engine.resume(graph)
        assert graph.get_state(on_thread()).values["due"] == date(2024, 1, 31)
        assert graph.invoke({"price": 1}, on_thread("t2"))["due"] == date(2024, 1, 31)


@pytest.mark.slow
def test_a_change_from_the_command_line_is_still_converted_after_the_next_pause(engine, tmp_path):
    work, saver = Script(denied(), denied(), {}), sqlite_saver()
    graph = graph_of(engine, work, saver=saver)
    id = asked(graph.invoke({"price": 1}, on_thread()))["id"]
    cli("answer", id, "A", "--value", '{"price": "40"}', "--ledger", "ledger.db", cwd=tmp_path)
    engine.resume(graph)
    engine.answer(engine.ledger.pending()[0].id, "R")
    engine.resume(graph_of(engine, work, saver=saver))
    assert [state["price"] for state in work.inputs] == [1, 40, 40]


def quote(line: "Line", factor: "int" = 1, client: "Missing" = None) -> "Box":  # noqa: F821
    if factor == 1:
        raise denied()
    return Box(line["count"] * factor)


QUOTES = pytest.mark.parametrize(
    ("choice", "value"), [("A", {"count": "2", "factor": "3"}), ("B", {"width": "6"})]
)


@QUOTES
def test_a_plain_step_gets_and_gives_its_annotated_types(choice, value):
    wrong = {"choice": choice, "value": dict.fromkeys(value, "many")}
    ask = Script(wrong, {"choice": choice, "value": value})
    with Engine(":memory:", ask=ask) as engine:
        assert engine.step(quote)({"count": 1}) == Box(6)
    assert " takes " in ask.inputs[1].refused


@QUOTES
def test_a_task_gets_and_gives_its_annotated_types(engine, choice, value):
    quoting = task(engine.node(quote))

    @entrypoint(checkpointer=sqlite_saver())
    def flow(line):
        return quoting(line, 1).result().width

    assert answered(flow, choice, value, {"count": 1}) == 6


@pytest.mark.parametrize(
    ("answer", "state"),
    [
        ({"choice": "partial", "value": {"price": 40}}, {"price": 40}),
        ("partial", {"item": "tea"}),
        ("skip", {"item": "tea"}),
    ],
)
def test_a_plain_dict_takes_any_key_and_outlives_an_empty_result(engine, answer, state):
    pay = engine.node(Script(TimeoutError()), idempotent=False)
    graph = StateGraph(dict).add_node("pay", pay).add_edge(START, "pay").compile(sqlite_saver())
    paused = graph.invoke({"item": "tea"}, on_thread())
    assert "If it did   : Choose B." in asked(paused)["report"]
    assert graph.invoke(reply(paused, answer), on_thread()) == state
