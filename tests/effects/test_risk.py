"""Which requests and which operations' names count as reads."""

import json
from pathlib import Path

import pytest

from recovery_engine.diagnosis.writes import LONGEST_BODY, Risk, names_a_read, risk_of

# What real clients sent to a loopback server, with model-labelled answers. "missed" marks a
# request that the rules get wrong.
RECORDED = Path(__file__).with_name("recorded_requests.jsonl").read_text().splitlines()


def risk(path, body, headers=None):
    text = body if isinstance(body, str) else json.dumps(body)
    return risk_of("POST", f"https://example.org{path}", headers or {}, text.encode(), [])


@pytest.mark.parametrize("row", [*map(json.loads, RECORDED)], ids=lambda row: row["client"])
def test_a_real_clients_request_is_judged_as_it_is_labelled(row):
    body = row["body"].encode("latin-1")
    for origin in "", "https://search.example.org:443":
        found = risk_of(row["method"], origin + row["target"], row["headers"], body, [])
        is_right = (found <= Risk.REPEATABLE) is row["reads"]
        assert is_right is not row.get("missed", False)


@pytest.mark.parametrize(
    "name",
    """
    tavily_search tavily-extract web-search brave_web_search slack_list_channels read_file
    BatchGetDocuments RunQuery StreamGenerateContent Predict Query get_order getPullRequest
    list_directory list_commits search_and_fetch read_query API-get-user tasks/get search_posts
    """.split(),  # noqa: SIM905
)
def test_a_name_that_reads(name):
    assert names_a_read(name)


@pytest.mark.parametrize(
    "name",
    """
    get_or_create_user search_and_replace read_and_delete listItemForSale list_item execute_query
    run_sql run_query mysql_query query_database mark_read message_read fetch_then_frobnicate
    shopping_list_add wish_list_share save_search rebuild_search_index getaway_booking get_next_job
    increment_count PromoteReadReplica predictLongRunning extract_archive checkout pay 123
    """.split(),  # noqa: SIM905
)
def test_a_name_that_may_write(name):
    assert not names_a_read(name)


def tool_call(name, **arguments):
    params = {"name": name, "arguments": arguments}
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/search", {"q": "DELETE FROM syntax"}),
        ("/query", {"query": "how to DELETE a row"}),
        ("/sql", {"sql": "-- totals\n(select count(*), max(created) from orders);"}),
        ("/graphql", "{ shop { name } }"),
        ("/graphql", [{"query": "{ a }"}, {"query": "# all\nquery B { b }"}]),
        ("/tx/cypher", {"statements": [{"statement": "MATCH (n) RETURN n"}]}),
        ("/mcp", tool_call("tavily_search", query="drop table syntax")),
        ("/query", {"vector": [0.5] * 100_000}),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_post_that_reads(path, body):
    assert risk(path, body) is Risk.REPEATABLE


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/saved-searches", {"query": "a"}),
        ("/saved/search", {"query": "a"}),
        ("/search-alerts", {"query": "a"}),
        ("/mailing_list", {"email": "a@example.org"}),
        ("/folder/7/list", {"name": "Errands"}),
        ("/notifications/7/read", {}),
        ("/search?action=save", {}),
        ("/search", {"sql": "insert into a values (1)"}),
        ("/scrape", {"url": "https://example.org", "actions": [{"type": "click"}]}),
        ("/batch/", {"batch": [{"pay": 5}]}),
        ("/", {"amount": 5}),
        ("/", ""),
        ("/sql", {"sql": "INSERT INTO a VALUES (1)"}),
        ("/sql", {"sql": "select 1; grant all on a to b"}),
        ("/sql", {"sql": "select * into b from a"}),
        ("/sql", {"sql": "select create_order(5)"}),
        ("/sql", {"sql": "with a as (select 1) insert b select * from a"}),
        ("/query", {"query": "/* tidy */ TRUNCATE orders"}),
        ("/query", '{"query": "\\u0069nsert orders values (1)"}'),
        ("/query", {"query": "g.addV('person')"}),
        ("/graphql", {"id": "a1", "variables": {}}),
        ("/graphql", {"extensions": {"persistedQuery": {"sha256Hash": "a1"}}}),
        ("/graphql", [{"query": "{ a }"}, {"query": "mutation { b }"}]),
        ("/graphql?query=mutation{b}", {"query": "{ a }"}),
        ("/alerts", {"query": '{app="shop"}'}),
        ("/mcp", tool_call("query", sql="delete from orders")),
        ("/search", tool_call("pay")),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_post_that_may_write(path, body):
    assert risk(path, body) is Risk.WRITE


def test_a_body_that_cannot_be_read_may_hold_a_statement_or_an_mcp_server():
    beta = {"anthropic-version": "1", "anthropic-beta": "mcp-client-2025-11-20"}
    for path, headers in ("/query", {}), ("/graphql", {}), ("/v1/messages", beta):
        assert risk_of("POST", path, headers, None, []) is Risk.WRITE


@pytest.mark.parametrize(
    "piece",
    [
        "[",
        "{",
        "a",
        " ",
        "(",
        "/*",
        "#\n",
        ";a",
        "a=&",
        "a(",
        "update ",
        "create ",
        "/:",
        "A",
        "{},",
    ],
)
@pytest.mark.thorough
def test_a_hostile_request_is_judged_without_hanging(piece):
    for size in 99_000, LONGEST_BODY - 100:
        text = piece * (size // len(piece))
        for path in "/query", "/sql", "/search", f"/{text}", f"/query?{text}":
            for body in text, {"query": text}, f"[{text}1]":
                risk(path, body)
        assert risk("/sql", {"query": f"DELETE FROM orders; {text[:-50]}"}) is Risk.WRITE
    assert not names_a_read(text)
