"""Sync and async, from one body of code.

Recovery logic is written once, as coroutines that wait only through a Mode. Under `Sync` no wait
ever suspends, so `complete` runs such a coroutine to its end with no event loop.
"""

import asyncio
import inspect
import os
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import cache, partial
from typing import Any, ClassVar, Protocol, TypeGuard, TypeVar

from recovery_engine.core.clock import Clock

T = TypeVar("T")

_POLL = 0.005


class Mode(Protocol):
    is_async: ClassVar[bool]

    async def run(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Call a user's function, sync or async."""

    async def hook(self, fn: Callable[..., Any], /, *args: Any) -> Any:
        """Call a user's function that may itself wait for steps, and so must not share a pool."""

    async def block(self, fn: Callable[..., T], /, *args: Any) -> T:
        """Call something of the engine's that may block, such as the ledger. Never user code."""

    async def sleep(self, seconds: float) -> None: ...

    def settle(self, result: object) -> Any:
        """Return a function's result to sync code, after awaiting it if it is a coroutine."""


class Sync:
    is_async: ClassVar[bool] = False

    def __init__(self, clock: Clock) -> None:
        self._clock = clock

    async def run(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        return self.settle(fn(*args, **kwargs))

    async def hook(self, fn: Callable[..., Any], /, *args: Any) -> Any:
        return self.settle(fn(*args))

    async def block(self, fn: Callable[..., T], /, *args: Any) -> T:
        return fn(*args)

    async def sleep(self, seconds: float) -> None:
        if seconds > 0:
            self._clock.sleep(seconds)

    def settle(self, result: object) -> Any:
        if not inspect.iscoroutine(result):
            return result
        # This thread may have a running loop already, as in a notebook.
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(copy_context().run, asyncio.run, result).result()


class Async:
    is_async: ClassVar[bool] = True

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._loop = asyncio.get_running_loop()

    async def run(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        if is_async_callable(fn):
            return await fn(*args, **kwargs)
        result = await asyncio.to_thread(fn, *args, **kwargs)
        return await result if inspect.isawaitable(result) else result

    async def hook(self, fn: Callable[..., Any], /, *args: Any) -> Any:
        if is_async_callable(fn):
            return await fn(*args)
        result = await asyncio.wrap_future(on_own_thread(fn, *args))
        return await result if inspect.isawaitable(result) else result

    async def block(self, fn: Callable[..., T], /, *args: Any) -> T:
        work = partial(copy_context().run, fn, *args)
        return await self._loop.run_in_executor(engine_threads(), work)

    async def sleep(self, seconds: float) -> None:
        if seconds > 0:
            await self._clock.asleep(seconds)

    def settle(self, result: object) -> Any:
        if not inspect.iscoroutine(result):
            return result
        return asyncio.run_coroutine_threadsafe(result, self._loop).result()


def engine_threads() -> ThreadPoolExecutor:
    """Return the engine's pool. The loop's own will not do, since sleeping steps can fill it."""
    return _threads(os.getpid())


@cache
def _threads(process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(32, "recovery")


def on_own_thread(fn: Callable[..., T], /, *args: Any) -> Future[T]:
    """Start `fn` in the caller's context. It waits for no pool, and holds up no exit."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(fn(*args))
        except StopIteration as error:  # An asyncio future cannot carry it, and would never end.
            future.set_exception(RuntimeError(repr(error)))
        except BaseException as error:
            future.set_exception(error)

    future.set_running_or_notify_cancel()
    threading.Thread(None, copy_context().run, "recovery-call", (run,), daemon=True).start()
    return future


def complete(coroutine: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine that waits only through `Sync`."""
    try:
        coroutine.send(None)
    except StopIteration as end:
        return end.value  # type: ignore[no-any-return]
    except RuntimeError as error:
        # Python disguises a step's own StopIteration as it leaves a coroutine.
        if isinstance(error.__cause__, StopIteration) and type(error) is RuntimeError:
            raise error.__cause__ from None
        raise
    coroutine.close()
    raise RuntimeError("A sync call awaited something that needs an event loop.")


async def wait_until(
    mode: Mode, is_over: Callable[[], Awaitable[object] | object], seconds: float
) -> bool:
    """Poll for up to `seconds` of real time, whatever the engine's clock. False if it gives up."""
    give_up, pause = time.monotonic() + seconds, _POLL
    while not (await over if inspect.isawaitable(over := is_over()) else over):
        if time.monotonic() > give_up:
            return False
        if mode.is_async:
            await asyncio.sleep(pause)
        else:
            time.sleep(pause)
        pause = min(pause * 1.2, 10 * _POLL)
    return True


def is_async_callable(fn: object) -> TypeGuard[Callable[..., Awaitable[Any]]]:
    return inspect.iscoroutinefunction(fn) or inspect.iscoroutinefunction(type(fn).__call__)


def home_loop(saver: object) -> asyncio.AbstractEventLoop | None:
    """Return the event loop that an async checkpointer was made on, and must be called on."""
    loop = getattr(saver, "loop", None)
    return loop if isinstance(loop, asyncio.AbstractEventLoop) else None


def runs_here(loop: asyncio.AbstractEventLoop | None) -> bool:
    try:
        return asyncio.get_running_loop() is loop
    except RuntimeError:
        return False
