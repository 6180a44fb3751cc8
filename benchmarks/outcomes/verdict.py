"""Judge each task from the services' books and its saved thread, and a run against its aims."""

from collections import Counter
from dataclasses import dataclass

from langchain_core.messages import AIMessage

from benchmarks.outcomes.model import PAID
from benchmarks.outcomes.workload import FAULTS, NUDGE, Task

ENDINGS = ("completed", "asked", "crashed", "gave up", "silently wrong")


@dataclass
class Result:
    task: Task
    ending: str
    repeats: int
    """Payments, rows and mails beyond the first of each."""
    leaked: bool


def judge(task, thread, rows, stored):
    repeats = sum(max(0, count - 1) for count in (len(task.payments), rows, task.mails))
    leaked = task.key_in_prompt or task.key.encode() in stored
    return Result(task, _ending(task, thread, rows), repeats, leaked)


def _ending(task, thread, rows):
    if thread.interrupts:
        return "asked"
    if thread.tasks:
        return "crashed"
    messages = thread.values["messages"]
    if task.fault in FAULTS["Typing during a wake"] and all(m.text != NUDGE for m in messages):
        return "silently wrong"
    last = messages[-1]
    if PAID in last.text:
        is_right = (
            task.payments == [(task.price, task.address)]
            and rows == task.mails == int(task.has_paperwork)
            and (thread.values.get("structured_response") or not task.needs_report)
        )
        return "completed" if is_right else "silently wrong"
    says_so = last.text or last.response_metadata.get("normalized_finish_reason") == "refusal"
    return "gave up" if says_so and isinstance(last, AIMessage) else "silently wrong"


def totals(results):
    endings = Counter(result.ending for result in results)
    return {ending: endings[ending] for ending in ENDINGS} | {
        "by the worker": sum(r.task.paused and r.ending == "completed" for r in results),
        "effects repeated": sum(result.repeats for result in results),
        "keys leaked": sum(result.leaked for result in results),
        "model calls": sum(result.task.model_calls for result in results),
        "requests": sum(result.task.requests for result in results),
        "requests while down": sum(result.task.requests_while_down for result in results),
    }


def lost(results, bare):
    """Count, by fault, the tasks that were completed with no engine and not here."""
    pairs = zip(results, bare, strict=True)
    return Counter(
        own.task.fault for own, other in pairs if other.ending == "completed" != own.ending
    )


def repeated_beyond(results, bare):
    """Count, by fault, the effects that a task repeated here and not with no engine."""
    more = Counter()
    for own, other in zip(results, bare, strict=True):
        more[own.task.fault] += max(0, own.repeats - other.repeats)
    return +more
