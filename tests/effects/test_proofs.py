"""Which errors of RPC clients, curl_cffi and keyed SDKs prove that a call did nothing."""

import asyncio
import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import boto3
import curl_cffi
import grpc
import pytest
import stripe
from connectrpc.client import ConnectClientSync
from connectrpc.method import IdempotencyLevel, MethodInfo, StreamType
from mcp import ErrorData, McpError
from protobuf.wkt import StringValue

from recovery_engine import classify
from recovery_engine.testing import FaultyService, Reply
from tests.diagnosis.loopback import raised
from tests.effects.kit import DROPPED, LIMITED, SEE_OTHER

ROOT = Path(__file__).parents[2]
REFUSALS = [
    "INVALID_ARGUMENT",
    "NOT_FOUND",
    "PERMISSION_DENIED",
    "UNAUTHENTICATED",
    "UNIMPLEMENTED",
    "RESOURCE_EXHAUSTED",
]
OPEN_ENDS = ["UNKNOWN", "INTERNAL", "UNAVAILABLE", "DEADLINE_EXCEEDED", "DATA_LOSS"]
CONNECT_STATUSES = dict(zip(REFUSALS, [400, 404, 403, 401, 501, 429], strict=True))
CONNECT_STATUSES |= {"UNAVAILABLE": 503, "DEADLINE_EXCEEDED": 504}
DIRECT = [("grpc.enable_http_proxy", 0)]


def effect(call, *args, **kwargs):
    error = raised(call, *args, **kwargs)
    assert type(error).__module__ != "builtins", error
    return classify(error).effect


@pytest.fixture
def crowded():
    """A server whose queue is full, so that connecting to it times out."""
    with (
        socket.create_server(("127.0.0.1", 0), backlog=0) as listener,
        socket.create_connection(listener.getsockname()),
    ):
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"


@pytest.fixture(scope="module")
def grpc_bank():
    def pay(request, context):
        if request == b"metadata":
            context.set_trailing_metadata([("receipt", "x" * 50_000)])
        elif not request.isdigit():
            context.abort(grpc.StatusCode[request.decode()], "No.")
        return bytes(int(request)) if request.isdigit() else b""

    methods = {"pay": grpc.unary_unary_rpc_method_handler(pay)}
    handlers = [grpc.method_handlers_generic_handler("b", methods)]
    limit = [("grpc.max_send_message_length", 5_000_000)]
    bank = grpc.server(ThreadPoolExecutor(1), handlers, options=limit)
    port = bank.add_insecure_port("127.0.0.1:0")
    bank.start()
    yield f"127.0.0.1:{port}"
    bank.stop(0)


def with_grpc(address, request):
    with grpc.insecure_channel(address, DIRECT) as channel:
        channel.unary_unary("/b/pay")(request.encode())


def with_async_grpc(address, request):
    async def call():
        async with grpc.aio.insecure_channel(address, DIRECT) as channel:
            await channel.unary_unary("/b/pay")(request.encode())

    asyncio.run(call())


@pytest.mark.parametrize("call", [with_grpc, with_async_grpc])
class TestGrpc:
    @pytest.mark.parametrize("code", REFUSALS + OPEN_ENDS)
    def test_only_some_codes_are_refusals(self, call, grpc_bank, code):
        assert (effect(call, grpc_bank, code) == "none") is (code in REFUSALS)

    @pytest.mark.parametrize("reply", ["4500000", "6000000", "metadata"])
    def test_a_reply_that_is_too_large_is_no_refusal(self, call, grpc_bank, reply):
        assert effect(call, grpc_bank, reply) == "possible"

    def test_a_call_with_no_connection_did_nothing(self, call, closed_port):
        assert effect(call, f"127.0.0.1:{closed_port}", "1") == "none"


def with_connect(url, **options):
    method = MethodInfo(
        name="pay",
        service_name="b",
        input=StringValue,
        output=StringValue,
        idempotency_level=IdempotencyLevel.UNKNOWN,
        stream_type=StreamType.UNARY,
    )
    with ConnectClientSync(url, send_compression=None, **options) as client:
        client.execute_unary(request=StringValue(), method=method)


@pytest.mark.parametrize("code", REFUSALS + OPEN_ENDS)
def test_only_some_of_connects_codes_are_refusals(code):
    status = CONNECT_STATUSES.get(code, 500)
    with FaultyService(Reply(status, {"code": code.lower(), "message": "No."})) as bank:
        assert (effect(with_connect, bank.url) == "none") is (code in REFUSALS)


@pytest.mark.parametrize("limit", [None, 3])
def test_a_reply_that_connect_cannot_take_is_no_refusal(limit):
    with FaultyService(Reply(200, "garbled", {"content-type": "application/proto"})) as bank:
        assert effect(with_connect, bank.url, read_max_bytes=limit) == "possible"


