"""`engine.model` stands wherever the model did, beside the same program with no engine."""

import asyncio
import copy
import json
import operator
from dataclasses import replace
from functools import partial, reduce
from uuid import uuid4

import openai
import pytest
from deepagents import create_deep_agent
from langchain.agents import create_agent
from langchain.agents.middleware import ModelFallbackMiddleware
from langchain.chat_models import init_chat_model
from langchain_anthropic.middleware import AnthropicPromptCachingMiddleware
from langchain_core.language_models import FakeListChatModel
from langchain_core.load import dumpd
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import ConfigurableField
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from langgraph.prebuilt import create_react_agent
from pydantic import BaseModel

from recovery_engine import Policy
from tests.agents.kit import model
from tests.kit import denied
from tests.models.providers import PROVIDERS, Says
from tests.models.test_providers import SAVED, WHOLE
from tests.models.test_ways import DOWN, MALFORMED, QUOTA

HOWS = ("invoke", "ainvoke", "stream", "astream")
AT_ONCE = Policy(max_retries=0)


class write(BaseModel):
    """Replace the file."""

    content: str


WRITTEN = write(content="all of it")


def call(runnable, how, input="go", config=None):
    """Return the output, or the chunks of a stream."""

    async def chunks():
        return [chunk async for chunk in runnable.astream(input, config)]

    return {
        "invoke": lambda: runnable.invoke(input, config),
        "ainvoke": lambda: asyncio.run(runnable.ainvoke(input, config)),
        "stream": lambda: list(runnable.stream(input, config)),
        "astream": lambda: asyncio.run(chunks()),
    }[how]()


def joined(output):
    return reduce(operator.add, output) if isinstance(output, list) else output


def results(engine):
    return [incident.result for incident in engine.ledger.incidents()]


@pytest.mark.parametrize("name", PROVIDERS)
def test_each_provider_is_retried_with_the_request_that_it_would_have_had(engine, serve, name):
    down = PROVIDERS[name].error("Unavailable.", 503, "ServiceUnavailable")
    line = serve(name, *[down, WHOLE, WHOLE] * len(HOWS))
    wrapped, bare = (chat.bind_tools([write]) for chat in (engine.model(line.model), line.model))

    async def each_way():
        for chat in (wrapped, bare):
            yield chat.invoke("go")
        for chat in (wrapped, bare):
            yield await chat.ainvoke("go")
        for chat in (wrapped, bare):
            yield joined(list(chat.stream("go")))
        for chat in (wrapped, bare):
            yield joined([chunk async for chunk in chat.astream("go")])

    async def arguments():
        return [reply.tool_calls[0]["args"] async for reply in each_way()]

    assert asyncio.run(arguments()) == [dict(WRITTEN)] * 8
    assert line.sent[0::3] == line.sent[1::3] == line.sent[2::3]
    assert results(engine) == ["recovered"] * 4


PROMPT = ChatPromptTemplate([("system", "Be brief."), ("placeholder", "{said}")])
TEMPERATURE = {"temperature": ConfigurableField("heat")}
HOT = {"configurable": {"heat": 0.9}}


def in_agent(make):
    return lambda chat: make(chat).invoke({"messages": ["go"]})["messages"][-1]


async def second_of_batch(chat):
    return (await chat.abatch(["go", "on"], {"max_concurrency": 1}))[1]


