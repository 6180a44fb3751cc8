"""Find the questions that `recovery answer` means, and record the answer to each."""

from dataclasses import dataclass
from typing import Any

from recovery_engine.cli.forms import answer_text, say_questions, say_report
from recovery_engine.cli.prompt import ask, read_line
from recovery_engine.cli.questions import look_up
from recovery_engine.cli.resuming import Destination
from recovery_engine.cli.terminal import BadInput, one_line, say, warn, when
from recovery_engine.ledger.ledger import Ledger
from recovery_engine.machine import login_name
from recovery_engine.protocol.answers import read_answer
from recovery_engine.protocol.errors import AlreadyAnswered, InvalidAnswer
from recovery_engine.protocol.questions import ANSWER_WAITS, Escalation, Status


@dataclass(frozen=True, slots=True)
class Given:
    """The answer as far as the command line gives it."""

    choice: str | None
    value: Any
    note: str | None
    remember: str | None


def by_id(ledger: Ledger, id: str) -> Escalation:
    """Return the question with this id, or the latest question of the incident with it."""
    found = look_up(ledger, id)
    if isinstance(found, Escalation):
        return found
    if not (asked := ledger.store.questions.find(incident_id=found.id)):
        raise BadInput(f"{found.id} is an incident that asked no question. Try: recovery pending")
    return asked[-1].question


def by_fingerprint(ledger: Ledger, fingerprint: str) -> list[Escalation]:
    """Return the open questions about one fault."""
    start = fingerprint.strip().lower()
    # A fingerprint is a version, a colon and a digest; the digest alone will do.
    found = [q for q in ledger.pending() if start and f":{start}" in f":{q.fingerprint}"]
    if not found:
        raise BadInput(
            f"No open question has the fingerprint {fingerprint!r}. Try: recovery pending"
        )
    if len(faults := sorted({question.fingerprint for question in found})) > 1:
        raise BadInput(
            f"{fingerprint!r} fits several fingerprints ({', '.join(faults[:4])}). Give more of it."
        )
    return found


def by_choosing(ledger: Ledger, choice: str | None) -> Escalation:
    """Return the only open question, or the one that the person picks."""
    questions = ledger.pending()
    if not questions:
        stuck = " An answer cannot be carried out. Try: recovery pending"
        stuck *= len(ledger.store.questions.stuck(1))
        raise BadInput(f"There is no open question in {ledger.name}.{stuck}")
    if len(questions) == 1:
        return questions[0]
    if choice is not None:
        raise BadInput(
            f"{len(questions)} questions are open. Name one: recovery answer ID {choice}"
        )
    say_questions(questions)
    while True:
        start = read_line("Which question? Type the start of its id: ").lower()
        fitting = [question for question in questions if question.id.startswith(start)]
        if len(fitting) == 1:
            say()
            return fitting[0]
        say(f"{len(fitting) or 'No'} questions have an id that starts with {start!r}.", "red")


async def answer_all(
    ledger: Ledger,
    questions: list[Escalation],
    given: Given,
    destination: Destination | None,
    flags: str,
) -> bool:
    """Record the answer and, given a destination, carry it out. False if any part failed.

    `flags` ends each suggested command.
    """
    first = questions[0]
    gives_up = str(given.choice).strip().lower() in ("stop", "d")
    if gives_up and first.status is not Status.OPEN and first.waits_because:
        ledger.answer(first.id, "stop", by=login_name())
        say(one_line(f"Closed {first.id} ({first.step}). Its thread will not be resumed."))
        return True
    if first.status is not Status.OPEN:
        waits = first.status in ANSWER_WAITS
        if waits and destination is not None and given == Given(None, None, None, None):
            await destination.require_own(first)
            return await destination.carry_out(questions, flags)
        ledger.answer(first.id, given.choice)  # Raises, with the reason why it is closed.
    here = questions if destination is None else await _own(destination, questions)
    choice, value = _choose(here, given)
    answered, by = [], login_name()
    for question in here:
        try:
            done = ledger.answer(
                question.id, choice, value, given.note, remember=given.remember, by=by
            )
        except (InvalidAnswer, AlreadyAnswered) as refusal:
            warn(f"Error: {f'{question.id}: ' * (len(questions) > 1)}{refusal}")
        else:
            assert done.answer is not None
            say(one_line(f"Answered {done.id} ({done.step}): {answer_text(done.answer)}"))
            answered.append(done)
    _say_remembered(ledger, answered)
    if destination is not None:
        stopped = {q.id for q in here if q.waits_because} & {q.id for q in answered if q.outcome}
        left = [question for question in answered if question.id not in stopped]
        return await destination.carry_out(left, flags) and len(answered) == len(questions)
    if ids := [question.id for question in answered if question.status is not Status.CARRIED_OUT]:
        say_who_resumes(ids[0] if len(ids) == 1 else "ID", flags)
    return len(answered) == len(questions)


def say_who_resumes(id: str, flags: str) -> None:
    say("The graph has not run yet. A `recovery worker` or `engine.resume(graph)` resumes it,")
    say(f"and so does: recovery answer {id} --graph MODULE:ATTR{flags}")


async def _own(destination: Destination, questions: list[Escalation]) -> list[Escalation]:
    own, refusals = [], []
    for question in questions:
        try:
            await destination.require_own(question)
            own.append(question)
        except BadInput as refusal:
            refusals.append(refusal)
    if not own:
        raise refusals[0]
    for each in refusals:
        warn(f"Error: {each}")
    return own


def _choose(questions: list[Escalation], given: Given) -> tuple[str, Any]:
    """Return the chosen action's word and value. A key's meaning differs between questions."""
    first = questions[0]
    if given.choice is not None:
        answer = read_answer(first, {"choice": given.choice, "value": given.value})
    else:
        say_report(first)
        if len(questions) > 1:
            say(f"\nThe answer goes to all {len(questions)} questions with this fingerprint.")
        say()
        answer = ask(first, given.value)
    return answer.choice, answer.value


def _say_remembered(ledger: Ledger, answered: list[Escalation]) -> None:
    ids = {question.id for question in answered}
    for kept in ledger.remembered():
        if kept.id in ids:
            say(
                f"Remembered for this fault in '{one_line(kept.step)}' until {when(kept.until)}. "
                f"`recovery revoke {kept.id}` ends that."
            )
