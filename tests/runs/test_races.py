"""Races between runs, workers and people, each held still at the moment that matters."""

import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx
import pytest
from langgraph.graph import START, StateGraph

from recovery_engine import AlreadyAnswered, Engine
from recovery_engine.core import turns
from recovery_engine.core.modes import wait_until
from recovery_engine.core.run import LiveRun
from recovery_engine.graph.exclusive import _Hold
from recovery_engine.graph.pause import Pause
from recovery_engine.ledger.claims import Intents
from recovery_engine.protocol.errors import LedgerError
from recovery_engine.protocol.questions import Answer
from recovery_engine.testing import FaultyService, Reply
from recovery_engine.worker.resumer import Resumer
from tests.fleet.agent import die, exit_code, in_process
from tests.kit import Script, Trail, adds, asked, denied, on_thread, reply, sqlite_saver, two_steps


@contextmanager
def worker_in_mid_call(engine, graph, pay):
    """Pause the thread, and let a worker retry `pay`, whose call returns when the block ends."""
    engine.answer(asked(graph.invoke({"trail": []}, on_thread()))["id"], "retry")
    with ThreadPoolExecutor(1) as pool:
        resuming = pool.submit(engine.resume, graph)
        assert pay.begun.wait(30)
        try:
            yield
        finally:
            pay.may_return.set()
        assert [resumed.outcome for resumed in resuming.result()] == ["superseded"]


class Payment:
    """Is refused once. Its next call takes effect, and waits before it returns."""

    def __init__(self, books):
        self.books, self._first = books, Script(denied(), None)
        self.begun, self.may_return = threading.Event(), threading.Event()
        books.write_text("")

    @property
    def times(self):
        return len(self.books.read_text())

    def __call__(self, state):
        self._first()
        with self.books.open("a") as books:
            books.write(".")
        if not self.begun.is_set():
            self.begun.set()
            self.may_return.wait(30)
        return {"trail": ["paid"]}


@pytest.fixture
def pay(tmp_path):
    return Payment(tmp_path / "books.txt")


def test_an_outranked_call_that_returns_late_still_holds_a_later_turn_back(engine, pay):
    graph = two_steps(engine.node(pay, idempotent=False))
    with worker_in_mid_call(engine, graph, pay):
        graph.invoke({"trail": []}, on_thread(), interrupt_before=["work"])
    output = graph.invoke({"trail": []}, on_thread())
    assert pay.times == 1
    assert asked(output)["reason"] == "outcome_unknown"


def test_an_answer_about_a_cut_off_write_cannot_be_beaten_when_its_step_asks(
    engine, pay, monkeypatch
):
    graph = two_steps(engine.node(pay, idempotent=False))
    with worker_in_mid_call(engine, graph, pay):
        graph.invoke({"trail": []}, on_thread(), interrupt_before=["work"])
    [cut_off] = engine.ledger.pending()
    engine.ledger.store.questions.claim(cut_off.id, Answer("skip"))
    questions = engine.ledger.store.questions
    add = questions.add

    def add_and_answer_at_once(question, *args, **options):
        add(question, *args, **options)
        with suppress(AlreadyAnswered):
            engine.ledger.answer(question.id, "retry")

    monkeypatch.setattr(questions, "add", add_and_answer_at_once)
    assert graph.invoke(None, on_thread())["trail"] == ["after"]
    assert pay.times == 1


def test_carrying_on_a_run_that_has_just_failed_again_gives_a_new_order(engine, monkeypatch):
    builder = StateGraph(Trail).add_node("work", engine.node(adds("work")))
    builder.add_node("audit", Script(OSError("down"), OSError("down"), {"trail": ["audit"]}))
    graph = builder.add_edge(START, "work").add_edge("work", "audit").compile(sqlite_saver())
    with pytest.raises(OSError):
        graph.invoke({"trail": []}, on_thread())
    [run] = engine.ledger.runs()
    engine.ledger.carry_on(run.id)
    settle = Resumer._settle

    def carry_on_before_the_worker_has_tidied_up(*args):
        engine.ledger.carry_on(run.id)
        return settle(*args)

    with monkeypatch.context() as patch:
        patch.setattr(Resumer, "_settle", carry_on_before_the_worker_has_tidied_up)
        assert [resumed.outcome for resumed in engine.resume(graph)] == ["failed"]
    assert [resumed.outcome for resumed in engine.resume(graph)] == ["finished"]


