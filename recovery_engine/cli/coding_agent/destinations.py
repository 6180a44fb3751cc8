"""Write a command's standard output so that a failed attempt's is not joined to the retry's."""

import os
import stat
import threading
from contextlib import suppress

from recovery_engine.cli.coding_agent.output import KEPT_WHOLE, write_all

HELD_FOR = 1.0
"""The seconds for which the first output to a pipe is held back, in case the attempt fails."""


class StandardOutput:
    """A terminal or a log, where one attempt follows another with our messages in between."""

    is_data = False
    """Whether a program may read it as the output of one attempt."""

    def write(self, chunk: bytes) -> None:
        write_all(1, chunk)

    def attempt_ended(self) -> None:
        """Keep what is held back until `take_back` or `release` is called."""

    def take_back(self) -> bool:
        """Make way for a retry. Return False if the failed attempt's output cannot be removed."""
        return True

    def release(self) -> None:
        """Write what is held back."""


class OutputFile(StandardOutput):
    """A file is written at once, and cut back to its earlier length for a retry."""

    is_data = True

    def __init__(self) -> None:
        self._start = self._written = 0

    def write(self, chunk: bytes) -> None:
        if not self._written:
            self._start = os.fstat(1).st_size
        self._written += len(chunk)
        super().write(chunk)

    def take_back(self) -> bool:
        if not self._written:
            return True
        try:
            if os.fstat(1).st_size != self._start + self._written:  # Another process writes too.
                return False
            os.ftruncate(1, self._start)
            os.lseek(1, self._start, os.SEEK_SET)
        except OSError:
            return False
        self._written = 0
        return True


class OutputPipe(StandardOutput):
    """Output to a pipe cannot be taken back, so it is held for a moment before it streams."""

    is_data = True

    def __init__(self) -> None:
        self._held, self._streams = b"", False
        self._writing = threading.RLock()
        self._timer: threading.Timer | None = None

    def write(self, chunk: bytes) -> None:
        with self._writing:
            self._held += chunk
            if self._streams or len(self._held) >= KEPT_WHOLE:
                self._stream()
            elif self._timer is None:
                self._timer = threading.Timer(HELD_FOR, self.release)
                self._timer.daemon = True
                self._timer.start()

    def attempt_ended(self) -> None:
        if self._timer is not None:
            self._timer.cancel()

    def take_back(self) -> bool:
        with self._writing:
            self._held, self._timer = b"", None
            return not self._streams

    def release(self) -> None:
        with self._writing, suppress(BrokenPipeError):
            if self._held:
                self._stream()

    def _stream(self) -> None:
        held, self._held, self._streams = self._held, b"", True
        write_all(1, held)


def standard_output(*, may_repeat: bool) -> StandardOutput:
    """Return the destination that fits this process's standard output."""
    with suppress(OSError):
        found = os.fstat(1)
        if stat.S_ISCHR(found.st_mode) or _is_standard_error(found):
            return StandardOutput()
        if stat.S_ISREG(found.st_mode):
            return OutputFile()
        if may_repeat:
            return OutputPipe()
    return StandardOutput()


def _is_standard_error(found: os.stat_result) -> bool:
    try:
        # Windows gives every pipe the number 0.
        return bool(found.st_ino) and os.path.samestat(found, os.fstat(2))
    except OSError:
        return False
