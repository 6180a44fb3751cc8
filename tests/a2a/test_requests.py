"""Bad requests, the card, and who may call."""

import asyncio
import json
import logging
import socket

import httpx
import pytest
from a2a.compat.v0_3.types import AgentCard as OldCard
from fastapi import FastAPI
from langgraph.graph import START, StateGraph

from recovery_engine.a2a import RemoteAgent, create_app, dispatch
from recovery_engine.a2a.requests import MAX_BYTES, MAX_DEPTH
from recovery_engine.a2a.updates import MESSAGES
from recovery_engine.diagnosis import ENVELOPE_CODES
from tests.a2a.wire import HTTP, call, chat, echo, message, post, reply_of, rpc, says, tell
from tests.kit import SECRET, Script, Trail, adds


@pytest.fixture
def app(engine):
    return create_app(chat(echo), engine=engine)


def nested(levels):
    return {"a": nested(levels - 1)} if levels else 1


def sending(**fields):
    return rpc("SendMessage", message=message("hi", **fields))


BAD_REQUESTS = [
    (-32700, "{"),
    (-32700, b"\xff\xfe\xfd"),
    (-32700, '{"id": NaN}'),
    (-32700, '{"id": 1e999}'),
    (-32700, object()),
    (-32600, []),
    (-32600, None),
    (-32600, {"jsonrpc": "1.0", "id": 1, "method": "GetTask"}),
    (-32600, {"jsonrpc": "2.0", "id": True, "method": "GetTask"}),
    (-32600, {"jsonrpc": "2.0", "id": 1, "method": [SECRET]}),
    (-32600, "[" * 100_000),
    (-32600, rpc("SendMessage", message=message(nested(MAX_DEPTH)))),
    (-32600, rpc("SendMessage", message=message("x" * MAX_BYTES))),
    (-32601, rpc(SECRET)),
    (-32602, rpc("SendMessage")),
    (-32602, rpc("SendMessage") | {"params": [SECRET]}),
    (-32602, rpc("SendMessage", message=SECRET)),
    (-32602, rpc("message/send", message={"parts": SECRET})),
    (-32602, sending(role=SECRET)),
    (-32602, sending(role=99)),
    (-32602, sending(parts=[{}])),
    (-32602, sending(parts=[{"raw": "data:image/png;base64,aGkh"}])),
    (-32602, sending(role="user", parts=[{"file": {"bytes": "?!"}}]) | {"method": "message/send"}),
    (-32602, sending(contextId="a\0b")),
    (-32602, json.dumps(sending(parts=[{"text": "\ud800"}]))),
    (-32602, rpc("GetTask")),
    (-32602, rpc("GetTask", id="t", historyLength=-1)),
    (-32602, rpc("ListTasks", pageSize=101)),
    (-32602, rpc("ListTasks", status="TASK_STATE_RUNNING")),
    (-32602, rpc("ListTasks", status=99)),
    (-32602, rpc("ListTasks", pageToken=SECRET)),
    (-32001, rpc("GetTask", id=SECRET)),
    (-32001, rpc("tasks/cancel", id=SECRET)),
    (-32001, rpc("SubscribeToTask", id="\0")),
    (-32001, sending(taskId=SECRET)),
    (-32003, rpc("CreateTaskPushNotificationConfig", taskId="t")),
    (-32003, rpc("tasks/pushNotificationConfig/get", id="t")),
    (-32004, rpc("GetExtendedAgentCard")),
    (-32007, rpc("agent/getAuthenticatedExtendedCard")),
]


def test_each_bad_request_gets_its_code_and_is_neither_echoed_nor_logged(app, caplog):
    async def answers():
        return [await dispatch(app, request) for _, request in BAD_REQUESTS]

    caplog.set_level(logging.DEBUG)
    responses = asyncio.run(answers())
    assert [r["error"]["code"] for r in responses] == [code for code, _ in BAD_REQUESTS]
    assert all(r["jsonrpc"] == "2.0" and "id" in r for r in responses)
    assert SECRET not in json.dumps(responses) + caplog.text


def test_dispatch_does_not_raise_for_the_wrong_app():
    assert "create_app" in call(FastAPI(), "ListTasks")["error"]["message"]


def test_the_deepest_request_allowed_is_served(app):
    deepest = nested(MAX_DEPTH - 5)
    task = tell(app, deepest)
    assert reply_of(call(app, "GetTask", id=task["id"])) == f"echo {json.dumps(deepest)}"


def test_a_broken_task_database_is_an_internal_error_with_an_incident(engine, tmp_path):
    app = create_app(chat(echo), engine=engine, tasks=tmp_path)
    error = tell(app, "hi")["error"]
    assert error["code"] == -32603
    assert str(tmp_path) not in json.dumps(error)
    assert engine.ledger.incidents(correlation_id=error["data"][0]["metadata"]["correlation_id"])


