"""The configuration file, from Python and from the commands."""

import signal
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from recovery_engine import Engine, Escalated, Policy, Rule
from recovery_engine.testing import FaultyService, Reply
from tests.kit import SECRET_URL, Script, denied
from tests.notices.kit import TOKEN, address, failing, heard

CONFIG = r"""
redact = ['ACME-\d+']
metadata_keys = ["customer"]

[policy]
loop_limit = false
max_retries = 5
page_after = "2m"

[[rules]]
category = "transient"
pattern = "entrepôt is napping"

[[rules]]
category = "Permanent"
status = [418, 425]
"""


@pytest.fixture
def file(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "recovery.toml").write_bytes(text.encode(encoding))
        return tmp_path / "recovery.toml"

    return write


@pytest.fixture
def chat():
    with FaultyService(Reply(200)) as service:
        yield service


@pytest.mark.parametrize(
    "text",
    [CONFIG, "\ufeff" + CONFIG.replace("\n", "\r\n"), CONFIG.replace(" is ", "\xa0is\xa0")],
    ids=["plain", "from Windows", "pasted"],
)
def test_an_engine_takes_the_files_policy_rules_and_masks(file, tmp_path, clock, text):
    path = file(text)
    with Engine.from_config(path, ledger=tmp_path / "ledger.db", clock=clock) as engine:
        napping = RuntimeError("entrepôt is napping for ACME-7")
        assert engine.step(Script(*[napping] * 5, 7))() == 7
        assert engine.ledger.incidents()[0].error == "entrepôt is napping for [redacted]"
        assert engine.services.policy == Policy(max_retries=5, page_after=120, loop_limit=None)
        assert list(engine.services.metadata_keys) == ["customer"]


def test_arguments_outrank_the_file_and_drop_none_of_its_masks(file):
    mine = {"policy": Policy(), "rules": Rule("logic", status=418), "redact": "BETA"}
    services = Engine.from_config(file(CONFIG), **mine).services
    assert services.policy == Policy()
    assert [rule.category for rule in services.rules] == ["logic", "transient", "permanent"]
    assert services.redactor("BETA ACME-1") == "[redacted] [redacted]"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[polcy]", "polcy is not a key here. Did you mean policy?"),
        ("[policy]\nmax-retries = 1", "policy.max-retries is not a key here. Did you mean max_r"),
        ("[Policy]", "Policy is not a key here. Did you mean policy?"),
        ("[policy]\njitter = 'no'", "policy.jitter must be true or false"),
        ("[policy]\nloop_limit = 0", "policy.loop_limit must be false, or a whole number"),
        ("[policy]\nloop_limit = None", "Write true or false"),
        ("redact = [\u201cACME\u201d]", "a curly quote"),
        ("metadata_keys = [1]", "metadata_keys must be a list of names"),
        ("max_retries = 1", "max_retries is not a key here. It belongs under [policy]"),
        ("[policy]\nnotify = []", "policy.notify is not a key here. It belongs at the top"),
        ("[policy]\nmax_retries = '5'", "policy.max_retries must be a whole number"),
        ("[policy]\npark_for = 'long'", "policy.park_for: 'long' is not a length of time"),
        ("[policy]\ndefault_answer = ['skip']", "policy.default_answer must be"),
        ("[policy]\njitter = True", "the line of jitter is not valid TOML"),
        ("[[policy]]", "policy must be one table"),
        ("[rules]\ncategory = 'logic'", "[[rules]], with two brackets"),
        ("[[rules]]\nstatus = 418", "rules[1]: category is missing"),
        ("[[rules]]\ncategory = 'logic'", "rules[1]: A rule needs a condition"),
        (f"{CONFIG}[[rules]]\ncategory = 'flaky'\nstatus = 418", "rules[3]: category must be one"),
        ("[[rules]]\ncategory = 'logic'\npattern = '('", "rules[1]: pattern is not a regular"),
        ("[[rules]]\ncategory = 'logic'\npattern = ''\nstatus = 418", "pattern is empty"),
        ("[[rules]]\ncategory = 'logic'\nwhen = 'x'", "rules[1]: when is not a key"),
        ('redact = ["\\d+"]', "Put a pattern or a path in 'single quotes'"),
        ('redact = ["\\bACME"]', "redact[1] holds a control character"),
        ("redact = [1]", "redact must be a list of regular expressions"),
        (f"notify = ['{TOKEN}']", "notify[1] is not an Apprise URL"),
        (f"notify = ['nosuch://{TOKEN}']", "notify[1] is not a URL that Apprise can use"),
        (f"notify = slack://{TOKEN}", "the line of notify is not valid TOML"),
        (f"[notify]\nurl = 'slack://{TOKEN}'", "notify must be a list"),
        ("inbox_url = 'ops'", "inbox_url must be an address"),
        ("ledger = 1", "ledger must be a path"),
    ],
)
def test_a_mistake_names_the_file_and_the_key(file, text, said):
    with pytest.raises(ValueError) as refusal:
        Engine.from_config(path := file(text))
    message = str(refusal.value)
    assert message.startswith(f"{path}: ") and said in message and TOKEN not in message


