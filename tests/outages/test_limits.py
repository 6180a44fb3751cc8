"""What is never parked, and what ends a parking."""

import sqlite3
from contextlib import closing

import httpx
import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command

from recovery_engine import AlreadyAnswered, Policy
from recovery_engine.testing import FakeClock, FaultyService, Reply
from tests.compatibility import shapes, stored
from tests.kit import (
    SECRET,
    SECRET_URL,
    Script,
    Trail,
    busy,
    cli,
    denied,
    eventually,
    on_thread,
    sqlite_saver,
    two_steps,
)
from tests.outages.kit import Site, work_for

REFUSAL = Reply(503, headers={"Retry-After": "1"})


@pytest.mark.parametrize(
    ("method", "reply", "idempotent", "parked"),
    [
        ("GET", Reply(500), None, True),
        ("GET", Reply(drop=True), None, True),
        ("POST", REFUSAL, None, True),
        ("POST", REFUSAL, False, True),
        ("POST", Reply(500), True, True),
        ("POST", Reply(500), None, False),
        ("POST", Reply(503), None, False),
        ("POST", Reply(drop=True), None, False),
        ("POST", Reply(503), False, False),
        ("GET", Reply(500), False, False),
        ("GET", Reply(403), True, False),
        ("GET", Reply(401), True, False),
        ("GET", Reply(429, {"error": {"code": "insufficient_quota"}}), True, False),
    ],
)
def test_only_what_is_safe_to_repeat_is_parked(engine, clock, method, reply, idempotent, parked):
    with FaultyService(reply) as service, httpx.Client(verify=False) as client:

        def send(state):
            client.request(method, service.url).raise_for_status()

        graph = two_steps(engine.node(send, idempotent=idempotent))
        graph.invoke({"trail": []}, on_thread(), durability="sync")
        assert [question.parked for question in engine.ledger.pending()] == [parked]
        before = len(service.route("/", Reply()).requests)
        assert work_for(120, clock, engine.worker(graph)) == ["t1"] * parked
        assert len(service.requests) - before == parked


def test_a_probe_that_may_have_acted_is_the_last(engine):
    site = Site(engine, idempotent=False).park()
    site.fault = TimeoutError
    site.work_for(300)
    question = site.question()
    assert (len(site.calls), question.parked, question.may_have_acted) == (1, False, True)


@pytest.mark.parametrize("harmful", ["step", "first alternative"])
def test_a_wake_reaches_the_last_alternative_and_not_what_wrote_before_it(engine, harmful):
    write, last = Script(shapes.http_error("POST", 500)), Script(busy())
    own, first = (write, Script(busy())) if harmful == "step" else (Script(busy()), write)

    def second(state):
        return last()

    site = Site(engine, fault=own, alternatives=[first, second]).park()
    writes, before = write.calls, last.calls
    site.work_for(180)
    assert (site.question().parked, write.calls, last.calls - before) == (True, writes, 3)


def escalations(make_engine, **policy):
    """A site with one parked thread, and whether each `escalate` event said that it is parked."""
    told = []

    def hear(event):
        if event["event"] == "escalate":
            told.append(event["parked"])

    return Site(make_engine(on_event=hear, policy=Policy(jitter=False, **policy))).park(), told


def test_a_probe_that_needs_a_person_says_so(make_engine):
    site, told = escalations(make_engine)
    site.fault = denied
    site.work_for(300)
    assert (len(site.calls), site.question().reason, told) == (1, "permanent", [True, False])


def test_wakes_count_only_while_others_are_served(make_engine):
    site, told = escalations(make_engine, max_wakes=2)
    first, worker = site.question(), site.engine.worker(site.graph)
    site.work_for(600, worker)
    site.fault, site.faults, parked = None, {"t0": busy}, []
    for minute in range(3):
        site.clock.advance(60)
        site.start(f"live {minute}")
        worker.run_once()
        parked.append(site.question().parked)
    assert (parked, told, site.question().id) == ([True, False, False], [True, False], first.id)
    site.faults.clear()
    assert site.work_for(300, worker) == []


@pytest.mark.parametrize("policy", [{"max_wakes": 0}, {"park_for": 0}])
def test_waking_can_be_turned_off(make_engine, policy):
    site, told = escalations(make_engine, **policy)
    site.work_for(300)
    assert (site.calls, told) == ([], [False])


def test_park_for_counts_from_the_first_pause(make_engine):
    site, told = escalations(make_engine, park_for=200)
    first = site.question()
    site.work_for(180)
    assert site.question().parked
    site.work_for(30)
    site.fault = None
    assert (site.work_for(300), told) == ([], [True, False])
    site.engine.answer(first.id, "retry")
    assert site.work_for(30) == ["t0"]


def test_a_wait_that_outlasts_park_for_still_gets_its_wake(engine):
    site = Site(engine, fault=lambda: busy(retry_after=90_000)).park()
    site.fault = None
    assert site.work_for(89_000, every=89_000) == []
    assert site.work_for(1030, every=1030) == ["t0"]


