"""A function as the reader: when it is asked, and what its verdict may change."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from langchain.agents import create_agent
from langchain_core.tools import ToolException

from recovery_engine import Category, Engine, Escalated, Failure, Policy, Rule, classify
from recovery_engine.core import reader as consulting
from recovery_engine.insight.review import look_back
from recovery_engine.ledger.verdicts import ASK_AGAIN_AFTER, MOST_AN_HOUR
from recovery_engine.testing import FaultyService, Reply
from tests.agents.kit import calling, model, tool
from tests.kit import SECRET, SECRET_URL, Script, asked, eventually, on_thread, sqlite_saver

ODD = "The spindle of order 4471 sulks"
GUESSED = "Please try again"


def outcome(engine, text=ODD, **options):
    """Run a step that fails once. Give its result, or else its question."""
    try:
        return engine.step(Script(Exception(text), "done"), name="spin", **options)()
    except Escalated as raised:
        return raised.escalation


@pytest.mark.parametrize("verdict", ["transient", " Transient\n", Category.TRANSIENT])
def test_a_verdict_picks_the_strategy_and_keeps_the_fingerprint(make_engine, verdict):
    assert outcome(make_engine()).reason == "unknown"
    engine = make_engine(reader=Script(verdict))
    assert outcome(engine) == "done"
    read, unread = engine.ledger.incidents()
    assert (read.category, read.fingerprint) == ("transient", unread.fingerprint)


def test_a_guess_can_be_overruled(make_engine):
    assert outcome(make_engine(), GUESSED) == "done"
    question = outcome(make_engine(reader=Script("permanent")), GUESSED)
    assert (question.category, question.reason) == ("permanent", "permanent")


@pytest.mark.parametrize(
    ("error", "options"),
    [
        (ConnectionRefusedError(), {}),
        (Failure(ODD, category="unknown"), {}),
        (Exception("The bobbin sulks"), {}),
        (Exception(ODD), {"ignore_errors": True}),
    ],
    ids=["clear", "stated", "ruled", "ignored"],
)
def test_it_is_not_asked_about_what_is_settled(make_engine, error, options):
    reader, rule = Script("transient"), Rule("unknown", pattern="bobbin")
    engine = make_engine(reader=reader, rules=[rule], ask=lambda question: "skip")
    engine.step(Script(error, "done"), **options)()
    assert (len(engine.ledger.incidents()), reader.calls) == (1, 0)


def test_a_failures_own_code_and_hint_stay(make_engine):
    engine, error = make_engine(reader=Script("transient")), Failure(ODD, code="SULK", hint="Oil.")
    engine.step(Script(error, "done"))()
    [incident] = engine.ledger.incidents()
    assert (incident.category, incident.code, incident.hint) == ("transient", "SULK", "Oil.")


def test_it_sees_no_secret(make_engine):
    reader = Script(None)
    outcome(make_engine(reader=reader), f"{ODD} near {SECRET_URL}")
    assert "spindle" in reader.inputs[0].summary and SECRET not in repr(reader.inputs)


def test_a_fleet_that_fails_at_once_asks_once(make_engine, location):
    everyone_failed, script = threading.Barrier(8), Script("transient")

    def spin(tries):
        tries.append(1)
        if len(tries) == 1:
            everyone_failed.wait(60)
            raise Exception(ODD)
        return "done"

    engines = [make_engine(ledger=location, reader=script) for _ in range(4)]
    for engine in engines:
        engine.ledger.prune("1d")  # It opens the ledger.
    steps = [engine.step(lambda tries=[]: spin(tries)) for engine in engines * 2]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda step: step(), steps)) == ["done"] * 8
    assert outcome(make_engine(ledger=location, reader=script), ODD.replace("44", "9")) == "done"
    assert script.calls == 1


def test_a_reader_with_no_verdict_is_not_asked_again(make_engine, clock):
    engine = make_engine(reader=(reader := Script(None, "transient")))
    first = outcome(engine)
    clock.advance(2 * ASK_AGAIN_AFTER)
    assert (first.reason, outcome(engine).reason, reader.calls) == ("unknown", "unknown", 1)


@pytest.mark.parametrize("error", [ConnectionError(SECRET_URL), SystemExit(), "retry it", 7])
def test_a_reader_that_fails_is_asked_again_only_later(make_engine, clock, caplog, error):
    engine = make_engine(reader=(reader := Script(error, "transient")))
    assert [outcome(engine).reason, outcome(engine).reason, reader.calls] == ["unknown"] * 2 + [1]
    assert "The reader failed" in caplog.text and SECRET not in caplog.text
    clock.advance(ASK_AGAIN_AFTER + 1)
    assert outcome(engine) == "done"


def test_a_late_verdict_serves_the_next_failure(make_engine, monkeypatch, caplog):
    may_reply = threading.Event()
    engine = make_engine(reader=lambda found: may_reply.wait(60) and "transient")
    with monkeypatch.context() as patch:
        patch.setattr(consulting, "PATIENCE", 0.05)
        assert [outcome(engine).reason for _ in range(3)] == ["unknown"] * 3
    assert caplog.text.count("has not replied in time") == 1
    may_reply.set()
    eventually(lambda: outcome(engine) == "done")


def test_a_storm_of_new_errors_is_bounded_across_the_fleet(make_engine, clock):
    reader = Script("permanent")
    engines = [make_engine(reader=reader) for _ in range(2)]
    texts = [f"The spindle sulks at z{'q' * number}" for number in range(MOST_AN_HOUR + 3)]
    reasons = [outcome(engines[at % 2], text).reason for at, text in enumerate(texts)]
    assert reasons == ["permanent"] * MOST_AN_HOUR + ["unknown"] * 3
    assert outcome(engines[0], texts[1]).reason == "permanent"
    clock.advance(3601)
    assert (outcome(engines[0], texts[-1]).reason, reader.calls) == ("permanent", MOST_AN_HOUR + 1)


@pytest.mark.parametrize("is_async", [False, True])
def test_an_async_reader_is_awaited(make_engine, is_async):
    async def read(found):
        await asyncio.sleep(0)
        return "transient"

    async def work():
        return script()

    engine, script = make_engine(reader=read), Script(Exception(ODD), "done")
    assert (asyncio.run(engine.step(work)()) if is_async else engine.step(script)()) == "done"


@pytest.mark.parametrize("verdict", ["transient", "configuration", "logic"])
def test_no_verdict_repeats_a_write(make_engine, verdict):
    def pay():
        httpx.post(bank.url)
        raise Exception(ODD)

    with FaultyService(Reply()) as bank, pytest.raises(Escalated) as raised:
        make_engine(reader=Script(verdict)).step(pay, fix=lambda found: True, alternatives=pay)()
    question = raised.value.escalation
    assert (len(bank.requests), question.may_have_acted, question.category) == (1, True, "unknown")


def test_no_verdict_turns_an_unsafe_tools_doubt_into_a_refusal(make_engine):
    engine, pay = make_engine(reader=Script("logic")), Script(ToolException(GUESSED), "paid")
    middleware = engine.middleware({"pay": {"idempotent": False}})
    chat, tools = model(calling("pay"), calling("pay")), [tool("pay", pay)]
    agent = create_agent(chat, tools, middleware=[middleware], checkpointer=sqlite_saver())
    assert asked(agent.invoke({"messages": ["Pay."]}, on_thread()))["may_have_acted"]
    assert pay.calls == 1


@pytest.mark.parametrize(
    ("error", "policy", "asks"),
    [
        (ValueError(ODD), Policy(), False),
        (Exception(ODD), Policy.unattended(), False),
        (Exception(ODD), Policy(), True),
    ],
)
def test_a_permanent_verdict_leaves_the_model_what_it_would_get(make_engine, error, policy, asks):
    engine = make_engine(reader=Script("permanent"), policy=policy)
    chat, tools = model(calling("spin")), [tool("spin", Script(error))]
    agent = create_agent(chat, tools, middleware=[engine.middleware()], checkpointer=sqlite_saver())
    assert ("__interrupt__" in agent.invoke({"messages": ["Spin."]}, on_thread())) == asks
    assert engine.ledger.incidents()[0].category == "permanent"


def test_the_readers_own_requests_and_errors_are_no_part_of_the_step(make_engine):
    def read(found):
        httpx.post(service.url)
        return outcome(engine, "The bobbin sulks").reason == "unknown" and "transient"

    def outer():
        inner()
        return script()

    engine, script = make_engine(reader=read), Script(ConnectionRefusedError(), "done")
    inner = engine.step(Script(Exception(ODD), None))
    with FaultyService(Reply()) as service:
        assert (engine.step(outer)(), len(service.requests)) == ("done", 1)


def test_the_review_drafts_a_rule_that_replaces_the_reader(make_engine, tmp_path, clock):
    engine = make_engine(reader=Script("transient"))
    for text in [ODD, GUESSED] * 5:
        outcome(engine, text)
    clock.advance(1)
    [advice] = look_back(engine.ledger).advice
    assert "5 times" in advice.text() and "takes for transient" in advice.text()
    (tmp_path / "recovery.toml").write_text(advice.rule)
    with Engine.from_config(tmp_path / "recovery.toml", ledger=":memory:", clock=clock) as ruled:
        assert outcome(ruled) == "done"


def test_pruning_forgets_a_verdict_with_its_last_incident(make_engine, clock):
    engine = make_engine(reader=(reader := Script("transient")))
    for age, calls in ((0, 1), (50, 1), (100, 2)):
        clock.advance(age)
        engine.ledger.prune(30 + 30 * (age == 50))
        assert (outcome(engine), reader.calls) == ("done", calls)


def test_classify_stays_offline_and_a_wrong_reader_is_refused(make_engine):
    outcome(make_engine(reader=Script("transient")))
    assert classify(Exception(ODD)).category == "unknown"
    for wrong in (7, "", Script):
        with pytest.raises(TypeError, match="reader must be a chat model"):
            Engine(reader=wrong)
