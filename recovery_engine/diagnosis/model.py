"""What the classifier says about an error."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self


class Category(StrEnum):
    """The kind of failure, which selects the strategy."""

    TRANSIENT = "transient"
    CONFIGURATION = "configuration"
    LOGIC = "logic"
    PERMANENT = "permanent"
    UNKNOWN = "unknown"


class Effect(StrEnum):
    """What the error tells about whether the failed call changed anything."""

    NONE = "none"
    """Certainly nothing: the request never left, or it was turned away."""
    POSSIBLE = "possible"
    """The error does not tell."""
    UNCONFIRMED_WRITE = "unconfirmed_write"
    """A POST or PATCH with no lasting idempotency key was redirected or left unanswered."""


@dataclass(frozen=True, slots=True)
class Diagnosis:
    """One error, read. Every text in it is redacted."""

    category: Category
    code: str
    retry_after: float | None
    summary: str
    hint: str
    rule: str
    fingerprint: str
    status: int | None = None
    effect: Effect = Effect.POSSIBLE
    subject: str | None = None
    """The variable, module, path or command that the error is about."""
    only_reads: bool = False
    """The call that failed was a read request or a model call."""

    def to_dict(self) -> dict[str, Any]:
        """Return the diagnosis as plain JSON data."""
        fields = {name: getattr(self, name) for name in self.__slots__}
        return fields | {"category": self.category.value, "effect": self.effect.value}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        """Read a diagnosis from what `to_dict` gave."""
        fields = dict(data)
        fields.update(category=Category(data["category"]), effect=Effect(data["effect"]))
        return cls(**fields)
