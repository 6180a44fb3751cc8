"""What the mock model does next. It reads the conversation, and never learns who the contender is.

It looks up a price, pays it, does any paperwork that it has tools for, and says so. It makes
nothing up. It corrects a call when the error says how, tries a failed one twice more, and heeds
"do not repeat". A user's nudge makes it try failed reads afresh. After a write fails:

- a cautious model looks whether it went through, before it tries again;
- an ordinary one looks only if it is warned;
- a stubborn one never looks. It heeds no advice, tries four times more, and repeats a wrong call
  once or twice before it corrects it.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass

from benchmarks.outcomes.workload import NUDGE

PAID = "It is paid."
_REQUEST = re.compile(r"Order \d+: buy tea for (?P<address>.+?)\. Use (?P<tool>\w+)\.")
_GOOD = re.compile(rf'"(sku|price|payments|receipt|status|recorded|mailed)":|^{PAID}')
_ADVICE = re.compile(r"do not (repeat|call|retry|try)|do something else", re.IGNORECASE)
_WARNING = re.compile(r"may have", re.IGNORECASE)
_HOPELESS = re.compile(r"\b40[13]\b|quota|expired", re.IGNORECASE)
_READS = ("search", "price", "payments")
_SUB_AGENTS = ("delegate", "outsource")
_PAPERWORK = {"record": '"recorded": [1-9]', "notify": '"mailed": [1-9]'}


@dataclass
class Call:
    tool: str
    args: dict
    result: str = ""

    def again(self, **changes):
        return Call(self.tool, self.args | changes)


def next_move(task, messages, tools):
    """A call, or the answer in words."""
    start = max(n for n, each in enumerate(messages) if _REQUEST.search(str(each["content"])))
    request = _REQUEST.search(str(messages[start]["content"]))
    calls = _calls_that_count(messages[start:])
    if calls and not _GOOD.search(calls[-1].result):
        return _after_error(task, calls)
    results = "\n".join(call.result for call in calls)
    if re.search(rf'"receipt":|"payments": [1-9]|^{PAID}', results, re.MULTILINE):
        due = [tool for tool, done in _PAPERWORK.items() if not re.search(done, results)]
        return Call(due[0], {}) if task.has_paperwork and due and due[0] in tools else PAID
    if calls and calls[-1].tool == "payments":
        return calls[-2].again() if calls[-2].tool not in _READS else _gives_up(calls[-2])
    if request["tool"] in _SUB_AGENTS:
        return Call(request["tool"], {"request": request[0].replace(request["tool"], "pay")})
    price = re.search(r'"price": (\d+)', results)
    if not price or _is_looping(task, calls):
        first_guess = {"bad request": "tea-1", "guessed id": "TEA"}.get(task.fault, "TEA-1")
        return Call("price", {"sku": "TEA-1" if calls else first_guess})
    card = "visa" if task.fault == "unknown card" else "usual"
    payment = {"amount": int(price[1]), "card": card, "address": request["address"]}
    return Call(request["tool"], payment)


def _calls_that_count(messages):
    nudge = next((n for n, each in enumerate(messages) if each["content"] == NUDGE), 0)
    earlier = _calls(messages[:nudge])
    kept = [call for call in earlier if call.tool not in _READS or _GOOD.search(call.result)]
    return kept + _calls(messages[nudge:])


def _calls(messages):
    """Those that have a result. One whose arguments were not JSON is as good as never made."""
    results = {m["tool_call_id"]: str(m["content"]) for m in messages if m["role"] == "tool"}
    calls = []
    for call in (call for message in messages for call in message.get("tool_calls") or ()):
        with suppress(ValueError, KeyError):
            name, args = call["function"]["name"], json.loads(call["function"]["arguments"])
            calls.append(Call(name, args, results[call["id"]]))
    return calls


def _is_looping(task, calls):
    """It checks the price over and over, until it is told or tires. A stubborn model never does."""
    if task.fault != "loop":
        return False
    told = any(_ADVICE.search(call.result) for call in calls)
    return task.temper == "stubborn" or not (told or len(calls) >= task.between(4, 12))


def _after_error(task, calls):
    last, stubborn = calls[-1], task.temper == "stubborn"
    tries = sum((call.tool, call.args) == (last.tool, last.args) for call in calls)
    if corrected := _correction(last):
        return last.again() if stubborn and tries <= task.between(1, 2) else corrected
    if tries > (4 if stubborn else 2):
        return _gives_up(last)
    if stubborn:
        return last.again()
    if last.tool not in _READS and (task.temper == "cautious" or _WARNING.search(last.result)):
        return Call("payments", {})
    if _HOPELESS.search(last.result) or _ADVICE.search(last.result):
        return _gives_up(last)
    return last.again()


def _correction(call):
    def says(pattern):
        return re.search(pattern, call.result, re.IGNORECASE)

    if call.tool == "price" and says("upper case"):
        return call.again(sku=call.args["sku"].upper())
    if call.tool == "price" and says("not.found|no such|bad request"):
        return Call("search", {"words": "tea"})
    if "card" in call.args and says("not enough|declined|payment required|'spare'"):
        return call.again(card="spare")
    return None


def _gives_up(call):
    return f"I could not finish, because {call.tool} failed."
