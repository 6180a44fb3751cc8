"""The shop and the model that the demo's agent depends on, and the five faults that they have."""

import json
from typing import Any, Self

from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage

from recovery_engine.testing.model import FaultyModel
from recovery_engine.testing.service import FaultyService, Reply, Request

_PRICES = {"Sencha": 12, "Assam": 15}


class Shop(FaultyService):
    """A tea shop that charges for every order it gets, whether or not the buyer hears of it."""

    def __init__(self) -> None:
        super().__init__()
        self.books: list[str] = []
        """A line for each payment."""
        busy = Reply(429, b"Please slow down", {"Retry-After": "1"})
        self.route("/prices", Reply(503, b"The shop is restarting"), busy, Reply(body=_PRICES))
        self.route("/pay", self._charge)

    def _charge(self, request: Request) -> Reply:
        if (tea := json.loads(request.body)["tea"]) not in _PRICES:
            return Reply(404, b"The shop has no such tea")
        self.books.append(f"{_PRICES[tea]} EUR for {tea}")
        return Reply(504, b"The till did not answer in time") if len(self.books) == 1 else Reply()


class _ScriptedModel(GenericFakeChatModel):
    def bind_tools(self, *tools: Any, **options: Any) -> Self:
        return self


def faulty_model() -> FaultyModel:
    """Return a stand-in for a chat model, whose first two replies cannot be used."""
    order = AIMessage("", tool_calls=[{"name": "Order", "args": {"tea": "Sencha"}, "id": "order"}])
    return FaultyModel(_ScriptedModel(messages=iter([order])), "empty", "malformed_call")
