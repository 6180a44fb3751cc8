import asyncio

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, RetryPolicy, Send, interrupt

from recovery_engine import (
    AlreadyAnswered,
    Escalated,
    InvalidAnswer,
    Policy,
    Stopped,
    current_attempt,
)
from tests.kit import (
    SECRET,
    SECRET_URL,
    Script,
    Trail,
    adds,
    all_bytes,
    asked,
    busy,
    denied,
    history,
    on_thread,
    reply,
    sqlite_saver,
    two_steps,
)

WORKED = {"trail": ["work"]}


@pytest.mark.parametrize("durability", ["sync", "async", "exit"])
def test_nothing_runs_or_is_written_between_the_pause_and_the_answer(start, engine, durability):
    run = start(Script(busy(), denied(), WORKED), durability=durability)
    first, before = asked(run.output), engine.ledger.incidents()
    assert asked(run.run(None)) == asked(run.run(None)) == first
    assert (run.work.calls, engine.ledger.incidents()) == (2, before)
    assert [question.id for question in engine.ledger.pending()] == [first["id"]]
    assert run.run(reply(run.output, "retry"))["trail"] == ["work", "after"]
    [incident] = engine.ledger.incidents()
    assert (incident.step, incident.thread_id, incident.result) == ("work", "t1", "recovered")
    assert history(incident) == [
        ("retry", "failed"),
        ("escalate", "answered"),
        ("retry", "succeeded"),
    ]


@pytest.mark.parametrize(
    ("answer", "trail", "result"),
    [
        ("A", ["spare"], "recovered"),
        ({"choice": "A", "value": {"trail": ["changed"]}}, ["changed"], "recovered"),
        ("B", ["half"], "recovered"),
        ({"choice": "B", "value": {"trail": ["given"]}}, ["given"], "recovered"),
        ("C", ["skipped"], "skipped"),
    ],
)
@pytest.mark.parametrize("way", ["command", "ledger"])
def test_each_option_is_carried_out(start, engine, answer, trail, result, way):
    def work(state):
        if not state["trail"]:
            raise denied()
        return state

    options = {"alternatives": [adds("spare")], "partial": adds("half")}
    run = start(work, on_skip={"trail": ["skipped"]}, **options)
    if way == "command":
        run.run(reply(run.output, answer))
    else:
        engine.answer(asked(run.output)["id"], answer)
        assert [resumed.outcome for resumed in engine.resume(run.graph)] == ["finished"]
    assert (run.trail, engine.ledger.incidents()[0].result) == ([*trail, "after"], result)
    assert engine.ledger.pending() == engine.resume(run.graph) == []


def test_stop_is_final_until_a_new_input(start, engine):
    run = start(Script(denied(), WORKED))
    for input in (reply(run.output, "stop"), None, Command(resume="retry")):
        with pytest.raises(Stopped):
            run.run(input)
    assert (run.work.calls, run.trail) == (1, [])
    assert history(engine.ledger.incidents()[0]) == [("escalate", "answered")]
    assert run.run({"trail": []})["trail"] == ["work", "after"]


@pytest.mark.parametrize("bad", ["Z", "B", {"choice": "B", "value": "not an update"}, ["C"]])
@pytest.mark.parametrize("by_id", [True, False])
def test_a_bad_answer_is_refused_and_does_not_stick(start, engine, bad, by_id):
    run = start(Script(denied()))
    run.run(reply(run.output, bad) if by_id else Command(resume=bad))
    assert asked(run.output)["refused"] in asked(run.output)["report"]
    assert asked(run.run(None))["refused"] is None
    assert len(engine.ledger.pending()) == 1
    assert run.run(Command(resume="skip"))["trail"] == ["after"]


@pytest.mark.parametrize("durability", ["sync", "async", "exit"])
def test_an_answer_is_used_once_and_only_for_its_question(start, durability):
    run = start(Script(denied()), durability=durability)
    to_the_first = reply(run.output, "skip")
    run.run(Command(resume="retry"))
    for input in (None, None, to_the_first):
        assert asked(run.run(input))
    assert run.work.calls == 2


def test_a_bare_answer_to_the_nodes_own_interrupt_is_not_taken_for_ours(start):
    def work(state):
        interrupt("which plan?")
        raise denied()

    run = start(work)
    run.run(Command(resume="c"))
    assert asked(run.run(None))["type"] == "error_escalation"


def test_the_first_answer_wins_whichever_way_it_came(start, engine):
    run = start(Script(denied(), denied(), WORKED))
    first = asked(run.output)["id"]
    run.run(reply(run.output, "retry"))
    with pytest.raises(AlreadyAnswered, match="retry"):
        engine.answer(first, "stop")
    engine.answer(asked(run.output)["id"], "skip")
    assert run.run(reply(run.output, "retry"))["trail"] == ["after"]


