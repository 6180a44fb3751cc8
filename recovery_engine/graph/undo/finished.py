"""A run's finished calls that have an undo, kept with the thread's checkpoints.

Their inputs and results are the user's data, so none of this is in the ledger. Paused threads hold
these records: never rename a kind or a field.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from recovery_engine.core.call import data_digest
from recovery_engine.core.modes import Mode
from recovery_engine.core.services import log
from recovery_engine.graph.checkpointer import in_mode
from recovery_engine.graph.internals import Task
from recovery_engine.graph.records import Record, Records
from recovery_engine.graph.services import GraphServices
from recovery_engine.graph.undo import values
from recovery_engine.protocol.questions import short_id
from recovery_engine.protocol.reports import Undone

IN_DOUBT = "it may have taken effect"
SUPPLIED = "with the result that a person supplied"


@dataclass(frozen=True, slots=True)
class Finished:
    """Describes one finished call that can be undone."""

    key: str
    about: Record
    """Its step, and where to find the undo."""
    input: Record
    result: Record

    @property
    def step(self) -> str:
        return str(self.about["step"])

    @property
    def checkpoint_id(self) -> str:
        """The thread's checkpoint that the call started from."""
        return str(self.about["order"][0])

    @property
    def label(self) -> str:
        return f"{self.step} ({self.about['remark']})" if self.about.get("remark") else self.step


@dataclass(frozen=True, slots=True)
class Standing:
    """Lists a run's finished calls by how far their undoing has got."""

    waiting: list[Finished]
    """The calls that are still to be undone, newest first."""
    undone: list[Finished]
    skipped: list[Finished]
    cannot: list[str]
    """The calls that cannot be undone, each as its step and the reason."""
    abandoned_at: Iterable[str]
    """The checkpoints at which a person gave up undoing."""
    was_cut_short: bool
    """Whether the thread has been moved on, by an edit of its state, in the middle of undoing."""

    def after(self, call: Finished, *, undone: bool) -> "Standing":
        """Return the standing once this call has been undone, or skipped."""
        waiting = [each for each in self.waiting if each is not call]
        if undone:
            return replace(self, waiting=waiting, undone=[*self.undone, call])
        return replace(self, waiting=waiting, skipped=[*self.skipped, call])

    def summary(self, *, went_through: bool) -> Undone:
        left = counted(call.step for call in (*self.skipped, *self.waiting))
        return Undone(counted(call.step for call in self.undone), left, went_through)


Kept = dict[str, dict[Any, Record]]
"""Records by kind and key."""


@dataclass(slots=True)
class _RecordsOfRun:
    in_memory: Kept = field(default_factory=dict)
    """The records of a run with no checkpointer. Only `Engine(ask=)` can answer, in this run."""
    created_for: str | None = None
    """The key of the run whose checkpoint for records exists."""
    histories: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    as_resumed: Standing | None = None


