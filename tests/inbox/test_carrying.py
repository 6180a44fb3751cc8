import asyncio
import threading

import pytest
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, StateGraph

from recovery_engine.inbox import serving
from tests.inbox.scenes import answer, failing, pause, trail, words
from tests.kit import Script, Trail, denied, eventually, on_thread, sqlite_saver, two_steps


def shows(client, text):
    return eventually(lambda: text in words(client.get("/")))


def then(engine, after):
    builder = StateGraph(Trail).add_node("work", engine.node(Script(denied())))
    builder.add_node("after", after).add_edge(START, "work").add_edge("work", "after")
    return builder.compile(sqlite_saver())


@pytest.mark.parametrize(
    ("choice", "ending", "ran"),
    [
        ("skip", "The graph finished.", ["after"]),
        ("stop", "The thread stopped.", []),
        ("retry", "The thread paused again.", []),
    ],
)
def test_an_answer_is_carried_out_and_the_ending_is_shown(engine, visit, choice, ending, ran):
    graph = failing(engine)
    question, client = pause(engine, graph), visit(graph)
    answer(client, [question], choice)
    assert shows(client, ending)
    assert trail(graph) == ran


def test_a_slow_thread_holds_up_neither_the_page_nor_another_thread(engine, visit):
    release = threading.Event()

    def after(state, config):
        if config["configurable"]["thread_id"] == "slow":
            release.wait(100)
        return {"trail": ["after"]}

    graph = then(engine, after)
    questions, client = [pause(engine, graph, name) for name in ("slow", "quick")], visit(graph)
    try:
        answer(client, questions, "skip")
        assert shows(client, "1 running 1 finished")
    finally:
        release.set()
    assert shows(client, "2 finished")


def test_each_answer_keeps_its_own_outcome(engine, client):
    graph = failing(engine)
    first = pause(engine, graph)
    engine.answer(first.id, "retry")
    engine.resume(graph)
    second = engine.answer(engine.ledger.pending()[0].id, "skip")
    assert second.outcome is None
    engine.resume(graph)
    assert [engine.ledger.question(q.id).outcome for q in (first, second)] == ["paused", "finished"]
    assert "Retry as it is Paused again" in words(client.get("/"))


def test_a_later_failure_is_shown(engine, visit):
    graph = then(engine, Script(ValueError("no total in the report")))
    question, client = pause(engine, graph), visit(graph)
    answer(client, [question], "skip")
    assert shows(client, "The thread then failed: ValueError: no total in the report")


def test_an_answer_waits_while_the_checkpointer_fails(engine, visit):
    graph = failing(engine)
    question, client = pause(engine, graph), visit(graph)
    # Closing it in the middle of the worker's query would crash Python.
    with graph.checkpointer.lock:
        graph.checkpointer.conn.close()
    answer(client, [question], "skip")
    assert shows(client, "Resuming failed, and will be tried again")
    assert engine.ledger.question(question.id).status == "answered"


def test_another_graphs_answer_is_left_waiting(engine, visit):
    question, client = pause(engine, failing(engine)), visit(failing(engine))
    answer(client, [question], "skip")
    assert shows(client, "A worker could not resume it: its checkpoint is not in the checkpointer")
    assert engine.ledger.question(question.id).status == "answered"


def test_an_answer_waits_while_another_process_has_its_thread(engine, visit):
    graph = failing(engine)
    question, client = pause(engine, graph), visit(graph)
    leases = engine.ledger.store.leases
    assert leases.take(question.thread_id, "another process")
    answer(client, [question], "skip")
    assert shows(client, "It is carried out when your program or a worker resumes the thread.")
    leases.release(question.thread_id, "another process")
    assert shows(client, "The graph finished.")


def test_an_answer_from_elsewhere_is_carried_out_before_the_block_ends(engine):
    started, leaving = threading.Event(), threading.Event()

    def after(state):
        started.set()
        leaving.wait(100)
        return {"trail": ["after"]}

    graph = then(engine, after)
    engine.answer(pause(engine, graph).id, "skip")
    with serving(engine.ledger, graph=graph):
        assert started.wait(60)
        leaving.set()
    assert trail(graph) == ["after"]


def test_an_async_checkpointer_is_used_on_its_own_loop(engine, http):
    loops = []

    async def work(state):
        loops.append(asyncio.get_running_loop())
        if len(loops) == 1:
            raise denied()
        return {"trail": ["work"]}

    async def main():
        async with AsyncSqliteSaver.from_conn_string(":memory:") as saver:
            graph = two_steps(engine.node(work), saver)
            await graph.ainvoke({"trail": []}, on_thread())
            engine.answer(engine.ledger.pending()[0].id, "retry")
            with serving(engine.ledger, graph=graph) as link:
                await asyncio.to_thread(
                    eventually, lambda: "The graph finished." in http.get(link).text
                )
            return (await graph.aget_state(on_thread())).values["trail"]

    assert asyncio.run(main()) == ["work", "after"]
    assert loops[0] is loops[1]
