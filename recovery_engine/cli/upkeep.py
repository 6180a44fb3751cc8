"""The commands that look after a ledger: `circuits`, `remembered`, `revoke` and `prune`."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from recovery_engine.cli.forms import answer_text
from recovery_engine.cli.terminal import (
    JsonOption,
    LedgerOption,
    one_line,
    open_ledger,
    say,
    say_json,
    say_table,
    when,
)

if TYPE_CHECKING:
    from recovery_engine.ledger.records import Transition


def circuits(as_json: JsonOption = False, ledger: LedgerOption = None) -> None:
    """Show the state of every circuit that has opened."""
    found = open_ledger(ledger).circuits()
    if as_json:
        say_json([circuit.to_dict() for circuit in found])
    elif found:
        say_table(
            ("DEPENDENCY", "STATE", "SINCE", "NEXT PROBE"),
            ((each.dependency, each.state, when(each.at), _next_probe(each)) for each in found),
        )
    else:
        say("No circuit has opened.")


def _next_probe(circuit: "Transition") -> str | None:
    if circuit.state == "closed":
        return None
    if circuit.probe_at is None or circuit.probe_at <= datetime.now(UTC):
        return "at the next call"
    return when(circuit.probe_at)


def remembered(as_json: JsonOption = False, ledger: LedgerOption = None) -> None:
    """List the remembered answers that still hold."""
    found = open_ledger(ledger).remembered()
    if as_json:
        say_json([kept.to_dict() for kept in found])
    elif found:
        say_table(
            ("ID", "STEP", "ANSWER", "UNTIL", "USES", "ERROR"),
            ((k.id, k.step, answer_text(k.answer), when(k.until), k.uses, k.error) for k in found),
        )
    else:
        say("No remembered answers.")


def revoke(
    id: Annotated[str, typer.Argument(metavar="ID", help="As `recovery remembered` lists it.")],
    ledger: LedgerOption = None,
) -> None:
    """Forget a remembered answer."""
    kept = open_ledger(ledger).revoke(id)
    say(f"Revoked '{kept.answer.choice}' for step '{one_line(kept.step)}'. It will ask again.")


def prune(
    older_than: Annotated[
        str, typer.Option(metavar="AGE", help="Remove what is older than this, such as 30d or 12h.")
    ],
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Remove old records. A question that is open, or not yet carried out, always stays."""
    counts = open_ledger(ledger).prune(older_than).to_dict()
    if as_json:
        say_json(counts)
    else:
        say("Removed: " + ", ".join(f"{name} {count:,}" for name, count in counts.items()) + ".")
