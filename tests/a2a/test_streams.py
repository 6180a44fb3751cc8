"""Streams, cancellation and the SDK's own client, over real connections."""

import asyncio
import sqlite3
import threading

import httpx
import httpx_sse
import pytest
from a2a import types
from a2a.client import A2ACardResolver, ClientConfig, ClientFactory
from a2a.helpers import get_data_parts, new_text_message
from langgraph.config import get_stream_writer
from langgraph.types import interrupt

from recovery_engine import Failure
from tests.a2a.wire import (
    HTTP,
    chat,
    crash,
    echo,
    frames,
    get,
    leaks,
    message,
    post,
    reply_of,
    rpc,
    says,
    send,
    start,
    state_of,
)
from tests.kit import Script, denied, eventually


class Gate:
    """An async node that waits until it is opened."""

    def __init__(self):
        self.entered, self.opened, self.left = (threading.Event() for _ in range(3))

    async def __call__(self, state):
        self.entered.set()
        try:
            while not self.opened.is_set():
                await asyncio.sleep(0.01)
        finally:
            self.left.set()
        return says("through")


def streaming(url, said):
    return frames(url, rpc("SendStreamingMessage", message=message(said)))


def states_in(frames):
    changes = [frame["result"].get("statusUpdate") for frame in frames]
    return [state_of(change) for change in changes if change]


def test_progress_arrives_while_the_run_goes_on_and_holds_no_error_text(engine, serve):
    def announce(state):
        get_stream_writer()({"debug": str(crash())})
        get_stream_writer()({"progress": "halfway"})

    flaky, gate = Script(Failure(str(crash()), category="transient"), {}), Gate()
    stream, early = streaming(serve(chat(engine.node(flaky), announce, gate)), "hi"), []
    while "halfway" not in str(early):
        early.append(next(stream))
    gate.opened.set()
    late = list(stream)
    assert "task" in early[0]["result"] and "Retrying a step." in str(early)
    assert set(states_in(early + late[:-1])) == {"working"}
    assert late[-2]["result"]["artifactUpdate"]["artifact"]["parts"] == [{"text": "through"}]
    assert states_in(late[-1:]) == ["completed"] and not leaks(early + late)


@pytest.mark.parametrize(("error", "state"), [(crash, "failed"), (denied, "input-required")])
def test_an_old_stream_has_one_final_frame(engine, serve, error, state):
    node = Script(error()) if error is crash else engine.node(Script(error()))
    said = {"messageId": "m", "role": "user", "parts": [{"kind": "text", "text": "hi"}]}
    stream = frames(serve(chat(echo, node)), rpc("message/stream", message=said))
    results = [frame["result"] for frame in stream]
    assert [r["status"]["state"] for r in results if r.get("final")] == [state]
    assert results[-1]["final"] and not leaks(results)


def test_a_run_outlives_its_caller(serve):
    url = serve(chat(gate := Gate()))
    stream = streaming(url, "hi")
    task = next(stream)["result"]["task"]
    stream.close()
    assert post(url, rpc("SendMessage", message=message("x", taskId=task["id"]))).json()["error"]
    gate.opened.set()
    assert eventually(lambda: reply_of(get(url, task))) == "through"


def test_a_cancel_stops_the_run_and_ends_its_stream(serve):
    after = Script(says("never"))
    url = serve(chat(gate := Gate(), after))
    stream = streaming(url, "hi")
    task = next(stream)["result"]["task"]
    assert gate.entered.wait(30)
    assert state_of(post(url, rpc("CancelTask", id=task["id"])).json()["result"]) == "canceled"
    assert [state for state in states_in(stream) if state != "working"] == ["canceled"]
    assert gate.left.wait(30)
    assert (state_of(get(url, task)), after.calls) == ("canceled", 0)


def test_a_cancel_on_another_server_holds(serve):
    graph = chat(gate := Gate())
    here, there = serve(graph), serve(graph)
    task = start(here, "hi")
    assert gate.entered.wait(30)
    post(there, rpc("CancelTask", id=task["id"]))
    gate.opened.set()
    # The next task of the context runs only once the canceled run has let go of the thread.
    send(here, "next", contextId=task["contextId"])
    assert (state_of(get(here, task)), reply_of(get(here, task))) == ("canceled", "")


def test_another_server_leaves_alone_a_task_that_runs_or_waits_its_turn(
    make_engine, location, serve
):
    graph, engine = chat(gate := Gate()), make_engine(ledger=location)
    here, there = serve(graph, engine=engine), serve(graph, engine=engine)
    running = start(here, "hi")
    assert gate.entered.wait(30)
    waiting = start(here, "next", contextId=running["contextId"])
    assert [state_of(get(there, task)) for task in (running, waiting)] == ["working", "submitted"]
    gate.opened.set()
    assert eventually(lambda: reply_of(get(there, waiting))) == "through"


