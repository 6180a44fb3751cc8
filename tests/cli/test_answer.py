import asyncio
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TypedDict

import pytest
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, StateGraph

from recovery_engine.testing import FaultyService, Reply
from tests.kit import Script, Trail, asked, denied, on_thread, sqlite_saver, two_steps

GRAPH = ("--graph", "shop:graph")


def trail(app, thread="t1"):
    return app.graph.get_state(on_thread(thread)).values["trail"]


def open_ids(engine):
    return [question.id for question in engine.ledger.pending()]


def test_pending_and_show(recovery, engine, pause):
    id = pause()
    [question] = engine.ledger.pending()
    assert recovery("pending", "--json").json == [question.to_dict()]
    assert f"{id}  work  (permanent)\n  access denied" in recovery("pending").out
    assert recovery("show", id[:6].upper(), "--json").json == question.to_dict()
    assert question.report in recovery("show", id).out
    incident = recovery("show", question.incident_id).out
    assert "[ERROR LOG]" in incident and "Traceback" in incident and f"answer {id}" in incident


@pytest.mark.parametrize("id", ["0000", "", "%", "_"])
def test_show_refuses_an_unknown_id(recovery, pause, id):
    pause()
    assert recovery("show", id).refused("No question or incident")


def test_an_ambiguous_id_lists_what_it_fits(recovery, pause):
    seen = {}
    while (id := pause(f"t{len(seen)}"))[0] not in seen:
        seen[id[0]] = id
    assert recovery("answer", id[0], "skip").refused("several", id, seen[id[0]])


def test_a_recorded_answer_waits_and_is_carried_out_later(recovery, engine, pause, app):
    id = pause()
    ran = recovery("answer", id, "b", "--value", '{"trail": ["mine"]}', "--note", "from the file")
    assert ran.status == 0 and f"recovery answer {id} --graph" in ran.out
    assert engine.ledger.question(id).answer.note == "from the file"
    assert "carried out: 1" in recovery("pending").out
    assert recovery("answer", id, "stop", *GRAPH).refused("already answered")
    assert recovery("answer", id).refused("already answered")
    assert "finished" in recovery("answer", id, *GRAPH).out
    assert trail(app) == ["mine", "after"]


def test_only_the_answered_thread_is_resumed(recovery, engine, pause, app):
    first, second = pause("t1"), pause("t2")
    engine.answer(second, "skip")
    assert recovery("answer", first, "C", *GRAPH).status == 0
    assert (trail(app, "t1"), trail(app, "t2")) == (["after"], [])


def test_a_stop_is_not_a_failure(recovery, pause, app):
    ran = recovery("answer", pause(), "stop", *GRAPH)
    assert ran.status == 0 and "stopped" in ran.out and trail(app) == []


def test_a_new_question_is_shown(recovery, engine, pause):
    ran = recovery("answer", pause(), "retry", *GRAPH)
    [again] = engine.ledger.pending()
    assert ran.status == 0 and again.report in ran.out
    assert f"recovery answer {again.id} CHOICE --graph shop:graph" in ran.out


def test_a_failure_downstream_is_reported(recovery, engine, app):
    builder = StateGraph(Trail).add_node("work", engine.node(Script(denied())))
    builder.add_node("after", Script(KeyError("price"))).add_edge(START, "work")
    app.graph = builder.add_edge("work", "after").compile(checkpointer=sqlite_saver())
    app.graph.invoke({"trail": []}, on_thread())
    assert recovery("answer", "skip", *GRAPH).refused("failed", "price")


def test_a_thread_that_runs_elsewhere_keeps_its_answer(recovery, engine, pause):
    id = pause()
    assert engine.ledger.store.leases.take("t1", "a worker")
    assert recovery("answer", id, "skip", *GRAPH).refused("another process", "kept")
    assert engine.ledger.question(id).status == "answered"


