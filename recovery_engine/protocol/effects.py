"""What an attempt was seen to do, and the one rule for whether it may be repeated."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from recovery_engine.diagnosis import Diagnosis, Effect
from recovery_engine.diagnosis.writes import Risk

ANY_INPUT = "*"
"""Begins a call's hash that fits every call of its step, whatever the input."""


class Fate(Enum):
    """What became of a request, or of an unsafe call."""

    UNKNOWN = auto()
    """It is under way, or it ended in a way that does not tell."""
    DONE = auto()
    REFUSED = auto()
    """It was turned away or never left, so it changed nothing."""


@dataclass(slots=True, eq=False, kw_only=True)
class SideEffect:
    """An HTTP request or an unsafe call inside an attempt. No address, header or body is kept."""

    is_request: bool = False
    fate: Fate = Fate.UNKNOWN
    risk: Risk = Risk.WRITE
    status: int | None = None
    key: str | None = None
    """The idempotency key of an unsafe call."""
    other_input: bool = False
    """It is an earlier call with other input, so it may not be the same call as this one."""
    in_saved_graph: bool = False
    """It happened in an inner graph that a repeat of the attempt resumes from its checkpoints."""
    task_has_finished: Callable[[], bool] = bool
    """Tells whether its node in that graph has finished, so that resuming will not run it again."""


def may_repeat(
    effects: Sequence[SideEffect], idempotent: bool | None, diagnosis: Diagnosis | None = None
) -> bool:
    """Return whether a call may run again, in any form, after these effects and this error."""
    if idempotent:
        return True
    if diagnosis is not None:
        harmless = (Effect.NONE,) if idempotent is False else (Effect.NONE, Effect.POSSIBLE)
        if diagnosis.effect not in harmless:
            return False
    return not barring(effects, idempotent, diagnosis)


def barring(
    effects: Sequence[SideEffect], idempotent: bool | None, diagnosis: Diagnosis | None = None
) -> list[SideEffect]:
    """Return the effects that a repeat could make a second time."""
    found = [effect for effect in effects if _bars(effect, idempotent is False, diagnosis)]
    # Only its body tells whether a 409 or a 503 is a refusal, and the watcher reads no reply.
    # So the error speaks for a request, if there is just one that it can be about.
    if diagnosis and diagnosis.effect is Effect.NONE and (diagnosis.status or 0) >= 400:
        described = [effect for effect in effects if effect.status == diagnosis.status]
        if len(described) == 1:
            return [effect for effect in found if effect is not described[0]]
    return found


def in_doubt(effects: Sequence[SideEffect]) -> SideEffect | None:
    """Return the first unsafe call of unknown outcome that a repeat would make again."""
    unknown = (e for e in effects if e.key and e.fate is Fate.UNKNOWN and not e.in_saved_graph)
    return next(unknown, None)


def in_saved_graphs(effects: Sequence[SideEffect]) -> list[SideEffect]:
    """Return the writes and unsafe calls that only an inner graph's checkpoints keep single."""
    made = (e for e in effects if e.fate is not Fate.REFUSED and e.risk >= Risk.KEYED)
    return [effect for effect in made if effect.in_saved_graph]


def _bars(effect: SideEffect, unsafe: bool, diagnosis: Diagnosis | None) -> bool:
    if effect.fate is Fate.REFUSED or effect.risk is Risk.NONE:
        return False
    if unsafe:
        return True
    if not effect.is_request:
        return not effect.in_saved_graph  # There, its intent keeps it from being made again.
    if effect.in_saved_graph and effect.task_has_finished():
        return False
    if effect.risk is Risk.KEYED:
        # The program's own key is trusted for the request that failed, which it is there for.
        failed = effect.fate is Fate.UNKNOWN and diagnosis and diagnosis.effect is Effect.POSSIBLE
        return not failed
    return effect.risk is Risk.WRITE
