"""The chaos run's service. The verdict comes from what it saw, and from nothing in the ledger."""

import json
import random
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from pprint import pformat
from typing import Any

from benchmarks.chaos_agent import MODEL, SAFE, TOOL, UNDONE, UNSAFE
from recovery_engine import AlreadyAnswered, Escalation, LedgerError
from recovery_engine.ledger.ledger import Ledger
from recovery_engine.testing import Faults, FaultyService, Reply, Request

_KINDS = ("unavailable", "rate_limited", "forbidden", "dropped", "lost_reply")
_PROXY_FAULTS = 0.05
"""The share of applied requests that get a bare 503, as from a proxy that gave up waiting."""
_WAYS_TO_ANSWER = ("ledger", "ledger", "command twice", "command against a worker")
_ORDERS_AT_A_TIME = 8
_ONCE = (*UNSAFE, TOOL)
_UNDOS = tuple(f"undo-{step}" for step in UNDONE)

Job = dict[str, Any]


class Shop:
    def __init__(self, seed: int) -> None:
        self.faults = Faults(0.35, seed=seed, kinds=_KINDS)
        self.service = FaultyService().route("/next", self._next_job)
        for step in (*SAFE, MODEL, *_ONCE, *_UNDOS):
            self.service.route(f"/{step}", self.faults.around(self._apply))
        self.taking_orders = True
        self.orders: list[str] = []
        self.effects: Counter[tuple[str, str]] = Counter()
        self.in_mid_call: Callable[[int], None] = lambda pid: None
        """Given the caller's process id once an effect is applied, before the reply."""
        self._dice = random.Random(seed)
        self._in_hand: dict[str, Job | None] = {}
        self._to_send: deque[Job] = deque()
        self._sent: set[str] = set()
        self._ran_by_default: set[str] = set()
        """Orders with a run under LangGraph's default durability."""
        self._answers = self._proxy_faults = 0
        self._traces: set[str] = set()

    def unfinished(self) -> list[str]:
        ends = {order: _UNDOS[-1] if _is_refused(order) else "close" for order in self.orders}
        return [order for order, last in ends.items() if not self.effects[order, last]]

    def answer_questions(self, ledger: Ledger) -> None:
        """Play the person, who looks at the service before letting an unsafe step run again."""
        with suppress(LedgerError):
            for question in ledger.pending():
                if question.id in self._sent:
                    continue
                # A worker has a second in which to wake a step that waits for a time.
                if not question.not_before or question.not_before.timestamp() < time.time() - 1:
                    with suppress(AlreadyAnswered):
                        self._answer(ledger, question)

    def history(self, ledger: Ledger) -> str:
        """Every request, by order, for the post-mortem of a run that is not clean."""
        sent = [(r.path, json.loads(r.body)) for r in self.service.requests if r.path != "/next"]
        lines = [
            f"{body['order']} {path} applied={self.effects[body['order'], path[1:]]} {body}"
            for path, body in sorted(sent, key=lambda request: request[1]["order"])
        ]
        shown = "\n".join(lines)
        for id in sorted(id for id in self._traces if id not in shown):
            [paused] = ledger.store.questions.find(id=id)
            incidents = ledger.incidents(thread_id=paused.question.thread_id)
            lines.append(f"This answer never showed: {pformat([paused, *incidents])}")
        return "\n".join([*lines, ""])

    def count(self) -> dict[str, int]:
        sent = [(r.path, json.loads(r.body)) for r in self.service.requests if r.path != "/next"]
        keys, seen = defaultdict(set), set()
        for path, body in sent:
            # A safe step does not wait for its checkpoint, and its key is lost with that.
            if path[1:] in (*_ONCE, *_UNDOS) or body["order"] not in self._ran_by_default:
                keys[body["order"], path, body.get("ticket")].add(body["key"])
            seen |= {body.get("ticket"), *body.get("receipts", ())}
        unsafe = [self.effects[order, step] for order in self.orders for step in _ONCE]
        undone = list(filter(_is_refused, self.orders))
        unsafe += [self.effects[order, undo] for order in undone for undo in _UNDOS[:-1]]
        return {
            "orders": len(self.orders),
            "undone": len(undone),
            "requests": len(sent),
            "faults": self.faults.injected.total() + self._proxy_faults,
            "answers": self._answers,
            "double_answers": len(self._sent),
            "duplicated_effects": sum(times - 1 for times in unsafe if times > 1),
            "missing_effects": unsafe.count(0),
            "changed_keys": sum(len(used) - 1 for used in keys.values()),
            "lost_answers": len(self._traces - seen),
            "stuck_threads": len(self.unfinished()),
        }

    def _answer(self, ledger: Ledger, question: Escalation) -> None:
        """Each answer must show at the service: as a ticket, a receipt or the effect itself."""
        id, order, step = question.id, str(question.thread_id), question.step
        answer: dict[str, Any] = {"choice": "retry"}
        if step == "close" and _is_refused(order):
            answer = {"choice": "undo"}
        elif step.startswith("undo "):
            if question.may_have_acted and self.effects[order, step.replace(" ", "-")]:
                answer = {"choice": "partial"}
        elif step in SAFE:
            answer = {"choice": "alternative", "value": {"ticket": id}}
        elif step != MODEL and self.effects[order, step]:
            answer = {"choice": "partial", "value": id if step == TOOL else {"receipts": [id]}}
        # A worker may wake a step first, and a sender could not say that its answer had lost.
        how = (
            "ledger"
            if question.not_before or question.parked
            else self._dice.choice(_WAYS_TO_ANSWER)
        )
        if how == "ledger":
            ledger.answer(id, **answer)
        else:
            job = {"id": id, "order": order, "answer": answer, "how": how}
            self._to_send.append(job | {"delay": self._dice.uniform(0, 0.15)})
            self._sent.add(id)
            self._ran_by_default.add(order)
        self._answers += 1
        if "value" in answer:
            self._traces.add(id)

    def _apply(self, request: Request) -> Reply:
        body = json.loads(request.body)
        if request.path == "/close" and _is_refused(body["order"]):
            return Reply(403)
        self.effects[body["order"], request.path[1:]] += 1
        self.in_mid_call(body["pid"])
        if self._dice.random() < _PROXY_FAULTS:
            self._proxy_faults += 1
            return Reply(503)
        return Reply()

    def _next_job(self, request: Request) -> Reply:
        """A process that was killed is given the job that it had in hand."""
        body = json.loads(request.body)
        role, job = body["role"], self._in_hand.get(body["role"])
        if job is None or job["id"] == body["after"]:
            if role.startswith("starter"):
                job = self._new_order()
            else:
                job = self._to_send.popleft() if self._to_send else None
        self._in_hand[role] = job
        return Reply(body={"job": job})

    def _new_order(self) -> Job | None:
        if not self.taking_orders or len(self.unfinished()) >= _ORDERS_AT_A_TIME:
            return None
        self.orders.append(order := f"order-{len(self.orders)}")
        if (durability := self._dice.choice([None, None, None, "sync"])) is None:
            self._ran_by_default.add(order)
        return {"id": order, "order": order, "durability": durability}


def _is_refused(order: str) -> bool:
    return order.startswith("order-") and int(order.removeprefix("order-")) % 3 == 1
