"""Follow an attempt's work into plain threads and pools.

These get no copy of the caller's context. They are given only what tells the attempt that it has
acted, so that the code in them runs as it would with no engine.
"""

from contextvars import ContextVar
from types import MethodType
from typing import Any

from recovery_engine.core.call import handed_over_by, running
from recovery_engine.core.effects import hidden
from recovery_engine.observe.http import Method, Wrap

witnesses: list[ContextVar[Any]] = [hidden]
"""The variables that such work is given."""


def _submit(original: Method) -> Method:
    def submit(self: Any, fn: Any, /, *args: Any, **kwargs: Any) -> Any:
        return original(self, _followed(fn) or fn, *args, **kwargs)

    return submit


def _start(original: Method) -> Method:
    def start(self: Any, *args: Any, **kwargs: Any) -> Any:
        # A pool's thread goes on to serve others, so `submit` follows each piece of work instead.
        target = getattr(self, "_target", None)
        in_a_pool = getattr(target, "__module__", None) == "concurrent.futures.thread"
        if not in_a_pool and (followed := _followed(self.run)):
            own = vars(self).get("run")

            def run(thread: Any) -> None:
                vars(thread).pop("run", None)  # Or the thread would hold itself.
                if own is not None:
                    thread.run = own
                followed()

            # A bound method, since Sentry takes the function out and calls it with the thread.
            self.run = MethodType(run, self)
        return original(self, *args, **kwargs)

    return start


def _followed(fn: Method) -> Method | None:
    """Return `fn` as the work of the calls that are running, or None if none is."""
    call = running.get()
    callers = (*handed_over_by.get(), call) if call else handed_over_by.get()
    if not callers:
        return None
    given = {handed_over_by: callers} | {each: each.get() for each in witnesses}

    def followed(*args: Any, **kwargs: Any) -> Any:
        tokens = [variable.set(value) for variable, value in given.items()]
        try:
            return fn(*args, **kwargs)
        finally:
            for token in tokens:
                token.var.reset(token)

    return followed


WRAPPERS: dict[str, dict[str, Wrap]] = {
    "threading": {"Thread.start": _start},
    "concurrent.futures.thread": {"ThreadPoolExecutor.submit": _submit},
}
