"""Turns any error into a chain of signals, by duck typing: its library is never imported."""

import errno
import inspect
from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from traceback import walk_stack
from typing import Any

from recovery_engine.diagnosis import pasted, payloads, sending, texts, waits
from recovery_engine.diagnosis.attributes import frames, get, headers
from recovery_engine.diagnosis.failure import Failure
from recovery_engine.diagnosis.signal import Signal

_MAX_EXCEPTIONS = 64
_MAX_LINKS = 12
# The first few exceptions are read in full and the rest in brief, which bounds a wide group.
_READ_IN_FULL = 3
_BRIEF = 400

_STATUS_FIELDS = ("status_code", "status", "http_status", "errcode", "code")
_CODE_FIELDS = ("code", "error_code", "type", "status", "reason")
_BODY_FIELDS = ("body", "json_body", "details", "data", "content", "error", "detail")
_WAIT_FIELDS = ("retry_after", "retry_after_s", "retry_after_seconds")
# Reading `code` on these libraries' errors emits a deprecation warning.
_DEPRECATED_CODE = frozenset({"aiohttp", "websockets"})
# These subclass OSError, but their `errno` belongs to another numbering.
_FOREIGN_ERRNO = frozenset({"SSLError", "gaierror", "herror", "ClientConnectorDNSError"})
_BARE_NAMES = frozenset({"Error", "error", "Empty", "Full"})
_CLOSED_STREAM = frozenset({"ClosedResourceError", "BrokenResourceError"})
_MYSQL = frozenset({"pymysql", "MySQLdb", "mysql", "mariadb", "asyncmy"})


def extract(error: object) -> list[Signal]:
    """Return a signal for `error` and for each of its causes, the outermost first."""
    if isinstance(error, BaseException):
        return _chain(error, {})
    value = error
    if not isinstance(value, str | bytes | bytearray | Mapping | list | tuple | None):
        if get(value, "status_code") is not None:
            signal = Signal(error)
            _read_response(value, signal)
            sending.read_history(get(value, "history"), signal, get(value, "request"))
            signal.stated = texts.essence(signal.stated)
            return [signal]
        value = get(value, "content") or pasted.printed(value)
    if isinstance(value, bytes | bytearray):
        value = pasted.decode(value)
    for _ in range(4):
        if isinstance(value, str):
            value = payloads.parse(value.lstrip("\ufeff")) or value
    if isinstance(value, str):
        return texts.read(value, error)
    return _from_data(value, error)


def _from_data(data: object, source: object) -> list[Signal]:
    signal = Signal(source)
    payloads.read(data, signal)
    signal.body = pasted.unescape(signal.body)
    if pasted.TRACEBACK in signal.stated and not (signal.status or signal.envelope_code):
        return texts.read(signal.stated, source)
    said = texts.read(signal.stated, source)[0]
    signal.types, signal.stated, signal.body = said.types, said.message, texts.essence(signal.body)
    texts.read_numbers(signal)
    return [signal]


def _chain(error: BaseException, seen: dict[int, BaseException]) -> list[Signal]:
    chain: list[Signal] = []
    read: list[tuple[BaseException, Signal]] = []
    link: BaseException | None = error
    incidental = False
    while link is not None and id(link) not in seen:
        if len(chain) >= _MAX_LINKS or len(seen) >= _MAX_EXCEPTIONS:
            return [*chain, Signal(link, cut_short=True)] if chain else []
        predates = incidental and _predates(link, seen.values())
        seen[id(link)] = link
        limit = pasted.LIMIT if len(seen) <= _READ_IN_FULL else _BRIEF
        signal = _read_exception(link, limit)
        signal.incidental, signal.predates = incidental, predates
        chain.append(signal)
        read.append((link, signal))
        if isinstance(link, BaseExceptionGroup):
            # A task group cancels the siblings of the task that failed.
            failed = [member for member in link.exceptions if isinstance(member, Exception)]
            chains = (_chain(member, seen) for member in failed[:_MAX_EXCEPTIONS])
            signal.members = [member for member in chains if member]
            signal.cut_short = any(id(member) not in seen for member in failed)
        if output := _process_output(link, signal):
            chain += texts.read(output, link)
        cause = _cause(link)
        link, incidental = (link.__context__, True) if cause is None else (cause, False)
    for link, signal in read:
        context = link.__context__
        if (
            context is not None
            and id(context) not in seen
            and not _predates(context, seen.values())
        ):
            signal.handled = _chain(context, seen) or [Signal(context, cut_short=True)]
    return chain


def _predates(handled: BaseException, later: Iterable[BaseException]) -> bool:
    """Return whether one of our callers was handling `handled` before the later errors."""
    handler = next(frames(handled), None)
    if handler is None or any(handler in frames(error) for error in later):
        return False
    return any(frame is handler for frame, _ in walk_stack(inspect.currentframe()))


