"""What becomes of one tool call that fails."""

import asyncio
import sqlite3

import pytest
import sqlalchemy
from langchain_core.tools import StructuredTool, ToolException
from langgraph.prebuilt import ToolRuntime
from pydantic import BaseModel

from recovery_engine import Escalated, Failure, Policy
from tests.agents.kit import Agent, calling, model, replies, tool
from tests.kit import SECRET, SECRET_URL, Script, all_bytes, asked, busy, denied, history


def test_a_transient_error_is_retried_and_the_model_never_sees_it(every_agent, engine, clock):
    agent = every_agent
    agent.build(model(calling("search")), tool("search", Script(busy(), busy(), "found")))
    [reply] = replies(agent.say())
    assert (reply.content, reply.response_metadata, clock.sleeps) == ("found", {}, [2])
    [incident] = engine.ledger.incidents()
    assert (incident.step, incident.result) == ("search", "recovered")


def test_a_healthy_call_is_counted_and_opens_no_ledger(agent, engine, tmp_path):
    agent.build(model(calling("a", "b")), tool("a", Script("1")), tool("b", Script("2"))).say()
    assert (engine.services.tallies["a"].calls, list(tmp_path.iterdir())) == (1, [])


def test_a_logic_error_goes_to_the_model_with_a_hint_and_no_secret(agent, tmp_path):
    work = Script(ValueError(f"invalid column 'totl' in {SECRET_URL}"))
    agent.build(model(calling("query")), tool("query", work))
    [reply] = replies(agent.say())
    assert (reply.status, work.calls) == ("error", 1)
    assert all(words in reply.text for words in ("totl", "Hint: ", "Do not repeat"))
    stored = repr((agent.graph.checkpointer.writes, agent.graph.checkpointer.blobs))
    assert SECRET not in repr(agent.model.prompts) + stored
    assert SECRET.encode() not in all_bytes(tmp_path)


def test_the_model_gets_no_sql_and_no_traceback(plain):
    def query(_):
        with sqlalchemy.create_engine("sqlite://").connect() as connection:
            connection.execute(sqlalchemy.text("SELECT totl FROM sqlite_master"))

    [reply] = replies(plain.build(model(calling("query")), tool("query", query)).say())
    assert "no such column: totl" in reply.text
    assert "SELECT" not in reply.text and "Traceback" not in reply.text


@pytest.mark.parametrize(
    ("error", "to_model"),
    [
        (FileNotFoundError(2, "No such file or directory", "notes.txt"), True),
        (sqlite3.OperationalError("no such table: orders"), True),
        (RuntimeError("401 Unauthorized"), False),
        (RuntimeError("Environment variable SEARCH_API_KEY is not set"), False),
        (RuntimeError("Environment variable DATA_DIR is not set"), True),
        (denied(), False),
        (RuntimeError("something went wrong"), False),
    ],
)
def test_the_model_gets_only_what_it_could_mend(plain, error, to_model):
    output = plain.build(model(calling("read")), tool("read", Script(error))).say()
    assert ("__interrupt__" not in output, len(replies(output))) == (to_model, to_model)


def test_an_error_returned_as_a_message_is_retried_and_then_reaches_the_model(agent):
    work = Script(ToolException("503 Service Unavailable"), ToolException("403 Forbidden"))
    output = agent.build(model(calling("get")), tool("get", work, handle_tool_error=True)).say()
    assert (work.calls, [reply.text for reply in replies(output)]) == (2, ["403 Forbidden"])


def test_an_unsafe_tool_that_may_have_acted_is_never_left_to_the_model(agent):
    pay = Script(KeyError("receipt"))
    agent.build(model(calling("pay")), tool("pay", pay), options={"pay": {"idempotent": False}})
    assert asked(agent.say())["reason"] == "outcome_unknown"
    [reply] = replies(agent.answer({"choice": "skip", "note": "It went through."}))
    assert "may have taken effect" in reply.text and "It went through." in reply.text
    assert pay.calls == 1


def test_bad_arguments_and_unknown_names_had_no_effect(agent):
    pay = Script("paid")
    chat = model(calling("pay", query=["not text"]), calling("pya"), calling("pay"))
    output = agent.build(chat, tool("pay", pay), idempotent=False).say()
    bad, unknown, good = replies(output)
    assert "valid string" in bad.text and "try one of [pay]" in unknown.text
    assert (good.content, pay.calls) == ("paid", 1)


def test_a_validation_error_from_inside_an_unsafe_tool_is_not_bad_arguments(agent):
    class Receipt(BaseModel):
        total: int

    agent.build(model(calling("pay")), tool("pay", lambda _: Receipt()), idempotent=False)
    assert asked(agent.say())["reason"] == "outcome_unknown"


def test_fixes_and_alternatives_come_before_the_model(agent, engine):
    missing = FileNotFoundError(2, "No such file or directory", "index.db")

    def from_cache(query):
        return {"cached": query}

    options = {"a": {"fix": Script(True)}, "b": {"alternatives": [from_cache]}}
    options["c"] = {"alternatives": [tool("backup", lambda query: f"backup of {query}")]}
    tools = [tool("a", Script(missing, "read")), *(tool(n, Script(KeyError(n))) for n in "bc")]
    output = agent.build(model(calling("a", "b", "c", query="x")), *tools, options=options).say()
    assert {reply.name: reply.content for reply in replies(output)} == {
        "a": "read",
        "b": '{"cached": "x"}',
        "c": "backup of x",
    }


