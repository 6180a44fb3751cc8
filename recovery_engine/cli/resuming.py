"""Carry out answers on a graph or a server, and say what became of each thread."""

import shlex
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from recovery_engine.cli.forms import say_report
from recovery_engine.cli.loading import open_graph
from recovery_engine.cli.terminal import BadInput, ledger_flag, one_line, say, warn
from recovery_engine.core.clock import Clock
from recovery_engine.core.modes import Async
from recovery_engine.core.services import Services
from recovery_engine.ledger.ledger import Ledger
from recovery_engine.protocol.questions import Escalation, Status
from recovery_engine.protocol.reports import beyond_undoing
from recovery_engine.worker.resumer import Resumed, Resumer
from recovery_engine.worker.threads import by_pause


@dataclass(frozen=True, slots=True)
class Destination:
    """Where answers are carried out."""

    name: str
    resumer: Resumer

    async def require_own(self, question: Escalation) -> None:
        """Refuse a question that cannot be resumed here, so that it stays as it is."""
        [paused] = self.resumer.store.questions.find(id=question.id)
        try:
            objection = await self.resumer.objection(paused)
        except Exception as error:
            raise BadInput(
                f"Cannot read thread '{question.thread_id}' from {self.name}: "
                f"{self.resumer.services.summary(error)}. Question {question.id} is unchanged."
            ) from None
        if objection is not None:
            raise BadInput(
                f"Thread '{question.thread_id}' does not belong to {self.name}, so question "
                f"{question.id} is unchanged: {objection.why}. Name the one that paused it."
            )

    async def carry_out(self, questions: Iterable[Escalation], flags: str) -> bool:
        """Resume the questions' threads. Return False if any did not take its answer and run."""
        went_well, find = True, self.resumer.store.questions.find
        for *_, paused in by_pause(p for each in questions for p in find(id=each.id)).values():
            if paused.detached:
                say(
                    f"Thread '{one_line(paused.question.thread_id)}' has moved on, so nothing runs."
                )
                continue
            resumed = await self.resumer.resume(paused)
            went_well &= self._report(paused.question, resumed, flags)
        return went_well

    def _report(self, question: Escalation, resumed: Resumed | None, flags: str) -> bool:
        thread = f"Thread '{one_line(question.thread_id)}'"
        match resumed:
            case None:
                say(f"{thread} was resumed by another process.")
            case Resumed(outcome="finished"):
                say(f"{thread} finished.", "green")
            case Resumed(outcome="stopped"):
                say(f"{thread} stopped. {resumed.error}")
                answer = self.resumer.store.questions.get(question.id).answer
                if answer and answer.choice == "undo" and question.cannot_undo:
                    say(one_line(beyond_undoing(question)))
            case Resumed(outcome="paused"):
                self._say_pause(thread, resumed.thread_id, flags)
            case Resumed(outcome="superseded"):
                warn(f"Error: {thread} had moved on, so the answer was not used.")
                return False
            case _:
                busy = resumed.outcome == "busy"
                why = "is running in another process." if busy else f"failed: {resumed.error}"
                warn(f"Error: {thread} {why}")
                if self.resumer.store.questions.get(question.id).status is not Status.CARRIED_OUT:
                    warn(
                        f"The answer is kept. To carry it out: recovery answer {question.id}{flags}"
                    )
                return False
        return True

    def _say_pause(self, thread: str, thread_id: str, flags: str) -> None:
        asked = self.resumer.store.questions.find(Status.OPEN, thread_id=thread_id)
        say(f"{thread} paused {'with a question' if asked else 'at an interrupt of its own'}.")
        for paused in asked:
            say()
            say_report(paused.question)
            say(f"\nTo answer: recovery answer {paused.question.id} CHOICE{flags}")


def same_flags(
    location: str | None, graph: str | None, context: str | None, server: str | None = None
) -> str:
    """Return the options that a suggested command needs to reach the same ledger and graph."""
    flags = "" if graph is None else f" --graph {shlex.quote(graph)}"
    flags += " --context JSON" * (context is not None) + " --server URL" * (server is not None)
    return flags + ledger_flag(location)


@asynccontextmanager
async def open_destination(
    ledger: Ledger, location: str | None, graph: str | None, server: str | None, context: Any
) -> AsyncIterator[Destination | None]:
    """Open the graph or the server, whichever is named. Yield None if neither is."""
    mode = Async(Clock())
    if graph is not None:
        from recovery_engine.worker.local import LocalGraph
        from recovery_engine.worker.ownership import services_for

        async with open_graph(graph, location) as compiled:
            local = LocalGraph(compiled, mode, context)
            services = services_for(ledger.store, compiled)
            yield Destination(f"the graph '{graph}'", Resumer(services, mode, local))
    elif server is not None:
        from recovery_engine.worker.server import ServerGraph

        async with ServerGraph(server) as remote:
            yield Destination("the server", Resumer(Services(store=ledger.store), mode, remote))
    else:
        yield None
