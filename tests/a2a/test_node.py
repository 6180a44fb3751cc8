"""Another agent as a node and as a tool."""

import asyncio
import json

import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, interrupt

from recovery_engine import Escalated, Failure, Policy, Stopped
from recovery_engine.a2a import RemoteAgent
from recovery_engine.testing import Reply
from tests.a2a.stock import StockAgent
from tests.a2a.test_client import PROMISE, card, peer, result, task
from tests.a2a.wire import chat, crash, data_of, echo, get, leaks, reply_of, says, send, state_of
from tests.kit import SECRET, Script, all_bytes, asked, denied, on_thread, reply, sqlite_saver

HI = {"messages": [("user", "hi")]}
DONE = result(task=task("COMPLETED", {"text": "done"}))
DOWN = result(task=task("FAILED", {"data": {"code": "SERVICE_UNAVAILABLE"}}))


def promising(*turns):
    return peer(*turns, card=card(capabilities=PROMISE))


@pytest.fixture(params=["invoke", "ainvoke"])
def run(request):
    def run(graph, input, config=None):
        if request.param == "invoke":
            return graph.invoke(input, config or on_thread())
        return asyncio.run(graph.ainvoke(input, config or on_thread()))

    return run


def texts(output):
    return [message.text for message in output["messages"]]


def sent(service):
    return [json.loads(r.body)["params"]["message"] for r in service.requests if r.body]


def ids(service):
    """The messageIds that were sent, numbered in the order in which they first appear."""
    seen = [message["messageId"] for message in sent(service)]
    return [list(dict.fromkeys(seen)).index(id) for id in seen]


@pytest.mark.parametrize("checkpointer", [None, False])
def test_no_reply_is_resent_and_a_failed_task_is_started_anew(engine, clock, run, checkpointer):
    with promising(Reply(drop=True), Reply(504), DOWN, DOWN, Reply(drop=True), DONE) as service:
        graph = chat(RemoteAgent(service.url).as_node(engine), checkpointer=checkpointer)
        output = run(graph, HI, on_thread(correlation_id="order-17"))
    assert texts(output) == ["hi", "done"]
    assert (ids(service), clock.sleeps) == ([0, 0, 0, 1, 2, 2], [1, 2, 4, 8, 16])
    assert {request.headers["x-correlation-id"] for request in service.requests} == {"order-17"}
    assert [(i.step, i.result) for i in engine.ledger.incidents()] == [("step0", "recovered")]


def test_a_guarded_send_is_resent_under_its_message_id_too(engine):
    with promising(Reply(drop=True), DOWN, Reply(drop=True), DONE) as service:
        send = engine.step(RemoteAgent(service.url).send)
        assert [asyncio.run(send("hi")) for _ in range(2)] == ["done", "done"]
    assert ids(service) == [0, 0, 1, 1, 2]


@pytest.mark.parametrize(("last", "expected"), [(DOWN, [0, 1, 2]), (Reply(drop=True), [0, 1, 1])])
def test_the_message_id_is_remembered_through_a_pause_and_a_restart(make_engine, last, expected):
    saver, once = sqlite_saver(), Policy.a2a(max_retries=1)
    with promising(DOWN, last, DONE) as service:
        before, after = (
            chat(RemoteAgent(service.url).as_node(make_engine(), policy=once), checkpointer=saver)
            for _ in range(2)
        )
        paused = before.invoke(HI, on_thread())
        assert texts(paused) == ["hi"]
        assert texts(after.invoke(reply(paused, "retry"), on_thread())) == ["hi", "done"]
    assert ids(service) == expected
    assert {
        s.config["configurable"]["checkpoint_ns"] for s in after.get_state_history(on_thread())
    } == {""}


def test_a_task_that_may_have_acted_is_not_retried(engine):
    acted = {"code": "TIMEOUT", "details": {"may_have_acted": True}}
    with peer(result(task=task("FAILED", {"data": acted}))) as service:
        paused = chat(RemoteAgent(service.url).as_node(engine)).invoke(HI, on_thread())
    assert (asked(paused)["reason"], len(sent(service))) == ("outcome_unknown", 1)


