"""When a notice goes out, and when none does."""

import asyncio
import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest
from langgraph.types import Command
from sqlalchemy import Engine as Sql
from sqlalchemy import event, select

from recovery_engine import Failure, Policy
from recovery_engine.ledger import notices as tables
from recovery_engine.testing import FaultyService, Reply
from tests.kit import busy, denied, eventually, on_thread, two_steps
from tests.ledger.entries import at_once
from tests.notices.kit import address, answer_all, failing, heard, work_for

INBOX = "https://ops.example.org/inbox"


def rows(engine, table):
    return engine.ledger.store.journal.rows(select(table))


def test_workers_that_race_send_one_notice_and_one_when_it_is_over(make_engine, location, chat):
    engines = [make_engine(ledger=location) for _ in range(4)]
    graph, _ = failing(engines[0], denied(), 3)
    workers = [each.worker(graph, notify=address(chat), inbox_url=f"{INBOX}/") for each in engines]
    for _ in range(2):
        assert at_once(lambda worker: worker.run_once(), workers) == [[]] * 4
    [begun] = heard(chat)
    assert begun.startswith("3 threads waiting for an answer in work\nError: access denied\n")
    link = f"\n{INBOX}/?fault={engines[0].ledger.pending()[0].fingerprint}"
    assert begun.endswith(link)

    answer_all(engines[0], "skip")
    engines[0].resume(graph)
    for _ in range(2):
        assert at_once(lambda worker: worker.run_once(), workers) == [[]] * 4
    assert len(heard(chat)) == 2 and heard(chat)[1].startswith("The fault in work is over")
    assert heard(chat)[1].endswith(link)
    assert rows(engines[0], tables.notices) == []


def test_each_fault_has_its_notice_and_one_that_returns_has_another(engine, chat):
    graph, _ = failing(engine, denied())
    [question] = engine.ledger.pending()
    worker = engine.worker(graph, None, None, None, [address(chat)] * 2, INBOX)
    worker.run_once()
    assert heard(chat)[0].endswith(f"{INBOX}/?fault={question.fingerprint}")
    failing(engine, TimeoutError(), prefix="pay", name="pay", idempotent=False)
    worker.run_once()
    assert "in pay" in heard(chat)[1] and "may have taken effect" in heard(chat)[1]
    engine.answer(question.id, "skip")
    worker.run_once()
    graph.invoke({"trail": []}, on_thread("later"))
    worker.run_once()
    assert [text.split("\n")[0] for text in heard(chat)[2:]] == [
        "The fault in work is over",
        "1 thread waiting for an answer in work",
    ]


def test_a_retry_that_fails_again_does_not_end_the_fault(engine, chat):
    def work(state):
        worker.run_once()
        raise denied()

    graph = two_steps(engine.node(work))
    worker = engine.worker(failing(engine, denied(), 0, name="other")[0], notify=address(chat))
    graph.invoke({"trail": []}, on_thread())
    graph.invoke(Command(resume="retry"), on_thread())
    answer_all(engine, "retry")
    engine.resume(graph)
    worker.run_once()
    assert len(heard(chat)) == 1


def test_an_answer_that_nobody_carries_out_does_not_silence_the_fault(engine, clock, chat):
    graph, _ = failing(engine, denied())
    worker = engine.worker(failing(engine, denied(), 0)[0], notify=address(chat))
    worker.run_once()
    answer_all(engine, "skip")
    worker.run_once()
    assert len(heard(chat)) == 1
    clock.advance(3601)
    worker.run_once()
    graph.invoke({"trail": []}, on_thread("later"))
    worker.run_once()
    assert len(heard(chat)) == 3


def test_a_parked_fault_waits_for_page_after(make_engine, location, clock, chat):
    engine = make_engine(ledger=location)
    graph, work = failing(engine, busy(), 8)
    worker = engine.worker(graph, notify=address(chat))
    work_for(13, worker, clock, passes=3)
    assert heard(chat) == []
    work_for(5, worker, clock, passes=3)
    [notice] = heard(chat)
    assert notice.startswith("8 threads parked in work") and "keeps retrying" in notice
    work.turns = ({"trail": ["work"]},)
    work_for(7, worker, clock)
    assert len(heard(chat)) == 2 and engine.ledger.pending() == []


def test_a_short_outage_pages_nobody(engine, clock, chat):
    graph, work = failing(engine, busy())
    worker = engine.worker(graph, notify=address(chat))
    work_for(2, worker, clock)
    work.turns = ({"trail": ["work"]},)
    work_for(20, worker, clock, passes=5)
    assert heard(chat) == []


@pytest.mark.parametrize("whose", ["step", "agent", "worker"])
def test_page_after_may_be_the_steps_the_agents_or_the_workers(make_engine, clock, chat, whose):
    policies = {name: Policy() for name in ("agent", "worker")} | {whose: Policy(page_after=150)}
    options = {"policy": policies["step"]} if whose == "step" else {}
    graph, _ = failing(make_engine(policy=policies["agent"]), busy(), **options)
    worker = make_engine(policy=policies["worker"]).worker(graph, notify=address(chat))
    work_for(2, worker, clock)
    assert heard(chat) == []
    work_for(1, worker, clock)
    assert len(heard(chat)) == 1


def test_a_question_whose_parking_ends_early_is_announced_then(engine, clock, chat):
    graph, _ = failing(engine, busy(), policy=Policy(park_for=150))
    work_for(3, engine.worker(graph, notify=address(chat)), clock)
    [notice] = heard(chat)
    assert notice.startswith("1 thread waiting for an answer")


