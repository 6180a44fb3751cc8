"""Option U in one branch of a graph."""

import operator
import threading
import time
from dataclasses import dataclass
from typing import Annotated

import pytest
from langgraph.channels import UntrackedValue
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint, task
from langgraph.graph import START, StateGraph
from langgraph.types import Command
from pydantic import BaseModel

from recovery_engine import Applied, InvalidAnswer, Policy, Stopped, current_attempt
from tests.kit import (
    Script,
    Trail,
    adds,
    all_bytes,
    asked,
    busy,
    cli,
    denied,
    history,
    on_thread,
    sqlite_saver,
)
from tests.undo.kit import Agency, Trip, graph_of, offers_undo, results


def stages(agency, **hotel):
    flight, card = agency.book("flight"), agency.declined()
    return {"flight": flight}, {"hotel": agency.book("hotel", **hotel)}, {"card": card}


def test_finished_steps_are_listed_and_undone_newest_first(agency, trip_of, engine):
    trip = trip_of(*stages(agency))
    question = trip.run()["card"]
    assert question["undoable"] == ["hotel", "flight"] and question["cannot_undo"] == []
    assert "Can undo    : hotel, flight" in question["report"]
    assert question["report"].endswith("U) Undo these and stop")
    assert trip.stopped_by(card="U").endswith("'card'. Undone: hotel, flight.")
    [incident] = engine.ledger.incidents()
    assert (incident.result, history(incident)[-1]) == ("undone", ("undo", "succeeded"))
    with pytest.raises(Stopped):
        trip.graph.invoke(None, on_thread())
    assert agency.undone == ["hotel", "flight"]


def test_calls_within_one_tick_of_a_coarse_clock_are_undone_newest_first(agency, monkeypatch):
    tick = time.time_ns()
    monkeypatch.setattr(time, "time_ns", lambda: tick)
    names, config = list("abcdef"), on_thread() | {"max_concurrency": 1}
    bookings = {name: agency.book(name) for name in names}
    graph = graph_of(bookings, {"card": agency.declined()}, saver=InMemorySaver())
    graph.invoke({"trail": []}, config)
    with pytest.raises(Stopped):
        graph.invoke(Command(resume="undo"), config)
    assert agency.undone == names[::-1]


@pytest.mark.parametrize("durability", ["exit", "async"])
def test_a_bare_answer_works_under_any_durability(agency, durability):
    graph = graph_of(*stages(agency), saver=sqlite_saver())
    graph.invoke({"trail": []}, on_thread(), durability=durability)
    with pytest.raises(Stopped):
        graph.invoke(Command(resume="undo"), on_thread(), durability=durability)
    assert agency.undone == ["hotel", "flight"]


def test_the_terminal_can_order_it(agency, engine, tmp_path):
    trip = Trip(*stages(agency))
    id = trip.run()["card"]["id"]
    assert cli("answer", id, "undo", "--ledger", "ledger.db", cwd=tmp_path).returncode == 0
    assert [resumed.outcome for resumed in engine.resume(trip.graph)] == ["stopped"]
    assert agency.undone == ["hotel", "flight"]


def test_only_the_current_run_is_undone_through_its_pauses(agency):
    card = agency.engine.node(Script({}, denied()))
    hotel = agency.book("hotel", Script({"trail": ["old"]}, denied(), {"trail": ["new"]}))
    trip = Trip({"flight": agency.book("flight")}, {"hotel": hotel}, {"card": card})
    assert trip.run() == {}
    assert trip.run()["hotel"]["undoable"] == ["flight"]
    trip.answer(hotel="retry")
    trip.stopped_by(card="undo")
    assert agency.undone == ["new", "flight"]


def test_each_round_of_a_loop_is_undone_with_its_own_state(engine):
    seen = []
    night = engine.node(adds("night"), undo=lambda state, update: seen.append(len(state["trail"])))
    builder = StateGraph(Trail).add_node("night", night).add_edge(START, "night")
    builder.add_node("card", engine.node(Script(denied())))
    builder.add_conditional_edges("night", lambda s: "night" if len(s["trail"]) < 3 else "card")
    graph = builder.compile(checkpointer=InMemorySaver())
    assert asked(graph.invoke({"trail": []}, on_thread()))["undoable"] == ["night x3"]
    with pytest.raises(Stopped):
        graph.invoke(Command(resume="undo"), on_thread())
    assert seen == [2, 1, 0]


