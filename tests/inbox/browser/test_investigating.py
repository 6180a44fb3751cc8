"""An operator looks for what went wrong."""

from contextlib import suppress
from datetime import UTC, datetime
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from recovery_engine import Escalated, Failure
from tests.inbox.scenes import failing, pause
from tests.kit import Script, busy, denied

pytestmark = pytest.mark.slow


def fail(engine, name, *turns, argument=None):
    with suppress(Escalated):
        engine.step(Script(*turns), name=name)(argument)


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def test_a_search_finds_an_argument_with_javascript_off(engine, serve, open_page):
    for order in ("ORD-55012", "ORD-55013", "ORD-7"):
        fail(engine, "ship", denied(), argument=order)
    page = open_page(serve(), scripts=False)
    follow(page, "Incidents")
    page.get_by_role("searchbox").fill("DENIED ord-5501")
    page.keyboard.press("Enter")
    expect(page.get_by_text("2 incidents match")).to_be_visible()
    expect(page.get_by_role("row").last).to_contain_text("ORD-55012")
    expect(page.get_by_role("row").last).to_contain_text("UTC")


def test_a_steps_name_opens_the_errors_that_the_overview_counts(engine, serve, open_page, clock):
    fail(engine, "ship", denied())
    clock.advance(7300)
    for _ in range(2):
        fail(engine, "ship", denied())
    with suppress(KeyError):
        engine.step(Script(KeyError()), name="ship", expected=KeyError)()
    page = open_page(serve())
    follow(page, "Overview")
    follow(page, "ship")
    expect(page.get_by_text("2 incidents match")).to_be_visible()
    with page.expect_navigation():
        page.get_by_role("button", name="Filter").click()
    expect(page.get_by_text("2 incidents match")).to_be_visible()


@pytest.mark.thorough
def test_times_are_shown_and_typed_in_the_browsers_zone(engine, serve, open_page, browser, clock):
    evening = datetime(datetime.fromtimestamp(clock.now(), UTC).year + 1, 7, 1, 14, 30, tzinfo=UTC)
    clock.advance(evening.timestamp() - clock.now())
    pause(engine, failing(engine))
    clock.advance(9 * 3600)
    fail(engine, "morning", denied())
    with browser.new_page(timezone_id="Asia/Tokyo") as page:
        page.goto(link := serve())
        expect(page.locator(".question")).to_contain_text("23:30 JST (9 h ago)")
        follow(page, "Incidents")
        page.get_by_label("Since").fill("22:00")
        page.get_by_label("Until").fill("06:00")
        page.keyboard.press("Enter")
        expect(page.get_by_text("1 incident matches")).to_be_visible()
        expect(page.get_by_role("row").last).to_contain_text("07-01 23:30:00 JST (9 h ago)")
        shared = urlsplit(page.url).query
        follow(page, "work")
        expect(page.locator("#about")).to_contain_text("23:30 JST")
    colleague = open_page(link)
    colleague.goto(f"{link.partition('/?')[0]}/incidents?{shared}")
    expect(colleague.get_by_text("1 incident matches")).to_be_visible()
    expect(colleague.get_by_label("Since")).not_to_have_value("22:00")


def test_a_threads_page_tells_its_runs_and_incidents_in_order(engine, serve, open_page, clock):
    graph = failing(engine, busy(), busy(), denied(), busy())
    question = pause(engine, graph, "orders/7?a=b")
    engine.answer(question.id, "skip", by="lead")
    engine.resume(graph)
    clock.advance(60)
    pause(engine, graph, "orders/7?a=b")
    page = open_page(serve())
    follow(page, "Overview")
    expect(page.locator("#by-fault")).to_contain_text("access denied")
    page.locator(".card", has_text="Degraded runs").get_by_role("link", name="1").click()
    follow(page, "orders/7?a=b")
    first, second = page.locator(".chapter").nth(0), page.locator(".chapter").nth(1)
    for told in ("Degraded", "Lost 0 tokens and 2 s", "Then access denied", "by lead"):
        expect(first).to_contain_text(told)
    expect(second).to_contain_text("Paused")
    second.get_by_role("link", name="work").click()
    expect(page.get_by_text("This retries by itself.")).to_be_visible()


def test_an_arabic_error_with_a_latin_word_reads_from_the_right(engine, serve, open_page):
    first, last = "رفضت", "الدفع"
    fail(engine, "pay", Failure(f"CardError: {first} Stripe {last}", category="permanent"))
    left_of = """(element, word) => {
        const text = element.lastChild, at = text.data.indexOf(word), range = new Range();
        range.setStart(text, at);
        range.setEnd(text, at + word.length);
        return range.getBoundingClientRect().left;
    }"""
    page = open_page(serve())
    for name in ("Incidents", "Overview"):
        follow(page, name)
        expect(page.get_by_role("heading", name=name, exact=True)).to_be_visible()
        places = [page.get_by_text(first).evaluate(left_of, w) for w in (first, "Stripe", last)]
        assert places == sorted(places, reverse=True)
