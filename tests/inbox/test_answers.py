"""What the server itself sees to: a repeat's second step, and the record of each answer."""

import json
import sqlite3
from contextlib import closing

import pytest
from langchain_core.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph
from starlette.testclient import TestClient

from recovery_engine import Failure
from recovery_engine.inbox import create_app
from tests.inbox.scenes import answer, failing, invoices, pause, payments, trip, words
from tests.kit import SECRET, SECRET_URL, Script, Trail, busy, denied, on_thread, sqlite_saver


@pytest.mark.parametrize(
    ("choice", "fields"),
    [("retry", {}), (" R", {}), ("alternative", {"value": '{"amount": 7}'})],
)
def test_every_way_to_repeat_needs_a_confirmation_of_that_call(engine, client, choice, fields):
    payments(engine, "ORD-1", "ORD-2")
    ours, other = engine.ledger.pending()
    for confirmed in ("", "yes", other.id):
        page = words(answer(client, [ours], choice, confirmed=confirmed, **fields))
        assert "Run charge again?" in page and ours.call in page and other.call not in page
    back = answer(client, [ours], choice, back="yes", note="my note", **fields)
    assert "Not recorded." in words(back) and 'value="my note"' in back.text
    assert engine.ledger.pending() == [ours, other]
    answer(client, [ours], choice, confirmed=ours.id, **fields)
    assert engine.ledger.pending() == [other]
    assert answer(client, [ours], choice, confirmed=ours.id, **fields).status_code == 409
    assert client.post(f"/api/questions/{other.id}/answer", json={"choice": "R"}).status_code == 200


def test_a_batch_and_a_doubt_that_was_left_behind_are_confirmed_too(engine, client):
    send = engine.bulk_node(Script(TimeoutError()), items="trail", into="trail", idempotent=False)
    builder = StateGraph(Trail).add_node("send", send).add_edge(START, "send")
    builder.compile(sqlite_saver()).invoke({"trail": ["figs"]}, on_thread("batch"))
    graph = failing(engine, TimeoutError(), idempotent=False)
    pause(engine, graph)
    graph.update_state(on_thread(), {"trail": []}, as_node="work")
    batch, left = engine.ledger.pending()
    assert "figs" in words(answer(client, [batch], "retry"))
    assert "Nothing runs now" in words(answer(client, [left], "retry"))
    assert engine.ledger.pending() == [batch, left]


def test_a_chats_card_shows_what_each_user_said_last(engine, client):
    def refund(order: str):
        """Refund an order."""
        raise denied()

    builder = StateGraph(MessagesState).add_node("tools", engine.tool_node([refund]))
    graph = builder.add_edge(START, "tools").compile(sqlite_saver())
    calling = AIMessage("", tool_calls=[{"name": "refund", "args": {"order": "7"}, "id": "1"}])
    blocks = [{"type": "text", "text": "<b>Mine</b>\ntoo"}]
    for thread, said in {"a": f"Refund {SECRET_URL} {'now ' * 200}", "b": blocks}.items():
        messages = [("user", "Hello"), ("ai", "Yes?"), ("user", said), calling]
        graph.invoke({"messages": messages}, on_thread(thread))
    long, short = (question.last_message for question in engine.ledger.pending())
    assert (long[:7], len(long), short) == ("Refund ", 300, "<b>Mine</b> too")
    reply = client.get("/")
    assert long in words(reply) and short in words(reply)
    assert not any(text in reply.text for text in (SECRET, "Hello", "<b>"))
    assert pause(engine, failing(engine)).last_message is None


def test_a_thread_that_joins_a_refused_form_is_not_held(engine, client):
    graph = failing(engine)
    ticked, unticked, joined = [pause(engine, graph, thread) for thread in "abc"]
    page = answer(client, [ticked], "partial", shown=[ticked.id, unticked.id]).text
    assert f'name="shown" value="{unticked.id}">' in page
    assert f'name="shown" value="{joined.id}" disabled>' in page


def test_refused_and_supplied_results_stay_with_their_authors(engine, client):
    graph = invoices(engine)
    question = pause(engine, graph)
    for name in ("ann", "bob"):
        engine.answer(question.id, "partial", {"invoice": f"{name}'s"}, f"{name} says", by=name)
        engine.resume(graph)
    reply = client.get("/")
    assert "Answered by bob" in words(reply) and "Note: bob says" in words(reply)
    assert 'value="bob says"' not in reply.text
    bob = TestClient(create_app(engine.ledger, user=lambda request: "bob"))
    assert 'value="bob says"' in bob.get("/").text
    pause(engine, graph, "another")
    assert "s</textarea>" not in bob.get("/").text

    value = json.dumps({"invoice": "77", "trail": [SECRET_URL, {"password": "hunter2"}]})
    sent = answer(client, [question], "partial", value=value)
    engine.resume(graph)
    story = words(client.get(f"/incidents/{question.incident_id}"))
    parts = ["by ann", "ann's", "ann says", "Refused", "by bob", "bob says", "by on-call", '"77"']
    assert sorted(parts, key=story.index) == parts
    assert "says" not in story.partition("by on-call")[2]
    for page in (story, words(sent), words(client.get("/", params={"question": question.id}))):
        assert '"invoice": "77"' in page and SECRET not in page and "hunter2" not in page


