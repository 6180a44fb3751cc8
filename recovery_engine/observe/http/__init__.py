"""Observe HTTP. `request.py` follows a request, and each other file fits clients to it."""
