"""The two shapes of application. Only the kit that they are given differs between contenders."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from langchain.agents import create_agent
from langchain.agents.structured_output import ProviderStrategy
from langchain_core.messages import AIMessage
from langchain_core.tools import StructuredTool
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from pydantic import BaseModel


@dataclass
class Kit:
    """The places where a contender can add its recovery. The defaults add none."""

    model: Callable
    """Gets a function that binds a chat model to tools or a schema, and returns what to call."""
    middleware: Sequence = ()
    tool_node: Callable = ToolNode
    history: Callable = list
    """Picks the messages that the hand-written model node sends."""
    builder: Callable = lambda builder: builder
    """Gets each hand-written graph before it is compiled."""


class Report(BaseModel):
    """What became of the order."""

    answer: str
    paid: bool


class State(MessagesState):
    has_paperwork: bool
    structured_response: dict


def agent(kit, chat, tools, saver):
    """Return a `create_agent` graph, and the same with structured output for tasks that need it."""
    writer = kit.model(lambda chat: chat)

    def notify() -> str:
        """Mail the customer a receipt."""
        return tools.notify(writer)

    def build(offered, **options):
        return create_agent(chat, offered, middleware=kit.middleware, **options)

    offered = _with_sub_agents(chat, tools, build) + _as_tools(tools.record, notify)
    report = ProviderStrategy(Report)
    return (
        build(offered, checkpointer=saver, name="chat"),
        build(offered, checkpointer=saver, name="report", response_format=report),
    )


def hand_written(kit, chat, tools, saver):
    """Return one graph: a model and its tools, then a report, a row in SQL and a mail."""
    reporter = kit.model(lambda chat: chat.with_structured_output(Report))
    writer = kit.model(lambda chat: chat)

    def report(state):
        prompt = f"Report on order {tools.order()}. We said: {state['messages'][-1].text}"
        return {"structured_response": reporter.invoke(prompt).model_dump()}

    def after_report(state):
        return "record" if state["structured_response"]["paid"] and state["has_paperwork"] else END

    def record(state):
        tools.record()

    def notify(state):
        failed = tools.notify(writer).startswith("Error")
        return {"messages": [AIMessage("I could not send the receipt.")] if failed else []}

    def sub_agent(offered):
        return kit.builder(_loop(kit, offered, then=END)).compile()

    builder = _loop(kit, _with_sub_agents(chat, tools, sub_agent), then="report")
    builder.add_node(report).add_conditional_edges("report", after_report, ["record", END])
    builder.add_sequence([record, notify])
    return (kit.builder(builder).compile(checkpointer=saver),)


def _loop(kit, tools, then):
    model = kit.model(lambda chat: chat.bind_tools(tools))

    def assistant(state):
        return {"messages": [model.invoke(kit.history(state["messages"]))]}

    builder = StateGraph(State).add_node(assistant).add_node("tools", kit.tool_node(tools))
    builder.add_conditional_edges("assistant", tools_condition, {"tools": "tools", END: then})
    return builder.add_edge(START, "assistant").add_edge("tools", "assistant")


def _with_sub_agents(chat, tools, build):
    """List the tools. One sub-agent is built as the app is, and one, like a library's, is bare."""
    offered = _as_tools(
        tools.search, tools.price, tools.payments, tools.pay, tools.charge, tools.checkout
    )
    own, bare = build(offered), create_agent(chat, offered)

    def delegate(request: str) -> str:
        """Hand the order to our sub-agent."""
        return own.invoke({"messages": [request]})["messages"][-1].text

    def outsource(request: str) -> str:
        """Hand the order to a library's sub-agent."""
        return bare.invoke({"messages": [request]})["messages"][-1].text

    return offered + _as_tools(delegate, outsource)


def _as_tools(*functions):
    return [StructuredTool.from_function(each, handle_tool_error=True) for each in functions]
