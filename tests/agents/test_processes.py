"""With other processes: an MCP server, a crash, and the example."""

import asyncio
import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from langchain_core.tools import StructuredTool, ToolException
from langgraph.types import Command
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from examples.mock_model import calls, says
from recovery_engine import Policy
from recovery_engine.testing import FaultyService
from tests.agents.kit import calling, model, replies
from tests.kit import SECRET, SECRET_URL, asked

HERE = Path(__file__).parent
ROOT = HERE.parent.parent


def adapted(session, listed):
    """An MCP tool in the form that LangChain's adapters give it: errors come back as messages."""

    async def call(**arguments):
        result = await session.call_tool(listed.name, arguments)
        blocks = [{"type": "text", "text": part.text} for part in result.content]
        if result.isError:
            raise ToolException(blocks)
        return blocks

    return StructuredTool(
        name=listed.name,
        description=listed.description,
        args_schema=listed.inputSchema,
        coroutine=call,
        handle_tool_error=lambda error: error.args[0],
    )


@pytest.mark.slow
def test_errors_from_a_real_mcp_server_are_recovered(plain):
    names = ("search", "report", "archive")
    chat = model(calling("search"), *(calling(name, query=SECRET_URL) for name in names))
    server = StdioServerParameters(command=sys.executable, args=[str(HERE / "mcp_server.py")])

    async def run():
        async with stdio_client(server, sys.__stderr__) as pipes, ClientSession(*pipes) as session:
            await session.initialize()
            tools = [adapted(session, listed) for listed in (await session.list_tools()).tools]
            graph = plain.build(chat, *tools, policy=Policy(pause="always")).graph
            paused = await graph.ainvoke({"messages": ["go"]}, plain.config)
            return asked(paused), await graph.ainvoke(Command(resume="skip"), plain.config)

    question, output = asyncio.run(run())
    no_arguments, search, report, archive = replies(output)
    assert "Field required" in no_arguments.text and "Do not repeat" in no_arguments.text
    assert (search.text, search.status) == ("found on call 2", "success")
    assert "FORM" in report.text and SECRET not in report.text
    assert (question["step"], question["reason"], archive.status) == (
        "archive",
        "permanent",
        "error",
    )


@pytest.mark.slow
def test_a_finished_call_is_not_run_again_after_a_crash(tmp_path):
    def run():
        command, env = [sys.executable, HERE / "killed_agent.py"], {"PYTHONPATH": str(ROOT)}
        options = {"capture_output": True, "text": True, "timeout": 100}
        return subprocess.run(command, cwd=tmp_path, env=os.environ | env, **options)

    crashed, resumed = run(), run()
    assert (crashed.returncode, resumed.stdout) == (9, "paid sent\n"), resumed.stderr
    assert (tmp_path / "payments").read_text() == "paid\n"


@pytest.fixture
def research(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(ROOT / "examples")
    monkeypatch.delenv("EXAMPLE_MODEL", raising=False)

    def run():
        runpy.run_path(str(ROOT / "examples" / "research_agent.py"), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_the_research_agent_recovers_from_each_fault(research):
    printed = research()
    for words in ("ERROR ESCALATION", "403", "Answer: ", "Moon"):
        assert words in printed
    ends = [line.split()[:3] for line in printed.partition("The ledger:\n")[2].splitlines()]
    assert sorted(ends) == [
        ["model", "transient", "recovered"],
        ["read", "logic", "recovered"],
        ["read", "permanent", "skipped"],
        ["search", "transient", "recovered"],
    ]


def test_the_research_agent_uses_the_provider_that_the_environment_names(research, monkeypatch):
    with FaultyService(calls("search", query="tides"), says("The Moon.")) as provider:
        monkeypatch.setenv("EXAMPLE_MODEL", "large")
        monkeypatch.setenv("OPENAI_API_KEY", "own-key")
        monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
        assert "Answer: The Moon." in research()
    assert provider.requests[0].headers["authorization"] == "Bearer own-key"


@pytest.mark.slow
@pytest.mark.parametrize("major", [1, 2])
@pytest.mark.thorough
def test_calls_on_an_expired_mcp_session_reconnect_once(major, tmp_path):
    python = Path(sys.executable) if major == 1 else ROOT / ".venv-server/bin/python"
    if not python.exists():
        pytest.skip("MCP 2 is not installed (make .venv-server/done)")
    command = [python, "-m", "tests.agents.mcp_session", tmp_path / "ledger.db"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == [major, ["18 degrees"] * 3, 2, ["SESSION_EXPIRED"]]