def test_unsafe_steps_with_no_undo_are_named_and_so_is_a_doubt(agency, engine):
    mail, covered = (engine.step(Script(), name=n, idempotent=False) for n in ("mail", "seat"))
    mail.__wrapped__.turns = covered.__wrapped__.turns = ({},)
    trip = Trip(
        {"flight": agency.book("flight", lambda state: covered() | {"trail": ["flight"]})},
        {"visa": agency.book("visa", undo=None)},
        {"tell": lambda state: mail()},
        {"card": engine.node(Script(TimeoutError()), idempotent=False)},
    )
    question = trip.run()["card"]
    assert question["cannot_undo"][0] == "card (it may have taken effect)"
    assert sorted(question["cannot_undo"][1:]) == ["mail", "visa"]
    assert "Cannot undo : card (it may" in question["report"]


def test_a_step_with_no_undo_writes_nothing_beside_the_checkpoints(agency):
    agency.book("elsewhere")
    trip = Trip({"visa": agency.book("visa", undo=None)}, {"look": agency.engine.node(adds("x"))})
    trip.run()
    assert list(trip.graph.checkpointer.storage["t1"]) == [""]


def test_inputs_and_results_stay_out_of_the_ledger(agency, tmp_path):
    trip = Trip(*stages(agency, fn=adds("room-4711")))
    trip.run({"trail": ["Mrs-Example"]})
    trip.stopped_by(card="undo")
    agency.engine.close()
    assert b"room-4711" not in all_bytes(tmp_path) and b"Mrs-Example" not in all_bytes(tmp_path)


def test_an_undo_is_retried_with_one_key_of_its_own(agency, engine):
    keys, cancel = [], Script(busy(), denied(), None)

    def noting(*args):
        keys.append(current_attempt().idempotency_key)
        return cancel() if len(args) == 2 else {"trail": ["hotel"]}

    trip = Trip(*stages(agency, fn=lambda state: noting(state), undo=noting))
    trip.run()
    question = trip.answer(card="undo")["undo hotel"]
    assert not offers_undo(question) and agency.undone == []
    trip.stopped_by(undo_hotel="retry")
    assert (len(keys), len(set(keys)), agency.undone) == (4, 2, ["flight"])
    assert results(engine) == {"card": "undone", "undo hotel": "recovered"}


@pytest.mark.parametrize(
    ("answer", "undone", "result", "ending"),
    [
        ("skip", ["flight"], "undone", "Undone: flight. Not undone: hotel."),
        ("B", ["flight"], "undone", "Undone: hotel, flight."),
        ("stop", [], "stopped", "Not undone: hotel, flight."),
    ],
)
def test_an_undo_with_an_unknown_outcome_asks(agency, trip_of, answer, undone, result, ending):
    cancel = Script(TimeoutError())
    trip = trip_of(*stages(agency, undo=lambda state, update: cancel()))
    trip.run()
    assert trip.answer(card="undo")["undo hotel"]["reason"] == "outcome_unknown"
    assert trip.stopped_by(undo_hotel=answer).endswith(ending)
    with pytest.raises(Stopped):
        trip.graph.invoke(None, on_thread())
    assert (cancel.calls, agency.undone, results(agency.engine)["card"]) == (1, undone, result)


def test_the_undo_of_an_idempotent_step_is_repeated_freely(agency):
    cancel = Script(TimeoutError(), None)
    trip = Trip(*stages(agency, idempotent=True, undo=lambda state, update: cancel()))
    trip.run()
    assert "Undone: hotel, flight" in trip.stopped_by(card="undo") and cancel.calls == 2


def test_a_new_input_ends_an_undoing_that_waits_and_says_what_still_stands(agency, engine):
    trip = Trip(*stages(agency, undo=lambda state, update: Script(denied())()))
    trip.run()
    trip.answer(card="undo")
    trip.run()
    left, again = engine.ledger.pending()
    assert (left.code, again.code) == ("UNDO_CUT_OFF", "FORBIDDEN")
    assert "Not undone: hotel, flight." in left.report
    results = sorted(incident.result for incident in engine.ledger.incidents())
    assert results == ["escalated", "superseded", "superseded", "unresolved"]


def test_results_from_elsewhere_are_not_given_to_the_undo_unsaid(agency):
    def hostel(state):
        return {"trail": ["hostel"]}

    trip = Trip(
        {"flight": agency.book("flight", Script(TimeoutError()))},
        {"hotel": agency.book("hotel", Script(busy()), alternatives=[hostel])},
        {"car": agency.book("car", Script(denied()))},
        {"train": agency.book("train", Script(TimeoutError()))},
        {
            "bus": agency.book(
                "bus", Script(TimeoutError()), reconcile=Script(Applied({"trail": ["bus"]}))
            )
        },
        {"card": agency.declined()},
    )
    assert not offers_undo(trip.run()["flight"])
    trip.answer(flight={"choice": "B", "value": {"trail": ["receipt"]}})
    trip.answer(car={"choice": "B", "value": {"trail": ["own car"]}})
    question = trip.answer(train="skip")["card"]
    assert question["undoable"] == ["bus", "flight (with the result that a person supplied)"]
    assert sorted(question["cannot_undo"]) == [
        "car (a person supplied its result)",
        "hotel (its result came from hostel)",
        "train (it may have taken effect)",
    ]
    trip.stopped_by(card="undo")
    assert agency.undone == ["bus", "receipt"]


