"""A call with no `idempotent=` is not run again over a write that the HTTP watcher saw."""

import inspect
import json
import threading
import urllib.request
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import aiohttp
import httpx
import pytest
import requests
from langchain_core.tools import ToolException
from langgraph.graph import START, StateGraph

from recovery_engine import current_attempt
from recovery_engine.testing import FaultyService, Reply
from tests.effects.kit import LIMITED, OK, TLS, count
from tests.guards.kit import GUARDS, TOOLS, InAGraph
from tests.kit import Script, Trail

KINDS = [kind for kind in GUARDS if kind != "model"]
BUSY = Reply(503, headers={"Retry-After": "1"})


def with_requests(method, url, body=None, headers=None):
    requests.request(method, url, json=body, headers=headers).raise_for_status()


def with_httpx(method, url, body=None, headers=None):
    httpx.request(method, url, json=body, headers=headers, verify=TLS).raise_for_status()


def with_urllib(method, url, body=None, headers=None):
    data = body and json.dumps(body).encode()
    headers = {"content-type": "application/json", **(headers or {})}
    opener = urllib.request.build_opener(urllib.request.HTTPSHandler(context=TLS))
    opener.open(urllib.request.Request(url, data, headers, method=method)).read()


async def with_async_httpx(method, url, body=None, headers=None):
    async with httpx.AsyncClient(verify=TLS) as client:
        (await client.request(method, url, json=body, headers=headers)).raise_for_status()


async def with_aiohttp(method, url, body=None, headers=None):
    async with aiohttp.ClientSession(raise_for_status=True) as session:
        await session.request(method, url, json=body, headers=headers)


ASYNC_CLIENTS = [with_async_httpx, with_aiohttp]
CLIENTS = [with_requests, with_httpx, with_urllib, *ASYNC_CLIENTS]
every_client = pytest.mark.parametrize("send", CLIENTS)
guards_that_ask_for_inner_calls = pytest.mark.parametrize(
    ("kind", "send"),
    [
        ("node", with_requests),
        ("middleware tool", with_async_httpx),
        ("tool_node tool", with_urllib),
        ("batch item", with_httpx),
    ],
)
sync_and_async = pytest.mark.parametrize("send", [with_requests, with_async_httpx])
every_guard = pytest.mark.parametrize("kind", KINDS)


@pytest.fixture
def kind():
    return "step"


@pytest.fixture
def send():
    return with_requests


@pytest.fixture
def guard(kind, send, make_engine):
    """A guard that is async if the client is."""
    return GUARDS[kind](make_engine, send in ASYNC_CLIENTS)


@pytest.fixture
def bank():
    """A service that accepts everything, except that it refuses the first request for a receipt."""
    with FaultyService(OK).route("/receipt", LIMITED, OK) as service:
        yield service


@pytest.fixture
def pay(send, bank):
    return lambda: send("POST", f"{bank.url}/pay", {"amount": 5})


@pytest.fixture
def receipt(send, bank):
    return lambda: send("GET", f"{bank.url}/receipt")


def in_order(*actions):
    """Return work that does each action, awaits it if it is async, and then returns "done"."""

    async def finish(started, rest):
        await started
        for action in rest:
            if inspect.isawaitable(result := action()):
                await result
        return "done"

    def work():
        for position, action in enumerate(actions, 1):
            if inspect.isawaitable(result := action()):
                return finish(result, actions[position:])
        return "done"

    return work


def in_a_thread(work):
    (thread := threading.Thread(target=work)).start()
    thread.join()


def in_a_pool(work):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(work).result()


def assert_pays_once(guard, bank, clock):
    """Check that the call asks, and has paid only once after an hour with a worker."""
    questions = guard.call().questions
    if isinstance(guard, InAGraph):
        worker = guard.engine.worker(guard.graph)
        for _ in range(2):
            clock.advance(1800)
            worker.run_once()
    assert count(bank) == 1
    assert [(question.may_have_acted, question.parked) for question in questions] == [(True, False)]


