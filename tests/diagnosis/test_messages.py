"""The benchmark's messages, and what the hints and summaries make of errors like them."""

import json

import httpx
import pytest
from langchain_core.tools import ToolException
from langchain_openai import StreamChunkTimeoutError
from sqlalchemy import create_engine, orm

from benchmarks import accuracy
from recovery_engine.diagnosis import Failure, classify, hints, summaries, words
from recovery_engine.diagnosis.codes import CODES
from tests.diagnosis.loopback import raised

MESSAGES = list(accuracy.messages())


@pytest.mark.parametrize("area", sorted({message.area for message in MESSAGES}))
def test_messages_are_read_as_labelled(area):
    readings = (accuracy.misreading(message) for message in MESSAGES if message.area == area)
    assert list(filter(None, readings)) == []


@pytest.mark.parametrize("kind", [ToolException, RuntimeError, ValueError, Failure])
def test_business_prose_is_no_fault_of_the_machinery_however_it_is_raised(kind):
    for message in MESSAGES:
        if message.area == "business prose":
            found = classify(kind(message.text))
            assert found.category in message.labels or found.code in [
                *message.labels,
                "CODE_ERROR",
            ], message.text


@pytest.mark.parametrize(
    ("status", "code"),
    [(400, "VALIDATION_FAILED"), (402, "QUOTA_EXHAUSTED"), (409, "CONFLICT")],
)
def test_a_status_decides_what_a_shops_refusal_means(server, status, code):
    response = httpx.post(server.answers(status, {"message": "Insufficient balance on gift card"}))
    assert classify(raised(response.raise_for_status)).code == code


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Order 429 not found", None),
        ("Invoice 500 conflict with an earlier one", None),
        ("Order 503 status is cancelled", None),
        ("Flight 502 from Oslo is full", None),
        ("Error: 401(k) plan not found", None),
        ("Error: 500 points are needed to upgrade", None),
        ("the proxy said 404 not found", 404),
        ("Gemini 503 UNAVAILABLE", 503),
        ("got 502 from upstream", 502),
    ],
)
def test_the_number_of_a_thing_is_no_status(text, status):
    assert classify(text).status == status


def test_a_stalled_stream_is_a_timeout_though_it_names_a_variable():
    found = classify(StreamChunkTimeoutError(120, model_name="lark", chunks_received=3))
    assert (found.category, found.code, found.subject) == ("transient", "TIMEOUT", None)


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("cannot load\n  Caused by: No such file or directory (os error 2)", None),
        ("Failed to spawn: `pytest`\n  Caused by: No such file or directory", "pytest"),
        ("/usr/bin/env: 'node': No such file or directory", "node"),
        ("cat: notes: No such file or directory", "notes"),
        ("Failed to read config: No such file or directory", None),
        ("/usr/bin/git: cannot open its config: Permission denied", None),
        ("Error: command not found", None),
        ("A package is missing. Run pip install -r requirements.txt", None),
        ("ERR_CONFIG: please add the environment variable ACME_URL", "ACME_URL"),
    ],
)
def test_a_thing_is_named_only_if_it_is_surely_the_thing(text, subject):
    assert classify(text).subject == subject


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("Page crashed!", "Open a new one"),
        ("the model runner died", "read its log"),
        ("No space left on device", "disk space, or add"),
        ("CUDA out of memory", "smaller model"),
        ("/usr/bin/env: 'node': No such file or directory", "Install node"),
        ("Host key verification failed.", "known_hosts"),
        ("old_string not found", "Read the file again"),
        ("McpError: Session terminated", "Connect again"),
        ("llama runner process no longer running", "read its log"),
        ("fatal: not a git repository", "inside a git repository"),
        ("No matching distribution found for acme", "Check the package's name"),
        ('Timeout 30000ms exceeded.\n  - waiting for locator("#pay")', "check the selector"),
        ("HTTP 400", "rejected as it was made"),
        ("MCP error -32602: Tool lookup not found", "tool or operation that is on offer"),
        ("./setup.sh: line 9: do_work: command not found", "installed or defined"),
        ("./setup.sh: line 9: syntax error near `fi'", "Correct the syntax"),
        ("HTTP 403", "Access was refused"),
        ("net::ERR_FAILED", hints.UNSURE),
        ("unknown storage driver", hints.UNSURE),
        ("Error executing tool lookup: Order 9 not found", hints.UNSURE),
    ],
)
def test_a_hint_says_no_more_than_the_error_bears_out(text, advice):
    assert advice in classify(text).hint


