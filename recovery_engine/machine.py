"""What the commands and the inbox need from this machine: a port, and the user's name."""

import getpass
import os
import socket


def listen(host: str, port: int) -> socket.socket:
    """Return a socket that listens there, or raise ValueError. An empty host means loopback."""
    if not 0 <= port <= 65535:
        raise ValueError(f"{port} is not a port. Give 1 to 65535, or 0 for any free one.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host or "127.0.0.1", port), family=family)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise ValueError(
            f"Cannot listen on {host!r}, port {port}: {cause}. Give another host or port."
        ) from None


def login_name() -> str | None:
    """Return who started this process. Under sudo that is the person, and not root."""
    try:
        return os.environ.get("SUDO_USER") or getpass.getuser()
    except (KeyError, OSError, ImportError):  # A container's user may have no name.
        return None
