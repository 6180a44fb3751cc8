"""Threads that were stored in the middle of something. Run this module to store a new release's.

Each is written by a process of its own, which pauses, is drained or is killed. The points at which
`kill_before` strikes are named as release 0.2.0 saved them.
"""

import multiprocessing
import os
import signal
import sqlite3
import sys
import time
from collections import Counter
from contextlib import closing, suppress

from langchain.agents import create_agent
from langchain.agents.middleware import ModelFallbackMiddleware
from langchain_core.messages import AIMessage
from langchain_core.tools import ToolException
from langgraph.errors import GraphDrained
from langgraph.func import task
from langgraph.graph import START, StateGraph
from langgraph.runtime import RunControl
from langgraph.types import Command, interrupt

from recovery_engine import Engine, Failure, Policy
from recovery_engine.testing import FakeClock
from tests.agents.kit import Model, model, tool
from tests.compatibility import stored
from tests.kit import Trail, busy, denied, on_thread, sqlite_saver

FOLDER = "midway"
NOW = 1_800_000_000
KILL = object()
THREADS = {}


def thread(name, *answers, **options):
    """Register a graph's builder. The answers are given before its thread is stored."""

    def register(build):
        THREADS[name] = build, answers, options
        return build

    return register


def reply(output, answer):
    """LangGraph lists the interrupt of a `@task` once more for each caller."""
    [id] = {pause.id for pause in output["__interrupt__"]}
    return Command(resume={id: answer})


def wrong():
    return Failure("no such column", category="logic", effect="none")


def unset():
    return Failure("the region is not set", category="configuration", effect="none")


class State(Trail, total=False):
    ids: list
    rows: list


class Shop:
    """Builds one thread's graph, and lists the work that gets done. Once mended, nothing fails."""

    def __init__(self, name, engine, saver, *, mended):
        self.name, self.engine, self.saver, self.mended = name, engine, saver, mended
        self.done, self._calls, self.control = [], Counter(), RunControl()
        self.input = {"trail": [], "ids": [1, 2, 3]}
        build, _, options = THREADS[name]
        self.graph = build(self, **options)

    def run(self, input):
        config = on_thread(self.name)
        return self.graph.invoke(input, config, durability="sync", control=self.control)

    def fail(self, name, *faults):
        """Meet the next of `faults`, if one is left. None stands for a call that works."""
        self._calls[name] += 1
        fault = None if self.mended else dict(enumerate(faults, 1)).get(self._calls[name])
        if fault is KILL:
            self.kill()
        elif fault is not None:
            raise fault

    def work(self, name, *faults):
        self.fail(name, *faults)
        self.done.append(name)
        return name

    def node(self, name, *faults):
        return lambda state: {"trail": [self.work(name, *faults)]}

    def kill(self):
        if not self.mended:
            time.sleep(0.3)  # LangGraph saves what has finished from another thread.
            os.kill(os.getpid(), signal.SIGKILL)

    def kill_before(self, method, test):
        """Die in place of the first call of the checkpointer's `method` that passes `test`."""
        save = getattr(self.saver, method)

        def save_or_die(config, saved, *rest):
            if test(config["configurable"]["checkpoint_ns"], saved):
                self.kill()
            return save(config, saved, *rest)

        setattr(self.saver, method, save_or_die)

    def kill_before_checkpoint(self, stage):
        """Die after a stage's writes, which lead to `stage`, and before their checkpoint."""

        def leads_there(namespace, checkpoint):
            return checkpoint["channel_values"].get("recovery", {}).get("stage") == stage

        self.kill_before("put", leads_there)

    def kill_before_record(self, kind):
        def is_record(namespace, writes):
            return any(to == "__recovery_note__" and value[0] == kind for to, value in writes)

        self.kill_before("put_writes", is_record)

    def chain(self, *nodes, inner=False):
        builder = StateGraph(State)
        names = [f"{self.name} {n}" for n in range(len(nodes))]
        builder.add_sequence(list(zip(names, nodes, strict=True))).add_edge(START, names[0])
        return builder.compile(checkpointer=None if inner else self.saver)

    def retried(self, work, fault=None):
        """A graph whose one guarded node fails once, and does `work` in its retry."""

        def node(state):
            self.fail("connect", fault or busy())
            return {"trail": work()}

        return self.chain(self.engine.node(node))

    def agent(self, chat, tools, *middleware):
        self.input = {"messages": [("user", "order")]}
        return create_agent(chat, tools, middleware=middleware, checkpointer=self.saver)


