"""`recovery demo`: a small graph, a faulty shop and model, and a tour of their recovery."""

from importlib import import_module
from typing import Annotated

import typer


def demo(
    inbox: Annotated[
        bool, typer.Option("--inbox", help="Answer the question in a web page.")
    ] = False,
    # Not LedgerOption: $RECOVERY_LEDGER names a real ledger, which the demo must stay out of.
    ledger: Annotated[
        str | None,
        typer.Option(
            "--ledger",
            metavar="PATH|URL",
            help="Add the records to this ledger. Default: a fresh .recovery/demo.db.",
        ),
    ] = None,
) -> None:
    """Watch an agent recover from five faults. No key, no network."""
    if inbox:
        import_module("recovery_engine.inbox")  # Names a missing extra before the agent starts.
    from recovery_engine.cli.demo.tour import tour

    tour(ledger, inbox=inbox)
