"""Say whether an answer waits, is being carried out or is done, and how its thread ended."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy import func, select

from recovery_engine.inbox.cards import WITH_A_VALUE
from recovery_engine.inbox.undoing import Undoing, ordered_by, undoings
from recovery_engine.inbox.values import as_shown
from recovery_engine.ledger.journal import storable
from recovery_engine.ledger.ledger import Store
from recovery_engine.ledger.questions import WAKE, Paused, RefusedAnswer, paused_in
from recovery_engine.ledger.tables import questions
from recovery_engine.protocol.questions import Answer, Escalation, Status

# The most pressing comes first, and gives a group its tone.
_STATES = {
    "failed": ("bad", "The thread then failed:"),
    "cannot resume": ("bad", "Resuming failed, and will be tried again:"),
    "refused": ("bad", "The step refused the answer."),
    "undo failed": ("bad", ""),
    "not undone": ("bad", ""),
    "partly undone": ("bad", ""),
    "undoing": ("busy", ""),
    "running": ("busy", "The thread is running."),
    "waiting": ("busy", "It is carried out when your program or a worker resumes the thread."),
    "paused again": ("waiting", "The thread paused again."),
    "superseded": ("plain", "The thread moved on without it."),
    "stopped": ("plain", "The thread stopped."),
    "undone": ("plain", ""),
    "carried out": ("plain", ""),
    "finished": ("good", "The graph finished."),
    "open": ("waiting", ""),
    "raised": ("plain", "The step could not pause, so it raised Escalated."),
}
_CHOOSERS = {"memory": "from memory", "wake": "by a worker", "default": "by default"}
_TROUBLES_SHOWN = 5
_UNDOES = ("undo", "cancel")
_IN_TROUBLE = (questions.c.outcome == "failed") | (questions.c.status == Status.OPEN)


def choice_text(question: Escalation | None, answer: Answer) -> str:
    """Return the chosen option in the words that were offered."""
    labels = {option.action: option.label for option in (question.options if question else ())}
    labels |= WITH_A_VALUE if answer.value is not None else {}
    labels |= {"partial": "Continue with no result"} if answer.value == {} else {}
    return labels.get(answer.choice, answer.choice.capitalize())


@dataclass(frozen=True, slots=True)
class AnswerState:
    question: Escalation
    answer: Answer | None
    """The question's answer, or else the one that its step refused."""
    answered_by: str | None
    state: str
    detail: str
    redact: Callable[[str], str]
    refusals: list["AnswerState"] = field(default_factory=list)
    """The answers that its step has refused, oldest first."""
    refused_at: float | None = None
    """When it was given, if this is one of those."""
    waits_for: Escalation | None = None
    """The open question of an undo that has failed."""

    @property
    def tone(self) -> str:
        return _tone(self.state)

    @property
    def choice(self) -> str:
        return choice_text(self.question, self.answer) if self.answer else ""

    @property
    def value(self) -> str:
        """Return the result or the input that came with the answer, redacted."""
        return as_shown(self.answer.value, self.redact) if self.answer else ""

    @property
    def who(self) -> str:
        if self.answer and self.answer.by in _CHOOSERS:
            return _CHOOSERS[self.answer.by]
        return f"by {self.answered_by}" if self.answered_by else ""


@dataclass(frozen=True, slots=True)
class Sending:
    """The answers that were given together."""

    id: int
    first: AnswerState
    tally: list[tuple[str, str, int]]
    """Each state that some are in, with its tone and their number."""
    singled_out: list[AnswerState]
    """Those that need a line of their own: the first that went wrong, or all that undo."""

    @property
    def count(self) -> int:
        return sum(count for *_, count in self.tally)

    @property
    def tone(self) -> str:
        return self.tally[0][1]


def standings(store: Store, asked: Sequence[Paused]) -> list[AnswerState]:
    """Return where the answer to each of these questions stands."""
    undos = undoings(store, asked)
    return [_standing(p, undos.get(ordered_by(p) or ""), store.redact) for p in asked]


def latest_sendings(store: Store, count: int) -> list[int]:
    sent = select(questions.c.sending).where(questions.c.sending.is_not(None)).distinct()
    rows = store.journal.rows(sent.order_by(questions.c.sending.desc()).limit(count))
    return [row.sending for row in rows]


