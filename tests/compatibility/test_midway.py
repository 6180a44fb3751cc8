"""Threads that a release stored in the middle of something go on, and repeat and lose nothing."""

import asyncio

import pytest
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.types import Command

from recovery_engine import Stopped
from recovery_engine.testing import FakeClock
from tests.agents.kit import is_paired, replies
from tests.compatibility import midway, stored
from tests.compatibility.midway import reply
from tests.kit import asked, history, on_thread, sqlite_saver

RELEASES = sorted(stored.HERE.glob(f"*/{midway.FOLDER}"))
ROWS = ["row 1", "row 2", "row 3", "row 4"]
ORDER = ["pack", "pay", "ship"]
PAUSED = {
    # The answers that it still needs, the work that is left, and its whole result.
    "second interrupt": (["blue"], ["large blue"], ["large blue"]),
    "inner graph": (["home"], ["ship home"], ["pay", "ship home"]),
    "finished task": (
        ["tip", "gift"],
        ["pay tip", "pay gift"],
        ["pay goods", "pay tax", "pay tip", "pay gift"],
    ),
    "task interrupts": (["blue"], ["large blue"], ["pay", "large blue"]),
    "task runs a graph": (["home"], ["ship home"], ["pay", "ship home"]),
    "task asks": (["retry"], ["mail"], ["pay", "mail"]),
    "fix interrupts": (["north"], ["set north", "fetch"], ["fetch"]),
    "batch asks": (["retry"], ["row 2"], ROWS),
}


@pytest.fixture
def clock():
    return FakeClock(start=midway.NOW + 0.5)


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.parent.name)
def open_thread(request, engine, tmp_path):
    stored.restore(request.param, tmp_path)

    def open_thread(name, saver=None):
        saver = saver or sqlite_saver(tmp_path / "checkpoints.db")
        return midway.Shop(name, engine, saver, mended=True)

    return open_thread


def as_stored(shop):
    """The interrupts, under the ids that the release gave out."""
    return {"__interrupt__": shop.graph.get_state(on_thread(shop.name)).interrupts}


def result(output):
    assert "__interrupt__" not in output
    return output.get("rows") or output["trail"]


def incidents(shop):
    return shop.engine.ledger.incidents(thread_id=shop.name)


@pytest.mark.parametrize("how", ["by id", "bare", "after a run with no answer"])
@pytest.mark.parametrize("name", PAUSED)
def test_a_paused_stage_takes_its_answer(open_thread, name, how):
    shop, (answers, left, whole) = open_thread(name), PAUSED[name]
    output = as_stored(shop)
    if how == "after a run with no answer":
        assert reply(shop.run(None), "same id") == reply(output, "same id")
    for answer in answers:
        output = shop.run(Command(resume=answer) if how == "bare" else reply(output, answer))
    assert (shop.done, result(output)) == (left, whole)
    assert {incident.result for incident in incidents(shop)} == {"recovered"}


def test_finished_tasks_are_found_on_an_event_loop_too(open_thread, tmp_path):
    answers, left, whole = PAUSED["finished task"]

    async def answer_all(output):
        async with AsyncSqliteSaver.from_conn_string(str(tmp_path / "checkpoints.db")) as saver:
            shop = open_thread("finished task", saver)
            for answer in answers:
                output = await shop.graph.ainvoke(reply(output, answer), on_thread(shop.name))
        return shop.done, result(output)

    assert asyncio.run(answer_all(as_stored(open_thread("finished task")))) == (left, whole)


@pytest.mark.parametrize(
    ("name", "work", "slept"),
    [("waiting", "fetch", 1.5), ("failure written", "pay", 2), ("drained", "fetch", 2)],
)
def test_retries_count_on_from_where_they_were(open_thread, clock, name, work, slept):
    shop = open_thread(name)
    assert (result(shop.run(None)), shop.done, sum(clock.sleeps)) == ([work], [work], slept)
    [incident] = incidents(shop)
    assert history(incident) == [("retry", "failed"), ("retry", "succeeded")]


@pytest.mark.parametrize(
    ("name", "left", "whole"),
    [
        ("after an unsafe call", ["ship"], ORDER),
        ("ordered, after an unsafe call", ["ship"], ORDER),
        ("batch round", ["row 3"], ROWS),
    ],
)
def test_a_killed_retry_does_only_what_is_left(open_thread, name, left, whole):
    shop = open_thread(name)
    assert (result(shop.run(None)), shop.done) == (whole, left)


@pytest.mark.parametrize(
    ("name", "left", "whole"),
    [
        ("in an unsafe call", ["pay", "ship"], ORDER),
        ("ordered, in an unsafe call", ["pay", "ship"], ORDER),
        ("success written", ["pay"], ["pay"]),
        ("unsafe batch round", ["row 3"], ROWS),
    ],
)
def test_an_unsafe_call_whose_result_was_lost_is_not_repeated_unasked(
    open_thread, name, left, whole
):
    shop = open_thread(name)
    output = shop.run(None)
    assert (asked(output)["reason"], shop.done) == ("outcome_unknown", [])
    assert (result(shop.run(reply(output, "retry"))), shop.done) == (whole, left)


@pytest.mark.parametrize(
    ("name", "left", "ending"),
    [
        ("batch cancel", ["undo row 2", "undo row 1"], r"was cancelled\.(?! Could not)"),
        ("unsafe batch cancel", ["undo row 1"], "1 item, first 2: .* its outcome is unknown"),
    ],
)
def test_a_killed_cancel_undoes_the_rest(open_thread, name, left, ending):
    shop = open_thread(name)
    with pytest.raises(Stopped, match=ending):
        shop.run(None)
    assert shop.done == left
    assert {incident.result for incident in incidents(shop)} == {"stopped"}


@pytest.mark.parametrize(
    ("name", "answer", "left"),
    [
        ("undo asks", "retry", ["undo hotel", "undo flight"]),
        ("undo interrupts", "yes", ["undo hotel ill yes", "undo flight"]),
        ("undo ended", None, ["undo flight"]),
    ],
)
def test_a_half_undone_run_undoes_the_rest(open_thread, name, answer, left):
    shop = open_thread(name)
    with pytest.raises(Stopped, match=r"Undone: car, hotel, flight\."):
        shop.run(answer and reply(as_stored(shop), answer))
    assert shop.done == left


@pytest.mark.parametrize(
    ("name", "left", "told"),
    [
        ("hand-over planned", [], "no such column"),
        ("tool's mistake", [], "no such column"),
        ("tool's refusal", [], "No such order"),
        ("tool's alternative", ["mirror"], "mirror"),
    ],
)
def test_a_failed_tool_is_not_run_again(open_thread, name, left, told):
    shop = open_thread(name)
    output = shop.run(None)
    [message] = replies(output)
    assert told in message.text and is_paired(output["messages"])
    assert (shop.done, output["messages"][-1].text) == (left, "done")


@pytest.mark.parametrize(
    ("name", "call", "said"),
    [
        ("fallback", "spare", "spare"),
        ("borrowed fallback", "spare", "spare"),
        ("re-ask", "main corrected", "main"),
    ],
)
def test_a_failed_model_call_makes_its_next_move(open_thread, name, call, said):
    shop = open_thread(name)
    assert (shop.run(None)["messages"][-1].text, shop.done) == (said, [call])
