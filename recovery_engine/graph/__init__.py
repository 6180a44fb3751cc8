"""Recovery inside LangGraph: guarded nodes, and the host that saves, pauses and undoes."""
