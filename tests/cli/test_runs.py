"""Runs as operators see them: those that died, those that no graph takes, and their costs."""

import asyncio
import csv
import io
import os
import signal
import time
from contextlib import suppress

import pytest
import requests
from langchain_core.language_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage
from starlette.testclient import TestClient

from recovery_engine import Engine, Policy
from recovery_engine.cli.notify import notifier_for
from recovery_engine.config import Config
from recovery_engine.core.services import Services
from recovery_engine.inbox import create_app
from recovery_engine.insight.stats import gather
from recovery_engine.testing import FakeClock, FaultyService, Reply
from tests.fleet.agent import exit_code, in_process
from tests.kit import Script, asked, busy, denied, eventually, on_thread, sqlite_saver, two_steps
from tests.notices.kit import address, heard

MARKUP = "<b>t</b>\x1b[2J"


def shop(engine, folder, bank=None, then=lambda: None, **options):
    def pay(state):
        if bank:
            requests.post(f"{bank}/pay", timeout=30)
        then()
        return {"trail": ["paid"]}

    return two_steps(engine.node(pay, **options), sqlite_saver(folder / "graph.db"))


def die(folder, location, bank, options):
    engine = Engine(location, clock=FakeClock(time.time() - 3 * 86_400))
    graph = shop(engine, folder, bank, lambda: os.kill(os.getpid(), signal.SIGKILL), **options)
    graph.invoke({"trail": []}, on_thread(), durability="sync")


@pytest.fixture
def killed(tmp_path):
    """Kills a run three days ago. Nothing has read the ledger since."""

    def kill(bank=None, location=tmp_path / "ledger.db", **options):
        assert exit_code(in_process(die, tmp_path, location, bank, options)) == -signal.SIGKILL

    return kill


@pytest.fixture
def inbox(engine):
    return TestClient(create_app(engine.ledger, user=lambda request: "on-call"))


# A run whose process died.


@pytest.mark.parametrize(
    ("words", "status", "shown"),
    [
        (["pending"], 0, "ended before the run did"),
        (["log"], 0, "ended before the run did"),
        (["review", "--json"], 0, "RUN_CUT_OFF"),
        (["runs", "--status", "abandoned"], 0, "t1"),
        (["stats", "--check"], 3, "1 abandoned run waits"),
    ],
)
def test_whichever_command_comes_first_finds_it(recovery, killed, words, status, shown):
    killed()
    ran = recovery(*words)
    assert (ran.status, shown in ran.out) == (status, True), ran


@pytest.mark.parametrize("path", ["/", "/incidents", "/overview", "/api/questions"])
def test_so_does_each_page_of_the_inbox(killed, inbox, path):
    killed()
    assert "ended before the run did" in inbox.get(path).text


def test_it_alerts_until_it_is_settled(killed, make_engine, clock, location, tmp_path):
    killed(location=location)
    engine = make_engine(ledger=location)
    [question] = engine.ledger.pending()
    clock.advance(3 * 86_400)
    assert [alert.name for alert in gather(engine.ledger).alerts] == ["abandoned_runs"]
    engine.answer(question.id, "retry")
    stats = gather(engine.ledger, "7d")
    assert (stats.abandoned_runs, stats.client_errors, stats.server_errors) == (1, 0, 0)
    engine.resume(shop(engine, tmp_path))
    stats = gather(engine.ledger)
    assert (stats.alerts, stats.runs, stats.degraded_runs) == ((), 1, 0)


@pytest.mark.parametrize("sender", ["worker", "notify", "inbox"])
def test_it_gets_a_notice(recovery, killed, engine, tmp_path, monkeypatch, sender):
    monkeypatch.setattr("recovery_engine.notices.notifier._GATHER_FOR", 0)
    monkeypatch.setattr("recovery_engine.notices.channel._HASH_ROUNDS", 1)
    killed()

    async def as_the_inbox_does():
        services = Services(store=engine.ledger.store)
        sending = asyncio.create_task(notifier_for(services, [url], None, Config()).run(services))
        await asyncio.to_thread(eventually, lambda: chat.requests)
        sending.cancel()

    with FaultyService(Reply(200)) as chat:
        url = address(chat)
        if sender == "worker":
            engine.worker(shop(engine, tmp_path), notify=url).run_once()
        elif sender == "notify":
            assert [recovery("notify", url, "--due").status for _ in range(2)] == [0, 0]
        else:
            asyncio.run(as_the_inbox_does())
    [notice] = heard(chat)
    assert "1 thread waiting for an answer" in notice
    assert "ended before the run did" in notice


