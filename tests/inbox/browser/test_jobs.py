"""A person's jobs in a browser: mounted, behind a proxy, on PostgreSQL, beside a worker."""

import socket
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
import uvicorn
from playwright.sync_api import expect
from starlette.applications import Starlette
from starlette.routing import Mount

from recovery_engine import Engine, Escalated, Failure
from recovery_engine.inbox import create_app
from recovery_engine.testing import FakeClock
from tests.inbox.browser import shop
from tests.kit import Script, eventually, on_thread

pytestmark = [pytest.mark.slow, pytest.mark.thorough]


def behind_a_proxy(app):
    """It cuts /ops off the path, changes the host, and names the user."""

    async def proxy(scope, receive, send):
        added = {b"host": b"app.internal", b"x-forwarded-prefix": b"/ops", b"x-user": b"on-call"}
        headers = list((dict(scope["headers"]) | added).items())
        path = scope["path"].removeprefix("/ops")
        await app(scope | {"headers": headers, "path": path}, receive, send)

    return proxy


@pytest.fixture(scope="module")
def site(postgres, tmp_path_factory):
    url, folder = postgres.new_database(), tmp_path_factory.mktemp("shop")
    engine, graph = shop.build(url, folder)
    inbox = create_app(engine.ledger, user=lambda request: request.headers["x-user"])
    app = behind_a_proxy(Starlette(routes=[Mount("/inbox", inbox)]))
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
    code = "import sys; from tests.inbox.browser import shop; shop.work(*sys.argv[1:])"
    command, root = [sys.executable, "-c", code, url, folder], Path(__file__).parents[3]

    def pause(*threads):
        for thread in threads:
            graph.invoke({"total": 0}, on_thread(thread), durability="sync")

    with (
        engine,
        socket.create_server(("127.0.0.1", 0)) as listener,
        subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE) as worker,
    ):
        serving = threading.Thread(target=server.run, args=[[listener]])
        serving.start()
        yield SimpleNamespace(
            link=f"http://127.0.0.1:{listener.getsockname()[1]}/ops/inbox/",
            url=url,
            folder=folder,
            ledger=engine.ledger,
            pause=pause,
            state=lambda thread: graph.get_state(on_thread(thread)).values,
            calls=lambda: (folder / "calls").read_text().split(),
        )
        server.should_exit = True
        serving.join()
        worker.kill()


def cards_of(page, step):
    return page.locator(".question", has=page.get_by_role("heading", name=step, exact=True))


def test_threads_left_out_of_an_outage_are_held_and_ticks_and_text_survive(site, open_page):
    # The circuit opens after five, so the later ones are held back without a call.
    site.pause(*(f"bill-{n}" for n in range(8)), "total-other")
    page, left_out = open_page(site.link), ["bill-1", "bill-6"]
    card, given = cards_of(page, "bill"), page.locator("#given")
    retry = card.get_by_role("button", name="Retry as it is 6 threads")
    expect(card).to_have_count(1)
    expect(card).to_contain_text("This retries by itself")
    for thread in left_out:
        card.get_by_label(thread).uncheck()
    card.get_by_text("Add a note").click()
    card.get_by_label("Note").fill("billing knows")

    cards_of(page, "total").get_by_role("button", name="Skip").click()
    expect(given).to_contain_text("Answered total")
    retry.click()
    expect(given).to_contain_text("6 paused again")
    expect(given).to_contain_text("2 that you left out are held")
    expect(card.locator("li:has([type=checkbox]:not(:checked)) label > bdi")).to_have_text(left_out)
    expect(card.get_by_label("Note")).to_have_value("billing knows")

    (site.folder / "up").touch()
    before = len(site.calls())
    retry.click()
    expect(given).to_contain_text("6 finished")
    assert set(site.calls()[before:]).isdisjoint(left_out)
    held = [(q.thread_id, q.held) for q in site.ledger.pending(step="bill")]
    assert held == [(thread, True) for thread in left_out]
    expect(card.get_by_role("button", name="Retry as it is 0 threads")).to_be_disabled()


def test_unknown_outcomes_are_answered_one_by_one(site, open_page):
    site.pause("pay-1", "pay-2", "pay-3")
    page = open_page(site.link)
    cards = cards_of(page, "pay")
    expect(cards).to_have_count(3)
    expect(cards.get_by_role("checkbox")).to_have_count(0)
    cards.first.get_by_text("It took effect").click()
    cards.first.locator("[name='value.partial.receipt']").fill("receipt 77")
    cards.first.get_by_role("button", name="Continue with this result").click()
    expect(page.locator("#given")).to_contain_text("The graph finished")
    assert [site.state(f"pay-{n}").get("receipt") for n in (1, 2)] == ["receipt 77", None]
    expect(cards.first.locator("[name='value.partial.receipt']")).to_have_value("")
    assert [thread for thread in site.calls() if "pay" in thread] == ["pay-1", "pay-2", "pay-3"]
    cards.first.get_by_role("link", name="Incident").click()
    expect(page.locator("#doubt")).to_contain_text("may have taken effect. Check")
    page.get_by_role("link", name="Answer it").click()
    expect(page.locator(".question")).to_have_count(1)


