"""Give a resumed run the application's own `configurable` and `metadata`, such as a user's id.

LangGraph copies their plain values into each checkpoint's metadata, but does not pass them to the
next run. A question notes which names were where, so the values stay out of the ledger.
"""

from collections.abc import Mapping
from typing import Any

_PARTS = ("configurable", "metadata")
_LANGGRAPHS = ("__", "checkpoint_", "langgraph_")
_PER_RUN = {"thread_id", "run_id", "task_id"}
_OVERWRITTEN = {"source", "step", "parents"}
"""In a checkpoint's metadata these hold LangGraph's own values."""


def names_in(config: Mapping[str, Any]) -> dict[str, list[str]]:
    """Return the names whose values a checkpoint keeps, under "configurable" and "metadata".

    The other names in `configurable` are listed under "unsaved".
    """
    own = {part: _own(config.get(part) or {}) for part in _PARTS}
    saved = own["configurable"] | own["metadata"]
    names = {
        part: [name for name, value in own[part].items() if _is_kept(name, value, saved[name])]
        for part in _PARTS
    }
    return names | {"unsaved": sorted(own["configurable"].keys() - {*names["configurable"]})}


def restored(
    config: Mapping[str, Any], names: Mapping[str, list[str]], saved: Mapping[str, Any]
) -> Any:
    """Return `config`, with the values that it lacks taken from a checkpoint's metadata."""
    earlier = {part: {n: saved[n] for n in names.get(part, ()) if n in saved} for part in _PARTS}
    return {**config, **{part: earlier[part] | (config.get(part) or {}) for part in _PARTS}}


def _own(values: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in values.items()
        if isinstance(name, str) and value is not None
        if name not in _PER_RUN and not name.startswith(_LANGGRAPHS)
    }


def _is_kept(name: str, value: Any, saved: Any) -> bool:
    return isinstance(value, str | int | float) and name not in _OVERWRITTEN and value == saved
