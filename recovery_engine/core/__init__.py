"""A guarded call, its effects and its dependency, the healthy path and the recovery loop."""
