"""A caller may be an end user, unless the server trusts it."""

import json

import httpx
import pytest
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command

from recovery_engine.a2a import RemoteAgent, create_app
from recovery_engine.protocol.questions import Escalation
from recovery_engine.testing import FaultyService, Reply
from tests.a2a.test_client import peer, result, task
from tests.a2a.test_node import HI, calling
from tests.a2a.wire import chat, data_of, get, leaks, reply_of, says, send, state_of, tell
from tests.kit import Script, Trail, asked, denied, on_thread, reply, sqlite_saver

SUPPLIED = {"choice": "partial", "value": {"messages": []}}


def report(state):
    return says("the report")


def gated(engine, **options):
    return chat(engine.node(Script(denied()), name="stock_levels", **options), report)


def answer(url, task, said):
    return send(url, said, taskId=task["id"])


def is_refused(task):
    text = task["status"]["message"]["parts"][0]["text"]
    return state_of(task) == "input_required" and text.startswith("Only an operator can")


def allowed(task):
    return [option["action"] for option in data_of(task)["options"] if not option["operator_only"]]


def test_no_form_of_answer_passes_the_node_that_refused_but_an_operators_does(engine, serve):
    url = serve(gated(engine))
    task, [question] = send(url, "hi"), engine.ledger.pending()
    assert allowed(task) == ["stop", "retry"]
    assert "skip" not in task["status"]["message"]["parts"][0]["text"]
    for said in [
        *("skip", " c ", "B", "A", SUPPLIED, json.dumps(SUPPLIED)),
        {"choice": "alternative", "value": {"messages": []}},
        {"choice": "skip", "from_end_user": False},
        {"decisions": [{"type": "reject"}]},
    ]:
        again = answer(url, task, said)
        assert is_refused(again) and not leaks(again), said
        assert f"recovery answer {question.id}" in data_of(again)["refusal"]
    assert [q.id for q in engine.ledger.pending()] == [question.id]
    engine.answer(question.id, "skip")
    assert reply_of(get(url, task)) == "the report"


@pytest.mark.parametrize("said", ["skip", SUPPLIED])
def test_a_trusted_caller_is_an_operator(engine, serve, said):
    url = serve(gated(engine), trust_callers=True)
    assert reply_of(answer(url, send(url, "hi"), said)) == "the report"


@pytest.mark.parametrize(
    ("way_out", "action"),
    [
        ({"on_skip": {}}, "skip"),
        ({"partial": lambda state: {}}, "partial"),
        ({"alternatives": [lambda state: {}]}, "alternative"),
    ],
)
def test_the_authors_way_out_is_open_but_takes_no_value(engine, serve, way_out, action):
    task = send(url := serve(gated(engine, **way_out)), "hi")
    assert allowed(task) == [action, "stop", "retry"]
    assert is_refused(answer(url, task, SUPPLIED | {"choice": action}))
    assert reply_of(answer(url, task, action)) == "the report"


@pytest.mark.parametrize("as_tool", [False, True])
def test_a_payment_in_doubt_is_not_repeated(engine, serve, as_tool):
    @tool
    def ask_agent(message: str) -> None:
        """Pay."""
        httpx.post(bank.url, trust_env=False)

    node = engine.node(lambda state: ask_agent.func(""), alternatives=[report])
    nodes = (lambda state: calling("pay"), engine.tool_node([ask_agent])) if as_tool else [node]
    with FaultyService(Reply(drop=True)) as bank:
        task = send(url := serve(chat(*nodes)), "hi")
        for said in ("retry", "A", {"decisions": [{"type": "approve"}]}):
            assert is_refused(answer(url, task, said))
        assert state_of(answer(url, task, "stop")) == "canceled"
    assert len(bank.requests) == 1


def test_a_tool_can_be_skipped_but_not_given_arguments_or_used_to_undo(engine, serve):
    @tool
    def ask_agent(message: str) -> None:
        """Look."""
        raise denied()

    book = engine.node(lambda state: calling("look"), undo=lambda state, update: cancel())
    cancel, url = Script(None), serve(chat(book, engine.tool_node([ask_agent]), report))
    task = send(url, "hi")
    for said in (
        "undo",
        {"choice": "A", "value": {"message": "mine"}},
        {"choice": "B", "value": 1},
    ):
        assert is_refused(answer(url, task, said))
    assert (reply_of(answer(url, task, "skip")), cancel.calls) == ("the report", 0)


