"""An unsafe step is not run again over a write that came before its error."""

import asyncio
import http.client
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import Context
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from unittest import mock

import anthropic
import httpx
import openai
import pytest
import respx
import vcr
import wrapt

from recovery_engine import Engine
from recovery_engine.testing import FaultyService, Reply
from tests.effects.kit import CLIENTS, DROPPED, LIMITED, OK, TLS, UNKNOWN, count, ending, post
from tests.kit import Script, Trail, asked, busy, on_thread, two_steps

CODED = Reply(503, {"error": {"code": "maintenance"}})
HELLO = [{"role": "user", "content": "hello"}]


@pytest.fixture(params=CLIENTS)
def send(request):
    return CLIENTS[request.param]


def then_refused(engine, first):
    """How an unsafe step ends that does `first`, ignores its error, and is then refused once."""
    refusal = Script(ConnectionRefusedError(), "done")

    def work():
        with suppress(Exception):
            first()
        refusal()

    return ending(engine, work)


@pytest.mark.parametrize(
    ("method", "reply", "ended"),
    [
        ("POST", OK, UNKNOWN),
        ("DELETE", OK, UNKNOWN),
        ("POST", DROPPED, UNKNOWN),
        ("PATCH", Reply(500), UNKNOWN),
        ("POST", Reply(503), UNKNOWN),
        ("POST", Reply(409), UNKNOWN),
        ("POST", Reply(302), UNKNOWN),
        ("POST", LIMITED, "done"),
        ("PUT", Reply(503, headers={"Retry-After": "1"}), "done"),
        ("GET", OK, "done"),
        ("GET", DROPPED, "done"),
    ],
)
def test_an_earlier_write_counts_unless_it_was_refused(engine, send, method, reply, ended):
    with FaultyService(reply) as bank:
        assert then_refused(engine, lambda: send(f"{bank.url}/pay", method)) == ended
    assert ended == "done" or count(bank) == 1


def test_an_earlier_write_that_never_left_does_not_count(engine, send, nowhere):
    assert then_refused(engine, lambda: send(nowhere)) == "done"
    with FaultyService(OK) as bank:
        assert then_refused(engine, lambda: send(bank.url.replace("http", "https"))) == "done"


def test_the_errors_body_speaks_for_its_own_request_alone(engine):
    def twice():
        with suppress(httpx.HTTPStatusError):
            post(f"{bank.url}/pay")
        post(bank.url, "GET")

    with FaultyService(CODED, OK) as bank:
        assert ending(engine, lambda: post(bank.url)) == "done"
    with FaultyService(CODED).route("/pay", Reply(503)) as bank:
        assert (ending(engine, twice), count(bank)) == (UNKNOWN, 1)


def test_a_write_bars_fixes_and_alternatives_too(engine):
    other = Script("paid again")
    with FaultyService(Reply(401)).route("/pay", OK) as bank:

        def work():
            post(f"{bank.url}/pay")
            post(bank.url)

        assert ending(engine, work, fix=other, alternatives=[other]) == UNKNOWN
    assert (count(bank), other.calls) == (1, 0)


def test_a_write_in_a_retry_counts_and_the_question_says_so(engine):
    refusal = Script(busy())

    def pay(state: Trail):
        if refusal.calls:
            post(f"{bank.url}/pay")
        refusal()

    with FaultyService(OK) as bank:
        paused = two_steps(engine.node(pay, idempotent=False)).invoke({"trail": []}, on_thread())
    assert (asked(paused)["reason"], count(bank)) == (UNKNOWN, 1)
    assert engine.ledger.pending()[0].may_have_acted


def test_tasks_and_threads_of_an_attempt_are_seen_and_its_neighbours_are_not(engine):
    async def main():
        paid, refusal = asyncio.Event(), Script(busy(), "done")

        @engine.step(idempotent=False)
        async def pays():
            await asyncio.create_task(asyncio.to_thread(post, f"{bank.url}/pay"))
            paid.set()
            raise busy()

        @engine.step(idempotent=False)
        async def waits():
            await paid.wait()
            return refusal()

        return await asyncio.gather(waits(), pays(), return_exceptions=True)

    with FaultyService(OK) as bank:
        waited, stopped = asyncio.run(main())
    assert (waited, stopped.escalation.reason, count(bank)) == ("done", UNKNOWN, 1)


def in_a_thread(work):
    (thread := threading.Thread(target=work)).start()
    thread.join()


def in_a_pool(work):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(work).result()


