"""Record a served task's failures in the ledger, and read its questions. Every method blocks."""

import re
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select

from recovery_engine.a2a.store import StoredTask
from recovery_engine.a2a.updates import envelope
from recovery_engine.core.closing import supersede, tell_ended
from recovery_engine.core.incident import IncidentWriter
from recovery_engine.core.modes import Sync, complete
from recovery_engine.core.services import Services, log
from recovery_engine.core.signals import find
from recovery_engine.core.site import CallSite
from recovery_engine.diagnosis import Effect
from recovery_engine.ledger.incidents import end_incidents
from recovery_engine.ledger.tables import incidents, intents
from recovery_engine.protocol.errors import Escalated
from recovery_engine.protocol.questions import NOT_TAKEN_UP, Escalation
from recovery_engine.protocol.vocabulary import Result

# LangGraph names the node that raised in a note on the exception.
_NODE_IN_NOTE = re.compile(r"During task with name '(.+)' and id ")


@dataclass(frozen=True, slots=True)
class TaskIncidents:
    services: Services
    agent: str

    def crashed(self, record: StoredTask, error: BaseException) -> dict[str, Any]:
        """Record the error that ended a task, unless its step has, and return the envelope."""
        thread_id, correlation_id = record.task.context_id, record.correlation_id
        acted = self._made_unsafe_calls(record)
        if (escalated := find(error, Escalated)) is None:
            return self.report(error, correlation_id, thread_id, acted=acted)
        asked, cause = escalated.escalation, escalated.__cause__
        wait = self.services.diagnose(cause).retry_after if cause else None
        if wait is None and asked.not_before is not None:
            wait = (asked.not_before - asked.asked_at).total_seconds()
        acted = acted or asked.may_have_acted
        return envelope(
            asked.code, asked.category, correlation_id, retry_after=wait, may_have_acted=acted
        )

    def report(
        self,
        error: BaseException,
        correlation_id: str,
        thread_id: str | None = None,
        *,
        acted: bool = False,
    ) -> dict[str, Any]:
        """Record an error that nothing recovers from, and return the envelope."""
        services = self.services
        found, step = services.diagnose(error), self._step(error)
        writer = IncidentWriter(services, Sync(services.clock), CallSite(thread_id, correlation_id))
        writer.open(step, found, error)
        writer.state.may_have_acted = acted = acted or found.effect is Effect.UNCONFIRMED_WRITE
        writer.close(Result.UNRESOLVED)
        complete(writer.save())
        log.warning("%s: failed (correlation id %s): %s", step, correlation_id, found.summary)
        return envelope(
            found.code,
            found.category,
            correlation_id,
            retry_after=found.retry_after,
            may_have_acted=acted,
        )

    def question(self, record: StoredTask) -> Escalation | None:
        """Return the ledger's copy of the escalation that the task waits on."""
        id, store = (record.asked or {}).get("question"), self.services.store
        found = store.softly(lambda: store.questions.find(id=id)) if id else None
        return found[0].question if found else None

    def close(self, record: StoredTask) -> None:
        """Close an ended task's questions and incidents, since nothing will finish them."""
        store, thread_id = self.services.store, record.task.context_id
        found = store.softly(lambda: store.questions.find(*NOT_TAKEN_UP, thread_id=thread_id)) or []
        theirs = store.softly(lambda: [store.runs.get(p.origin.run_id) for p in found]) or []
        ids = {run.id for run in theirs if run and run.correlation_id == record.correlation_id}
        ours = [paused for paused in found if paused.origin.run_id in ids]
        mode = Sync(self.services.clock)
        complete(supersede(self.services, mode, ours))
        cut_off = (
            (incidents.c.correlation_id == record.correlation_id)
            & (incidents.c.thread_id == thread_id)
            & (incidents.c.result == Result.RECOVERING)
        )
        ended = end_incidents(store.journal, cut_off, Result.UNRESOLVED)
        complete(tell_ended(self.services, mode, ended))

    def _made_unsafe_calls(self, record: StoredTask) -> bool:
        """Return whether an `idempotent=False` step began, which a new task would repeat."""
        ours = intents.c.thread_id == record.task.context_id, intents.c.at >= record.created_at
        store = self.services.store
        return bool(store.softly(lambda: store.journal.rows(select(intents).where(*ours).limit(1))))

    def _step(self, error: BaseException) -> str:
        named = (_NODE_IN_NOTE.match(str(note)) for note in getattr(error, "__notes__", ()))
        return next((match[1] for match in named if match), self.agent)
