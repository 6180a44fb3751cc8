"""The all-clear closes the alert that the notice opened, and no other."""

import json
import re
from urllib.parse import unquote
from uuid import uuid4

import pytest
from apprise.plugins import opsgenie, pagerduty

from recovery_engine import Failure
from recovery_engine.cli.notify import notify
from recovery_engine.config import Config
from recovery_engine.testing import FaultyService, Reply
from tests.handled import handle
from tests.kit import denied
from tests.notices.kit import answer_all, failing, work_for

PAGERDUTY, OPSGENIE = "pagerduty://routing@key", "opsgenie://key/#ops/#leads"


class Alerts:
    """Keeps alerts as PagerDuty's Events API and Opsgenie's Alert API do.

    Both accept a request to close an alert that they do not have, and drop one to open it twice.
    """

    def __init__(self):
        self.open, self.loses_replies = {}, False

    def __call__(self, request):
        body = json.loads(request.body)
        if request.path == "/v2/enqueue" and body["event_action"] == "resolve":
            self.open.pop(body["dedup_key"], None)
        elif request.path == "/v2/enqueue":
            self.open.setdefault(body.get("dedup_key") or uuid4(), json.dumps(body["payload"]))
        elif request.path == "/v2/alerts":
            self.open.setdefault(body.get("alias") or uuid4(), json.dumps(body))
        elif closing := re.fullmatch(
            r"/v2/alerts/([^/]+)/close\?identifierType=alias", request.path
        ):
            assert request.headers["authorization"] == "GenieKey key"
            self.open.pop(unquote(closing[1]), None)
        return Reply(202, {"requestId": str(uuid4())}, drop=self.loses_replies)


@pytest.fixture
def alerts(monkeypatch):
    with FaultyService(alerts := Alerts()) as service:
        monkeypatch.setitem(pagerduty.PAGERDUTY_API_LOOKUP, "us", f"{service.url}/v2/enqueue")
        monkeypatch.setitem(opsgenie.OPSGENIE_API_LOOKUP, "us", f"{service.url}/v2/alerts")
        yield alerts


@pytest.mark.parametrize(
    "url", [PAGERDUTY, OPSGENIE, f"{PAGERDUTY}?dedup=shop", f"{OPSGENIE}?alias=a/b&entity=shop"]
)
def test_a_new_worker_closes_the_alert_of_the_fault_that_is_over(make_engine, alerts, url):
    def a_new_worker_looks():
        engine = make_engine()
        engine.worker(failing(engine, denied(), 0)[0], notify=url).run_once()

    engine = make_engine()
    graphs = [
        failing(engine, Failure(text, category="permanent"), prefix=text)[0]
        for text in ("frozen", "closed")
    ]
    a_new_worker_looks()
    assert len(alerts.open) == 2
    for graph, left in zip(graphs, (["closed"], []), strict=True):
        engine.answer(engine.ledger.pending()[0].id, "skip")
        engine.resume(graph)
        a_new_worker_looks()
        assert re.findall("Error: (frozen|closed)", "".join(alerts.open.values())) == left


@pytest.mark.parametrize("url", [PAGERDUTY, OPSGENIE])
def test_lost_replies_leave_no_alert_open(engine, clock, alerts, url):
    alerts.loses_replies = True
    worker = engine.worker(failing(engine, denied())[0], notify=url)
    work_for(2, worker, clock)
    assert len(alerts.open) == 1
    alerts.loses_replies = False
    answer_all(engine, "skip")
    work_for(2, worker, clock)
    assert alerts.open == {}


def test_the_all_clear_leaves_the_alert_of_a_handled_failure(engine, alerts):
    handle(engine, denied())
    worker = engine.worker(failing(engine, denied())[0], notify=PAGERDUTY)
    worker.run_once()
    answer_all(engine, "skip")
    worker.run_once()
    worker.run_once()
    [left] = alerts.open.values()
    assert "needs an operator" in left


def test_a_test_notice_reaches_each_pager_and_all_its_responders(alerts):
    notify([PAGERDUTY], config=Config())
    notify([OPSGENIE], config=Config())
    first, second = alerts.open.values()
    assert "A test notice" in first and '"ops"' in second and '"leads"' in second


@pytest.mark.parametrize(
    ("url", "closes"),
    [
        ("firehydrant://token", '"CLOSED"'),
        ("goalert://127.0.0.1/6f1c2a9e-0b7d-4c3a-9e55-2d8f4b1a7c60", "close"),
        ("ilert://key", '"RESOLVE"'),
        ("incidentio://SOURCE/token", '"resolved"'),
        ("jira://key", "/close?identifierType=alias"),
        ("opsimate://key@127.0.0.1", '"resolved"'),
        ("pagertree://int_abcdefghij", '"resolve"'),
        ("signl4://secret", '"resolved"'),
        ("splunk://route@key", '"RECOVERY"'),
        ("squadcast://key", '"resolve"'),
    ],
)
def test_each_other_pager_gets_one_key_for_both(engine, every_service, caplog, url, closes):
    every_service.route(None, Reply(200, {"requestId": "r1"}))
    worker = engine.worker(failing(engine, denied())[0], notify=url)
    worker.run_once()
    answer_all(engine, "skip")
    worker.run_once()
    worker.run_once()
    begun, ended = (each.path + each.body.decode() for each in every_service.requests)
    [key] = set(re.findall(r"recovery-\w{20}", begun))
    assert key in ended and closes in ended and closes not in begun
    assert "held up" not in caplog.text
