"""The manual's samples run, its links lead somewhere, and what it says of the code is true.

Some samples show only their user's code. Their tests supply the model and services, on loopback.
"""

import json
import re
import runpy
import shlex
import sys
from contextlib import ExitStack, suppress
from dataclasses import fields
from pathlib import Path
from types import ModuleType
from typing import TypedDict

import httpx
import pytest
from langchain.agents import create_agent
from langgraph.graph import START, MessagesState, StateGraph

from examples.mock_model import calls, chat_model, fails, says
from recovery_engine import Engine, Policy
from recovery_engine.cli import main
from recovery_engine.core.options import Options
from recovery_engine.protocol.decision import Reason
from recovery_engine.testing import FaultyService, Reply
from tests.kit import eventually, on_thread, sqlite_saver

ROOT = Path(__file__).parent.parent
README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]
SAMPLE = re.compile(r"(?<!<!-- not run -->\n)^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
ID = r"\b[a-z2-7]{12}\b"
# What differs from one run of the guide to the next: ids, keys, times lost, ports and dates.
VARYING = re.compile(rf"{ID}|[\da-f-]{{36}}|[\d.]+ m?s\b| - |:\d+/|[\d-]+ \d\d:[\d:]+")
ORDER, GO = on_thread("order-1"), {"messages": ["Go."]}


def page(name):
    return (ROOT / "docs" / name).read_text()


def samples(path):
    """The page's samples, by the heading that they stand under."""
    sections = (text.partition("\n") for text in re.split(r"(?m)^#+ ", path.read_text()))
    return {title: found for title, _, text in sections if (found := SAMPLE.findall(text))}


def sample(name, heading):
    [code] = samples(ROOT / "docs" / name)[heading]
    return code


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

    def make_agent(self, tool):
        recovery = [self.engine.middleware()]
        self.agent = create_agent(self.model, [tool], middleware=recovery, checkpointer=self.saver)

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
    """The program with what later pages take as given: an engine, a checkpointer and an agent."""
    program.sell_tea()
    program.use_model(*using("search", query="tea"))
    program.run(sample("effects.md", "Idempotency keys"))
    program.engine, program.saver, program.config = Engine(), sqlite_saver(), ORDER
    program.create_agent = create_agent
    return program


def using(tool, **args):
    """A model's turns: it calls the tool, and then repeats what the tool said."""
    return calls(tool, **args), lambda messages: says(messages[-1]["content"])


def last_words(agent, config=ORDER):
    return agent.get_state(config).values["messages"][-1].text


def methods(service):
    return [request.method for request in service.requests]


def results(program):
    return [incident.result for incident in program.engine.ledger.incidents()]


def without_own_test(path):
    """The page's samples that no test names, which must run as they are."""
    tests = Path(__file__).read_text()
    named = (pair for pair in samples(path).items() if f'("{path.name}", "{pair[0]}")' not in tests)
    return [code for _, found in named for code in found]


@pytest.mark.parametrize("path", [*filter(without_own_test, PAGES[1:])], ids=lambda path: path.name)
def test_the_samples_run(path, program):
    program.run(*without_own_test(path))


def test_the_two_calls_retry_the_search_and_not_the_payment(program):
    def search(state):
        return {"messages": [program.store.get("/").raise_for_status().text]}

    def write(state):
        return {"messages": [program.model.invoke(state["messages"])]}

    def pay(state):
        return {"messages": [program.store.post("/").raise_for_status().text]}

    store = program.serve("store", Reply(503), Reply(), Reply(500), Reply())
    program.use_model(says(""), says("Sencha."))
    program.builder = StateGraph(MessagesState).add_sequence([search, write, pay])
    program.builder.add_edge(START, "search")
    program.chat, program.saver = program.model, sqlite_saver()
    code = sample("getting-started.md", "A hand-written `StateGraph`")
    program.run(code)
    [pause] = program.graph.invoke(GO, ORDER)["__interrupt__"]
    assert (pause.value["reason"], methods(store)) == ("outcome_unknown", ["GET", "GET", "POST"])
    assert last_words(program.graph) == "Sencha."
    assert SAMPLE.findall(README.read_text()) == [code]


def test_the_first_agent_recovers_unseen(program):
    program.sell_tea(Reply(503))
    program.use_model(says(""), *using("search", query="green tea"))
    program.chat, program.tools, program.saver = program.model, [program.search], sqlite_saver()
    program.run(sample("getting-started.md", "`create_agent`"))
    program.agent.invoke(GO, ORDER)
    assert (last_words(program.agent), results(program)) == ('"Sencha"', ["recovered"] * 2)


def test_the_guide_prints_what_it_shows(program, tmp_path, monkeypatch, capsys):
    monkeypatch.delenv("RECOVERY_LEDGER", raising=False)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "shop.py").write_text(sample("getting-started.md", "3. See what it does"))
    sessions = "".join(re.findall(r"```console\n(.*?)```", page("getting-started.md"), re.DOTALL))
    steps = [step.split("\n", 1) for step in re.split(r"(?m)^\$ ", sessions)[1:]]
    assert len(steps) == 4
    printed = ""
    for command, shown in steps:
        # `recovery pending` ends with the id that the next command takes.
        words = [printed.split()[-1] if re.fullmatch(ID, w) else w for w in shlex.split(command)]
        monkeypatch.setattr(sys, "argv", words)
        if words[0] == "python":
            runpy.run_path(words[1], run_name="__main__")
        else:
            with suppress(SystemExit):
                main()
        printed = capsys.readouterr().out
        assert VARYING.sub("#", printed).split() == VARYING.sub("#", shown).split()
    del sys.modules["shop"]


