"""Observe appends to the files that an attempt opens. Overwriting a file twice does no harm."""

import os
import stat
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from recovery_engine.core.effects import watching
from recovery_engine.observe.reporting import report
from recovery_engine.observe.wrapping import Observing, Wrappers, around
from recovery_engine.protocol.effects import Fate


def _open(file: Any = None, mode: Any = "r", *args: Any, **kwargs: Any) -> Observing:
    if isinstance(mode, str) and ("a" in mode or "w" in mode):
        yield from _opening(file, appends="a" in mode)


def _os_open(path: Any = None, flags: Any = 0, *args: Any, **kwargs: Any) -> Observing:
    if flags & (os.O_APPEND | os.O_TRUNC) and kwargs.get("dir_fd") is None:
        yield from _opening(path, appends=not flags & os.O_TRUNC)


def _opening(name: Any, *, appends: bool) -> Observing:
    if not isinstance(name, str | bytes | os.PathLike) or not (calls := watching()):
        return
    path = os.fsdecode(name)
    file, error = yield
    if error is not None:
        return
    key, notes = ("file", path), calls[0].notes
    if not appends:
        notes.setdefault(key, None)  # A repeat starts this file anew, whatever is added to it.
        return
    if key not in notes:
        notes[key] = weakref.WeakSet()
        _watch(path, os.fstat(file if isinstance(file, int) else file.fileno()), notes[key])
    if notes[key] is not None and not isinstance(file, int):
        notes[key].add(file)


def _watch(path: str, before: os.stat_result, handles: "weakref.WeakSet[Any]") -> None:
    """Report an append that counts only once the file has grown."""
    if not stat.S_ISREG(before.st_mode):
        return
    made = report(f"append to {path}", remote=False)

    def look() -> bool:
        if grew := _has_grown(path, before, handles):
            made.done()
        else:
            made.update(fate=Fate.REFUSED)
        return grew

    made.review(look)


def _has_grown(path: str, before: os.stat_result, handles: "weakref.WeakSet[Any]") -> bool:
    for file in list(handles):
        with suppress(OSError, ValueError):  # What is still in its buffer will be written too.
            if not file.closed and file.tell() > before.st_size:
                return True
    try:
        return Path(path).stat().st_size != before.st_size
    except OSError:  # It was a scratch file, or else it may have been moved with the new lines.
        return before.st_size > 0


_OPEN: dict[str, Callable[..., Any]] = {"open": around(_open)}

WRAPPERS: Wrappers = {
    "builtins": _OPEN,
    "io": _OPEN,
    "os": {"open": around(_os_open)},
    "aiofiles.threadpool": {"sync_open": around(_open)},
}
