"""Observe the calls of gRPC and of Connect. A method is a write unless it is known to read."""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from recovery_engine.core.modes import complete
from recovery_engine.diagnosis.writes import Risk, names_a_read
from recovery_engine.observe.reporting import proves_a_refusal, remote_call, report
from recovery_engine.observe.wrapping import Observing, Wrappers, around

_RISK_BY_LEVEL = {"NO_SIDE_EFFECTS": Risk.NONE, "IDEMPOTENT": Risk.REPEATABLE}
_TELEMETRY = ("opentelemetry.", "grpc.health.", "grpc.reflection.")


def _risk(service: str, method: str, level: str | None) -> Risk:
    """`level` is the `idempotency_level` in the method's definition."""
    if level in _RISK_BY_LEVEL:
        return _RISK_BY_LEVEL[level]
    return Risk.NONE if service.startswith(_TELEMETRY) or names_a_read(method) else Risk.WRITE


def _describe(path: str | bytes) -> tuple[str, Risk]:
    path = (path.decode() if isinstance(path, bytes) else path).lstrip("/")
    service, _, method = path.rpartition("/")
    level = None
    if pools := sys.modules.get("google.protobuf.descriptor_pool"):
        with suppress(KeyError):
            options = pools.Default().FindMethodByName(f"{service}.{method}").GetOptions()
            level = options.IdempotencyLevel.Name(options.idempotency_level)
    return f"gRPC {path}", _risk(service, method, level)


def _blocking(stub: Any, *args: Any, **kwargs: Any) -> Observing:
    return remote_call(*_describe(stub._method))


def _started(
    stub: Any, error_of: Callable[[Any], BaseException | None] = lambda call: call.exception()
) -> Observing:
    """Observe a call that goes on after it is started, and whose end is looked at later."""
    made = report(*_describe(stub._method))
    call, error = yield
    if error is not None:
        return made.failed(refused=True)

    def look() -> bool:
        if not call.done():
            return False
        if call.cancelled():
            made.failed(refused=False)
        elif (failure := error_of(call)) is not None:
            made.failed(refused=proves_a_refusal(failure))
        else:
            made.done()
        return True

    return made.review(look)


def _async_error(call: Any) -> BaseException | None:
    """Return the error of a call that is done, so that nothing here has to wait."""
    if (code := complete(call.code())).name == "OK":
        return None
    details, debug = complete(call.details()), complete(call.debug_error_string())
    error: Exception = sys.modules["grpc.aio"].AioRpcError(code, None, None, details, debug)
    return error


def _connect(client: Any, *, method: Any, **kwargs: Any) -> Observing:
    risk = _risk(method.service_name, method.name, method.idempotency_level.name)
    return remote_call(f"Connect {method.service_name}/{method.name}", risk)


_LATER = around(lambda stub, *args, **kwargs: _started(stub))
_ASYNC = around(lambda stub, *args, **kwargs: _started(stub, _async_error))
_ONE_REPLY = ("_UnaryUnaryMultiCallable", "_StreamUnaryMultiCallable")
_STREAMS = ("_UnaryStream", "_SingleThreadedUnaryStream", "_StreamStream")

WRAPPERS: Wrappers = {
    "grpc._channel": {
        **{f"{name}.__call__": around(_blocking) for name in _ONE_REPLY},
        **{f"{name}.with_call": around(_blocking) for name in _ONE_REPLY},
        **{f"{name}.future": _LATER for name in _ONE_REPLY},
        **{f"{name}MultiCallable.__call__": _LATER for name in _STREAMS},
    },
    "grpc.aio._channel": {
        f"{sends}{gets}MultiCallable.__call__": _ASYNC
        for sends in ("Unary", "Stream")
        for gets in ("Unary", "Stream")
    },
    "connectrpc.client": {
        f"{client}.execute_{kind}": around(_connect)
        for client in ("ConnectClient", "ConnectClientSync")
        for kind in ("unary", "client_stream", "server_stream", "bidi_stream")
    },
}
