"""The worker and the resumes, as an application uses them."""

import asyncio
import threading
from dataclasses import dataclass

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

from recovery_engine import AlreadyAnswered, Engine, InvalidAnswer, Policy, Stopped
from recovery_engine.core.housekeeping import do_chores
from recovery_engine.core.lease import Lease
from tests.kit import Script, all_bytes, busy, denied, eventually, on_thread, two_steps
from tests.outages.kit import Site, work_for


@dataclass
class Tenant:
    name: str


async def look_up(thread_id):
    return Tenant(thread_id)


def answered(engine, threads=1, choice="retry"):
    site = Site(engine, fault=denied).park(threads)
    for question in engine.ledger.pending():
        engine.answer(question.id, choice)
    site.fault = None
    return site


def with_contexts(engine, *names):
    site = Site(engine)
    for name in names:
        site.start(name, context=Tenant(name))
    site.fault = None
    return site


@pytest.mark.parametrize("context_for", [Tenant, look_up])
def test_each_thread_wakes_with_its_own_context(engine, context_for):
    site = with_contexts(engine, "a", "b")
    site.work_for(60, engine.worker(site.graph, context_for=context_for))
    assert site.contexts == {"a": Tenant("a"), "b": Tenant("b")}


def test_a_worker_with_no_context_leaves_a_thread_that_needs_one(make_engine, caplog):
    site = with_contexts(make_engine(policy=Policy(default_answer="skip", answer_within=90)), "a")
    assert site.work_for(180) == [] and site.question("a").parked
    assert caplog.text.count("it ran with a context") == 1


@pytest.mark.parametrize("by_a_worker", [False, True])
def test_a_persons_answer_waits_for_the_context_too_and_says_so(engine, by_a_worker):
    site = with_contexts(engine, "a")
    engine.answer(id := site.question("a").id, "retry")
    assert (
        engine.worker(site.graph).run_once() if by_a_worker else engine.resume(site.graph)
    ) == []
    assert "context_for=" in engine.ledger.store.questions.get(id).waits_because
    assert [each.thread_id for each in engine.resume(site.graph, context_for=Tenant)] == ["a"]
    assert site.contexts == {"a": Tenant("a")}


def test_a_stop_needs_no_context(engine):
    site = with_contexts(engine, "a")
    engine.answer(site.question("a").id, "stop")
    assert [each.outcome for each in engine.resume(site.graph)] == ["stopped"]


def test_a_worker_with_no_context_leaves_another_workers_wake(engine):
    site = with_contexts(engine, "a")
    site.clock.advance(60)
    assert engine.services.store.parking.wake("work", "a")
    assert engine.worker(site.graph).run_once() == engine.resume(site.graph) == []
    assert site.work_for(30, engine.worker(site.graph, context_for=Tenant)) == ["a"]


def test_a_thread_whose_context_cannot_be_found_comes_back_to_a_person(make_engine):
    site = with_contexts(make_engine(policy=Policy(park_for=600)), "gone", "a", "b")
    id, reports, known = site.question("gone").id, [], {name: Tenant(name) for name in "ab"}
    worker = site.engine.worker(site.graph, known.__getitem__, on_resumed=reports.append)
    assert site.work_for(720, worker) == ["a", "b"]
    assert (reports[0].outcome, reports[0].error) == ("failed", "KeyError: 'gone'")
    assert (site.question("gone").id, site.question("gone").parked) == (id, False)


def test_an_unreadable_thread_holds_up_no_other(engine):
    class Damaged(InMemorySaver):
        lost = None

        def get_tuple(self, config):
            if config["configurable"]["thread_id"] == self.lost:
                raise ValueError("cannot decode the checkpoint")
            return super().get_tuple(config)

    site = Site(engine, Damaged()).park(3)
    site.fault, site.graph.checkpointer.lost = None, "t0"
    assert site.work_for(150) == ["t1", "t2"]


def test_a_question_that_is_seen_before_its_checkpoint_is_still_woken(engine):
    site = Site(engine).park()
    saver, worker = site.graph.checkpointer, engine.worker(site.graph)
    do_chores(engine.services)  # Done in the background later, they would take it for deleted.
    unsaved, site.fault = saver.storage.pop("t0"), None
    assert site.work_for(60, worker) == []
    saver.storage["t0"] = unsaved
    assert site.work_for(60, worker) == ["t0"]


def test_a_resume_can_be_limited_to_one_thread(engine):
    graph = answered(engine, 3).graph
    assert [r.thread_id for r in engine.resume(graph, thread_id="t1")] == ["t1"]
    assert [r.thread_id for r in asyncio.run(engine.aresume(graph, config=on_thread("t2")))] == [
        "t2"
    ]
    assert engine.resume(graph, thread_id="nobody") == []
    with pytest.raises(ValueError, match="two threads"):
        engine.resume(graph, config=on_thread("t1"), thread_id="t0")
    assert [r.thread_id for r in engine.resume(graph)] == ["t0"]


