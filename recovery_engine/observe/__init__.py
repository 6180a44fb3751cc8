"""Watches the HTTP requests of an unsafe attempt, whose last error speaks only for the last one.

`attempt` holds what one attempt was seen to do, `clients` has the wrappers that tell it,
`threads` those that follow it into other threads, and `installing` puts them in place.
"""

from recovery_engine.observe.attempt import Watch, unwatched
from recovery_engine.observe.installing import install, watching

__all__ = ["Watch", "install", "unwatched", "watching"]
