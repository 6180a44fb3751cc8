"""One answer is carried out once, an unsafe step waits for its checkpoint, and stop means stop."""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint, task
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

from recovery_engine import AlreadyAnswered, Stopped
from recovery_engine.core.signals import Overtaken
from recovery_engine.graph import exclusive
from recovery_engine.testing import FakeClock
from tests.graph.test_inner_graphs import PAID, chain, run
from tests.kit import Script, Trail, asked, busy, denied, eventually, on_thread, reply, two_steps


class Meeting(InMemorySaver):
    """Holds two runs back until both have read the thread, as a double click can."""

    barrier = None

    def get_tuple(self, config):
        saved, barrier = super().get_tuple(config), self.barrier
        if barrier and not config["configurable"].get("checkpoint_ns"):
            barrier.wait(30)
            self.barrier = None
        return saved


def twice(graph, input):
    def click():
        try:
            return graph.invoke(input, on_thread())
        except AlreadyAnswered as refusal:
            return refusal

    graph.checkpointer.barrier = threading.Barrier(2)
    with ThreadPoolExecutor(2) as pool:
        return [clicked.result() for clicked in [pool.submit(click), pool.submit(click)]]


@pytest.mark.parametrize("choice", ["skip", "retry"])
@pytest.mark.parametrize("bare", [False, True])
def test_of_two_runs_with_one_answer_only_one_goes_on(engine, choice, bare):
    quote, pay = Script(denied(), None), Script(PAID)
    graph = chain(Meeting(), quote=engine.node(quote), pay=pay)
    output = run(graph)
    ends = twice(graph, Command(resume=choice) if bare else reply(output, choice))
    assert sorted(isinstance(end, AlreadyAnswered) for end in ends) == [False, True]
    assert (quote.calls, pay.calls) == (1 + (choice == "retry"), 1)
    assert graph.get_state(on_thread()).values["trail"] == ["paid"]


def test_a_doubled_answer_to_the_users_own_interrupt_pays_once(engine):
    pay = Script(PAID)
    approve = {"approve": lambda state: interrupt("pay?") and None}
    graph = chain(Meeting(), **approve, pay=engine.node(pay, idempotent=False))
    twice(graph, reply(run(graph), "yes"))
    assert pay.calls == 1


def test_a_command_does_not_run_beside_a_resume(engine, monkeypatch):
    monkeypatch.setattr(exclusive, "_PATIENCE", 0)
    started, go, calls = threading.Event(), threading.Event(), []

    def work(state):
        calls.append(1)
        if len(calls) == 1:
            raise denied()
        started.set()
        go.wait(30)

    graph = two_steps(engine.node(work))
    output = run(graph)
    engine.answer(asked(output)["id"], "retry")
    with ThreadPoolExecutor(1) as pool:
        resuming = pool.submit(engine.resume, graph)
        started.wait(30)
        with pytest.raises(AlreadyAnswered, match="Another run"):
            run(graph, reply(output, "retry"))
        go.set()
    assert (resuming.result()[0].outcome, len(calls)) == ("finished", 2)


def test_a_stream_that_is_left_at_its_pause_lets_the_thread_go(engine, monkeypatch):
    monkeypatch.setattr(exclusive, "_PATIENCE", 30)
    graph = two_steps(engine.node(Script(denied(), denied(), PAID)))
    stream = graph.stream(reply(run(graph), "retry"), on_thread())
    output = next(chunk for chunk in stream if "__interrupt__" in chunk)
    assert run(graph, reply(output, "retry"))["trail"] == ["paid", "after"]


class Slow(InMemorySaver):
    def put(self, *args):
        time.sleep(0.05)
        return super().put(*args)

    async def aput(self, *args):
        await asyncio.sleep(0.05)
        return super().put(*args)


@pytest.mark.parametrize("how", ["sync", "async", "a sync node under ainvoke"])
def test_an_unsafe_step_waits_until_every_checkpoint_around_it_is_stored(engine, how):
    saver, stored = Slow(), []

    def pay(state, config):
        for namespace, id in config["configurable"]["checkpoint_map"].items():
            stored.append(id in saver.storage["t1"][namespace])

    async def apay(state, config):
        pay(state, config)

    inner = chain(
        a=Script(None), pay=engine.node(apay if how == "async" else pay, idempotent=False)
    )
    graph = chain(saver, a=Script(None), b=Script(None), c=Script(None), inner=inner)
    run(graph) if how == "sync" else asyncio.run(graph.ainvoke({"trail": []}, on_thread()))
    assert stored == [True, True]


