"""One site's or one tenant's fault holds no other back, and a few faults open no circuit."""

import asyncio
from contextlib import suppress
from typing import TypedDict

import httpx
import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph

from recovery_engine import Escalated
from recovery_engine.testing import FaultyService, Reply
from tests.agents.kit import Agent, calling, model, replies, tool
from tests.effects.kit import TLS
from tests.kit import Script, asked, busy, on_thread

AN_HOUR = Reply(429, headers={"retry-after": "3600"})


def fetch(url):
    return httpx.get(url, verify=TLS).raise_for_status().text


class Page(TypedDict, total=False):
    url: str
    text: str


@pytest.mark.parametrize("fault", [AN_HOUR, Reply(503)])
def test_a_site_in_trouble_parks_only_its_own_threads(engine, clock, fault):
    builder = StateGraph(Page).add_node("read", lambda state: {"text": fetch(state["url"])})
    graph = engine.protect(builder.add_edge(START, "read")).compile(InMemorySaver())
    with FaultyService(fault) as bad, FaultyService(Reply(200, b"fine")) as good:
        for user in range(6):
            question = asked(graph.invoke({"url": f"{bad.url}/{user}?key=1"}, on_thread(str(user))))
        assert (question["parked"], question["dependency"]) == (True, f"read at {bad.url}")
        before = clock.now()
        assert graph.invoke({"url": good.url}, on_thread("other"))["text"] == "fine"
        assert clock.now() == before


def test_a_batch_finishes_the_items_of_other_sites(engine):
    with FaultyService(AN_HOUR) as bad, FaultyService(Reply(200, b"fine")) as good:
        result = engine.map(fetch, [bad.url, *[good.url] * 20], concurrency=1)
    assert (len(result.succeeded), len(result.failed), len(bad.requests)) == (20, 1, 1)


@pytest.mark.parametrize(("options", "held_for"), [({}, 60), ({"dependency": "shop"}, None)])
def test_another_calls_wait_holds_for_a_cooldown_unless_they_share_a_name(
    engine, clock, options, held_for
):
    step, waited = engine.step(Script(busy(retry_after=3600), "done"), **options), None
    with pytest.raises(Escalated):
        step()
    before = clock.now()
    with suppress(Escalated):
        step()
        waited = round(clock.now() - before)
    assert waited == held_for


def test_a_function_of_the_arguments_gives_each_tenant_a_circuit(engine):
    def load(tenant, page=1):
        if tenant != "well":
            raise busy()
        return "rows"

    step = engine.step(load, dependency=lambda tenant: f"crm/{tenant}")
    for tenant in ("down", "ann@example.com") * 5:
        with pytest.raises(Escalated):
            step(tenant, page=2)
    assert step("well") == "rows"
    names = sorted(each.dependency for each in engine.ledger.circuits())
    assert len(names) == 2 and "crm/down" in names and "ann@" not in "".join(names)


def test_a_tools_dependency_gets_its_arguments_by_name_and_may_fail(engine, caplog):
    def run(dependency):
        load = tool("load", Script(busy(retry_after=3600), "rows"))
        agent = Agent(engine).build(model(calling("load", query="a")), load, dependency=dependency)
        return agent, asked(agent.say())["dependency"]

    agent, name = run(lambda query: f"crm/{query}")
    agent.config, agent.model.turns = on_thread("other"), [calling("load", query="b")]
    assert (name, replies(agent.say())[0].text) == ("crm/a", "rows")
    assert run(lambda missing: missing)[1] == "load"
    assert "Option 'dependency' of 'load' raised TypeError" in caplog.text


@pytest.mark.parametrize("faults_take", [0, 0.02, 0.1])
@pytest.mark.parametrize("passing", [True, False])
def test_a_burst_with_one_fault_in_five_is_retried_and_opens_no_circuit(
    engine, faults_take, passing
):
    async def work(number):
        tries[number] += 1
        fails = number % 5 == 0 and (tries[number] == 1 or not passing)
        await asyncio.sleep(faults_take if fails and tries[number] == 1 else 0.02)
        if fails:
            raise busy()
        return "done"

    async def burst():
        return await asyncio.gather(*map(engine.step(work), range(500)), return_exceptions=True)

    tries = [0] * 500
    assert asyncio.run(burst()).count("done") == (500 if passing else 400)
    assert min(tries[::5]) > 1 and not engine.ledger.circuits()
