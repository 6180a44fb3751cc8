import os
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from recovery_engine import Failure
from recovery_engine.inbox import serving
from tests.inbox.scenes import failing, pause, trail
from tests.kit import busy

MARKUP = "<img src=x onerror=\"document.title='ran'\"></textarea><b>bold</b> {{ 7*7 }}"

pytestmark = pytest.mark.slow


def test_a_question_appears_live_and_is_answered_by_keyboard(engine, serve, open_page):
    graph = failing(engine)
    page = open_page(serve(graph))
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    assert "token" not in page.url
    question = pause(engine, graph)
    expect(page).to_have_title("(1) Questions · Recovery inbox")

    def go_to(text, key="Tab"):
        for _ in range(20):
            page.keyboard.press(key)
            if page.evaluate("document.activeElement.textContent").startswith(text):
                return page.keyboard.press("Enter")

    go_to("Continue with a result")
    page.keyboard.press("Tab")
    page.keyboard.type('["typed"]')
    go_to("Add a note")
    page.keyboard.press("Tab")
    page.keyboard.type("from the keyboard\n")  # Enter in a field must not choose an option.
    go_to("Continue with this", "Shift+Tab")
    expect(page.locator("#given")).to_contain_text("The graph finished.")
    assert trail(graph) == ["typed", "after"]
    assert engine.ledger.question(question.id).answer.note == "from the keyboard"


def test_updates_keep_typing_and_ticks_and_a_double_click_sends_once(engine, serve, open_page):
    graph = failing(engine)
    pause(engine, graph, "seen")
    page = open_page(serve())
    card = page.locator(".question").first
    card.get_by_text("Add a note").click()
    note = card.get_by_label("Note")
    note.press_sequentially("half a")
    note.press("ArrowLeft")
    unseen = pause(engine, graph, "unseen")
    other = pause(engine, failing(engine, KeyError("total")), "other")
    expect(page.locator(".question")).to_have_count(2)
    expect(page.get_by_label("unseen")).not_to_be_checked()
    expect(page.get_by_label("seen", exact=True)).to_be_checked()
    page.keyboard.type("ide")
    expect(note).to_have_value("half idea")
    page.get_by_role("button", name="Tick all").click()
    expect(page.get_by_label("unseen")).to_be_checked()
    page.get_by_label("unseen").uncheck()
    posts = []
    page.on("request", lambda sent: sent.method == "POST" and posts.append(sent))
    card.get_by_role("button", name="Skip").dblclick()
    expect(page.locator("#given")).to_be_visible()
    assert ([q.id for q in engine.ledger.pending()], len(posts)) == ([unseen.id, other.id], 1)


def test_an_old_tab_asks_for_the_new_link_and_keeps_the_note(engine, open_page):
    question = pause(engine, failing(engine))
    with serving(engine.ledger) as link:
        page = open_page(link)
        page.get_by_text("Add a note").click()
        page.get_by_label("Note").fill("my thought")
    skip, trouble = page.get_by_role("button", name="Skip"), page.locator("#offline")
    skip.click()
    expect(trouble).to_contain_text("not sent. The inbox has stopped")
    expect(trouble).to_contain_text("If it was restarted, open its new link")
    with serving(engine.ledger, port=urlsplit(link).port) as new_link:
        skip.click()
        expect(page.locator("body[aria-busy]")).to_have_count(0)
        expect(trouble).to_contain_text("Open the new link")
        assert engine.ledger.pending() == [question]
        page.request.get(new_link)  # As in another tab.
        expect(trouble).to_have_text("Your answer was not sent. You can send it now.")
        page.goto(new_link)
        expect(page.get_by_label("Note")).to_have_value("my thought")
        skip.click()
        expect(page.locator("#given")).to_be_visible()
    assert engine.ledger.question(question.id).answer.note == "my thought"


def test_one_that_is_unticked_is_held_though_a_worker_is_probing_with_it(
    engine, serve, open_page, clock
):
    graph = failing(engine, busy())
    probe, *_ = [pause(engine, graph, thread) for thread in ("t1", "t2", "t3")]
    page = open_page(serve())
    page.get_by_label("t1").uncheck()
    clock.advance(120)
    assert engine.ledger.store.parking.wake(probe.dependency, "t1")
    expect(page.locator("li[data-gone]")).to_have_count(1)
    page.get_by_role("button", name="Skip this step, continue 2 threads").click()
    expect(page.locator("#given")).to_contain_text("1 that you left out is held")
    engine.resume(graph)
    assert [(q.id, q.held) for q in engine.ledger.pending()] == [(probe.id, True)]


def test_a_group_is_refused_then_answered_with_javascript_off(engine, serve, open_page):
    graph = failing(engine)
    *_, left = [pause(engine, graph, thread) for thread in ("t1", "t2", "t3")]
    page = open_page(serve(), scripts=False)
    page.get_by_label("t3").uncheck()
    page.get_by_text("Continue with a result").click()
    value = page.locator("[name='value.partial.trail']")
    value.fill(MARKUP)
    page.get_by_text("Add a note").click()
    page.get_by_role("combobox", name="Remember").select_option("1h")
    page.get_by_role("button", name="Continue with this").click()
    expect(page.get_by_role("alert")).to_contain_text("not JSON")
    expect(value).to_have_value(MARKUP)
    page.get_by_role("button", name="Skip this step").click()
    expect(page.locator("#given")).to_contain_text("Answered 2 questions")
    assert [(q.id, q.held) for q in engine.ledger.pending()] == [(left.id, True)]
    expect(page.get_by_label("t3")).not_to_be_checked()
    page.get_by_role("button", name="Revoke").click()
    expect(page.locator("#remembered")).to_contain_text("None.")
    assert engine.ledger.remembered() == []


def test_markup_stays_text_and_every_page_fits_a_phone(engine, serve, open_page, request):
    error = Failure(f"{MARKUP} {'long' * 30}", category="permanent")
    graph = failing(engine, error, name=f"<b>{'step' * 20}</b>")
    question, _ = pause(engine, graph, f"<b>{'thread' * 20}</b>"), pause(engine, graph)
    link = serve()
    page = open_page(link)
    wide = page.viewport_size
    request.addfinalizer(lambda: page.set_viewport_size(wide))
    page.set_viewport_size({"width": 320, "height": 640})
    about_it = f"/incidents/{question.incident_id}", f"/thread?id={question.thread_id}"
    for path in ("/", "/incidents", *about_it, "/overview"):
        if path != "/":
            page.goto(link.partition("/?")[0] + path)
        assert MARKUP in page.inner_text("main")
        assert page.locator("main :is(b, img)").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 320, path


def test_a_newcomer_answers_the_demo_and_sees_the_graph_finish(open_page, tmp_path):
    keyboard, terminal = os.openpty()
    with subprocess.Popen(
        [sys.executable, "-m", "recovery_engine", "demo", "--inbox"],
        cwd=tmp_path,
        stdin=terminal,
        stdout=subprocess.PIPE,
        text=True,
    ) as demo:
        try:
            page = open_page(next(line for line in demo.stdout if "?token=" in line).strip())
            expect(page.locator(".error")).to_contain_text("504 Gateway Timeout")
            page.get_by_role("button", name="Skip this step").click()
            expect(page.locator("#given")).to_contain_text("The graph finished.")
            os.write(keyboard, b"\n")
            assert "The graph finished" in demo.stdout.read()
            assert demo.wait(60) == 0
        finally:
            demo.kill()
            os.close(keyboard)
            os.close(terminal)
