"""Prints what each fault of an MCP server proves, with whichever MCP SDK is installed."""

import asyncio
import json
import logging
import sys
from importlib.metadata import version

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from pydantic import TypeAdapter

from recovery_engine import classify

MAJOR = int(version("mcp").partition(".")[0])
if MAJOR == 1:
    from mcp.server.fastmcp import FastMCP as ToolServer
else:
    from mcp.server.mcpserver import MCPServer as ToolServer


def relay() -> str:
    """Fail in a call to another server."""
    raise RuntimeError("Unknown tool: receipt")


async def pay(*_):
    TypeAdapter(int).validate_python("a receipt that cannot be read")


async def serve_tools():
    server = ToolServer("bank")
    server.add_tool(relay)
    await server.run_stdio_async()


async def serve_handler():
    server = Server("bank") if MAJOR == 1 else Server("bank", on_call_tool=pay)
    if MAJOR == 1:
        server.call_tool()(pay)
    async with stdio_server() as pipes:
        await server.run(*pipes, server.create_initialization_options())


async def effects(server, *tools):
    """Call each tool, or for None a method that the server lacks, and return the effects."""
    command = StdioServerParameters(command=sys.executable, args=["-m", __spec__.name, server])
    found = {}
    async with stdio_client(command) as pipes, ClientSession(*pipes) as session:
        await session.initialize()
        for tool in tools:
            try:
                result = await (session.call_tool(tool, {}) if tool else session.list_prompts())
                failure = result.content[0].text
            except Exception as error:
                failure = error
            found[tool or "method"] = classify(failure).effect
    return found


async def main():
    found = await effects("serve_tools", "absent", "relay")
    print(json.dumps(found | await effects("serve_handler", "pay", None)))


logging.disable()
asyncio.run(globals()[sys.argv[1]]())
