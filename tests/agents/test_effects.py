"""No tool's effect is repeated: not in a sub-agent, in a later turn or after a cancellation."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from langchain.agents import create_agent
from langchain_core.tools import StructuredTool, ToolException
from langgraph.prebuilt import ToolNode

from recovery_engine.ledger.tables import intents
from recovery_engine.testing import FaultyService, Reply
from tests.agents.kit import Agent, calling, loop, model, replies, tool
from tests.kit import Script, asked, busy, on_thread

LOST = TimeoutError("no reply")
UNSAFE = {"pay": {"idempotent": False}}
WRITES = {"readOnlyHint": False}


def delegating(agent, sub_agent, options=UNSAFE):
    def run():
        return sub_agent.invoke({"messages": ["pay it"]})["messages"][-1].text

    async def arun():
        return (await sub_agent.ainvoke({"messages": ["pay it"]}))["messages"][-1].text

    delegate = StructuredTool.from_function(run, arun, "delegate", "Delegate.")
    return agent.build(model(calling("delegate")), delegate, tool("pay", str), options=options)


@pytest.mark.parametrize("guarded", [False, True], ids=["no middleware", "unmarked middleware"])
def test_an_unsafe_tool_is_unsafe_in_a_sub_agent(agent, engine, guarded):
    pay, middleware = Script(LOST, "paid"), [engine.middleware()] * guarded
    sub_agent = create_agent(model(calling("pay")), [tool("pay", pay)], middleware=middleware)
    output = delegating(agent, sub_agent).say()
    assert (asked(output)["reason"], pay.calls) == ("outcome_unknown", 1)
    assert (agent.answer("retry")["messages"][-1].text, pay.calls) == ("done", 2)


@pytest.mark.parametrize(("turns", "calls"), [([busy(), "paid"], 2), (["paid"], 1)])
def test_a_sub_agent_goes_on_from_where_it_failed(agent, turns, calls):
    pay = Script(*turns)
    sub_agent = create_agent(model(calling("pay"), busy(), "billed"), [tool("pay", pay)])
    assert (replies(delegating(agent, sub_agent).say())[0].text, pay.calls) == ("billed", calls)


@pytest.mark.parametrize("guarded", [False, True], ids=["no middleware", "unmarked middleware"])
@pytest.mark.parametrize("turns", [[LOST], ["paid"]], ids=["lost reply", "a later fault"])
def test_so_it_is_in_a_sub_agent_that_a_plain_pool_runs(agent, engine, turns, guarded):
    pay, middleware = Script(*turns), [engine.middleware()] * guarded

    def delegate(_):
        chat = model(calling("pay"), *[busy()] * 9)
        sub_agent = create_agent(chat, [tool("pay", pay)], middleware=middleware)
        with ThreadPoolExecutor() as pool:
            return pool.submit(sub_agent.invoke, {"messages": ["pay it"]}).result()

    delegating = tool("delegate", delegate)
    agent.build(model(calling("delegate")), delegating, tool("pay", str), options=UNSAFE)
    assert (asked(agent.say())["may_have_acted"], pay.calls) == (True, 1)


def test_a_thread_that_outlives_the_call_is_left_alone(agent, engine):
    pay, go = Script(LOST), threading.Event()

    def later():
        go.wait()
        with pytest.raises(TimeoutError):
            tool("pay", pay).invoke({"query": "x"})

    thread = threading.Thread(target=later)
    start = tool("start", lambda _: thread.start() or "started")
    agent.build(model(calling("start")), start, tool("pay", str), options=UNSAFE).say()
    go.set()
    thread.join()
    with engine.ledger.store.journal.database.reading() as connection:
        assert (pay.calls, connection.execute(intents.select()).all()) == (1, [])


def test_a_refusal_after_an_accepted_write_is_no_refusal_there_either(agent):
    with FaultyService(Reply(429)).route("/pay", Reply(200)) as bank:

        def pay(_):
            httpx.post(f"{bank.url}/pay")
            httpx.get(f"{bank.url}/receipt").raise_for_status()

        output = delegating(agent, create_agent(model(calling("pay")), [tool("pay", pay)])).say()
    assert (asked(output)["reason"], len(bank.requests)) == ("outcome_unknown", 2)


def test_the_request_that_brings_an_mcp_tools_refusal_is_no_effect_there(agent):
    def pay(_):
        if "refused" in (said := httpx.post(server.url).json()):
            raise ToolException(said)
        return said

    paying = tool("pay", pay, metadata=WRITES, handle_tool_error=True)
    sub_agent = create_agent(model(calling("pay"), calling("pay"), "billed"), [paying])
    with FaultyService(Reply(body="The card was refused"), Reply(body="paid")) as server:
        assert replies(delegating(agent, sub_agent).say())[0].text == "billed"


def test_a_payment_whose_result_a_sibling_lost_is_not_made_again(agent):
    pay, tools = Script("paid"), [tool("look", Script(busy(), "ok"))]
    sub_agent = loop(model(calling("pay", "look")), ToolNode([tool("pay", pay), *tools])).compile()
    assert (asked(delegating(agent, sub_agent).say())["reason"], pay.calls) == (
        "outcome_unknown",
        1,
    )


@pytest.mark.parametrize(
    ("metadata", "options", "calls"),
    [
        ({"readOnlyHint": False}, None, 1),
        ({"mcp": {"tool": {"annotations": {"read_only_hint": False}}}}, None, 1),
        ({"readOnlyHint": False, "idempotentHint": True}, None, 2),
        ({"readOnlyHint": None, "title": "Pay"}, None, 2),
        ({"readOnlyHint": False}, {"pay": {"idempotent": True}}, 2),
        ({"readOnlyHint": False}, {"pay": {"dependency": "bank"}}, 1),
    ],
)
def test_an_mcp_tool_that_says_it_writes_is_unsafe(agent, metadata, options, calls):
    pay = Script(LOST, "paid")
    agent.build(model(calling("pay")), tool("pay", pay, metadata=metadata), options=options).say()
    assert pay.calls == calls


@pytest.mark.parametrize("marked", [False, True])
@pytest.mark.parametrize("between", [None, "skip"])
def test_the_same_call_in_a_later_turn_asks(agent, engine, marked, between):
    with FaultyService(Reply(drop=True), Reply(200)) as bank:
        pay = tool("pay", lambda order: httpx.post(f"{bank.url}/{order}").text)
        turns = [calling("pay", query="o1"), *["ok"] * bool(between), calling("pay", query="o2")]
        chat = model(*turns, "ok", calling("pay", query="o1"))
        key = asked(agent.build(chat, pay, options=UNSAFE if marked else None).say())
        if between:
            agent.answer(between)
        assert "__interrupt__" not in agent.say("pay another")
        again = asked(agent.say("hello?"))
        assert again["idempotency_key"] == key["idempotency_key"]
        assert [question.id for question in engine.ledger.pending()] == [again["id"]]
        assert [request.path for request in bank.requests] == ["/o1", "/o2"]
        agent.answer({"choice": "partial", "value": "It went through."})
        chat.turns.append(calling("pay", query="o1"))
        assert "__interrupt__" not in agent.say("and once more, on purpose")


def test_an_unsafe_call_that_stands_twice_in_one_reply_runs_once(agent):
    pay, look = Script("paid"), Script("seen")
    chat = model(calling("pay", "look", "pay", "look"), calling("pay"))
    output = agent.build(chat, tool("pay", pay), tool("look", look), options=UNSAFE).say()
    first, _, twin, _, on_purpose = (reply.text for reply in replies(output))
    assert (first, on_purpose, pay.calls, look.calls) == ("paid", "paid", 2, 2)
    assert "made only once" in twin


def test_a_call_that_is_cancelled_in_flight_is_not_made_again(engine):
    sent = []

    async def pay():
        sent.append(1)
        await asyncio.sleep(60)

    chat, paying = model(calling("pay"), calling("pay")), {"name": "pay", "description": "Pay."}
    agent = Agent(engine, is_async=True)
    agent.build(chat, StructuredTool.from_function(coroutine=pay, **paying), options=UNSAFE)

    async def cancel():
        running = asyncio.create_task(agent.graph.ainvoke({"messages": ["go"]}, on_thread()))
        while not sent:
            await asyncio.sleep(0.01)
        running.cancel()
        await asyncio.gather(running, return_exceptions=True)

    asyncio.run(cancel())
    assert [question.reason for question in engine.ledger.pending()] == ["outcome_unknown"]
    again = asked(agent.say("hello?"))
    assert ([q.id for q in engine.ledger.pending()], sent) == ([again["id"]], [1])
