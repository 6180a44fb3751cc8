"""An agent for a worker in another process. A thread's id names the step that it runs."""

from pathlib import Path
from typing import TypedDict

import httpx
from langgraph.graph import START, StateGraph

from recovery_engine import Engine, Failure, Policy
from tests.kit import sqlite_saver


class Order(TypedDict, total=False):
    receipt: str
    total: float


def build(ledger, folder):
    """Each call is logged in `folder`. The billing service is down until it holds a file `up`."""
    engine, folder = Engine(ledger, policy=Policy(max_retries=0)), Path(folder)

    def called(config):
        with (folder / "calls").open("a") as log:
            print(thread := config["configurable"]["thread_id"], file=log)
        return thread

    def bill(state, config):
        called(config)
        if not (folder / "up").exists():
            request = httpx.Request("GET", "https://billing.example.com/invoices")
            httpx.Response(503, request=request).raise_for_status()

    def pay(state, config):
        called(config)
        raise TimeoutError("timed out")

    def mail(state, config):
        if called(config) == "mail-again" or not (folder / "allowed").exists():
            raise Failure("this account may not send mail", category="permanent")

    def total(state):
        raise Failure("the report has no total", category="permanent")

    def after(state, config):
        if config["configurable"]["thread_id"] == "mail-crash":
            raise KeyError("plan")

    builder = StateGraph(Order).add_node(after)
    for step, idempotent in {bill: True, pay: False, mail: True, total: None}.items():
        builder.add_node(engine.node(step, idempotent=idempotent)).add_edge(step.__name__, "after")
    builder.add_conditional_edges(
        START, lambda state, config: config["configurable"]["thread_id"].partition("-")[0]
    )
    return engine, builder.compile(sqlite_saver(folder / "threads.db"))


def work(ledger, folder):
    engine, graph = build(ledger, folder)
    with engine.worker(graph, interval=0.5):
        input()
