"""What a release stored of unmarked graphs, of their runs and of the reader still works."""

import pytest

from recovery_engine import Stopped
from recovery_engine.testing import FakeClock
from tests.compatibility import midway, stored, unmarked
from tests.compatibility.test_midway import ORDER, PAUSED, ROWS, as_stored, result
from tests.kit import Script, asked, on_thread, sqlite_saver

RELEASES = sorted(stored.HERE.glob(f"*/{unmarked.FOLDER}"))


@pytest.fixture
def clock():
    return FakeClock(start=midway.NOW + 600)


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.parent.name)
def saver(request, tmp_path, monkeypatch):
    stored.restore(request.param, tmp_path)
    monkeypatch.chdir(tmp_path)
    return sqlite_saver(tmp_path / "checkpoints.db")


def test_each_chat_finishes_and_pays_no_more(saver, make_engine, location, tmp_path):
    if "://" in location:
        stored.copy_ledger(tmp_path / "ledger.db", location)
    engine, expected = (
        make_engine(ledger=location),
        {
            "in doubt": ("outcome_unknown", "partial"),
            "killed paying": ("outcome_unknown", "partial"),
            "killed after paying": ("abandoned", "retry"),
            "model down": ("retries_exhausted", "retry"),
            "typed at": ("permanent", "retry"),
        },
    )
    for name, (reason, answer) in expected.items():
        [question] = engine.ledger.pending(thread_id=name)
        assert question.reason == reason
        engine.answer(question.id, answer, {} if answer == "partial" else None)
        chat = unmarked.graph(name, engine, saver, mended=True)
        [resumed] = engine.resume(chat, thread_id=name)
        assert resumed.output["messages"][-1].text == "Sent."
        assert engine.ledger.runs(thread_id=name)[0].ended_at is not None
    assert not unmarked.BOOKS.exists()


def test_a_killed_payment_is_held_back_from_the_programs_own_resume(saver, engine):
    chat = unmarked.graph("killed paying", engine, saver, mended=True)
    question = asked(chat.invoke(None, on_thread("killed paying")))
    assert (question["reason"], unmarked.BOOKS.exists()) == ("outcome_unknown", False)


def test_a_verdict_is_not_asked_for_again(saver, make_engine):
    engine = make_engine(reader=(reader := Script("permanent")))
    assert (engine.step(Script(Exception(unmarked.ODD), "spun"))(), reader.calls) == ("spun", 0)


def test_recoveries_that_were_cut_off_do_only_what_is_left(saver, engine):
    shops = {name: midway.Shop(name, engine, saver, mended=True) for name in unmarked.MIDWAY}
    for name in shops.keys() & PAUSED.keys():
        shop, (answers, left, whole) = shops[name], PAUSED[name]
        output = as_stored(shop)
        for answer in answers:
            output = shop.run(midway.reply(output, answer))
        assert (shop.done, result(output)) == (left, whole), name
    for name, left, whole in [
        ("waiting", ["fetch"], ["fetch"]),
        ("after an unsafe call", ["ship"], ORDER),
        ("batch round", ["row 3"], ROWS),
    ]:
        assert (result(shops[name].run(None)), shops[name].done) == (whole, left), name
    paying, undoing = shops["in an unsafe call"], shops["undo asks"]
    assert (asked(paying.run(None))["reason"], paying.done) == ("outcome_unknown", [])
    with pytest.raises(Stopped, match="Undone: car, hotel, flight"):
        undoing.run(midway.reply(as_stored(undoing), "retry"))
    assert undoing.done == ["undo hotel", "undo flight"]
