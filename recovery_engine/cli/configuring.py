"""`--config`, which every command that has `--ledger` takes, and the options for notices."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

import typer

from recovery_engine.cli.terminal import LedgerOption

if TYPE_CHECKING:
    from recovery_engine.config import Config

_ConfigOption = Annotated[
    str | None,
    typer.Option(
        "--config", envvar="RECOVERY_CONFIG", metavar="FILE", help="A TOML configuration file."
    ),
]
NotifyOption = Annotated[
    list[str] | None,
    typer.Option(
        "--notify",
        envvar="RECOVERY_NOTIFY",
        metavar="URL",
        help="Send notices to this Apprise URL. Repeat it for more.",
    ),
]
InboxUrlOption = Annotated[
    str | None, typer.Option("--inbox-url", metavar="URL", help="The inbox that notices link to.")
]


def configurable(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add `--config`. The file may name the ledger, and a `config` parameter is given all of it."""
    signature = inspect.signature(command)
    own = dict(signature.parameters)
    wants_it = own.pop("config", None) is not None
    has_ledger = "ledger" in own and own["ledger"].annotation == LedgerOption
    if not (wants_it or has_ledger):
        return command

    @wraps(command)
    def configured(*arguments: Any, config: str | None = None, **options: Any) -> Any:
        read = _read(config) if config is not None or wants_it else None
        if read is not None and has_ledger:
            options["ledger"] = options.get("ledger") or read.ledger
        return command(*arguments, **options, **({"config": read} if wants_it else {}))

    keyword = inspect.Parameter.KEYWORD_ONLY
    option = inspect.Parameter("config", keyword, default=None, annotation=_ConfigOption)
    configured.__signature__ = signature.replace(parameters=[*own.values(), option])  # type: ignore[attr-defined]
    configured.__annotations__ = command.__annotations__ | {"config": _ConfigOption}
    return configured


def _read(path: str | None) -> "Config":
    from recovery_engine.config import Config, read_config

    return Config() if path is None else read_config(path)
