"""Record an unsafe call before it is made, so that nothing repeats it unasked.

The calls around it get an entry in their lists of effects. In a graph, the ledger gets two rows.
The intent names one attempt, and keeps a replay from making that attempt again. The doubt names
the call by its input, and holds back a later call like it on the thread until the outcome is known.
The thread's checkpointer gets the intent too.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import product
from typing import Any

from recovery_engine.core.abandoned import is_abandoned
from recovery_engine.core.call import Call
from recovery_engine.core.effects import Report, calls_around
from recovery_engine.core.modes import Mode
from recovery_engine.core.recording import WritesAwaited
from recovery_engine.core.services import Services
from recovery_engine.core.signals import NotRun, RunEnds, not_run, outcome_unknown
from recovery_engine.core.site import CallSite
from recovery_engine.diagnosis import Effect
from recovery_engine.ledger.doubts import Doubt
from recovery_engine.ledger.journal import Write
from recovery_engine.protocol.effects import Fate, SideEffect, barring, in_saved_graphs
from recovery_engine.protocol.questions import short_id

_KEY_LENGTH = 26
_BEGUN_EARLIER = "An earlier run started this call and ended before its result was saved"


class Intent:
    """The record of one attempt of `call`. `identity` gives the hashes for its doubt."""

    def __init__(
        self,
        services: Services,
        mode: Mode,
        call: Call,
        site: CallSite,
        identity: Callable[[], Sequence[str]],
    ) -> None:
        self._services, self._store, self._mode = services, services.store, mode
        self._call, self._site, self._identity = call, site, identity
        self._report: Report | None = None
        self.recorded = False
        """Whether the ledger has the intent."""

    async def record(self) -> None:
        """Announce the call. Raise NotRun if that fails, or if it may have been made before."""
        # The entry comes first, so that a timeout either sees it or is seen here.
        self._tell_outer_calls(Fate.UNKNOWN)
        try:
            if is_abandoned():
                raise RunEnds("This attempt has timed out, so it starts no unsafe call")
            outer = self._call.lineage()[1:]
            refuse_a_rerun([each for each in outer if each.graphs.acted], outer)
            if self._site.key is not None:
                await self._record_in_ledger()
        except BaseException as error:
            if not (isinstance(error, NotRun) and error.message == _BEGUN_EARLIER):
                self._forget_write()
            self._tell_outer_calls(Fate.REFUSED)
            raise
        self._tell_outer_calls(Fate.UNKNOWN)

    async def look_for_doubt(self) -> None:
        """Raise NotRun if a call like this one may have acted. It records no intent."""
        if (doubt := self._doubt()) is not None:
            store = self._store
            if like := await self._mode.block(store.softly, lambda: store.doubts.like(doubt)):
                raise self._held_back(*like)

    async def returned(self) -> None:
        """Note that the call has succeeded."""
        if self._report is not None:
            self._tell_outer_calls(Fate.DONE)
        if self.recorded:
            call = self._call
            self._store.intents.ended(self._key, None if call.can_be_undone else call.step_name)
            self._store.doubts.clear(self._key)
            # The thread's next turn may come to another process at once.
            await self._mode.block(self._store.softly, self._store.journal.flush)

    async def withdraw(self) -> None:
        """Allow this very attempt again, since LangGraph replays it after the call's own pause."""
        if self._report is not None:
            self._tell_outer_calls(Fate.REFUSED)
        if self.recorded:
            self._forget_write()
            await self._note_in_thread(begun=False)
            await self._withdraw_from_ledger()

    def failed(self, doubted_key: str | None) -> None:
        """Note a failure. `doubted_key` is the idempotency key of a call that may have acted."""
        if doubted_key is not None or self._report is not None:
            self._tell_outer_calls(Fate.UNKNOWN if doubted_key else Fate.REFUSED, doubted_key)
        if self.recorded:
            self._store.intents.ended(self._key)
            if doubted_key is None:
                self._forget_write()
        if doubted_key is not None and (doubt := self._doubt(doubted_key)) is not None:
            self._store.doubts.add(doubt)
        elif self.recorded:
            self._store.doubts.clear(self._key)

    def leave_to_outer_calls(self, doubted_key: str) -> None:
        """Make the calls around this one ask about the doubt, since this one cannot."""
        self._tell_outer_calls(Fate.UNKNOWN, doubted_key).update(in_saved_graph=False)

    async def paused(self) -> None:
        """Note the writes that the attempt has sent, since its replay may skip them unseen."""
        call, store = self._call, self._store
        if call.site is None or call.traits.idempotent or not call.site.can_pause:
            return
        sent = (*barring(call.effects, None), *in_saved_graphs(call.effects))
        for saved in {effect.in_saved_graph for effect in sent if effect.observed}:
            key = _earlier_effect_key(call, observed=True, in_saved_graph=saved)
            await self._mode.block(store.softly, partial(self._note, key))

    async def recall_earlier_effects(self) -> None:
        """Add to the call's effects what this attempt did before a pause or a crash."""
        call, store = self._call, self._store
        if call.site is None or not call.site.resuming:
            return
        for observed, saved in product((False, True), repeat=2):
            key = _earlier_effect_key(call, observed=observed, in_saved_graph=saved)
            if await self._mode.block(store.softly, partial(store.intents.exists, key)):
                what = f"{'a write' if observed else 'an unsafe step'} before the run was resumed"
                effect = SideEffect(observed=observed, what=what, fate=Fate.DONE)
                call.add(replace(effect, in_saved_graph=saved, task_has_finished=lambda: True))
                if saved and not call.graphs.knows_all:
                    call.add(effect)

    def _note(self, key: str) -> None:
        if self._add(key):
            self._store.intents.ended(key)

    def _add(self, key: str, with_it: Sequence[Write] = ()) -> bool:
        if (run := self._services.run_at(self._site)) is not None:
            run.has_intents = True
        return self._store.intents.claim(key, self._site.thread_id, with_it, self._site.run_key)

    def _note_in_outer_runs(self, own: Any) -> None:
        """A replay of a node that runs a graph on another thread starts that graph anew."""
        for at, (call, _) in enumerate(self._report.entries if self._report else ()):
            run = self._services.run_at(call.site) if call.site and call.can_pause else own
            if self._report is not None and run is not None and run is not own:
                run.writes.observed(self._report, self._site, at)

    def _forget_write(self) -> None:
        if (run := self._services.run_at(self._site)) is not None:
            run.writes.forget(self._key)

    def _tell_outer_calls(self, fate: Fate, key: str | None = None) -> Report:
        if self._report is None:
            self._report = Report(
                SideEffect(what=f"step {self._call.step_name}"), calls_around(self._call.parent)
            )
        if self._report.entries:
            outcome = "finished" if fate is Fate.DONE else "outcome unknown"
            self._report.update(key=key or self._call.idempotency_key, fate=fate, outcome=outcome)
            if self.recorded:  # Only its intent keeps a resumed graph from making the call again.
                self._report.happens_at(self._site)
        return self._report

    async def _record_in_ledger(self) -> None:
        await self._services.before_unsafe_call(self._mode, self._site, self._call.name)
        store, doubt = self._store, self._doubt()
        if (run := self._services.run_at(self._site)) is not None:
            async with WritesAwaited(is_async=self._mode.is_async):
                run.writes.unsafe(self._key, self._call, self._site, doubt.hashes if doubt else ())
                self._note_in_outer_runs(run)
        held = await self._mode.block(lambda: store.softly(lambda: self._claim(doubt), insist=True))
        if held is None:
            raise not_run("the ledger could not record its intent", "LEDGER_UNAVAILABLE")
        if isinstance(held, NotRun):
            raise held
        self.recorded = True
        # A container that is replaced often keeps its checkpointer, and loses its ledger.
        cleared = any(outer.is_cleared for outer in self._call.lineage()[1:])
        if self._site.had_begun(self._key) and not cleared:
            raise outcome_unknown(_BEGUN_EARLIER, Effect.POSSIBLE)
        await self._note_in_thread(begun=True)

    async def _note_in_thread(self, *, begun: bool) -> None:
        try:
            await self._site.note_begun(self._mode, self._key, begun)
        except Exception as error:
            why = f"The checkpointer could not store the record of step '{self._call.name}'"
            if begun:
                await self._withdraw_from_ledger()
            raise RunEnds(why) from error

    async def _withdraw_from_ledger(self) -> None:
        self._store.doubts.clear(self._key)
        await self._mode.block(self._store.intents.withdraw, self._key)

    @cached_property
    def _key(self) -> str:
        return short_id(self._call.attempt_key, _KEY_LENGTH)

    def _doubt(self, key: str | None = None) -> Doubt | None:
        """Return the call's doubt, or None where no person could settle one."""
        call, site = self._call, self._site
        if site.thread_id is None or not call.can_ask:
            return None
        key = key or call.idempotency_key
        return Doubt(
            self._key, self._identity(), site.thread_id, site.checkpoint_id, key, call.step_name
        )

    def _claim(self, doubt: Doubt | None) -> NotRun | bool:
        """Write the intent and return True, or return why the call is held back. It blocks."""
        store, outer_calls = self._store, self._call.lineage()[1:]
        if doubt and (like := store.doubts.like(doubt)):
            return self._held_back(*like)
        for outer in outer_calls:
            if outer.site is not None and outer.number:
                self._note(inner_intent_keys(outer)[0])
            # A subgraph resumes past its finished nodes, so its guard would never hear of this.
            if outer.site is not None and outer.site.scope != self._site.scope:
                saved = self._site.is_resumed_by(outer)
                self._note(_earlier_effect_key(outer, observed=False, in_saved_graph=saved))
        with_it = store.doubts.rows(doubt) if doubt else ()
        # A resumed inner graph makes the same attempt again. A person's retry allows that once.
        if cleared := next((outer for outer in outer_calls if outer.is_cleared), None):
            once = short_id(f"{cleared.attempt_key}/{self._key}", _KEY_LENGTH)
            if claimed := self._add(once, with_it):
                store.intents.ended(once)
                self._add(self._key)
        else:
            claimed = self._add(self._key, with_it)
        return claimed or outcome_unknown(_BEGUN_EARLIER, Effect.POSSIBLE)

    def _held_back(self, key: str, other_input: bool) -> NotRun:
        self._call.add(SideEffect(key=key, other_input=other_input))
        why = "The call was not made: an earlier one like it on this thread may have taken effect"
        return outcome_unknown(why)


def refuse_a_rerun(having_acted: Sequence[Call], around: Sequence[Call]) -> None:
    """Raise NotRun if one of these calls starts a graph afresh in which it may have acted.

    A retry resumes an inner graph only if it gives that graph the same input.
    """
    reruns = any(call.graphs.may_be_a_rerun for call in having_acted)
    if reruns and not any(call.is_cleared for call in around):
        why = "The call was not made: its graph ran before on other input, and may have made it"
        raise outcome_unknown(why)


def inner_intent_keys(call: Call) -> tuple[str, str]:
    """Return the ledger's keys for "an unsafe call ran in this retry", and "in a graph in it"."""
    anywhere = short_id(f"{call.attempt_key}/intent inside", _KEY_LENGTH)
    return anywhere, _earlier_effect_key(call, observed=False, in_saved_graph=True)


def _earlier_effect_key(call: Call, *, observed: bool, in_saved_graph: bool) -> str:
    """Return the ledger's key for "a write, or an unsafe call, was made inside this attempt"."""
    what = ("write" if observed else "inner") + ("" if in_saved_graph else " exposed")
    return short_id(f"{call.attempt_key}/{what}", _KEY_LENGTH)
