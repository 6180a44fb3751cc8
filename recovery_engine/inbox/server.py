"""Serve the inbox from a background thread."""

import asyncio
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

import uvicorn

from recovery_engine.core.clock import Clock
from recovery_engine.core.modes import Sync, home_loop, runs_here
from recovery_engine.inbox.access import Link
from recovery_engine.inbox.app import Inbox
from recovery_engine.ledger.ledger import Ledger
from recovery_engine.machine import listen
from recovery_engine.worker.worker import Worker


@contextmanager
def serving(
    ledger: Ledger,
    *,
    graph: Any = None,
    context: Any = None,
    host: str = "127.0.0.1",
    port: int = 0,
) -> Iterator[str]:
    """Serve the inbox until the block ends, and yield its link, which holds the token.

    With a compiled `graph`, answers are carried out with `context`, and the block's end waits for
    the threads that are running. Port 0 takes any free port.
    """
    if not isinstance(ledger, Ledger):
        raise TypeError(f"serving needs a Ledger, such as engine.ledger, not {ledger!r:.60}.")
    worker = None if graph is None else worker_for(ledger, graph, context)
    with listening(ledger, worker, host, port) as link, _running(worker, graph):
        yield link


def worker_for(ledger: Ledger, graph: Any, context: Any) -> Worker:
    """Make the worker that carries out an inbox's answers, or refuse a graph it cannot resume."""
    # An inbox with no graph starts without LangGraph.
    from recovery_engine.worker.connecting import to_graph
    from recovery_engine.worker.local import LocalGraph
    from recovery_engine.worker.ownership import services_for

    target, services = LocalGraph(graph, Sync(Clock()), context), services_for(ledger.store, graph)
    return Worker(services.clock, partial(to_graph, services, target), interval=0.5, concurrency=4)


@contextmanager
def listening(
    ledger: Ledger, worker: Worker | None, host: str, port: int, public: str | None = None
) -> Iterator[str]:
    """Serve the pages until the block ends, and yield their link. The caller runs `worker`.

    `public` is the address that notices link to, if it is another.
    """
    with listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        token = secrets.token_urlsafe(24)
        link = Link(token, host=host, address=address, port=port, public=public)
        # No access log, because the first request's address holds the token.
        config = uvicorn.Config(
            link.signing_in(Inbox(ledger, link.user, worker is not None)),
            access_log=False,
            log_config=None,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=5,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(
            target=server.run, args=[[listener]], name="recovery-inbox", daemon=True
        )
        thread.start()
        try:
            yield link.url
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def _running(worker: Worker | None, graph: Any) -> Iterator[None]:
    """Run the worker during the block, on the loop of the graph's checkpointer if that has one."""
    if worker is None or (loop := home_loop(graph.checkpointer)) is None:
        with worker or nullcontext():
            yield
        return
    running = asyncio.run_coroutine_threadsafe(worker.run(), loop)
    try:
        yield
    finally:
        worker.stop()
        if loop.is_running() and not runs_here(loop):
            running.result()
