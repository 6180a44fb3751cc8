"""What a chat server passes on as `Command(resume=text)` may be an end user's."""

import operator
from typing import Annotated, TypedDict

import httpx
import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command, Send, interrupt

from recovery_engine.testing import FaultyService, Reply
from tests.agents.kit import Agent, calling, is_paired, model, tool
from tests.kit import Script, Trail, asked, busy, denied, on_thread, reply, two_steps

HELLO = {"messages": [("user", "Tea.")]}


def typed(graph, text):
    return graph.invoke(Command(resume=text), on_thread())


def echo(state):
    return {"messages": [AIMessage(f"You said: {state['messages'][-1].text}")]}


def chat(engine, first, state=MessagesState, last=echo, **options):
    builder = StateGraph(state).add_sequence([("first", first), ("last", last)])
    builder = engine.protect(builder.add_edge(START, "first"), {"first": options})
    return builder.compile(checkpointer=InMemorySaver())


def texts(output):
    return [message.text for message in output["messages"]]


@pytest.fixture
def bank():
    with FaultyService(Reply(drop=True), Reply(200)) as service:
        yield service


@pytest.mark.parametrize("text", ["retry", "R", "Did that work?"])
@pytest.mark.parametrize("options", [{}, {"idempotent": False}])
def test_no_text_repeats_a_node_that_may_have_acted(engine, bank, text, options):
    graph = chat(engine, lambda state: httpx.post(bank.url) and {}, **options)
    graph.invoke(HELLO, on_thread())
    for _ in range(2):
        still = typed(graph, text)
        assert (asked(still)["reason"], len(bank.requests)) == ("outcome_unknown", 1)
    assert len(engine.ledger.pending()) == 1
    if text in ("retry", "R"):
        assert "recovery answer" in asked(still)["refused"]
    output = graph.invoke(reply(still, "retry"), on_thread())
    assert (len(bank.requests), texts(output).count(text)) == (2, 2 * (len(text) > 5))


@pytest.mark.parametrize("kind", ["middleware", "tool_node"])
def test_no_text_repeats_a_tool_call_that_may_have_acted(engine, bank, kind):
    pay = tool("pay", lambda query: httpx.post(bank.url).text)
    agent = Agent(engine, kind).build(model(calling("pay"), calling("pay")), pay)
    agent.say()
    assert asked(agent.run(Command(resume="retry")))["refused"]
    assert asked(agent.run(Command(resume="Try it again")))["reason"] == "outcome_unknown"
    assert len(bank.requests) == 1 and is_paired(agent.model.prompts[-1])


def test_a_chat_goes_on_answering_while_its_payment_is_in_doubt(engine, bank):
    graph = chat(
        engine, lambda s: ("Tea" in s["messages"][-1].text and httpx.post(bank.url) and {}) or {}
    )
    graph.invoke(HELLO, on_thread())
    assert texts(typed(graph, "When do you open?"))[-1] == "You said: When do you open?"
    assert (len(bank.requests), len(engine.ledger.pending())) == (1, 1)


def test_the_hold_outlasts_a_pause_of_the_typed_turn(engine, bank, clock):
    graph = chat(engine, Script({}, *[busy()] * 4, {}), last=lambda s: httpx.post(bank.url) and {})
    graph.invoke(HELLO, on_thread())
    assert asked(typed(graph, "Did that work?"))["parked"]
    clock.advance(120)
    [resumed] = engine.worker(graph).run_once()
    assert (asked(resumed.output)["reason"], len(bank.requests)) == ("outcome_unknown", 1)


def test_text_does_not_repeat_a_batchs_item_in_doubt(engine, bank):
    class Chat(MessagesState):
        orders: list
        paid: list

    pay = engine.bulk_node(lambda order: httpx.post(bank.url).text, "orders", "paid")
    graph = chat(engine, pay, Chat)
    graph.invoke(HELLO | {"orders": [1]}, on_thread())
    for text in ("retry", "Hello?", "Anyone?"):
        assert asked(typed(graph, text)) and len(bank.requests) == 1


def test_an_answer_that_is_sent_twice_to_the_programs_own_interrupt_starts_no_turn(engine):
    pay = Script({})
    graph = chat(engine, Script(denied(), {}), last=lambda state: pay(interrupt("Sure?")))
    engine.answer(asked(graph.invoke(HELLO, on_thread()))["id"], "retry")
    engine.resume(graph)
    assert [texts(typed(graph, "yes")) for _ in range(2)] == [["Tea."]] * 2 and pay.calls == 1


def test_text_finds_its_interrupt_among_several(engine):
    builder = StateGraph(MessagesState).add_node(
        "own", lambda s: {"messages": [interrupt("Size?")]}
    )
    for name in "ab":
        builder.add_node(name, Script(denied(), {})).add_edge(START, name)
    graph = engine.protect(builder.add_edge(START, "own")).compile(checkpointer=InMemorySaver())
    graph.invoke(HELLO, on_thread())
    assert len(typed(graph, "Large")["__interrupt__"]) == 2
    assert all(pause.value["refused"] for pause in typed(graph, "skip")["__interrupt__"])
    assert texts(output := typed(graph, "retry")) == ["Tea.", "Large"]
    assert "__interrupt__" not in output


