"""Gather the facts about a failure, and let `decide` pick the next move."""

import random
from dataclasses import replace

from recovery_engine.core.attempt import Attempts
from recovery_engine.core.call import running
from recovery_engine.core.fixing import untried_fixes
from recovery_engine.core.host import Host
from recovery_engine.core.parking import alternative_to_wake, was_woken
from recovery_engine.core.results import Failed, Remedies
from recovery_engine.core.services import call_hook, log
from recovery_engine.diagnosis import Category, Diagnosis
from recovery_engine.protocol.decision import (
    Ending,
    Move,
    Progress,
    Reason,
    Strategy,
    decide,
    retries_are_spent,
)
from recovery_engine.protocol.vocabulary import known

# A program that seeds `random` must not put all its workers' retries in step, or lose its sequence.
_dice = random.SystemRandom()


async def choose(
    host: Host, attempts: Attempts, failed: Failed | None
) -> tuple[Move | Ending, str | None]:
    """Return the next move and the next alternative, and charge the dependency for the move.

    `failed` is None if the failure is known only from the state, as after a fix that failed.
    """
    state, policy, luck = host.state, host.step.policy, _dice.random()
    diagnosis = Diagnosis.from_dict(state.diagnosis)
    gate = attempts.gate(state.failed_alternative)
    progress, alternative = await host.mode.block(_progress, host, attempts, diagnosis, failed)
    may_retry = diagnosis.category is Category.TRANSIENT and not state.may_have_acted
    if may_retry and progress.budget_empty:
        await gate.await_calls_in_flight()
        progress = replace(progress, budget_empty=gate.budget_empty())
    # Asking for a veto and counting a repeat have effects, so only a planned move does either.
    match decide(diagnosis, progress, policy, luck):
        case Move(Strategy.RETRY):
            progress = replace(progress, vetoed=await _is_vetoed(host, diagnosis))
        case Move(Strategy.ALTERNATIVE, to_handler=False):
            repeated = await host.kind.is_repeat(str(alternative))
            progress = replace(progress, repeated=repeated)
    move = decide(diagnosis, progress, policy, luck)
    if isinstance(move, Ending):
        return move, None
    goes_on = move.reason is Reason.VETOED or move.strategy is Strategy.RECONCILE
    if move.strategy is Strategy.RETRY and progress.circuit_wait is None and not state.returned:
        if not gate.serves_most:
            gate.dependency.charge_retry()
    elif state.reached_dependency and not (goes_on or progress.probing):
        # A probe is one call over again, which must not open the circuit for all the others.
        transient = diagnosis.category is Category.TRANSIENT
        spent = transient and retries_are_spent(diagnosis, progress, policy)
        says_nothing = gate.serves_most if spent else transient and progress.budget_empty
        if not says_nothing:
            gate.dependency.call_ended(retries_spent=spent)
        state.reached_dependency = False
    return move, alternative


def _progress(
    host: Host, attempts: Attempts, diagnosis: Diagnosis, failed: Failed | None
) -> tuple[Progress, str | None]:
    """Return the facts for `decide`, and the next alternative. It reads the ledger."""
    state, step, gate = host.state, host.step, attempts.gate(host.state.failed_alternative)
    if diagnosis.category is Category.TRANSIENT and state.reached_dependency:
        gate.learn_of_open_circuit(first_failure=not state.history)
    remedies = Remedies(**state.remedies)
    names = host.kind.untried if remedies.alternatives is None else remedies.alternatives
    own = [name for name in names if name in step.alternatives]
    own = host.writer.best_first(Strategy.ALTERNATIVE, own)
    alternative = next(iter(own or names), None)
    reason = state.inner["reason"] if state.inner else remedies.reason
    progress = Progress(
        expected=failed is not None and isinstance(failed.error, step.expected),
        ignored=step.ignore_errors,
        has_result=failed is not None and (failed.stands or failed.usable is not None),
        tried=tuple(map(Strategy, state.tried)),
        elapsed=state.elapsed,
        run_may_wait=host.run_may_wait,
        fixes_left=len(untried_fixes(host)) * (remedies.fixable and not state.fixes_declined),
        alternatives_left=len(names),
        may_have_acted=state.may_have_acted,
        can_look_up=step.reconcile is not None and not state.looks,
        for_the_model=remedies.for_the_model,
        asks_left=remedies.asks_left,
        returned=state.returned,
        worth_a_retry=remedies.worth_a_retry,
        probing=was_woken(state) and _is_down(host, attempts.gate(alternative_to_wake(state)).name),
        only_retry_is_safe=state.acted_in_graph
        or ((state.wrote_in_graph or state.wrote_with_key) and bool(own)),
        circuit_wait=gate.dependency.circuit_wait(),
        probe_patience=host.probe_patience,
        budget_empty=gate.budget_empty(),
        inner=known(Reason, reason) if reason else None,
        handled=remedies.handled,
        other_retries=step.policy.max_retries if host.is_retried_outside else state.other_retries,
    )
    return progress, alternative


def _is_down(host: Host, dependency: str) -> bool:
    store = host.services.store
    outage = store.softly(lambda: store.parking.outage(dependency))
    return outage is not None and outage.down


async def _is_vetoed(host: Host, diagnosis: Diagnosis) -> bool:
    if (veto := host.services.before_retry) is None:
        return False
    token = running.set(host.call)
    try:
        return await call_hook(host.mode, veto, diagnosis) is False
    except Exception as error:
        summary = host.services.summary(error)
        log.warning("before_retry failed, which counts as a veto: %s", summary)
        return True
    finally:
        running.reset(token)
