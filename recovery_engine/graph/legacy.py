"""Read what releases 0.1.0 and 0.2.0 saved in a thread, in the forms that are used today.

They ran each recovery, batch's question and undo as a private graph, with a node for each stage.
"""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from recovery_engine.core.results import Remedies
from recovery_engine.diagnosis import Diagnosis
from recovery_engine.graph.internals import scopes

_TO_NODE = "branch:to:"


def stage_in(found: Any) -> dict[str, Any]:
    """Turn a private graph's latest checkpoint into what `Stages` saves."""
    checkpoint, writes = found.checkpoint, found.pending_writes or ()
    values, private = checkpoint["channel_values"], found.config["configurable"]["checkpoint_ns"]
    # A node may have finished, and been killed before its checkpoint was written.
    written = {channel: value for _, channel, value in writes}
    latest = values.get("__start__", {}) | values | written
    saved = {"state": latest.get("recovery", {}), "undone": latest.get("answer", {}).get("undone")}
    nodes = [name.removeprefix(_TO_NODE) for name in values if name.startswith(_TO_NODE)]
    if "recovery" in written or not nodes:
        return saved | {"namespace": f"{private}|{saved['state'].get('stage')}:0", "answers": []}
    step = found.metadata["step"] + 1
    task_id = scopes.node_task_id(checkpoint["id"], private, step, nodes[0])
    return saved | {
        "namespace": f"{private}|{nodes[0]}:{task_id}",
        "answers": scopes.answers_in(writes, task_id),
        "old_node": [checkpoint["id"], step, nodes[0], scopes.task_writes_in(writes)],
    }


def with_remedies(saved: dict[str, Any], kind: Any) -> dict[str, Any]:
    """Add what a tool's or a model's failure allows, which used to be worked out when needed."""
    if "remedies" in saved:
        return saved
    state, remedies = kind.state.restore(saved), Remedies()
    if state.returned:
        again = bool(saved.get("worth_a_retry"))
        remedies = Remedies(alternatives=["the model"], worth_a_retry=again)
    elif hasattr(state, "feedback"):
        remedies = kind.remedies(Diagnosis.from_dict(state.diagnosis), state.may_have_acted)
    elif hasattr(state, "fallback"):
        mend, falls_back = saved.get("next_mend"), saved.get("falls_back")
        others = [n for n in kind.untried if falls_back or not kind.step.alternatives[n].borrowed]
        remedies = Remedies(
            alternatives=[mend] if mend else others,
            for_the_model=bool(mend or (falls_back and others)),
            asks_left=saved.get("asks_left"),
        )
    return saved | {"remedies": asdict(remedies)}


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
