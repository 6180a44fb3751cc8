"""Observe appends to the files that an attempt opens. Overwriting a file twice does no harm."""

import os
import stat
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from recovery_engine.core.call import Call
from recovery_engine.core.effects import Report, watching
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
        yield from _opening(file, appends=True, handle=lambda _: _file_of(archive))


def _file_of(archive: Any) -> Any:
    return getattr(archive, "fp", None) or archive.fileobj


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


def _opening(
    name: Any,
    *,
    appends: bool,
    in_place: bool = False,
    handle: Callable[[Any], Any] = lambda opened: opened,
) -> Observing:
    if not isinstance(name, str | bytes | os.PathLike) or not (calls := watching()):
        return
    path = os.fsdecode(name)
    key, notes, made = ("file", path), calls[0].notes, None
    if appends and key not in notes:
        # The report comes before the file is opened, since it may refuse the write.
        made = _watch(path, handles := weakref.WeakSet[Any](), in_place=in_place)
        notes[key] = handles
    opened, error = yield
    if error is not None:
        if made is not None:
            made.withdraw()
            del notes[key]
    elif not appends:
        notes.setdefault(key, None)  # A repeat starts this file anew, whatever is added to it.
    elif notes[key] is not None and not isinstance(opened, int):
        notes[key].add(handle(opened))


def _watch(path: str, handles: "weakref.WeakSet[Any]", *, in_place: bool) -> Report | None:
    """Report an append, or a write in place, that counts only once the file has changed."""
    before = _stat(path)
    if before is not None and not stat.S_ISREG(before.st_mode):
        return None
    made = report(f"{'change' if in_place else 'append'} to {path}", remote=False)

    def look() -> bool:
        if changed := _has_changed(path, before, handles, in_place=in_place):
            made.done()
        else:
            made.update(fate=Fate.REFUSED)
        return changed

    made.review(look)
    return made


def _stat(path: str) -> os.stat_result | None:
    try:
        return Path(path).stat()
    except OSError:
        return None


def _has_changed(
    path: str, before: os.stat_result | None, handles: "weakref.WeakSet[Any]", *, in_place: bool
) -> bool:
    size = before.st_size if before else 0
    for file in list(handles):
        with suppress(OSError, ValueError):  # What is still in its buffer will be written too.
            if not file.closed and file.tell() > size:
                return True
    if (now := _stat(path)) is None:
        return size > 0  # It was a scratch file, or else it may have been moved with the new lines.
    is_rewritten = in_place and before is not None and now.st_mtime_ns != before.st_mtime_ns
    return now.st_size != size or is_rewritten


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
