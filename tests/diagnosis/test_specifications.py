"""Headers, codes and exceptions, read as their sources define them."""

import asyncio
import sys

import httpx
import pytest
from mcp import ClientSession, ErrorData, McpError, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from recovery_engine import Engine, classify
from recovery_engine.core.signals import control_flow
from tests.diagnosis.loopback import raised


def answer(server, status, headers=None, body=""):
    return classify(raised(httpx.post(server.answers(status, body, headers)).raise_for_status))


def of_package(module, name, *bases):
    return type(name, bases or (Exception,), {"__module__": module})


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"RateLimit": '"default";r=0;t=30'}, 30),
        ({"RateLimit": '"burst";r=0;t=2, "day";r=40;t=9000'}, 2),
        ({"RateLimit": '"burst";t=2;r=0, "hour";r=0;t=600'}, 600),
        ({"RateLimit": "limit=100, remaining=0, reset=7"}, 7),
        ({"RateLimit": '"default";r=0;t=30', "Retry-After": "5"}, 5),
        ({"RateLimit": '"default";r=0;t=-3'}, None),
        ({"RateLimit-Policy": '"default";q=100;w=60'}, None),
    ],
)
def test_the_ratelimit_field_gives_the_wait_of_the_limit_that_is_spent(server, headers, wait):
    assert answer(server, 429, headers).retry_after == wait


def test_a_413_passes_only_if_it_states_a_wait_that_can_help(server):
    wait = {"Retry-After": "20"}
    assert answer(server, 413, wait, "Content too large").retry_after == 20
    assert answer(server, 413).category == "logic"
    assert answer(server, 413, wait, "Limit 6000, Requested 9000").category == "logic"


@pytest.mark.parametrize("header", ["x-should-retry", "Stripe-Should-Retry"])
@pytest.mark.parametrize(
    ("status", "advice", "category"),
    [
        (500, "false", "permanent"),
        (401, "false", "configuration"),
        (400, "true", "transient"),
        (500, "maybe", "transient"),
    ],
)
def test_the_servers_word_on_a_retry_changes_no_effect(server, header, status, advice, category):
    found = answer(server, status, {header: advice})
    assert (found.category, found.effect) == (category, answer(server, status).effect)


def test_advice_to_retry_does_not_refill_a_quota(server):
    body = {"error": {"code": "insufficient_quota"}}
    assert answer(server, 429, {"x-should-retry": "true"}, body).code == "QUOTA_EXHAUSTED"


def test_a_status_that_a_gateway_relays_is_the_reason_but_no_refusal(server):
    found = answer(server, 502, body="upstream returned 401")
    assert (found.code, found.effect) == ("AUTHENTICATION_FAILED", "unconfirmed_write")


@pytest.mark.parametrize(
    ("error", "code"),
    [
        (of_package("pymysql.err", "OperationalError")(1114, "?"), "OUT_OF_RESOURCES"),
        (of_package("pymysql.err", "OperationalError")(1158, "?"), "CONNECTION_FAILED"),
        (of_package("pymysql.err", "OperationalError")(1317, "?"), "TEMPORARY_FAILURE"),
        (of_package("pyodbc", "ProgrammingError")("42000", "? (40501)"), "AGENT_OVERLOADED"),
        (of_package("pymssql", "OperationalError")(40197, b"?"), "SERVICE_UNAVAILABLE"),
        (McpError(ErrorData(code=-32021, message="?")), "MISCONFIGURED"),
        ({"ok": False, "error": "fatal_error"}, "INTERNAL_ERROR"),
        (of_package("crm", "FatalError")("?"), "UNKNOWN"),
    ],
)
def test_these_codes_name_a_fault_but_prove_no_refusal(error, code):
    found = classify(error)
    assert (found.code, found.effect) == (code, "possible")


async def failure_of(call):
    with pytest.raises(Exception) as caught:
        await asyncio.wait_for(call, 20)
    return caught.value


def test_an_mcp_session_ends_with_its_stdio_server():
    async def errors():
        program = StdioServerParameters(command=sys.executable, args=["-c", "input()"])
        async with stdio_client(program) as streams, ClientSession(*streams) as session:
            return [await failure_of(session.send_ping()) for _ in range(2)]

    found = [classify(error) for error in asyncio.run(errors())]
    assert [(each.code, each.effect) for each in found] == [("SESSION_EXPIRED", "possible")] * 2


def test_an_mcp_session_that_the_http_server_forgot_is_reconnected(server):
    async def error():
        async with (
            streamable_http_client(server.answers(404)) as (read, write, _),
            ClientSession(read, write) as session,
        ):
            return await failure_of(session.send_ping())

    errors = [asyncio.run(error())]

    def call():
        if errors:
            raise errors[0]
        return "pong"

    def reconnect(diagnosis):
        return diagnosis.code == "SESSION_EXPIRED" and bool(errors.pop())

    assert Engine(ledger=":memory:").step(call, fix=reconnect)() == "pong"


@pytest.mark.parametrize(
    ("module", "name", "message", "code"),
    [
        ("mcp.shared.exceptions", "SessionNotFoundError", "Gone", "SESSION_EXPIRED"),
        ("mcp.shared.exceptions", "ConnectionClosedError", "Connection closed", "SESSION_EXPIRED"),
        ("mcp.shared.exceptions", "ConnectionClosedError", "Stream ended", "INCOMPLETE_RESPONSE"),
        ("websockets", "ConnectionClosedError", "Connection closed", "CONNECTION_FAILED"),
        ("anyio", "ClosedResourceError", "", "CONNECTION_FAILED"),
    ],
)
def test_the_classes_of_mcp_2_are_known_by_their_package(module, name, message, code):
    assert classify(of_package(module, name)(message)).code == code


@pytest.mark.parametrize("name", ["ModelRetry", "CallDeferred", "ApprovalRequired", "ToolFailed"])
def test_pydantic_ais_signals_pass_through_a_step(name):
    signal = of_package("app", "Own", of_package("pydantic_ai.exceptions", name))("rate limit")
    engine = Engine(ledger=":memory:")

    def tool():
        raise signal

    assert raised(engine.step(tool)) is signal
    assert engine.ledger.incidents() == []
    assert control_flow(of_package("app", name)()) is None
