"""Errors of another service that a tool passes on, and loops that the model leaves."""

import asyncio

import pytest
from langchain_core.messages import ToolMessage
from langchain_mcp_adapters.tools import load_mcp_tools
from mcp import McpError, types
from mcp.server.lowlevel import Server
from mcp.shared.memory import create_connected_server_and_client_session

from recovery_engine.kinds.conversation.replies import error_in
from tests.agents.kit import Agent, calling, model, replies, tool
from tests.agents.test_loops import rounds
from tests.kit import Script, history


def test_an_exception_object_in_a_result_is_an_error(agent):
    search = Script({"error": Exception("Error 429: Too Many Requests")}, "found")
    output = agent.build(model(calling("search")), tool("search", search)).say()
    assert replies(output)[0].text == "found"


@pytest.mark.parametrize(
    ("result", "is_one"),
    [
        ({"query": "it's {", "error": ConnectionError(object())}, True),
        ({"error": TimeoutError()}, True),
        ({"rows": [{"error": ValueError("x")}]}, False),
        ({"log": "{'error': ValueError('x')}", "at": object()}, False),
        ({"error": None, "at": object()}, False),
    ],
)
def test_only_the_results_own_error_counts(result, is_one):
    assert bool(error_in(ToolMessage(str(result), tool_call_id="c"))) == is_one


def call_over_mcp(engine, words, *, raised, read_only):
    server = Server("issues")

    @server.list_tools()
    async def list_tools():
        hints = None if read_only is None else types.ToolAnnotations(readOnlyHint=read_only)
        return [types.Tool(name="edit", inputSchema={"type": "object"}, annotations=hints)]

    async def call_tool(request):
        if raised:
            raise McpError(types.ErrorData(code=types.INTERNAL_ERROR, message=words))
        text = types.TextContent(type="text", text=words)
        return types.ServerResult(types.CallToolResult(content=[text], isError=True))

    async def run():
        async with create_connected_server_and_client_session(server) as session:
            agent = Agent(engine).build(model(calling("edit")), *await load_mcp_tools(session))
            return await agent.graph.ainvoke({"messages": ["go"]}, agent.config)

    server.request_handlers[types.CallToolRequest] = call_tool
    return asyncio.run(run())


@pytest.mark.parametrize("raised", [True, False], ids=["raised", "returned"])
@pytest.mark.parametrize("read_only", [True, False, None])
@pytest.mark.parametrize("status", [400, 404, 409, 422])
def test_a_refusal_behind_an_mcp_server_goes_to_the_model(engine, status, read_only, raised):
    words = f"Request failed with status code {status}"
    output = call_over_mcp(engine, words, raised=raised, read_only=read_only)
    assert "__interrupt__" not in output and words in replies(output)[0].text


@pytest.mark.parametrize("words", ["401 Bad credentials", "403 Forbidden", "502 Bad Gateway"])
def test_what_the_model_cannot_correct_still_asks(engine, words):
    assert "__interrupt__" in call_over_mcp(engine, words, raised=True, read_only=False)


def test_a_loop_that_the_model_leaves_for_another_call_is_recovered(every_agent, engine):
    tools = tool("grep", Script("0 matches")), tool("send", Script("sent"), return_direct=True)
    every_agent.build(model(*rounds(4), calling("send")), *tools).say()
    [incident] = engine.ledger.incidents()
    assert incident.result == "recovered"
    assert [outcome for _, outcome in history(incident)] == ["failed", "succeeded"]


def test_a_loop_that_it_comes_back_to_still_asks(agent, engine):
    tools = tool("grep", Script("0 matches")), tool("ls", Script("a"))
    agent.build(model(*rounds(3), calling("ls"), *rounds(10)), *tools).say()
    assert [incident.result for incident in engine.ledger.incidents()] == ["escalated"]
