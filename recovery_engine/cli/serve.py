"""`recovery serve`: a graph as an A2A agent."""

import socket
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from recovery_engine.cli.terminal import BadInput, LedgerOption, say
from recovery_engine.machine import listen

if TYPE_CHECKING:
    from recovery_engine.config import Config
    from recovery_engine.core.services import Services

_THREADS = 64
"""Sync nodes run on the loop's own pool, whose default size would let a few tasks fill it."""


def serve(
    graph: Annotated[str, typer.Argument(metavar="MODULE:GRAPH", help="The compiled graph.")],
    host: Annotated[str, typer.Option(help="Beyond loopback it needs a token.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    token: Annotated[
        str | None, typer.Option(envvar="RECOVERY_A2A_TOKEN", help="Every call must bear it.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="For the card. Default: the module's.")] = None,
    description: Annotated[str | None, typer.Option(help="For the card.")] = None,
    url: Annotated[
        str | None, typer.Option(help="The public address, behind a proxy. It needs a token.")
    ] = None,
    tasks: Annotated[
        str | None,
        typer.Option(metavar="PATH|URL", help="The task database. Default: beside the ledger."),
    ] = None,
    ledger: LedgerOption = None,
    trust_callers: Annotated[
        bool, typer.Option("--trust-callers", help="Let callers answer as operators do.")
    ] = False,
    *,
    config: "Config",
) -> None:
    """Serve a graph to other agents over A2A."""
    import asyncio

    from recovery_engine.resources import require

    require("a2a", "a2a", "uvicorn")
    from recovery_engine.a2a.addresses import agent_url, checked_token, is_loopback

    for reached_at in [host] if url is None else [host, agent_url(url).host]:
        if checked_token(token) is None and not is_loopback(reached_at):
            raise BadInput(
                f"Other machines can reach '{reached_at}', so it needs a token. "
                "Set RECOVERY_A2A_TOKEN or pass --token."
            )
    module = graph.rpartition(":")[0]
    module = Path(module).stem if module.endswith(".py") else module
    card = {"name": name or module, "description": description, "url": url}
    callers = {"token": token, "trust_callers": trust_callers}
    with listen(host, port) as listener:
        asyncio.run(_serve(graph, module, ledger, config, listener, tasks=tasks, **card, **callers))


async def _serve(
    path: str,
    module: str,
    ledger: str | None,
    config: "Config",
    listener: socket.socket,
    **options: Any,
) -> None:
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    import uvicorn

    from recovery_engine.a2a.app import app_on
    from recovery_engine.cli.loading import open_graph

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            # Uvicorn waits for open requests, and those wait for their tasks.
            await app.state.tasks.close()
            await super().shutdown(sockets)

    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
    async with open_graph(path, ledger) as graph:
        app = app_on(_services_of(graph, module, ledger, config), graph, **options)
        await app.state.tasks.sweep()
        host, port = listener.getsockname()[:2]
        say(f"Serving {options['name']} at http://{f'[{host}]' if ':' in host else host}:{port}")
        settings = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=10)
        await Server(settings).serve([listener])


def _services_of(graph: Any, module: str, ledger: str | None, config: "Config") -> "Services":
    """Return the services of the graph's engine, else of one in its module, else of a new one."""
    from recovery_engine.engine import Engine
    from recovery_engine.worker.ownership import services_of

    if guarding := services_of(graph):
        return guarding[0]
    own = (value for value in vars(sys.modules[module]).values() if isinstance(value, Engine))
    return (next(own, None) or Engine(**config.arguments(ledger=ledger))).services
