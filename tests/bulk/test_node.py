import asyncio
import dataclasses
import operator
from contextlib import closing
from typing import Annotated, TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, Send
from pydantic import BaseModel

from recovery_engine import AlreadyAnswered, Escalated, Failure, Policy, Stopped, current_attempt
from tests.bulk.kit import Loader, Rows, batch_incident, ids, importer
from tests.kit import (
    SECRET,
    SECRET_URL,
    all_bytes,
    asked,
    busy,
    history,
    on_thread,
    reply,
    sqlite_saver,
)

T = on_thread()


def graph_of(engine, load, checkpointer=None, **options):
    return importer(engine.bulk_node(load, "ids", "rows", **options), checkpointer)


def test_what_still_fails_makes_one_question(engine):
    value = asked(graph_of(engine, Loader(3, 7)).invoke(ids(10), T))
    assert (value["type"], value["step"]) == ("partial_success", "load")
    assert [option["action"] for option in value["options"]] == ["retry", "continue", "cancel"]
    assert "Successful : 8 / 10" in value["report"]
    assert [question.id for question in engine.ledger.pending()] == [value["id"]]


def test_retry_runs_only_the_failed_items_and_asks_anew_about_what_is_left(engine):
    load = Loader(1, 2)
    graph = graph_of(engine, load)
    first = graph.invoke(ids(4), T)
    load.broken = {2}
    second = graph.invoke(reply(first, "A"), T)
    assert "Successful : 3 / 4" in asked(second)["report"]
    # The first question's answer, sent twice, does not answer the second.
    assert asked(graph.invoke(reply(first, "A"), T))["id"] == asked(second)["id"]
    load.broken = set()
    assert graph.invoke(reply(second, "retry"), T)["rows"] == [0, 10, 20, 30]
    assert load.calls == {0: 1, 1: 2, 2: 3, 3: 1}
    assert {incident.result for incident in engine.ledger.incidents()} == {"recovered"}
    assert [outcome for _, outcome in history(batch_incident(engine))] == [
        *("answered", "failed", "answered", "succeeded")
    ]


@pytest.mark.parametrize("durability", ["sync", "async", "exit"])
def test_continue_keeps_the_results_so_far_across_a_restart(make_engine, tmp_path, durability):
    load, path = Loader(1), tmp_path / "threads.db"
    graph_of(make_engine(), load, sqlite_saver(path)).invoke(ids(4), T, durability=durability)
    engine = make_engine()
    engine.answer(engine.ledger.pending()[0].id, "continue")
    [resumed] = engine.resume(graph_of(engine, load, sqlite_saver(path)))
    assert (resumed.outcome, resumed.output["rows"]) == ("finished", [0, 20, 30])
    assert load.calls.total() == 4
    assert [incident.result for incident in engine.ledger.incidents()] == ["skipped"] * 2


def test_cancel_undoes_once_and_stays_a_stop(engine):
    undone = []

    def undo(item, result):
        undone.append((item, result))
        if item == 2:
            raise Failure("the row is locked")

    graph = graph_of(engine, Loader(1), undo=undo)
    for input in (reply(graph.invoke(ids(4), T), "C"), None, Command(resume="continue")):
        with pytest.raises(Stopped, match="Could not undo 1 item, first 2: the row is locked"):
            graph.invoke(input, T)
    assert sorted(undone) == [(0, 0), (2, 20), (3, 30)]
    assert "finished" not in graph.get_state(T).values
    assert (batch_incident(engine).result, engine.ledger.pending()) == ("stopped", [])


def test_nothing_runs_until_a_valid_answer_and_a_bare_one_is_used_once(engine):
    load = Loader(1)
    graph = graph_of(engine, load)
    graph.invoke(ids(2), T)
    assert "B (continue)" in asked(graph.invoke(Command(resume="stop it"), T))["refused"]
    assert asked(graph.invoke(None, T))["refused"] is None
    assert load.calls[1] == 1
    graph.invoke(Command(resume="retry"), T)
    assert asked(graph.invoke(None, T))["type"] == "partial_success"
    assert load.calls[1] == 2


def test_the_first_answer_wins(engine):
    graph = graph_of(engine, Loader(1))
    paused = graph.invoke(ids(2), T)
    engine.answer(asked(paused)["id"], "B")
    assert graph.invoke(reply(paused, "cancel"), T)["rows"] == [0]
    with pytest.raises(AlreadyAnswered):
        engine.answer(asked(paused)["id"], "A")


