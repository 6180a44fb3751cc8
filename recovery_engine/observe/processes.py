"""Observe the processes that an attempt starts. What they do is out of sight, so each counts."""

import os
import weakref
from collections.abc import Callable
from functools import partial
from typing import Any

from recovery_engine.observe.commands import command_name, command_only_reads
from recovery_engine.observe.reporting import report
from recovery_engine.observe.wrapping import Observing, Wrappers, around


def _command(given: Any, process: Any = None, *, shell: bool) -> Observing:
    """Observe one start. `process` has the exit status, unless the call returns that."""
    parts = [given] if isinstance(given, str | bytes | os.PathLike) else given
    words = [os.fsdecode(part) for part in parts] if isinstance(parts, list | tuple) else ["?"]
    words = ["sh", "-c", *words] if shell else words
    if command_only_reads(words):
        return
    made = report(f"command {command_name(words)}", remote=False)
    result, error = yield
    if isinstance(error, Exception):
        return made.failed(refused=True)
    if process is not None:
        status_now = _status_of(process)
    else:  # An event loop gives a transport and a protocol.
        status_now = result[0].get_returncode if isinstance(result, tuple) else partial(int, result)

    def look() -> bool:
        status = status_now()
        made.update(is_failed_command=bool(status))
        made.done("started" if status is None else f"exit status {status}", merge=False)
        return status is not None

    return made.review(look)


def _status_of(process: Any) -> Callable[[], int | None]:
    """Return what tells a Popen's exit status, and does not keep its pipes and output alive."""
    kept: dict[str, Any] = {"fields": vars(process)}

    def keep_only_the_status(_: object) -> None:
        kept["fields"] = {"returncode": kept["fields"].get("returncode")}

    kept["reference"] = weakref.ref(process, keep_only_the_status)
    return lambda: kept["fields"].get("returncode")


def _popen(process: Any, args: Any = (), *rest: Any, shell: Any = False, **more: Any) -> Observing:
    return _command(args, process, shell=bool(shell))


def _system(command: Any) -> Observing:
    return _command(command, shell=True)


def _loop_exec(loop: Any, protocol: Any, *words: Any, **more: Any) -> Observing:
    return _command(words, shell=False)


def _loop_shell(loop: Any, protocol: Any, cmd: Any, **more: Any) -> Observing:
    return _command(cmd, shell=True)


def work_elsewhere(*args: Any, **kwargs: Any) -> Observing:
    """Observe work that is given to another Python process or interpreter."""
    made = report("work in another process", remote=False)
    _, error = yield
    made.failed(refused=True) if isinstance(error, Exception) else made.done("started")


WRAPPERS: Wrappers = {
    "subprocess": {"Popen.__init__": around(_popen)},
    "gevent.subprocess": {"Popen.__init__": around(_popen)},
    "os": {"system": around(_system)},
    "uvloop": {
        "Loop.subprocess_exec": around(_loop_exec),
        "Loop.subprocess_shell": around(_loop_shell),
    },
    "multiprocessing.process": {"BaseProcess.start": around(work_elsewhere)},
    "concurrent.futures.process": {"ProcessPoolExecutor.submit": around(work_elsewhere)},
}
