"""Threads of unmarked, hand-written graphs: paused, parked and killed, with their runs.

Run this module to store a new release's. Each thread is written by a process of its own.
"""

import multiprocessing
import os
import signal
import sqlite3
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command

from recovery_engine import Engine, Escalated, Policy
from recovery_engine.testing import FakeClock
from tests.agents.kit import model
from tests.compatibility import midway, stored
from tests.kit import Script, busy, denied, on_thread, sqlite_saver

FOLDER = "unmarked"
BOOKS = Path("books.txt")
"""A payment is a line that is appended to this file, in the current folder."""
ODD = "The spindle sulks"
THREADS = ("in doubt", "killed paying", "killed after paying", "model down", "typed at")
MIDWAY = (
    *("second interrupt", "finished task", "task asks", "batch asks", "waiting"),
    *("in an unsafe call", "after an unsafe call", "batch round", "undo asks"),
)
"""Those of `midway`'s threads that are not cut off at a point which only release 0.2.0 had."""


def graph(name, engine, saver, *, mended):
    """The chat `pay -> ship -> write`, with the fault that the thread is named for."""
    chat = engine.model(model(*[busy()] * 9 * (name == "model down" and not mended), "Sent."))

    def strike(faults):
        if not mended and (fault := faults.get(name)) is midway.KILL:
            time.sleep(0.3)  # LangGraph saves what has finished from another thread.
            os.kill(os.getpid(), signal.SIGKILL)
        elif not mended and fault:
            raise fault

    def pay(state):
        with BOOKS.open("a") as books:
            books.write(f"{name}\n")
        strike({"in doubt": busy(), "killed paying": midway.KILL})

    def ship(state):
        strike({"killed after paying": midway.KILL, "typed at": denied()})

    def write(state):
        return {"messages": [chat.invoke(state["messages"])]}

    builder = StateGraph(MessagesState).add_sequence([pay, ship, write]).add_edge(START, "pay")
    return engine.protect(builder).compile(checkpointer=saver)


def start(name, folder):
    os.chdir(folder)
    options = {"policy": Policy(jitter=False), "clock": FakeClock(start=midway.NOW)}
    with Engine("ledger.db", redact=stored.PATHS, reader=Script("transient"), **options) as engine:
        if name == THREADS[0]:
            with suppress(Escalated):
                engine.step(Script(Exception(ODD), None), name="spin")()
        chat = graph(name, engine, sqlite_saver("checkpoints.db"), mended=False)
        chat.invoke({"messages": ["Tea, please."]}, on_thread(name))
        if name == "typed at":
            chat.invoke(Command(resume="skip"), on_thread(name))


def write(folder):
    jobs = [(start, name) for name in THREADS] + [(midway.start, name) for name in MIDWAY]
    for target, name in jobs:
        process = multiprocessing.get_context("fork").Process(target=target, args=(name, folder))
        process.start()
        process.join()
        assert process.exitcode in (0, -signal.SIGKILL), name
    # A killed process leaves its lease, which runs out by the clock of the machine that wrote it.
    with closing(sqlite3.connect(folder / "ledger.db")) as ledger, ledger:
        ledger.execute("DELETE FROM recovery_leases")


if __name__ == "__main__":
    stored.store(f"{sys.argv[1]}/{FOLDER}", write)
