"""A failed attempt's standard output is kept apart from the retry's."""

import os
import pty
import subprocess
from contextlib import contextmanager

import pytest

from recovery_engine.cli.coding_agent import destinations
from tests.skill.test_run import RECOVERY, run  # noqa: F401

FAIL = "touch ran; echo read timed out >&2; exit 7"
HALF_THEN_WHOLE = f"test -e ran || {{ printf half; {FAIL}; }}; printf whole"


@contextmanager
def redirected(file, *targets):
    before = {target: os.dup(target) for target in targets}
    for target in targets:
        os.dup2(file, target)
    try:
        yield
    finally:
        for target, saved in before.items():
            os.dup2(saved, target)
            os.close(saved)


@pytest.fixture
def into_a_pipe(run, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setattr(destinations, "HELD_FOR", 600)

    def invoke(script, targets=(1,)):
        reader = subprocess.Popen(["sh", "-c", "exec cat > read"], stdin=subprocess.PIPE)
        with reader, redirected(reader.stdin.fileno(), *targets):
            status = run(script, idempotent=True)
        return status, (tmp_path / "read").read_bytes()

    return invoke


@pytest.mark.parametrize("mode", ["ab", "wb"])
def test_a_file_holds_only_the_last_attempt(run, tmp_path, capfd, mode):  # noqa: F811
    with (tmp_path / "data").open(mode, buffering=0) as file, redirected(file.fileno(), 1):
        file.write(b"before ")
        assert run(HALF_THEN_WHOLE, idempotent=True) == 0
        file.write(b" after")
    assert (tmp_path / "data").read_text() == "before whole after"
    assert "half\n" in capfd.readouterr().err


def test_a_file_that_another_process_writes_to_is_not_cut(run, tmp_path):  # noqa: F811
    script = f"echo ours; until test -s data; do sleep 0.01; done; echo theirs >> data; {FAIL}"
    with (tmp_path / "data").open("ab") as file, redirected(file.fileno(), 1):
        assert run(script, idempotent=True) == 7
    assert (tmp_path / "data").read_text() == "ours\ntheirs\n"


def test_a_pipe_gets_only_the_last_attempt(into_a_pipe, capfd):
    assert into_a_pipe(HALF_THEN_WHOLE) == (0, b"whole")
    assert "half\n" in capfd.readouterr().err
    assert into_a_pipe(f"printf half; {FAIL}") == (7, b"half")


def test_what_has_streamed_into_a_pipe_is_not_retried(into_a_pipe, capfd):
    assert into_a_pipe(f"test -e ran || {{ head -c 200000 /dev/zero; {FAIL}; }}") == (
        7,
        bytes(200_000),
    )
    assert "Not retried" in capfd.readouterr().err


def test_a_log_of_both_streams_keeps_every_attempt(into_a_pipe):
    status, log = into_a_pipe(HALF_THEN_WHOLE, targets=(1, 2))
    assert status == 0 and b"half" in log and b"whole" in log


def test_a_terminal_shows_every_attempt(run):  # noqa: F811
    screen, terminal = pty.openpty()
    with redirected(terminal, 1):
        assert run(HALF_THEN_WHOLE, idempotent=True) == 0
    shown = b""
    while not shown.endswith(b"whole"):
        shown += os.read(screen, 100)
    os.close(screen), os.close(terminal)
    assert shown == b"halfwhole"


@pytest.mark.slow
def test_a_long_command_streams_into_a_pipe_while_it_runs(tmp_path):
    words = [*RECOVERY, "run", "--idempotent", "--", "sh", "-c", f"echo up; read go; {FAIL}"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(words, cwd=tmp_path, **pipes) as process:
        assert process.stdout.readline() == b"up\n"
        process.stdin.close()
        assert (process.stdout.read(), process.wait()) == (b"", 7)
