"""`recovery runs` and `recovery carry-on`."""

from typing import TYPE_CHECKING, Annotated

import typer

from recovery_engine.cli.forms import lost_text, say_report
from recovery_engine.cli.log import SCREENFUL
from recovery_engine.cli.terminal import (
    JsonOption,
    LedgerOption,
    ResumeContextOption,
    ResumeGraphOption,
    one_line,
    open_ledger,
    say,
    say_json,
    say_table,
    warn,
)
from recovery_engine.machine import login_name

if TYPE_CHECKING:
    from recovery_engine.config import Config


def runs(
    thread: Annotated[str | None, typer.Option(metavar="ID", help="Only this thread's.")] = None,
    status: Annotated[
        str | None,
        typer.Option(
            metavar="WORD",
            help="running, paused, recovered, degraded, failed, stopped, cancelled or abandoned.",
        ),
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(
            min=0, metavar="N", help=f"At most this many. Default: {SCREENFUL}; all with --json."
        ),
    ] = None,
    as_json: JsonOption = False,
    ledger: LedgerOption = None,
) -> None:
    """List the runs that are live or have met a failure, newest first."""
    capped = limit is None and not as_json
    most = SCREENFUL + 1 if capped else limit
    found = open_ledger(ledger).runs(thread_id=thread, status=status, limit=most)
    shown = found[:SCREENFUL] if capped else found
    if as_json:
        say_json([run.to_dict() for run in shown])
    elif shown:
        say_table(
            ("ID", "BEGAN (UTC)", "THREAD", "STATUS", "LOST", "ERROR"),
            (
                (r.id, f"{r.started_at:%m-%d %H:%M}", r.thread_id, r.status, lost_text(r), r.error)
                for r in shown
            ),
        )
    elif thread is None and status is None and limit != 0:
        say("No runs. One that ends with no failure leaves no record.")
    else:
        say("No runs match.")
    if len(found) > len(shown):
        warn(f"\nThese are the newest {SCREENFUL}. For more, give --limit.")


def carry_on(
    id: Annotated[str, typer.Argument(metavar="RUN", help="The run's id, or its start.")],
    graph: ResumeGraphOption = None,
    context: ResumeContextOption = None,
    ledger: LedgerOption = None,
    *,
    config: "Config",
) -> None:
    """Carry a failed, cancelled or abandoned run on from its last checkpoint.

    Without --graph the order is recorded for a worker to carry out. No write is repeated
    unasked: you get a question about it, at once or when the run reaches its step.
    """
    import asyncio

    from recovery_engine.cli.answering import say_who_resumes
    from recovery_engine.cli.prompt import read_context
    from recovery_engine.cli.resuming import open_destination, same_flags

    graph_context = read_context(context, graph)
    book = open_ledger(ledger, config)
    flags = same_flags(ledger, graph, context)

    async def run() -> bool:
        async with open_destination(book, ledger, graph, None, graph_context) as destination:
            order = book.carry_on(id, by=login_name())
            if order.answer is None:
                say_report(order)
                warn("\nError: the run was not carried on, because that could repeat a write.")
                warn(f"Check it, then answer: recovery answer {order.id} CHOICE{flags}")
                return False
            thread = one_line(order.thread_id)
            say(f"Answered {order.id} for thread '{thread}': {order.answer.choice}")
            if destination is None:
                say_who_resumes(order.id, flags)
                return True
            await destination.require_own(order)
            return await destination.carry_out([order], flags)

    if not asyncio.run(run()):
        raise typer.Exit(1)
