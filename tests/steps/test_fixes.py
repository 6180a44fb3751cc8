import asyncio
import os

import httpx
import pytest

from recovery_engine import Failure
from recovery_engine.fixes import create_directory, refresh_credentials, reload_env
from recovery_engine.testing import FaultyService, Reply
from tests.kit import Script
from tests.steps.test_strategies import question_from


@pytest.fixture
def env_file(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_REGION", "")
    monkeypatch.delenv("SHOP_REGION")
    monkeypatch.setenv("SHOP_MODE", "live")
    return tmp_path / ".env"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_reload_env_sets_what_is_missing_and_overrides_nothing(run, env_file, encoding):
    comments = "# clé du magasin\r\n" * 4000
    text = f'{comments}SHOP_REGION="Genève\r\n5 €"\r\nSHOP_MODE=test\r\n{comments}'
    env_file.write_bytes(text.encode(encoding))
    assert run(lambda: os.environ["SHOP_REGION"], fix=reload_env(env_file)) == "Genève\n5 €"
    assert os.environ["SHOP_MODE"] == "live"


@pytest.mark.parametrize("value", [b"a\x81b", "Genève".encode(), "東京".encode()])
def test_reload_env_sets_no_value_that_it_may_have_misread(run, engine, env_file, value):
    env_file.write_bytes("# clé\n".encode("cp1252") + b"SHOP_REGION=" + value)
    question_from(run, lambda: os.environ["SHOP_REGION"], fix=reload_env(env_file))
    assert "SHOP_REGION" not in os.environ
    assert "as UTF-8" in engine.ledger.incidents()[0].attempts[0].error


def test_reload_env_keeps_a_value_that_only_looks_misread(run, env_file):
    env_file.write_text("SHOP_REGION=Ã©\n", "utf-8")
    assert run(lambda: os.environ["SHOP_REGION"], fix=reload_env(env_file)) == "Ã©"


def test_reload_env_declines_a_variable_that_it_cannot_supply(run, env_file):
    for _ in ("with no file", "with a file"):
        question = question_from(run, lambda: os.environ["SHOP_REGION"], fix=reload_env(env_file))
        assert (question.reason, "SHOP_REGION" in question.hint) == ("no_strategy", True)
        env_file.write_text("SHOP_MODE=test\n")


def test_create_directory_makes_a_place_for_the_file(run, tmp_path):
    report = tmp_path / "out" / "2026" / "report.txt"
    run(lambda: report.write_text("done"), fix=create_directory(tmp_path / "out"))
    assert report.read_text() == "done"


def test_create_directory_stays_under_its_root(run, tmp_path):
    root, outside = tmp_path / "out", tmp_path / "elsewhere"
    root.mkdir(), outside.mkdir(), (root / "link").symlink_to(outside)
    for path in (root / ".." / "elsewhere" / "new" / "a", root / "link" / "new" / "a"):
        assert (
            question_from(run, path.write_text, "", fix=create_directory(root)).tried == "nothing"
        )
    assert list(outside.iterdir()) == []


def test_create_directory_takes_no_path_from_a_message(run, tmp_path):
    said = Failure(f"No such file or directory: '{tmp_path}/new/a'", code="MISSING_PATH")
    question_from(run, Script(said), fix=create_directory(tmp_path))
    assert not (tmp_path / "new").exists()


def test_refresh_credentials_answers_a_401_and_nothing_else(run):
    session = {"token": "old"}

    async def log_in():
        await asyncio.sleep(0)
        session["token"] = "new"

    def gate(request):
        return Reply(200 if request.headers["x-token"] == "new" else 401)

    def fetch():
        return httpx.get(service.url, headers={"x-token": session["token"]}).raise_for_status()

    fix = refresh_credentials(log_in)
    assert question_from(run, Script(FileNotFoundError()), fix=fix).tried == "nothing"
    with FaultyService(gate) as service:
        assert run(fetch, fix=fix).is_success