def test_a_remembered_answer_serves_the_next_batch_with_the_same_faults(engine):
    load = Loader(1)
    graph = graph_of(engine, load)
    engine.answer(asked(graph.invoke(ids(2), T))["id"], "continue", remember="1h")
    assert graph.invoke(ids(3), on_thread("t2"))["rows"] == [0, 20]
    load.error = lambda: KeyError("price")
    assert asked(graph.invoke(ids(3), on_thread("t3")))["category"] == "logic"


def test_a_worker_gets_a_default_answer_or_a_time_to_retry(engine, clock):
    broken = graph_of(engine, Loader(1), policy=Policy(default_answer="skip"))
    limited = graph_of(engine, Loader(0, error=lambda: busy(retry_after=3000)))
    ours = asked(broken.invoke(ids(2), T)), asked(limited.invoke(ids(2), on_thread("t2")))
    clock.advance(3600)
    assert [resumed.outcome for resumed in engine.worker(broken).run_once()] == ["finished"]
    assert engine.ledger.question(ours[0]["id"]).answer.to_dict()["choice"] == "continue"
    assert [resumed.outcome for resumed in engine.worker(limited).run_once()] == ["paused"]
    assert [(q.id, q.parked) for q in engine.ledger.pending()] == [(ours[1]["id"], True)]


def test_new_input_supersedes_the_question_and_starts_a_new_batch(engine):
    graph = graph_of(engine, Loader(1))
    graph.invoke(ids(2), T)
    assert graph.invoke({"ids": [5, 6]}, T)["rows"] == [50, 60]
    assert (engine.ledger.pending(), batch_incident(engine).result) == ([], "superseded")


def test_a_failed_item_can_be_replaced_with_the_answer_but_not_removed(engine):
    graph = graph_of(engine, Loader(1))
    resume = reply(graph.invoke(ids(3), T), "A").resume
    assert graph.invoke(Command(resume=resume, update={"ids": [0, 9, 2]}), T)["rows"] == [0, 90, 20]
    resume = reply(graph.invoke(ids(3), T), "A").resume
    with pytest.raises(ValueError, match="started with 3 items and now has 2"):
        graph.invoke(Command(resume=resume, update={"ids": [0, 2]}), T)


def test_an_async_graph_pauses_and_resumes(engine, tmp_path):
    load = Loader(1)

    async def fetch(item):
        return load(item)

    async def run():
        async with AsyncSqliteSaver.from_conn_string(str(tmp_path / "threads.db")) as saver:
            graph = graph_of(engine, fetch, saver)
            engine.answer(asked(await graph.ainvoke(ids(3), T))["id"], "retry")
            load.broken = set()
            return await engine.aresume(graph)

    assert asyncio.run(run())[0].output["rows"] == [0, 10, 20]
    assert load.calls == {0: 1, 1: 2, 2: 1}


def test_with_no_checkpointer_ask_is_asked_or_escalated_is_raised(make_engine):
    engine = make_engine(ask=lambda question: "continue")
    assert graph_of(engine, Loader(1), False).invoke(ids(3))["rows"] == [0, 20]
    with pytest.raises(Escalated) as raised:
        graph_of(make_engine(), Loader(1), False).invoke(ids(3))
    assert raised.value.escalation.type == "partial_success"
    assert isinstance(raised.value.__cause__, Failure)
    assert engine.ledger.pending() == []


def test_progress_reaches_the_runs_stream(make_engine):
    engine = make_engine(stream_events=True)
    events = list(graph_of(engine, Loader(), concurrency=1).stream(ids(3), T, stream_mode="custom"))
    assert [(event["event"], event["done"]) for event in events] == [
        ("progress", done) for done in (1, 2, 3)
    ]


def test_an_items_key_is_its_own_and_survives_a_pause(engine):
    load, keys = Loader(1), []

    def keyed(item):
        keys.append(current_attempt().idempotency_key)
        return load(item)

    graph = graph_of(engine, keyed, concurrency=1)
    graph.invoke(reply(graph.invoke({"ids": [0, 0, 1]}, T), "A"), T)
    assert len(set(keys)) == 3 and keys[2] == keys[3]


