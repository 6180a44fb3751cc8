"""The chaos run's service. It applies every request that it gets, so a repeat shows here."""

import json
import random
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from benchmarks.chaos_agent import CHAT_NODES, MODEL, ONCE, ORDER_NODES, TOOLS, UNDONE, kind_of
from recovery_engine.testing import Faults, FaultyService, Reply, Request

_KINDS = ("unavailable", "rate_limited", "forbidden", "dropped", "lost_reply")
_PROXY_FAULTS = 0.05
"""The share of applied requests that get a bare 503, as from a proxy that gave up waiting."""
_FAILED_AUDITS = 0.25
_STEPS = (*ORDER_NODES, *TOOLS, *CHAT_NODES, MODEL, *(f"undo-{step}" for step in UNDONE))


class Shop:
    def __init__(self, seed: int) -> None:
        self.faults = Faults(0.35, seed=seed, kinds=_KINDS)
        self.service = FaultyService().route("/audit", self._audit)
        for step in _STEPS:
            self.service.route(f"/{step}", self._serve)
        self.orders: list[str] = []
        """The ids of all threads, chats too."""
        self.requests: list[dict[str, Any]] = []
        """The body of each step's request, with its `step`, its time and whether it was applied."""
        self.effects: Counter[tuple[str, str]] = Counter()
        self.own_faults = 0
        self.in_mid_call: Callable[[int], None] = lambda pid: None
        """Given the caller's process id once an effect is applied, before the reply."""
        self.reply_delay: Callable[[str, str, int], float] = lambda order, step, pid: 0
        self._told_to_wait: set[str] = set()
        self._dice = random.Random(seed)
        self._apply_or_fail = self.faults.around(self._apply)

    def missing(self, order: str) -> list[str]:
        """The effects that this thread must have, and has not had yet."""
        return [step for step in effects_due(order) if not self.effects[order, step]]

    def unfinished(self) -> list[str]:
        return list(filter(self.missing, self.orders))

    def _serve(self, request: Request) -> Reply:
        body, step = json.loads(request.body), request.path[1:]
        before, reply = self.effects[body["order"], step], self._apply_or_fail(request)
        applied = self.effects[body["order"], step] > before
        self.requests.append(body | {"step": step, "at": time.time(), "applied": applied})
        delay = self.reply_delay(body["order"], step, body["pid"])
        return replace(reply, delay=reply.delay + delay)

    def _apply(self, request: Request) -> Reply:
        body, step = json.loads(request.body), request.path[1:]
        if is_refused(body["order"], step):
            return Reply(403)
        if step == "pay" and body["order"] not in self._told_to_wait:
            self._told_to_wait.add(body["order"])  # So that most chats are parked, and then woken.
            self.own_faults += 1
            return Reply(429, headers={"Retry-After": "1"})
        self.effects[body["order"], step] += 1
        self.in_mid_call(body["pid"])
        return self._fail_at(_PROXY_FAULTS)

    def _audit(self, request: Request) -> Reply:
        return self._fail_at(_FAILED_AUDITS)

    def _fail_at(self, rate: float) -> Reply:
        fails = self._dice.random() < rate
        self.own_faults += fails
        return Reply(503 if fails else 200)


def is_refused(order: str, step: str) -> bool:
    """The service refuses the last step of every third thread, which must then be undone."""
    return step == ONCE[kind_of(order)][-1] and int(order.partition("-")[2]) % 3 == 1


def is_undone(order: str) -> bool:
    return is_refused(order, ONCE[kind_of(order)][-1])


def effects_due(order: str) -> list[str]:
    *steps, last = ONCE[kind_of(order)]
    return [*steps, *(f"undo-{step}" for step in steps)] if is_undone(order) else [*steps, last]