def test_answer_within_counts_from_the_first_pause(make_engine):
    site, _ = escalations(make_engine, default_answer="skip", answer_within=200)
    id = site.question().id
    assert (site.work_for(180), len(site.calls)) == ([], 3)
    assert site.work_for(30) == ["t0"]
    assert site.engine.ledger.question(id).answer.by == "default"


@pytest.mark.parametrize("by_command", [False, True])
def test_a_person_can_answer_between_two_probes(engine, by_command):
    site = Site(engine)
    [interrupt] = site.start()["__interrupt__"]
    site.work_for(120)
    if by_command:
        site.graph.invoke(Command(resume={interrupt.id: "skip"}), on_thread("t0"))
    else:
        engine.answer(interrupt.value["id"], "skip")
        engine.resume(site.graph)
    assert site.graph.get_state(on_thread("t0")).values["trail"] == ["after"]
    assert engine.ledger.pending() == []


def test_a_held_question_gets_no_wake_and_no_default_answer(make_engine):
    site, _ = escalations(make_engine, default_answer="skip", answer_within=100)
    held = site.engine.hold(site.question().id)
    assert (held.held, held.parked) == (True, False)
    assert (site.work_for(300), site.calls) == ([], [])
    site.engine.hold(held.id, False)
    assert site.work_for(30) == ["t0"]


def test_a_hold_during_a_probe_outlasts_it(engine):
    site, refusals = Site(engine).park(), []
    id = site.question().id

    def hold_meanwhile():
        with pytest.raises(AlreadyAnswered, match="hold it") as refusal:
            engine.answer(id, "skip")
        refusals.append(refusal)
        engine.hold(id)
        return busy()

    site.fault = hold_meanwhile
    site.work_for(300)
    assert (len(refusals), site.question().held) == (1, True)


@pytest.mark.slow
def test_the_hold_command(engine, tmp_path):
    site = Site(engine).park()
    site.fault, words = None, ("hold", site.question().id[:6], "--ledger", engine.ledger.name)
    assert cli(*words, cwd=tmp_path).returncode == 0
    assert site.work_for(120) == []
    assert cli(*words, "--release", cwd=tmp_path).returncode == 0
    assert site.work_for(30) == ["t0"]


def test_the_user_message_fits_the_question_and_holds_nothing_of_the_error(engine):
    site = Site(engine, idempotent=False)
    site.faults = {"parked": ConnectionRefusedError, "doubt": lambda: TimeoutError(SECRET_URL)}
    site.faults["person"] = denied
    told = {name: site.start(name)["__interrupt__"][0].value for name in site.faults}
    texts = {name: site.question(name).user_message for name in told}
    assert texts == {name: value["user_message"] for name, value in told.items()}
    assert "try again" in texts["parked"] and "not send it again" in texts["doubt"]
    assert "a person" in texts["person"]
    assert not any(word in text for text in texts.values() for word in (SECRET, "work", "Error"))
    assert engine.hold(told["parked"]["id"]).user_message == texts["person"]


def test_the_last_releases_threads_drain_where_a_repeat_is_safe(make_engine, tmp_path):
    stored.restore(stored.HERE / "0.1.0" / shapes.FOLDER, tmp_path)
    engine = make_engine(clock=(clock := FakeClock(start=1_800_000_100)))
    done, graphs = shapes.graphs(engine, sqlite_saver(tmp_path / "checkpoints.db"), mended=True)
    assert [q.thread_id for q in engine.ledger.pending() if q.parked] == ["read", "refused"]
    assert work_for(120, clock, *map(engine.worker, graphs.values()), every=60) == done
    assert done == ["read", "refused"]
    assert {"write", "unsafe"} <= {question.thread_id for question in engine.ledger.pending()}


def test_the_last_releases_probe_releases_the_rest_under_any_dependency(engine):
    site = Site(engine, dependency="stock").park(12)
    # As they are after an upgrade: parked under their step, with checkpoints that name nothing.
    with closing(sqlite3.connect(engine.ledger.name)) as ledger, ledger:
        for table in ("questions", "outages"):
            ledger.execute(f"UPDATE recovery_{table} SET dependency = 'work'")
    saver = site.graph.checkpointer
    for key, blob in saver.blobs.items():
        if key[2] == "stage" and (saved := saver.serde.loads_typed(blob))["state"]["question"]:
            del saved["state"]["question"]["dependency"]
            saver.blobs[key] = saver.serde.dumps_typed(saved)
    site.fault = None
    assert len(site.work_for(150)) == 12


def test_a_thread_is_not_woken_once_a_branch_beside_it_has_failed(engine, clock):
    def pay(state):
        eventually(engine.ledger.pending)
        paid.append(1)
        raise KeyError("receipt")

    paid, fetch = [], engine.node(Script(*[busy()] * 4, None), name="fetch")
    builder = StateGraph(Trail).add_node("fetch", fetch).add_node(pay)
    graph = builder.add_edge(START, "fetch").add_edge(START, "pay").compile(InMemorySaver())
    with pytest.raises(KeyError):
        graph.invoke({"trail": []}, on_thread("t0"))
    assert [question.parked for question in engine.ledger.pending()] == [True]
    work_for(600, clock, engine.worker(graph))
    assert paid == [1]
    assert [(q.parked, q.status) for q in engine.ledger.pending()] == [(False, "open")]
