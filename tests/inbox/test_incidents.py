import re
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import httpx
import pytest

from recovery_engine import Escalated
from recovery_engine.inbox import filters, history, serving
from recovery_engine.inbox.times import read_time, read_window
from tests.handled import catch, handle
from tests.inbox.scenes import answer, failing, pause, words
from tests.kit import Script, busy, denied


def run(engine, name, *turns):
    with suppress(Escalated):
        engine.step(Script(*turns), name=name)()


def listed(client, **filters):
    return re.findall(
        r'href="/incidents/\w+">(\w+)<', client.get("/incidents", params=filters).text
    )


def test_incidents_are_filtered(engine, client, clock):
    run(engine, "fetch", busy(), "ok")
    clock.advance(7200)
    run(engine, "send", denied())
    question = pause(engine, failing(engine, KeyError("total")))
    assert listed(client) == listed(client, step="", since="") == ["work", "send", "fetch"]
    assert listed(client, since="999999w", until="9999-12-30") == listed(client)
    assert listed(client, step="send") == listed(client, category="permanent") == ["send"]
    assert listed(client, result="recovered") == ["fetch"]
    assert listed(client, q="DENIED acc") == ["send"]
    assert [each["step"] for each in client.get("/api/incidents?q=denied").json()] == ["send"]
    assert listed(client, thread_id="t1") == ["work"]
    assert listed(client, fingerprint=question.fingerprint) == ["work"]
    assert listed(client, since="1h") == ["work", "send"]
    assert listed(client, since="1h", category="transient") == listed(client, step="' OR 1") == []


@pytest.mark.parametrize(
    ("typed", "since", "until"),
    [
        ("2026-01-31 03:10:12 UTC", "01-31 03:10:12", "01-31 03:10:13"),
        ("2026-01-31T03:10Z", "01-31 03:10:00", "01-31 03:11:00"),
        ("2026-01-31 03:10+02:00", "01-31 01:10:00", "01-31 01:11:00"),
        ("2026-01-30", "01-30 00:00:00", "01-31 00:00:00"),
        ("3:10", "01-31 03:10:00", "01-31 03:11:00"),
        ("22:00 utc", "01-30 22:00:00", "01-30 22:01:00"),
        ("2h", "01-31 07:00:00", "01-31 07:00:00"),
        ("2 hours", "01-31 07:00:00", "01-31 07:00:00"),
        ("45 min ago", "01-31 08:15:00", "01-31 08:15:00"),
        ("03:10 UTC (6 h ago)", "01-31 03:10:00", "01-31 03:11:00"),
        ("2026-01-31 3:10", "01-31 03:10:00", "01-31 03:11:00"),
        ("2026-01-31T03:10:12 02:00", "01-31 01:10:12", "01-31 01:10:13"),
    ],
)
def test_times_are_read_in_utc_whatever_the_servers_zone(typed, since, until):
    now = datetime(2026, 1, 31, 9, tzinfo=UTC).timestamp()
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", "WEST8")
            time.tzset()
            read = [read_time(typed, now, end=end) for end in (False, True)]
    finally:
        time.tzset()
    assert [f"{datetime.fromtimestamp(t, UTC):%m-%d %H:%M:%S}" for t in read] == [since, until]


@pytest.mark.parametrize(
    ("since", "until", "start", "end"),
    [
        ("22:00", "06:00", "10-24 20:00", "10-25 05:01"),
        ("2026-10-25", "2026-10-25", "10-24 22:00", "10-25 23:00"),
        ("02:30", "02:30", "10-25 00:30", "10-25 01:31"),
        ("2026-10-25 02:30 CET", "02:40 CET (7 h ago)", "10-25 01:30", "10-25 01:41"),
        ("2026-03-29 02:30", "2026-03-29 02:30", "03-29 00:30", "03-29 01:31"),
        ("08:00", "11:00", "10-25 07:00", "10-25 10:01"),
        ("2026-10-25 03:00 UTC", "09:30 UTC+0545", "10-25 03:00", "10-25 03:46"),
    ],
)
def test_a_window_is_read_in_the_browsers_zone_as_the_clocks_change(since, until, start, end):
    now = datetime(2026, 10, 25, 9, tzinfo=UTC).timestamp()
    read = read_window(since, until, now, ZoneInfo("Europe/Berlin"))
    assert [f"{datetime.fromtimestamp(t, UTC):%m-%d %H:%M}" for t in read] == [start, end]


