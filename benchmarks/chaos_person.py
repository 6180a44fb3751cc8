"""The chaos run's operator, who answers questions and carries failed runs on.

They believe each question. Only if it says that a step may have acted do they look at the service.
"""

import random
import time
from collections import Counter, defaultdict
from contextlib import suppress
from typing import Any

from benchmarks.chaos_agent import IDEMPOTENT, ONCE, TOOLS, kind_of, own_receipt
from benchmarks.chaos_jobs import Jobs
from benchmarks.chaos_shop import Shop, is_refused
from recovery_engine import AlreadyAnswered, Escalation, InvalidAnswer, LedgerError
from recovery_engine.ledger.ledger import Ledger
from recovery_engine.ledger.questions import Paused

_WAYS_TO_ANSWER = ("ledger", "ledger", "command twice", "command against a worker")
_TURNS_AT_A_WAKE, _TURNS_AT_AN_UNDO = 0.8, 0.6
_ON_ITS_WAY = 1
"""Seconds in which a write of a run that was cut off may still reach the service."""


class Person:
    def __init__(self, shop: Shop, jobs: Jobs, ledger: Ledger, seed: int) -> None:
        self.did: Counter[str] = Counter()
        self.is_idle = False
        """Whether the last look found no open question."""
        self.traces: dict[str, tuple[str, set[str]]] = {}
        """By question: its thread, and the texts of which one must show if its answer was used."""
        self._shop, self._jobs, self._ledger, self._dice = shop, jobs, ledger, random.Random(seed)
        self._due: dict[tuple[str, object], float] = {}
        self._sent: set[str] = set()
        self._carried_on: set[tuple[str, object]] = set()
        self._left_to_the_engine: dict[str, set[str]] = defaultdict(set)
        """The steps of each chat that the engine was told to undo."""

    def look(self) -> None:
        self.is_idle = False
        with suppress(LedgerError):
            pending = self._ledger.pending()
            for question in pending:
                if question.id not in self._sent and self._is_due(question):
                    # A worker may have been first, or a new turn may have closed it.
                    with suppress(AlreadyAnswered, InvalidAnswer):
                        self._answer(question)
            self._carry_on_failed_runs()
            self.is_idle = not pending

    def _carry_on_failed_runs(self) -> None:
        for run in self._ledger.runs(status="failed"):
            if (run.id, run.ended_at) not in self._carried_on:
                with suppress(AlreadyAnswered, InvalidAnswer):
                    self._ledger.carry_on(run.id)
                    self.did["failed_runs_carried_on"] += 1
                self._carried_on.add((run.id, run.ended_at))

    def _is_due(self, question: Escalation) -> bool:
        if (asking := (question.id, question.not_before)) not in self._due:
            self._due[asking] = self._on_first_sight(question)
        return time.time() >= self._due[asking]

    def _on_first_sight(self, question: Escalation) -> float:
        """Return when to answer. A chat's user may type again just as a worker wakes the chat."""
        dice, order, now = self._dice, str(question.thread_id), time.time()
        if question.not_before:
            wake = question.not_before.timestamp()
            if question.parked and dice.random() < _TURNS_AT_A_WAKE:
                self._jobs.send_turn(order, wake + dice.uniform(0, 0.3), "wake")
            return wake + 1  # A worker has a second in which to wake the step.
        may_be_cut_off = question.may_have_acted or question.code == "UNDO_CUT_OFF"
        if may_be_cut_off and kind_of(order) == "chat":
            return now + _ON_ITS_WAY
        # A worker with --carry-on may be first, or may not.
        if question.reason == "abandoned":
            return now + dice.choice([0, 0.5])
        return now + 0.2 * may_be_cut_off

    def _answer(self, question: Escalation) -> None:
        [paused] = self._ledger.store.questions.find(id=question.id)
        id, order = question.id, str(question.thread_id)
        if (answer := self._choose(paused)) is None:
            return
        # A worker may wake a step first, and a sender could not say that its answer had lost.
        # An answer by Command beside a new turn would be two runs of the application's own.
        is_racy = question.not_before or question.parked or kind_of(order) == "chat"
        how = "ledger" if is_racy or paused.is_about_its_run else self._dice.choice(_WAYS_TO_ANSWER)
        if how == "ledger":
            self._ledger.answer(id, **answer)
        else:
            job = {"id": id, "order": order, "answer": answer, "how": how}
            self._jobs.send_answer(job | {"delay": self._dice.uniform(0, 0.15)})
            self._sent.add(id)
            self.did["double_answers"] += 1
        self.did["answers"] += 1
        self._follow_up(paused, answer)

    def _choose(self, paused: Paused) -> dict[str, Any] | None:
        """Return the answer, or None to leave the question for later."""
        question, order = paused.question, str(paused.question.thread_id)
        id, step = question.id, question.step
        if question.code == "UNDO_CUT_OFF":
            self._undo_by_hand(order, self._left_to_the_engine[order])
            return {"choice": "partial"}
        has_acted = question.may_have_acted and self._shop.effects[order, step.replace(" ", "-")]
        if paused.detached and has_acted:
            # This lifts the doubt, and the chat's program would then make the call again.
            return None if self._shop.missing(order) else {"choice": "partial"}
        if paused.detached or (paused.is_about_its_run and not question.idempotency_key):
            return {"choice": "retry"}
        if is_refused(order, step) and not paused.is_about_its_run:
            return {"choice": self._give_up(question)}
        if IDEMPOTENT.get(step):
            return {"choice": "alternative", "value": {"ticket": id}}
        if not has_acted or step == "model":
            return {"choice": "retry"}
        if step.startswith("undo ") and not paused.is_about_its_run:
            return {"choice": "partial"}
        if kind_of(order) == "chat" and any(job["order"] == order for job in self._jobs.unsent()):
            return None  # The turn would drop the result, and run a step whose outcome is known.
        result = id if step in TOOLS else {"done": [step], "receipts": [id]}
        return {"choice": "partial", "value": result}

    def _give_up(self, question: Escalation) -> str:
        """The engine undoes only the calls of one run, so a chat's earlier turns need a hand."""
        if kind_of(order := str(question.thread_id)) == "order":
            return "undo"
        earlier = set(ONCE["chat"][:-1]) - _undoable(question)
        self._undo_by_hand(order, earlier - self._left_to_the_engine[order])
        return "undo" if question.undoable else "stop"

    def _undo_by_hand(self, order: str, steps: set[str]) -> None:
        for step in steps:
            if not self._shop.effects[order, f"undo-{step}"]:
                self._shop.effects[order, f"undo-{step}"] += 1
                self.did["undos_by_hand"] += 1

    def _follow_up(self, paused: Paused, answer: dict[str, Any]) -> None:
        question, order = paused.question, str(paused.question.thread_id)
        if answer["choice"] == "undo":
            self._left_to_the_engine[order] |= _undoable(question)
            if self._dice.random() < _TURNS_AT_AN_UNDO:
                at = time.time() + self._dice.uniform(0, 0.5)
                self._jobs.send_turn(order, at, "undo")
        # A new turn outranks an answer, and an undo has no result to show.
        if "value" in answer and kind_of(order) == "order" and not question.step.startswith("undo"):
            # A killed step's own result may have been saved after all, and then it needs none.
            own = {own_receipt(question.step)} if paused.is_about_its_run else set()
            self.traces[question.id] = order, {question.id, *own}


def _undoable(question: Escalation) -> set[str]:
    """The names of the steps that option U takes back, without the remarks behind them."""
    return {label.split()[0] for label in question.undoable}
