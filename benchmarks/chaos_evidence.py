"""What happened in a chaos run. This reads the ledger too, and has no part in the verdict."""

from pathlib import Path

from benchmarks.chaos_jobs import Jobs
from benchmarks.chaos_person import Person
from benchmarks.chaos_shop import Shop, is_undone
from recovery_engine.ledger.ledger import Ledger
from recovery_engine.ledger.questions import WAKE

_OF_THE_PERSON = ("answers", "double_answers", "failed_runs_carried_on", "undos_by_hand")
_HELD_BACK = ("An earlier run", "The call was not made")


def situations(
    shop: Shop, jobs: Jobs, person: Person, ledger: Ledger, logs: Path
) -> dict[str, int]:
    """Count the situations that the run is meant to bring about."""
    asked = ledger.store.questions.find()
    questions = [paused.question for paused in asked]
    dead = [p for p in asked if p.is_about_its_run and "The process that ran" in p.question.error]
    carried_on = [p.question.answer.by for p in dead if p.question.answer and not p.detached]
    said = "".join(log.read_text() for log in logs.glob("*.log"))
    return {
        "threads": len(shop.orders),
        "undone": sum(map(is_undone, shop.orders)),
        "turns": sum(map(len, jobs.turns.values())),
        "turns_sent_again": len(jobs.sent_again),
        "requests": len(shop.requests),
        "faults": shop.faults.injected.total() + shop.own_faults,
        **{name: person.did[name] for name in _OF_THE_PERSON},
        **{f"turns_at_{aim}s": jobs.turns_at[aim] for aim in ("wake", "call", "undo")},
        "wakes": sum(question.answer == WAKE for question in questions),
        "abandoned_runs": len({paused.origin.run_id for paused in dead}),
        "carried_on_unasked": carried_on.count("worker"),
        "carried_on_by_an_answer": carried_on.count("person"),
        "writes_held_back": sum(any(why in q.error for why in _HELD_BACK) for q in questions),
        "workers_outranked": said.count("superseded"),
        "writes_cut_off": sum("A new turn began before this step" in q.error for q in questions),
        "undos_cut_off": sum(question.code == "UNDO_CUT_OFF" for question in questions),
    }


def history(shop: Shop, ledger: Ledger) -> str:
    """Every request, question and run, by thread and time, to explain a run that is not clean."""
    lines = [
        (r["order"], r["at"], f"POST {r['step']} applied={r['applied']} pid={r['pid']} {r}")
        for r in shop.requests
    ]
    for paused in ledger.store.questions.find():
        q, run = paused.question, f"run={paused.origin.run_id} detached={paused.detached}"
        asked = f"ASKED {q.id} {q.step} {q.reason} {run} {q.status} {q.error}"
        lines.append((q.thread_id, q.asked_at.timestamp(), asked))
        if q.answer and q.answered_at:
            answer = f"ANSWER {q.id} {q.answer.choice} by {q.answer.by}: {q.outcome}"
            why = q.outcome_error or q.waits_because or ""
            lines.append((q.thread_id, q.answered_at.timestamp(), f"{answer} {why}"))
    for run in ledger.runs():
        said = f"RUN {run.id} {run.status} {run.error or ''}"
        lines.append((run.thread_id, run.started_at.timestamp(), said))
    return "".join(f"{order} {at % 10_000:.3f} {text}\n" for order, at, text in sorted(lines))