# Paused inside a stage.


@thread("second interrupt", "large")
def _(shop):
    return shop.retried(lambda: [shop.work(f"{interrupt('size?')} {interrupt('colour?')}")])


@thread("inner graph")
def _(shop):
    ship = lambda state: {"trail": [shop.work(f"ship {interrupt('where?')}")]}  # noqa: E731
    inner = shop.chain(shop.node("pay"), ship, inner=True)
    return shop.retried(lambda: inner.invoke({"trail": []})["trail"])


@thread("finished task")
def _(shop):
    @task
    def pay(what):
        return shop.work(f"pay {what}")

    def order():
        paid = [pay("goods").result(), pay("tax").result()]
        return [*paid, pay(interrupt("tip?")).result(), pay(interrupt("more?")).result()]

    return shop.retried(order)


@thread("task interrupts", "large")
def _(shop):
    @task
    def pay():
        return shop.work("pay")

    @task
    def choose():
        paid = pay().result()
        return [paid, shop.work(f"{interrupt('size?')} {interrupt('colour?')}")]

    return shop.retried(lambda: choose().result())


@thread("task runs a graph")
def _(shop):
    ship = lambda state: {"trail": [shop.work(f"ship {interrupt('where?')}")]}  # noqa: E731
    inner = shop.chain(shop.node("pay"), ship, inner=True)

    @task
    def order():
        return inner.invoke({"trail": []})["trail"]

    return shop.retried(lambda: order().result())


@thread("task asks")
def _(shop):
    @task
    @shop.engine.node(idempotent=False)
    def pay(order):
        return shop.work("pay")

    @task
    @shop.engine.node
    def mail(order):
        return shop.work("mail", denied())

    return shop.retried(lambda: [pay(1).result(), mail(1).result()])


@thread("fix interrupts")
def _(shop):
    def set_region(diagnosis):
        shop.work(f"set {interrupt('region?')}")

    return shop.chain(shop.engine.node(shop.node("fetch", unset()), fix=set_region))


# Killed or drained in a node's recovery.


@thread("waiting")
def _(shop):
    clock = shop.engine.services.clock
    sleep = clock.sleep
    clock.sleep = lambda seconds: shop.kill() if seconds and not shop.mended else sleep(seconds)
    return shop.chain(shop.engine.node(shop.node("fetch", busy(), busy())))


@thread("in an unsafe call", pay=[KILL], ship=[])
@thread("after an unsafe call", pay=[], ship=[KILL])
@thread("ordered, in an unsafe call", "retry", pay=[KILL], ship=[], fault=denied())
@thread("ordered, after an unsafe call", "retry", pay=[], ship=[KILL], fault=denied())
def _(shop, pay, ship, fault=None):
    paying = shop.engine.node(shop.node("pay", *pay), idempotent=False)
    inner = shop.chain(shop.node("pack"), paying, shop.node("ship", *ship), inner=True)
    return shop.retried(lambda: inner.invoke({"trail": []})["trail"], fault)


@thread("failure written", faults=[busy(), busy()], stage="classify")
@thread("success written", faults=[busy()], stage="done")
def _(shop, faults, stage):
    shop.kill_before_checkpoint(stage)
    return shop.chain(shop.engine.node(shop.node("pay", *faults), idempotent=False))


@thread("drained")
def _(shop):
    def fetch(state):
        if not shop.mended:
            shop.control.request_drain()
        return {"trail": [shop.work("fetch", busy(), busy())]}

    return shop.chain(shop.engine.node(fetch))


# Batches.


@thread("batch asks", faults={"row 2": [denied()]})
@thread("batch round", "retry", faults={"row 2": [denied()], "row 3": [denied(), KILL]})
@thread(
    "unsafe batch round",
    "retry",
    faults={"row 2": [denied()], "row 3": [denied(), KILL]},
    idempotent=False,
)
@thread("batch cancel", "cancel", faults={"row 4": [denied()], "undo row 2": [KILL]})
@thread(
    "unsafe batch cancel",
    "cancel",
    faults={"row 4": [denied()], "undo row 2": [KILL]},
    idempotent=False,
)
def _(shop, faults, **options):
    def work(name):
        return shop.work(name, *faults.get(name, ()))

    shop.input["ids"] = [1, 2, 3, 4]
    options |= {"concurrency": 1, "undo": lambda id, row: work(f"undo {row}")}
    return shop.chain(shop.engine.bulk_node(lambda id: work(f"row {id}"), "ids", "rows", **options))


