"""What becomes of a task, through `dispatch`."""

import asyncio
import json

import pytest
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import interrupt
from pydantic import BaseModel

from recovery_engine import Failure
from recovery_engine.a2a import create_app, dispatch
from tests.a2a.wire import (
    call,
    chat,
    crash,
    data_of,
    echo,
    leaks,
    message,
    reply_of,
    rpc,
    says,
    state_of,
    tell,
)
from tests.kit import SECRET, Script, busy, denied, on_thread, sqlite_saver

SUPPLIED = {"choice": "B", "value": {"messages": [{"role": "ai", "content": "x"}]}}


@pytest.fixture
def app_of(engine):
    return lambda *nodes, **options: create_app(
        chat(*nodes, **options), engine=engine, trust_callers=True
    )


def ask_twice(state):
    return says(f"{interrupt('which colour?')} and {interrupt({'sizes': [1, 2]})}")


@pytest.mark.parametrize("checkpointer", [None, False])
def test_a_crash_is_a_failed_task_whose_correlation_id_finds_the_incident(
    engine, app_of, caplog, checkpointer
):
    task = tell(app_of(echo, Script(crash()), checkpointer=checkpointer), "hi")
    error = data_of(task)
    assert (state_of(task), reply_of(task), error["code"]) == ("failed", "", "INTERNAL_ERROR")
    assert not leaks(task)
    [incident] = engine.ledger.incidents(correlation_id=error["correlation_id"])
    assert (incident.step, incident.result) == ("step1", "unresolved")
    assert "RuntimeError" in incident.traceback and SECRET not in caplog.text


def test_an_error_that_is_no_exception_fails_its_task_too(app_of):
    async def work(state):
        raise BaseExceptionGroup("a client's tasks", [asyncio.CancelledError(), crash()])

    task = tell(app_of(work), "hi")
    assert (state_of(task), leaks(task)) == ("failed", [])


def test_files_reach_the_graph_as_content_blocks(app_of):
    files = [{"raw": "aGk=", "mediaType": "image/png"}, {"url": "s3://b/k", "filename": "a.pdf"}]
    tell(app_of(work := Script({})), "", parts=[{"text": "look"}, *files])
    text, image, file = work.inputs[0]["messages"][0].content_blocks
    assert text == {"type": "text", "text": "look"}
    assert image == {"type": "image", "mime_type": "image/png", "base64": "aGk="}
    assert (file["type"], file["url"], file["extras"]) == (
        "file",
        "s3://b/k",
        {"filename": "a.pdf"},
    )


def test_a_users_own_code_and_hint_stay_at_home(app_of):
    own = Failure("x", category="transient", code="stock_levels", hint="SELECT", retry_after=4)
    task = tell(app_of(Script(own)), "hi")
    assert not leaks(task)
    assert (data_of(task)["code"], data_of(task)["retry_after"]) == ("SERVICE_UNAVAILABLE", 4)


def test_a_question_that_cannot_be_sent_fails_its_task(app_of):
    assert state_of(tell(app_of(lambda state: interrupt({"raw": b"\xff"})), "hi")) == "failed"


def test_a_crash_after_an_unsafe_step_is_not_offered_for_a_retry(engine, app_of):
    task = tell(app_of(engine.node(echo, idempotent=False), Script(busy())), "hi")
    assert data_of(task)["details"] == {"retryable": False, "may_have_acted": True}


def test_without_a_checkpointer_a_question_is_a_failure(engine, app_of):
    task = tell(app_of(engine.node(Script(busy(retry_after=7))), checkpointer=False), "hi")
    error = data_of(task)
    assert (state_of(task), error["category"], error["retry_after"]) == ("failed", "transient", 7)
    assert len(engine.ledger.incidents(correlation_id=error["correlation_id"])) == 1
    assert data_of(tell(app_of(ask_twice, checkpointer=False), "hi"))["category"] == "configuration"


