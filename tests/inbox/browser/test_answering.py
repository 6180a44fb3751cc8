"""An answer reaches the call that it was meant for, and can be read afterwards."""

import pytest
from playwright.sync_api import expect

from recovery_engine import Failure
from tests.inbox.scenes import failing, invoices, pause, payments, trip
from tests.kit import busy

pytestmark = pytest.mark.slow


def middle_of(element):
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


@pytest.mark.parametrize("scripts", [True, False])
def test_a_repeat_takes_a_second_step_that_a_double_click_cannot(engine, serve, open_page, scripts):
    graph, paid = payments(engine, "ORD-1", "ORD-2", "ORD-3")
    page = open_page(serve(), scripts=scripts)
    cards = page.locator(".question")
    for n in range(3):
        expect(cards.filter(has_text=f'"order": "ORD-{n + 1}", "amount": 4{n}')).to_have_count(1)
    posts = []
    page.on("request", lambda sent: sent.method == "POST" and posts.append(sent))
    cards.filter(has_text="ORD-2").get_by_role("button", name="It had no effect").click()
    expect(page.locator("#confirm .particulars")).to_contain_text('"ORD-2", "amount": 41')

    yes = page.get_by_role("button", name="Yes, run charge again for shop")
    # The page's clock is set to 600 ms after its load, however slow this machine is.
    page.locator(".settling").evaluate("""guard => {
        for (const name of ["none", ""]) (guard.style.animationName = name), guard.offsetTop;
        for (const each of guard.getAnimations()) each.pause(), (each.currentTime = 600);
    }""")
    page.mouse.click(*middle_of(yes))
    page.evaluate("document.getAnimations().forEach(each => each.finish())")
    assert len(engine.ledger.pending()) == 3
    yes.click()
    expect(page.locator("#given")).to_contain_text("ORD-2")
    expect(page.locator(".settling .question")).to_have_count(2)
    engine.resume(graph)
    assert (sorted(paid), len(posts)) == (["ORD-1", "ORD-2", "ORD-2", "ORD-3"], 2)


def test_a_button_that_a_refresh_has_moved_takes_no_click_at_first(engine, serve, open_page):
    graph = failing(engine)
    pause(engine, graph)
    page = open_page(serve())
    page.evaluate("""window.reached = new Promise(done => new MutationObserver(() => {
        const button = document.querySelector("[value=skip]"), box = button.getBoundingClientRect();
        done(button.contains(document.elementFromPoint(box.x + 9, box.y + 9)));
    }).observe(document.querySelector(".members ul"), {childList: true})); 0""")
    pause(engine, graph, "t2")
    assert page.evaluate("reached") is False
    page.get_by_role("button", name="Skip").click()
    expect(page.locator("#given")).to_contain_text("Answered work of t1")
    assert [(q.thread_id, q.held) for q in engine.ledger.pending()] == [("t2", False)]


def test_after_a_reload_only_the_threads_that_were_unticked_are_held(engine, serve, open_page):
    graph = failing(engine, busy())
    pause(engine, graph, "t0")
    page = open_page(serve())
    for n in range(1, 6):
        pause(engine, graph, f"t{n}")
    expect(page.get_by_text("New", exact=True).filter(visible=True)).to_have_count(5)
    expect(page.get_by_text("5 new, not ticked")).to_be_visible()
    page.get_by_label("t1").check()
    page.get_by_label("t1").uncheck()
    page.reload()
    page.get_by_label("t4").uncheck()
    page.get_by_role("button", name="Retry as it is 4 threads").click()
    expect(page.locator("#given")).to_contain_text("2 that you left out are held")
    assert [(q.thread_id, q.held) for q in engine.ledger.pending()] == [("t1", True), ("t4", True)]