# Undos.


def trip(shop, undo_hotel):
    def book(name, undo):
        node = shop.node(name)
        return shop.engine.node(node, name=name, idempotent=False, undo=lambda *call: undo())

    return shop.chain(
        book("flight", lambda: shop.work("undo flight")),
        book("hotel", undo_hotel),
        book("car", lambda: shop.work("undo car")),
        shop.engine.node(shop.node("card", denied())),
    )


@thread("undo asks", "undo")
def _(shop):
    return trip(shop, lambda: shop.work("undo hotel", denied()))


@thread("undo interrupts", "undo", "ill")
def _(shop):
    return trip(shop, lambda: shop.work(f"undo hotel {interrupt('why?')} {interrupt('refund?')}"))


@thread("undo ended", "undo")
def _(shop):
    def undo_hotel():
        shop.kill_before("put_writes", lambda namespace, _: namespace.startswith("recovery:undo-"))
        shop.work("undo hotel")

    return trip(shop, undo_hotel)


# Tools and models. A first failure is saved with its next stage, and a later one before that.


@thread("hand-over planned", faults=[wrong()])
@thread("tool's mistake", faults=[busy(), wrong()])
@thread("tool's refusal", faults=[busy(), ToolException("No such order")])
@thread("tool's alternative", faults=[busy(), ToolException("Invalid date format")], mirror=True)
def _(shop, faults, mirror=False):
    def find_in_mirror(query=""):
        return shop.work("mirror")

    if len(faults) > 1:
        shop.kill_before_checkpoint("classify")
    else:
        shop.kill_before("put_writes", lambda _, writes: stage_in(writes) == "done")
    call = AIMessage("", tool_calls=[{"name": "find", "args": {}, "id": "find"}])
    guard = shop.engine.middleware({"find": {"alternatives": [find_in_mirror] * mirror}})
    find = tool("find", lambda query: shop.work("find", *faults))
    return shop.agent(model(*[call] * (not shop.mended)), [find], guard)


def stage_in(writes):
    return dict(writes).get("recovery", {}).get("stage")


def chat(shop, name, *turns):
    """A model whose calls are listed as work. Once mended, it says its name."""

    class Listed(Model):
        def _generate(self, messages, *args, **options):
            shop.work(name + " corrected" * ("[Automatic notice]" in messages[-1].text))
            return super()._generate(messages, *args, **options)

    return Listed(turns=[*(() if shop.mended else turns), name], prompts=[])


@thread("fallback", last=wrong(), borrowed=False)
@thread("borrowed fallback", last=denied(), borrowed=True)
def _(shop, last, borrowed):
    shop.kill_before_checkpoint("classify")
    main, spare = chat(shop, "main", busy(), last), chat(shop, "spare")
    if borrowed:
        return shop.agent(main, [], ModelFallbackMiddleware(spare), shop.engine.middleware())
    return shop.agent(main, [], shop.engine.middleware(fallback_models=[spare]))


@thread("re-ask")
def _(shop):
    shop.kill_before_checkpoint("classify")
    no_call = AIMessage("", response_metadata={"finish_reason": "tool_calls"})
    main = chat(shop, "main", busy(), no_call)
    return shop.agent(main, [tool("find", str)], shop.engine.middleware())


def start(name, folder):
    policy, clock = Policy(jitter=False), FakeClock(start=NOW)
    with Engine(folder / "ledger.db", policy=policy, clock=clock, redact=stored.PATHS) as engine:
        shop = Shop(name, engine, sqlite_saver(folder / "checkpoints.db"), mended=False)
        with suppress(GraphDrained):
            output = shop.run(shop.input)
            for answer in THREADS[name][1]:
                output = shop.run(reply(output, answer))
            assert "__interrupt__" in output, f"Thread '{name}' ran to its end."


def write(folder):
    for name in THREADS:
        process = multiprocessing.get_context("fork").Process(target=start, args=(name, folder))
        process.start()
        process.join()
        assert process.exitcode in (0, -signal.SIGKILL), name
    # A killed process leaves its lease, which runs out by the clock of the machine that wrote it.
    with closing(sqlite3.connect(folder / "ledger.db")) as ledger, ledger:
        ledger.execute("DELETE FROM recovery_leases")


if __name__ == "__main__":
    stored.store(f"{sys.argv[1]}/{FOLDER}", write)
