"""`engine.protect`: guard every node of a graph that is not guarded yet."""

import copy
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from langchain_core.runnables import RunnableBinding, RunnableWithFallbacks
from langchain_core.runnables.retry import RunnableRetry
from langgraph.graph import StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.prebuilt import ToolNode

from recovery_engine.agents.fallbacks import past_pauses
from recovery_engine.agents.internals import (
    check_langchain,
    coerce_to_runnable,
    function_of,
    is_model_node,
    middleware_in,
)
from recovery_engine.agents.tool_node import guard_tool_node
from recovery_engine.agents.tools import check_defaults, no_such, options_by_name
from recovery_engine.core.options import Options
from recovery_engine.graph.node import GUARD, Node, guard_node
from recovery_engine.graph.services import GraphServices
from recovery_engine.kinds.tool.context import ToolHandler

_GIVEN = "__recovery_options__"
"""The options that `protect` guarded a node with, so that the same call can be made again."""

Builder = StateGraph[Any, Any, Any, Any]
ByName = Mapping[str, Options]


def protect(services: GraphServices, builder: Any, nodes: ByName | None, defaults: Options) -> None:
    if not isinstance(builder, StateGraph):
        raise TypeError(
            f"protect needs a StateGraph, not {type(builder).__name__}. Call it before compile(); "
            "for create_agent, use engine.middleware()."
        )
    check_langchain()
    check_defaults(defaults)
    # Nothing changes unless every option is accepted.
    builder.nodes.update(_guarded(services, builder, options_by_name(nodes, "nodes"), defaults))


def _guarded(
    services: GraphServices, builder: Builder, options: ByName, defaults: Options
) -> dict[str, Any]:
    """New specs for the nodes that need them."""
    specs = {name: spec for name, spec in builder.nodes.items() if not spec.is_error_handler}
    for path in options:
        if path not in specs and path.partition("/")[0] not in specs:
            raise ValueError(no_such("node", path, specs))
    changed = {}
    for name, spec in specs.items():
        parts = {
            path.removeprefix(f"{name}/"): own
            for path, own in options.items()
            if path.startswith(f"{name}/") and path not in specs
        }
        guarded = _guard(services, name, spec.runnable, options.get(name, {}), parts, defaults)
        if guarded is not spec.runnable:
            changed[name] = replace(spec, runnable=guarded)
        if isinstance(node := guard_of(guarded), Node):
            node.ends_its_branch = _routes_only_by_command(builder, name, node)
    return changed


def _guard(
    services: GraphServices, name: str, node: Any, own: Options, parts: ByName, defaults: Options
) -> Any:
    """`parts` holds options for the tools of a ToolNode, or the nodes of a subgraph."""
    if guard_of(node) is not None:
        if (own or parts) and getattr(_unwrapped(node), _GIVEN, None) != (own, parts):
            raise ValueError(f"Node '{name}' is guarded already. Give its options where that is.")
        return node
    options: Options = {**defaults, **own}
    has_tools = isinstance(_unwrapped(node), ToolNode)
    if has_tools or isinstance(node, CompiledStateGraph):
        check_defaults(options)
    if isinstance(node, CompiledStateGraph):
        if own.get("undo") is not None:
            raise ValueError(
                f"Node '{name}' is a subgraph, whose nodes would each get this undo. Give it to "
                f"one of them, as '{name}/node', or wrap the whole with engine.node(graph, undo=)."
            )
        if own and _has_middleware(node):
            raise ValueError(
                f"Node '{name}' holds an agent that is guarded already. "
                "Give its options to that agent's engine.middleware()."
            )
        guarded = _guard_subgraph(services, node, parts, options)
        if node.checkpointer is not False:
            return guarded  # It can pause by itself.
        guarded = guard_node(services, guarded, {"name": name, "policy": options.get("policy")})
    elif has_tools:
        guarded = _guard_tools(services, node, parts, options, None)
    elif parts:
        path = f"{name}/{next(iter(parts))}"
        raise ValueError(f"'{path}' names nothing: '{name}' is not a subgraph or a ToolNode.")
    elif is_model_node(node):
        if own.get("undo") is not None:
            raise ValueError(f"Node '{name}' calls a model, and a reply cannot be undone.")
        guarded = guard_node(services, node, options | {"undo": None})
        getattr(guarded, GUARD).is_model = True
    else:
        guarded = guard_node(services, function_of(node), options)
        guarded = coerce_to_runnable(guarded, name=name, trace=False)
    setattr(_unwrapped(guarded), _GIVEN, (own, parts))
    return guarded


def _guard_tools(
    services: GraphServices, node: Any, parts: ByName, options: Options, around: ToolHandler | None
) -> Any:
    """Guard the ToolNode inside any bindings. A retry around it would repeat finished calls."""
    if isinstance(node, ToolNode):
        return guard_tool_node(services, node, parts, options, around)
    guard = partial(_guard_tools, services, _inside(node), parts, options)
    if isinstance(node, RunnableWithFallbacks):
        return past_pauses(node, guard)
    guarded = guard(around)
    return (
        guarded if isinstance(node, RunnableRetry) else node.model_copy(update={"bound": guarded})
    )


def _inside(node: Any) -> Any:
    if isinstance(node, RunnableWithFallbacks):
        return node.runnable
    return node.bound if isinstance(node, RunnableBinding | RunnableRetry) else None


def _unwrapped(node: Any) -> Any:
    return node if (inner := _inside(node)) is None else _unwrapped(inner)


def _has_middleware(node: Any) -> bool:
    if isinstance(node, CompiledStateGraph):
        return any(_has_middleware(spec.runnable) for spec in node.builder.nodes.values())
    return any(hasattr(middleware, GUARD) for middleware in middleware_in(node))


def _guard_subgraph(services: GraphServices, graph: Any, parts: ByName, options: Options) -> Any:
    """A copy, since the compiled graph may be in use elsewhere."""
    changed = _guarded(services, graph.builder, parts, options)
    if not changed:
        return graph
    builder = copy.copy(graph.builder)
    builder.nodes = graph.builder.nodes | changed
    nodes = {
        name: node.copy({"bound": changed[name].runnable, "subgraphs": None})
        for name, node in graph.nodes.items()
        if name in changed
    }
    return graph.copy({"builder": builder, "nodes": graph.nodes | nodes})


def guard_of(node: Any) -> Any:
    """What guards a node's Runnable, if anything does."""
    node = _unwrapped(node)
    holders = (
        node,
        getattr(node, "func", None),
        getattr(node, "afunc", None),
        *middleware_in(node),
    )
    return next((getattr(holder, GUARD) for holder in holders if hasattr(holder, GUARD)), None)


def _routes_only_by_command(builder: Builder, name: str, node: Node) -> bool:
    joined = any(name in starts for starts, _ in builder.waiting_edges)
    if joined or builder.branches.get(name) or any(start == name for start, _ in builder.edges):
        return False
    # With no edge out it is a last node, unless some node can be reached only by a Command.
    reached = {end for _, end in (*builder.edges, *builder.waiting_edges)}
    for branches in builder.branches.values():
        for branch in branches.values():
            reached |= set(branch.ends.values() if branch.ends else builder.nodes)
    for spec in builder.nodes.values():
        reached |= set(spec.ends or ())
    stranded = any(n not in reached and not s.is_error_handler for n, s in builder.nodes.items())
    return bool(node.ends_its_branch or builder.nodes[name].ends or stranded)
