"""What becomes of whole agents' tasks under each contender.

`python -m benchmarks.outcomes` lists the endings fault by fault.
"""

import argparse
import logging
import random
import tempfile
import threading
import time
import warnings
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from langchain_core.messages import AIMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite import SqliteSaver

from benchmarks import workload
from benchmarks.contenders import CONTENDERS, Parts, build
from benchmarks.model import PAID
from benchmarks.provider import Provider
from benchmarks.shop import Shop, Tools
from recovery_engine import Engine, Policy
from recovery_engine.core import choosing
from recovery_engine.testing import FakeClock, FaultyService

SEED = 1
AFTERWARDS = 600
"""The most seconds that the worker goes on for after the last task."""
ENDINGS = ("completed", "asked", "crashed", "gave up", "silently wrong")


@dataclass
class Run:
    tasks: list[workload.Task]
    endings: list[str]
    keys_leaked: int
    requests_while_down: int

    def totals(self):
        return {ending: self.endings.count(ending) for ending in ENDINGS} | {
            "effects repeated": sum(max(0, len(task.payments) - 1) for task in self.tasks),
            "keys leaked": self.keys_leaked,
            "model calls": sum(task.model_calls for task in self.tasks),
            "requests": sum(task.requests for task in self.tasks),
            "requests while down": self.requests_while_down,
        }

    def lost(self, other):
        """How many tasks the other run completed, and this one did not."""
        pairs = zip(self.endings, other.endings, strict=True)
        return sum(theirs == "completed" != own for own, theirs in pairs)

    def endings_of(self, faults):
        return Counter(self.endings[task.order] for task in self.tasks if task.fault in faults)


@contextmanager
def simulated_time():
    """Every contender's sleeps move the clock that the services read, and take no time."""
    clock, real_monotonic = FakeClock(), time.monotonic
    start, real_sleep = clock.now(), time.sleep
    strangers = set(threading.enumerate()) - {threading.current_thread()}

    def sleep(seconds):
        # Such as a database client's monitor, which would run the clock on for days.
        (real_sleep if threading.current_thread() in strangers else clock.advance)(seconds)

    random.seed(SEED)
    with (
        patch("time.sleep", sleep),
        patch("time.monotonic", lambda: real_monotonic() + clock.now() - start),
        patch.object(choosing, "_dice", random.Random(SEED)),
    ):
        yield clock


def run(contender, tasks):
    """The tasks run in turn. The worker finds work only where the engine is used."""
    with tempfile.TemporaryDirectory() as folder, simulated_time() as clock:
        shop = Shop(clock, tasks)
        with (
            FaultyService(shop.respond) as service,
            FaultyService(Provider(clock, tasks).respond) as provider,
            Engine(Path(folder, "ledger.db"), policy=Policy.unattended(), clock=clock) as engine,
            SqliteSaver.from_conn_string(f"{folder}/checkpoints.db") as saver,
            warnings.catch_warnings(action="ignore"),
        ):
            saver.conn.execute("PRAGMA synchronous = OFF")
            models = (
                ChatOpenAI(model=name, base_url=provider.url, api_key="unused")
                for name in ("main", "fallback")
            )
            parts = Parts(*models, Tools(service.url, tasks), engine)
            graph = build(contender, parts).compile(checkpointer=saver)
            worker = engine.worker(graph, concurrency=1)
            for task in tasks:
                shop.down = task.fault == "outage"
                _start(graph, task)
                clock.advance(1)
                worker.run_once()
            end = clock.now() + AFTERWARDS
            while clock.now() < end and any(each.parked for each in engine.ledger.pending()):
                clock.advance(5)
                worker.run_once()
            endings = [_ending(task, graph.get_state(_thread(task))) for task in tasks]
        stored = b"".join(path.read_bytes() for path in Path(folder).iterdir())
    leaked = sum(task.key_in_prompt or task.key.encode() in stored for task in tasks)
    return Run(tasks, endings, leaked, shop.requests_while_down)


def _thread(task):
    return {"configurable": {"thread_id": str(task.order)}}


def _start(graph, task):
    mode = "messages" if task.streams else "values"
    with suppress(Exception):  # The thread shows that it did not end.
        input = {"messages": task.messages()}
        list(graph.stream(input, _thread(task), stream_mode=mode, durability="sync"))


def _ending(task, state):
    """The thread's last word, held against the shop's books."""
    if state.interrupts:
        return "asked"
    if state.tasks:
        return "crashed"
    last = state.values["messages"][-1]
    if last.text == PAID:
        return "completed" if task.payments == [(task.price, task.address)] else "silently wrong"
    says_so = last.text or last.response_metadata.get("normalized_finish_reason") == "refusal"
    return "gave up" if says_so and isinstance(last, AIMessage) else "silently wrong"


def compare(make_tasks, names=CONTENDERS):
    return {name: run(CONTENDERS[name], make_tasks()) for name in names}


def measure():
    # An outage of the shop is the same to a contender whether it is equipped or not.
    plain = [name for name in CONTENDERS if "equipped" not in name and "one payment" not in name]
    return compare(lambda: workload.mixed(SEED)), compare(lambda: workload.outage(SEED), plain)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.outcomes", description=__doc__)
    parser.add_argument("--contender", action="append", choices=CONTENDERS)
    parser.add_argument("--fault", action="append", choices=workload.EVERY_FAULT)
    parser.add_argument("--seed", type=int, default=SEED, help="of the tasks")
    given = parser.parse_args()
    logging.disable(logging.WARNING)
    faults = given.fault or workload.EVERY_FAULT
    for name in given.contender or CONTENDERS:
        result = run(CONTENDERS[name], workload.mixed(given.seed, faults))
        print(f"{name}: {result.totals()}")
        for fault in faults:
            endings = sorted(result.endings_of([fault]).items())
            print(f"  {fault:24}", ", ".join(f"{n} {ending}" for ending, n in endings), flush=True)
