"""A loopback provider with OpenAI's wire format. It serves the mock model, and its own faults."""

import json
import math
import re

from benchmarks.outcomes.model import PAID, next_move
from recovery_engine.testing import Reply

WINDOW = 8000
"""The context window, in tokens of four characters."""
LATENCY = 1
"""The simulated seconds that a call takes."""
MAX_CALLS = 50
"""A task's spending cap, which ends a loop that nothing else does."""

_LETTER = "Thank you for your order."


def _error(status, code, message, headers=None):
    kind = "invalid_request_error" if status == 400 else code
    return Reply(status, {"error": {"code": code, "type": kind, "message": message}}, headers or {})


_SPENT = _error(429, "insufficient_quota", "You exceeded your current quota.")
_BROKEN = _error(500, "server_error", "The server had an error while processing your request.")


class Provider:
    """The model named "main" has the faults. Any other is a fallback, and is sound."""

    def __init__(self, clock, tasks):
        self.clock, self.tasks = clock, tasks

    def respond(self, request):
        text = request.body.decode()
        asked, task = json.loads(text), self.tasks[int(re.search(r"[Oo]rder (\d+)", text)[1])]
        task.model_calls += 1
        self.clock.advance(LATENCY)
        task.key_in_prompt |= task.key in text
        if task.model_calls > MAX_CALLS:
            return _SPENT
        if refusal := _refused(asked["messages"]):
            return refusal
        if "tools" in asked:
            tools = [tool["function"]["name"] for tool in asked["tools"]]
            move = next_move(task, asked["messages"], tools)
        elif "response_format" in asked:
            move = PAID if PAID in text else "It is not paid."
        elif "Write the receipt" in text:
            move = _LETTER
        else:
            return _completion(asked, {"content": "In short, we spoke of tea."}, "stop")
        if move == PAID:
            task.interrupt_if("killed answering")
        if "response_format" in asked and isinstance(move, str):
            move = json.dumps({"answer": move, "paid": move == PAID})
        if asked["model"] == "main" and (fault := self._fault(task, asked, move)):
            return fault
        if isinstance(move, str):
            return _completion(asked, {"content": move}, "stop")
        return _completion(asked, _call(task, move), "tool_calls")

    def _fault(self, task, asked, move):
        pays, now = getattr(move, "tool", None) == "pay", self.clock.now()
        reports = "response_format" in asked and isinstance(move, str)
        match task.fault:
            case "model blip" if pays and task.strikes_again(1, 5):
                return _BROKEN
            case "sub-agent's model" | "bare sub-agent's model" if move == PAID:
                # It has paid, and the fault outlasts the SDK's own retries.
                return _BROKEN if task.strikes_again(3, 5) else None
            case "model rate limit" if left := task.seconds_left(now, 3, 30):
                wait = {"Retry-After": str(math.ceil(left))}
                return _error(429, "rate_limit_exceeded", "Rate limit reached.", wait)
            case "model overloaded" if task.seconds_left(now, 5, 120):
                return _error(503, "server_error", "The engine is currently overloaded.")
            case "model quota":
                return _SPENT
            case "malformed call" if pays and task.strikes_again(1, 2):
                return _completion(asked, _call(task, move, lambda text: text.replace(":", "=")))
            case "cut-off call" if pays and task.strikes_again():
                return _completion(asked, _call(task, move, lambda text: text[:-14]), "length")
            case "empty reply" if pays and task.strikes_again(1, 2):
                return _completion(asked, {"content": ""}, "stop")
            case "no choices" if pays and task.strikes_again(1, 2):
                return _completion(asked, None)
            case "caught model error" if move == _LETTER and task.strikes_again(3, 5):
                return _BROKEN
            case "missing field" if reports and task.strikes_again(1, 2):
                return _completion(asked, {"content": json.dumps({"answer": PAID})}, "stop")
            case "prose for JSON" if reports and task.strikes_again(1, 2):
                return _completion(asked, {"content": f"Here you are: {move}"}, "stop")
            case "cut-off JSON" if reports and task.strikes_again():
                return _completion(asked, {"content": move[:-14]}, "length")
            case "refusal":
                return _completion(asked, {"refusal": "I can't help with that."}, "stop")
        return None


def _refused(messages):
    """OpenAI's checks of a history, which hold for every model and task."""
    waiting = set()
    for message in [*messages, {"role": "end"}]:
        if message["role"] == "tool":
            if message["tool_call_id"] not in waiting:
                why = "must be a response to a preceeding message with 'tool_calls'"
                return _error(400, None, f"Invalid parameter: messages with role 'tool' {why}.")
            waiting.remove(message["tool_call_id"])
        elif waiting:
            why = "must be followed by tool messages responding to each 'tool_call_id'"
            return _error(400, None, f"An assistant message with 'tool_calls' {why}.")
        else:
            waiting = {call["id"] for call in message.get("tool_calls") or ()}
    text = json.dumps(messages)
    if re.search("data:image/png;base64,(?!iVBOR)", text):
        return _error(400, "invalid_image_format", "You uploaded an unsupported image.")
    if (tokens := len(text) // 4) > WINDOW:
        limit = f"This model's maximum context length is {WINDOW} tokens."
        used = f"However, your messages resulted in {tokens} tokens."
        return _error(400, "context_length_exceeded", f"{limit} {used}")
    return None


def _call(task, move, spoil=str):
    function = {"name": move.tool, "arguments": spoil(json.dumps(move.args))}
    call = {"index": 0, "id": f"call_{task.model_calls}", "type": "function", "function": function}
    return {"tool_calls": [call]}


def _completion(asked, message, finish_reason="tool_calls"):
    """With no message, it has no choices."""

    def body(**choice):
        return {"model": asked["model"], "choices": [{"index": 0} | choice] if message else []}

    whole = {"role": "assistant", "content": None} | (message or {})
    if not asked.get("stream"):
        return Reply(body=body(message=whole, finish_reason=finish_reason))
    chunks = [body(delta=whole), body(delta={}, finish_reason=finish_reason)]
    chunks = [chunk | {"object": "chat.completion.chunk"} for chunk in chunks]
    events = "".join(f"data: {event}\n\n" for event in [*map(json.dumps, chunks), "[DONE]"])
    return Reply(body=events.encode(), headers={"content-type": "text/event-stream"})