@pytest.mark.parametrize(
    "text",
    [
        "HTTPSConnectionPool(host='shop', port=443): Read timed out.",
        "The proxy passed the request on, and then: connection reset",
        "The access token has expired. Refresh it.",
        "MCP error: the OAuth token has expired",
        "403 Forbidden: no access to subscription 12",
        "403 Forbidden, server: cloudflare",
        "Could not parse the reply of the function",
    ],
)
def test_a_word_that_is_only_mentioned_names_no_cause(text):
    found = classify(text)
    assert found.hint == CODES[found.code].hint


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("net::ERR_CONTENT_LENGTH_MISMATCH", "INCOMPLETE_RESPONSE"),
        ("net::ERR_QUIC_PROTOCOL_ERROR", "CONNECTION_FAILED"),
        ("net::ERR_INVALID_HTTP_RESPONSE", "CONNECTION_FAILED"),
        ("net::ERR_CERT_DATE_INVALID", "TLS_FAILED"),
        ("net::ERR_SSL_BAD_RECORD_MAC_ALERT", "CONNECTION_FAILED"),
        ("net::ERR_UNKNOWN_URL_SCHEME", "VALIDATION_FAILED"),
        ("net::ERR_BLOCKED_BY_CLIENT", "MISCONFIGURED"),
        ("net::ERR_BLOCKED_BY_RESPONSE", "FORBIDDEN"),
        ("net::ERR_ABORTED 404 (Not Found)", "NOT_FOUND"),
        ("ERR_UNSAFE_PORT (-312)", "MISCONFIGURED"),
        ("NS_ERROR_UNKNOWN_HOST", "DNS_FAILURE"),
        ("NS_ERROR_NET_INTERRUPT", "CONNECTION_FAILED"),
        ("SEC_ERROR_UNKNOWN_ISSUER", "TLS_FAILED"),
        ("about:neterror?e=netTimeout", "TIMEOUT"),
        ("SSL_ERROR_SYSCALL", "CONNECTION_FAILED"),
        ("NS_ERROR_FAILURE", "UNKNOWN"),
    ],
)
def test_a_browsers_network_code_is_read_by_its_name(name, code):
    found = classify(RuntimeError(f"Page.goto: {name} at https://shop.example/cart"))
    assert (found.code, found.effect) == (code, "possible")


def test_a_session_that_needs_a_rollback_is_not_retried_for_the_fault_that_it_quotes(tmp_path):
    class Base(orm.DeclarativeBase):
        pass

    class Note(Base):
        __tablename__ = "notes"
        id: orm.Mapped[int] = orm.mapped_column(primary_key=True)

    database = create_engine(f"sqlite:///{tmp_path}/notes.db", connect_args={"timeout": 0})
    Base.metadata.create_all(database)
    with database.connect() as rival, orm.Session(database) as session:
        rival.exec_driver_sql("BEGIN EXCLUSIVE")
        session.add(Note())
        assert classify(raised(session.flush)).category == "transient"
        error = raised(session.connection)
    database.dispose()
    assert "database is locked" in str(error)
    for found in map(classify, (error, str(error))):
        assert found.category == "logic" and "Roll it back" in found.hint


@pytest.mark.parametrize(
    "text",
    [
        "The index is being rebuilt",
        "An update is in progress for this resource",
        "Nothing is listening on that port",
        "getaddrinfo ENOENT git.example.com",
    ],
)
def test_a_reading_of_loose_words_is_no_proof_that_nothing_happened(text):
    for error in (text, RuntimeError(text)):
        assert (classify(error).category, classify(error).effect) == ("transient", "possible")


def test_a_page_with_no_status_is_summarised_by_its_text():
    page = "<html><style>p { margin: 0 }</style><h1>Oh dear</h1><p>Back <b>soon</b></p></html>"
    assert classify(page).summary == "Oh dear Back soon"


NGINX = "<html>\r\n<head><title>Down</title></head>\r\n<body><h1>Back soon</h1></body>\r\n</html>"