def test_http_limits_content_type_and_version(serve):
    url, as_json = serve(chat(echo)), {"content-type": "application/json"}
    chunks = (b" " * 65536 for _ in range(MAX_BYTES // 65536 + 1))
    for body in (b" " * (MAX_BYTES + 1), chunks):
        large = HTTP.post(f"{url}/a2a", content=body, headers=as_json)
        assert large.status_code == 413
        assert str(MAX_BYTES) in large.json()["error"]["message"]
    plain = post(url, sending(), headers={"content-type": "text/plain"}).json()["error"]
    assert (plain["code"], plain["data"][0]["reason"]) == (-32005, "CONTENT_TYPE_NOT_SUPPORTED")
    for version in ("99.0", "0.3"):
        refused = post(url, sending(), headers={"A2A-Version": version}).json()
        assert (refused["id"], refused["error"]["code"]) == (7, -32009)
    assert "result" in post(url, sending(), headers={"A2A-Version": "1.0.2"}).json()


def test_the_card_has_both_shapes_and_can_be_cached(serve):
    url = serve(chat(echo), name="stock", token="t0ken")
    response = HTTP.get(f"{url}/.well-known/agent-card.json")
    card = response.json()
    assert HTTP.get(f"{url}/.well-known/agent.json").json() == card
    assert [i["protocolVersion"] for i in card["supportedInterfaces"]] == ["1.0", "0.3"]
    old = OldCard.model_validate(card)
    assert (old.name, old.url, old.security) == ("stock", f"{url}/a2a", [{"bearer": []}])
    assert "max-age" in response.headers["cache-control"] and response.headers["last-modified"]
    unchanged = {"If-None-Match": response.headers["etag"]}
    assert HTTP.get(response.url, headers=unchanged).status_code == 304


def test_every_call_needs_the_token(serve):
    url = serve(chat(echo), token="t0ken")
    for given in ("", "t0ken", "Basic t0ken", "Bearer t0ke", "Bearer t\xf6ken"):
        headers = {"Authorization": given.encode("latin-1")}
        assert post(url, rpc("ListTasks"), headers=headers).status_code == 401
    assert "result" in post(url, sending(), headers={"Authorization": "bearer t0ken"}).json()


@pytest.mark.parametrize(
    ("bound_to", "origin", "status"),
    [
        ("127.0.0.1", "http://localhost:3000", 200),
        ("127.0.0.1", "https://shop.example", 403),
        ("127.0.0.1", "null", 403),
        ("192.0.2.1", "http://localhost", 403),
    ],
)
def test_without_a_token_only_this_machine_is_served(app, bound_to, origin, status):
    async def ask():
        # In process: the address only tells the app where it is bound.
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as client:
            url, headers = f"http://{bound_to}/a2a", {"Origin": origin}
            return await client.post(url, json=rpc("ListTasks"), headers=headers)

    assert asyncio.run(ask()).status_code == status


def test_a_proxy_or_a_foreign_host_name_needs_the_token(serve):
    open_, closed = serve(chat(work := Script(says("hi")))), serve(chat(echo), token="t0ken")
    of_proxies = "Forwarded Via X-Forwarded-For X-Forwarded-Proto X-Real-IP CF-Connecting-IP"
    signs = [{name: "a"} for name in [*of_proxies.split(), "True-Client-IP", "X-Envoy-Internal"]]
    signs += [{"Host": name} for name in ("a.example", "localhost.a.example", "a@localhost", "[")]
    for sign in signs:
        assert post(open_, sending(), headers=sign).status_code == 403, sign
        assert post(closed, sending(), headers=sign | {"Authorization": "Bearer t0ken"}).is_success
    address = httpx.URL(open_)
    with socket.create_connection((address.host, address.port)) as bare_proxy:
        bare_proxy.sendall(f"POST {address.path}/a2a HTTP/1.0\r\nHost: localhost\r\n\r\n".encode())
        assert b" 403 " in bare_proxy.recv(100)
    assert work.calls == 0
    for own in ("LocalHost:9000", "127.0.0.1", "[::1]:9000"):  # A tunnel changes the port.
        assert "result" in post(open_, sending(), headers={"Host": own}).json()


def test_it_mounts_inside_fastapi_and_finds_its_own_address(app, host):
    outer = FastAPI()
    outer.mount("/agents/echo", app)
    url = host(lambda _: outer)
    assert asyncio.run(RemoteAgent(f"{url}/agents/echo/").send("hi")) == "echo hi"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"token": ""}, "not empty"),
        ({"url": "localhost:8000"}, "HTTP address"),
        ({"url": "http://0.0.0.0:8000"}, "pass token="),
        ({"url": "https://agent.example"}, "pass token="),
        ({"trust_callers": "false"}, "True or False"),
        ({"name": ""}, "name must"),
        ({"engine": None}, "must be an Engine"),
        ({"graph": StateGraph(Trail)}, "compiled graph"),
        (
            {"graph": StateGraph(Trail).add_node("a", adds("a")).add_edge(START, "a").compile()},
            "needs `messages`",
        ),
    ],
)
def test_bad_arguments_are_refused_by_name(engine, options, words):
    with pytest.raises((TypeError, ValueError), match=words):
        create_app(**{"graph": chat(echo), "engine": engine} | options)


def test_every_envelope_code_has_a_fixed_message():
    assert MESSAGES.keys() == ENVELOPE_CODES.keys()
