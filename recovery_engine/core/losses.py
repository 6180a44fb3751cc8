"""Count the tokens and seconds that a call's failures cost.

Guards nest, and a run's figures are the sums over its incidents. So each loss goes to the innermost
call that threw the work away, and the calls around it leave that out of their own.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from recovery_engine.core.call import Call
from recovery_engine.core.clock import Clock
from recovery_engine.core.effects import calls_around
from recovery_engine.core.state import State
from recovery_engine.protocol.questions import short_id

USAGE = "model usage"
"""The key in a call's notes for the `ModelUsage` of each model call that its attempt has made."""
_LEFT_OUT = "seconds left out"


@dataclass(slots=True, eq=False)
class ModelUsage:
    """The tokens of one model call. All the guarded calls around it share this object."""

    tokens: int
    gave_a_reply: bool
    is_counted: bool = False
    saved_for: dict[int, Callable[[], bool]] = field(default_factory=dict)
    """For a call that resumes its graph, by the call's `id`: whether its node has finished."""


@dataclass(slots=True)
class _LostAttempt:
    seconds: float
    made: list[ModelUsage]
    """A call that has timed out may still add to it."""
    counted: list[ModelUsage] = field(default_factory=list)
    in_graphs: set[ModelUsage] = field(default_factory=set)
    """Those of an inner graph's finished nodes, which a retry does not run again."""


class Losses:
    """Adds one call's losses to its state, from which its incident's row gets them."""

    def __init__(self, call: Call, state: State, clock: Clock) -> None:
        self._call, self._state, self._now = call, state, clock.now
        self._attempts: dict[int, _LostAttempt] = {}
        """Those that have failed in this process, by number."""

    def attempt_failed(self, *, resumes_graphs: bool) -> None:
        """Count the latest attempt as thrown away."""
        call, seconds = self._call, self._take_time()
        made: list[ModelUsage] = call.notes.setdefault(USAGE, [])
        lost = self._attempts[call.number] = _LostAttempt(seconds, made)
        for usage in tuple(made) if resumes_graphs else ():
            if not usage.is_counted and usage.saved_for.get(id(call), bool)():
                lost.in_graphs.add(usage)
                self._state.tokens_in_graphs += usage.tokens
        self._add(seconds=seconds)
        self._count_tokens()

    def waited(self, seconds: float) -> None:
        self._add(seconds=seconds)

    def was_held_back(self) -> None:
        """Count the attempt's time so far as a wait, whatever becomes of the attempt."""
        self._add(seconds=self._take_time())
        self._call.started_at = self._now()

    def leave_out(self, seconds: float) -> None:
        """Keep the calls around this one from counting so many of its seconds."""
        for left_out in self._outer:
            left_out.append(seconds)

    def graphs_dropped(self) -> None:
        """Count the finished nodes of the inner graphs, since no retry will use them."""
        tokens, self._state.tokens_in_graphs = self._state.tokens_in_graphs, 0
        for lost in self._attempts.values():
            for usage in lost.in_graphs:
                usage.is_counted = True
        self._add(tokens=tokens)

    def used_after_all(self, numbers: Iterable[int]) -> None:
        """Take back the cost of these failed attempts, whose output is in the call's result."""
        self._count_tokens()
        for lost in filter(None, (self._attempts.pop(number, None) for number in numbers)):
            replies = [usage for usage in lost.counted if usage.gave_a_reply]
            for usage in replies:
                usage.is_counted = False
            seconds = lost.seconds if len(replies) == len(lost.counted) else 0
            self._add(-sum(usage.tokens for usage in replies), -seconds)

    def catch_up(self) -> None:
        """Bring the state up to date with the other calls that share its incident."""
        self._state.lost = self._state.lost | self._call.shared_losses

    def _take_time(self) -> float:
        """Return the attempt's seconds that nothing has counted yet."""
        call = self._call
        started, call.started_at = call.started_at, None
        left_out: list[float] = call.notes.get(_LEFT_OUT, [])
        return 0 if started is None else max(0, self._now() - started - sum(left_out))

    def _count_tokens(self) -> None:
        for lost in self._attempts.values():
            for usage in tuple(lost.made):
                if not (usage.is_counted or usage in lost.in_graphs):
                    usage.is_counted = True
                    lost.counted.append(usage)
                    self._add(tokens=usage.tokens)

    def _add(self, tokens: int = 0, seconds: float = 0) -> None:
        site = self._call.site
        key = short_id(site.key, 8) if site and site.key else ""
        had = self._state.lost.get(key, [0, 0])
        self._call.shared_losses[key] = [had[0] + tokens, had[1] + seconds]
        self.catch_up()
        self.leave_out(seconds)

    @cached_property
    def _outer(self) -> list[list[float]]:
        around = (call for call in calls_around(self._call)[1:] if not call.is_over)
        return [call.notes.setdefault(_LEFT_OUT, []) for call in around]


def totals_in(state: State) -> dict[str, float]:
    """Return the incident's two columns, or nothing if this state does not know them."""
    if not (shares := list(state.lost.values())):
        return {}
    tokens, seconds = map(sum, zip(*shares, strict=True))
    return {"tokens_lost": int(tokens), "seconds_lost": max(0, round(seconds, 6))}
