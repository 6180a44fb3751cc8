"""Run the demo's agent, tell what happens as it happens, and get its question answered."""

import logging
import os
import shlex
import shutil
import sys
import time
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from langgraph.checkpoint.sqlite import SqliteSaver

from recovery_engine.cli.demo.agent import build_graph, faulty_service, start
from recovery_engine.cli.forms import say_incidents, say_report
from recovery_engine.cli.prompt import NoAnswer, ask
from recovery_engine.cli.terminal import BadInput, ledger_flag, login_name, say
from recovery_engine.core.services import Event, log
from recovery_engine.engine import Engine
from recovery_engine.protocol.errors import AlreadyAnswered
from recovery_engine.protocol.policy import Policy
from recovery_engine.protocol.questions import UNSETTLED, Answer, Escalation, Status

LEDGER = ".recovery/demo.db"
DEFAULT_ANSWER = "skip"
LINGER = 3
"""Seconds that the inbox stays up with no terminal, so that an open page can show the ending."""

_SCENES = {
    "fetch_invoices": "1. Retry: the billing API is having a bad minute",
    "fetch_customers": "2. Fix: the access token has expired",
    "convert_currency": "3. Alternative: the rates API changed its format",
    "look_up_target": "4. Nothing is raised: a tool returns its error as an ordinary result",
    "email_report": "5. Escalate: the mail service refuses this account",
}
_EXPLORE = {
    "log --format table": "one line per incident",
    "show {incident}": "one incident, with its traceback",
    "review": "what failed, and what to do about it",
}


def tour(location: str | None, *, inbox: bool) -> None:
    ledger = location or _fresh_ledger()
    # The demo uses no network. Of the variables that turn tracing on, this one is read first.
    os.environ["LANGSMITH_TRACING_V2"] = "false"
    with ExitStack() as stack:
        # The tour tells every event itself; the log would print the warnings a second time.
        log.addHandler(quiet := logging.NullHandler())
        stack.callback(log.removeHandler, quiet)
        engine = stack.enter_context(Engine(ledger, policy=Policy(jitter=False), on_event=_tell))
        with engine.ledger.store.journal.transaction():
            pass  # An agent carries on without its ledger, but the demo has to fail up front.
        service = stack.enter_context(faulty_service())
        folder = stack.enter_context(TemporaryDirectory(prefix="recovery-demo-"))
        saver = stack.enter_context(SqliteSaver.from_conn_string(f"{folder}/checkpoints.db"))
        graph, thread_id = build_graph(engine, service.url, saver), f"demo-{uuid.uuid4().hex[:6]}"
        config = {"configurable": {"thread_id": thread_id}}

        say("recovery-engine demo", "bold")
        say("A LangGraph agent writes a sales report. Its five steps call a real HTTP service")
        say(f"at {service.url}, which fails each of them in a different way.")
        graph.invoke(start(), config, durability="sync")
        if inbox:
            _answer_in_inbox(engine, graph, thread_id, stack)
        else:
            _answer_here(engine, graph, thread_id)
        _say_ending(graph.get_state(config))
        _say_ledger(engine, thread_id, ledger)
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


def _tell(event: Event) -> None:
    match event["event"]:
        case "failed":
            _breathe()
            say(f"\n{_SCENES[event['step']]}", "bold")
            say(f"   {event['step']} failed: {event['error']}", "red")
            say(f"   diagnosis: {event['category']} ({event['code']})")
        case "retry" if event.get("retry", 0) > 1:
            say(f"   failed again: {event['error']}", "red")
            say(f"   {event['message']}")
        case "escalate":
            say("   nothing automatic will help, so the graph pauses and asks", "yellow")
        case "ended":
            say(f"   {event['result']}", "green" if event["result"] == "recovered" else "yellow")
        case _:
            say(f"   {event['message']}")


def _breathe() -> None:
    """Give a person who is watching time to read."""
    if sys.stdout.isatty():
        time.sleep(0.8)


def _has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def _questions(engine: Engine, thread_id: str, *statuses: Status) -> list[Escalation]:
    found = engine.ledger.store.questions.find(*statuses, thread_id=thread_id)
    return [paused.question for paused in found]


def _answer_here(engine: Engine, graph: Any, thread_id: str) -> None:
    while asked := _questions(engine, thread_id, Status.OPEN):
        _breathe()
        say()
        say_report(asked[0])
        say("\nThe pause is checkpointed, so a real agent's question can wait for days.")
        answer = _get_answer(asked[0])
        try:
            engine.answer(asked[0].id, answer.choice, answer.value, by=login_name())
        except AlreadyAnswered as first:
            say(str(first))
        engine.resume(graph)


def _get_answer(question: Escalation) -> Answer:
    if _has_terminal():
        say("Try any option. For R, suppose that the account has been allowed to send mail.")
        with suppress(NoAnswer):
            return ask(question, default=DEFAULT_ANSWER)
    say(f"There is no terminal to ask, so the demo takes its default answer: {DEFAULT_ANSWER}.")
    return Answer(DEFAULT_ANSWER)


def _answer_in_inbox(engine: Engine, graph: Any, thread_id: str, stack: ExitStack) -> None:
    from recovery_engine.inbox import serving

    link = stack.enter_context(serving(engine.ledger, graph=graph))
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


def _say_ending(snapshot: Any) -> None:
    if snapshot.next:
        say("\nThe graph stopped, and the report was not sent.", "bold yellow")
        return
    report = snapshot.values
    say(
        f"\nThe graph finished: {len(report['invoices'])} invoices, {report['customers']} "
        f"customers, {report['total']} EUR. Report: {report.get('delivery', 'not sent')}.",
        "bold green",
    )


def _say_ledger(engine: Engine, thread_id: str, ledger: str) -> None:
    incidents = engine.ledger.incidents(thread_id=thread_id)[::-1]
    _breathe()
    say("\nEvery attempt is in the ledger:\n", "bold")
    say_incidents(incidents)
    say("\nExplore it:", "bold")
    for words, what in _EXPLORE.items():
        say(f"\n  # {what}", "dim")
        say(f"  {_program()} {words.format(incident=incidents[0].id)}{ledger_flag(ledger)}")


def _program() -> str:
    """Return how to run `recovery` from this shell. `make demo` leaves it off the PATH."""
    if shutil.which("recovery"):
        return "recovery"
    if script := shutil.which("recovery", path=Path(sys.executable).parent):
        return shlex.quote(
            os.path.relpath(script) if Path.cwd() in Path(script).parents else script
        )
    return f"{shlex.quote(sys.executable)} -m recovery_engine"
