"""Paused threads for the inbox to show, and a reader for its pages."""

import html
import re
from typing import Annotated, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.types import Send

from recovery_engine import Failure
from tests.kit import Script, Trail, adds, denied, on_thread, sqlite_saver, two_steps


def failing(engine, *turns, **options):
    """The graph `work -> after`, whose first step fails for good unless it is given turns."""
    return two_steps(engine.node(Script(*turns or [denied()]), **options))


def pause(engine, graph, thread="t1"):
    """Run a thread until it asks, and give its question."""
    output = graph.invoke({"trail": []}, on_thread(thread), durability="sync")
    return engine.ledger.question(output["__interrupt__"][0].value["id"])


def answer(client, questions, choice, **fields):
    ids = [question.id for question in questions]
    return client.post("/", data={"question": ids, "choice": choice, **fields})


def words(response):
    """A page's text, without its markup."""
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", response.text)).split())


def trail(graph, thread="t1"):
    return graph.get_state(on_thread(thread)).values["trail"]


def payments(engine, *orders, thread="shop"):
    """Fan out a payment for each order. Each times out once. Give the graph and the orders paid."""
    paid = []

    def charge(payment):
        paid.append(payment["order"])
        if paid.count(payment["order"]) == 1:
            raise TimeoutError("timed out")

    sends = [Send("charge", {"order": order, "amount": 40 + n}) for n, order in enumerate(orders)]
    builder = StateGraph(Trail).add_node("charge", engine.node(charge, idempotent=False))
    graph = builder.add_conditional_edges(START, lambda state: sends).compile(sqlite_saver())
    graph.invoke({"trail": []}, on_thread(thread), durability="sync")
    return graph, paid


def trip(engine, *bookings, stuck=()):
    """A graph that books these and then fails. The bookings in `stuck` cannot be cancelled."""

    def cancel(state, update):
        if update["trail"][0] in stuck:
            raise Failure("it is too late to cancel", category="permanent")

    steps = [(name, engine.node(adds(name), undo=cancel, idempotent=True)) for name in bookings]
    builder = StateGraph(Trail).add_sequence([*steps, ("work", engine.node(Script(denied())))])
    return builder.add_edge(START, bookings[0]).compile(sqlite_saver())


def invoices(engine):
    """A graph whose step fails, and whose state refuses an invoice that is not a number."""

    def checked(before, invoice):
        return str(int(invoice))

    class Billing(TypedDict):
        invoice: Annotated[str, checked]
        trail: list

    builder = StateGraph(Billing).add_node("work", engine.node(Script(denied())))
    return builder.add_edge(START, "work").compile(sqlite_saver())