def test_a_result_is_typed_by_key_and_a_refusal_keeps_it(site, open_page):
    site.pause("total-1")
    page = open_page(site.link)
    card = cards_of(page, "total")
    fields = card.locator("details", has_text="a result that you supply")
    total, send = fields.get_by_label("total number"), fields.get_by_role("button")
    expect(total).to_be_hidden()
    fields.locator("summary").click()
    fields.get_by_label("receipt text").fill("plain words")
    total.fill("a lot")
    card.get_by_text("Add a note").click()
    card.get_by_label("Note").fill("from the books")
    send.click()
    expect(card.get_by_role("alert")).to_contain_text("'total' takes number, not text")
    expect(total).to_have_value("a lot")
    total.fill("12.5")
    send.click()
    expect(page.locator("#given")).to_contain_text("The graph finished")
    assert site.state("total-1") == {"receipt": "plain words", "total": 12.5}
    question = site.ledger.store.questions.latest("total-1")
    assert (question.answer.note, question.answered_by) == ("from the books", "on-call")


def test_a_group_reports_how_each_thread_ended(site, open_page):
    site.pause(*(f"mail-{n}" for n in range(2)), "mail-again", "mail-crash")
    (site.folder / "allowed").touch()
    page = open_page(site.link)
    cards_of(page, "mail").get_by_role("button", name="Retry as it is 4 threads").click()
    expect(page.locator("#given .pill")).to_have_text(["1 failed", "1 paused again", "2 finished"])
    page.goto(site.link)
    page.locator("#answers").get_by_role("link", name="mail-crash").click()
    expect(page.locator("#timeline")).to_contain_text("The thread then failed: KeyError: 'plan'")


def test_a_card_that_is_answered_elsewhere_says_so_on_a_phone(site, open_page, request):
    site.pause("total-2")
    page = open_page(site.link)
    wide = page.viewport_size
    request.addfinalizer(lambda: page.set_viewport_size(wide))
    page.set_viewport_size({"width": 390, "height": 700})
    card = cards_of(page, "total")
    card.get_by_role("button", name="Stop").scroll_into_view_if_needed()
    site.ledger.answer(site.ledger.pending(step="total")[0].id, "stop", by="lead")
    expect(card.get_by_text("Answered by lead")).to_be_in_viewport()
    expect(card.get_by_role("button", name="Skip")).to_be_disabled()
    card.get_by_role("button", name="Dismiss").click()
    expect(card).to_have_count(0)
    eventually(lambda: site.ledger.store.questions.latest("total-2").outcome == "stopped")


def failed_before(site, step, *minutes_ago):
    error = Failure(f"{step} is refused", category="permanent")
    for minutes in minutes_ago:
        clock = FakeClock(site.ledger.store.journal.now() - 60 * minutes)
        with Engine(site.url, clock=clock) as engine, suppress(Escalated):
            engine.step(Script(error), name=step)()


def test_last_nights_incident_is_found_by_the_times_that_the_page_shows(site, open_page):
    failed_before(site, "backup", 768, 720, 672)
    page = open_page(f"{site.link}incidents?step=backup")
    times = page.locator("tbody time").all_inner_texts()
    assert len(set(times)) == 3
    for name in ("Since", "Until"):
        page.get_by_label(name).fill(times[1])
    page.get_by_role("button", name="Filter").click()
    expect(page.locator("tbody time")).to_have_text([times[1]])
    page.go_back()
    expect(page.locator("tbody time")).to_have_text(times)
    expect(page.get_by_label("Since")).to_have_value("")


def test_the_overview_leads_to_the_incidents_behind_each_figure(site, open_page):
    failed_before(site, "export", 90, 30, 20, 10)
    page = open_page(f"{site.link}overview")
    for table in ("#by-step", "#by-fault"):
        row = page.locator(f"{table} tr", has_text="export")
        expect(row.locator("td")).to_have_text(["3", "1", "+2"])
        for figure in (3, 1):
            row.get_by_role("link", name=str(figure), exact=True).click()
            expect(page.locator(".incidents tbody tr")).to_have_count(figure)
            page.go_back()
            expect(row).to_be_visible()
