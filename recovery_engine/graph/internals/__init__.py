"""Everything that rests on LangGraph's private API. Importing it checks that none has moved."""

from recovery_engine.graph.internals.names import check_langgraph

check_langgraph()

from langgraph._internal._runnable import RunnableCallable  # noqa: E402

from recovery_engine.graph.internals.run import RootLoop  # noqa: E402
from recovery_engine.graph.internals.task import Task, ambient, ambient_is  # noqa: E402

__all__ = ["RootLoop", "RunnableCallable", "Task", "ambient", "ambient_is"]
