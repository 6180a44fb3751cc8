import re
import sqlite3
from contextlib import closing
from string import ascii_lowercase

import pytest
from langchain_core.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph

from recovery_engine import Failure, Policy
from recovery_engine.inbox import backlog
from tests.inbox.scenes import answer, failing, pause, trail, words
from tests.kit import SECRET, SECRET_URL, Script, Trail, adds, busy, denied, on_thread, sqlite_saver


def test_a_question_shows_its_error_hint_attempts_and_options(engine, client):
    question = pause(engine, failing(engine, busy(), policy=Policy(max_wakes=0)))
    page = words(client.get("/"))
    labels = [option.label for option in question.options]
    for text in ("the service is busy", question.hint, "retry x3", "All retries failed", *labels):
        assert text in page


@pytest.mark.parametrize(
    ("error", "options", "likely"),
    [
        (Failure("the key has expired", category="configuration"), {}, "Retry as it is"),
        (denied(), {}, "Skip this step"),
        (KeyError("total"), {}, "Run it again with changed input"),
        (denied(), {"alternatives": [adds("spare")]}, "Try the alternative"),
        (TimeoutError("timed out"), {"idempotent": False}, "It took effect."),
        (busy(), {}, None),
    ],
)
def test_the_likely_option_leads_and_a_parked_question_has_none(
    engine, client, error, options, likely
):
    pause(engine, failing(engine, error, **options))
    led = re.findall(
        r'class="option likely".*?>(.*?)</(?:button|summary)', client.get("/").text, re.S
    )
    assert [re.sub("<.*?>", "", text).strip()[: len(likely)] for text in led] == [likely] * bool(
        likely
    )


def test_a_card_says_what_happens_if_nobody_answers(engine, client, clock):
    policy = Policy(default_answer="skip", answer_within=7200)
    question = pause(engine, failing(engine, policy=policy))
    assert re.search(r"If nobody answers Skip this step.*\(in 2 h\)", words(client.get("/")))
    held = words(client.post("/", data={"question": question.id, "hold": "yes"}))
    assert "Held 1 question." in held and "If nobody answers" not in held
    assert "If nobody" in words(client.post("/", data={"question": question.id, "hold": "no"}))
    pause(engine, failing(engine, busy()), "t2")
    assert "This retries by itself" in words(client.get("/"))
    clock.advance(3600)
    assert "No worker has retried this lately" in words(client.get("/"))


def test_chosen_metadata_is_shown_redacted_and_outlasts_a_resume(make_engine, client):
    engine = make_engine(metadata_keys=["customer", "source", "absent"])
    graph = failing(engine)
    metadata = {"customer": "<b>Tern</b>", "source": SECRET_URL, "plan": "gold"}
    graph.invoke({"trail": []}, on_thread() | {"metadata": metadata})
    [first] = engine.ledger.pending()
    answer(client, [first], "retry")
    engine.resume(graph)
    [again] = engine.ledger.pending()
    assert again.metadata == first.metadata and list(again.metadata) == ["customer", "source"]
    assert "customer: <b>Tern</b>" in again.report
    for path in ("/", f"/incidents/{again.incident_id}"):
        reply = client.get(path)
        assert "customer <b>Tern</b>" in words(reply)
        assert not any(text in reply.text for text in ("<b>", SECRET, "gold"))
    with pytest.raises(TypeError, match="metadata_keys"):
        make_engine(metadata_keys=[7])


def test_a_question_shows_last_time_a_possible_effect_and_a_stated_wait(engine, client):
    graph = failing(engine)
    engine.answer(pause(engine, graph).id, "skip")
    engine.resume(graph)
    again = pause(engine, graph, "t2")
    pause(engine, failing(engine, TimeoutError("timed out"), idempotent=False), "t3")
    late = pause(engine, failing(engine, busy(retry_after=7200)), "t4")
    page = words(client.get("/"))
    assert f"Last time {again.last_time}" in page
    assert page.count("The call may have taken effect") == 1
    assert f"{late.not_before:%H:%M} UTC (in 2 h)" in page


def test_an_answer_waits_until_the_program_resumes(engine, client):
    graph = failing(engine)
    question = pause(engine, graph)
    reply = answer(client, [question], "partial", value='{"trail": ["mine"]}', note="by hand")
    assert "Waiting It is carried out when your program" in words(reply)
    assert engine.ledger.question(question.id).answer.note == "by hand"
    engine.resume(graph)
    assert trail(graph) == ["mine", "after"]
    assert "The graph finished." in words(client.get("/"))