def test_an_except_gets_what_no_retry_mends(shop):
    limited = fails(429, "rate_limit_exceeded", "Slow down.", 0.01)
    shop.use_model(limited, says("Sencha."), fails(429, "insufficient_quota", "No quota."))
    shop.chat = shop.model
    shop.run(sample("handlers.md", "`try` and `except Exception`"))
    builder = StateGraph(dict).add_sequence([shop.write]).add_edge(START, "write")
    graph = shop.engine.protect(builder).compile(checkpointer=shop.saver)
    answers = [graph.invoke({"question": "Tea?"}, ORDER)["answer"] for _ in range(2)]
    assert answers == ["Sencha.", "Please try again later."]
    assert sorted(results(shop)) == ["handled", "recovered"]


def test_invalid_structured_output_is_asked_for_again(shop):
    shop.use_model(says('{"item": "tea"}'), says('{"item": "tea", "count": 2}'))
    shop.chat = shop.model
    shop.run(sample("models.md", "`with_structured_output` and `bind_tools`"))
    assert (shop.order.count, results(shop)) == (2, ["recovered"])


@pytest.fixture
def pricing(shop):
    """The program with a graph whose one node is forbidden."""

    class State(TypedDict):
        item: str
        price: int

    def look_up(state):
        return {"price": shop.prices.get("/").raise_for_status().json()}

    shop.serve("prices", Reply(403))
    builder = StateGraph(State).add_sequence([look_up]).add_edge(START, "look_up")
    shop.graph = shop.engine.protect(builder).compile(checkpointer=shop.saver)
    return shop


def test_an_answer_in_a_command_supplies_the_result(pricing):
    pricing.run(sample("answering.md", "Answer with `Command(resume=)`"))
    assert pricing.output == {"item": "tea", "price": 40}


def test_an_answer_in_the_ledger_supplies_the_result(pricing):
    pricing.graph.invoke({"item": "tea"}, ORDER)
    pricing.run(sample("answering.md", "Answer from another process"))
    assert pricing.resumed.output == {"item": "tea", "price": 40}


def test_a_payment_with_the_attempts_key_is_retried(shop):
    bank = shop.serve("bank", Reply(drop=True), Reply(body="charged"))
    assert shop.engine.step(shop.pay)(500) == '"charged"'
    first, second = (request.headers["idempotency-key"] for request in bank.requests)
    assert first == second


def test_a_lost_payment_is_looked_up(shop):
    bank = shop.serve("bank", Reply(drop=True), Reply(body="charged"))
    shop.use_model(*using("pay", cents=500))
    shop.run(sample("effects.md", "Look up a lost payment with `reconcile`"))
    shop.agent.invoke(GO, ORDER)
    assert (last_words(shop.agent), methods(bank)) == ('"charged"', ["POST", "GET"])
    assert bank.requests[1].path.endswith(bank.requests[0].headers["idempotency-key"])


def test_an_outage_ends_in_a_late_answer(shop, clock):
    def handle_requests(agent):
        assert agent.invoke(GO, ORDER)["__interrupt__"][0].value["parked"]
        shop.serve("catalogue", Reply(body="Matcha"))
        eventually(lambda: clock.advance(10) or sent)

    sent = {}
    shop.handle_requests, shop.send_to_user = handle_requests, sent.__setitem__
    shop.serve("catalogue", Reply(503))
    shop.make_agent(shop.search)
    shop.run(sample("workers.md", "Workers and outages"))
    assert sent == {"order-1": '"Matcha"'}


