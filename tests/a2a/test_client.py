"""`RemoteAgent.send`, against the SDK's server and against peers that misbehave."""

import asyncio
import json

import pytest
from langgraph.types import interrupt
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from recovery_engine import Failure, classify
from recovery_engine.a2a import RemoteAgent
from recovery_engine.a2a.addresses import RUNS_ONCE
from recovery_engine.testing import FaultyService, Reply
from tests.a2a.stock import StockAgent
from tests.a2a.wire import chat, data_of, echo, get, send
from tests.kit import SECRET, Script, busy

CARD = "/.well-known/agent-card.json"


def ask(url, text="hi", token=None, timeout=60, **options):
    return asyncio.run(RemoteAgent(url, token, timeout=timeout).send(text, **options))


def failure_of(*args, **options):
    with pytest.raises(Failure) as raised:
        ask(*args, **options)
    return raised.value


def card(url="/rpc", **more):
    offer = {"url": url, "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}
    return {"name": "peer", "supportedInterfaces": [offer]} | more


PROMISE = {"extensions": [{"uri": RUNS_ONCE}]}


def task(state, *parts, **more):
    status = {"state": f"TASK_STATE_{state}", "message": {"parts": list(parts)}}
    return {"id": "t", "contextId": "c", "status": status} | more


def result(**payload):
    return Reply(body={"jsonrpc": "2.0", "id": 1, "result": payload})


def peer(*turns, card=card()):  # noqa: B008
    return FaultyService(*turns).route(CARD, Reply(body=card))


@pytest.mark.parametrize("version", ["1.0", "0.3"])
@pytest.mark.parametrize("streaming", [True, False])
def test_the_sdks_server_gives_results_and_failures(host, version, streaming):
    url = host(StockAgent(version, streaming).app)
    assert (ask(url, "it"), ask(url, "chat")) == ("got it", "no task needed")
    limited = failure_of(url, "fail 429 Too Many Requests. Retry after 12 seconds")
    assert (limited.category, limited.retry_after) == ("transient", 12)
    assert "half a result" not in str(limited)
    assert failure_of(url, "fail it went badly").category == "unknown"
    assert [failure_of(url, end).category for end in ("reject", "cancel")] == ["permanent"] * 2
    assert SECRET not in repr(vars(failure_of(url, "crash")))
    asked = failure_of(url, "ask which?").details
    assert asked["question"] == "which?"
    assert ask(url, "blue", task_id=asked["task_id"]) == "got blue"


def test_our_servers_failure_keeps_its_category_wait_and_correlation_id(engine, serve):
    url = serve(chat(Script(KeyError("k"), busy(retry_after=2.5))))
    assert classify(failure_of(url)).category == "logic"
    found = classify(failure_of(url, correlation_id="order-17"))
    assert (found.category, found.retry_after) == ("transient", 2.5)
    assert found.hint.endswith("recovery log --correlation-id order-17")
    assert len(engine.ledger.incidents(correlation_id="order-17")) == 1


def test_the_correlation_id_travels_in_metadata_and_in_the_envelope(serve):
    named = {"correlationId": "order-17"}
    for given in (named, {"correlation_id": "order-17"}):
        failed = send(serve(chat(Script(busy()))), "hi", metadata=given)
        assert (failed["metadata"], data_of(failed)["correlation_id"]) == (named, "order-17")
    envelope = {"code": "TIMEOUT", "correlation_id": "far-9"}
    with peer(result(task=task("FAILED", {"data": envelope}))) as service:
        assert failure_of(service.url).details["correlation_id"] == "far-9"
    url = serve(chat(lambda state: interrupt("which?")))
    asked = {"id": failure_of(url, correlation_id="order-17").details["task_id"]}
    assert get(url, asked)["history"][0]["metadata"] == named


WAIT = {"code": "RATE_LIMIT_EXCEEDED", "retry_after": 8}


@pytest.mark.parametrize(
    ("turn", "category", "wait"),
    [
        (Reply(429, headers={"Retry-After": "8"}), "transient", 8),
        (Reply(401), "configuration", None),
        (Reply(drop=True), "transient", None),
        (Reply(body={"error": {"code": -32601, "message": "Method not found"}}), "logic", None),
        (Reply(body={"error": {"code": -32603, "message": "x", "data": WAIT}}), "transient", 8),
        (Reply(body={"error": "no"}), "unknown", None),
        (result(task=task("FAILED", {"data": {"error": WAIT}})), "transient", 8),
        (result(task=task("CANCELED", {"text": "timed out"})), "permanent", None),
        (result(task=task("AUTH_REQUIRED")), "configuration", None),
        (Reply(body=[]), "logic", None),
        (Reply(body={"result": None}), "logic", None),
        (result(), "logic", None),
        (result(task={"id": "t"}), "logic", None),
        (result(task=task("SLEEPING")), "logic", None),
        (result(task=7), "logic", None),
        (result(message={}), "logic", None),
        (result(artifactUpdate={"artifact": {"parts": [{"text": "x"}]}}), "logic", None),
    ],
)
def test_one_attempt_raises_a_failure_with_the_signal_intact(turn, category, wait):
    with peer(turn) as service:
        found = classify(failure_of(service.url))
    assert (found.category, found.retry_after) == (category, wait)
    assert [request.method for request in service.requests] == ["GET", "POST"]


def test_an_old_peer_that_leaves_out_ids_keeps_its_result_and_its_wait():
    said = {"role": "agent", "parts": [{"kind": "data", "data": WAIT}]}
    failed = result(id="t", status={"state": "failed", "message": said})
    artifacts = [{"parts": [{"kind": "text", "text": "done"}]}]
    done = result(id="t", status={"state": "completed"}, artifacts=artifacts)
    with peer(failed, done, card={"name": "old", "url": "/rpc"}) as service:
        assert (failure_of(service.url).retry_after, ask(service.url)) == (8, "done")


def test_a_task_that_is_still_working_is_polled():
    done = task("COMPLETED", artifacts=[{"parts": [{"data": {"n": 1}}]}])
    with peer(result(task=task("WORKING")), result(**done)) as service:
        assert ask(service.url) == '{"n": 1}'
    assert json.loads(service.requests[-1].body)["method"] == "GetTask"


def test_a_question_keeps_both_its_text_and_its_data():
    with peer(result(task=task("INPUT_REQUIRED", {"text": "which?"}, {"data": [1]}))) as service:
        assert failure_of(service.url).details["question"] == {"text": "which?", "data": [1]}


def test_a_task_that_never_ends_times_out():
    with peer(result(task=task("WORKING")), result(**task("WORKING"))) as service:
        assert failure_of(service.url, timeout=0.3).code == "TIMEOUT"


@pytest.mark.parametrize("events", [[], [{"task": task("WORKING")}]])
def test_a_stream_with_no_final_state_is_a_failure(host, events):
    body = "".join(f"data: {json.dumps({'result': event})}\n\n" for event in events)
    routes = [
        Route(CARD, JSONResponse(card("../rpc", capabilities={"streaming": True}))),
        Route("/rpc", Response(body, media_type="text/event-stream")),
    ]
    failure = failure_of(host(lambda _: Starlette(routes=routes)))
    assert (failure.category, failure.code) == ("transient", "INCOMPLETE_RESPONSE")


def test_an_old_card_at_the_old_address_is_read_and_grpc_passed_over():
    old = {"name": "old", "url": "127.0.0.1:1", "preferredTransport": "GRPC"}
    old["additionalInterfaces"] = [{"url": "/rpc", "transport": "JSONRPC"}]
    said = {"messageId": "m", "role": "agent", "parts": [{"kind": "text", "text": "hello"}]}
    service = FaultyService().route("/.well-known/agent.json", Reply(body=old))
    with service.route("/rpc", result(kind="message", **said)):
        assert ask(service.url) == "hello"
    assert json.loads(service.requests[-1].body)["method"] == "message/send"


def test_no_card_and_no_usable_interface_are_said_plainly():
    grpc = {"url": "127.0.0.1:1", "protocolBinding": "GRPC", "protocolVersion": "1.0"}
    with peer(card={"supportedInterfaces": [grpc]}) as only_grpc, FaultyService() as nothing:
        found = [classify(failure_of(service.url)) for service in (only_grpc, nothing)]
    assert [f.category for f in found] == ["configuration"] * 2
    assert "no usable interface" in found[0].summary and "GRPC 1.0" in found[0].summary
    assert "no agent card" in found[1].summary


def test_the_token_goes_only_to_the_origin_that_was_given():
    with FaultyService(Reply(401)).route("/card", Reply(body=card())) as elsewhere:
        moved = Reply(307, headers={"Location": f"{elsewhere.url}/card"})
        with peer(card=card(f"{elsewhere.url}/rpc")) as named, FaultyService(moved) as redirects:
            for service in (named, redirects):
                assert "another origin" in failure_of(service.url, token="t0ken").hint
                assert service.requests[0].headers["authorization"] == "Bearer t0ken"
    assert len(elsewhere.requests) == 3
    assert not any("authorization" in request.headers for request in elsewhere.requests)


def test_the_address_may_be_the_endpoint_or_the_card(serve):
    url = serve(chat(echo))
    assert ask(f"{url}/a2a") == ask(url + CARD) == "echo hi"


@pytest.mark.parametrize(
    "arguments",
    [
        {"url": "agent"},
        {"url": "http://me:pw@127.0.0.1"},
        {"token": f"{SECRET}\n"},
        {"timeout": 0},
    ],
)
def test_bad_arguments_are_refused_without_repeating_a_secret(arguments):
    with pytest.raises(ValueError, match=next(iter(arguments))) as raised:
        RemoteAgent(**{"url": "http://127.0.0.1"} | arguments)
    assert SECRET not in str(raised.value)