def paying(folder, kill=None):
    """An engine and a graph with an unsafe payment, whose process dies at the point `kill`."""

    def pay(state):
        with (folder / "books.txt").open("a") as books:
            books.write(".")
        if kill == "after paying":
            die()

    if kill == "before the intent":
        Intents.claim = lambda *args: die()
    if kill == "as the step takes the answer":
        Pause._replace_earlier_questions = lambda self: die()
    engine = Engine(folder / "ledger.db")
    return engine, two_steps(engine.node(pay, idempotent=False), sqlite_saver(folder / "graph.db"))


def start_paying(folder, kill):
    paying(folder, kill)[1].invoke({"trail": []}, on_thread())


def resume_paying(folder, kill):
    engine, graph = paying(folder, kill)
    engine.resume(graph)


@pytest.mark.parametrize("between", [[], ["as the step takes the answer"]])
def test_an_answer_that_a_write_had_no_effect_allows_only_one_more(tmp_path, between):
    assert exit_code(in_process(start_paying, tmp_path, "before the intent")) == -signal.SIGKILL
    engine, graph = paying(tmp_path)
    with engine:
        engine.answer(engine.ledger.pending()[0].id, "retry")
        for kill in (*between, "after paying"):
            assert exit_code(in_process(resume_paying, tmp_path, kill)) == -signal.SIGKILL
        engine.resume(graph)
        assert (tmp_path / "books.txt").read_text() == "."
        assert [question.reason for question in engine.ledger.pending()] == ["outcome_unknown"]


def test_a_new_turn_does_not_repeat_an_unmarked_write_that_a_worker_left_in_doubt(engine):
    with FaultyService(Reply(403), Reply(drop=True), Reply()) as bank:

        def pay(state):
            httpx.post(f"{bank.url}/pay").raise_for_status()

        graph = two_steps(engine.node(pay))
        engine.answer(asked(graph.invoke({"trail": []}, on_thread()))["id"], "retry")
        assert [resumed.outcome for resumed in engine.resume(graph)] == ["paused"]
        outputs = [graph.invoke({"trail": []}, on_thread()) for _ in range(2)]
        assert len(bank.requests) == 2
        assert [asked(output)["reason"] for output in outputs] == ["outcome_unknown"] * 2
        engine.answer(asked(outputs[-1])["id"], "retry")
        assert [resumed.outcome for resumed in engine.resume(graph)] == ["finished"]


def test_a_turn_that_is_carried_on_still_holds_an_outranked_unmarked_write_back(engine, pay):
    builder = StateGraph(Trail).add_node("think", Script({}, OSError("down"), {}))
    builder.add_node("pay", engine.node(pay))
    graph = builder.add_edge(START, "think").add_edge("think", "pay").compile(sqlite_saver())
    with worker_in_mid_call(engine, graph, pay), pytest.raises(OSError):
        graph.invoke({"trail": []}, on_thread())
    output = graph.invoke(None, on_thread())
    assert pay.times == 1
    assert asked(output)["reason"] == "outcome_unknown"


