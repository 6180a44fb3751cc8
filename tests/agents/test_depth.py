"""Results, arguments, errors and answers that are nested very deeply."""

import pytest
from langchain_core.messages import ToolMessage
from langchain_core.tools import StructuredTool, ToolException

from recovery_engine import Engine, InvalidAnswer
from recovery_engine.kinds.conversation.repetition import last_result
from recovery_engine.kinds.conversation.transcript import Past
from recovery_engine.kinds.tool.arguments import digest
from tests.agents.kit import calling, model, replies, tool
from tests.kit import Script, asked, denied

TOO_DEEP = 100_000
"""Python 3.14 recurses in C until the stack is full, which takes over 50,000 levels."""


def nested(depth):
    value = "x"
    for _ in range(depth):
        value = {"a": value}
    return value


def nested_text(depth):
    return '{"error":' + '{"a":' * depth + '"x"' + "}" * (depth + 1)


@pytest.mark.parametrize("depth", [600, 12_000])
def test_a_deep_result_reaches_the_model_whole(agent, depth):
    text = nested_text(depth)
    agent.build(model(calling("read")), tool("read", Script(text)))
    assert [reply.content for reply in replies(agent.say())] == [text]


def test_an_error_too_deep_to_print_reaches_the_model(agent):
    def read(query):
        raise ToolException(nested(20_000))

    agent.build(model(calling("read")), tool("read", read))
    assert [reply.status for reply in replies(agent.say())] == ["error"]


def test_arguments_too_deep_to_compare_make_no_loop():
    first, second = (calling("read", query=nested(TOO_DEEP), page=1) for _ in range(2))
    [one], [other] = first.tool_calls, second.tool_calls
    messages = [first, ToolMessage("ok", tool_call_id=one["id"]), second]
    assert last_result(other, messages) is None
    assert not Past(recent=([one],)).has_seen([other])
    assert digest("read", one["args"]) != digest("read", one["args"] | {"page": 2})


def test_an_edit_of_deep_json_stays_text(agent):
    work = Script(denied(), "ok")

    def read(query: object):
        return work(query)

    agent.build(
        model(calling("read", query={})), StructuredTool.from_function(read, None, "read", ".")
    )
    agent.say()
    agent.answer({"choice": "A", "value": {"query": nested_text(600)}})
    assert work.inputs[-1] == nested_text(600)


def test_an_answer_may_be_nested_a_hundred_levels(agent, engine):
    agent.build(model(calling("read")), tool("read", Script(denied())))
    id = asked(agent.say())["id"]
    with pytest.raises(InvalidAnswer, match="100 levels"):
        engine.answer(id, "B", nested(101))
    engine.answer(id, "B", nested(100))
    assert [resumed.outcome for resumed in agent.resume()] == ["finished"]


def test_an_answer_that_is_deep_or_holds_itself_is_refused():
    circle = {}
    circle["a"] = circle["b"] = circle
    for answer in ([nested(20_000)], {"choice": "A", "value": circle}):
        with Engine(":memory:", ask=Script(answer)) as engine, pytest.raises(InvalidAnswer):
            engine.step(Script(denied()))(1)
