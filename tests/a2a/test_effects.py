"""What a peer says of its own dependency does not show that the peer did nothing."""

import pytest

from recovery_engine import classify
from recovery_engine.a2a import RemoteAgent
from recovery_engine.testing import Reply
from tests.a2a.stock import StockAgent
from tests.a2a.test_client import PROMISE, card, failure_of, peer, result, task
from tests.a2a.wire import chat
from tests.kit import asked, on_thread

LIMITED = "429 Too Many Requests"


class PaysAndCrashes(StockAgent):
    async def execute(self, context, event_queue):
        self.heard.append("paid")
        raise RuntimeError(LIMITED)


@pytest.mark.parametrize("watch_http", [True, False])
@pytest.mark.parametrize("streaming", [True, False])
@pytest.mark.parametrize("kind", [StockAgent, PaysAndCrashes])
def test_a_stock_peer_that_relays_a_429_is_asked_once(
    make_engine, host, kind, streaming, watch_http
):
    stock, engine = kind("1.0", streaming), make_engine(watch_http=watch_http)
    graph = chat(RemoteAgent(host(stock.app)).as_node(engine, idempotent=False))
    paused = graph.invoke({"messages": [("user", f"fail {LIMITED}")]}, on_thread())
    assert (asked(paused)["reason"], len(stock.heard)) == ("outcome_unknown", 1)


def rpc_error(code, **more):
    return Reply(body={"error": {"code": code, "message": "No."} | more})


@pytest.mark.parametrize(
    ("turns", "effect"),
    [
        ([Reply(429)], "none"),
        ([rpc_error(-32602)], "none"),
        ([rpc_error(429)], "possible"),
        ([rpc_error(-32603, data={"code": "RATE_LIMIT_EXCEEDED"})], "possible"),
        ([result(task=task("WORKING")), Reply(429)], "possible"),
        ([result(task=task("WORKING")), rpc_error(-32602)], "possible"),
    ],
)
def test_only_the_refusal_of_the_message_itself_had_no_effect(turns, effect):
    with peer(*turns, card=card(capabilities=PROMISE)) as service:
        assert classify(failure_of(service.url)).effect == effect


def test_a_peer_that_turns_the_message_away_is_asked_again(engine):
    with peer(Reply(429), result(task=task("COMPLETED", {"text": "done"}))) as service:
        graph = chat(RemoteAgent(service.url).as_node(engine, idempotent=False))
        output = graph.invoke({"messages": [("user", "pay")]}, on_thread())
    assert output["messages"][-1].text == "done"
