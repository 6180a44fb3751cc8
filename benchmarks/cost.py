"""What recovery costs, as ratios of CPU time taken side by side."""

import asyncio
import gc
import inspect
import itertools
import logging
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from functools import partial
from pathlib import Path
from pprint import pprint
from typing import TypedDict

import tenacity
from langchain.agents import create_agent
from langchain.agents.middleware import ModelRetryMiddleware, ToolRetryMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph

from benchmarks import bystanders
from recovery_engine import Engine, Policy

CHAIN = 20
AIMS = {
    "tenacity": 0.15,
    "unpatched": 1.02,
    "bare node": 1.05,
    "agent": 1.1,
    "bare model": 1.1,
    "recovered": 10,
    "memory": 1.01,
    "import": 0.5,
}
UNLIMITED = Policy(retry_budget=10**9)


class Count(TypedDict):
    n: int


def ratio(ours, theirs, rounds=31):
    """The median over rounds that alternate the two, so that both meet the same noise."""

    ours(), theirs()
    return statistics.median(cpu(ours) / cpu(theirs) for _ in range(rounds))


def cpu(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def repeated(fn, times):
    if not inspect.iscoroutinefunction(fn):
        return lambda: [fn() for _ in range(times)]

    async def loop():
        for _ in range(times):
            await fn()

    return lambda: asyncio.run(loop())


def chain(make_node, *, is_async=False, checkpointer=None, times=5):
    nodes = [(f"n{number}", make_node()) for number in range(CHAIN)]
    builder = StateGraph(Count).add_sequence(nodes).add_edge(START, "n0")
    graph = builder.compile(checkpointer=checkpointer)

    def config():
        return {"configurable": {"thread_id": uuid.uuid4().hex}}

    async def arun():
        await graph.ainvoke({"n": 0}, config())

    return repeated(arun if is_async else lambda: graph.invoke({"n": 0}, config()), times)


def step(state=None):
    return {"n": 1}


async def astep(state=None):
    return {"n": 1}


def flaky():
    """A step that fails once, with a message never seen before, and then succeeds."""
    turns = itertools.count()

    def flaky_step(state=None):
        if (turn := next(turns)) % 2 == 0:
            raise ConnectionResetError(f"connection {turn} to shard {uuid.uuid4()} was reset")
        return {"n": 1}

    return flaky_step


def healthy(engine):
    figures = {}
    for name, fn in (("sync", step), ("async", astep)):
        ours, theirs = repeated(engine.step(fn), 5000), repeated(tenacity.retry(fn), 5000)
        figures[f"healthy {name} step / tenacity"] = ratio(ours, theirs)
        ours = chain(lambda fn=fn: engine.node(fn), is_async=fn is astep)
        figures[f"healthy {name} node / bare node"] = ratio(
            ours, chain(lambda fn=fn: fn, is_async=fn is astep)
        )
    # The containers are copied, and the URL names the call's circuit.
    given = "https://shop.example/orders", {"items": ["tea", "milk"], "express": True}
    ours, theirs = (partial(guard(lambda *_: 1), *given) for guard in (engine.step, tenacity.retry))
    figures["healthy step given a URL and a nested dict / tenacity"] = ratio(
        repeated(ours, 5000), repeated(theirs, 5000)
    )
    return figures


def bystanding(engine):
    def unpatched_cpu(work):
        with bystanders.unpatched():
            return cpu(work)

    engine.step(step)
    with bystanders.works() as works:
        rounds = {name: repeated(*work) for name, work in works.items()}
        return {
            f"{name} outside a guard / unpatched": statistics.median(
                cpu(work) / unpatched_cpu(work) for _ in range(101)
            )
            for name, work in rounds.items()
        }


class Reader(BaseChatModel):
    """Reads a page with each call. Its replies have a provider's marks, so they are judged."""

    pages: int
    _llm_type = "scripted"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **options):
        page = len(messages) // 2
        calls = [{"name": "read", "args": {"page": page}, "id": f"call_{page}"}]
        text, calls, reason = (
            ("", calls, "tool_calls") if page < self.pages else ("Done.", [], "stop")
        )
        marks = {"model_provider": "openai", "finish_reason": reason}
        reply = AIMessage(text, tool_calls=calls, response_metadata=marks)
        return ChatResult(generations=[ChatGeneration(message=reply)])


def read(page: int) -> str:
    """Read a page."""
    return f"The text of page {page}."


def healthy_agents(engine):
    def turn(pages, *middleware):
        agent = create_agent(Reader(pages=pages), [read], middleware=middleware)
        return lambda: agent.invoke({"messages": ["Read the book."]})

    return {
        f"healthy agent of {pages} calls / LangChain's retries": ratio(
            turn(pages, engine.middleware()),
            turn(pages, ModelRetryMiddleware(), ToolRetryMiddleware()),
            rounds,
        )
        for pages, rounds in ((20, 31), (200, 11))
    }


def healthy_model(engine):
    choice = {"message": {"role": "assistant", "content": "Hello."}, "finish_reason": "stop"}
    with bystanders.served({"model": "gpt", "choices": [choice]}) as url:
        chat = ChatOpenAI(model="gpt", base_url=url, api_key="none")
        ours, theirs = (
            repeated(partial(model.invoke, "Hello?"), 30) for model in (engine.model(chat), chat)
        )
        return {"healthy engine.model call / bare model call": ratio(ours, theirs)}


def failing(engine):
    """Each side makes the same number of calls or graph steps."""
    bare, saved = chain(lambda: step), chain(lambda: step, checkpointer=InMemorySaver())
    nodes = chain(lambda: engine.node(flaky()))
    saved_nodes = chain(lambda: engine.node(flaky()), checkpointer=InMemorySaver())
    steps = repeated(engine.step(flaky()), 5 * CHAIN)
    return {
        "recovered step / bare graph step": ratio(steps, bare, 11),
        "recovered node / bare graph step": ratio(nodes, bare, 11),
        "recovered node / bare graph step, both checkpointed": ratio(saved_nodes, saved, 11),
    }


def memory(engine, failures=100_000):
    """Python's live blocks after a tenth of the failures, and after all."""
    guarded, blocks = engine.step(flaky()), []
    for count in (failures // 10, failures - failures // 10):
        for _ in range(count):
            guarded()
        gc.collect()
        blocks.append(sys.getallocatedblocks())
    return {"live memory blocks, 100,000 failures / 10,000": blocks[1] / blocks[0]}


def start_up():
    def seconds(*words):
        start = time.perf_counter()
        subprocess.run([sys.executable, *words], check=True, capture_output=True)
        return time.perf_counter() - start

    return {
        f"recovery {words[0]} / import langgraph.graph": statistics.median(
            seconds("-m", "recovery_engine", *words) / seconds("-c", "import langgraph.graph")
            for _ in range(7)
        )
        for words in (["classify", "503 Service Unavailable"], ["--help"])
    }


def measure():
    """Each ratio with its aim."""
    logging.getLogger("recovery_engine").setLevel(logging.ERROR)
    with (
        tempfile.TemporaryDirectory() as folder,
        Engine(Path(folder, "ledger.db"), policy=UNLIMITED) as engine,
    ):
        ratios = healthy(engine) | healthy_agents(engine) | healthy_model(engine)
        ratios |= bystanding(engine) | failing(engine) | memory(engine) | start_up()
    return {
        name: (value, next(aim for word, aim in AIMS.items() if word in name))
        for name, value in ratios.items()
    }


if __name__ == "__main__":
    pprint(measure(), sort_dicts=False)
