"""`recovery worker`: carry out answers as they arrive."""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any

import typer

from recovery_engine.cli.configuring import InboxUrlOption, NotifyOption
from recovery_engine.cli.notify import notifier_for
from recovery_engine.cli.terminal import BadInput, LedgerOption, one_line, say
from recovery_engine.protocol.policy import is_seconds

if TYPE_CHECKING:
    from recovery_engine.config import Config
    from recovery_engine.core.modes import Mode
    from recovery_engine.notices.notifier import Notifier
    from recovery_engine.worker.resumer import Resumed, Resumer
    from recovery_engine.worker.worker import Worker

_SIGNALS = (signal.SIGTERM, signal.SIGINT)
_THREADS_PER_RUN = 32

# Connecting again after an outage is no news.
_say_once = cache(say)


def worker(
    graph: Annotated[
        str | None, typer.Argument(metavar="[MODULE:GRAPH]", help="The compiled graph to resume.")
    ] = None,
    server: Annotated[
        str | None, typer.Option(metavar="URL", help="Resume on this LangGraph server instead.")
    ] = None,
    once: Annotated[
        bool, typer.Option("--once", help="See to what waits now, then exit: 1 if a thread failed.")
    ] = False,
    carry_on: Annotated[
        bool, typer.Option("--carry-on", help="Resume runs whose process died, without asking.")
    ] = False,
    context: Annotated[
        str | None, typer.Option(metavar="JSON", help="The context= to resume the graph with.")
    ] = None,
    concurrency: Annotated[int, typer.Option(min=1, help="Threads to run at a time.")] = 8,
    interval: Annotated[float, typer.Option(help="Seconds between looks at the ledger.")] = 1,
    grace: Annotated[float, typer.Option(help="Seconds for running threads after SIGTERM.")] = 25,
    ledger: LedgerOption = None,
    notify: NotifyOption = None,
    inbox_url: InboxUrlOption = None,
    *,
    config: "Config",
) -> None:
    """Carry out answers as they arrive, wake parked threads and send notices."""
    for number in _SIGNALS:
        signal.signal(number, lambda *_: os._exit(0))  # Nothing is in hand yet.
    if (graph is None) == (server is None):
        raise BadInput("Name a graph, as in: recovery worker agent:graph, or give --server URL.")
    if server is not None and context is not None:
        raise BadInput("Leave out --context: a server resumes with the context of the last run.")
    if not (is_seconds(interval) and interval > 0 and is_seconds(grace)):
        raise BadInput("--interval takes a number of seconds above 0, and --grace 0 or more.")
    from recovery_engine.cli.prompt import read_context
    from recovery_engine.core.clock import Clock
    from recovery_engine.worker.worker import Worker

    outcomes = set()

    def report(resumed: "Resumed") -> None:
        outcomes.add(resumed.outcome)
        why = f": {one_line(resumed.error)}" if resumed.error else ""
        say(f"Thread '{one_line(resumed.thread_id)}' {resumed.outcome}{why}")

    graph_context = read_context(context, graph)
    notifiers: list[Notifier] = []

    @asynccontextmanager
    async def connect(mode: "Mode") -> AsyncIterator["Resumer"]:
        async with _connect(graph, server, ledger, config, graph_context, mode) as resumer:
            if not notifiers:  # The graph's engine may name the channels, so they wait for it.
                notifiers.append(notifier_for(resumer.services, notify, inbox_url, config))
            yield resumer

    chores = [lambda r: notifiers[0].start(r), lambda r: notifiers[0].finish(r)]
    working = Worker(
        Clock(),
        connect,
        report,
        interval=interval,
        concurrency=concurrency,
        chores=chores,
        carry_on=carry_on,
    )
    asyncio.run(_work(working, concurrency, once, grace))
    if once and "failed" in outcomes:
        raise typer.Exit(1)


async def _work(working: "Worker", concurrency: int, once: bool, grace: float) -> None:
    loop = asyncio.get_running_loop()
    # Sync steps and ledger calls share this pool, and slow steps would fill the default one.
    loop.set_default_executor(ThreadPoolExecutor(_THREADS_PER_RUN * concurrency))
    _on_signal(working.stop, grace)
    await (working.arun_once() if once else working.run())


def _on_signal(stop: Callable[[], object], grace: float) -> None:
    """Stop on a signal, and exit after `grace` or a second one, even if a step blocks the loop."""

    def leave(*_: object) -> None:
        os.write(sys.stderr.fileno(), b"Stopped at once. The next worker carries on from here.\n")
        os._exit(0)

    def wind_down(*_: object) -> None:
        for number in _SIGNALS:
            signal.signal(number, leave)
        timer = threading.Timer(grace, leave)
        timer.daemon = True
        timer.start()
        stop()

    for number in _SIGNALS:
        signal.signal(number, wind_down)


@asynccontextmanager
async def _connect(
    graph: str | None,
    server: str | None,
    location: str | None,
    config: "Config",
    context: Any,
    mode: "Mode",
) -> AsyncIterator["Resumer"]:
    from recovery_engine.cli.loading import open_graph, own_services
    from recovery_engine.core.services import Services
    from recovery_engine.diagnosis import redact
    from recovery_engine.ledger.ledger import Ledger
    from recovery_engine.worker.local import LocalGraph
    from recovery_engine.worker.resumer import Resumer
    from recovery_engine.worker.server import ServerGraph

    async with AsyncExitStack() as stack:
        ledger = Ledger(location)
        stack.push_async_callback(mode.block, ledger.close)
        plain = Services(store=ledger.store, rules=config.rules, redactor=config.redactor)
        if graph is None:
            target = await stack.enter_async_context(ServerGraph(str(server)))
            resumer = Resumer(plain, mode, target)
        else:
            compiled = await stack.enter_async_context(open_graph(graph, location))
            own = own_services(compiled, ledger.name, chosen=bool(location))
            resumer = Resumer(own or plain, mode, LocalGraph(compiled, mode, context))
        database = resumer.store.journal.database
        missing = ", which does not exist yet" * database.missing
        whom = graph or redact(str(server))
        _say_once(f"Working for {whom} from {database.name}{missing}.")
        yield resumer
