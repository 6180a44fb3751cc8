"""Guarded graphs on a real `langgraph dev`."""

import asyncio
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from itertools import product
from pathlib import Path

import httpx
import pytest
from langgraph_sdk import get_sync_client

from recovery_engine import Ledger
from recovery_engine.core.lease import Busy
from recovery_engine.worker.server import ServerGraph
from tests.fleet.agent import command, exit_code, in_process
from tests.kit import eventually
from tests.ledger.entries import pause

pytestmark = pytest.mark.slow

_HERE = Path(__file__).parent
_CONTROL = "os.rmdir"
_OFFLINE = {
    "LANGGRAPH_CLI_NO_ANALYTICS": "1",
    "LANGGRAPH_NO_VERSION_CHECK": "true",
    "LANGSMITH_TRACING": "false",
    "NO_PROXY": "127.0.0.1",
    "no_proxy": "127.0.0.1",
}


class Server:
    def __init__(self, folder, url):
        self.folder, self.url = folder, url
        self.client = get_sync_client(url=url, api_key=None)
        self.ledger = Ledger(folder / "ledger.db")

    def is_up(self):
        with suppress(httpx.HTTPError):
            return httpx.get(f"{self.url}/ok", trust_env=False).is_success

    def pause(self, graph):
        thread = self.client.threads.create()["thread_id"]
        output = self.client.runs.wait(thread, graph, input={"trail": []}, context={"word": graph})
        return output["__interrupt__"][0]["value"]

    def paused(self, question):
        return self.ledger.store.questions.find(id=question["id"])[0]

    def trail(self, question):
        return self.client.threads.get_state(question["thread_id"])["values"]["trail"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    places = f"{_HERE.parents[1] / '.venv-server/bin'}{os.pathsep}{os.environ['PATH']}"
    if (program := shutil.which("langgraph", path=places)) is None:
        pytest.skip("LangGraph's server is not installed (make .venv-server/done)")
    folder = tmp_path_factory.mktemp("server")
    shutil.copy(_HERE / "served.py", folder)
    names = "sync", "async", "outage", "blocking", "typed", "untyped"
    graphs = {name: f"./served.py:{name}_graph" for name in names}
    (folder / "langgraph.json").write_text(json.dumps({"dependencies": ["."], "graphs": graphs}))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    words = [program, "dev", "--no-browser", "--no-reload", "--host", "127.0.0.1", "--port", port]
    environment = os.environ | _OFFLINE
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(
            [*words, "--n-jobs-per-worker", "8"],
            cwd=folder,
            env=environment,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    server = Server(folder, f"http://127.0.0.1:{port}")
    try:
        eventually(lambda: process.poll() is not None or server.is_up(), patience=100)
        assert process.poll() is None, (folder / "log").read_text()
        with closing(server.ledger), server.client:
            yield server
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    assert set(re.findall(r"Blocking call to ([\w.]+)", (folder / "log").read_text())) <= {_CONTROL}


def test_the_server_does_catch_a_blocking_call(server):
    with pytest.raises(Exception, match="BlockingError"):
        server.client.runs.wait(None, "blocking", input={"trail": []})


def test_the_worker_resumes_threads_there_with_their_context(server, make_engine):
    with ThreadPoolExecutor() as pool:
        one, two, stopped, moved = pool.map(server.pause, ["sync", "async", "async", "sync"])
    assert one["reason"] == two["reason"] == "retries_exhausted"
    _, foreign = pause(make_engine(ledger=server.ledger.name))
    for id in (one["id"], two["id"], foreign):
        server.ledger.answer(id, "retry")
    server.ledger.answer(stopped["id"], "stop", note="not today")
    server.client.threads.update_state(moved["thread_id"], {"trail": ["by hand"]}, as_node="after")
    words = "worker", "--server", server.url, "--ledger", "ledger.db", "--once"
    assert exit_code(in_process(command, server.folder, *words)) == 0
    assert (server.trail(one), server.trail(two)) == (["sync", "after"], ["async", "after"])
    assert "stopped at step 'work': not today" in (server.folder / "output").read_text()
    ids = one["id"], stopped["id"], moved["id"], foreign
    statuses = [server.ledger.question(id).status for id in ids]
    assert statuses == ["carried_out", "carried_out", "superseded", "answered"]

    async def steered():
        async with ServerGraph(server.url) as target:
            paused = map(server.paused, (one, moved))
            at = [(p.question.thread_id, p.origin.checkpoint_id) for p in paused]
            return [await target.steerings_since(*where) for where in at]

    assert asyncio.run(steered()) == [[], ["update"]]


def test_the_answer_command_resumes_a_thread_there(server):
    question = server.pause("async")
    words = "answer", question["id"], "R", "--server", server.url, "--ledger", "ledger.db"
    assert exit_code(in_process(command, server.folder, *words)) == 0
    assert server.trail(question) == ["async", "after"]


def test_a_resume_has_the_configurable_and_context_of_its_run(server, make_engine):
    values = {"word": "", "limit": 0, "dry_run": True, "verbose": False, "note": None}
    values |= {"user_id": "u7", "checkpoint_every": 0, "x-mode": "quick"}
    ways = {
        "nothing": {},
        "configurable": {"config": {"configurable": values}},
        "context": {"context": values},
    }
    others = {"word": "other", "limit": None, "verbose": True}
    of_assistants = [{}, {"config": {"configurable": others}}, {"context": others}]
    client = server.client

    def pause(case):
        graph, way, of_assistant = case
        assistant = client.assistants.create(graph, **of_assistant)["assistant_id"]
        thread = client.threads.create()["thread_id"]
        output = client.runs.wait(thread, assistant, input={"trail": []}, **ways[way])
        return output["__interrupt__"][0]["value"]

    cases = list(product(["typed", "untyped"], ways, of_assistants))
    with ThreadPoolExecutor(8) as pool:
        asked = list(pool.map(pause, cases))
    for question in asked:
        server.ledger.answer(question["id"], "retry")
    make_engine(ledger=server.ledger.name).worker(server.url, concurrency=8).run_once()
    for case, question in zip(cases, asked, strict=True):
        first, resumed = server.trail(question)
        assert resumed == first, case
        if case[1] == "configurable":
            assert resumed["configurable"] == values


def test_a_bare_answer_is_refused_or_used_once(server):
    def converse(graph):
        question = server.pause(graph)

        def say(answer):
            return server.client.runs.wait(question["thread_id"], graph, command={"resume": answer})

        [again] = say("maybe")["__interrupt__"]
        assert "not an option" in again["value"]["refused"]
        return say("skip"), server.ledger.question(question["id"]).answer.choice

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(converse, ["sync", "async"])) == [({"trail": ["after"]}, "skip")] * 2


def test_a_thread_that_another_run_takes_first_is_busy(server):
    question = server.pause("async")
    thread = question["thread_id"]
    waiting = server.client.runs.create(thread, "async", input={"trail": []}, after_seconds=3600)

    async def run():
        async with ServerGraph(server.url) as target:
            stored = server.ledger.store.runs.get(server.paused(question).origin.run_id)
            await target.run(stored, {}, lease=None, stop=None)

    with pytest.raises(Busy):
        asyncio.run(run())
    server.client.runs.cancel(thread, waiting["run_id"])


def test_a_deleted_threads_question_is_closed_and_a_foreign_one_is_not(server, make_engine):
    with ThreadPoolExecutor() as pool:
        unanswered, answered, kept = pool.map(server.pause, ["sync", "async", "sync"])
    _, foreign = pause(make_engine(ledger=server.ledger.name), str(uuid.uuid4()))
    server.ledger.answer(answered["id"], "retry")
    for question in (unanswered, answered):
        server.client.threads.delete(question["thread_id"])
    words = "worker", "--server", server.url, "--ledger", "ledger.db", "--once"
    assert exit_code(in_process(command, server.folder, *words)) == 0
    ids = unanswered["id"], answered["id"], kept["id"], foreign
    statuses = [server.ledger.question(id).status for id in ids]
    assert statuses == ["superseded", "superseded", "open", "open"]


def test_a_thread_counts_as_deleted_only_where_it_certainly_was(server):
    paused = server.paused(server.pause("sync"))
    run = server.ledger.store.runs.get(paused.origin.run_id)
    doubtful = [
        replace(run, **change)
        for change in (
            {"server": "http://127.0.0.1:1"},
            {"server": None},
            {"process": "another-machine/1"},
            {"behind_auth": True},
            {"graph": "of-another-project"},
        )
    ]

    async def verdicts():
        async with ServerGraph(server.url) as fresh, ServerGraph(server.url) as witness:
            assert await witness.objection(paused, run) is None
            server.client.threads.delete(paused.question.thread_id)
            told = [await fresh.deleted(paused, each) for each in (run, *doubtful)]
            return told, await witness.deleted(paused, doubtful[1])

    assert asyncio.run(verdicts()) == ([True, *[False] * 5], True)


@pytest.mark.parametrize("graph", ["sync", "async"])
def test_the_chat_ui_can_mark_a_thread_as_resolved(server, graph):
    question, threads = server.pause(graph), server.client.threads
    thread = question["thread_id"]
    # The UI's SDK names the checkpoint that it shows, less the thread's id.
    shown = threads.get_state(thread)["checkpoint"]
    where = {name: shown[name] for name in ("checkpoint_id", "checkpoint_ns")}
    server.client.runs.wait(thread, graph, input={}, command={"goto": "__end__"}, checkpoint=where)
    state = threads.get_state(thread)
    assert (state["values"], state["next"], state["interrupts"]) == ({"trail": []}, [], [])
    assert [i.result for i in server.ledger.incidents(thread_id=thread)] == ["superseded"]
    assert server.ledger.question(question["id"]).status == "superseded"


def test_parked_threads_drain_there(server, make_engine, clock):
    for question in server.ledger.pending():
        server.ledger.hold(question.id)
    (server.folder / "down").touch()
    with ThreadPoolExecutor() as pool:
        asked = list(pool.map(server.pause, ["outage"] * 3))
    worker = make_engine(ledger=server.ledger.name).worker(server.url)
    clock.advance(time.time() + 61 - clock.now())
    assert [resumed.outcome for resumed in worker.run_once()] == ["paused"]
    assert all(server.ledger.question(question["id"]).parked for question in asked)
    (server.folder / "down").unlink()
    clock.advance(120)
    assert [resumed.outcome for resumed in worker.run_once()] == ["finished"] * 3
    assert [server.trail(question) for question in asked] == [["outage", "after"]] * 3
