"""Hooks for the moments at which the outermost loop of a run begins and ends."""

from collections.abc import Callable, Coroutine, Mapping
from contextlib import AsyncExitStack, ExitStack
from dataclasses import dataclass
from functools import partial, wraps
from typing import Any

from langgraph._internal._constants import CONFIG_KEY_RESUMING, NULL_TASK_ID
from langgraph.pregel._loop import AsyncPregelLoop, PregelLoop, SyncPregelLoop
from langgraph.types import Command

from recovery_engine.core.clock import Clock
from recovery_engine.core.modes import Async, Mode, Sync, complete
from recovery_engine.graph.internals.run import RootLoop, merges


def around_runs(
    begin: Callable[[Mode, RootLoop], Coroutine[Any, Any, None]],
    begun: Callable[[RootLoop], None],
    ending: Callable[[RootLoop, BaseException | None], None],
    end: Callable[[Mode, RootLoop, BaseException | None], Coroutine[Any, Any, None]],
) -> None:
    """Call these for every run, with the error that ends it if there is one.

    `begin` comes before it reads its thread, and may end it, and `begun` after that. `ending` comes
    before it waits for its tasks, and `end` when all that it wrote is saved.
    """
    enter, leave = SyncPregelLoop.__enter__, SyncPregelLoop.__exit__
    aenter, aleave = AsyncPregelLoop.__aenter__, AsyncPregelLoop.__aexit__
    sync = Sync(Clock())

    async def enter_with(loop: Any, mode: Mode, entering: Callable[[], Any]) -> Any:
        try:
            await begin(mode, RootLoop(loop))
            entered = await entering() if mode.is_async else entering()
        except BaseException as error:
            await end(mode, RootLoop(loop), error)
            raise
        begun(RootLoop(loop))
        return entered

    async def leave_with(loop: Any, mode: Mode, leaving: Callable[[], Any], error: Any) -> Any:
        ending(root := RootLoop(loop), error)
        try:
            is_a_pause = await leaving() if mode.is_async else leaving()
        except BaseException as later:
            await end(mode, root, later)
            raise
        await end(mode, root, None if is_a_pause else error)
        return is_a_pause

    @wraps(enter)
    def enter_a_run(loop: Any) -> Any:
        return (
            enter(loop) if loop.is_nested else complete(enter_with(loop, sync, lambda: enter(loop)))
        )

    @wraps(leave)
    def leave_a_run(loop: Any, *raised: Any) -> Any:
        leaving = partial(leave, loop, *raised)
        return leaving() if loop.is_nested else complete(leave_with(loop, sync, leaving, raised[1]))

    @wraps(aenter)
    async def aenter_a_run(loop: Any) -> Any:
        entering = partial(aenter, loop)
        return await (entering() if loop.is_nested else enter_with(loop, Async(Clock()), entering))

    @wraps(aleave)
    async def aleave_a_run(loop: Any, *raised: Any) -> Any:
        leaving = partial(aleave, loop, *raised)
        if loop.is_nested:
            return await leaving()
        return await leave_with(loop, Async(Clock()), leaving, raised[1])

    for kind, methods in {
        SyncPregelLoop: {"__enter__": enter_a_run, "__exit__": leave_a_run},
        AsyncPregelLoop: {"__aenter__": aenter_a_run, "__aexit__": aleave_a_run},
    }.items():
        for name, method in methods.items():
            setattr(kind, name, method)


def before_answering(hook: Callable[[Mode, RootLoop], Coroutine[Any, Any, None]]) -> None:
    """Call `hook` for each run that brings an answer to its thread. It may end the run."""
    enter, aenter = SyncPregelLoop.__enter__, AsyncPregelLoop.__aenter__

    @wraps(enter)
    def enter_and_call(loop: Any) -> Any:
        entered = enter(loop)
        if _answers(loop):
            with ExitStack() as on_failure:
                on_failure.push(loop)
                complete(hook(Sync(Clock()), RootLoop(loop)))
                on_failure.pop_all()
        return entered

    @wraps(aenter)
    async def aenter_and_call(loop: Any) -> Any:
        entered = await aenter(loop)
        if _answers(loop):
            async with AsyncExitStack() as on_failure:
                on_failure.push_async_exit(loop)
                await hook(Async(Clock()), RootLoop(loop))
                on_failure.pop_all()
        return entered

    SyncPregelLoop.__enter__ = enter_and_call  # type: ignore[method-assign]
    AsyncPregelLoop.__aenter__ = aenter_and_call  # type: ignore[assignment, method-assign]


def before_new_input(
    writes_for: Callable[["StartingLoop"], list[tuple[str, Any]]],
) -> None:
    """Let `writes_for` change a paused thread's state before a new input drops the paused step."""
    first = PregelLoop._first

    @wraps(first)
    def write_first(loop: Any, **kwargs: Any) -> Any:
        if loop.checkpointer is not None and _starts_anew(loop):
            written = list(loop.checkpoint_pending_writes)
            if writes := writes_for(
                StartingLoop(
                    loop.config,
                    written,
                    partial(_merging, loop),
                    None if loop.is_nested else RootLoop(loop),
                )
            ):
                vars(loop).setdefault("_written_task_ids", set())  # `_first` is yet to make it.
                loop.put_writes(NULL_TASK_ID, writes)
        return first(loop, **kwargs)

    PregelLoop._first = write_first  # type: ignore[assignment, method-assign]


@dataclass(frozen=True, slots=True)
class StartingLoop:
    """A graph that has read its thread, and is about to take new input."""

    config: Mapping[str, Any]
    written: list[Any]
    """What the tasks of the step that it drops have written."""
    merging: Callable[[], dict[str, Any]]
    """Returns the values of the channels that merge their updates."""
    root: RootLoop | None
    """The run, if this is its outermost graph."""


def _merging(loop: Any) -> dict[str, Any]:
    return {
        name: channel.get()
        for name, channel in loop.channels.items()
        if merges(channel) and channel.is_available()
    }


def updates_in(written: list[Any]) -> list[Any]:
    """Return the values that are no task's, and so outlast a step that is dropped."""
    return [value for task_id, _, value in written if task_id == NULL_TASK_ID]


def _starts_anew(loop: Any) -> bool:
    config = loop.config
    resumes = loop.input is None or isinstance(loop.input, Command)
    return not config["configurable"].get(CONFIG_KEY_RESUMING, resumes)


def _answers(loop: Any) -> bool:
    if loop.is_nested:
        return False
    return (run := RootLoop(loop)).brings_an_answer and run.started_from is not None
