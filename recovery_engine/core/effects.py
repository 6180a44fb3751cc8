"""Add to the lists of effects of the guarded calls that are running."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

from recovery_engine.core.frame import Frame, handed_over_by, running
from recovery_engine.diagnosis.writes import Risk
from recovery_engine.protocol.effects import Fate, SideEffect

hidden: ContextVar[tuple[Frame, ...]] = ContextVar("recovery_hidden", default=())
"""The calls that are not told of what this code does."""
resent_safely: ContextVar[bool] = ContextVar("recovery_resent_safely", default=False)
"""Whether this code's requests carry an id by which the other side runs a repeat only once."""


class Report:
    """One effect, with an entry in the list of each call that it happens inside."""

    def __init__(self, effect: SideEffect, calls: list[Frame]) -> None:
        self.entries = [(call, replace(effect)) for call in calls]
        for call, entry in self.entries:
            call.effects.append(entry)

    def update(self, **facts: Any) -> None:
        for _, entry in self.entries:
            for name, value in facts.items():
                setattr(entry, name, value)

    def note_saved_graphs(self) -> None:
        """Mark the entries of the calls whose retry resumes the graph that this code runs in."""
        site = self.entries[0][0].locate() if self.entries else None
        for call, entry in self.entries:
            entry.in_saved_graph = site is not None and site.is_resumed_by(call)

    def update_risk(self, risk: Risk) -> None:
        """Set a request's risk. An idempotent step vouches for it to the calls around that step."""
        for call, entry in self.entries:
            entry.risk = risk
            if call.idempotent:
                risk = min(risk, Risk.REPEATABLE)


def calls_around(innermost: Frame | None) -> list[Frame]:
    """Return this call and those around it, also on other threads, from the inside out."""
    starts = (innermost, *reversed(handed_over_by.get()))
    return list(dict.fromkeys(call for start in starts if start for call in start.lineage()))


def watching() -> list[Frame]:
    """Return the calls whose attempts this code is part of, from the inside out."""
    if running.get() is None and not handed_over_by.get():
        return []
    unaware = hidden.get()
    return [call for call in calls_around(running.get()) if call.watching and call not in unaware]


@contextmanager
def unwatched() -> Iterator[None]:
    """Run the engine's own traffic or a hook, which is no part of the attempt around it."""
    token = hidden.set(tuple(calls_around(running.get())))
    try:
        yield
    finally:
        hidden.reset(token)


@contextmanager
def one_write() -> Iterator[None]:
    """Count the requests in here as one write that is safe to resend until it has succeeded."""
    token = resent_safely.set(True)
    try:
        yield
    finally:
        resent_safely.reset(token)
    Report(SideEffect(is_request=True, fate=Fate.DONE), watching()).update_risk(Risk.WRITE)
