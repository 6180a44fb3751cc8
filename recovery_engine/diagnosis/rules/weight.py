"""How much each piece of evidence counts. The heaviest piece decides."""

from enum import IntEnum, auto


class Weight(IntEnum):
    """How much a piece of evidence counts, from the lightest to the heaviest."""

    NOTHING = auto()
    LAST_RESORT = auto()
    """A class that is raised for anything, such as ValueError."""
    VAGUE = auto()
    """A word that only suggests, such as "invalid"."""
    WRAPPER = auto()
    """Something that other faults travel in: a 500, "connection error"."""
    GENERIC = auto()
    """A refusal without its reason: a 400, `invalid_request_error`."""
    PHRASE = auto()
    TYPE = auto()
    """A class, or a code that only restates a status."""
    STATUS = auto()
    REASON = auto()
    """A phrase that says why a status was given: a 403 that is a rate limit."""
    CODE = auto()
    """A provider's, database's or operating system's code for one fault."""
    OVERRULING = auto()
    """A phrase for a fault that providers file under a misleading code, such as spent credit."""
    LOCAL = auto()
    """A class whose message quotes arbitrary names and values, so its words mean nothing."""
    CERTAIN = auto()


Table = dict[tuple[str, Weight], str]
"""Maps a code and a weight to the entries that give them."""
