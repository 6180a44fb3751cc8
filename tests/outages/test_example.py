import importlib
import json
import subprocess
import sys
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from recovery_engine.testing import FaultyService
from tests.kit import eventually, history

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(autouse=True)
def example(monkeypatch):
    monkeypatch.delenv("EXAMPLE_MODEL", raising=False)
    monkeypatch.syspath_prepend(EXAMPLES)
    return importlib.import_module("support_service")


@pytest.mark.parametrize(("flags", "when"), [([], "Later"), (["--never"], "Agent")])
@pytest.mark.thorough
def test_the_support_service_runs_with_no_key(tmp_path, flags, when):
    command = [sys.executable, EXAMPLES / "support_service.py", *flags]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=100)
    assert done.returncode == 0, done.stderr
    assert f"{when}:    The payment service says: order 1042 is refunded." in done.stdout
    assert "Refunds made: 1\n" in done.stdout and not list(tmp_path.iterdir())


def test_it_answers_late_after_an_outage_and_a_restart(example, make_engine, clock, tmp_path):
    engine, payments, up = make_engine(policy=example.READS_INTERRUPTS), example.MockPayments(), []
    refusal, orders = example.fails(503, "overloaded", "Overloaded."), {"c1": "11", "c2": "22"}

    def provider(messages):
        return example.mock_agent(messages) if up else refusal

    with FaultyService(payments) as service, example.chat_model(provider) as model:

        def started():
            parts = model, service.url, tmp_path / "graph.db"
            return TestClient(example.create_app(engine, example.reading_interrupts, *parts))

        def say(customer, text):
            reply = client.post(f"/customers/{customer}/messages", json={"text": text})
            return "".join(json.loads(line)["text"] for line in reply.iter_lines())

        def outbox(customer):
            return client.get(f"/customers/{customer}/outbox").json()

        with started() as client:
            told = [say(customer, f"Refund order {order}") for customer, order in orders.items()]
            assert told == [question.user_message for question in engine.ledger.pending()]
            assert all("try again" in text for text in told)
        up.append(True)
        clock.advance(600)
        with started() as client:
            late = [eventually(lambda c=customer: outbox(c)) for customer in orders]
            assert say("c3", "Refund order 33") == "The payment service says: order 33 is refunded."
    assert late == [[f"The payment service says: order {n} is refunded."] for n in orders.values()]
    made = [(refund["customer"], refund["order"]) for refund in payments.refunds]
    assert made == [*orders.items(), ("c3", "33")]
    [lost_reply] = engine.ledger.incidents(step="refund")
    assert history(lost_reply) == [("reconcile", "succeeded")]
