"""LangGraph's loop, which is one run of one graph, and the two changes that we make to it."""

import asyncio
import concurrent.futures
import re
import threading
import time
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial, wraps
from itertools import takewhile
from typing import Any

from langgraph._internal._constants import (
    CONFIG_KEY_CALL,
    CONFIG_KEY_CHECKPOINTER,
    CONFIG_KEY_REPLAY_STATE,
    CONFIG_KEY_RESUMING,
    CONFIG_KEY_SCRATCHPAD,
    CONFIG_KEY_TASK_ID,
)
from langgraph.pregel._loop import AsyncPregelLoop, PregelLoop

from recovery_engine.core.call import Call, data_digest, running
from recovery_engine.core.inner_graphs import name_for
from recovery_engine.core.intent import refuse_a_rerun
from recovery_engine.core.modes import Mode, runs_here
from recovery_engine.protocol.questions import short_id

PRIVATE = "recovery:"
"""How the last part of the namespace begins in which a call's recovery is saved."""

_STAGE = re.compile(r"\|\d{18}\b")
THREAD_PATIENCE = 5


class _NothingToSave:
    def result(self) -> None: ...

    def __await__(self) -> Iterator[None]:
        return iter(())


# Under durability="sync", which resuming needs, a loop waits for its last save. One that has no
# checkpointer, as a subgraph may, has never set this attribute and would crash.
if not hasattr(PregelLoop, "_put_checkpoint_fut"):
    PregelLoop._put_checkpoint_fut = _NothingToSave()  # type: ignore[assignment]

_plain_init = PregelLoop.__init__


@wraps(_plain_init)
def _init(loop: Any, input: Any, *, config: Any, checkpointer: Any, **rest: Any) -> None:
    """Start a graph. If a failed attempt of the guarded call had started it, resume that run.

    A call may reach its graph through any code and with any config, so this is the one place that
    sees it start. Outside a guarded call nothing changes.
    """
    conf, call = config["configurable"], running.get()
    loop.recovery_call, loop.recovery_resumed_by, names = call, None, {}
    if call is not None and checkpointer is not None and _saves_with_its_parent(conf):
        names = _names(call, loop_of(conf).recovery_call, rest["nodes"], input)
        loop.recovery_resumed_by = tuple(names)
    found = {name: call.graphs.to_resume(name) for call, name in names.items()}
    if wrote := [each for each in names if each.graphs.wrote]:
        refuse_a_rerun(wrote, next(iter(names)).lineage())  # No intent would hold a request back.
    # A graph with a memory of its own has one namespace for all its runs, and no task's id in it.
    remembers = ":" not in (namespace := conf.get("checkpoint_ns", ""))
    if remembers and call is not None and _STAGE.search(namespace):
        conf = conf | {"checkpoint_ns": _STAGE.sub("", namespace)}
        config = {**config, "configurable": conf}
    earlier = [at for at in found.values() if at and remembers == (":" not in at)]
    if earlier:
        conf[CONFIG_KEY_SCRATCHPAD].subgraph_counter()  # Later graphs keep their numbers.
        unnumbered = replace(conf[CONFIG_KEY_SCRATCHPAD], subgraph_counter=int)
        conf = conf | {"checkpoint_ns": earlier[0], CONFIG_KEY_SCRATCHPAD: unnumbered}
        conf |= {CONFIG_KEY_RESUMING: True, CONFIG_KEY_REPLAY_STATE: None}
        config = {**config, "configurable": conf}
    _plain_init(loop, input, config=config, checkpointer=checkpointer, **rest)
    for call, name in names.items():
        call.graphs.started(name, loop.config["configurable"]["checkpoint_ns"])


PregelLoop.__init__ = _init  # type: ignore[assignment, method-assign]


def _saves_with_its_parent(conf: Mapping[str, Any]) -> bool:
    if CONFIG_KEY_TASK_ID not in conf or CONFIG_KEY_CALL not in conf:
        return False
    parent = loop_of(conf)
    same_thread = parent.config["configurable"].get("thread_id") == conf.get("thread_id")
    return same_thread and parent.checkpointer is not None and hasattr(parent, "recovery_call")


def _names(
    call: Call, outside: Call | None, nodes: Mapping[str, Any], input: Any
) -> dict[Call, str]:
    """Return the name by which each guarded call in the parent's task knows this graph."""
    kind = name_for(short_id(" ".join(sorted(nodes)), 6), data_digest(input, without_ids=True))
    names, name = {}, f"{kind}#{call.count(kind)}"
    for each in takewhile(lambda each: each is not outside, call.lineage()):
        names[each], name = name, f"{each.place}/{name}"
    return names


def new_stage_namespace(namespace: str) -> str:
    """Return a new namespace beneath a task's, for one stage of a recovery.

    LangGraph takes a part of digits for a subgraph's number, and so looks past it for the parent.
    """
    return f"{namespace}|{uuid.uuid4().int % 10**18:018}"


