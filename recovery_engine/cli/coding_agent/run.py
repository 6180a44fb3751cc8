"""`recovery run`: run a command under the protocol."""

import os
import sys
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from recovery_engine.cli.terminal import BadInput, LedgerOption, as_text

if TYPE_CHECKING:
    from recovery_engine.cli.coding_agent.child import Exit
    from recovery_engine.cli.coding_agent.incident import CommandIncident
    from recovery_engine.config import Config


def run(
    command: Annotated[
        list[str], typer.Argument(metavar="-- COMMAND...", help="A program and its arguments.")
    ],
    idempotent: Annotated[
        bool, typer.Option("--idempotent", help="The command is safe to repeat.")
    ] = False,
    step: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Its name in the ledger. Default: the command line."),
    ] = None,
    max_retries: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="Retries of a transient error. Default: 3."),
    ] = None,
    ledger: LedgerOption = None,
    *,
    config: "Config",
) -> None:
    """Run a command, retry it if that is safe, and print the diagnosis and the next move."""
    from recovery_engine.cli.coding_agent.incident import CommandIncident, command_line, label
    from recovery_engine.engine import Engine
    from recovery_engine.protocol.policy import Policy

    if not command[0].strip():
        raise BadInput("The command is empty. Try: recovery run -- git fetch")
    policy = config.policy or Policy()
    if max_retries is not None:
        policy = replace(policy, max_retries=max_retries)
    with Engine(**config.arguments(ledger=ledger, policy=policy)) as engine:
        services = engine.services
        name = label(step or "", services) or command_line(command, services)
        status = see_through(command, CommandIncident(services, name), idempotent=idempotent)
    raise typer.Exit(status)


def see_through(command: list[str], incident: "CommandIncident", *, idempotent: bool) -> int:
    """Run `command` until it succeeds or the move is not a retry. Gives its last exit status."""
    from recovery_engine.cli.coding_agent.child import Child
    from recovery_engine.cli.coding_agent.destinations import standard_output
    from recovery_engine.cli.coding_agent.incident import command_line
    from recovery_engine.cli.coding_agent.input import LIMIT, Input
    from recovery_engine.diagnosis import Effect
    from recovery_engine.observe.commands import makes_one_request
    from recovery_engine.protocol.decision import Reason, Strategy

    services, single = incident.services, makes_one_request(command)
    line = command_line(command, services)
    given = Input(may_repeat=idempotent or single)
    output = standard_output(may_repeat=idempotent or single)
    child = Child(command, given, output)
    with child.taking_signals():
        try:
            while not (ending := child.run()).stopped:
                if not incident.id:
                    services.store.softly(incident.reopen)
                # The same words again are no alternative, whatever the move was.
                tried = Strategy.RETRY if incident.retries_spent and incident.step == line else None
                if ending.status == 0:
                    incident.succeeded(tried)
                    if incident.id:
                        _tell("Recovered.", after=ending)
                    break
                found = ending.diagnosis(services.diagnose)
                if found.effect is Effect.NONE and not single and ending.cause is None:
                    found = replace(found, effect=Effect.POSSIBLE)
                instruction = incident.failed(found, idempotent, tried, output=ending.output)
                found = instruction.diagnosis
                category = found.category.capitalize()
                _tell(f"{category} error ({found.code}): {found.summary}", after=ending)
                retry = instruction.move.strategy is Strategy.RETRY
                if retry and not given.replayable:
                    _tell(
                        f"Not retried: its piped input is over {LIMIT >> 20} MiB and is not kept. "
                        "Next: retry with the input in a file, as `< FILE`."
                    )
                    incident.rest()
                    break
                if retry and not output.take_back():
                    _tell(
                        "Not retried: a retry's output would be joined to what this attempt wrote. "
                        "Next: discard that, and retry with the output in a file, as `> FILE`."
                    )
                    incident.rest()
                    break
                if retry and ending.stdout and output.is_data:
                    _show_withdrawn(ending.stdout)
                if instruction.move.reason is Reason.OUTCOME_UNKNOWN and not idempotent:
                    _tell("Not retried. If it is safe to repeat, run it with --idempotent.")
                _tell(instruction.next_move())
                if not retry:
                    break
                services.clock.sleep(instruction.move.wait or 0)
        finally:
            incident.rest(interrupted=True)
            child.release_output()
    return ending.status


def _show_withdrawn(ends: bytes) -> None:
    """Move a failed attempt's standard output to standard error."""
    from recovery_engine.cli.coding_agent.output import KEPT_WHOLE, write_all

    said = "This attempt's standard output is withdrawn."
    if b"\0" in ends and os.isatty(2):
        return _tell(f"{said} It is not text.")
    _tell(f"{said} {'It was' if len(ends) < KEPT_WHOLE else 'Its start and its end were'}:")
    with suppress(OSError):
        write_all(2, ends.removesuffix(b"\n") + b"\n")


def _tell(text: str, after: "Exit | None" = None) -> None:
    """Print to standard error, because standard output is the command's alone."""
    in_mid_line = after is not None and after.stderr[-1:] not in (b"", b"\n")
    with suppress(OSError):
        if sys.stderr is not None:
            print("\n" * in_mid_line + f"recovery: {as_text(text)}", file=sys.stderr, flush=True)
