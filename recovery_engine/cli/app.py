"""The command table, and the one place where bad input becomes a message and an exit status.

A command's module imports only Typer and the standard library at its top, so that `--help` and
`classify` start without SQLAlchemy or LangGraph.
"""

import sys
from importlib import import_module
from typing import Annotated

import typer

from recovery_engine.cli.configuring import configurable
from recovery_engine.cli.terminal import BadInput, as_text, say
from recovery_engine.protocol.errors import AlreadyAnswered, LedgerError

COMMANDS = {
    "demo": "demo",
    "log": "log",
    "pending": "questions",
    "show": "questions",
    "answer": "answer",
    "hold": "questions",
    "runs": "runs",
    "carry-on": "runs",
    "remembered": "upkeep",
    "revoke": "upkeep",
    "inbox": "inbox",
    "worker": "worker",
    "notify": "notify",
    "classify": "classify",
    "review": "insight",
    "stats": "insight",
    "circuits": "upkeep",
    "prune": "upkeep",
    "serve": "serve",
    "run": "coding_agent.run",
    "record": "coding_agent.record",
    "skill": "coding_agent.skill",
}
"""Each command's module. It holds a function, or a Typer group, of the command's name."""

# Each of these carries a message that is written for the person at the terminal.
_EXPLAINED = (BadInput, ValueError, AlreadyAnswered, LedgerError, ModuleNotFoundError, OSError)


def _say_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"recovery-engine {version('recovery-engine')}")
        raise typer.Exit


def _recovery(
    version: Annotated[
        bool, typer.Option("--version", callback=_say_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Read an agent's errors, and answer its questions."""


def build(names: list[str]) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    app.callback()(_recovery)
    for name in names:
        module = import_module(f"recovery_engine.cli.{COMMANDS[name]}")
        command = getattr(module, name.replace("-", "_"))
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(configurable(command))
    return app


def main() -> None:
    named = [word for word in sys.argv[1:2] if word in COMMANDS]
    try:
        build(named or list(COMMANDS))(prog_name="recovery")
    except _EXPLAINED as error:
        sys.exit(f"Error: {as_text(str(error))}")
