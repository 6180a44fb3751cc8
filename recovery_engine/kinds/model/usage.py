"""Hear how many tokens each model call under a guard has used, as its provider counts them."""

from contextlib import suppress
from functools import cache
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.outputs import LLMResult
from langchain_core.tracers.context import register_configure_hook

from recovery_engine.core.call import Call, handed_over_by, running
from recovery_engine.core.effects import calls_around
from recovery_engine.core.losses import USAGE, ModelUsage

_LATEST = "latest usage"


class UsageListener(BaseCallbackHandler):
    """Tells the attempts that are running of the model calls that start now."""

    run_inline = ignore_chain = ignore_chat_model = ignore_agent = ignore_retriever = True

    def __init__(self, calls: list[Call]) -> None:
        # A reply that comes after a timeout belongs to this attempt, and not to the next.
        self._attempts = [(call, call.notes) for call in calls]
        self._streamed: dict[UUID, int] = {}

    def on_llm_new_token(self, token: Any, *, chunk: Any = None, run_id: UUID, **_: Any) -> None:
        if tokens := _total(getattr(getattr(chunk, "message", None), "usage_metadata", None)):
            self._streamed[run_id] = self._streamed.get(run_id, 0) + tokens

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **_: Any) -> None:
        # Each of several choices carries the usage of them all.
        first = next((each for choices in response.generations for each in choices), None)
        usage = getattr(getattr(first, "message", None), "usage_metadata", None)
        usage = usage or (response.llm_output or {}).get("token_usage")
        notes = self._attempts[0][1]
        # A model that only wraps another passes its reply on.
        is_new, notes[_LATEST] = usage is not notes.get(_LATEST), usage
        self._tell(_total(usage) if is_new else 0, gave_a_reply=True)

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **more: Any) -> None:
        tokens = self._streamed.pop(run_id, 0) or _tokens_in(error, more.get("response"))
        self._tell(tokens, gave_a_reply=False)

    def _tell(self, tokens: int, *, gave_a_reply: bool) -> None:
        if gave_a_reply and not tokens:
            return
        usage = ModelUsage(tokens, gave_a_reply)
        for call, notes in self._attempts:
            if call.graphs.names and (site := call.traits.locate()).is_resumed_by(call):
                usage.saved_for[id(call)] = site.finish_check()
            notes.setdefault(USAGE, []).append(usage)


def _total(usage: Any) -> int:
    """Return a usage's tokens. LangChain marks a reply from its cache with a cost of 0."""
    if not isinstance(usage, dict) or usage.get("total_cost") == 0:
        return 0
    total = usage.get("total_tokens")
    return total if isinstance(total, int) and 0 < total < 2**31 else 0


def _tokens_in(error: Any, response: Any) -> int:
    """Return the tokens of a reply that the client has refused, as OpenAI's does when it parses."""
    with suppress(Exception):
        return _total(error.completion.usage.model_dump())
    with suppress(Exception):
        return _total(response.generations[-1][0].message.response_metadata["body"]["usage"])
    return 0


class _UsageVariable:
    """LangChain asks this for a handler whenever it starts a run."""

    @staticmethod
    def get() -> UsageListener | None:
        if (call := running.get()) is None and not handed_over_by.get():
            return None
        calls = [each for each in calls_around(call) if not each.is_over]
        return UsageListener(calls) if calls else None


@cache
def listen_to_usage() -> None:
    register_configure_hook(_UsageVariable(), False, UsageListener)  # type: ignore[arg-type]