def test_an_undo_that_a_new_turn_has_waited_for_leaves_no_question(engine, monkeypatch):
    undoing, waiting, store_end = threading.Event(), threading.Event(), LiveRun._store_end

    def unbook(state, update):
        undoing.set()
        waiting.wait(30)

    def wait_and_tell(*args):
        waiting.set()
        return wait_until(*args)

    def end_slowly(run, *args):
        time.sleep(run.row.by_worker)
        return store_end(run, *args)

    builder = StateGraph(Trail).add_node("book", engine.node(adds("book"), undo=unbook))
    builder.add_node("pay", engine.node(Script(denied(), {"trail": ["pay"]})))
    graph = builder.add_edge(START, "book").add_edge("book", "pay").compile(sqlite_saver())
    engine.answer(asked(graph.invoke({"trail": []}, on_thread()))["id"], "undo")
    monkeypatch.setattr(turns, "wait_until", wait_and_tell)
    monkeypatch.setattr(LiveRun, "_store_end", end_slowly)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(engine.resume, graph)
        assert undoing.wait(30)
        graph.invoke({"trail": []}, on_thread())
    assert engine.ledger.pending() == []


def test_an_answer_that_waited_for_a_dead_worker_holds_that_workers_write_back(
    tmp_path, monkeypatch
):
    engine, graph = paying_unmarked(tmp_path, first=denied())
    output, take = graph.invoke({"trail": []}, on_thread()), _Hold.take
    engine.answer(asked(output)["id"], "retry")

    def take_after_a_worker(hold):
        if not (tmp_path / "books.txt").exists():
            assert exit_code(in_process(resume_and_die, tmp_path)) == -signal.SIGKILL
        return take(hold)

    monkeypatch.setattr(_Hold, "take", take_after_a_worker)
    with engine:
        output = graph.invoke(reply(output, "retry"), on_thread())
    assert (tmp_path / "books.txt").read_text() == "."
    assert asked(output)["reason"] == "outcome_unknown"


def paying_unmarked(folder, *, first=None, then=lambda: None):
    """An engine and a graph whose payment raises `first` once, and calls `then` after it pays."""
    start = Script(first, None)

    def pay(state):
        start()
        with (folder / "books.txt").open("a") as books:
            books.write(".")
        then()

    engine = Engine(folder / "ledger.db")
    return engine, two_steps(engine.node(pay), sqlite_saver(folder / "graph.db"))


def resume_and_die(folder):
    engine, graph = paying_unmarked(folder, then=die)
    engine.resume(graph)


def test_an_undo_that_is_ordered_just_after_a_new_turn_becomes_a_question(engine, monkeypatch):
    monkeypatch.setattr(turns, "close_questions", lambda *_: None)  # As while the turn runs.
    builder = StateGraph(Trail).add_node("book", engine.node(adds("book"), undo=lambda *_: None))
    builder.add_node("pay", engine.node(Script(denied(), {"trail": ["pay"]})))
    graph = builder.add_edge(START, "book").add_edge("book", "pay").compile(sqlite_saver())
    question = asked(graph.invoke({"trail": []}, on_thread()))
    graph.invoke({"trail": []}, on_thread(), interrupt_before=["book"])
    assert engine.ledger.store.questions.claim(question["id"], Answer("undo"))
    engine.resume(graph)
    assert [question.code for question in engine.ledger.pending()] == ["UNDO_CUT_OFF"]


def test_an_answer_that_comes_as_a_step_replaces_its_question_is_used(engine, pay, monkeypatch):
    graph = two_steps(engine.node(pay, idempotent=False))
    with worker_in_mid_call(engine, graph, pay):
        graph.invoke({"trail": []}, on_thread(), interrupt_before=["work"])
    [cut_off], questions = engine.ledger.pending(), engine.ledger.store.questions
    supersede = questions.supersede

    def answer_and_supersede(ids):
        questions.claim(cut_off.id, Answer("skip"))
        return supersede(ids)

    monkeypatch.setattr(questions, "supersede", answer_and_supersede)
    assert graph.invoke(None, on_thread())["trail"] == ["after"]