def assert_is_retried(guard, bank, path="/pay"):
    ending = guard.call()
    assert (ending.result, ending.questions, count(bank, path)) == ("done", [], 2)


@pytest.mark.parametrize(
    ("kind", "send"),
    [
        *(("step", send) for send in CLIENTS),
        ("node", with_requests),
        ("node", with_async_httpx),
        ("middleware tool", with_httpx),
        ("tool_node tool", with_aiohttp),
        ("batch item", with_async_httpx),
    ],
)
def test_a_payment_and_then_a_rate_limit_pays_once(guard, bank, clock, pay, receipt):
    bank.route("/receipt", LIMITED)
    assert_pays_once(guard.around(in_order(pay, receipt)), bank, clock)
    assert count(bank, "/receipt") == 1


@pytest.mark.parametrize(("kind", "status"), [("step", 429), *((kind, 401) for kind in KINDS)])
def test_no_fix_or_alternative_runs_after_a_payment(guard, bank, clock, pay, receipt, status):
    bank.route("/receipt", Reply(status))
    fix, spare = Script(True), Script("paid again")
    assert_pays_once(guard.around(in_order(pay, receipt), spare, fix=fix), bank, clock)
    assert (fix.calls, spare.calls) == (0, 0)


def test_a_persons_retry_pays_again(guard, bank, pay, receipt):
    ending = guard.around(in_order(pay, receipt)).call("retry")
    assert (ending.result, len(ending.questions), count(bank)) == ("done", 1, 2)


@guards_that_ask_for_inner_calls
def test_a_rate_limit_in_a_step_inside_it_pays_once(guard, bank, clock, pay, receipt):
    bank.route("/receipt", LIMITED)
    inner = guard.engine.step(guard.function(receipt, "receipt"))
    assert_pays_once(guard.around(in_order(pay, inner)), bank, clock)


@guards_that_ask_for_inner_calls
def test_a_rate_limit_in_a_graph_that_it_calls_pays_once(guard, bank, clock, pay, receipt):
    bank.route("/receipt", LIMITED)
    node = guard.engine.node(guard.function(receipt, "receipt", lambda _: {}))
    inner = StateGraph(Trail).add_node("receipt", node).add_edge(START, "receipt").compile()
    invoke = inner.ainvoke if guard.is_async else inner.invoke
    assert_pays_once(guard.around(in_order(pay, lambda: invoke({"trail": []}))), bank, clock)


def test_a_step_whose_inner_step_asks_for_itself_pays_once(guard, bank, pay, receipt):
    bank.route("/receipt", LIMITED)
    ending = guard.around(in_order(pay, guard.engine.step(receipt))).call()
    assert (ending.result, bool(ending.questions), count(bank)) == (None, True, 1)


@pytest.mark.parametrize("elsewhere", [in_a_thread, in_a_pool])
def test_a_payment_on_another_thread_is_made_once(guard, bank, clock, pay, receipt, elsewhere):
    assert_pays_once(guard.around(in_order(lambda: elsewhere(pay), receipt)), bank, clock)


@pytest.mark.parametrize("status", [500, 503])
@pytest.mark.parametrize("ignored", [(), Exception], ids=["raised", "then a rate limit"])
def test_a_payment_that_got_a_server_error_is_made_once(
    guard, bank, clock, pay, receipt, status, ignored
):
    def work():
        with suppress(ignored):
            pay()
        receipt()

    assert_pays_once(guard.around(work), bank.route("/pay", Reply(status), OK), clock)


def test_reads_are_retried(guard, bank, send, receipt):
    guard.around(in_order(lambda: send("GET", f"{bank.url}/prices"), receipt))
    assert_is_retried(guard, bank, "/prices")