def test_an_escalation_gives_its_options_and_nothing_of_the_error(engine, app_of):
    def read_stock_levels(state):
        return says("cached")

    error = Failure(str(crash()), category="permanent")
    app = app_of(engine.node(Script(error), name="stock_levels", alternatives=[read_stock_levels]))
    task = tell(app, "hi")
    asked = data_of(task)
    assert state_of(task) == "input_required" and not leaks(task)
    assert [option["key"] for option in asked["options"]] == list("ABCDR")
    assert engine.ledger.incidents(correlation_id=asked["correlation_id"])
    for bad in ("perhaps", "", "B", {"choice": "skip", "value": 1}):
        again = tell(app, bad, taskId=task["id"])
        assert state_of(again) == "input_required" and data_of(again)["refused"]
        assert not leaks(again) and len(engine.ledger.pending()) == 1
    done = tell(app, " a ", taskId=task["id"])
    assert (state_of(done), reply_of(done), engine.ledger.pending()) == ("completed", "cached", [])
    assert tell(app, "again", taskId=task["id"])["error"]["code"] == -32004


@pytest.mark.parametrize(
    ("answer", "state", "reply"),
    [
        ("stop", "canceled", ""),
        ("skip", "completed", ""),
        (SUPPLIED, "completed", "x"),
        (json.dumps(SUPPLIED), "completed", "x"),
    ],
)
def test_an_answer_decides_the_end(engine, app_of, answer, state, reply):
    work = Script(denied(), says("never"))
    app = app_of(engine.node(work))
    task = tell(app, answer, taskId=tell(app, "hi")["id"])
    assert (state_of(task), reply_of(task), work.calls) == (state, reply, 1)


def test_a_batch_asks_without_naming_its_items(engine):
    class Batch(MessagesState):
        done: list

    def fetch(item):
        raise Failure(str(crash()), category="permanent")

    node = engine.bulk_node(fetch, items="messages", into="done")
    graph = StateGraph(Batch).add_node("all", node).add_edge(START, "all")
    app = create_app(graph.compile(checkpointer=sqlite_saver()), engine=engine)
    task = tell(app, "hi")
    assert [o["action"] for o in data_of(task)["options"]] == ["retry", "continue", "cancel"]
    assert not leaks(task)
    assert state_of(tell(app, "cancel", taskId=task["id"])) == "canceled"


@pytest.mark.parametrize(
    ("first", "resumed_elsewhere", "then", "state"),
    [
        ("retry", False, "answered", "completed"),
        ("retry", True, "read", "completed"),
        ("stop", False, "read", "canceled"),
        ("stop", True, "answered", "canceled"),
    ],
)
def test_an_answer_through_the_ledger_wins(engine, resumed_elsewhere, then, first, state):
    work = Script(denied(), says("done"))
    graph = chat(engine.node(work))
    app = create_app(graph, engine=engine)
    id = tell(app, "hi")["id"]
    engine.answer(engine.ledger.pending()[0].id, first)
    if resumed_elsewhere:
        engine.resume(graph)
    if then == "read":
        task = call(app, "SubscribeToTask", id=id).get("task") or call(app, "GetTask", id=id)
    else:
        task = tell(app, "skip", taskId=id)
    assert state_of(task) == state
    assert (reply_of(task), work.calls) == (("done", 2) if first == "retry" else ("", 1))


def test_a_ledgers_answer_that_is_refused_costs_the_caller_nothing(engine, app_of):
    app = app_of(engine.node(Script(denied(), says("done"))))
    id, [question] = tell(app, "hi")["id"], engine.ledger.pending()
    engine.answer(question.id, "partial", {"stock_levels": 1})
    task = call(app, "GetTask", id=id)
    assert (state_of(task), data_of(task)["refused"], leaks(task)) == ("input_required", True, [])
    engine.answer(question.id, "partial", {"stock_levels": 2})
    assert reply_of(tell(app, "retry", taskId=id)) == "done"