def latest_about(store: Store, fingerprint: str) -> list[AnswerState]:
    """Return where the latest questions about one fault stand, newest first."""
    ours = select(questions.c.seq).where(questions.c.fingerprint == storable(fingerprint))
    # Without the "+ 0" a planner may walk the whole table in order, to spare a small sort.
    latest = ours.order_by((questions.c.seq + 0).desc()).limit(_TROUBLES_SHOWN)
    return standings(store, _read(store, None, questions.c.seq.in_(latest))[::-1])


def sending(store: Store, id: int) -> Sending | None:
    """Sum up the answers that one form gave together, or return None if they are gone."""
    ours = questions.c.sending == id
    if not (found := _read(store, 2, ours)):
        return None
    if len(found) == 1 or any(map(_is_about_undoing, found)):
        # What an undo came to is kept with its incident, so each of these is read.
        every = standings(store, _read(store, None, ours) if found[1:] else found)
        tally = _tally(Counter(each.state for each in every))
        order = [state for state, *_ in tally]
        worst_first = sorted(every, key=lambda each: order.index(each.state))
        return Sending(id, every[0], tally, worst_first) if every else None
    kind = questions.c.status, questions.c.outcome
    states = Counter[str]()
    counted = select(*kind, func.count().label("number")).where(ours).group_by(*kind)
    for row in store.journal.rows(counted):
        states[_state(row.status, row.outcome, refused=True)] += row.number
    if not (tally := _tally(states)):
        return None
    troubles = _read(store, _TROUBLES_SHOWN, ours, _IN_TROUBLE) if tally[0][1] == "bad" else []
    first, *in_trouble = standings(store, [found[0], *troubles])
    return Sending(id, first, tally, in_trouble)


def _read(store: Store, limit: int | None, *where: Any) -> list[Paused]:
    query = select(questions).where(*where).order_by(questions.c.seq + 0).limit(limit)
    return [paused_in(row, store.journal.now()) for row in store.journal.rows(query)]


def _is_about_undoing(paused: Paused) -> bool:
    answer = paused.question.answer
    return answer is not None and (answer.choice in _UNDOES or bool(paused.origin.undo_of))


def _tally(states: Counter[str]) -> list[tuple[str, str, int]]:
    order = [*_STATES, *states.keys() - _STATES.keys()]
    return [(state, _tone(state), states[state]) for state in order if states[state]]


def _tone(state: str) -> str:
    return _STATES.get(state, ("plain",))[0]


def _standing(paused: Paused, undoing: Undoing | None, redact: Callable[[str], str]) -> AnswerState:
    question = paused.question

    def refused(each: RefusedAnswer) -> AnswerState:
        why = f"{_STATES['refused'][1]} {each.why or ''}"
        return AnswerState(
            question, each.answer, each.answered_by, "refused", why, redact, refused_at=each.at
        )

    refusals = [refused(each) for each in paused.refusals]
    state = _state(question.status, question.outcome, paused.refusal is not None)
    if state == "refused":
        return replace(refusals[-1], refusals=refusals)
    tone, detail = _STATES.get(state, ("plain", ""))
    if tone == "bad":
        detail = f"{detail} {question.outcome_error}"
    elif undoing is not None and state != "waiting":
        state, detail = undoing.state, undoing.detail
    elif state == "stopped" and _is_about_undoing(paused):
        detail = question.outcome_error or detail  # A batch says there which items are left.
    elif state == "running" and question.answer == WAKE:
        detail = "If it fails, the question opens again."
    if state == "waiting" and question.waits_because:
        detail = f"{detail} A worker could not resume it: {question.waits_because}."
    answer, by = question.answer, question.answered_by
    waits_for = undoing.waits_for if undoing else None
    return AnswerState(question, answer, by, state, detail, redact, refusals, waits_for=waits_for)


def _state(status: str, outcome: str | None, refused: bool) -> str:
    match status:
        case Status.OPEN:
            return "refused" if refused else "open"
        case Status.ANSWERED | Status.RESUMING if outcome == "failed":
            return "cannot resume"
        case Status.ANSWERED:
            return "waiting"
        case Status.RESUMING:
            return "running"
        case Status.CARRIED_OUT:
            known = {None: "carried out", "superseded": "carried out", "paused": "paused again"}
            return known.get(outcome, str(outcome))
    return str(status)