@pytest.mark.parametrize(
    ("text", "summary"),
    [
        ("<h1>Back soon</h1>", "Back soon"),
        ("<body>Back soon</body>", "Back soon"),
        ('<!DOCTYPE html><html lang="en"><p>Back soon<a hr', "Back soon"),
        ('<?xml version="1.0"?><Fault><Why>Back soon</Why></Fault>', "Back soon"),
        (f"The shop said: {NGINX}", "The shop said: Down Back soon"),
        (
            f"Got <html> for JSON: {NGINX} from the shop",
            "Got <html> for JSON: Down Back soon from the shop",
        ),
        (f"HTTP 502: {NGINX}", "HTTP 502"),
        (f"HTTP 502: {NGINX}, so no invoice was made", "HTTP 502: so no invoice was made"),
        ("HTTP 502: <h1>Back soon</h1>", "HTTP 502"),
    ],
)
def test_a_page_loses_its_tags_and_the_words_around_it_stay(text, summary):
    assert classify(RuntimeError(text)).summary == summary


@pytest.mark.parametrize(
    "text",
    [
        "Template <body> has no <h1>: its first heading is wrong",
        "<h1> is missing from the page",
        "Missing <html><body> wrapper around <h1>Title</h1> in file a.tpl",
        "<html> must be the root, not <div>",
        "Expected <html><body> but the file starts with a table",
        "Expected <h1>Invoice</h1> but found <h2>Invoice</h2>",
        "Unexpected token '<', \"<!DOCTYPE \"... is not valid JSON",
        "400 Bad Request: the field may not hold <h1> or <script>",
        "400 Bad Request: the heading must be <h1>Invoice</h1>",
        "The <header> has no title",
    ],
)
def test_an_error_that_mentions_a_tag_keeps_its_words(text):
    assert classify(RuntimeError(text)).summary == classify(text).summary == text
    assert classify({"error": {"message": text}}).summary == text


@pytest.mark.parametrize(
    "filler",
    ["and then some more ", "x", "Check the form. It was read. ", "a step failed\n", "詳細 "],
)
@pytest.mark.parametrize("times", [400, 8_000])
@pytest.mark.parametrize("wrap", [str, RuntimeError])
def test_a_long_error_keeps_its_end_which_is_no_part_of_its_fingerprint(filler, times, wrap):
    start, key = f"The import failed: {filler * times}\n", "sk-" + "a1B2c3D4" * 30
    found = classify(wrap(f"{start}with {key} the column vat_id is too short"))
    assert found.summary.startswith("The import failed") and len(found.summary) <= 300
    assert found.summary.endswith("with [redacted] the column vat_id is too short")
    other = classify(wrap(f"{start}with {key} the column name is too short"))
    assert found.fingerprint == other.fingerprint


def test_a_summary_gives_a_status_its_reason_once():
    body = {"error_code": 400, "description": "Bad Request: no text"}
    assert classify(body).summary == "400 Bad Request: no text"


def test_every_phrase_is_written_as_the_text_will_be():
    assert set(hints.NARROWER) <= set(CODES)
    # Outside a raw string, `\b` is a backspace, and the phrase can never match.
    assert [phrase for phrase in words.all_phrases() if "\b" in phrase.pattern] == []


@pytest.mark.parametrize(
    "raw", ["One image at most.", '{"error":{"message":"One image at most."}}']
)
def test_a_summary_keeps_the_reason_that_a_gateway_relays(server, raw):
    metadata = {"raw": raw, "provider_name": "Lark"}
    body = {"error": {"message": "Provider returned error", "code": 400, "metadata": metadata}}
    response = httpx.post(server.answers(400, body))
    for error in (raised(response.raise_for_status), json.dumps(body), f"Error code: 400 - {body}"):
        assert "Provider returned error: One image at most." in classify(error).summary


@pytest.mark.parametrize(
    ("ending", "kept"),
    [
        ("Enable it in the console. It can take a while.", "Enable it in the console."),
        ("An owner has to accept the terms.", "An owner has to accept the terms."),
    ],
)
def test_a_long_summary_keeps_its_instruction_and_its_fingerprint(ending, kept):
    start = "403 The call was turned away. " + "Each project is checked on each call. " * 12
    found = classify(start + ending)
    assert found.summary.startswith("403 The call") and kept in found.summary
    assert found.summary.endswith(ending)
    assert len(found.summary) <= summaries.MAX_LENGTH
    assert found.fingerprint == classify(start).fingerprint


@pytest.mark.parametrize("login", ["", "x-access-token:", "gitlab-ci-token:", "oauth2:"])
def test_a_summary_keeps_the_host_of_a_url_with_a_token(login):
    token = "gh" + "s_" + "a1B2c3D4" * 20
    found = classify(f"fatal: unable to access 'https://{login}{token}@github.com/a/b.git/'")
    assert found.summary.endswith("'https://[redacted]@github.com/a/b.git/'")
