import os
import shlex
import shutil
import signal
import subprocess
import sys
import tracemalloc
from contextlib import contextmanager

import pytest

from recovery_engine.cli.coding_agent.incident import CommandIncident, command_line
from recovery_engine.cli.coding_agent.run import see_through
from recovery_engine.insight.stats import gather
from recovery_engine.observe.commands import makes_one_request
from recovery_engine.testing import FaultyService, Reply
from tests.kit import SECRET, SECRET_URL, all_bytes, cli, eventually, history

FAILS_ONCE = "test -e ran || { touch ran; echo read timed out >&2; exit 1; }"
RECOVERY = [sys.executable, "-m", "recovery_engine"]


@pytest.fixture
def run(engine, tmp_path, monkeypatch):
    """Runs a real command from this process, on the fake clock. A string is a shell script."""
    monkeypatch.chdir(tmp_path)

    def invoke(command, idempotent=False):
        words = ["sh", "-c", command] if isinstance(command, str) else command
        incident = CommandIncident(engine.services, command_line(words, engine.services))
        return see_through(words, incident, idempotent=idempotent)

    return invoke


@contextmanager
def standard_input(file):
    before = os.dup(0)
    os.dup2(file.fileno(), 0)
    try:
        yield
    finally:
        os.dup2(before, 0)
        os.close(before)


@contextmanager
def piped(script):
    with subprocess.Popen(["sh", "-c", script], stdout=subprocess.PIPE) as producer:
        with standard_input(producer.stdout):
            yield
        producer.kill()


def test_a_healthy_command_is_passed_through_untouched(run, capfdbinary, tmp_path):
    assert run(["printf", r"\377\0a\r\n%s", "$HOME; *"]) == 0
    assert run(r"printf '\376 connection refused' >&2") == 0
    assert capfdbinary.readouterr() == (b"\xff\0a\r\n$HOME; *", b"\xfe connection refused")
    assert list(tmp_path.iterdir()) == []


def test_a_transient_failure_is_retried_on_the_protocols_schedule(run, engine, clock, capfd):
    script = "echo out; echo read timed out >&2; exit 9"
    assert run(script, idempotent=True) == 9
    out, err = capfd.readouterr()
    assert (out, clock.sleeps) == ("out\n", [0, 2, 4])
    assert "Transient error (TIMEOUT)" in err and "Next: try an alternative" in err
    assert run(script, idempotent=True) == 9
    assert "Tried       : retry x4" in capfd.readouterr().err
    assert [incident.result for incident in engine.ledger.incidents()] == ["escalated"]


def test_a_recovery_and_later_healthy_runs_are_recorded(run, engine):
    assert [run(FAILS_ONCE, idempotent=True) for _ in range(3)] == [0, 0, 0]
    engine.services.write_totals()
    assert history(engine.ledger.incidents()[0]) == [("retry", "succeeded")]
    assert gather(engine.ledger).calls == 3


@pytest.mark.parametrize(
    ("error", "idempotent", "advice"),
    [
        ("read timed out", False, "--idempotent"),
        ("connection refused", False, "--idempotent"),
        ("403 Forbidden", True, "ERROR ESCALATION"),
        ("KeyError: port", True, "Next: try an alternative"),
        ("", True, "exit status 3"),
    ],
)
def test_what_is_unsafe_or_not_transient_runs_once(run, tmp_path, capfd, error, idempotent, advice):
    assert run(f"echo paid >> effects; echo {error} >&2; exit 3", idempotent) == 3
    assert (tmp_path / "effects").read_text() == "paid\n"
    assert advice in capfd.readouterr().err


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
@pytest.mark.parametrize(
    ("first", "requests"), [(Reply(429), 2), (Reply(503), 1), (Reply(drop=True), 1)]
)
def test_one_request_is_repeated_only_if_it_was_refused(run, first, requests):
    with FaultyService(first, Reply()) as service:
        status = run(["curl", "-fsS", "-d", "amount=5", service.url])
    assert (len(service.requests), status == 0) == (requests, requests == 2)


@pytest.mark.parametrize(
    ("line", "single"),
    [
        ("/usr/bin/curl -fsSo out -X POST -H 'a: b' http://h/a", True),
        ("git push origin main", True),
        ("curl http://h/a h/b", False),
        ("curl http://h/[1-3]", False),
        ("curl -sL -d x http://h/a", False),
        ("curl -Kconfig", False),
        ("git my-alias", False),
        ("python deploy.py", False),
    ],
)
def test_only_its_words_can_show_that_a_command_makes_one_request(line, single):
    assert makes_one_request(shlex.split(line)) is single