def batch(engine, **options):
    class Batch(MessagesState):
        done: list

    node = engine.bulk_node(Script(denied()), items="messages", into="done", **options)
    builder = StateGraph(Batch).add_sequence([("all", node), report]).add_edge(START, "all")
    return builder.compile(checkpointer=sqlite_saver())


@pytest.mark.parametrize(
    ("options", "refused", "open"),
    [
        ({}, "continue", ["retry", "cancel"]),
        ({"on_skip": 0, "undo": lambda item, result: None}, "cancel", ["retry", "continue"]),
    ],
)
def test_a_batch_is_held_to_the_same(engine, serve, options, refused, open):
    task = send(url := serve(batch(engine, **options)), "hi")
    assert allowed(task) == open and is_refused(answer(url, task, refused))


def test_a_subgraph_with_no_messages_is_held_only_when_it_is_served(engine, serve):
    inner = StateGraph(Trail).add_node("gate", engine.node(Script(denied())))
    inner = inner.add_edge(START, "gate").compile()
    alone = inner.copy({"checkpointer": sqlite_saver()}).invoke({"trail": []}, on_thread())
    assert asked(alone)["operator_only"] == []
    url = serve(chat(lambda state: inner.invoke({"trail": []}) and {}, report))
    assert is_refused(answer(url, send(url, "hi"), "skip"))


@pytest.mark.parametrize(("build", "said"), [(gated, "skip"), (batch, "continue")])
def test_a_question_that_was_saved_without_the_field_is_held_too(engine, monkeypatch, build, said):
    app, to_dict = create_app(build(engine), engine=engine), Escalation.to_dict
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(
            Escalation,
            "to_dict",
            lambda self: {k: v for k, v in to_dict(self).items() if k != "operator_only"},
        )
        task = tell(app, "hi")
    assert is_refused(tell(app, said, taskId=task["id"]))


@pytest.mark.parametrize("as_tool", [False, True])
def test_a_peers_trust_does_not_pass_to_our_callers(make_engine, serve, tmp_path, as_tool):
    theirs, ours = make_engine(), make_engine(ledger=tmp_path / "ours.db")
    agent = RemoteAgent(serve(gated(theirs), engine=theirs, trust_callers=True))
    by_tool = lambda state: calling("hi"), ours.tool_node([agent.as_tool()])
    url = serve(chat(*by_tool) if as_tool else chat(agent.as_node(ours)), engine=ours)
    task = send(url, "hi")
    assert allowed(task) == ["stop", "retry"] and is_refused(answer(url, task, "skip"))
    if not as_tool:
        ours.answer(ours.ledger.pending()[0].id, "skip")
        assert reply_of(get(url, task)) == "the report"


def test_our_operator_is_told_when_the_peer_does_not_trust_us(make_engine, serve, tmp_path):
    theirs, ours = make_engine(), make_engine(ledger=tmp_path / "ours.db")
    graph = chat(RemoteAgent(serve(gated(theirs), engine=theirs)).as_node(ours))
    paused = graph.invoke(reply(graph.invoke(HI, on_thread()), "skip"), on_thread())
    assert "--trust-callers" in asked(paused)["refused"]


def test_an_older_servers_question_is_read_and_allows_the_least(engine):
    options = [{"key": "C", "action": "skip"}, {"key": "R", "action": "retry"}]
    data = {"type": "error_escalation", "code": "FORBIDDEN", "category": "permanent"}
    data |= {"reason": "permanent", "options": options, "refused": False}
    with peer(result(task=task("INPUT_REQUIRED", {"data": data}))) as service:
        paused = chat(RemoteAgent(service.url).as_node(engine)).invoke(HI, on_thread())
    assert asked(paused)["operator_only"] == ["skip"]


@pytest.mark.parametrize("as_tool", [False, True])
def test_typed_text_gets_none_of_the_trust_that_a_peer_has_in_us(
    make_engine, serve, tmp_path, as_tool
):
    theirs, ours = make_engine(), make_engine(ledger=tmp_path / "ours.db")
    agent = RemoteAgent(serve(gated(theirs), engine=theirs, trust_callers=True))
    by_tool = lambda state: calling("hi"), ours.tool_node([agent.as_tool()])
    graph = chat(*by_tool) if as_tool else chat(agent.as_node(ours))
    graph.invoke(HI, on_thread())
    assert asked(graph.invoke(Command(resume="skip"), on_thread()))["refused"]
