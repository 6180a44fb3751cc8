"""Decide which turns and answers the chaos run's processes send, and when."""

import json
import random
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any, Literal

from benchmarks.chaos_agent import kind_of
from benchmarks.chaos_shop import Shop
from recovery_engine.testing import Reply, Request

_ORDERS_AT_A_TIME = 8
_MOST_TURNS = 4
"""In one chat. A turn that comes during an undo may be one more."""
_TURNS_IN_MID_CALL = 0.3
"""The share of a worker's requests in a chat during which the user types again."""

Job = dict[str, Any]


class Jobs:
    """Hands each process its next job, through the service's `/next`."""

    def __init__(self, shop: Shop, seed: int, is_worker: Callable[[int], bool]) -> None:
        self.taking_orders = True
        self.turns: dict[str, list[str]] = defaultdict(list)
        """The messages of each thread, in the order of their sending."""
        self.sent_again: list[str] = []
        self.turns_at: Counter[str] = Counter()
        """How many later turns were sent, by what they were aimed at."""
        self.ran_by_default: set[str] = set()
        """The threads with a run under LangGraph's default durability."""
        self._shop, self._is_worker, self._dice = shop, is_worker, random.Random(seed)
        self._lock = threading.RLock()
        self._in_hand: dict[str, Job | None] = {}
        self._queued: dict[str, list[Job]] = {"talker": [], "sender": []}
        shop.service.route("/next", self._next).route("/sent-again", self._note_sent_again)
        shop.service.route("/told-to-wait", self._note_told_to_wait)
        shop.reply_delay = self._type_in_mid_call

    def unsent(self) -> list[Job]:
        """The jobs that are queued, or in some process's hand."""
        with self._lock:
            queued = [job for jobs in self._queued.values() for job in jobs]
            return [*queued, *filter(None, self._in_hand.values())]

    def send_answer(self, job: Job) -> None:
        with self._lock:
            self.ran_by_default.add(job["order"])
            self._queued["sender"].append(job)

    def send_turn(self, order: str, at: float, aim: Literal["wake", "call", "undo"]) -> bool:
        """Let a chat's user type again at that time, and return whether they will."""
        with self._lock:
            has_more = len(self.turns[order]) < _MOST_TURNS + (aim == "undo")
            is_typing = any(job["order"] == order for job in self._queued["talker"])
            if sends := kind_of(order) == "chat" and has_more and not is_typing:
                self._queued["talker"].append(self._turn(order) | {"at": at, "aim": aim})
            return sends

    def _type_in_mid_call(self, order: str, step: str, pid: int) -> float:
        """Return how long the reply takes, so that the turn may come before it or after it."""
        if not self._is_worker(pid) or self._is_in_hand(order):
            return 0
        is_an_undo, types = step.startswith("undo-"), self._dice.random() < _TURNS_IN_MID_CALL
        sends = types and self.send_turn(order, time.time(), "undo" if is_an_undo else "call")
        return self._dice.uniform(0, 0.4) if sends else 0

    def _is_in_hand(self, order: str) -> bool:
        return any(job and job["order"] == order for job in self._in_hand.values())

    def _next(self, request: Request) -> Reply:
        """A process that was killed is told of the job that it had in hand."""
        body = json.loads(request.body)
        with self._lock:
            role, job = body["role"], self._in_hand.get(body["role"])
            after_a_kill = job is not None and job["id"] != body["after"]
            if job is not None and after_a_kill:
                self._drop_next_turn(job["order"])
            else:
                job = self._in_hand[role] = self._new_job(role.partition("-")[0])
        return Reply(body={"job": job and job | {"after_a_kill": after_a_kill}})

    def _new_job(self, role: str) -> Job | None:
        if role == "starter":
            return self._first_turn()
        for job in self._queued[role]:
            # A user waits for one turn to return before they send the next.
            if role == "sender" or (
                job["at"] <= time.time() and not self._is_in_hand(job["order"])
            ):
                self._queued[role].remove(job)
                self.turns_at[job.get("aim", "")] += role == "talker"
                return job
        return None

    def _first_turn(self) -> Job | None:
        orders = self._shop.orders
        if not self.taking_orders or len(self._shop.unfinished()) >= _ORDERS_AT_A_TIME:
            return None
        orders.append(f"{'chat' if len(orders) % 2 else 'order'}-{len(orders)}")
        return self._turn(orders[-1])

    def _turn(self, order: str) -> Job:
        self.turns[order].append(turn := f"{order}/turn-{len(self.turns[order])}")
        if (durability := self._dice.choice([None, None, None, "sync"])) is None:
            self.ran_by_default.add(order)
        return {"id": turn, "order": order, "durability": durability}

    def _drop_next_turn(self, order: str) -> None:
        """Keep a user from typing again while a write of their own turn is in doubt.

        The engine would then run an unmarked node again, as LangGraph does with no engine.
        """
        with self._lock:
            for job in [job for job in self._queued["talker"] if job["order"] == order]:
                self._queued["talker"].remove(job)
                self.turns[order].remove(job["id"])

    def _note_told_to_wait(self, request: Request) -> Reply:
        self._drop_next_turn(json.loads(request.body)["order"])
        return Reply()

    def _note_sent_again(self, request: Request) -> Reply:
        self.sent_again.append(json.loads(request.body)["turn"])
        return Reply()
