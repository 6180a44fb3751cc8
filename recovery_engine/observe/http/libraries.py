"""Observe httpx, httpx2 and aiohttp."""

from typing import Any

from recovery_engine.core.effects import watching
from recovery_engine.core.recording import WritesAwaited
from recovery_engine.observe.http.request import Sent, awaited, reporting_failure
from recovery_engine.observe.wrapping import Method, Wrap, Wrappers


def _httpx_request(request: Any) -> Sent:
    # A body that is a stream has no `_content`, and must not be read.
    body = getattr(request, "_content", None)
    return Sent(request.method, request.url).describe(request.headers, body)


def _httpx(original: Method) -> Method:
    def send(self: Any, request: Any, *args: Any, **kwargs: Any) -> Any:
        if not watching():
            return original(self, request, *args, **kwargs)
        with _httpx_request(request).above_lower_layers() as sent:
            response = original(self, request, *args, **kwargs)
        sent.answered(response.status_code, response.headers)
        return response

    return send


def _httpx_async(original: Method) -> Method:
    async def send(self: Any, request: Any, *args: Any, **kwargs: Any) -> Any:
        if not watching():
            return await original(self, request, *args, **kwargs)
        async with WritesAwaited():
            sent = _httpx_request(request)
        with sent.above_lower_layers():
            response = await original(self, request, *args, **kwargs)
        sent.answered(response.status_code, response.headers)
        return response

    return send


def _aiohttp_send(original: Method) -> Method:
    """Wrap the method that aiohttp calls once connected, for each redirect and each retry."""

    async def send(self: Any, *args: Any, **kwargs: Any) -> Any:
        if not watching():
            return await original(self, *args, **kwargs)
        body = getattr(self.body, "_value", None) if self.body else b""
        sent = Sent(self.method, self.url)
        async with WritesAwaited():
            sent.describe(self.headers, body if isinstance(body, bytes) else None)
        response = await original(self, *args, **kwargs)
        if awaited.setdefault(response, sent) is not sent:
            sent.withdraw()
        return response

    return send


def _aiohttp_start(original: Method) -> Method:
    async def start(self: Any, *args: Any, **kwargs: Any) -> Any:
        if not awaited or (sent := awaited.pop(self, None)) is None:
            return await original(self, *args, **kwargs)
        with reporting_failure(sent):
            result = await original(self, *args, **kwargs)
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

WRAPPERS: Wrappers = {
    "httpx": _HTTPX,
    "httpx2": _HTTPX,
    "aiohttp": {"ClientRequest.send": _aiohttp_send, "ClientResponse.start": _aiohttp_start},
}
