"""`recovery inbox`: serve the web page until the process is told to stop."""

import asyncio
import signal
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, Annotated, Any

import typer

from recovery_engine.cli.configuring import InboxUrlOption, NotifyOption
from recovery_engine.cli.notify import notifier_for
from recovery_engine.cli.terminal import (
    LedgerOption,
    ResumeContextOption,
    await_ledger,
    say,
    warn,
)

if TYPE_CHECKING:
    from recovery_engine.config import Config
    from recovery_engine.core.services import Services
    from recovery_engine.ledger.ledger import Ledger
    from recovery_engine.worker.worker import Worker

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def inbox(
    graph: Annotated[
        str | None, typer.Option(metavar="MODULE:GRAPH", help="Carry out answers on this graph.")
    ] = None,
    context: ResumeContextOption = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(help="The port. 0 takes any free one.")] = 0,
    ledger: LedgerOption = None,
    notify: NotifyOption = None,
    inbox_url: InboxUrlOption = None,
    *,
    config: "Config",
) -> None:
    """Answer questions and read incidents in a browser."""
    from recovery_engine.cli.prompt import read_context

    graph_context = read_context(context, graph)
    asyncio.run(_serve(ledger, graph, graph_context, host, port, config, notify, inbox_url))


async def _serve(
    location: str | None,
    graph: str | None,
    context: Any,
    host: str,
    port: int,
    config: "Config",
    notify: list[str] | None,
    inbox_url: str | None,
) -> None:
    from recovery_engine.cli.loading import open_graph
    from recovery_engine.inbox.backlog import counts
    from recovery_engine.inbox.server import listening, worker_for
    from recovery_engine.notices.audience import config_of, inbox_address

    async with AsyncExitStack() as stack:
        compiled = await stack.enter_async_context(open_graph(graph, location)) if graph else None
        ledger, services = _ledger_of(compiled, location, config)
        stack.callback(ledger.close)
        waiting = counts(ledger.store).open
        worker = worker_for(ledger, compiled, context) if graph else None
        public = inbox_address(inbox_url, config, config_of(services))
        link = stack.enter_context(listening(ledger, worker, host, port, public))
        # The link's token lets anyone answer, so a notice has the address alone.
        address, _, query = link.partition("/?")
        notifier = notifier_for(services, notify, inbox_url, config, address)
        stack.callback(asyncio.create_task(notifier.run(services)).cancel)
        told_to_stop = _on_first_signal()
        say(f"Inbox: {link}")
        if public not in (None, address):
            # A browser keeps the token for one host name, so it must be given under that one too.
            say(f"If {public} leads to this inbox, sign in there for notices: {public}/?{query}")
        say(f"Ledger: {ledger.name} (open questions: {waiting})")
        if host not in ("localhost", "::1", "") and not host.startswith("127."):
            warn("Warning: other machines may reach this address, and nothing is encrypted.")
        if worker is None:
            say("Answers are recorded. Add --graph MODULE:GRAPH to carry them out here too.")
        say("Anyone with the link can answer. Press Ctrl-C to stop.")
        await (_carry(worker, told_to_stop) if worker else told_to_stop.wait())


def _ledger_of(graph: Any, location: str | None, config: "Config") -> tuple["Ledger", "Services"]:
    """Open the ledger, which need not exist yet. With a graph it is that of the graph's engine."""
    from recovery_engine.cli.loading import own_services
    from recovery_engine.core.services import Services
    from recovery_engine.ledger.ledger import Ledger

    if graph is None:
        ledger = await_ledger(location, config)
        return ledger, Services(store=ledger.store)
    from recovery_engine.worker.ownership import services_for

    if (own := own_services(graph, Ledger(location).name, chosen=bool(location))) is None:
        ledger = await_ledger(location, config)
    else:
        database = own.store.journal.database
        where = database.path or database.url.render_as_string(hide_password=False)
        ledger = Ledger(where, redact=lambda text: config.redactor(own.redactor(text)))
    return ledger, services_for(ledger.store, graph)


async def _carry(worker: "Worker", told_to_stop: asyncio.Event) -> None:
    """Run the worker until told to stop, on the loop that the graph's clients may be bound to."""
    carrying = asyncio.create_task(worker.run())
    carrying.add_done_callback(lambda _: told_to_stop.set())
    await told_to_stop.wait()
    worker.stop()
    await asyncio.wait([carrying], timeout=1)
    if not carrying.done():
        say("Waiting for the running threads. Press Ctrl-C again to leave them for later.")
    await carrying


def _on_first_signal() -> asyncio.Event:
    """Return an event that the first signal sets. A second signal ends the process."""
    event, loop = asyncio.Event(), asyncio.get_running_loop()

    def handle(*_: object) -> None:
        for number in _SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        loop.call_soon_threadsafe(event.set)

    for number in _SIGNALS:
        signal.signal(number, handle)
    return event