@pytest.mark.parametrize(
    ("zone", "label"),
    [("Asia/Dubai:240", "UTC+04"), ("New/Zone:-90", "UTC-01:30"), ("/etc:0", "UTC"), ("?", "UTC")],
)
def test_a_time_says_its_zone_and_can_be_pasted_into_the_filter(engine, client, zone, label):
    run(engine, "send", denied())
    client.cookies["recovery_zone"] = zone
    [(shown, name)] = re.findall(r"<time[^>]*>(\S+ \S+ (\S+))<", client.get("/incidents").text)
    assert (name, listed(client, since=shown, until=shown)) == (label, ["send"])


def test_no_error_page_says_where_the_ledger_is(engine, client, tmp_path, caplog):
    run(engine, "send", denied())
    replies = [client.get(f"{path}/nothing") for path in ("/incidents", "/api/questions")]
    engine.ledger.close()
    (tmp_path / "ledger.db").write_text("not a database\n" * 100)
    replies += map(client.get, ("/incidents", "/api/incidents"))
    assert [reply.status_code for reply in replies] == [404, 404, 503, 503]
    assert not any(tmp_path.name in reply.text for reply in replies)
    assert f"{tmp_path}/ledger.db" in caplog.text


def test_a_trailing_slash_leads_to_the_page_under_a_proxys_prefix(client):
    for path, leads_to in [("/incidents/?q=a+b", "/ops/incidents?q=a+b"), ("/runs//", "/ops/runs")]:
        reply = client.get(path, headers={"x-forwarded-prefix": "/ops"}, follow_redirects=False)
        assert reply.headers["location"] == leads_to


def test_a_circuit_alert_ends_when_another_process_is_served(engine, make_engine, client, clock):
    down = engine.step(Script(busy()), name="fetch", dependency="billing")
    for _ in range(5):
        with suppress(Escalated):
            down()
    clock.advance(120)
    with make_engine() as restarted:
        restarted.step(Script("ok"), name="other")()
    assert "'billing' is open" in words(client.get("/overview"))
    with make_engine() as restarted:
        restarted.step(Script("ok"), name="fetch", dependency="billing")()
    assert "'billing' is open" not in words(client.get("/overview"))


def test_incidents_come_in_pages_that_keep_the_filter(engine, client, monkeypatch):
    for module in (filters, history):
        monkeypatch.setattr(module, "PAGE_SIZE", 2)
    for name in "abc":
        run(engine, name, denied())
    assert (listed(client), listed(client, page=2)) == (["c", "b"], ["a"])
    assert listed(client, page="x") == listed(client, page="9" * 5000) == ["c", "b"]
    assert "category=permanent&amp;page=2" in client.get("/incidents?category=permanent").text


def test_a_bad_filter_or_address_is_explained(client):
    for path, status, text in [
        ("/incidents?since=soon", 400, "'soon' is neither a length of time"),
        ("/incidents?until=25:00", 400, "'25:00' is neither"),
        ("/incidents?since=1h&until=2h", 400, "Since is later than Until"),
        ("/incidents?category=odd", 400, "'odd' is not a category"),
        ("/incidents/nothing", 404, "No incident has the id 'nothing'"),
        ("/incidents?counted=odd", 400, "'odd' is not counted"),
        ("/incidents?q=" + "x" * 3000, 400, "That search is too long"),
        ("/runs?status=odd", 400, "'odd' is not a status"),
        ("/thread?id=nobody", 404, "Nothing is recorded of this thread"),
        ("/nowhere", 404, "There is no such page"),
        ("/remembered/x/revoke", 405, "The request was refused"),
    ]:
        reply = client.get(path)
        assert (reply.status_code, text in words(reply)) == (status, True), path


