"""Reads how a failed call was sent: its request, how far it got, and what its client did first.

Few errors carry all of that, so the rest comes from the clients' own frames in the traceback.
"""

from collections.abc import Mapping
from contextlib import suppress
from types import FrameType
from typing import Any

from recovery_engine.diagnosis.attributes import frames, get, headers
from recovery_engine.diagnosis.signal import FailedRequest, Signal

_CONNECTING = {
    "socket": ("create_connection",),
    "ssl": ("do_handshake",),
    "asyncio": ("create_connection",),
    **dict.fromkeys(("psycopg", "psycopg2", "asyncpg", "pymysql"), ("connect",)),
}
# gRPC has one code for a connection that was never made and for one that dropped.
_GRPC_UNCONNECTED = tuple(
    f"UNAVAILABLE: {words}"
    for words in ("failed to connect to all addresses", "DNS resolution failed", "errors resolving")
)
# libcurl's numbers for a failed look-up, a refused connection, a timeout and TLS set-up.
_CURL_CONNECTING = (5, 6, 7, 28, 35, 60)
# These errors do not carry their request. A frame of the module holds it under this name.
_REQUEST_IN_FRAME = {
    "urllib.request": "req",
    "aiohttp.client": "req",
    "azure.core.pipeline._base": "request",
    "azure.core.pipeline._base_async": "request",
}
# The SDKs that Stainless generates (OpenAI's, Anthropic's, many banks') mark their own doings.
_STAINLESS_KEY = "stainless-python-retry-"
_STAINLESS_RETRIES = "x-stainless-retry-count"


def read(error: BaseException, signal: Signal) -> None:
    """Add to `signal` what `error` shows of its sending."""
    response = get(error, "response")
    read_history(
        get(error, "history") or get(response, "history"), signal, get(response, "request")
    )
    signal.connecting = _had_no_connection(error, signal)
    stack = [(str(frame.f_globals.get("__name__")), frame) for frame in frames(error)]
    for module, frame in stack:
        package = module.partition(".")[0]
        # A cancellation may have cut off other work too, wherever it found this task.
        if frame.f_code.co_name in _CONNECTING.get(package, ()) and isinstance(error, Exception):
            signal.connecting = True
        if module in _REQUEST_IN_FRAME and signal.request is None:
            signal.request = request_of(frame.f_locals.get(_REQUEST_IN_FRAME[module]))
        if module == "stripe._api_requestor" and "stripe" in signal.packages:
            signal.request = signal.request or _stripe_request(frame.f_locals)
        _read_redirect(module, frame, signal)
    if "redis" in signal.packages:
        signal.connecting = _redis_sent_nothing(stack)
    if retries := _retries(error, response, stack):
        signal.refusals_needed = retries + 1
    elif "stripe" in signal.packages and signal.status == 429:
        # stripe keeps no count once it has an answer, and limits rates before it looks at the key.
        signal.refusals_needed = 1


def request_of(request: Any) -> FailedRequest | None:
    """Convert any HTTP client's request to the form that the rules read."""
    request = get(request, "http_request") or request
    method = request.get_method() if get(request, "get_method") else get(request, "method")
    if not isinstance(method, str):
        return None
    url, sent = get(request, "url") or get(request, "full_url"), headers(get(request, "headers"))
    key = next((value for name, value in sent.items() if "idempoten" in name), None)
    sdk_keys = key is not None and key.startswith(_STAINLESS_KEY)
    return FailedRequest(method.upper(), str(url), frozenset(sent), key, sdk_keys)


def _had_no_connection(error: BaseException, signal: Signal) -> bool:
    """Return whether a client that connects in native code, and so in no frame, sent nothing."""
    if "curl_cffi" in signal.packages:
        sent = get(get(error, "response"), "request_size")
        return sent == 0 and get(error, "code") in _CURL_CONNECTING
    if "connectrpc" in signal.packages:
        # Its transport, pyqwest, raises this very class only while it connects.
        return type(error.__cause__) is ConnectionError
    return "RpcError" in signal.types and signal.message.startswith(_GRPC_UNCONNECTED)


def _stripe_request(variables: Mapping[str, Any]) -> FailedRequest | None:
    method, options = variables.get("method"), variables.get("options") or {}
    if not isinstance(method, str):
        return None
    key = options.get("idempotency_key") or headers(options.get("headers")).get("idempotency-key")
    return FailedRequest(
        method.upper(), str(variables.get("url")), frozenset(), str(key or ""), True
    )


def _read_redirect(module: str, frame: FrameType, signal: Signal) -> None:
    match module, frame.f_code.co_name:
        case "urllib.request", "http_error_302":
            signal.redirected = signal.redirected or request_of(frame.f_locals.get("req"))
        case "requests.sessions" | "niquests.sessions" | "niquests.async_session", "send":
            # `r` is set once the first request has its answer. Later ones run beneath this frame.
            if get(first := frame.f_locals.get("r"), "is_redirect"):
                read_history([first], signal)
            read_history(get(first, "history"), signal)
        case "httpx._client" | "httpx2._client" | "aiohttp.client", _:
            variables = frame.f_locals
            history = variables.get("history") or get(variables.get("response"), "history")
            read_history(history, signal)


def read_history(history: object, signal: Signal, first: object = None) -> None:
    """Note a redirect in a response's history, which can also hold login challenges.

    `first` stands in for the request where the history has none, as curl_cffi's does not.
    """
    for response in history if isinstance(history, list | tuple) else ():
        status = get(response, "status_code") or get(response, "status")
        if signal.redirected is None and status in range(300, 400):
            sent = get(response, "request") or get(response, "request_info") or first
            signal.redirected = request_of(sent)


def _redis_sent_nothing(stack: list[tuple[str, FrameType]]) -> bool:
    """Return whether redis-py failed while taking a connection, and so before it sent."""
    for module, frame in stack:
        if module.startswith("redis."):
            if "cluster" in module or frame.f_code.co_name == "call_with_retry":
                return False
            if frame.f_code.co_name == "get_connection":
                return True
    return False


def _retries(error: BaseException, response: Any, stack: list[tuple[str, FrameType]]) -> int:
    """Return how often the client had sent the request before the time that `error` describes."""
    sent = get(error, "request") or get(response, "request")
    # urllib3 calls itself for each retry. A frame that raises an error again is listed twice.
    opens = {f for m, f in stack if (m, f.f_code.co_name) == ("urllib3.connectionpool", "urlopen")}
    counts = [
        headers(get(sent, "headers")).get(_STAINLESS_RETRIES),
        len(get(get(get(response, "raw"), "retries"), "history") or ()),
        len(opens) - 1,
        (get(get(error, "last_attempt"), "attempt_number") or 1) - 1,
    ]
    if isinstance(response, Mapping):
        counts.append((response.get("ResponseMetadata") or {}).get("RetryAttempts"))
    for module, frame in stack:
        if module == "stripe._http_client":
            counts.append(frame.f_locals.get("num_retries"))
        elif module in ("botocore.endpoint", "aiobotocore.endpoint"):
            counts.append(frame.f_locals.get("attempts", 1) - 1)
    return max(map(_number, counts))


def _number(count: Any) -> int:
    with suppress(TypeError, ValueError):
        return int(count)
    return 0
