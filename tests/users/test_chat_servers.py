"""The example's two kinds of chat server, over real HTTP."""

import asyncio
import importlib
from pathlib import Path

import pytest

from recovery_engine.testing import FaultyService, Reply

pytestmark = pytest.mark.slow

REFUNDED = "The payment service says: order {} is refunded."


@pytest.fixture
def example(monkeypatch):
    monkeypatch.delenv("EXAMPLE_MODEL", raising=False)
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples")
    return importlib.import_module("support_service")


@pytest.fixture(params=["reads interrupts", "never pauses"])
def never(request):
    return request.param == "never pauses"


@pytest.fixture
def talk(example, never, make_engine, tmp_path):
    """Runs `dialogue(say, client)` against the server, and returns its engine."""

    def run(dialogue, *turns, payments=None):
        engine = make_engine(policy=example.NEVER_PAUSES if never else example.READS_INTERRUPTS)
        chat = example.never_pausing if never else example.reading_interrupts

        async def served(app):
            async with example.customer_of(app) as client:
                await dialogue(lambda text: example.shown(client, text), client)

        with FaultyService(payments or Reply(500)) as bank, example.chat_model(*turns) as model:
            asyncio.run(
                served(example.create_app(engine, chat, model, bank.url, tmp_path / "g.db"))
            )
        return engine

    return run


@pytest.mark.parametrize("fault", ["a rate limit", "a broken stream"])
def test_a_recovered_fault_does_not_show(example, talk, fault):
    broken = example.says("Let me")
    broken.body["choices"][0]["finish_reason"] = None
    limited = example.fails(429, "rate_limit_exceeded", "Slow down.", retry_after=1)

    async def dialogue(say, client):
        assert await say("Hello.") == "Which order is this about?"

    engine = talk(dialogue, limited if fault == "a rate limit" else broken, example.mock_agent)
    assert [run.status for run in engine.ledger.runs()] == ["recovered"]


def test_what_the_user_types_during_an_outage_is_kept_and_counts(example, talk, never, clock):
    payments, prompts, is_up = example.MockPayments(), [], []

    def provider(messages):
        prompts.append([message["content"] for message in messages])
        return example.mock_agent(messages) if is_up else example.fails(503, "overloaded", "Down.")

    async def dialogue(say, client):
        for text in ("Refund order 11", "No, order 22"):
            assert "try again" in await say(text)
        is_up.append(True)
        clock.advance(600)
        reply = await (say("Order 22, please") if never else example.late_answer(client))
        assert reply == REFUNDED.format(22)

    engine = talk(dialogue, provider, payments=payments)
    assert prompts[-1][:2] == ["Refund order 11", "No, order 22"]
    assert ([each["order"] for each in payments.refunds], engine.ledger.pending()) == (["22"], [])


def test_an_unknown_payment_is_not_repeated(example, talk, never):
    payments = example.MockPayments()

    async def dialogue(say, client):
        told = await say("Refund order 11")
        assert "whether" in told and "went through" in told
        for text in () if never else ("retry", "Refund order 11"):
            assert await say(text) == told

    no_look_ups = lambda sent: Reply(403) if sent.method == "GET" else payments(sent)  # noqa: E731
    engine = talk(dialogue, example.mock_agent, payments=no_look_ups)
    assert (len(payments.refunds), len(engine.ledger.pending())) == (1, 0 if never else 1)
