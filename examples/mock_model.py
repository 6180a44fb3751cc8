"""A chat model for the examples: the real ChatOpenAI client, against a mock or a provider.

With no setting it talks to an OpenAI-compatible mock on loopback, and needs no key. To use a real
provider, set EXAMPLE_MODEL to a model's name and OPENAI_API_KEY to your key, and OPENAI_BASE_URL
if the provider is not OpenAI.
"""

import json
import os
import re
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from langchain_openai import ChatOpenAI

from recovery_engine.testing import FaultyService, Reply, Request

Messages = list[dict[str, Any]]


def says(text: str) -> Reply:
    """A completion that answers in words."""
    return _completion({"content": text}, "stop")


def calls(tool: str, **args: Any) -> Reply:
    """A completion that calls a tool."""
    function = {"name": tool, "arguments": json.dumps(args)}
    call = {"id": f"call_{uuid.uuid4().hex[:12]}", "type": "function", "function": function}
    return _completion({"content": None, "tool_calls": [call]}, "tool_calls")


def fails(status: int, code: str, message: str, retry_after: float | None = None) -> Reply:
    """An error in the provider's format."""
    headers = {} if retry_after is None else {"retry-after": str(retry_after)}
    return Reply(status, {"error": {"code": code, "message": message}}, headers)


@contextmanager
def chat_model(*turns: Reply | Callable[[Messages], Reply]) -> Iterator[ChatOpenAI]:
    """The mock gives each turn in order and then stays on the last. A real provider ignores them.

    A turn is a Reply, or a function from the request's messages to one.
    """
    if name := os.environ.get("EXAMPLE_MODEL"):
        if not os.environ.get("OPENAI_API_KEY"):
            raise SystemExit("EXAMPLE_MODEL is set, so set OPENAI_API_KEY too, or unset it.")
        yield ChatOpenAI(model=name)
        return
    with FaultyService(*map(_answering, turns)) as mock:
        # So that each scripted fault reaches the engine, and shows in what an example prints.
        yield ChatOpenAI(model="mock", base_url=mock.url, api_key="unused", max_retries=0)


def _answering(turn: Reply | Callable[[Messages], Reply]) -> Callable[[Request], Reply]:
    def answer(request: Request) -> Reply:
        asked = json.loads(request.body)
        reply = turn if isinstance(turn, Reply) else turn(asked["messages"])
        return _streamed(reply) if asked.get("stream") and "choices" in reply.body else reply

    return answer


def _streamed(completion: Reply) -> Reply:
    """The completion as server-sent events, a word at a time."""
    [choice] = completion.body["choices"]
    message = choice["message"]
    deltas = [{"role": "assistant"}]
    deltas += [{"content": word} for word in re.findall(r"\s*\S+", message["content"] or "")]
    deltas += [{"tool_calls": [call | {"index": 0}]} for call in message.get("tool_calls", ())]
    chunks = [{"index": 0, "delta": delta} for delta in deltas]
    chunks.append({"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]})
    events = [*(json.dumps({"choices": [chunk]}) for chunk in chunks), "[DONE]"]
    body = "".join(f"data: {event}\n\n" for event in events).encode()
    return Reply(body=body, headers={"content-type": "text/event-stream"})


def _completion(message: dict[str, Any], finish_reason: str) -> Reply:
    choice = {"index": 0, "finish_reason": finish_reason}
    return Reply(body={"choices": [choice | {"message": {"role": "assistant"} | message}]})
