"""Build the A2A web app, which checks a request's token, origin and size before it is read."""

import hashlib
import hmac
import json
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from a2a.utils.errors import (
    A2AError,
    ContentTypeNotSupportedError,
    InternalError,
    InvalidRequestError,
)
from sse_starlette import EventSourceResponse
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from recovery_engine.a2a import addresses
from recovery_engine.a2a.card import card_routes
from recovery_engine.a2a.incidents import TaskIncidents
from recovery_engine.a2a.requests import MAX_BYTES, TOO_LARGE
from recovery_engine.a2a.rpc import RpcRequest, error_response
from recovery_engine.a2a.run import ServedAgent
from recovery_engine.a2a.served import ServedGraph
from recovery_engine.a2a.store import TaskStore, beside
from recovery_engine.a2a.tasks import TaskService
from recovery_engine.core.services import Services
from recovery_engine.engine import Engine
from recovery_engine.ledger.database import Location

_JSON = ("application/json", "application/a2a+json")
_LAST_FRAME_SECONDS = 5
_PROXY_HEADER = re.compile(r"via|.*forwarded.*|x-envoy-.*|.*(?:real|client|connecting)-ip")


def create_app(
    graph: Any,
    *,
    engine: Engine,
    url: str | None = None,
    name: str = "agent",
    token: str | None = None,
    description: str | None = None,
    tasks: Location = None,
    trust_callers: bool = False,
) -> Starlette:
    """Return an ASGI app that serves `graph` as it is, to run alone or to mount.

    Args:
        graph: A compiled graph with `messages`. It needs a checkpointer to ask questions.
        engine: Its ledger gets the incidents. Pass the one that guards the graph's steps.
        url: Where callers reach the app, for the card. Default: where the card was asked for.
        name: For the card. Agents that share a task database need different names.
        token: Every call must bear it. Without one, only direct calls from this machine are served.
        description: For the card.
        tasks: A path or a database URL. Default: beside the ledger.
        trust_callers: Let callers answer as operators. Otherwise each may be an end user, who
            cannot repeat a call that may have acted, skip a node, supply a value or undo.
    """
    if not isinstance(engine, Engine):
        raise TypeError(f"engine must be an Engine, not {type(engine).__name__}.")
    settings = {"url": url, "token": token, "description": description}
    return app_on(
        engine.services, graph, name=name, tasks=tasks, trust_callers=trust_callers, **settings
    )


def app_on(
    services: Services,
    graph: Any,
    *,
    url: str | None,
    name: str,
    token: str | None,
    description: str | None,
    tasks: Location,
    trust_callers: bool,
) -> Starlette:
    """Do what `create_app` does for the command, which has a graph's services but no engine."""
    if not isinstance(name, str) or not name.strip() or not name.isprintable():
        raise ValueError("name must be one line of text, such as 'billing'.")
    if not isinstance(trust_callers, bool):  # The text "false" would trust everyone.
        raise TypeError(f"trust_callers must be True or False, not {trust_callers!r:.40}.")
    address = None if url is None else addresses.agent_url(url)
    private = addresses.checked_token(token) is not None
    if address is not None and not addresses.is_loopback(address.host) and not private:
        raise ValueError(f"Other machines can reach {address.host}, so pass token=.")
    store = TaskStore(tasks or beside(services.store.journal.database), name)
    runner = ServedGraph(graph, name, services.redactor, trust_callers=trust_callers)
    agent = ServedAgent(runner, store, TaskIncidents(services, name))
    served = TaskService(agent, private=private)

    async def serve_call(request: Request) -> Response:
        refusal = _lacks_token(request, token) if token else _is_from_outside(request)
        return refusal or await _answer(served, request)

    # A mounted app gets no lifespan events, so nothing may depend on this one.
    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        yield
        await served.close()

    base = None if address is None else str(address).rstrip("/")
    cards = card_routes(base, name, description or f"The agent {name}.", private=private)
    calls = [Route(addresses.RPC_PATH + end, serve_call, methods=["POST"]) for end in ("", "/")]
    app = Starlette(routes=[*calls, *cards], lifespan=lifespan)
    app.state.tasks = served
    return app


async def dispatch(app: Starlette, request: object) -> dict[str, Any]:
    """Answer one JSON-RPC request, given as data, text or bytes, in this process.

    No request makes it raise, and it needs no token. A streaming method gives one response,
    which holds the task once it has ended or asked.
    """
    if not isinstance(tasks := getattr(getattr(app, "state", None), "tasks", None), TaskService):
        return error_response(InternalError("dispatch needs the app that create_app returned"))
    response = await RpcRequest(tasks, {}, can_stream=False).answer(request)
    assert isinstance(response, dict)
    return response


async def _answer(tasks: TaskService, request: Request) -> Response:
    # A web page can post a form or plain text to any address without asking first.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() not in _JSON:
        return _refusal(200, ContentTypeNotSupportedError("Send the request as application/json"))
    if (body := await _body(request)) is None:
        return _refusal(413, InvalidRequestError(TOO_LARGE))
    answer = await RpcRequest(tasks, request.headers, can_stream=True).answer(body)
    if isinstance(answer, dict):
        return _json(answer)
    frames = ({"data": json.dumps(frame)} async for frame in answer)
    return EventSourceResponse(frames, shutdown_grace_period=_LAST_FRAME_SECONDS)


async def _body(request: Request) -> bytearray | None:
    """Read the request's body, or return None as soon as it is known to be too large."""
    stated, body = request.headers.get("content-length", ""), bytearray()
    if stated.isdecimal() and float(stated) > MAX_BYTES:
        return None
    with suppress(ClientDisconnect):
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BYTES:
                return None
    return body


def _lacks_token(request: Request, token: str) -> Response | None:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    # Digests are of one length, so the comparison does not give away the token's.
    digests = (hashlib.sha256(text.encode()).digest() for text in (given.strip(), token))
    if hmac.compare_digest(*digests) and scheme.lower() == "bearer":
        return None
    refusal = _refusal(401, InvalidRequestError("This agent needs its bearer token"))
    refusal.headers["WWW-Authenticate"] = "Bearer"
    return refusal


def _is_from_outside(request: Request) -> Response | None:
    """Refuse a call that came over the network, through a proxy, or from another site's page."""
    headers, bound_to = request.headers, (request.scope.get("server") or ("",))[0]
    # Another site can point a name of its own at this machine, so the host must be checked too.
    named = f"http://{headers.get('host', '')}", headers.get("origin", "http://localhost")
    is_local = all(map(_is_on_loopback, named)) and not addresses.is_network_address(bound_to)
    # A bare `proxy_pass` in nginx adds no header, but speaks HTTP/1.0.
    proxied = any(map(_PROXY_HEADER.fullmatch, headers)) or request.get("http_version") == "1.0"
    if is_local and not proxied:
        return None
    why = "Without a token, this agent serves only direct calls to localhost. Give it a token"
    return _refusal(403, InvalidRequestError(why))


def _is_on_loopback(url: str) -> bool:
    try:
        return addresses.is_loopback(addresses.agent_url(url).host)
    except ValueError:
        return False


def _refusal(status: int, error: A2AError) -> Response:
    return _json(error_response(error), status)


def _json(data: dict[str, Any], status: int = 200) -> Response:
    return Response(json.dumps(data), status, media_type="application/json")
