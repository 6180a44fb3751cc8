"""Tell which graph paused a thread, when graphs share a checkpointer and node names.

A checkpoint does not say which graph wrote it. A name settles it where there is one. Otherwise
the code that asked must be the code that this graph has in that node.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from recovery_engine.core.services import Services, log
from recovery_engine.graph.guards import code_in, services_in, sources_of
from recovery_engine.ledger.ledger import Store
from recovery_engine.ledger.questions import Paused
from recovery_engine.ledger.runs import StoredRun
from recovery_engine.protect import guard_of
from recovery_engine.worker.target import Guard, Objection


def objection_to(
    graph: Any, paused: Paused, run: StoredRun, metadata: Mapping[str, Any] | None
) -> Objection | None:
    """Return why `graph` is not the one that asked. `metadata` is that of the checkpoint."""
    origin, ours = paused.origin, (graph.config or {}).get("metadata") or {}
    has_the_code = bool(run.code) and set(run.code) <= set(code_in(graph.nodes, guard_of))
    if metadata is None:
        why = "its checkpoint is not in the checkpointer: it was never saved, or it was deleted"
        return Objection(why, is_sure=has_the_code and paused.is_about_its_run)
    key = next((k for k in ("graph_id", "lc_agent_name") if k in ours and k in metadata), None)
    if key is not None and ours[key] != metadata[key]:
        return Objection(f"it belongs to the graph '{metadata[key]}', which no worker has taken")
    if paused.is_about_its_run:
        why = "a node, function or tool of its graph has been renamed or removed since"
        return None if has_the_code else Objection(why, is_sure=key is not None)
    if (outermost := _names_in(origin.namespace)[0]) not in graph.nodes:
        return Objection(f"the worker's graph has no node '{outermost}'", is_sure=key is not None)
    if key is not None:
        return None
    if _is_agent(ours) and ("lc_agent_name" in ours) != ("lc_agent_name" in metadata):
        return Objection("it belongs to an agent of another name, which no worker has taken")
    *_, nodes = _nodes_along(graph, origin.namespace)
    sources = [sources_of(node, guard_of) for node in nodes]
    if not sources or any(known is None or origin.source in known for known in sources):
        return None
    _explain_once(node := _names_in(origin.namespace)[-1], origin.source)
    return Objection(f"it paused in '{origin.source}', and node '{node}' runs other code now", True)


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
    return services_in(graph.nodes, guard_of)


def _is_agent(metadata: Mapping[str, Any]) -> bool:
    return metadata.get("ls_integration") == "langchain_create_agent"


@cache
def _explain_once(node: str, source: str) -> None:
    log.warning(
        "Threads that paused in '%s' are left alone, because this graph's node '%s' runs other "
        "code. If they are this graph's, resume them with Command(resume=), or under the old name.",
        source,
        node,
    )
