"""Decide who may use the inbox: a user whom the application names, or whoever has its link."""

import inspect
import re
import secrets
import socket
from collections.abc import Awaitable, Callable
from ipaddress import ip_address
from urllib.parse import quote, unquote, urlencode, urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from recovery_engine.inbox.rendering import prefix
from recovery_engine.machine import login_name

User = Callable[[Request], str | Awaitable[str | None] | None]

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    # Under "no-referrer" a browser posts forms with "Origin: null", which cannot be checked.
    "Referrer-Policy": "strict-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}

_FORWARDED_HOST = re.compile(r'(?:^|;)\s*host="?([^";,]+)', re.IGNORECASE)
_OWN_PAGE = re.compile(r"/(?![/\\])[!-~]*")
_WANTED_FOR = 900


class Refused(Exception):
    """The request gets a 403, with this title and advice."""

    def __init__(self, title: str, advice: str) -> None:
        self.title, self.advice = title, advice


class Link:
    """The login of an inbox that serves itself: the token in its link, at its own host names.

    `host` is as the user gave it, and `address` is what it was bound to. `public` is the
    address that notices link to.
    """

    def __init__(
        self, token: str, *, host: str, address: str, port: int, public: str | None = None
    ) -> None:
        self._token, self._login = token, login_name() or "inbox"
        # Browsers share cookies between ports, so two inboxes need two names.
        self._cookie = f"recovery_inbox_{port}"
        bound = ip_address(address)
        self._loopback = bound.is_loopback
        self._names = {"localhost", host.lower(), urlsplit(public or "").hostname}
        if not self._loopback:
            self._names.add(socket.gethostname().lower())
        if bound.is_unspecified or not host:
            host = "::1" if bound.version == 6 else "127.0.0.1"
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{port}/?token={token}"

    def user(self, request: Request) -> str:
        """Check the host name and the token, and return the account that started the inbox."""
        if not self._is_own(request):
            advice = "Open the link that was printed, or give this name with --host."
            raise Refused("The inbox does not answer to this host name", advice)
        given = request.query_params.get("token"), request.cookies.get(self._cookie)
        if not any(map(self._is_token, given)):
            advice = (
                "Each start makes a new one. Open the new link that the command printed, "
                "in this browser. Then this page works too."
            )
            raise Refused("This page needs the inbox's token", advice)
        return self._login

    def signing_in(self, app: ASGIApp) -> ASGIApp:
        """Keep the link's token in a cookie, and lead on to a page that was refused for want of it.

        A notice's link has no token, so whoever follows one may have to open the inbox's first.
        """

        async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
            request, wanted_cookie = Request(scope), f"{self._cookie}_wanted"
            opens = self._is_own(request) and self._is_token(request.query_params.get("token"))
            wanted, reply = unquote(request.cookies.get(wanted_cookie, "")), app
            is_front = (scope["path"], list(request.query_params)) == ("/", ["token"])
            if opens and is_front and _OWN_PAGE.fullmatch(wanted):
                reply = RedirectResponse(prefix(request) + wanted, 303, HEADERS)

            async def send_cookies(message: Message) -> None:
                if message["type"] == "http.response.start":
                    headers = MutableHeaders(scope=message)
                    if opens:
                        _set_cookie(headers, f"{self._cookie}={self._token}")
                        if wanted:
                            _set_cookie(headers, f"{wanted_cookie}=; Max-Age=0")
                    elif message["status"] == 403 and (page := _page_wanted(request)):
                        _set_cookie(headers, f"{wanted_cookie}={page}; Max-Age={_WANTED_FOR}")
                await send(message)

            await reply(scope, receive, send_cookies)

        return wrapped

    def _is_token(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(errors="replace"), self._token.encode())

    def _is_own(self, request: Request) -> bool:
        """Return whether the Host header names this inbox, on any port, as a tunnel changes it.

        Another site can point a name at this machine, but not an address.
        """
        try:
            name = urlsplit(f"//{request.headers.get('host', '')}").hostname or ""
            return name in self._names or ip_address(name).is_loopback or not self._loopback
        except ValueError:
            return False


def check_origin(request: Request) -> None:
    """Refuse a request that another site sent, since a login's cookie comes with those too."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    if site == "same-origin":  # The browser's own word, which holds behind any proxy.
        return
    if request.method == "GET" and request.headers.get("sec-fetch-mode") == "navigate":
        return  # A login's form may lead here by a redirect, and leave its origin on the request.
    if origin is None:  # A script's request, or a link that was followed.
        is_own = request.method in ("GET", "HEAD") or site in (None, "none")
    else:
        is_own = site in (None, "none") and _host(origin.partition("://")[2]) in _own_hosts(request)
    if not is_own:
        raise Refused(
            "This request came from another site",
            "Nothing was changed. Use the inbox's own page. "
            "A proxy must pass on Host, or set X-Forwarded-Host.",
        )


async def name_of(user: User, request: Request) -> str:
    name: object = await run_in_threadpool(user, request)
    if inspect.isawaitable(name):
        name = await name
    if name is not None and not isinstance(name, str):
        raise TypeError(f"user must return a name or None, not {type(name).__name__}.")
    if not name:
        raise Refused("You are not signed in to the inbox", "Sign in, then try again.")
    return name


def _page_wanted(request: Request) -> str | None:
    """Return the page that a person asked for, fit for a cookie, or None if a script asked."""
    if request.method != "GET" or "text/html" not in request.headers.get("accept", ""):
        return None
    query = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
    return quote(f"{quote(request.scope['path'])}?{query}".removesuffix("?"), safe="")


def _set_cookie(headers: MutableHeaders, cookie: str) -> None:
    # Under "Strict", a link that is followed from a mail or a chat would come without it.
    headers.append("Set-Cookie", f"{cookie}; Path=/; HttpOnly; SameSite=Lax")


def _own_hosts(request: Request) -> set[str]:
    """Return the inbox's host names, from headers that another site's page cannot set."""
    headers = request.headers
    named = [headers.get("host", ""), headers.get("x-forwarded-host", "").partition(",")[0]]
    named += _FORWARDED_HOST.findall(headers.get("forwarded", "").partition(",")[0])
    return set(map(_host, named)) - {""}


def _host(text: str) -> str:
    return text.strip().lower().removesuffix(":443").removesuffix(":80")