def test_a_sub_agents_question_pauses_the_thread(shop):
    bank = shop.serve("bank", Reply(403))
    shop.use_model(calls("ask_cashier", task="Pay."), *using("pay", cents=500))
    shop.run(sample("agents.md", "Sub-agents"))
    [pause] = shop.agent.invoke(GO, ORDER)["__interrupt__"]
    shop.engine.answer(pause.value["id"], "partial", value="Paid.")
    shop.engine.resume(shop.agent)
    assert (pause.value["step"], last_words(shop.agent)) == ("pay", "Paid.")
    assert methods(bank) == ["POST"]


def test_the_room_is_cancelled(shop):
    def book_room(city: str) -> dict:
        """Book a room."""
        return shop.hotel.post("/bookings", json={"city": city}).raise_for_status().json()

    shop.book_room, hotel = book_room, shop.serve("hotel", Reply(body={"id": 12}))
    shop.serve("bank", Reply(403))
    shop.use_model(calls("book_room", city="Oslo"), calls("pay", cents=500))
    shop.run(sample("undo.md", "Undo"))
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
    shop.make_agent(shop.pay)
    shop.run(sample("streaming.md", "A server that reads interrupts"))
    with TestClient(shop.app) as client:
        first = shown(client.post("/threads/t7", params={"text": "Pay."}))
        [question] = shop.engine.ledger.pending()
        shop.engine.answer(question.id, "retry")
        assert first == (question.user_message, 1)
        assert shown(client.post("/threads/t7/resume")) == ('"charged"', 0)


def test_a_server_that_never_pauses_apologises(shop):
    shop.engine = Engine(policy=Policy(pause="never"))
    shop.serve("catalogue", Reply(403))
    shop.make_agent(shop.search)
    shop.run(sample("streaming.md", "A server that reads interrupts"))
    shop.run(sample("streaming.md", "A server that does not read interrupts"))
    *_, last = shop.reply(shop.agent, ORDER, "Tea?")
    assert (json.loads(last), shop.engine.ledger.pending()) == ({"text": "Please try again."}, [])


def test_a_notice_links_to_the_inbox(shop, monkeypatch, clock):
    def handle_requests(agent):
        agent.invoke(GO, ORDER)
        eventually(lambda: clock.advance(1) or chat.requests)

    shop.handle_requests, chat = handle_requests, shop.serve("chat", Reply())
    monkeypatch.setenv("RECOVERY_NOTIFY", chat.url.replace("http", "json"))
    shop.serve("catalogue", Reply(403))
    shop.make_agent(shop.search)
    shop.run(sample("notices.md", "Notices: Slack, email and pagers"))
    [notice] = chat.requests
    assert b"403" in notice.body and b"https://ops.example.org/inbox" in notice.body


@pytest.mark.slow
def test_the_pool_outlives_a_restart(shop, monkeypatch, postgres, postgres_url):
    monkeypatch.setenv("DATABASE_URL", postgres_url)
    shop.serve("catalogue", Reply(403))
    shop.Engine = Engine
    shop.run(sample("deploying.md", "PostgreSQL"))
    with shop.pool:
        shop.make_agent(shop.search)
        [pause] = shop.agent.invoke(GO, ORDER)["__interrupt__"]
        postgres.crash()
        postgres.start()
        shop.engine.answer(pause.value["id"], "partial", value="Sencha.")
        shop.engine.resume(shop.agent)
        assert last_words(shop.agent) == "Sencha."


def test_retries_do_not_count_toward_the_recursion_limit(shop):
    shop.serve("catalogue", Reply(503), Reply(503), Reply(503), Reply(body="Matcha"))
    shop.use_model(says(""), *using("search", query="tea"))
    agent = create_agent(shop.model, [shop.search], middleware=[shop.engine.middleware()])
    # The least that a healthy run of one tool call needs.
    assert agent.invoke(GO, {"recursion_limit": 4})["messages"][-1].text == '"Matcha"'


def anchors(path):
    headings = re.findall(r"^#+ (.+)", path.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("path", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda path: path.name)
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
        assert f"| `{field.name}` | `{field.default}` |" in page("reference.md")
    for option in Options.__annotations__:
        assert f"| `{option}` |" in page("reference.md")
    for reason in Reason:
        assert f"`{reason}`" in page("reference.md")


def test_private_api_is_used_only_where_the_manual_says():
    private = re.compile(r"(langgraph|langchain\w*)(\.\w+)*\._\w|__pregel|var_child_runnable")
    package = ROOT / "recovery_engine"
    users = [p for p in package.rglob("*.py") if private.search(p.read_text())]
    paths = (path.relative_to(package).as_posix() for path in users)
    names = sorted({re.sub(r"(?<=internals/).*", "", path) for path in paths})
    assert names == ["agents/internals.py", "graph/internals/"]
    assert all(f"`{name}`" in page("architecture.md") for name in names)
