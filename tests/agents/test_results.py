"""An error that a tool returns as an ordinary result."""

import json

import httpx
import pytest
from langchain_core.messages import ToolMessage

from recovery_engine import Policy, Stopped
from recovery_engine.kinds.conversation.replies import error_in
from recovery_engine.testing import FaultyService, Reply
from tests.agents.kit import calling, model, replies, tool
from tests.kit import SECRET, SECRET_URL, Script, asked, busy, denied, history

LIMITED = {"error": "429 Too Many Requests"}
DOWN = {"success": False, "status": 503}


@pytest.mark.parametrize(
    "content",
    [
        '{"error": "no such user"}',
        '{"Error": "Movie not found", "Response": "False"}',
        '{"error": {"code": 7, "message": ""}}',
        '{"error": true}',
        '{"ok": false}',
        ' {"success": false, "data": null}',
        "{'error': 'no such user'}",
        "Error: not enough seats",
        "Error code: 429",
        "error: cannot open the file",
        "Error rate limit exceeded",
        [{"type": "text", "text": "ERROR 1045"}],
    ],
)
def test_what_is_an_error(content):
    assert error_in(ToolMessage(content, tool_call_id="1"))


@pytest.mark.parametrize(
    "content",
    [
        '{"error": null, "rows": 3}',
        '{"error": "", "ok": true}',
        '{"error": "none"}',
        '{"error": 0.03, "estimate": 4.1}',
        '{"error": {"code": 0, "message": ""}}',
        '{"success": 0, "failure": 0}',
        '{"rows": [{"error": "late"}]}',
        '[{"error": "late"}]',
        '{"error": "cut off',
        '{"error": 1}\n{"error": 2}',
        "Errors: none",
        "Error rates fell by half",
        "Error-correcting codes",
        "error is human",
        "12:00 started\n12:01 Error: 503",
        "Error: 503\n" + "the rest of a long log\n" * 100,
        [{"type": "text", "text": "Error: x"}, {"type": "image", "url": "x"}],
        '{"error": ' * 5000,
    ],
    ids=lambda content: str(content)[:30],
)
def test_what_is_data(content):
    assert error_in(ToolMessage(content, tool_call_id="1")) is None


@pytest.mark.parametrize(
    ("result", "idempotent", "calls"),
    [
        (LIMITED, None, 2),
        ("Error: connection refused", None, 2),
        (DOWN, None, 1),
        (DOWN, True, 2),
        (LIMITED, False, 1),
        ("Error: user not found", True, 1),
        ({"error": {"code": "insufficient_quota", "status": 429}}, True, 1),
        ({"error": "401 Unauthorized"}, None, 1),
    ],
)
def test_it_is_retried_only_where_that_is_safe(agent, engine, result, idempotent, calls):
    work = Script(result, "found")
    agent.build(model(calling("find")), tool("find", work), idempotent=idempotent)
    [reply] = replies(agent.say())
    given = result if isinstance(result, str) else json.dumps(result)
    assert (work.calls, reply.content) == (calls, "found" if calls == 2 else given)
    assert (reply.status, reply.response_metadata) == ("success", {})
    assert [i.result for i in engine.ledger.incidents()] == [["expected", "recovered"][calls - 1]]


@pytest.mark.parametrize("result", [LIMITED, {"error": "rate limit", "retry_after": 7200}])
def test_it_never_pauses_nor_opens_a_circuit(every_agent, engine, result):
    chat = model(*(calling("find", query=str(n)) for n in range(4)))
    policy = Policy(circuit_threshold=1, retry_budget=2)
    output = every_agent.build(chat, tool("find", Script(result)), policy=policy).say()
    assert [reply.content for reply in replies(output)] == [json.dumps(result)] * 4
    assert len(engine.ledger.incidents()) == 4
    assert engine.ledger.pending() == [] and engine.ledger.circuits() == []


