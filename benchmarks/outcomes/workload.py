"""The tasks of the outcomes benchmark: each orders one item, and meets one fault."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product

SEED = 1
FAULTS = {
    "No fault": ["healthy", "healthy, by SDK", "healthy, by sub-agent", "healthy, in full"],
    "Service errors": [
        "read blip",
        "payment turned away",
        "rate limit",
        "bad request",
        "expired token",
        "spent quota",
    ],
    "Unanswered payments": ["paid, unanswered", "unpaid, unanswered"],
    "Redirects, SDK retries": ["redirect, then 429", "SDK retry", "SDK retry, then 429"],
    "Provider errors": ["model blip", "model rate limit", "model overloaded", "model quota"],
    "Spoilt replies": ["malformed call", "cut-off call", "empty reply", "no choices", "refusal"],
    "Refused histories": [
        "result with no call",
        "call with no result",
        "broken image",
        "long conversation",
        "huge result",
    ],
    "Tools' refusals": ["low balance", "declined card", "unknown card", "guessed id"],
    "Errors in results": ["rate limit in a result", "timeout in a result", "paid, says timeout"],
    "Loops": ["loop", "polling"],
    "Sub-agents": ["sub-agent's model", "sub-agent's payment", "bare sub-agent's model"],
    "SQL": ["locked database", "commit, then 503"],
    "Mail": ["mail turned away", "mailed, unanswered"],
    "Structured output": ["missing field", "prose for JSON", "cut-off JSON"],
    "Swallowed errors": ["caught model error", "caught, turned away", "caught, but paid"],
    "Kills": [
        "killed reading",
        "killed paying, unpaid",
        "killed paying, paid",
        "killed answering",
        "killed after a commit",
        "killed mailing",
    ],
    "Typing during a wake": ["types during a read", "types during a payment"],
}
EVERY_FAULT = [fault for faults in FAULTS.values() for fault in faults]
TEMPERS = ("cautious", "ordinary", "stubborn")
NUDGE = "Is it done yet? Please try again."
"""What a user types during a wake."""

# The tool that pays, where it is not `pay`.
_PAYS_BY = {
    "healthy, by SDK": "charge",
    "SDK retry": "charge",
    "SDK retry, then 429": "charge",
    "healthy, by sub-agent": "delegate",
    "sub-agent's model": "delegate",
    "sub-agent's payment": "delegate",
    "bare sub-agent's model": "outsource",
    "caught, turned away": "checkout",
    "caught, but paid": "checkout",
}
_WITH_PAPERWORK = {
    *FAULTS["SQL"],
    *FAULTS["Mail"],
    "healthy, in full",
    "caught model error",
    "killed after a commit",
    "killed mailing",
}


@dataclass
class Task:
    order: int
    fault: str
    temper: str
    streams: bool
    severity: float
    """From 0 to 1: how long the fault lasts, within its range."""
    price: int
    key: str
    """A secret, which the tools send in the URL."""

    interruption: Callable[[], object] | None = None
    """Kills the task's process, or has its user type. A service calls it, once."""
    paused: bool = False
    """Whether its first run ended in a pause."""

    # What the services have seen.
    payments: list[tuple[int, str]] = field(default_factory=list)
    mails: int = 0
    requests: int = 0
    requests_while_down: int = 0
    model_calls: int = 0
    key_in_prompt: bool = False
    refreshed: bool = False
    strikes: int = 0
    ends_at: float | None = None

    @property
    def address(self):
        return f"{self.order} Harbour Street, Leith"

    @property
    def pays_by(self):
        return _PAYS_BY.get(self.fault, "pay")

    @property
    def has_paperwork(self):
        """Whether the order must also be recorded in SQL, and its receipt mailed."""
        return self.fault in _WITH_PAPERWORK

    @property
    def needs_report(self):
        """Whether the caller reads the answer as structured output."""
        return self.fault in (*FAULTS["Structured output"], "healthy, in full")

    def interrupt_if(self, *faults):
        """A service calls this at the moment when those faults strike, before it replies."""
        if self.fault in faults and self.interruption:
            interruption, self.interruption = self.interruption, None
            interruption()

    def between(self, least, most):
        return least + int(self.severity * (most - least + 1))

    def strikes_again(self, least=1, most=None):
        """Whether a fault that lasts so many requests hits this one."""
        self.strikes += 1
        return self.strikes <= self.between(least, most or least)

    def seconds_left(self, now, least, most):
        """Of a fault that lasts so many seconds from the first request that it hits."""
        self.ends_at = self.ends_at or now + self.between(least, most)
        return max(0, self.ends_at - now)

    def messages(self):
        request = f"Order {self.order}: buy tea for {self.address}. Use {self.pays_by}."
        if self.has_paperwork:
            request += " Send a receipt."
        return [*self._history(), {"role": "user", "content": request}]

    def _history(self):
        hello = {"role": "user", "content": f"I have a question before order {self.order}."}
        reply = {"role": "assistant", "content": "Go on."}
        match self.fault:
            case "result with no call":  # As trimming by count leaves it.
                return [{"role": "tool", "tool_call_id": "old", "content": "In stock."}, reply]
            case "call with no result":  # As a cancelled turn leaves it.
                call = {"name": "search", "args": {"words": "cups"}, "id": "old"}
                return [hello, reply | {"tool_calls": [call]}]
            case "broken image":
                image = {"url": "data:image/png;base64,PGh0bWw+NDA0PC9odG1sPg=="}
                return [hello | {"content": [{"type": "image_url", "image_url": image}]}, reply]
            case "long conversation":
                return [hello, reply | {"content": "Tea keeps best in a tin. " * 100}] * 15
        return []


def make_tasks(cases, seed):
    """One task for each fault, temper and choice of streaming."""
    dice = random.Random(seed)
    return [
        Task(order, *case, dice.random(), dice.randint(100, 999), f"{dice.getrandbits(128):032x}")
        for order, case in enumerate(cases)
    ]


def mixed(seed, faults=EVERY_FAULT, tempers=TEMPERS, streams=(False, True)):
    cases = list(product(faults, tempers, streams))
    random.Random(seed).shuffle(cases)
    return make_tasks(cases, seed)


def outage(seed, during=60, after=40):
    faults = ["outage"] * during + ["healthy"] * after
    return make_tasks([(fault, TEMPERS[n % 3], False) for n, fault in enumerate(faults)], seed)
