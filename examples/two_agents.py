"""Two agents in two processes: a shop that asks a warehouse. Run: python examples/two_agents.py

This file holds both graphs, starts each with `recovery serve`, and then plays the shop's customer.
"""

import asyncio
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import interrupt

from recovery_engine import Engine, Failure
from recovery_engine.a2a import RemoteAgent

DATABASE = "postgresql://stock:made-up-password@db.example.com/stock"
TOKEN = "made-up-token"


def warehouse():
    """An agent with no recovery of its own, and three things that happen to it."""
    outage = [ConnectionRefusedError(f"Connection refused by {DATABASE}")]

    def look_up(state):
        wanted = state["messages"][-1].text
        if "kettle" in wanted and outage:
            raise outage.pop()
        if "teapot" in wanted:
            raise KeyError(f"no shelf for teapots in {DATABASE}")
        colour = f" in {interrupt('Which colour?')}" if "mug" in wanted else ""
        return {"messages": [("ai", f"12 in stock{colour}")]}

    builder = StateGraph(MessagesState).add_node(look_up).add_edge(START, "look_up")
    return builder.compile(checkpointer=InMemorySaver())


def shop():
    """An agent that asks the warehouse, and replies with its whole conversation."""

    def reply(state):
        heard = " | ".join(message.text for message in state["messages"])
        return {"messages": [("ai", f"my conversation is: {heard}")]}

    # A customer may skip a node only if its author says what a skip gives.
    ask = RemoteAgent(os.environ["WAREHOUSE_URL"], token=TOKEN).as_node(Engine(), on_skip={})
    builder = StateGraph(MessagesState).add_sequence([("warehouse", ask), ("reply", reply)])
    return builder.add_edge(START, "warehouse").compile(checkpointer=InMemorySaver())


@contextmanager
def serving(name, folder, **environment):
    """Run one agent in a process of its own, and yield its address."""
    command = [sys.executable, "-m", "recovery_engine", "serve", f"{__file__}:{name}"]
    command += ["--name", name, "--port", "0", "--ledger", str(folder / f"{name}.db")]
    environment = os.environ | {"RECOVERY_A2A_TOKEN": TOKEN} | environment
    with (
        (folder / f"{name}.log").open("w") as log,
        subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, stderr=log, text=True
        ) as process,
    ):
        try:
            if not (announcement := process.stdout.readline()):
                sys.exit((folder / f"{name}.log").read_text())
            print(announcement, end="")
            yield announcement.split()[-1]
        finally:
            process.terminate()


async def say(agent, text, correlation_id, answer=None):
    print(f"  customer: {text}")
    try:
        print(f"  shop: {await agent.send(text, correlation_id=correlation_id)}")
    except Failure as failure:
        if failure.code != "INPUT_REQUIRED":
            raise
        question = failure.details["question"]
        if isinstance(question, dict):
            actions = ", ".join(o["action"] for o in question["options"] if not o["operator_only"])
            question = f"{question['message']} Choose: {actions}"
        print(f"  shop asks: {question}\n  customer: {answer}")
        print(f"  shop: {await agent.send(answer, task_id=failure.details['task_id'])}")


def show_ledgers(folder, correlation_id):
    for name in ("warehouse", "shop"):
        with Engine(folder / f"{name}.db") as engine:
            for incident in engine.ledger.incidents(correlation_id=correlation_id):
                print(f"  {name}'s ledger, {incident.result}: {incident.error}")


def main(folder):
    with serving("warehouse", folder) as far, serving("shop", folder, WAREHOUSE_URL=far) as near:
        agent = RemoteAgent(near, token=TOKEN)
        scenes = [
            ("An outage is recovered", "Any kettles?", None),
            ("A failure stays out of the conversation", "Any teapots?", "skip"),
            ("A question is passed back to the caller", "Any mugs?", "blue"),
        ]
        for number, (title, text, answer) in enumerate(scenes, 1):
            print(f"\n{number}. {title}")
            asyncio.run(say(agent, text, f"scene-{number}", answer))
            show_ledgers(folder, f"scene-{number}")


if __name__ == "__main__":
    # On Windows, a server that has just been ended may still hold its files.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        main(Path(scratch))
