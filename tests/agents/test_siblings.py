"""Parallel calls across pauses, stops and new turns."""

import asyncio
import operator
import threading
from typing import Annotated

import pytest
from langchain_core.messages import ToolMessage
from langchain_core.tools import InjectedToolCallId
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import InjectedState, ToolNode
from langgraph.runtime import Runtime
from langgraph.types import Command, Send, interrupt

from recovery_engine import Escalated, Failure, Stopped
from recovery_engine.kinds.tool.siblings import Siblings
from tests.agents.kit import Agent, calling, is_paired, loop, model, replies, tool
from tests.agents.review import MODES, reviewing
from tests.kit import Script, asked, busy, denied, eventually, on_thread, reply, sqlite_saver

UNSAFE = {"pay": {"idempotent": False}}


@pytest.fixture
def work():
    return {"pay": Script("paid"), "mail": Script(denied(), "sent"), "fax": Script(denied(), "ok")}


def build(agent, work, *turns):
    tools = [tool(name, script) for name, script in work.items()]
    return agent.build(model(*turns), *tools, options=UNSAFE)


def counts(work):
    return [script.calls for script in work.values()]


def test_questions_are_answered_one_at_a_time_and_nothing_runs_twice(
    every_agent, work, make_engine
):
    agent = every_agent
    assert len(build(agent, work, calling(*work)).say()["__interrupt__"]) == 2
    agent.engine = make_engine()
    assert asked(build(agent, work).answer("retry", step="mail"))["step"] == "fax"
    [question] = agent.engine.ledger.pending()
    agent.engine.answer(question.id, "skip")
    [resumed] = build(agent, work).resume()
    assert (resumed.outcome, counts(work)) == ("finished", [1, 2, 1])
    assert is_paired(agent.saved["messages"])
    assert [r.status for r in replies(agent.saved)] == ["success", "success", "error"]


def test_after_a_stop_nothing_runs_and_the_thread_takes_a_new_turn(every_agent, work, engine):
    agent = every_agent
    build(agent, work, calling(*work), "hello again").say()
    with pytest.raises(Stopped, match="'mail': wrong customer"):
        agent.answer({"choice": "stop", "note": "wrong customer"}, step="mail")
    assert is_paired(agent.saved["messages"]) and engine.ledger.pending() == []
    with pytest.raises(Stopped):
        agent.run(None)
    assert is_paired(agent.saved["messages"])
    assert (counts(work), len(agent.model.prompts)) == ([1, 1, 1], 1)
    output = agent.say("never mind")
    assert output["messages"][-1].text == "hello again" and is_paired(output["messages"])
    assert [r.content == "paid" for r in replies(output)] == [True, False, False]
    results = {incident.step: incident.result for incident in engine.ledger.incidents()}
    assert results == {"mail": "stopped", "fax": "superseded"}


@pytest.mark.parametrize("kind", ["middleware", "tool_node"])
@pytest.mark.parametrize("durability", ["sync", "exit"])
def test_a_stop_through_the_ledger_is_saved_in_sqlite(engine, work, kind, durability):
    agent = Agent(engine, kind)
    agent.saver = sqlite_saver()
    graph = build(agent, work, calling("pay", "mail")).graph
    graph.invoke({"messages": ["go"]}, agent.config, durability=durability)
    engine.answer(engine.ledger.pending()[0].id, "stop")
    assert [resumed.outcome for resumed in agent.resume()] == ["stopped"]
    assert is_paired(agent.saved["messages"]) and is_paired(agent.say()["messages"])
    assert replies(agent.saved)[0].content == "paid"


def test_a_stop_keeps_the_result_of_a_call_that_was_still_running(every_agent, engine):
    agent = every_agent
    started = threading.Event()

    def pay(_):
        started.set()
        eventually(lambda: engine.ledger.incidents(step="mail", result="stopped"))
        return "paid"

    def mail(_):
        started.wait(60)
        raise denied()

    agent.build(model(calling("mail")), tool("mail", Script(denied()))).say()
    engine.answer(engine.ledger.pending()[0].id, "stop", remember="1h")
    agent.config = on_thread("second")
    agent.build(model(calling("mail", "pay")), tool("mail", mail), tool("pay", pay))
    with pytest.raises(Stopped):
        agent.say()
    assert is_paired(agent.saved["messages"]) and replies(agent.say())[1].content == "paid"


