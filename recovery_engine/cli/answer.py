"""`recovery answer`."""

from typing import TYPE_CHECKING, Annotated

import typer

from recovery_engine.cli.terminal import (
    BadInput,
    LedgerOption,
    ResumeContextOption,
    ResumeGraphOption,
    open_ledger,
)

if TYPE_CHECKING:
    from recovery_engine.config import Config

_ACTIONS = ("alternative", "partial", "skip", "stop", "retry", "continue", "cancel", "undo")


def answer(
    id: Annotated[
        str | None,
        typer.Argument(metavar="ID", help="The question's id, or its start."),
    ] = None,
    choice: Annotated[
        str | None,
        typer.Argument(metavar="CHOICE", help="An option's key or word, such as C or skip."),
    ] = None,
    value: Annotated[
        str | None,
        typer.Option("--value", metavar="JSON", help="The changed input, or the result."),
    ] = None,
    note: Annotated[
        str | None, typer.Option("--note", metavar="TEXT", help="Kept with the answer.")
    ] = None,
    fingerprint: Annotated[
        str | None,
        typer.Option(
            "--fingerprint", metavar="TEXT", help="In place of ID: every question about this fault."
        ),
    ] = None,
    remember: Annotated[
        str | None,
        typer.Option(
            "--remember", metavar="TIME", help="Answer this step's fault alike for, say, 1h."
        ),
    ] = None,
    graph: ResumeGraphOption = None,
    context: ResumeContextOption = None,
    server: Annotated[
        str | None,
        typer.Option("--server", metavar="URL", help="Resume the thread on this LangGraph server."),
    ] = None,
    ledger: LedgerOption = None,
    *,
    config: "Config",
) -> None:
    """Answer a question, and resume its thread.

    With no CHOICE it shows the report and prompts. With no ID it takes the only open question, or
    lets you pick. Without --graph or --server the answer is recorded for a worker to carry out.
    """
    import asyncio

    from recovery_engine.cli import answering
    from recovery_engine.cli.prompt import read_context, read_json
    from recovery_engine.cli.resuming import open_destination, same_flags
    from recovery_engine.protocol.durations import seconds

    if graph is not None and server is not None:
        raise BadInput("Give --graph or --server, not both.")
    graph_context = read_context(context, graph)
    if fingerprint is not None and choice is not None:
        raise BadInput("Give an ID or --fingerprint, not both.")
    if remember is not None:
        seconds(remember)
    # A key alone, such as "d", could be the start of an id, so only a whole word is a choice.
    if choice is None and id and (fingerprint is not None or id.strip().lower() in _ACTIONS):
        id, choice = None, id
    given = answering.Given(
        choice, None if value is None else read_json(value, "--value"), note, remember
    )
    book = open_ledger(ledger, config)
    if fingerprint is not None:
        questions = answering.by_fingerprint(book, fingerprint)
    elif id is not None:
        questions = [answering.by_id(book, id)]
    else:
        questions = [answering.by_choosing(book, choice)]
    flags = same_flags(ledger, graph, context, server)

    async def run() -> bool:
        async with open_destination(book, ledger, graph, server, graph_context) as destination:
            return await answering.answer_all(book, questions, given, destination, flags)

    if not asyncio.run(run()):
        raise typer.Exit(1)