def test_an_unsafe_step_does_not_run_if_its_checkpoint_is_lost(engine):
    class Full(InMemorySaver):
        def put(self, *args):
            raise OSError("no space left")

    pay = Script(PAID)
    with pytest.raises((OSError, RuntimeError)):
        run(two_steps(engine.node(pay, idempotent=False), Full()))
    assert pay.calls == 0


def beside_a_check(engine, branch, checkpointer=None):
    builder = StateGraph(Trail).add_node("check", engine.node(Script(denied())))
    builder.add_node("branch", branch).add_edge(START, "check").add_edge(START, "branch")
    return builder.compile(checkpointer=checkpointer or InMemorySaver())


@pytest.mark.parametrize("by_command", [False, True])
def test_a_stop_holds_in_a_subgraph_that_was_answered_skip(engine, by_command):
    pay = Script(PAID)
    graph = beside_a_check(engine, chain(quote=engine.node(Script(denied())), pay=pay))
    choices = {"check": "stop", "quote": "skip"}
    pauses = run(graph)["__interrupt__"]
    if by_command:
        with pytest.raises(Stopped):
            run(graph, Command(resume={p.id: choices[p.value["step"]] for p in pauses}))
    else:
        for pause in pauses:
            engine.answer(pause.value["id"], choices[pause.value["step"]])
        assert [resumed.outcome for resumed in engine.resume(graph)] == ["stopped"]
    assert pay.calls == 0


WAITERS = {
    "node": lambda engine, pay: engine.node(pay),
    "step": lambda engine, pay: lambda state: engine.step(pay)(),
    "batch": lambda engine, pay: lambda state: engine.map(pay, [1]) and None,
    "subgraph": lambda engine, pay: chain(pay=engine.node(pay)),
}


@pytest.mark.parametrize("waiter", WAITERS)
def test_a_stop_reaches_a_branch_that_is_waiting_to_retry(make_engine, waiter):
    class StopsMeanwhile(FakeClock):
        def sleep(self, seconds):
            engine.answer(eventually(engine.ledger.pending)[0].id, "stop")
            super().sleep(seconds)

    engine, pay = make_engine(clock=StopsMeanwhile()), Script(busy(retry_after=3), PAID)
    graph = beside_a_check(engine, WAITERS[waiter](engine, pay))
    with pytest.raises(Stopped, match="at step 'check'"):
        run(graph)
    assert ([resumed.outcome for resumed in engine.resume(graph)], pay.calls) == (["stopped"], 1)


def test_a_node_that_catches_a_stop_may_still_tidy_up(engine):
    inner, release = chain(ask=engine.node(Script(denied()))), Script(None)

    def work(state):
        try:
            inner.invoke(state)
        except Stopped:
            engine.step(release, idempotent=False)()
            raise

    graph = two_steps(work)
    engine.answer(asked(run(graph))["id"], "stop")
    assert ([resumed.outcome for resumed in engine.resume(graph)], release.calls) == (
        ["stopped"],
        1,
    )


PLACES = {
    "node": lambda engine, node: node,
    "subgraph": lambda engine, node: chain(pay=node),
    "hidden": lambda engine, node: lambda state: chain(pay=node).invoke(state),
    "hidden in a guard": lambda engine, node: engine.node(lambda s: chain(pay=node).invoke(s)),
}


@pytest.mark.parametrize("place", PLACES)
def test_a_stop_holds_in_code_that_has_dropped_the_guard(engine, place):
    pay, saver = Script(denied(), PAID), InMemorySaver()
    question = asked(run(two_steps(PLACES[place](engine, engine.node(pay)), saver)))
    engine.answer(question["id"], "stop")
    [resumed] = engine.resume(two_steps(PLACES[place](engine, pay), saver))
    assert (resumed.outcome, pay.calls) == ("stopped", 1)
    assert engine.ledger.incident(question["incident_id"]).result == "stopped"


def test_a_config_that_names_a_thread_resumes_only_that_one(engine, caplog):
    seen = []

    def work(state, runtime):
        if len(seen) < 2:
            raise seen.append(None) or denied()
        seen.append(runtime.context)

    graph = two_steps(engine.node(work))
    for name in "AB":
        engine.answer(asked(graph.invoke({"trail": []}, on_thread(name), context=name))["id"], "R")
    assert [r.thread_id for r in engine.resume(graph, "A", on_thread("A"))] == ["A"]
    assert "with a context" not in caplog.text
    engine.resume(graph)
    assert (seen[2:], "with a context" in caplog.text) == (["A"], True)


