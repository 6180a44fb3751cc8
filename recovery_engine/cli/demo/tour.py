"""Run the demo's agent, tell what happens as it happens, and get its question answered."""

import logging
import os
import shlex
import shutil
import sys
import textwrap
import time
import uuid
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

import httpx

from recovery_engine.cli.demo import agent
from recovery_engine.cli.demo.faults import Shop, faulty_model
from recovery_engine.cli.forms import say_incidents, say_report
from recovery_engine.cli.prompt import NoAnswer, ask
from recovery_engine.cli.terminal import BadInput, ledger_flag, say
from recovery_engine.core.services import Event, log
from recovery_engine.engine import Engine
from recovery_engine.insight.wording import counted
from recovery_engine.machine import login_name
from recovery_engine.protocol.errors import AlreadyAnswered
from recovery_engine.protocol.questions import UNSETTLED, Answer, Escalation, Status
from recovery_engine.testing.model import FaultyModel

LEDGER = ".recovery/demo.db"
LINGER = 3
"""Seconds that the inbox stays up with no terminal, so that an open page can show the ending."""

_OPENING = """\
A hand-written LangGraph graph buys tea in three nodes: search, choose, pay.
They have no error handling, and nothing marks the payment. The shop is a real
HTTP service on this machine. The model is a script, so no key is needed."""
_SCENES = {
    "search": "1. search: the shop is having a bad minute",
    "model": "2. choose: the model's reply cannot be used",
    "pay": "3. pay: the shop takes the money, but answers with an error",
}
_ADVICE = """\
The payment went through, so the right answer is B (partial), with no value.
A or R would pay again. You can try any option: the money is not real."""
_NEXT = """\
Next, add the same two calls to your own graph:

  from recovery_engine import Engine

  engine = Engine()
  model = engine.model(chat)  # Use it wherever you used `chat`.
  graph = engine.protect(builder).compile(checkpointer=saver)
"""


def tour(location: str | None, *, inbox: bool) -> None:
    """Run the demo, with its records in the ledger at `location` or in a fresh one."""
    ledger = location or _fresh_ledger()
    # The demo uses no network. Of the variables that turn tracing on, this one is read first.
    os.environ["LANGSMITH_TRACING_V2"] = "false"
    with ExitStack() as stack:
        # The tour tells every event itself; the log would print the warnings a second time.
        log.addHandler(quiet := logging.NullHandler())
        stack.callback(log.removeHandler, quiet)
        chat = faulty_model()
        engine = stack.enter_context(Engine(ledger, on_event=partial(_tell, chat)))
        with engine.ledger.store.journal.transaction():
            pass  # An agent carries on without its ledger, but the demo has to fail up front.
        shop = stack.enter_context(Shop())
        # The shop is on loopback, which a proxy from the environment could not reach.
        client = stack.enter_context(httpx.Client(base_url=shop.url, trust_env=False))
        graph, thread_id = agent.build_graph(engine, chat, client), f"demo-{uuid.uuid4().hex[:6]}"
        config = {"configurable": {"thread_id": thread_id}}
        stack.callback(_stop_if_paused, engine, graph, thread_id)

        say("recovery-engine demo\n", "bold")
        say(_OPENING)
        graph.invoke({}, config)
        if inbox:
            _answer_in_inbox(engine, graph, thread_id, shop, stack)
        else:
            _answer_here(engine, graph, thread_id, shop)
        say(f"\nThe graph {'stopped' if graph.get_state(config).next else 'finished'}.", "bold")
        _say_books(shop)
        _say_ledger(engine, thread_id, ledger)
        say(f"\n{_NEXT}")
        say(f"The demo's graph is in {_near(Path(agent.__file__))}")
        if inbox:
            _keep_inbox_up()


def _fresh_ledger() -> str:
    """Replace the last demo's ledger, whose question can no longer be answered."""
    try:
        for suffix in ("", "-wal", "-shm"):
            Path(LEDGER + suffix).unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(
            f"Cannot make a fresh {LEDGER}: {error.strerror}. Name another file with --ledger."
        ) from None
    return LEDGER


