"""Tell whose thread a question is on, when graphs share a checkpointer and node names.

A checkpoint does not say which graph wrote it. A name settles it where there is one. Otherwise
the code that asked must be the code that this graph has in that node.
"""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from recovery_engine.core.services import Services
from recovery_engine.core.step import Step
from recovery_engine.graph.host import source_of
from recovery_engine.ledger.ledger import Store
from recovery_engine.protect import guard_of
from recovery_engine.worker.target import Guard

_log = logging.getLogger("recovery_engine")


def wrote(graph: Any, origin: Mapping[str, Any], metadata: Mapping[str, Any]) -> bool:
    """Return whether `graph` asked from `origin`. `metadata` is that of the thread's checkpoint."""
    ours = (graph.config or {}).get("metadata") or {}
    for key in ("graph_id", "lc_agent_name"):
        if key in ours and key in metadata:
            return bool(ours[key] == metadata[key])
    if _is_agent(ours) and ("lc_agent_name" in ours) != ("lc_agent_name" in metadata):
        return False
    first, *inner = (part.partition(":")[0] for part in origin["namespace"].split("|"))
    nodes = [graph.nodes[first]]
    if inner:
        nodes = [node for name, node in _nested(graph.nodes[first]) if name == inner[-1]]
    sources = [_sources(node) for node in nodes]
    if not sources or any(known is None or origin["source"] in known for known in sources):
        return True
    _explain_once(inner[-1] if inner else first, origin["source"])
    return False


def guard_at(graph: Any, namespace: str) -> Guard:
    """Follow a task's namespace down through the graph's nodes, and say if a guard is there."""
    parts = (part.partition(":")[0] for part in namespace.split("|"))
    graphs, around, guarded = [graph], False, False
    for name in (part for part in parts if not part.isdigit()):
        nodes = [each.nodes[name] for each in graphs if name in getattr(each, "nodes", ())]
        around = around or guarded
        if not nodes:
            return "around" if around else "unseen"
        guarded = all(guard_of(node.bound) for node in nodes)
        graphs = [inner for node in nodes for inner in node.subgraphs]
    return "there" if guarded else "around" if around else "gone"


def services_for(store: Store, graph: Any) -> Services:
    """Return services for that ledger with the rules, masks and listeners of the graph's engine."""
    engines, name = services_of(graph), store.journal.database.name
    own = next((each for each in engines if each.store.journal.database.name == name), None)
    return own or (replace(engines[0], store=store) if engines else Services(store=store))


def services_of(graph: Any) -> list[Services]:
    """Return the services behind each guarded node of the graph and of its subgraphs."""
    inner = (node for outer in graph.nodes.values() for _, node in _nested(outer))
    return [
        guard.services
        for node in (*graph.nodes.values(), *inner)
        if (guard := guard_of(node.bound))
    ]


def _is_agent(metadata: Mapping[str, Any]) -> bool:
    return metadata.get("ls_integration") == "langchain_create_agent"


def _nested(node: Any) -> Iterator[tuple[str, Any]]:
    for subgraph in node.subgraphs:
        for name, inner in getattr(subgraph, "nodes", {}).items():  # A remote one has none.
            yield name, inner
            yield from _nested(inner)


def _sources(node: Any) -> set[str] | None:
    """Return the names of the code that can ask in this node, or None if that cannot be told."""
    if (tools := getattr(node.bound, "tools_by_name", None)) is not None:
        return {"", *tools}
    guard = guard_of(node.bound)
    return {"", source_of(guard.fn)} if isinstance(guard, Step) else None


@cache
def _explain_once(node: str, source: str) -> None:
    _log.warning(
        "Threads that paused in '%s' are left alone, because this graph's node '%s' runs other "
        "code. If they are this graph's, resume them with Command(resume=), or under the old name.",
        source,
        node,
    )