USES = {
    **{how: lambda chat, how=how: joined(call(chat, how)) for how in HOWS},
    "batch": lambda chat: chat.batch(["go", "on"], {"max_concurrency": 1})[1],
    "abatch": lambda chat: asyncio.run(second_of_batch(chat)),
    "stop": lambda chat: chat.invoke("go", stop=["x"]),
    "bind": lambda chat: chat.bind(seed=1).invoke("go"),
    "bind, then tools": lambda chat: chat.bind(seed=1).bind_tools([write]).invoke("go"),
    "tools twice": lambda chat: (
        chat.bind_tools([write], strict=True).bind_tools([write]).invoke("go")
    ),
    "with_config": lambda chat: chat.with_config(tags=["a"], run_name="b").invoke("go"),
    "with_retry": lambda chat: chat.with_retry().invoke("go"),
    "with_fallbacks": lambda chat: (
        chat.with_fallbacks([FakeListChatModel(responses=["no"])]).bind(seed=1).invoke("go")
    ),
    "chain": lambda chat: (PROMPT | chat).invoke({"said": ["go"]}),
    "streamed chain": lambda chat: joined(call(PROMPT | chat, "astream", {"said": ["go"]})),
    "model_copy": lambda chat: chat.model_copy(update={"seed": 1}).invoke("go"),
    "copy": lambda chat: copy.copy(chat.bind_tools([write])).invoke("go"),
    "configurable_fields": lambda chat: chat.configurable_fields(**TEMPERATURE).invoke("go", HOT),
    "configurable_fields, then tools": lambda chat: (
        chat.configurable_fields(**TEMPERATURE).with_config(HOT).bind_tools([write]).invoke("go")
    ),
    "configurable_alternatives": lambda chat: chat.configurable_alternatives(
        ConfigurableField("which"), other=FakeListChatModel(responses=["no"])
    ).invoke("go"),
    "create_agent": in_agent(lambda chat: create_agent(chat, [write])),
    "create_react_agent": in_agent(lambda chat: create_react_agent(chat, [write])),
    "create_react_agent, bound": in_agent(
        lambda chat: create_react_agent(chat.bind_tools([write]), [write])
    ),
    "deepagents": in_agent(create_deep_agent),
}


@pytest.mark.filterwarnings("ignore:create_react_agent")
@pytest.mark.parametrize("use", USES.values(), ids=USES)
def test_each_use_sends_the_same_bytes_and_recovers(engine, serve, use):
    bare, line = serve("openai", SAVED), serve("openai", DOWN, SAVED)
    assert use(engine.model(line.model)).text == use(bare.model).text == "Saved."
    assert (line.sent, results(engine)) == ([bare.sent[0], *bare.sent], ["recovered"])


TRACED = {
    "plain": lambda chat: chat,
    "tools": lambda chat: chat.bind_tools([write]).with_config(run_name="named", tags=["mine"]),
    "structured": lambda chat: chat.with_structured_output(write, method="function_calling"),
    "chain": lambda chat: chat | StrOutputParser(),
}


@pytest.mark.parametrize("shape", TRACED.values(), ids=TRACED)
def test_a_healthy_call_is_traced_and_streamed_as_with_no_engine(serve, engine, shape):
    def tree(run):
        return run.name, run.tags, run.serialized, run.metadata.keys(), [*map(tree, run.child_runs)]

    async def seen(chat):
        runnable, collector = shape(chat), RunCollectorCallbackHandler()
        runnable.invoke("go", {"callbacks": [collector], "tags": ["call"]})
        events = [(e["event"], e["name"], e["tags"]) async for e in runnable.astream_events("go")]
        return [*map(tree, collector.traced_runs)], sorted(events)

    chat = serve("openai", Says("Writing.", WHOLE.arguments, "call")).model
    assert asyncio.run(seen(engine.model(chat))) == asyncio.run(seen(chat))


@pytest.mark.parametrize("how", ["stream", "astream"])
def test_a_healthy_reply_is_in_the_messages_stream_once(writer, serve, how):
    writer.guard("wrapped", serve("openai", SAVED).model).say(how=how)
    assert [part[0].text for _, part in writer.streamed if part[0].text] == ["Sav", "ed."]


def test_it_reads_as_the_providers_model(engine, serve):
    chat = serve("anthropic", SAVED).model
    wrapped = engine.model(chat)
    assert isinstance(wrapped, type(chat)) and dumpd(wrapped) == dumpd(chat)
    assert (wrapped._llm_type, wrapped.profile) == (chat._llm_type, chat.profile)
    structured = [m.with_structured_output(write) for m in (wrapped, chat)]
    assert len({json.dumps(each.get_output_jsonschema()) for each in structured}) == 1
    assert len({json.dumps(each.get_input_jsonschema()) for each in structured}) == 1


