"""In a graph, an unsafe call is recorded before it is made, so that nothing repeats it unasked.

The intent names one attempt, and keeps a replay from making that attempt again. The doubt that is
written with it names the call by its input, and holds back a later call like it on the thread. The
doubt goes as soon as the outcome is known.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

from recovery_engine.core import abandoned
from recovery_engine.core.frame import CallSite, Frame
from recovery_engine.core.modes import Mode
from recovery_engine.core.services import Services
from recovery_engine.core.signals import NotRun, not_run
from recovery_engine.diagnosis import Category, Effect
from recovery_engine.ledger.doubts import Doubt
from recovery_engine.protocol.questions import short_id

_KEY_LENGTH = 26


class Intent:
    """For the attempt that `frame` is in."""

    def __init__(
        self,
        services: Services,
        mode: Mode,
        frame: Frame,
        site: CallSite,
        likenesses: Callable[[], Sequence[str]],
    ) -> None:
        self._services, self._store, self._mode = services, services.store, mode
        self._frame, self._site, self._likenesses = frame, site, likenesses
        self.recorded = False

    async def record(self) -> None:
        """Raise NotRun if that fails, or if this call may have been made before."""
        abandoned.before_unsafe_call(self._frame)
        outer = self._frame.lineage()[1:]
        unclear = any(each.acted_before and each.graphs.may_be_a_rerun for each in outer)
        if unclear and not any(each.may_repeat for each in outer):
            why = "The call was not made: its graph ran before on other input, and may have made it"
            raise outcome_unknown(why)
        if self._site.key is None:
            return
        await self._services.before_unsafe_call(self._mode, self._site, self._frame.name)
        store, doubt = self._store, self._doubt()
        held = await self._mode.block(lambda: store.softly(lambda: self._claim(doubt), insist=True))
        if held is None:
            raise not_run("the ledger could not record its intent", "LEDGER_UNAVAILABLE")
        if isinstance(held, NotRun):
            raise held
        self.recorded = True

    async def look_for_doubt(self) -> None:
        """For a call that records no intent: raise NotRun if one like it may have acted."""
        if (doubt := self._doubt()) is not None:
            store = self._store
            if like := await self._mode.block(store.softly, lambda: store.doubts.like(doubt)):
                raise self._held_back(*like)

    async def returned(self) -> None:
        if self.recorded:
            named = () if self._frame.is_covered else (self._site.run_key, self._frame.step_name)
            self._store.intents.ended(self._key, *named)
            self._store.doubts.clear(self._key)
            # The thread's next turn may come to another process at once.
            await self._mode.block(self._store.softly, self._store.journal.flush)

    async def withdraw(self) -> None:
        """This very attempt may be made again, as LangGraph does after the call's own pause."""
        if self.recorded:
            self._store.doubts.clear(self._key)
            await self._mode.block(self._store.intents.withdraw, self._key)

    def failed(self, doubted_key: str | None) -> None:
        """`doubted_key` is the idempotency key of the call that may have acted, if one may."""
        if self.recorded:
            self._store.intents.ended(self._key)
        if doubted_key is not None and (doubt := self._doubt(doubted_key)) is not None:
            self._store.doubts.add(doubt)
        elif self.recorded:
            self._store.doubts.clear(self._key)

    async def recall_inner_calls(self) -> None:
        """Tell the frame of the unsafe calls inside it that were made before a pause or a crash."""
        frame, store = self._frame, self._store
        if frame.site is None or not frame.site.resuming or frame.acted:
            return
        for sheltered in (False, True):
            exists = partial(store.intents.exists, _mark_of(frame, sheltered=sheltered))
            if await self._mode.block(store.softly, exists):
                frame.acted_in_graph = frame.acted_in_graph or sheltered
                frame.acted = frame.acted or not (sheltered and frame.graphs.knows_all)

    @cached_property
    def _key(self) -> str:
        return short_id(self._frame.attempt_key, _KEY_LENGTH)

    def _doubt(self, key: str | None = None) -> Doubt | None:
        """None where no person could settle it."""
        frame, site = self._frame, self._site
        if site.thread_id is None or not frame.can_ask:
            return None
        key = key or frame.idempotency_key
        return Doubt(
            self._key, self._likenesses(), site.thread_id, site.checkpoint_id, key, frame.step_name
        )

    def _claim(self, doubt: Doubt | None) -> NotRun | bool:
        """True, or else why the call is held back."""
        store, frame, thread_id = self._store, self._frame, self._site.thread_id
        if doubt and (like := store.doubts.like(doubt)):
            return self._held_back(*like)
        for outer in frame.lineage()[1:]:
            # A subgraph resumes past its finished nodes, so its guard would never hear of this.
            elsewhere = outer.site is not None and outer.site.scope != self._site.scope
            mark = elsewhere and _mark_of(outer, sheltered=self._site.is_resumed_by(outer))
            if mark and store.intents.claim(mark, thread_id):
                store.intents.ended(mark)
        with_it = store.doubts.rows(doubt) if doubt else ()
        # A resumed inner graph makes the same attempt again. A person's retry allows that once.
        allowing = next((outer for outer in frame.lineage()[1:] if outer.may_repeat), None)
        if allowing is not None:
            once = short_id(f"{allowing.attempt_key}/{self._key}", _KEY_LENGTH)
            if claimed := store.intents.claim(once, thread_id, with_it):
                store.intents.ended(once)
                store.intents.claim(self._key, thread_id)
        else:
            claimed = store.intents.claim(self._key, thread_id, with_it)
        why = "An earlier run started this call and ended before its result was saved"
        return claimed or outcome_unknown(why, Effect.POSSIBLE)

    def _held_back(self, key: str, loosely: bool) -> NotRun:
        self._frame.doubt, self._frame.doubt_is_loose = key, loosely
        why = "The call was not made: an earlier one like it on this thread may have taken effect"
        return outcome_unknown(why)


def outcome_unknown(why: str, effect: Effect = Effect.UNCONFIRMED_WRITE) -> NotRun:
    return NotRun(why, category=Category.TRANSIENT, code="OUTCOME_UNKNOWN", effect=effect)


def _mark_of(frame: Frame, *, sheltered: bool) -> str:
    """Says that an unsafe call was made inside the attempt, in a graph that it resumes or not."""
    return short_id(f"{frame.attempt_key}/inner{'' if sheltered else ' exposed'}", _KEY_LENGTH)
