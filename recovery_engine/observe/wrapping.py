"""Turn an observer into a wrapper that passes a library's call on unchanged.

An observer is a generator function that takes the call's arguments. It yields once, while the call
runs, and is then sent the result and the error. One that returns at once ignores the call.
"""

import inspect
from collections.abc import Callable, Generator
from contextlib import suppress
from typing import Any

from recovery_engine.core.call import handed_over_by, running
from recovery_engine.core.recording import WritesAwaited
from recovery_engine.core.services import log
from recovery_engine.core.signals import NotRun, RunEnds

Method = Callable[..., Any]
Wrap = Callable[[Method], Method]
Wrappers = dict[str, dict[str, Wrap]]
"""For each module, its functions and its classes' methods, each with what wraps it."""
Observing = Generator[None, tuple[Any, BaseException | None]]
Observer = Callable[..., Observing]


def around(observer: Observer) -> Wrap:
    """Return what wraps a function, a coroutine function or a generator in this observer."""

    def wrap(original: Method) -> Method:
        async def awaited(*args: Any, **kwargs: Any) -> Any:
            async with WritesAwaited():
                observation = _Observation(observer, args, kwargs)
            with observation as seen:
                seen.result = await original(*args, **kwargs)
            return seen.result

        def iterated(*args: Any, **kwargs: Any) -> Any:
            with _Observation(observer, args, kwargs) as seen:
                seen.result = yield from original(*args, **kwargs)
            return seen.result

        def called(*args: Any, **kwargs: Any) -> Any:
            with _Observation(observer, args, kwargs) as seen:
                seen.result = original(*args, **kwargs)
            return seen.result

        async def async_wrapper(*args: Any, **kwargs: Any) -> Any:
            is_idle = running.get() is None and not handed_over_by.get()
            return await (original if is_idle else awaited)(*args, **kwargs)

        observed = iterated if inspect.isgeneratorfunction(original) else called

        def wrapper(*args: Any, **kwargs: Any) -> Any:
            if running.get() is None and not handed_over_by.get():
                return original(*args, **kwargs)
            return observed(*args, **kwargs)

        return async_wrapper if inspect.iscoroutinefunction(original) else wrapper

    return wrap


class _Observation:
    """Runs an observer around one call. A fault of the observer's never reaches the program."""

    result: Any = None

    def __init__(self, observer: Observer, args: Any, kwargs: Any) -> None:
        self._observing: Observing | None = None
        try:
            next(observing := observer(*args, **kwargs))
        except StopIteration:
            return
        except (RunEnds, NotRun):
            raise
        except Exception as error:
            log.warning("%s could not watch a call: %s", observer.__module__, type(error).__name__)
        else:
            self._observing = observing

    def __enter__(self) -> "_Observation":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._observing is not None:
            with suppress(Exception):  # The effect then stays unknown, which bars a repeat.
                self._observing.send((self.result, error))
