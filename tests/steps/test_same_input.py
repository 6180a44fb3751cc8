"""A retry starts from what the first attempt was given, or is not made."""

import asyncio
import io
import itertools
import operator
import sqlite3
import tempfile
import time
from collections import deque
from dataclasses import dataclass
from typing import Annotated, Any, TypedDict

import pytest
import requests
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from pydantic import BaseModel

from recovery_engine import Escalated, Failure
from recovery_engine.core.inputs import LARGEST
from recovery_engine.testing import FaultyService
from tests.agents.kit import Agent, calling, model, replies
from tests.effects.kit import OK
from tests.kit import Script, Trail, asked, busy, denied, on_thread, reply


def then_busy(work, times=2):
    """Make a function that does `work` on its argument, and fails the first times."""
    fault = Script(*[busy()] * times, None)
    return lambda given: (work(given), fault())[0]


@pytest.mark.parametrize(
    ("make", "work"),
    [
        (lambda: ["a", "b", "c"], lambda jobs: jobs.pop(0)),
        (lambda: deque("abc"), deque.popleft),
        (lambda: {1, 2, 3}, lambda seen: seen.remove(2)),
        (lambda: {"a": 1, "b": 2}, dict.popitem),
        (lambda: {"order": {"items": [1, 2]}}, lambda given: given["order"]["items"].pop()),
        (lambda: ([1],), lambda given: given[0].append(2)),
    ],
)
def test_a_container_ends_as_after_one_call(engine, make, work):
    plain, guarded = make(), make()
    assert engine.step(then_busy(work))(guarded) == work(plain)
    assert guarded == plain


def test_an_alternative_gets_it_whole_and_a_final_failure_leaves_it_changed(engine):
    def take(jobs):
        jobs.pop()
        raise Failure("wrong way", category="logic")

    assert engine.step(take, alternatives=[list])([1, 2]) == [1, 2]
    with pytest.raises(Escalated):
        engine.step(take)(jobs := [1, 2])
    assert jobs == [1]


def test_what_a_fix_changes_is_kept(engine):
    def call(headers):
        headers["tries"] = 1
        if headers["token"] == "old":
            raise Failure("expired", category="configuration")
        return headers["token"]

    headers = {"token": "old"}
    assert engine.step(call, fix=lambda _: headers.update(token="new"))(headers) == "new"


def test_calls_that_share_a_list_lose_none_of_its_items(engine):
    async def collect(name, found):
        if name == "slow" and not failed:
            await asyncio.sleep(0.01)
            failed.append(name)
            raise busy()
        found.append(name)

    async def main():
        await asyncio.gather(*(engine.step(collect)(name, found) for name in ("slow", "a", "b")))

    found, failed = [], []
    asyncio.run(main())
    assert found == ["a", "b", "slow"]


def test_a_job_that_is_taken_from_a_shared_queue_is_asked_about(engine):
    async def work(queue):
        job = queue.pop()
        await asyncio.sleep(0)
        if job == 1:
            raise busy()
        return job

    async def main(queue):
        return await asyncio.gather(*map(engine.step(work), [queue] * 2), return_exceptions=True)

    done, failed = asyncio.run(main([0, 1, 2]))
    assert (done, failed.escalation.effects) == (2, ("items taken from a list that calls share",))


def test_a_list_that_is_too_large_to_keep_is_retried_only_if_it_is_as_long(engine):
    assert engine.step(then_busy(len))([0] * (LARGEST + 1)) == LARGEST + 1
    with pytest.raises(Escalated, match="too large"):
        engine.step(then_busy(list.pop))([0] * (LARGEST + 1))


@pytest.mark.parametrize(
    "make",
    [
        io.BytesIO,
        tempfile.TemporaryFile,
        tempfile.NamedTemporaryFile,
        tempfile.SpooledTemporaryFile,
    ],
)
def test_a_seekable_file_is_rewound(engine, make):
    with make() as file:
        file.write(b"head the report"), file.seek(5)
        assert engine.step(then_busy(lambda given: given.read()))(file) == b"the report"


