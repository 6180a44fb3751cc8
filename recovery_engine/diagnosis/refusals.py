"""Tells whether one call's error proves that the call did nothing.

Proof is a class, a status or a code that the client got at first hand. Words can only take it away,
since any message may quote another call's fault. Pasted text is the exception: whoever pastes it
says that it is the call's own output. So is an MCP server's "Unknown tool", which has no code.
"""

from collections.abc import Container, Sequence

from recovery_engine.diagnosis import waits
from recovery_engine.diagnosis.evidence import Evidence, marks
from recovery_engine.diagnosis.patterns import lazy
from recovery_engine.diagnosis.rules.weight import Weight
from recovery_engine.diagnosis.signal import Signal

RPC_REFUSALS = (-32700, -32600, -32601, -32602)
"""What JSON-RPC says before it runs a method. Any other error may come from the method itself."""

UNANSWERED = frozenset({"TIMEOUT", "CONNECTION_FAILED", "INCOMPLETE_RESPONSE", "TLS_FAILED"})

_UNREACHED = frozenset({"CONNECTION_REFUSED", "DNS_FAILURE"})
_NEVER_STARTED = _UNREACHED | {"LOCK_CONTENTION", "TRANSACTION_CONFLICT", "RATE_LIMIT_EXCEEDED"}
# What a 4xx or a 503 would say. They count only as a remote side's own code: a local check may
# raise the same fault after the work is done.
_TURNED_AWAY = frozenset(
    {"AUTHENTICATION_FAILED", "AGENT_NOT_REGISTERED", "SESSION_EXPIRED", "NONCE_REUSED"}
    | {"SIGNATURE_INVALID", "INVALID_MESSAGE", "VALIDATION_FAILED", "METHOD_NOT_ALLOWED"}
    | {"PAYLOAD_TOO_LARGE", "FORBIDDEN", "NOT_FOUND", "QUOTA_EXHAUSTED", "AGENT_OVERLOADED"}
    | {"SERVICE_UNAVAILABLE", "CONFLICT"}
)
_CONNECTING = frozenset(
    {"ConnectTimeout", "ConnectTimeoutError", "ConnectionTimeoutError"}
    | {"PoolTimeout", "NewConnectionError", "ClientConnectorError", "EndpointConnectionError"}
    | {"SSLCertVerificationError", "EmptyPoolError", "ServerSelectionTimeoutError"}
)
# Other packages have a ConnectError too, and connectrpc raises its own for every failure.
_HTTPX = frozenset({"httpx", "httpx2", "httpcore", "httpcore2"})
# The fields of these describe whatever failed in another program, perhaps after its work.
_RELAYS = frozenset({"McpError", "MCPError", "A2AError", "SubprocessError"})
_PASTED_CONNECTING = lazy(
    r"(?i)connect(?:ion)? timeout expired|connect ?timeout(?![=\w])|certificate.verify|dial tcp"
    r"|(?:tls|ssl\w*)[ _]handshake|handshake operation timed out|wrong.version.number"
    r"|failed to establish a new connection"
)
# gRPC says UNAVAILABLE also when a connection drops in mid-call. SQLite says BUSY also at commit,
# and then keeps the transaction open.
_MAY_COME_LATE = frozenset(
    {"UNAVAILABLE", "sqlite:BUSY", "sqlite:LOCKED", "UnknownTransactionCommitResult"}
)
# gRPC and Connect give a refusal's code also to a reply that they cannot take.
_CAME_LATE = lazy(
    r"StatusCode\.UNAVAILABLE|code = Unavailable|\b14 UNAVAILABLE|Bandwidth exhausted"
    r"|message (?:\w+ ){0,2}larger than|metadata size exceeds|unary response has"
    r"|(?:unmarshal message|decompress|unknown compression):"
    r"|upstream connect error|reset before headers|first byte timeout|[Bb]ackend fetch failed"
)
_NO_SUCH_TOOL = lazy(r"(?:MCP error -32602: )?(?:Unknown tool: \S+|Tool \S+ not found)")
_KEY_WAS_USED = lazy(r"idempotency_error|Idempoten(?:t|cy)ParameterMismatch\w*")
_STILL_RUNNING = lazy(
    r"(?i)idempoten|in.?progress|in.?flight|being.processed|request.?not.?complete"
    r"|(?:still|already|currently).(?:running|processing|executing|pending|being)"
)
# A proxy or a framework fills these in, or they leave open how far the work got.
_SAYS_NOTHING = lazy(
    r"(?i)^(?:error|fail\w*|unknown|unavailable|api_?error|\d+)$|:"
    r"|time.?out|upstream|gateway|backend|internal|fatal"
)
_REFUSAL_HEADERS = ("retry-after", "retry-after-ms", "x-amzn-errortype", "x-ms-error-code")


def status_refuses(status: int, header_names: Container[str]) -> bool:
    """Return whether a status and its headers show a refusal, with no need to read the body."""
    if status == 503:
        # A proxy sends a bare one also after the service has got the request.
        return any(name in header_names for name in _REFUSAL_HEADERS)
    # 408 and 499 may come after the work began, and 409 while it is going on.
    return 400 <= status < 499 and status not in (408, 409)