@pytest.mark.parametrize("choice", ["partial", "alternative"])
def test_a_value_that_cannot_be_stored_is_refused(engine, choice):
    graph = two_steps(engine.node(Script(denied())))
    engine.answer(asked(run(graph))["id"], choice, {"trail": [10**20]})
    engine.resume(graph)
    [question] = engine.ledger.pending()
    assert "cannot store" in question.refused
    engine.answer(question.id, "skip")
    assert [resumed.outcome for resumed in engine.resume(graph)] == ["finished"]


def test_the_one_argument_of_a_task_can_be_changed(engine):
    share = task(engine.node(lambda count: 6 // count, name="share"))
    flow = entrypoint(InMemorySaver())(lambda count: share(count).result())
    output = flow.invoke(0, on_thread())
    output = flow.invoke(reply(output, {"choice": "A", "value": {"other": 2}}), on_thread())
    assert "its one argument is 'count'" in asked(output)["refused"]
    assert flow.invoke(reply(output, {"choice": "A", "value": {"count": 2}}), on_thread()) == 3


@pytest.mark.parametrize("durability", ["sync", "async"])
def test_after_a_kill_one_of_two_runs_that_fork_goes_on(engine, monkeypatch, durability):
    class Saver(InMemorySaver):
        before_put = after_put = None

        def put(self, config, *more):
            is_root = not config["configurable"]["checkpoint_ns"]
            if is_root and self.before_put:
                self.before_put()
            stored = super().put(config, *more)
            if is_root and self.after_put:
                self.after_put()
            return stored

    monkeypatch.setattr(exclusive, "living", list)  # As for an engine that is made inside the run.
    saver, pay, both = Saver(), Script(denied()), threading.Barrier(2)
    builder = StateGraph(Trail).add_sequence(
        [("work", engine.node(Script(denied()))), ("pay", engine.node(pay, idempotent=False))]
    )
    graph = builder.add_edge(START, "work").compile(saver)
    answer = reply(graph.invoke({"trail": []}, on_thread()), "skip")

    # The first run saves the step's result, and dies before the checkpoint after it.
    saver.before_put = Script(OSError("the disk is full"))
    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(exclusive._Hold, "_let_go", lambda hold: hold._lease.release())
        graph.invoke(answer, on_thread(), durability=durability)

    def send_again(_):
        with suppress(AlreadyAnswered):
            graph.invoke(answer, on_thread(), durability="sync")

    saver.before_put = saver.after_put = lambda: both.wait(30)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(send_again, range(2)))
    [head] = graph.get_state(on_thread()).interrupts
    assert (pay.calls, [question.id for question in engine.ledger.pending()]) == (
        1,
        [head.value["id"]],
    )


class Race:
    """Starts a second run when the first calls `meet`, and waits there until it is blocked."""

    def __init__(self, engine, monkeypatch, *, is_async=False):
        self.is_async, self.blocked, self.late = is_async, threading.Event(), None
        leases, take = engine.ledger.store.leases, engine.ledger.store.leases.take
        monkeypatch.setattr(exclusive, "_PATIENCE", 30)
        monkeypatch.setattr(leases, "take", lambda *a: take(*a) or bool(self.blocked.set()))

    def meet(self):
        if self.late is None:
            self.late = self.start_second()
            assert self.blocked.wait(30)

    def run(self, graph, first, second):
        def send(input):
            try:
                if self.is_async:
                    return asyncio.run(graph.ainvoke(input, on_thread(), durability="sync"))
                return graph.invoke(input, on_thread(), durability="sync")
            except AlreadyAnswered as refusal:
                return refusal

        with ThreadPoolExecutor(1) as pool:
            self.start_second = lambda: pool.submit(send, second)
            return send(first), self.late.result()


@pytest.mark.parametrize("is_async", [False, True])
def test_a_late_answer_does_not_fork_a_subgraph(engine, monkeypatch, is_async):
    pay, plans, race = Script(PAID), [], Race(engine, monkeypatch, is_async=is_async)
    inner = chain(
        plan=lambda state: plans.append(1) or race.meet(),
        pay=engine.node(pay, idempotent=False),
        ship=engine.node(Script(denied())),
    )
    graph = chain(InMemorySaver(), quote=engine.node(Script(denied())), inner=inner)
    answer = reply(run(graph), "skip")
    ends = race.run(graph, answer, answer)
    assert (len(plans), pay.calls) == (1, 1)
    assert [asked(end)["id"] for end in ends] == [engine.ledger.pending()[0].id] * 2


def test_a_doubled_answer_with_no_id_does_not_approve_what_is_asked_next(engine, monkeypatch):
    pay, race = Script(PAID), Race(engine, monkeypatch)
    inner = chain(
        quote=engine.node(Script(denied())),
        plan=lambda state: race.meet(),
        approve=lambda state: interrupt("pay?") and None,
        pay=pay,
    )
    graph = chain(InMemorySaver(), inner=inner)
    run(graph)
    first, second = race.run(graph, Command(resume="skip"), Command(resume="skip"))
    assert (asked(first), type(second), pay.calls) == ("pay?", Overtaken, 0)
    assert run(graph, Command(resume="y"))["trail"] == ["paid"]


def test_a_second_run_does_not_redo_a_branch_that_the_first_has_finished(engine, monkeypatch):
    race, script = Race(engine, monkeypatch), Script(denied(), PAID)

    def pay(state):
        if script.calls:
            race.meet()
        return script(state)

    graph = beside_a_check(engine, engine.node(pay, idempotent=False))
    [pause] = [each for each in run(graph)["__interrupt__"] if each.value["step"] == "branch"]
    race.run(graph, Command(resume={pause.id: "retry"}), Command(resume={pause.id: "retry"}))
    assert ([question.step for question in engine.ledger.pending()], script.calls) == (["check"], 2)


@pytest.mark.parametrize("nested", [False, True])
def test_each_pause_can_be_answered_from_inside_its_stream(engine, nested):
    class Lagging(InMemorySaver):
        def put_writes(self, *args):
            time.sleep(0.02)
            super().put_writes(*args)

    def answer_all(input):
        for chunk in graph.stream(input, on_thread()):
            if "__interrupt__" in chunk:
                answer_all(Command(resume="skip"))

    steps = {"quote": engine.node(Script(denied()))}
    steps |= {name: lambda state: {"trail": [interrupt("which?")]} for name in "ab"}
    graph = chain(Lagging(), inner=chain(**steps)) if nested else chain(Lagging(), **steps)
    run(graph)
    answer_all(Command(resume="skip"))
    assert graph.get_state(on_thread()).values["trail"] == ["skip", "skip"]


def test_the_users_own_pauses_and_no_input_need_no_lease(engine, monkeypatch):
    monkeypatch.setattr(exclusive, "_PATIENCE", 0)
    steps = {"ask": lambda state: {"trail": [interrupt("name?")]}, "pay": Script(PAID)}
    graph = chain(InMemorySaver(), quote=engine.node(Script(denied())), **steps)
    run(graph, reply(run(graph), "skip"))
    assert engine.ledger.store.leases.take("t1", "a stream that nobody reads")
    graph.invoke(Command(resume="Ada"), on_thread(), interrupt_before=["pay"])
    assert graph.invoke(None, on_thread())["trail"] == ["Ada", "paid"]


def test_a_thread_of_that_name_in_another_checkpointer_needs_no_lease(engine, monkeypatch):
    monkeypatch.setattr(exclusive, "_PATIENCE", 0)
    run(two_steps(engine.node(Script(denied()))))
    other = chain(InMemorySaver(), pay=Script(PAID))
    other.invoke({"trail": []}, on_thread(), interrupt_before=["pay"])
    assert engine.ledger.store.leases.take("t1", "another run")
    assert run(other, Command(resume={"0" * 32: "go on"}))["trail"] == ["paid"]


def test_a_run_that_is_cancelled_while_it_takes_the_lease_lets_it_go(engine, monkeypatch):
    leases, taking, cancelled = engine.ledger.store.leases, threading.Event(), threading.Event()
    take, graph = leases.take, two_steps(engine.node(Script(denied())), InMemorySaver())
    answer = reply(run(graph), "skip")

    async def cancel():
        running = asyncio.create_task(graph.ainvoke(answer, on_thread()))
        assert await asyncio.to_thread(taking.wait, 30)
        running.cancel()
        await asyncio.sleep(0)
        cancelled.set()
        await asyncio.wait([running])

    monkeypatch.setattr(leases, "take", lambda *a: (taking.set(), cancelled.wait(30), take(*a))[-1])
    asyncio.run(cancel())
    assert take("t1", "another run")