def test_bad_input_leaves_the_question_open(recovery, engine, pause, app):
    id = pause()
    app.other, app.forgetful = two_steps(Script({})), two_steps(Script({}), checkpointer=False)
    for words, cause in [
        (["Z"], "not an option"),
        (["B"], "needs a value"),
        (["B", "--value", "{'a': 1}"], "double quotes"),
        (["B", "--value", "NaN"], "NaN"),
        (["B", "--value", "[" * 5000], "must be JSON"),
        (["A", "--value", "[1]"], "JSON object"),
        (["C", "--value", "1"], "takes no value"),
        (["C", "--remember", "soon"], "length of time"),
        (["C", "--fingerprint", "v1"], "not both"),
        (["C", "--context", "{}"], "--graph"),
        (["C", *GRAPH, "--context", "{"], "--context"),
        (["C", *GRAPH, "--server", "somewhere"], "not both"),
        (["C", "--server", "somewhere"], "HTTP URL"),
        (["C", "--graph", "shop"], "module:attr"),
        (["C", "--graph", "no_such_shop:graph"], "no_such_shop"),
        (["C", "--graph", "shop:nothing"], "nothing"),
        (["C", "--graph", "shop:work"], "not a compiled graph"),
        (["C", "--graph", "shop:forgetful"], "checkpointer"),
        (["C", "--graph", "shop:other"], "does not belong"),
        ([], "stays open"),
    ]:
        assert recovery("answer", id, *words).refused(cause), cause
        assert open_ids(engine) == [id] and app.work.calls == 1, cause


@pytest.mark.parametrize(("words", "typed"), [(["partial"], b""), ([], b"b\n\n")])
def test_a_node_that_took_effect_needs_no_value(recovery, engine, app, words, typed):
    work = Script(TimeoutError("timed out"))
    app.graph = two_steps(engine.node(work, idempotent=False))
    app.graph.invoke({"trail": []}, on_thread())
    assert "finished" in recovery("answer", *words, *GRAPH, input=typed).out
    assert (trail(app), work.calls) == (["after"], 1)


def test_the_prompt_asks_again_until_the_answer_fits(recovery, pause, app):
    pause()
    ran = recovery("answer", *GRAPH, input=b'\nwhat\nb\n{oops\nB\n{"trail": ["typed"]}\r\n')
    assert (
        "ERROR ESCALATION" in ran.out and "not an option" in ran.out and "must be JSON" in ran.out
    )
    assert trail(app) == ["typed", "after"]


def test_among_several_questions_the_person_picks(recovery, engine, pause):
    first, second = pause("t1"), pause("t2")
    assert recovery("answer", "skip").refused("2 questions are open")
    assert recovery("answer", input=f"0\n{second[:8]}\nskip\n".encode()).status == 0
    assert open_ids(engine) == [first]


def test_an_incidents_id_stands_for_its_question(recovery, engine, pause):
    incident = engine.ledger.question(pause()).incident_id
    assert recovery("answer", incident, "skip").status == 0
    assert recovery("answer").refused("no open question")


def test_one_answer_goes_to_every_question_about_a_fault(recovery, engine, pause, app):
    fingerprint = engine.ledger.question(pause("t1")).fingerprint
    pause("t2")
    app.work.turns = (KeyError("price"),)
    other = pause("t3")
    assert recovery("answer", "--fingerprint", "zz", "C").refused("No open question")
    assert recovery("answer", "--fingerprint", "v", "C").refused("several")
    assert recovery("answer", "--fingerprint", fingerprint[3:11], "C", *GRAPH).status == 0
    assert trail(app, "t1") == trail(app, "t2") == ["after"]
    assert open_ids(engine) == [other]


def test_a_group_leaves_another_graphs_question_open(recovery, engine, pause, app):
    foreign = asked(two_steps(engine.node(app.work)).invoke({"trail": []}, on_thread("t2")))
    pause()
    ran = recovery("answer", "--fingerprint", foreign["fingerprint"], "skip", *GRAPH)
    assert ran.refused("'t2' does not belong")
    assert trail(app) == ["after"] and open_ids(engine) == [foreign["id"]]


