"""Fixes that ship with the engine. Each is opt-in, as `fix=`, and declines errors not its own.

None installs anything, or runs text taken from an error.
"""

import io
import os
from collections.abc import Callable
from pathlib import Path

from dotenv import dotenv_values

from recovery_engine.core import fixing
from recovery_engine.core.options import Fix
from recovery_engine.core.signals import find
from recovery_engine.diagnosis import Diagnosis, Failure
from recovery_engine.diagnosis.pasted import decode

__all__ = ["create_directory", "refresh_credentials", "reload_env"]

CREDENTIAL_CODES = ("AUTHENTICATION_FAILED", "SESSION_EXPIRED")


def reload_env(path: str | os.PathLike[str] = ".env") -> Fix:
    """For a missing variable that the file holds: set those of its variables that are not set."""

    def reload_env(diagnosis: Diagnosis) -> bool:
        if diagnosis.code != "MISSING_ENV_VAR" or not Path(path).is_file():
            return False
        data = Path(path).read_bytes()
        values = dotenv_values(stream=io.StringIO(decode(data), newline=None))
        new = {name: value for name, value in values.items() if value and not os.environ.get(name)}
        if not (values.get(diagnosis.subject) if diagnosis.subject else new):
            return False
        if garbled := [name for name, value in new.items() if _is_garbled(value, data)]:
            raise Failure(f"{garbled[0]} cannot be read for certain. Save {path} as UTF-8.")
        os.environ.update(new)
        return True

    return reload_env


def create_directory(root: str | os.PathLike[str]) -> Fix:
    """For a missing path under `root`: create the directory that should hold it."""

    def create_directory(diagnosis: Diagnosis) -> bool:
        # The path comes from the operating system's own field, never from a message.
        missing = find(error, FileNotFoundError) if (error := fixing.cause.get()) else None
        path = missing and (missing.filename2 or missing.filename)
        if not isinstance(path, str | bytes | os.PathLike):
            return False
        directory = Path(os.fsdecode(path)).resolve().parent
        if directory.exists() or not directory.is_relative_to(Path(root).resolve()):
            return False
        directory.mkdir(parents=True, exist_ok=True)
        return True

    return create_directory


def refresh_credentials(refresh: Callable[[], object]) -> Fix:
    """For a rejected or expired credential: call `refresh`, sync or async, with no arguments."""
    if not callable(refresh):
        raise TypeError(f"refresh_credentials needs a callable, not {refresh!r:.60}.")

    def refresh_credentials(diagnosis: Diagnosis) -> object:
        return diagnosis.code in CREDENTIAL_CODES and refresh()

    setattr(refresh_credentials, fixing.RUNS, refresh)
    return refresh_credentials


def _is_garbled(value: str, data: bytes) -> bool:
    """Return whether a value has lost a byte, or is UTF-8 in a file that was read as cp1252."""
    is_misread = not value.encode("cp1252", "ignore").decode(errors="ignore").isascii()
    return ("\ufffd" in value or is_misread) and value.encode() not in data