def test_only_the_channel_that_failed_is_told_again(engine, clock, chat, caplog):
    graph, _ = failing(engine, denied())
    with FaultyService(Reply(503), Reply(drop=True), Reply(200)) as flaky:
        worker = engine.worker(graph, notify=[address(flaky), address(chat)])
        worker.run_once()
        worker.run_once()
        assert len(flaky.requests) == 1
        work_for(5, worker, clock)
    assert (len(flaky.requests), len(chat.requests)) == (3, 1)
    assert "notify[1] (JSON) are held up: it answered with status 503" in caplog.text
    assert "could not be reached" in caplog.text


def test_a_fault_that_ends_before_it_could_be_announced_is_dropped(engine, clock):
    graph, _ = failing(engine, denied())
    with FaultyService(Reply(503), Reply(200)) as flaky:
        worker = engine.worker(graph, notify=address(flaky))
        worker.run_once()
        answer_all(engine, "skip")
        work_for(3, worker, clock)
    assert len(flaky.requests) == 1 and rows(engine, tables.notices) == []


def test_a_notice_whose_sender_died_is_sent_by_another(engine, clock, chat):
    from recovery_engine.notices.channel import Channel

    graph, _ = failing(engine, denied())
    book, channel = engine.ledger.store.notices, Channel(address(chat), "").id
    book.find_begun(channel, -1, 900)
    assert book.claim(channel)
    worker = engine.worker(graph, notify=address(chat))
    work_for(1, worker, clock)
    assert heard(chat) == []
    work_for(2, worker, clock)
    assert len(heard(chat)) == 1


def test_a_channel_that_hangs_holds_up_no_thread_no_channel_and_no_exit(engine, chat):
    reached, release, resumed = threading.Event(), threading.Event(), []

    def hang(request):
        reached.set()
        release.wait(100)
        return Reply(200)

    graph, _ = failing(engine, denied())
    with FaultyService(hang) as slow:
        urls = [f"{address(slow)}?rto=100", address(chat)]
        with engine.worker(graph, on_resumed=resumed.append, notify=urls, interval=0.02):
            eventually(lambda: reached.is_set() and chat.requests)
            answer_all(engine, "skip")
            eventually(lambda: resumed and len(chat.requests) == 2)
        assert len(slow.requests) == 1
        release.set()
        eventually(lambda: rows(engine, tables.notices)[0].told)


def test_a_running_worker_counts_the_threads_that_follow_at_once(engine, chat, monkeypatch):
    graph, _ = failing(engine, denied())
    later = ["t2", "t3"]

    def meanwhile(seconds):
        if later:
            graph.invoke({"trail": []}, on_thread(later.pop()))

    monkeypatch.setattr("recovery_engine.notices.notifier.time", SimpleNamespace(sleep=meanwhile))
    with engine.worker(graph, notify=address(chat)):
        [notice] = eventually(lambda: heard(chat))
    assert notice.startswith("3 threads")


def test_an_async_pass_waits_for_its_notices(engine, chat):
    graph, _ = failing(engine, denied())
    asyncio.run(engine.worker(graph, notify=address(chat)).arun_once())
    assert len(heard(chat)) == 1


def test_a_worker_with_no_failure_creates_no_ledger(engine, chat, tmp_path):
    engine.worker(failing(engine, denied(), 0)[0], notify=address(chat)).run_once()
    assert list(tmp_path.iterdir()) == []


def copies(engine, numbers, **changes):
    [first] = engine.ledger.store.questions.find(limit=1)
    for number in numbers:
        copy = replace(first.question, id=f"q{number}", thread_id=f"c{number}", **changes)
        engine.ledger.store.questions.add(copy, replace(first.origin, detached=True))


def test_a_look_takes_no_more_steps_with_a_larger_backlog(engine, chat, monkeypatch):
    monkeypatch.setattr(tables, "PAGE", 20)
    monkeypatch.setattr("recovery_engine.notices.notifier.PAGE", 20)
    graph, _ = failing(engine, denied())
    worker, steps = engine.worker(graph, notify=address(chat)), []

    def count(connection, cursor, statement, *_):
        counting = (lambda: steps.append(1)) if "recovery_notices" in statement else None
        connection.connection.driver_connection.set_progress_handler(counting, 10)

    def cost():
        worker.run_once()
        steps.clear()
        event.listen(Sql, "before_cursor_execute", count)
        try:
            worker.run_once()
        finally:
            event.remove(Sql, "before_cursor_execute", count)
        return len(steps)

    copies(engine, range(70))
    small = cost()
    copies(engine, range(70, 700))
    assert 0 < cost() <= 1.2 * small
    copies(engine, [700], fingerprint="v1:another", error="another")
    worker.run_once()
    assert len(heard(chat)) == 2 and "another" in heard(chat)[1]


def test_pruning_removes_what_a_channel_that_is_gone_left(make_engine, location, clock, chat):
    engine = make_engine(ledger=location, policy=Policy(page_after=0))
    graph, _ = failing(engine, busy())
    failing(engine, Failure("kept", category="permanent"), prefix="kept")
    engine.worker(graph, notify=address(chat)).run_once()
    engine.answer(engine.ledger.pending()[0].id, "skip")
    engine.resume(graph)
    engine.ledger.prune("1d")
    assert (len(rows(engine, tables.notices)), len(rows(engine, tables.page_times))) == (2, 1)
    clock.advance(2 * 86_400)
    engine.ledger.prune("1d")
    [kept] = rows(engine, tables.notices)
    assert "kept" in kept.told and rows(engine, tables.page_times) == []
