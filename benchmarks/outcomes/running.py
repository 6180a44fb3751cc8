"""Play tasks through one contender's app, against fresh services."""

import logging
import multiprocessing
import random
import signal
import tempfile
import threading
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from unittest.mock import patch

from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite import SqliteSaver

from benchmarks.outcomes.contenders import CONTENDERS, Parts
from benchmarks.outcomes.mail import mail_server
from benchmarks.outcomes.provider import Provider
from benchmarks.outcomes.shop import Shop
from benchmarks.outcomes.tools import Tools
from benchmarks.outcomes.verdict import judge
from benchmarks.outcomes.workload import FAULTS, NUDGE, SEED
from recovery_engine import Engine
from recovery_engine.core import choosing
from recovery_engine.testing import FakeClock, FaultyService

AFTERWARDS = 600
"""The most seconds that the worker is given to finish parked threads."""


def run_each(names, tasks):
    """Run each (shape, role) in a new process, so that the engine's patches reach no peer."""
    with ProcessPoolExecutor(max_tasks_per_child=1, initializer=logging.disable) as pool:
        runs = {name: pool.submit(run, *name, tasks) for name in names}
        return {name: each.result() for name, each in runs.items()}


def run(shape, role, tasks):
    """Run the tasks in turn, and return a `Result` for each. Those that are killed come last."""
    killed = [task for task in tasks if task.fault in FAULTS["Kills"]]
    with tempfile.TemporaryDirectory() as folder, simulated_time() as clock:
        shop = Shop(clock, tasks, Path(folder, "orders.db"))
        with (
            _Reentrant(shop.respond) as service,
            FaultyService(Provider(clock, tasks).respond) as provider,
            mail_server(tasks) as mail_port,
            warnings.catch_warnings(action="ignore"),
        ):
            tools = partial(Tools, service.url, shop.database, mail_port, tasks)
            start = partial(_started, CONTENDERS[shape][role], tools, provider.url, folder, clock)
            with start() as app:
                for task in tasks:
                    if task not in killed:
                        _play(app, shop, task)
                app.finish_parked()
                threads = {task.order: app.state(task) for task in tasks}
            shop.unlock()
            if killed:
                threads |= _kill_and_restart(start, killed)
        stored = b"".join(path.read_bytes() for path in Path(folder).iterdir())
        return [judge(task, threads[task.order], shop.rows(task), stored) for task in tasks]


def _play(app, shop, task):
    wakes = task.fault in FAULTS["Typing during a wake"]
    shop.down = wakes or task.fault == "outage"
    app.begin(task)
    task.paused = bool(app.state(task).interrupts)
    if wakes:
        shop.down = False
        task.interruption = partial(app.send, task, {"messages": [NUDGE]})
        app.wake(task)
        task.interrupt_if(task.fault)  # If there was nothing to wake, the user types anyway.
    app.let_pass(1)


def _kill_and_restart(start, tasks):
    """Kill each task in a process of its own. Then a new app invokes each thread again."""
    for task in tasks:
        _begin_and_kill(start, task)
    with start() as app:
        for task in tasks:
            app.send(task, None)
            app.let_pass(1)
        app.finish_parked()
        return {task.order: app.state(task) for task in tasks}


def _begin_and_kill(start, task):
    def begin():
        with start() as app:
            app.begin(task)

    def kill():
        has_started.wait()
        process.kill()

    has_started = threading.Event()
    process = multiprocessing.get_context("fork").Process(target=begin)
    task.interruption = kill
    process.start()
    has_started.set()
    process.join()
    if process.exitcode != -signal.SIGKILL:
        raise RuntimeError(f"The task '{task.fault}' ended before the moment of its kill.")


@contextmanager
def _started(contender, make_tools, provider_url, folder, clock):
    with ExitStack() as stack:
        saver = stack.enter_context(SqliteSaver.from_conn_string(f"{folder}/checkpoints.db"))
        saver.conn.execute("PRAGMA synchronous = OFF")
        engine = contender.policy and stack.enter_context(
            Engine(Path(folder, "ledger.db"), policy=contender.policy, clock=clock)
        )
        chat, fallback = (
            ChatOpenAI(model=name, base_url=provider_url, api_key="unused")
            for name in ("main", "fallback")
        )
        tools = make_tools()
        kit = contender.kit(Parts(chat, fallback, tools, engine))
        yield _App(contender.app(kit, chat, tools, saver), engine, clock)


class _App:
    """A running application. Only one that has an engine has workers."""

    def __init__(self, graphs, engine, clock):
        self._graphs, self._engine, self._clock = graphs, engine, clock
        self._workers = [engine.worker(graph, concurrency=1) for graph in graphs if engine]

    def begin(self, task):
        self.send(task, {"messages": task.messages(), "has_paperwork": task.has_paperwork})

    def send(self, task, input):
        mode = "messages" if task.streams else "values"
        with suppress(Exception):  # The thread shows that it did not end.
            list(
                self._graph(task).stream(input, _thread(task), stream_mode=mode, durability="sync")
            )

    def wake(self, task):
        """Carry a thread on after an outage: by the worker, or else by invoking it again."""
        if self._engine:
            self.finish_parked()
        else:
            self.send(task, None)

    def let_pass(self, seconds):
        self._clock.advance(seconds)
        for worker in self._workers:
            worker.run_once()

    def finish_parked(self):
        end = self._clock.now() + AFTERWARDS
        while self._engine and self._clock.now() < end:
            if not any(question.parked for question in self._engine.ledger.pending()):
                return
            self.let_pass(5)

    def state(self, task):
        return self._graph(task).get_state(_thread(task))

    def _graph(self, task):
        return self._graphs[-1 if task.needs_report else 0]


def _thread(task):
    return {"configurable": {"thread_id": str(task.order)}}


class _Reentrant(FaultyService):
    """A service that answers a user's new turn while it holds a woken run's request."""

    def __init__(self, respond):
        super().__init__(respond)
        self._lock = nullcontext()


@contextmanager
def simulated_time():
    """Every contender's sleeps move the clock that the services read, and take no time."""
    clock, real_monotonic = FakeClock(), time.monotonic
    start, real_sleep = clock.now(), time.sleep
    strangers = set(threading.enumerate()) - {threading.current_thread()}

    def sleep(seconds):
        # Such as a database client's monitor, which would run the clock on for days.
        (real_sleep if threading.current_thread() in strangers else clock.advance)(seconds)

    random.seed(SEED)
    with (
        patch("time.sleep", sleep),
        patch("time.monotonic", lambda: real_monotonic() + clock.now() - start),
        patch.object(choosing, "_dice", random.Random(SEED)),
    ):
        yield clock
