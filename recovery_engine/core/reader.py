"""Consult `Engine(reader=)` about an unclear error, once for each fingerprint across the fleet."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import Context, ContextVar
from functools import partial
from typing import NamedTuple

from recovery_engine.core.modes import Mode, on_own_thread, wait_until
from recovery_engine.core.recent import Recent
from recovery_engine.diagnosis import Category, Diagnosis, Redactor, classify
from recovery_engine.ledger.ledger import Store
from recovery_engine.ledger.verdicts import ASK_AGAIN_AFTER, ReaderTurn
from recovery_engine.protocol.reading import Verdict, is_unclear

PATIENCE = 5.0
"""The seconds that a failed call waits for the reader. A later verdict serves the next failure."""

_POLL = 0.05
_log = logging.getLogger("recovery_engine")
_is_reading: ContextVar[bool] = ContextVar("recovery_is_reading", default=False)


class _Consultation(NamedTuple):
    verdict: Future[Verdict | None]
    deadline: float


class Reader:
    """Puts errors to `read`, which returns a category, a `Verdict` or None, and may be async."""

    def __init__(self, read: Callable[[Diagnosis], object], store: Store, redact: Redactor) -> None:
        self._read, self._store, self._redact = read, store, redact
        self._consultations: Recent[_Consultation] = Recent(size=256)

    async def second_opinion(self, mode: Mode, diagnosis: Diagnosis, time_left: float) -> Diagnosis:
        """Return the diagnosis as the reader has it, or unchanged if no verdict comes in time."""
        # A reader may use guarded steps, whose own errors must not come back to it.
        if not is_unclear(diagnosis) or _is_reading.get():
            return diagnosis
        future, deadline = self._consultation(mode, diagnosis)
        if (seconds := min(deadline - time.monotonic(), time_left)) <= 0:
            return diagnosis
        if not await wait_until(mode, future.done, seconds):
            _log.warning("The reader has not replied in time, so the rules' reading stands.")
            return diagnosis
        verdict = future.result()
        return verdict.applied_to(diagnosis) if verdict else diagnosis

    def _consultation(self, mode: Mode, diagnosis: Diagnosis) -> _Consultation:
        """Start to get the verdict, or join the calls that are already waiting for it."""
        now, latest = time.monotonic(), self._consultations.get(diagnosis.fingerprint)
        if latest is None or latest.verdict.done() or latest.deadline + ASK_AGAIN_AFTER < now:
            # In an empty context the reader is no part of the run: it is not watched or streamed.
            future = Context().run(on_own_thread, self._get_verdict, mode, diagnosis)
            latest = _Consultation(future, now + PATIENCE)
            self._consultations.keep(diagnosis.fingerprint, latest)
        return latest

    def _get_verdict(self, mode: Mode, diagnosis: Diagnosis) -> Verdict | None:
        """Take the verdict from the ledger, wait for another process to get it, or ask."""
        store, give_up = self._store, time.monotonic() + PATIENCE
        claim = partial(store.verdicts.claim, diagnosis, PATIENCE)
        while (turn := store.softly(claim)) is ReaderTurn.WAIT and time.monotonic() < give_up:
            time.sleep(_POLL)
        if turn is ReaderTurn.ASK:
            return self._ask(mode, diagnosis)
        return turn if isinstance(turn, Verdict) else None

    def _ask(self, mode: Mode, diagnosis: Diagnosis) -> Verdict | None:
        _is_reading.set(True)
        try:
            verdict = _as_verdict(mode.settle(self._read(diagnosis)))
        except BaseException as error:  # Nothing that the reader raises may end the recovery.
            said = classify(error, redactor=self._redact).summary
            _log.warning("The reader failed, so the rules' reading stands: %s", said)
            self._store.verdicts.give_up(diagnosis.fingerprint)
            return None
        self._store.verdicts.record(diagnosis.fingerprint, verdict)
        return verdict


def _as_verdict(reply: object) -> Verdict | None:
    if reply is None or isinstance(reply, Verdict):
        return reply
    if isinstance(reply, str) and (name := reply.strip().lower()) in list(Category):
        return Verdict(Category(name))
    raise ValueError(f"It gave {reply!r:.60}, and not None or one of: {', '.join(Category)}")
