"""Record an attempt's first write before it is sent, so that nothing repeats it after a kill.

A replay, or the turn that cut the run off, then holds the call back as an unknown outcome. The
record also stops a run that is cancelled or outranked from beginning a write. A step that has
begun to write may finish, since half of its work can be worse than all of it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from recovery_engine.core.arguments import describe_call
from recovery_engine.core.call import Call
from recovery_engine.core.effects import Report
from recovery_engine.core.recording import Recording
from recovery_engine.core.run_record import Checkpoints, RunRecord, Work
from recovery_engine.core.services import log
from recovery_engine.core.signals import RunEnds, outcome_unknown
from recovery_engine.core.site import CallSite
from recovery_engine.diagnosis import Diagnosis, Effect
from recovery_engine.ledger.writes import BegunWrite
from recovery_engine.protocol.effects import (
    ANY_INPUT,
    Fate,
    SideEffect,
    barring,
    in_saved_graphs,
    listed,
)
from recovery_engine.protocol.questions import short_id
from recovery_engine.protocol.vocabulary import RunStatus


@dataclass(slots=True)
class _Own:
    write: BegunWrite
    only_of: Call | None
    """The call whose effects show whether the record is still needed, if there is just one."""
    site: CallSite
    work: Work | None = None
    noting: Work | None = None
    """Stores the record in the run's thread, since the ledger has not taken it."""


@dataclass(slots=True)
class _Left:
    """A write of an earlier run that may have taken effect."""

    write: BegunWrite
    hashes: Sequence[str] = ()
    """Any call that has one of these is the same call."""
    by_place: bool = False
    """No call in its place can be told from it."""