@pytest.mark.parametrize("kind", ["pydantic", "dataclass"])
def test_another_engine_gives_the_undo_a_state_of_its_class(make_engine, kind):
    saver, seen = sqlite_saver(), []

    def build(engine):
        class Model(BaseModel):
            trail: Annotated[list, operator.add]

        @dataclass
        class Data:
            trail: Annotated[list, operator.add]

        def book(state):
            return Command(update={"trail": ["hotel"]})

        hotel = engine.node(book, undo=lambda state, update: seen.append((state.trail, update)))
        state = Model if kind == "pydantic" else Data
        return Trip({"hotel": hotel}, {"card": Agency(engine).declined()}, saver=saver, state=state)

    id = build(make_engine()).run({"trail": ["start"]})["card"]["id"]
    (later := make_engine()).answer(id, "undo")
    later.resume(build(later).graph)
    assert seen == [(["start"], {"trail": ["hotel"]})]


def test_what_cannot_be_saved_costs_the_step_nothing(agency, caplog):
    class State(Trail):
        lock: Annotated[object, UntrackedValue]

    def lock(state):
        return {"lock": threading.Lock()}

    trip = Trip({"lock": agency.book("lock", lock)}, *stages(agency), state=State)
    question = trip.run()["card"]
    assert question["undoable"] == ["hotel", "flight"]
    assert question["cannot_undo"] == ["lock (its input or result was not saved)"]
    assert "'lock' cannot be undone" in caplog.text


def test_tasks_of_the_functional_api(engine):
    undone = []
    book = task(
        engine.node(lambda city, nights: "room", name="book", undo=lambda *a: undone.append(a))
    )
    pay = task(engine.node(Script(denied()), name="pay"))

    @entrypoint(checkpointer=InMemorySaver())
    def trip(city):
        return book(city, 2).result(), pay(1).result()

    assert asked(trip.invoke("Oslo", on_thread()))["undoable"] == ["book"]
    with pytest.raises(Stopped):
        trip.invoke(Command(resume="undo"), on_thread())
    assert [(list(input), result) for input, result in undone] == [(["Oslo", 2], "room")]


def test_with_no_checkpointer_ask_can_order_it(make_engine):
    agency = Agency(make_engine(ask=lambda question: "undo"))
    with pytest.raises(Stopped, match="Undone: hotel, flight"):
        graph_of(*stages(agency)).invoke({"trail": []})
    assert agency.undone == ["hotel", "flight"]


@pytest.mark.parametrize(
    ("error", "booked", "undone", "result"),
    [
        (denied(), True, ["flight"], "undone"),
        (denied(), False, [], "stopped"),
        (TimeoutError(), True, [], "escalated"),
    ],
)
def test_it_can_be_the_default_answer(make_engine, clock, error, booked, undone, result):
    agency = Agency(engine := make_engine(policy=Policy(default_answer="undo", answer_within=60)))
    flight = agency.book("flight") if booked else adds("flight")
    trip = Trip({"flight": flight}, {"card": engine.node(Script(error), idempotent=False)})
    trip.run()
    clock.advance(61)
    engine.worker(trip.graph).run_once()
    assert (agency.undone, results(engine)) == (undone, {"card": result})


def test_it_cannot_be_remembered(agency, engine):
    with pytest.raises(InvalidAnswer, match="cannot be remembered"):
        engine.answer(Trip(*stages(agency)).run()["card"]["id"], "undo", remember="1h")


def test_an_undo_that_nothing_can_use_is_refused(agency, engine, caplog):
    with pytest.raises(TypeError, match="a step has none"):
        engine.step(print, undo=agency.cancel)
    with pytest.raises(TypeError, match="does not apply to a model"):
        engine.middleware(model={"undo": agency.cancel})
    with pytest.raises(ValueError, match=r"callable as undo\(state, update\)"):
        engine.node(print, undo=lambda state: None)
    builder = StateGraph(Trail).add_node("sub", graph_of({"a": adds("a")}))
    with pytest.raises(ValueError, match="is a subgraph"):
        engine.protect(builder, {"sub": {"undo": agency.cancel}})
    graph_of({"flight": agency.book("flight")}).invoke({"trail": []})
    assert "Nobody can order the undo of 'flight'" in caplog.text
