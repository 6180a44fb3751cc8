"""Tells the requests that can change something from those that only look as if they could."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from urllib.parse import unquote_plus

from recovery_engine.diagnosis import payloads
from recovery_engine.diagnosis.patterns import lazy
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
    r"|api/public/ingestion|v\d/(?:chat|embed|moderations))|:(?:predict|\w*[rR]awPredict))/?$"
)
# What a model's own client asks of it. Its files, batches and threads are writes.
_INFERENCE = lazy(r"/(?:responses(?:/input_tokens)?|(?:audio|images)/\w+|messages)$")
_SEARCH_PATH = lazy(r"(?i)[/:.](?:_?(?:m?search|rerank|scroll|retrieve|lookup)|_count|_mget)/?$")
_QUERY_PATH = lazy(r"(?i)[/:.]_?(?:query|graphql(?:\.json)?)/?$")
_READ_NAME = lazy(r"(?i:(?:batch)?(?:get|list|describe|search|read|query|scan))(?![a-z])")
# SQL, Cypher, SPARQL and GraphQL. A verb alone is no statement, since a question may hold one.
_WRITING_STATEMENT = lazy(
    r"(?i)\b(?:mutation\b[\w\s]{0,80}[({@]|persistedQuery|(?:insert|upsert|replace|merge)"
    r"\s+(?:or\s+\w+\s+|ignore\s+)?(?:into|data|overwrite)\b|update\s+(?:\S+\s+){1,3}set\b"
    r"|(?:delete|copy\s+\S+)\s+(?:from|data|where)\b|detach\s+delete|(?:create|merge)\s*\("
    r"|(?:create|drop|alter|truncate)\s+(?:\w+\s+){0,3}(?:table|index|view|database|schema|user)\b"
    r"|(?:call|exec(?:ute)?)\s+[\w.]+\s*[(@;]|set\s+\w+\.\w+\s*=|\)\s*delete\s)"
    r"|(?-i:\b(?:INSERT|UPSERT|UPDATE|DELETE|MERGE|CREATE|DROP|ALTER|TRUNCATE|CALL|EXEC)\b)"
)
_ESCAPED_SPACE = lazy(r"\\[nrt]")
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
    path = target.partition("?")[0]
    if not _is_write(method, path, headers, body or b""):
        return Risk.NONE
    if method in ("PUT", "DELETE"):
        return Risk.REPEATABLE
    text = body.decode("latin-1") if body is not None and len(body) <= LONGEST_BODY else None
    if method == "POST" and _seems_to_read(target, headers, text):
        return Risk.REPEATABLE
    if any(key in part for key in keys for part in (target, text or "", *headers.values())):
        return Risk.RESENDABLE
    own_key = next((headers[name] for name in headers if "idempoten" in name.lower()), None)
    made_by_sdk = any(map(_SDK_KEY.match, (own_key or "", headers.get("user-agent", ""))))
    return Risk.KEYED if own_key and not made_by_sdk else Risk.WRITE


def names_a_read(name: str) -> bool:
    """Return whether the name of an MCP tool or a remote method says that it only reads."""
    return bool(_READ_NAME.match(name))


def _seems_to_read(target: str, headers: Mapping[str, str], body: str | None) -> bool:
    path = target.partition("?")[0]
    by_client = _MODEL_CLIENT.match(headers.get("user-agent", "")) and "/threads/" not in path
    names_a_model = _LIKELY_MODEL_PATH.search(path) and '"model"' in (body or "")
    if names_a_model or (by_client and _INFERENCE.search(path)):
        return True
    if _SIDE_TRAFFIC.search(path) or _SEARCH_PATH.search(path):
        return True
    if operation := headers.get("x-amz-target"):
        return bool(_READ_NAME.match(operation.rpartition(".")[2]))
    if body is None:
        return False
    if '"tools/call"' in body and isinstance(call := payloads.parse(body), dict):
        params = call.get("params")
        return isinstance(params, dict) and bool(_READ_NAME.match(str(params.get("name"))))
    if not _QUERY_PATH.search(path) or "content-encoding" in headers:
        return False
    return not _WRITING_STATEMENT.search(_ESCAPED_SPACE.sub(" ", unquote_plus(f"{target} {body}")))


def _is_write(method: str, path: str, headers: Mapping[str, str], body: bytes) -> bool:
    """Return False only if the request surely changes nothing."""
    if method in READS:
        return False
    if method == "DELETE":
        return "mcp-session-id" not in headers
    harmless = (
        _MODEL_PATH.search(path)
        or (_LIKELY_MODEL_PATH.search(path) and _MODEL_CLIENT.match(headers.get("user-agent", "")))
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
