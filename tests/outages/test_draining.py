"""Parked threads probe their dependency, and are released when it is back."""

import asyncio
import json
import threading
from collections import Counter
from itertools import pairwise

import pytest
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Send

from recovery_engine import Policy
from recovery_engine.core.housekeeping import do_chores
from recovery_engine.testing import FaultyService, Reply
from tests.compatibility.stored import Batch
from tests.kit import Script, Trail, busy, on_thread, sqlite_saver, two_steps
from tests.outages.kit import Site, work_for

OVERLOADED = Reply(503, {"error": {"message": "The server is overloaded."}})


def completion(request):
    said = json.loads(request.body)["messages"][-1]["content"]
    choice = {"index": 0, "message": {"role": "assistant", "content": f"Re: {said}"}}
    return Reply(body={"choices": [choice | {"finish_reason": "stop"}]})


def chat(provider, model="main"):
    return ChatOpenAI(model=model, base_url=provider.url, api_key="unused", max_retries=0)


@pytest.mark.slow
@pytest.mark.thorough
def test_two_hundred_conversations_outlast_a_ten_minute_outage(make_engine, clock):
    events, answers = [], {}
    engine = make_engine(on_event=events.append)

    def deliver(resumed):
        if resumed.outcome == "finished":
            answers[resumed.thread_id] = resumed.output["messages"][-1].text

    with FaultyService(OVERLOADED) as provider:
        middleware = [engine.middleware()]
        agent = create_agent(chat(provider), middleware=middleware, checkpointer=InMemorySaver())
        worker, began = engine.worker(agent, on_resumed=deliver), clock.now()
        for n in range(200):
            agent.invoke({"messages": [str(n)]}, on_thread(str(n)))
        asked, before = engine.ledger.pending(), len(provider.requests)
        assert len(asked) == 200 and all(question.parked for question in asked)
        assert len({question.fingerprint for question in asked}) == 1
        work_for(began + 600 - clock.now(), clock, worker)
        assert 8 <= len(provider.requests) - before <= 10
        assert [q.id for q in engine.ledger.pending() if q.parked] == [q.id for q in asked]
        before = len(provider.route("/chat/completions", completion).requests)
        work_for(70, clock, worker, every=1)
        assert len(provider.requests) - before == 200
    assert answers == {str(n): f"Re: {n}" for n in range(200)}
    assert [e["parked"] for e in events if e["event"] == "escalate"] == [True] * 200
    assert {incident.result for incident in engine.ledger.incidents()} == {"recovered"}


@pytest.mark.parametrize("threads", [1, 12])
@pytest.mark.thorough
def test_a_fleet_probes_once_a_minute_whatever_the_backlog(make_engine, location, threads):
    saver = InMemorySaver()
    sites = [Site(make_engine(ledger=location), saver) for _ in range(2)]
    site, workers = sites[0].park(threads), [s.engine.worker(s.graph) for s in sites]
    site.work_for(330, *workers, every=15)
    probes = sorted(at for each in sites for at in each.calls)
    assert len(probes) >= 5 and {b - a for a, b in pairwise(probes)} == {60}
    sites[0].fault = sites[1].fault = None
    assert len(site.work_for(150, *workers, every=15)) == threads
    assert site.engine.services.store.parking.outages() == {}


def test_a_failed_probe_changes_nothing_that_a_client_holds(engine):
    site = Site(engine)
    [before] = site.start()["__interrupt__"]
    first = site.question()
    site.work_for(180)
    [after] = site.graph.get_state(on_thread("t0")).interrupts
    assert (after.id, after.value["id"]) == (before.id, first.id)
    assert (site.question().asked_at, site.question().tried) == (first.asked_at, first.tried)


@pytest.mark.parametrize("on_a_loop", [False, True])
def test_the_waves_double(engine, on_a_loop):
    site = Site(engine).park(31)
    site.fault, worker = None, engine.worker(site.graph)
    for seconds in (60, 1, 1, 1):
        site.clock.advance(seconds)
        asyncio.run(worker.arun_once()) if on_a_loop else worker.run_once()
    assert list(Counter(site.calls).values()) == [1 + 2, 4, 8, 16]


