"""Kill workers at random while a service fails, and count what went wrong.

Three real `recovery worker` processes, four that send turns and two that send answers twice share a
ledger and a checkpointer. On PostgreSQL the server crashes too. Only the workers carry a killed run
on. The seed fixes the faults and the kills that are drawn; what each one strikes depends on timing.
"""

import argparse
import json
import multiprocessing
import random
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from benchmarks import chaos_roles
from benchmarks.chaos_agent import checkpointer
from benchmarks.chaos_evidence import history, situations
from benchmarks.chaos_jobs import Jobs
from benchmarks.chaos_person import Person
from benchmarks.chaos_postgres import MISSING, Postgres, programs
from benchmarks.chaos_roles import ROLES
from benchmarks.chaos_shop import Shop
from benchmarks.chaos_verdict import Verdict
from recovery_engine.ledger.ledger import Ledger

_KILLS_PER_RESTART = 25
_PATIENCE = 45
"""Seconds with no request at the service, after which what is unfinished counts as stuck."""

# Forking from a process that has done the imports makes a restart cheap.
forks = multiprocessing.get_context("forkserver")
forks.set_forkserver_preload(
    [
        *(chaos_roles.__name__, "langgraph.checkpoint.postgres"),
        *("recovery_engine.worker.local", "recovery_engine.worker.server"),
    ]
)


class Fleet:
    """Keeps one process running for each role."""

    def __init__(self, environment: dict[str, str], folder: Path) -> None:
        self._environment, self._folder = environment, folder
        self._processes: dict[str, Any] = {}

    def revive(self) -> None:
        for role in ROLES:
            if role not in self._processes or not self._processes[role].is_alive():
                given = role, self._environment, self._folder
                process = forks.Process(target=chaos_roles.play, args=given)
                process.start()
                self._processes[role] = process

    def all_working(self) -> bool:
        """Whether every worker is past its start, where SIGTERM has no handler yet."""
        logs = [self._folder / f"{process.pid}.log" for process in self._workers()]
        return all(log.exists() and "Working for" in log.read_text() for log in logs)

    def role_of(self, pid: int) -> str | None:
        return next((role for role, p in list(self._processes.items()) if p.pid == pid), None)

    def is_worker(self, pid: int) -> bool:
        return (self.role_of(pid) or "").startswith("worker")

    def kill(self, role: str) -> None:
        self._processes[role].kill()

    def stop_workers(self) -> int:
        """Send SIGTERM, and return how many did not exit cleanly."""
        workers = self._workers()
        for process in workers:
            process.terminate()
        for process in workers:
            process.join(_PATIENCE)
        return sum(process.exitcode != 0 for process in workers)

    def close(self) -> None:
        for process in self._processes.values():
            process.kill()
            process.join()

    def _workers(self) -> list[Any]:
        return [process for role, process in self._processes.items() if "worker" in role]


class Run:
    def __init__(self, shop: Shop, fleet: Fleet, person: Person, seed: int) -> None:
        self._shop, self._fleet, self._person = shop, fleet, person
        self._dice = random.Random(seed)

    def until(self, condition: Callable[[], object]) -> bool:
        """Answer questions and replace dead processes. False if the service falls silent first."""
        effects, heard = -1, 0.0
        while not condition():
            if effects != self._shop.effects.total():
                effects, heard = self._shop.effects.total(), time.monotonic()
            if time.monotonic() > heard + _PATIENCE:
                return False
            self._fleet.revive()
            self._person.look()
            time.sleep(0.05)
        return True

    def kill_one(self) -> bool:
        """Kill in mid-call, just after a call, or at any time. False if the work has dried up."""
        dice, struck = self._dice, threading.Event()
        calls, how = dice.randint(2, 6), dice.choice(["mid-call", "after", "any"])
        delay, anyone = dice.uniform(0, 0.04), dice.choice(ROLES)

        def kill(role: str) -> None:
            self._fleet.kill(role)
            struck.set()

        def strike(pid: int) -> None:
            nonlocal calls
            if (caller := self._fleet.role_of(pid)) is None or (calls := calls - 1) != 0:
                return
            if how == "mid-call":
                kill(caller)
            else:
                threading.Timer(delay, kill, [caller if how == "after" else anyone]).start()

        self._shop.in_mid_call = strike
        return self.until(struck.is_set)


def measure(
    kills: int = 200,
    database: str = "sqlite",
    seed: int = 1,
    server: Postgres | None = None,
) -> dict[str, Any]:
    """The counts of one run. `server` is one to use in place of a new one."""
    folder, shop, started = Path(tempfile.mkdtemp(prefix="chaos-")), Shop(seed), time.monotonic()
    with ExitStack() as stack:
        location, checkpoints = str(folder / "ledger.db"), str(folder / "checkpoints.db")
        if database == "postgres":
            server = server or stack.enter_context(Postgres())
            location = checkpoints = server.new_database()
        with checkpointer(checkpoints) as saver:
            saver.setup()
        stack.enter_context(shop.service)
        environment = {"RECOVERY_LEDGER": location, "CHAOS_CHECKPOINTS": checkpoints}
        fleet = Fleet(environment | {"CHAOS_SERVICE": shop.service.url}, folder)
        stack.callback(fleet.close)
        stack.callback((ledger := Ledger(location)).close)
        jobs = Jobs(shop, seed, fleet.is_worker)
        person = Person(shop, jobs, ledger, seed)
        run, killed, restarts = Run(shop, fleet, person, seed), 0, 0
        while killed < kills and run.kill_one():
            is_due = killed % _KILLS_PER_RESTART == min(kills, _KILLS_PER_RESTART) // 2
            if server and is_due:
                server.crash()
                server.start()
                restarts += 1
            killed += 1
        jobs.taking_orders = False
        verdict = Verdict(shop, jobs, person, stack.enter_context(checkpointer(checkpoints)))
        run.until(lambda: verdict.has_settled() and person.is_idle and fleet.all_working())
        unclean_exits = fleet.stop_workers()
        wrong = verdict.count() | {"unclean_exits": unclean_exits}
        clean = killed == kills and not any(wrong.values())
        result = {"database": database, "seed": seed, "kills": killed, "restarts": restarts}
        result |= situations(shop, jobs, person, ledger, folder) | wrong
        result |= {"seconds": round(time.monotonic() - started), "clean": clean}
        if not clean:
            (folder / "history.txt").write_text(history(shop, ledger))
            result |= {"logs": str(folder), "wrong": {n: v for n, v in verdict.find().items() if v}}
    if clean:
        shutil.rmtree(folder)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.chaos", description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--database", choices=["sqlite", "postgres"], default="sqlite")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.kills < 1:
        parser.error("--kills must be 1 or more")
    if options.database == "postgres" and programs() is None:
        parser.error(MISSING)
    result = measure(**vars(options))
    print(json.dumps(result, indent=2))
    sys.exit(0 if result["clean"] else 1)


if __name__ == "__main__":
    main()