def test_an_incident_has_a_timeline_of_its_attempts(engine, client, clock):
    graph = failing(engine, busy(), busy(), denied())
    question = pause(engine, graph)
    began = engine.ledger.incident(question.incident_id).started_at
    failed, asked, answered = (f"{began + timedelta(seconds=s):%H:%M:%S} UTC" for s in (0, 2, 2702))
    clock.advance(2700)
    engine.answer(question.id, "partial", {"trail": []}, note="by hand", by="lead")
    clock.advance(600)
    engine.resume(graph)
    page = words(client.get(f"/incidents/{question.incident_id}"))
    assert (
        f"Attempt 1: retry Failed {failed} The same error. "
        f"Attempt 2: retry Failed after a wait of 2 s {asked} access denied "
        f"Attempt 3: escalate Asked {asked} Permanent error; a retry will not help "
        f"Answered by lead after 45 min {answered} Continue with a result that you supply "
        'Result: {"trail": []} Note: by hand Recovered'
    ) in re.sub(r"\d{4}-\d\d-\d\d ", "", page)
    assert "UTC Finished The graph finished. Traceback" in page
    assert "All incidents with this fault" in page
    assert "with a supplied result" in pause(engine, failing(engine, busy()), "t2").last_time


def test_the_overview_charts_categories_and_shows_circuits_and_alerts(engine, client, clock):
    run(engine, "send", denied())
    clock.advance(10_800)
    down = engine.step(Script(busy()), name="fetch", dependency="billing")
    for _ in range(5):
        with suppress(Escalated):
            down()
    reply = client.get("/overview")
    page = words(reply)
    assert "Calls 5 0 before Errors 5 0 before Error rate 100%" in page
    assert "Bar chart of 5 incidents in the last hour, 5 transient." in page
    assert re.findall(r'<rect data-category="(\w+)"[^>]*height="([^"]+)"', reply.text) == [
        ("transient", "83.33%")
    ]
    assert "The circuit for 'billing' is open" in page
    assert "UTC · probe in 1 min Open" in page
    day = words(client.get("/overview?since=24h"))
    assert "6 incidents in the last 24 hours, 5 transient, 1 permanent." in day


def test_an_empty_ledger_says_so_on_every_page(client):
    assert "Nothing needs you" in words(client.get("/"))
    assert "No incidents yet" in words(client.get("/incidents"))
    assert "No circuit has opened" in words(client.get("/overview?since=whenever"))


@pytest.mark.slow
def test_every_page_works_on_postgres(make_engine, postgres_url):
    engine = make_engine(ledger=postgres_url)
    question = pause(engine, failing(engine))
    with serving(engine.ledger) as link, httpx.Client(follow_redirects=True, timeout=60) as client:
        client.base_url = link.partition("/?")[0]
        assert "1 needs a person" in words(client.get(link))
        assert "Remembered." in words(answer(client, [question], "skip", remember="1h"))
        assert "Waiting" in words(client.get(f"/incidents/{question.incident_id}"))
        assert "1 permanent" in words(client.get("/overview"))
        assert "1 run and 1 incident" in words(client.get("/thread?id=t1"))
        assert listed(client, q="\0") == listed(client, circuit="\0") == []
        assert (listed(client), listed(client, step="\0")) == (["work"], [])
        assert client.get("/", params={"question": "\0", "sent": "9" * 19}).status_code == 200


def test_a_handled_failure_shows_as_neither_a_success_nor_a_question(engine, client):
    handle(engine, denied())
    catch(engine, engine.step(Script(denied()), name="inner"))
    assert listed(client, result="handled") == listed(client, errors="1") == ["inner", "search"]
    assert client.get("/incidents").text.count('data-tone="bad">Handled<') == 2
    for incident in engine.ledger.incidents():
        page = client.get(f"/incidents/{incident.id}").text
        assert "Left to the program's own handler" in page
        assert "Succeeded" not in page and "escalate" not in page and "moved on" not in page
