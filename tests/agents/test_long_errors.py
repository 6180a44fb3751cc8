"""An error of any length costs a bounded amount of redaction, and leaks nothing at its cut."""

import pytest
from langchain_core.messages import ToolMessage
from langchain_core.tools import ToolException
from langgraph.types import Command

from recovery_engine.diagnosis import classify, redaction
from recovery_engine.diagnosis.redaction import Redactor
from tests.agents.kit import calling, model, replies, tool
from tests.kit import SECRET, SECRET_URL, Script

LONG = f"No seats at {SECRET_URL}\n" + "row 17 is taken\n" * 125_000


def raised_from(error, cause):
    error.__cause__ = cause
    return error


@pytest.fixture
def lengths_read(monkeypatch):
    lengths, find = [], redaction.field_spans
    monkeypatch.setattr(
        redaction, "field_spans", lambda t, *a: lengths.append(len(t)) or find(t, *a)
    )
    return lengths


@pytest.mark.parametrize("form", ["exception", "message", "command"])
def test_the_model_gets_the_start_and_is_told_of_the_rest(agent, lengths_read, form):
    call = calling("book")
    message = ToolMessage(LONG, tool_call_id=call.tool_calls[0]["id"], status="error")
    command = Command(update={"messages": [message]})
    ending = {"exception": ToolException(LONG), "message": message, "command": command}[form]
    [reply] = replies(agent.build(model(call), tool("book", Script(ending))).say())
    assert reply.text.startswith("No seats at mysql://") and SECRET not in reply.text
    assert reply.text.endswith(f"of {len(LONG):,} characters is left out.]")
    assert len(reply.text) <= 20_000 and max(lengths_read) <= 30_100


@pytest.mark.parametrize("form", ["chain", "group"])
def test_a_raised_error_is_read_only_in_part(agent, lengths_read, form):
    errors = [RuntimeError(LONG) for _ in range(3)]
    error = raised_from(*errors[:2]) if form == "chain" else ExceptionGroup("all", errors)
    agent.build(model(calling("book")), tool("book", Script(error))).say()
    assert max(lengths_read) <= 30_000


@pytest.mark.parametrize("result", [LONG, '{"error": "' + "no " * 30_000 + '"}'], ids=len)
def test_a_result_is_never_cut(agent, result):
    [reply] = replies(agent.build(model(calling("read")), tool("read", Script(result))).say())
    assert reply.text == result


@pytest.mark.parametrize(
    "shape", ["mysql://shop:{}@sql.example.org", "<password>{}</password>", "{}@example.org"]
)
def test_no_part_of_a_secret_that_lies_across_the_cut_is_left(shape):
    for lead in range(80, 150):
        text = "." * lead + " " + shape.format("ZQZQ7ZQZQ7ZQZQ7") + " and so on" * 30
        assert "Z" not in Redactor().excerpt(text, 200)


def test_masks_that_shorten_the_text_do_not_move_the_cut():
    text = "Refused: password=" + "a1" * 14_980 + f" {SECRET_URL} " + "x" * 100
    assert Redactor().excerpt(text).splitlines()[0] == "Refused: password=[redacted]"


def test_a_private_key_that_the_diagnosis_reads_only_the_end_of_stays_out_of_it():
    key = (
        "-----BEGIN PRIVATE KEY-----\n"
        + ("Zq7/" * 16 + "\n") * 26
        + "Zq7=\n-----END PRIVATE KEY-----"
    )
    assert "Zq7" not in classify(RuntimeError(f"{'x' * 9000} {key} {'and so on ' * 500}")).summary
