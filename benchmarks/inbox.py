"""How the inbox's first page grows with its questions, or how fast it searches its incidents."""

import argparse
import json
import logging
import re
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import Any, TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from sqlalchemy import delete, insert, select
from starlette.testclient import TestClient

from benchmarks.chaos_postgres import Postgres
from recovery_engine import Engine, Failure, Ledger
from recovery_engine.inbox import create_app
from recovery_engine.ledger.search import words_in
from recovery_engine.ledger.tables import incidents, questions, words
from recovery_engine.protocol.questions import short_id

SIZES = (1_000, 10_000)
_ROUNDS = 60

SHAPES: dict[str, Callable[[int], dict[str, Any]]] = {
    "one_fault": lambda n: {"fingerprint": "fault"},
    "one_outage": lambda n: {"fingerprint": "fault", "parked": n % 100 > 0},
    "20_faults": lambda n: {"fingerprint": f"fault-{n % 20}"},
    "all_different": lambda n: {"fingerprint": f"fault-{n}"},
    "unknown_outcomes": lambda n: {"fingerprint": "fault", "may_have_acted": True},
}

INCIDENTS = 500_000
SEARCHES = {
    "no_match": "q=nowhere",
    "one_order": "q=ord-0001234",
    "part_of_a_thread": "q=NIGHT-4321",
    "only_old_ones": "q=retired",
    "two_common_words": "q=unavailable+service",
    "every_incident": "q=order",
    "every_incident_of_a_category": "q=order&category=permanent",
    "one_order_in_a_window": "q=ord-0001234&since=30d",
}
_ERRORS = (
    "HTTPStatusError: Server error '503 Service Unavailable' for url 'https://shop.example/{}'",
    "ReadTimeout: The warehouse gateway did not answer within 30 seconds (request {})",
    "PermissionDenied: 403 Forbidden from the billing API: this key may not read invoice {}",
)


class State(TypedDict):
    total: float


def _with_a_question(location: str) -> Ledger:
    def refused(state: State) -> None:
        raise Failure("403 Forbidden from the billing API", category="permanent")

    with Engine(location) as engine:
        builder = StateGraph(State).add_node("bill", engine.node(refused)).add_edge(START, "bill")
        builder.compile(InMemorySaver()).invoke({"total": 0}, {"configurable": {"thread_id": "t"}})
    return Ledger(location)


def filled(location: str, size: int, shape: str) -> Ledger:
    """A ledger of `size` open questions, in varied copies of a real one."""
    ledger = _with_a_question(location)
    journal = ledger.store.journal
    model = journal.rows(select(questions))[0]._asdict()
    del model["seq"]
    rows = []
    for n in range(size):
        own = {"id": short_id(str(n)), "thread_id": f"thread-{n}"} | SHAPES[shape](n)
        own["incident_id"] = own["id"]
        until = journal.now() + 86_400 if own.get("parked") else None
        body = json.dumps(json.loads(model["body"]) | own)
        columns = {name: value for name, value in own.items() if name in model}
        rows.append(model | columns | {"body": body, "parked_until": until})
    with journal.transaction() as connection:
        connection.execute(delete(questions))
        connection.execute(insert(questions), rows)
    return _tidied(ledger)