def test_a_refused_answer_says_why_and_keeps_what_was_typed(engine, client):
    question = pause(engine, failing(engine))
    for choice, fields, why in [
        ("partial", {"value": "{oops"}, "not JSON (line 1, column 2)"),
        ("partial", {"value": "[" * 100_000}, "nested too deeply"),
        ("partial", {"value": '{"trail": [NaN]}'}, "must be JSON"),
        ("partial", {"value": '{"name": 1}'}, "no key 'name'. Its keys are: trail."),
        ("partial", {"value": '{"trail": "x"}'}, "'trail' takes list, not text"),
        ("partial", {}, "needs a value"),
        ("alternative", {"value": "[1]"}, "must be a JSON object"),
        ("skip", {"value": "{}"}, "takes no value"),
        ("skip", {"remember": "ages"}, "not a length of time"),
        ("dance", {}, "not an option"),
        ("skip", {"question": [], "shown": question.id}, "Tick at least one"),
    ]:
        reply = answer(client, [question], choice, note="my note", **fields)
        assert (reply.status_code, why in words(reply)) == (400, True), why
        assert fields.get("value", "") in words(reply)
        assert 'value="my note"' in reply.text
    assert engine.ledger.pending() == [question]


def test_the_first_answer_wins_and_the_second_is_shown_back(engine, client):
    question = pause(engine, failing(engine))
    engine.answer(question.id, "stop", by="lead")
    reply = answer(client, [question], "skip", note="a long thought")
    assert reply.status_code == 409
    assert "already answered with 'stop' by lead" in words(reply)
    assert "a long thought" in words(reply)


def test_a_group_answer_reaches_only_the_questions_that_were_sent(engine, client):
    graph = failing(engine)
    seen = [pause(engine, graph, thread) for thread in ("t1", "t2", "t3")]
    other = pause(engine, failing(engine, KeyError("total")), "t4")
    assert "4 need a person" in words(client.get("/"))
    unseen = pause(engine, graph, "t5")
    engine.answer(seen[2].id, "stop")
    page = words(answer(client, seen, "skip"))
    assert "Answered 2 questions" in page
    assert "1 question did not take this answer" in page
    assert [engine.ledger.question(q.id).answer.choice for q in seen] == ["skip", "skip", "stop"]
    assert engine.ledger.pending() == [other, unseen]


def test_a_group_shows_differing_options_and_takes_an_answer_only_if_it_fits_all(engine, client):
    def from_cache(state):
        return {"trail": ["cached"]}

    spare = pause(engine, failing(engine, name="first", alternatives=[from_cache]))
    bare = pause(engine, failing(engine, name="second"), "t2")
    assert spare.fingerprint == bare.fingerprint
    page = words(answer(client, [spare, bare], "alternative"))
    assert "Try the alternative: from_cache (first)" in page
    assert "needs a value for step 'second'" in page
    assert engine.ledger.pending() == [spare, bare]


def test_a_large_group_is_shown_in_parts(engine, client, monkeypatch):
    monkeypatch.setattr(backlog, "LISTED", 2)
    graph = failing(engine)
    *_, last = [pause(engine, graph, thread) for thread in ("t1", "t2", "t3")]
    reply = client.get("/")
    assert "1 more with this fault is not listed" in words(reply)
    assert last.id not in reply.text
    assert last.id in client.get("/", params={"fault": last.fingerprint}).text
    assert last.id in client.get("/", params={"question": last.id}).text


def test_what_needs_a_person_comes_before_what_is_parked(engine, client, monkeypatch):
    monkeypatch.setattr(backlog, "LISTED", 3)
    graph = failing(engine, busy())
    *_, held = [pause(engine, graph, f"t{n}") for n in range(4)]
    other = pause(engine, failing(engine), "other")
    page = client.get("/").text
    assert page.index(other.id) < page.index("This retries by itself") and held.id not in page
    engine.hold(held.id)
    assert held.id in client.get("/").text


def test_faults_come_in_pages(engine, client):
    errors = [Failure(f"no {letter * 3} here", category="permanent") for letter in ascii_lowercase]
    graph = failing(engine, *errors[:21])
    *_, last = [pause(engine, graph, f"t{n}") for n in range(21)]
    first, second = client.get("/").text, client.get("/?page=2").text
    assert "/?page=2" in first and last.id not in first
    assert last.id in second and "21 need a person" in second
    assert last.id not in client.get("/?page=99999999999999999").text


def test_a_question_whose_thread_moved_on_is_not_shown(engine, client):
    graph = failing(engine)
    question = pause(engine, graph)
    graph.update_state(on_thread(), {"trail": ["by hand"]}, as_node="work")
    assert "Nothing needs you" in words(client.get("/"))
    assert "moved on" in words(client.get("/", params={"question": question.id}))


def test_unknown_outcomes_cannot_be_answered_together(engine, client):
    graph = failing(engine, TimeoutError("timed out"), idempotent=False)
    questions = [pause(engine, graph, thread) for thread in ("t1", "t2")]
    for choice, value in [("retry", ""), ("partial", '{"trail": ["receipt"]}')]:
        assert "an answer of its own" in words(answer(client, questions, choice, value=value))
    assert engine.ledger.pending() == questions


