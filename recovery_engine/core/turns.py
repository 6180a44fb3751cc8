"""What a run does about the earlier runs of its thread, as it begins and as it ends.

Every function blocks. Two checkpointers may share a thread's id, so each earlier run is first
looked for in this run's own.
"""

from collections.abc import Sequence

from recovery_engine.core.begun_writes import BegunWrites
from recovery_engine.core.closing import (
    announce_new,
    ask_about_cut_off_undos,
    end_recoveries,
    moved_past,
    supersede,
)
from recovery_engine.core.lease import Busy
from recovery_engine.core.modes import Sync, complete, wait_until
from recovery_engine.core.run_record import RunRecord
from recovery_engine.core.services import Services
from recovery_engine.ledger.questions import Paused
from recovery_engine.ledger.runs import StoredRun
from recovery_engine.protocol.questions import Status
from recovery_engine.protocol.vocabulary import RunStatus

_WAIT_FOR_AN_UNDO = 5


def settle(run: RunRecord, status: RunStatus | None) -> None:
    """Settle what a run leaves behind as it ends."""
    services, mode = run.services, Sync(run.services.clock)
    stored = services.store.runs.get(run.row.id)
    if stored is None or stored.holder != run.row.holder:
        return
    if status in (None, RunStatus.STOPPED):
        complete(moved_past(services, mode, _about(services, stored, Status.OPEN)))
    elif status is RunStatus.CANCELLED:
        complete(end_recoveries(services, mode, stored.id))


def is_on_its_thread(run: RunRecord, other: StoredRun) -> bool:
    own = run.row
    if other.id in (own.id, run.continues) or (own.server and own.server == other.server):
        return True
    if other.checkpoint_id is not None:
        return bool(run.checkpoints(other.checkpoint_id))
    if own.graph and other.graph:
        return own.graph == other.graph
    return other.code == own.code or run.checkpoints() > other.since


def take_over(
    run: RunRecord, writes: BegunWrites, found: Sequence[StoredRun], *, has_lease: bool
) -> None:
    """Take over the run that this one resumes. Only the lease's holder takes one that is live."""
    services, store, own = run.services, run.services.store, run.row
    others = [other for other in found if other.id != own.id]
    live = [other for other in others if store.cut_off.is_live(other)]
    idle = [other for other in others if other not in live]
    id = run.continues or (idle[-1].id if idle else None)
    if id is None and has_lease and live:
        id = live[0].id
    is_closed = all(other.id != id for other in others)
    if own.by_worker and any(
        o.id != id and o.began_with_input for o in (others if is_closed else live)
    ):
        raise Busy  # A new turn has begun since the worker read the thread.
    if id is None or not store.runs.take_over(id, own):
        return
    was_ours, own.id, run.continues, run.met_failure = own.id == id, id, id, True
    if not was_ours:
        writes.take_over(store.writes.of_run(id))
    asked = _about(services, own, Status.OPEN, *(() if own.by_worker else (Status.ANSWERED,)))
    plain = [paused for paused in asked if paused.question.idempotency_key is None]
    complete(supersede(services, Sync(services.clock), plain))


def outrank(run: RunRecord, writes: BegunWrites, old: StoredRun) -> list[str]:
    """End a run that a new turn replaces. Return what the model must be told of it."""
    services, store, mode = run.services, run.services.store, Sync(run.services.clock)
    thread_id, runs = str(old.thread_id), store.runs
    if store.cut_off.is_live(old) and not old.by_worker:
        # Two turns at once are the application's own affair, as they are with no engine.
        runs.change(old, is_open=False)
        return []
    if store.cut_off.is_live(old) and _is_undoing(services, old):
        complete(wait_until(mode, lambda: not (runs.get(old.id) or old).owner, _WAIT_FOR_AN_UNDO))
    # From here on no worker takes it, so the row that is read next is the last word.
    runs.stop_workers(thread_id)
    if (stored := runs.get(old.id)) is None or not stored.is_open:
        return []
    was_running = stored.status == RunStatus.RUNNING
    status = RunStatus.ABANDONED if was_running and not stored.by_worker else stored.status
    status = RunStatus.CANCELLED if status in (RunStatus.RUNNING, RunStatus.PAUSED) else status
    ended_at = stored.ended_at or services.clock.now()
    runs.change(stored, status=str(status), is_open=False, owner=None, ended_at=ended_at)

    begun, head = store.writes.of_run(old.id), run.checkpoints()
    store.writes.drop([write.id for write in begun])
    if stored.by_worker:  # With no engine it would not have run, so even a saved result counts.
        begun = [w for w in begun if not w.is_saved or w.checkpoint_id >= head]
    else:
        ended_itself = stored.status in (RunStatus.FAILED, RunStatus.CANCELLED)
        begun = [w for w in begun if not (w.is_saved or ended_itself)]
    asked = store.cut_off.ask_about_writes(stored, begun)
    writes.inherit(begun, from_a_worker=stored.by_worker)
    news = [f"Step '{w.step}' had begun, and may have taken effect: {w.what}." for w in begun]
    news += complete(ask_about_cut_off_undos(services, mode, stored))
    complete(announce_new(services, mode, asked))
    complete(moved_past(services, mode, _about(services, stored, Status.OPEN, Status.ANSWERED)))
    if stored.status != RunStatus.PAUSED or stored.by_worker:
        complete(end_recoveries(services, mode, old.id))
    return news


def _is_undoing(services: Services, run: StoredRun) -> bool:
    stops = services.store.questions.find(Status.RESUMING, run_id=run.id)
    return any(each.question.answer and each.question.answer.choice == "undo" for each in stops)


def _about(services: Services, run: StoredRun, *statuses: Status) -> list[Paused]:
    """Return the questions that the ledger has asked about the run."""
    found = services.store.questions.find(*statuses, run_id=run.id)
    return [paused for paused in found if paused.is_about_its_run and not paused.detached]