def test_an_answer_is_remembered_listed_and_revoked(recovery, pause, app):
    id = pause()
    assert f"recovery revoke {id}" in recovery("answer", id, "skip", "--remember", "1h").out
    assert app.graph.invoke({"trail": []}, on_thread("t2")) == {"trail": ["after"]}
    [kept] = recovery("remembered", "--json").json
    assert (kept["answer"]["choice"], kept["uses"]) == ("skip", 1)
    assert recovery("remembered").out.splitlines()[1].split()[:3] == [id, "work", "skip"]
    assert recovery("revoke", id[:5]).status == 0
    assert recovery("revoke", id).refused("No remembered answer")
    assert pause("t3")


def test_a_repeat_of_an_unsafe_step_is_not_remembered(recovery, engine):
    graph = two_steps(engine.node(Script(denied()), idempotent=False))
    id = asked(graph.invoke({"trail": []}, on_thread(), durability="sync"))["id"]
    assert recovery("answer", id, "retry", "--remember", "1h").refused("not safe")
    assert open_ids(engine) == [id]


def test_the_context_reaches_the_step(recovery, engine, app):
    @dataclass
    class Context:
        user: str

    def work(state, runtime):
        if runtime.context.user == "guest":
            raise denied()
        return {"trail": [runtime.context.user]}

    builder = StateGraph(Trail, context_schema=Context).add_node("work", engine.node(work))
    app.graph = builder.add_edge(START, "work").compile(checkpointer=sqlite_saver())
    app.graph.invoke({"trail": []}, on_thread(), context=Context("guest"))
    recovery("answer", "retry", *GRAPH, "--context", '{"user": "admin"}')
    assert trail(app) == ["admin"]


def test_an_async_graph_comes_from_a_context_manager(recovery, engine, app, tmp_path):
    script = Script(denied(), {"trail": ["work"]})

    async def work(state):
        return script()

    @asynccontextmanager
    async def graph():
        async with AsyncSqliteSaver.from_conn_string(str(tmp_path / "graph.db")) as saver:
            yield two_steps(engine.node(work), saver)

    async def start():
        async with graph() as compiled:
            await compiled.ainvoke({"trail": []}, on_thread())

    app.graph = graph
    asyncio.run(start())
    assert "finished" in recovery("answer", "retry", *GRAPH).out
    assert script.calls == 2


@pytest.mark.parametrize(("status", "cause"), [(404, "does not belong"), (403, "Cannot read")])
def test_a_server_without_the_thread_leaves_the_question_open(
    recovery, engine, pause, status, cause
):
    id = pause()
    with FaultyService(Reply(status)) as server:
        assert recovery("answer", id, "skip", "--server", server.url).refused(cause)
    assert open_ids(engine) == [id]


def test_an_answer_to_a_thread_that_moved_on_is_not_used(recovery, engine, pause, app):
    id = pause()
    engine.answer(id, "retry")
    app.graph.update_state(on_thread(), {"trail": ["by hand"]}, as_node="work")
    assert recovery("answer", id, *GRAPH).refused("moved on")
    assert app.work.calls == 1


def test_a_batchs_question_has_its_own_options(recovery, engine, app):
    class Batch(TypedDict):
        numbers: list
        inverses: list

    node = engine.bulk_node(lambda number: 1 / number, items="numbers", into="inverses")
    builder = StateGraph(Batch).add_node("invert", node).add_edge(START, "invert")
    app.graph = builder.compile(checkpointer=sqlite_saver())
    app.graph.invoke({"numbers": [2, 0]}, on_thread())
    ran = recovery("answer", *GRAPH, input=b"R\nB\n")
    assert "PARTIAL SUCCESS" in ran.out and "[A/B/C]" in ran.out and "finished" in ran.out
    assert app.graph.get_state(on_thread()).values["inverses"] == [0.5]
