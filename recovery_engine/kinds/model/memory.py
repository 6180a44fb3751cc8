"""Remember, within this process, how each model behaves and which mends its requests need."""

from collections import defaultdict
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from recovery_engine.core.recent import Recent
from recovery_engine.kinds.model.mends import NO_MENDS, Mends


@dataclass(slots=True)
class ModelMemory:
    gives_reasons: bool | None = None
    """Whether its streams end with a finish reason. None until that is known."""
    always: Mends = NO_MENDS
    """The mends that every request to it needs."""
    conversations: Recent[Mends] = field(default_factory=Recent)


Memories = defaultdict[str | None, ModelMemory]
"""The memories of a model, under None, and of its fallbacks, under their names."""

_by_engine: WeakKeyDictionary[object, dict[tuple[str, bool], Memories]] = WeakKeyDictionary()


def memories_of(engine: object, model: str, may_trim: bool) -> Memories:
    """Return the engine's memories of a model. They outlive an agent built for one request."""
    return _by_engine.setdefault(engine, {}).setdefault((model, may_trim), defaultdict(ModelMemory))
