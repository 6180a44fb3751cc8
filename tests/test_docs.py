"""The manual's samples run, its links lead somewhere, and what it says of the code is true.

A recipe shows only its user's code. Its test supplies the provider and the services, on loopback.
"""

import json
import re
import sys
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path
from types import ModuleType
from unittest.mock import patch

import httpx
import pytest

from examples.mock_model import calls, chat_model, fails, says
from recovery_engine import Engine, Policy
from recovery_engine.core.options import Options
from recovery_engine.protocol.decision import Reason
from recovery_engine.testing import FaultyService, Reply
from tests.kit import eventually, on_thread, sqlite_saver

ROOT = Path(__file__).parent.parent
README, RECIPES = ROOT / "README.md", ROOT / "docs" / "recipes.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]
SAMPLE = re.compile(r"(?<!<!-- not run -->\n)^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
ORDER, GO = on_thread("order-1"), {"messages": ["Go."]}


def page(name):
    return (ROOT / "docs" / name).read_text()


def recipes():
    """The samples under each heading."""
    sections = (text.partition("\n") for text in RECIPES.read_text().split("\n## "))
    return {title: found for title, _, text in sections if (found := SAMPLE.findall(text))}


class Program(ModuleType):
    """The module that a reader pastes samples into."""

    def __init__(self, stack):
        super().__init__("program")
        self._stack = stack

    def run(self, *samples):
        for sample in samples:
            exec(compile(sample, "<sample>", "exec"), vars(self))

    def serve(self, name, *turns):
        """Give the program an HTTP client of that name, for a service that replies so."""
        service = self._stack.enter_context(FaultyService(*turns))
        setattr(self, name, self._stack.enter_context(httpx.Client(base_url=service.url)))
        return service

    def use_model(self, *turns):
        self.model = self._stack.enter_context(chat_model(*turns))

    def use_provider(self, *turns):
        """Point the ChatOpenAI that a sample makes at a mock."""
        self.use_model(*turns)
        settings = {"OPENAI_API_BASE": self.model.openai_api_base, "OPENAI_API_KEY": "unused"}
        self._stack.enter_context(patch.dict("os.environ", settings))

    def sell_tea(self, *faults):
        """Give the program a `search` tool, whose catalogue has these faults first."""

        def search(query: str) -> str:
            """Search the catalogue."""
            return self.catalogue.get("/", params={"q": query}).raise_for_status().text

        self.search = search
        self.serve("catalogue", *faults, Reply(body="Sencha"))


@pytest.fixture
def program(tmp_path, monkeypatch, clock):
    """In an empty folder, with engines on a fake clock that are closed afterwards."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("EXAMPLE_MODEL", raising=False)
    with ExitStack() as stack:
        make = Engine.__init__

        def make_and_close(engine, *ledger, **options):
            make(engine, *ledger, **{"clock": clock} | options)
            stack.callback(engine.close)

        monkeypatch.setattr(Engine, "__init__", make_and_close)
        monkeypatch.setitem(sys.modules, "program", Program(stack))
        yield sys.modules["program"]


@pytest.fixture
def shop(program):
    """The program after the agent's recipe, which has met a flawed reply and a busy catalogue."""
    program.sell_tea(Reply(503))
    program.use_provider(says(""), *using("search", query="green tea"))
    program.run(*recipes()["Add it to an agent"])
    return program


def using(tool, **args):
    """A model's turns: it calls the tool, and then repeats what the tool said."""
    return calls(tool, **args), lambda messages: says(messages[-1]["content"])


def last_words(agent, config=ORDER):
    return agent.get_state(config).values["messages"][-1].text


def methods(service):
    return [request.method for request in service.requests]


@pytest.mark.parametrize(
    "path",
    [path for path in PAGES if path not in (README, RECIPES) and SAMPLE.search(path.read_text())],
    ids=lambda path: path.name,
)
def test_the_samples_run(path, program):
    program.run(*SAMPLE.findall(path.read_text()))


def test_the_readme_retries_the_search_and_not_the_payment(program):
    def search(state):
        return {"messages": [program.store.get("/").raise_for_status().text]}

    def pay(state):
        return {"messages": [program.store.post("/").raise_for_status().text]}

    store = program.serve("store", Reply(503), Reply(), Reply(500), Reply())
    program.use_model(says(""), says("Sencha."))
    program.search, program.pay, program.saver = search, pay, sqlite_saver()
    program.chat = program.model
    program.run(*SAMPLE.findall(README.read_text()))
    [pause] = program.graph.invoke(GO, ORDER)["__interrupt__"]
    assert (pause.value["reason"], methods(store)) == ("outcome_unknown", ["GET", "GET", "POST"])
    assert last_words(program.graph) == "Sencha."


@pytest.mark.parametrize(
    ("found", "replies", "answer", "results"),
    [
        (Reply(503), [says(""), says("Sencha is.")], "Sencha is.", ["recovered"] * 2),
        (None, [fails(429, "insufficient_quota", "No quota.", 0.01)], '"Sencha"', ["handled"]),
        (Reply(403), [], None, ["escalated"]),
    ],
    ids=["recovered", "handled", "paused"],
)
def test_an_existing_graph_goes_on_or_pauses(program, found, replies, answer, results):
    program.sell_tea(*filter(None, [found]))
    program.use_provider(*replies)
    program.run(*recipes()["Add it to an existing graph"])
    assert (program.output.get("answer"), "__interrupt__" in program.output) == (answer, not answer)
    assert [incident.result for incident in program.engine.ledger.incidents()] == results


def test_every_recipe_has_a_test():
    tests = Path(__file__).read_text()
    assert [title for title in recipes() if f'recipes()["{title}"]' not in tests] == []


def test_the_first_agent_recovers_unseen(shop):
    assert shop.output["messages"][-1].text == '"Sencha"'
    assert [incident.result for incident in shop.engine.ledger.incidents()] == ["recovered"] * 2


def test_a_lost_payment_is_looked_up(shop):
    bank = shop.serve("bank", Reply(drop=True), Reply(body="charged"))
    shop.use_model(*using("pay", cents=500))
    shop.run(recipes()["Pay safely"][0])
    shop.agent.invoke(GO, ORDER)
    assert (last_words(shop.agent), methods(bank)) == ('"charged"', ["POST", "GET"])
    assert bank.requests[1].path.endswith(bank.requests[0].headers["idempotency-key"])


def test_a_person_settles_what_the_look_up_cannot(shop):
    bank = shop.serve("bank", Reply(drop=True), Reply(403))
    shop.use_model(*using("pay", cents=500))
    build, answer = recipes()["Pay safely"]
    shop.run(build)
    shop.agent.invoke(GO, ORDER)
    shop.run(answer)
    assert last_words(shop.agent).startswith("Paid") and methods(bank).count("POST") == 1


def test_an_outage_ends_in_a_late_answer(shop, clock):
    def handle_requests(agent):
        assert agent.invoke(GO, ORDER)["__interrupt__"][0].value["parked"]
        shop.serve("catalogue", Reply(body="Matcha"))
        eventually(lambda: clock.advance(10) or sent)

    sent = {}
    shop.handle_requests, shop.send_to_user = handle_requests, sent.__setitem__
    shop.serve("catalogue", Reply(503))
    shop.use_model(*using("search", query="tea"))
    shop.run(*recipes()["Ride out an outage"])
    assert sent == {"order-1": '"Matcha"'}


def test_a_sub_agents_question_pauses_the_thread(shop):
    bank = shop.serve("bank", Reply(drop=True), Reply(403))
    shop.use_model(calls("ask_cashier", task="Pay."), *using("pay", cents=500))
    build, answer = recipes()["Pay safely"]
    shop.run(build, *recipes()["Sub-agents"])
    assert shop.agent.invoke(GO, ORDER)["__interrupt__"][0].value["step"] == "pay"
    shop.run(answer)
    assert last_words(shop.agent).startswith("Paid") and methods(bank).count("POST") == 1


def test_the_room_is_cancelled(shop):
    def book_room(city: str) -> dict:
        """Book a room."""
        return shop.hotel.post("/bookings", json={"city": city}).raise_for_status().json()

    shop.book_room, hotel = book_room, shop.serve("hotel", Reply(body={"id": 12}))
    shop.serve("bank", Reply(403))
    shop.use_model(calls("book_room", city="Oslo"), calls("pay", cents=500))
    shop.run(recipes()["Pay safely"][0], *recipes()["Undo"])
    assert (methods(hotel), hotel.requests[1].path) == (["POST", "DELETE"], "/bookings/12")


def test_the_stream_takes_back_words_and_goes_on_after_an_answer(shop):
    from fastapi.testclient import TestClient

    def shown(response):
        lines = [json.loads(line) for line in response.raise_for_status().iter_lines()]
        gone = {line["remove"] for line in lines if "remove" in line}
        kept = (line for line in lines if line.get("id") not in gone)
        return "".join(line.get("text", "") for line in kept), len(gone)

    unfinished = says("Let me")
    unfinished.body["choices"][0]["finish_reason"] = None
    shop.serve("bank", Reply(403), Reply(body="charged"))
    shop.use_model(unfinished, *using("pay", cents=500))
    shop.run(recipes()["Pay safely"][0], *recipes()["Serve and stream"])
    with TestClient(shop.app) as client:
        first = shown(client.post("/threads/t7", params={"text": "Pay."}))
        [question] = shop.engine.ledger.pending()
        shop.engine.answer(question.id, "retry")
        assert first == (question.user_message, 1)
        assert shown(client.post("/threads/t7/resume")) == ('"charged"', 0)


def test_a_notice_links_to_the_inbox(shop, monkeypatch, clock):
    def handle_requests(agent):
        agent.invoke(GO, ORDER)
        eventually(lambda: clock.advance(1) or chat.requests)

    shop.handle_requests, chat = handle_requests, shop.serve("chat", Reply())
    monkeypatch.setenv("RECOVERY_NOTIFY", chat.url.replace("http", "json"))
    shop.serve("bank", Reply(403))
    shop.use_model(calls("pay", cents=500))
    shop.run(recipes()["Pay safely"][0], *recipes()["Get notified"])
    [notice] = chat.requests
    assert b"403" in notice.body and b"https://ops.example.org/inbox" in notice.body


@pytest.mark.slow
def test_the_pool_outlives_a_restart(shop, monkeypatch, postgres, postgres_url):
    monkeypatch.setenv("DATABASE_URL", postgres_url)
    shop.serve("bank", Reply(drop=True), Reply(403))
    shop.use_model(*using("pay", cents=500))
    build, answer = recipes()["Pay safely"]
    shop.run("import os", *recipes()["Outlive a restart of PostgreSQL"], build)
    with shop.pool:
        shop.agent.invoke(GO, ORDER)
        postgres.crash()
        postgres.start()
        shop.run(answer)
        assert last_words(shop.agent).startswith("Paid")


def test_retries_do_not_count_toward_the_recursion_limit(shop):
    shop.serve("catalogue", Reply(503), Reply(503), Reply(503), Reply(body="Matcha"))
    shop.use_model(says(""), *using("search", query="tea"))
    agent = shop.create_agent(shop.model, [shop.search], middleware=[shop.engine.middleware()])
    # The least that a healthy run of one tool call needs.
    assert agent.invoke(GO, {"recursion_limit": 4})["messages"][-1].text == '"Matcha"'


def anchors(path):
    headings = re.findall(r"^#+ (.+)", path.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_the_links_lead_somewhere(path):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", path.read_text()):
        name, _, anchor = link.partition("#")
        target = path.parent / name if name else path
        assert target.exists() and (not anchor or anchor in anchors(target)), link


def test_the_readme_lists_every_page():
    readme = README.read_text()
    assert [path.name for path in PAGES[1:] if f"(docs/{path.name})" not in readme] == []


def test_every_policy_field_option_and_reason_is_described():
    for field in fields(Policy):
        assert f"| `{field.name}` | `{field.default}` |" in page("protocol.md")
    for option in Options.__annotations__:
        assert f"| `{option}` |" in page("graphs.md")
    for reason in Reason:
        assert f"`{reason}`" in page("answering.md")


def test_private_api_is_used_only_where_the_manual_says():
    private = re.compile(r"(langgraph|langchain\w*)(\.\w+)*\._\w|__pregel|var_child_runnable")
    package = ROOT / "recovery_engine"
    users = [p for p in package.rglob("*.py") if private.search(p.read_text())]
    paths = (path.relative_to(package).as_posix() for path in users)
    names = sorted({re.sub(r"(?<=internals/).*", "", path) for path in paths})
    assert names == ["agents/internals.py", "graph/internals/"]
    assert all(f"`{name}`" in page("architecture.md") for name in names)