@pytest.fixture(params=["sync", "async"])
def streamed(request, engine):
    async def collect(*args, **options):
        return [chunk async for chunk in engine.aresume_stream(*args, **options)]

    if request.param == "sync":
        return lambda *args, **options: list(engine.resume_stream(*args, **options))
    return lambda *args, **options: asyncio.run(collect(*args, **options))


def test_a_streamed_resume_gives_what_the_graph_streams(engine, streamed):
    site = answered(engine, 2)
    chunks = streamed(site.graph, "t1", context_for=Tenant, durability="async")
    assert chunks == [{"work": {"trail": ["work"]}}, {"after": {"trail": ["after"]}}]
    assert (site.contexts, streamed(site.graph, "t1")) == ({"t1": Tenant("t1")}, [])
    chunks = streamed(site.graph, "t0", stream_mode=["custom", "values"])
    assert chunks[-1] == ("values", {"trail": ["work", "after"]})
    assert {mode for mode, _ in chunks} == {"values"}


def test_a_streamed_resume_that_pauses_again_gives_the_question(engine, streamed):
    site = answered(engine)
    site.fault = denied
    [pause] = streamed(site.graph, "t0")[-1]["__interrupt__"]
    assert pause.value["id"] == site.question().id


def test_a_streamed_resume_says_why_it_did_not_run(engine, streamed):
    site = answered(engine, 2, "stop")
    lease = Lease(engine.services.store, "t0")
    assert lease.take()
    with pytest.raises(AlreadyAnswered, match="running elsewhere"):
        streamed(site.graph, "t0")
    lease.release()
    with pytest.raises(Stopped):
        streamed(site.graph, "t0")
    site.graph.update_state(on_thread("t1"), {"trail": []}, as_node="after")
    with pytest.raises(InvalidAnswer, match="moved on"):
        streamed(site.graph, "t1")


def test_a_wrong_stream_option_loses_no_answer(engine, streamed):
    site = answered(engine)
    with pytest.raises(RuntimeError, match="failed"):
        streamed(site.graph, "t0", stream_mode=7)
    assert streamed(site.graph, "t0", stream_mode="values")[-1] == {"trail": ["work", "after"]}


def test_a_stream_holds_the_lease_and_ends_its_run_when_the_reader_leaves(make_engine):
    engine = make_engine(stream_events=True)
    go, fetch = threading.Event(), Script(denied(), None)
    graph = two_steps(engine.node(lambda state: fetch() or {"trail": [go.wait(60)]}))
    graph.invoke({"trail": []}, on_thread(), durability="sync")
    engine.answer(engine.ledger.pending()[0].id, "retry")
    chunks = engine.resume_stream(graph, "t1", stream_mode="custom")
    next(chunks)
    assert [resumed.outcome for resumed in engine.resume(graph)] == ["busy"]
    go.set()
    chunks.close()
    assert (graph.get_state(on_thread()).values["trail"], fetch.calls) == ([True, "after"], 2)


def test_on_resumed_hears_of_each_probe_and_its_failure_stops_nothing(engine, caplog):
    site, heard = Site(engine).park(), []

    async def deliver(resumed):
        heard.append((resumed.outcome, resumed.output["trail"]))
        raise ConnectionResetError

    worker = engine.worker(site.graph, on_resumed=deliver)
    site.work_for(60, worker)
    site.fault = None
    assert site.work_for(60, worker) == ["t0"]
    assert heard == [("paused", []), ("finished", ["work", "after"])]
    assert "on_resumed failed" in caplog.text


def test_pending_can_be_filtered(engine):
    site = Site(engine).park(2)
    Site(engine, fault=denied, name="mail").start("t2")

    def threads(**filters):
        return [question.thread_id for question in engine.ledger.pending(**filters)]

    fault = site.question().fingerprint
    assert (threads(step="mail"), threads(fingerprint=fault)) == (["t2"], ["t0", "t1"])
    assert (threads(limit=1), threads(step="mail", thread_id="t0")) == (["t0"], [])
    site.graph.update_state(on_thread("t0"), {"trail": []}, as_node="after")
    assert threads(limit=1) == ["t1"]


def test_a_worker_on_a_thread_drains_and_can_be_started_again(engine):
    site = Site(engine)
    worker = engine.worker(site.graph, interval=0.01)
    for name in ("a", "b"):
        with worker:
            with pytest.raises(RuntimeError, match="running already"):
                worker.__enter__()
            site.faults = {name: busy}
            site.start(name)
            site.faults = {name: None}
            site.clock.advance(60)
            eventually(lambda name=name: site.served[name])
        assert site.graph.get_state(on_thread(name)).next == ()
    assert "recovery-worker" not in [thread.name for thread in threading.enumerate()]