def is_refusal(call: Sequence[Signal], evidence: Evidence) -> bool:
    """Return whether the links in `call`, which describe one call, prove that it did nothing."""
    if any(map(_may_come_late, call)):
        return False
    if answered := next((signal for signal in call if _status(signal)), None):
        return _answer_refuses(answered, call)
    if any(map(never_left, call)) or _names_no_tool(call[0]):
        return True
    if not isinstance(call[0].source, BaseException) and _pasted_never_left(call, evidence):
        return True
    return any(map(_code_refuses, call)) and not any(map(says_still_running, call))


def is_conclusive(signal: Signal) -> bool:
    """Return whether `signal` is a call's outcome, so that its cause is some earlier error."""
    wraps_its_transport = "connectrpc" in signal.packages and signal.connecting
    return _status(signal) is not None or (_code_refuses(signal) and not wraps_its_transport)


def never_left(signal: Signal) -> bool:
    """Return whether the client says that it had no connection yet."""
    own = _first_hand(signal)
    pool = "sqlalchemy" in own.packages and "TimeoutError" in own.types
    printed = isinstance(own.source, str) and "connectrpc" not in own.source
    by_httpx = "ConnectError" in own.types and (printed or not _HTTPX.isdisjoint(own.packages))
    return own.connecting or pool or by_httpx or not _CONNECTING.isdisjoint(own.types)


def key_was_used(signal: Signal) -> bool:
    """Return whether the service says that it has run an earlier call with this idempotency key."""
    ended = "idempotency_key_in_use" not in signal.codes
    return ended and any(map(_KEY_WAS_USED.fullmatch, signal.codes))


def says_still_running(signal: Signal) -> bool:
    said = " ".join([signal.stated or signal.text, *signal.codes])
    return _STILL_RUNNING.search(said) is not None


def _names_no_tool(signal: Signal) -> bool:
    """Return whether an MCP server's whole answer is that it lacks the tool."""
    answer = signal.source if isinstance(signal.source, str) else signal.message
    by_server = isinstance(signal.source, str) or not signal.packages.isdisjoint({"mcp", "fastmcp"})
    return by_server and _NO_SUCH_TOOL.fullmatch(answer) is not None


def _first_hand(signal: Signal) -> Signal:
    """Return the part of `signal` that can be proof."""
    if not isinstance(signal.source, BaseException):
        return signal
    return signal.fields if signal.fields and _RELAYS.isdisjoint(signal.types) else Signal()


def _status(signal: Signal) -> int | None:
    own = _first_hand(signal)
    seen = (int(code[5:]) for code in own.codes if code.startswith("http:") and code[5:].isdigit())
    return own.status or next(seen, None)


def _may_come_late(signal: Signal) -> bool:
    # These two send a command again out of the watcher's sight. pymongo raises the first error
    # in place of a failure to find a server for the retry.
    retries_unseen = "redis" in signal.packages or (
        "pymongo" in signal.packages and "ConnectionFailure" in signal.types
    )
    return (
        (retries_unseen and not never_left(signal))
        or not (_MAY_COME_LATE.isdisjoint(signal.codes) or never_left(signal))
        or _CAME_LATE.search(signal.text) is not None
    )


def _answer_refuses(answered: Signal, call: Sequence[Signal]) -> bool:
    status = _status(answered) or 0
    if status == 409:
        keyed = any(s.request and s.request.idempotency_key is not None for s in call)
        return not keyed and not says_still_running(answered)
    if status == 501:
        return "UNIMPLEMENTED" in _first_hand(answered).codes
    if status == 503:
        own_code = any(not _SAYS_NOTHING.search(code) for code in _first_hand(answered).codes)
        if own_code or waits.stated_wait([answered], 0, rate_limited=False) is not None:
            return True
    # AWS sends what would be a 409 as a 400.
    running = status == 400 and any("InProgress" in code for code in answered.codes)
    return status_refuses(status, answered.headers) and not running


def _code_refuses(signal: Signal) -> bool:
    own = _first_hand(signal)
    if rpc := next(
        (code for code in (signal.fields or own).codes if code.startswith("jsonrpc:")), None
    ):
        # An MCP 2 server answers -32602 for any pydantic error, also one from inside a handler.
        late = rpc == "jsonrpc:-32602" and "mcp" in f"{signal.types} {signal.message}".lower()
        return not late and rpc in (f"jsonrpc:{number}" for number in RPC_REFUSALS)
    mark = max(marks(own), key=lambda mark: mark.weight, default=None)
    if mark is None:
        return False
    stated = mark.rule.startswith(("envelope:", "code:"))
    return mark.code in _NEVER_STARTED or (mark.code in _TURNED_AWAY and stated)


def _pasted_never_left(call: Sequence[Signal], evidence: Evidence) -> bool:
    if evidence.code in _UNREACHED:
        return evidence.weight >= Weight.PHRASE
    return evidence.code in UNANSWERED and any(_PASTED_CONNECTING.search(s.message) for s in call)