def test_a_nodes_own_questions_pass_as_they_are_and_make_the_history(app_of):
    app = app_of(ask_twice)
    task = tell(app, "hi")
    assert task["status"]["message"]["parts"] == [{"text": "which colour?"}]
    assert tell(app, "red", taskId=task["id"], contextId="other")["error"]["code"] == -32602
    assert data_of(tell(app, "red", taskId=task["id"])) == {"sizes": [1, 2]}
    done = tell(app, {"size": 2}, taskId=task["id"])
    assert reply_of(done) == "red and {'size': 2}"
    assert [m["role"][5] for m in done["history"]] == list("UAUAU")
    assert call(app, "GetTask", id=task["id"], historyLength=2)["history"] == done["history"][-2:]
    assert "history" not in call(app, "GetTask", id=task["id"], historyLength=0)


def test_an_answer_that_does_not_fit_its_schema_leaves_the_question_open(app_of):
    class Size(BaseModel):
        size: int

    app = app_of(lambda state: says(str(interrupt("size?", response_schema=Size))))
    id = tell(app, "hi")["id"]
    assert state_of(tell(app, "large", taskId=id)) == "input_required"
    assert "3" in reply_of(tell(app, {"size": 3}, taskId=id))


@pytest.mark.parametrize("answers", [("retry", "skip"), ("skip", "retry")])
def test_parallel_questions_are_put_one_at_a_time(engine, answers):
    builder = StateGraph(MessagesState)
    works = {name: Script(denied(), says(name)) for name in "ab"}
    for name, work in works.items():
        builder.add_node(name, engine.node(work)).add_edge(START, name)
    app = create_app(
        builder.compile(checkpointer=sqlite_saver()), engine=engine, trust_callers=True
    )
    id = tell(app, "hi")["id"]
    states = [state_of(tell(app, answer, taskId=id)) for answer in answers]
    assert states == ["input_required", "completed"]
    assert sorted(work.calls for work in works.values()) == [1, 2]


def test_any_message_continues_from_a_breakpoint(app_of):
    app = app_of(echo, interrupt_before=["step0"])
    task = tell(app, "hi")
    assert state_of(task) == "input_required"
    assert reply_of(tell(app, "go on", taskId=task["id"])) == "echo hi"


def test_a_context_is_a_conversation_and_a_new_task_replaces_a_paused_one(engine, app_of):
    work = Script(says("one"), denied(), {})
    app = app_of(engine.node(work))
    context = tell(app, "a")["contextId"]
    paused = tell(app, "b", contextId=context)
    silent = tell(app, "c", contextId=context)
    assert [m.text for m in work.inputs[-1]["messages"]] == ["a", "one", "b", "c"]
    assert (state_of(silent), reply_of(silent)) == ("completed", "")
    assert state_of(call(app, "GetTask", id=paused["id"])) == "canceled"
    assert engine.ledger.pending() == []


def test_a_caller_cannot_name_a_thread_that_the_host_made(engine):
    graph = chat(echo)
    graph.invoke({"messages": ["private"]}, on_thread("t1"))
    assert tell(create_app(graph, engine=engine), "hi", contextId="t1")["error"]["code"] == -32602


def test_cancelling_a_question_closes_it_in_the_ledger(engine, app_of):
    app = app_of(engine.node(Script(denied())))
    id = tell(app, "hi")["id"]
    assert state_of(call(app, "CancelTask", id=id)) == "canceled"
    assert engine.ledger.pending() == []
    assert call(app, "CancelTask", id=id)["error"]["code"] == -32002


def test_copies_of_a_message_run_once_also_at_the_same_time_and_on_another_server(engine):
    work = Script(denied(), says("done"))
    graph = chat(engine.node(work))
    apps = [create_app(graph, engine=engine) for _ in range(2)]

    async def all_at_once(said):
        copies = [dispatch(app, rpc("SendMessage", message=said)) for app in apps * 4]
        tasks = [response["result"]["task"] for response in await asyncio.gather(*copies)]
        [same] = {(task["id"], state_of(task)) for task in tasks}
        return same

    id, state = asyncio.run(all_at_once(message("hi")))
    assert (state, work.calls) == ("input_required", 1)
    assert asyncio.run(all_at_once(message("retry", taskId=id))) == (id, "completed")
    assert work.calls == 2


