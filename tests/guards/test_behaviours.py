"""One table of behaviours, each of which runs against every guard, sync and async.

The decorator of a test is its row: it names the guards to which the behaviour does not apply.
"""

import asyncio
import logging

import pytest
from langgraph.types import interrupt

from recovery_engine import Failure, Policy, current_attempt
from tests.guards.kit import GUARDS, TOOLS
from tests.kit import SECRET, SECRET_URL, Script, all_bytes, asked, busy, denied, history

CANNOT_PAUSE = ("step", "batch item")
ALWAYS_SAFE = ("model",)
CTRL_C = (KeyboardInterrupt, asyncio.CancelledError)
TOUCHY = Policy(jitter=False, max_retries=1, circuit_threshold=2, circuit_cooldown=3600)


def every_guard(but=()):
    return pytest.mark.parametrize("kind", [kind for kind in GUARDS if kind not in but])


def incident(guard):
    """Return the call's only incident. A batch that fails has one of its own beside it."""
    [found] = [i for i in guard.engine.ledger.incidents() if i.code != "PARTIAL_SUCCESS"]
    return found


def open_circuits(guard):
    return {c.dependency for c in guard.engine.ledger.circuits() if c.state == "open"}


def unset():
    return Failure("the region is not set", category="configuration", effect="none")


def wrong():
    return Failure("the query is wrong", category="logic", effect="none")


@every_guard()
def test_a_healthy_call_runs_once_and_leaves_no_incident(guard, clock):
    work = Script("fine")
    ending = guard.around(work).call()
    assert (ending.result, ending.questions, work.calls) == ("fine", [], 1)
    assert (guard.engine.ledger.incidents(), clock.sleeps) == ([], [])


@every_guard()
def test_a_blip_is_retried_and_recorded(guard, clock):
    events, work = [], Script(busy(), busy(), "fine")
    ending = guard.new_engine(on_event=events.append).around(work).call()
    assert (ending.result, ending.questions, work.calls, sum(clock.sleeps)) == ("fine", [], 3, 2)
    found = incident(guard)
    assert (found.category, found.result) == ("transient", "recovered")
    assert history(found) == [("retry", "failed"), ("retry", "succeeded")]
    told = [event["event"] for event in events if event["event"] != "progress"]
    assert told == ["failed", "retry", "retry", "ended"]


@every_guard()
def test_a_stated_wait_is_kept(guard, clock):
    times, work = [], Script(busy(retry_after=17), "fine")
    assert guard.around(lambda: times.append(clock.now()) or work()).call().result == "fine"
    assert [time - times[0] for time in times] == [0, 17]


@every_guard()
def test_a_permanent_error_asks_and_the_answer_retry_runs_the_call_again(guard):
    work, spare = Script(denied(), "fine"), Script("spare")
    ending = guard.around(work, alternative=spare).call("retry")
    assert (ending.result, len(ending.questions), work.calls, spare.calls) == ("fine", 1, 2, 0)
    assert guard.engine.ledger.pending() == []
    assert (incident(guard).category, incident(guard).code) == ("permanent", "FORBIDDEN")


@every_guard()
def test_a_fix_gets_the_diagnosis_and_the_call_runs_again(guard):
    work, fix = Script(unset(), "fine"), Script(True)
    assert (guard.around(work, fix=fix).call().result, work.calls) == ("fine", 2)
    assert [diagnosis.category for diagnosis in fix.inputs] == ["configuration"]
    assert history(incident(guard)) == [("fix", "succeeded")]


@every_guard()
def test_an_alternative_follows_a_logic_error(guard):
    work, spare = Script(wrong()), Script("spare")
    ending = guard.around(work, alternative=spare).call()
    assert (ending.result, work.calls, spare.calls) == ("spare", 1, 1)
    assert history(incident(guard)) == [("alternative", "succeeded")]


@every_guard()
def test_a_veto_prevents_the_retry(guard):
    work, veto = Script(busy(), "fine"), Script(False)
    ending = guard.new_engine(before_retry=veto).around(work).call()
    assert (ending.result, len(ending.questions), work.calls) == (None, 1, 1)
    assert [diagnosis.category for diagnosis in veto.inputs] == ["transient"]


@every_guard()
def test_an_attempt_that_outlasts_its_timeout_is_retried(guard):
    def work():
        return guard.hang() if current_attempt().number == 0 else "fine"

    patient = Policy(max_retries=20)  # On a busy machine a healthy attempt can be late too.
    assert guard.around(work, timeout=0.03, policy=patient).call().result == "fine"
    assert (incident(guard).code, incident(guard).result) == ("TIMEOUT", "recovered")


@every_guard()
def test_a_result_that_the_check_refuses_gives_way_to_an_alternative(guard):
    work, check = Script("stale"), Script(False, True)
    ending = guard.around(work, alternative=Script("fresh"), check=check).call()
    assert (ending.result, work.calls, check.calls) == ("fresh", 1, 2)
    assert "stale" in str(check.inputs[0]) and "fresh" in str(check.inputs[1])


@every_guard()
def test_an_open_circuit_holds_calls_back_until_a_probe(guard, clock):
    work = Script(*[busy()] * 4, "fine")
    guard.around(work, policy=TOUCHY)
    assert [len(guard.call().questions) for _ in range(3)] == [1, 1, 1]
    assert (work.calls, open_circuits(guard)) == (4, {"work"})
    clock.advance(3600)
    assert (guard.call().result, work.calls) == ("fine", 5)