def test_spent_retries_leave_it_unresolved(agent, engine):
    agent.build(model(calling("find")), tool("find", Script(LIMITED))).say()
    [incident] = engine.ledger.incidents()
    assert incident.result == "unresolved"
    assert history(incident) == [("retry", "failed")] * 3 + [("alternative", "failed")]


def test_it_does_not_count_toward_the_third_failure(agent):
    work = Script("Error: KeyError: 'rows'", "Error: KeyError: 'rows'", KeyError("rows"))
    chat = model(*(calling("find", query=str(n)) for n in range(4)))
    assert "__interrupt__" not in agent.build(chat, tool("find", work)).say()


def test_the_model_gets_it_redacted_and_with_its_artifact(agent):
    work = Script((f"Error: no table at {SECRET_URL}", [1]))
    find = tool("find", work, response_format="content_and_artifact")
    [reply] = replies(agent.build(model(calling("find")), find).say())
    assert "no table" in reply.content and SECRET not in reply.content and reply.artifact == [1]


def test_it_can_be_turned_off(agent, engine):
    work, options = Script(LIMITED), {"find": {"errors_in_results": False}}
    agent.build(model(calling("find")), tool("find", work), options=options).say()
    assert (work.calls, engine.ledger.incidents()) == (1, [])


@pytest.mark.parametrize("options", [{"ignore_errors": True}, {"expected": Exception}])
def test_options_for_raised_errors_leave_it_as_it_is(agent, options):
    agent.build(model(calling("find")), tool("find", Script("Error: none left")), **options)
    assert replies(agent.say())[0].content == "Error: none left"


def test_a_tool_that_ran_an_unsafe_step_is_not_retried(agent, engine):
    pay = Script("paid")
    step = engine.step(pay, idempotent=False)
    agent.build(model(calling("order")), tool("order", lambda query: step() and LIMITED)).say()
    assert pay.calls == 1


def test_an_unsafe_tool_may_be_called_again_after_it(agent):
    work, chat = Script("Error: card declined", "paid"), model(calling("pay"), calling("pay"))
    output = agent.build(chat, tool("pay", work), idempotent=False).say()
    assert [reply.content for reply in replies(output)] == ["Error: card declined", "paid"]


def test_it_may_follow_or_precede_a_raised_error(agent):
    work = Script(busy(), "Error: none left", LIMITED, denied())
    agent.build(model(calling("find"), calling("find")), tool("find", work))
    assert asked(agent.say())["reason"] == "permanent"
    assert replies(agent.output)[0].content == "Error: none left"
    with pytest.raises(Stopped):
        agent.answer("stop")


def test_a_tool_that_ends_the_turn_gives_it_as_it_is(wrapped):
    find = tool("find", Script("Error: none left"), return_direct=True)
    output = wrapped.build(model(calling("find")), find).say()
    assert output["messages"][-1].content == "Error: none left"


@pytest.mark.parametrize(("idempotent", "payments"), [(None, 2), (False, 1)])
def test_a_timeout_behind_an_accepted_write_leaves_its_outcome_open(agent, idempotent, payments):
    with FaultyService(Reply(200, {"ok": False, "error": "The bank timed out"})) as gateway:
        pay = tool("pay", lambda query: httpx.post(gateway.url).json())
        chat = model(calling("pay"), calling("pay"))
        output = agent.build(chat, pay, idempotent=idempotent).say()
    assert replies(output)[0].text.endswith("may have taken effect. Check before you repeat it.")
    assert len(gateway.requests) == payments


@pytest.mark.parametrize(("words", "is_told"), [("card_declined", True), ("quota exceeded", False)])
def test_an_unattended_model_is_told_of_a_declined_payment(agent, words, is_told):
    with FaultyService(Reply(402, {"error": {"code": words}})) as bank:
        pay = tool("pay", lambda query: httpx.post(bank.url).raise_for_status())
        output = agent.build(model(calling("pay")), pay, policy=Policy.unattended()).say()
    assert ("__interrupt__" not in output) == is_told
