"""A short chaos run, and proof that its verdict can be bad."""

import json
from pathlib import Path

import pytest
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.graph import START, MessagesState, StateGraph

from benchmarks import chaos
from benchmarks.chaos_agent import reply_to
from benchmarks.chaos_jobs import Jobs
from benchmarks.chaos_person import Person
from benchmarks.chaos_shop import Shop, effects_due
from benchmarks.chaos_verdict import Verdict
from tests.kit import on_thread, sqlite_saver


@pytest.mark.slow
@pytest.mark.timeout(300)
@pytest.mark.parametrize(
    "database", ["sqlite", pytest.param("postgres", marks=pytest.mark.thorough)]
)
def test_a_short_run_is_clean(database, request):
    server = request.getfixturevalue("postgres") if database == "postgres" else None
    result = chaos.measure(kills=4, database=database, seed=7, server=server)
    if not result["clean"]:  # CI removes the folder, so the report has to hold the history.
        print(Path(result["logs"], "history.txt").read_text())
    assert result["clean"], json.dumps(result)
    assert result["faults"] > 0 and result["undone"] > 0
    assert result["restarts"] == (database == "postgres")


def test_the_verdict_names_each_thing_that_goes_wrong(engine):
    shop, saver = Shop(seed=1), sqlite_saver()
    jobs = Jobs(shop, 1, is_worker=lambda pid: False)
    person = Person(shop, jobs, engine.ledger, 1)
    verdict = Verdict(shop, jobs, person, saver)
    graph = StateGraph(MessagesState).add_node("idle", lambda state: None)
    messages = [HumanMessage("first"), AIMessage(reply_to("first"))]
    graph.add_edge(START, "idle").compile(saver).invoke({"messages": messages}, on_thread("chat-0"))
    with shop.service:
        shop.orders.append("chat-0")
        jobs.turns["chat-0"].append("first")
        shop.effects.update(("chat-0", step) for step in effects_due("chat-0"))
    assert not any(verdict.count().values())

    shop.effects["chat-0", "pay"] = 2
    shop.effects["chat-0", "book"] = 0
    shop.requests += [{"order": "chat-0", "step": "send", "key": key} for key in "ab"]
    person.traces["q1"] = "chat-0", {"q1"}
    jobs.turns["chat-0"].append("second")
    assert verdict.find() == {
        "duplicated_effects": ["chat-0 pay"],
        "missing_effects": ["chat-0 book"],
        "changed_keys": ["chat-0 send"],
        "lost_answers": ["chat-0 q1"],
        "lost_turns": ["second"],
        "stuck_threads": ["chat-0"],
        "unfinished_runs": ["chat-0"],
    }
