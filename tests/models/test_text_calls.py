"""Tool calls that a model writes as text."""

import pytest

from recovery_engine.kinds.model.text_calls import names_of, written_call
from tests.models.providers import Says
from tests.models.test_providers import SAVED, WHOLE, assert_asked_again

ARGS = '{"content": "a"}'
JSON = f'{{"name": "write", "arguments": {ARGS}}}'
HERMES = f"<tool_call>\n{JSON}\n</tool_call>"
INVOKE = '<invoke name="write">\n<parameter name="content">a</parameter>\n</invoke>'


def deepseek(text):
    return text.replace("|", "\uff5c").replace("~", "\u2581")


LEAKS = [
    HERMES,
    f"I will save it.\n{HERMES}",
    f"{HERMES}\nIt is saved.",
    f'<tool_call>{{"arguments": {ARGS}, "name": "write"}}',
    '<tool_call>{"name": "write", "arguments": {"content": "```py\\nx',
    "<tool_call>write\n<arg_key>content</arg_key><arg_value>a</arg_value></tool_call>",
    "<tool_call>\n<function=write>\n<parameter=content>a</parameter></function></tool_call>",
    f"<function=write>{ARGS}</function>",
    f"Saving.\n<function_calls>\n{INVOKE}\n</function_calls>",
    f"<minimax:tool_call>{INVOKE}</minimax:tool_call>",
    f"[TOOL_CALLS] [{JSON}]",
    f"Saving.[TOOL_CALLS]write[ARGS]{ARGS}",
    f"[TOOL_REQUEST]{JSON}[END_TOOL_REQUEST]",
    f"<TOOLCALL>[{JSON}]</TOOLCALL>",
    f"<|python_tag|>{JSON}",
    '<|python_tag|>write.call(content="a")',
    '<|tool_call_start|>[write(content="a")]<|tool_call_end|>',
    "<|tool_call>call:write{content:a}<tool_call|>",
    "<start_function_call>call:write{content:a}<end_function_call>",
    deepseek(f"<|tool~calls~begin|><|tool~call~begin|>function<|tool~sep|>write\n```json\n{ARGS}"),
    deepseek(f"Saving.<|tool~call~begin|>write<|tool~sep|>{ARGS}<|tool~call~end|>"),
    deepseek('<|DSML|function_calls>\n<|DSML|invoke name="write">\n</|DSML|invoke>'),
    f"<|tool_call_begin|>functions.write:0<|tool_call_argument_begin|>{ARGS}<|tool_call_end|>",
    f"<|channel|>commentary to=functions.write <|constrain|>json<|message|>{ARGS}<|call|>",
    f"assistantcommentary to=functions.write json{ARGS}",
]
MENTIONS = [
    "Qwen wraps a call to write in <tool_call> and </tool_call>",
    "<tool_call> is the tag that would call write.",
    f"Here:\n```xml\n{HERMES}\n```",
    f"It sends `<function=write>{ARGS}</function>`",
    f"You sent:\n> <function=write>{ARGS}</function>",
    f"The model emits {HERMES} and the server parses that (usually).",
    f'The log says "<function=write>{ARGS}</function>"',
    f"A call looks like this:\n{HERMES}",
    HERMES.replace("write", "get_weather"),
    JSON,
]


@pytest.mark.parametrize("text", LEAKS)
def test_each_format_is_found(text):
    assert written_call(text, ["read", "write"]) == "write"


@pytest.mark.parametrize("text", MENTIONS)
def test_markup_that_is_only_shown_is_left_alone(text):
    assert written_call(text, ["read", "write"]) is None


@pytest.mark.parametrize(("name", "how"), [("openai", "stream"), ("ollama", "ainvoke")])
def test_the_model_is_told(writer, serve, name, how):
    assert_asked_again(writer, serve(name, Says(HERMES), WHOLE, SAVED), how, "written as text")


def test_a_request_with_no_tools_is_left_alone(writer, serve):
    writer.tool = None
    assert (writer.build(serve("openai", Says(HERMES)).model).say(), writer.incidents) == (
        HERMES,
        [],
    )


def test_tools_are_named_in_any_form():
    tools = [{"type": "function", "function": {"name": "a"}}, {"name": "b"}, {"type": "mcp"}, len]
    assert names_of(tools) == ["a", "b", "len"]


@pytest.mark.parametrize("piece", ["<tool_call>", "<tool_call>{", "<", " ", "`", "a"])
def test_a_reply_that_repeats_itself_is_read_without_hanging(piece):
    assert written_call(f"<tool_call>other{{{piece * 10_000}", ["write"]) is None
