"""Which errors let an unsafe step run again. The watcher is off, so the error alone decides."""

import asyncio
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing

import httpx
import pytest
import requests
from langchain_core.tools import ToolException
from mcp import ErrorData, McpError

from recovery_engine import Failure, Rule, classify
from recovery_engine.testing import Faults, FaultyService, Reply
from tests.effects.kit import (
    CLIENTS,
    DROPPED,
    LIMITED,
    OK,
    SEE_OTHER,
    TLS,
    UNKNOWN,
    count,
    ending,
    post,
)
from tests.kit import Script, busy

WAIT = {"retry-after": "3"}
KEY = {"idempotency-key": "order-17"}


@pytest.fixture
def engine(make_engine):
    return make_engine(watch_http=False)


@pytest.fixture(params=CLIENTS)
def send(request):
    return CLIENTS[request.param]


@pytest.mark.parametrize(
    ("reply", "headers", "refused"),
    [
        (LIMITED, KEY, True),
        (Reply(400), None, True),
        (Reply(409, {"error": "That name is taken"}), None, True),
        (Reply(503, headers=WAIT), None, True),
        (Reply(503, {"error": {"code": "maintenance"}}), None, True),
        (Reply(408), None, False),
        (Reply(499), None, False),
        (Reply(409), KEY, False),
        (Reply(409, {"error": "The payment is still running"}, WAIT), None, False),
        (Reply(503), None, False),
        (Reply(503, {"status": "error", "code": 503}), None, False),
        (Reply(503, {"error": {"code": "upstream_timeout"}}), None, False),
        (Reply(503, "upstream connect error or disconnect/reset", WAIT), None, False),
        (Reply(503, {"error": {"status": "UNAVAILABLE"}}, WAIT), None, False),
        (Reply(500, {"error": "The bank said 429 Too Many Requests"}), None, False),
    ],
)
def test_only_a_refusal_is_followed_by_another_try(engine, reply, headers, refused):
    with FaultyService(reply, OK) as bank:

        def pay():
            post(f"{bank.url}/pay", headers=headers)

        ended = ending(engine, pay, alternatives=[pay])
    assert (ended, count(bank)) == (("done", 2) if refused else (UNKNOWN, 1))


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_request_that_never_left_is_retried(engine, send, closed_port, scheme):
    url = f"{scheme}://127.0.0.1:{closed_port}"
    assert ending(engine, lambda: send(url)) == "retries_exhausted"


def test_a_timeout_in_tls_set_up_is_retried(engine):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"https://127.0.0.1:{silent.getsockname()[1]}"
        assert ending(engine, lambda: requests.post(url, timeout=0.01)) == "retries_exhausted"


def test_a_timeout_in_the_pool_is_retried(engine):
    async def crowded(url):
        limits, timeout = httpx.Limits(max_connections=1), httpx.Timeout(30, pool=0.01)
        async with (
            httpx.AsyncClient(limits=limits, timeout=timeout, verify=TLS) as client,
            client.stream("GET", url),
        ):
            await client.post(f"{url}/pay")

    with FaultyService(OK) as bank:
        assert ending(engine, lambda: asyncio.run(crowded(bank.url))) == "retries_exhausted"
    assert count(bank) == 0


@pytest.mark.parametrize("idempotent", [False, None])
@pytest.mark.parametrize("then", ["limited", "dropped", "refused"])
def test_a_redirected_post_is_not_repeated(engine, send, nowhere, idempotent, then):
    moved = Reply(303, headers={"location": nowhere}) if then == "refused" else SEE_OTHER
    with FaultyService(LIMITED if then == "limited" else DROPPED).route("/pay", moved) as bank:
        assert ending(engine, lambda: send(f"{bank.url}/pay"), idempotent) == UNKNOWN
    assert count(bank) == 1


@pytest.mark.parametrize(("method", "headers"), [("GET", None), ("POST", KEY)])
def test_a_redirected_read_or_keyed_post_is_retried_if_unmarked(engine, send, method, headers):
    with FaultyService(LIMITED, OK).route("/pay", SEE_OTHER) as bank:
        assert ending(engine, lambda: send(f"{bank.url}/pay", method, headers), None) == "done"


def cleans_up(pay, refuse):
    try:
        pay()
    finally:
        refuse()


def blames_the_first(pay, refuse):
    try:
        pay()
    except Exception as first:
        try:
            refuse()
        except Exception as second:
            raise second from first


def wraps_the_second(pay, refuse):
    try:
        cleans_up(pay, refuse)
    except Exception as second:
        raise RuntimeError("the order failed") from second


def groups_both(pay, refuse):
    errors = []
    for work in refuse, pay:
        try:
            work()
        except Exception as error:
            errors.append(error)
    raise ExceptionGroup("the order failed", errors)


def groups_the_second(pay, refuse):
    try:
        pay()
    except Exception:
        groups_both(refuse, refuse)


CHAINS = [cleans_up, blames_the_first, wraps_the_second, groups_both, groups_the_second]


