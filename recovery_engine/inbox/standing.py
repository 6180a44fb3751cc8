"""Where answers stand: waiting, being carried out, or done, and what became of their threads."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from sqlalchemy import func, select

from recovery_engine.inbox.cards import WITH_A_VALUE
from recovery_engine.ledger.ledger import Store
from recovery_engine.ledger.questions import WAKE, Paused, paused_in
from recovery_engine.ledger.tables import questions
from recovery_engine.protocol.questions import Answer, Escalation, Status
from recovery_engine.worker.agenda import Agenda

# The most pressing comes first, and gives a group its tone.
_STATES = {
    "failed": ("bad", "The thread then failed:"),
    "cannot resume": ("bad", "Resuming failed, and will be tried again:"),
    "refused": ("bad", "The step refused the answer."),
    "running": ("busy", "The thread is running."),
    "waiting": ("busy", "It is carried out when your program or a worker resumes the thread."),
    "paused again": ("waiting", "The thread paused again."),
    "superseded": ("plain", "The thread moved on without it."),
    "stopped": ("plain", "The thread stopped."),
    "carried out": ("plain", ""),
    "finished": ("good", "The graph finished."),
    "open": ("waiting", ""),
    "raised": ("plain", "The step could not pause, so it raised Escalated."),
}
_CHOOSERS = {"memory": "from memory", "wake": "by a worker", "default": "by default"}
_TROUBLES_SHOWN = 5
_IN_TROUBLE = (questions.c.outcome == "failed") | (questions.c.status == Status.OPEN)


def choice_text(question: Escalation | None, answer: Answer) -> str:
    """Return the chosen option in the words that were offered."""
    labels = {option.action: option.label for option in (question.options if question else ())}
    labels |= WITH_A_VALUE if answer.value is not None else {}
    return labels.get(answer.choice, answer.choice.capitalize())


@dataclass(frozen=True, slots=True)
class AnswerState:
    question: Escalation
    answer: Answer | None
    """The question's answer, or else the one that its step refused."""
    state: str
    tone: str
    detail: str

    @property
    def choice(self) -> str:
        return choice_text(self.question, self.answer) if self.answer else ""

    @property
    def who(self) -> str:
        if self.answer and self.answer.by in _CHOOSERS:
            return _CHOOSERS[self.answer.by]
        return f"by {self.question.answered_by}" if self.question.answered_by else ""


@dataclass(frozen=True, slots=True)
class Sending:
    """The answers that were given together."""

    id: int
    first: AnswerState
    tally: list[tuple[str, str, int]]
    """Each state that some are in, with its tone and their number."""
    troubles: list[AnswerState]

    @property
    def count(self) -> int:
        return sum(count for *_, count in self.tally)

    @property
    def tone(self) -> str:
        return self.tally[0][1]


def standing(paused: Paused, agenda: Agenda | None) -> AnswerState:
    question = paused.question
    state = _state(question.status, question.outcome, paused.refused_answer is not None)
    tone, detail = _STATES.get(state, ("plain", ""))
    if state == "refused":
        detail = f"{detail} {question.refused}"
    elif tone == "bad":
        detail = f"{detail} {question.outcome_error}"
    elif state == "waiting" and agenda is not None:
        detail = _why_waiting(question, agenda)
    elif state == "running" and question.answer == WAKE:
        detail = "If it fails, the question opens again."
    if state == "waiting" and question.waits_because:
        detail = f"{detail} A worker could not resume it: {question.waits_because}."
    return AnswerState(question, question.answer or paused.refused_answer, state, tone, detail)


def latest_sendings(store: Store, count: int) -> list[int]:
    sent = select(questions.c.sending).where(questions.c.sending.is_not(None)).distinct()
    rows = store.journal.rows(sent.order_by(questions.c.sending.desc()).limit(count))
    return [row.sending for row in rows]


def sending(store: Store, id: int, agenda: Agenda | None) -> Sending | None:
    ours, now = questions.c.sending == id, store.journal.now()

    def standings(limit: int, *where: Any) -> list[AnswerState]:
        # Without the "+ 0" a planner may walk the whole table in order, to spare a small sort.
        query = select(questions).where(ours, *where).order_by(questions.c.seq + 0).limit(limit)
        return [standing(paused_in(row, now), agenda) for row in store.journal.rows(query)]

    if len(found := standings(2)) < 2:
        return Sending(id, found[0], [(found[0].state, found[0].tone, 1)], []) if found else None
    kind = questions.c.status, questions.c.outcome
    states = Counter[str]()
    counted = select(*kind, func.count().label("number")).where(ours).group_by(*kind)
    for row in store.journal.rows(counted):
        states[_state(row.status, row.outcome, refused=True)] += row.number
    order = [*_STATES, *states.keys() - _STATES.keys()]
    tally = [(s, _STATES.get(s, ("plain",))[0], states[s]) for s in order if states[s]]
    if not tally:
        return None
    troubles = standings(_TROUBLES_SHOWN, _IN_TROUBLE) if tally[0][1] == "bad" else []
    return Sending(id, found[0], tally, troubles)


def _why_waiting(question: Escalation, agenda: Agenda) -> str:
    setback = agenda.setbacks.get(str(question.thread_id))
    if setback is not None and question.id in setback.question_ids:
        if setback.resumed is None:
            return "This inbox's graph does not hold the thread. Resume it where it runs."
        if setback.resumed.outcome == "busy":
            return "The thread is running elsewhere."
    return "It is about to be carried out."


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