def numbers():
    yield from range(5)


ITERATORS = [
    lambda: iter(range(5)),
    numbers,
    lambda: map(int, numbers()),
    lambda: zip([1], [2], strict=True),
]


@pytest.mark.parametrize("make", ITERATORS)
@pytest.mark.parametrize("idempotent", [None, True])
def test_an_iterator_bars_the_retry_only_once_it_was_read(engine, make, idempotent):
    fault = Script(busy(), None)
    unread = engine.step(lambda given: (fault(), list(given))[1], idempotent=idempotent)
    assert unread(make()) == list(make())
    with pytest.raises(Escalated, match="its input"):
        engine.step(then_busy(next), idempotent=idempotent)(make())


def test_a_file_that_was_closed_or_appended_to_bars_the_retry(engine, tmp_path):
    with pytest.raises(Escalated, match="its input"):
        engine.step(then_busy(io.BytesIO.close))(io.BytesIO(b"x"))
    with (tmp_path / "out").open("a") as file, pytest.raises(Escalated, match="its input"):
        engine.step(then_busy(lambda given: given.write("x")))(file)


def test_a_cursor_and_a_counter_are_no_input(engine):
    cursor = sqlite3.connect(":memory:").cursor()
    assert engine.step(then_busy(lambda c: c.execute("select 1").fetchone()))(cursor) == (1,)
    assert engine.step(then_busy(next))(itertools.count()) == 2


class Jobs(TypedDict):
    todo: list
    done: Annotated[list, operator.add]


@dataclass
class JobsAsClass:
    todo: list
    done: Annotated[list, operator.add]


class JobsAsModel(BaseModel):
    todo: list
    done: Annotated[list, operator.add]


@pytest.mark.parametrize("schema", [Jobs, JobsAsClass, JobsAsModel])
@pytest.mark.parametrize("options", [{}, {"timeout": 30}])
def test_a_node_loses_no_job(engine, schema, options):
    def take(state):
        todo = state["todo"] if schema is Jobs else state.todo
        return {"done": [todo.pop(0)], "todo": todo}

    builder = StateGraph(schema).add_node("work", then_busy(take)).add_edge(START, "work")
    graph = engine.protect(builder, **options).compile()
    assert graph.invoke({"todo": ["a", "b"], "done": []}) == {"todo": ["b"], "done": ["a"]}


@pytest.mark.parametrize("durability", ["sync", "async", "exit"])
def test_a_node_loses_no_job_across_a_pause(engine, durability):
    def take(state):
        job = state["todo"].pop(0)
        time.sleep(0.02)
        fault()
        return {"done": [job], "todo": state["todo"]}

    class SlowSaver(InMemorySaver):
        def put(self, *args):
            time.sleep(0.002)
            return super().put(*args)

    fault = Script(denied(), denied(), None)
    builder = StateGraph(Jobs).add_node("work", take).add_edge(START, "work")
    graph = engine.protect(builder).compile(SlowSaver())
    output = graph.invoke({"todo": ["a", "b"]}, on_thread(), durability=durability)
    for _ in range(2):
        assert not asked(output)["may_have_acted"]
        output = graph.invoke(reply(output, "retry"), on_thread(), durability=durability)
    assert output == {"todo": ["b"], "done": ["a"]}


def test_a_tool_gets_its_arguments_whole(engine):
    @tool
    def ship(order: dict) -> str:
        """Ship the last item."""
        return take(order)

    take = then_busy(lambda order: order["items"].pop())
    output = Agent(engine).build(model(calling("ship", order={"items": ["a", "b"]})), ship).say()
    assert replies(output)[0].text == "b"


def test_a_batchs_item_is_whole_in_its_next_round(engine):
    fault = Script(denied(), None)
    result = engine.map(lambda item: (item.pop(), fault())[0], [["a", "b"]])
    assert result.retry_failed().succeeded == ["b"]


