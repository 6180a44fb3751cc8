"""Observe urllib3-future, which niquests installs in the place of urllib3.

It does not use http.client. A connection can have several requests open, each with a promise.
"""

from typing import Any

from recovery_engine.core.effects import watching
from recovery_engine.observe.http.request import Sent
from recovery_engine.observe.http.standard import url_on
from recovery_engine.observe.wrapping import Observing, Wrappers, around

_OPEN = "recovery_requests"


def _request(
    connection: Any, method: str, url: str, body: Any = None, headers: Any = None, **more: Any
) -> Observing:
    if not (hasattr(connection, "_promises") and watching()):
        return
    body = body.encode(errors="replace") if isinstance(body, str) else body or b""
    fields = {_text(name).lower(): _text(value) for name, value in (headers or {}).items()}
    sent = Sent(method, url_on(connection, url))
    sent.describe(fields, body if isinstance(body, bytes) else None)
    promise, error = yield
    if error is None:
        vars(connection).setdefault(_OPEN, {})[promise.uid] = sent
    else:
        sent.failed(error)


def _getresponse(connection: Any, *, promise: Any = None, **more: Any) -> Observing:
    if not (open := vars(connection).get(_OPEN)):
        return
    response, error = yield
    promise = promise or (response and response._original_response.from_promise)
    if (sent := open.pop(getattr(promise, "uid", None), None)) is not None:
        sent.failed(error) if error else sent.answered(response.status, response.headers)


def _text(field: object) -> str:
    return field.decode("latin-1") if isinstance(field, bytes) else str(field)


WRAPPERS: Wrappers = {
    f"{package}.{module}": {
        f"{name}.request": around(_request),
        f"{name}.getresponse": around(_getresponse),
    }
    for package in ("urllib3", "urllib3_future")
    for module, name in (
        ("connection", "HTTPConnection"),
        ("_async.connection", "AsyncHTTPConnection"),
    )
}
