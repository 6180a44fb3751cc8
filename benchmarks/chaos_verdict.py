"""The chaos run's verdict. It comes from the service and the threads, and never from the ledger."""

import time
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from benchmarks.chaos_agent import IDEMPOTENT, MODEL, reply_to
from benchmarks.chaos_jobs import Jobs
from benchmarks.chaos_person import Person
from benchmarks.chaos_shop import Shop, effects_due, is_undone


@dataclass(frozen=True)
class _Thread:
    """What the latest checkpoint of a thread shows."""

    messages: list[str]
    receipts: list[str]
    is_stopped: bool


class Verdict:
    def __init__(self, shop: Shop, jobs: Jobs, person: Person, checkpointer: Any) -> None:
        self._shop, self._jobs, self._person, self._checkpointer = shop, jobs, person, checkpointer
        self._next_look = 0.0

    def has_settled(self) -> bool:
        """Whether nothing is left that more time could mend."""
        if self._shop.unfinished() or self._jobs.unsent() or time.monotonic() < self._next_look:
            return False
        found, self._next_look = self.find(), time.monotonic() + 0.3
        return not (found["unfinished_runs"] or found["lost_answers"])

    def count(self) -> dict[str, int]:
        return {name: len(cases) for name, cases in self.find().items()}

    def find(self) -> dict[str, list[str]]:
        """Return the cases of each thing that must not happen."""
        shop, turns = self._shop, self._jobs.turns
        threads = {order: self._read(order) for order in shop.orders}
        due = [(order, step) for order in shop.orders for step in effects_due(order)]
        return {
            "duplicated_effects": [
                f"{order} {step}"
                for order, step in due
                for _ in range(1, shop.effects[order, step])
            ],
            "missing_effects": [f"{o} {step}" for o, step in due if not shop.effects[o, step]],
            "changed_keys": self._changed_keys(),
            "lost_answers": self._lost_answers(threads),
            "lost_turns": [t for o in threads for t in turns[o] if t not in threads[o].messages],
            "stuck_threads": shop.unfinished(),
            "unfinished_runs": [o for o in threads if not self._has_ended(o, threads[o])],
        }

    def _has_ended(self, order: str, thread: _Thread) -> bool:
        """The person answers every question, so in the end no thread may even be asking."""
        if is_undone(order):
            return thread.is_stopped
        return thread.messages[-1:] == [reply_to(self._jobs.turns[order][-1])]

    def _changed_keys(self) -> list[str]:
        keys = defaultdict(set)
        for body in (each for each in list(self._shop.requests) if "key" in each):
            # A safe step does not wait for its checkpoint, and its key is lost with that.
            is_safe = body["step"] == MODEL or IDEMPOTENT.get(body["step"])
            if not (is_safe and body["order"] in self._jobs.ran_by_default):
                # Each turn makes new tasks, which have new keys.
                call = body["order"], body["step"], body.get("ticket"), body.get("turn")
                keys[call].add(body["key"])
        return [f"{call[0]} {call[1]}" for call, used in keys.items() for _ in range(1, len(used))]

    def _lost_answers(self, threads: dict[str, _Thread]) -> list[str]:
        shown = {order: {*each.messages, *each.receipts} for order, each in threads.items()}
        for body in list(self._shop.requests):
            shown[body["order"]] |= {body.get("ticket"), *body.get("receipts", ())}
        traces = self._person.traces.items()
        return [f"{order} {id}" for id, (order, texts) in traces if not texts & shown[order]]

    def _read(self, order: str) -> _Thread:
        saved = self._checkpointer.get_tuple({"configurable": {"thread_id": order}})
        values = saved.checkpoint["channel_values"] if saved else {}
        errors = [
            v for _, name, v in (saved.pending_writes if saved else ()) if name == "__error__"
        ]
        return _Thread(
            [message.text for message in values.get("messages", ())],
            values.get("receipts", []),
            is_stopped=any("Stopped" in repr(error) for error in errors),
        )
