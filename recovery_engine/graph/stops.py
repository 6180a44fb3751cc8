"""Make a "stop" answer in one branch of a run hold for every other. It does not load LangGraph."""

import threading
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from recovery_engine.core.closing import moved_past
from recovery_engine.core.modes import Mode
from recovery_engine.core.services import Services
from recovery_engine.ledger.questions import Paused
from recovery_engine.protocol.answers import read_answer
from recovery_engine.protocol.errors import InvalidAnswer
from recovery_engine.protocol.questions import STOPS, Answer, Status

if TYPE_CHECKING:
    from recovery_engine.graph.internals import Task

UNDOING = "__recovery_undoing"
"""In an undo's `configurable`: the incident that ordered it. No stop beside it holds it back."""

Stop = tuple[Paused, Answer]


@dataclass(slots=True)
class _StopsOfRun:
    reading: threading.Lock = field(default_factory=threading.Lock)
    brought: list[Stop] | None = None
    """The stops in the run's `Command`, once they are read."""
    undoers: dict[str, str] = field(default_factory=dict)
    """By checkpoint: the namespace of the one task that undoes the run."""


def stop_beside(services: Services, task: "Task") -> Stop | None:
    """Return a stop that another branch was given, with its question. It reads the ledger."""
    if task.handles_an_error or UNDOING in task.conf:  # That error may be the stop itself.
        return None
    stops = _stops(services, task)
    if (undoer := _undoer(services, task, stops)) is not None and _is_within(undoer, task):
        return None
    # A stop from within this task reaches it as `Stopped`, and it may still tidy up.
    return next((s for s in stops if not _is_within(s[0].origin.namespace, task)), None)


def is_undone_elsewhere(services: Services, task: "Task") -> bool:
    """Return whether another branch is undoing the run. It reads the ledger.

    That branch will raise Stopped when it has finished.
    """
    if task.handles_an_error or UNDOING in task.conf:
        return False
    undoer = _undoer(services, task, _stops(services, task) if task.checkpointer else [])
    return undoer is not None and not _is_within(undoer, task)


async def stand_by_for_an_undo(services: Services, mode: Mode, task: "Task") -> None:
    """End this task quietly if another branch is undoing the run.

    Call this before raising Stopped, which would cut the undoing short.
    """
    if await mode.block(is_undone_elsewhere, services, task):
        task.stand_by()


def leads_the_undo(services: Services, task: "Task") -> bool:
    """Return whether this task is the one to undo the run. It reads the ledger.

    Several branches may be answered "undo", and only one of them does it.
    """
    if is_undone_elsewhere(services, task):
        return False
    return _is_within(_undoers(task).setdefault(task.checkpoint_id, task.namespace), task)


def undoing_has_begun(task: "Task") -> bool:
    return task.checkpoint_id in _undoers(task)


async def close_open_questions(services: Services, mode: Mode, task: "Task") -> None:
    """Close the other questions of a stopped thread, which can no longer be answered.

    A question stays open if it orders an undo, belongs to one, or is about an unknown outcome.
    """
    stops = await mode.block(_stops, services, task)
    ordered = {paused.question.id for paused, answer in stops if answer.choice == "undo"}
    others = [
        paused
        for paused in await mode.block(asked_at, services, task, task.checkpoint_id)
        if paused.question.status is Status.OPEN
        and not (paused.question.id in ordered or paused.origin.undo_of or paused.detached)
    ]
    await moved_past(services, mode, others)


def asked_at(services: Services, task: "Task", checkpoint_id: str) -> list[Paused]:
    """Return the questions that the task's thread asked at a checkpoint. It reads the ledger."""
    store, thread_id = services.store, str(task.thread_id)
    found = store.softly(lambda: store.questions.find(thread_id=thread_id)) or []
    return [p for p in found if p.origin.checkpoint_id == checkpoint_id]


def _stops(services: Services, task: "Task") -> list[Stop]:
    store, run = services.store, task.run.shared(_StopsOfRun)
    with run.reading:  # Once, however wide the run is.
        if run.brought is None:  # First, so that one which is recorded meanwhile is not missed.
            run.brought = _brought(services, task)
    recorded = store.softly(lambda: store.questions.stops(str(task.thread_id))) or []
    stops = [*((paused, paused.question.answer) for paused in recorded), *run.brought]
    return [(p, a) for p, a in stops if a and p.origin.checkpoint_id == task.checkpoint_id]


def _undoer(services: Services, task: "Task", stops: list[Stop]) -> str | None:
    """Return the namespace of the task that undoes the run, or None if there is none.

    Of the tasks that were answered "undo" and have not finished, it is the first to have asked.
    """
    store, chosen = services.store, _undoers(task)
    for paused, answer in sorted(stops, key=lambda stop: stop[0].seq):
        if answer.choice == "undo" and task.checkpoint_id not in chosen:
            rows = store.softly(partial(store.incidents.latest, paused.question.incident_id))
            if not rows or rows[0]["ended_at"] is None:
                chosen.setdefault(task.checkpoint_id, paused.origin.namespace)
    return chosen.get(task.checkpoint_id)


def _undoers(task: "Task") -> dict[str, str]:
    return task.run.shared(_StopsOfRun).undoers


def _is_within(namespace: str | None, task: "Task") -> bool:
    return f"{namespace}|".startswith(f"{task.namespace}|")


def _brought(services: Services, task: "Task") -> list[Stop]:
    """Return the stops that came in this run's `Command`, and may not be recorded yet."""
    stops = []
    for paused in asked_at(services, task, task.checkpoint_id) if task.run.brings_an_answer else ():
        given = task.resume_value_for(paused.origin.interrupt_id)
        if paused.question.answer is None and given is not None:
            with suppress(InvalidAnswer):
                if (answer := read_answer(paused.question, given)).choice in STOPS:
                    note = answer.note and services.redactor(answer.note)
                    stops.append((paused, Answer(answer.choice, note=note)))
    return stops