def test_a_refusal_that_an_earlier_release_stored_is_shown(engine, client, tmp_path):
    graph = invoices(engine)
    question = pause(engine, graph)
    given = engine.answer(question.id, "partial", {"invoice": "old"}).answer
    engine.resume(graph)
    with closing(sqlite3.connect(tmp_path / "ledger.db")) as database, database:
        stored = json.dumps(given.to_dict())
        database.execute("UPDATE recovery_questions SET refused_answer = ?", [stored])
    assert '{"invoice": "old"}' in words(client.get(f"/incidents/{question.incident_id}"))


def test_only_a_call_that_may_have_acted_goes_on_with_no_result(engine, client):
    graph, paid = payments(engine, "ORD-1", "ORD-2")
    by_form, by_code = engine.ledger.pending()
    client.post("/", data={"question": by_form.id, "supply": "partial", "value.partial.trail": ""})
    assert engine.answer(by_code.id, "B").answer.value == {}
    assert ([each.outcome for each in engine.resume(graph)], len(paid)) == (["finished"], 2)
    assert "needs a value" in words(answer(client, [pause(engine, failing(engine))], "partial"))


def test_a_skip_with_an_update_of_its_own_does_not_speak_of_the_old_state(engine, client):
    pause(engine, failing(engine, on_skip={"trail": ["skipped"]}))
    assert "old state" not in words(client.get("/"))


def test_an_undo_that_fails_leads_to_its_question_and_can_be_given_up(engine, client):
    graph = trip(engine, "flight", "hotel", stuck=["hotel"])
    question = pause(engine, graph)
    sent = answer(client, [question], "undo")
    engine.resume(graph)
    [stuck] = engine.ledger.pending()
    for url in (sent.url, f"/incidents/{question.incident_id}"):
        reply = client.get(url)
        assert "Undo failed" in words(reply) and f'/?question={stuck.id}">Answer its' in reply.text
    order, sent = sent, answer(client, [stuck], "stop")
    assert "Waiting" in words(sent) and "Paused again" not in words(client.get(order.url))
    engine.resume(graph)
    for url in (sent.url, f"/incidents/{question.incident_id}"):
        page = words(client.get(url))
        assert "Not undone: hotel, flight." in page and "too late" in page
        assert "Paused again" not in page and "The thread stopped" not in page


def test_a_cancelled_batch_names_what_it_could_not_undo(engine, client):
    def too_late(item, result):
        raise Failure("it has shipped", category="permanent")

    send = engine.bulk_node(Script("ok", denied()), items="trail", into="trail", undo=too_late)
    builder = StateGraph(Trail).add_node("send", send).add_edge(START, "send")
    graph = builder.compile(sqlite_saver())
    graph.invoke({"trail": ["figs", "pears"]}, on_thread())
    sent = answer(client, engine.ledger.pending(), "cancel")
    engine.resume(graph)
    assert "Could not undo 1 item" in words(client.get(sent.url))


def test_a_parked_incident_says_that_it_retries_by_itself(engine, client):
    question = pause(engine, failing(engine, busy()))
    assert "This retries by itself" in words(client.get(f"/incidents/{question.incident_id}"))
    engine.hold(question.id)
    assert "retries by itself" not in words(client.get(f"/incidents/{question.incident_id}"))


def test_a_notices_link_leads_to_the_other_threads_and_to_what_became_of_them(engine, client):
    graph = failing(engine)
    first = pause(engine, graph, "a&b")
    one, fault = {"question": first.id}, {"fault": first.fingerprint}
    reply = client.get("/", params=one)
    assert "other question" not in words(reply) and 'href="/thread?id=a%26b"' in reply.text
    second = pause(engine, graph, "c")
    assert "1 other question is open about the same fault" in words(client.get("/", params=one))
    engine.answer(first.id, "skip", by="lead")
    assert "1 other question is open" in words(client.get("/", params=one))
    engine.answer(second.id, "stop")
    engine.resume(graph)
    reply = client.get("/", params=fault)
    for text in ("No question about this fault is open", "Answered by lead", "The graph finished"):
        assert text in words(reply).partition("Latest answers")[0]
    assert "/incidents?fingerprint=" in reply.text
    assert "The ledger holds none" in words(client.get("/", params={"fault": "%\0"}))
