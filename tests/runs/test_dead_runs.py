"""Runs whose process was killed with no question open."""

import subprocess
import sys

import pytest
from langgraph.graph import START, StateGraph
from sqlalchemy import update

from recovery_engine import Applied, InvalidAnswer, Ledger
from recovery_engine.ledger.runs import StoredRun
from recovery_engine.ledger.tables import leases
from tests.kit import Trail, asked, on_thread, sqlite_saver
from tests.runs.shop import Shop, killed

pytestmark = pytest.mark.slow

PAID = {"trail": ["pay"]}
WHOLE = ["quote", "pay", "ship"]


def test_any_reader_of_the_ledger_finds_a_dead_run_and_a_retry_carries_it_on(tmp_path, bank):
    shop = killed(tmp_path, bank, "quote")
    [question] = Ledger(tmp_path / "ledger.db").pending()
    assert (question.reason, shop.statuses, shop.work()) == ("abandoned", ["abandoned"], [])
    shop.engine.answer(question.id, "retry")
    assert [each.output for each in shop.engine.resume(shop.graph)] == [{"trail": WHOLE}]
    assert (shop.statuses, shop.engine.ledger.pending()) == (["recovered"], [])


def test_a_stop_ends_it_and_runs_nothing(tmp_path, bank):
    shop = killed(tmp_path, bank, "quote")
    shop.engine.answer(shop.engine.ledger.pending()[0].id, "stop")
    assert [each.outcome for each in shop.work(carry_on=True)] == ["stopped"]
    assert (shop.statuses, shop.work(carry_on=True), bank.requests) == (["stopped"], [], [])


@pytest.mark.parametrize(("shape", "dies"), [("nodes", "ship, at once"), ("subgraph", "ship")])
def test_a_write_whose_result_was_saved_needs_no_person(tmp_path, bank, shape, dies):
    shop = killed(tmp_path, bank, dies, shape)
    assert [each.outcome for each in shop.work(carry_on=True)] == ["finished"]
    assert (shop.trail, len(bank.requests), shop.engine.ledger.pending()) == (WHOLE, 1, [])


def test_a_worker_that_dies_as_it_closes_a_writes_question_loses_no_run(tmp_path, bank):
    shop = killed(tmp_path, bank, "ship, at once")
    [question] = shop.engine.ledger.pending()
    shop.engine.ledger.store.questions.supersede([question.id])
    assert [each.outcome for each in shop.work(carry_on=True)] == ["finished"]
    assert (shop.trail, len(bank.requests), shop.engine.ledger.pending()) == (WHOLE, 1, [])


@pytest.mark.parametrize("shape", ["nodes", "async", "subgraph", "fan_out", "agent"])
def test_a_write_that_was_under_way_is_held_back_until_a_person_knows(tmp_path, bank, shape):
    shop = killed(tmp_path, bank, "pay", shape)
    for _ in ("as the ledger asks", "as the step asks"):
        [question] = shop.engine.ledger.pending()
        assert (question.reason, question.step) == ("outcome_unknown", "pay")
        assert question.effects == (f"POST {bank.url.removeprefix('http://')}/pay: under way",)
        shop.work(carry_on=True)
    shop.engine.answer(question.id, "partial", PAID)
    assert [each.outcome for each in shop.work()] == ["finished"]
    assert (len(bank.requests), shop.statuses) == (1, ["recovered"])


@pytest.mark.parametrize("options", [{}, {"pay": {"idempotent": False}}])
@pytest.mark.parametrize(("answer", "payments"), [(("partial", PAID), 1), (("retry",), 2)])
def test_the_step_takes_the_answer_to_the_ledgers_question(
    tmp_path, bank, options, answer, payments
):
    shop = killed(tmp_path, bank, "pay", options=options)
    shop.engine.answer(shop.engine.ledger.pending()[0].id, *answer)
    assert [each.outcome for each in shop.work()] == ["finished"]
    assert (shop.trail, len(bank.requests), shop.engine.ledger.pending()) == (WHOLE, payments, [])