def test_a_worker_on_the_loop_drains_and_waits_for_the_thread_in_hand(engine, clock, tmp_path):
    fetch, reports = Script(busy()), []

    async def lifespan():
        reached = asyncio.Event()

        async def work(state):
            fetch()
            reached.set()
            await asyncio.sleep(0.05)

        async with AsyncSqliteSaver.from_conn_string(str(tmp_path / "graph.db")) as saver:
            graph = two_steps(engine.node(work), saver)
            async with engine.worker(graph, on_resumed=reports.append, interval=0.01):
                await graph.ainvoke({"trail": []}, on_thread())
                fetch.turns = (None,)
                clock.advance(60)
                await reached.wait()

    asyncio.run(lifespan())
    assert [resumed.outcome for resumed in reports] == ["finished"]


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"graph": object()}, "compiled graph"),
        ({"graph": "localhost:2024"}, "HTTP URL"),
        ({"context_for": Tenant("a")}, "must take a thread's id"),
        ({"config": on_thread()}, "serves every thread"),
        ({"on_resumed": []}, "must be callable"),
        ({"concurrency": 0}, "1 or more"),
        ({"interval": 0}, "above 0"),
    ],
)
def test_a_worker_that_cannot_work_is_refused_at_once(engine, options, why):
    with pytest.raises((TypeError, ValueError), match=why):
        engine.worker(**{"graph": Site(engine).graph} | options)


class LoopBoundSaver(AsyncSqliteSaver):
    """Notes the loops that use it. Its lock fails on a second one only when two calls meet."""

    def __init__(self, *args):
        super().__init__(*args)
        self.used_on = set()

    async def setup(self):
        self.used_on.add(asyncio.get_running_loop())
        await super().setup()


async def answered_on_this_loop(engine, saver):
    fetch = Script(denied(), None)

    async def work(state):
        fetch()

    graph = two_steps(engine.node(work), saver)
    await graph.ainvoke({"trail": []}, on_thread())
    engine.answer(engine.ledger.pending()[0].id, "retry")
    return graph


def with_a_worker(engine, graph):
    reports = []
    with engine.worker(graph, on_resumed=reports.append, interval=0.01):
        return eventually(lambda: reports)


@pytest.mark.parametrize("resume", [Engine.resume, with_a_worker])
def test_another_thread_uses_an_async_checkpointer_on_its_own_loop(engine, resume):
    async def service():
        async with LoopBoundSaver.from_conn_string(":memory:") as saver:
            graph = await answered_on_this_loop(engine, saver)
            [resumed] = await asyncio.to_thread(resume, engine, graph)
            assert (resumed.outcome, saver.used_on) == ("finished", {asyncio.get_running_loop()})

    asyncio.run(service())


@pytest.mark.parametrize(
    "resume",
    [
        Engine.resume,
        with_a_worker,
        lambda engine, graph: list(engine.resume_stream(graph, "t1")),
        lambda engine, graph: engine.worker(graph).run_once(),
    ],
)
def test_a_sync_call_that_would_block_the_checkpointers_loop_is_refused(engine, resume):
    async def service():
        async with AsyncSqliteSaver.from_conn_string(":memory:") as saver:
            graph = await answered_on_this_loop(engine, saver)
            with pytest.raises(RuntimeError, match="Use aresume"):
                resume(engine, graph)
            assert [resumed.outcome for resumed in await engine.aresume(graph)] == ["finished"]

    asyncio.run(service())


def test_a_wake_has_the_plain_configurable_and_metadata_of_its_own_thread(
    engine, clock, tmp_path, caplog
):
    fetch, seen = Script(busy()), {}

    def work(state, config):
        given = config["configurable"]
        own = [given.get(name) for name in ("user", "region", "step", "client")]
        seen[given["thread_id"]] = *own, config["metadata"].get("plan")
        return fetch()

    graph = two_steps(engine.node(work))
    for name in "ab":
        config = on_thread(name, user=f"user-of-{name}", region="eu", step="two", client=object())
        graph.invoke({"trail": []}, config | {"metadata": {"plan": f"plan {name}"}})
    fetch.turns = (None,)
    work_for(120, clock, engine.worker(graph, config={"configurable": {"region": "us"}}))
    assert seen == {name: (f"user-of-{name}", "us", None, None, f"plan {name}") for name in "ab"}
    assert caplog.text.count("ran with configurable['client']") == 1
    assert b"user-of-a" not in all_bytes(tmp_path)
