"""A worker beside the pages, which can tell them why an answer still waits."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

from recovery_engine.core.clock import Clock
from recovery_engine.core.modes import Mode, Sync
from recovery_engine.ledger.ledger import Ledger
from recovery_engine.ledger.questions import Paused
from recovery_engine.worker.resumer import Resumed, Resumer
from recovery_engine.worker.worker import Worker

_REASONS_KEPT = 1000
_ELSEWHERE = "This inbox's graph does not hold the thread. Resume it where it runs."

_Place = tuple[str | None, str]
"""A thread, and the checkpoint at which it paused."""


@dataclass(frozen=True, slots=True)
class _Watched(Resumer):
    note: Callable[[Paused, Resumed | None], None]

    async def resume(self, paused: Paused) -> Resumed | None:
        resumed = await Resumer.resume(self, paused)
        self.note(paused, resumed)
        return resumed


class Carrier:
    """`run` needs an event loop. Any thread may call the other methods."""

    def __init__(self, ledger: Ledger, graph: Any, context: Any = None) -> None:
        # An inbox with no graph starts without LangGraph.
        from recovery_engine.worker.local import LocalGraph
        from recovery_engine.worker.ownership import services_for

        # Made here, so that a graph which cannot be resumed is refused before there is a link.
        target = LocalGraph(graph, Sync(Clock()), context)
        services = services_for(ledger.store, graph)

        def connect(mode: Mode) -> nullcontext[Resumer]:
            return nullcontext(_Watched(services, mode, replace(target, mode=mode), self._note))

        worker = Worker(services.clock, connect, interval=0.5, concurrency=4)
        self.run, self.stop = worker.run, worker.stop
        self._reasons: dict[_Place, str] = {}

    def why_waiting(self, paused: Paused) -> str:
        return self._reasons.get(_place(paused), "It is about to be carried out.")

    def _note(self, paused: Paused, resumed: Resumed | None) -> None:
        place = _place(paused)
        self._reasons.pop(place, None)
        if resumed is None:
            self._reasons[place] = _ELSEWHERE
        elif resumed.outcome == "busy":
            self._reasons[place] = "The thread is running elsewhere."
        if len(self._reasons) > _REASONS_KEPT:
            del self._reasons[next(iter(self._reasons))]


def _place(paused: Paused) -> _Place:
    return paused.question.thread_id, paused.origin.get("checkpoint_id", "")
