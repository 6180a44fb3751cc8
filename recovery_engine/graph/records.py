"""The engine's own records in a thread's checkpointer, such as a batch's finished items.

Each record is one write to a checkpoint, from a writer that is no task, so LangGraph ignores it.
A checkpoint per record would hold all the earlier ones, and grow with the square of their number.
Paused threads hold these records: never rename a channel, a kind or a field.
"""

import uuid
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Self

from langgraph.checkpoint.base import empty_checkpoint

from recovery_engine.core.modes import Mode
from recovery_engine.graph import legacy
from recovery_engine.graph.checkpointer import in_mode
from recovery_engine.graph.internals import Task

_CHANNEL = "__recovery_note__"
_FIRST = "00000000-0000-6000-8000-000000000000"
"""A checkpoint's id that sorts before any of LangGraph's."""

Record = dict[str, Any]


class Records:
    """Records have a kind and a key. Of those that share both, the one kept last counts."""

    def __init__(self, task: Task, mode: Mode, namespace: str, checkpoint_id: str | None) -> None:
        self._saver, self._mode, self._owner = task.checkpointer, mode, task.namespace
        self._address = task.address(checkpoint_ns=namespace, checkpoint_id=checkpoint_id)
        self._versions: dict[tuple[str, Any], int] = {}

    @classmethod
    def of_step(cls, task: Task, mode: Mode) -> Self:
        """Keep them on the checkpoint that the task started from, which its siblings share."""
        return cls(task, mode, *task.superstep)

    @classmethod
    def apart(cls, task: Task, mode: Mode, namespace: str) -> Self:
        """Keep them on a checkpoint of their own. Read them before keeping one."""
        return cls(task, mode, namespace, None)

    @classmethod
    def of_run(cls, task: Task, mode: Mode) -> Self:
        """Keep them on a checkpoint that a run's tasks share. Create it before keeping one."""
        return cls(task, mode, f"recovery:undo-{task.run_key}", _FIRST)

    async def create(self) -> None:
        """Write the checkpoint that holds the records. Doing it again loses none."""
        where = self._address["configurable"]
        checkpoint = empty_checkpoint()
        checkpoint["id"] = where["checkpoint_id"] or checkpoint["id"]
        parent, about = (
            where | {"checkpoint_id": None},
            {"source": "input", "step": -1, "parents": {}},
        )
        args: tuple[Any, ...] = {"configurable": parent}, checkpoint, about, {}
        where |= (await in_mode(self._mode, self._saver, "put", *args))["configurable"]

    async def read(self) -> defaultdict[str, dict[Any, Record]]:
        """Return what is kept, by kind and key."""
        kinds: defaultdict[str, dict[Any, Record]] = defaultdict(dict)
        if saved := await in_mode(self._mode, self._saver, "get_tuple", self._address):
            self._address["configurable"] |= saved.config["configurable"]
            for kind, key, version, record in sorted(_entries(saved), key=lambda entry: entry[2]):
                kinds[kind][key], self._versions[kind, key] = record, version
        return kinds

    async def keep(self, kind: str, key: str | int, record: Record) -> None:
        mode, saver, address = self._mode, self._saver, self._address
        if address["configurable"]["checkpoint_id"] is None:
            await self.create()
        # A checkpointer keeps a writer's first write, so each version has a writer of its own.
        version = self._versions[kind, key] = self._versions.get((kind, key), -1) + 1
        writer = str(uuid.uuid5(uuid.NAMESPACE_OID, f"{self._owner}/{kind}/{key}/{version}"))
        writes = [(_CHANNEL, [kind, key, version, record])]
        await in_mode(mode, saver, "put_writes", address, writes, writer)


def _entries(saved: Any) -> Iterator[Any]:
    """Yield a checkpoint's records, each as kind, key, version and record."""
    yield from legacy.records_in(saved, _CHANNEL)
    for _, channel, value in saved.pending_writes or ():
        if channel == _CHANNEL and not isinstance(value, dict):
            yield value
