"""Standard input, given to each attempt of a command from its start."""

import os
import select
import stat
import threading
from contextlib import suppress
from itertools import count
from typing import IO

from recovery_engine.cli.coding_agent.output import CHUNK, write_all

LIMIT = 16 * 2**20
"""How many bytes of piped input are kept for a retry."""


class Input:
    """Standard input for each attempt: a file is rewound, a pipe replayed, a terminal read on."""

    def __init__(self, *, may_repeat: bool) -> None:
        self._position: int | None = None
        self._chunks: dict[int, bytes] = {}
        self._chunks_read = self._size = 0
        self._reading = threading.Lock()
        mode = 0
        with suppress(OSError):
            mode = os.fstat(0).st_mode
        if stat.S_ISREG(mode):
            self._position = os.lseek(0, 0, os.SEEK_CUR)
        self.piped = may_repeat and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))
        """Whether it passes through `feed`. Otherwise the command inherits it."""

    @property
    def replayable(self) -> bool:
        return self._size <= LIMIT

    def rewind(self) -> None:
        if self._position is not None:
            os.lseek(0, self._position, os.SEEK_SET)

    def feed(self, pipe: IO[bytes]) -> None:
        """Write all the input to `pipe`, or as much as the command takes."""
        with pipe, suppress(OSError):
            for number in count():
                if not (chunk := self._chunk(number)):
                    return
                write_all(pipe.fileno(), chunk)
                if not self.replayable:
                    del self._chunks[number]

    def _chunk(self, number: int) -> bytes:
        # The last attempt's feeder may still be waiting for input. What it gets is kept for this.
        if number >= self._chunks_read:
            with self._reading:
                if number >= self._chunks_read:
                    self._chunks[number] = _read()
                    self._size += len(self._chunks[number])
                    self._chunks_read += 1
        return self._chunks[number]


def _read() -> bytes:
    while True:
        try:
            return os.read(0, CHUNK)
        except BlockingIOError:
            select.select([0], [], [])