def test_what_was_typed_for_one_thread_never_serves_another(engine, serve, open_page):
    graph = invoices(engine)
    first = pause(engine, graph, "first")
    page = open_page(serve())
    invoice, note = page.locator("[name='value.partial.invoice']"), page.get_by_label("Note")
    remember = page.get_by_role("combobox", name="Remember", include_hidden=True)
    page.get_by_text("Continue with a result").click()
    invoice.fill("1001")
    page.get_by_text("Add a note").click()
    note.fill("for the first")
    remember.select_option("1h")
    pause(engine, graph, "second")
    page.reload()
    expect(invoice).to_have_value("1001")
    expect(page.get_by_label("second")).not_to_be_checked()
    remember.select_option("1h")
    engine.answer(first.id, "stop")
    for field in (invoice, note, remember):
        expect(field).to_have_value("")


def test_an_undo_says_for_each_thread_what_it_took_back(engine, serve, open_page):
    graphs = [trip(engine, "car"), trip(engine, "flight", "hotel", stuck=["hotel"])]
    questions = [pause(engine, graph, name) for graph, name in zip(graphs, "ab", strict=True)]
    page = open_page(serve())
    lists = page.locator(".members dl div", has_text="Can be undone").locator("dd")
    expect(lists).to_have_text(["car", "hotel, flight"])
    page.get_by_role("button", name="Undo").click()
    given = page.locator("#given")
    expect(given).to_contain_text("2 waiting")
    for graph, thread in zip(graphs, "ab", strict=True):
        engine.resume(graph, thread_id=thread)
    page.reload()
    expect(given).to_contain_text("a: Undone: car.")
    expect(given).to_contain_text("b: Not undone: hotel, flight. 'undo hotel' failed:")
    engine.answer(engine.ledger.pending()[0].id, "skip")
    engine.resume(graphs[1])
    page.goto(f"{page.url.partition('/?')[0]}/incidents/{questions[1].incident_id}")
    ending = page.locator("#timeline li").last
    expect(ending).to_contain_text("Partly undone Undone: flight. Not undone: hotel.")
    expect(ending).to_contain_text("too late to cancel")
    expect(page.locator(".heading")).to_contain_text("Undo incomplete")


def test_a_node_with_nothing_to_return_is_confirmed_under_its_note(engine, serve, open_page):
    graph, paid = payments(engine, "ORD-1")
    page = open_page(serve())
    page.get_by_text("Add a note").click()
    page.get_by_label("Note").fill("the bank has it")
    page.get_by_text("It took effect").click()
    send = page.get_by_role("button", name="Continue with no result")
    assert page.get_by_label("Note").bounding_box()["y"] < send.bounding_box()["y"]
    expect(page.get_by_role("button", name="Skip")).to_contain_text("later steps see the old state")
    send.click()
    expect(page.locator("#given")).to_contain_text("the bank has it")
    assert ([each.outcome for each in engine.resume(graph)], paid) == (["finished"], ["ORD-1"])
    assert engine.ledger.incidents()[0].result == "recovered"


def test_an_arabic_error_with_a_latin_word_reads_from_the_right(engine, serve, open_page):
    words = ["فشل", "Stripe", "مجددا", "عند", "checkout"]
    question = pause(engine, failing(engine, RuntimeError(" ".join(words))))
    pause(engine, failing(engine, Failure("No customer أحمد in الرياض", category="permanent")), "b")
    page = open_page(serve())
    places = """(error, words) => words.map(word => {
        const texts = document.createTreeWalker(error, NodeFilter.SHOW_TEXT), range = new Range();
        while (!texts.nextNode().data.includes(word));
        const node = texts.currentNode, at = node.data.indexOf(word);
        range.setStart(node, at), range.setEnd(node, at + word.length);
        return range.getBoundingClientRect().x;
    })"""
    english = page.locator(".error").last.evaluate(places, ["No", "أحمد", " in ", "الرياض"])
    assert english == sorted(english)
    for path in ("/", f"/incidents/{question.incident_id}"):
        page.goto("/".join(page.url.split("/")[:3]) + path)
        arabic = page.locator(".error").first.evaluate(places, words)
        assert arabic == sorted(arabic, reverse=True)
