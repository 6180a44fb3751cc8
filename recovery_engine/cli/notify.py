"""`recovery notify`, and the notices of `recovery worker` and `recovery inbox`."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated
from uuid import uuid4

import typer

from recovery_engine.cli.configuring import InboxUrlOption, NotifyOption
from recovery_engine.cli.terminal import BadInput, LedgerOption, await_ledger, say, warn

if TYPE_CHECKING:
    from recovery_engine.config import Config
    from recovery_engine.core.services import Services
    from recovery_engine.notices.audience import Audience
    from recovery_engine.notices.notifier import Notifier


def notify(
    urls: Annotated[
        list[str] | None, typer.Argument(metavar="[URL]...", help="Apprise URLs.")
    ] = None,
    notify: NotifyOption = None,
    inbox_url: InboxUrlOption = None,
    due: Annotated[
        bool, typer.Option("--due", help="Send the ledger's notices that are due, and no test.")
    ] = False,
    ledger: LedgerOption = None,
    *,
    config: "Config",
) -> None:
    """Send a test notice to each channel, and exit with 1 if one did not take it.

    With --due it sends what a worker would, once. That is for cron, where no worker runs.
    """
    from recovery_engine.notices.audience import audience
    from recovery_engine.notices.wording import trial

    told = audience(urls or notify, inbox_url, config, name="URL")
    if not told.channels:
        raise BadInput("There is no channel. Give a URL, --config FILE or $RECOVERY_NOTIFY.")
    if due:
        return _send_due(told, ledger, config)
    notice, alert = trial(told.inbox_url), f"recovery-test-{uuid4().hex}"
    with ThreadPoolExecutor(len(told.channels)) as pool:
        results = list(pool.map(lambda each: each.send(notice, alert), told.channels))
    for channel, (why, reached) in zip(told.channels, results, strict=True):
        if why is None:
            say(f"Sent a test notice to {channel.name}.")
        else:
            what = "the notice missed a part of" if reached else "no notice went to"
            warn(f"Error: {what} {channel.name}: {why}.")
    if any(sent.trouble for sent in results):
        raise typer.Exit(1)


def _send_due(told: "Audience", location: str | None, config: "Config") -> None:
    from recovery_engine.core.services import Services
    from recovery_engine.notices.notifier import Notifier

    with closing(await_ledger(location, config)) as ledger:
        if not Notifier(told, config).run_once(Services(store=ledger.store)):
            raise typer.Exit(1)


def notifier_for(
    services: "Services",
    notify: list[str] | None,
    inbox_url: str | None,
    config: "Config",
    own_address: str | None = None,
) -> "Notifier":
    """Make a notifier from the options, or else `--config`, or else the engine's own file."""
    from recovery_engine.notices.audience import audience, config_of
    from recovery_engine.notices.notifier import Notifier

    told = audience(notify, inbox_url, config, config_of(services), name="--notify")
    if told.channels:
        say(f"Notices go to {', '.join(channel.name for channel in told.channels)}.")
    return Notifier(replace(told, inbox_url=told.inbox_url or own_address), config)