def in_the_loops_pool(work):
    async def main():
        await asyncio.get_running_loop().run_in_executor(None, work)

    asyncio.run(main())


def in_a_multiprocessing_pool(work):
    with ThreadPool(1) as pool:
        pool.apply(work)


def in_a_pool_in_a_thread(work):
    in_a_thread(lambda: in_a_pool(work))


@pytest.fixture(
    params=[
        in_a_thread,
        in_a_pool,
        in_the_loops_pool,
        in_a_multiprocessing_pool,
        in_a_pool_in_a_thread,
    ]
)
def elsewhere(request):
    return request.param


def test_a_write_in_a_plain_thread_is_seen(engine, elsewhere):
    with FaultyService(OK) as bank:
        ended = then_refused(engine, lambda: elsewhere(lambda: post(f"{bank.url}/pay")))
        assert (ended, count(bank)) == (UNKNOWN, 1)


def test_an_unsafe_step_in_a_plain_thread_is_not_repeated_by_the_node(engine, elsewhere):
    pay, receipt = Script("paid"), Script(busy(), {})
    step = engine.step(pay, idempotent=False)

    def checkout(state):
        elsewhere(step)
        return receipt()

    question = asked(two_steps(engine.node(checkout)).invoke({"trail": []}, on_thread()))
    assert (question["reason"], pay.calls) == (UNKNOWN, 1)


def test_a_pool_that_an_attempt_started_does_not_charge_it_with_others_work(engine):
    def uses_it_while_another_pays():
        pool.submit(int).result()
        Context().run(pool.submit, post, f"{bank.url}/pay").result()

    with FaultyService(OK) as bank, ThreadPoolExecutor(1) as pool:
        then_refused(engine, uses_it_while_another_pays)
        assert count(bank) == 2


@pytest.mark.parametrize("idempotent", [True, None, False])
def test_an_outer_attempt_sees_the_writes_of_an_inner_one(engine, idempotent):
    with FaultyService(OK) as bank:
        inner = engine.step(lambda: post(f"{bank.url}/pay"), idempotent=idempotent)
        assert (then_refused(engine, inner), count(bank)) == (UNKNOWN, 1)


def test_an_event_hooks_request_is_not_the_steps(make_engine):
    with FaultyService(OK) as chat:
        engine = make_engine(on_event=lambda event: post(chat.url))
        assert then_refused(engine, engine.step(Script(busy(), "read"))) == "done"
    assert chat.requests


def ask_openai(url):
    openai.OpenAI(base_url=f"{url}/v1", api_key="unused").responses.create(model="m", input="hi")


def ask_anthropic(url):
    client = anthropic.Anthropic(base_url=url, api_key="unused")
    client.messages.create(model="m", max_tokens=1, messages=HELLO)


def rpc(method, **params):
    call = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return lambda url: httpx.post(url, json=call, verify=TLS)


@pytest.mark.parametrize(
    ("first", "ended"),
    [
        (ask_openai, "done"),
        (ask_anthropic, "done"),
        (lambda url: CLIENTS["requests"](f"{url}/v1/chat/completions?version=1"), "done"),
        (lambda url: post(f"{url}/oauth2/token"), "done"),
        (rpc("initialize", protocolVersion="2025-06-18"), "done"),
        (rpc("tools/list"), "done"),
        (rpc("tools/call", name="pay"), UNKNOWN),
        (rpc("initialize", account="new"), UNKNOWN),
        (lambda url: post(f"{url}/v1/messages"), UNKNOWN),
        (lambda url: post(f"{url}/v1/responses"), UNKNOWN),
        (lambda url: post(f"{url}/tasks/7/completions"), UNKNOWN),
        (lambda url: post(f"{url}/pay?next=/chat/completions"), UNKNOWN),
    ],
)
def test_only_a_post_that_is_surely_harmless_is_passed_over(engine, first, ended):
    with FaultyService(OK) as service:
        assert then_refused(engine, lambda: first(service.url)) == ended
    assert service.requests


def test_a_request_goes_out_as_it_would_unwatched(engine, send):
    with FaultyService(OK) as bank:
        send(f"{bank.url}/pay")
        ending(engine, lambda: send(f"{bank.url}/pay"))
    assert bank.requests[0] == bank.requests[1]


def test_an_error_that_cannot_be_changed_passes_through(engine):
    @dataclass(frozen=True)
    class Declined(Exception):
        reason: str

    with pytest.raises(Declined):
        engine.step(Script(Declined("no")), idempotent=False, expected=Declined)()


