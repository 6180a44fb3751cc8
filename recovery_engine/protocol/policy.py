"""The numbers that the protocol runs on."""

import math
from dataclasses import dataclass, fields, replace
from typing import Annotated, Any, Literal, Self

from recovery_engine.protocol.checks import Must, check, whole_number


def is_seconds(value: object) -> bool:
    """Return whether `value` is a usable length of time."""
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < math.inf


_Count = Annotated[int, whole_number(0)]
_Seconds = Annotated[float, Must("a finite number of seconds, 0 or more", is_seconds)]
_Switch = Annotated[bool, Must("True or False")]
_Rounds = Annotated[int | None, Must("None, or a whole number, 2 or more", lambda n: n >= 2)]
_Pause = Annotated[
    Literal["unhandled", "always", "never"], Must("'unhandled', 'always' or 'never'")
]
_Choice = Annotated[
    Literal["skip", "stop", "retry", "undo"] | None,
    Must("None, 'skip', 'stop', 'retry' or 'undo'"),
]


@dataclass(frozen=True, slots=True, kw_only=True)
class Policy:
    """How hard to try. Times are in seconds."""

    max_retries: _Count = 3
    """Retries of a transient error."""
    plain_500_retries: _Count = 2
    """The lower limit for a 500 that says nothing more, since that is often a bug."""
    immediate_first_retry: _Switch = True
    """Whether the first retry goes without a wait."""
    backoff: _Seconds = 1
    """Retry number n, counted from 0, waits `backoff * 2**n`."""
    max_wait: _Seconds = 60
    """The cap on that wait. It does not cap a wait that the server states."""
    rate_limit_wait: _Seconds = 60
    """The wait for a rate limit that states none."""
    jitter: _Switch = True
    """Scale a wait by 0.5 to 1.5, and a stated wait by 1 to 1.2."""
    deadline: _Seconds = 300
    """The time that one recovery may take, not counting pauses."""
    run_deadline: Annotated[
        float | None, Must("None, or a finite number of seconds, 0 or more", is_seconds)
    ] = None
    """The time that all the steps of a run may wait, between two pauses. None: no limit."""
    alternatives_on_permanent: _Switch = False
    """Take an alternative after a permanent error without asking."""
    circuit_threshold: Annotated[int, whole_number(1)] = 5
    """Calls in a row with spent retries that open a circuit."""
    circuit_cooldown: _Seconds = 60
    """How long a circuit stays open before a probe."""
    circuit_probes: Annotated[int, whole_number(1)] = 2
    """Successful probes that close it."""
    retry_budget: _Count = 50
    """Retries that a dependency holds. Two successes, or one second, earn one back."""
    max_wakes: _Count = 3
    """Failed wakes of a parked question, while its dependency served others. 0: never wake."""
    park_for: _Seconds = 86400
    """How long a question stays parked before it waits for a person."""
    page_after: _Seconds = 900
    """How long a question is parked before a notice tells of it."""
    errors_to_model: _Switch = False
    """Hand a tool's raised unknown and not-found errors, and declined payments, to the model."""
    trim_on_overflow: _Switch = False
    """Shorten a request that overflows a model's context without asking."""
    loop_limit: _Rounds = 10
    """Rounds of a model's loop at which a person is asked. None: do not look for loops."""
    pause: _Pause = "unhandled"
    """Which failures pause: "unhandled" ones, "always" those that the program handles too, or
    "never" any."""
    default_answer: _Choice = None
    """What a worker answers to a question left for `answer_within`: skip, stop, retry, undo."""
    answer_within: _Seconds = 3600
    """How long a question waits for a person before the default answer applies."""

    def __post_init__(self) -> None:
        check(Policy, {each.name: getattr(self, each.name) for each in fields(Policy)}, "Policy {}")

    @classmethod
    def unattended(cls, **changes: Any) -> Self:
        """Return the policy for an agent that nobody watches."""
        policy = cls(errors_to_model=True, alternatives_on_permanent=True, trim_on_overflow=True)
        return replace(policy, **changes)

    @classmethod
    def a2a(cls, **changes: Any) -> Self:
        """Return the policy for calls between agents: five retries, from one second."""
        return replace(cls(max_retries=5, immediate_first_retry=False), **changes)
