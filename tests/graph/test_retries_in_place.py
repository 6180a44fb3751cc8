"""What LangGraph gives a node also holds in its retries: interrupts, tasks, streams and history."""

import asyncio
import threading
from typing import TypedDict

import pytest
from langchain_core.language_models import GenericFakeChatModel
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.config import get_stream_writer
from langgraph.errors import GraphDrained
from langgraph.func import task
from langgraph.graph import START, StateGraph
from langgraph.runtime import RunControl
from langgraph.types import Command, RetryPolicy, interrupt

from recovery_engine import Failure, Stopped, current_attempt
from tests.kit import Script, Trail, asked, busy, denied, history, on_thread, reply, two_steps

BEGIN, WORKED = {"trail": []}, {"trail": ["work"]}


class Order(TypedDict, total=False):
    item: str
    price: str


class Restarting:
    """One thread, whose every run has a new engine and a new graph, as after a restart."""

    def __init__(self, make_engine, is_async):
        self.make_engine, self.is_async, self.saver = make_engine, is_async, InMemorySaver()

    def of(self, work, state=Trail, retry_policy=None, **options):
        def build():
            node = self.engine.node(work, name="work", **options)
            builder = StateGraph(state).add_node("work", node, retry_policy=retry_policy)
            return builder.add_edge(START, "work").compile(self.saver)

        self.build = build
        return self

    def run(self, input, config=None, **options):
        self.engine = self.make_engine()
        self.graph, config = self.build(), config or on_thread()
        if self.is_async:
            self.output = asyncio.run(self.graph.ainvoke(input, config, **options))
        else:
            self.output = self.graph.invoke(input, config, **options)
        return self.output

    def answer(self, answer, by_id=True, **options):
        return self.run(reply(self.output, answer) if by_id else Command(resume=answer), **options)

    def node(self, work):
        """Return `work` as an async function if this thread runs on an event loop."""

        async def awork(state):
            return work(state)

        return awork if self.is_async else work

    def pricing(self, fetch, then):
        """Return a node that runs `fetch` as a task, and hands its result to `then`."""
        fetch_task = task(lambda item: fetch(item), name="fetch")

        def work(state):
            return then(fetch_task(state["item"]).result())

        async def awork(state):
            return then(await fetch_task(state["item"]))

        return awork if self.is_async else work

    @property
    def incident(self):
        [incident] = self.engine.ledger.incidents()
        return incident


@pytest.fixture(params=["sync", "async"])
def thread(request, make_engine):
    return Restarting(make_engine, request.param == "async")


@pytest.mark.parametrize(("by_id", "durability"), [(True, "exit"), (False, "sync")])
def test_a_retry_asks_several_interrupts_in_a_row(thread, clock, by_id, durability):
    numbers = []

    def work(state):
        numbers.append(current_attempt().number)
        if numbers[-1] < 2:
            raise busy()
        return {"trail": [interrupt("size?"), interrupt("colour?"), interrupt("count?")]}

    thread.of(thread.node(work)).run(BEGIN, durability=durability)
    for question, answer in {"size?": "large", "colour?": "blue", "count?": "two"}.items():
        assert asked(thread.output) == question
        thread.answer(answer, by_id, durability=durability)
    assert thread.output == {"trail": ["large", "blue", "two"]}
    assert (numbers, sum(clock.sleeps)) == ([0, 1, 2, 2, 2, 2], 2)
    assert history(thread.incident) == [("retry", "failed"), ("retry", "succeeded")]


@pytest.mark.parametrize("by_id", [True, False], ids=["by id", "bare"])
def test_each_answer_goes_to_the_interrupt_or_question_that_asked_for_it(thread, by_id):
    script, heard = Script(busy(), denied(), None), []

    def work(state):
        heard.append(interrupt("size?"))
        script()
        return WORKED

    thread.of(thread.node(work)).run(BEGIN)
    assert asked(thread.answer("small", by_id)) == "size?"
    assert asked(thread.answer("skip", by_id))["code"] == "FORBIDDEN"
    assert asked(thread.answer("retry", by_id)) == "size?"
    assert (thread.answer("large", by_id), heard) == (WORKED, ["small", "skip", "large"])


