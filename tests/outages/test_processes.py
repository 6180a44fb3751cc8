"""Workers in processes of their own share one outage."""

from collections import Counter
from contextlib import contextmanager
from itertools import count, pairwise

import httpx
import pytest
from langgraph.checkpoint.postgres import PostgresSaver
from sqlalchemy import Engine as Sql
from sqlalchemy import event

from benchmarks.chaos import forks
from recovery_engine import Engine, Policy
from recovery_engine.core.clock import Clock
from recovery_engine.testing import FaultyService, Reply
from tests.fleet.agent import Agent, die, exit_code, in_process
from tests.kit import eventually, on_thread, sqlite_saver, two_steps
from tests.outages.kit import work_for

pytestmark = pytest.mark.slow

THREADS, WORKERS = 12, 3


class SharedClock(Clock):
    def __init__(self):
        self.time = forks.Value("d", 2e9, lock=False)

    def now(self):
        return self.time.value


@contextmanager
def opened(location, url, clock):
    def order(state, config):
        client.post(f"/{config['configurable']['thread_id']}").raise_for_status()

    with (
        Engine(location, policy=Policy(max_retries=0), clock=clock) as engine,
        httpx.Client(base_url=url, verify=False) as client,
    ):
        node = engine.node(order, idempotent=False)
        if location.startswith("postgresql"):
            with PostgresSaver.from_conn_string(location) as saver:
                saver.setup()
                yield engine, two_steps(node, saver)
        else:
            yield engine, two_steps(node, sqlite_saver(f"{location}.graph"))


def work(place, started, over):
    with opened(*place) as (engine, graph), engine.worker(graph, interval=0.2):
        started.wait(60)
        over.wait(100)


def test_several_workers_send_one_probe_and_serve_each_thread_once(location):
    clock, up, refused, accepted = SharedClock(), [], [], Counter()

    def shop(request):
        if up:
            accepted[request.path] += 1
            return Reply()
        refused.append(clock.now())
        return Reply(503, {"error": {"code": "maintenance"}})

    started, over = forks.Barrier(WORKERS + 1), forks.Event()
    with FaultyService(shop) as service, opened(location, service.url, clock) as (engine, graph):
        for n in range(THREADS):
            graph.invoke({"trail": []}, on_thread(str(n)), durability="sync")
        asked = engine.ledger.pending()
        refused.clear()
        place = location, service.url, clock
        workers = [in_process(work, place, started, over) for _ in range(WORKERS)]
        try:
            started.wait(60)
            for minute in range(1, 4):
                clock.time.value += 60
                eventually(lambda minute=minute: len(refused) >= minute)
                eventually(lambda: sum(q.parked for q in engine.ledger.pending()) == THREADS)
            assert [q.id for q in engine.ledger.pending()] == [q.id for q in asked]
            up.append(True)

            def drained():
                clock.time.value += 2
                return {engine.ledger.question(q.id).status for q in asked} == {"carried_out"}

            eventually(drained)
        finally:
            over.set()
        assert [exit_code(worker) for worker in workers] == [0] * WORKERS
        trails = [graph.get_state(on_thread(str(n))).values["trail"] for n in range(THREADS)]
    assert [later - earlier for earlier, later in pairwise(refused)] == [60, 60]
    assert (accepted, trails) == ({f"/{n}": 1 for n in range(THREADS)}, [["after"]] * THREADS)


def probe(folder, plan, commits):
    """Die just before the ledger's commit of that number."""
    agent, made = Agent(folder, plan), count()
    agent.clock.advance(100)
    event.listen(Sql, "commit", lambda _: next(made) == commits and die())
    agent.engine.worker(agent.graph).run_once()


def test_a_worker_that_is_killed_in_a_probe_strands_no_thread(tmp_path):
    plan = [*["busy"] * 5, "ok"]
    for commits in count(1, 7):
        (folder := tmp_path / str(commits)).mkdir()
        agent = Agent(folder, plan)
        agent.start()
        code = exit_code(in_process(probe, folder, plan, commits))
        work_for(400, agent.clock, agent.engine.worker(agent.graph), every=100)
        assert (agent.trail(), agent.engine.ledger.pending()) == (["work", "after"], []), commits
        if code == 0:
            break
    assert commits > 10