class FinishedCalls:
    """Writes and reads the undo records of the run that `task` is in."""

    def __init__(self, services: GraphServices, mode: Mode, task: Task) -> None:
        self._services, self._mode, self._task = services, mode, task
        self._run = task.run.shared(_RecordsOfRun)

    async def add_call(
        self, about: Record, call: tuple[Any, Any] | str, remark: str | None = None
    ) -> None:
        """Record a finished call. `call` is its input and result, or why it cannot be undone.

        A `remark`, even an empty one, says that the result was found or supplied afterwards.
        """
        if isinstance(call, str):
            return await self.cannot_undo(about["source"], about["step"], call)
        # A replay that gives another result has acted again.
        key = f"{about['source']}/{data_digest(call[1]) if remark is None else 'afterwards'}"
        await self.add(key, about | {"remark": remark}, *call)

    async def add(self, key: str, about: Record, input: Any, result: Any) -> None:
        """Save what a call's undo needs, under a `key` that a replay shares. It never raises."""
        task = self._task
        if task.checkpointer is None and self._services.ask is None:
            return self._services.warn_once(
                f"Nobody can order the undo of '{about['step']}': its graph has no checkpointer "
                "to pause with, and the engine has no ask=."
            )
        try:
            task.check_storable(result)
            input, result = (values.pack(each, task.check_storable) for each in (input, result))
            record = {"about": about, "input": input, "result": result}
            await self._keep("finished", short_id(key, 26), record)
        except Exception as error:
            why = self._services.summary(error)
            log.warning("Step '%s' cannot be undone. It was not saved: %s", about["step"], why)
            await self.cannot_undo(key, about["step"], "its input or result was not saved")

    async def cannot_undo(self, key: str, step: str, why: str) -> None:
        try:
            record = {"label": f"{step} ({why})", "at": self._task.checkpoint_id}
            await self._keep("cannot", key, record)
        except Exception as error:  # The step has its result, and must not lose it for this.
            log.warning("%s: %s", step, self._services.summary(error))

    async def begin(self) -> None:
        await self._keep("begun", self._task.checkpoint_id, {})

    async def settle(self, key: str, *, undone: bool) -> None:
        await self._keep("settled", key, {"undone": undone})

    async def forget(self, source: str) -> None:
        """Drop the calls that came from `source`, because they were taken back in another way."""
        await self._keep("forgotten", source, {})

    async def abandon(self) -> None:
        await self._keep("abandoned", self._task.checkpoint_id, {})

    async def read(self) -> Standing:
        kept = await self._records()
        calls = _newest_first(kept["finished"])
        returned = {call.about["source"] for call in calls if call.about.get("remark") is None}
        # A crash can put a call in doubt although its result is here. It is still one call.
        calls = [
            c for c in calls if c.about.get("remark") is None or c.about["source"] not in returned
        ]
        earlier = await self._checkpoints_since(calls[-1].checkpoint_id) if calls else []
        start = earlier[-1] if earlier else ""
        undone = {key: record["undone"] for key, record in kept["settled"].items()}
        ours = [
            call
            for call in calls
            if call.checkpoint_id >= start and call.about["source"] not in kept["forgotten"]
        ]
        waiting = [call for call in ours if call.key not in undone]
        left = (each for key, each in kept["cannot"].items() if key not in returned)
        begun = kept["begun"].keys() - {self._task.checkpoint_id, *kept["abandoned"]}
        return Standing(
            waiting=waiting,
            undone=[call for call in ours if undone.get(call.key) is True],
            skipped=[call for call in ours if undone.get(call.key) is False],
            cannot=[each["label"] for each in left if each["at"] >= start],
            abandoned_at=kept["abandoned"],
            was_cut_short=bool(waiting) and not begun.isdisjoint(earlier),
        )

    async def as_resumed(self) -> Standing:
        """Return the standing as it was when this run first asked for it."""
        self._run.as_resumed = self._run.as_resumed or await self.read()
        return self._run.as_resumed

    async def _records(self) -> Kept:
        """Return the records by kind and key. A kind that has none reads as empty."""
        if self._task.checkpointer is not None:
            return await Records.of_run(self._task, self._mode).read()
        # Other branches go on adding to these.
        copied = {kind: dict(found) for kind, found in [*self._run.in_memory.items()]}
        return defaultdict(dict, copied)

    async def _checkpoints_since(self, oldest: str) -> list[str]:
        """Return the ids of the thread's checkpoints back to `oldest`, newest first.

        The last id is where this run began, or is "" if that was not reached. A `Command` or
        `update_state` can start a finished thread again with no new input.
        """
        task, known, ids = self._task, self._run.histories, []
        key = oldest, task.checkpoint_id
        if task.checkpointer is None or key in known:
            return known.get(key, [])
        at: str | None = None
        while saved := await in_mode(
            self._mode,
            task.checkpointer,
            "get_tuple",
            task.address(checkpoint_ns="", checkpoint_id=at),
        ):
            ids.append(saved.checkpoint["id"])
            if has_finished := task.run.had_finished(saved) and ids[-1] <= task.checkpoint_id:
                break
            at = saved.parent_config and saved.parent_config["configurable"]["checkpoint_id"]
            if not at or at < oldest:
                break
        known[key] = ids = ids if ids and has_finished else [*ids, ""]
        return ids

    async def _keep(self, kind: str, key: str, record: Record) -> None:
        task = self._task
        if task.checkpointer is None:
            self._run.in_memory.setdefault(kind, {}).setdefault(key, record)
            return
        records = Records.of_run(task, self._mode)
        if self._run.created_for != task.run_key:
            await records.create()
            self._run.created_for = task.run_key
        await records.keep(kind, key, record)


def _newest_first(records: dict[str, Record]) -> list[Finished]:
    found = (Finished(key, **record) for key, record in records.items())
    return sorted(found, key=lambda call: call.about["order"], reverse=True)


def counted(labels: Iterable[str]) -> tuple[str, ...]:
    """Merge repeated labels into one with a count, as in ("hotel x2", "flight")."""
    return tuple(f"{label} x{n}" if n > 1 else label for label, n in Counter(labels).items())
