"""`recovery serve` and the example, as real processes."""

import runpy
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from recovery_engine import Engine
from recovery_engine.cli.serve import serve
from recovery_engine.cli.terminal import BadInput
from recovery_engine.config import Config
from tests.a2a.wire import data_of, frames, get, message, reply_of, rpc, send, start, state_of
from tests.kit import eventually

pytestmark = pytest.mark.slow

AGENT = """
import asyncio, pathlib, sqlite3
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import interrupt
from recovery_engine import Engine

async def work(state):
    if state["messages"][-1].text == "hang":
        pathlib.Path("hanging").touch()
        await asyncio.Event().wait()
    if state["messages"][-1].text == "fail":
        raise PermissionError("denied")
    return {"messages": [("ai", interrupt("which?"))]}

def graph():
    saver = SqliteSaver(sqlite3.connect("graph.db", check_same_thread=False))
    builder = StateGraph(MessagesState).add_node("work", Engine("own.db").node(work))
    return builder.add_edge(START, "work").compile(saver)
"""


@contextmanager
def served(folder):
    command = [sys.executable, "-m", "recovery_engine", "serve", "agent:graph", "--port", "0"]
    command.append("--trust-callers")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, **pipes) as process:
        try:
            yield process, process.stdout.readline().split()[-1]
        finally:
            process.kill()


@pytest.mark.thorough
def test_no_task_is_left_working_by_a_kill_or_a_stop(tmp_path):
    (tmp_path / "agent.py").write_text(AGENT)
    with served(tmp_path) as (_, url):
        assert url.startswith("http://127.0.0.1:")
        paused, cut_off = send(url, "hi"), start(url, "hang", messageId="m1")
        eventually((tmp_path / "hanging").exists)
    with served(tmp_path) as (process, url):
        failed = get(url, cut_off)
        assert (state_of(failed), data_of(failed)["category"]) == ("failed", "transient")
        assert send(url, "hang", messageId="m1") == failed
        assert reply_of(send(url, "blue", taskId=paused["id"])) == "blue"
        assert state_of(send(url, "skip", taskId=send(url, "fail")["id"])) == "completed"
        stream = frames(url, rpc("SendStreamingMessage", message=message("hang")))
        next(stream)
        process.send_signal(signal.SIGINT)
        assert state_of(list(stream)[-1]["result"]["statusUpdate"]) == "failed"
        assert "Traceback" not in process.communicate(timeout=60)[1]
    with Engine(tmp_path / "own.db") as engine:
        assert engine.ledger.incidents(correlation_id=data_of(failed)["correlation_id"])


def test_an_open_address_without_a_token_and_a_taken_port_are_refused():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(BadInput, match="needs a token"):
            serve("agent:graph", "0.0.0.0", port, config=Config())
        with pytest.raises(ValueError, match="Cannot listen"):
            serve("agent:graph", "127.0.0.1", port, config=Config())
    with pytest.raises(BadInput, match="needs a token"):
        serve("agent:graph", url="https://agent.example", config=Config())


@pytest.mark.thorough
def test_the_example_shows_its_three_scenes(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(Path(__file__).parents[2] / "examples/two_agents.py"), run_name="__main__")
    printed = capsys.readouterr().out
    heard = [line.partition("is: ")[2] for line in printed.splitlines() if "shop: " in line]
    assert heard == [
        "Any kettles? | 12 in stock",
        "Any teapots?",
        "Any mugs? | 12 in stock in blue",
    ]
    assert "shop's ledger, recovered" in printed and "made-up-password" not in printed
