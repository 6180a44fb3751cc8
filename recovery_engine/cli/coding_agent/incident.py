"""An incident whose attempts a coding agent makes, across several commands.

The agent is the fix and the alternative. Between two commands the incident rests in the ledger as
`unresolved`, and its last attempt is the move that the agent was told to make, still `waiting`.
"""

import json
import random
import re
import shlex
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import select, update

from recovery_engine.cli.coding_agent.failures import TESTS_FAILED, as_test_failure, output_digest
from recovery_engine.core.asking import after, pose, record_unpaused
from recovery_engine.core.incident import IncidentWriter
from recovery_engine.core.modes import Sync, complete
from recovery_engine.core.services import Services
from recovery_engine.core.site import CallSite
from recovery_engine.core.state import Row
from recovery_engine.diagnosis import Category, Diagnosis, Effect
from recovery_engine.ledger.tables import attempts, incidents
from recovery_engine.protocol.decision import (
    Move,
    Progress,
    Strategy,
    decide,
    retry_limit,
)
from recovery_engine.protocol.effects import may_repeat
from recovery_engine.protocol.questions import RETRY, STOP, Escalation, Option, short_id
from recovery_engine.protocol.reports import safe_hint, tried_text
from recovery_engine.protocol.vocabulary import Outcome, Result, known

MARK = "command-line"
"""The correlation id of these incidents, so that a graph's step of the same name is left alone."""
MEMORY = 3600
"""Seconds after which a step's next failure is a new incident."""

MOST_FAILURES = 20
"""An agent whose failures keep changing, and never end, has to ask too."""

_OPTIONS = (
    Option("A", "alternative", "Try another approach that you name"),
    Option("B", "partial", "Continue with a result that you supply"),
    Option("C", "skip", "Skip this step, continue"),
    STOP,
    RETRY,
)


@dataclass(frozen=True, slots=True)
class Instruction:
    """A failure, and what the protocol says to do about it."""

    diagnosis: Diagnosis
    move: Move
    retry: str
    """Which retry would be next, such as "2 of 3"."""
    check_first: bool
    """Whether the failed attempt may have done part of a job that is not safe to repeat."""
    question: Escalation | None

    def next_move(self) -> str:
        """Return the move in words, or the escalation report."""
        if self.question is not None:
            return f"Next: ask. Show this report to the user, and wait.\n\n{self.question.report}"
        wait = round(self.move.wait or 0, 1)
        text = {
            Strategy.RETRY: f"retry {self.retry} {f'in {wait:g} s' if wait else 'now'}.",
            Strategy.FIX: f"fix the set-up, then try again. {self.diagnosis.hint}",
            Strategy.ALTERNATIVE: "try an alternative; do not repeat the same call.",
        }[self.move.strategy]
        category = self.diagnosis.category
        if self.diagnosis.code == TESTS_FAILED:
            return "Next: try an alternative. Mend the code, then run the tests again."
        if self.move.strategy is Strategy.ALTERNATIVE and category is not Category.TRANSIENT:
            text += f" {self.diagnosis.hint}"
        caution = " Check first what the failed attempt changed." if self.check_first else ""
        return f"Next: {text}{caution}"


