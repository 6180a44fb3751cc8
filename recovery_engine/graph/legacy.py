"""Read what releases 0.1.0 and 0.2.0 saved in a thread, in the forms that are used today.

They ran each recovery, batch's question and undo as a private graph, with a node for each stage.
"""

from collections.abc import Callable, Iterator
from typing import Any

from recovery_engine.graph.internals import scopes

_TO_NODE = "branch:to:"


def stage_in(found: Any) -> dict[str, Any]:
    """Turn a private graph's latest checkpoint into what `Stages` saves."""
    checkpoint, writes = found.checkpoint, found.pending_writes or ()
    values, private = checkpoint["channel_values"], found.config["configurable"]["checkpoint_ns"]
    state = values.get("recovery") or values.get("__start__", {}).get("recovery", {})
    # A stage may have finished, and been killed before its checkpoint was written.
    finished = [value for _, channel, value in writes if channel == "recovery"]
    state = _with_remedies(finished[-1] if finished else state)
    nodes = [name.removeprefix(_TO_NODE) for name in values if name.startswith(_TO_NODE)]
    if finished or not nodes:
        return {"state": state, "namespace": f"{private}|{state.get('stage')}:0", "answers": []}
    graph = [checkpoint["id"], private, found.metadata["step"] + 1, nodes[0]]
    task_id = scopes.node_task_id(*graph)
    return {
        "state": state,
        "namespace": f"{private}|{nodes[0]}:{task_id}",
        "answers": scopes.answers_in(writes, task_id),
        "graph": graph,
        "task_results": scopes.task_results_in(writes),
    }


def finished_tasks(saved: dict[str, Any]) -> Callable[[str, int], list[Any]]:
    """Return a function that gives, by name and number, the result of a stage's finished `@task`.

    The result comes in a list, which is empty for a task that the old stage had not finished.
    """

    def result_of(name: str, number: int) -> list[Any]:
        if not (results := saved.get("task_results")):
            return []
        checkpoint_id, namespace, step, node = saved["graph"]
        id = scopes.called_task_id(checkpoint_id, namespace, step, node, name, number)
        return [results[id]] if id in results else []

    return result_of


def _with_remedies(state: dict[str, Any]) -> dict[str, Any]:
    """Gather what a tool's or a model's failure allowed, which was spread over the state."""
    for_model, mend = bool(state.get("feedback")), state.get("next_mend")
    only = "the model" if for_model or state.get("returned") else mend
    remedies = {
        "alternatives": only and [only],
        "fixable": not for_model,
        "for_the_model": bool(for_model or mend),
        "asks_left": state.get("asks_left"),
        "worth_a_retry": bool(state.get("worth_a_retry")),
    }
    return state and state | {"remedies": remedies}


def batch_state(state: dict[str, Any]) -> dict[str, Any]:
    """Give a batch's state its stage, which used to follow from its answer and its attempt."""
    choice = (state.get("answer") or {}).get("choice")
    if choice in ("cancel", "undo"):
        return state | {"stage": "undo"}
    asks = choice or state["attempt"].get("strategy") == "escalate"
    return state | {"stage": "escalate" if asks else "retry", "ordered": True}


def records_in(found: Any, channel: str) -> Iterator[Any]:
    """Yield the records that 0.1.0 wrote in a checkpoint, as kind, key, version and record."""
    # A user's graph may have channels named "exchange" and "batch" too.
    namespace = found.config["configurable"]["checkpoint_ns"]
    if namespace.startswith("a2a:") and (leg := found.checkpoint["channel_values"].get("exchange")):
        yield "exchange", 0, 0, leg
    for _, name, value in found.pending_writes or ():
        if name == channel and isinstance(value, dict):
            kind = "output" if "output" in value else "answers"
            yield kind, value["call"], len(value.get("answers", ())), value
        elif name == "batch" and namespace.endswith("|recovery:batch"):
            yield value
