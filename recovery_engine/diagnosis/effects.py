"""Tells whether a failed attempt can have changed anything, as far as its error shows.

A chain of errors may describe several calls: a payment that timed out, then a clean-up that was
refused. Each call is judged by itself, and the riskiest speaks for the attempt.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from recovery_engine.diagnosis import refusals, writes
from recovery_engine.diagnosis.addresses import path_of
from recovery_engine.diagnosis.evidence import Evidence
from recovery_engine.diagnosis.model import Effect
from recovery_engine.diagnosis.signal import FailedRequest, Signal

_RISK = (Effect.NONE, Effect.POSSIBLE, Effect.UNCONFIRMED_WRITE)
_GATEWAY_GAVE_UP = frozenset({502, 504, 520, 524})
_REDIRECTS = frozenset({301, 302, 303, 307, 308})
_MODEL_PACKAGES = frozenset(
    {"openai", "anthropic", "litellm", "ollama", "groq", "cohere", "mistralai", "together"}
)
_DATABASES = frozenset({"sqlite3", "psycopg", "psycopg2", "asyncpg", "sqlalchemy", "pymongo"})

Links = list[Signal]


@dataclass(frozen=True, slots=True)
class Witness:
    """What the one who ran an attempt knows of it."""

    refusals: int = 0
    """How many of its requests were seen to be turned away, or never to leave."""
    idempotency_key: Callable[[], str] | None = None
    """Gives the key that a repeat will have too. It is called only if the key matters."""
    harmless_paths: frozenset[str] = frozenset()
    """The paths of the failed requests that were seen to be harmless, such as a read by POST."""
    ended_harmlessly: bool = False
    """The last thing that was seen, on any channel, is a refusal or a read that failed."""
    was_watching: bool = False

    def reads(self, request: FailedRequest) -> bool:
        """Return whether a repeat of this request does no harm."""
        return request.method in writes.READS or path_of(request.url) in self.harmless_paths


@dataclass(frozen=True, slots=True)
class Judge:
    witness: Witness
    weigh: Callable[[Signal], Evidence]
    member_effect: Callable[[Links], Effect]
    """The effect of a group's member, which a `Failure` or a rule may state."""

    def effect_of(self, chain: Links) -> Effect:
        last, *earlier = self._calls(chain)
        effects = [self._effect_of_call(last)]
        effects += [self._effect_of_call(c) for c in earlier if not self._is_harmless(c, last)]
        return max(effects, key=_RISK.index)

    def effect_despite(self, chain: Links, covered: Links) -> Effect:
        """Return the effect when a `Failure` or a rule states that the links `covered` had none."""
        ids, statuses = set(map(id, covered)), {signal.status for signal in covered} - {None}
        effects = [
            self._effect_of_call(call)
            for call in self._calls(chain)
            if not any(id(signal) in ids or signal.status in statuses for signal in call)
            and not self._is_harmless(call, covered)
        ]
        return max([Effect.NONE, *effects], key=_RISK.index)

    def _calls(self, chain: Links) -> Iterator[Links]:
        """Split a chain into the links of each call, the latest call first."""
        call, handled = [chain[0]], [chain[0].handled]
        for signal in chain[1:]:
            if signal.predates:
                break
            if not self._is_same_call(call, signal):
                yield call
                call = []
            call.append(signal)
            handled.append(signal.handled)
        yield call
        for other in filter(None, handled):
            yield from self._calls(other)

    def _is_same_call(self, call: Links, cause: Signal) -> bool:
        last = call[-1]
        if refusals.is_conclusive(last) or any(_is_another_request(s, cause) for s in call):
            return False
        if not cause.incidental or last.quotes(cause):
            return True
        # A handler may have done anything before it raised, unless it only restates the fault.
        # One timeout is much like another, so it restates nothing.
        code = self.weigh(last).code
        return code == self.weigh(cause).code and code not in refusals.UNANSWERED

    def _is_harmless(self, earlier: Links, last: Links) -> bool:
        """Return whether an earlier call's error is no sign of a write."""
        if request := _request_in(earlier):
            return self.witness.reads(request) and not any(s.redirected for s in earlier)
        # Clients try to parse the body of a refusal before they raise it.
        return any(s.status for s in last) and self.weigh(earlier[0]).code == "INVALID_OUTPUT"

    def _effect_of_call(self, call: Links) -> Effect:
        if any(map(refusals.key_was_used, call)):
            return Effect.UNCONFIRMED_WRITE
        if any(signal.cut_short for signal in call):
            return max([Effect.POSSIBLE, *self._member_effects(call)], key=_RISK.index)
        for first in (signal.redirected for signal in call):
            if first is not None and first.method not in writes.READS:
                return self._unconfirmed(first, call)
        if not any(map(refusals.never_left, call)) and (members := self._member_effects(call)):
            return max(members, key=_RISK.index)
        request, evidence = _request_in(call), max(map(self.weigh, call), key=lambda e: e.weight)
        if refusals.is_refusal(call, evidence):
            is_read = request is not None and request.method in writes.READS
            needed = 0 if is_read else max(signal.refusals_needed for signal in call)
            return Effect.NONE if self.witness.refusals >= needed else Effect.POSSIBLE
        if request is not None and self._is_open(request, call):
            return self._unconfirmed(request, call)
        return Effect.POSSIBLE

    def _member_effects(self, call: Links) -> list[Effect]:
        return [self.member_effect(member) for signal in call for member in signal.members]

    def _is_open(self, request: FailedRequest, call: Links) -> bool:
        """Return whether the request went out, and nothing says what became of it."""
        status = next((signal.status for signal in call if signal.status), None)
        if status is None:
            sent = not any(map(refusals.never_left, call))
            return sent and any(self.weigh(s).code in refusals.UNANSWERED for s in call)
        if status == 409:
            # Only the SDK's own earlier try can be using a key that the SDK has just made.
            return request.sdk_makes_keys and any(map(refusals.says_still_running, call))
        return status in _GATEWAY_GAVE_UP or status in _REDIRECTS

    def _unconfirmed(self, request: FailedRequest, call: Links) -> Effect:
        """Return the effect of a request that the service may have carried out."""
        harmless = _is_to_a_model(request, call) or self.witness.reads(request)
        if request.method not in ("POST", "PATCH") or harmless or self._keeps_its_key(request):
            return Effect.POSSIBLE
        return Effect.UNCONFIRMED_WRITE

    def _keeps_its_key(self, request: FailedRequest) -> bool:
        key, ours = request.idempotency_key, self.witness.idempotency_key
        if request.sdk_makes_keys and key and ours is not None:
            # A step that makes several calls adds a suffix for each.
            return ours() in key
        return key is not None and not request.sdk_makes_keys


def only_reads(chain: Links, witness: Witness) -> bool:
    """Return whether every request that the errors name was a read, or went to a model."""
    named = [r for signal in chain for r in (signal.request, signal.redirected) if r is not None]
    if not named:
        # A database's reads go unreported, but any write of its would have been seen.
        by_a_database = witness.was_watching and any(s.packages & _DATABASES for s in chain)
        return witness.ended_harmlessly or by_a_database or _is_to_a_model(None, chain)
    return all(witness.reads(r) or _is_to_a_model(r, chain) for r in named)


def _is_to_a_model(request: FailedRequest | None, call: Links) -> bool:
    return (request is not None and writes.looks_like_model_call(request)) or any(
        signal.packages & _MODEL_PACKAGES or "ModelError" in signal.types for signal in call
    )


def _request_in(call: Links) -> FailedRequest | None:
    return next((signal.request for signal in call if signal.request), None)


def _is_another_request(later: Signal, cause: Signal) -> bool:
    """Return whether two errors are about different requests.

    A client raises one error for a request. An SDK's wrapper around it is of another package.
    """
    same_client = bool(later.packages & cause.packages - {"builtins"})
    return same_client and later.request is not None and cause.request is not None
