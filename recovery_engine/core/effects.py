"""Add to the lists of effects of the guarded calls that are running."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

from recovery_engine.core.abandoned import is_abandoned
from recovery_engine.core.call import REVIEWS, Call, handed_over_by, running
from recovery_engine.core.site import CallSite
from recovery_engine.diagnosis.writes import Risk
from recovery_engine.protocol.effects import Fate, SideEffect

hidden: ContextVar[tuple[Call, ...]] = ContextVar("recovery_hidden", default=())
"""The calls that are not told of what this code does."""
resent_safely: ContextVar[bool] = ContextVar("recovery_resent_safely", default=False)
"""Whether this code's requests carry an id by which the other side runs a repeat only once."""


class Report:
    """One effect, with an entry in the list of each call that it happens inside."""

    def __init__(self, effect: SideEffect, calls: list[Call]) -> None:
        self.entries = [(call, replace(effect)) for call in calls]
        for call, entry in self.entries:
            call.add(entry)

    @property
    def fate(self) -> Fate | None:
        return self.entries[0][1].fate if self.entries else None

    def update(self, **facts: Any) -> None:
        for _, entry in self.entries:
            for name, value in facts.items():
                setattr(entry, name, value)

    def done(self, outcome: str = "", *, merge: bool = True) -> None:
        """Note its success. It is merged with an earlier one like it, so lists stay short."""
        self.update(fate=Fate.DONE, outcome=outcome, ended=True)
        for call, entry in self.entries if merge else ():
            alike = "done", entry.what, outcome, entry.risk, entry.task_has_finished
            if (earlier := call.notes.get(alike)) not in (None, entry):
                call.drop(earlier)
            call.notes[alike] = entry

    def failed(self, *, refused: bool) -> None:
        fate, outcome = (Fate.REFUSED, "refused") if refused else (Fate.UNKNOWN, "no answer")
        self.update(fate=fate, outcome=outcome, ended=True)

    def withdraw(self) -> None:
        """Take the report back, because it has turned out to be no effect."""
        for call, entry in self.entries:
            call.drop(entry)
        self.entries = []

    def review(self, look: Callable[[], bool]) -> None:
        """Have `look` bring the report up to date whenever it is read, until it returns True."""
        for call, _ in self.entries:
            call.notes.setdefault(REVIEWS, []).append(look)

    def is_like(self, other: "Report") -> bool:
        """Return whether both reports bar the same calls in the same way."""
        ours, theirs = (
            [(call, e.risk, e.task_has_finished) for call, e in each.entries]
            for each in (self, other)
        )
        return ours == theirs

    def happens_at(self, site: CallSite) -> None:
        """Note for which of the calls this site is in a graph that their retry resumes."""
        for call, entry in self.entries:
            entry.in_saved_graph = site.is_resumed_by(call)
            if entry.in_saved_graph:
                entry.task_has_finished = site.finish_check()

    def update_risk(self, risk: Risk) -> None:
        """Set its risk. An idempotent step vouches for it to the calls around that step."""
        for call, entry in self.entries:
            entry.risk = risk
            if call.traits.idempotent:
                risk = min(risk, Risk.REPEATABLE)


def calls_around(innermost: Call | None) -> list[Call]:
    """Return this call and those around it, also on other threads, from the inside out."""
    starts = (innermost, *reversed(handed_over_by.get()))
    return list(dict.fromkeys(call for start in starts if start for call in start.lineage()))


def watching() -> list[Call]:
    """Return the calls to which an observer reports what this code does, from the inside out.

    The list ends at an unsafe call, which is itself an effect of the calls further out.
    """
    if running.get() is None and not handed_over_by.get():
        return []
    found, unaware = [], hidden.get()
    for call in calls_around(running.get()):
        if call.traits.watched and call not in unaware and (not call.is_over or is_abandoned()):
            found.append(call)
            if call.traits.idempotent is False:
                break
    return found


@contextmanager
def unwatched() -> Iterator[None]:
    """Run the engine's own traffic or a hook, which is no part of the attempt around it."""
    token = hidden.set(tuple(calls_around(running.get())))
    try:
        yield
    finally:
        hidden.reset(token)


@contextmanager
def one_write(what: str) -> Iterator[None]:
    """Count the requests in here as one write that is safe to resend until it has succeeded."""
    token = resent_safely.set(True)
    try:
        yield
    finally:
        resent_safely.reset(token)
    if calls := watching():
        report = Report(SideEffect(observed=True, what=what, fate=Fate.DONE), calls)
        report.update_risk(Risk.WRITE)
        report.happens_at(calls[0].traits.locate())
