"""The chaos run's processes: workers, starters of orders, and senders of answers."""

import os
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from langgraph.types import Command

from benchmarks import chaos_agent
from benchmarks.chaos_agent import engine, graph, service
from recovery_engine import AlreadyAnswered, Stopped
from recovery_engine.cli import main
from recovery_engine.protocol.questions import Status

ROLES = ("worker-1", "worker-2", "worker-3", "starter-1", "starter-2", "sender-1", "sender-2")


def play(role: str, environment: dict[str, str], logs: Path) -> None:
    os.environ.update(environment)
    with (logs / f"{os.getpid()}.log").open("a") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
    if role.startswith("worker"):
        sys.argv = ["recovery", "worker", f"{chaos_agent.__name__}:graph", "--interval", "0.1"]
        return main()
    do = _start_order if role.startswith("starter") else _send_answer
    with graph() as compiled:
        for job in _jobs(role):
            do(compiled, {"configurable": {"thread_id": job["order"]}}, job)
            engine().ledger.pending()  # Raises if a question is only in this process's buffer.


def _jobs(role: str) -> Iterator[dict[str, Any]]:
    job = None
    while True:
        asked = {"role": role, "after": job and job["id"]}
        if job := service().post("/next", json=asked).json()["job"]:
            yield job
        else:
            time.sleep(0.05)


def _start_order(compiled: Any, config: dict[str, Any], job: dict[str, Any]) -> None:
    """Run an order as far as its first question."""
    order = job["order"]
    if not engine().ledger.store.questions.find(thread_id=order):
        begun = compiled.get_state(config).created_at is not None
        input = None if begun else {"order": order, "messages": [("user", order)]}
        compiled.invoke(input, config, durability=job["durability"])


def _send_answer(compiled: Any, config: dict[str, Any], job: dict[str, Any]) -> None:
    """Send one answer twice at once. After a kill, send it again as a client would."""
    [paused] = engine().ledger.store.questions.find(id=job["id"])
    command = Command(resume={paused.origin.interrupt_id: job["answer"]})
    turned_away: list[bool] = []

    def by_command() -> None:
        try:
            compiled.invoke(command, config)
        except AlreadyAnswered:
            turned_away.append(True)
        except Stopped:
            pass

    def by_ledger() -> None:
        with suppress(AlreadyAnswered):
            engine().answer(job["id"], **job["answer"])

    if not paused.taken and not _has_paused(compiled.get_state(config), job["id"]):
        by_ledger()
    elif job["how"] == "command twice":
        with ThreadPoolExecutor() as pool:
            for sent in [pool.submit(by_command) for _ in range(2)]:
                sent.result()
    else:
        by_ledger()
        time.sleep(job["delay"])
        by_command()
    # Both are turned away if another run has the thread, and their error says to send it again.
    if len(turned_away) == 2 and engine().ledger.store.questions.find(Status.OPEN, id=job["id"]):
        by_ledger()


def _has_paused(state: Any, question_id: str) -> bool:
    """A question is listed before its run returns the interrupt that a Command needs."""
    at_rest = all(task.interrupts or task.result is not None for task in state.tasks)
    return at_rest and any(pause.value["id"] == question_id for pause in state.interrupts)
