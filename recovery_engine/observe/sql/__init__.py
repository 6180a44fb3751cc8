"""Observe SQL. `statement.py` follows a statement, and each other file fits a driver to it."""