def test_a_cancel_on_another_server_stops_a_node_that_reports_nothing(serve, monkeypatch):
    monkeypatch.setattr("recovery_engine.a2a.run._LOOK_FOR_A_CANCEL_EVERY", 0.01)
    graph = chat(gate := Gate())
    task = start(serve(graph), "hi")
    assert gate.entered.wait(30)
    post(serve(graph), rpc("CancelTask", id=task["id"]))
    assert gate.left.wait(30)


def test_subscribers_follow_a_task_past_its_question(serve):
    url = serve(chat(lambda state: says(interrupt("which?"))))
    task = send(url, "hi")
    streams = [frames(url, rpc("SubscribeToTask", id=task["id"])) for _ in range(2)]
    assert {state_of(next(stream)["result"]["task"]) for stream in streams} == {"input_required"}
    send(url, "blue", taskId=task["id"])
    first, second = map(list, streams)
    assert first == second and states_in(first)[0] == "working"
    assert states_in(first)[-1] == "completed"
    assert post(url, rpc("SubscribeToTask", id=task["id"])).json()["error"]["code"] == -32004


def test_a_task_database_that_breaks_in_mid_stream_gives_a_last_frame(serve, tmp_path):
    stream = streaming(serve(chat(gate := Gate())), "hi")
    next(stream)
    assert gate.entered.wait(30)
    with sqlite3.connect(tmp_path / "ledger.tasks.db", timeout=30) as database:
        database.execute("ALTER TABLE recovery_a2a_tasks DROP COLUMN body")
    gate.opened.set()
    last = list(stream)[-1]
    assert last["error"]["code"] == -32603 and "recovery_a2a" not in str(last)


@pytest.mark.parametrize("version", ["1.0", "0.3"])
@pytest.mark.parametrize("streams", [True, False])
def test_the_sdks_client_gets_results_failures_and_questions(serve, version, streams):
    def work(state):
        if state["messages"][-1].text == "crash":
            raise crash()
        return says(interrupt("which?"))

    url = serve(chat(work))

    async def talk():
        async with httpx.AsyncClient(trust_env=False, timeout=60) as http:
            card = await A2ACardResolver(http, url).get_agent_card()
            del card.supported_interfaces[version == "1.0"]
            client = ClientFactory(ClientConfig(streaming=streams, httpx_client=http)).create(card)

            async def say(text, task_id=None):
                said = new_text_message(text, role=types.Role.ROLE_USER, task_id=task_id)
                request = types.SendMessageRequest(message=said)
                events = [event async for event in client.send_message(request)]
                return await client.get_task(types.GetTaskRequest(id=events[0].task.id))

            done = await say("blue", (await say("hi")).id)
            canceled = await client.cancel_task(types.CancelTaskRequest(id=(await say("hi")).id))
            return done, canceled, await say("crash")

    done, canceled, failed = asyncio.run(talk())
    assert done.artifacts[0].parts[0].text == "blue"
    assert canceled.status.state == types.TaskState.TASK_STATE_CANCELED
    assert failed.status.state == types.TaskState.TASK_STATE_FAILED and not leaks(failed)
    assert get_data_parts(failed.status.message.parts)[0]["code"] == "INTERNAL_ERROR"


def test_a_stream_that_is_refused_says_why_in_the_form_that_its_version_reads(serve):
    url = serve(chat(echo))
    ended = send(url, "hi")["id"]
    said = {"messageId": "m", "role": "user", "parts": [{"kind": "text", "text": "hi"}]}
    for request, code in [
        (rpc("tasks/resubscribe", id="absent"), -32001),
        (rpc("tasks/resubscribe", id=ended), -32004),
        (rpc("message/stream", message=said | {"taskId": "absent"}), -32001),
        (rpc("message/stream", message=said | {"taskId": ended}), -32004),
        (rpc("message/stream"), -32602),
    ]:
        # The SDK's 0.3 releases read with this library, which refuses any other content type.
        with httpx_sse.connect_sse(HTTP, "POST", f"{url}/a2a", json=request) as stream:
            [frame] = [event.json() for event in stream.iter_sse()]
        assert (frame["id"], frame["error"]["code"]) == (7, code)
    assert post(url, rpc("SubscribeToTask", id=ended)).json()["error"]["code"] == -32004
