"""The chaos run's graph. A thread is an order or a chat, and each of its turns ends with a reply.

An order is reserved, then charged and announced side by side, then shipped. An unguarded node
audits it, an agent gives a rebate and a gift, and it is closed. It has one turn.

A chat books, pays, sends and confirms. Each of its turns goes on with the first of those steps
that the thread has no result for, so only the engine can keep a turn from repeating a write.
"""

import operator
import os
import sqlite3
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from typing import Annotated, Any, TypedDict

import httpx
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AnyMessage, BaseMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph, add_messages

from recovery_engine import Engine, Policy, current_attempt

ORDER_NODES = ("reserve", "charge", "announce", "ship", "close")
TOOLS = ("rebate", "gift")
CHAT_NODES = ("book", "pay", "send", "confirm")
MODEL = "model"
IDEMPOTENT = {"announce": True, "charge": False, "rebate": False, "send": False}
"""The marked steps. All others are unmarked."""
ONCE = {
    "order": ("reserve", "charge", "ship", *TOOLS, "close"),
    "chat": CHAT_NODES,
}
"""The writes that must happen once in each kind of thread. All but the last have an undo."""
UNDONE = tuple(step for steps in ONCE.values() for step in steps[:-1])
# The deadline is shorter than a rate limit's wait, so that workers have steps to wake.
POLICY = Policy(max_retries=2, backoff=0.02, deadline=0.9, circuit_cooldown=0.5)


class Order(TypedDict, total=False):
    order: str
    ticket: str
    done: Annotated[list[str], operator.add]
    receipts: Annotated[list[str], operator.add]
    messages: Annotated[list[AnyMessage], add_messages]


def kind_of(order: str) -> str:
    return order.partition("-")[0]


def own_receipt(step: str) -> str:
    """What a step leaves in its thread when it gets the service's reply."""
    return f"{step} went through"


def reply_to(turn: str) -> str:
    return f"Reply to {turn}"


@cache
def engine() -> Engine:
    return Engine(policy=POLICY)


@cache
def service() -> httpx.Client:
    return httpx.Client(base_url=os.environ["CHAOS_SERVICE"], trust_env=False, timeout=30)


def _post(step: str, **body: Any) -> None:
    # The key would tell the engine that an unmarked step's request is safe to repeat.
    if step in IDEMPOTENT or step == MODEL or step.startswith("undo-"):
        body["key"] = current_attempt().idempotency_key
    service().post(f"/{step}", json=body | {"pid": os.getpid()}).raise_for_status()


def _step(name: str) -> Callable[[Order], Order]:
    def call(state: Order) -> Order:
        replies = [reply.text for reply in state["messages"] if isinstance(reply, ToolMessage)]
        receipts = [*state["receipts"], *replies]
        body = {"turn": _turn(state), "ticket": state.get("ticket"), "receipts": receipts}
        _post(name, order=state["order"], **body)
        return {"done": [name], "receipts": [own_receipt(name)]}

    return call


def _options(name: str) -> dict[str, Any]:
    options: dict[str, Any] = {"idempotent": IDEMPOTENT[name]} if name in IDEMPOTENT else {}
    if name in UNDONE:
        options["undo"] = lambda input, result: _post(f"undo-{name}", order=input["order"])
    return options


def rebate(order: str) -> str:
    """Pay a part of the order's price back."""
    _post("rebate", order=order)
    return own_receipt("rebate")


def gift(order: str) -> str:
    """Send a gift with the order."""
    _post("gift", order=order)
    return own_receipt("gift")


def audit(state: Order) -> None:
    """Has no guard, so an error here fails the run."""
    service().get("/audit").raise_for_status()


def reply(state: Order) -> Order:
    return {"messages": [AIMessage(reply_to(_turn(state)))]}


def _turn(state: Order) -> str:
    return [message.text for message in state["messages"] if message.type == "human"][-1]


def _next_step(state: Order) -> str:
    if kind_of(state["order"]) == "order":
        return "reserve"
    return next((name for name in CHAT_NODES if name not in state["done"]), "reply")


class _Clerk(BaseChatModel):
    """Calls each tool once. Like a real model, it gives a call a new id each time it is asked."""

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, tools: Any, **options: Any) -> Any:
        return self

    def _generate(self, messages: list[BaseMessage], *args: Any, **options: Any) -> ChatResult:
        order, left = messages[0].text.partition("/")[0], TOOLS[len(messages) // 2 :]
        _post(MODEL, order=order, ticket=f"reply to {len(messages)} messages")
        calls = [{"name": n, "args": {"order": order}, "id": uuid.uuid4().hex} for n in left[:1]]
        said = AIMessage("" if calls else "done", tool_calls=calls)
        return ChatResult(generations=[ChatGeneration(message=said)])


@contextmanager
def checkpointer(location: str) -> Iterator[Any]:
    if "://" in location:
        from langgraph.checkpoint.postgres import PostgresSaver

        with PostgresSaver.from_conn_string(location) as saver:
            yield saver
    else:
        yield SqliteSaver(sqlite3.connect(location, check_same_thread=False, timeout=30))


@contextmanager
def graph() -> Iterator[Any]:
    builder = StateGraph(Order)
    for name in (*ORDER_NODES, *CHAT_NODES):
        builder.add_node(name, engine().node(_step(name), **_options(name)))
    middleware = engine().middleware({name: _options(name) for name in TOOLS})
    builder.add_node("clerk", create_agent(_Clerk(), [rebate, gift], middleware=[middleware]))
    builder.add_node(audit).add_node(reply)
    builder.add_conditional_edges(START, _next_step, ["reserve", *CHAT_NODES, "reply"])
    builder.add_edge("reserve", "charge").add_edge("reserve", "announce")
    builder.add_edge(["charge", "announce"], "ship")
    for path in (("ship", "audit", "clerk", "close", "reply"), (*CHAT_NODES, "reply")):
        for earlier, later in pairwise(path):
            builder.add_edge(earlier, later)
    with checkpointer(os.environ["CHAOS_CHECKPOINTS"]) as saver:
        yield builder.compile(checkpointer=saver)
