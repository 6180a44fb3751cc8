"""A model that makes the same calls again and again, and gets the same results."""

import itertools
import operator
from typing import Annotated

import pytest
from langchain.agents import AgentState, create_agent
from langchain.tools import ToolRuntime
from langchain_core.messages import ToolMessage
from langgraph.types import Command

from recovery_engine import Policy
from tests.agents.kit import calling, is_paired, model, replies, tool
from tests.kit import Script, asked


def rounds(times, *names):
    return [calling(name) for _ in range(times) for name in names or ["grep"]]


def told(output):
    """The positions of the replies that point out a loop."""
    return [n for n, reply in enumerate(replies(output), 1) if "times over" in reply.text]


def test_the_model_is_told_at_the_third_round(every_agent, engine):
    output = every_agent.build(model(*rounds(4)), tool("grep", Script("0 matches"))).say()
    assert told(output) == [3, 4] and replies(output)[2].text.startswith("0 matches\n")
    [incident] = engine.ledger.incidents()
    sees_the_end = every_agent.kind == "middleware"
    assert (incident.code, len(incident.attempts)) == ("LOOP", 2)
    assert incident.result == ("recovered" if sees_the_end else "unresolved")


@pytest.mark.parametrize("length", [2, 3, 5])
def test_a_cycle_is_told_once_a_round_and_asks_at_the_tenth(agent, engine, length):
    names, work = "abcde"[:length], Script("same")
    output = agent.build(model(*rounds(12, *names)), *(tool(n, work) for n in names)).say()
    assert told(output) == [length * round for round in range(3, 10)]
    assert (asked(output)["reason"], work.calls) == ("repeated", 10 * length)
    assert len(engine.ledger.incidents()) == 1


def test_a_cycle_may_hold_one_call_twice(agent):
    tools = tool("a", Script("x")), tool("b", Script("y"))
    assert told(agent.build(model(*rounds(3, *"aab")), *tools).say()) == [9]


@pytest.mark.parametrize(("key", "loops"), [("plan", True), ("trail", False)])
def test_a_command_goes_round_if_it_changes_nothing(engine, key, loops):
    class State(AgentState):
        plan: list
        trail: Annotated[list, operator.add]

    def note(runtime: ToolRuntime) -> Command:
        """Take a note."""
        noted = ToolMessage("noted", tool_call_id=runtime.tool_call_id)
        return Command(update={key: ["x"], "messages": [noted]})

    chat, middleware = model(*rounds(4, "note")), [engine.middleware()]
    agent = create_agent(chat, [note], middleware=middleware, state_schema=State)
    output = agent.invoke({"messages": ["go"]})
    assert (told(output), output[key]) == (([3, 4], ["x"]) if loops else ([], ["x"] * 4))


def test_parallel_calls_are_one_round(every_agent):
    chat = model(*(calling("a", "b") for _ in range(12)))
    output = every_agent.build(chat, tool("a", Script("x")), tool("b", Script("y"))).say()
    assert len(told(output)) == 7 and asked(output)["reason"] == "repeated"


@pytest.mark.parametrize("answer", ["alternative", "retry"])
def test_after_an_answer_the_model_has_ten_more_rounds(agent, engine, answer):
    work = Script("0 matches")
    agent.build(model(*rounds(25)), tool("grep", work)).say()
    output = agent.answer({"choice": answer, "note": "Look in lib/"})
    tenth = replies(output)[9].text
    assert tenth.startswith("0 matches\n") and tenth.count("times over") == 1 and "lib/" in tenth
    assert (asked(output)["reason"], work.calls) == ("repeated", 20 + (answer == "retry"))
    assert is_paired(agent.model.prompts[-1]) and len(engine.ledger.incidents()) == 1


def test_an_unsafe_tool_is_not_run_again_by_the_answer(agent):
    work = Script("sent")
    agent.build(
        model(*rounds(2)), tool("grep", work), idempotent=False, policy=Policy(loop_limit=2)
    )
    assert not asked(agent.say())["may_have_acted"]
    assert (agent.answer("A")["messages"][-1].text, work.calls) == ("done", 2)


def test_an_error_in_a_result_can_go_round_too(agent):
    output = agent.build(model(*rounds(12)), tool("grep", Script("Error: no such file"))).say()
    assert asked(output)["code"] == "LOOP"


def test_content_blocks_are_compared_without_their_ids(agent):
    ids = itertools.count()
    grep = tool("grep", lambda query: [{"type": "text", "text": "none", "id": f"lc_{next(ids)}"}])
    assert told(agent.build(model(*rounds(4)), grep).say()) == [3, 4]


def test_progress_is_no_loop(agent, engine):
    count = itertools.count()
    chat = model(
        *rounds(4, "status"),
        *(calling("grep", query=str(n)) for n in range(4)),
        *rounds(4, "grep", "status"),
        *(calling("grep", "status") for _ in range(4)),
    )
    agent.build(chat, tool("grep", Script("none")), tool("status", lambda query: next(count))).say()
    assert engine.ledger.incidents() == []


def test_a_new_turn_counts_afresh(agent, engine):
    agent.build(model(*rounds(2), "none", *rounds(2)), tool("grep", Script("none"))).say()
    assert told(agent.say("again")) == [] and engine.ledger.incidents() == []


def test_polling_is_no_loop(agent, engine, clock):
    tools = tool("status", Script("busy")), tool("wait", lambda query: clock.advance(1) or "ok")
    agent.build(model(*rounds(12, "status", "wait")), *tools).say()
    assert engine.ledger.incidents() == []


def test_it_can_be_turned_off_for_a_tool(agent, engine):
    options = {"status": {"policy": Policy(loop_limit=None)}}
    chat = model(*rounds(11, "status"), *rounds(4, "status", "grep"))
    agent.build(chat, tool("status", Script("x")), tool("grep", Script("y")), options=options).say()
    assert engine.ledger.incidents() == []


@pytest.mark.parametrize("limit", [1, 0, True, 2.5, "ten"])
def test_a_bad_limit_is_refused(limit):
    with pytest.raises(ValueError, match="loop_limit must be None, or a whole number"):
        Policy(loop_limit=limit)


def test_a_tool_whose_artifacts_differ_is_not_in_a_loop(agent):
    pages = iter(range(99))
    fetch = tool(
        "next_page",
        lambda q: ("Fetched 100 rows", next(pages)),
        response_format="content_and_artifact",
    )
    agent.build(model(*[calling("next_page") for _ in range(12)]), fetch).say()
    assert agent.engine.ledger.pending() == [] and not agent.engine.ledger.incidents()


def test_a_skipped_loop_does_not_call_a_finished_call_failed(agent):
    sent = Script("sent")
    agent.build(
        model(*[calling("send") for _ in range(10)]),
        tool("send", sent),
        options={"send": {"idempotent": False}},
    ).say()
    last = replies(agent.answer("skip"))[-1].text
    assert sent.calls == 10 and "was skipped" not in last, last


@pytest.mark.parametrize(
    ("result", "is_a_poll"),
    [
        ('{"id": 7, "status": "IN_PROGRESS"}', True),
        ("The export is still running.", True),
        ("Running shoes: 0 matches", False),
    ],
)
def test_a_result_that_says_work_goes_on_is_polled_ten_times_as_long(agent, result, is_a_poll):
    work, chat = Script(result), model(*rounds(25))
    output = agent.build(chat, tool("grep", work), policy=Policy(loop_limit=2)).say()
    assert (asked(output)["reason"], work.calls) == ("repeated", 20 if is_a_poll else 2)
