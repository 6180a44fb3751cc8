"""What must happen around `os.fork`, which copies locks and connections but no threads.

SQLite notes in memory which locks its process holds on a file. A child inherits the note and not
the locks, so while any inherited connection is open, even its new ones take none. The parent then
takes itself for the file's last user, and on closing deletes the log that the child writes to.
Closing in the child is no safer. So a fork waits until SQLite is idle, and closes it first.
"""

import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

LONGEST_WAIT = 15
"""Seconds that a fork waits for other threads to finish with SQLite."""


class Inherited(Protocol):
    def forget_parent(self) -> None: ...


class Closable(Protocol):
    def close(self) -> None: ...


_inherited: "weakref.WeakSet[Inherited]" = weakref.WeakSet()
_closable: "weakref.WeakSet[Closable]" = weakref.WeakSet()
_changed = threading.Condition()
_forking: set[int] = set()
_in_use: dict[int, list[Path | None]] = {}
"""The files that each thread is using."""
_unsafe: set[Path | None] = set()


def reset_in_child(part: Inherited) -> None:
    """Have `part.forget_parent` called in every forked child."""
    _inherited.add(part)


def close_before(part: Closable) -> None:
    """Have `part.close` called before every fork."""
    with _changed:
        _closable.add(part)


@contextmanager
def held_off(file: Path | None) -> Iterator[None]:
    """Make forks wait while this thread uses a SQLite file."""
    me = threading.get_ident()
    with _changed:
        while _forking and me not in _forking and me not in _in_use:
            _changed.wait()
        _in_use.setdefault(me, []).append(file)
    try:
        yield
    finally:
        with _changed:
            _in_use[me].pop()
            if not _in_use[me]:
                del _in_use[me]
                _changed.notify_all()


def was_in_use(file: Path) -> bool:
    """Return whether this process was forked with that file open, and so can never lock it."""
    return file in _unsafe


def _before() -> None:
    me = threading.get_ident()
    with _changed:
        _forking.add(me)
        _changed.wait_for(lambda: _in_use.keys() <= {me}, LONGEST_WAIT)
        for part in list(_closable):
            part.close()


def _in_parent() -> None:
    with _changed:
        _forking.discard(threading.get_ident())
        _changed.notify_all()


def _in_child() -> None:
    global _changed
    _changed = threading.Condition()
    _forking.clear()
    _unsafe.update(*_in_use.values())
    for thread in _in_use.keys() - {threading.get_ident()}:
        del _in_use[thread]
    for part in list(_inherited):
        part.forget_parent()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before, after_in_parent=_in_parent, after_in_child=_in_child)
