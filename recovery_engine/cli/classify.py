"""`recovery classify`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from recovery_engine.cli.forms import say_fields
from recovery_engine.cli.terminal import BadInput, JsonOption, say_json, warn

if TYPE_CHECKING:
    from recovery_engine.config import Config
    from recovery_engine.diagnosis import Diagnosis

_READER_PATIENCE = 60
_STRATEGIES = {
    "transient": "retry, if a repeat is safe",
    "configuration": "fix the set-up, then run again",
    "logic": "alternative; never the same call again",
    "permanent": "escalate",
    "unknown": "escalate",
}


def classify(
    text: Annotated[
        list[str] | None,
        typer.Argument(metavar="TEXT", help="The error. Default, or -: standard input."),
    ] = None,
    as_json: JsonOption = False,
    reader: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL",
            help="Ask this model, such as openai:gpt-5-mini, if the rules are unsure.",
        ),
    ] = None,
    *,
    config: "Config",
) -> None:
    """Diagnose an error message, a traceback or a JSON body."""
    from recovery_engine import diagnosis
    from recovery_engine.diagnosis.pasted import decode

    error = " ".join(text) if text and text != ["-"] else decode(_standard_input())
    if not error.strip():
        raise BadInput('There is no error to classify. Try: recovery classify "read timed out"')
    found = diagnosis.classify(error, rules=config.rules, redactor=config.redactor)
    if name := reader or config.reader:
        found = _second_opinion(name, found, config)
    if as_json:
        say_json(found.to_dict())
        return
    say_fields(
        {
            "Error": found.summary,
            "Category": found.category.capitalize(),
            "Code": found.code,
            "Strategy": _STRATEGIES[found.category],
            "Wait": None if found.retry_after is None else f"{found.retry_after:.10g} s",
            "Hint": found.hint,
            "Rule": found.rule,
            "Fingerprint": found.fingerprint,
        }
    )


def _second_opinion(name: str, found: "Diagnosis", config: "Config") -> "Diagnosis":
    """Return the diagnosis as that model has it. If the model fails, say so and keep the rules'."""
    from recovery_engine import diagnosis
    from recovery_engine.protocol.reading import is_unclear

    if not is_unclear(found):
        return found
    from recovery_engine.agents.reader import model_reader
    from recovery_engine.core.modes import on_own_thread

    try:
        verdict = on_own_thread(model_reader(name, config.redactor), found).result(_READER_PATIENCE)
    except Exception as error:
        said = diagnosis.classify(error, redactor=config.redactor).summary
        warn(f"The reader failed, so this is the rules' reading: {said}")
        return found
    if verdict is None:
        warn("The reader gave no category, so this is the rules' reading.")
    return verdict.applied_to(found) if verdict else found


def _standard_input() -> bytes:
    if sys.stdin is None:
        return b""
    if sys.stdin.isatty():
        warn("Paste the error, then press Ctrl-D on a line of its own.")
    return sys.stdin.buffer.read()
