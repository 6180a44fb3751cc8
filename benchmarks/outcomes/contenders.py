"""What each contender adds to an app."""

import json
import smtplib
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import httpx
import openai
import requests
from langchain.agents import middleware as stock
from langchain_core.exceptions import ModelRefusalError
from langchain_core.messages import trim_messages
from langchain_core.runnables import RunnableLambda
from langchain_openai import ChatOpenAI
from langgraph.prebuilt import ToolNode
from langgraph.types import RetryPolicy

from benchmarks.outcomes import apps
from benchmarks.outcomes.apps import Kit
from benchmarks.outcomes.provider import WINDOW
from benchmarks.outcomes.tools import Tools
from recovery_engine import Applied, Engine, NotApplied, Policy
from recovery_engine.fixes import refresh_credentials

TOOL_ATTEMPTS, MODEL_ATTEMPTS = 4, 6
FIRST_WAIT = 4
PAYING = ("pay", "charge", "checkout")


@dataclass
class Parts:
    """What a contender is given. The models keep their SDK's two retries, as they do by default."""

    chat: ChatOpenAI
    fallback: ChatOpenAI
    tools: Tools
    engine: Engine | None


@dataclass(frozen=True)
class Contender:
    app: Callable
    kit: Callable[[Parts], Kit]
    policy: Policy | None = None
    """The engine's policy. With None there is no engine."""


def no_engine(parts):
    return Kit(lambda bind: bind(parts.chat))


def our_agent(parts):
    return Kit(lambda bind: bind(parts.chat), [parts.engine.middleware()])


def our_graph(parts):
    model = parts.engine.model(parts.chat)
    return Kit(lambda bind: bind(model), builder=parts.engine.protect)


def our_equipped_agent(parts):
    options = {name: _looking_up(parts, "payments", '{"receipt": "found"}') for name in PAYING}
    options["record"] = _looking_up(parts, "recorded", '{"recorded": 1}')
    options["notify"] = _looking_up(parts, "mailed", '{"mailed": 1}')
    fix, fallbacks = refresh_credentials(parts.tools.refresh), [parts.fallback]
    model = parts.engine.model(parts.chat, fallback_models=fallbacks)
    middleware = parts.engine.middleware(options, fix=fix, fallback_models=fallbacks)
    return Kit(lambda bind: bind(model), [middleware])


def our_equipped_graph(parts):
    def protect(builder):
        paid = _looking_up(parts, "payments", '{"receipt": "found"}')
        options = {f"tools/{name}": paid for name in PAYING}
        if "record" in builder.nodes:  # A sub-agent does no paperwork.
            options["record"] = _looking_up(parts, "recorded", {})
            options["notify"] = _looking_up(parts, "mailed", {})
        return parts.engine.protect(builder, options, fix=refresh_credentials(parts.tools.refresh))

    model = parts.engine.model(parts.chat, fallback_models=[parts.fallback])
    return Kit(lambda bind: bind(model), builder=protect)


def _looking_up(parts, book, result):
    """Return a step's options for settling a doubt by the look-up that the model has too."""

    def look(*state, **arguments):
        return Applied(result) if json.loads(parts.tools.payments())[book] else NotApplied()

    return {"reconcile": look}