def test_a_card_says_what_an_undo_takes_back_and_what_it_cannot(engine, client):
    undone = []
    steps = {
        "book": engine.node(adds("book"), undo=lambda state, update: undone.append(update)),
        "mail": engine.node(adds("mail"), idempotent=False),
        "work": engine.node(Script(denied())),
    }
    builder = StateGraph(Trail).add_sequence(list(steps.items())).add_edge(START, "book")
    graph = builder.compile(sqlite_saver())
    question = pause(engine, graph)
    assert "Can be undone book Cannot be undone mail" in words(client.get("/"))
    sent = answer(client, [question], "undo")
    engine.resume(graph)
    assert "Undone: book. Not undone, because it cannot be: mail." in words(client.get(sent.url))
    assert "Undone" in words(client.get(f"/incidents/{question.incident_id}"))
    assert undone == [{"trail": ["book"]}]


def test_a_batch_lists_its_items_and_has_its_own_options(engine, client):
    def send(item):
        if item == "pears":
            raise denied()
        return item.upper()

    builder = StateGraph(Trail).add_node("list", lambda state: {"trail": ["figs", "pears"]})
    builder.add_node("send", engine.bulk_node(send, items="trail", into="trail"))
    graph = builder.add_edge(START, "list").add_edge("list", "send").compile(sqlite_saver())
    question = pause(engine, graph)
    reply = client.get("/")
    assert "pears: access denied" in words(reply)
    assert words(reply).count("Retry only failed items") == 1
    assert "<textarea" not in reply.text
    answer(client, [question], "continue")
    engine.resume(graph)
    assert trail(graph) == ["figs", "pears", "FIGS"]


def test_an_answer_can_be_remembered_and_revoked(engine, client):
    graph = failing(engine)
    sent = answer(client, [pause(engine, graph)], "partial", value='{"trail": []}', remember="1h")
    assert "Remembered. This fault in work gets the same answer until" in words(sent)
    graph.invoke({"trail": []}, {"configurable": {"thread_id": "t2"}})
    page = words(client.get("/"))
    assert "(in 1 h) · used 1 time" in page
    assert "from memory" in page and "partial" not in page
    [kept] = engine.ledger.remembered()
    assert "Revoked." in words(client.post(f"/remembered/{kept.id}/revoke"))
    assert engine.ledger.remembered() == []
    assert "revoked already" in words(client.post(f"/remembered/{kept.id}/revoke"))


def test_a_retry_is_not_remembered_for_a_group_with_an_unsafe_step(engine, client):
    safe = pause(engine, failing(engine))
    unsafe = pause(engine, failing(engine, name="pay", idempotent=False), "t2")
    reply = answer(client, [safe, unsafe], "retry", remember="1h")
    assert "not safe to repeat" in words(reply)
    assert (engine.ledger.pending(), engine.ledger.remembered()) == ([safe, unsafe], [])


def test_pages_hold_no_secret_and_survive_any_character(engine, client):
    error = Failure(f"cannot reach {SECRET_URL} \udc80 \0 ☃", category="permanent")
    question = pause(engine, failing(engine, error))
    for path in ("/", "/incidents", f"/incidents/{question.incident_id}"):
        page = client.get(path).raise_for_status().text
        assert "☃" in page
        assert SECRET not in page


def test_a_failing_ledger_gets_a_clear_page_that_keeps_the_answer(engine, client, tmp_path):
    def rename(old, new):
        with closing(sqlite3.connect(tmp_path / "ledger.db")) as database:
            database.execute(f"ALTER TABLE {old} RENAME TO {new}")

    question = pause(engine, failing(engine))
    rename("recovery_questions", "away")
    replies = [client.get(path) for path in ("/", "/incidents", "/overview")]
    replies.append(answer(client, [question], "skip", note="my note"))
    for reply in replies:
        assert reply.status_code == 503
        assert "The ledger cannot be used" in words(reply)
        assert "Traceback" not in reply.text
    assert "Your note my note Send the answer again" in words(replies[-1])
    rename("away", "recovery_questions")
    assert "Answered work" in words(answer(client, [question], "skip"))


def test_a_step_never_runs_because_a_page_was_read(engine, visit):
    step = Script(denied())
    builder = StateGraph(Trail).add_node("work", engine.node(step)).add_edge(START, "work")
    graph = builder.compile(sqlite_saver())
    question = pause(engine, graph)
    visit(graph).get("/", params={"question": question.id, "choice": "retry"})
    assert (step.calls, engine.ledger.pending()) == (1, [question])


def test_each_tool_call_shows_its_redacted_arguments(engine, client):
    def refund(cents: int, password: str):
        """Refund an order."""
        raise denied()

    builder = StateGraph(MessagesState).add_node("tools", engine.tool_node([refund]))
    graph = builder.add_edge(START, "tools").compile(checkpointer=sqlite_saver())
    for cents in (40, 900):
        call = {"name": "refund", "args": {"cents": cents, "password": SECRET}, "id": "1"}
        graph.invoke({"messages": [AIMessage("", tool_calls=[call])]}, on_thread(str(cents)))
        page = words(client.get("/"))
        assert f'"cents": {cents}' in page and SECRET not in page
    assert '"cents": 900' in engine.ledger.pending()[1].report