def test_a_look_up_settles_it_with_no_person(tmp_path, bank):
    killed(tmp_path, bank, "pay")
    shop = Shop(tmp_path, bank.url, pay={"reconcile": lambda state: Applied(PAID)})
    shop.work(carry_on=True)
    assert (shop.trail, len(bank.requests), shop.engine.ledger.pending()) == (WHOLE, 1, [])


def test_a_retry_of_a_graph_that_is_guarded_as_a_whole_resumes_it(tmp_path, bank):
    shop = killed(tmp_path, bank, "pay", "whole_subgraph")
    shop.dies = "quote"
    shop.reach = lambda place: place != shop.dies or pytest.fail("It started again")
    shop.engine.answer(shop.engine.ledger.pending()[0].id, "retry")
    shop.work()
    assert shop.trail == WHOLE


def test_a_write_is_held_back_even_if_the_kill_lost_its_checkpoint(tmp_path, bank):
    shop = killed(tmp_path, bank, "pay", durability="async", loses_a_checkpoint=True)
    shop.engine.answer(shop.engine.ledger.pending()[0].id, "partial", PAID)
    shop.work()
    assert (shop.trail, len(bank.requests)) == (WHOLE, 1)


def test_a_write_is_held_back_after_an_edit_of_the_state(tmp_path, bank):
    shop = killed(tmp_path, bank, "pay")
    shop.graph.update_state(on_thread(), {"trail": ["note"]})
    shop.engine.answer(shop.engine.ledger.pending()[0].id, "partial", PAID)
    shop.work()
    assert (shop.trail, len(bank.requests)) == (["quote", "note", "pay", "ship"], 1)


def test_a_write_in_a_graph_on_another_thread_holds_the_node_around_it_back(tmp_path, bank):
    shop = killed(tmp_path, bank, "ship, at once", "graph_on_another_thread")
    shop.work(carry_on=True)
    [question] = shop.engine.ledger.pending(thread_id="t1")
    assert (question.reason, len(bank.requests)) == ("outcome_unknown", 1)


@pytest.mark.parametrize(
    ("dies", "before", "trail"), [("quote", "pay", ["quote"]), ("ship", "ship", WHOLE)]
)
def test_a_worker_stops_at_a_breakpoint_unless_the_run_had_passed_it(
    tmp_path, bank, dies, before, trail
):
    shop = killed(tmp_path, bank, dies, interrupt_before=[before])
    shop.work(carry_on=True)
    assert (shop.trail, shop.engine.ledger.pending()) == (trail, [])


def test_turns_on_a_thread_of_the_same_name_in_another_checkpointer_leave_it_alone(tmp_path, bank):
    shop = killed(tmp_path, bank, "quote")
    other = shop.engine.protect(shop.chain(shop.pay)).compile(checkpointer=sqlite_saver())
    for _ in range(2):
        other.invoke(shop.input, on_thread())
    assert shop.engine.worker(other, carry_on=True).run_once() == []
    assert [each.output for each in shop.work(carry_on=True)] == [{"trail": WHOLE}]


def test_a_stream_that_a_program_still_holds_as_it_exits_is_no_dead_run(tmp_path, bank):
    program = (
        "from tests.runs.shop import *; import sys; shop = Shop(*sys.argv[1:]); "
        "stream = shop.graph.stream(shop.input, on_thread()); next(stream)"
    )
    subprocess.run([sys.executable, "-c", program, tmp_path, bank.url], check=True, timeout=100)
    assert Shop(tmp_path, bank.url).statuses == []


def test_the_programs_own_resume_is_held_back_too(tmp_path, bank):
    shop = killed(tmp_path, bank, "pay")
    assert asked(shop.graph.invoke(None, on_thread()))["reason"] == "outcome_unknown"
    assert (len(bank.requests), len(shop.engine.ledger.pending())) == (1, 1)
    assert shop.statuses == ["paused"]


