"""What an attempt was seen to do, and the one rule for whether it may be repeated."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from recovery_engine.diagnosis import Diagnosis, Effect
from recovery_engine.diagnosis.addresses import path_of
from recovery_engine.diagnosis.effects import Witness
from recovery_engine.diagnosis.writes import Risk

ANY_INPUT = "*"
"""Begins a call's hash that fits every call of its step, whatever the input."""

_MOST_LISTED, _LONGEST = 10, 200
# A webhook's address is its password, and is known only by its look.
_PATH_PART = re.compile(r"(?<=/)[\w:@=%+~-]*[\w=]")
_TOKEN = re.compile(
    r"^(?=.*[a-z])(?=.*[A-Z])(?=.*\d).{20}|(?=[a-zA-Z]*\d)(?=\d*[a-zA-Z])[a-zA-Z\d]{16}"
    r"|[a-z]{20}|[A-Z]{20}|\d{32}|(?i:[\da-f]{8}(?:-[\da-f]{4}){3})"
)
_TOKEN_OF_A_HOOK = re.compile(r"^(?=.*\d).{6}|.{16}")


class Fate(Enum):
    """What became of an effect."""

    UNKNOWN = auto()
    """It is under way, or it ended in a way that does not tell."""
    DONE = auto()
    REFUSED = auto()
    """It was turned away or never left, so it changed nothing."""


@dataclass(slots=True, eq=False, kw_only=True)
class SideEffect:
    """Something that an observer saw inside an attempt, or an unsafe call there."""

    observed: bool = False
    """False for an unsafe call."""
    what: str = ""
    """Such as "POST bank.example/pay", not yet redacted. It holds no body, value or query."""
    outcome: str = ""
    remote: bool = True
    """It went over the network."""
    ended: bool = False
    is_failed_command: bool = False
    request_hash: int | None = None
    """The same for two tries of one HTTP request."""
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

    @property
    def is_unanswered(self) -> bool:
        """Return whether it is a write that was sent, and ended with no word of what it did."""
        redirected = self.status in range(300, 400)
        is_open = self.ended and self.fate is Fate.UNKNOWN and not redirected
        return is_open and self.remote and self.risk >= Risk.KEYED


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


def witness_of(
    effects: Sequence[SideEffect], key: Callable[[], str] | None = None, *, watched: bool = True
) -> Witness:
    """Return what the observers can tell the reader of an attempt's error."""
    seen = [effect for effect in effects if effect.observed]
    harmless = [e for e in seen if e.risk <= Risk.RESENDABLE and e.fate is not Fate.DONE]
    paths = frozenset(path_of(effect.what.partition(" ")[2]) for effect in harmless)
    ended_so = bool(seen) and (seen[-1] in harmless or seen[-1].fate is Fate.REFUSED)
    return Witness(sum(e.fate is Fate.REFUSED for e in seen), key, paths, ended_so, watched)


def listed(effects: Sequence[SideEffect], redact: Callable[[str], str]) -> list[str]:
    """Describe effects for a person or a model, such as "POST bank.example/pay: 200"."""
    lines = list(dict.fromkeys(_line(effect) for effect in effects if effect.what))
    more = [f"and {len(lines) - _MOST_LISTED} more"] if len(lines) > _MOST_LISTED else []
    return [_without_tokens(redact(line))[:_LONGEST] for line in lines[:_MOST_LISTED]] + more


def _without_tokens(line: str) -> str:
    looks = (_TOKEN, _TOKEN_OF_A_HOOK) if "hook" in line.lower() else (_TOKEN,)
    return _PATH_PART.sub(
        lambda part: "..." if any(look.search(part[0][:_LONGEST]) for look in looks) else part[0],
        line,
    )


def _line(effect: SideEffect) -> str:
    outcome = effect.outcome or ("under way" if effect.fate is Fate.UNKNOWN else "")
    return f"{effect.what}: {outcome}" if outcome else effect.what


def is_left_unanswered(effects: Sequence[SideEffect]) -> bool:
    """Return whether a write was unanswered, and no later try of it was answered."""
    waiting: set[str] = set()
    for effect in effects:
        if effect.is_unanswered:
            waiting.add(effect.what)
        elif effect.fate is Fate.DONE:
            waiting.discard(effect.what)
    return bool(waiting)


def retries_in(effects: Sequence[SideEffect]) -> int:
    """Return how often the request that failed last was sent again inside the attempt."""
    failed = [e.request_hash for e in effects if e.request_hash and e.fate is not Fate.DONE]
    return failed.count(failed[-1]) - 1 if failed else 0


def needs_its_key(effects: Sequence[SideEffect]) -> bool:
    """Return whether a write was sent that only the attempt's idempotency key keeps single."""
    return any(e.risk is Risk.RESENDABLE and e.fate is not Fate.REFUSED for e in effects)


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
    if not effect.observed:
        return not effect.in_saved_graph  # There, its intent keeps it from being made again.
    if effect.in_saved_graph and effect.task_has_finished():
        return False
    if effect.risk is Risk.KEYED:
        # The program's own key is trusted for the request that failed, which it is there for.
        failed = effect.fate is Fate.UNKNOWN and diagnosis and diagnosis.effect is Effect.POSSIBLE
        return not failed
    return effect.risk is Risk.WRITE