def _tell(chat: FaultyModel, event: Event) -> None:
    if event["step"] == "model" and len(chat.requests) > 1:
        _say_detail(f"the model was told: {chat.requests[-1][-1].text}", "dim")
    match event["event"]:
        case "failed":
            _breathe()
            say(f"\n{_SCENES[event['step']]}", "bold")
            _say_detail(f"failed: {event['error']}", "red")
        case "retry" if event.get("retry", 0) > 1:
            _say_detail(f"failed again: {event['error']}", "red")
            _say_detail(event["message"])
        case "escalate":
            _say_detail("not retried: the graph pauses and asks a person", "yellow")
        case "ended":
            _say_detail(event["result"], "green" if event["result"] == "recovered" else "yellow")
        case _:
            _say_detail(event["message"])


def _say_detail(text: str, style: str | None = None) -> None:
    say(textwrap.fill(text, 79, initial_indent=" " * 3, subsequent_indent=" " * 5), style)


def _say_books(shop: Shop) -> None:
    payments = f"{counted(len(shop.books), 'payment')}: {', '.join(shop.books)}"
    say(f"The shop's own books show {payments}.", "green" if len(shop.books) == 1 else "yellow")


def _breathe() -> None:
    """Give a person who is watching time to read."""
    if sys.stdout.isatty():
        time.sleep(0.8)


def _has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def _questions(engine: Engine, thread_id: str, *statuses: Status) -> list[Escalation]:
    found = engine.ledger.store.questions.find(*statuses, thread_id=thread_id)
    return [paused.question for paused in found]


def _answer_here(engine: Engine, graph: Any, thread_id: str, shop: Shop) -> None:
    while asked := _questions(engine, thread_id, Status.OPEN):
        _breathe()
        say()
        say_report(asked[0])
        _advise(shop)
        answer = _get_answer(asked[0])
        try:
            engine.answer(asked[0].id, answer.choice, answer.value, by=login_name())
        except AlreadyAnswered as first:
            say(str(first))
        engine.resume(graph)


def _advise(shop: Shop) -> None:
    say("\nOnly the shop knows what happened, so a person would now look there.")
    _say_books(shop)
    say(_ADVICE)


def _get_answer(question: Escalation) -> Answer:
    if _has_terminal():
        with suppress(NoAnswer):
            return ask(question, default="B")
    say("There is no input to read, so the demo answers B.")
    return Answer("partial", {})


def _stop_if_paused(engine: Engine, graph: Any, thread_id: str) -> None:
    """Close a question that Ctrl-C has left open. Its thread is in memory, and ends with us."""
    for question in _questions(engine, thread_id, Status.OPEN):
        say("The demo stops its task, so that no question is left open.")
        engine.answer(question.id, "stop", by=login_name())
        engine.resume(graph)


def _answer_in_inbox(
    engine: Engine, graph: Any, thread_id: str, shop: Shop, stack: ExitStack
) -> None:
    from recovery_engine.inbox import serving

    link = stack.enter_context(serving(engine.ledger, graph=graph))
    _advise(shop)
    say("\nOpen the inbox and answer the question there. Ctrl-C ends the demo.\n")
    say(f"   {link}\n", "bold cyan")
    while _questions(engine, thread_id, *UNSETTLED):
        time.sleep(0.2)


def _keep_inbox_up() -> None:
    if _has_terminal():
        with suppress(EOFError, KeyboardInterrupt):
            input("\nThe inbox is still up. Press Enter to close it. ")
    else:
        time.sleep(LINGER)


def _say_ledger(engine: Engine, thread_id: str, ledger: str) -> None:
    incidents = engine.ledger.incidents(thread_id=thread_id)[::-1]
    _breathe()
    say("\n4. Every attempt is in the ledger\n", "bold")
    say_incidents(incidents)
    say("\nTo list the incidents, see one in full, or get advice on them:\n")
    for words in "log --format table", f"show {incidents[-1].id}", "review":
        say(f"  {_program()} {words}{ledger_flag(ledger)}")


def _program() -> str:
    """Return how to run `recovery` from this shell. `make demo` leaves it off the PATH."""
    if shutil.which("recovery"):
        return "recovery"
    if script := shutil.which("recovery", path=Path(sys.executable).parent):
        return shlex.quote(_near(Path(script)))
    return f"{shlex.quote(sys.executable)} -m recovery_engine"


def _near(path: Path) -> str:
    """Return `path`, relative to the working folder if it is inside that."""
    return os.path.relpath(path) if Path.cwd() in path.parents else str(path)