def test_a_retry_with_changed_input_gets_no_earlier_attempts_task_result(thread):
    fetched, script = [], Script(busy(), denied(), denied(), None)

    def fetch(item):
        fetched.append(item)
        return f"the price of {item}"

    work = thread.pricing(fetch, lambda price: script() or {"price": price})
    thread.of(work, Order).run({"item": "tea"})
    thread.answer({"choice": "A", "value": {"item": "coffee"}})
    output = thread.answer({"choice": "A", "value": {"item": "cocoa"}})
    assert (output["price"], fetched) == ("the price of cocoa", ["tea", "tea", "coffee", "cocoa"])


@pytest.mark.parametrize("durability", ["sync", "exit"])
def test_a_task_that_a_retry_finished_before_its_interrupt_is_not_run_again(thread, durability):
    fetch = Script("stale", "fresh", "fetched again")

    def confirm(price):
        if price == "stale":
            raise busy()
        return {"price": f"{price}, {interrupt('buy?')}"}

    thread.of(thread.pricing(fetch, confirm), Order).run({"item": "tea"}, durability=durability)
    assert (thread.answer("yes", durability=durability)["price"], fetch.calls) == ("fresh, yes", 2)


def test_an_alternative_gets_no_task_result_of_the_step(thread):
    work = thread.pricing(Script("the step's"), Script(KeyError("price")))
    spare = thread.pricing(Script("its own"), lambda price: {"price": price})
    assert thread.of(work, Order, alternatives=[spare]).run({"item": "tea"})["price"] == "its own"


def test_a_fix_can_interrupt_for_what_it_needs(thread):
    settings, calls = {}, Script(None)

    def work(state):
        calls()
        if not settings:
            raise Failure("the region is not set", category="configuration")
        return {"trail": [settings["region"]]}

    def fix(diagnosis):
        settings["region"] = interrupt("which region?")

    assert asked(thread.of(thread.node(work), fix=fix).run(BEGIN)) == "which region?"
    assert (thread.answer("north"), calls.calls) == ({"trail": ["north"]}, 2)
    assert history(thread.incident) == [("fix", "succeeded")]


def test_an_undo_can_interrupt_twice(thread):
    book, pay, heard = Script({"trail": ["booked"]}), Script(denied()), []

    def cancel(state, update):
        heard.append([interrupt("cancel?"), interrupt("why?")])

    def build():
        steps = [
            ("book", thread.engine.node(thread.node(book), undo=cancel)),
            ("pay", thread.engine.node(thread.node(pay))),
        ]
        return StateGraph(Trail).add_sequence(steps).add_edge(START, "book").compile(thread.saver)

    thread.build = build
    thread.run(BEGIN)
    assert asked(thread.answer("undo")) == "cancel?"
    assert asked(thread.answer("yes")) == "why?"
    with pytest.raises(Stopped):
        thread.answer("too dear")
    assert (heard, book.calls, pay.calls) == ([["yes", "too dear"]], 1, 1)


def test_a_recovery_saved_only_at_exit_keeps_its_attempts_and_its_key(thread):
    script, seen = Script(busy(), denied(), busy(), WORKED), []

    def work(state):
        seen.append((current_attempt().number, current_attempt().idempotency_key))
        return script()

    thread.of(thread.node(work)).run(BEGIN, durability="exit")
    assert thread.answer("retry", durability="exit") == WORKED
    numbers, keys = zip(*seen, strict=True)
    assert (list(numbers), len(set(keys))) == (sorted(set(numbers)), 1)
    assert (script.calls, thread.incident.result) == (4, "recovered")


@pytest.mark.parametrize("answered", [False, True], ids=["still paused", "finished"])
def test_time_travel_to_before_a_pause_runs_the_node_afresh(thread, answered):
    script = Script(busy(), denied(), WORKED)
    thread.of(thread.node(script)).run(BEGIN)
    if answered:
        thread.answer("skip")
    [past] = [s for s in thread.graph.get_state_history(on_thread()) if s.next == ("work",)]
    assert (thread.run(None, past.config), script.calls) == (WORKED, 3)
    assert thread.engine.ledger.pending() == []


def test_a_recovery_adds_nothing_to_the_threads_history_or_state(thread):
    def steps(script):
        thread.saver = InMemorySaver()
        thread.of(thread.node(script)).run(BEGIN)
        return [(s.values, s.next) for s in thread.graph.get_state_history(on_thread())]

    assert steps(Script(busy(), busy(), WORKED)) == steps(Script(WORKED))


