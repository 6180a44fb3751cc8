"""A later attempt must behave like the first. These fail if LangGraph's private keys move."""

import asyncio
import operator
from dataclasses import dataclass, field
from typing import Annotated, Literal, TypedDict

import pytest
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.runnables import RunnableConfig, RunnableLambda
from langgraph.func import entrypoint, task
from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime
from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command, Send, StreamWriter, interrupt
from pydantic import BaseModel, ValidationError

from tests.kit import (
    SECRET,
    SECRET_URL,
    Script,
    Trail,
    adds,
    all_bytes,
    asked,
    busy,
    denied,
    on_thread,
    reply,
    sqlite_saver,
)
from tests.kit import two_steps as graph_of

WORKED = {"trail": ["work"]}


def only(node, schema=Trail):
    return StateGraph(schema).add_node("work", node).add_edge(START, "work")


def trail_after_retry(builder, **options):
    graph = builder.compile(checkpointer=sqlite_saver(), store=InMemoryStore())
    output = graph.invoke({"trail": []}, on_thread(user="u7"), **options)
    return graph.invoke(reply(output, "retry"), on_thread(user="u7"), **options)["trail"]


@pytest.fixture
def work():
    return Script(busy(), denied(), WORKED)


def test_a_join_and_a_router_wait_for_the_recovery(engine, work):
    builder = only(engine.node(work)).add_node("side", adds("side")).add_node("join", adds("join"))
    builder.add_edge(START, "side").add_edge(["work", "side"], "join").add_node("end", adds("end"))
    builder.add_conditional_edges("work", lambda state: ["end"] * ("work" in state["trail"]))
    assert trail_after_retry(builder) == ["side", "work", "end", "join"]


def test_langgraph_still_reads_the_nodes_hints(engine):
    class Narrow(TypedDict):
        query: str

    class Router:
        def __call__(self, state: Narrow) -> Command[Literal["there"]]: ...

    def route(state: "Trail") -> "Command[Literal['there']]": ...

    for fn in (route, Router(), Router().__call__):
        bare, guarded = (only(node).nodes["work"] for node in (fn, engine.node(fn)))
        assert (guarded.input_schema, guarded.ends) == (bare.input_schema, ("there",))


def test_skip_says_when_a_branch_ends(engine):
    def route(state) -> Command[Literal["there"]]:
        raise denied()

    def skip(**options):
        builder = only(engine.node(route, **options)).add_node("there", adds("there"))
        graph = builder.compile(checkpointer=sqlite_saver())
        output = graph.invoke({"trail": []}, on_thread())
        label = asked(output)["options"][2]["label"]
        return "branch ends" in label, graph.invoke(reply(output, "C"), on_thread())["trail"]

    assert skip() == (True, [])
    assert skip(on_skip=Command(goto="there")) == (False, ["there"])


def test_injected_arguments_reach_later_attempts_and_alternatives(engine, work):
    def node(state, config: RunnableConfig, runtime: Runtime, store: BaseStore):
        work()
        store.put(("users",), "seen", {})
        node_name = config["metadata"]["langgraph_node"]
        return {"trail": [config["configurable"]["user"], runtime.context["plan"], node_name]}

    expected = ["u7", "gold", "work"]
    assert trail_after_retry(only(engine.node(node)), context={"plan": "gold"}) == expected
    spare = engine.node(Script(denied(), KeyError("a")), alternatives=[node])
    assert trail_after_retry(only(spare), context={"plan": "gold"}) == expected


class Model(BaseModel):
    trail: Annotated[list, operator.add] = []
    count: int = 0


@dataclass
class Record:
    trail: Annotated[list, operator.add] = field(default_factory=list)
    count: int = 0


