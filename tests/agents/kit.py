"""Scripted models, tools, and both kinds of agent, driven sync or async."""

import asyncio
import itertools

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import tools_condition
from langgraph.types import Command

from tests.kit import on_thread

_ids = itertools.count()


class Model(BaseChatModel):
    """Gives each turn in order, then says "done". A turn is text, a message or an error."""

    turns: list
    prompts: list

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, *args, **options):
        self.prompts.append(messages)
        turn = self.turns.pop(0) if self.turns else "done"
        if isinstance(turn, BaseException):
            raise turn
        message = AIMessage(turn) if isinstance(turn, str) else turn
        return ChatResult(generations=[ChatGeneration(message=message)])


def model(*turns):
    return Model(turns=list(turns), prompts=[])


def calling(*names, **args):
    calls = [{"name": name, "args": args, "id": f"call{next(_ids)}"} for name in names]
    return AIMessage("", tool_calls=calls)


def tool(name, work, **options):
    def run(query: str = ""):
        return work(query)

    return StructuredTool.from_function(run, name=name, description=name, **options)


def replies(state):
    return [message for message in state["messages"] if isinstance(message, ToolMessage)]


def is_paired(messages):
    """Whether each AI message's calls are followed at once by exactly one reply each."""
    waiting = []
    for message in messages:
        if isinstance(message, ToolMessage):
            if message.tool_call_id not in waiting:
                return False
            waiting.remove(message.tool_call_id)
        elif waiting:
            return False
        else:
            waiting = [call["id"] for call in getattr(message, "tool_calls", ())]
    return not waiting


def loop(chat, tool_node, state=MessagesState):
    builder = StateGraph(state).add_node("tools", tool_node)
    builder.add_node("model", lambda state: {"messages": [chat.invoke(state["messages"])]})
    builder.add_edge(START, "model").add_edge("tools", "model")
    return builder.add_conditional_edges("model", tools_condition)


class Agent:
    """One thread of an agent. Building it again on the same saver stands for a restart."""

    def __init__(self, engine, kind="middleware", is_async=False):
        self.engine, self.kind, self.is_async = engine, kind, is_async
        self.saver, self.config = InMemorySaver(), on_thread()

    def build(self, chat, *tools, options=None, before=(), after=(), **more):
        self.model = chat
        if self.kind == "middleware":
            middleware = [*before, self.engine.middleware(options, **more), *after]
            self.graph = create_agent(chat, tools, middleware=middleware, checkpointer=self.saver)
        else:
            node = self.engine.tool_node(tools, options, **more)
            self.graph = loop(chat, node).compile(checkpointer=self.saver)
        return self

    def run(self, input):
        if self.is_async:
            self.output = asyncio.run(self.graph.ainvoke(input, self.config))
        else:
            self.output = self.graph.invoke(input, self.config)
        return self.output

    def say(self, text="go"):
        return self.run({"messages": [("user", text)]})

    def answer(self, answer, step=None):
        pauses = self.output["__interrupt__"]
        [pause] = [p for p in pauses if step is None or p.value["step"] == step]
        return self.run(Command(resume={pause.id: answer}))

    def resume(self):
        if self.is_async:
            return asyncio.run(self.engine.aresume(self.graph))
        return self.engine.resume(self.graph)

    @property
    def saved(self):
        return self.graph.get_state(self.config).values
