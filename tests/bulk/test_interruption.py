import asyncio
import signal
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from recovery_engine import Stopped
from recovery_engine.core.clock import Clock
from tests.bulk.kit import Loader, ids, importer
from tests.kit import asked, busy, eventually, on_thread, reply, sqlite_saver

T = on_thread()

KILLED = """
import os, signal, sys, threading
from pathlib import Path
from recovery_engine import Engine
from tests.bulk.kit import ids, importer
from tests.kit import on_thread, sqlite_saver

folder, stuck = Path(sys.argv[1]), threading.Barrier(5)

def load(item):
    if item >= 6:
        stuck.wait()
        threading.Event().wait()
    return item * 10

engine = Engine(folder / "ledger.db")
for name, idempotent in {"safe": True, "unsafe": False}.items():
    node = engine.bulk_node(load, "ids", "rows", concurrency=2, idempotent=idempotent)
    graph = importer(node, sqlite_saver(folder / f"{name}.db"))
    run = dict(target=graph.invoke, args=(ids(10), on_thread()), kwargs={"durability": "sync"})
    threading.Thread(**run).start()
stuck.wait()
os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.mark.slow
def test_after_a_kill_only_items_in_flight_repeat_and_unsafe_ones_are_asked_about(engine, tmp_path):
    command = [sys.executable, "-c", KILLED, str(tmp_path)]
    killed = subprocess.run(command, cwd=Path(__file__).parents[2], timeout=100)
    assert killed.returncode == -signal.SIGKILL

    def restarted(name, load, idempotent):
        node = engine.bulk_node(load, "ids", "rows", idempotent=idempotent)
        return importer(node, sqlite_saver(tmp_path / f"{name}.db"))

    rows, load = list(range(0, 100, 10)), Loader()
    assert restarted("safe", load, True).invoke(None, T)["rows"] == rows
    assert load.calls == Counter([6, 7, 8, 9])

    graph = restarted("unsafe", load := Loader(), False)
    paused = graph.invoke(None, T, durability="sync")
    assert load.calls == Counter([8, 9])
    assert (asked(paused)["reason"], asked(paused)["unsafe"]) == ("outcome_unknown", True)
    assert asked(paused)["report"].count("(outcome unknown)") == 2
    assert graph.invoke(reply(paused, "retry"), T, durability="sync")["rows"] == rows
    assert load.calls == Counter([6, 7, 8, 9])


def test_ctrl_c_ends_waits_starts_nothing_more_and_keeps_what_finished(make_engine):
    engine, load = make_engine(clock=Clock()), Loader(2, error=lambda: busy(retry_after=250))

    def interrupting(item):
        if item == 3:
            started.set()
            eventually(engine.ledger.incidents)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            eventually(lambda: engine.ledger.incidents(result="unresolved"))
        elif item == 2:
            started.wait(60)
        return load(item)

    started, saver = threading.Event(), sqlite_saver()
    graph = importer(engine.bulk_node(interrupting, "ids", "rows", concurrency=2), saver)
    # A shell starts a background job with this signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            graph.invoke(ids(9), T)
    finally:
        signal.signal(signal.SIGINT, before)
    eventually(lambda: all(thread.name != "recovery-bulk" for thread in threading.enumerate()))
    assert load.calls == Counter(range(4))
    load.broken = set()
    graph = importer(engine.bulk_node(load, "ids", "rows"), saver)
    assert len(graph.invoke(None, T)["rows"]) == 9
    assert load.calls == Counter([*range(9), 2])


def test_cancelling_the_run_cancels_items_in_flight_and_keeps_what_finished(engine):
    load, hanging = Loader(), []

    async def fetch(item):
        if item >= 4 and len(hanging) < 2:
            hanging.append(item)
            await asyncio.Event().wait()
        return load(item)

    async def run():
        graph = importer(engine.bulk_node(fetch, "ids", "rows", concurrency=2), InMemorySaver())
        running = asyncio.create_task(graph.ainvoke(ids(8), T))
        while len(hanging) < 2:
            await asyncio.sleep(0.005)
        running.cancel()
        with pytest.raises(asyncio.CancelledError):
            await running
        assert load.calls == Counter(range(4))
        return await graph.ainvoke(None, T)

    assert len(asyncio.run(run())["rows"]) == 8
    assert load.calls == Counter(range(8))


@pytest.mark.parametrize(
    ("idempotent", "undone"), [(True, [2, 1, 1, 0]), (None, [2, 1, 0]), (False, [2, 1, 0])]
)
def test_a_cancel_that_is_cut_off_carries_on_where_it_was(engine, idempotent, undone):
    calls = []

    def undo(item, result):
        calls.append(item)
        if len(calls) == 2:
            raise SystemExit

    options = {"undo": undo, "concurrency": 1, "idempotent": idempotent}
    graph = importer(engine.bulk_node(Loader(3), "ids", "rows", **options))
    with pytest.raises(SystemExit):
        graph.invoke(reply(graph.invoke(ids(4), T), "cancel"), T)
    with pytest.raises(Stopped) as stopped:
        graph.invoke(None, T)
    assert calls == undone
    assert ("Could not undo 1 item" in str(stopped.value)) == (not idempotent)
