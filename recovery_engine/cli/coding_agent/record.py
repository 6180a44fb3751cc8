"""`recovery record`: log an attempt that the agent made itself, and print the next move."""

import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from recovery_engine.cli.terminal import BadInput, JsonOption, LedgerOption, say, say_json

if TYPE_CHECKING:
    from recovery_engine.cli.coding_agent.incident import CommandIncident, Instruction
    from recovery_engine.config import Config


class Tried(StrEnum):
    RETRY = "retry"
    FIX = "fix"
    ALTERNATIVE = "alternative"


def record(
    step: Annotated[
        str, typer.Argument(metavar="STEP", help="Your name for the job, the same on each attempt.")
    ],
    error: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="It failed with this. - reads standard input."),
    ] = None,
    ok: Annotated[bool, typer.Option("--ok", help="It succeeded.")] = False,
    tried: Annotated[
        Tried | None,
        typer.Option(case_sensitive=False, help="What you did. Default: the move you were given."),
    ] = None,
    note: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The fix or alternative, in a few words.")
    ] = None,
    idempotent: Annotated[
        bool | None,
        typer.Option(
            "--idempotent/--not-idempotent", help="Whether it is safe to repeat. It is kept."
        ),
    ] = None,
    as_json: JsonOption = False,
    ledger: LedgerOption = None,
    *,
    config: "Config",
) -> None:
    """Log an attempt that you made yourself, and get the next move."""
    from recovery_engine.cli.coding_agent.incident import CommandIncident, label
    from recovery_engine.cli.coding_agent.output import Ends
    from recovery_engine.engine import Engine
    from recovery_engine.protocol.decision import Strategy

    if not step.strip():
        raise BadInput("The step's name is empty. Try: recovery record fetch-docs --error 'TEXT'")
    if ok == (error is not None):
        raise BadInput("Say how the attempt ended, with either --error 'TEXT' or --ok.")
    text = Ends.of(sys.stdin.buffer).content() if error == "-" and sys.stdin else error
    if text is not None and not text.strip():
        raise BadInput("The error is empty. Give its text, with the status or code if it has one.")
    with Engine(**config.arguments(ledger=ledger)) as engine:
        services, strategy = engine.services, Strategy(tried) if tried else None
        incident = CommandIncident(services, label(step, services))
        detail = note and label(note, services)
        # The count lives in the ledger, so a move that cannot be recorded must not be given.
        with services.store.journal.transaction():
            pass
        idempotent = incident.safe_to_repeat(idempotent)
        incident.reopen()
        instruction = None
        if text is None:
            incident.succeeded(strategy, detail)
        else:
            instruction = incident.failed(
                services.diagnose(text), idempotent, strategy, detail, output=text
            )
            incident.rest()
        services.store.journal.flush()
    if as_json:
        say_json(_as_data(incident, instruction))
    elif instruction:
        found = instruction.diagnosis
        say(f"{found.category.capitalize()} error ({found.code}): {found.summary}")
        say(instruction.next_move())
    else:
        say(f"{'Recovered' if incident.id else 'No failure was in progress'}. Next: carry on.")


def _as_data(incident: "CommandIncident", instruction: "Instruction | None") -> dict[str, Any]:
    return {
        "step": incident.step,
        "incident_id": incident.id,
        "next": instruction.move.strategy.value if instruction else "continue",
        "wait": instruction and instruction.move.wait,
        "diagnosis": instruction and instruction.diagnosis.to_dict(),
        "report": instruction and instruction.question and instruction.question.report,
    }