def test_items_that_call_a_graph_do_not_resume_each_others_runs(engine):
    class One(TypedDict):
        n: int

    load = Loader(2)
    inner = StateGraph(One).add_node("n", engine.node(lambda state: {"n": load(state["n"])}))
    inner = inner.add_edge(START, "n").compile()
    graph = graph_of(engine, lambda item: inner.invoke({"n": item})["n"], concurrency=1)
    paused = graph.invoke(ids(3), T)
    assert [question.type for question in engine.ledger.pending()] == ["partial_success"]
    load.broken = set()
    assert graph.invoke(reply(paused, "A"), T)["rows"] == [0, 10, 20]


def test_batches_side_by_side_in_a_subgraph_each_ask_their_own_question(engine):
    class Joined(TypedDict):
        rows: Annotated[list, operator.add]

    inner = StateGraph(Joined).add_node("load", engine.bulk_node(Loader(1, 3), "ids", "rows"))
    inner.add_conditional_edges(
        START, lambda _: [Send("load", {"ids": [n, n + 1]}) for n in (0, 2)]
    )
    outer = StateGraph(Joined).add_node("both", inner.compile()).add_edge(START, "both")
    graph = outer.compile(checkpointer=InMemorySaver())
    assert len(graph.invoke({"rows": []}, T)["__interrupt__"]) == 2
    for question in engine.ledger.pending():
        engine.answer(question.id, "continue")
    assert engine.resume(graph)[0].output["rows"] == [0, 20]


@dataclasses.dataclass
class RowsData:
    ids: list
    rows: list | None = None
    finished: bool = False


class RowsModel(BaseModel):
    ids: list
    rows: list = []
    finished: bool = False


@pytest.mark.parametrize("schema", [Rows, RowsData, RowsModel])
def test_every_kind_of_state_works_and_a_wrong_key_is_named(engine, schema):
    load = Loader()

    def run(items, into):
        return importer(engine.bulk_node(load, items, into), schema=schema).invoke(ids(2), T)

    with pytest.raises(ValueError, match="reads its items from 'urls'"):
        run("urls", "rows")
    with pytest.raises(ValueError, match="writes its results to 'pages'"):
        run("ids", "pages")
    assert not load.calls
    assert run("ids", "rows")["rows"] == [0, 10]


def test_items_must_be_a_list_named_by_a_key(engine):
    with pytest.raises(TypeError, match="needs a list in 'ids', not set"):
        graph_of(engine, Loader()).invoke({"ids": {1}}, T)
    with pytest.raises(TypeError, match="items must be the name of a key"):
        engine.bulk_node(Loader(), [1], "rows")


def test_a_second_batch_in_one_node_is_refused(engine):
    node = engine.bulk_node(Loader(), "ids", "rows")
    graph = importer(lambda state: node.invoke({"ids": [1]}) | node.invoke({"ids": [2]}))
    with pytest.raises(RuntimeError, match="second bulk_node"):
        graph.invoke({}, T)


def test_a_batch_in_a_loop_is_new_each_time(engine):
    builder = StateGraph(Rows).add_node("load", engine.bulk_node(Loader(1), "ids", "ids"))
    builder.add_edge(START, "load")
    builder.add_conditional_edges("load", lambda state: END if 200 in state["ids"] else "load")
    graph = builder.compile(checkpointer=sqlite_saver())
    assert graph.invoke(reply(graph.invoke(ids(3), T), "B"), T)["ids"] == [0, 200]


def test_no_raw_error_is_checkpointed(engine, tmp_path):
    load = Loader(1, error=lambda: ValueError(f"cannot use {SECRET_URL}"))
    paused = graph_of(engine, load, sqlite_saver(tmp_path / "threads.db")).invoke(ids(2), T)
    assert SECRET not in str(paused) and SECRET.encode() not in all_bytes(tmp_path)


def test_checkpoints_grow_in_step_with_the_batch(engine):
    def size(count):
        saver = sqlite_saver()
        graph = graph_of(engine, Loader(*range(0, count, 50)), saver)
        graph.invoke(reply(graph.invoke(ids(count), T), "continue"), T)
        with closing(saver.conn) as connection:
            return len(connection.serialize())

    assert size(1000) < 11 * size(100)


def test_protect_leaves_a_batch_as_it_is(engine):
    builder = StateGraph(Rows).add_node("load", node := engine.bulk_node(Loader(), "ids", "rows"))
    engine.protect(builder)
    assert builder.nodes["load"].runnable is node