def test_a_due_notice_that_is_held_up_fails_the_command(recovery, pause):
    pause()
    with FaultyService(Reply(400)) as chat:
        assert recovery("notify", address(chat), "--due").status == 1


@pytest.mark.parametrize(
    ("wrote", "words", "trail", "status"),
    [
        (False, ["retry"], ["paid", "after"], "recovered"),
        (False, ["stop"], [], "stopped"),
        (True, ["B", "--value", '{"trail": ["by hand"]}'], ["by hand", "after"], "recovered"),
        (True, ["skip"], ["after"], "degraded"),
        (True, ["stop"], [], "stopped"),
    ],
)
def test_its_question_can_be_answered(
    recovery, killed, engine, app, tmp_path, wrote, words, trail, status
):
    with FaultyService(Reply(200)) as bank:
        killed(bank.url if wrote else None)
        app.graph = shop(engine, tmp_path, bank.url if wrote else None)
        [question] = recovery("pending", "--json").json
        ran = recovery("answer", question["id"], *words, "--graph", "shop:graph")
    assert (ran.status, len(bank.requests)) == (0, wrote), ran
    assert app.graph.get_state(on_thread()).values["trail"] == trail
    assert [run["status"] for run in recovery("runs", "--json").json] == [status]
    assert recovery("pending").out == "No open questions.\n"


@pytest.mark.parametrize(
    ("wrote", "choice", "button"),
    [(False, "retry", "Carry the run on from"), (True, "skip", "It had no effect.")],
)
def test_and_in_the_inbox(killed, engine, inbox, tmp_path, wrote, choice, button):
    with FaultyService(Reply(200)) as bank:
        killed(bank.url if wrote else None)
    assert inbox.get("/").text.count(button) == 1
    [question] = inbox.get("/api/questions").json()
    assert inbox.post("/", data={"question": question["id"], "choice": choice}).is_success
    assert [resumed.outcome for resumed in engine.resume(shop(engine, tmp_path))] == ["finished"]
    assert inbox.get(f"/incidents/{question['incident_id']}").is_success


# Listing runs, and carrying them on.


@pytest.fixture
def four_runs(clock):
    def make(engine):
        def slow(*turns):
            script = Script(*turns)
            return lambda state: clock.advance(5) or script()

        for thread, node in {
            "one": engine.node(Script({})),
            "two": engine.node(Script({})),
            "mended": engine.node(slow(busy(), {})),
            MARKUP: engine.node(slow(denied()), ignore_errors=True),
        }.items():
            two_steps(node).invoke({"trail": []}, on_thread(thread))
        engine.services.write_totals()

    return make


def test_runs_are_listed_and_filtered(recovery, engine, four_runs):
    four_runs(engine)
    _, gap, mended = recovery("runs").out.splitlines()
    assert (mended.split()[3:], "\x1b" in gap) == (["mended", "recovered", "5", "s", "-"], False)
    for flags, threads in {
        ("--thread", "mended"): ["mended"],
        ("--status", "Degraded"): [MARKUP],
        ("--limit", 1): [MARKUP],
    }.items():
        assert [run["thread_id"] for run in recovery("runs", "--json", *flags).json] == threads
    assert recovery("runs", "--thread", "one").out == "No runs match.\n"
    assert recovery("runs", "--status", "gone").refused("abandoned")


def test_the_share_of_degraded_runs_counts_healthy_ones(recovery, make_engine, four_runs, location):
    four_runs(make_engine(ledger=location))
    stats = recovery("stats", "--json", "--ledger", location).json
    assert (stats["runs"], stats["degraded_runs"], stats["degraded_rate"]) == (4, 1, 0.25)
    assert "Degraded 1 25%" in " ".join(recovery("stats", "--ledger", location).out.split())


def test_losses_show_wherever_incidents_do(recovery, make_engine, clock, location, monkeypatch):
    monkeypatch.setenv("RECOVERY_LEDGER", location)
    usage = {"input_tokens": 7000, "output_tokens": 777, "total_tokens": 7777}
    chat = FakeMessagesListChatModel(responses=[AIMessage("Hi.", usage_metadata=usage)])
    for _ in range(2):
        script = Script(busy(), "ok")
        step = lambda script=script: (chat.invoke("go"), clock.advance(2.5), script())  # noqa: E731
        make_engine(ledger=location).step(step, name="draft")()
    review = recovery("review", "--json").json
    for figures in (review, review["most_frequent"][0], review["most_tokens_lost"][0]):
        assert (figures["tokens_lost"], figures["seconds_lost"]) == (15_554, 5)
    assert "busy 15,554 5 s" in " ".join(recovery("review").out.split())
    row = next(csv.DictReader(io.StringIO(recovery("log", "--format", "csv").out)))
    assert (row["tokens_lost"], row["seconds_lost"]) == ("7777", "2.5")
    id = recovery("log", "--json").json[0]["id"]
    for words in (["log"], ["log", "--format", "table"], ["show", id]):
        assert "7,777 tokens, 2.5 s" in recovery(*words).out


