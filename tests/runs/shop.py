"""Graphs with no marks that pay a real service, for processes that get killed."""

import asyncio
import signal
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import httpx
from langchain.agents import create_agent
from langchain_core.messages import ToolMessage
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Send

from recovery_engine import Engine
from recovery_engine.graph.checkpointer import awaitable
from recovery_engine.testing import FakeClock
from tests.agents.kit import Model, calling, tool
from tests.fleet.agent import die, exit_code, in_process
from tests.kit import Trail, on_thread, sqlite_saver


class Clerk(Model):
    """Pays until it has a receipt."""

    def _generate(self, messages, *args, **options):
        is_done = isinstance(messages[-1], ToolMessage)
        self.turns.append("done" if is_done else calling("pay", query="tea"))
        return super()._generate(messages)


class SlowSaver(SqliteSaver):
    """Never gets to store the checkpoint before the payment."""

    def put(self, config, checkpoint, metadata, versions):
        if metadata["step"] == 1:
            time.sleep(60)
        return super().put(config, checkpoint, metadata, versions)


class Shop:
    """It quotes, pays and ships. `dies` names the place at which its process is killed."""

    def __init__(self, folder, bank, shape="nodes", dies=None, **options):
        self.folder, self.bank, self.dies, self.options = Path(folder), bank, dies, options
        self.engine = Engine(self.folder / "ledger.db", clock=FakeClock(time.time()))
        self.saver = sqlite_saver(self.folder / "graph.db")
        self.input = {"messages": ["Tea."]} if shape == "agent" else {"trail": []}
        self.graph = getattr(self, f"as_{shape}")()

    def reach(self, place):
        if place == self.dies:
            die()

    def rename_table(self, old, new):
        with closing(sqlite3.connect(self.folder / "ledger.db")) as ledger:
            ledger.execute(f"ALTER TABLE {old} RENAME TO {new}")

    def quote(self, state):
        self.reach("quote")
        return {"trail": ["quote"]}

    def pay(self, state):
        httpx.post(f"{self.bank}/pay").raise_for_status()
        self.reach("pay")
        return {"trail": ["pay"]}

    async def apay(self, state):
        async with httpx.AsyncClient() as client:
            await client.post(f"{self.bank}/pay")
        self.reach("pay")
        return {"trail": ["pay"]}

    def ship(self, state):
        if self.dies == "ship":  # The payment's record ends in the background.
            store = self.engine.ledger.store
            [run] = store.runs.open_on("t1")
            while not all(write.is_saved for write in store.writes.of_run(run.id)):
                time.sleep(0.01)
        self.reach("ship")
        self.reach("ship, at once")
        return {"trail": ["ship"]}

    def chain(self, pay):
        steps = [("quote", self.quote), ("pay", pay), ("ship", self.ship)]
        return StateGraph(Trail).add_sequence(steps).add_edge(START, "quote")

    def guarded(self, builder):
        return self.engine.protect(builder, self.options or None).compile(checkpointer=self.saver)

    def as_nodes(self):
        return self.guarded(self.chain(self.pay))

    def as_async(self):
        return self.guarded(self.chain(self.apay))

    def as_subgraph(self):
        inner = self.chain(self.pay).compile()
        return self.guarded(StateGraph(Trail).add_node("inner", inner).add_edge(START, "inner"))

    def as_whole_subgraph(self):
        inner = self.engine.node(self.chain(self.pay).compile())
        return self.guarded(StateGraph(Trail).add_node("inner", inner).add_edge(START, "inner"))

    def as_fan_out(self):
        builder = StateGraph(Trail).add_node("pay", self.pay)
        return self.guarded(builder.add_conditional_edges(START, lambda state: [Send("pay", {})]))

    def as_step_in_an_unguarded_node(self):
        pay = self.engine.step(self.pay)
        return self.chain(lambda state: pay(state)).compile(checkpointer=self.saver)

    def as_step_among_guarded_nodes(self):
        pay, builder = self.engine.step(self.pay), StateGraph(Trail)
        steps = [("quote", self.engine.node(self.quote)), ("pay", lambda state: pay(state))]
        return builder.add_sequence(steps).add_edge(START, "quote").compile(self.saver)

    def as_graph_on_another_thread(self):
        inner = self.chain(self.pay).compile(checkpointer=sqlite_saver(self.folder / "inner.db"))

        def pay(state):
            return inner.invoke({"trail": []}, on_thread("inner"))

        return self.guarded(StateGraph(Trail).add_sequence([pay]).add_edge(START, "pay"))

    def as_agent(self):
        pay = tool("pay", lambda query: str(self.pay(query)))
        middleware = [self.engine.middleware()]
        clerk = Clerk(turns=[], prompts=[])
        return create_agent(clerk, [pay], middleware=middleware, checkpointer=self.saver)

    def work(self, **options):
        return self.engine.worker(self.graph, **options).run_once()

    @property
    def trail(self):
        return self.graph.get_state(on_thread()).values["trail"]

    @property
    def statuses(self):
        return [run.status for run in self.engine.ledger.runs()]


def _start(folder, bank, shape, dies, how, options):
    shop = Shop(folder, bank, shape, dies, **options)
    if how.pop("loses_a_checkpoint", False):
        shop.graph.checkpointer = SlowSaver(shop.saver.conn)
    if how.pop("loses_the_ledger", False):  # It takes the run, and refuses the payment's record.
        shop.engine.ledger.store.leases.show_life("opens the ledger", first=False)
        shop.rename_table("recovery_writes", "away")
    if dies == "ship, at once":
        shop.engine.ledger.store.writes.saved = lambda ids: None
    if how.pop("as_a_worker", False):
        shop.work(carry_on=True)
    elif how.pop("resumes", False):
        shop.graph.invoke(None, on_thread(), **how)
    elif shape == "async":
        shop.graph.checkpointer = awaitable(shop.saver)
        asyncio.run(shop.graph.ainvoke(shop.input, on_thread(), **how))
    else:
        shop.graph.invoke(shop.input, on_thread(), **how)
        shop.graph.invoke(None, on_thread(), **how)  # It passes a breakpoint.


def killed(folder, bank, dies, shape="nodes", options=None, **how):
    """Run the shop in a process that dies there, and return it as the next process builds it."""
    how, options = {"durability": "sync"} | how, options or {}
    process = in_process(_start, folder, bank.url, shape, dies, how, options)
    assert exit_code(process) == -signal.SIGKILL
    return Shop(folder, bank.url, shape, **options)