def test_each_try_of_a_transport_that_retries_is_seen(engine):
    class Retrying(httpx.HTTPTransport):
        def handle_request(self, request):
            with suppress(httpx.TransportError):
                return super().handle_request(request)
            return super().handle_request(request)

    client = httpx.Client(transport=Retrying(verify=TLS))
    with FaultyService(DROPPED, LIMITED) as bank, client:
        assert ending(engine, lambda: client.post(bank.url).raise_for_status()) == UNKNOWN


def test_a_transport_of_the_users_own_is_seen(engine):
    client = httpx.Client(transport=httpx.MockTransport(lambda request: httpx.Response(200)))
    assert then_refused(engine, lambda: client.post("http://127.0.0.1/pay")) == UNKNOWN


def test_it_works_under_respx(engine):
    with respx.mock:
        paying = respx.post("http://127.0.0.1/pay").respond(200)
        assert then_refused(engine, lambda: post("http://127.0.0.1/pay")) == UNKNOWN
        assert paying.call_count == 1


@pytest.mark.parametrize("client", ["requests", "urllib", "httpx"])
def test_it_works_while_vcr_records(engine, tmp_path, client):
    with FaultyService(OK) as bank, vcr.use_cassette(tmp_path / "tape.yaml"):
        assert then_refused(engine, lambda: CLIENTS[client](f"{bank.url}/pay")) == UNKNOWN


@pytest.mark.parametrize(("reply", "ended"), [(OK, UNKNOWN), (LIMITED, "done")])
def test_it_works_under_a_wrapper_that_hides_it(engine, monkeypatch, reply, ended):
    engine.step(print, idempotent=False)
    for name in "putrequest", "getresponse":
        ours = getattr(http.client.HTTPConnection, name)
        monkeypatch.setattr(
            http.client.HTTPConnection, name, lambda *a, ours=ours, **k: ours(*a, **k)
        )
    with FaultyService(reply) as bank:
        assert then_refused(engine, lambda: CLIENTS["requests"](bank.url)) == ended


def test_a_wrapt_proxy_that_came_first_can_still_be_taken_off(engine):
    plain = httpx.HTTPTransport.handle_request
    traced = Script(None)

    def trace(wrapped, instance, args, kwargs):
        traced()
        return wrapped(*args, **kwargs)

    unwatched = wrapt.FunctionWrapper(getattr(plain, "__wrapped__", plain), trace)
    with mock.patch.object(httpx.HTTPTransport, "handle_request", unwatched):
        with FaultyService(OK) as bank:
            request = httpx.Request("POST", bank.url)
            transport = httpx.HTTPTransport(verify=TLS)
            assert then_refused(engine, lambda: transport.handle_request(request)) == UNKNOWN
        assert vars(httpx.HTTPTransport)["handle_request"] is unwatched
    assert traced.calls == 1


PROGRAM = """
import http.client, json, sys
from recovery_engine import Engine, Escalated, Policy
from recovery_engine.testing import FakeClock

ledger, url, watch = sys.argv[1:]
plain = http.client.HTTPConnection.putrequest
engine = Engine(ledger, clock=FakeClock(), watch_http=watch == "on")
facts = {"patched early": http.client.HTTPConnection.putrequest is not plain}

@engine.step(idempotent=False)
def pay():
    import httpx2
    httpx2.post(url, verify=False)
    raise ConnectionRefusedError

facts["imported"] = sorted({"httpx2", "aiohttp", "urllib3"} & set(sys.modules))
try:
    pay()
except Escalated:
    facts["patched"] = http.client.HTTPConnection.putrequest is not plain
    facts["loader"] = type(sys.modules["httpx2"].__loader__).__name__
print(json.dumps(facts))
"""


@pytest.mark.parametrize(("watch", "payments"), [("on", 1), ("off", 4)])
def test_it_waits_for_a_step_and_for_the_clients_import(tmp_path, watch, payments):
    with FaultyService(OK) as bank:
        command = [sys.executable, "-c", PROGRAM, tmp_path / "ledger.db", f"{bank.url}/pay", watch]
        facts = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert count(bank) == payments
    assert facts == {
        "patched early": False,
        "imported": [],
        "patched": watch == "on",
        "loader": "SourceFileLoader",
    }


def test_watch_http_must_be_a_boolean():
    with pytest.raises(TypeError, match="watch_http"):
        Engine(watch_http="no")
