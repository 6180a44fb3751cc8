"""A hand-written app whose nodes call a real model client, under `protect` alone."""

import asyncio
from typing import TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from pydantic import BaseModel

from recovery_engine.testing import FaultyService
from tests.kit import on_thread
from tests.models.providers import OpenAI, Says

PROVIDER = OpenAI()
PLAN, TEXT, BUSY = Says('{"topic": "tides"}'), Says("It ebbs."), PROVIDER.error("Busy", 503)


class Plan(BaseModel):
    topic: str


class Report(TypedDict):
    topic: str
    text: str


def app(chat):
    def plan(state):
        return {"topic": chat.with_structured_output(Plan).invoke("Pick a topic.").topic}

    def write(state):
        try:
            return {"text": chat.invoke(f"Write on {state['topic']}.").content}
        except Exception:
            return {"text": "Sorry."}

    return StateGraph(Report).add_sequence([plan, write]).add_edge(START, "plan")


CASES = {
    "healthy": ([PLAN, TEXT], "It ebbs.", []),
    "an error": ([BUSY, PLAN, TEXT], "It ebbs.", [("plan", "recovered")]),
    "invalid output": ([Says("{}"), PLAN, TEXT], "It ebbs.", [("plan", "recovered")]),
    "an empty reply": ([PLAN, Says(""), TEXT], "It ebbs.", [("write", "recovered")]),
    "a caught error": ([PLAN, BUSY], "Sorry.", [("write", "handled")]),
}


@pytest.mark.parametrize("is_async", [False, True], ids=["sync", "async"])
@pytest.mark.parametrize(("turns", "text", "incidents"), CASES.values(), ids=CASES)
def test_the_app_finishes_and_its_faults_are_recorded(engine, is_async, turns, text, incidents):
    with FaultyService(*map(PROVIDER.turn, turns)) as service:
        builder = engine.protect(app(PROVIDER.client(service.url)))
        graph, config = builder.compile(checkpointer=InMemorySaver()), on_thread()
        output = asyncio.run(graph.ainvoke({}, config)) if is_async else graph.invoke({}, config)
    assert (output, len(service.requests)) == ({"topic": "tides", "text": text}, len(turns))
    assert [(each.step, each.result) for each in engine.ledger.incidents()] == incidents