def _cause(error: BaseException) -> BaseException | None:
    """Return the wrapped error: SQLAlchemy's `orig`, urllib's `reason`, tenacity's last."""
    # anyio times out by cancelling, and does not name the cancellation as the cause.
    cancelled = type(error.__context__).__name__ == "CancelledError"
    candidates = (
        error.__cause__,
        *(get(error, name) for name in ("orig", "reason", "os_error", "inner_exception")),
        get(get(error, "last_attempt"), "_exception"),
        *error.args[:3],
        error.__context__ if cancelled and isinstance(error, TimeoutError) else None,
    )
    return next((found for found in candidates if isinstance(found, BaseException)), None)


def _read_exception(error: BaseException, limit: int) -> Signal:
    classes = type(error).__mro__[:-1]
    signal = Signal(
        error,
        types=tuple(map(_class_name, classes)),
        packages=frozenset(str(kind.__module__).partition(".")[0] for kind in classes),
        message=texts.essence(pasted.unescape(pasted.clean(pasted.printed(error), limit))),
    )
    if isinstance(error, Failure):
        signal.codes += [error.code] if error.code else []
        signal.retry_after = error.retry_after
    else:
        # One odd attribute must not cost us what the others say.
        for read in _READERS:
            try:
                read(error, signal)
            except Exception:
                continue
        signal.stated, signal.body = texts.essence(signal.stated), texts.essence(signal.body)
    signal.fields = replace(signal, message="", body="", stated="", codes=[*signal.codes])
    texts.read_numbers(signal)
    return signal


def _class_name(kind: type) -> str:
    """Return the name of `kind`, with its module where the name alone says nothing."""
    name = kind.__name__
    return f"{kind.__module__}.{name}" if name in _BARE_NAMES else name


def _read_system(error: BaseException, signal: Signal) -> None:
    if isinstance(error, OSError) and _FOREIGN_ERRNO.isdisjoint(signal.types):
        if winerror := get(error, "winerror"):
            signal.codes.append(f"winerror:{winerror}")
        if isinstance(error.errno, int) and error.errno in errno.errorcode:
            signal.codes.append(f"errno:{errno.errorcode[error.errno]}")
        if isinstance(error.filename, str | PathLike) and "://" not in str(error.filename):
            signal.subject = str(error.filename)
    elif isinstance(error, ImportError):
        signal.subject = error.name
    elif "SubprocessError" in signal.types and (command := get(error, "cmd")):
        # The arguments say nothing about the fault, and often hold secrets.
        words = command.split() if isinstance(command, str) else map(str, command)
        signal.subject = next(word for word in words if "=" not in word)
        program = signal.subject.replace("\\", "/").rpartition("/")[2]
        if program == "curl":
            signal.codes.append(f"curl:{get(error, 'returncode')}")
        signal.message = signal.message.replace(
            pasted.unescape(pasted.clean(str(command))), program, 1
        )


def _read_reply(error: BaseException, signal: Signal) -> None:
    """Read the numbered reply of a mail or FTP server."""
    if "ftplib" in signal.packages:
        signal.codes.append(f"ftp:{signal.message[:3]}")
    elif "SMTPRecipientsRefused" in signal.types:
        refused = vars(error)["recipients"]
        each = (
            (r[0] for r in refused.values())
            if isinstance(refused, dict)
            else (r.code for r in refused)
        )
        signal.codes.append(f"smtp:{max(each)}")
    elif "aiosmtplib" in signal.packages and isinstance(smtp_code := get(error, "code"), int):
        signal.codes.append(f"smtp:{smtp_code}")
        signal.message = f"SMTP{smtp_code} {pasted.clean(str(get(error, 'message')))}"
    elif isinstance(smtp_code := get(error, "smtp_code"), int):
        signal.codes.append(f"smtp:{smtp_code}")
        signal.message = f"SMTP{smtp_code} {pasted.clean(pasted.printed(get(error, 'smtp_error')))}"


def _read_database(error: BaseException, signal: Signal) -> None:
    first = error.args[0] if error.args else None
    state = get(error, "sqlstate") or get(error, "pgcode")
    if not _MYSQL.isdisjoint(signal.packages):
        signal.codes.append(f"mysql:{get(error, 'errno') or first}")
    if state or "pyodbc" in signal.packages:
        signal.codes.append(f"sqlstate:{state or first}")
    elif "OperationalError" in signal.types and signal.packages & {"psycopg", "psycopg2"}:
        # The server gives a SQLSTATE with every error, so this one never got an answer.
        signal.codes.append("sqlstate:08000")
    if name := get(error, "sqlite_errorname"):
        signal.codes.append(f"sqlite:{name.split('_')[1]}")
    if "pymongo" in signal.packages:
        signal.codes += [f"mongo:{get(error, 'code')}", *(get(error, "_error_labels") or ())]


