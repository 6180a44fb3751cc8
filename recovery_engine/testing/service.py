"""A real HTTP service on loopback that fails as it is told to."""

import json
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self


@dataclass(frozen=True, slots=True)
class Request:
    """A request as the service received it. Header names are lower case."""

    method: str
    path: str
    headers: dict[str, str]
    body: bytes


@dataclass(frozen=True, slots=True)
class Reply:
    """A reply, in JSON unless `body` is bytes.

    With `drop`, the connection closes in its place, after any `delay`. With `stall`, it stays open
    for those seconds after the body, as a stream does that has stopped.
    """

    status: int = 200
    body: Any = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)
    delay: float = 0
    drop: bool = False
    stall: float = 0


Scripted = Reply | Callable[[Request], Reply]


class FaultyService:
    """An HTTP server that gives each turn in order, then repeats the last. Use it in `with`.

    A turn is a Reply, or a function from the Request to one. `route` gives a path its own turns.
    """

    def __init__(self, *turns: Scripted) -> None:
        self.requests: list[Request] = []
        """Every request so far."""
        self._turns: dict[str | None, list[Scripted]] = {None: list(turns) or [Reply(404)]}
        self._lock = threading.Lock()
        self._server = _Server(self._reply)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def route(self, path: str, first: Scripted, *later: Scripted) -> Self:
        self._turns[path] = [first, *later]
        return self

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *raised: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def _reply(self, request: Request) -> Reply:
        with self._lock:
            self.requests.append(request)
            turns = self._turns.get(request.path.partition("?")[0], self._turns[None])
            turn = turns.pop(0) if len(turns) > 1 else turns[0]
            return turn if isinstance(turn, Reply) else turn(request)


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, reply: Callable[[Request], Reply]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply = reply


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def _respond(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        length = int(headers.get("content-length", 0))
        if len(body := self.rfile.read(length)) < length:
            return  # The client died while sending, so no real service would act on it.
        reply = self.server.reply(Request(self.command, self.path, headers, body))
        time.sleep(reply.delay)
        if reply.drop:
            return
        payload = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        ours = {"content-type": "application/json"}
        if not reply.stall:
            ours["content-length"] = str(len(payload))
        with suppress(ConnectionError):  # The client may have timed out, or been killed.
            self.send_response(reply.status)
            for name, value in (ours | {k.lower(): v for k, v in reply.headers.items()}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(payload)
            time.sleep(reply.stall)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _respond

    def log_message(self, format: str, *args: Any) -> None:
        pass
