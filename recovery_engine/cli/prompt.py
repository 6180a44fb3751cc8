"""Ask the person at the terminal."""

import json
import signal
import sys
from typing import Any

from recovery_engine.cli.terminal import BadInput, say
from recovery_engine.protocol.answers import chosen_option, read_answer
from recovery_engine.protocol.errors import InvalidAnswer
from recovery_engine.protocol.questions import Answer, Escalation, may_lack_a_result


class NoAnswer(BadInput):
    """The input ended before an answer came."""


def ask(question: Escalation, value: Any = None, default: str | None = None) -> Answer:
    """Prompt until the choice, and the value if it needs one, fit the question."""
    keys = "/".join(option.key for option in question.options)
    while True:
        choice = read_line(f"Your choice [{keys}]{f' (Enter for {default})' if default else ''}: ")
        if not (choice := choice or default or ""):
            continue
        try:
            given = _value_for(question, choice) if value is None else value
            return read_answer(question, {"choice": choice, "value": given})
        except InvalidAnswer as refusal:
            say(str(refusal), "red")


def read_line(prompt: str) -> str:
    # asyncio's own handler only cancels the task, which a blocked `input` would never notice.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        if sys.stdin is None:
            raise EOFError
        return input(prompt).lstrip("\ufeff").strip()
    except EOFError:
        say()
        raise NoAnswer(
            "No answer was given, and the question stays open. "
            "Without a terminal, run: recovery answer ID CHOICE"
        ) from None
    except KeyboardInterrupt:
        say("\nNo answer was recorded.")
        raise
    finally:
        signal.signal(signal.SIGINT, before)


def read_json(text: str, name: str) -> Any:
    """Decode what a person typed as `name`."""

    def refuse(constant: str) -> None:
        raise ValueError(f"{constant} is not a JSON number")

    try:
        return json.loads(text.lstrip("\ufeff"), parse_constant=refuse)
    except (ValueError, RecursionError) as error:
        raise InvalidAnswer(
            f"{name} must be JSON: {error}. Names and text go in double quotes, "
            'as in {"city": "Oslo"}.'
        ) from None


def read_context(text: str | None, graph: str | None) -> Any:
    """Decode `--context`, which is refused without a graph to give it to."""
    if text is not None and graph is None:
        raise BadInput("--context is for the graph that --graph names. Give that too.")
    return None if text is None else read_json(text, "--context")


def _value_for(question: Escalation, choice: str) -> Any:
    if not (option := chosen_option(question, choice)).needs_value:
        return None
    kind = "a JSON object" if option.takes == "object" else "JSON"
    if may_lack_a_result(question, option):
        return read_json(read_line(f"The value, as {kind} (Enter for none): ") or "{}", "The value")
    return read_json(read_line(f"The value, as {kind}: "), "The value")
