"""Read a tool call's arguments and errors, and coordinate calls that run in parallel."""
