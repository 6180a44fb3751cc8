"""The loopback shop that fails the tasks and keeps the books."""

import math
import sqlite3
from contextlib import closing
from urllib.parse import parse_qsl, urlsplit

from recovery_engine.testing import Reply

# A bare 503 may be a proxy's, sent after the work was done. A service that refuses says so.
UNAVAILABLE = Reply(503, {"error": {"code": "service_unavailable"}})
DROPPED = Reply(drop=True)


def _error(status, code, message, headers=None):
    return Reply(status, {"error": {"code": code, "message": message}}, headers or {})


def _too_fast(seconds):
    return _error(429, "rate_limit", "Too many requests.", {"Retry-After": str(math.ceil(seconds))})


class Shop:
    def __init__(self, clock, tasks, database):
        self.clock, self.tasks, self.database = clock, tasks, database
        self.down = False
        self._charged, self._rival = set(), None
        with closing(sqlite3.connect(database)) as orders:
            orders.execute("CREATE TABLE orders (number, due)")

    def rows(self, task):
        with closing(sqlite3.connect(self.database)) as orders:
            query = "SELECT count(*) FROM orders WHERE number = ?"
            return orders.execute(query, [task.order]).fetchone()[0]

    def unlock(self):
        if self._rival:
            self._rival.close()

    def respond(self, request):
        url = urlsplit(request.path)
        given = dict(parse_qsl(url.query) + parse_qsl(request.body.decode()))
        task = self.tasks[int(given.get("order") or given["metadata[order]"])]
        task.requests += 1
        if self.down:
            task.requests_while_down += 1
            return UNAVAILABLE
        match url.path:
            case "/search":
                return Reply(body={"sku": "TEA-1"})
            case "/price":
                return self._price(task, given)
            case "/pay":
                return self._pay(task, given)
            case "/v1/payment_intents":
                return self._charge(task, given, request.headers["idempotency-key"])
            case "/receipt":
                return _too_fast(1) if task.strikes_again() else Reply(body={"receipt": task.order})
            case "/delivery":
                return self._delivery(task)
            case "/tracking":
                task.interrupt_if("killed after a commit")
                fails = task.fault == "commit, then 503" and task.strikes_again(1, 3)
                return UNAVAILABLE if fails else Reply(body=task.order)
        books = {"payments": len(task.payments), "recorded": self.rows(task), "mailed": task.mails}
        return Reply(body=books)

    def _delivery(self, task):
        """The app asks this just before it writes, so here another writer can take the lock."""
        self.unlock()
        if task.fault == "locked database" and task.strikes_again(1, 3):
            self._rival = sqlite3.connect(self.database, check_same_thread=False)
            self._rival.execute("BEGIN IMMEDIATE")
        return Reply(body="Friday")

    def _price(self, task, given):
        task.interrupt_if("killed reading", "types during a read")
        match task.fault:
            case _ if given["sku"].upper() != "TEA-1":
                return _error(404, "not_found", "No such item.")
            case _ if not given["sku"].isupper():
                return _error(400, "invalid_sku", "A SKU must be in upper case.")
            case "read blip" if task.strikes_again(1, 3):
                return DROPPED if task.strikes % 2 else Reply(503)
            case "rate limit" if left := task.seconds_left(self.clock.now(), 3, 30):
                return _too_fast(left)
            case "expired token" if given["session"] == "old":
                return _error(401, "token_expired", "The token has expired.")
            case "spent quota":
                return _error(429, "insufficient_quota", "You exceeded your current quota.")
            case "rate limit in a result" if task.seconds_left(self.clock.now(), 1, 10):
                return Reply(body={"ok": False, "error": "Rate limit exceeded"})
            case "timeout in a result" if task.strikes_again(1, 3):
                return Reply(body={"error": "The price service timed out"})
            case "polling" if task.strikes_again(3, 12):
                return Reply(body={"status": "pending"})
            case "huge result":
                return Reply(body={"price": task.price, "reviews": "A fine tea. " * 4000})
        return Reply(body={"price": task.price})

    def _pay(self, task, given):
        match task.fault:
            case "payment turned away" | "caught, turned away" if task.strikes_again(1, 3):
                return UNAVAILABLE
            case "unpaid, unanswered" if task.strikes_again():
                return DROPPED
            case "killed paying, unpaid" if task.interruption:
                task.interrupt_if(task.fault)
                return DROPPED
            case "low balance" if given["card"] != "spare":
                return _error(422, "low_balance", "The gift card balance is not enough.")
            case "declined card" if given["card"] != "spare":
                return _error(402, "card_declined", "Your card was declined.")
        task.payments.append((int(given["amount"]), given["address"]))
        task.interrupt_if("killed paying, paid", "types during a payment")
        match task.fault:
            case "paid, unanswered" | "sub-agent's payment" | "caught, but paid" if (
                task.strikes_again()
            ):
                return DROPPED
            case "paid, says timeout" if task.strikes_again():
                return Reply(body={"ok": False, "error": "The bank timed out"})
            case "redirect, then 429":
                return Reply(303, headers={"Location": f"/receipt?order={task.order}"})
        return Reply(body={"receipt": task.order})

    def _charge(self, task, given, key):
        """Like Stripe, it charges once for each idempotency key."""
        seen = key in self._charged
        if not seen:
            self._charged.add(key)
            task.payments.append((int(given["amount"]), given["description"]))
        if task.fault.startswith("SDK retry") and task.strikes_again():
            return DROPPED
        if task.fault == "SDK retry, then 429" and seen:
            return _too_fast(1)
        return Reply(body={"id": f"pi_{task.order}", "object": "payment_intent"})
