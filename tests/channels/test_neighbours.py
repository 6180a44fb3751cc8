"""Beside libraries that patch the same functions or replace them, whichever comes first."""

import asyncio
import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from curl_cffi import requests as curl

from recovery_engine.testing import FaultyService, Reply
from tests.channels.kit import RETRIED, after
from tests.channels.servers import ROOT, free_port

PAID = ["POST /pay: 200"]
LOCAL = [PAID, PAID, ["SQL INSERT t: committed"], ["command sync: exit status 1"]]
APART = ROOT / ".venv-apart/bin/python"


@pytest.mark.slow
@pytest.mark.parametrize("order", ["engine first", "engine last"])
@pytest.mark.parametrize(
    ("program", "python", "seen"),
    [
        ("sentry", sys.executable, LOCAL),
        ("gevent", sys.executable, [*LOCAL, PAID]),
        ("opentelemetry", APART, [*LOCAL, PAID]),
        ("niquests", APART, [PAID, PAID, PAID, None, None]),
        pytest.param(
            *("interpreters", APART, [*LOCAL, ["work in another process: started"]]),
            marks=pytest.mark.conda,
        ),
    ],
    ids=lambda value: value if value in ("sentry", "gevent", "opentelemetry", "niquests") else "",
)
def test_effects_are_seen_and_the_neighbour_works(program, python, seen, order):
    if not Path(python).exists():
        pytest.skip("The environment for this is not installed (make .venv-apart/done)")
    with FaultyService(Reply()).route("/limited", Reply(429)) as bank:
        command = [python, "-P", Path(__file__).with_name("apart.py"), program, bank.url, order]
        ran = subprocess.run(command, capture_output=True, text=True)
    if "cannot import name 'InterpreterPoolExecutor'" in ran.stderr:
        pytest.skip("Python 3.14 is not installed (make .programs/done)")
    assert ran.returncode == 0, ran.stderr
    assert json.loads(ran.stdout) == [each or [] for each in seen]


def with_async_curl(url, **options):
    async def send():
        async with curl.AsyncSession() as session:
            await session.post(url, **options)

    asyncio.run(send())


@pytest.mark.parametrize("post", [curl.post, with_async_curl])
@pytest.mark.parametrize(
    ("path", "reply", "outcome"),
    [
        ("/pay", Reply(201), "201"),
        ("/pay", Reply(drop=True), "no answer"),
        ("/pay", Reply(303, headers={"location": "/limited"}), "303"),
        ("/pay", Reply(429), None),
        ("/graphql", Reply(), None),
        (None, Reply(), None),
    ],
)
def test_curl_cffi(engine, post, path, reply, outcome):
    def work():
        with suppress(curl.RequestsError):
            post(bank.url + path if path else f"http://127.0.0.1:{free_port()}", json=query)

    query = {"query": "{ orders }"} if path == "/graphql" else {"amount": 1}
    with FaultyService(reply).route("/limited", Reply(429)) as bank:
        seen = after(engine, work)
    assert seen == ([f"POST {bank.url[7:]}/pay: {outcome}"] if outcome else RETRIED)
