"""Give each `invoke` or `stream` of a guarded graph its `LiveRun`, from its start to its end."""

import asyncio
import atexit
import sys
import uuid
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from traceback import walk_stack
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from langgraph.checkpoint.base.id import uuid6
from langgraph.checkpoint.memory import InMemorySaver

from recovery_engine.core.clock import Clock
from recovery_engine.core.lease import Busy
from recovery_engine.core.modes import Mode, Sync, complete
from recovery_engine.core.run import Errand, LiveRun, errand
from recovery_engine.core.services import Services
from recovery_engine.core.signals import Overtaken, find
from recovery_engine.diagnosis import Failure
from recovery_engine.graph import own_config
from recovery_engine.graph.checkpointer import Delegating
from recovery_engine.graph.guards import GuardOf, code_in, services_in
from recovery_engine.graph.internals import RootLoop
from recovery_engine.graph.internals.reading import read_checkpoint
from recovery_engine.graph.internals.starts import around_runs
from recovery_engine.graph.typed_text import take_as_a_message
from recovery_engine.ledger.claims import this_process
from recovery_engine.ledger.runs import StoredRun
from recovery_engine.protocol.errors import Stopped
from recovery_engine.protocol.questions import Escalation, short_id
from recovery_engine.protocol.vocabulary import RunStatus


@dataclass(slots=True)
class _Graph:
    """What is the same for every run of a graph."""

    nodes_id: int
    code: list[str]
    engines: WeakSet[Services]
    """Those of its guarded nodes, and those that a run has met inside a node."""


@dataclass(slots=True)
class _RunsOfLoop:
    by_ledger: dict[object, LiveRun] = field(default_factory=dict)
    since: str = ""
    is_going: bool = False
    """Whether its start was seen, and its end is yet to come."""
    errand: Errand | None = None
    home: asyncio.AbstractEventLoop | None = None
    typed_over: list[Escalation] | None = None
    """The questions that it leaves behind, if it began as text that was typed at them."""


_OUT_OF_STEPS = Failure("The graph reached its recursion_limit", category="logic")

_graphs: WeakKeyDictionary[Any, _Graph] = WeakKeyDictionary()
_going: dict[int, RootLoop] = {}
_on_thread: Counter[str] = Counter()
"""How many runs each thread has in this process."""
_guard_of: list[GuardOf] = []


def follow_runs(guard_of: GuardOf) -> None:
    if not _guard_of:
        _guard_of.append(guard_of)
        around_runs(_begin, _begun, _ending, _end)
        atexit.register(_end_unread_streams)


def run_of(services: Services, root: RootLoop) -> LiveRun | None:
    """Return the run as this engine's ledger knows it. None if its start or its end is past."""
    runs, key = root.shared(_RunsOfLoop), services.store.journal.database.key
    if (run := runs.by_ledger.get(key)) is None and runs.is_going:
        _graph(root.nodes).engines.add(services)
        run = runs.by_ledger.setdefault(key, _new(services, root, runs))
    return run


def news_for(root: RootLoop) -> list[str]:
    """Return what the model must be told of the run that this one has cut off."""
    return [each for run in root.shared(_RunsOfLoop).by_ledger.values() for each in run.news]


async def _begin(mode: Mode, root: RootLoop) -> None:
    runs, engines = root.shared(_RunsOfLoop), list(_graph(root.nodes).engines)
    if root.is_saved:
        runs.typed_over = await take_as_a_message(mode, root, engines)
    runs.is_going = True
    if root.is_saved:
        runs.home = asyncio.get_running_loop() if mode.is_async else None
        _going[id(runs)] = root
        runs.since = str(uuid6(clock_seq=-2))
        _on_thread[root.thread_id] += 1
        sent = errand.get()
        if sent and sent.thread_id == root.thread_id and isinstance(root.checkpointer, Delegating):
            runs.errand, engines = sent, [sent.services, *engines]
    for services in engines:
        if (run := run_of(services, root)) is not None and run.needs_joining:
            await run.join(mode)


def _begun(root: RootLoop) -> None:
    for run in root.shared(_RunsOfLoop).by_ledger.values() if root.is_saved else ():
        run.anchor(root.first_checkpoint)


def _end_unread_streams() -> None:
    """At a normal exit, end the runs whose stream the program has left and still holds."""
    if not _going:
        return
    stacks = (walk_stack(top) for top in sys._current_frames().values())
    at_work = [frame.f_locals.get("loop") for stack in stacks for frame, _ in stack]
    for root in list(_going.values()):
        if not (root.is_async or root.is_one_of(at_work)):
            complete(_end(Sync(Clock()), root, GeneratorExit()))


def _ending(root: RootLoop, error: BaseException | None) -> None:
    """Let the steps know before LangGraph waits for them, so that none sleeps for a retry."""
    if error is not None and not isinstance(error, Exception) and not root.is_at_rest:
        for run in list(root.shared(_RunsOfLoop).by_ledger.values()):
            run.has_failed = True