def side_by_side(engine, **nodes):
    """Run nodes that all hold the state's lists before any of them goes on."""

    def waiting(node):
        async def run(state):
            await asyncio.sleep(0.01)
            return node(state)

        return run

    builder = StateGraph(Jobs)
    for name, node in nodes.items():
        builder.add_node(name, waiting(node)).add_edge(START, name)
    return asyncio.run(engine.protect(builder).compile().ainvoke({"todo": ["a", "b"], "done": []}))


def test_a_sibling_that_holds_the_same_list_does_not_spoil_the_retry(engine):
    take = then_busy(lambda state: {"done": [state["todo"].pop(0)]})
    output = side_by_side(engine, take=take, idle=then_busy(lambda state: None))
    assert output == {"todo": ["b"], "done": ["a"]}


def test_siblings_that_append_in_place_lose_nothing_and_double_nothing(engine):
    def late(state):
        fault()
        state["todo"].append("late")

    fault = Script(busy(), busy(), None)
    early = then_busy(lambda state: state["todo"].append("early"))
    output = side_by_side(engine, early=early, late=late, well=lambda s: s["todo"].append("well"))
    assert sorted(output["todo"]) == ["a", "b", "early", "late", "well"]


def test_a_number_that_a_node_raises_in_place_is_raised_once(engine):
    class Count(TypedDict):
        n: int

    def add(state):
        state["n"] += 1
        return dict(state)

    builder = StateGraph(Count).add_node("add", then_busy(add)).add_edge(START, "add")
    assert engine.protect(builder).compile().invoke({"n": 0}) == {"n": 1}


@pytest.mark.parametrize("make", [io.StringIO, lambda: tempfile.TemporaryFile("w+")])  # noqa: SIM115
def test_an_output_file_that_began_empty_keeps_nothing_of_a_failed_attempt(engine, make):
    drafts = iter(["a rather long first draft", "short"])
    with make() as file:
        engine.step(then_busy(lambda out: out.write(next(drafts)), times=1))(file)
        assert (file.seek(0), file.read()) == (0, "short")


def test_an_output_file_that_held_something_is_not_written_twice(engine):
    (out := io.StringIO()).write("head,")
    with pytest.raises(Escalated, match="beyond undoing"):
        engine.step(then_busy(lambda out: out.write("row,")))(out)
    assert out.getvalue() == "head,row,"


def test_a_file_that_calls_share_is_never_rewound(engine):
    async def export(row, out):
        await asyncio.sleep(0.01 * (row == "slow"))
        if row == "slow":
            raise busy()
        out.write(row)

    async def main():
        calls = (engine.step(export)(row, out) for row in ("slow", "a", "b"))
        return await asyncio.gather(*calls, return_exceptions=True)

    out = io.StringIO()
    assert isinstance(asyncio.run(main())[0], Escalated)
    assert out.getvalue() == "ab"


def test_a_token_that_the_attempt_got_is_kept(engine):
    def fetch(login):
        if login["expired"]:
            requests.post(f"{issuer.url}/oauth/token", {"refresh_token": login["refresh"]})
            login.update(refresh="second", expired=False)
        return login["refresh"]

    with FaultyService(OK) as issuer:
        assert engine.step(then_busy(fetch))({"refresh": "first", "expired": True}) == "second"
        assert len(issuer.requests) == 1


def test_a_tool_has_the_same_input_after_a_graph_inside_it_has_paused(engine):
    work = engine.node(Script(denied(), {}), name="work")
    inner = StateGraph(Trail).add_node("work", work).add_edge(START, "work").compile()

    @tool
    def take(jobs: Any):
        """Take a job."""
        job = jobs.pop()
        inner.invoke({"trail": []})
        return job

    agent = Agent(engine).build(model(calling("take", jobs=["a", "b"])), take)
    agent.say()
    assert replies(agent.answer("retry"))[0].text == "b"
