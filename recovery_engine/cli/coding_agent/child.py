"""Run a command, pass its input, output and signals through, and read how it failed."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from recovery_engine.cli.coding_agent.destinations import StandardOutput
from recovery_engine.cli.coding_agent.input import Input
from recovery_engine.cli.coding_agent.output import Ends, relay, write_all
from recovery_engine.diagnosis import Category, Diagnosis, Effect, Failure

_FROM_KEYBOARD = ("SIGINT", "SIGQUIT")
_STOPPING = (*_FROM_KEYBOARD, "SIGTERM", "SIGHUP")
_PASSED_ON = (*_STOPPING, "SIGUSR1", "SIGUSR2")


@dataclass(frozen=True, slots=True)
class Exit:
    status: int
    """As a shell gives it: 128 plus the signal's number if one ended the command."""
    stdout: bytes = b""
    stderr: bytes = b""
    cause: Failure | None = None
    """Why it failed, if that is known without reading its output."""
    stopped: bool = False
    """Whether its caller ended it, by a signal or by closing the pipe. That is no error."""

    @property
    def output(self) -> bytes:
        return b"\n".join((self.stdout, self.stderr))

    def diagnosis(self, diagnose: Callable[[object], Diagnosis]) -> Diagnosis:
        """Diagnose from standard error, or else standard output, or else the exit status."""
        if self.cause is not None:
            return diagnose(self.cause)
        told = diagnose(self.stderr)
        if told.category is not Category.UNKNOWN:
            return told
        printed = diagnose(self.stdout)
        if printed.category is not Category.UNKNOWN:
            # Output may quote a refusal that was not this command's own.
            return replace(printed, effect=Effect.POSSIBLE)
        bare = diagnose(f"The command ended with exit status {self.status}")
        return told if bare.category is Category.UNKNOWN and self.stderr.strip() else bare


class Child:
    def __init__(self, command: list[str], given: Input, output: StandardOutput) -> None:
        self._command, self._input, self._output = command, given, output
        self._process: subprocess.Popen[bytes] | None = None
        self._running = False
        self._unsent: list[int] = []
        self._stopped = False
        self._lost: OSError | None = None

    @contextmanager
    def taking_signals(self) -> Iterator[None]:
        """Pass signals to the command while it runs. Between attempts they end this process."""
        numbers = [getattr(signal, name) for name in _PASSED_ON if hasattr(signal, name)]
        # One that the caller ignores, as nohup does, stays ignored for the command too.
        heeded = [number for number in numbers if signal.getsignal(number) is not signal.SIG_IGN]
        before = {number: signal.signal(number, self._on_signal) for number in heeded}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def run(self) -> Exit:
        """Make one attempt."""
        self._input.rewind()
        self._running = True
        try:
            self._process = process = subprocess.Popen(
                self._command,
                stdin=subprocess.PIPE if self._input.piped else None,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                bufsize=0,
                close_fds=False,  # The caller may have passed files, as `<(...)` does.
            )
        except OSError as error:
            return _not_started(self._command[0], error)
        else:
            return self._attend(process)
        finally:
            self._running, self._process = False, None

    def release_output(self) -> None:
        """Write the output that was held back in case of a retry."""
        self._wait_for(_start(self._writing, self._output.release))

    def _attend(self, process: "subprocess.Popen[bytes]") -> Exit:
        while self._unsent:
            _pass_on(process, self._unsent.pop())
        stdout, stderr = Ends(), Ends()
        if process.stdin:
            _start(self._input.feed, process.stdin)
        relays = [
            _start(self._writing, relay, process.stdout, self._output.write, stdout),
            _start(self._writing, relay, process.stderr, partial(write_all, 2), stderr),
        ]
        code = process.wait()
        for thread in relays:
            self._wait_for(thread)
        self._output.attempt_ended()
        if code == 0:
            self.release_output()
        status, cause = 128 - code if code < 0 else code, None
        if self._lost is not None:
            status, cause = status or 1, Failure(f"Cannot write the output: {self._lost}")
        elif sys.platform != "win32" and -code == signal.SIGPIPE:
            self._stopped = True
        elif code < 0:
            message = f"The command was ended by signal {-code}: {signal.strsignal(-code)}"
            cause = Failure(message, category=Category.UNKNOWN)
        return Exit(status, stdout.content(), stderr.content(), cause, self._stopped)

    def _wait_for(self, thread: threading.Thread) -> None:
        # A process that the command left behind can hold its output open for ever.
        thread.join(1)
        while thread.is_alive() and not self._stopped:
            thread.join(0.1)

    def _writing(self, work: Callable[..., None], *args: Any) -> None:
        try:
            work(*args)
        except OSError as error:
            self._lost = error

    def _on_signal(self, number: int, frame: object) -> None:
        name = signal.Signals(number).name
        if not self._running:
            if name in _STOPPING:
                raise SystemExit(128 + number)
            return
        self._stopped |= name in _STOPPING
        if self._process is None:
            self._unsent.append(number)
        elif not (name in _FROM_KEYBOARD and _in_foreground()):
            _pass_on(self._process, number)


def _start(work: Callable[..., None], *args: Any) -> threading.Thread:
    thread = threading.Thread(target=work, args=args, daemon=True)
    thread.start()
    return thread


def _pass_on(process: "subprocess.Popen[bytes]", number: int) -> None:
    """Send the command a signal. Windows refuses SIGINT, so there the command is ended."""
    process.send_signal(signal.SIGTERM if sys.platform == "win32" else number)


def _in_foreground() -> bool:
    """Return whether the terminal sends Ctrl-C to the command itself, so we need not."""
    if sys.platform == "win32":
        return True  # Its console tells every process that shares it.
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:  # noqa: PTH123
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False


def _not_started(program: str, error: OSError) -> Exit:
    missing = isinstance(error, FileNotFoundError)
    message = f"{program}: {'command not found' if missing else error.strerror}"
    hint = None if missing else "Name a program, or a script that is executable and starts with #!."
    if missing and " " in program:
        hint = "No shell is used: give the program and each argument as separate words."
    cause = Failure(
        message,
        category=Category.CONFIGURATION,
        code="MISSING_COMMAND" if missing else "MISSING_PERMISSION",
        hint=hint,
        effect=Effect.NONE,
    )
    return Exit(127 if missing else 126, cause=cause)
