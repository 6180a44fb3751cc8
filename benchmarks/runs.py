"""What it costs that the ledger knows each live run: in time, in space and to a worker."""

import argparse
import asyncio
import json
import logging
import sqlite3
import statistics
import tempfile
import time
import uuid
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, StateGraph

from benchmarks.cost import Count, astep, step
from recovery_engine import Engine

AIMS = {20: 1.10, 1: 1.25}
"""By the number of nodes: how many times as long as a plain run a guarded one may take."""
SIZE_AIM, PASS_AIM = 1.0, 1.5
HEALTHY_RUNS, LIVE_RUNS, ROUNDS = 10_000, 100, 41
_NODES_A_ROUND, _WRITING_EVERY, _PASSES = 60, 20, 100


def chain(node: Callable[..., Any], length: int, checkpointer: Any) -> Any:
    builder = StateGraph(Count).add_sequence([(f"n{number}", node) for number in range(length)])
    return builder.add_edge(START, "n0").compile(checkpointer)


def new_thread() -> RunnableConfig:
    return {"configurable": {"thread_id": uuid.uuid4().hex}}


async def _ratios(
    ours: Callable[[], Awaitable[None]], plain: Callable[[], Awaitable[None]], rounds: int
) -> list[float]:
    """The median ratios of wall time and of CPU time, over rounds that alternate the two."""

    async def times(work: Callable[[], Awaitable[None]]) -> tuple[float, float]:
        wall, cpu = time.perf_counter(), time.process_time()
        await work()
        return time.perf_counter() - wall, time.process_time() - cpu

    await ours(), await plain()
    pairs = [(await times(ours), await times(plain)) for _ in range(rounds)]
    return [round(statistics.median(a[n] / b[n] for a, b in pairs), 2) for n in (0, 1)]


async def run_cost(folder: Path, length: int, rounds: int, *, is_async: bool) -> list[float]:
    """A healthy run against a plain one. Each has a checkpointer of its own, on disk."""

    async def run(graph: Any) -> None:
        for _ in range(_NODES_A_ROUND // length):
            if is_async:
                await graph.ainvoke({"n": 0}, new_thread())
            else:
                graph.invoke({"n": 0}, new_thread())

    async with AsyncExitStack() as stack:
        engine, graphs = stack.enter_context(Engine(folder / "ledger.db")), []
        bare = astep if is_async else step
        for node in (engine.node(bare), bare):
            path = str(folder / f"{uuid.uuid4().hex}.db")
            saver = (
                await stack.enter_async_context(AsyncSqliteSaver.from_conn_string(path))
                if is_async
                else stack.enter_context(SqliteSaver.from_conn_string(path))
            )
            graphs.append(chain(node, length, saver))
        return await _ratios(partial(run, graphs[0]), partial(run, graphs[1]), rounds)


def ledger_sizes(folder: Path, sizes: tuple[int, int]) -> dict[str, list[int]]:
    """The bytes and the rows of one ledger, after each of those numbers of healthy runs."""

    def append(state: Count) -> Count:
        with (folder / "appended.txt").open("a") as file:
            file.write(".")
        return state

    path, found = folder / "sized.db", []
    with Engine(path) as engine, SqliteSaver.from_conn_string(str(folder / "sized-t.db")) as saver:
        saver.conn.execute("PRAGMA synchronous = OFF")
        nodes = engine.node(step, idempotent=False), engine.node(append), engine.node(step)
        unsafe, writing, empty = (chain(node, 1, saver) for node in nodes)
        for number in range(1, sizes[-1] + 1):
            if graph := {0: unsafe, 1: writing}.get(number % _WRITING_EVERY):
                graph.invoke({"n": 0}, new_thread())
            else:
                empty.invoke({"n": 0}, new_thread(), durability="exit")
            if number in sizes:
                engine.ledger.store.journal.flush()
                found.append(_size_of(path))
    return {"bytes": [size for size, _ in found], "rows": [rows for _, rows in found]}


def _size_of(path: Path) -> tuple[int, int]:
    """The bytes of all pages, free ones too, wherever SQLite has them now; and the rows.

    The totals are left out of the rows, since they have one for each minute and not for each run.
    """
    with closing(sqlite3.connect(path)) as db:

        def number(query: str) -> int:
            return int(db.execute(query).fetchone()[0])

        tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        rows = sum(
            number(f"SELECT count(*) FROM {name}") for (name,) in tables if "totals" not in name
        )
        return number("PRAGMA page_count") * number("PRAGMA page_size"), rows


async def pass_costs(folder: Path, sizes: tuple[int, int]) -> list[float]:
    """The median CPU milliseconds of a worker's pass, while that many runs wait inside a node."""
    released, arrivals, runs, workers = asyncio.Event(), asyncio.Semaphore(0), [], []

    async def waits(state: Count) -> Count:
        arrivals.release()
        await released.wait()
        return state

    async def one_pass(worker: Any) -> float:
        started = time.process_time()
        await worker.arun_once()
        return 1000 * (time.process_time() - started)

    async with AsyncExitStack() as stack:
        for size in sizes:
            engine = stack.enter_context(Engine(folder / f"live-{size}.db"))
            saver = AsyncSqliteSaver.from_conn_string(str(folder / f"live-{size}-t.db"))
            graph = chain(engine.node(waits), 1, await stack.enter_async_context(saver))
            for _ in range(size):
                run = graph.ainvoke({"n": 0}, new_thread(), durability="sync")
                runs.append(asyncio.create_task(run))
                await arrivals.acquire()
            assert len(engine.ledger.runs(status="running")) == size
            workers.append(engine.worker(graph, carry_on=True))
        rounds = [[await one_pass(worker) for worker in workers] for _ in range(_PASSES)]
        released.set()
        await asyncio.gather(*runs)
    return [round(statistics.median(costs), 2) for costs in zip(*rounds, strict=True)]


def measure(
    healthy: int = HEALTHY_RUNS, live: int = LIVE_RUNS, rounds: int = ROUNDS
) -> dict[str, Any]:
    """`healthy` and `live` are the smaller numbers of runs. The larger are ten times those."""
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as name:
        folder, costs = Path(name), {}
        for length, aim in AIMS.items():
            for way in ("sync", "async"):
                ratios = asyncio.run(run_cost(folder, length, rounds, is_async=way == "async"))
                costs[f"{length} node{'s' * (length > 1)}, {way}"] = [*ratios, aim]
        passes = asyncio.run(pass_costs(folder, (live, 10 * live)))
        sizes = ledger_sizes(folder, (healthy, 10 * healthy))
    return {"wall, cpu, aim": costs, "pass_ms": passes, "ledger": sizes}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.runs", description=__doc__)
    parser.add_argument("--healthy", type=int, default=HEALTHY_RUNS, help="runs before the size")
    parser.add_argument("--live", type=int, default=LIVE_RUNS, help="runs during a worker's pass")
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    given = vars(parser.parse_args())
    if min(given.values()) < 1:
        parser.error("each number must be 1 or more")
    print(json.dumps(measure(**given), indent=2))