def test_a_value_that_is_not_json_goes_by_command_and_not_through_the_ledger(start, engine):
    run = start(Script(denied()))
    answer = {"choice": "B", "value": {"trail": [b"bytes"]}}
    with pytest.raises(InvalidAnswer, match="must be JSON"):
        engine.answer(asked(run.output)["id"], answer)
    assert run.run(reply(run.output, answer))["trail"] == [b"bytes", "after"]


def test_a_new_input_supersedes_the_question(start, engine):
    run = start(Script(denied(), WORKED))
    id = asked(run.output)["id"]
    run.run({"trail": []})
    assert (engine.ledger.pending(), engine.ledger.incidents()[0].result) == ([], "superseded")
    with pytest.raises(InvalidAnswer, match="moved on"):
        engine.answer(id, "retry")


def test_update_state_supersedes_the_question(start, engine):
    run = start(Script(denied()))
    run.graph.update_state(on_thread(), {"trail": ["by hand"]}, as_node="work")
    assert engine.ledger.pending() == []


def test_a_new_input_in_another_process_supersedes_it_too(make_engine):
    saver, asker, other, watcher = sqlite_saver(), make_engine(), make_engine(), make_engine()
    two_steps(asker.node(Script(denied())), saver).invoke({"trail": []}, on_thread())
    two_steps(other.node(adds("work")), saver).invoke({"trail": []}, on_thread())
    other.close()
    assert watcher.ledger.pending() == []


def test_the_same_thread_id_on_another_checkpointer_supersedes_nothing(start, engine):
    start(Script(denied()))
    start(Script(WORKED))
    assert len(engine.ledger.pending()) == 1


def test_a_stop_closes_the_questions_of_the_other_branches(engine):
    builder = StateGraph(Trail).add_node("work", engine.node(Script(denied())))
    builder.add_conditional_edges(START, lambda state: [Send("work", {})] * 3)
    graph = builder.compile(checkpointer=sqlite_saver())
    graph.invoke({"trail": []}, on_thread())
    engine.answer(engine.ledger.pending()[1].id, "stop")
    assert [resumed.outcome for resumed in engine.resume(graph)] == ["stopped"]
    assert engine.ledger.pending() == []


def test_a_retry_policy_does_not_get_around_a_stop(engine):
    work, policy = Script(denied(), WORKED), RetryPolicy(retry_on=Exception, initial_interval=0.001)
    builder = StateGraph(Trail).add_node(
        "work", engine.node(work), retry_policy=policy._replace(jitter=False)
    )
    graph = builder.add_edge(START, "work").compile(checkpointer=sqlite_saver())
    with pytest.raises(Stopped):
        graph.invoke(reply(graph.invoke({"trail": []}, on_thread()), "D"), on_thread())
    assert work.calls == 1


def test_an_inner_step_lets_the_node_pause_even_with_ask(start, make_engine):
    ask, work = Script("skip"), Script(*[busy()] * 4, WORKED)
    engine = make_engine(ask=ask)
    run = start(engine.step(work, name="fetch"), engine=engine)
    assert (asked(run.output)["tried"], ask.calls) == ("retry x3 (in fetch)", 0)
    assert run.run(reply(run.output, "R"))["trail"] == ["work", "after"]
    assert {incident.thread_id for incident in engine.ledger.incidents()} == {"t1"}


def test_with_no_checkpointer_it_asks_or_raises(make_engine):
    def run(engine):
        return two_steps(engine.node(Script(denied())), checkpointer=False).invoke({"trail": []})

    assert run(make_engine(ask=Script("skip")))["trail"] == ["after"]
    with pytest.raises(Escalated):
        run(engine := make_engine())
    assert engine.ledger.pending() == []


def test_the_key_is_the_same_after_a_pause_and_differs_between_threads(start):
    keys = []

    def work(state):
        keys.append(current_attempt().idempotency_key)
        raise denied()

    run = start(work)
    run.run(reply(run.output, "retry"))
    run.run({"trail": []}, thread="t2")
    assert keys[0] == keys[1] != keys[2]


def test_the_hook_can_answer_the_question_that_it_is_told_of(start, make_engine):
    def on_event(event):
        if event["event"] == "escalate":
            engine.answer(event["question"]["id"], "skip")

    engine = make_engine(on_event=on_event)
    run = start(Script(denied()), engine=engine)
    engine.resume(run.graph)
    assert run.trail == ["after"]