@sync_and_async
@pytest.mark.parametrize("refusal", [LIMITED, BUSY], ids=["429", "503 with a wait"])
def test_a_refused_payment_is_retried(guard, bank, pay, refusal):
    assert_is_retried(guard.around(in_order(pay)), bank.route("/pay", refusal, OK))


@pytest.mark.parametrize("method", ["PUT", "DELETE"])
def test_an_idempotent_method_is_retried(guard, bank, send, receipt, method):
    guard.around(in_order(lambda: send(method, f"{bank.url}/orders/7"), receipt))
    assert_is_retried(guard, bank, "/orders/7")


@every_client
@pytest.mark.parametrize("place", ["headers", "body"])
def test_a_payment_that_carries_the_attempts_key_is_retried(guard, bank, send, receipt, place):
    def pay():
        key = {"Idempotency-Key": current_attempt().idempotency_key}
        return send("POST", f"{bank.url}/pay", **{place: key})

    assert_is_retried(guard.around(in_order(pay, receipt)), bank)
    first, second = (request for request in bank.requests if request.path == "/pay")
    assert first == second


def test_a_payment_with_a_key_that_changes_is_made_once(guard, bank, clock, send, receipt):
    def pay():
        send("POST", f"{bank.url}/pay", headers={"Idempotency-Key": str(uuid.uuid4())})

    assert_pays_once(guard.around(in_order(pay, receipt)), bank, clock)


@pytest.mark.parametrize("path", ["/v1/chat/completions", "/oauth2/token", "/search", "/v1/query"])
def test_a_post_that_changes_nothing_is_retried(guard, bank, send, receipt, path):
    guard.around(in_order(lambda: send("POST", bank.url + path, {"text": "tea"}), receipt))
    assert_is_retried(guard, bank, path)


@every_client
def test_a_graphql_query_is_retried(guard, bank, send, receipt):
    body = {"query": "query Orders { orders { id } }"}
    guard.around(in_order(lambda: send("POST", f"{bank.url}/graphql", body), receipt))
    assert_is_retried(guard, bank, "/graphql")


@sync_and_async
def test_a_graphql_mutation_is_made_once(guard, bank, send, receipt):
    body = {"query": "mutation { pay(amount: 5) { id } }"}
    guard.around(in_order(lambda: send("POST", f"{bank.url}/graphql", body), receipt))
    questions = guard.call().questions
    assert (count(bank, "/graphql"), [q.may_have_acted for q in questions]) == (1, [True])


@every_guard
def test_a_call_marked_idempotent_is_retried(guard, bank, pay, receipt):
    assert_is_retried(guard.around(in_order(pay, receipt), idempotent=True), bank)


@pytest.mark.parametrize(("kind", "send"), [("step", with_requests), ("node", with_async_httpx)])
def test_a_post_in_an_idempotent_step_inside_it_is_retried(guard, bank, pay, receipt):
    inner = guard.engine.step(guard.function(pay, "pay"), idempotent=True)
    assert_is_retried(guard.around(in_order(inner, receipt)), bank)


def test_with_the_watcher_off_the_error_alone_decides(guard, bank, pay, receipt):
    assert_is_retried(guard.new_engine(watch_http=False).around(in_order(pay, receipt)), bank)


@pytest.mark.parametrize("kind", TOOLS)
@pytest.mark.parametrize("error", [ToolException, ValueError])
def test_a_tool_that_posts_and_then_raises_still_tells_the_model(guard, bank, pay, error):
    work = in_order(pay, Script(error("not enough seats")))
    ending = guard.around(work, handle_tool_error=True).call()
    assert (ending.questions, count(bank)) == ([], 1)
    assert "not enough seats" in ending.result


@pytest.mark.parametrize("kind", TOOLS)
def test_a_tool_that_posts_and_returns_a_rate_limit_is_not_run_again(guard, bank, pay):
    ending = guard.around(lambda: pay() or "Error: rate limit exceeded").call()
    assert (ending.questions, count(bank)) == ([], 1)
    assert "rate limit exceeded" in ending.result