def _read_grpc(error: Any, signal: Signal) -> None:
    if get(get(error, "grpc_status_code"), "name") == "UNAVAILABLE":
        # google-api-core shows it as a 503.
        signal.codes.append("UNAVAILABLE")
    if "connectrpc" in signal.packages:
        signal.codes.append(error.code.name)
    if "RpcError" in signal.types:
        name = error.code().name
        signal.codes.append(name)
        signal.message = f"{name}: {pasted.clean(error.details() or '')}"
        signal.headers = headers(dict(tuple(pair) for pair in error.trailing_metadata() or ()))


def _read_mcp(error: BaseException, signal: Signal) -> None:
    """Read mcp 2's classes for a closed session, whose names mean other things elsewhere."""
    if "mcp" in signal.packages:
        if "SessionNotFoundError" in signal.types:
            signal.codes.append("mcp:unknown-session")
        # It has the same class for one broken reply, after which the session still works.
        elif signal.message == "Connection closed":
            signal.codes.append("mcp:closed")


def _read_service(error: BaseException, signal: Signal) -> None:
    if signal.packages == {"builtins"} and not vars(error):
        if error.args and isinstance(error.args[0], Mapping):
            payloads.read(error.args[0], signal)
        return
    _read_response(error, signal)
    for name in ("response", "resp", "meta"):
        response = get(error, name)
        if isinstance(response, Mapping):
            payloads.read(response, signal)
            metadata = response.get("ResponseMetadata") or {}
            signal.headers = signal.headers or headers(metadata.get("HTTPHeaders"))
        elif response is not None:
            _read_response(response, signal)
    for name in _WAIT_FIELDS:
        if signal.retry_after is None:
            signal.retry_after = waits.from_field(get(error, name))
    # MCP and Azure hold the code in an object of its own.
    if (detail := get(error, "error")) is not None:
        fields = {name: get(detail, name) for name in ("code", "message", "data")}
        payloads.read(fields, signal)


def _read_response(holder: object, signal: Signal) -> None:
    skipped = "code" if signal.packages & (_DEPRECATED_CODE | {"pymongo"}) else None
    for name in _STATUS_FIELDS:
        if name != skipped and isinstance(value := get(holder, name), int):
            payloads.read_number(value, signal)
    for name in _CODE_FIELDS:
        if name != skipped and isinstance(value := get(holder, name), str) and " " not in value:
            signal.codes.append(value[:120])
    signal.headers = signal.headers or headers(get(holder, "headers"))
    signal.request = signal.request or sending.request_of(
        get(holder, "request") or get(holder, "request_info")
    )
    # `content` and `text` of a streamed response would read from the network; `_content` is
    # what httpx and requests have already received.
    for name in _BODY_FIELDS if holder is signal.source and signal.types else ("_content",):
        body = get(holder, name)
        if body and isinstance(body, str | bytes | Mapping | list) and not signal.stated:
            payloads.read(body, signal)


def _read_frames(error: BaseException, signal: Signal) -> None:
    """Read what only the traceback knows."""
    for frame in frames(error):
        module = frame.f_globals.get("__name__")
        if isinstance(error, KeyError):
            signal.from_environ = module == "os"
        if module == "mcp.shared.session" and signal.types[0] in _CLOSED_STREAM:
            signal.codes.append("mcp:closed")
        spawning = frame.f_code.co_name == "_execute_child" and isinstance(error, FileNotFoundError)
        if spawning and signal.subject != str(frame.f_locals.get("cwd")):
            signal.codes = ["MISSING_COMMAND"]


def _read_dropped_response(error: BaseException, signal: Signal) -> None:
    """Find the response that an SDK had in hand when it raised an error that leaves it out."""
    if signal.headers or error.__context__ or signal.packages == {"builtins"}:
        return
    for frame in list(frames(error))[-2:]:
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        # In the user's own code, a variable of this name may hold an earlier call's answer.
        if package in signal.packages and "-packages" in frame.f_code.co_filename:
            for response in map(frame.f_locals.get, ("response", "resp", "res", "r")):
                status = get(response, "status_code") or get(response, "status")
                if isinstance(status, int) and status >= 400:
                    signal.codes += [] if signal.status else [f"http:{status}"]
                    signal.headers = headers(get(response, "headers"))


_READERS = (
    _read_system, _read_reply, _read_database, _read_grpc, _read_mcp, _read_service,
    _read_frames, _read_dropped_response, sending.read,
)  # fmt: skip


def _process_output(error: BaseException, signal: Signal) -> str:
    if signal.packages == {"builtins"}:
        return ""
    output = get(error, "stderr") or ("CalledProcessError" in signal.types and get(error, "output"))
    return pasted.printed(output) if isinstance(output, str | bytes) else ""
