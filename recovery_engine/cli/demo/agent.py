"""The demo's agent: a hand-written graph that buys tea, with no error handling of its own."""

from typing import Any, TypedDict

import httpx
from langchain_core.language_models import BaseChatModel
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from pydantic import BaseModel

from recovery_engine import Engine


class Order(BaseModel):
    """The tea to buy."""

    tea: str


class Purchase(TypedDict, total=False):
    prices: dict[str, int]
    tea: str


def build_graph(engine: Engine, chat: BaseChatModel, shop: httpx.Client) -> Any:
    model = engine.model(chat)

    def search(state: Purchase) -> Purchase:
        return {"prices": shop.get("/prices").raise_for_status().json()}

    def choose(state: Purchase) -> Purchase:
        prompt = f"Order the cheapest tea: {state['prices']}"
        order: Any = model.with_structured_output(Order).invoke(prompt)
        return {"tea": order.tea}

    def pay(state: Purchase) -> None:
        shop.post("/pay", json={"tea": state["tea"]}).raise_for_status()

    builder = StateGraph(Purchase).add_sequence([search, choose, pay]).add_edge(START, "search")
    return engine.protect(builder).compile(checkpointer=InMemorySaver())
