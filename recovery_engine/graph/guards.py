"""Read from a compiled graph's nodes which engines guard it, and what code it runs."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from recovery_engine.core.services import Services
from recovery_engine.core.step import Step
from recovery_engine.protocol.questions import short_id

GuardOf = Callable[[Any], Any]
"""Returns the guard of a node's Runnable, or None."""


def services_in(nodes: Mapping[str, Any], guard_of: GuardOf) -> list[Services]:
    """Return the services behind each guarded node, and those of the subgraphs."""
    return [guard.services for node in _nested(nodes) if (guard := guard_of(node.bound))]


def code_in(nodes: Mapping[str, Any], guard_of: GuardOf) -> list[str]:
    """Return a short hash for each node and the function, or each tool, that it runs.

    Stored runs hold these, so never change how they are made.
    """
    named = ((name, sources_of(node, guard_of)) for name, node in nodes.items())
    return sorted(short_id(f"{name}/{s}", 6) for name, sources in named for s in sources or [""])


def sources_of(node: Any, guard_of: GuardOf) -> set[str] | None:
    """Return the names of the code that can ask in this node, or None if that cannot be told."""
    if (tools := getattr(node.bound, "tools_by_name", None)) is not None:
        return {"", *tools}
    guard = guard_of(node.bound)
    return {"", source_of(guard.fn)} if isinstance(guard, Step) else None


def source_of(fn: Any) -> str:
    """Return a name for a step's code that is the same in every process."""
    return str(getattr(fn, "__qualname__", ""))


def _nested(nodes: Mapping[str, Any]) -> Iterator[Any]:
    yield from nodes.values()
    for subgraph in (each for node in nodes.values() for each in node.subgraphs):
        yield from _nested(getattr(subgraph, "nodes", {}))  # A remote one has none.