def test_a_deep_copy_is_guarded_and_apart(engine):
    wrapped = engine.model(FakeListChatModel(responses=["a", "b"]))
    twin = copy.deepcopy(wrapped)
    twin.responses[0] = "c"
    assert (wrapped.invoke("go").text, twin.invoke("go").text, type(twin)) == (
        "a",
        "c",
        type(wrapped),
    )
    configurable = engine.model(wrapped.configurable_fields(i=ConfigurableField("turn")))
    assert copy.deepcopy(configurable).invoke("go", {"configurable": {"turn": 0}}).text == "a"


def test_a_field_that_is_set_later_is_sent(engine, serve):
    line = serve("openai", SAVED)
    wrapped = engine.model(line.model)
    wrapped.seed = 7
    wrapped.invoke("go")
    assert json.loads(line.sent[0])["seed"] == 7


@pytest.mark.parametrize("how", HOWS)
def test_init_chat_models_configurable_model(engine, serve, how):
    line, spare = serve("openai", DOWN), serve("anthropic", WHOLE, model="spare")
    chat = init_chat_model(base_url=line.service.url, api_key="x", max_retries=0)
    wrapped = engine.model(chat, fallback_models=[spare.model], policy=AT_ONCE)
    chosen = wrapped.bind_tools([write]).with_config(model="openai:chosen", tags=["a"])
    assert joined(call(chosen, how)).tool_calls[0]["name"] == "write"
    assert ['"chosen"' in line.sent[0], '"input_schema"' in spare.sent[0]] == [True, True]


@pytest.mark.parametrize("middleware", [False, True])
def test_in_an_agent_a_fault_is_recovered_once_and_the_prompt_is_cached(engine, serve, middleware):
    line, spare = serve("anthropic", DOWN), serve("openai", SAVED, model="spare")
    layers = [AnthropicPromptCachingMiddleware(), *[engine.middleware()] * middleware]
    chat = engine.model(line.model, fallback_models=[spare.model])
    agent = create_agent(chat, [write], system_prompt="Be brief.", middleware=layers)
    assert agent.invoke({"messages": ["go"]})["messages"][-1].text == "Saved."
    assert (["cache_control" in sent for sent in line.sent], results(engine)) == (
        [True] * 4,
        ["recovered"],
    )
    assert "cache_control" not in spare.sent[-1]


INSIDE_THE_MIDDLEWARE = {
    "with_config": lambda wrap, chat: (wrap(chat).with_config(tags=["a"]), []),
    "configurable": lambda wrap, chat: (wrap(chat.configurable_fields(**TEMPERATURE)), []),
    "LangChain's fallback": lambda wrap, chat: (
        model(denied()),
        [ModelFallbackMiddleware(wrap(chat))],
    ),
}


@pytest.mark.parametrize("shape", INSIDE_THE_MIDDLEWARE.values(), ids=INSIDE_THE_MIDDLEWARE)
def test_the_middleware_takes_over_from_a_wrapper_in_any_shape(writer, engine, serve, shape):
    line = serve("openai", MALFORMED)
    chat, before = shape(engine.model, line.model)
    assert writer.build(chat, before=before).say().startswith("asked")
    assert (len(line.sent), len(writer.incidents)) == (3, 1)


@pytest.mark.parametrize("how", ["stream", "astream"])
def test_a_stream_that_does_not_start_in_time_is_asked_for_again(engine, serve, how):
    late = replace(PROVIDERS["openai"].stream(Says("Late."), "stop"), delay=30)
    line = serve("openai", SAVED, late, SAVED)
    call(line.model, how, "The first call imports much.")
    assert joined(call(engine.model(line.model, timeout=1), how)).text == "Saved."


def test_a_run_id_is_given_to_the_first_attempt_only(engine, serve):
    collector, id = RunCollectorCallbackHandler(), uuid4()
    engine.model(serve("openai", DOWN, SAVED).model).invoke(
        "go", {"callbacks": [collector], "run_id": id}
    )
    assert [run.id == id for run in collector.traced_runs] == [True, False]


