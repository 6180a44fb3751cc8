"""Read a JSON-RPC request, and refuse a bad one without repeating any of it."""

import json
import math
import re
from typing import Any

from a2a.types import ListTasksRequest, Role, SendMessageRequest, TaskState
from a2a.utils.errors import (
    ExtendedAgentCardNotConfiguredError,
    InvalidParamsError,
    InvalidRequestError,
    JSONParseError,
    MethodNotFoundError,
    PushNotificationNotSupportedError,
    UnsupportedOperationError,
    VersionNotSupportedError,
)
from a2a.utils.task import validate_history_length

from recovery_engine.a2a.versions import OLD, VERSIONS, Operation, Version, version_named

MAX_BYTES = 1024 * 1024
MAX_DEPTH = 32
_MAX_ID = 256
_BASE64 = re.compile(r"[\w+/\s-]*+[=\s]*", re.ASCII)

TOO_LARGE = f"The request is larger than the limit of {MAX_BYTES} bytes"
_TOO_DEEP = f"The request is nested deeper than the limit of {MAX_DEPTH} levels"


def decode(request: object) -> dict[str, Any]:
    """Read a request, given as bytes, text or data, as a JSON object within the limits."""
    try:
        if not isinstance(request, bytes | bytearray | str):
            request = json.dumps(request, ensure_ascii=False, separators=(",", ":"))
        body = request.encode() if isinstance(request, str) else request
        if len(body) > MAX_BYTES:
            raise InvalidRequestError(TOO_LARGE)
        data = json.loads(body, parse_constant=_finite, parse_float=_finite)
    except RecursionError:
        raise InvalidRequestError(_TOO_DEEP) from None
    except (TypeError, ValueError):
        raise JSONParseError from None
    if not isinstance(data, dict):
        raise InvalidRequestError("A request is one JSON object. Batches are not supported")
    if type(data.get("id")) not in (str, int, type(None)):
        raise InvalidRequestError("An id is a string, an integer or null")
    return data


def route(request: dict[str, Any], asked_version: str) -> tuple[Version, Operation]:
    """Return the request's version and operation. The versions share no method name."""
    if _is_too_deep(request):
        raise InvalidRequestError(_TOO_DEEP)
    method = request.get("method")
    if request.get("jsonrpc") != "2.0" or not method or not isinstance(method, str):
        raise InvalidRequestError('A request needs "jsonrpc": "2.0" and a method')
    version = next((version for version in VERSIONS if method in version.methods), None)
    if version is None:
        raise MethodNotFoundError
    if asked_version.strip() and version_named(asked_version) is not version:
        raise VersionNotSupportedError(f"This method is served in A2A version {version.number}")
    operation = version.methods[method]
    if operation == "push":
        raise PushNotificationNotSupportedError
    if operation == "card":
        kind = ExtendedAgentCardNotConfiguredError if version is OLD else UnsupportedOperationError
        raise kind("This agent has no extended card")
    return version, operation


def read_params(version: Version, operation: Operation, params: object) -> Any:
    try:
        if not isinstance(params, dict):
            raise TypeError
        read = version.read_params(operation, params)
    except Exception:  # Parsers quote what they refuse.
        raise InvalidParamsError(f"The params do not fit {version.method(operation)}") from None
    if isinstance(read, SendMessageRequest):
        _check_message(read)
        _check_bytes(params["message"]["parts"])
    elif isinstance(read, ListTasksRequest):
        # The parser drops a name that it does not know, which would list every task.
        if params.get("status") not in (None, *TaskState.keys(), *TaskState.values()):
            raise InvalidParamsError("The status is not a state, such as TASK_STATE_WORKING")
    elif not read.id:
        raise InvalidParamsError("The params need the task's id")
    if operation in ("get", "list"):
        validate_history_length(read)
    return read


def _check_message(request: SendMessageRequest) -> None:
    message = request.message
    has_a_role = message.role in (Role.ROLE_USER, Role.ROLE_AGENT)
    if not (message.message_id and message.parts and has_a_role):
        raise InvalidParamsError("A message needs a messageId, a role and a part")
    for id in (message.message_id, message.context_id):
        if len(id) > _MAX_ID or not id.isprintable():
            raise InvalidParamsError(f"An id is at most {_MAX_ID} printable characters")
    if not all(part.WhichOneof("content") for part in message.parts):
        raise InvalidParamsError("A part needs text, data or a file")
    validate_history_length(request.configuration)
    if request.configuration.HasField("task_push_notification_config"):
        raise PushNotificationNotSupportedError


def _check_bytes(parts: list[dict[str, Any]]) -> None:
    """Refuse a file that is not base64, which the SDK's parsers would silently damage."""
    for part in parts:
        file = part.get("file")
        encoded = file.get("bytes") if isinstance(file, dict) else part.get("raw")
        if isinstance(encoded, str) and not _BASE64.fullmatch(encoded):
            raise InvalidParamsError("A file's bytes must be base64")


def _is_too_deep(data: Any) -> bool:
    level = [data]
    for _ in range(MAX_DEPTH):
        items = (i for held in level for i in (held.values() if isinstance(held, dict) else held))
        level = [item for item in items if isinstance(item, dict | list)]
    return bool(level)


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError("Protobuf could not write this number back")
    return number
