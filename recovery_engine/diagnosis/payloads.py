"""Reads decoded JSON: a provider's error body, problem+json, JSON-RPC, an A2A task, an envelope."""

import json
from collections import deque
from collections.abc import Mapping
from itertools import islice

from recovery_engine.diagnosis import pasted, waits
from recovery_engine.diagnosis.codes import CODES
from recovery_engine.diagnosis.signal import Signal

_MAX_VALUES = 300
_MAX_JSON = 200_000

_CODE_KEYS = frozenset(
    {"code", "errorcode", "type", "errortype", "status", "reason", "error", "codename", "name"}
)
_STATUS_KEYS = frozenset(
    {"status", "statuscode", "httpstatus", "httpstatuscode", "code", "errorcode"}
)
_MESSAGE_KEYS = (
    "message", "errormessage", "errordescription", "detail", "msg", "text", "description",
    "title", "error",
)  # fmt: skip
# These echo what was asked, which says nothing about what went wrong.
_ECHO_KEYS = frozenset(
    {"input", "history", "artifacts", "request", "params", "args", "ctx", "loc", "param"}
    | {"headers", "httpheaders", "failedgeneration", "stack", "messagetype", "role", "kind"}
)
_WAIT_UNITS = {
    "retryafter": 1.0,
    "retryafterseconds": 1.0,
    "retrydelay": 1.0,
    "estimatedtime": 1.0,
    "retryafterms": 0.001,
}
_TASK_STATES = frozenset({"rejected", "canceled", "auth-required", "input-required"})


def parse(text: str) -> object:
    """Return what `text` holds if all of it is a JSON object, array or string, else None."""
    if len(text) > _MAX_JSON or not text.lstrip().startswith(("{", "[", '"')):
        return None
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None


def read(data: object, signal: Signal) -> None:
    """Add the codes, status, wait and words in `data` to `signal`. Outer fields win."""
    texts: dict[str, str] = {}
    relays = False
    queue: deque[tuple[str, object]] = deque([("message", data)])
    for _ in range(_MAX_VALUES):
        if not queue:
            break
        key, value = queue.popleft()
        if key in _ECHO_KEYS:
            continue
        relays = relays or key == "raw"
        if isinstance(value, bytes | bytearray):
            value = pasted.decode(value)
        if isinstance(value, str):
            value = parse(value) or value
        if key in _WAIT_UNITS:
            if signal.retry_after is None:
                signal.retry_after = waits.from_field(value, _WAIT_UNITS[key])
        elif isinstance(value, Mapping):
            signal.envelope_code = signal.envelope_code or _envelope_code(value)
            queue.extend((_plain_key(k), v) for k, v in islice(value.items(), _MAX_VALUES))
        elif isinstance(value, list | tuple):
            queue.extend((key, item) for item in value[:20])
        elif isinstance(value, str | int):
            _read_field(key, value, signal)
            if isinstance(value, str) and sum(map(len, texts)) < pasted.LIMIT:
                texts.setdefault(pasted.clean(value), key)
    stated = signal.stated or _message(texts, relays=relays)
    signal.stated = stated or ("" if signal.message else _listing(texts))
    signal.add_words("\n".join(texts))


def read_number(number: int, signal: Signal) -> None:
    """Take `number` as an HTTP status or a JSON-RPC code, if it can be one."""
    if 300 <= number <= 599:
        signal.status = signal.status or int(number)
    elif -32768 <= number <= -32000:
        signal.codes.append(f"jsonrpc:{number}")


def _message(texts: dict[str, str], *, relays: bool) -> str | None:
    """Return the outermost message and, if it `relays` a provider's in `raw`, that one too."""
    named = (text for wanted in _MESSAGE_KEYS for text, key in texts.items() if key == wanted)
    outer = next(named, None)
    if outer and relays:
        reason = next((text for text, key in texts.items() if key == "raw"), None)
        if reason := next(named, reason):
            return f"{outer}: {reason}"
    return outer or next((text for text in texts if pasted.TRACEBACK in text), None)


def _listing(texts: dict[str, str]) -> str:
    """List each value with its key, which may be all that marks it as a secret."""
    return ", ".join(f"{key}={text!r}" for text, key in texts.items())


def _read_field(key: str, value: str | int, signal: Signal) -> None:
    if isinstance(value, int):
        if key in _STATUS_KEYS:
            read_number(value, signal)
    elif key in _STATUS_KEYS and len(value) == 3 and value.isdecimal():
        read_number(int(value), signal)
    elif key == "state" and value in _TASK_STATES:
        signal.codes.append(f"TASK_STATE_{value}")
    elif key in _CODE_KEYS and 0 < len(value) < 120 and " " not in value:
        signal.codes.append(value.rpartition("#")[2].rpartition("/")[2])


def _envelope_code(data: Mapping[object, object]) -> str | None:
    payload = data.get("payload")
    error = payload.get("error") if isinstance(payload, Mapping) else None
    code = error.get("code") if isinstance(error, Mapping) else None
    return code if isinstance(code, str) and code in CODES and code != "UNKNOWN" else None


def _plain_key(key: object) -> str:
    return key[:60].lower().replace("_", "").replace("-", "") if isinstance(key, str) else ""
