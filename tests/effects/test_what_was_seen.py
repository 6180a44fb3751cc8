"""What people and models are told of an attempt's effects, and which requests are harmless."""

import json
import re
import subprocess
import sys
from contextlib import suppress

import httpx
import pytest
import requests
from langchain_core.tools import ToolException

from recovery_engine import Engine, Escalated, current_attempt
from recovery_engine.core.origins import origins_in
from recovery_engine.protocol.effects import SideEffect, listed
from recovery_engine.testing import FaultyService, Reply
from tests.agents.kit import Agent, calling, model, replies, tool
from tests.channels.kit import RETRIED, after, question_about
from tests.effects.kit import CLIENTS, DROPPED, OK, TLS, count, post
from tests.kit import Script, all_bytes, asked, busy, on_thread, two_steps


def test_the_question_names_the_write_and_keeps_no_secret(engine, tmp_path):
    token = "B0" + "aB3" * 8

    def work(state):
        url = bank.url.replace("//", "//ann:hunter2@")
        requests.post(f"{url}/hooks/{token}/orders/17?card=private", json={"card": "private"})
        raise busy()

    with FaultyService(OK) as bank:
        question = asked(two_steps(engine.node(work)).invoke({"trail": []}, on_thread()))
    seen = f"POST {bank.url[7:]}/hooks/.../orders/17: 200"
    assert question["effects"] == [seen] and f"Seen        : {seen}" in question["report"]
    assert engine.ledger.pending()[0].effects == (seen,)
    assert not re.search(f"private|hunter2|{token}".encode(), all_bytes(tmp_path))


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        ("/ping/0b9f3c1e-7a52-4d08-9c3b-5e1f2a6d7c84", "/ping/..."),
        ("/in/k3x9q7w1m5z8r2t6v4b0n1c7yd/send", "/in/.../send"),
        ("/in/qwhzkxmrtplbvncdgfsjyeauio", "/in/..."),
        ("/hooks/catch/123456/b7x2k9q/", "/hooks/catch/.../.../"),
        ("/v1/models/llama-3-70b-instruct/orders/1234567", None),
        ("/v1/documents:batchGetDocumentsForUser", None),
    ],
)
def test_a_token_in_a_path_is_not_shown(path, shown):
    effect = SideEffect(what=f"POST a.example{path}", outcome="200")
    assert listed([effect], str) == [f"POST a.example{shown or path}: 200"]


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("postgresql://app:secret@db.example:5432/x", "postgresql://db.example:5432"),
        ("redis://:se@cret=@[::1]:6379/0", "redis://[::1]:6379"),
        ("sqlserver://db.example:1433;user=sa;password=secret", "sqlserver://db.example:1433"),
        ("redis://db.example:6379,password=secret", "redis://db.example:6379"),
        ("https://blog.example/@ann?to=a@b.example", "https://blog.example"),
        (f"https://{'secret+' * 100}@git.example/x", "https://git.example"),
        *((f"postgresql://app:123{sign}secret@db.example/x", None) for sign in "#/? ;,&"),
        ("postgresql://app:a@secret/b@db.example/x", None),
        ("sqlserver://db.example;password=a@secret", None),
        ("https://ann.lee:123/secret@shop.example", None),
        ("odbc://password=secret", None),
        ("redis://app:secret", None),
    ],
)
def test_no_credential_reaches_a_dependencys_name(url, origin):
    assert origins_in([url]) == ((origin,) if origin else ())


def test_a_long_list_is_cut(engine):
    with FaultyService(OK) as bank:
        seen = after(engine, lambda: [post(f"{bank.url}/pay/{n // 2}") for n in range(30)])
    assert (len(seen), seen[-1]) == (11, "and 5 more")


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("fault", [Reply(502), DROPPED])
@pytest.mark.parametrize("own_words", [False, True])
def test_a_read_by_post_is_retried_and_parked(engine, client, fault, own_words):
    def search(state):
        try:
            CLIENTS[client](f"{shop.url}/v1/search")
        except Exception:
            if not own_words:
                raise
        raise RuntimeError("API error 502")

    with FaultyService(fault) as shop:
        question = asked(two_steps(engine.node(search)).invoke({"trail": []}, on_thread()))
    assert (question["tried"], question["parked"], question["effects"]) == ("retry x3", True, [])


