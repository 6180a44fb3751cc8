"""Observe HTTP requests, through wrappers that pass everything on unchanged."""

import re
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from weakref import WeakKeyDictionary

from recovery_engine.core.effects import Report, resent_safely, watching
from recovery_engine.diagnosis import Effect, classify
from recovery_engine.diagnosis.refusals import status_refuses
from recovery_engine.diagnosis.writes import LONGEST_BODY, READS, Risk, risk_of
from recovery_engine.protocol.effects import Fate, SideEffect

Method = Callable[..., Any]
Wrap = Callable[[Method], Method]

_HEADER = re.compile(r"\r\n([^:\r\n]+): ([^\r\n]*)")


class Sent:
    """One request. A read is reported only if it fails, so a long attempt's list stays short."""

    def __init__(self, method: object, target: object) -> None:
        self.method, self._target, self._calls = str(method).upper(), str(target), watching()
        self.bytes = b""
        """The start of what http.client has sent of it, until the reply is awaited."""
        self._report: Report | None = None
        self._open = True
        if (above := _around.get()) is not None and above.method == self.method:
            above.withdraw()

    def describe(self, headers: Mapping[str, str], body: bytes | None) -> "Sent":
        """Judge its risk by what is known of it so far. `body` is None if it cannot be read."""
        keys = [call.given_key for call in self._calls if call.given_key]
        risk = risk_of(self.method, self._target, headers, body, keys)
        if risk is not Risk.NONE or self._report is not None:
            self._reported().update_risk(
                min(risk, Risk.REPEATABLE) if resent_safely.get() else risk
            )
        return self

    def answered(self, status: int, header_names: Container[str]) -> None:
        # A test's mock may stand in for the response.
        if self._open and isinstance(status, int) and (self._report or status >= 400):
            fate = Fate.REFUSED if status_refuses(status, header_names) else Fate.UNKNOWN
            self._reported().update(status=status, fate=Fate.DONE if status < 300 else fate)
        self._open = False

    def failed(self, error: Exception) -> None:
        if self._open and classify(error).effect is Effect.NONE:
            self._reported().update(fate=Fate.REFUSED)

    def withdraw(self) -> None:
        """Leave this request, and each retry of it, to a lower layer of the client to report."""
        self._open = False
        if self._report is not None:
            self._report.update(risk=Risk.NONE)

    def _reported(self) -> Report:
        if self._report is None:
            self._report = Report(SideEffect(is_request=True, risk=Risk.NONE), self._calls)
            if self._calls:
                self._report.happens_at(self._calls[0].traits.locate())
        return self._report


_awaited: WeakKeyDictionary[object, Sent] = WeakKeyDictionary()
"""The request that a connection or a response object is waiting on."""
_around: ContextVar[Sent | None] = ContextVar("recovery_request", default=None)
"""The request of a higher layer, while a lower one carries it out."""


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
        if watching() and self not in _awaited:
            _awaited[self] = Sent(method, url).describe({}, None)
        return result

    return putrequest


def _endheaders(original: Method) -> Method:
    """http.client connects when it sends the headers."""

    def endheaders(self: Any, *args: Any, **kwargs: Any) -> Any:
        if not watching():
            return original(self, *args, **kwargs)
        with _reporting_failure(_awaited.get(self)):
            return original(self, *args, **kwargs)

    return endheaders


def _send(original: Method) -> Method:
    def send(self: Any, data: Any, *args: Any, **kwargs: Any) -> Any:
        # Connecting may send a proxy's own request first, so this one is noted afterwards.
        result = original(self, data, *args, **kwargs)
        if _awaited and (sent := _awaited.get(self)) and sent.method not in READS:
            is_ours = sent.bytes or (isinstance(data, bytes) and not data.startswith(b"CONNECT "))
            if is_ours and len(sent.bytes) <= LONGEST_BODY:
                sent.bytes += (
                    data[:LONGEST_BODY] if isinstance(data, bytes) else bytes(LONGEST_BODY)
                )
        return result

    return send


def _getresponse(original: Method) -> Method:
    def getresponse(self: Any, *args: Any, **kwargs: Any) -> Any:
        if _awaited and (sent := _awaited.get(self)) and sent.bytes:
            whole, sent.bytes = sent.bytes, b""
            head, _, body = whole.partition(b"\r\n\r\n")
            fields = _HEADER.findall(head.decode("latin-1"))
            headers = {name.lower(): value for name, value in fields}
            sent.describe(headers, body if len(whole) <= LONGEST_BODY else None)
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
            if watching():
                Sent("CONNECT", "").failed(error)
            raise

    return connect


@contextmanager
def _httpx_request(request: Any) -> Iterator[Sent]:
    # A body that is a stream has no `_content`, and must not be read.
    body = getattr(request, "_content", None)
    sent = Sent(request.method, request.url.raw_path.decode()).describe(request.headers, body)
    token = _around.set(sent)
    try:
        with _reporting_failure(sent):
            yield sent
    finally:
        _around.reset(token)


def _httpx(original: Method) -> Method:
    def send(self: Any, request: Any, *args: Any, **kwargs: Any) -> Any:
        if not watching():
            return original(self, request, *args, **kwargs)
        with _httpx_request(request) as sent:
            response = original(self, request, *args, **kwargs)
        sent.answered(response.status_code, response.headers)
        return response

    return send


def _httpx_async(original: Method) -> Method:
    async def send(self: Any, request: Any, *args: Any, **kwargs: Any) -> Any:
        if not watching():
            return await original(self, request, *args, **kwargs)
        with _httpx_request(request) as sent:
            response = await original(self, request, *args, **kwargs)
        sent.answered(response.status_code, response.headers)
        return response

    return send


def _aiohttp_send(original: Method) -> Method:
    """aiohttp calls this once it has a connection, for each hop and each retry."""

    async def send(self: Any, *args: Any, **kwargs: Any) -> Any:
        if not watching():
            return await original(self, *args, **kwargs)
        body = getattr(self.body, "_value", None) if self.body else b""
        sent = Sent(self.method, self.url.raw_path_qs)
        sent.describe(self.headers, body if isinstance(body, bytes) else None)
        response = await original(self, *args, **kwargs)
        if _awaited.setdefault(response, sent) is not sent:
            sent.withdraw()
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
        "HTTPConnection.send": _send,
        "HTTPConnection.getresponse": _getresponse,
    },
    "urllib3.connection": {"HTTPSConnection.connect": _connect},
    "httpx": _HTTPX,
    "httpx2": _HTTPX,
    "aiohttp": {"ClientRequest.send": _aiohttp_send, "ClientResponse.start": _aiohttp_start},
}
"""For each module, the methods to wrap."""
