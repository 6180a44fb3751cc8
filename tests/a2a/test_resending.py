"""A message is sent again only where that cannot run it twice."""

import asyncio
import json

import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from recovery_engine import Policy
from recovery_engine.a2a import RemoteAgent
from recovery_engine.a2a.addresses import RUNS_ONCE
from recovery_engine.testing import Reply
from tests.a2a.test_client import CARD, card, peer, result, task
from tests.a2a.test_effects import PaysAndCrashes, rpc_error
from tests.a2a.test_node import DONE, HI, calling, promising, texts
from tests.a2a.wire import HTTP, chat, echo, says
from tests.kit import asked, on_thread, reply, sqlite_saver

DROP = Reply(drop=True)
WORKING, FETCHED = result(task=task("WORKING")), result(**task("COMPLETED", {"text": "done"}))


def as_node(engine, agent, **options):
    return agent.as_node(engine, **options), HI


def as_tool(engine, agent, **options):
    return engine.tool_node([agent.as_tool()], **options), calling("hi")


def by_send(engine, agent, **options):
    return engine.node(lambda state: says(asyncio.run(agent.send("hi"))), **options), HI


@pytest.fixture(params=[as_node, as_tool, by_send])
def caller(request, make_engine):
    """Builds a graph that calls the peer, each time as a new process would."""
    saver = sqlite_saver()

    def build(service, engine=None, **options):
        node, input = request.param(engine or make_engine(), RemoteAgent(service.url), **options)
        return chat(node, checkpointer=saver), input

    return build


def calls(service):
    return [json.loads(request.body) for request in service.requests if request.body]


def methods(service):
    return [call["method"] for call in calls(service)]


@pytest.mark.parametrize("watch_http", [True, False])
def test_with_no_promise_only_a_person_has_it_sent_again(make_engine, clock, caller, watch_http):
    with peer(DROP, Reply(429), DONE) as service:
        graph, input = caller(service, engine := make_engine(watch_http=watch_http))
        paused = graph.invoke(input, on_thread())
        assert (asked(paused)["reason"], asked(paused)["parked"]) == ("outcome_unknown", False)
        assert asked(paused)["effects"] == ["a message to an A2A agent: no answer"] * watch_http
        clock.advance(600)
        assert (engine.worker(graph).run_once(), len(calls(service))) == ([], 1)
        graph, _ = caller(service)
        assert texts(graph.invoke(reply(paused, "retry"), on_thread()))[-1] == "done"


@pytest.mark.parametrize("turn", [Reply(500), Reply(503), Reply(504), Reply(), rpc_error(-32603)])
def test_nor_does_a_servers_error_show_that_it_did_nothing(engine, turn):
    with peer(turn) as service:
        paused = chat(RemoteAgent(service.url).as_node(engine)).invoke(HI, on_thread())
    assert (asked(paused)["reason"], len(calls(service))) == ("outcome_unknown", 1)


def test_the_sdks_server_that_crashes_after_its_work_does_it_once(engine, host):
    stock = PaysAndCrashes("0.3")
    paused = chat(RemoteAgent(host(stock.app)).as_node(engine)).invoke(HI, on_thread())
    assert (asked(paused)["reason"], stock.heard) == ("outcome_unknown", ["paid"])


def test_refusals_are_retried_and_an_idempotent_step_resends(engine):
    refusals = Reply(429), Reply(503, headers={"Retry-After": "1"})
    for turns, options in [(refusals, {}), ([DROP], {"idempotent": True})]:
        with peer(*turns, DONE) as service:
            graph = chat(RemoteAgent(service.url).as_node(engine, **options))
            assert texts(graph.invoke(HI, on_thread())) == ["hi", "done"]


def test_a_peer_that_has_gone_away_is_waited_for(engine):
    with peer(DONE) as service:
        graph = chat(RemoteAgent(service.url).as_node(engine))
        graph.invoke(HI, on_thread("first"))
    question = asked(graph.invoke(HI, on_thread()))
    assert (question["code"], question["parked"]) == ("CONNECTION_REFUSED", True)


def woken(make_engine, clock, caller, service):
    """Let the call park, and return its output after another process has woken it."""
    once = Policy(max_retries=1)
    graph, input = caller(service, policy=once)
    assert asked(graph.invoke(input, on_thread()))["parked"]
    graph, _ = caller(service, engine := make_engine(), policy=once)
    clock.advance(600)
    [resumed] = engine.worker(graph).run_once()
    return texts(resumed.output)[-1]


