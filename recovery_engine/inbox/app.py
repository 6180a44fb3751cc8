"""The routes, and the reply that each kind of failure gets."""

import inspect
import mimetypes
import time
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Message, Receive, Scope, Send

from recovery_engine.core.services import log
from recovery_engine.diagnosis import redact
from recovery_engine.inbox.access import HEADERS, Refused, User, check_origin, name_of
from recovery_engine.inbox.answering import Draft
from recovery_engine.inbox.api import Api, as_json
from recovery_engine.inbox.history import History
from recovery_engine.inbox.pages import Pages
from recovery_engine.inbox.rendering import prefix, render
from recovery_engine.ledger.ledger import Ledger
from recovery_engine.protocol.errors import LedgerError, UnknownId

_LARGEST_BODY = 2 << 20


def create_app(ledger: Ledger, *, user: User) -> Starlette:
    """Return the inbox and its JSON API as an ASGI app, to mount behind your own login.

    `user(request)`, sync or async, gives the name to record with answers, or None to refuse.
    The app records answers; `engine.worker` or `engine.resume` carries them out.
    """
    if not isinstance(ledger, Ledger):
        raise TypeError(f"create_app needs a Ledger, such as engine.ledger, not {ledger!r:.60}.")
    if not callable(user):
        raise TypeError(f"user must be a function from a request to a name, not {user!r:.60}.")
    return Inbox(ledger, user)


class Inbox(Starlette):
    """The inbox's ASGI app. `carries_out` says that a worker runs beside it."""

    def __init__(self, ledger: Ledger, user: User, carries_out: bool = False) -> None:
        pages, history, api = Pages(ledger, carries_out), History(ledger), Api(ledger)
        self._user = user
        # Windows' registry may call a script plain text, which the browser would not run.
        mimetypes.add_type("text/javascript", ".js")
        routes = [
            self._route("GET", "/", pages.questions),
            self._route("POST", "/", pages.answer),
            self._route("POST", "/remembered/{id}/revoke", pages.revoke),
            self._route("GET", "/incidents", history.incidents),
            self._route("GET", "/incidents/{id}", history.incident),
            self._route("GET", "/runs", history.runs),
            self._route("GET", "/thread", history.thread),
            self._route("GET", "/overview", history.overview),
            self._route("GET", "/api/questions", api.questions),
            self._route("GET", "/api/questions/{id}", api.question),
            self._route("POST", "/api/questions/{id}/answer", api.answer),
            self._route("GET", "/api/incidents", api.incidents),
            self._route("GET", "/api/incidents/{id}", api.incident),
            Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        ]
        handlers: dict[Any, Any] = {
            Refused: _refused,
            LedgerError: _ledger_failed,
            UnknownId: partial(_unknown_id, ledger),
            HTTPException: _bad_request,
            Exception: _own_fault,
        }
        super().__init__(routes=routes, exception_handlers=handlers)
        self.router.redirect_slashes = False  # Starlette's redirect knows no proxy's prefix.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        size = 0

        async def receive_limited() -> Message:
            nonlocal size
            size += len((message := await receive()).get("body", b""))
            if size > _LARGEST_BODY:
                raise HTTPException(413, "The request is larger than 2 MiB.")
            return message

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        # Starlette puts itself in the scope, and `user` is to see the application that mounts it.
        scope["recovery_engine.host"] = scope.get("app", self)
        await super().__call__(scope, receive_limited, send_guarded)

    def _route(self, method: str, path: str, handle: Callable[[Request], Any]) -> Route:
        async def endpoint(request: Request) -> Any:
            check_origin(request)
            if (method, path) == ("POST", "/"):
                # Before the login is checked, so that a refusal can show what was typed.
                request.state.recovery_draft = await Draft.read(request)
            request.scope["app"] = request.scope["recovery_engine.host"]
            request.state.recovery_user = await name_of(self._user, request)
            if inspect.iscoroutinefunction(handle):
                return await handle(request)
            return await run_in_threadpool(handle, request)

        return Route(path, endpoint, methods=[method], name=handle.__qualname__)


def _own_path(request: Request) -> str:
    return str(request.scope["path"].removeprefix(request.scope.get("root_path", "")))


def _problem(request: Request, status: int, title: str, advice: str, cause: str = "") -> Response:
    """Render an error page, or a JSON error for the API, without using the ledger."""
    if _own_path(request).startswith("/api/"):
        return as_json({"error": cause or f"{title}. {advice}"}, status)
    draft = getattr(request.state, "recovery_draft", None)
    return render(request, "problem", status, title=title, advice=advice, cause=cause, draft=draft)


def _refused(request: Request, error: Any) -> Response:
    return _problem(request, 403, error.title, error.advice)


def _ledger_failed(request: Request, error: Exception) -> Response:
    advice = (
        "Your answer may not be recorded. Send it again when the ledger is back; "
        "no question takes two answers."
        if request.method == "POST"
        else "Check the ledger's file or server. This page works again as soon as the ledger does."
    )
    # The error names the ledger's path or server, which is not for everyone who can see the page.
    _log_once(redact(str(error)), int(time.monotonic() // 60))
    advice += " The cause is in the server's log."
    return _problem(request, 503, "The ledger cannot be used", advice)


@lru_cache(maxsize=8)
def _log_once(text: str, minute: int) -> None:
    """Log a text once a minute, since an open page asks again every few seconds."""
    log.warning("%s", text)


def _unknown_id(ledger: Ledger, request: Request, error: Exception) -> Response:
    advice = "It may have been pruned."
    cause = redact(str(error).replace(f" in {ledger.name}.", "."))
    return _problem(request, 404, "The ledger has no such record", advice, cause)


def _bad_request(request: Request, error: Any) -> Response:
    if error.status_code == 404:
        if (path := f"/{_own_path(request).strip('/')}") != _own_path(request):
            query = request.scope["query_string"].decode("latin-1")
            return RedirectResponse(f"{prefix(request)}{quote(path)}{query and '?'}{query}")
        return _problem(request, 404, "There is no such page", "Check the address.")
    title, advice = "The request was refused", "Nothing was changed. Go back and try again."
    reply = _problem(request, error.status_code, title, advice, str(error.detail))
    reply.headers.update(error.headers or {})  # `user` may ask for a login, or redirect to one.
    return reply


def _own_fault(request: Request, error: Exception) -> Response:
    return _problem(request, 500, "The inbox failed", "The traceback is in the server's log.")