def test_tasks_of_one_context_take_turns(app_of):
    async def count(state):
        await asyncio.sleep(0.02)
        return says(str(len(state["messages"])))

    async def three(app):
        requests = [rpc("SendMessage", message=message("x", contextId="c")) for _ in range(3)]
        return await asyncio.gather(*(dispatch(app, request) for request in requests))

    responses = asyncio.run(three(app_of(count)))
    assert sorted(reply_of(r["result"]["task"]) for r in responses) == ["1", "3", "5"]


@pytest.mark.parametrize("saver_is_async", [False, True])
def test_a_checkpointer_serves_a_node_of_the_other_kind(engine, tmp_path, saver_is_async):
    work = Script(denied(), says("done"))

    async def awork(state):
        return work(state)

    async def run():
        async with AsyncSqliteSaver.from_conn_string(str(tmp_path / "graph.db")) as saver:
            node = engine.node(work if saver_is_async else awork)
            graph = chat(node, checkpointer=saver if saver_is_async else sqlite_saver())
            app = create_app(graph, engine=engine)
            asked = await dispatch(app, rpc("SendMessage", message=message("hi")))
            answer = message("retry", taskId=asked["result"]["task"]["id"])
            return await dispatch(app, rpc("SendStreamingMessage", message=answer))

    assert reply_of(asyncio.run(run())["result"]["task"]) == "done"


def test_an_answer_to_a_thread_that_a_restart_lost_fails_the_task(app_of):
    id = tell(app_of(ask_twice), "hi")["id"]
    assert state_of(tell(app_of(ask_twice), "red", taskId=id)) == "failed"


def test_tasks_are_listed_in_pages_and_only_to_those_who_may_see_them(engine):
    graph = chat(echo)
    public, private = (create_app(graph, engine=engine, token=t) for t in (None, "t0ken"))
    ids = [tell(public, "hi", contextId=context)["id"] for context in "aab"]
    assert call(public, "ListTasks") == {
        "tasks": [],
        "nextPageToken": "",
        "pageSize": 50,
        "totalSize": 0,
    }
    assert [t["id"] for t in call(public, "ListTasks", contextId="a")["tasks"]] == ids[1::-1]
    first = call(private, "ListTasks", pageSize=2)
    last = call(private, "ListTasks", pageToken=first["nextPageToken"], includeArtifacts=True)
    assert [t["id"] for t in first["tasks"] + last["tasks"]] == ids[::-1]
    assert (first["totalSize"], last["nextPageToken"]) == (3, "")
    assert "artifacts" not in json.dumps(first) and reply_of(last["tasks"][0]) == "echo hi"
    assert not call(private, "ListTasks", status="TASK_STATE_FAILED")["tasks"]
    assert not call(private, "ListTasks", statusTimestampAfter="9999-01-01T00:00:00Z")["tasks"]
    other = create_app(graph, engine=engine, name="other")
    assert call(other, "GetTask", id=ids[0])["error"]["code"] == -32001


@pytest.mark.slow
def test_tasks_are_kept_in_a_postgresql_ledgers_database(make_engine, postgres_url):
    engine, saver = make_engine(ledger=postgres_url), sqlite_saver()
    graph = chat(engine.node(Script(denied(), says("done"))), checkpointer=saver)
    before, after = (create_app(graph, engine=engine, token="t0ken") for _ in range(2))
    ids = [tell(before, "a\0b", messageId=id)["id"] for id in ("m1", "m2", "m1")]
    assert ids[0] == ids[2] and reply_of(tell(after, "retry", taskId=ids[0])) == "done"
    token = call(after, "ListTasks", pageSize=1)["nextPageToken"]
    assert [task["id"] for task in call(after, "ListTasks", pageToken=token)["tasks"]] == [ids[1]]
    for app in (before, after):
        asyncio.run(app.state.tasks.close())
