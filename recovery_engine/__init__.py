"""Error recovery for LangGraph agents: read the error, pick a strategy, record it, ask a person."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from recovery_engine.batch import BulkResult, FailedItem
    from recovery_engine.core.call import current_attempt
    from recovery_engine.diagnosis import Category, Diagnosis, Failure, Rule, classify, redact
    from recovery_engine.engine import Engine
    from recovery_engine.ledger.ledger import Ledger
    from recovery_engine.ledger.records import Attempt, Incident, Run
    from recovery_engine.protocol.errors import (
        AlreadyAnswered,
        Escalated,
        InvalidAnswer,
        LedgerError,
        Stopped,
    )
    from recovery_engine.protocol.findings import Applied, NotApplied
    from recovery_engine.protocol.policy import Policy
    from recovery_engine.protocol.questions import Escalation
    from recovery_engine.worker.resumer import Resumed
    from recovery_engine.worker.worker import Worker

__all__ = [
    "AlreadyAnswered",
    "Applied",
    "Attempt",
    "BulkResult",
    "Category",
    "Diagnosis",
    "Engine",
    "Escalated",
    "Escalation",
    "FailedItem",
    "Failure",
    "Incident",
    "InvalidAnswer",
    "Ledger",
    "LedgerError",
    "NotApplied",
    "Policy",
    "Resumed",
    "Rule",
    "Run",
    "Stopped",
    "Worker",
    "classify",
    "current_attempt",
    "redact",
]

# Names load on first use, so that `classify` alone costs neither SQLAlchemy nor LangGraph.
_HOMES = {
    "diagnosis": ("Category", "Diagnosis", "Failure", "Rule", "classify", "redact"),
    "engine": ("Engine",),
    "worker.resumer": ("Resumed",),
    "ledger.ledger": ("Ledger",),
    "ledger.records": ("Attempt", "Incident", "Run"),
    "protocol.errors": ("AlreadyAnswered", "Escalated", "InvalidAnswer", "LedgerError", "Stopped"),
    "worker.worker": ("Worker",),
    "protocol.findings": ("Applied", "NotApplied"),
    "protocol.policy": ("Policy",),
    "protocol.questions": ("Escalation",),
    "batch": ("BulkResult", "FailedItem"),
    "core.call": ("current_attempt",),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            value = globals()[name] = getattr(import_module(f"{__name__}.{home}"), name)
            return value
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
