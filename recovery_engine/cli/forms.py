"""Print incidents and questions for a person at a terminal."""

import json
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from recovery_engine.cli.terminal import one_line, say, when
from recovery_engine.insight.wording import counted, length

if TYPE_CHECKING:
    from recovery_engine.ledger.records import Attempt, Incident, Run
    from recovery_engine.protocol.questions import Answer, Escalation

_STANDING = {
    "open": "Open",
    "answered": "Answered; waiting to be carried out",
    "resuming": "Answered; being carried out",
    "carried_out": "Carried out",
    "superseded": "Closed; its thread has moved on",
    "raised": "Closed; its step could not pause and raised Escalated",
}


def say_fields(fields: Mapping[str, object], width: int = 0) -> None:
    """Print aligned `Name : value` lines, leaving out empty values."""
    given = {name: value for name, value in fields.items() if value not in (None, "")}
    width = width or max(map(len, given)) + 1
    say("\n".join(f"{name:<{width}}: {one_line(value)}" for name, value in given.items()))


def say_incident(incident: "Incident", *, in_full: bool = False) -> None:
    """Print an incident in the [ERROR LOG] form."""
    fields: dict[str, object] = {
        "Step": incident.step,
        "Call": incident.call,
        "Error": incident.error,
        "Category": incident.category.capitalize(),
        **{f"Attempt {a.number}": _attempt(a, incident, in_full) for a in incident.attempts},
        "Result": incident.result.capitalize(),
        "Lost": lost_text(incident),
    }
    thread = f", thread {incident.thread_id}" if incident.thread_id else ""
    fields["Incident"] = f"{incident.id}, {when(incident.started_at)}{thread}"
    say("[ERROR LOG]", "bold")
    say_fields(fields, width=9)
    if in_full:
        say()
        say_fields(
            {
                "Code": incident.code,
                "Hint": incident.hint,
                "Fingerprint": incident.fingerprint,
                "Run": incident.run_id,
                "Correlation id": incident.correlation_id,
            }
        )
        if incident.traceback:
            say(f"\n{incident.traceback.rstrip()}")


def say_incidents(incidents: Iterable["Incident"]) -> None:
    for number, incident in enumerate(incidents):
        if number:
            say()
        say_incident(incident)


def lost_text(record: "Incident | Run") -> str | None:
    """Say what its failures have cost, or return None if that is too little to mention."""
    tokens, seconds = record.tokens_lost, record.seconds_lost
    parts = tokens and counted(tokens, "token"), seconds >= 0.05 and length(seconds)
    return ", ".join(part for part in parts if part) or None


def say_report(question: "Escalation") -> None:
    title, _, body = question.report.partition("\n")
    say(title, "bold yellow")
    say(body)
    if question.last_message:
        say(one_line(f"The user's last message: {question.last_message}"))


def say_question(question: "Escalation") -> None:
    """Print a question's report, and where the question stands."""
    say_report(question)
    say()
    answer = question.answer
    say_fields(
        {
            "Question": question.id,
            "Incident": question.incident_id,
            "Thread": question.thread_id,
            "Fingerprint": question.fingerprint,
            "Asked": when(question.asked_at),
            "Status": _STANDING.get(question.status, question.status) + _kept(question),
            "Answer": answer and f"{answer_text(answer)} (by {question.answered_by or answer.by})",
            "Note": answer and answer.note,
            "Not resumed": question.waits_because,
        }
    )


def say_questions(questions: Iterable["Escalation"]) -> None:
    """Print a few lines for each question. In a table, its thread would crowd out the error."""
    for question in questions:
        standing = f", answered: {question.answer.choice}" if question.answer else _kept(question)
        say(one_line(f"{question.id}  {question.step}  ({question.category}){standing}"), "bold")
        if question.call:
            say(one_line(f"  {question.call}"))
        say(one_line(f"  {question.error}"))
        if question.waits_because:
            say(one_line(f"  A worker cannot resume its thread: {question.waits_because}."), "red")
        where = f"thread {question.thread_id}, fingerprint {question.fingerprint}"
        say(one_line(f"  {when(question.asked_at)}, {where}") + "\n", "dim")


def say_way_out(questions: Iterable["Escalation"], flags: str) -> None:
    """Say what to do about threads that a worker cannot resume, if there are any."""
    if ids := [question.id for question in questions if question.waits_because]:
        id = ids[0] if len(ids) == 1 else "ID"
        say("If a worker cannot resume a thread, mend the cause or use the graph that paused it.")
        say(f"To give the thread up: recovery answer {id} stop{flags}")


def _kept(question: "Escalation") -> str:
    if question.held and question.status == "open":
        return ", held for a person"
    return ", parked: a worker will retry it" if question.parked else ""


def answer_text(answer: "Answer") -> str:
    value = "" if answer.value is None else f" {json.dumps(answer.value, ensure_ascii=False)}"
    return answer.choice + value


def _attempt(attempt: "Attempt", incident: "Incident", in_full: bool) -> str:
    if incident.result == "handled" and attempt is incident.attempts[-1] and not attempt.error:
        return "left to the program's own handler"
    waited = f"after {round(attempt.wait, 1):g} s" if attempt.wait else None
    about = ", ".join(filter(None, (attempt.detail, waited)))
    error = f": {attempt.error}" if in_full and attempt.error else ""
    return f"{attempt.strategy} -> {attempt.outcome}{f' ({about})' if about else ''}{error}"
