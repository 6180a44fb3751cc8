"""Make a real graph of a program: with its guards, or with no engine at all."""

import asyncio
import uuid
from itertools import chain, pairwise, takewhile
from typing import Annotated, Any, TypedDict

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import StructuredTool
from langgraph.graph import START, MessagesState, StateGraph, add_messages
from langgraph.prebuilt import ToolNode, tools_condition

from tests.differential.programs import Action, Agent, Function, Graph, is_write, parts_of

ITEMS = (1, 2, 3)
"""The list that each function is given."""


def new_turn(part):
    return {"messages": [("user", "go")], **{key: list(ITEMS) for key in _lists_of(part)}}


def change(function, items):
    if function.changes == "pop":
        del items[-1:]
    elif function.changes == "append":
        items.append(0)
    return items


def _lists_of(part):
    """The state's keys: one for each node that changes a list, here or in a subgraph."""
    for node in chain(*part.stages) if isinstance(part, Graph) else ():
        yield from [_key(node)] if getattr(node, "changes", None) else _lists_of(node)


def _key(function):
    return f"items_of_{function.name}"


class Model(BaseChatModel):
    """Its reply follows from the conversation alone, so a replay gets the same one."""

    agent: Any
    sender: Any
    model_name: str

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, *args, **options):
        self.sender.send(self.agent.model)
        return self._reply(messages)

    async def _agenerate(self, messages, *args, **options):
        await self.sender.asend(self.agent.model)
        return self._reply(messages)

    def _reply(self, messages):
        turn = list(takewhile(lambda m: not isinstance(m, HumanMessage), reversed(messages)))
        called = [call["name"] for m in turn for call in getattr(m, "tool_calls", ())]
        rounds = [[tool.name for tool in tools] for tools in self.agent.rounds]
        names = next((names for names in rounds if names[0] not in called), [])
        if self.agent.insists:
            failed = {m.name for m in turn if getattr(m, "status", "") == "error"}
            failed -= self.sender.skipped
            names = [
                name for name in chain(*rounds) if name in failed and called.count(name) == 1
            ] or names
        calls = [
            {"name": name, "args": {"items": list(ITEMS)}, "id": uuid.uuid4().hex} for name in names
        ]
        message = AIMessage("" if calls else "done", tool_calls=calls)
        return ChatResult(generations=[ChatGeneration(message=message)])


class Builder:
    def __init__(self, sender, engine):
        self.sender, self.engine = sender, engine

    def compiled(self, part, checkpointer=None):
        if isinstance(part, Agent):
            return self._agent(part, checkpointer)
        guard = self.engine and part.guard
        fields = {"messages": Annotated[list, add_messages], **dict.fromkeys(_lists_of(part), list)}
        builder, options = StateGraph(TypedDict("State", fields)), {}
        for node in chain(*part.stages):
            runs = self._node(node) if isinstance(node, Function) else self.compiled(node)
            options[node.name] = _options(node)
            if guard == "node":
                runs = self.engine.node(runs, **options[node.name])
            builder.add_node(node.name, runs)
        for node in part.stages[0]:
            builder.add_edge(START, node.name)
        for before, after in pairwise(part.stages):
            for node in after:
                builder.add_edge([each.name for each in before], node.name)
        if guard == "protect":
            self.engine.protect(builder, {name: own for name, own in options.items() if own})
        return builder.compile(checkpointer if part.checkpoints else False)

    def _agent(self, agent, checkpointer):
        guard, own = self.engine and agent.guard, list(chain(*agent.rounds))
        model = Model(agent=agent, sender=self.sender, model_name=agent.name)
        tools = [self._tool(function) for function in own]
        if agent.guard == "tool_node":
            options = {function.name: _options(function) for function in own}
            node = self.engine.tool_node(tools, options) if guard else ToolNode(tools)
            return _loop(model, node).compile(checkpointer)
        bare = [p for p in parts_of(agent) if isinstance(p, Agent) and p.guard is None]
        named = [*own, *(function for sub in bare for function in chain(*sub.rounds))]
        options = {function.name: _options(function) for function in named}
        middleware = [self.engine.middleware(options)] if guard else []
        return create_agent(model, tools, middleware=middleware, checkpointer=checkpointer)

    def _tool(self, function):
        given = {"coroutine" if function.is_async else "func": self._body(function)}
        return StructuredTool.from_function(name=function.name, description="A step.", **given)

    def _node(self, function):
        body, key = self._body(function), _key(function)

        def update(state):
            return {key: state[key]} if function.changes else None

        def node(state):
            body(state.get(key))
            return update(state)

        async def anode(state):
            await body(state.get(key))
            return update(state)

        return anode if function.is_async else node

    def _body(self, function):
        actions = [self._action(action, function) for action in function.actions]

        # With a narrower type, a tool would get pydantic's copy of the list.
        def body(items: Any):
            with self.sender.inside(function, items):
                change(function, items)
                for action in actions:
                    action()
            return "done"

        async def abody(items: Any):
            with self.sender.inside(function, items):
                change(function, items)
                if function.gathers:
                    await asyncio.gather(*(action() for action in actions))
                else:
                    for action in actions:
                        await action()
            return "done"

        return abody if function.is_async else body

    def _action(self, action, function):
        if isinstance(action, Function):
            step = self._body(action)
            if self.engine and action.guard:
                step = self.engine.step(step, name=action.name, **_options(action))
            return lambda: step(list(ITEMS))
        if not isinstance(action, Action):
            graph = self.compiled(action)
            return lambda: (graph.ainvoke if function.is_async else graph.invoke)(new_turn(action))

        def send():
            self.sender.send(action)

        async def asend():
            await self.sender.asend(action)

        sends = asend if function.is_async else send
        if self.engine and function.guard == "inner" and is_write(action):
            return self.engine.step(sends, name=action.name, idempotent=False)
        return sends


def _options(part):
    return {"idempotent": False} if part.guard == "unsafe" else {}


def _loop(model, tool_node):
    chat = (lambda state: state["messages"]) | model | RunnableLambda(lambda m: {"messages": [m]})
    builder = StateGraph(MessagesState).add_node("model", chat).add_node("tools", tool_node)
    builder.add_edge(START, "model").add_edge("tools", "model")
    return builder.add_conditional_edges("model", tools_condition)
