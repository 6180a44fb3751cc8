"""Save where a call's recovery stands, and give each of its stages a namespace of its own.

The state is a checkpoint in a private namespace beneath the task's. No graph runs there. The step's
input and output are never in it. Paused threads hold this form: never rename a channel or a key.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from langgraph.checkpoint.base import empty_checkpoint
from langgraph.errors import GraphInterrupt

from recovery_engine.core.modes import Mode
from recovery_engine.core.state import DONE, State
from recovery_engine.graph import legacy
from recovery_engine.graph.checkpointer import in_mode
from recovery_engine.graph.internals import Task, loops
from recovery_engine.graph.internals.scopes import OldNode, stage_config

_CHANNEL = "stage"


class Stages:
    """The saved stages of the call that `task.call_id` names."""

    def __init__(self, task: Task, mode: Mode) -> None:
        self._task, self._mode = task, mode
        self.saved: dict[str, Any] = {}
        """The `state`, the stage's `namespace`, and the `answers` to its own interrupts."""
        self._parent_id: str | None = None
        self._version: Any = None

    async def load(self) -> dict[str, Any] | None:
        """Return the latest state, or None if nothing was saved."""
        found = await in_mode(self._mode, self._task.checkpointer, "get_tuple", self._address(None))
        if found is None:
            return None
        self._parent_id = found.checkpoint["id"]
        self._version = found.checkpoint["channel_versions"].get(_CHANNEL)
        self.saved = found.checkpoint["channel_values"].get(_CHANNEL) or legacy.stage_in(found)
        state = dict(self.saved["state"])
        # A recovery that had ended lost its output in a crash, so its last stage runs again.
        return state | {"stage": state["last_stage"]} if state.get("stage") == DONE else state

    async def save(self, state: State) -> None:
        """Save the state, as the start of a new stage."""
        namespace = loops.new_stage_namespace(self._task.namespace)
        await self._put({"state": dict(vars(state)), "namespace": namespace, "answers": []})

    @asynccontextmanager
    async def running(self, *, replaying: bool) -> AsyncIterator[Task]:
        """Give the task as the saved stage sees it. Its interrupts and subgraphs are its own."""
        saved = self.saved
        answers = list(saved["answers"])
        old = OldNode(*saved["old_node"]) if "old_node" in saved else None
        config = stage_config(self._task, saved["namespace"], answers, replaying, old)
        try:
            yield Task(config)
        except GraphInterrupt:
            # The engine's own question keeps no answer here, so that a bad one cannot stick.
            if answers != saved["answers"] and saved["state"].get("stage") != "escalate":
                await self._put(saved | {"answers": answers})
            raise

    async def _put(self, saved: dict[str, Any]) -> None:
        saver, checkpoint = self._task.checkpointer, empty_checkpoint()
        self._version = saver.get_next_version(self._version, None)
        checkpoint["channel_values"] = {_CHANNEL: saved}
        checkpoint["channel_versions"] = versions = {_CHANNEL: self._version}
        about = {"source": "loop", "step": 0, "parents": {}}
        address = self._address(self._parent_id)
        await in_mode(self._mode, saver, "put", address, checkpoint, about, versions)
        self.saved, self._parent_id = saved, checkpoint["id"]

    def _address(self, checkpoint_id: str | None) -> Any:
        namespace = self._task.private_namespace
        return self._task.address(checkpoint_ns=namespace, checkpoint_id=checkpoint_id)