@pytest.mark.thorough
def test_a_relapse_ends_the_waves_and_costs_no_thread_its_parking(engine):
    site = Site(engine).park(30)
    site.fault = None
    site.clock.advance(60)
    assert len(site.work_for(2, every=1)) == 7
    site.fault, site.calls = busy, []
    site.work_for(45, every=1)
    assert len(site.calls) <= 8
    site.work_for(300)
    site.fault = None
    assert len(site.work_for(240)) == 23


@pytest.mark.parametrize("options", [{}, {"dependency": "stock"}], ids=["step", "named"])
@pytest.mark.parametrize("elsewhere", [False, True], ids=["here", "in another process"])
def test_a_live_call_releases_them_with_no_probe(make_engine, elsewhere, options):
    site = Site(make_engine(), **options).park(2)
    live = Site(make_engine(), **options) if elsewhere else site
    assert site.work_for(5, every=5) == []
    site.fault = live.fault = None
    live.start("live")
    if elsewhere:
        live.engine.close()
    assert site.work_for(1, every=1) == ["t0", "t1"]


def test_a_worker_sees_a_live_call_that_the_chores_are_still_reporting(engine, monkeypatch):
    site, parking = Site(engine).park(2), engine.ledger.store.parking
    served, reporting, looked = parking.served, threading.Event(), threading.Event()

    def slowly(dependency):
        reporting.set()
        looked.wait(0.3)
        served(dependency)

    monkeypatch.setattr(parking, "served", slowly)
    site.fault = None
    site.start("live")
    chores = threading.Thread(target=do_chores, args=[engine.services])
    chores.start()
    assert reporting.wait(30)
    released = site.work_for(1, every=1)
    looked.set()
    chores.join()
    assert released == ["t0", "t1"]


def test_one_threads_probes_open_no_circuit_for_the_others(engine):
    site = Site(engine).park()
    site.work_for(600)
    site.faults = {"live": None}
    assert site.start("live") == {"trail": ["work", "after"]}


def test_a_call_from_before_the_outage_releases_nothing(engine):
    site = Site(engine, fault=None)
    site.start("early")
    site.fault = busy
    site.park(2).work_for(30, every=5)
    assert site.calls == []


def test_calls_that_another_process_holds_back_do_not_end_the_waves(make_engine):
    saver = InMemorySaver()
    front, back = Site(make_engine(), saver).park(20), Site(make_engine(), saver, fault=None)
    front.clock.advance(60)
    front.start("opens the circuit again")
    worker = back.engine.worker(back.graph)
    for second in range(6):
        front.start(f"held back {second}")
        front.start(f"held back too {second}")
        back.work_for(1, worker, every=1)
    assert {f"t{n}" for n in range(20)} <= back.served.keys()


def test_a_wait_that_is_stated_to_a_probe_holds_for_the_fleet(make_engine):
    saver = InMemorySaver()
    sites = [Site(make_engine(), saver, dependency="shop") for _ in range(2)]
    site, workers = sites[0].park(4), [s.engine.worker(s.graph) for s in sites]
    site.fault = lambda: busy(retry_after=900)
    site.work_for(60, workers[0])
    site.work_for(780, *reversed(workers), every=60)
    assert (len(site.calls), sites[1].calls) == (1, [])
    sites[0].fault = sites[1].fault = None
    assert len(site.work_for(240, *workers)) == 4


@pytest.mark.parametrize(("options", "calls"), [({"dependency": "shop"}, 1), ({}, 3)])
def test_a_wake_keeps_a_live_calls_wait_only_under_a_shared_name(engine, options, calls):
    site = Site(engine, **options).park(2)
    site.fault = lambda: busy(retry_after=900)
    site.start("live")
    site.work_for(840, every=60)
    assert len(site.calls) == calls
    site.fault = None
    assert len(site.work_for(300)) == 3


def test_a_fallback_that_comes_back_first_releases_them(engine, clock):
    with FaultyService(OVERLOADED) as main, FaultyService(OVERLOADED) as spare:
        middleware = [engine.middleware(fallback_models=[chat(spare, "spare")])]
        agent = create_agent(chat(main), middleware=middleware, checkpointer=InMemorySaver())
        for n in range(12):
            agent.invoke({"messages": ["Hello"]}, on_thread(str(n)))
        spare.route("/chat/completions", completion)
        assert len(work_for(150, clock, engine.worker(agent))) == 12


