"""The public interface, one promise to a line. Run this module to rewrite api.txt.

A method, an attribute, an optional argument or a route is promised only if the manual shows it.
For the commands' options the manual points to --help, and for `Failure` and `Rule` to their
docstrings, so all of those are promised.
"""

import enum
import inspect
import re
from importlib import import_module
from pathlib import Path

import typer
from langchain_core.language_models import BaseChatModel
from langgraph.graph import START, MessagesState, StateGraph
from sqlmodel import SQLModel

from recovery_engine import Engine, Failure, Rule, a2a, inbox
from recovery_engine.cli.app import COMMANDS, build
from recovery_engine.core.options import Options

SNAPSHOT = Path(__file__).with_name("api.txt")
MODULES = ["", ".a2a", ".fixes", ".inbox", ".ledger", ".otel", ".testing"]
ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
MANUAL = "\n".join(page.read_text() for page in PAGES if page.name != "architecture.md")
SHOWN = set(re.findall(r"\w+", " ".join(re.findall(r"```.*?```|`[^`]+`", MANUAL, re.DOTALL))))
SHOWN |= {name for kind in (Failure, Rule) for name in inspect.signature(kind).parameters}
SHOWN.discard("_")
NOT_BUILT_BY_USERS = ("Escalated", "Worker")
# The manual has these words, but for something else.
NAMESAKES = ("Ledger: redact",)


def parameters(name, fn):
    """A new optional argument adds a line; a renamed, moved or newly required one changes one."""
    every = [p for p in inspect.signature(fn).parameters.values() if p.name != "self"]
    needed = [p.name for p in every if p.default is p.empty and "VAR" not in p.kind.name]
    yield f"{'async ' * inspect.iscoroutinefunction(fn)}{name}({', '.join(needed)})"
    for position, p in enumerate(every):
        by_position = p.name in needed or "VAR" in p.kind.name or p.name == "location"
        if not (by_position or p.name in SHOWN) or f"{name}: {p.name}".endswith(NAMESAKES):
            continue
        where = p.kind.name.lower() if p.kind > p.POSITIONAL_OR_KEYWORD else f"position {position}"
        plain = isinstance(p.default, bool | int | float | str | None)
        yield f"{name}: {p.name}{f' = {p.default!r}' * plain}, {where}"


def members(name, kind):
    if issubclass(kind, enum.Enum):
        yield from (f"{name}.{member.name} = {member.value!r}" for member in kind)
        return
    if issubclass(kind, SQLModel):
        [row] = re.findall(rf"^\| `{kind.__name__}` \|(.*)", MANUAL, re.MULTILINE)
        yield from (f"{name}.{getattr(kind, column).key}" for column in re.findall(r"`(\w+)`", row))
        return
    if issubclass(kind, BaseException):
        yield from (f"{name} is a {base.__name__}" for base in kind.__mro__[1:-3])
    attributes = inspect.get_annotations(kind)
    yield from (f"{name}.{field}" for field in attributes if field in SHOWN)
    # Users read records, and build only these.
    built = not attributes or kind.__name__ in ("Policy", "Rule", "Reply", "FaultyModel")
    if built and kind.__name__ not in NOT_BUILT_BY_USERS and inspect.isfunction(kind.__init__):
        yield from parameters(name, kind)
    # What a chat model inherits is LangChain's to promise.
    inherited = dir(BaseChatModel) if issubclass(kind, BaseChatModel) else ()
    for member, value in inspect.getmembers(kind):
        if member.startswith("_") or member not in SHOWN or member in inherited:
            continue
        if inspect.isfunction(value) or inspect.ismethod(value):
            yield from parameters(f"{name}.{member}", value)
        elif isinstance(value, property):
            yield f"{name}.{member}"


def flags(name, command):
    yield name
    for parameter in command.params:
        yield from (f"{name} {flag}" for flag in [*parameter.opts, *parameter.secondary_opts])
    for word, inner in getattr(command, "commands", {}).items():
        yield from flags(f"{name} {word}", inner)


def lines():
    for suffix in MODULES:
        module = import_module(f"recovery_engine{suffix}")
        for short in module.__all__:
            name, value = f"{module.__name__}.{short}", getattr(module, short)
            yield name
            if inspect.isclass(value):
                yield from members(name, value)
            elif callable(value):
                yield from parameters(name, value)
    yield from (f"option {option}" for option in Options.__annotations__)
    yield from flags("recovery", typer.main.get_command(build(list(COMMANDS))))
    yield from routes()


def routes():
    engine = Engine(":memory:")
    graph = StateGraph(MessagesState).add_node("step", lambda state: None)
    graph = graph.add_edge(START, "step").compile()
    apps = {
        "a2a": a2a.create_app(graph, engine=engine),
        "inbox": inbox.create_app(engine.ledger, user=lambda request: None),
    }
    for name, app in apps.items():
        for route in app.routes:
            if route.path.strip("/") not in MANUAL:
                continue
            methods = getattr(route, "methods", {"GET"}) - {"HEAD"}
            yield from (f"{name} {method} {route.path}" for method in methods)


if __name__ == "__main__":
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(set(lines()))))
