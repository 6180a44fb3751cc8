"""One URL with several recipients, of which one is bad."""

import json

import pytest
import typer

from recovery_engine.cli.notify import notify
from recovery_engine.config import Config
from recovery_engine.ledger.tables import notices
from recovery_engine.testing import Reply
from tests.kit import all_bytes, denied, on_thread
from tests.notices.kit import answer_all, failing, work_for

GOOD, BAD = "lead@example.org", "typo@example.org"
BEGUN, OVER = "1 thread waiting for an answer in work", "The fault in work is over"


def subjects(mail, person):
    return [each["subject"] for each in mail.boxes[person]]


@pytest.mark.parametrize(
    "people", [f"to={GOOD},{BAD}", f"to={GOOD}&cc={BAD}", f"to={BAD}&bcc={GOOD}"]
)
def test_the_others_get_each_notice_once_from_any_worker(engine, clock, mail, caplog, people):
    mail.unknown.add(BAD)
    graph, _ = failing(engine, denied())

    def two_workers_look():
        for _ in range(2):
            work_for(1, engine.worker(graph, notify=f"{mail.url}&{people}"), clock)

    two_workers_look()
    assert subjects(mail, GOOD) == [BEGUN]
    assert "for 'typ...' of its recipients; the others have it" in caplog.text
    answer_all(engine, "skip")
    two_workers_look()
    graph.invoke({"trail": []}, on_thread("later"))
    two_workers_look()
    mail.unknown.clear()
    two_workers_look()
    assert (subjects(mail, GOOD), subjects(mail, BAD)) == ([BEGUN, OVER, BEGUN], [BEGUN])


def test_a_recipient_that_stays_bad_is_given_up(make_engine, location, clock, mail):
    mail.unknown.add(BAD)
    engine = make_engine(ledger=location)
    worker = engine.worker(failing(engine, denied())[0], notify=f"{mail.url}&to={GOOD},{BAD}")
    worker.run_once()
    answer_all(engine, "skip")
    work_for(600, worker, clock, passes=4)
    assert subjects(mail, GOOD) == [BEGUN, OVER]
    assert engine.ledger.store.journal.rows(notices.select()) == []


@pytest.mark.parametrize(
    "url",
    [
        "slack://TAAAAAAAA/BBBBBBBBB/cccccccccccccccccccccccc/#c4040404/#c7171717",
        "slack://xoxb-1234-1234-abcdefabcdef/#c4040404/#c7171717",
        "tgram://123456789:abcdefg_hijklmnop/4040404/7171717",
        "mmost://127.0.0.1/abcdefabcdefabcdefabcdef12?channels=c4040404,c7171717",
        "ntfy://127.0.0.1/c4040404/c7171717?mode=private&retry=2",
    ],
)
def test_so_it_is_in_a_chat(engine, clock, every_service, tmp_path, caplog, url):
    def reply(request):
        fine = b"ok" if request.path.startswith("/services") else {"ok": True, "channel": "C1"}
        return Reply(404) if b"4040404" in request.body else Reply(200, fine)

    every_service.route(None, reply)
    work_for(3, engine.worker(failing(engine, denied())[0], notify=url), clock)
    sent = [request.body for request in every_service.requests]
    assert [sum(name in body for body in sent) for name in (b"7171717", b"4040404")] == [1, 3]
    assert "status 404 for '" in caplog.text and "4040404" not in caplog.text
    assert b"7171717" not in all_bytes(tmp_path)


def test_of_a_split_notice_only_the_missing_piece_is_sent_again(engine, clock, chat, monkeypatch):
    monkeypatch.setattr("apprise.plugins.ntfy.NotifyNtfy.body_maxlen", 100)
    chat.route(None, Reply(), Reply(500), Reply())
    url = f"{chat.url.replace('http', 'ntfy')}/topic?mode=private&overflow=split"
    work_for(3, engine.worker(failing(engine, denied())[0], notify=url), clock)
    first, second, *later = (json.loads(each.body)["message"] for each in chat.requests)
    assert later.count(second) == 1 and first not in later


def test_the_command_names_the_bad_one_and_fails(mail, capsys):
    mail.unknown.add(BAD)
    with pytest.raises(typer.Exit) as ended:
        notify([f"{mail.url}&to={GOOD},{BAD}"], config=Config())
    assert (ended.value.exit_code, len(mail.boxes[GOOD])) == (1, 1)
    assert "'typ...' of its recipients" in capsys.readouterr().err