def test_content_blocks_are_a_message_too(engine):
    graph = chat(engine, Script(denied(), {}))
    graph.invoke(HELLO, on_thread())
    assert texts(typed(graph, [{"type": "text", "text": "Coffee."}]))[-1] == "You said: Coffee."


def test_only_an_operator_undoes_a_chats_calls(engine):
    undo = Script(None)
    graph = chat(engine, lambda s: {}, last=Script(denied()), undo=lambda state, update: undo())
    graph.invoke(HELLO, on_thread())
    assert ("operator" in asked(typed(graph, "u"))["refused"], undo.calls) == (True, 0)


def test_outside_a_chat_text_may_skip_but_not_repeat(engine, bank):
    graph = two_steps(engine.node(lambda state: httpx.post(bank.url) and {}))
    graph.invoke({"trail": []}, on_thread())
    assert all(asked(typed(graph, text))["refused"] for text in ("retry", "What?"))
    assert (typed(graph, "skip"), len(bank.requests)) == ({"trail": ["after"]}, 1)


@pytest.mark.parametrize(("options", "skips"), [({}, False), ({"on_skip": {}}, True)])
def test_text_skips_a_chats_node_only_if_its_author_allows(engine, options, skips):
    graph = chat(engine, Script(denied()), **options)
    graph.invoke(HELLO, on_thread())
    assert ("__interrupt__" not in typed(graph, "skip")) == skips


def test_that_holds_in_a_subgraph_with_no_messages_of_its_own(engine):
    inner = StateGraph(Trail).add_node("gate", Script(denied())).add_edge(START, "gate").compile()
    graph = chat(engine, inner)
    graph.invoke(HELLO, on_thread())
    assert "operator" in asked(typed(graph, "skip"))["refused"]
    assert texts(typed(graph, {"choice": "skip"}))[-1] == "You said: Tea."


def test_other_text_is_the_next_message(engine):
    graph = chat(engine, Script(*[busy()] * 4, {}))
    graph.invoke(HELLO, on_thread())
    assert texts(typed(graph, "Coffee.")) == ["Tea.", "Coffee.", "You said: Coffee."]
    assert engine.ledger.pending() == []


def test_it_is_also_if_a_worker_has_finished_the_turn_meanwhile(engine, clock):
    graph = chat(engine, Script(*[busy()] * 4, {}))
    graph.invoke(HELLO, on_thread())
    clock.advance(120)
    engine.worker(graph).run_once()
    assert texts(typed(graph, "retry")) == ["Tea.", "You said: Tea."]
    assert texts(typed(graph, "Coffee."))[-1] == "You said: Coffee."


def test_it_is_also_where_several_branches_wait(engine):
    def fan_out(state):
        return [Send("work", n) for n in range(2)] if len(state["messages"]) == 1 else "echo"

    builder = StateGraph(MessagesState).add_node("work", Script(denied())).add_node(echo)
    graph = engine.protect(builder.add_conditional_edges(START, fan_out))
    graph = graph.compile(checkpointer=InMemorySaver())
    assert len(graph.invoke(HELLO, on_thread())["__interrupt__"]) == 2
    assert texts(typed(graph, "Never mind."))[-1] == "You said: Never mind."


@pytest.mark.parametrize("annotation", [list, Annotated[list, operator.add]])
@pytest.mark.parametrize("form", [str, lambda text: {"role": "user", "content": text}])
def test_the_message_takes_the_form_of_those_before_it(engine, annotation, form):
    class Chat(TypedDict):
        messages: annotation

    graph = chat(engine, Script(denied(), {}), Chat, last=lambda state: {})
    graph.invoke({"messages": [form("Tea.")]}, on_thread())
    assert typed(graph, "Coffee.") == {"messages": [form("Tea."), form("Coffee.")]}


def test_the_programs_own_interrupt_still_gets_its_text(engine):
    ask = lambda state: {"messages": [AIMessage(interrupt("Which size?"))]}  # noqa: E731
    graph = chat(engine, Script(denied(), {}), last=ask)
    graph.invoke(HELLO, on_thread())
    typed(graph, "retry")
    output = typed(graph, "Large")
    assert [(m.type, m.text) for m in output["messages"]] == [("human", "Tea."), ("ai", "Large")]


def test_langchains_chat_ui_shows_the_warning_and_has_no_button_that_repeats(engine, bank):
    pay = tool("pay", lambda query: httpx.post(bank.url).text)
    question = asked(Agent(engine).build(model(calling("pay", query="9 EUR")), pay).say())
    [action], [review] = question["action_requests"], question["review_configs"]
    assert "may have taken effect" in action["name"] and action["args"]["query"] == "9 EUR"
    assert review == {"action_name": action["name"], "allowed_decisions": ["reject"]}