@pytest.mark.parametrize("chain", CHAINS)
@pytest.mark.parametrize("idempotent", [False, None])
@pytest.mark.parametrize("refusal", ["429", "closed"])
def test_an_earlier_error_that_may_have_acted_counts(engine, nowhere, chain, idempotent, refusal):
    with FaultyService(LIMITED).route("/pay", DROPPED) as bank:
        other = bank.url if refusal == "429" else nowhere

        def work():
            chain(lambda: post(f"{bank.url}/pay"), lambda: post(other))

        assert (ending(engine, work, idempotent), count(bank)) == (UNKNOWN, 1)


@pytest.mark.parametrize("chain", CHAINS)
@pytest.mark.parametrize(
    ("first", "ended"), [(TimeoutError, UNKNOWN), (ConnectionRefusedError, "retries_exhausted")]
)
def test_a_chain_is_a_refusal_only_if_all_of_it_is(engine, chain, first, ended):
    assert ending(engine, lambda: chain(Script(first()), Script(ConnectionRefusedError()))) == ended


def test_a_group_too_wide_to_read_is_no_proof():
    errors = [ConnectionRefusedError() for _ in range(100)]
    assert classify(ExceptionGroup("", [*errors, TimeoutError()])).effect == "possible"


def test_an_earlier_read_that_failed_does_not_count(engine):
    with FaultyService(DROPPED).route("/pay", LIMITED, LIMITED) as bank:

        def work():
            cleans_up(lambda: post(bank.url, "GET"), lambda: post(f"{bank.url}/pay"))

        assert ending(engine, work) == "retries_exhausted"


def test_an_error_that_the_caller_was_handling_does_not_count(engine):
    with FaultyService(DROPPED).route("/pay", LIMITED, OK) as bank:
        try:
            post(bank.url)
        except httpx.TransportError:
            assert ending(engine, lambda: post(f"{bank.url}/pay")) == "done"


def test_a_stated_effect_covers_the_error_that_it_replaces_and_no_earlier_one(make_engine):
    def translates():
        try:
            raise TimeoutError
        except TimeoutError:
            raise busy() from None

    engine = make_engine(rules=[Rule("transient", exception=BlockingIOError, effect="none")])
    assert ending(engine, translates) == "retries_exhausted"
    for refuse in translates, Script(BlockingIOError()):
        work = Script(ConnectionResetError())
        assert ending(engine, lambda: cleans_up(work, refuse)) == UNKNOWN  # noqa: B023


@pytest.mark.parametrize(
    "error",
    [
        RuntimeError("Paid, but the receipt hit a rate limit"),
        RuntimeError("The mailer said: 429 Too Many Requests"),
        RuntimeError("[Errno 111] Connection refused"),
        RuntimeError("database is locked"),
        TimeoutError("no reply after the handshake (connect timeout 5 s)"),
        ToolException("Error executing tool pay: 429 Too Many Requests"),
        Failure("Error executing tool pay: connection refused"),
        McpError(ErrorData(code=408, message="Timed out while waiting for response")),
        McpError(ErrorData(code=429, message="Too Many Requests")),
        McpError(ErrorData(code=-32603, message="Failed", data={"status": 429})),
        McpError(ErrorData(code=-32000, message="Failed", data={"code": "RATE_LIMIT_EXCEEDED"})),
    ],
    ids=str,
)
def test_words_and_relayed_faults_are_no_proof(engine, error):
    pay = Script(error)
    assert (ending(engine, pay), pay.calls) == (UNKNOWN, 1)


def test_json_rpcs_own_refusal_is_one():
    assert classify(McpError(ErrorData(code=-32601, message="No."))).effect == "none"


def test_a_process_may_have_done_anything_before_it_was_refused(engine):
    command = [sys.executable, "-c", "raise ConnectionRefusedError(111, 'Connection refused')"]
    assert ending(engine, lambda: subprocess.run(command, check=True, stderr=-1)) == UNKNOWN


@pytest.mark.parametrize(
    ("text", "effect"),
    [
        ("curl: (7) Failed to connect to example.org port 443", "none"),
        ("fatal: unable to access 'x': Could not resolve host: example.org", "none"),
        ("curl: (22) The requested URL returned error: 429", "none"),
        ("curl: (22) The requested URL returned error: 503", "possible"),
        ("db:27017: timed out (configured timeouts: connectTimeoutMS: 20000.0ms)", "possible"),
        ("rpc error: code = Unavailable desc = connection refused", "possible"),
        ("Another transfer is already in progress", "possible"),
    ],
)
def test_pasted_text_is_the_calls_own_output(text, effect):
    assert classify(text).effect == effect


def test_a_lock_at_commit_is_no_proof(engine, tmp_path):
    with (
        closing(sqlite3.connect(tmp_path / "shop.db", timeout=0)) as writer,
        closing(sqlite3.connect(tmp_path / "shop.db", isolation_level=None)) as reader,
    ):
        writer.execute("create table paid(amount)")
        reader.execute("begin")
        reader.execute("select * from paid").fetchall()

        def pay():
            writer.execute("insert into paid values (5)")
            cleans_up(writer.commit, reader.rollback)

        assert ending(engine, pay) == UNKNOWN
        assert writer.execute("select count(*) from paid").fetchone() == (1,)


def test_the_injected_outage_is_a_refusal_to_every_client(engine, send):
    with FaultyService(Faults(1, kinds="unavailable").around(OK), OK) as bank:
        assert ending(engine, lambda: send(bank.url)) == "done"
