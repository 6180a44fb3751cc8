"""Sentry wraps threads and pools too. Both must work, whichever comes first."""

import json
import subprocess
import sys

import pytest

from recovery_engine.testing import FaultyService
from tests.effects.kit import OK, count

PROGRAM = """
import json, sys, threading, urllib.request
from concurrent.futures import ThreadPoolExecutor
import sentry_sdk
from recovery_engine import Engine, Escalated
from recovery_engine.testing import FakeClock

ledger, url, first = sys.argv[1:]
engine, tags = Engine(ledger, clock=FakeClock()), []
if first == "engine":
    engine.step(print, idempotent=False)
sentry_sdk.init(auto_enabling_integrations=False)
sentry_sdk.set_tag("customer", "c1")

def pay():
    tags.append(sentry_sdk.get_isolation_scope()._tags.get("customer"))
    urllib.request.urlopen(url, b"{}").close()

class Payer(threading.Thread):
    def run(self):
        pay()

def on(thread):
    thread.start()
    thread.join()

def ending(work):
    def step():
        work()
        raise ConnectionRefusedError()
    try:
        engine.step(step, idempotent=False)()
    except Escalated as escalated:
        return escalated.escalation.reason

ways = [
    lambda: on(threading.Thread(target=pay)),
    lambda: on(Payer()),
    lambda: ThreadPoolExecutor().submit(pay).result(),
]
timed = engine.step(lambda: "ran", timeout=5)()
print(json.dumps([timed, [ending(way) for way in ways], tags]))
"""


@pytest.mark.parametrize("first", ["sentry", "engine"])
def test_threads_run_and_are_watched_beside_sentry(tmp_path, first):
    with FaultyService(OK) as bank:
        url = f"{bank.url}/pay"
        command = [sys.executable, "-c", PROGRAM, tmp_path / "ledger.db", url, first]
        ran = subprocess.run(command, capture_output=True, text=True, check=True)
    assert json.loads(ran.stdout) == ["ran", ["outcome_unknown"] * 3, ["c1"] * 3]
    assert count(bank) == 3