def test_a_stop_inside_a_subagent_stops_the_agent_around_it(agent, engine):
    inner = Agent(engine).build(model(calling("mail")), tool("mail", Script(denied())))
    inner.graph.checkpointer = None
    delegate = tool("delegate", lambda _: inner.graph.invoke({"messages": ["go"]}))
    agent.build(model(calling("delegate", "b")), delegate, tool("b", str)).say()
    with pytest.raises(Stopped):
        agent.answer("stop")
    assert is_paired(agent.saved["messages"]) and len(replies(agent.saved)) == 2


def test_a_bare_answer_is_used_once_and_a_stopped_thread_can_be_edited(agent):
    work = {"mail": Script(denied()), "pay": Script("paid")}
    agent.config["max_concurrency"] = 1
    build(agent, work, calling(*work)).say()
    for input in (Command(resume="retry"), None, None):
        agent.run(input)
    with pytest.raises(Stopped):
        agent.run(Command(resume="stop"))
    agent.graph.update_state(agent.config, None, as_node=END)
    agent.graph.update_state(agent.config, {"messages": ["edited"]}, as_node="tools")
    assert counts(work) == [2, 1] and is_paired(agent.saved["messages"])


def test_parallel_subagents_resume_their_own_threads(agent, engine):
    def delegate(name):
        chat, work = model(calling(f"ask_{name}"), f"from {name}"), Script(denied(), "ok")
        graph = Agent(engine).build(chat, tool(f"ask_{name}", work)).graph
        graph.checkpointer = None
        return tool(name, lambda _: graph.invoke({"messages": ["go"]})["messages"][-1].text)

    agent.build(model(calling("a", "b")), delegate("a"), delegate("b")).say()
    agent.answer("retry", step="ask_a")
    assert [reply.text for reply in replies(agent.answer("retry"))] == ["from a", "from b"]


@pytest.mark.parametrize("task_per_call", [False, True])
def test_a_stop_pairs_calls_in_a_state_that_is_a_list(engine, work, task_per_call):
    def route(messages):
        return [Send("tools", [call]) for call in messages[-1].tool_calls]

    node = engine.tool_node([tool(name, script) for name, script in work.items()])
    builder = StateGraph(Annotated[list, operator.add]).add_node("tools", node)
    builder.add_conditional_edges(START, route if task_per_call else lambda _: "tools")
    graph = builder.compile(sqlite_saver())
    graph.invoke([calling("mail", "fax")], on_thread())
    for input in (Command(resume={graph.get_state(on_thread()).interrupts[0].id: "stop"}), None):
        with pytest.raises(Stopped):
            graph.invoke(input, on_thread())
        assert is_paired(graph.get_state(on_thread()).values)


def test_a_tool_node_says_that_it_needs_a_graph(engine):
    with pytest.raises(TypeError, match="only in a graph"):
        engine.tool_node([tool("a", str)]).invoke([calling("a")], runtime=Runtime())


def test_a_new_turn_over_an_open_question_gives_the_model_no_dangling_call(wrapped, work, engine):
    build(wrapped, work, calling("pay", "mail")).say()
    wrapped.say("forget it")
    assert is_paired(wrapped.model.prompts[-1]) and engine.ledger.pending() == []


def test_a_tools_own_questions_keep_their_answers_apart(by_hand):
    def asks(name):
        return tool(
            name, lambda _: f"{name}: {interrupt({'step': name})} {interrupt({'step': name})}"
        )

    by_hand.build(model(calling("a", "b")), asks("a"), asks("b")).say()
    for answer, step in [("1", "a"), ("2", "b"), ("3", "a"), ("4", "b")]:
        output = by_hand.answer(answer, step=step)
    assert [reply.content for reply in replies(output)] == ["a: 1 3", "b: 2 4"]


class Cart(MessagesState):
    owner: str
    paid_by: str


def test_injected_state_and_commands_outlast_a_pause(engine):
    payments = []

    def pay(owner: Annotated[str, InjectedState("owner")], id: Annotated[str, InjectedToolCallId]):
        """Pay."""
        payments.append(owner)
        if len(payments) == 1:
            raise busy()
        return Command(update={"paid_by": owner, "messages": [ToolMessage("ok", tool_call_id=id)]})

    node = engine.tool_node([pay, tool("mail", Script(denied()))])
    graph = loop(model(calling("pay", "mail")), node, Cart).compile(checkpointer=sqlite_saver())
    output = graph.invoke({"messages": ["go"], "owner": "shop"}, on_thread())
    output = graph.invoke(reply(output, "skip"), on_thread())
    assert (output["paid_by"], payments) == ("shop", ["shop", "shop"])
    assert is_paired(output["messages"])