def langchain(parts, equipped=False):
    retries = {"initial_delay": FIRST_WAIT, "on_failure": "error"}
    middleware = [
        stock.ModelCallLimitMiddleware(run_limit=25),
        stock.SummarizationMiddleware(
            parts.chat, trigger=("tokens", WINDOW * 3 // 4), keep=("messages", 6)
        ),
        *([stock.ModelFallbackMiddleware(parts.fallback)] if equipped else []),
        stock.ModelRetryMiddleware(
            max_retries=MODEL_ATTEMPTS - 1, retry_on=_model_may_recover, **retries
        ),
        stock.ModelRefusalMiddleware(),
        stock.ToolErrorMiddleware(lambda error, call: _for_the_model(error)),
        stock.ToolRetryMiddleware(
            max_retries=TOOL_ATTEMPTS - 1, retry_on=_tool_rule(parts, equipped), **retries
        ),
    ]
    return Kit(partial(_peers_model, parts, equipped), middleware)


def langgraph(parts, equipped=False):
    rule = _tool_rule(parts, equipped)

    def retrying(tool):
        call = _with_retry(RunnableLambda(lambda args: tool.func(**args)), rule, TOOL_ATTEMPTS)
        return tool.model_copy(update={"func": lambda **args: call.invoke(args)})

    def tool_node(tools):
        return ToolNode([retrying(tool) for tool in tools], handle_tool_errors=_for_the_model)

    def history(messages):
        limit = {"max_tokens": WINDOW * 3 // 4, "token_counter": "approximate"}
        return trim_messages(messages, start_on="human", **limit) or messages

    def with_retry_policies(builder):
        policy = RetryPolicy(FIRST_WAIT, max_attempts=TOOL_ATTEMPTS, retry_on=rule)
        for name in builder.nodes.keys() & {"record", "notify"}:
            builder.nodes[name].retry_policy = policy
        return builder

    model = partial(_peers_model, parts, equipped)
    return Kit(model, tool_node=tool_node, history=history, builder=with_retry_policies)


def _peers_model(parts, equipped, bind):
    model = _with_retry(bind(parts.chat), _model_may_recover, MODEL_ATTEMPTS)
    return model.with_fallbacks([bind(parts.fallback)]) if equipped else model


def _with_retry(runnable, rule, attempts):
    return runnable.with_retry(
        retry_if_exception_type=rule,
        stop_after_attempt=attempts,
        exponential_jitter_params={"initial": FIRST_WAIT, "max": 60},
    )


def _model_may_recover(error):
    if isinstance(error, openai.APIStatusError):
        return error.status_code >= 429 and error.code != "insufficient_quota"
    return not isinstance(error, ModelRefusalError)


def _tool_rule(parts, equipped):
    return partial(_worth_retrying, refresh=parts.tools.refresh if equipped else None)


def _worth_retrying(error, refresh):
    """A careful user's rule: a read after any passing fault, and a write only if turned away."""
    if isinstance(error, sqlite3.OperationalError):
        return "locked" in str(error)
    if isinstance(error, smtplib.SMTPDataError):
        return error.smtp_code < 500
    if _follows_a_commit(error):
        return False
    if isinstance(error, httpx.TransportError):
        return True
    # Stripe's SDK has retried under its own key, and a redirect follows a payment that was made.
    if not isinstance(error, httpx.HTTPStatusError | requests.HTTPError) or error.response.history:
        return False
    status, body = error.response.status_code, error.response.text
    if status == 401 and refresh:
        refresh()
        return True
    if status == 429:
        return "insufficient_quota" not in body
    return status >= 500 and (isinstance(error, httpx.HTTPError) or "service_unavailable" in body)


def _follows_a_commit(error):
    return isinstance(error, httpx.HTTPError) and error.request.url.path == "/tracking"


def _for_the_model(error: Exception):
    """Give the service's own words without the URL's key, and a warning if a write is in doubt."""
    if type(error) is ValueError:
        return f"Error: {error}"
    response = getattr(error, "response", None)
    if response is None:
        text = f"Error: {type(error).__name__}"
    else:
        text = f"Error {response.status_code}: {response.text}"
    only_read = isinstance(error, httpx.HTTPError) and not _follows_a_commit(error)
    if only_read or (isinstance(error, requests.HTTPError) and response.status_code < 429):
        return text
    return f"{text}. It may have gone through. Do not repeat it before you check."


def _five(app, ours, ours_equipped, peer):
    return {
        "none": Contender(app, no_engine),
        "peer": Contender(app, peer),
        "ours": Contender(app, ours, Policy()),
        "peer, equipped": Contender(app, partial(peer, equipped=True)),
        "ours, equipped": Contender(app, ours_equipped, Policy.unattended()),
    }


CONTENDERS = {
    "agent": _five(apps.agent, our_agent, our_equipped_agent, langchain),
    "graph": _five(apps.hand_written, our_graph, our_equipped_graph, langgraph),
}
"""By shape, and then by role."""
