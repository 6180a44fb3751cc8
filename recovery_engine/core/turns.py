"""What a run does about the earlier runs of its thread, as it begins and as it ends.

Every function blocks. Two checkpointers may share a thread's id, so each earlier run is first
looked for in this run's own.
"""

from collections.abc import Sequence
from functools import partial

from recovery_engine.core.begun_writes import BegunWrites, has_finished
from recovery_engine.core.closing import (
    announce_new,
    ask_about_cut_off_undos,
    close_as_known,
    end_recoveries,
    moved_past,
    supersede,
)
from recovery_engine.core.lease import Busy
from recovery_engine.core.modes import Sync, complete, wait_until
from recovery_engine.core.run_record import RunRecord
from recovery_engine.core.services import Services
from recovery_engine.core.signals import Overtaken
from recovery_engine.ledger.ledger import Store
from recovery_engine.ledger.questions import Paused
from recovery_engine.ledger.runs import StoredRun
from recovery_engine.protocol.questions import NOT_TAKEN_UP, Escalation, Status
from recovery_engine.protocol.vocabulary import RunStatus

_WAIT_FOR_AN_UNDO, _WAIT_FOR_A_WORKER = 5, 2


def settle(run: RunRecord, writes: BegunWrites, status: RunStatus | None) -> None:
    """Settle what a run leaves behind as it ends."""
    services, mode = run.services, Sync(run.services.clock)
    stored = services.store.runs.get(run.row.id)
    if stored is None or stored.holder != run.row.holder:
        return
    # Questions about these mean that it was taken for dead, and has come back.
    complete(close_as_known(services, mode, stored, writes.own))
    if status in (None, RunStatus.STOPPED):
        complete(moved_past(services, mode, _about(services, stored, Status.OPEN)))
    elif status is RunStatus.CANCELLED:
        complete(end_recoveries(services, mode, stored.id))


def is_on_its_thread(run: RunRecord, other: StoredRun) -> bool:
    own = run.row
    if other.id in (own.id, run.continues) or (own.server and own.server == other.server):
        return True
    if other.checkpoint_id is None:
        # It is yet to read its thread. In doubt a worker gives way, whichever began first.
        worker, turn = (own, other) if own.by_worker else (other, own)
        return worker.by_worker and turn.began_with_input and run.store.cut_off.is_live(other)
    return bool(run.checkpoints(other.checkpoint_id).id)


def take_over(
    run: RunRecord, writes: BegunWrites, found: Sequence[StoredRun], *, has_lease: bool
) -> None:
    """Take over the run that this one resumes. Only the lease's holder takes one that is live."""
    services, store, own = run.services, run.services.store, run.row
    mode, others = Sync(services.clock), [other for other in found if other.id != own.id]
    live = [other for other in others if store.cut_off.is_live(other)]
    if not (own.by_worker or run.brings_an_answer or has_lease):
        for other in [each for each in live if each.by_worker]:
            _get_past_a_worker(run, other)
            live.remove(other)
    idle = [other for other in others if other not in live]
    id = run.continues or (idle[-1].id if idle else None)
    if id is None and has_lease and live:
        id = live[0].id
    is_closed = all(other.id != id for other in others)
    turns = [o for o in others if own.by_worker and o.id != id and o.began_with_input]
    if any(o in live or (is_closed and run.checkpoints().id > o.since) for o in turns):
        raise Busy  # A new turn has begun since the worker read the thread.
    before = store.runs.get(id)
    if before is None or not (before.is_open or own.by_worker):
        return
    if before.holder != own.holder:
        _recall_writes(run, before)
    if not store.runs.take_over(before.id, own):
        if own.by_worker:
            raise Busy
        return
    # While this one waited for the lease, another may have taken the run from it, and written.
    was_ours = before.holder == own.holder
    own.id, own.was_typed = before.id, before.was_typed
    run.continues, run.met_failure = before.id, True
    if not was_ours:
        # A program that runs its own failed or cancelled run again means to, as with no engine.
        ended_itself = before.status in (RunStatus.FAILED, RunStatus.CANCELLED)
        holds = own.by_worker or before.by_worker or not ended_itself
        finished = writes.take_over(store.writes.of_run(own.id), holds=holds)
        complete(close_as_known(services, mode, own, finished))
    asked = _about(services, own, Status.OPEN, *(() if own.by_worker else (Status.ANSWERED,)))
    complete(supersede(services, mode, [p for p in asked if p.question.idempotency_key is None]))


def _recall_writes(run: RunRecord, earlier: StoredRun) -> None:
    """Tell the ledger of the writes that earlier runs began while it was away."""
    services, store = run.services, run.store
    new = store.writes.recall(earlier.id, run.checkpoints().notes)
    is_loose = any(not (w.held_by or has_finished(w, run.checkpoints)) for w in new)
    if is_loose and run.row.by_worker:  # The order to carry on was given without knowing of it.
        asked = store.cut_off.question_about(earlier)
        complete(announce_new(services, Sync(services.clock), [asked]))
        raise Busy