@every_guard()
def test_an_alternative_that_is_down_too_opens_a_circuit_of_its_own(guard, kind):
    work, spare = Script(busy()), Script(busy())
    guard.around(work, alternative=spare, policy=TOUCHY)
    for _ in range(TOUCHY.circuit_threshold):
        guard.call()
    assert (work.calls, spare.calls) == (4, 2)
    assert (guard.call().result, work.calls, spare.calls) == (None, 4, 2)
    [its_own] = open_circuits(guard) - {"work"}
    assert its_own.endswith("spare") if kind == "model" else its_own == "work/spare"


@every_guard()
def test_a_blip_in_an_alternative_is_retried_while_the_main_circuit_is_open(guard):
    work, spare = Script(busy()), Script("spare", "spare", busy(), "spare")
    guard.around(work, alternative=spare, policy=TOUCHY)
    assert [guard.call().result for _ in range(3)] == ["spare"] * 3
    assert (work.calls, spare.calls, open_circuits(guard)) == (4, 4, {"work"})


@every_guard(but=ALWAYS_SAFE)
def test_an_unsafe_call_is_retried_after_a_refusal_but_not_after_an_unknown_outcome(guard):
    pay, spare = Script(busy(), TimeoutError("no reply"), "paid"), Script("paid")
    [question] = guard.around(pay, alternative=spare, idempotent=False).call().questions
    assert (question.may_have_acted, pay.calls, spare.calls) == (True, 2, 0)


@every_guard()
def test_the_idempotency_key_is_the_same_in_retries_and_new_for_a_new_call(guard):
    seen, work = [], Script(busy(), busy(), "fine")

    def noting():
        seen.append((current_attempt().number, current_attempt().idempotency_key))
        return work()

    guard.around(noting).call()
    guard.call()
    numbers, keys = zip(*seen, strict=True)
    assert numbers == (0, 1, 2, 0)
    assert keys[0] == keys[1] == keys[2] != keys[3]


@every_guard()
def test_ctrl_c_passes_through_and_is_no_error(guard):
    with pytest.raises(CTRL_C):
        guard.around(guard.press_ctrl_c).call()
    assert guard.engine.ledger.incidents() == []


@every_guard(but=CANNOT_PAUSE)
def test_a_calls_own_interrupt_passes_through_and_is_no_error(guard):
    guard.around(lambda: interrupt("which colour?")).start()
    assert asked(guard.output) == "which colour?"
    assert (guard.answer("blue"), guard.engine.ledger.incidents()) == ("blue", [])


@every_guard(but=CANNOT_PAUSE)
@pytest.mark.parametrize("options", [{}, {"check": bool}], ids=["no check", "check"])
def test_ctrl_c_in_an_unsafe_step_inside_it_leaves_one_question(guard, options):
    pay = guard.engine.step(guard.function(guard.press_ctrl_c, "pay"), idempotent=False)
    with pytest.raises(CTRL_C):
        guard.around(pay, **options).call()
    assert [(q.reason, q.may_have_acted) for q in guard.engine.ledger.pending()] == [
        ("outcome_unknown", True)
    ]


@every_guard(but=[*CANNOT_PAUSE, *ALWAYS_SAFE])
def test_ctrl_c_in_an_unsafe_call_leaves_one_question(guard):
    with pytest.raises(CTRL_C):
        guard.around(guard.press_ctrl_c, idempotent=False).call()
    assert [question.reason for question in guard.engine.ledger.pending()] == ["outcome_unknown"]


@every_guard()
def test_a_secret_in_an_error_is_neither_stored_nor_shown(guard, tmp_path, caplog):
    caplog.set_level(logging.DEBUG, "recovery_engine")
    events, work = [], Script(ConnectionRefusedError(f"cannot reach {SECRET_URL}"))
    guard.on_disk(tmp_path).new_engine(on_event=events.append).around(work, policy=TOUCHY)
    [question] = guard.call().questions
    guard.engine.close()
    shown, stored = f"{question!r} {events} {caplog.text}", all_bytes(tmp_path)
    assert "sql.example.org" in shown and SECRET not in shown
    assert b"sql.example.org" in stored and SECRET.encode() not in stored


@every_guard(but=["model"])
def test_the_answer_skip_goes_on_without_the_call(guard, kind):
    work = Script(denied(), "fine")
    ending = guard.around(work).call("skip")
    assert (ending.stopped, len(ending.questions), work.calls) == (False, 1, 1)
    assert "skipped" in ending.result if kind in TOOLS else ending.result is None
    assert guard.engine.ledger.pending() == []


@every_guard()
def test_the_answer_stop_raises_stopped(guard):
    work = Script(denied(), "fine")
    ending = guard.around(work).call("stop")
    assert (ending.stopped, work.calls, guard.engine.ledger.pending()) == (True, 1, [])


@every_guard(but=CANNOT_PAUSE)
def test_a_pause_survives_a_new_engine_on_sqlite(guard, tmp_path):
    guard.on_disk(tmp_path).new_engine()
    [question] = guard.around(Script(busy(), denied())).call().questions
    guard.engine.close()
    work = Script("fine")
    guard.new_engine().around(work)
    assert [pending.id for pending in guard.engine.ledger.pending()] == [question.id]
    assert (guard.answer("retry"), work.calls) == ("fine", 1)
    assert (incident(guard).result, guard.engine.ledger.pending()) == ("recovered", [])
