"""A forked child and its parent each keep every record, whatever the other does."""

import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from recovery_engine import Ledger

pytestmark = pytest.mark.slow

START = """
import faulthandler, gc, multiprocessing, os, signal, sys, threading
from pathlib import Path
from recovery_engine import Engine, Escalated, Ledger, Policy
from tests.kit import Script, asked, busy, eventually, on_thread, two_steps
from tests.ledger.entries import recover

location, folder = sys.argv[1], Path(sys.argv[2])
engine = Engine(location)
say = lambda word: (folder / word).touch()
hear = lambda word: eventually((folder / word).exists)

def fork():
    if (child := os.fork()) == 0:
        faulthandler.register(signal.SIGALRM, chain=True)
        signal.alarm(30)
    return child

def collect():
    assert os.wait()[1] == 0
"""


@pytest.fixture
def run(tmp_path):
    def run(location, program):
        """Returns once the program's children have ended too, since they hold its output."""
        command = [sys.executable, "-c", START + textwrap.dedent(program), location, tmp_path]
        root = Path(__file__).parents[2]
        done = subprocess.run(command, cwd=root, capture_output=True, text=True, timeout=100)
        assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
        return done.stdout.split()

    return run


def steps(location):
    return sorted(incident.step for incident in Ledger(location).incidents())


@pytest.mark.parametrize("parent_ends", ["engine.close(); say('gone'); collect()", "pass"])
@pytest.mark.parametrize("child_ends", ["os._exit(0)", "sys.exit()"])
@pytest.mark.thorough
def test_a_child_outlives_its_parents_ledger(run, location, parent_ends, child_ends):
    run(
        location,
        f"""
        recover(engine, "parent")
        reader, parent = Ledger(location), os.getpid()
        reader.pending()
        Ledger(location).pending()
        if fork() == 0:
            recover(engine, "early")
            say("forked")
            eventually(lambda: (folder / "gone").exists() or os.getppid() != parent)
            recover(engine, "late")
            assert engine.ledger.store.intents.claim("paid", None)
            {child_ends}
        hear("forked")
        reader.close()
        gc.collect()
        {parent_ends}
        """,
    )
    assert steps(location) == ["early", "late", "parent"]
    assert Ledger(location).store.intents.exists("paid")


@pytest.mark.thorough
def test_forks_beside_a_thread_that_is_writing(run, location):
    [written] = run(
        location,
        """
        recover(engine, "parent")  # Python cannot fork safely while another thread imports.
        stop, count = threading.Event(), 1

        def write():
            global count
            while not stop.wait(0.001):
                recover(engine, "parent")
                count += 1

        (writer := threading.Thread(target=write, daemon=True)).start()
        for number in range(8):
            if fork() == 0:
                recover(engine, "child")
                sys.exit()
            collect()
        stop.set()
        writer.join()
        print(count)
        """,
    )
    assert steps(location) == ["child"] * 8 + ["parent"] * int(written)


def test_a_child_forked_in_mid_write_runs_no_unsafe_step_on_sqlite(run, tmp_path):
    program = """
        engine = Engine(location, policy=Policy(max_retries=0))
        with engine.ledger.store.journal.transaction():
            if fork() == 0:
                pay = Script({})
                graph = two_steps(engine.node(pay, idempotent=False))
                question = asked(graph.invoke({"trail": []}, on_thread(), durability="sync"))
                print(pay.calls, question["code"], flush=True)
                os._exit(0)
            collect()
        """
    assert run(str(tmp_path / "ledger.db"), program) == ["0", "LEDGER_UNAVAILABLE"]


def test_a_multiprocessing_child_writes_its_totals_as_it_ends(run, location):
    program = """
        from sqlalchemy import select
        from recovery_engine.ledger.tables import totals

        recover(engine)
        healthy = engine.step(int)
        healthy()
        child = multiprocessing.get_context("fork").Process(target=healthy)
        child.start()
        child.join()
        engine.close()
        print(sum(row.healthy for row in engine.ledger.store.journal.rows(select(totals))))
        """
    assert run(location, program) == ["2"]


def test_a_probe_in_flight_at_the_fork_does_not_keep_the_childs_circuit_shut(run):
    program = """
        engine = Engine(location, policy=Policy(
            max_retries=0, circuit_threshold=1, circuit_cooldown=0
        ))
        try:
            engine.step(Script(busy()), dependency="bank")()
        except Escalated:
            pass
        probe = engine.step(lambda: (say("probing"), hear("over")), dependency="bank")
        threading.Thread(target=probe).start()
        hear("probing")
        if fork() == 0:
            print(engine.step(Script("passed"), dependency="bank")())
            sys.exit()
        os.wait()
        say("over")
        """
    assert run(":memory:", program) == ["passed"]
