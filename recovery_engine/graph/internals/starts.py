"""The moment at which a run has read its thread, and has not yet run a node or read a subgraph."""

from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack, ExitStack
from functools import wraps
from typing import Any

from langgraph._internal._constants import CONFIG_KEY_RESUMING, NULL_TASK_ID
from langgraph.pregel._loop import AsyncPregelLoop, PregelLoop, SyncPregelLoop
from langgraph.types import Command

from recovery_engine.core.clock import Clock
from recovery_engine.core.modes import Async, Mode, Sync, complete
from recovery_engine.graph.internals.run import Run


def before_answering(hook: Callable[[Mode, Run], Coroutine[Any, Any, None]]) -> None:
    """Call `hook` for each run that brings an answer to its thread. It may end the run."""
    enter, aenter = SyncPregelLoop.__enter__, AsyncPregelLoop.__aenter__

    @wraps(enter)
    def enter_and_call(loop: Any) -> Any:
        entered = enter(loop)
        if _answers(loop):
            with ExitStack() as on_failure:
                on_failure.push(loop)
                complete(hook(Sync(Clock()), Run(loop)))
                on_failure.pop_all()
        return entered

    @wraps(aenter)
    async def aenter_and_call(loop: Any) -> Any:
        entered = await aenter(loop)
        if _answers(loop):
            async with AsyncExitStack() as on_failure:
                on_failure.push_async_exit(loop)
                await hook(Async(Clock()), Run(loop))
                on_failure.pop_all()
        return entered

    SyncPregelLoop.__enter__ = enter_and_call  # type: ignore[method-assign]
    AsyncPregelLoop.__aenter__ = aenter_and_call  # type: ignore[assignment, method-assign]


def before_new_input(
    writes_for: Callable[[list[Any], dict[str, Any]], list[tuple[str, Any]]],
) -> None:
    """Let `writes_for` change a paused thread's state before a new input drops the paused step.

    It is given what that step's tasks have written, and the values of the channels that merge.
    """
    first = PregelLoop._first

    @wraps(first)
    def write_first(loop: Any, **kwargs: Any) -> Any:
        if loop.checkpoint_pending_writes and _starts_anew(loop):
            merging = {
                name: channel.get()
                for name, channel in loop.channels.items()
                if (hasattr(channel, "operator") or hasattr(channel, "reducer"))
                and channel.is_available()
            }
            if writes := writes_for(list(loop.checkpoint_pending_writes), merging):
                vars(loop).setdefault("_written_task_ids", set())  # `_first` is yet to make it.
                loop.put_writes(NULL_TASK_ID, writes)
        return first(loop, **kwargs)

    PregelLoop._first = write_first  # type: ignore[assignment, method-assign]


def updates_in(written: list[Any]) -> list[Any]:
    """Return the values that are no task's, and so outlast a step that is dropped."""
    return [value for task_id, _, value in written if task_id == NULL_TASK_ID]


def _starts_anew(loop: Any) -> bool:
    config = loop.config
    if config.get("metadata", {}).get("ls_integration") == "langchain_create_agent":
        return False  # The middleware tells the model of such calls, and changes no thread.
    resumes = loop.input is None or isinstance(loop.input, Command)
    return not config["configurable"].get(CONFIG_KEY_RESUMING, resumes)


def _answers(loop: Any) -> bool:
    if loop.is_nested:
        return False
    return (run := Run(loop)).brings_an_answer and run.started_from is not None
