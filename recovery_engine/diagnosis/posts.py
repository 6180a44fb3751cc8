"""Tells whether a POST only reads, from the operation that it names and what its body holds."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from recovery_engine.diagnosis import queries
from recovery_engine.diagnosis.operations import names_a_change, names_a_read
from recovery_engine.diagnosis.patterns import lazy

_MOST_FIELDS = 20_000
_FORM = lazy(r"[\w.%-]++=")
_VARIANT = lazy(r"(?:/(?:batch|groups|continue|jql)|_v\d|\.json)?/?$")
# Reads with no verb of reading, as search engines, Slack and Google Calendar have them.
_READING_PATH = lazy(
    r"(?:/_(?:search/template|explain/[^/]+|field_caps|analyze)|/indexes/\*/(?:queries|objects)"
    r"|/api/(?:[\w.]+\.(?:info|history|replies|members)|search\.\w+|auth\.test)|/freeBusy"
    r"|[/.](?:similar|facet|post\.suggest)|/batch/read|:runQuery)$"
)
# These mark as read, scan a ticket, keep a filter, start a job, or end in a name that a user chose.
_WRITING_PATH = lazy(
    r"(?:/(?:read|scan|filter)|/v\d/(?:crawl|batch/scrape)"
    r"|/(?:namespaces|topics|queues|1/indexes|_doc|document|rest/v1|v0/app\w+)/\w+)$"
)
_COLLECTION = lazy(
    r"(?:search|list|query|scan|filter|count|read|download|crawl|embed|lookup)[-_A-Z].*"
    r"|(?!get|approx|_)[\w-]*(?:[-_](?:list|count)|List|Count)(?:[-_A-Z].*)?"
)
_PAGING = lazy(r"(?i)cursor|limit|offset|page.*|filterBy.*|recursive|top_?k")
_ACTING_KEY = lazy(
    r"(?i)actions|webhook.*|callback.*|upsert.*|mutations?|save.*|destinationTable|persistedQuery"
)
_RUNS_STATEMENTS = lazy(r"(?i)|_?sql|sparql|cypher|execute(?:sql|statement)?|statements?|graphql")
_BIGQUERY = lazy(r"/bigquery/v2/projects/[^/]+/(?:jobs|queries)$")
_STATEMENT_KEY = lazy(r"(?i)|q|query|sql|statements?|stmt|cypher|command")
_MUTATION = lazy(r"\s*+mutation\b[\w\s]{0,80}[({@]")
_GRAPHQL_KEYS = frozenset({"query", "variables", "operationName", "extensions"})


class _Content(NamedTuple):
    """What a request's body and query string hold."""

    calls: list[dict[str, Any]]
    """The body's outermost objects: one, or each of a batch."""
    texts: list[tuple[str, str]]
    """Each string at any depth, with its key. A body of plain text has the empty key."""
    keys: set[str]


def post_reads(path: str, query: str, headers: Mapping[str, str], body: str | None) -> bool:
    """Return whether a POST only reads. `body` is None if it cannot be read."""
    if override := headers.get("x-http-method-override"):
        return override == "GET"
    try:
        content = _content(query, body or "")
    except (ValueError, RecursionError):
        return False
    calls, fields = content.calls, dict(content.texts)
    if calls and all("jsonrpc" in call for call in calls):
        names = set(map(_rpc_name, calls))
        return all(map(names_a_read, names)) and not _acts(" ".join(names), content)
    stem = _VARIANT.sub("", path, count=1)
    parent, segment = f"/{stem}".split("/")[-2:]
    aws = headers.get("x-amz-target") or (not stem and "Version" in fields and fields.get("Action"))
    name = (aws or segment).replace(":", ".").rpartition(".")[2]
    if any(map(names_a_change, (parent, fields.get("action", ""), fields.get("_method", "")))):
        return False
    if calls and all(map(_is_graphql, calls)) and not names_a_change(name):
        return "query=" not in query and queries.reads(" ".join(c["query"] for c in calls))
    if _RUNS_STATEMENTS.fullmatch(name) or _BIGQUERY.search(stem):
        stated = [text for key, text in content.texts if _STATEMENT_KEY.fullmatch(key)]
        reads = body is not None and queries.reads(";".join(stated))
        return reads and not any(map(_ACTING_KEY.fullmatch, content.keys))
    if (body is None and "query" in name.lower()) or _acts(name, content):
        return False
    return bool(_READING_PATH.search(stem)) or (
        names_a_read(name) and not _WRITING_PATH.search(stem) and not _may_add(segment, content)
    )


def _acts(name: str, content: _Content) -> bool:
    """Return whether the content asks for a change, though the name may be that of a read."""
    if any(map(_ACTING_KEY.fullmatch, content.keys)):
        return True
    if "query" in name.lower():
        stated = [text for key, text in content.texts if _STATEMENT_KEY.fullmatch(key)]
        rest = "\n".join(text for _, text in content.texts)
        return queries.writes(";".join(stated)) or queries.quotes_a_write(rest)
    # What a search looks for, or a reranker ranks, may be any text.
    stated = [text for key, text in content.texts if _holds_code(key, text)]
    return queries.writes(";".join(stated))


def _holds_code(key: str, text: str) -> bool:
    return key in ("sql", "statement", "cypher") or (key == "query" and bool(_MUTATION.match(text)))


def _may_add(segment: str, content: _Content) -> bool:
    """Return whether the path may name a collection, as `/search-alerts` and `/list` do."""
    if segment == "list":
        return not content.keys.isdisjoint({"name", "title", "items"})
    return bool(_COLLECTION.fullmatch(segment)) and not any(map(_PAGING.fullmatch, content.keys))


def _is_graphql(call: dict[str, Any]) -> bool:
    query = call.get("query")
    return call.keys() <= _GRAPHQL_KEYS and isinstance(query, str) and queries.is_graphql(query)


def _rpc_name(call: dict[str, Any]) -> str:
    method, params = call.get("method"), call.get("params")
    is_tool = method == "tools/call" and isinstance(params, dict)
    return str(call["params"].get("name") if is_tool else method)


def _content(query: str, body: str) -> _Content:
    """Read JSON, a form or plain text. Raise ValueError if there is too much of it."""
    pairs: list[tuple[str, Any]] = [*parse_qsl(query, max_num_fields=_MOST_FIELDS)]
    try:
        values = [json.loads(body, strict=False)]
    except ValueError:
        values = []
        is_form = _FORM.match(body)
        pairs += parse_qsl(body, max_num_fields=_MOST_FIELDS) if is_form else [("", body)]
    values = values[0] if values and isinstance(values[0], list) else values
    pairs += [("", values)]
    # The loop goes on over the pairs that it appends.
    for key, value in pairs:
        if isinstance(value, dict):
            pairs += value.items()
        elif isinstance(value, list):
            pairs += [(key, item) for item in value if not isinstance(item, int | float)]
        if len(pairs) > _MOST_FIELDS:
            raise ValueError("The request has too many fields.")
    texts = [(key, value) for key, value in pairs if value and isinstance(value, str)]
    calls = [value if isinstance(value, dict) else {} for value in values]
    return _Content(calls, texts, {key for key, _ in pairs})
