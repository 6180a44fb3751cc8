"""`recovery pending`, `recovery show` and `recovery hold`."""

from typing import TYPE_CHECKING, Annotated

import typer

from recovery_engine.cli.forms import say_incident, say_question, say_questions, say_way_out
from recovery_engine.cli.terminal import (
    BadInput,
    JsonOption,
    LedgerOption,
    ledger_flag,
    open_ledger,
    say,
    say_json,
)

if TYPE_CHECKING:
    from recovery_engine.ledger.ledger import Ledger
    from recovery_engine.ledger.records import Incident
    from recovery_engine.protocol.questions import Escalation


def pending(
    as_json: JsonOption = False,
    ledger: LedgerOption = None,
    thread: Annotated[str | None, typer.Option(help="Only this thread's.")] = None,
    step: Annotated[str | None, typer.Option(help="Only this step's.")] = None,
    fingerprint: Annotated[str | None, typer.Option(help="Only those of this fault.")] = None,
    limit: Annotated[int | None, typer.Option(min=0, help="Only so many, oldest first.")] = None,
) -> None:
    """List the questions that wait for an answer, and the answers that no worker can carry out."""
    from recovery_engine.insight.waiting import needing_a_person

    book = open_ledger(ledger)
    questions = needing_a_person(
        book, thread_id=thread, step=step, fingerprint=fingerprint, limit=limit
    )
    if as_json:
        say_json([question.to_dict() for question in questions])
        return
    if questions:
        say_questions(questions)
        if ids := [question.id for question in questions if question.answer is None]:
            id = ids[0] if len(ids) == 1 else "ID"
            say(f"To read and answer: recovery answer {id}{ledger_flag(ledger)}")
        say_way_out(questions, ledger_flag(ledger))
    else:
        say("No open questions.")
    answered = frozenset[str]().union(*book.store.questions.answered_threads().values())
    if waiting := len(answered - {question.id for question in questions}):
        say(f"Answers that wait to be carried out: {waiting}. `recovery worker` does that.")


def show(
    id: Annotated[
        str, typer.Argument(metavar="ID", help="A question's or an incident's id, or its start.")
    ],
    as_json: JsonOption = False,
    ledger: LedgerOption = None,
) -> None:
    """Show one question or one incident in full."""
    from recovery_engine.protocol.questions import Escalation, Status

    book = open_ledger(ledger)
    found = look_up(book, id)
    if as_json:
        say_json(found.to_dict())
        return
    if isinstance(found, Escalation):
        say_question(found)
    else:
        say_incident(found, in_full=True)
        if not (asked := book.store.questions.find(incident_id=found.id)):
            return
        found = asked[-1].question
        say()
        say_question(found)
    if found.status is Status.OPEN:
        say(f"\nTo answer: recovery answer {found.id} CHOICE{ledger_flag(ledger)}")
    say_way_out([found], ledger_flag(ledger))


def hold(
    id: Annotated[str, typer.Argument(metavar="ID", help="A question's id, or its start.")],
    release: Annotated[bool, typer.Option("--release", help="Let a worker have it again.")] = False,
    ledger: LedgerOption = None,
) -> None:
    """Keep a question for a person: no worker wakes it or gives it a default answer."""
    question = open_ledger(ledger).hold(id, not release)
    say(f"Question {question.id} is {'held for a person' if question.held else 'no longer held'}.")


def look_up(ledger: "Ledger", id: str) -> "Escalation | Incident":
    """Return the question whose id starts with `id`, or else the incident."""
    from sqlalchemy import select

    from recovery_engine.ledger.journal import storable
    from recovery_engine.ledger.tables import incidents, questions

    ledger.store.cut_off.find_dead()
    start = storable(id).strip().lower()
    for table in (questions, incidents):
        near = select(table.c.id).where(table.c.id.startswith(start, autoescape=True)).limit(1)
        if ledger.store.journal.rows(near) and start:
            return ledger.question(id) if table is questions else ledger.incident(id)
    raise BadInput(
        f"No question or incident has the id {id!r} in {ledger.name}. "
        "`recovery pending` and `recovery log` list the ids."
    )
