"""What a notice may hold, and where its URL may not go."""

import json
import logging
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from recovery_engine import Failure
from recovery_engine.notices.channel import Channel
from recovery_engine.notices.wording import inert
from recovery_engine.testing import FaultyService, Reply
from tests.kit import SECRET, SECRET_URL, all_bytes, denied
from tests.notices.kit import TOKEN, address, failing, heard, work_for

LOUD = (
    "no <!channel> <@U12> @everyone <at>ops</at> <b>x</b> [pay](http://x.example/y) "
    "**bold** _lean_ `code` ||hid|| :tada: #general"
)
MARKS = ["<!", "<@", "@every", "<at>", "<b>x", "](", "//x.", "**", " _lean", "`", "||", ":tada:"]
INBOX = "https://ops.example.org/in-box"


def loud(engine):
    return failing(engine, Failure(LOUD, category="permanent", hint=LOUD), name="@everyone")[0]


@pytest.mark.parametrize(
    "url",
    [
        "slack://TAAAAAAAA/BBBBBBBBB/cccccccccccccccccccccccc",
        "slack://TAAAAAAAA/BBBBBBBBB/cccccccccccccccccccccccc?blocks=yes",
        "discord://123456789/abcdefgh",
        "discord://123456789/abcdefgh?format=markdown",
        "tgram://123456789:abcdefg_hijklmnop/1234",
        "workflows://teams.invalid/abc123/sig456",
        "gchat://space/key/token",
        "mmost://chat.invalid/abcdefabcdefabcdefabcdef12",
    ],
)
def test_an_error_is_no_markup_or_mention_in_any_service(engine, every_service, url):
    engine.worker(loud(engine), notify=url, inbox_url=INBOX).run_once()
    [request] = every_service.requests
    sent = json.dumps(json.loads(request.body), ensure_ascii=False)
    assert "everyone" in sent and f"{INBOX}/?fault={engine.ledger.pending()[0].fingerprint}" in sent
    assert [mark for mark in [*MARKS, "#general", "mention"] if mark in sent] == []


def test_nor_in_an_email(engine, mail):
    engine.worker(loud(engine), notify=f"{mail.url}&to=b@example.org").run_once()
    [got] = mail.boxes["b@example.org"]
    sent = got["subject"] + got.get_body(("html", "plain")).get_content()
    assert "everyone" in sent and [mark for mark in MARKS if mark in sent] == []


PIECES = [*"*_`~[]()<>!&;#@\\|:/ \n\u200b\u202ea1", "[redacted]", "http://", "&lt;", "__"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), st.integers(5, 60))
def test_whatever_the_text_markdown_reads_it_as_text(text, limit):
    line = f"Error: {inert(text, limit)}".strip()
    _, inline, _ = MarkdownIt("commonmark").enable("strikethrough").parse(line)
    assert [(token.type, token.content) for token in inline.children] == [("text", line)]
    assert not re.search("[@<\n\u202e]|://", line)


def test_ordinary_text_stays_as_it_is():
    text = "KeyError: 'API_KEY' in tools.fetch_invoices at 12:30:45 (50% & more), key [redacted]"
    assert inert(text, 300) == text


def test_arabic_with_a_latin_word_is_marked_to_read_from_the_right():
    arabic, english = "فشل الدفع عبر Stripe للطلب", "The customer 'محمد' has no open invoice"
    assert inert(f"ValueError: {arabic}", 300) == f"ValueError: \u2067{arabic}\u2069"
    assert inert(english, 300) == english


def test_a_notice_is_masked_by_the_agent_and_by_the_worker(make_engine, chat):
    graph, _ = failing(make_engine(), RuntimeError(f"403 for ACME-77 from {SECRET_URL}"))
    make_engine(redact=r"ACME-\d+").worker(graph, notify=address(chat)).run_once()
    [notice] = heard(chat)
    assert "403" in notice and SECRET not in notice and "ACME" not in notice


def test_the_url_is_in_no_log_no_ledger_and_no_repr(engine, clock, caplog, tmp_path):
    caplog.set_level(1)
    graph, _ = failing(engine, denied())
    with FaultyService(Reply(404, TOKEN), Reply(drop=True), Reply(200)) as chat:
        worker = engine.worker(graph, notify=address(chat))
        work_for(4, worker, clock)
    assert len(chat.requests) == 3
    assert TOKEN not in caplog.text + repr(vars(worker)) + repr(Channel(address(chat), "notify"))
    assert TOKEN.encode() not in all_bytes(tmp_path)
    logging.getLogger("apprise").warning("the application's own")
    assert "the application's own" in caplog.text


@pytest.mark.parametrize(
    "url", [TOKEN, f"nosuch://{TOKEN}", f"slack://{TOKEN}", f"json://a json://{TOKEN}", ""]
)
def test_a_bad_url_is_refused_at_once_and_not_shown(engine, caplog, chat, url):
    caplog.set_level(1)
    with pytest.raises(ValueError, match=r"notify\[2\] is not a URL") as refusal:
        engine.worker(failing(engine, denied(), 0)[0], notify=[address(chat), url])
    assert TOKEN not in str(refusal.value) + caplog.text and refusal.value.__context__ is None


@pytest.mark.parametrize("url", ["ops.example.org", f"{INBOX}/?token=x", "http://a:b@host/", 5])
def test_an_inbox_url_must_be_fit_to_publish(engine, url):
    with pytest.raises(ValueError, match="inbox_url"):
        engine.worker(failing(engine, denied(), 0)[0], inbox_url=url)


def test_the_end_of_a_long_error_is_in_the_ledger_the_question_and_the_notice(engine, chat):
    middle, end = "the row of ACME was read, ", "the column vat_id is too short"
    error = RuntimeError(f"Import: {'a@b, ' * 300}{middle}{'more, ' * 300}{SECRET_URL} {end}")
    engine.worker(failing(engine, error)[0], notify=address(chat)).run_once()
    [incident], [question] = engine.ledger.incidents(), engine.ledger.pending()
    for text in (incident.error, incident.traceback, question.report, *heard(chat)):
        assert "Import: " in text and end in text and SECRET not in text
    assert middle in incident.traceback
