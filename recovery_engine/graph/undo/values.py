"""Pack a call's input or result so that any checkpointer can save it and a new process read it.

LangGraph saves a state key by key, so the state's own class need not be one that it can load.
"""

import dataclasses
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import reduce
from typing import Any

from pydantic import BaseModel, RootModel

from recovery_engine.graph.records import Record


def pack(value: Any, check_storable: Callable[[Any], None]) -> Record:
    if isinstance(value, BaseModel) and not isinstance(value, RootModel):
        fields = dict(value)
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = {f.name: getattr(value, f.name, None) for f in dataclasses.fields(value)}
    elif type(value) is dict:
        fields = value
    else:
        return {"value": value}
    storable = {}
    for name, each in fields.items():
        with suppress(Exception):  # Such as an untracked value, which no resumed run has either.
            check_storable(each)
            storable[name] = each
    return {"value": storable} | ({} if fields is value else {"class": _name_of(type(value))})


def unpack(packed: Record, classes: Iterable[Any]) -> Any:
    """Rebuild a packed value. Its class is looked for in `classes`, and then in its module.

    A class that is defined inside a function can only be found in `classes`.
    """
    if (name := packed.get("class")) is None:
        return packed["value"]
    module, _, path = name.partition(":")
    loaded = reduce(
        lambda at, part: getattr(at, part, None), path.split("."), sys.modules.get(module)
    )
    known: Iterable[Any] = (each for each in (*classes, loaded) if isinstance(each, type))
    if (found := next((each for each in known if _name_of(each) == name), None)) is None:
        return packed["value"]
    if issubclass(found, BaseModel):
        return found.model_validate(packed["value"], by_name=True)
    given = {f.name for f in dataclasses.fields(found) if f.init}
    made = found(**{name: each for name, each in packed["value"].items() if name in given})
    # Such as an id that the class makes up, and has now made up anew.
    for name, each in packed["value"].items():
        object.__setattr__(made, name, each)
    return made


def _name_of(kind: type) -> str:
    return f"{kind.__module__}:{kind.__qualname__}"