def test_an_expected_error_shows_that_the_dependency_is_back(engine):
    site = Site(engine, expected=LookupError).park(12)
    site.fault = LookupError
    site.work_for(150)
    assert engine.ledger.pending() == []


def test_one_dependency_does_not_wait_for_another(engine):
    saver = InMemorySaver()
    stock, mail = Site(engine, saver, dependency="stock"), Site(engine, saver, dependency="mail")
    for site, name in ((stock, "stock"), (mail, "mail")):
        site.graph = site.graph.with_config(metadata={"graph_id": name})
        for n in range(3):
            site.start(f"{name} {n}")
    mail.fault = None
    done = mail.work_for(120, engine.worker(stock.graph), engine.worker(mail.graph))
    assert done == ["mail 0", "mail 1", "mail 2"]


def test_the_branches_of_one_thread_probe_one_at_a_time(engine, clock):
    fetch = Script(busy())
    builder = StateGraph(Trail).add_node("fetch", engine.node(lambda state: fetch()))
    builder.add_conditional_edges(START, lambda state: [Send("fetch", state)] * 10)
    graph = builder.compile(InMemorySaver())
    graph.invoke({"trail": []}, on_thread(), durability="sync")
    worker, before = engine.worker(graph), fetch.calls
    work_for(180, clock, worker, every=60)
    assert fetch.calls - before == 3
    fetch.turns = ({"trail": ["fetched"]},)
    assert work_for(180, clock, worker) == ["t1"]
    assert graph.get_state(on_thread()).values["trail"] == ["fetched"] * 10


def test_a_step_inside_a_node_parks_the_node(engine, clock):
    fetch = Script(busy())
    step = engine.step(fetch, name="fetch", dependency="stock")
    graph = two_steps(engine.node(lambda state: {"trail": [step()]}), InMemorySaver())
    for n in range(8):
        graph.invoke({"trail": []}, on_thread(str(n)))
    worker, before = engine.worker(graph), fetch.calls
    work_for(300, clock, worker)
    assert fetch.calls - before <= 5
    assert [(q.parked, q.dependency) for q in engine.ledger.pending()] == [(True, "stock")] * 8
    fetch.turns = ("fetched",)
    assert len(work_for(150, clock, worker)) == 8


def test_batches_drain(engine, clock):
    load = Script(busy())
    node = engine.bulk_node(lambda id: load(id), "ids", "rows", concurrency=1)
    builder = StateGraph(Batch).add_node("load", node).add_edge(START, "load")
    graph = builder.compile(InMemorySaver())
    for n in range(8):
        graph.invoke({"ids": [1, 2, 3]}, on_thread(str(n)))
    worker, asked = engine.worker(graph), [q.id for q in engine.ledger.pending()]
    work_for(300, clock, worker)
    assert [q.id for q in engine.ledger.pending() if q.parked] == asked
    load.turns = ("row",)
    assert len(work_for(180, clock, worker)) == 8


def test_a_thread_that_parked_while_the_ledger_was_away_drains(make_engine, tmp_path):
    (tmp_path / "ledger.db").write_text("not a database\n" * 100)
    site = Site(make_engine()).park()
    (tmp_path / "ledger.db").unlink()
    site.fault = None
    assert site.work_for(120) == ["t0"]


def test_a_restarted_service_drains_what_the_last_one_parked(make_engine, tmp_path):
    Site(make_engine(), sqlite_saver(tmp_path / "graph.db")).park(7).engine.close()
    site = Site(make_engine(), sqlite_saver(tmp_path / "graph.db"), fault=None)
    assert len(site.work_for(120)) == 7


def test_a_thread_that_its_user_has_moved_on_is_not_run_again(make_engine):
    site = Site(make_engine(policy=Policy(max_retries=0))).park()
    first = site.question()
    site.fault = None
    site.start()
    site.work_for(120)
    assert site.served == {"t0": 1}
    assert site.engine.ledger.question(first.id).status == "superseded"