# Fallbacks, and structured output.

BINDS_TOOLS = {
    "bind_tools": lambda wrap, chat: wrap(chat).bind_tools([write], tool_choice="any"),
    "bind first": lambda wrap, chat: wrap(chat).bind(stop=["x"]).bind_tools([write]),
    "with_config first": lambda wrap, chat: wrap(chat).with_config(tags=["a"]).bind_tools([write]),
    "copied": lambda wrap, chat: copy.copy((bound := wrap(chat).bind_tools([write])).bound).bind(
        **bound.kwargs
    ),
    "wrapped again": lambda wrap, chat: wrap(wrap(chat).bind_tools([write]), fallback_models=()),
}


@pytest.mark.parametrize("bind", BINDS_TOOLS.values(), ids=BINDS_TOOLS)
def test_a_fallback_gets_the_tools_in_its_own_format(engine, serve, bind):
    line, spare = serve("openai", DOWN), serve("anthropic", WHOLE, model="spare")
    wrap = partial(engine.model, fallback_models=[spare.model], policy=AT_ONCE)
    wrapped = bind(wrap, line.model)
    assert wrapped.invoke("go").tool_calls[0]["args"] == dict(WRITTEN)
    assert "input_schema" in json.loads(spare.sent[0])["tools"][0]


@pytest.mark.parametrize("name", [name for name in PROVIDERS if name != "openai"])
def test_each_provider_stands_in_with_the_request_that_it_would_have_had(engine, serve, name):
    line, spare = serve("openai", DOWN), serve(name, WHOLE, model="spare")
    wrapped = engine.model(line.model, fallback_models=[spare.model], policy=AT_ONCE)
    for chat in (wrapped, spare.model):
        chat.bind_tools([write]).invoke("go")
        assert chat.with_structured_output(write, method="function_calling").invoke("go") == WRITTEN
    assert spare.sent[:2] == spare.sent[2:]


AS_TEXT = Says(WHOLE.arguments)
METHODS = {
    "function_calling": ("anthropic", Says(arguments='{"oops": 1}', end="call"), WHOLE),
    "json_schema": ("anthropic", Says('{"oops": 1}'), AS_TEXT),
    "json_mode": ("groq", Says("Here it is."), AS_TEXT),
}


def parsed(output, include_raw):
    if isinstance(output, list):
        output = reduce(operator.or_, output) if include_raw else output[-1]
    return output["parsed"] if include_raw else output


@pytest.mark.parametrize("how", ["invoke", "astream"])
@pytest.mark.parametrize("include_raw", [False, True])
@pytest.mark.parametrize("method", METHODS)
def test_structured_output_from_another_provider(engine, serve, method, include_raw, how):
    name, _, good = METHODS[method]
    line, spare = serve("openai", DOWN), serve(name, good, model="spare")
    wrapped = engine.model(line.model, fallback_models=[spare.model], policy=AT_ONCE)
    output = call(
        wrapped.with_structured_output(write, method=method, include_raw=include_raw), how
    )
    assert (parsed(output, include_raw), results(engine)) == (WRITTEN, ["recovered"])


@pytest.mark.parametrize(
    ("include_raw", "how"), [(False, "ainvoke"), (True, "invoke"), (False, "stream")]
)
@pytest.mark.parametrize("method", METHODS)
def test_the_model_is_told_of_invalid_structured_output(engine, serve, method, include_raw, how):
    line = serve("openai", *METHODS[method][1:])
    structured = engine.model(line.model).with_structured_output(
        write, method=method, include_raw=include_raw
    )
    assert parsed(call(structured, how), include_raw) == WRITTEN
    assert ["was not used" in sent for sent in line.sent] == [False, True]


