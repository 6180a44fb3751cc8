"""The demo's agent, which writes a sales report, and the faulty service that it depends on."""

import json
import urllib.request
from contextlib import suppress
from typing import Any, TypedDict
from urllib.error import HTTPError

from langchain_core.messages import AIMessage, AnyMessage
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph

from recovery_engine.engine import Engine
from recovery_engine.fixes import refresh_credentials
from recovery_engine.testing.service import FaultyService, Reply, Request

_FRESH_TOKEN = "demo-fresh"
_CACHED_RATES = {"EUR": 1.0, "USD": 0.9}


class ReportState(TypedDict, total=False):
    invoices: list[dict[str, Any]]
    customers: int
    total: float
    messages: list[AnyMessage]
    delivery: str


def start() -> ReportState:
    """Return the graph's input, which holds the tool call that a model would make."""
    call = {"name": "look_up_target", "args": {}, "id": "target"}
    return {"messages": [AIMessage("", tool_calls=[call])]}


def faulty_service() -> FaultyService:
    """Return a service whose every endpoint has a fault of another kind."""

    def customers(request: Request) -> Reply:
        if request.headers.get("authorization") == f"Bearer {_FRESH_TOKEN}":
            return Reply(body=["Fjord Bakery", "Tern Cycles"])
        return Reply(401, {"error": "The access token has expired"})

    invoices = [{"amount": 1200, "currency": "EUR"}, {"amount": 500, "currency": "USD"}]
    limited = {"error": "Rate limit exceeded", "retry_after": 1}
    return (
        FaultyService()
        .route("/invoices", Reply(503), Reply(drop=True), Reply(body=invoices))
        .route("/customers", customers)
        .route("/token", Reply(body={"token": _FRESH_TOKEN}))
        .route("/rates", Reply(body={"version": 2, "quotes": []}))
        .route("/target", Reply(body=limited), Reply(body={"target": 1500}))
        .route("/mail", Reply(403, {"error": "This account may not send mail"}), Reply(202))
    )


class SalesAgent:
    """Ordinary nodes, with no error handling of their own."""

    def __init__(self, url: str) -> None:
        self._url, self._token = url, "demo-expired"
        # The service is on loopback, which a proxy from the environment could not reach.
        self._http = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def fetch_invoices(self, state: ReportState) -> ReportState:
        return {"invoices": self._call("/invoices")}

    def fetch_customers(self, state: ReportState) -> ReportState:
        return {"customers": len(self._call("/customers"))}

    def log_in(self) -> None:
        self._token = self._call("/token", {"grant": "refresh"})["token"]

    def convert_currency(self, state: ReportState) -> ReportState:
        return _total(state, self._call("/rates")["rates"])

    def use_cached_rates(self, state: ReportState) -> ReportState:
        return _total(state, _CACHED_RATES)

    def look_up_target(self) -> Any:
        """Give this month's sales target."""
        return self._call("/target")

    def email_report(self, state: ReportState) -> ReportState:
        self._call("/mail", {"total": state["total"]})
        return {"delivery": "sent by email"}

    def keep_as_draft(self, state: ReportState) -> ReportState:
        return {"delivery": "kept as a draft"}

    def figures_only(self, state: ReportState) -> ReportState:
        return {"delivery": "figures only, with no email"}

    def _call(self, path: str, body: object = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {self._token}"}
        request = urllib.request.Request(self._url + path, data, headers)
        try:
            with self._http.open(request, timeout=10) as response:
                return json.load(response)
        except HTTPError as error:
            # urllib leaves the service's reason unread.
            with error, suppress(ValueError, KeyError, TypeError):
                error.msg += f": {json.load(error)['error']}"
            raise


def build_graph(engine: Engine, url: str, checkpointer: BaseCheckpointSaver[Any]) -> Any:
    agent = SalesAgent(url)
    nodes: dict[str, Any] = {
        "fetch_invoices": engine.node(agent.fetch_invoices),
        "fetch_customers": engine.node(
            agent.fetch_customers, fix=refresh_credentials(agent.log_in)
        ),
        "convert_currency": engine.node(
            agent.convert_currency, alternatives=[agent.use_cached_rates]
        ),
        "tools": engine.tool_node([agent.look_up_target]),
        "email_report": engine.node(
            agent.email_report, alternatives=[agent.keep_as_draft], partial=agent.figures_only
        ),
    }
    builder = StateGraph(ReportState).add_sequence(list(nodes.items()))
    return builder.add_edge(START, "fetch_invoices").compile(checkpointer=checkpointer)


def _total(state: ReportState, rates: dict[str, float]) -> ReportState:
    return {"total": sum(each["amount"] * rates[each["currency"]] for each in state["invoices"])}
