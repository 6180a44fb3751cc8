import asyncio
import re
import signal
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import httpx
import pytest

from recovery_engine import Ledger
from recovery_engine.cli.inbox import inbox
from recovery_engine.config import Config
from recovery_engine.protocol.errors import LedgerError
from recovery_engine.testing import FaultyService, Reply
from tests.inbox.scenes import answer, failing, pause
from tests.kit import eventually
from tests.notices.kit import address, heard

AGENT = """
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TypedDict

from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, StateGraph

from recovery_engine import Engine, Failure

engine = Engine("own.db", redact=[r"ticket-\\d+"])

class State(TypedDict):
    sent: bool

def work(state):
    raise Failure("access denied", category="permanent")

async def after(state, runtime):
    Path("sent.txt").write_text(runtime.context["to"])

@asynccontextmanager
async def graph():
    builder = StateGraph(State).add_node("work", engine.node(work)).add_node(after)
    builder.add_edge(START, "work").add_edge("work", "after")
    async with AsyncSqliteSaver.from_conn_string("threads.db") as saver:
        compiled = builder.compile(saver)
        await compiled.ainvoke({"sent": False}, {"configurable": {"thread_id": "t1"}})
        yield compiled
"""


@pytest.mark.slow
def test_the_command_uses_the_graphs_ledger_notifies_carries_out_and_stops_cleanly(tmp_path):
    (tmp_path / "agent.py").write_text(AGENT)
    words = ["inbox", "--graph", "agent:graph", "--context", '{"to": "sales"}']
    with (
        FaultyService(Reply(200)) as chat,
        subprocess.Popen(
            [sys.executable, "-m", "recovery_engine", *words, "--notify", address(chat)],
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        ) as process,
        closing(Ledger(tmp_path / "own.db")) as ledger,
    ):
        try:
            link = next(line for line in process.stdout if "Inbox:" in line).split()[-1]
            [question] = ledger.pending()
            [notice] = eventually(lambda: heard(chat))
            with httpx.Client(base_url=link.partition("/?")[0], timeout=60) as client:
                client.get(link)
                answer(client, [question], "skip", note="see ticket-4417")
                eventually(lambda: "The graph finished." in client.get("/").text)
            process.send_signal(signal.SIGINT)
            rest, errors = process.stdout.read(), process.stderr.read()
            process.wait(60)
        finally:
            process.kill()
        assert "4417" not in ledger.question(question.id).answer.note
    assert (tmp_path / "sent.txt").read_text() == "sales"
    assert (process.returncode, "Traceback" in errors) == (0, False)
    base, _, token = link.partition("?token=")
    assert f"{base}?fault={question.fingerprint}" in notice and token not in notice + rest + errors


@pytest.mark.parametrize("path", ["typo/ledger.db", "typo/.recovery/ledger.db"])
def test_a_ledger_in_a_missing_folder_is_an_error_and_is_not_created(tmp_path, capsys, path):
    with pytest.raises(LedgerError, match="There is no ledger at"):
        inbox(ledger=str(tmp_path / path), config=Config())
    assert (list(tmp_path.iterdir()), capsys.readouterr().out) == ([], "")


@pytest.mark.parametrize("given", [None, "later.db", ".recovery/later.db"])
def test_it_starts_before_any_failure_and_shows_the_first(
    make_engine, tmp_path, monkeypatch, capsys, given
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RECOVERY_LEDGER", raising=False)

    def operator():
        said = capsys.readouterr()
        assert f"There is no ledger at {tmp_path}" in said.err
        link, public = re.findall(r"http\S+token=\S+", said.out)
        assert public == f"http://ops.example:81/?{link.partition('?')[2]}"
        with httpx.Client(base_url=link.partition("/?")[0], timeout=60) as client:
            client.headers["Host"] = "ops.example:81"
            for page in (link, "/incidents", "/overview", "/?fault=v1:0", "/api/questions"):
                client.get(page).raise_for_status()
            assert list(tmp_path.iterdir()) == []
            engine = make_engine(ledger=given or ".recovery/ledger.db")
            pause(engine, failing(engine))
            assert "access denied" in client.get("/").text

    stop = SimpleNamespace(wait=lambda: asyncio.to_thread(operator))
    monkeypatch.setattr("recovery_engine.cli.inbox._on_first_signal", lambda: stop)
    inbox(ledger=given, inbox_url="http://ops.example:81", config=Config())
