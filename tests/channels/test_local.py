"""Mail, files and processes."""

import asyncio
import bz2
import inspect
import logging
import multiprocessing
import os
import pickle
import platform
import shutil
import smtplib
import subprocess
import sys
import tarfile
import tempfile
import weakref
import zipfile
from contextlib import closing, suppress
from pathlib import Path

import aiofiles
import aiosmtplib
import pytest
import uvloop

from recovery_engine import Escalated
from recovery_engine.observe.commands import command_only_reads
from tests.channels.kit import RETRIED, after, question_about
from tests.channels.servers import ROOT, MailServer
from tests.kit import Script, busy

MAIL = "shop@example.com", ["buyer@example.com"], "Your receipt"


def send(server):
    with smtplib.SMTP("127.0.0.1", server.port, "localhost") as client:
        client.sendmail(*MAIL)


def send_async(server):
    async def send():
        client = aiosmtplib.SMTP(hostname="127.0.0.1", port=server.port, local_hostname="localhost")
        async with client:
            await client.sendmail(*MAIL)

    asyncio.run(send())


@pytest.mark.parametrize("send", [send, send_async])
def test_a_mail_is_handed_over_once_unless_it_is_refused(engine, send):
    with MailServer() as server:
        assert after(engine, lambda: send(server)) == ["mail through 127.0.0.1: accepted"]
        server.reply = None
        lost = question_about(engine, lambda: send(server))
        assert (lost.effects, server.mails) == (("mail through 127.0.0.1: no answer",), 2)
        server.reply = b"451 try again later"
        refused = question_about(engine, lambda: send(server))
        assert (refused.effects, refused.tried) == ((), "retry x3")


def append(path, text="x"):
    with path.open("a") as file:
        file.write(text)


def append_by_descriptor(path):
    os.write(descriptor := os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT), b"x")
    os.close(descriptor)


def append_async(path):
    async def write():
        async with aiofiles.open(path, "ab") as file:
            await file.write(b"x")

    asyncio.run(write())


def append_to_a_scratch_file(path):
    with tempfile.TemporaryDirectory() as folder:
        append(Path(folder, "scratch"))


def append_compressed(path):
    with bz2.open(path, "at") as file:
        file.write("x")


def add_to_zip(path):
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr(str(len(archive.namelist())), "x")


def add_to_tar(path):
    with tarfile.open(path, "a") as archive:
        archive.addfile(tarfile.TarInfo("x"))


def count_in_place(path):
    with path.open("r+") as file:
        count = int(file.read())
        file.seek(0)
        file.write(str(count + 1))


def log(path):
    with closing(logging.FileHandler(path)) as handler:
        handler.handle(logging.makeLogRecord({"msg": "x"}))


@pytest.mark.parametrize(
    ("work", "is_an_effect"),
    [
        (append, True),
        (lambda path: open(path, mode="a").write("x"), True),  # noqa: PTH123, SIM115
        (append_by_descriptor, True),
        (append_async, True),
        (append_compressed, True),
        (add_to_zip, True),
        (add_to_tar, True),
        (lambda path: append(path, ""), False),
        (lambda path: path.write_text("x"), False),
        (lambda path: (path.write_text("head"), append(path)), False),
        (append_to_a_scratch_file, False),
        (log, False),
    ],
)
def test_only_a_file_that_has_grown_by_an_append_bars_a_retry(engine, tmp_path, work, is_an_effect):
    seen = after(engine, lambda: work(tmp_path / "orders.txt"))
    assert seen[0].endswith("orders.txt") if is_an_effect else seen == RETRIED


@pytest.mark.parametrize("change", [add_to_zip, add_to_tar, count_in_place])
def test_a_change_in_place_bars_a_retry(engine, tmp_path, change):
    path = tmp_path / "orders"
    path.write_text("1") if change is count_in_place else change(path)
    os.utime(path, (0, 0))
    assert after(engine, lambda: path.open("r+").close()) == RETRIED
    assert after(engine, lambda: change(path))[0].startswith("change to")


def test_a_built_in_that_was_bound_before_the_engine_came_is_watched():
    program = """
from os import system
from recovery_engine import Engine
from tests.channels.kit import after
print(after(Engine(":memory:"), lambda: system("sync /dev/null 2>&-")))
"""
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, cwd=ROOT)
    assert "command" in ran.stdout, ran.stderr