def test_a_person_can_change_the_arguments_and_a_mask_never_replaces_a_value(agent):
    seen = []

    def fetch(url: str, page: int):
        """Fetch a page."""
        seen.append((url, page))
        if page == 1:
            raise denied()
        return "ok"

    output = agent.build(model(calling("fetch", url=SECRET_URL, page=1)), fetch).say()
    [shown] = asked(output)["action_requests"]
    assert SECRET not in repr(asked(output))
    edit = {"type": "edit", "edited_action": shown | {"args": shown["args"] | {"page": 2}}}
    assert replies(agent.answer({"decisions": [edit]}))[0].content == "ok"
    assert seen == [(SECRET_URL, 1), (SECRET_URL, 2)]


def test_a_person_can_supply_the_result(agent):
    agent.build(model(calling("get")), tool("get", Script(denied()))).say()
    [reply] = replies(agent.answer({"choice": "B", "value": {"rows": 0}}))
    assert (reply.content, reply.status, reply.name) == ('{"rows": 0}', "success", "get")


def test_the_remaining_options_apply_to_tools(plain):
    options = {
        "a": {"ignore_errors": True, "on_skip": "nothing found"},
        "b": {"check": lambda content: content != "empty"},
        "c": {"expected": LookupError},
    }
    tools = tool("a", Script(denied())), tool("b", Script("empty")), tool("c", Script(KeyError()))
    plain.build(model(calling("a"), calling("b"), calling("c")), *tools, options=options)
    with pytest.raises(KeyError):
        plain.say()
    ignored, checked = replies(plain.saved)
    assert ignored.content == "nothing found" and "did not pass its check" in checked.text


def test_a_timeout_bounds_each_attempt_of_an_async_tool(engine):
    waits = [60, 0]

    async def slow():
        await asyncio.sleep(waits.pop(0))
        return "ok"

    work = StructuredTool.from_function(coroutine=slow, description="slow")
    agent = Agent(engine, is_async=True).build(model(calling("slow")), work, timeout=0.3)
    assert replies(agent.say())[0].content == "ok"


def test_each_tool_has_its_own_circuit(plain):
    policy = Policy(max_retries=0, circuit_threshold=1)
    down, chat = Script(busy()), model(calling("down"), calling("up"), calling("down"))
    plain.build(chat, tool("down", down), tool("up", Script("ok")), policy=policy).say()
    output = plain.answer("skip")
    assert (asked(output)["reason"], down.calls) == ("circuit_open", 1)
    assert replies(output)[1].content == "ok"


def test_escalated_reaches_the_caller_where_nothing_can_pause(agent, engine):
    agent.saver = None
    agent.build(model(calling("a", "b")), tool("a", Script("ok")), tool("b", Script(denied())))
    with pytest.raises(Escalated, match="access denied"):
        agent.say()
    assert history(engine.ledger.incidents()[0]) == [("escalate", "asked")]


def test_a_retry_still_streams_its_custom_events(engine):
    work = Script(busy(), "ok")

    def search(runtime: ToolRuntime):
        """Search."""
        runtime.stream_writer(f"try {work.calls}")
        return work()

    for kind in ("middleware", "tool_node"):
        work.inputs.clear()
        agent = Agent(engine, kind).build(model(calling("search", "b")), search, tool("b", str))
        events = agent.graph.stream({"messages": ["go"]}, agent.config, stream_mode="custom")
        assert [event for event in events if isinstance(event, str)] == ["try 0", "try 1"]


def test_an_idempotent_tools_subagent_starts_afresh_even_after_a_pause(agent, engine):
    inner = Agent(engine).build(model("bad", "good"))
    inner.graph.checkpointer = None

    def delegate(_):
        if (said := inner.graph.invoke({"messages": ["go"]})["messages"][-1].text) == "bad":
            raise Failure("the reply is unusable", category="permanent")
        return said

    agent.build(model(calling("delegate")), tool("delegate", delegate), idempotent=True).say()
    assert replies(agent.answer("retry"))[0].content == "good"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"tools": {"pay": {"idempotnt": False}}}, "Did you mean 'idempotent'"),
        ({"tools": ["pay"]}, "must map names to options"),
        ({"name": "x"}, "names one step"),
        ({"model": {"on_skip": "x"}}, "does not apply to a model"),
        ({"model": "gpt"}, "goes to create_agent"),
        ({"fallback_models": [3]}, "must hold chat models"),
    ],
)
def test_bad_options_are_refused_by_name(engine, given, message):
    with pytest.raises(TypeError, match=message):
        engine.middleware(**given)


def test_a_tool_node_refuses_options_for_a_tool_that_it_lacks(engine):
    with pytest.raises(ValueError, match="Did you mean 'pay'"):
        engine.tool_node([tool("pay", Script("ok"))], {"pya": {"idempotent": False}})


@pytest.mark.parametrize("named", ["PAY", "pya", "pays"])
def test_a_tool_does_not_run_while_its_name_looks_misspelt(plain, named):
    pay, options = Script("paid"), {named: {"idempotent": False}}
    with pytest.raises(ValueError, match="Did you mean 'pay'"):
        plain.build(model(calling("pay")), tool("pay", pay), options=options).say()
    assert pay.calls == 0


@pytest.mark.parametrize("named", ["pay pya", "repay", "refund"])
def test_options_may_be_for_a_sub_agents_tool(plain, caplog, named):
    chat, options = model(calling("pay")), {name: {} for name in named.split()}
    output = plain.build(chat, tool("pay", Script("paid")), options=options).say()
    assert (replies(output)[0].text, caplog.records) == ("paid", [])
