"""The private names that we use, and the check that the installed libraries still have them.

The check reads classes and runs no graph, which would show up in the user's traces.
"""

import inspect
import re
from collections.abc import Iterator, Mapping
from functools import cache, reduce
from importlib import import_module
from types import CodeType, ModuleType
from typing import Any

from recovery_engine.resources import UnsupportedVersion, versions

Names = Mapping[str, str]
"""Maps "module" or "module:member" to the names in it. Those of a function are its parameters
and inner functions. A name with "=" is a parameter in that position."""

_LOOP = """
    _first channels interrupt_after interrupt_before manager output_writes put_writes specs stream
    _has_persisted_parent _initial_checkpoint_config _loaded_latest _put_checkpoint_fut
    _written_task_ids checkpoint checkpoint_config checkpoint_pending_writes checkpointer config
    checkpointer_put_writes durability input is_nested nodes stack status
    step submit tasks trigger_to_nodes
"""
_CALL = "task=0 schedule_task"

LANGGRAPH: Names = {
    "langchain_core.runnables.config": "var_child_runnable_config",
    "langchain_core.tools:BaseTool": "_arun _run",
    "langchain_core.tracers.context": "register_configure_hook",
    "langchain_core.tracers.event_stream:_AstreamEventsCallbackHandler": "_send",
    "langgraph._internal._constants": """
        CONFIG_KEY_CALL CONFIG_KEY_CHECKPOINTER CONFIG_KEY_DURABILITY CONFIG_KEY_NODE_ERROR
        CONFIG_KEY_READ CONFIG_KEY_REPLAY_STATE CONFIG_KEY_RESUME_MAP CONFIG_KEY_RESUMING
        CONFIG_KEY_RUNTIME CONFIG_KEY_SCRATCHPAD CONFIG_KEY_SEND
        CONFIG_KEY_TASK_ID ERROR INTERRUPT NO_WRITES NULL_TASK_ID PREVIOUS PULL RESUME RETURN
        TASKS
    """,
    "langgraph._internal._runnable": "coerce_to_runnable",
    "langgraph._internal._runnable:RunnableCallable": "afunc func kwargs trace",
    "langgraph._internal._runnable:RunnableSeq": "steps",
    "langgraph._internal._scratchpad:PregelScratchpad": """
        get_null_resume interrupt_counter resume subgraph_counter
    """,
    "langgraph.graph.state:StateNodeSpec": "ends is_error_handler runnable",
    "langgraph.prebuilt.tool_node": """
        ToolCallRequest ToolInvocationError _default_handle_tool_errors _handle_tool_error
        _infer_handled_types msg_content_output
    """,
    "langgraph.prebuilt.tool_node:ToolNode": """
        _afunc _awrap_tool_call _combine_tool_outputs _func _handle_tool_errors _messages_key
        _wrap_tool_call
    """,
    "langgraph.pregel._algo": "_xxhash_str",
    "langgraph.pregel._algo:LazyAtomicCounter": "_counter",
    "langgraph.pregel._algo:local_read": "channels=1",
    "langgraph.pregel._executor:AsyncBackgroundExecutor": "loop",
    "langgraph.pregel._loop:AsyncPregelLoop": f"{_LOOP} __aenter__ __aexit__",
    "langgraph.pregel._loop:SyncPregelLoop": f"{_LOOP} __enter__ __exit__",
    "langgraph.pregel._loop:PregelLoop.__init__": "input=1 checkpointer config nodes",
    "langgraph.pregel._read:PregelNode": "bound error_handler_node mapper subgraphs",
    "langgraph.pregel._retry:_TimedAttemptScope._guard_call": "call",
    "langgraph.pregel._runner:_acall": _CALL,
    "langgraph.pregel._runner:_call": _CALL,
    "langgraph.pregel._tools:StreamToolCallHandler": "_end _error",
    "langgraph.runtime:ExecutionInfo": "checkpoint_id node_attempt",
    "langgraph.runtime:Runtime": "control execution_info server_info",
    "langgraph.types": "_interrupt_id",
    "langgraph.types:Interrupt": "from_ns",
    "langgraph.types:PregelExecutableTask": "cache_key id name path proc writes",
}


def check_langgraph() -> None:
    refuse(_missing_in_langgraph(), "langgraph", "langgraph-prebuilt", "langchain-core")


@cache
def _missing_in_langgraph() -> list[str]:
    return missing(LANGGRAPH)


def refuse(gone: list[str], *packages: str) -> None:
    if gone:
        raise UnsupportedVersion(
            "recovery-engine cannot guard a graph, because names that it needs are missing from "
            f"the installed libraries: {', '.join(gone)}. "
            f"Installed: {', '.join(map(versions, packages))}. "
            "Install another of the supported releases, or upgrade recovery-engine. "
            "engine.step and engine.map still work."
        )


def missing(names: Names) -> list[str]:
    gone = []
    for place, wanted in names.items():
        module, _, member = place.partition(":")
        try:
            holder = reduce(getattr, member.split(".") if member else (), import_module(module))
        except (ImportError, AttributeError):
            gone.append(place.replace(":", "."))
            continue
        if _is_hidden(holder):
            continue
        has = set(_names_in(holder))
        absent = (name.partition("=")[0] for name in wanted.split() if name not in has)
        # The two loops share most of their attributes.
        gone += (re.sub(r":(Sync|Async)?", ".", f"{place}.{name}") for name in absent)
    return list(dict.fromkeys(gone))


def _is_hidden(holder: Any) -> bool:
    """Return whether another library has replaced a function with one that takes `*args`."""
    if isinstance(holder, ModuleType | type):
        return False
    return all(code.co_flags & inspect.CO_VARARGS for code in _code_of(holder))


def _names_in(holder: Any) -> Iterator[str]:
    if isinstance(holder, ModuleType):
        yield from dir(holder)
    elif isinstance(holder, type):
        # An instance's attributes show only in annotations, or in the methods that set them.
        for base in holder.__mro__:
            yield from vars(base)
            yield from vars(base).get("__annotations__", ())
            yield from vars(base).get("__dataclass_fields__", ())
            for method in filter(inspect.isfunction, vars(base).values()):
                for code in _code_of(method):
                    yield from code.co_names
    else:
        for code in _code_of(holder):
            for position, name in enumerate(code.co_varnames):
                yield from (name, f"{name}={position}")
            yield from (inner.co_name for inner in code.co_consts if isinstance(inner, CodeType))


def _code_of(fn: Any) -> Iterator[CodeType]:
    """Yield a function's code, if it has any, from under any tracing library's wrappers."""
    if isinstance(code := getattr(inspect.unwrap(fn), "__code__", None), CodeType):
        yield code