def test_an_answer_that_a_step_missed_as_it_asked_is_used_when_it_resumes(engine, pay, monkeypatch):
    graph = two_steps(engine.node(pay, idempotent=False))
    with worker_in_mid_call(engine, graph, pay):
        graph.invoke({"trail": []}, on_thread(), interrupt_before=["work"])
    [cut_off] = engine.ledger.pending()
    engine.ledger.store.questions.claim(cut_off.id, Answer("skip"))
    with monkeypatch.context() as patch:  # As when the ledger is away for that one read.
        patch.setattr(Pause, "_earlier_questions", lambda self: [])
        assert asked(graph.invoke(None, on_thread()))["reason"] == "outcome_unknown"
    assert graph.invoke(None, on_thread())["trail"] == ["after"]
    assert (pay.times, engine.ledger.pending()) == (1, [])


def test_an_outranked_worker_that_ends_at_once_leaves_its_write_to_the_new_turn(
    engine, pay, monkeypatch
):
    graph, runs = two_steps(engine.node(pay)), engine.ledger.store.runs
    engine.answer(asked(graph.invoke({"trail": []}, on_thread()))["id"], "retry")
    stop_workers = runs.stop_workers

    def stop_and_let_the_worker_end(*run):
        stop_workers(*run)
        pay.may_return.set()
        resuming.result()

    monkeypatch.setattr(runs, "stop_workers", stop_and_let_the_worker_end)
    with ThreadPoolExecutor(1) as pool:
        resuming = pool.submit(engine.resume, graph)
        assert pay.begun.wait(30)
        output = graph.invoke({"trail": []}, on_thread())
    assert pay.times == 1
    assert asked(output)["reason"] == "outcome_unknown"


def test_a_turn_that_cannot_store_its_input_leaves_the_outranked_write_on_record(
    engine, pay, monkeypatch
):
    graph = two_steps(engine.node(pay))
    engine.answer(asked(graph.invoke({"trail": []}, on_thread()))["id"], "retry")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(engine.resume, graph)
        assert pay.begun.wait(30)
        with monkeypatch.context() as patch, pytest.raises(OSError):
            patch.setattr(graph.checkpointer, "put", lambda *_: Script(OSError("down"))())
            graph.invoke({"trail": []}, on_thread(), durability="sync")
        pay.may_return.set()
    assert [resumed.outcome for resumed in engine.resume(graph)] == ["paused"]
    assert pay.times == 1


def test_a_turn_that_fails_as_it_outranks_a_worker_leaves_the_write_to_the_next(
    engine, pay, monkeypatch
):
    graph = two_steps(engine.node(pay))
    engine.answer(asked(graph.invoke({"trail": []}, on_thread()))["id"], "retry")

    def away(*_):
        raise LedgerError("down")

    with ThreadPoolExecutor(1) as pool:
        pool.submit(engine.resume, graph)
        assert pay.begun.wait(30)
        with monkeypatch.context() as patch:
            patch.setattr(engine.ledger.store.cut_off, "ask_about_writes", away)
            graph.invoke({"trail": []}, on_thread(), interrupt_before=["work"])
        output = graph.invoke({"trail": []}, on_thread())
        pay.may_return.set()
    assert (asked(output)["reason"], pay.times) == ("outcome_unknown", 1)


def test_an_undo_that_is_left_to_a_person_is_not_also_done_by_a_worker(engine, monkeypatch):
    unbook = Script(None)
    builder = StateGraph(Trail).add_node(
        "book", engine.node(adds("book"), undo=lambda *_: unbook())
    )
    builder.add_node("pay", engine.node(Script(denied())))
    graph = builder.add_edge(START, "book").add_edge("book", "pay").compile(sqlite_saver())
    engine.answer(asked(graph.invoke({"trail": []}, on_thread()))["id"], "undo")
    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(graph.checkpointer, "put", lambda *_: Script(OSError("down"))())
        graph.invoke({"trail": []}, on_thread(), durability="sync", interrupt_before=["book"])
    assert [question.code for question in engine.ledger.pending()] == ["UNDO_CUT_OFF"]
    assert (engine.resume(graph), unbook.calls) == ([], 0)


