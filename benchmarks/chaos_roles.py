"""The chaos run's processes: workers, users who send turns, and senders of answers."""

import os
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx
from langchain_core.messages import HumanMessage
from langgraph.graph import START
from langgraph.types import Command

from benchmarks import chaos_agent
from benchmarks.chaos_agent import engine, graph, service
from recovery_engine import AlreadyAnswered, Stopped
from recovery_engine.cli import main
from recovery_engine.protocol.questions import Status

ROLES = (
    *("worker-1", "worker-2", "worker-3"),
    *("starter-1", "starter-2", "talker-1", "talker-2", "sender-1", "sender-2"),
)
"""A starter sends the first turn of a thread, a talker a later one, and a sender an answer."""
_CARRY_ON = ("worker-1", "worker-2")


def play(role: str, environment: dict[str, str], logs: Path) -> None:
    os.environ.update(environment)
    with (logs / f"{os.getpid()}.log").open("a") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
    if role.startswith("worker"):
        sys.argv = ["recovery", "worker", f"{chaos_agent.__name__}:graph", "--interval", "0.1"]
        sys.argv += ["--carry-on"] if role in _CARRY_ON else []
        return main()
    do = _send_answer if role.startswith("sender") else _send_turn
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
            time.sleep(0.06 if role.startswith("talker") else 0.15)


def _send_turn(compiled: Any, config: dict[str, Any], job: dict[str, Any]) -> None:
    """Run a turn as far as its first question. After a kill, only if the thread never got it."""
    turn = job["id"]
    if job["after_a_kill"]:
        # This reads every fork, so a turn that was stored and then lost is not sent again.
        stored = list(compiled.checkpointer.list(config))
        if any(turn in _turns_in(saved.checkpoint["channel_values"]) for saved in stored):
            return
        service().post("/sent-again", json={"turn": turn})
    input = {"order": job["order"], "messages": [HumanMessage(turn, id=turn)]}
    with suppress(httpx.HTTPStatusError):  # The audit has failed the run.
        output = compiled.invoke(input, config, durability=job["durability"])
        if any(pause.value["may_have_acted"] for pause in output.get("__interrupt__", ())):
            service().post("/told-to-wait", json={"order": job["order"]})


def _turns_in(values: dict[str, Any]) -> list[str]:
    return [m.id for each in (values, values.get(START, {})) for m in each.get("messages", ())]


def _send_answer(compiled: Any, config: dict[str, Any], job: dict[str, Any]) -> None:
    """Send one answer twice at once. After a kill, only record it, and leave the run alone."""
    [paused] = engine().ledger.store.questions.find(id=job["id"])
    command = Command(resume={paused.origin.interrupt_id: job["answer"]})
    turned_away: list[bool] = []

    def by_command() -> None:
        try:
            compiled.invoke(command, config)
        except AlreadyAnswered:
            turned_away.append(True)
        except (Stopped, httpx.HTTPStatusError):
            pass

    def by_ledger() -> None:
        with suppress(AlreadyAnswered):
            engine().answer(job["id"], **job["answer"])

    if job["after_a_kill"] or not _has_paused(compiled.get_state(config), job["id"]):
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
