"""`recovery stats` and `recovery review`: the metrics with their alerts, and the retrospective."""

from contextlib import closing
from typing import Annotated

import typer

from recovery_engine.cli.figures import code_span, print_markdown, print_plain
from recovery_engine.cli.terminal import BadInput, JsonOption, LedgerOption, open_ledger, say_json

ALERT_STATUS = 3
"""The exit status for an alert. 1 is for a ledger that cannot be read, and 2 for a wrong option."""


def stats(
    since: Annotated[
        str, typer.Option(metavar="WHEN", help="A length of time, such as 15m, or a date.")
    ] = "1h",
    min_calls: Annotated[
        int, typer.Option(min=0, metavar="N", help="With fewer calls, a rate raises no alert.")
    ] = 20,
    check: Annotated[bool, typer.Option("--check", help="Exit with 3 on an alert.")] = False,
    as_json: JsonOption = False,
    ledger: LedgerOption = None,
) -> None:
    """Show error rates, retries, degraded runs, circuits and alerts."""
    from recovery_engine.cli.sections import stats_sections
    from recovery_engine.insight.stats import gather

    with closing(open_ledger(ledger)) as opened:
        found = gather(opened, since, min_calls=min_calls)
    if as_json:
        say_json(found.to_dict())
    else:
        print_plain(stats_sections(found))
    if check and found.alerts:
        raise typer.Exit(ALERT_STATUS)


def review(
    since: Annotated[
        str, typer.Option(metavar="WHEN", help="A length of time, such as 24h, or a date.")
    ] = "7d",
    top: Annotated[int, typer.Option(min=1, metavar="N", help="Rows in each table.")] = 10,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print Markdown.")] = False,
    as_json: JsonOption = False,
    ledger: LedgerOption = None,
) -> None:
    """Look back: the commonest and costliest faults, what worked, and what to change."""
    from recovery_engine.cli.sections import review_sections
    from recovery_engine.insight.review import look_back

    if markdown and as_json:
        raise BadInput("--markdown and --json are different formats. Choose one.")
    with closing(open_ledger(ledger)) as opened:
        found = look_back(opened, since, top=top)
    if as_json:
        say_json(found.to_dict())
    elif markdown:
        print_markdown(review_sections(found, code_span))
    else:
        print_plain(review_sections(found, repr))