def test_a_command_names_a_file_that_it_cannot_read(recovery, file):
    assert recovery("pending", "--config", "none.toml").refused("none.toml", "No such file")
    assert recovery("log", "--config", file(CONFIG, "utf-16")).refused("recovery.toml", "UTF-8")


def test_the_files_ledger_lies_beside_it(recovery, tmp_path, monkeypatch):
    monkeypatch.delenv("RECOVERY_LEDGER")
    (tmp_path / "app").mkdir()
    Path("app/recovery.toml").write_text("ledger = 'own.db'")
    with Engine.from_config("app/recovery.toml") as engine:
        failing(engine, denied())
    assert Path("app/own.db").exists()
    monkeypatch.setenv("RECOVERY_CONFIG", "app/recovery.toml")
    assert len(recovery("pending", "--json").json) == 1
    assert recovery("pending", "--ledger", "other.db").refused("no ledger")


def test_the_commands_use_the_files_rules_policy_and_masks(recovery, file, pause, engine):
    config = "--config", file(CONFIG)
    error = "entrepôt is napping for ACME-7"
    found = recovery("classify", error, "--json", *config).json
    assert found["category"] == "transient" and "ACME" not in found["summary"]
    assert "retry 1 of 5" in recovery("record", "stock", "--error", error, *config).out
    recovery("answer", id := pause(), "skip", "--note", "asked ACME-7", *config)
    assert engine.ledger.question(id).answer.note == "asked [redacted]"


def test_the_terminal_records_the_login_name(recovery, pause, engine, monkeypatch):
    monkeypatch.delenv("SUDO_USER", raising=False)
    monkeypatch.setenv("LOGNAME", "on-call")
    recovery("answer", id := pause(), "skip")
    assert engine.ledger.question(id).answered_by == "on-call"


def test_a_test_notice_says_which_channel_failed(recovery, file, chat):
    with FaultyService(Reply(403)) as closed:
        ran = recovery("notify", address(chat), address(closed))
    assert ran.refused("URL[2]", "403") and "URL[1]" in ran.out and TOKEN not in ran.out + ran.err
    assert recovery("notify", "--config", file(f"notify = '{address(chat)}'")).status == 0
    assert [text[:13] for text in heard(chat)] == ["A test notice"] * 2
    assert recovery("notify").refused("There is no channel")


def test_a_worker_takes_its_channels_from_its_engines_file(recovery, file, app, chat, monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    path = file(f"notify = ['{address(chat)}']\ninbox_url = 'https://ops.example.org'")
    with Engine.from_config(path) as engine:
        app.graph, _ = failing(engine, denied())
        ran = recovery("worker", "shop:graph", "--once")
        assert "Notices go to" in ran.out and TOKEN not in ran.out
        failing(engine, KeyError("k"), prefix="other")
        engine.worker(app.graph).run_once()
        assert ["https://ops.example.org/?fault=v1:" in text for text in heard(chat)] == [True] * 2
        with FaultyService(Reply(200)) as other:
            recovery("worker", "shop:graph", "--once", "--notify", address(other))
        assert (len(chat.requests), len(other.requests)) == (2, 2)
        assert recovery("worker", "shop:graph", "--notify", "x").refused("--notify[1]")


class OddError(Exception):
    pass


def teapot(number):
    request = httpx.Request("GET", "http://shop.invalid/")
    body = {"error": {"message": f'la "théière" est vide, n°{number}'}}
    response = httpx.Response(299, json=body, request=request)
    return httpx.HTTPStatusError("odd", request=request, response=response)


@pytest.mark.parametrize(
    "error",
    [
        lambda n: RuntimeError(f"widget {n} wasn't frobnicated"),
        lambda n: OddError(f'the (left) "flange"\n  is C:\\wobbly [x]+ at {SECRET_URL} #{n}'),
        lambda n: OddError(
            f"req_abcdefgh{'xyzuvw'[n]} gave a peculiar reading " + "and so on " * 99
        ),
        lambda n: OddError(f"仓库在休息 {n}"),
        lambda n: OddError("wobbly"),
        lambda n: OddError(n),
        teapot,
    ],
)
def test_the_reviews_rule_loads_and_matches_when_pasted(recovery, engine, file, error):
    for number in range(5):
        with suppress(Escalated):
            engine.step(Script(error(number)), name="work")()
    [advice] = recovery("review", "--json").json["advice"]
    assert f"\n{advice['rule']}\n" in recovery("review").out
    assert f"```toml\n{advice['rule']}\n```" in recovery("review", "--markdown").out
    diagnose = Engine.from_config(file(f"{CONFIG}\n{advice['rule']}")).services.diagnose
    assert (diagnose(error(5)).rule, diagnose(error(5)).category) == ("rule:3", "permanent")
    assert diagnose(RuntimeError("another wobbly thing")).category == "unknown"
