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
    *_, nodes = _nodes_along(graph, origin["namespace"])
    sources = [_sources(node) for node in nodes]
    if not sources or any(known is None or origin["source"] in known for known in sources):
        return True
    _explain_once(_names_in(origin["namespace"])[-1], origin["source"])
    return False


def guard_at(graph: Any, namespace: str) -> Guard:
    """Return whether the node of a task's namespace is guarded, or one around it is."""
    around = guarded = False
    for nodes in _nodes_along(graph, namespace):
        around = around or guarded
        if not nodes:
            return "around" if around else "unseen"
        guarded = all(guard_of(node.bound) for node in nodes)
    return "there" if guarded else "around" if around else "gone"


def _nodes_along(graph: Any, namespace: str) -> Iterator[list[Any]]:
    """Yield the nodes for each part of a namespace. There are none inside a graph out of sight."""
    graphs = [graph]
    for name in _names_in(namespace):
        nodes = [each.nodes[name] for each in graphs if name in getattr(each, "nodes", ())]
        yield nodes
        graphs = [inner for node in nodes for inner in node.subgraphs]


def _names_in(namespace: str) -> list[str]:
    return [part.partition(":")[0] for part in namespace.split("|") if not part.isdigit()]


def services_for(store: Store, graph: Any) -> Services:
    """Return services for that ledger with the rules, masks and listeners of the graph's engine."""
    engines, name = services_of(graph), store.journal.database.name
    own = next((each for each in engines if each.store.journal.database.name == name), None)
    return own or (replace(engines[0], store=store) if engines else Services(store=store))


def services_of(graph: Any) -> list[Services]:
    """Return the services behind each guarded node of the graph and of its subgraphs."""
    inner = (node for outer in graph.nodes.values() for node in _nested(outer))
    return [
        guard.services
        for node in (*graph.nodes.values(), *inner)
        if (guard := guard_of(node.bound))
    ]


def _is_agent(metadata: Mapping[str, Any]) -> bool:
    return metadata.get("ls_integration") == "langchain_create_agent"


def _nested(node: Any) -> Iterator[Any]:
    for subgraph in node.subgraphs:
        for inner in getattr(subgraph, "nodes", {}).values():  # A remote one has none.
            yield inner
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