def with_incidents(location: str, size: int) -> Ledger:
    """A ledger of `size` incidents, in varied copies of a real one with its traceback."""
    ledger = _with_a_question(location)
    journal = ledger.store.journal
    model = journal.rows(select(incidents))[0]._asdict() | {"result": "recovered"}
    for start in range(0, size, 5000):
        rows, texts = [], []
        for n in range(start, min(size, start + 5000)):
            id, at = short_id(str(n)), model["started_at"] - 4 * (size - n)
            own = {
                "error": _ERRORS[n % len(_ERRORS)].format(id) + " (retired)" * (n < size // 50),
                "step": f"step-{n % 20}",
                "thread_id": f"night-{n // 3}-{short_id(str(n // 3), 24)}",
                "call": json.dumps({"order": f"ORD-{n:07}", "amount": n % 997}),
            }
            seq = model["seq"] + 1 + n
            rows.append(model | own | {"seq": seq, "id": id, "started_at": at, "ended_at": at})
            texts.append({"incident_seq": seq, "text": " ".join(words_in(*own.values()))})
        with journal.transaction() as connection:
            connection.execute(insert(incidents), rows)
            connection.execute(insert(words), texts)
    return _tidied(ledger)


def _tidied(ledger: Ledger) -> Ledger:
    if not (database := ledger.store.journal.database).is_sqlite:
        with database.reading() as connection:
            connection.rollback()
            # As the server does by itself, a minute later.
            connection.execution_options(isolation_level="AUTOCOMMIT")
            connection.exec_driver_sql("VACUUM ANALYZE")
    return ledger


def measure(database: str = "sqlite") -> dict[str, Any]:
    """For each shape of backlog, the median milliseconds at both sizes, and their ratio."""
    with ExitStack() as stack:
        server = stack.enter_context(Postgres()) if database == "postgres" else None
        folder = stack.enter_context(tempfile.TemporaryDirectory())

        def client(size: int, shape: str) -> TestClient:
            location = server.new_database() if server else f"{folder}/{shape}-{size}.db"
            ledger = stack.enter_context(closing(filled(location, size, shape)))
            return stack.enter_context(TestClient(create_app(ledger, user=lambda _: "on-call")))

        shapes = {shape: _compare([client(size, shape) for size in SIZES]) for shape in SHAPES}
    worst = max(shape["ratio"] for shape in shapes.values())
    return {"database": database, "questions": SIZES, "shapes": shapes, "worst_ratio": worst}


def measure_search(database: str = "sqlite") -> dict[str, Any]:
    """For each search, the median milliseconds of its whole page, and the count that it states."""
    with ExitStack() as stack:
        server = stack.enter_context(Postgres()) if database == "postgres" else None
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        location = server.new_database() if server else f"{folder}/ledger.db"
        ledger = stack.enter_context(closing(with_incidents(location, INCIDENTS)))
        searches = time_searches(ledger)
    worst = max(search["ms"] for search in searches.values())
    return {"database": database, "incidents": INCIDENTS, "searches": searches, "worst_ms": worst}


def time_searches(ledger: Ledger, rounds: int = 9) -> dict[str, Any]:
    found = {}
    with TestClient(create_app(ledger, user=lambda _: "on-call")) as client:
        for name, query in SEARCHES.items():
            taken = []
            for _ in range(rounds):
                started = time.perf_counter()
                page = client.get(f"/incidents?{query}").raise_for_status().text
                taken.append(1000 * (time.perf_counter() - started))
            stated = re.findall(r"([\d,]+) incidents? match", page) or ["0"]
            found[name] = {"ms": round(statistics.median(taken)), "matches": stated[0]}
    return found


def _compare(clients: list[TestClient]) -> dict[str, Any]:
    times: list[list[float]] = [[] for _ in clients]
    # Taking turns spreads any other load over both sizes.
    for _ in range(_ROUNDS):
        for client, taken in zip(clients, times, strict=True):
            started = time.perf_counter()
            client.get("/").raise_for_status()
            taken.append(1000 * (time.perf_counter() - started))
    small, large = map(statistics.median, times)
    return {"ms": [round(small, 1), round(large, 1)], "ratio": round(large / small, 2)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.inbox", description=__doc__)
    parser.add_argument("--database", choices=["sqlite", "postgres"], default="sqlite")
    parser.add_argument("--search", action="store_true", help=f"Search {INCIDENTS:,} incidents.")
    logging.disable(logging.WARNING)
    given = parser.parse_args()
    print(json.dumps((measure_search if given.search else measure)(given.database), indent=2))
