"""Observers, which add what an attempt does to its list of effects and change nothing else."""