@pytest.mark.parametrize("sync_node", [True, False])
def test_an_async_checkpointer_keeps_no_secret(engine, tmp_path, sync_node):
    work = Script(*[ConnectionError(f"lost {SECRET_URL}")] * 4, WORKED)

    async def awork(state):
        return work()

    async def main():
        async with AsyncSqliteSaver.from_conn_string(str(tmp_path / "graph.db")) as saver:
            graph = two_steps(engine.node(work if sync_node else awork), saver)
            await graph.ainvoke({"trail": []}, on_thread())
            engine.answer(engine.ledger.pending()[0].id, "retry", note=f"mended {SECRET_URL}")
            return await engine.aresume(graph)

    [resumed] = asyncio.run(main())
    assert resumed.output["trail"] == ["work", "after"]
    assert SECRET.encode() not in all_bytes(tmp_path)


def test_a_paused_thread_outlives_a_change_in_the_order_of_alternatives(engine):
    def cache(state):
        return {"trail": ["cache"]}

    def mirror(state):
        return {"trail": ["mirror"]}

    saver, work = InMemorySaver(), Script(denied())
    before = two_steps(engine.node(work, alternatives=[cache, mirror]), saver)
    output = before.invoke({"trail": []}, on_thread())
    after = two_steps(engine.node(work, alternatives=[mirror, cache]), saver)
    assert after.invoke(reply(output, "A"), on_thread())["trail"] == ["cache", "after"]


@pytest.mark.parametrize(("value", "why"), [({"trail": "text"}, "list"), ({"trial": []}, "trial")])
def test_a_recorded_value_that_does_not_fit_the_state_opens_the_question_again(
    start, engine, value, why
):
    run = start(Script(denied()))
    engine.answer(asked(run.output)["id"], "B", value)
    assert [resumed.outcome for resumed in engine.resume(run.graph)] == ["paused"]
    [question] = engine.ledger.pending()
    assert why in question.refused
    engine.answer(question.id, "B", {"trail": ["given"]})
    engine.resume(run.graph)
    assert run.trail == ["given", "after"]


def test_a_stop_holds_for_a_branch_that_is_answered_afterwards(engine):
    work = Script(denied(), denied(), WORKED)
    builder = StateGraph(Trail).add_node("work", engine.node(work))
    builder.add_conditional_edges(START, lambda state: [Send("work", {})] * 2)
    graph = builder.compile(checkpointer=sqlite_saver())
    first, second = graph.invoke({"trail": []}, on_thread())["__interrupt__"]
    for answers in ({first.id: "stop"}, {second.id: "retry"}):
        with pytest.raises(Stopped):
            graph.invoke(Command(resume=answers), on_thread())
    assert work.calls == 2


def test_no_automatic_answer_retries_before_a_stated_wait_is_over(start, engine, clock):
    policy = Policy(max_retries=0, default_answer="retry", answer_within=1)
    run = start(Script(busy(retry_after=3600)), policy=policy)
    clock.advance(3599)
    assert engine.services.store.questions.due() == []
    engine.answer(asked(run.output)["id"], "retry", remember="1h")
    assert asked(run.run({"trail": []}, thread="t2"))
    assert run.work.calls == 2


@pytest.mark.parametrize("way", ["command", "ledger"])
def test_a_retry_beside_a_stop_runs_nothing(engine, way):
    work = Script(denied(), denied(), WORKED)
    builder = StateGraph(Trail).add_node("work", engine.node(work))
    builder.add_conditional_edges(START, lambda state: [Send("work", {})] * 2)
    graph, config = (
        builder.compile(checkpointer=sqlite_saver()),
        on_thread() | {"max_concurrency": 1},
    )
    first, second = graph.invoke({"trail": []}, config)["__interrupt__"]
    if way == "command":
        with pytest.raises(Stopped):
            graph.invoke(Command(resume={first.id: "retry", second.id: "stop"}), config)
    else:
        engine.answer(first.value["id"], "retry")
        engine.answer(second.value["id"], "stop")
        assert [resumed.outcome for resumed in engine.resume(graph)] == ["stopped"]
    assert (work.calls, engine.ledger.pending()) == (2, [])


@pytest.mark.parametrize(
    ("answer", "outcome", "calls"), [("D", "stopped", 1), ("R", "finished", 2)]
)
@pytest.mark.parametrize("is_async", [False, True])
def test_a_subgraph_that_saves_nothing_leaves_the_pause_to_its_node(
    engine, answer, outcome, calls, is_async
):
    work = Script(denied(), WORKED)
    inner = two_steps(engine.node(work), checkpointer=False)
    graph = two_steps(engine.node(inner), InMemorySaver())
    engine.answer(asked(graph.invoke({"trail": []}, on_thread()))["id"], answer)
    [resumed] = asyncio.run(engine.aresume(graph)) if is_async else engine.resume(graph)
    assert (resumed.outcome, work.calls) == (outcome, calls)