def test_a_tool_can_hand_off_to_the_parent_graph(engine):
    handoff = tool("handoff", Script(busy(), Command(goto="other", graph=Command.PARENT)))
    inner = loop(model(calling("handoff", "b")), engine.tool_node([handoff, tool("b", str)]))
    outer = StateGraph(MessagesState).add_node("inner", inner.compile()).add_edge(START, "inner")
    outer.add_node("other", lambda state: {"messages": ["taken over"]})
    output = outer.compile(checkpointer=sqlite_saver()).invoke({"messages": ["go"]}, on_thread())
    assert output["messages"][-1].text == "taken over"


def test_a_tool_nodes_own_wrapper_and_its_error_handling_stay(by_hand, engine):
    seen = []

    def wrapper(request, execute):
        seen.append(request.tool_call["name"])
        return execute(request)

    get = tool("get", Script(busy(), denied()))
    node = ToolNode([get], handle_tool_errors=True, wrap_tool_call=wrapper)
    by_hand.graph = loop(model(calling("get")), engine.tool_node(node)).compile(by_hand.saver)
    assert "Please fix your mistakes" in replies(by_hand.say())[0].text
    assert seen == ["get", "get"]


@pytest.mark.parametrize("place", ["before", "after"])
@pytest.mark.parametrize("mode", MODES)
class TestBesideHumanInTheLoop:
    def build(self, agent, pay, place, mode):
        review = reviewing(mode)
        return agent.build(model(calling("pay")), tool("pay", pay), **{place: [review]})

    def decision(self, mode, kind):
        return {"decisions": [{"type": kind}]} if mode == "batched" else {"type": kind}

    def test_an_approval_does_not_answer_the_escalation(self, plain, place, mode):
        pay = Script(denied())
        self.build(plain, pay, place, mode).say()
        output = plain.run(Command(resume=self.decision(mode, "approve")))
        assert (asked(output)["type"], pay.calls) == ("error_escalation", 1)
        output = plain.run(Command(resume={"decisions": [{"type": "reject"}]}))
        assert is_paired(output["messages"]) and output["messages"][-1].text == "done"

    def test_a_rejection_is_not_a_failure(self, plain, engine, place, mode):
        pay = Script("paid")
        self.build(plain, pay, place, mode).say()
        output = plain.answer(self.decision(mode, "reject"))
        assert (output["messages"][-1].text, pay.calls) == ("done", 0)
        assert engine.ledger.incidents() == []


def test_two_calls_with_one_id_keep_their_own_replies(agent, work):
    message = calling("pay", "mail")
    message.tool_calls[1]["id"] = message.tool_calls[0]["id"]
    build(agent, work, message).say()
    assert [r.content for r in replies(agent.answer("retry"))] == ["paid", "sent"]
    assert counts(work) == [1, 2, 0]


def test_an_escalation_waits_for_a_running_sibling(engine):
    agent, paid = Agent(engine, is_async=True), []
    agent.saver = None

    async def pay():
        """Pay."""
        await asyncio.to_thread(eventually, lambda: engine.ledger.incidents(result="escalated"))
        await asyncio.sleep(0.1)
        paid.append(True)

    agent.build(model(calling("pay", "mail")), pay, tool("mail", Script(denied())))
    with pytest.raises(Escalated):
        agent.say()
    assert paid


def test_a_sibling_that_waits_to_retry_does_not_run_after_a_stop(make_engine, clock, monkeypatch):
    waiting, left = threading.Event(), threading.Event()
    leave = Siblings.leave
    monkeypatch.setattr(Siblings, "leave", lambda *args: (leave(*args), left.set())[0])
    monkeypatch.setattr(clock, "sleep", lambda _: (waiting.set(), left.wait(60)))
    agent = Agent(make_engine(ask=lambda _: waiting.wait(60) and "stop"))
    agent.saver = None
    pay = Script(Failure("busy", category="transient", retry_after=2), "paid")
    agent.build(model(calling("mail", "pay")), tool("mail", Script(denied())), tool("pay", pay))
    with pytest.raises(Stopped):
        agent.say()
    assert (pay.calls, agent.engine.ledger.incidents(step="pay")[0].result) == (1, "stopped")
