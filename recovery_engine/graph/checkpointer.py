"""A checkpointer that stands in front of the user's, for the runs that need more of it."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver

from recovery_engine.core.modes import Mode, home_loop, runs_here

_WRITES = ("put", "put_writes")
_SEEN_TO = (*_WRITES, "get_tuple", "get_transcript", "get_delta_channel_history")


@dataclass(frozen=True, slots=True, kw_only=True)
class Duties:
    """Lists what a `Delegating` checkpointer does besides passing calls on."""

    on_threads: bool = False
    """Serve the async methods with the sync ones, for a checkpointer that has only those."""
    before_write: Callable[[], None] | None = None
    """Runs before each write. It may block, and it refuses the write by raising."""
    on_fork: type[Exception] | None = None
    """Is raised in place of saving a checkpoint of the outermost graph whose parent is not the
    thread's latest."""
    change_write: Callable[[str, Any], Any] | None = None
    """Returns the value to save for a task's write, given its channel and value."""
    on_failure: Callable[[Exception], None] | None = None
    """Receives the checkpointer's own errors, which inside a node would pass for the node's."""


class Delegating(BaseCheckpointSaver[Any]):
    """Passes every call on to the `inner` checkpointer, and carries out `duties` around it."""

    def __init__(self, inner: Any, duties: Duties) -> None:
        self._inner, self._duties = inner, duties

    @property
    def inner(self) -> Any:
        return self._inner

    def with_allowlist(self, extra_allowlist: Any) -> "Delegating":
        return Delegating(self._inner.with_allowlist(extra_allowlist), self._duties)

    def __getattribute__(self, name: str) -> Any:
        # `__getattr__` would not do: the base class has a stub for every method.
        if name.startswith("_") or name in ("with_allowlist", "inner"):
            return super().__getattribute__(name)
        if name in _SEEN_TO:
            return self._sync(name)
        if name.removeprefix("a") in _SEEN_TO:
            return self._async(name.removeprefix("a"))
        return getattr(self._inner, name)

    def _sync(self, name: str) -> Callable[..., Any]:
        method, check = getattr(self._inner, name), self._duties.before_write

        # LangGraph reads the signature, to learn which arguments a checkpointer takes.
        @wraps(method)
        def call(*args: Any, **kwargs: Any) -> Any:
            if check and name in _WRITES:
                check()
            if address := self._head_to_check(name, args):
                with self._watching():
                    head = self._inner.get_tuple(address)
                self._refuse_a_fork(head, args)
            with self._watching():
                return method(*self._changed(name, args), **kwargs)

        return call

    def _async(self, name: str) -> Callable[..., Any]:
        on_threads, check = self._duties.on_threads, self._duties.before_write
        method = self._sync(name) if on_threads else getattr(self._inner, f"a{name}")

        @wraps(method)
        async def call(*args: Any, **kwargs: Any) -> Any:
            if on_threads:
                return await asyncio.to_thread(method, *args, **kwargs)
            if check and name in _WRITES:
                await asyncio.to_thread(check)
            if address := self._head_to_check(name, args):
                with self._watching():
                    head = await self._inner.aget_tuple(address)
                self._refuse_a_fork(head, args)
            with self._watching():
                return await method(*self._changed(name, args), **kwargs)

        return call

    def _head_to_check(self, name: str, args: tuple[Any, ...]) -> Any:
        if name != "put" or self._duties.on_fork is None:
            return None
        conf = args[0]["configurable"]
        return None if conf["checkpoint_ns"] else {"configurable": conf | {"checkpoint_id": None}}

    def _refuse_a_fork(self, head: Any, args: tuple[Any, ...]) -> None:
        parent = args[0]["configurable"].get("checkpoint_id")
        if self._duties.on_fork and head and parent and head.checkpoint["id"] > parent:
            raise self._duties.on_fork

    def _changed(self, name: str, args: tuple[Any, ...]) -> tuple[Any, ...]:
        if name != "put_writes" or (change := self._duties.change_write) is None:
            return args
        config, writes, *rest = args
        return config, [(channel, change(channel, value)) for channel, value in writes], *rest

    @contextmanager
    def _watching(self) -> Iterator[None]:
        try:
            yield
        except TypeError:  # A value that cannot be saved is the graph's fault, and will not pass.
            raise
        except Exception as error:
            if self._duties.on_failure is not None:
                self._duties.on_failure(error)
            raise


def awaitable(saver: Any) -> Delegating:
    """Wrap a sync checkpointer so that `ainvoke` can use it."""
    return Delegating(saver, Duties(on_threads=True))


async def is_async(saver: Any, mode: Mode) -> bool:
    """Return whether a checkpointer's async methods work from here.

    A sync checkpointer has them too, and they raise. One that belongs to another event loop
    serves other threads through its sync methods.
    """
    loop = home_loop(saver)
    if loop and loop.is_running() and not (mode.is_async and runs_here(loop)):
        return False
    try:
        await mode.run(saver.aget_tuple, {"configurable": {"thread_id": "-"}})
    except NotImplementedError:
        return False
    return True


async def in_mode(mode: Mode, owner: Any, method: str, *args: Any, **kwargs: Any) -> Any:
    """Call a method of a checkpointer or a graph, or its async twin if the mode is async."""
    name = f"a{method}" if mode.is_async else method
    return await mode.run(getattr(owner, name), *args, **kwargs)
