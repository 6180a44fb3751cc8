"""Learn when the checkpointer has a task's result, so that no replay will run that task again."""

import threading
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from langgraph._internal._constants import ERROR, RESUME

from recovery_engine.graph.internals import loops

_lock = threading.Lock()


class _Watch:
    """Stands in front of one loop's `put_writes`."""

    def __init__(self, loop: Any) -> None:
        self.waiting: dict[str, list[tuple[list[Any], Callable[[], None]]]] = {}
        """By task: the saving of each checkpoint that its id rests on, and whom to tell."""
        put = loop.checkpointer_put_writes

        def put_and_tell(config: Any, writes: Any, task_id: str, *more: Any) -> None:
            put(config, writes, task_id, *more)
            self._tell(writes, task_id)

        async def aput_and_tell(config: Any, writes: Any, task_id: str, *more: Any) -> None:
            await put(config, writes, task_id, *more)
            self._tell(writes, task_id)

        loop.checkpointer_put_writes = aput_and_tell if loops.is_async(loop) else put_and_tell

    def _tell(self, writes: Any, task_id: str) -> None:
        channels = {channel for channel, _ in writes}
        if ERROR not in channels and channels - {RESUME}:
            for savings, tell in self.waiting.pop(task_id, ()):
                _after(savings, tell)


def _after(savings: list[Any], tell: Callable[[], None]) -> None:
    """Call `tell` once all these checkpoints are stored. A result can be stored before them."""
    for saving in savings:
        if not saving.done():
            saving.add_done_callback(lambda _: _after(savings, tell))
            return
        if saving.cancelled() or saving.exception() is not None:
            return
    tell()


def when_saved(conf: Mapping[str, Any], tell: Callable[[], None]) -> None:
    """Call `tell` when the result or the pause of this task, or of one around it, is stored."""
    tasks = list(saved_tasks(conf))
    for at, (loop, task_id) in enumerate(tasks):
        savings = [each._put_checkpoint_fut for each, _ in tasks[at:]]
        savings = [each for each in savings if hasattr(each, "done")]
        with _lock:
            watch = vars(loop).get("recovery_watch") or _Watch(loop)
            loop.recovery_watch = watch
        watch.waiting.setdefault(task_id, []).append((savings, tell))


def saved_tasks(conf: Mapping[str, Any]) -> Iterator[tuple[Any, str]]:
    """Yield the loop and the id of this task and of those around it, where a replay finds them."""
    for loop in loops.outward(loops.loop_of(conf)):
        task = loops.scheduler(conf).args[0]()
        if task is not None and loops.outermost_unsaved_graph(loop) is None:
            yield loop, task.id
        conf = loop.config["configurable"]
