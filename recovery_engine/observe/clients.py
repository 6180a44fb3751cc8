"""The wrappers that report each client's requests. They pass everything through unchanged."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from weakref import WeakKeyDictionary

from recovery_engine.diagnosis.writes import is_write
from recovery_engine.observe.attempt import Sent, is_watched, note
from recovery_engine.observe.threads import Method, following_start, following_submit

Wrap = Callable[[Method], Method]

_awaited: WeakKeyDictionary[object, Sent] = WeakKeyDictionary()
"""The request that a connection or a response object is waiting on."""
_around: ContextVar[Sent | None] = ContextVar("recovery_request", default=None)
"""The request of a higher layer, while a lower one carries it out."""


def _begin(method: object, path: object, headers: Mapping[str, str], body: bytes = b"") -> Sent:
    name = str(method).upper()
    if (above := _around.get()) is not None and above.method == name:
        above.seen_below()
    return note(name, is_write=is_write(name, str(path).partition("?")[0], headers, body))


@contextmanager
def _reporting_failure(sent: Sent | None) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if sent is not None:
            sent.failed(error)
        raise


def _putrequest(original: Method) -> Method:
    def putrequest(self: Any, method: Any, url: Any, *args: Any, **kwargs: Any) -> Any:
        if _awaited:
            _awaited.pop(self, None)
        result = original(self, method, url, *args, **kwargs)
        # We may be here twice, above and below another library's wrapper.
        if is_watched() and self not in _awaited:
            _awaited[self] = _begin(method, url, {})
        return result

    return putrequest


def _endheaders(original: Method) -> Method:
    """http.client connects when it sends the headers."""

    def endheaders(self: Any, *args: Any, **kwargs: Any) -> Any:
        if not is_watched():
            return original(self, *args, **kwargs)
        with _reporting_failure(_awaited.get(self)):
            return original(self, *args, **kwargs)

    return endheaders


def _getresponse(original: Method) -> Method:
    def getresponse(self: Any, *args: Any, **kwargs: Any) -> Any:
        response = original(self, *args, **kwargs)
        if _awaited and (sent := _awaited.pop(self, None)):
            sent.answered(response.status, response.headers)
        return response

    return getresponse


def _connect(original: Method) -> Method:
    """For HTTPS, urllib3 connects before http.client hears of a request."""

    def connect(self: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return original(self, *args, **kwargs)
        except Exception as error:
            if is_watched():
                note("CONNECT", is_write=False).failed(error)
            raise

    return connect


@contextmanager
def _httpx_request(request: Any) -> Iterator[Sent]:
    # A body that is a stream has no `_content`, and must not be read.
    body = getattr(request, "_content", b"")
    sent = _begin(request.method, request.url.path, request.headers, body)
    token = _around.set(sent)
    try:
        with _reporting_failure(sent):
            yield sent
    finally:
        _around.reset(token)


def _httpx(original: Method) -> Method:
    def send(self: Any, request: Any, *args: Any, **kwargs: Any) -> Any:
        if not is_watched():
            return original(self, request, *args, **kwargs)
        with _httpx_request(request) as sent:
            response = original(self, request, *args, **kwargs)
        sent.answered(response.status_code, response.headers)
        return response

    return send


def _httpx_async(original: Method) -> Method:
    async def send(self: Any, request: Any, *args: Any, **kwargs: Any) -> Any:
        if not is_watched():
            return await original(self, request, *args, **kwargs)
        with _httpx_request(request) as sent:
            response = await original(self, request, *args, **kwargs)
        sent.answered(response.status_code, response.headers)
        return response

    return send


def _aiohttp_send(original: Method) -> Method:
    """aiohttp calls this once it has a connection, for each hop and each retry."""

    async def send(self: Any, *args: Any, **kwargs: Any) -> Any:
        if not is_watched():
            return await original(self, *args, **kwargs)
        sent = _begin(self.method, self.url.path, self.headers)
        response = await original(self, *args, **kwargs)
        if _awaited.setdefault(response, sent) is not sent:
            sent.seen_below()
        return response

    return send


def _aiohttp_start(original: Method) -> Method:
    async def start(self: Any, *args: Any, **kwargs: Any) -> Any:
        result = await original(self, *args, **kwargs)
        if _awaited and (sent := _awaited.pop(self, None)):
            sent.answered(self.status, self.headers)
        return result

    return start


# The client's method sees any transport. The stock transports see each try of one that retries.
_HTTPX: dict[str, Wrap] = {
    "Client._send_single_request": _httpx,
    "AsyncClient._send_single_request": _httpx_async,
    "HTTPTransport.handle_request": _httpx,
    "AsyncHTTPTransport.handle_async_request": _httpx_async,
}

WRAPPERS: dict[str, dict[str, Wrap]] = {
    "http.client": {
        "HTTPConnection.putrequest": _putrequest,
        "HTTPConnection.endheaders": _endheaders,
        "HTTPConnection.getresponse": _getresponse,
    },
    "urllib3.connection": {"HTTPSConnection.connect": _connect},
    "httpx": _HTTPX,
    "httpx2": _HTTPX,
    "aiohttp": {"ClientRequest.send": _aiohttp_send, "ClientResponse.start": _aiohttp_start},
    "threading": {"Thread.start": following_start},
    "concurrent.futures.thread": {"ThreadPoolExecutor.submit": following_submit},
}
"""For each module, the methods to wrap."""
