"""Tools for testing an agent's recovery."""

from typing import TYPE_CHECKING, Any

from recovery_engine.testing.clock import FakeClock
from recovery_engine.testing.faults import Faults
from recovery_engine.testing.service import FaultyService, Reply, Request

if TYPE_CHECKING:
    from recovery_engine.testing.model import FaultyModel

__all__ = ["FakeClock", "Faults", "FaultyModel", "FaultyService", "Reply", "Request"]


def __getattr__(name: str) -> Any:
    """Load `FaultyModel` on first use, because LangChain takes a second to import."""
    if name != "FaultyModel":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from recovery_engine.testing.model import FaultyModel

    return FaultyModel
