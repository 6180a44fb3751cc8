"""Follow an attempt's work into tasks, threads, pools and greenlets.

Only an asyncio task inherits the caller's context. The others are given just the variables that
observers need to report an effect, so that the code in them runs as it would with no engine.
"""

from contextvars import Context, ContextVar, copy_context
from types import MethodType
from typing import Any

from recovery_engine.core.call import LONGEST_CHAIN, handed_over_by, running
from recovery_engine.core.effects import hidden, watching
from recovery_engine.core.leftovers import note_started
from recovery_engine.core.signals import is_a
from recovery_engine.observe.processes import work_elsewhere
from recovery_engine.observe.wrapping import Method, Wrappers, around

witnesses: list[ContextVar[Any]] = [hidden]
"""The context variables that are copied into such work."""

# These threads go on to serve others, so each piece of their work is followed instead.
_SERVERS = ("concurrent.futures.thread", "aiosqlite.core")


def followed(fn: Method) -> Method | None:
    """Wrap `fn` so that its effects count for the running calls. Return None if none runs."""
    call = running.get()
    callers = (*handed_over_by.get(), call) if call else handed_over_by.get()
    if not callers:
        return None
    if len(callers) > LONGEST_CHAIN:
        callers = tuple(each for each in callers if not each.is_over)
    given = {handed_over_by: callers} | {each: each.get() for each in witnesses}

    def work(*args: Any, **kwargs: Any) -> Any:
        tokens = [variable.set(value) for variable, value in given.items()]
        try:
            return fn(*args, **kwargs)
        finally:
            for token in tokens:
                token.var.reset(token)

    return work


def _submit(original: Method) -> Method:
    to_an_interpreter = around(work_elsewhere)(original)

    def submit(self: Any, fn: Any, /, *args: Any, **kwargs: Any) -> Any:
        if (work := followed(fn)) is None:
            return original(self, fn, *args, **kwargs)
        if is_a(self, "InterpreterPoolExecutor"):  # It could not send our function.
            return to_an_interpreter(self, fn, *args, **kwargs)
        note_started(watching(), future := original(self, work, *args, **kwargs))
        return future

    return submit


def _start(original: Method) -> Method:
    def start(self: Any, *args: Any, **kwargs: Any) -> Any:
        target = getattr(self, "_target", None) or self
        if getattr(target, "__module__", None) not in _SERVERS and (work := followed(self.run)):
            own = vars(self).get("run")

            def run(thread: Any) -> None:
                vars(thread).pop("run", None)  # Or the thread would hold itself.
                if own is not None:
                    thread.run = own
                work()

            # A bound method, since Sentry takes the function out and calls it with the thread.
            self.run = MethodType(run, self)
            if not self.daemon:
                note_started(watching(), self)
        return original(self, *args, **kwargs)

    return start


def _create_task(original: Method) -> Method:
    def create_task(*args: Any, **kwargs: Any) -> Any:
        task = original(*args, **kwargs)
        if running.get() is not None:
            note_started(watching(), task)
        return task

    return create_task


def follow_greenlet(greenlet: Any) -> None:
    """Give a greenlet of gevent's, which is about to start, the same variables."""
    if (work := followed(copy_context)) is not None and greenlet.gr_context is None:
        greenlet.gr_context = Context().run(work)


WRAPPERS: Wrappers = {
    "threading": {"Thread.start": _start},
    "concurrent.futures.thread": {"ThreadPoolExecutor.submit": _submit},
    "asyncio.base_events": {"BaseEventLoop.create_task": _create_task},
    "uvloop": {"Loop.create_task": _create_task},
}
