import json

import pytest
from markdown_it import MarkdownIt

from recovery_engine import Failure
from recovery_engine.cli.insight import review
from recovery_engine.cli.terminal import BadInput
from recovery_engine.insight.findings import remedies
from recovery_engine.insight.review import look_back
from recovery_engine.insight.stats import gather
from recovery_engine.insight.window import Window
from recovery_engine.protocol.decision import Strategy
from recovery_engine.protocol.errors import LedgerError
from tests.handled import catch, handle
from tests.kit import Script, asked, busy, denied, on_thread, two_steps

UNSET = RuntimeError("environment variable SEARCH_KEY is not set")
LIMITED = RuntimeError("429 Too Many Requests. Try again in 20s.")


def from_cache():
    return "cached"


def from_mirror():
    raise KeyError("mirror")


def advice(engine):
    return {each.kind: each.text() for each in look_back(engine.ledger).advice}


def test_faults_are_ranked_by_count_and_by_time(make_engine, calls, clock):
    engine = make_engine(ask=lambda question: clock.advance(100) or "skip")
    calls(engine, "often", 3, busy(), busy(), "ok")
    calls(engine, "dear", 1, busy())
    found = look_back(engine.ledger)
    assert [(f.step, f.incidents, f.recovered) for f in found.most_frequent] == [
        ("often", 3, 3),
        ("dear", 1, 0),
    ]
    assert [(f.step, f.seconds, f.waited, f.paused) for f in found.most_costly] == [
        ("dear", 106, 6, 100),
        ("often", 6, 6, 0),
    ]
    first = look_back(engine.ledger, top=1)
    assert (len(first.most_frequent), first.waited, first.paused) == (1, 12, 100)


def test_a_pause_counts_until_its_answer_is_carried_out(engine, clock):
    graph = two_steps(engine.node(Script(denied())))
    question = asked(graph.invoke({"trail": []}, on_thread()))
    clock.advance(500)
    assert look_back(engine.ledger).paused == 500
    engine.answer(question["id"], "skip", remember="1h")
    engine.resume(graph)
    clock.advance(500)
    graph.invoke({"trail": []}, on_thread("remembered"))
    found = look_back(engine.ledger)
    assert (found.paused, found.incidents, found.questions) == (500, 2, 1)


def test_a_fault_is_new_if_the_ledger_has_none_older(engine, calls, clock):
    calls(engine, "work", 1, denied())
    clock.advance(7200)
    calls(engine, "work", 1, denied())
    calls(engine, "work", 1, UNSET)
    assert [fault.code for fault in look_back(engine.ledger, "1h").new] == ["MISSING_ENV_VAR"]


def test_a_strategy_gets_no_credit_for_what_a_person_ordered(make_engine, calls):
    engine = make_engine(ask=lambda question: "retry")
    calls(engine, "work", 1, busy(), busy(), busy(), busy(), "ok")
    calls(engine, "work", 2, KeyError("k"), alternatives=[from_mirror, from_cache])
    found = look_back(engine.ledger).strategies
    assert {r.name or r.strategy: (r.attempts, r.worked) for r in found} == {
        "retry": (3, 0),
        "from_mirror": (1, 0),
        "from_cache": (2, 2),
    }


@pytest.mark.parametrize(
    ("kind", "turns", "options", "words"),
    [
        ("retries_never_helped", [busy()], {}, "'work': 15 retries in 5 incidents, with 30 s"),
        ("one_cause", [UNSET], {}, "5 questions came from one missing variable"),
        ("always_skipped", [denied()], {}, "All 5 answers about 'access denied'"),
        ("outcome_unknown", [TimeoutError()], {"idempotent": False}, "'work' asked 5 times"),
        ("never_worked", [UNSET], {"alternatives": from_mirror}, "'from_mirror' never helped"),
        ("usually_needed", [UNSET], {"alternatives": from_cache}, "rescued 5 of the 5 calls"),
        ("rate_limited", [LIMITED, "ok"], {}, "5 times and waited 100 s"),
        ("unclassified", [Exception("{odd}")], {}, "5 times with '{odd}'"),
        ("recurring_bug", [KeyError("k")], {}, "'work' failed 5 times"),
    ],
)
def test_advice_gives_its_numbers_and_waits_for_enough(
    make_engine, calls, kind, turns, options, words
):
    engine = make_engine(ask=lambda question: "skip")
    calls(engine, "work", 4, *turns, **options)
    assert advice(engine) == {}
    calls(engine, "work", 1, *turns, **options)
    assert words in advice(engine)[kind]