def test_no_worker_goes_over_a_write_that_no_guard_would_hold_back(tmp_path, bank):
    shop = killed(tmp_path, bank, "pay", "step_in_an_unguarded_node")
    assert shop.work(carry_on=True) == []
    question = shop.engine.ledger.carry_on(shop.engine.ledger.runs()[0].id)
    assert (question.reason, question.status, len(bank.requests)) == ("outcome_unknown", "open", 1)
    shop.engine.answer(question.id, "retry")
    assert [each.output for each in shop.work()] == [{"trail": WHOLE}]


def test_a_run_that_keeps_killing_its_worker_is_left_to_a_person(tmp_path, bank):
    shop = killed(tmp_path, bank, "quote")
    for _ in range(3):
        killed(tmp_path, bank, "quote", as_a_worker=True)
    for _ in range(2):
        shop.work(carry_on=True)
    [question] = shop.engine.ledger.pending()
    assert ("3 times" in question.hint, shop.statuses, bank.requests) == (True, ["abandoned"], [])
    shop.engine.answer(question.id, "retry")
    assert [each.outcome for each in shop.work()] == ["finished"]


def test_a_new_turn_carries_on_as_with_no_engine_and_the_doubt_stays_in_sight(tmp_path, bank):
    shop = killed(tmp_path, bank, "pay")
    assert "__interrupt__" not in shop.graph.invoke(shop.input, on_thread())
    [question] = shop.engine.ledger.pending()
    assert (question.may_have_acted, shop.work(carry_on=True)) == (True, [])
    with pytest.raises(InvalidAnswer, match="new input"):
        shop.engine.ledger.carry_on(shop.engine.ledger.runs()[0].id)


def test_the_next_turns_model_is_told_of_the_write_and_cannot_repeat_it(tmp_path, bank):
    shop = killed(tmp_path, bank, "pay", "agent")
    output = shop.graph.invoke(shop.input, on_thread())
    assert "may have taken effect: POST" in output["messages"][2].text
    assert (asked(output)["reason"], len(bank.requests)) == ("outcome_unknown", 1)
    assert len(shop.engine.ledger.pending()) == 1


@pytest.mark.parametrize(
    ("how", "cause"),
    [
        ({"durability": "exit"}, "never saved"),
        ({}, "deleted"),
        ({"context": {"user": 7}}, "context"),
        ({}, "renamed or removed"),
    ],
)
def test_a_run_that_cannot_be_resumed_says_why_and_keeps_its_answer(tmp_path, bank, how, cause):
    shop = killed(tmp_path, bank, "quote", **how)
    if cause == "deleted":
        shop.saver.delete_thread("t1")
    if cause == "renamed or removed":
        builder = StateGraph(Trail).add_node("offer", shop.quote).add_edge(START, "offer")
        shop.graph = shop.guarded(builder)
    shop.work(carry_on=True)
    [question] = shop.engine.ledger.pending()
    assert cause in question.waits_because
    shop.engine.answer(question.id, "retry")
    shop.work()
    [stuck] = shop.engine.ledger.store.questions.stuck()
    assert (cause in stuck.question.waits_because, bank.requests) == (True, [])
    assert shop.engine.answer(question.id, "stop").status == "carried_out"
    assert shop.statuses == ["stopped"]


def test_a_run_on_another_machine_is_dead_once_its_lease_has_run_out(engine):
    store = engine.ledger.store
    row = {"process": "elsewhere/1", "owner": "theirs", "is_durable": True, "since": "1"}
    store.runs.begin(StoredRun(id="run", thread_id="t1", began_with_input=True, **row))
    assert engine.ledger.pending() == []
    store.journal.write((update(leases).values(until=0), {}))
    assert [question.reason for question in engine.ledger.pending()] == ["abandoned"]


def test_a_run_that_died_as_its_input_was_stored_is_carried_on(tmp_path, bank):
    shop = killed(tmp_path, bank, "quote")
    runs = shop.engine.ledger.store.runs
    runs.change(*runs.open_on("t1"), checkpoint_id=None)
    shop.work(carry_on=True)
    assert shop.trail == WHOLE