def test_running_again_after_a_fix_ends_the_incident(run, engine, tmp_path, capfd):
    assert run(["cat", "settings.toml"]) == 1
    assert "Next: fix" in capfd.readouterr().err
    (tmp_path / "settings.toml").touch()
    assert run(["cat", "settings.toml"]) == 0
    [incident] = engine.ledger.incidents()
    assert (incident.result, history(incident)) == ("recovered", [("fix", "succeeded")])


def test_statuses_are_those_of_a_shell(run, engine, tmp_path):
    (tmp_path / "plain").touch()
    assert [run(["no-such-program"]), run(["./plain"]), run("kill -9 $$", True)] == [127, 126, 137]
    codes = [incident.code for incident in engine.ledger.incidents()]
    assert codes == ["UNKNOWN", "MISSING_PERMISSION", "MISSING_COMMAND"]


def test_a_retry_gets_the_same_input_from_a_pipe_or_a_file(run, tmp_path, capfd):
    with piped("seq 50000"):
        assert run(f"head -n 2 >> seen; {FAILS_ONCE}; cat >/dev/null", idempotent=True) == 0
    (tmp_path / "ran").unlink()
    (tmp_path / "input").write_text("skipped\nkept\n")
    with (tmp_path / "input").open("rb", buffering=0) as file, standard_input(file):
        file.seek(8)
        assert run(f"cat >> seen; {FAILS_ONCE}", idempotent=True) == 0
    assert (tmp_path / "seen").read_text().split() == ["1", "2", "1", "2", "kept", "kept"]


def test_a_pipe_that_stays_silent_holds_nothing_up(run):
    with piped("exec sleep 100"):
        assert run(FAILS_ONCE, idempotent=True) == 0


def test_input_too_long_to_keep_arrives_whole_and_is_not_retried(run, tmp_path, capfd):
    with piped("head -c 20000000 /dev/zero"):
        assert run(f"wc -c >> sizes; {FAILS_ONCE}", idempotent=True) == 1
    assert (tmp_path / "sizes").read_text().split() == ["20000000"]
    assert "Not retried" in capfd.readouterr().err


def test_long_output_is_read_from_its_end_in_bounded_memory(run, engine, capfd):
    run("exit 1")
    tracemalloc.start()
    run("yes working | head -c 30000000; echo; echo 403 Forbidden; exit 1")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10_000_000
    assert engine.ledger.incidents()[0].code == "FORBIDDEN"
    assert len(capfd.readouterr().out) == 30_000_015


def test_secrets_pass_through_but_stay_out_of_the_ledger(run, tmp_path, capfd):
    words = [SECRET_URL, "--password", f"it's {SECRET}", f"DB_PASSWORD=my {SECRET}"]
    run(["sh", "-c", 'echo "$0" >&2; false', *words])
    assert SECRET_URL in capfd.readouterr().err
    assert SECRET.encode() not in all_bytes(tmp_path)


@pytest.mark.slow
def test_a_broken_ledger_does_not_stop_the_command(tmp_path):
    (tmp_path / "notes.txt").write_text("not a database\n" * 100)
    words = "run", "--ledger", "notes.txt", "--idempotent", "--", "sh", "-c", f"{FAILS_ONCE}; cat"
    done = cli(*words, cwd=tmp_path, input="in\n")
    assert (done.returncode, done.stdout) == (0, "in\n")
    assert "notes.txt" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.slow
def test_a_signal_reaches_the_command_and_nothing_is_retried(tmp_path):
    script = "trap 'echo timed out >&2; exit 5' TERM; echo up; while :; do sleep 0.05; done"
    words = [*RECOVERY, "run", "--idempotent", "--", "sh", "-c", script]
    with subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"up\n"
        process.terminate()
        assert (process.stdout.read(), process.wait()) == (b"", 5)


@pytest.mark.slow
def test_a_signal_ends_a_wait(tmp_path, engine):
    script = "echo 429 Too Many Requests >&2; false"
    words = [*RECOVERY, "run", "--ledger", "ledger.db", "--idempotent", "--", "sh", "-c", script]
    with subprocess.Popen(words, cwd=tmp_path, stderr=subprocess.PIPE) as process:
        eventually(lambda: b"Next: retry" in process.stderr.readline())
        process.terminate()
        assert process.wait() == 128 + signal.SIGTERM
    [incident] = engine.ledger.incidents()
    assert (incident.result, history(incident)) == ("unresolved", [("retry", "interrupted")])


@pytest.mark.slow
def test_a_reader_that_leaves_ends_the_command_quietly(tmp_path):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*RECOVERY, "run", "--", "yes"], cwd=tmp_path, **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 128 + signal.SIGPIPE)
