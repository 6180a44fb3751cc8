"""MCP, gRPC and Connect."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import grpc
import pytest
import uvicorn
from connectrpc.client import ConnectClientSync
from connectrpc.errors import ConnectError
from connectrpc.method import IdempotencyLevel, MethodInfo, StreamType
from langchain_mcp_adapters.client import MultiServerMCPClient
from protobuf.wkt import Empty
from starlette.responses import Response

from recovery_engine.testing import FaultyService, Reply
from tests.channels import mcp_shop
from tests.channels.kit import RETRIED, after, question_about
from tests.channels.servers import ROOT, free_port
from tests.kit import eventually


@pytest.mark.slow
@pytest.mark.parametrize("major", [1, 2])
def test_an_mcp_call_is_an_effect_unless_annotated_or_named_as_a_read(major):
    python = Path(sys.executable) if major == 1 else ROOT / ".venv-server/bin/python"
    if not python.exists():
        pytest.skip("MCP 2 is not installed (make .venv-server/done)")
    calls = [
        (["pay"], ["MCP pay"]),
        (["get_ticket"], ["MCP get_ticket"]),
        (["query", {"sql": "delete from orders"}], ["MCP query"]),
        (["query", {"sql": "select 1"}], []),
        *(([name], []) for name in ("list_orders", "price", "rename", "no_such_tool")),
    ]
    command = [python, mcp_shop.__file__, json.dumps([call for call, _ in calls])]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    assert json.loads(ran.stdout) == [seen for _, seen in calls]


@pytest.mark.slow
def test_starting_an_mcp_server_is_no_effect(engine):
    async def work():
        async with mcp_shop.session():
            pass

    assert after(engine, work) == RETRIED


@pytest.fixture
def mcp_over_http():
    """Give a client of a server, and a list of the statuses with which it refuses tool calls."""

    async def app(scope, receive, send):
        if scope["type"] != "http" or scope["method"] != "POST":
            return await inner(scope, receive, send)
        messages = [await receive()]
        while messages[-1].get("more_body"):
            messages.append(await receive())
        if refusals and any(b"tools/call" in each["body"] for each in messages):
            return await Response(status_code=refusals.pop())(scope, receive, send)

        async def again():
            return messages.pop(0) if messages else await receive()

        await inner(scope, again, send)

    inner, refusals, port = mcp_shop.make_server().streamable_http_app(), [], free_port()
    server = uvicorn.Server(uvicorn.Config(app, port=port, log_level="critical", lifespan="on"))
    (thread := threading.Thread(target=server.run)).start()
    eventually(lambda: server.started)
    url = f"http://127.0.0.1:{port}/mcp"
    yield MultiServerMCPClient({"shop": {"transport": "http", "url": url}}), refusals
    server.should_exit = True
    thread.join()


def test_an_mcp_call_that_http_refuses_is_retried_and_one_that_it_loses_is_not(
    engine, mcp_over_http
):
    async def pay():
        async with client.session("shop") as session:
            await session.call_tool("pay")

    async def until_it_is_taken():
        await pay()
        raise ConnectionRefusedError

    client, refusals = mcp_over_http
    refusals += [429, 429]
    paid = question_about(engine, until_it_is_taken)
    assert (paid.tried, paid.effects) == ("retry x2", ("MCP pay",))
    refusals += [502]
    assert question_about(engine, pay).effects == ("MCP pay: no answer",)


@pytest.fixture(scope="module")
def grpc_address():
    """A server whose methods end with the status that the request names."""

    def reply(request, context):
        if request:
            context.abort(grpc.StatusCode[request.decode()], "no")
        return b"done"

    def replies(request, context):
        yield reply(request, context)

    methods = dict.fromkeys(("Pay", "GetOrder"), grpc.unary_unary_rpc_method_handler(reply))
    methods["Ship"] = grpc.unary_stream_rpc_method_handler(replies)
    server = grpc.server(
        ThreadPoolExecutor(2), [grpc.method_handlers_generic_handler("Shop", methods)]
    )
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    yield f"127.0.0.1:{port}"
    server.stop(0)


@pytest.mark.parametrize("way", ["call", "future", "aio"])
@pytest.mark.parametrize(
    ("method", "status", "seen"),
    [
        ("Pay", b"", "gRPC Shop/Pay"),
        ("Ship", b"", "gRPC Shop/Ship"),
        ("Pay", b"UNAVAILABLE", "gRPC Shop/Pay: no answer"),
        ("Ship", b"INTERNAL", "gRPC Shop/Ship: no answer"),
        ("Pay", b"INVALID_ARGUMENT", None),
        ("Ship", b"PERMISSION_DENIED", None),
        ("Pay", None, None),
        ("GetOrder", b"", None),
        ("GetOrder", b"UNAVAILABLE", None),
    ],
)
def test_a_grpc_call_is_an_effect_unless_it_reads_or_is_refused(
    engine, grpc_address, way, method, status, seen
):
    address, path = (
        f"127.0.0.1:{free_port()}" if status is None else grpc_address,
        f"/Shop/{method}",
    )

    def work():
        with suppress(grpc.RpcError), grpc.insecure_channel(address) as channel:
            if method == "Ship":
                return list(channel.unary_stream(path)(status))
            stub = channel.unary_unary(path)
            return stub(status or b"") if way == "call" else stub.future(status or b"").result()

    async def async_work():
        with suppress(grpc.RpcError):
            async with grpc.aio.insecure_channel(address) as channel:
                if method == "Ship":
                    return [each async for each in channel.unary_stream(path)(status)]
                return await channel.unary_unary(path)(status or b"")

    assert after(engine, async_work if way == "aio" else work) == ([seen] if seen else RETRIED)


@pytest.mark.parametrize(
    ("level", "reply", "seen"),
    [
        ("UNKNOWN", Reply(200, b"", {"content-type": "application/proto"}), "Connect Shop/Pay"),
        ("UNKNOWN", Reply(503, {"code": "unavailable"}), "Connect Shop/Pay: no answer"),
        ("UNKNOWN", Reply(400, {"code": "invalid_argument"}), None),
        ("IDEMPOTENT", Reply(503, {"code": "unavailable"}), None),
    ],
)
def test_connect(engine, level, reply, seen):
    def work():
        with suppress(ConnectError), ConnectClientSync(shop.url) as client:
            client.execute_unary(request=Empty(), method=method)

    method = connect_method(IdempotencyLevel[level])
    with FaultyService(reply) as shop:
        assert after(engine, work) == ([seen] if seen else RETRIED)


def connect_method(level):
    about = {"input": Empty, "output": Empty, "stream_type": StreamType.UNARY}
    return MethodInfo(name="Pay", service_name="Shop", idempotency_level=level, **about)
