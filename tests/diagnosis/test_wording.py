"""The rules that read unfamiliar errors. The messages are invented and model-labelled."""

import configparser
import ftplib
import io
import queue
import smtplib
import tarfile

import httpx
import pytest

from recovery_engine.core.signals import NotRun
from recovery_engine.diagnosis import Failure, classify, redact
from recovery_engine.diagnosis.codes import ENGINE_CODES
from tests.diagnosis.loopback import raised


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("unknown storage driver", "configuration"),
        ("unknown sort operator", "logic"),
        ("unknown customer", "permanent"),
        ("the render plugin is disabled", "configuration"),
        ("the news channel is disabled", "permanent"),
        ("OAuth rejected", "configuration"),
        ("the broker went away", "transient"),
        ("RuntimeError: widths mismatch", "logic"),
        ("BlockingError: this call may slow down the server", "logic"),
        ("give exactly one of the two", "logic"),
        ("MCP error -32603: gadget not found", "permanent"),
        ("MCP error -32603: oops", "transient"),
        ("[worker] - 400 Try another way", "logic"),
        ("APIError: {'code': '42P01', 'hint': None}", "configuration"),
        ("001234 (42S02): Objekt fehlt", "configuration"),
        ("429 Limit 500, Used 0, Requested 900. Try again in 2s", "logic"),
        ("429 Limit 500, Used 450, Requested 90. Try again in 2s", "transient"),
        ("HTTP 429: 账户余额已用尽", "permanent"),
        ("查询超时了", "transient"),
    ],
)
def test_the_same_complaint_is_read_by_what_it_is_about(text, category):
    assert classify(text).category == category


@pytest.mark.parametrize(
    "text",
    [
        "unknown problem",
        "the driver gave up",
        "could not finish the customer report",
        "it all went wrong",
        "the plugin rejected the job",
        "browser step 2: undefined",
        "the job could not be done",
        "任务失败",
        "crm.APIError: no luck",
        '{"code": "OUTCOME_UNKNOWN"}',
    ],
)
def test_half_a_pair_is_no_signal(text):
    assert classify(text).category == "unknown"


@pytest.mark.parametrize(
    ("error", "code"),
    [
        (smtplib.SMTPRecipientsRefused({"a": (450, b"?")}), "TEMPORARY_FAILURE"),
        (smtplib.SMTPRecipientsRefused({"a": (450, b"?"), "b": (550, b"?")}), "PERMANENT_FAILURE"),
        (ftplib.error_perm("530 ?"), "AUTHENTICATION_FAILED"),
        (raised(queue.Queue().get_nowait), "TIMEOUT"),
        (raised(lambda: tarfile.TarFile(fileobj=io.BytesIO(b"junk"))), "INVALID_OUTPUT"),
        (raised(lambda: configparser.ConfigParser().read_string("a=1")), "MISCONFIGURED"),
    ],
)
def test_replies_and_ancestors_decide_where_a_class_name_cannot(error, code):
    assert classify(error).code == code


SDK = """
class CrmError(Exception): ...
def call(response): raise CrmError("no")
"""


@pytest.mark.parametrize(
    ("folder", "code", "wait"),
    [("site-packages", "RATE_LIMIT_EXCEEDED", 7), ("app", "UNKNOWN", None)],
)
def test_only_an_installed_sdk_is_searched_for_the_response_it_dropped(folder, code, wait):
    module = {"__name__": "crm"}
    exec(compile(SDK, f"/{folder}/crm.py", "exec"), module)
    response = httpx.Response(429, headers={"Retry-After": "7"})
    found = classify(raised(lambda: module["call"](response)))
    assert (found.code, found.retry_after) == (code, wait)


@pytest.mark.parametrize("code", ENGINE_CODES)
def test_a_call_held_back_has_a_plain_summary_and_its_own_hint(code):
    found = classify(NotRun("Held back", category="transient", code=code))
    assert (found.code, found.summary, found.hint) == (code, "Held back", ENGINE_CODES[code].hint)


def test_a_users_failure_keeps_its_class_name():
    class PeriodClosed(Failure):
        pass

    assert classify(PeriodClosed("March")).summary == "PeriodClosed: March"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("for bob:swordfish@localhost:8000/rpc", "for [redacted]@localhost:8000/rpc"),
        ("see /settings/keys/" + "0a1b" * 8, "see /settings/keys/[redacted]"),
        ("object id '0a1b2c3d-0000-4000-8000-0a1b2c3d4e5f'", "object id '[redacted]'"),
        ("npm:left@1.2.3 and node:20@sha256:1234", "npm:left@1.2.3 and node:20@sha256:1234"),
    ],
)
def test_addresses_lose_their_secrets_and_packages_keep_their_versions(text, expected):
    assert redact(text) == expected


@pytest.mark.parametrize(
    "error",
    [
        {"code": "card_declined"},
        {"message": "Your card was declined."},
        {"type": "card_error", "code": "expired_card", "message": "Your card has expired."},
    ],
)
def test_a_refused_card_is_no_spent_quota(error):
    request = httpx.Request("POST", "http://127.0.0.1/charge")
    with pytest.raises(httpx.HTTPStatusError) as refusal:
        httpx.Response(402, json={"error": error}, request=request).raise_for_status()
    assert classify(refusal.value).code == "POLICY_REFUSAL"
