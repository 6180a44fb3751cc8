"""An agent for processes that get killed. It lives in a folder, and logs its calls there."""

import itertools
import json
import os
import signal
import sys
from contextlib import contextmanager
from pathlib import Path

from langgraph.graph import START, StateGraph
from sqlalchemy import Engine as Sql
from sqlalchemy import event

from benchmarks.chaos import forks
from recovery_engine import Engine, Policy, current_attempt
from recovery_engine.cli import main
from recovery_engine.testing import FakeClock
from tests.kit import Trail, busy, denied, eventually, on_thread, sqlite_saver

START_TIME = 2e9


def die():
    os.kill(os.getpid(), signal.SIGKILL)


class Agent:
    """The graph `work -> after`. The nth call of `work` on a thread does the nth of `plan`."""

    def __init__(self, folder, plan, idempotent=None, clock=None):
        self.folder, self.plan = Path(folder), plan
        self.clock = clock or FakeClock(START_TIME)
        self.engine = Engine(
            self.folder / "ledger.db", policy=Policy(jitter=False), clock=self.clock
        )
        builder = StateGraph(Trail).add_node("after", lambda state: {"trail": ["after"]})
        builder.add_node("work", self.engine.node(self.work, idempotent=idempotent))
        builder.add_edge(START, "work").add_edge("work", "after")
        self.graph = builder.compile(checkpointer=sqlite_saver(self.folder / "graph.db"))

    def calls(self, thread="t1"):
        """The idempotency key of each call so far."""
        log = self.folder / f"{thread}.calls"
        return log.read_text().split() if log.exists() else []

    def work(self, state, config):
        thread = config["configurable"]["thread_id"]
        turn = self.plan[min(len(self.calls(thread)), len(self.plan) - 1)]
        # An append would be an effect of the step's.
        calls = [*self.calls(thread), current_attempt().idempotency_key]
        (self.folder / f"{thread}.calls").write_text("\n".join(calls))
        match turn:
            case "busy" | "wait":
                raise busy(retry_after=100 if turn == "wait" else None)
            case "denied":
                raise denied()
            case "die":
                die()
            case "hold":
                eventually((self.folder / "go").exists)
        return {"trail": ["work"]}

    def start(self, thread="t1"):
        return self.graph.invoke({"trail": []}, on_thread(thread), durability="sync")

    def carry_on(self):
        return self.graph.invoke(None, on_thread(), durability="sync")

    def trail(self, thread="t1"):
        return self.graph.get_state(on_thread(thread)).values["trail"]


class DyingClock(FakeClock):
    def sleep(self, seconds):
        die()


def in_process(target, *args):
    process = forks.Process(target=target, args=args, daemon=True)
    process.start()
    return process


def exit_code(process):
    process.join(60)
    return process.exitcode


def start(folder, plan, idempotent=None, die_in_a_wait=False):
    Agent(folder, plan, idempotent, DyingClock(START_TIME) if die_in_a_wait else None).start()


def resume(folder, plan, idempotent, commits=None):
    """Die just before the ledger's commit of that number. One precedes each checkpoint write."""
    agent, count = Agent(folder, plan, idempotent), itertools.count()
    event.listen(Sql, "commit", lambda _: next(count) == commits and die())
    (agent.folder / "outcomes").write_text(
        " ".join(resumed.outcome for resumed in agent.engine.resume(agent.graph))
    )


@contextmanager
def graph():
    yield Agent(".", json.loads(Path("plan.json").read_text())).graph


def command(folder, *words):
    """The `recovery` command, with its output in the folder."""
    os.chdir(folder)
    os.environ.pop("RECOVERY_LEDGER", None)  # The fork server keeps its first test's.
    sys.argv = ["recovery", *words]
    with Path("output").open("w") as output:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(output.fileno(), stream.fileno())
    main()