def scheduler(conf: Mapping[str, Any]) -> Any:
    """Return the partial by which a task starts others. It holds the task and its loop."""
    call = conf[CONFIG_KEY_CALL]
    while not isinstance(call, partial):  # A node's own `timeout=` puts a function around it.
        call = call.__closure__[call.__code__.co_freevars.index("call")].cell_contents
    return call


def loop_of(conf: Mapping[str, Any]) -> Any:
    """Return the loop that runs the task with this `configurable`."""
    return scheduler(conf).keywords["schedule_task"].__self__


def is_async(loop: Any) -> bool:
    return isinstance(loop, AsyncPregelLoop)


def outward(loop: Any) -> Iterator[Any]:
    """Yield this loop, then those of the graphs around it."""
    yield loop
    if loop.is_nested and CONFIG_KEY_CALL in (conf := loop.config["configurable"]):
        yield from outward(loop_of(conf))


def keep_out_of_cache(conf: Mapping[str, Any]) -> None:
    """Keep the output of this task, and of those around it, from a node's `cache_policy`."""
    around = (loop.config["configurable"] for loop in outward(loop_of(conf)) if loop.is_nested)
    for each in (conf, *around):
        if CONFIG_KEY_CALL in each:
            object.__setattr__(scheduler(each).args[0](), "cache_key", None)


def outermost_unsaved_graph(loop: Any) -> Any:
    """Return the outermost enclosing graph that saves no checkpoints, or None.

    Task ids under it change on every run, so nothing inside it can pause.
    """
    if not loop.is_nested:
        return None if loop.checkpointer is not None else loop
    found, thread_id = None, loop.config["configurable"].get("thread_id")
    for each in outward(loop):
        conf = each.config["configurable"]
        offered = conf.get(CONFIG_KEY_CHECKPOINTER) and conf.get("thread_id") == thread_id
        if each.checkpointer is None and (offered or each is loop):
            found = each
    return found


def lasting_name(loop: Any, namespace: str, purpose: str = "", call_id: str = "") -> str:
    """Return a name that outlasts the run, for a task inside a subgraph that saves nothing.

    Those with the same path and `purpose` are numbered in the order in which they come.
    """
    outermost = outermost_unsaved_graph(loop)
    above = outermost.config["configurable"].get("checkpoint_ns", "")
    path = "|".join(part.partition(":")[0] for part in namespace.removeprefix(above).split("|"))
    alike = vars(outermost).setdefault("recovery_tasks", {}).setdefault((path, purpose), {})
    return f"{above}{path}#{alike.setdefault((namespace, call_id), len(alike))}{purpose}"


def node_names(namespace: str) -> list[str]:
    """Return the nodes in a namespace, without subgraphs' numbers or a recovery's own parts."""
    parts = namespace.split("|")
    ours = {at + n for at, part in enumerate(parts) if part.startswith(PRIVATE) for n in (0, 1)}
    names = (part.partition(":")[0] for at, part in enumerate(parts) if at not in ours)
    return [name for name in names if not name.isdigit()]


def is_resumed_by(loop: Any, call: object) -> bool:
    """Return whether a retry of `call` resumes this loop from its checkpoints."""
    for each in outward(loop):
        if (calls := getattr(each, "recovery_resumed_by", None)) is None:
            break
        if call in calls:
            return True
    return False


async def stored(loop: Any, mode: Mode) -> bool:
    """Wait for the loop's latest checkpoint, and raise if saving it failed. False if it gave up."""
    saving = loop._put_checkpoint_fut
    if isinstance(saving, concurrent.futures.Future):
        if mode.is_async and not saving.done():
            await asyncio.wait([asyncio.wrap_future(saving)])
    elif isinstance(saving, asyncio.Future) and not saving.done():
        if mode.is_async and saving.get_loop() is asyncio.get_running_loop():
            await asyncio.wait([saving])
        elif not await mode.hook(_wait_on_a_thread, loop, saving):
            return False
    saving.result()
    return True


def _wait_on_a_thread(loop: Any, saving: "asyncio.Future[Any]") -> bool:
    """Wait a limited time, since sync nodes may hold every thread that the checkpointer needs."""
    if runs_here(saving.get_loop()):
        return False
    deadlines = vars(loop).setdefault("recovery_deadlines", {})
    give_up = deadlines.setdefault(loop.step, time.monotonic() + THREAD_PATIENCE)
    done = threading.Event()
    saving.get_loop().call_soon_threadsafe(saving.add_done_callback, lambda _: done.set())
    return done.wait(max(0, give_up - time.monotonic()))


def subgraphs_as_read(loop: Any) -> Iterator[tuple[str, str]]:
    """Yield the namespace and checkpoint of each enclosing subgraph that has not moved on."""
    for each in outward(loop):
        if each.is_nested and each._loaded_latest and each._has_persisted_parent:
            read = each._initial_checkpoint_config["configurable"]
            if each.checkpoint["id"] == read["checkpoint_id"]:
                yield read["checkpoint_ns"], read["checkpoint_id"]
