"""Which POST requests an unmarked step may repeat."""

from contextlib import suppress

import pytest
import requests

from recovery_engine import Escalated
from recovery_engine.testing import FaultyService
from tests.effects.kit import LIMITED, OK, count

SQL = "insert into orders values (1)"


@pytest.mark.parametrize(
    ("path", "sent", "is_a_read"),
    [
        ("/query", {"json": {"question": "How do I update my address, or delete it?"}}, True),
        ("/query", {"json": {"sql": "select created, updated from orders"}}, True),
        ("/graphql.json", {"json": {"query": "{ shops }", "variables": ["call center"]}}, True),
        ("/v1/rerank", {"json": {"documents": ["insert into the slot"]}}, True),
        ("/orders/_count", {"json": {}}, True),
        ("/v1/models/gecko:predict", {"json": {}}, True),
        ("/api/chat", {"json": {"model": "small"}}, True),
        ("/v1/audio/speech", {"headers": {"user-agent": "OpenAI/Python 3"}}, True),
        ("/v1/batches", {"headers": {"user-agent": "OpenAI/Python 3"}}, False),
        ("/v1/messages/batches", {"headers": {"anthropic-version": "2023-06-01"}}, False),
        ("/habits/7/completions", {"json": {"day": 1}}, False),
        ("/query", {"params": {"q": SQL}}, False),
        ("/query", {"data": {"q": f"begin;{SQL}"}}, False),
        ("/query", {"json": {"sql": "select 1;\ndrop table orders"}}, False),
        ("/query", {"json": {"sql": "update orders o set paid = 1"}}, False),
        ("/query", {"json": {"cypher": "match (n) detach delete n"}}, False),
        ("/graphql", {"data": b"\x1f\x8b", "headers": {"content-encoding": "gzip"}}, False),
    ],
)
def test_a_post_is_repeated_only_if_it_reads(engine, path, sent, is_a_read):
    def work():
        requests.post(bank.url + path, **sent)
        requests.get(f"{bank.url}/receipt").raise_for_status()

    with FaultyService(OK).route("/receipt", LIMITED, OK) as bank, suppress(Escalated):
        engine.step(work)()
    assert count(bank, "/receipt") == 1 + is_a_read
