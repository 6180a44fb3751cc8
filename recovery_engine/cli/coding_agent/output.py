"""A command's output: passed on byte for byte, with only its two ends kept for the diagnosis."""

import errno
import os
import select
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Self

CHUNK = 65_536
_KEPT = 65_536
KEPT_WHOLE = 2 * _KEPT
"""The bytes up to which `Ends` holds all of a stream."""


class Ends:
    """The start and the end of a stream. The classifier reads less of each than is kept here."""

    def __init__(self) -> None:
        self._head = self._tail = b""

    @classmethod
    def of(cls, stream: IO[bytes]) -> Self:
        ends = cls()
        while chunk := stream.read(CHUNK):
            ends.add(chunk)
        return ends

    def add(self, chunk: bytes) -> None:
        room = _KEPT - len(self._head)
        self._head, self._tail = self._head + chunk[:room], (self._tail + chunk[room:])[-_KEPT:]

    def content(self) -> bytes:
        return self._head + self._tail


def relay(source: IO[bytes], write: Callable[[bytes], None], ends: Ends) -> None:
    """Copy until either side closes. The command then meets a closed pipe, as it would alone."""
    with source, suppress(BrokenPipeError):
        while chunk := source.read(CHUNK):
            ends.add(chunk)
            write(chunk)


def write_all(target: int, data: bytes) -> None:
    while data:
        try:
            data = data[os.write(target, data) :]
        except BlockingIOError:
            select.select([], [target], [])
        except OSError as error:
            if sys.platform == "win32" and error.errno == errno.EINVAL:
                raise BrokenPipeError from error  # That is how Windows reports a closed pipe.
            raise
