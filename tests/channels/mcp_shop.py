"""An MCP server and a client that prints what the engine made of each call, for MCP 1 or 2."""

import asyncio
import json
import sys
from contextlib import asynccontextmanager

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.types import ToolAnnotations

try:
    from mcp.server.mcpserver import MCPServer as Server
except ImportError:
    from mcp.server.fastmcp import FastMCP as Server


def make_server():
    server = Server("shop", log_level="CRITICAL")
    hints = {
        "pay": None,
        "list_orders": None,
        "price": ToolAnnotations(readOnlyHint=True),
        "rename": ToolAnnotations(idempotentHint=True),
        "get_ticket": ToolAnnotations(readOnlyHint=False),
    }
    for name, annotations in hints.items():
        server.tool(name, annotations=annotations)(lambda: "done")
    server.tool("query")(lambda sql: "done")
    return server


@asynccontextmanager
async def session():
    parameters = StdioServerParameters(command=sys.executable, args=[__file__])
    async with stdio_client(parameters) as streams, ClientSession(*streams) as client:
        await client.initialize()
        yield client


async def main(calls):
    from recovery_engine import Engine, Escalated, Failure
    from recovery_engine.testing import FakeClock

    async def after(work):
        async def step():
            await work()
            raise Failure("busy", category="transient", effect="none")

        try:
            await Engine(":memory:", clock=FakeClock()).step(step)()
        except Escalated as asked:
            return asked.escalation.effects

    async with session() as client:
        print(json.dumps([await after(lambda c=c: client.call_tool(*c)) for c in calls]))


if __name__ == "__main__":
    asyncio.run(main(json.loads(sys.argv[1]))) if sys.argv[1:] else make_server().run()
