"""Tells the requests that can change something from those that only look as if they could."""

from collections.abc import Mapping, Sequence
from enum import IntEnum

from recovery_engine.diagnosis import payloads
from recovery_engine.diagnosis.operations import names_a_read as names_a_read
from recovery_engine.diagnosis.patterns import lazy
from recovery_engine.diagnosis.posts import post_reads
from recovery_engine.diagnosis.signal import FailedRequest

READS = frozenset({"GET", "HEAD", "OPTIONS", "TRACE", "CONNECT", "QUERY", "PROPFIND"})

_MODEL_PATH = lazy(
    r"(?:/chat/completions|/v1/(?:completions|embeddings)"
    r"|:(?:\w*[gG]enerateContent|\w*[eE]mbedContents?|countTokens)"
    r"|/model/[^/]+/(?:invoke|converse)[\w-]*)$"
)
# A survey has responses too, and a to-do list completions.
_LIKELY_MODEL_PATH = lazy(r"/(?:completions|embeddings|v1/responses|api/(?:chat|generate|embed))$")
_MODEL_CLIENT = lazy(r"(?:Async)?(?:Azure)?OpenAI/|ollama-python/")
_MESSAGES_PATH = lazy(r"/v1/messages(?:/count_tokens)?$")
# Getting an access token, and exporting OpenTelemetry's spans.
_ERRAND_PATH = lazy(r"/(?:(?:oauth2?|openid-connect)/(?:v[\d.]+/)?token|v1/traces)$")
_MCP_SESSION = frozenset(
    {"initialize", "notifications/initialized", "server/discover", "ping", "tools/list"}
    | {"prompts/list", "prompts/get", "resources/list", "resources/read"}
    | {"resources/templates/list"}
)
_LONGEST_HANDSHAKE = 4096

# The rest are harmless often enough for a step that nobody has marked as unsafe.
_SIDE_TRAFFIC = lazy(
    r"(?:/(?:(?:access_?)?token|v1/(?:logs|metrics)|runs/(?:batch|multipart)|api/\d+/envelope"
    r"|api/public/ingestion|v\d/(?:chat|embed|moderations))|:(?:predict|\w*[rR]awPredict)"
    r"|/hf-inference/models/.+)/?$"
)
# What a model's own client asks of it. Its files, batches and threads are writes.
_INFERENCE = lazy(r"/(?:responses(?:/input_tokens)?|(?:audio|images)/\w+|messages)$")
# These paths could be anyone's, so the client's name or the body must bear them out.
_TELEMETRY = lazy(
    r"(?:posthog|analytics)-python\S* .*/(?:batch|capture|flags|decide|analytics/events|i/v\d/e)/?$"
    r"|langsmith-py\S* .*/runs(?:/[\da-f-]{36})?$|(?i:datadog).*/api/v\d/(?:series|logs)$"
)
_TAKES_A_MODEL = lazy(
    r"(?:embeddings|/v\d\w*/(?:ocr|interactions|responses|(?:audio|images)/\w+)|/api/show)$"
)
_TAKES_A_PAGE = lazy(r"^(?:/v\d)?/(?:map|contents)$")
# OpenAI's, Anthropic's and Gemini's. Inside a prompt the quotes are escaped, and do not match.
_PROVIDER_RUNS_MCP = lazy(
    r'"type"\s*+:\s*+"mcp(?:_server|_toolset)?"|"mcp_?[sS]ervers"\s*+:\s*+\[\s*+\{'
)
_RUNS_A_MODEL = lazy(r"(?:/responses|/messages|[rR]awPredict)$")
_ORIGIN = lazy(r"^\w+://[^/?]*")
_LONGEST_PATH = 500
_SDK_KEY = lazy(r"stainless-|Stripe/")

LONGEST_BODY = 1_000_000
"""Bytes. A request with a longer body is judged without it."""


class Risk(IntEnum):
    """What repeating a request can do, from the least to the most."""

    NONE = 0
    REPEATABLE = 1
    """It reads by POST, or it sets or deletes something, as a PUT does."""
    RESENDABLE = 2
    """It carries the key of `current_attempt()`, so a retry is safe and an alternative is not."""
    KEYED = 3
    """It has an idempotency key of the program's own, which may be a new one each time."""
    WRITE = 4


