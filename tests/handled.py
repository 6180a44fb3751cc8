"""Programs that handle a failure themselves."""

from contextlib import suppress

from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode

from tests.kit import on_thread, two_steps


def handle(engine, error, times=1):
    """Run a graph whose ToolNode handles this error."""

    @tool
    def search() -> str:
        """Search."""
        raise error

    tools = ToolNode([search], handle_tool_errors=True)
    builder = StateGraph(MessagesState).add_node("tools", tools).add_edge(START, "tools")
    graph = engine.protect(builder).compile()
    for number in range(times):
        call = {"name": "search", "args": {}, "id": f"c{number}"}
        graph.invoke({"messages": [AIMessage("", tool_calls=[call])]})
    assert engine.ledger.incidents()[0].result == "handled"


def catch(engine, call):
    """Run a graph whose node makes this call, and catches whatever it raises."""

    def write(state):
        with suppress(Exception):
            call()
        return {}

    two_steps(engine.node(write)).invoke({"trail": []}, on_thread("caught"))
    assert engine.ledger.incidents()[0].result == "handled"