def test_a_wake_resends_to_a_peer_that_promises_under_the_same_id(make_engine, clock, caller):
    with promising(DROP, DROP, DONE) as service:
        assert woken(make_engine, clock, caller, service) == "done"
    ids = [call["params"]["message"]["messageId"] for call in calls(service)]
    assert ids == [ids[0]] * 3


def test_a_task_that_has_begun_is_read_again_also_by_a_wake(make_engine, clock, caller):
    with peer(WORKING, DROP, Reply(502), FETCHED) as service:
        assert woken(make_engine, clock, caller, service) == "done"
    assert methods(service) == ["SendMessage", *["GetTask"] * 3]


def test_a_task_that_the_peer_has_lost_may_have_acted(engine):
    with peer(WORKING, DROP, rpc_error(-32001), DONE) as service:
        graph = chat(RemoteAgent(service.url).as_node(engine))
        assert asked(paused := graph.invoke(HI, on_thread()))["may_have_acted"]
        assert texts(graph.invoke(reply(paused, "retry"), on_thread()))[-1] == "done"
    assert methods(service) == ["SendMessage", "GetTask", "GetTask", "SendMessage"]


def test_a_lost_answer_is_not_sent_again_either(engine):
    with peer(result(task=task("INPUT_REQUIRED", {"text": "pay?"})), DROP) as service:
        graph = chat(RemoteAgent(service.url).as_node(engine))
        paused = graph.invoke(reply(graph.invoke(HI, on_thread()), "yes"), on_thread())
    assert (asked(paused)["reason"], len(calls(service))) == ("outcome_unknown", 2)


def scripted(host, answer, **capabilities):
    """Serve a peer whose `answer` makes each response. Return it, and the methods it was sent."""
    heard = []

    async def rpc(request):
        heard.append((await request.json())["method"])
        return await answer(heard)

    offer = JSONResponse(card("../rpc", capabilities=capabilities))
    routes = [Route(CARD, offer), Route("/rpc", rpc, methods=["POST"])]
    return RemoteAgent(host(lambda _: Starlette(routes=routes))), heard


@pytest.mark.parametrize("began", [False, True])
def test_a_broken_stream_is_followed_only_if_it_named_its_task(engine, host, began):
    async def answer(heard):
        frame = f"data: {json.dumps(WORKING.body)}\n\n" * began
        stream = Response(frame, media_type="text/event-stream")
        return JSONResponse(FETCHED.body) if heard[1:] else stream

    agent, heard = scripted(host, answer, streaming=True)
    output = chat(agent.as_node(engine)).invoke(HI, on_thread())
    assert heard == ["SendStreamingMessage", *["GetTask"] * began]
    assert texts(output)[-1] == "done" if began else asked(output)["reason"] == "outcome_unknown"


@pytest.mark.parametrize("watch_http", [True, False])
@pytest.mark.parametrize("cut_off_by", ["the step's timeout", "a cancel"])
def test_a_message_that_was_cut_off_is_not_sent_again(make_engine, host, cut_off_by, watch_http):
    async def never(heard):
        await asyncio.sleep(1)
        return Response()

    async def run():
        running = asyncio.create_task(graph.ainvoke(HI, on_thread(), durability="sync"))
        if timeout:
            return await running
        while not heard:
            await asyncio.sleep(0.01)
        running.cancel()
        await asyncio.wait([running])
        return await graph.ainvoke(None, on_thread())

    (agent, heard), timeout = scripted(host, never), None if cut_off_by == "a cancel" else 0.5
    graph = chat(agent.as_node(make_engine(watch_http=watch_http), timeout=timeout))
    assert (asked(asyncio.run(run()))["reason"], heard) == ("outcome_unknown", ["SendMessage"])


def test_like_messages_that_are_sent_together_are_two(engine):
    async def both():
        return await asyncio.gather(agent.send("hi"), agent.send("hi"))

    with peer(DONE) as service:
        agent = RemoteAgent(service.url)
        assert asyncio.run(engine.step(both)()) == ["done", "done"]
    assert len({call["params"]["message"]["messageId"] for call in calls(service)}) == 2


@pytest.mark.parametrize("version", ["1.0", "0.3"])
def test_our_card_makes_the_promise_and_either_shape_is_read(engine, serve, version):
    ours = HTTP.get(serve(chat(echo)) + CARD, headers={"A2A-Version": version}).json()
    assert [extension["uri"] for extension in ours["capabilities"]["extensions"]] == [RUNS_ONCE]
    shape = card() if version == "1.0" else {"name": "old", "url": "/rpc"}
    can = ours["capabilities"] | {"streaming": False}
    with peer(DROP, card=shape | {"capabilities": can}) as service:
        chat(RemoteAgent(service.url).as_node(engine)).invoke(HI, on_thread())
    assert len(calls(service)) == 6