def test_a_worker_gives_way_to_a_turn_that_is_yet_to_store_its_input(engine, monkeypatch):
    pay = Script(denied(), {})
    graph = two_steps(engine.node(pay))
    engine.answer(asked(graph.invoke({"trail": []}, on_thread()))["id"], "retry")
    outrank, outcomes = turns.outrank, []

    def outrank_and_let_a_worker_try(*args):
        news = outrank(*args)
        with ThreadPoolExecutor(1) as pool:
            outcomes.extend(each.outcome for each in pool.submit(engine.resume, graph).result())
        return news

    monkeypatch.setattr(turns, "outrank", outrank_and_let_a_worker_try)
    graph.invoke({"trail": []}, on_thread(), interrupt_before=["work"])
    assert (outcomes, pay.calls) == (["busy"], 1)


@pytest.mark.parametrize("options", [{}, {"idempotent": False}])
def test_a_retry_after_an_unknown_outcome_is_itself_in_doubt_when_outranked(engine, options):
    begun, may_return = threading.Event(), threading.Event()
    with FaultyService(Reply(drop=True), Reply()) as bank:

        def pay(state):
            httpx.post(f"{bank.url}/pay")
            if not begun.is_set():
                begun.set()
                may_return.wait(30)

        pay.begun, pay.may_return = begun, may_return
        graph = two_steps(engine.node(pay, **options))
        with worker_in_mid_call(engine, graph, pay):
            graph.invoke({"trail": []}, on_thread(), interrupt_before=["work"])
        output = graph.invoke({"trail": []}, on_thread())
        assert (len(bank.requests), asked(output)["reason"]) == (2, "outcome_unknown")


def test_an_outranked_worker_begins_no_further_undo(engine):
    undoing, may_go_on, unbook = threading.Event(), threading.Event(), Script(None)

    def refund(state, update):
        undoing.set()
        may_go_on.wait(30)

    builder = StateGraph(Trail).add_edge(START, "book")
    book = engine.node(adds("book"), idempotent=False, undo=lambda *_: unbook())
    pay = engine.node(adds("pay"), idempotent=False, undo=refund)
    builder.add_sequence([("book", book), ("pay", pay), ("ship", engine.node(Script(denied())))])
    graph = builder.compile(sqlite_saver())
    engine.answer(asked(graph.invoke({"trail": []}, on_thread()))["id"], "undo")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(engine.resume, graph)
        assert undoing.wait(30)
        engine.ledger.store.runs.stop_workers("t1")
        may_go_on.set()
    assert unbook.calls == 0


def test_a_turn_outranks_a_worker_that_has_begun_and_is_yet_to_take_the_run_over(
    engine, pay, monkeypatch
):
    graph, runs = two_steps(engine.node(pay)), engine.ledger.store.runs
    engine.answer(asked(graph.invoke({"trail": []}, on_thread()))["id"], "retry")
    pay.may_return.set()
    take_over = runs.take_over
    has_begun, is_outranked, has_ended = (threading.Event() for _ in range(3))

    def take_over_late(id, own):
        has_begun.set()
        assert is_outranked.wait(30)
        return take_over(id, own)

    def close_late(*args, close=turns._close):
        close(*args)
        if args[1].began_with_input:  # The turn has ended the old run, and stored nothing yet.
            is_outranked.set()
            assert has_ended.wait(30)

    monkeypatch.setattr(runs, "take_over", take_over_late)
    monkeypatch.setattr(turns, "_close", close_late)
    with ThreadPoolExecutor(1) as pool:
        resuming = pool.submit(engine.resume, graph)
        resuming.add_done_callback(lambda _: has_ended.set())
        assert has_begun.wait(30)
        graph.invoke({"trail": []}, on_thread(), interrupt_before=["work"])
    assert pay.times == 0
    assert not engine.ledger.runs(status="running")
