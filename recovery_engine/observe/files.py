"""Observe appends to the files that an attempt opens. Overwriting a file twice does no harm."""

import os
import stat
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from recovery_engine.core.call import Call
from recovery_engine.core.effects import watching
from recovery_engine.observe.reporting import report
from recovery_engine.observe.wrapping import Observing, Wrappers, around
from recovery_engine.protocol.effects import Fate


def _open(file: Any = None, mode: Any = "r", *args: Any, **kwargs: Any) -> Observing:
    if isinstance(mode, str) and ("a" in mode or "w" in mode or {*mode} >= {"r", "+"}):
        yield from _opening(file, appends="w" not in mode, in_place="r" in mode)


def _archive(archive: Any, file: Any = None, mode: Any = "r", *args: Any, **more: Any) -> Observing:
    """Observe an append to an archive that is not there yet, which is opened as if to overwrite."""
    file = more.get("name", file)
    if mode == "a" and isinstance(file, str | os.PathLike) and not Path(file).exists():
        _, error = yield
        if error is None and (calls := watching()):
            calls[0].notes["file", os.fsdecode(file)] = handles = weakref.WeakSet[Any]()
            handles.add(getattr(archive, "fp", None) or archive.fileobj)
            _watch(os.fsdecode(file), Path(file).stat(), handles)


def _make_temporary(*args: Any, **kwargs: Any) -> Observing:
    made, error = yield
    for call in watching() if error is None else ():
        call.notes["temporary", os.fsdecode(made[1] if isinstance(made, tuple) else made)] = True


def is_temporary(path: str, call: Call) -> bool:
    """Return whether the attempt has made this file, or a folder above it, with `tempfile`."""
    places = (Path(path), *Path(path).parents) if ".." not in path else ()
    return any(("temporary", str(place)) in call.notes for place in places)


def _os_open(path: Any = None, flags: Any = 0, *args: Any, **kwargs: Any) -> Observing:
    if flags & (os.O_APPEND | os.O_TRUNC) and kwargs.get("dir_fd") is None:
        yield from _opening(path, appends=not flags & os.O_TRUNC)


def _opening(name: Any, *, appends: bool, in_place: bool = False) -> Observing:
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
        before = os.fstat(file if isinstance(file, int) else file.fileno())
        _watch(path, before, notes[key], in_place=in_place)
    if notes[key] is not None and not isinstance(file, int):
        notes[key].add(file)


def _watch(
    path: str, before: os.stat_result, handles: "weakref.WeakSet[Any]", *, in_place: bool = False
) -> None:
    """Report an append, or a write in place, that counts only once the file has changed."""
    if not stat.S_ISREG(before.st_mode):
        return
    made = report(f"{'change' if in_place else 'append'} to {path}", remote=False)

    def look() -> bool:
        if changed := _has_changed(path, before, handles, in_place=in_place):
            made.done()
        else:
            made.update(fate=Fate.REFUSED)
        return changed

    made.review(look)


def _has_changed(
    path: str, before: os.stat_result, handles: "weakref.WeakSet[Any]", *, in_place: bool
) -> bool:
    for file in list(handles):
        with suppress(OSError, ValueError):  # What is still in its buffer will be written too.
            if not file.closed and file.tell() > before.st_size:
                return True
    try:
        now = Path(path).stat()
    except OSError:  # It was a scratch file, or else it may have been moved with the new lines.
        return before.st_size > 0
    return now.st_size != before.st_size or (in_place and now.st_mtime_ns != before.st_mtime_ns)


_OPEN: dict[str, Callable[..., Any]] = {"open": around(_open)}

WRAPPERS: Wrappers = {
    "builtins": _OPEN,
    "io": _OPEN,
    "os": {"open": around(_os_open)},
    "zipfile": {"ZipFile.__init__": around(_archive)},
    "tarfile": {"TarFile.__init__": around(_archive)},
    "tempfile": {"mkdtemp": around(_make_temporary), "_mkstemp_inner": around(_make_temporary)},
    "aiofiles.threadpool": {"sync_open": around(_open)},
}