@pytest.mark.parametrize(
    ("include_raw", "how"), [(False, "invoke"), (True, "invoke"), (False, "stream")]
)
@pytest.mark.parametrize("method", METHODS)
def test_output_that_stays_invalid_ends_as_with_no_engine(engine, serve, method, include_raw, how):
    def ending(chat):
        try:
            output = call(
                chat.with_structured_output(write, method=method, include_raw=include_raw), how
            )
        except Exception as error:
            return type(error)
        return type(output["parsing_error"]) if include_raw else output

    line = serve("openai", METHODS[method][1])
    assert ending(engine.model(line.model)) == ending(line.model)
    assert len(line.sent) == 3 + 1


# With nothing left.


@pytest.mark.parametrize("how", HOWS)
def test_the_providers_own_error_is_raised_also_while_the_circuit_is_open(engine, serve, how):
    line, spare = serve("openai", DOWN), serve("anthropic", DOWN, model="spare")
    policy = Policy(max_retries=1, circuit_threshold=1)
    wrapped = engine.model(line.model, fallback_models=[spare.model], policy=policy)
    for _ in range(3):
        with pytest.raises(openai.InternalServerError):
            call(wrapped, how)
    assert {circuit.state for circuit in engine.ledger.circuits()} == {"open"}
    assert (len(line.sent), engine.ledger.pending()) == (4, [])


def test_an_open_circuit_and_a_fallback_that_fails_give_the_main_models_error(engine, serve):
    line, spare = serve("openai", DOWN), serve("anthropic", SAVED, QUOTA, model="spare")
    policy = Policy(max_retries=0, circuit_threshold=1)
    wrapped = engine.model(line.model, fallback_models=[spare.model], policy=policy)
    wrapped.invoke("go")
    with pytest.raises(openai.InternalServerError):
        wrapped.invoke("go")


def test_a_call_that_stays_malformed_is_returned_as_with_no_engine(engine, serve):
    line = serve("openai", MALFORMED)
    assert engine.model(line.model).bind_tools([write]).invoke("go").invalid_tool_calls
    assert (len(line.sent), results(engine), engine.ledger.pending()) == (3, ["unresolved"], [])


def test_one_input_of_a_batch_fails_alone(engine, serve):
    wrapped = engine.model(serve("openai", QUOTA, SAVED).model)
    failed, reply = wrapped.batch(["a", "b"], {"max_concurrency": 1}, return_exceptions=True)
    assert (type(failed).__name__.endswith("RateLimitError"), reply.text) == (True, "Saved.")


NO_TOOLS = FakeListChatModel(responses=["no"])
MISUSES = {
    "needs a chat model, not NoneType": lambda wrap, chat: wrap(None),
    "needs a chat model, not RunnableSequence": lambda wrap, chat: wrap(PROMPT | chat),
    "Wrap the model itself": lambda wrap, chat: wrap(chat.with_structured_output(write)),
    "needs a chat model, not RunnableRetry": lambda wrap, chat: wrap(chat.with_retry()),
    "needs a chat model, not RunnableWithFallbacks": lambda wrap, chat: wrap(
        chat.with_fallbacks([chat])
    ),
    "needs a chat model, not": lambda wrap, chat: wrap(type(chat)),
    "fallback_models must hold": lambda wrap, chat: wrap(chat, fallback_models=[PROMPT]),
    "fallback_models must hold chat": lambda wrap, chat: wrap(chat, fallback_models=[type(chat)]),
    "fallbacks would lack": lambda wrap, chat: wrap(
        chat.bind_tools([write]), fallback_models=[chat]
    ),
    "cannot take this bind_tools": lambda wrap, chat: wrap(
        chat, fallback_models=[NO_TOOLS]
    ).bind_tools([write]),
    "cannot take this with_structured_output": lambda wrap, chat: wrap(
        chat, fallback_models=[NO_TOOLS]
    ).with_structured_output(write),
    "'undo' does not apply": lambda wrap, chat: wrap(chat, undo=print),
}


@pytest.mark.parametrize("words", MISUSES)
def test_a_misuse_is_refused_at_once(engine, serve, words):
    with pytest.raises(TypeError, match=words):
        MISUSES[words](engine.model, serve("openai").model)
