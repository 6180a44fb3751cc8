"""Tell a library's own upkeep, such as a log line or a checkpoint, from the program's work.

It goes by who is calling, from the observed function up to the start of the attempt.
"""

import sys
from functools import cache
from types import FrameType

_STARTS = (
    *("recovery_engine.core.guard", "recovery_engine.core.attempt"),
    *("asyncio.events", "asyncio.runners"),
)
"""Where an attempt or a task begins. What called these has no part in its work."""

# None of these modules calls the program's own work, as a tracing decorator would.
_MODULES = (
    # What happens once, at an import or at first use.
    *("importlib._bootstrap", "platform", "uuid", "ctypes.util", "cpuinfo", "distro"),
    *("multiprocessing.resource_tracker", "matplotlib.font_manager", "tiktoken.load"),
    *("huggingface_hub.file_download", "redis.lock", "redis.asyncio.lock"),
    # Credentials.
    *("botocore.credentials", "azure.identity", "msal", "google.oauth2", "google.auth._default"),
    *("google.auth._cloud_sdk", "google.auth.compute_engine", "keyring"),
    # Logs and telemetry.
    *("logging", "loguru._handler", "structlog._output", "sentry_sdk.transport"),
    *("langchain_core.tracers.langchain", "langsmith.client", "langsmith.env", "posthog.request"),
    *("langsmith._internal._background_thread", "opentelemetry.exporter", "chromadb.telemetry"),
    *("ddtrace.internal.writer", "segment.analytics.request", "mlflow.tracing.export"),
    # Caches.
    *("requests_cache.backends", "yfinance.cache"),
    # The engine's and LangGraph's records.
    *("recovery_engine.ledger", "langgraph.checkpoint", "langgraph.store", "langgraph.cache"),
    # These start an MCP server and carry its calls. `mcp.py` reports the calls themselves.
    *("mcp.client.stdio", "mcp.client.sse", "mcp.client.streamable_http", "mcp.client.auth"),
)
_PREFIXES = tuple(f"{module}." for module in _MODULES)

# diskcache also has counters and queues, and its `memoize` calls the program's own work.
_OF_DISKCACHE = frozenset({"__init__", "reset", "get", "set", "touch", "expire", "cull"})

# A program can have subclasses of its own, in any module.
_CLASSES = frozenset({"BaseCheckpointSaver", "BaseStore", "BaseCache"})
_THEIR_WRITES = frozenset(
    f"{prefix}{name}" for prefix in ("", "a") for name in ("put", "put_writes", "batch", "update")
)


def is_upkeep() -> bool:
    """Return whether a library's upkeep is the caller of the running code."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and (module := str(frame.f_globals.get("__name__"))) not in _STARTS:
        name = frame.f_code.co_name
        if _keeps_house(module) or (module == "diskcache.core" and name in _OF_DISKCACHE):
            return True
        if name in _THEIR_WRITES:
            classes = type(frame.f_locals.get("self")).__mro__
            if any(k.__name__ in _CLASSES and k.__module__.startswith("lang") for k in classes):
                return True
        frame = frame.f_back
    return False


@cache
def _keeps_house(module: str) -> bool:
    return f"{module}.".startswith(_PREFIXES)
