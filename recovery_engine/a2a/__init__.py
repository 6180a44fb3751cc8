"""Serve a graph to other agents, and call them, with each failure sent as fixed words."""

from recovery_engine.resources import require

require("a2a", "a2a", "starlette", "sse_starlette")

from recovery_engine.a2a.app import create_app, dispatch  # noqa: E402
from recovery_engine.a2a.remote import RemoteAgent  # noqa: E402

__all__ = ["RemoteAgent", "create_app", "dispatch"]