def risk_of(
    method: str, target: str, headers: Mapping[str, str], body: bytes | None, keys: Sequence[str]
) -> Risk:
    """Judge a request. In doubt, it is a write.

    `target` is the whole URL. `headers` must find a name in lower case. `body` is None if it is not
    in memory. `keys` are the idempotency keys that stay the same when the attempt is repeated.
    """
    if method in READS:
        return Risk.NONE
    path, _, query = _ORIGIN.sub("", target).partition("?")
    path = path[-_LONGEST_PATH:]
    is_plain = body is not None and "content-encoding" not in headers
    text = body.decode("latin-1") if body is not None and len(body) <= LONGEST_BODY else None
    if method == "POST" and _provider_runs_mcp(path, headers, text):
        return Risk.WRITE
    if not _is_write(method, path, headers, body or b""):
        return Risk.NONE
    if method in ("PUT", "DELETE") or _TELEMETRY.match(f"{_client(headers)} {path}"):
        return Risk.REPEATABLE
    if method == "POST" and (
        _is_errand(path, headers, text or "")
        or post_reads(path, query, headers, text if is_plain else None)
    ):
        return Risk.REPEATABLE
    if any(key in part for key in keys for part in (target, text or "", *headers.values())):
        return Risk.RESENDABLE
    own_key = next((headers[name] for name in headers if "idempoten" in name.lower()), None)
    made_by_sdk = any(map(_SDK_KEY.match, (own_key or "", headers.get("user-agent", ""))))
    return Risk.KEYED if own_key and not made_by_sdk else Risk.WRITE


def _client(headers: Mapping[str, str]) -> str:
    return headers.get("user-agent", "")[:100]


def gets_a_token(url: str, body: bytes | None) -> bool:
    """Return whether a POST asks for an access token, which may spend the old refresh token."""
    return url.partition("?")[0].rstrip("/").lower().endswith("token") or b"grant_type" in (
        body or b""
    )


def may_run_a_model(path: str) -> bool:
    """Return whether a provider of models serves them at such a path."""
    return bool(_is_model_path(path) or _TAKES_A_MODEL.search(path) or _RUNS_A_MODEL.search(path))


def _provider_runs_mcp(path: str, headers: Mapping[str, str], body: str | None) -> bool:
    if not may_run_a_model(path):
        return False
    if body is None:
        return "mcp-client" in headers.get("anthropic-beta", "")
    return _PROVIDER_RUNS_MCP.search(body) is not None


def _is_errand(path: str, headers: Mapping[str, str], body: str) -> bool:
    """Return whether a POST probably asks a model, gets a token or a page, or reports usage."""
    by_client = _MODEL_CLIENT.match(_client(headers)) and "/threads/" not in path
    return bool(
        _SIDE_TRAFFIC.search(path)
        or (by_client and _INFERENCE.search(path))
        or ('"model"' in body and (_LIKELY_MODEL_PATH.search(path) or _TAKES_A_MODEL.search(path)))
        or ('"url' in body and _TAKES_A_PAGE.search(path))
    )


def _is_write(method: str, path: str, headers: Mapping[str, str], body: bytes) -> bool:
    """Return False only if the request surely changes nothing."""
    if method == "DELETE":
        return "mcp-session-id" not in headers
    harmless = (
        _MODEL_PATH.search(path)
        or (_LIKELY_MODEL_PATH.search(path) and _MODEL_CLIENT.match(_client(headers)))
        or (_MESSAGES_PATH.search(path) and "anthropic-version" in headers)
        or _ERRAND_PATH.search(path)
        or _is_mcp_upkeep(body)
    )
    return method != "POST" or not harmless


def looks_like_model_call(request: FailedRequest) -> bool:
    """Return whether the request that an error names probably went to a model."""
    path = request.url.partition("?")[0]
    return "anthropic-version" in request.header_names or _is_model_path(path)


def _is_model_path(path: str) -> bool:
    return bool(_MODEL_PATH.search(path) or _LIKELY_MODEL_PATH.search(path))


def _is_mcp_upkeep(body: bytes) -> bool:
    if len(body) > _LONGEST_HANDSHAKE or b'"jsonrpc"' not in body:
        return False
    call = payloads.parse(body.decode(errors="replace"))
    if not isinstance(call, dict) or str(call.get("method")) not in _MCP_SESSION:
        return False
    # Any JSON-RPC service may have an `initialize` of its own.
    return call["method"] != "initialize" or b'"protocolVersion"' in body
