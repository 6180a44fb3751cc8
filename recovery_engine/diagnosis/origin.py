"""Tell what kind of evidence a diagnosis rests on."""

from enum import Enum


class Origin(Enum):
    """The kind of rule that made a diagnosis. The value is how `Diagnosis.rule` begins."""

    USER_RULE = "rule"
    FAILURE = "failure"
    """A `Failure` was raised that states its own category or code."""
    CLASS_NAME = "name"
    WORDS = "words"
    """Only a phrase in the error's text points to it."""
    READER = "reader"
    OTHER = ""


def origin_of(rule: str) -> Origin:
    """Return the origin of the diagnosis whose `rule` this is."""
    prefix = rule.partition(":")[0]
    return next((origin for origin in Origin if origin.value == prefix), Origin.OTHER)
