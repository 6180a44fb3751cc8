"""Stand between a run and its streams, where LangChain reports an error before any guard has it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from langchain_core.tracers.event_stream import _AstreamEventsCallbackHandler
from langgraph._internal._constants import ERROR
from langgraph.pregel._loop import PregelLoop
from langgraph.pregel._tools import StreamToolCallHandler

from recovery_engine.graph.internals.loops import outward

Change = Callable[[Any], Any]


def filter_streams(loop: Any, owner: object, error: Change, output: Change) -> None:
    """Pass each error, and each tool's output, through these on its way into the run's streams."""
    if loop.stream is not None and not loop.stream.modes.isdisjoint(("tasks", "debug")):
        vars(loop).setdefault("recovery_errors", []).append(error)
    for handler in getattr(loop.manager, "inheritable_handlers", ()):
        is_tools = isinstance(handler, StreamToolCallHandler)
        if not (is_tools or isinstance(handler, _AstreamEventsCallbackHandler)):
            continue
        # One `astream_events` may see many runs.
        if owner not in (owners := vars(handler).setdefault("recovery_filters", [])):
            owners.append(owner)
            (_filter_tools if is_tools else _filter_events)(handler, error, output)


def _filter_tools(handler: Any, error: Change, output: Change) -> None:
    failed, ended = handler._error, handler._end
    handler._error = lambda raised, **about: failed(error(raised), **about)
    handler._end = lambda result, **about: ended(output(result), **about)


def _filter_events(handler: Any, error: Change, output: Change) -> None:
    send = handler._send

    def send_changed(event: Any, kind: str) -> None:
        data = event["data"]
        if event["event"].endswith("_error") and "error" in data:
            event = event | {"data": data | {"error": error(data["error"])}}
        elif event["event"] == "on_tool_end":
            event = event | {"data": data | {"output": output(data["output"])}}
        send(event, kind)

    handler._send = send_changed


_plain_output_writes = PregelLoop.output_writes


@wraps(_plain_output_writes)
def _output_writes(loop: Any, task_id: str, writes: Any, **more: Any) -> None:
    if any(write[0] == ERROR for write in writes):
        *_, root = outward(loop)
        for change in vars(root).get("recovery_errors", ()):
            writes = [(to, change(what) if to == ERROR else what) for to, what in writes]
    _plain_output_writes(loop, task_id, writes, **more)


PregelLoop.output_writes = _output_writes  # type: ignore[assignment, method-assign]
