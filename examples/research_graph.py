"""A hand-written graph that plans, researches in parallel and writes, through five faults.

    python examples/research_graph.py

The planner is rate limited and then gives a plan that does not fit its schema. The library is down
for a moment, and a researcher's reply is empty. All that is recovered. The writer's quota is spent,
which nothing can mend, so its own `except` gets the error. It runs with no key; mock_model.py says
how to use any OpenAI-compatible URL.
"""

import operator
import tempfile
from pathlib import Path
from typing import Annotated, Any, TypedDict

import httpx
import openai
from langchain_core.language_models import BaseChatModel
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Send
from mock_model import Messages, calls, chat_model, fails, says
from pydantic import BaseModel

from recovery_engine import Engine
from recovery_engine.testing import FaultyService, Reply

QUESTION = "What causes tides?"
ARTICLES = {
    "moon": "The Moon's pull raises two bulges in the oceans.",
    "sun": "The Sun adds about half as much.",
    "coasts": "A narrow bay makes a tide higher.",
}


class Plan(BaseModel):
    """The articles to read."""

    topics: list[str]


class Research(TypedDict):
    question: str
    topics: list[str]
    notes: Annotated[list[str], operator.add]
    report: str


class Assignment(TypedDict):
    topic: str


def research_graph(model: BaseChatModel, library: httpx.Client) -> StateGraph[Research]:
    """Plain LangGraph: nothing here knows of the engine."""
    planner = model.with_structured_output(Plan, method="function_calling")

    def plan(state: Research) -> dict[str, Any]:
        prompt = f"Choose articles from {list(ARTICLES)} to answer: {state['question']}"
        return {"topics": planner.invoke(prompt).topics}

    def assign(state: Research) -> list[Send] | str:
        return [Send("research", {"topic": topic}) for topic in state["topics"]] or "write"

    def research(state: Assignment) -> dict[str, Any]:
        article = library.get("/search", params={"q": state["topic"]}).raise_for_status().json()
        return {"notes": [model.invoke(f"Sum up in a sentence: {article}").text]}

    def write(state: Research) -> dict[str, Any]:
        notes = " ".join(state["notes"])
        try:
            return {"report": model.invoke(f"Answer '{state['question']}' from: {notes}").text}
        except openai.OpenAIError:
            return {"report": f"(Unedited notes) {notes}"}

    builder = StateGraph(Research).add_node(plan).add_node(research).add_node(write)
    builder.add_edge(START, "plan").add_conditional_edges("plan", assign, ["research", "write"])
    return builder.add_edge("research", "write")


def sum_up(messages: Messages) -> Reply:
    """The mock repeats the article that it was given."""
    return says(messages[0]["content"].partition(": ")[2])


MOCK_TURNS = (
    fails(429, "rate_limit_exceeded", "Too many requests.", retry_after=0.2),
    calls("Plan", topics="all of them"),
    calls("Plan", topics=list(ARTICLES)),
    says(""),
    *[sum_up] * len(ARTICLES),
    fails(429, "insufficient_quota", "You exceeded your current quota."),
)


def faulty_library() -> FaultyService:
    return FaultyService(
        Reply(503),
        lambda request: Reply(body=ARTICLES.get(request.path.partition("=")[2], "No article.")),
    )


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        Engine(Path(folder, "ledger.db"), on_event=show) as engine,
        faulty_library() as service,
        httpx.Client(base_url=service.url) as library,
        chat_model(*MOCK_TURNS) as chat,
    ):
        builder = research_graph(engine.model(chat), library)
        graph = engine.protect(builder).compile(checkpointer=InMemorySaver())
        output = graph.invoke({"question": QUESTION}, {"configurable": {"thread_id": "tides"}})
        for question in engine.ledger.pending():
            print(f"\n{question.report}")
        print(
            f"\nReport: {output.get('report', 'none, since the thread is paused')}\n\nThe ledger:"
        )
        for incident in reversed(engine.ledger.incidents()):
            print(f"  {incident.step:10}{incident.result:11}{incident.error:.90}")


def show(event: dict[str, Any]) -> None:
    # The engine logs an escalation as a warning already. One write keeps parallel lines apart.
    if event["event"] != "escalate":
        print(f"[{event['step']}] {event['message']}\n", end="")


if __name__ == "__main__":
    main()