class BegunWrites:
    """The writes of one live run, and those that an earlier run left to it."""

    def __init__(self, run: RunRecord) -> None:
        self._run, self._writes = run, run.services.store.writes
        self._own: dict[str, _Own] = {}
        self.left: dict[str, _Left] = {}
        self._stale: set[str] = set()

    # Recording.

    @property
    def own(self) -> list[BegunWrite]:
        return [each.write for each in list(self._own.values())]

    def observed(self, made: Report, site: CallSite, at: int) -> None:
        """Record a write for the call of entry `at`. Raise RunEnds to stop it."""
        calls = [call for call, _ in made.entries]
        (call, effect), inner = made.entries[at], calls[: at + 1]
        if any(each.traits.idempotent is not None for each in inner):
            return  # One that is unsafe has a record of its own.
        is_held = call.can_pause and not any(each.asks_for_inner for each in inner)
        site = call.site if call.site and call.can_pause and not effect.in_saved_graph else site
        attempt = _attempt_of(call) if is_held else ""
        id = short_id(f"{self._run.row.holder}/{attempt}/{site.scope}", 26)
        if (own := self._own.get(id)) is not None:
            own.only_of = call if own.only_of is call else None
            return self._await(id, own, made.withdraw)
        write = BegunWrite(id=id, step=call.step_name, what="", attempt=attempt)
        if self._run.is_tracked:
            redact = self._run.services.redactor
            write.what = "".join(listed([SideEffect(what=effect.what, fate=Fate.DONE)], redact))
            if is_held and call.site:
                write.held_by, write.key = "guard", call.idempotency_key
                write.hashes, write.place = call.site.hashes(call.name), _place_of(call)
            write.call = describe_call(call, redact)
        # A step that has changed anything, such as by taking a lock, may have to tidy up.
        has_begun = any(e.risk and e is not effect and e.fate is Fate.DONE for e in call.effects)
        is_steps = any(each.site for each in calls)
        self._begin(write, call, site, made.withdraw, may_be_cancelled=is_steps and not has_begun)

    def unsafe(self, id: str, call: Call, site: CallSite, hashes: Sequence[str]) -> None:
        """Record an unsafe call, before its intent. Raise RunEnds to stop it."""
        if call.is_undo or any(each.asks_for_inner for each in call.lineage()):
            return  # An undoing and a batch keep their own account of what is done or in doubt.
        is_held, what = call.can_ask, f"step {call.step_name}"
        write = BegunWrite(id=id, step=call.step_name, what=what, hashes=list(hashes))
        write.held_by, write.key = "intent" if is_held else None, call.idempotency_key
        described = (describe_call(each, self._run.services.redactor) for each in call.lineage())
        write.call = next(filter(None, described), None)
        # A step that is under way may go on, and so may work that a node has left running.
        has_begun = any(barring(each.effects, None)[1:] for each in call.lineage()[1:])
        is_steps = any(each.site and not each.is_over for each in call.lineage())
        self._begin(write, None, site, lambda: None, may_be_cancelled=is_steps and not has_begun)

    def review(self, calls: Sequence[Call], diagnosis: Diagnosis | None = None) -> None:
        """Drop the records of those of these calls that have turned out to have no effect."""
        for id, own in list(self._own.items()):
            if (call := own.only_of) is not None and call in calls:
                effects = call.effects
                is_unsure = diagnosis and diagnosis.effect is Effect.UNCONFIRMED_WRITE
                if not (is_unsure or barring(effects, None, diagnosis) or in_saved_graphs(effects)):
                    self.forget(id)

    def forget(self, id: str) -> None:
        was_own = self._own.pop(id, None) is not None
        if (was_own or id in self._stale) and self._run.is_tracked:
            self._run.start(partial(self._drop_now, id))

    def drop_at_rest(self, begun: Sequence[BegunWrite]) -> None:
        """Keep an earlier run's records until this one has finished or paused."""
        self._stale |= {write.id for write in begun}

    def end(self, status: RunStatus | None) -> None:
        """Drop the records that no later run needs. This does no I/O."""
        is_over = status in (None, RunStatus.STOPPED)
        if self._run.is_tracked and (is_over or status is RunStatus.PAUSED):
            unmet = {id for id, left in self.left.items() if left.by_place and not is_over}
            self._writes.drop({*self._own, *self._stale} - unmet)

    def _begin(
        self,
        write: BegunWrite,
        call: Call | None,
        site: CallSite,
        on_refusal: Callable[[], None],
        *,
        may_be_cancelled: bool,
    ) -> None:
        run = self._run
        if run.is_cancelled and may_be_cancelled:
            on_refusal()
            log.warning("%s: its run was cancelled, so its write is not sent.", write.step)
            raise RunEnds("The run was cancelled, so this step sends nothing")
        own = _Own(write, call, site)
        if run.is_tracked and not run.is_over:
            write.checkpoint_id, write.task = site.checkpoint_id, site.saved_at()
            run.start_joining()
            own.work = run.start(partial(self._record, write))
            site.when_saved(partial(self._saved, write))
        if run.is_tracked or call is not None:
            self._own[write.id] = own
        self._await(write.id, own, on_refusal)

    def _await(self, id: str, own: _Own, on_refusal: Callable[[], None]) -> None:
        if own.work is None or (own.work.done() and own.work.result()):
            return

        def refuse() -> None:
            self.forget(id)
            on_refusal()

        # An unsafe call does not run without the ledger.
        in_thread = partial(self._note_in_thread, own) if own.write.held_by != "intent" else None
        Recording(self._run, own.work, in_thread, refuse).confirm()

    def _note_in_thread(self, own: _Own) -> Work:
        def store() -> Exception | None:
            try:
                own.site.note_write(own.write.as_note())
            except Exception as error:
                return error
            return None

        if own.noting is None:
            self._run.start(partial(self._writes.heard_of, own.write))
        if own.noting is None or (own.noting.done() and own.noting.result()):
            own.noting = self._run.presence.start(store)
        return own.noting

    def _record(self, write: BegunWrite) -> bool | None:
        """Return whether the run is still this one's, or None if the ledger cannot say."""
        run, store = self._run, self._run.services.store
        earlier = [(id, own.write) for id, own in list(self._own.items())]
        for id in (id for id, w in earlier if w.is_saved and w.checkpoint_id < write.checkpoint_id):
            self._own.pop(id, None)
            self._writes.drop([id])
        if run.row.by_worker and run.checkpoints().id > write.checkpoint_id:
            return False  # The program has edited the thread's state.
        run.record_somehow()
        write.run_id = run.row.id
        begin = partial(self._writes.begin, write, run.row.holder)
        if (is_ours := store.softly(begin, insist=run.row.by_worker)) is None:
            self._writes.add_later(write)
        return is_ours

    def _saved(self, write: BegunWrite) -> None:
        write.is_saved = True
        self._run.start(partial(self._writes.saved, [write.id]))

    def _drop_now(self, id: str) -> None:
        self._writes.drop([id])
        store = self._run.services.store
        store.softly(store.journal.flush)

    # Holding a call back.

    def take_over(self, begun: Sequence[BegunWrite], *, holds: bool) -> list[BegunWrite]:
        """Take the writes of the run that this one resumes, and return those that have ended.

        It blocks.
        """
        begun = [write for write in begun if write.id not in self._own]
        finished = [write for write in begun if has_finished(write, self._run.checkpoints)]
        self.drop_at_rest(begun)
        # A person has looked at those that nothing holds back, or the program runs them again.
        self._writes.drop([w.id for w in begun if w in finished or not (holds and w.held_by)])
        for write in (w for w in begun if holds and w.held_by == "guard" and w not in finished):
            self.left[write.id] = _Left(write, write.hashes, by_place=True)
        return finished

    def inherit(self, begun: Sequence[BegunWrite], *, from_a_worker: bool) -> None:
        """Take the writes of the run that this one has cut off with new input.

        A node runs in every turn. So it is held back only if no person had set that run going.
        """
        for write in (each for each in begun if each.held_by == "guard"):
            hashes = [h for h in write.hashes if from_a_worker or not h.startswith(ANY_INPUT)]
            self.left[write.id] = _Left(write, hashes, from_a_worker and not write.hashes)

    def follow(self, call: Call) -> None:
        """Let the saving of this call's result end the records of its earlier attempts."""
        if (site := call.site) is not None and self.left:
            start = _attempt_of(call).rpartition("@")[0]
            for left in list(self.left.values()):
                if left.write.attempt.rpartition("@")[0] == start:
                    left.hashes, left.by_place = (), False
                    site.when_saved(partial(self._saved, left.write))

    def cut_off(self, call: Call) -> bool:
        """Return whether an earlier run was killed in this very attempt, after a write."""
        return any(left.write.attempt == _attempt_of(call) for left in list(self.left.values()))

    def hold_back(self, call: Call) -> None:
        """Raise NotRun if an earlier run may have made this attempt's write."""
        if (site := call.site) is None or not self.left or not call.can_pause:
            return
        attempt, hashes, place = _attempt_of(call), set(site.hashes(call.name)), _place_of(call)
        found, here = list(self.left.values()), site.saved_at()[:2]
        same = [e for e in found if e.write.attempt == attempt]
        # After a lost checkpoint, an edit or a new turn, the same call is in another task.
        moved = [] if call.number else [e for e in found if e.write.task[:2] != here]
        same = same or [e for e in moved if hashes.intersection(e.hashes)][:1]
        alike = same or [e for e in moved if e.by_place and e.write.place == place]
        if not alike:
            return
        for left in alike:
            key = left.write.key if same else None
            call.add(SideEffect(observed=True, what=left.write.what, key=key))
            site.when_saved(partial(self._saved, left.write))
            if same:
                self.left.pop(left.write.id, None)
        raise outcome_unknown(
            "An earlier run began this call's write, and its result was not saved"
        )


def note_write(made: Report, site: CallSite) -> None:
    """Record a write in each run that it happens in. A node may run a graph on another thread."""
    calls, runs = [call for call, _ in made.entries], []
    for at, call in enumerate(calls):
        run = call.traits.run_at(call.site) if call.site and call.can_pause else None
        if run is not None and run not in runs:
            runs.append(run)
            run.doubts.hold_back_write(made)
            run.writes.observed(made, site, at)
    if not runs and (run := calls[-1].traits.run_at(site := calls[-1].site or site)) is not None:
        run.doubts.hold_back_write(made)
        run.writes.observed(made, site, len(calls) - 1)


def has_finished(write: BegunWrite, checkpoints: Checkpoints) -> bool:
    """Return whether the write's task has its result saved. The ledger may not have heard."""
    namespace, checkpoint_id, task_id = write.task
    return write.is_saved or (
        task_id in checkpoints(checkpoint_id, namespace).finished
        and bool(checkpoints(write.checkpoint_id).id)
    )


def _attempt_of(call: Call) -> str:
    name, _, number = call.attempt_key.rpartition("@")
    return f"{short_id(name, 26)}@{number}"


def _place_of(call: Call) -> str:
    return "/".join([*(call.site.path if call.site else ()), call.name])