def test_one_case_to_the_contrary_withdraws_advice(make_engine, calls):
    answers = Script(*["skip"] * 5, {"choice": "partial", "value": 1})
    engine = make_engine(ask=answers)
    calls(engine, "work", 6, busy())
    calls(engine, "work", 1, busy(), "ok")
    calls(engine, "rarely", 5, UNSET, alternatives=from_cache)
    calls(engine, "rarely", 5, "ok")
    assert advice(engine) == {}


def test_one_variable_is_counted_across_steps(engine, calls):
    calls(engine, "search", 3, UNSET)
    calls(engine, "crawl", 3, UNSET)
    assert advice(engine)["one_cause"].startswith("6 questions")


@pytest.mark.parametrize(
    "text", ["a | b `` <img src=x> **c** [d](http://example.org) &amp;", "`[red] :smile: \\"]
)
def test_error_text_stays_text_in_every_format(engine, calls, capsys, monkeypatch, text):
    monkeypatch.setenv("COLUMNS", "300")
    calls(engine, "wipe\x1b[2J\n# step", 5, Failure(text, category="unknown"))

    def printed(**options):
        review(ledger=engine.ledger.name, **options)
        return capsys.readouterr().out

    assert json.loads(printed(as_json=True))["most_frequent"][0]["error"] == text
    plain, markdown = printed(), printed(markdown=True)
    assert plain.count(text) == 2 and "\x1b" not in plain + markdown
    blocks = MarkdownIt("commonmark").enable("table").parse(markdown)
    inline = [token for block in blocks for token in block.children or ()]
    assert {token.type for token in inline} == {"text", "code_inline"}
    assert [token.content for token in inline].count(text) == 2


def test_bad_input_is_refused_and_creates_nothing(tmp_path):
    with pytest.raises(LedgerError, match="no ledger"):
        review(ledger=str(tmp_path / "typo.db"))
    with pytest.raises(BadInput, match="Choose one"):
        review(markdown=True, as_json=True)
    assert list(tmp_path.iterdir()) == []


def test_questions_about_a_later_error_are_not_blamed_on_the_first(engine, calls):
    calls(engine, "work", 5, UNSET, denied(), fix=lambda diagnosis: None)
    assert look_back(engine.ledger).questions == 5
    assert "one_cause" not in advice(engine)


def test_a_batch_counts_each_item_and_its_one_pause_once(make_engine, clock):
    engine = make_engine(ask=lambda question: clock.advance(100) or "continue")
    engine.map(lambda number: 1 / (number % 5), range(20))
    engine.services.write_totals()
    stats, found = gather(engine.ledger), look_back(engine.ledger)
    assert (stats.calls, stats.errors) == (20, 4)
    assert (found.questions, found.paused) == (1, 100)
    assert [fault.seconds for fault in found.most_costly] == [100]


def test_a_handled_failure_is_an_error_with_no_recovery_and_no_question(make_engine, location):
    engine = make_engine(ledger=location)
    handle(engine, denied(), times=6)
    catch(engine, engine.step(Script(denied()), name="inner"))
    found = look_back(engine.ledger)
    assert [(f.step, f.incidents, f.recovered, f.questions) for f in found.most_frequent] == [
        ("search", 6, 0, 0),
        ("inner", 1, 0, 0),
    ]
    assert (gather(engine.ledger).errors, found.questions, advice(engine)) == (7, 0, {})
    assert remedies(Window.since(engine.ledger, "1h")) == []
    [fault, _] = found.most_frequent
    memory = engine.ledger.store.memory
    assert memory.what_worked("search", fault.fingerprint, Strategy.ALTERNATIVE) is None


def test_the_log_shows_no_success_and_no_question_in_a_handled_failure(
    make_engine, recovery, tmp_path
):
    engine = make_engine(ledger=tmp_path / "handled.db")
    handle(engine, busy())
    catch(engine, engine.step(Script(denied()), name="inner"))
    shown = recovery("log", "--result", "handled", "--ledger", str(tmp_path / "handled.db")).out
    assert shown.count("left to the program's own handler\nResult   : Handled") == 2
    assert "retry -> failed" in shown and "succeeded" not in shown and "escalate" not in shown