class CommandIncident:
    """One step's incident. Its writes never raise: while the ledger is away they are buffered."""

    def __init__(self, services: Services, step: str) -> None:
        self.services, self.step = services, step
        self._writer = IncidentWriter(services, Sync(services.clock), CallSite(None, MARK))
        self._state = self._writer.state
        self._earlier: list[Row] = []
        """The attempts before the state's latest."""
        self._failure = ""
        """Names the latest failure: a transient one by its fingerprint, others as code/digest."""

    @property
    def id(self) -> str | None:
        """Return the incident's id, or None until the step has failed."""
        return self._state.incident.get("id")

    @property
    def attempts(self) -> list[Row]:
        return [*self._earlier, self._state.attempt] if self._state.attempt["number"] else []

    def reopen(self) -> None:
        """Load the step's unresolved incident from an earlier command. May raise LedgerError."""
        journal = self.services.store.journal
        resting = select(incidents).where(
            incidents.c.step == self.step,
            incidents.c.correlation_id == MARK,
            incidents.c.result == Result.UNRESOLVED,
            incidents.c.ended_at > self.services.clock.now() - MEMORY,
            select(attempts.c.number)
            .where(attempts.c.incident_id == incidents.c.id, attempts.c.outcome == Outcome.WAITING)
            .exists(),
        )
        for row in journal.rows(resting.order_by(incidents.c.seq.desc()).limit(1)):
            # Of two commands that end together, one takes it and the other starts its own.
            claim = update(incidents).where(
                incidents.c.id == row.id, incidents.c.result == Result.UNRESOLVED
            )
            with journal.transaction() as connection:
                if not connection.execute(claim.values(result=Result.RECOVERING)).rowcount:
                    return
            made = select(attempts).where(attempts.c.incident_id == row.id).order_by("number")
            *self._earlier, self._state.attempt = (each._asdict() for each in journal.rows(made))
            self._state.incident = {k: v for k, v in row._asdict().items() if k != "seq"}

    def safe_to_repeat(self, said: bool | None) -> bool | None:
        """Store `said`, or recall it if the flag was left out. This may raise LedgerError.

        The mark is an intent that never ends, so it outlasts the incident and is not pruned.
        """
        intents, key = self.services.store.intents, short_id(f"{MARK}/unsafe/{self.step}", 26)
        if said is None:
            return False if intents.exists(key) else None
        if said:
            intents.withdraw(key)
        else:
            intents.claim(key, None)
        return said

    @property
    def retries_spent(self) -> bool:
        """Return whether the agent was last told to try an alternative, after failed retries."""
        last = [(attempt["strategy"], attempt["fingerprint"]) for attempt in self.attempts[-2:]]
        error = last[-1][1] if last else None
        return last == [(Strategy.RETRY, error), (Strategy.ALTERNATIVE, error)]

    def succeeded(self, tried: Strategy | None = None, note: str | None = None) -> None:
        """End the incident. With none in progress, this was a healthy call."""
        if not self.id:
            self.services.tallies[self.step].calls += 1
            return
        self._mark(Outcome.SUCCEEDED, tried, note)
        self._save(Result.RECOVERED)

    def failed(
        self,
        diagnosis: Diagnosis,
        idempotent: bool | None,
        tried: Strategy | None = None,
        note: str | None = None,
        *,
        output: bytes | str = "",
    ) -> Instruction:
        """Record a failure, decide the next move, and leave the incident resting or escalated."""
        state, policy = self._state, self.services.policy
        text = output if isinstance(output, str) else output.decode(errors="replace")
        diagnosis = as_test_failure(diagnosis, text, idempotent)
        self._failure = diagnosis.fingerprint
        if diagnosis.category is not Category.TRANSIENT:
            said = text.strip() or diagnosis.summary
            self._failure = f"{diagnosis.code}/{output_digest(said, self.services.redactor)}"
        state.may_have_acted = acted = not may_repeat((), idempotent, diagnosis)
        diagnosis = replace(diagnosis, hint=safe_hint(diagnosis.category, diagnosis.hint, acted))
        state.diagnosis = diagnosis.to_dict()
        if not self.id:
            self._writer.open(self.step, diagnosis)
            if tried:
                self._plan(tried)
        if self.attempts:
            self._mark(Outcome.FAILED, tried, note, error=diagnosis.summary)
        # A retry is blind. A fix or an alternative is made by an agent that can look first.
        blind = diagnosis.category is Category.TRANSIENT or (
            diagnosis.effect is Effect.UNCONFIRMED_WRITE
        )
        progress = self._progress(diagnosis, acted and blind)
        move, question = decide(diagnosis, progress, policy, random.random()), None
        assert isinstance(move, Move)
        if move.reason is not None:
            self._earlier, not_before = self.attempts, after(self.services, move.wait)
            made = tried_text(_strategies(self._earlier))
            question = pose(self._writer, move.reason, _OPTIONS, made, not_before=not_before)
            self._save(Result.ESCALATED)
            record_unpaused(self.services, question, None)
        else:
            self._plan(move.strategy, move.wait or 0)
            retrying = move.strategy is Strategy.RETRY
            self._save(Result.RECOVERING if retrying else Result.UNRESOLVED)
        retry = f"{progress.retries + 1} of {retry_limit(diagnosis, policy)}"
        return Instruction(diagnosis, move, retry, acted, question)

    def rest(self, *, interrupted: bool = False) -> None:
        """Save a planned retry for the next command to make, or drop it if `interrupted`."""
        if self._state.incident.get("result") == Result.RECOVERING:
            if interrupted:
                self._mark(Outcome.INTERRUPTED)
            self._save(Result.UNRESOLVED)

    def _progress(self, diagnosis: Diagnosis, acted: bool) -> Progress:
        """Count the attempts at this failure only, because a new failure is progress.

        Transient errors share one count, since an outage shows itself in many ways.
        """
        transient = diagnosis.category is Category.TRANSIENT
        on_this = [a for a in self.attempts if a["fingerprint"] == self._failure]
        outages = [a for a in self.attempts if "/" not in a["fingerprint"]]
        tried = _strategies(outages if transient else on_this)
        # As with a model's tool, the third failure asks. After another strategy, one try is all.
        alternatives = 2 if set(tried) <= {Strategy.ALTERNATIVE} else 1
        # An agent that repeats itself in place of the move it was given must come to an end too.
        repeats = retry_limit(diagnosis, self.services.policy) if transient else 1
        goes_on = len(on_this) <= repeats and len(self.attempts) + 1 < MOST_FAILURES
        return Progress(
            tried=tried,
            elapsed=sum(attempt["wait"] for attempt in self.attempts),
            fixes_left=int(goes_on and Strategy.FIX not in tried),
            alternatives_left=goes_on * max(0, alternatives - tried.count(Strategy.ALTERNATIVE)),
            may_have_acted=acted,
        )

    def _plan(self, strategy: Strategy, wait: float = 0) -> None:
        """Record the next attempt with the failure that it answers, for `_progress` to count."""
        self._earlier = self.attempts
        self._writer.start(strategy, Outcome.WAITING, wait=wait, fingerprint=self._failure)

    def _mark(
        self, outcome: Outcome, tried: Strategy | None = None, note: str | None = None, **more: Any
    ) -> None:
        if tried and tried != self._state.attempt["strategy"]:
            more |= {"strategy": tried.value, "wait": 0}
        self._writer.mark(outcome, detail=note, **more)

    def _save(self, result: Result) -> None:
        (self._writer.stands if result is Result.RECOVERING else self._writer.close)(result)
        complete(self._writer.save())


def _strategies(attempts: list[Row]) -> tuple[Strategy, ...]:
    return tuple(known(Strategy, attempt["strategy"]) for attempt in attempts)


def label(text: str, services: Services) -> str:
    """Return a step's name or a note as it is stored: redacted, on one line, and short."""
    line = " ".join(services.redactor(text.encode(errors="replace").decode()).split())
    # Two long commands that start alike are still two steps.
    return line if len(line) <= 120 else f"{line[:110]}... {short_id(line, 6)}"


def command_line(command: list[str], services: Services) -> str:
    """Return a command as a step's name."""
    return label(" ".join(map(_quoted, command)), services)


def _quoted(word: str) -> str:
    """Quote a word so that the redactor sees a secret whole, which `shlex.quote` does not."""
    named = re.match(r"[\w.-]+=(?=.)", word)
    name, value = (named[0], word[named.end() :]) if named else ("", word)
    return name + (json.dumps(value, ensure_ascii=False) if "'" in value else shlex.quote(value))