@pytest.mark.parametrize("schema", [Model, Record])
def test_changed_input_keeps_the_states_class(engine, schema):
    node = engine.node(lambda state: {"trail": [type(state).__name__, 6 // state.count]})
    graph = only(node, schema).compile(checkpointer=sqlite_saver())
    output = graph.invoke({"trail": []}, on_thread())
    output = graph.invoke(reply(output, {"choice": "A", "value": {"count": 2}}), on_thread())
    assert output["trail"] == [schema.__name__, 3]


@pytest.mark.parametrize(("idempotent", "runs"), [(None, 1), (True, 3)])
def test_a_guarded_subgraph_is_resumed_unless_idempotent_and_is_still_drawn(
    engine, work, idempotent, runs
):
    first = Script({"trail": ["first"]})
    inner = StateGraph(Trail).add_sequence([("first", first), ("second", work)])
    builder = only(engine.node(inner.add_edge(START, "first").compile(), idempotent=idempotent))
    assert (trail_after_retry(builder), first.calls) == (["first", "work"], runs)
    assert "work:second" in builder.compile().get_graph(xray=True).nodes


def test_a_guard_inside_a_guarded_subgraph_asks_once(engine, work):
    assert trail_after_retry(only(engine.node(only(engine.node(work)).compile()))) == ["work"]
    assert len(engine.ledger.incidents()) == 1


def test_subgraphs_of_the_first_attempt_do_not_hide_the_recovery(engine, work):
    helper = only(adds("helper")).compile()

    def node(state):
        helper.invoke(state), helper.invoke(state)
        return work()

    assert (trail_after_retry(only(engine.node(node))), work.calls) == (["work"], 3)


@pytest.mark.parametrize("direct", [True, False])
def test_a_later_attempt_can_hand_off_to_the_parent(engine, work, direct):
    def hand_off(state):
        return Command(graph=Command.PARENT, goto="there", update=work())

    inner = only(engine.node(hand_off) if direct else hand_off).compile()
    builder = only(inner if direct else engine.node(inner)).add_node("there", adds("there"))
    assert trail_after_retry(builder) == ["work", "there"]


def test_a_runnable_is_guarded_under_both_invoke_and_ainvoke(engine):
    work = Script(busy(), WORKED, busy(), WORKED)
    graph = only(engine.node(RunnableLambda(work))).compile()
    assert graph.invoke({"trail": []}) == asyncio.run(graph.ainvoke({"trail": []})) == WORKED


def test_a_later_attempt_asks_its_own_interrupts_anew(engine):
    fail_once = Script(busy(), None)

    def node(state):
        answers = [interrupt("size?"), interrupt("colour?")]
        fail_once()
        return {"trail": answers}

    graph = only(engine.node(node)).compile(checkpointer=sqlite_saver())
    output = graph.invoke({"trail": []}, on_thread())
    for question, answer in zip(["size?", "colour?"] * 2, "1234", strict=True):
        assert asked(output) == question
        output = graph.invoke(reply(output, answer), on_thread())
    assert (output["trail"], len(engine.ledger.incidents()[0].attempts)) == (["3", "4"], 1)


def test_an_invalid_resume_value_is_no_error_of_the_step(engine):
    node = engine.node(lambda state: {"trail": [interrupt("how many?", response_schema=int)]})
    graph = only(node).compile(checkpointer=sqlite_saver())
    output = graph.invoke({"trail": []}, on_thread())
    with pytest.raises(ValidationError):
        graph.invoke(reply(output, "many"), on_thread())
    assert graph.invoke(reply(output, 3), on_thread())["trail"] == [3]
    assert engine.ledger.incidents() == []


def test_tasks_of_a_later_attempt_run_anew(engine):
    fetch = task(Script("stale", "fresh"), name="fetch")

    def node(state):
        if (page := fetch().result()) == "stale":
            raise busy()
        return {"trail": [page]}

    graph = only(engine.node(node)).compile(checkpointer=sqlite_saver())
    assert graph.invoke({"trail": []}, on_thread())["trail"] == ["fresh"]


@pytest.mark.parametrize("subgraphs", [False, True])
def test_the_stream_shows_events_and_tokens_and_no_inner_workings(make_engine, subgraphs):
    engine = make_engine(stream_events=True)
    blips = Script(busy(), busy(), None)

    def node(state, writer: StreamWriter):
        blips()
        writer("half way")
        GenericFakeChatModel(messages=iter(["hello there"])).invoke("hi")
        return WORKED

    modes = ["custom", "messages", "updates"]
    parts = list(
        graph_of(engine.node(node)).stream(
            {"trail": []}, on_thread(), stream_mode=modes, subgraphs=subgraphs, version="v2"
        )
    )
    data = {mode: [part["data"] for part in parts if part["type"] == mode] for mode in modes}
    assert {part["ns"] for part in parts} == {()}
    assert [event if isinstance(event, str) else event["message"] for event in data["custom"]] == [
        *("the service is busy", "retry 1 of 3 now", "retry 2 of 3 in 2 s"),
        *("half way", "recovered"),
    ]
    assert "".join(chunk.text for chunk, _ in data["messages"]) == "hello there"
    assert [name for update in data["updates"] for name in update] == ["work", "after"]


def test_the_users_recursion_limit_does_not_cut_a_recovery_short(engine):
    graph = only(engine.node(Script(busy(), busy(), busy(), WORKED))).compile()
    assert graph.invoke({"trail": []}, {"recursion_limit": 2}) == WORKED


def test_a_wide_fan_out_recovers_under_a_concurrency_limit(engine):
    failed = set()

    def node(item):
        if item["n"] not in failed:
            failed.add(item["n"])
            raise busy()
        return {"trail": [item["n"]]}

    builder = StateGraph(Trail).add_node("work", engine.node(node))
    builder.add_conditional_edges(START, lambda _: [Send("work", {"n": n}) for n in range(20)])
    graph = builder.compile(checkpointer=sqlite_saver())
    output = graph.invoke({"trail": []}, on_thread() | {"max_concurrency": 1})
    assert output["trail"] == list(range(20))


def test_a_guarded_node_can_be_called_by_hand(engine):
    inner = engine.node(Script(busy(), WORKED, busy(), WORKED))
    assert inner({"trail": []}) == WORKED
    assert graph_of(engine.node(inner)).invoke({"trail": []}, on_thread())["trail"][0] == "work"


def test_a_subgraph_that_the_function_calls_is_still_found(engine):
    inner = only(adds("inner")).compile()

    def node(state):
        return inner.invoke(state)

    assert [name for name, _ in only(engine.node(node)).compile().get_subgraphs()] == ["work"]


def test_a_task_keeps_all_its_arguments_and_takes_any_result(engine):
    work = Script(busy(), None, denied())

    @task
    @engine.node
    def price(order, *, cents=0):
        work()
        return order, cents

    @entrypoint(sqlite_saver())
    def flow(_):
        return [price({"id": 1}, cents=500).result(), price({"id": 2}).result()]

    output = flow.invoke(0, on_thread())
    first, second = flow.invoke(reply(output, {"choice": "B", "value": 7}), on_thread())
    assert (list(first), second) == ([{"id": 1}, 500], 7)


def test_two_guarded_calls_in_one_task_have_their_own_questions(engine):
    first, second = (engine.node(RunnableLambda(Script(denied()))) for _ in range(2))
    graph = graph_of(first | second)
    output = graph.invoke({"trail": []}, on_thread())
    for word in ("first", "second"):
        answer = {"choice": "B", "value": {"trail": [word]}}
        output = graph.invoke(reply(output, answer), on_thread())
    assert output["trail"] == ["second", "after"]


def test_a_guarded_subgraph_checkpoints_no_raw_error(engine, tmp_path):
    inner = only(Script(ConnectionError(f"lost {SECRET_URL}"), WORKED)).compile()
    graph = graph_of(engine.node(inner), sqlite_saver(tmp_path / "graph.db"))
    assert graph.invoke({"trail": []}, on_thread())["trail"] == ["work", "after"]
    assert SECRET.encode() not in all_bytes(tmp_path)


@pytest.mark.parametrize("schema", [Model, Record])
def test_changed_input_with_an_unknown_key_is_refused(engine, schema):
    graph = only(engine.node(Script(denied())), schema).compile(checkpointer=sqlite_saver())
    output = graph.invoke({"trail": []}, on_thread())
    output = graph.invoke(reply(output, {"choice": "A", "value": {"cuont": 2}}), on_thread())
    assert "cuont" in asked(output)["refused"]
