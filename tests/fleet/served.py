"""Guarded graphs for LangGraph's server, which raises on any blocking call in async code."""

import asyncio
import operator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, TypedDict

from langgraph.graph import START, StateGraph

from recovery_engine import Engine, Failure, Policy, current_attempt

POLICY = Policy(backoff=0.01)


class Trail(TypedDict):
    trail: Annotated[list, operator.add]


class Context(TypedDict):
    word: str


def work(state, runtime):
    """It fails until a person has it run again."""
    if current_attempt().number <= 3:
        raise Failure("the service is busy", category="transient", effect="none")
    return {"trail": [runtime.context["word"]]}


async def awork(state, runtime):
    await asyncio.sleep(0)
    return work(state, runtime)


async def blocks(state):
    Path("no-such-folder").rmdir()


def fetch(state, runtime):
    """It fails for as long as the file `down` is there."""
    if Path("down").exists():
        raise ConnectionRefusedError
    return {"trail": [runtime.context["word"]]}


@dataclass
class Settings:
    word: str = "unset"
    limit: int | None = 5


def look(state, config, runtime):
    """It fails once, and tells what each of its two attempts was given."""
    context = runtime.context
    names = ("word", "limit", "dry_run", "verbose", "note", "user_id", "checkpoint_every", "x-mode")
    seen = {
        "context": asdict(context) if isinstance(context, Settings) else context or {},
        "configurable": {n: v for n, v in config["configurable"].items() if n in names},
    }
    seen_by_thread.setdefault(config["configurable"]["thread_id"], []).append(seen)
    if current_attempt().number == 0:
        raise Failure("access denied", category="permanent", effect="none")
    return {"trail": seen_by_thread[config["configurable"]["thread_id"]]}


def _looking(schema):
    builder = StateGraph(Trail, schema).add_node("look", Engine("ledger.db").node(look))
    return builder.add_edge(START, "look").compile()


def _graph(fn, engine, **options):
    node = engine.node(fn, idempotent=False, **options)
    builder = StateGraph(Trail, Context).add_node("work", node)
    builder.add_node("after", lambda state: {"trail": ["after"]})
    return builder.add_edge(START, "work").add_edge("work", "after").compile()


async def async_graph():
    """The server calls a factory for every run, on its event loop."""
    return _graph(awork, Engine("ledger.db", policy=POLICY))


sync_graph = _graph(work, Engine("ledger.db", policy=POLICY))
outage_graph = _graph(fetch, Engine("ledger.db", policy=Policy(max_retries=0)), dependency="stock")
seen_by_thread = {}
typed_graph, untyped_graph = _looking(Settings), _looking(None)
blocking_graph = StateGraph(Trail).add_node(blocks).add_edge(START, "blocks").compile()