def test_connect_did_nothing_only_if_it_had_no_connection(nowhere):
    assert effect(with_connect, nowhere) == "none"
    with FaultyService(DROPPED) as bank:
        assert effect(with_connect, bank.url) == "possible"


def test_the_name_of_a_class_is_no_proof():
    assert classify(type("ConnectError", (Exception,), {})("No.")).effect == "possible"


@pytest.mark.parametrize(("package", "expected"), [("httpx", "none"), ("connectrpc", "possible")])
def test_a_printed_connect_error_is_judged_by_its_package(package, expected):
    assert classify(f"{package}.ConnectError: All connection attempts failed").effect == expected


def with_curl(url, method="POST", timeout=30):
    curl_cffi.request(method, url, timeout=timeout).raise_for_status()


def with_async_curl(url, method="POST", timeout=30):
    async def send():
        async with curl_cffi.AsyncSession() as session:
            (await session.request(method, url, timeout=timeout)).raise_for_status()

    asyncio.run(send())


@pytest.mark.parametrize("send", [with_curl, with_async_curl])
class TestCurl:
    def test_a_request_that_never_left_or_was_refused_did_nothing(self, send, nowhere, crowded):
        assert effect(send, nowhere) == effect(send, crowded, timeout=0.1) == "none"
        with FaultyService(LIMITED) as bank:
            assert effect(send, bank.url) == "none"

    def test_a_timeout_after_sending_is_no_proof(self, send):
        with socket.create_server(("127.0.0.1", 0)) as silent:
            url = f"http://127.0.0.1:{silent.getsockname()[1]}"
            assert effect(send, url, timeout=0.5) == "unconfirmed_write"

    def test_a_refusal_after_a_redirected_post_is_no_proof(self, send, nowhere):
        for moved in SEE_OTHER, Reply(303, headers={"location": nowhere}):
            with FaultyService(LIMITED).route("/pay", moved) as bank:
                assert effect(send, f"{bank.url}/pay") == "unconfirmed_write"

    def test_a_refusal_after_a_redirected_get_is_one(self, send):
        with FaultyService(LIMITED).route("/pay", SEE_OTHER) as bank:
            assert effect(send, f"{bank.url}/pay", "GET") == "none"


def test_curls_response_to_a_redirected_post_is_no_proof():
    with FaultyService(LIMITED).route("/pay", SEE_OTHER) as bank:
        assert classify(curl_cffi.post(f"{bank.url}/pay")).effect == "unconfirmed_write"


def test_curls_own_resend_on_a_dead_connection_hides_no_write():
    def serve():
        with listener.accept()[0] as connection:
            listener.close()
            connection.recv(9999)
            connection.sendall(b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n")
            connection.recv(9999)

    listener = socket.create_server(("127.0.0.1", 0))
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    with ThreadPoolExecutor(1) as pool, curl_cffi.Session() as session:
        pool.submit(serve)
        session.get(url)
        assert effect(session.post, url) != "none"


def test_stripes_key_that_was_used_before_means_a_write():
    with FaultyService(Reply(400, {"error": {"type": "idempotency_error"}})) as bank:
        client = stripe.StripeClient("sk_test_1", base_addresses={"api": bank.url})
        assert effect(client.v1.charges.create, {"amount": 5}) == "unconfirmed_write"


@pytest.mark.parametrize("suffix", ["", "Exception"])
def test_an_aws_token_that_was_used_before_means_a_write(suffix):
    with FaultyService(Reply(400, {"__type": f"IdempotentParameterMismatch{suffix}"})) as aws:
        session = boto3.Session("id", "secret", region_name="us-east-1")
        write = session.client("dynamodb", endpoint_url=aws.url).transact_write_items
        assert effect(write, TransactItems=[{}]) == "unconfirmed_write"


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Invalid request parameters", "possible"),
        ("Unknown tool: pay", "none"),
        ("MCP error -32602: Tool pay not found", "none"),
        ("Paid, and then: Unknown tool: receipt", "possible"),
    ],
)
def test_mcps_invalid_params_is_a_refusal_only_of_an_unknown_tool(message, expected):
    assert classify(McpError(ErrorData(code=-32602, message=message))).effect == expected


@pytest.mark.slow
@pytest.mark.parametrize("major", [1, 2])
def test_an_mcp_server_refuses_only_what_it_lacks(major):
    python = Path(sys.executable) if major == 1 else ROOT / ".venv-server/bin/python"
    if not python.exists():
        pytest.skip("MCP 2 is not installed (make .venv-server/done)")
    command = [python, "-m", "tests.effects.mcp_refusals", "main"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    effects = {"absent": "none", "method": "none", "relay": "possible", "pay": "possible"}
    assert json.loads(done.stdout) == effects