def _get_past_a_worker(run: RunRecord, theirs: StoredRun) -> None:
    """Stop the worker if the program has changed the thread, and else wait for it to end."""
    services, store, mode = run.services, run.store, Sync(run.services.clock)
    thread_id = str(theirs.thread_id)
    if run.steers or run.checkpoints().source in ("update", "fork"):
        store.runs.stop_workers(thread_id, theirs.id)
        begun = [write for write in store.writes.of_run(theirs.id) if not write.is_saved]
        complete(announce_new(services, mode, store.cut_off.ask_about_writes(theirs, begun)))
    elif not complete(wait_until(mode, partial(_has_ended, store, theirs), _WAIT_FOR_A_WORKER)):
        raise Overtaken(f"A worker is carrying thread '{thread_id}' on, so this run did nothing.")


def _has_ended(store: Store, run: StoredRun) -> bool:
    stored = store.runs.get(run.id)
    return stored is None or stored.owner is None


def outrank(run: RunRecord, writes: BegunWrites, old: StoredRun) -> list[str]:
    """End a run that a new turn replaces. Return what the model must be told of it."""
    services, store, mode = run.services, run.services.store, Sync(run.services.clock)
    thread_id, runs = str(old.thread_id), store.runs
    if store.cut_off.is_live(old) and not old.by_worker:
        # Two turns at once are the application's own affair, as they are with no engine.
        runs.change(old, is_open=False)
        return []
    # A worker may have taken it since it was read.
    if _is_undoing(services, old) and store.cut_off.is_live(runs.get(old.id) or old):
        complete(wait_until(mode, partial(_has_ended, store, old), _WAIT_FOR_AN_UNDO))
    # From here on no worker takes it, so the row that is read next is the last word.
    runs.stop_workers(thread_id, old.id)
    if (stored := runs.get(old.id)) is None or not stored.is_open:
        return []
    _recall_writes(run, stored)
    begun = recorded = store.writes.of_run(old.id)
    head = run.checkpoints().id
    if stored.by_worker:  # With no engine it would not have run, so even a saved result counts.
        begun = [w for w in begun if not w.is_saved or w.checkpoint_id >= head]
    else:
        ended_itself = stored.status in (RunStatus.FAILED, RunStatus.CANCELLED)
        finished = [write for write in begun if has_finished(write, run.checkpoints)]
        complete(close_as_known(services, mode, stored, finished))
        begun = [] if ended_itself else [write for write in begun if write not in finished]
    writes.inherit(begun, from_a_worker=stored.by_worker)
    asked = store.cut_off.ask_about_writes(stored, begun)
    news = [f"Step '{w.step}' had begun, and may have taken effect: {w.what}." for w in begun]
    news += complete(ask_about_cut_off_undos(services, mode, stored))
    _close(services, stored)  # Only now, so that a turn which dies above leaves it to the next.
    writes.drop_at_rest(recorded)  # If this turn dies before its input is stored, they still hold.
    complete(announce_new(services, mode, asked))
    complete(moved_past(services, mode, _about(services, stored, *NOT_TAKEN_UP)))
    if stored.status != RunStatus.PAUSED or stored.by_worker:
        complete(end_recoveries(services, mode, old.id))
    return news


def _close(services: Services, replaced: StoredRun) -> None:
    was_running = replaced.status == RunStatus.RUNNING
    status = RunStatus.ABANDONED if was_running and not replaced.by_worker else replaced.status
    status = RunStatus.CANCELLED if status in (RunStatus.RUNNING, RunStatus.PAUSED) else status
    ended_at = replaced.ended_at or services.clock.now()
    services.store.runs.change(
        replaced, status=str(status), is_open=False, owner=None, ended_at=ended_at
    )


def close_questions(services: Services, replaced: StoredRun) -> None:
    """Close the questions of a run whose thread has stored new input. A wake of one is wasted."""
    found = services.store.questions.find(Status.OPEN, run_id=replaced.id)
    left = [paused for paused in found if not (paused.detached or paused.is_about_its_run)]
    if not services.store.cut_off.is_live(replaced) or replaced.by_worker:
        complete(moved_past(services, Sync(services.clock), left))


def _is_undoing(services: Services, run: StoredRun) -> bool:
    stops = services.store.questions.find(Status.RESUMING, run_id=run.id)
    return any(each.question.answer and each.question.answer.choice == "undo" for each in stops)


def binding_doubts(run: RunRecord) -> list[Escalation]:
    """Return the unknown outcomes of earlier turns that even an unmarked step must not repeat.

    With no engine a new turn would repeat them. But no worker would have made the call, and no
    text would have been taken for a new turn.
    """
    store, found = run.store, []
    for paused in store.questions.find(thread_id=str(run.row.thread_id)):
        question, key = paused.question, paused.question.idempotency_key
        if not question.may_have_acted or paused.origin.run_id == run.row.id:
            continue
        stands = question.status is Status.OPEN or bool(key and store.doubts.stands(key))
        theirs = store.runs.get(paused.origin.run_id) if stands else None
        if stands and (run.row.was_typed or (theirs is not None and theirs.by_worker)):
            found.append(question)
    return list({question.idempotency_key or question.id: question for question in found}.values())


def _about(services: Services, run: StoredRun, *statuses: Status) -> list[Paused]:
    """Return the questions that the ledger has asked about the run."""
    found = services.store.questions.find(*statuses, run_id=run.id)
    return [paused for paused in found if paused.is_about_its_run and not paused.detached]