def test_nodes_share_a_peers_circuit_and_peers_do_not(engine):
    policy = Policy.a2a(max_retries=0, circuit_threshold=1)

    def graph_for(service):
        return chat(RemoteAgent(service.url).as_node(engine, policy=policy), checkpointer=False)

    with peer(DOWN) as down, peer(DONE) as up:
        for _ in range(2):
            with pytest.raises(Escalated) as raised:
                graph_for(down).invoke(HI)
        assert texts(graph_for(up).invoke(HI)) == ["hi", "done"]
    assert (raised.value.escalation.reason, len(sent(down))) == ("circuit_open", 1)


@pytest.mark.parametrize(
    ("version", "run"), [("1.0", "invoke"), ("0.3", "ainvoke")], indirect=["run"]
)
def test_questions_come_here_and_answers_go_back_to_the_same_task(engine, host, run, version):
    stock = StockAgent(version)
    graph = chat(RemoteAgent(host(stock.app)).as_node(engine))
    first = run(graph, {"messages": [("user", "ask colour?")]})
    second = run(graph, Command(resume="ask size?"))
    assert (asked(first), asked(second), asked(run(graph, None))) == ("colour?", "size?", "size?")
    assert texts(run(graph, reply(second, "large"))) == ["ask colour?", "got large"]
    assert [text for _, text in stock.heard] == ["ask colour?", "ask size?", "large"]
    assert len({task_id for task_id, _ in stock.heard}) == 1


def test_a_question_in_a_retry_and_a_lost_answer_stay_with_their_task(engine, run):
    question = result(task=task("INPUT_REQUIRED", {"text": "which?"}))
    ended = Reply(body={"error": {"code": -32004, "message": "Task is in a terminal state"}})
    fetched = result(**task("COMPLETED", {"text": "done"}))
    with promising(DOWN, question, Reply(drop=True), ended, fetched) as service:
        graph = chat(RemoteAgent(service.url).as_node(engine))
        assert texts(run(graph, reply(run(graph, HI), "blue"))) == ["hi", "done"]
    *_, answer, again, _ = (json.loads(r.body)["params"] for r in service.requests if r.body)
    assert answer == again and answer["message"]["taskId"] == "t"


def test_a_peers_escalation_is_pending_here_and_answered_like_any(make_engine, serve, tmp_path):
    theirs, ours = make_engine(), make_engine(ledger=tmp_path / "ours.db")
    work = Script(denied(), denied(), says("done"))
    graph = chat(RemoteAgent(serve(chat(theirs.node(work)), engine=theirs)).as_node(ours))
    paused = graph.invoke(HI, on_thread())
    assert asked(graph.invoke(reply(paused, "perhaps"), on_thread()))["refused"]
    for outcome in ("paused", "finished"):
        [question] = ours.ledger.pending()
        assert (question.step, question.category) == ("step0", "permanent")
        ours.answer(question.id, "retry")
        [resumed] = ours.resume(graph)
        assert resumed.outcome == outcome
    assert (texts(resumed.output), work.calls) == (["hi", "done"], 3)
    assert ours.ledger.pending() == theirs.ledger.pending() == []
    assert [i.result for i in ours.ledger.incidents()] == ["recovered", "superseded"]


def test_a_value_that_the_peer_refuses_brings_the_question_back(make_engine, serve, tmp_path):
    theirs, ours = make_engine(), make_engine(ledger=tmp_path / "ours.db")
    url = serve(chat(theirs.node(Script(denied()))), engine=theirs, trust_callers=True)
    graph = chat(RemoteAgent(url).as_node(ours))
    ours.answer(asked(graph.invoke(HI, on_thread()))["id"], "partial", {"no_such_key": 1})
    ours.resume(graph)
    assert [q.refused for q in ours.ledger.pending()] == ["That answer cannot be carried out."]


@pytest.mark.slow
def test_a_question_is_kept_in_a_postgresql_checkpointer(engine, host, postgres_url):
    stock, outputs = StockAgent("1.0"), []
    url = host(stock.app)
    for input in ({"messages": [("user", "ask colour?")]}, Command(resume="blue")):
        with PostgresSaver.from_conn_string(postgres_url) as saver:
            saver.setup()
            graph = chat(RemoteAgent(url).as_node(engine), checkpointer=saver)
            outputs.append(graph.invoke(input, on_thread()))
    assert (texts(outputs[1])[-1], len(stock.heard)) == ("got blue", 2)


