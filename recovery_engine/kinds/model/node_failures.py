"""Describe a node's attempt by what its model calls did. A flawed reply runs the node again."""

from dataclasses import dataclass, replace
from typing import Any

from recovery_engine.core.call import Call
from recovery_engine.core.results import Failed, Remedies
from recovery_engine.core.state import State
from recovery_engine.core.step import Step
from recovery_engine.diagnosis import Category
from recovery_engine.diagnosis.origin import Origin, origin_of
from recovery_engine.kinds.model import verdicts
from recovery_engine.kinds.model.in_nodes import Heard, NodeListener, listener_of
from recovery_engine.kinds.model.kind import ASKS
from recovery_engine.kinds.model.mends import OVERFLOWS
from recovery_engine.kinds.model.verdicts import Flaw, ReplyVerdict
from recovery_engine.protocol.effects import in_saved_graphs, may_repeat

_MOST_RUNS = 2
_RUNS_AGAIN = ASKS.keys() - {Flaw.PAUSED}
"""A new run would only start a paused turn afresh."""
_OWN_FAULTS = (Category.LOGIC, Category.UNKNOWN)
_WRAP_IT = "Wrap the model in engine.model(chat), which mends a history that its provider refuses."
_WRAP_TO_TRIM = "Wrap the model in engine.model(chat, trim_on_overflow=True), or send it less."


@dataclass(kw_only=True)
class NodeState(State):
    asked_again: int = 0
    """How often the node has been run again for a flawed reply."""

    def start_afresh(self) -> None:
        super().start_afresh()
        self.asked_again = 0


@dataclass(frozen=True, slots=True)
class KeptResult:
    """What a node returned despite a model's fault, in case running it again ends worse."""

    value: Any
    is_spoilt: bool
    """A reply behind it could not be used at all, or never came."""
    attempt: int


def behind_result(
    step: Step, call: Call, state: NodeState, value: Any, earlier: KeptResult | None
) -> tuple[Failed, KeptResult] | None:
    """Return the failure of a model call in an attempt that returned `value`, and what stands."""
    if (listener := listener_of(call)) is None or not listener.heard:
        return None
    heard = _gravest(listener)
    is_spoilt = heard.verdict is None or heard.verdict.flaw is Flaw.SPOILT
    best = KeptResult(value, is_spoilt, call.number)
    is_worse = earlier is not None and best.is_spoilt and not earlier.is_spoilt
    if earlier and is_worse and _may_run_again(step, call) and not call.changes_its_input:
        best = earlier
    error = heard.verdict.failure() if heard.verdict else heard.error
    assert error is not None
    failed = _taken_back(Failed(error, step.services.diagnose(error), was_served=True), listener)
    if heard.verdict and (asks_left := _asks_left(step, call, state, heard.verdict)):
        remedies = Remedies(alternatives=[], asks_left=asks_left, handled=True)
        return replace(failed, remedies=remedies), best
    remedies = Remedies(alternatives=[], handled=heard.error is not None)
    failed = replace(failed, remedies=remedies, usable=best.value, stands=True)
    return replace(failed, usable_is_new=best is not earlier), best


def behind_error(step: Step, call: Call, state: NodeState, failed: Failed) -> Failed:
    """Add to a node's failure what its model calls show of the cause."""
    if (listener := listener_of(call)) is None:
        return failed
    failed = _taken_back(failed, listener)
    if not listener.heard or failed.inner or failed.may_have_acted:
        return failed
    heard, said = _gravest(listener), failed.diagnosis
    own = next((each for each in listener.heard if each.error is failed.error), None)
    if own is not None and own.verdict is None:
        if origin_of(said.rule) is Origin.USER_RULE and said.code != "INVALID_OUTPUT":
            return failed
        # Some providers, and some clients, raise for a reply that they cannot use.
        if verdict := verdicts.judge_error(failed.error, said, from_client=own.from_client):
            heard = replace(own, verdict=verdict)
    if heard.verdict is None:
        if own is not None and said.category is Category.LOGIC and said.status:
            hint = _WRAP_TO_TRIM if said.code in OVERFLOWS else _WRAP_IT
            return replace(failed, diagnosis=replace(said, hint=hint))
        return failed
    # A parser's error, or a crash on what is missing from the reply.
    follows = heard.error is failed.error or (said.category in _OWN_FAULTS and not said.status)
    if heard.verdict.flaw not in _RUNS_AGAIN or not follows:
        return failed
    diagnosis = step.services.diagnose(heard.verdict.failure())
    remedies = replace(failed.remedies, asks_left=_asks_left(step, call, state, heard.verdict))
    return replace(
        failed, diagnosis=diagnosis, remedies=remedies, reached_dependency=False, was_served=True
    )


def _gravest(listener: NodeListener) -> Heard:
    def weight(heard: Heard) -> float:
        flaw = heard.verdict and heard.verdict.flaw
        return 0.5 if flaw is None else ASKS[flaw] if flaw in _RUNS_AGAIN else 0

    return max(reversed(listener.heard), key=weight)


def _may_run_again(step: Step, call: Call) -> bool:
    """Return whether the attempt has done nothing that would be lost, or done twice."""
    effects = call.effects
    # A retry resumes an inner graph, which would give the same reply.
    resumes = step.is_graph or call.graphs.names or in_saved_graphs(effects)
    asks_the_user_again = call.site is not None and call.site.has_interrupted
    if resumes or asks_the_user_again or step.idempotent is False or step.undo:
        return False
    return may_repeat(effects, step.idempotent)


def _asks_left(step: Step, call: Call, state: NodeState, verdict: ReplyVerdict) -> int:
    """Count a flawed reply, and return how often the node may yet be run again for it."""
    if not _may_run_again(step, call):
        return 0
    limit = min(_MOST_RUNS if verdict.flaw in _RUNS_AGAIN else 0, step.policy.max_retries)
    left = max(0, limit - state.asked_again)
    state.asked_again += bool(left)
    return left


def _taken_back(failed: Failed, listener: NodeListener) -> Failed:
    ids = listener.message_ids
    return replace(failed, discard=ids[-1], discard_too=tuple(ids[:-1])) if ids else failed