async def _end(mode: Mode, root: RootLoop, error: BaseException | None) -> None:
    if not (runs := root.shared(_RunsOfLoop)).is_going:
        return
    runs.is_going, is_alone = False, True
    if root.is_saved:
        _going.pop(id(runs), None)
        _on_thread[root.thread_id] -= 1
        if is_alone := _on_thread[root.thread_id] <= 0:
            _on_thread.pop(root.thread_id, None)
    for run in list(runs.by_ledger.values()):
        status = _status(root, run, error)
        run.has_failed = status in (RunStatus.FAILED, RunStatus.CANCELLED)
        run.is_cancelled = isinstance(error, asyncio.CancelledError | KeyboardInterrupt)
        needs_key = status is None and is_alone and (run.has_intents or not root.brings_input)
        await run.end(
            mode,
            status,
            error=_OUT_OF_STEPS if root.status == "out_of_steps" else error,
            checkpoint_id=root.is_at if run.is_recorded and root.is_stored else None,
            intents_of=root.run_key if needs_key else None,
        )


def _status(root: RootLoop, run: LiveRun, error: BaseException | None) -> RunStatus | None:
    """Return the status that the run ends with, or None if it has finished."""
    is_left = isinstance(error, asyncio.CancelledError) and root.is_at_rest
    if error is None or is_left or isinstance(error, GeneratorExit):
        if root.status == "done":
            return None
        if root.status == "out_of_steps":
            return RunStatus.FAILED
        if root.status == "draining" and run.row.is_durable:
            return RunStatus.ABANDONED
        is_cut_short = error is not None and run.met_failure and not root.is_at_rest
        return RunStatus.CANCELLED if is_cut_short else RunStatus.PAUSED
    if find(error, Stopped) is not None:
        return RunStatus.STOPPED
    # These leave the thread as they found it, or leave an answer for the next worker.
    is_workers = run.row.by_worker and not isinstance(error, Exception)
    if (
        isinstance(error, Overtaken | Busy)
        or is_workers
        or (root.status == "input" and not run.continues)
    ):
        return RunStatus.PAUSED
    if isinstance(error, SystemExit):
        return RunStatus.ABANDONED
    return RunStatus.FAILED if isinstance(error, Exception) else RunStatus.CANCELLED


def _new(services: Services, root: RootLoop, runs: _RunsOfLoop) -> LiveRun:
    config, saver, holder = root.config, root.checkpointer, uuid.uuid4().hex
    conf, metadata = config["configurable"], config.get("metadata") or {}
    sent = runs.errand
    if sent and sent.services.store.journal.database.key != services.store.journal.database.key:
        sent = None
    thread_id = conf.get("thread_id")
    correlation_id = conf.get("correlation_id") or metadata.get("correlation_id")
    server = str(metadata.get("langgraph_api_url") or "") if root.on_a_server else None
    in_memory = isinstance(saver.inner if isinstance(saver, Delegating) else saver, InMemorySaver)
    row = StoredRun(
        id=short_id(holder),
        thread_id=None if thread_id is None else str(thread_id),
        started_at=services.clock.now(),
        is_open=root.is_saved,
        process=this_process(),
        holder=sent.lease if sent else holder,
        by_worker=sent is not None,
        is_durable=root.is_saved and server is None and not in_memory,
        since=runs.since,
        checkpoint_id=root.first_checkpoint if root.is_saved and root.status != "input" else None,
        breakpoints=root.breakpoints,
        was_typed=runs.typed_over is not None,
        began_with_input=root.brings_input,
        graph=metadata.get("graph_id") or metadata.get("lc_agent_name"),
        code=_graph(root.nodes).code,
        server=server,
        behind_auth=bool(conf.get("langgraph_auth_user_id")),
        correlation_id=None if correlation_id is None else str(correlation_id),
        has_context=root.has_context,
        is_async=root.is_async,
        recursion_limit=config.get("recursion_limit"),
        own_config=own_config.names_in(config) if root.is_saved else {},
    )
    run = LiveRun(services, row, partial(read_checkpoint, saver, root.latest_address, runs.home))
    run.steers, run.brings_an_answer = root.steers, root.brings_an_answer
    run.continues = (sent.run_id or None) if sent else None
    run.doubts.keep(runs.typed_over or ())
    services.on_run(root)
    return run


def _graph(nodes: Mapping[str, Any]) -> _Graph:
    last = next(reversed(list(nodes.values())), None)
    known = None if last is None else _graphs.get(last)
    if known is None or known.nodes_id != id(nodes):
        [guard_of] = _guard_of
        known = _Graph(id(nodes), code_in(nodes, guard_of), WeakSet(services_in(nodes, guard_of)))
        if last is not None:
            _graphs[last] = known
    return known