@pytest.mark.parametrize("here", [True, False])
def test_a_failed_run_is_carried_on(recovery, engine, app, here):
    app.graph = two_steps(engine.node(Script(KeyError("k"), {}), expected=KeyError))
    with suppress(KeyError):
        app.graph.invoke({"trail": []}, on_thread())
    [run] = recovery("runs", "--status", "failed", "--json").json
    ran = recovery("carry-on", run["id"][:6], *["--graph", "shop:graph"] * here)
    assert (ran.status, "finished" in ran.out, "has not run yet" in ran.out) == (0, here, not here)
    engine.resume(app.graph)
    assert app.graph.get_state(on_thread()).values == {"trail": ["after"]}
    assert recovery("carry-on", run["id"]).refused("cannot be carried on")
    assert recovery("carry-on", "nosuchrun").refused("nosuchrun")


@pytest.mark.parametrize(("pause", "status"), [("unhandled", 0), ("never", 1)])
def test_carrying_on_repeats_no_write(recovery, killed, engine, app, tmp_path, pause, status):
    """A step that can pause asks by itself. For any other, the command refuses."""
    with FaultyService(Reply(200)) as bank:
        killed(bank.url, policy=Policy(pause=pause))
        app.graph = shop(engine, tmp_path, bank.url, policy=Policy(pause=pause))
        [run] = recovery("runs", "--json").json
        ran = recovery("carry-on", run["id"], "--graph", "shop:graph")
    assert (len(bank.requests), "may have taken effect" in ran.out, ran.status) == (1, True, status)
    assert len([q for q in recovery("pending", "--json").json if q["may_have_acted"]]) == 1


# A paused thread that no graph takes.


@pytest.fixture
def stuck(engine):
    """An answered question, whose step was renamed before a worker came."""

    def fetch(state):
        raise denied()

    def fetch_invoices(state):
        return {}

    saver = sqlite_saver()
    output = two_steps(engine.node(fetch), saver).invoke({"trail": []}, on_thread(MARKUP))
    engine.answer(id := asked(output)["id"], "partial", {"trail": ["unredacted"]})
    engine.worker(two_steps(engine.node(fetch_invoices), saver)).run_once()
    return id


def test_pending_gives_the_cause_and_the_way_out(recovery, stuck):
    out = recovery("pending").out
    assert ("runs other code now" in out, f"recovery answer {stuck} stop" in out) == (True, True)
    assert ("No open questions" in out, "\x1b" in out) == (False, False)
    [listed] = recovery("pending", "--json", "--thread", MARKUP).json
    assert (listed["status"], "other code" in listed["waits_because"]) == ("answered", True)
    assert "Answers that wait" in recovery("pending", "--step", "other").out
    assert "runs other code now" in recovery("show", stuck).out
    assert recovery("answer").refused("recovery pending")
    assert recovery("answer", stuck, "retry").refused("already answered")
    assert recovery("answer", stuck, "stop").status == 0
    assert recovery("pending").out == "No open questions.\n"


@pytest.mark.parametrize("by", ["form", "api"])
def test_so_does_the_inbox(engine, inbox, stuck, by):
    page = inbox.get("/").text
    assert ("runs other code now" in page, "Stop the task" in page) == (True, True)
    assert not any(text in page for text in ("Nothing needs you", "None needs a person", "<b>t"))
    [listed] = inbox.get("/api/questions").json()
    assert ("other code" in listed["waits_because"], listed["answer"]["value"]) == (True, None)
    if by == "form":
        assert inbox.post("/", data={"question": stuck, "choice": "stop"}).is_success
    else:
        assert inbox.post(f"/api/questions/{stuck}/answer", json={"choice": "stop"}).is_success
    assert "Nothing needs you" in inbox.get("/").text
    assert [run.status for run in engine.ledger.runs()] == ["stopped"]


def test_an_open_question_gives_the_cause_too(recovery, killed, engine, inbox, tmp_path):
    killed()
    renamed = two_steps(engine.node(Script({})), sqlite_saver(tmp_path / "graph.db"))
    engine.worker(renamed).run_once()
    assert "renamed or removed" in recovery("pending").out
    assert "renamed or removed" in inbox.get("/").text
    ran = recovery("answer", "stop")
    assert (ran.status, "has not run yet" in ran.out, engine.ledger.pending()) == (0, False, [])
