"""Carry out recorded answers: the resumer, its lease and targets, and the worker."""
