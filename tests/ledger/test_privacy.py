"""Who can read the files that the engine creates, and how to share them."""

import os
import re
import shutil
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from recovery_engine.a2a import create_app
from tests.a2a.wire import chat, echo, tell
from tests.ledger.entries import at_once, recover

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Windows has no such modes")

MANUAL = Path(__file__).parents[2] / "docs" / "deploying.md"


@pytest.fixture(autouse=True)
def open_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def modes(folder):
    return {file.name: stat.S_IMODE(file.stat().st_mode) for file in folder.glob("*.db*")}


def test_new_files_are_private_and_their_new_folder_stays_out_of_git(make_engine, tmp_path):
    folder = tmp_path / "var" / "records"
    engines = [make_engine(ledger=folder / "ledger.db") for _ in range(4)]
    assert at_once(recover, engines) == [None] * 4
    tell(app := create_app(chat(echo), engine=engines[0]), "hi")
    names = [f"ledger{kind}.db{end}" for kind in ("", ".tasks") for end in ("", "-wal", "-shm")]
    assert modes(folder) == dict.fromkeys(names, 0o600)
    app.state.tasks.agent.store.close()
    (tmp_path / "var" / "mine.txt").touch()
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    added = subprocess.check_output(["git", "add", "-An"], cwd=tmp_path, text=True)
    assert added.splitlines() == ["add 'var/mine.txt'"]


def test_a_folder_and_a_file_that_exist_are_left_alone(make_engine, tmp_path):
    (ledger := tmp_path / "ledger.db").touch(0o640)
    recover(engine := make_engine(ledger=ledger))
    assert list(modes(tmp_path).values()) == [0o640] * 3
    assert not (tmp_path / ".gitignore").exists() and engine.ledger.incidents()


# It starts as root, since other users may be unable to read the interpreter or the checkout.
USERS = """
import os, subprocess, sys
from recovery_engine import Engine, Ledger, LedgerError

def fail(engine):
    engine.step(int, name="parse", alternatives=[len])("twelve")

def become(user):
    os.setgroups([60000]), os.setgid(user), os.setuid(user)

def start(user):
    (done, says_done), (told, tell) = os.pipe(), os.pipe()
    if (child := os.fork()) == 0:
        try:
            become(user)
            with Engine() as engine:
                fail(engine)
                print(len(engine.ledger.incidents()), flush=True)
                os.write(says_done, b"."), os.read(told, 1)
        except LedgerError as error:
            print(str(error).rpartition(": ")[2], flush=True)
        os._exit(0)
    os.close(says_done), os.read(done, 1)
    return lambda: (os.write(tell, b"."), os.waitpid(child, 0))

with Engine("warm-up.db") as engine:
    fail(engine), engine.ledger.incidents()
if sys.argv[2] == "used":
    start(60001)(), start(60002)()
subprocess.run(sys.argv[1], shell=True, check=True, preexec_fn=lambda: become(60001))
for end in [start(60002), start(60001)]:
    end()
"""


@pytest.mark.skipif(os.name != "posix" or os.getuid() != 0, reason="Only root can be two users")
@pytest.mark.parametrize("before", ["used", "new"])
def test_the_manuals_recipe_lets_two_users_write_at_once(before):
    [recipe] = re.findall(r"```sh\n(mkdir.*?)```", MANUAL.read_text(), re.DOTALL)
    folder = Path(tempfile.mkdtemp())  # Only its owner can enter pytest's folder.
    try:
        folder.chmod(0o777)
        command = [sys.executable, "-c", USERS, recipe.replace("agents", "60000"), before]
        said = subprocess.check_output(command, cwd=folder, text=True, timeout=60).splitlines()
    finally:
        shutil.rmtree(folder)
    refused = "this user may not read it. Run as its owner, or share it with a group"
    assert said == (["1", refused, "2", "3"] if before == "used" else ["1", "2"])