def test_a_line_that_is_still_in_the_buffer_counts(engine, tmp_path):
    def work():
        kept.append((tmp_path / "orders.txt").open("a"))
        kept[-1].write("x")

    kept = []
    assert after(engine, work) != RETRIED
    kept[0].close()


def test_the_wrapped_built_ins_still_behave_like_built_ins(engine):
    class Holder:
        opener = open

    engine.step(print)
    with Holder().opener(os.devnull) as file:
        assert file.read() == ""
    assert pickle.loads(pickle.dumps(open)) == open
    assert os.open in os.supports_dir_fd
    assert inspect.isbuiltin(open) and open.__self__  # pyfakefs finds what to replace by this.


SCRIPT = [sys.executable, "-c", "'private'"]
PYTHON = f"command {Path(sys.executable).name}"


async def run_async():
    await (await asyncio.create_subprocess_exec(*SCRIPT)).wait()


def in_a_fork():
    (process := multiprocessing.get_context("fork").Process(target=int)).start()
    process.join()


def missing():
    with suppress(FileNotFoundError):
        subprocess.run(["no-such-program"])


@pytest.mark.parametrize(
    ("work", "seen"),
    [
        (lambda: subprocess.run(SCRIPT), f"{PYTHON}: exit status 0"),
        (
            lambda: subprocess.run("ls >/dev/null; rmdir ''", shell=True),
            "command rmdir: exit status 1",
        ),
        (lambda: os.system("KEY=private sync"), "command sh: exit status 0"),
        (run_async, f"{PYTHON}: exit status 0"),
        (lambda: uvloop.run(run_async()), f"{PYTHON}: exit status 0"),
        (in_a_fork, "work in another process: started"),
        (lambda: subprocess.run(["git", "--version"] if shutil.which("git") else ["ls"]), None),
        (lambda: platform.architecture(), None),
        (missing, None),
    ],
)
def test_starting_a_process_bars_a_retry_unless_it_only_reads(engine, work, seen):
    assert after(engine, work) == ([seen] if seen else RETRIED)


def test_a_process_is_not_kept_alive_and_its_status_is_still_told(engine):
    def work():
        process = weakref.ref(held := subprocess.Popen(SCRIPT, stdout=subprocess.PIPE))
        held.communicate()
        del held
        assert process() is None

    assert after(engine, work) == [f"{PYTHON}: exit status 0"]


@pytest.mark.parametrize(
    ("script", "reads"),
    [
        ("curl -fsS -H 'Accept: a;b' https://example.com | jq .name", True),
        ("curl -X GET https://example.com", True),
        ("git -C repo log -3 && grep -r x . 2>&1", True),
        ("find . -name '*.py'", True),
        ("curl -sd x=1 https://example.com", False),
        ("curl -XPOST https://example.com", False),
        ("curl --json {} https://example.com", False),
        ("echo x >> orders", False),
        ("echo $(pay)", False),
        ("ls\npay", False),
        ("ls & pay", False),
        ("find . -exec pay {} +", False),
        ("git push", False),
        ("echo 'open", False),
    ],
)
def test_a_command_is_a_read_only_if_all_of_it_is(script, reads):
    assert command_only_reads(["bash", "-c", script]) is reads


def test_what_a_module_does_at_its_import_is_no_effect(engine, tmp_path, monkeypatch):
    (tmp_path / "probing.py").write_text(f"import subprocess; subprocess.run({SCRIPT!r})")
    monkeypatch.syspath_prepend(tmp_path)
    assert after(engine, lambda: __import__("probing")) == RETRIED


def test_a_program_that_runs_during_its_own_import_is_watched(engine, tmp_path, monkeypatch):
    async def work():
        await asyncio.create_task(run_async())
        then()

    then = Script(busy())
    monkeypatch.setattr(sys, "step_to_run", engine.step(work), raising=False)
    (tmp_path / "eager.py").write_text("import asyncio, sys; asyncio.run(sys.step_to_run())")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(Escalated):
        __import__("eager")
    assert then.calls == 1


def test_nothing_is_watched_if_the_watcher_is_off(make_engine, tmp_path):
    assert after(make_engine(watch_http=False), lambda: append(tmp_path / "a")) == RETRIED
