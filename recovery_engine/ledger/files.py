"""The files of a SQLite database, which can be deleted, moved or replaced while it is open.

SQLite notices none of that, and goes on writing to the files that it opened. It also finds a
database's write-ahead log and the log's index by name, so it would apply an old log to a new file.
"""

import os
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

_LOGS = ("-wal", "-shm")


class Files:
    """The files that were at `path` when it was opened.

    A file is known by its inode, and that can be given to a new file once the old one is closed.
    So these answers hold only while a connection is open.
    """

    def __init__(self, path: Path) -> None:
        """Note which file is at `path`. Do this before connecting, then call `opened`."""
        self._path, self._real = path, Path(os.path.realpath(path))
        self._inode = _inode(path)
        self._logs: dict[Path, tuple[int, int]] = {}

    def opened(self) -> None:
        self._logs = {log: inode for log in _logs_of(self._real) if (inode := _inode(log))}
        if self.replaced:
            raise OSError("its file was replaced while it was being opened")

    @property
    def replaced(self) -> bool:
        """Return whether the path leads to another database, or to none."""
        return _inode(self._path) != self._inode

    @property
    def changed(self) -> bool:
        """Return whether a write would now be lost to those who open the path."""
        return self.replaced or any(_inode(log) != inode for log, inode in self._logs.items())

    def remove_orphaned_logs(self) -> None:
        """Remove a log that the database left behind, so that the next one does not use it."""
        with _alone_in(self._real.parent):
            if _inode(self._real) != self._inode:
                for log, inode in self._logs.items():
                    if _inode(log) == inode:
                        log.unlink(missing_ok=True)


def create_file(path: Path) -> None:
    """Make an empty database if there is none, with no log of an earlier one beside it.

    Only its owner may read it. SQLite gives the logs the mode that the database has.
    """
    real = Path(os.path.realpath(path))
    _create_folder(real.parent)
    with _alone_in(real.parent):
        if _inode(real) is None:
            for log in _logs_of(real):
                log.unlink(missing_ok=True)
            with suppress(FileExistsError):
                real.touch(0o600, exist_ok=False)


def connect(path: Path | None) -> sqlite3.Connection:
    """Connect to a file, or to memory. Left to create the file, SQLite would keep an old log."""
    name = ":memory:"
    if path is not None:
        name = f"file:///{quote(os.fsencode(path.as_posix().removeprefix('/')))}?mode=rw"
    try:
        return sqlite3.connect(name, uri=True, check_same_thread=False, isolation_level=None)
    except sqlite3.OperationalError:
        if path is None or not path.is_file() or os.access(path, os.R_OK):
            raise
        raise PermissionError(
            "this user may not read it. Run as its owner, or share it with a group"
        ) from None


def _create_folder(folder: Path) -> None:
    """Make the folder if there is none, with a file that tells git to ignore all of it."""
    if not folder.is_dir():
        folder.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError), (folder / ".gitignore").open("x") as ignore:
            ignore.write("# Made by recovery-engine, to keep its records out of git.\n*\n")


def _logs_of(path: Path) -> list[Path]:
    return [Path(f"{path}{ending}") for ending in _LOGS]


def _inode(path: Path) -> tuple[int, int] | None:
    try:
        found = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return found.st_dev, found.st_ino


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """Keep two processes that both find a log orphaned from removing each other's new one.

    A folder that cannot be locked within a second is used without the lock.
    """
    with ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                handle = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, handle)
                for _ in range(100):
                    with suppress(BlockingIOError):
                        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        break
                    time.sleep(0.01)
        yield
