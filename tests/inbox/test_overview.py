"""Every number on the overview opens exactly what it counts."""

import html
import random
import re
from contextlib import suppress

from sqlalchemy import update
from starlette.testclient import TestClient

from recovery_engine import Escalated, Failure, Policy
from recovery_engine.inbox import create_app
from recovery_engine.ledger.tables import incidents, runs
from tests.inbox.scenes import failing, pause, words
from tests.kit import Script, busy, denied, on_thread

DOWN = Failure("the gateway is down", category="transient", effect="none", code="TIMEOUT")
LINK = re.compile(r'<a[^>]* href="(/(?:incidents|runs)\?[^"]*)"[^>]*>(.*?)</a>')
STATED = re.compile(r"([\d,]+) (?:incidents? match|runs? match|retries|tokens lost)")
FATES = ([busy(), "ok"], [DOWN, DOWN, "ok"], [DOWN, denied()], [denied()], [KeyError("gone")])


def fill(engine, clock):
    """Mixed failures, before the last two hours and all through them."""
    chance, policy = random.Random(1), Policy(jitter=False, circuit_threshold=1000)
    for number in range(64):
        name, turns = chance.choice(["fetch", "send"]), chance.choice(FATES)
        with suppress(Escalated, KeyError):
            engine.step(Script(*turns), name=name, expected=KeyError, policy=policy)()
        if number % 16 == 15:
            failing(engine, ignore_errors=True).invoke({"trail": []}, on_thread(f"t{number}"))
        clock.advance(chance.uniform(0, 250))
    for thread in ("dead", "waiting"):
        pause(engine, failing(engine), thread)
    engine.ledger.store.journal.write(
        (update(incidents).where(incidents.c.seq % 5 == 0), {"tokens_lost": 700}),
        (update(runs).where(runs.c.thread_id == "dead"), {"status": "abandoned"}),
    )


def test_every_linked_number_opens_a_list_that_states_it(make_engine, location, clock):
    engine = make_engine(ledger=location)
    fill(engine, clock)
    client = TestClient(create_app(engine.ledger, user=lambda request: "on-call"))
    page = client.get("/overview").text
    clock.advance(1800)  # A link keeps its window, and means the same in another zone.
    client.cookies["recovery_zone"] = "Asia/Kathmandu:345"
    said = {}
    for link, text in LINK.findall(page):
        numbers = re.findall(r"(?<![\d.])\d[\d,]*(?![\d.%])", re.sub("<[^>]*>", " ", text))
        said.setdefault(html.unescape(link), set()).update(numbers[:1])
    for link, numbers in said.items():
        stated = STATED.findall(words(client.get(link)))
        assert numbers == {stated[-1] if stated else "0"}, link
    for kind in ("=server_errors", "=retries", "=tokens", "=degraded", "=abandoned", "fingerprint"):
        assert any(kind in link and numbers != {"0"} for link, numbers in said.items()), kind