def test_stop_ends_both_tasks(engine, serve, run):
    after = Script({})
    graph = chat(RemoteAgent(serve(chat(engine.node(Script(denied()))))).as_node(engine), after)
    with pytest.raises(Stopped):
        run(graph, reply(run(graph, HI), "stop"))
    assert ([i.result for i in engine.ledger.incidents()], after.calls) == (["stopped"] * 2, 0)


def test_where_nothing_can_pause_the_engine_asks_or_escalates(engine, make_engine, serve):
    agent = RemoteAgent(serve(chat(engine.node(Script(denied(), denied(), says("done"))))))
    with pytest.raises(Escalated, match="asked a question"):
        chat(agent.as_node(engine), checkpointer=False).invoke(HI)
    asking = agent.as_node(make_engine(ask=lambda question: "retry"))
    assert texts(chat(asking, checkpointer=False).invoke(HI)) == ["hi", "done"]


def calling(*messages):
    calls = [
        {"name": "ask_agent", "args": {"message": text}, "id": f"call{n}"}
        for n, text in enumerate(messages)
    ]
    return {"messages": [AIMessage("", tool_calls=calls)]}


def test_a_tool_raises_without_the_peers_words(host):
    tool = RemoteAgent(host(StockAgent("1.0").app)).as_tool()
    assert tool.invoke({"message": "it"}) == asyncio.run(tool.ainvoke("it")) == "got it"
    with pytest.raises(Failure) as raised:
        tool.invoke({"message": "fail 503 from stock_levels"})
    assert raised.value.category == "transient" and not leaks(raised.value)


def test_a_tool_takes_no_engine(engine):
    with pytest.raises(TypeError, match=r"engine\.tool_node"):
        RemoteAgent("http://127.0.0.1").as_tool(engine)


def test_a_tool_passes_a_question_on_in_a_plain_tool_node(serve, run):
    url = serve(chat(lambda state: says(f"got {interrupt('which?')}")))
    graph = chat(ToolNode([RemoteAgent(url).as_tool()]))
    paused = run(graph, calling("hi"))
    assert (asked(paused), texts(run(graph, reply(paused, "blue")))[-1]) == ("which?", "got blue")


def test_guarded_tool_calls_retry_and_ask_each_for_itself(engine, host, run):
    stock = StockAgent("1.0")
    graph = chat(engine.tool_node([RemoteAgent(host(stock.app)).as_tool()]))
    paused = run(graph, calling("ask colour?", "ask size?"))
    answers = {"colour?": "red", "size?": "large"}
    resume = Command(resume={pause.id: answers[pause.value] for pause in paused["__interrupt__"]})
    assert texts(run(graph, resume))[1:] == ["got red", "got large"]
    assert len(stock.heard) == 4


@pytest.mark.parametrize("first_is_guarded", [False, True])
def test_in_a_chain_of_three_the_first_agents_secret_reaches_nobody(
    make_engine, serve, tmp_path, first_is_guarded
):
    engines = [make_engine(ledger=tmp_path / name / "ledger.db") for name in "abc"]
    savers = {name: sqlite_saver(tmp_path / f"{name}.db") for name in "bc"}
    work = Script(crash())
    way_out = {"on_skip": {}}
    first = serve(
        chat(engines[0].node(work, **way_out) if first_is_guarded else work), engine=engines[0]
    )
    url, heard = first, Script(says("all done"))
    for name, engine, then in zip("bc", engines[1:], (echo, heard), strict=True):
        graph = chat(RemoteAgent(url).as_node(engine, **way_out), then, checkpointer=savers[name])
        url = serve(graph, engine=engine)
    paused = send(url, "hi")
    assert state_of(paused) == "input_required"
    assert all(
        e.ledger.incidents(correlation_id=data_of(paused)["correlation_id"]) for e in engines
    )
    done = send(url, "skip", taskId=paused["id"])
    assert (reply_of(done), texts(heard.inputs[0])) == ("all done", ["hi", "echo hi"])
    assert not leaks([paused, get(url, done)]) and first not in str([paused, done])
    downstream = all_bytes(tmp_path / "b") + all_bytes(tmp_path / "c")
    downstream += b"".join(path.read_bytes() for path in tmp_path.glob("[bc].db*"))
    assert b"stock_levels" not in downstream and SECRET.encode() not in all_bytes(tmp_path)
