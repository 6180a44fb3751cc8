"""Observe curl_cffi. libcurl follows redirects out of sight, and tells only how many."""

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode, urljoin

from recovery_engine.core.effects import watching
from recovery_engine.observe.http.request import Sent
from recovery_engine.observe.wrapping import Observing, Wrappers, around

_SEE_OTHER = 303


def _request(session: Any, method: str, url: str, *args: Any, **options: Any) -> Observing:
    if not watching():
        return
    url = urljoin(session.base_url or "", url)
    if params := options.get("params"):
        url += f"{'&' if '?' in url else '?'}{urlencode(params)}"
    given = dict(session.headers) | dict(type(session.headers)(options.get("headers")))
    headers = {name.lower(): value or "" for name, value in given.items()}
    sent = Sent(method, url).describe(headers, _body(options))
    result, error = yield
    response: Any = getattr(error, "response", None) if error else result
    if getattr(response, "redirect_count", 0):
        sent.answered(_SEE_OTHER, ())
    elif error is not None and not getattr(response, "status_code", 0):
        sent.failed(error)
    else:
        sent.answered(response.status_code, response.headers)


def _body(options: Mapping[str, Any]) -> bytes | None:
    if options.get("json") is not None:
        return json.dumps(options["json"], default=str).encode()
    body = options.get("content") or options.get("data") or options.get("multipart") or b""
    body = urlencode(body) if isinstance(body, dict) else body
    body = body.encode(errors="replace") if isinstance(body, str) else body
    return body if isinstance(body, bytes) else None


WRAPPERS: Wrappers = {
    "curl_cffi.requests.session": {
        "Session._request_once": around(_request),
        "AsyncSession._request_once": around(_request),
    }
}
