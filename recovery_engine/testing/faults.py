"""Seeded faults, for a FaultyService or for any callable."""

import random
import threading
from collections import Counter
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, TypeVar

from recovery_engine.core.modes import is_async_callable
from recovery_engine.diagnosis import Failure
from recovery_engine.protocol.policy import is_seconds
from recovery_engine.testing.service import Reply, Request, Scripted

F = TypeVar("F", bound=Callable[..., Any])

_LOST_REPLY, _ERROR_RESULT = "lost_reply", "error_result"
_REPLIES = {
    # The header makes it a refusal, as against a proxy's 503, and adds nothing to the wait.
    "unavailable": Reply(503, {"error": "Service Unavailable"}, {"retry-after": "0"}),
    "rate_limited": Reply(429, {"error": "Too Many Requests"}, {"retry-after": "1"}),
    "unauthorized": Reply(401, {"error": "Unauthorized"}),
    "forbidden": Reply(403, {"error": "Forbidden"}),
    "dropped": Reply(drop=True),
    _LOST_REPLY: Reply(drop=True),
    _ERROR_RESULT: Reply(200, {"error": "429 Too Many Requests"}),
}
_ERRORS: dict[str, Callable[[], Exception]] = {
    "unavailable": lambda: _refusal("503 Service Unavailable", "transient"),
    "rate_limited": lambda: _refusal("429 Too Many Requests", "transient", retry_after=1),
    "unauthorized": lambda: _refusal("401 Unauthorized", "configuration"),
    "forbidden": lambda: _refusal("403 Forbidden", "permanent"),
    "dropped": lambda: ConnectionResetError("Connection reset by peer"),
    _LOST_REPLY: lambda: TimeoutError("The read operation timed out"),
}
_TRANSIENT = ("unavailable", "rate_limited", "dropped", _LOST_REPLY)


class Faults:
    """Makes a share of calls fail. One seed gives the same faults in the same order.

    Args:
        rate: The share of calls that fail, from 0 to 1.
        kinds: Which faults to draw from. `lost_reply` strikes after the call has taken effect;
            `unavailable`, `rate_limited`, `unauthorized`, `forbidden` and `dropped` before.
            `error_result` raises nothing: the call is not made, and its result reports an error.
    """

    def __init__(self, rate: float, *, seed: int = 0, kinds: Iterable[str] = _TRANSIENT) -> None:
        if not (is_seconds(rate) and rate <= 1):
            raise ValueError(f"rate must be a number from 0 to 1, not {rate!r}.")
        self._kinds = [kinds] if isinstance(kinds, str) else sorted(kinds)
        if not self._kinds or not set(self._kinds) <= _REPLIES.keys():
            raise ValueError(f"kinds must be some of {', '.join(_REPLIES)}, not {self._kinds}.")
        self.injected: Counter[str] = Counter()
        """The faults so far, by kind."""
        self._rate, self._dice, self._lock = rate, random.Random(seed), threading.Lock()

    def around(self, turn: Scripted) -> Callable[[Request], Reply]:
        """Return a turn for FaultyService that is `turn`, except when a fault strikes."""

        def faulty(request: Request) -> Reply:
            if (kind := self._draw()) not in (None, _LOST_REPLY):
                return _REPLIES[kind]
            reply = turn if isinstance(turn, Reply) else turn(request)
            return reply if kind is None else _REPLIES[kind]

        return faulty

    def wrap(self, fn: F) -> F:
        """Wrap `fn`, sync or async, so that it raises when a fault strikes. Also a decorator."""
        if not callable(fn):
            raise TypeError(f"Faults can wrap a callable, not {fn!r:.60}.")

        def faulty(*args: Any, **kwargs: Any) -> Any:
            if (kind := self._strike()) == _ERROR_RESULT:
                return dict(_REPLIES[kind].body)
            return _unless_lost(fn(*args, **kwargs), kind)

        async def afaulty(*args: Any, **kwargs: Any) -> Any:
            if (kind := self._strike()) == _ERROR_RESULT:
                return dict(_REPLIES[kind].body)
            return _unless_lost(await fn(*args, **kwargs), kind)

        wrapped: Any = wraps(fn, updated=())(afaulty if is_async_callable(fn) else faulty)
        return wrapped  # type: ignore[no-any-return]

    def _strike(self) -> Any:
        """Raise a fault that comes before the call. Any other is returned."""
        if (kind := self._draw()) not in (None, _LOST_REPLY, _ERROR_RESULT):
            raise _ERRORS[kind]()
        return kind

    def _draw(self) -> Any:
        with self._lock:
            if self._dice.random() >= self._rate:
                return None
            kind = self._dice.choice(self._kinds)
            self.injected[kind] += 1
            return kind


def _unless_lost(result: Any, kind: str | None) -> Any:
    if kind == _LOST_REPLY:
        raise _ERRORS[_LOST_REPLY]()
    return result


def _refusal(message: str, category: str, retry_after: float | None = None) -> Failure:
    return Failure(message, category=category, retry_after=retry_after, effect="none")