@pytest.mark.parametrize(
    ("pattern", "reads"),
    [
        ("/quotes", True),
        ("*/quot*", True),
        ("127.0.0.1", True),
        ("http://127.0.0.1:*/v1/*", True),
        (re.compile(r"/v\d/quotes$"), True),
        (r"/v\d/quotes$", True),
        ("/v1", False),
        ("/quo", False),
        ("127.0.0", False),
    ],
)
def test_reads_adds_url_patterns(make_engine, pattern, reads):
    with FaultyService(OK) as shop:
        seen = after(make_engine(reads=[pattern]), lambda: post(f"{shop.url}/v1/quotes?a=1"))
    assert (seen == RETRIED) is reads


@pytest.mark.parametrize("wrong", [3, "", "/quotes?a=1", r"\d("])
def test_a_wrong_pattern_is_refused_at_once(wrong):
    with pytest.raises(ValueError, match="reads"):
        Engine(":memory:", reads=[wrong])


def test_the_configuration_file_can_hold_them(tmp_path, clock):
    (tmp_path / "recovery.toml").write_text('reads = ["/quotes"]')
    engine = Engine.from_config(tmp_path / "recovery.toml", ledger=":memory:", clock=clock)
    with engine, FaultyService(DROPPED, OK) as shop:
        engine.step(lambda: post(f"{shop.url}/quotes"))()
    assert count(shop, "/quotes") == 2


def test_a_write_with_the_attempts_key_is_resent_but_not_left_to_an_alternative(engine):
    def pay():
        post(f"{bank.url}/pay", headers={"idempotency-key": current_attempt().idempotency_key})

    other = Script("paid elsewhere")
    with FaultyService(Reply(500)) as bank:
        question = question_about(engine, pay, alternatives=[other])
    assert (question.tried, other.calls) == ("retry x2", 0)


def twice(engine, work, **options):
    """Run an agent whose model calls the tool again, whatever it hears."""
    chat = model(calling("act"), calling("act"))
    return Agent(engine).build(chat, tool("act", lambda _: work()), **options).say()


@pytest.mark.parametrize("idempotent", [None, False])
@pytest.mark.parametrize("result", [{"ok": False, "error": "timed out"}, "That did not work."])
def test_the_model_cannot_repeat_a_write_whose_lost_answer_the_tool_caught(
    engine, idempotent, result
):
    def pay():
        with suppress(httpx.HTTPError):
            post(f"{bank.url}/pay")
        return result

    with FaultyService(DROPPED, OK) as bank:
        output = twice(engine, pay, idempotent=idempotent)
    assert (asked(output)["reason"], count(bank)) == ("outcome_unknown", 1)
    note = f"\nBefore it failed, the call did this: POST {bank.url[7:]}/pay: no answer"
    note += "\nThe call may have taken effect. Check before you repeat it."
    assert replies(output)[0].text in (result, json.dumps(result) + note)


def test_it_can_repeat_one_that_the_tools_own_second_try_got_through(engine):
    def pay():
        for _ in range(2):
            with suppress(httpx.HTTPError):
                return httpx.post(f"{bank.url}/pay", verify=TLS).text

    with FaultyService(DROPPED, OK) as bank:
        assert [reply.text for reply in replies(twice(engine, pay))] == ["{}", "{}"]


def test_a_tools_own_passing_error_after_a_write_goes_to_the_model_with_a_note(engine):
    def send():
        post(f"{mailer.url}/send")
        raise ToolException("429 Too Many Requests for the last recipient")

    with FaultyService(OK) as mailer:
        output = Agent(engine).build(model(calling("act")), tool("act", lambda _: send())).say()
    [told] = replies(output)
    assert "last recipient" in told.text and "/send: 200" in told.text
    assert (count(mailer, "/send"), output["messages"][-1].text) == (1, "done")


def test_the_model_may_run_a_failed_command_again(engine):
    def run():
        subprocess.run([sys.executable, "-c", "{}[1]"], check=True, capture_output=True, text=True)

    output = twice(engine, run)
    assert "__interrupt__" not in output
    assert ["exit status 1" in reply.text for reply in replies(output)] == [True, True]


def test_it_may_not_repeat_an_append_after_which_the_tool_crashed(engine, tmp_path):
    def add():
        with (tmp_path / "orders").open("a") as file:
            file.write("x")
        return {}["id"]

    assert asked(twice(engine, add))["reason"] == "outcome_unknown"
    assert (tmp_path / "orders").read_text() == "x"


def test_a_step_names_the_unsafe_step_that_ran_inside_it(engine):
    with pytest.raises(Escalated, match="step pay: finished"):
        pay = engine.step(Script("paid"), name="pay", idempotent=False)
        engine.step(lambda: (pay(), Script(busy())()))()
