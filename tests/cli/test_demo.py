import re
import shlex
from functools import partial

import httpx
import pytest

from recovery_engine import Engine
from recovery_engine.cli.demo import tour
from recovery_engine.cli.terminal import say
from recovery_engine.testing import FaultyService

OWN_LEDGER = ("--ledger", tour.LEDGER)


@pytest.fixture
def demo(recovery, monkeypatch, clock):
    monkeypatch.setattr(tour, "Engine", partial(Engine, clock=clock))
    return partial(recovery, "demo")


def ending(ran):
    return re.search(r"The graph (\w+)\.\nThe shop's own books show (\d) payment", ran.out).groups()


def test_with_no_terminal_the_demo_retries_mends_a_reply_and_pays_once(demo, recovery):
    ran = demo()
    assert (ran.status, ran.err, ending(ran)) == (0, "", ("finished", "1"))
    assert "the demo answers B" in ran.out and ran.out.count("the model was told") == 2
    assert re.findall(r"Attempt \d: (\w+ -> \w+)", ran.out) == [
        *["retry -> failed", "retry -> succeeded"] * 2,
        "escalate -> answered",
    ]
    with_no_path = [line for line in ran.out.splitlines() if not re.search("demo.db|.py$", line)]
    assert max(map(len, with_no_path)) <= 80
    suggested = re.findall(r"recovery(?:_engine)?'? (.* --ledger .*)", ran.out)
    assert [recovery(*shlex.split(words)).status for words in suggested] == [0, 0, 0]


def test_a_second_run_starts_afresh_and_neither_touches_the_real_ledger(demo, recovery, tmp_path):
    assert demo().status == demo().status == 0
    assert len(recovery("log", "--json", *OWN_LEDGER).json) == 3
    assert [path.name for path in tmp_path.iterdir()] == [".recovery"]
    assert not (tmp_path / ".recovery/ledger.db").exists()


def test_a_named_ledger_is_added_to(demo, recovery, pause, tmp_path):
    pause()
    assert demo("--ledger", tmp_path / "ledger.db").out.count("[ERROR LOG]") == 3
    assert len(recovery("log", "--json").json) == 4
    assert len(recovery("pending", "--json").json) == 1


def test_a_ledger_that_cannot_be_written_ends_the_demo_at_once(demo, tmp_path):
    (tmp_path / ".recovery").write_text("a file")
    assert demo().refused("--ledger")
    assert demo("--ledger", ".recovery/x.db").refused("Cannot use the ledger")


def test_a_proxy_is_ignored(demo, monkeypatch):
    with FaultyService() as proxy:
        monkeypatch.delenv("no_proxy")
        monkeypatch.delenv("NO_PROXY")
        monkeypatch.setenv("http_proxy", proxy.url)
        assert "The graph finished" in demo().out
    assert proxy.requests == []


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (b'a\n{"tea": "Assam"}\n', ("finished", "2")),
        (b'a\n{"tea": "none such"}\nc\n', ("finished", "1")),
        (b"\n\n", ("finished", "1")),
        (b"d\n", ("stopped", "1")),
        (b"r\n", ("finished", "2")),
        (b"", ("finished", "1")),
    ],
)
def test_the_books_show_what_each_answer_did(demo, monkeypatch, caplog, typed, expected):
    monkeypatch.setattr(tour, "_has_terminal", lambda: True)
    ran = demo(input=typed)
    assert (ran.status, ending(ran)) == (0, expected)
    assert "hook failed" not in caplog.text


def test_ctrl_c_leaves_no_question_that_nobody_can_answer(demo, recovery, monkeypatch):
    def press_ctrl_c(prompt):
        raise KeyboardInterrupt

    monkeypatch.setattr(tour, "_has_terminal", lambda: True)
    monkeypatch.setattr("builtins.input", press_ctrl_c)
    ran = demo()
    assert ran.status == 130 and "ERROR ESCALATION" in ran.out
    assert recovery("pending", "--json", *OWN_LEDGER).json == []


def test_the_question_is_answered_in_the_inbox(demo, monkeypatch):
    def say_and_answer(text="", style=None):
        say(text)
        if "token=" in text:
            with httpx.Client(follow_redirects=True, trust_env=False, timeout=60) as browser:
                page = browser.get(link := text.strip()).text
                [id] = re.findall(r'name="question"[^>]*value="(\w+)"', page)
                browser.post(link, data={"question": id, "choice": "skip"})

    monkeypatch.setattr(tour, "say", say_and_answer)
    monkeypatch.setattr(tour, "LINGER", 0)
    ran = demo("--inbox")
    assert (ran.status, ending(ran)) == (0, ("finished", "1"))