AGAIN = RetryPolicy(retry_on=Exception, initial_interval=0, jitter=False)


def test_a_retry_policy_does_not_multiply_the_retries(thread):
    script = Script(*[busy()] * 4, WORKED)
    output = thread.of(thread.node(script), retry_policy=AGAIN).run(BEGIN)
    assert (asked(output)["reason"], script.calls) == ("retries_exhausted", 4)
    assert (thread.answer("retry"), script.calls) == (WORKED, 5)


def test_a_retry_policy_runs_the_node_again_after_an_expected_error_in_a_retry(thread):
    script = Script(busy(), LookupError("not yet"), WORKED)
    thread.of(thread.node(script), retry_policy=AGAIN, expected=LookupError)
    assert (thread.run(BEGIN), script.calls) == (WORKED, 3)


@pytest.mark.parametrize("is_async", [False, True], ids=["sync", "async"])
def test_a_retry_after_a_pause_streams_as_its_node(engine, is_async):
    script, chat = Script(denied(), None), GenericFakeChatModel(messages=iter(["hello there"]))

    def work(state):
        script()
        get_stream_writer()("half way")
        return {"trail": [chat.invoke("hi").text]}

    async def awork(state):
        return work(state)

    async def astream(*arguments, **options):
        return [part async for part in graph.astream(*arguments, **options)]

    graph = two_steps(engine.node(awork if is_async else work), InMemorySaver())
    how = {"stream_mode": ["custom", "messages"], "subgraphs": True, "version": "v2"}
    if is_async:
        paused = asyncio.run(graph.ainvoke(BEGIN, on_thread()))
        parts = asyncio.run(astream(reply(paused, "retry"), on_thread(), **how))
    else:
        paused = graph.invoke(BEGIN, on_thread())
        parts = list(graph.stream(reply(paused, "retry"), on_thread(), **how))
    tokens = [part["data"] for part in parts if part["type"] == "messages"]
    assert {part["ns"] for part in parts} == {()}
    assert [part["data"] for part in parts].count("half way") == 1
    assert "".join(chunk.text for chunk, _ in tokens) == "hello there"
    assert {metadata["langgraph_node"] for _, metadata in tokens} == {"work"}


def test_a_drain_ends_a_recovery_between_attempts_and_the_next_run_carries_it_on(thread, clock):
    control, script, numbers = RunControl(), Script(busy(), busy(), busy(), WORKED), []
    sleep = clock.sleep

    def drain_while_waiting(seconds):
        if seconds:
            control.request_drain()
        sleep(seconds)

    def work(state):
        numbers.append(current_attempt().number)
        return script()

    clock.sleep = drain_while_waiting
    with pytest.raises(GraphDrained):
        thread.of(thread.node(work)).run(BEGIN, control=control)
    assert script.calls < 4
    assert (thread.run(None), numbers, sum(clock.sleeps)) == (WORKED, [0, 1, 2, 3], 6)
    assert thread.incident.result == "recovered"


def test_a_subgraph_with_a_memory_keeps_it_in_a_retry(thread):
    chat = StateGraph(Trail).add_node("say", lambda state: WORKED).add_edge(START, "say")
    inner, script = chat.compile(checkpointer=True), Script(None, busy(), None)

    def work(state):
        script()
        return {"price": len(inner.invoke(BEGIN)["trail"])}

    thread.of(work, Order)
    assert [thread.run({"item": "tea"})["price"] for _ in range(3)] == [1, 2, 3]


def test_a_question_waits_until_its_checkpoint_is_stored(make_engine):
    class Slow(InMemorySaver):
        def put(self, config, checkpoint, metadata, *more):
            if metadata["step"] == 0 and not config["configurable"]["checkpoint_ns"]:
                seen.append(was_asked.wait(0.3))
            return super().put(config, checkpoint, metadata, *more)

    seen, was_asked = [], threading.Event()
    engine = make_engine(on_event=lambda event: event["event"] == "escalate" and was_asked.set())
    two_steps(engine.node(Script(denied())), Slow()).invoke(BEGIN, on_thread())
    assert (seen, was_asked.is_set()) == ([False], True)
