"""Load a user's graph from `module:attr`."""

import inspect
import os
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import cache, reduce
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from recovery_engine.cli.terminal import BadInput, warn
from recovery_engine.diagnosis import classify

if TYPE_CHECKING:
    from recovery_engine.core.services import Services

_warn_once = cache(warn)  # A worker opens its graph again after an outage.


@asynccontextmanager
async def open_graph(path: str, ledger: str | None) -> AsyncIterator[Any]:
    """Load the compiled graph that `path` names, for the length of the context.

    It may also name a function that returns one, or a context manager that yields one, sync or
    async: an async checkpointer can only be made on a running loop. `ledger` becomes the default
    of any Engine that the module makes.
    """
    from langgraph.pregel import Pregel

    if ledger is not None:
        os.environ["RECOVERY_LEDGER"] = ledger
    found = _attribute(path)
    async with AsyncExitStack() as stack:
        try:
            if inspect.isfunction(found):
                found = found()
            if inspect.isawaitable(found):
                found = await found
            if hasattr(found, "__aenter__"):
                found = await stack.enter_async_context(found)
            elif hasattr(found, "__enter__"):
                found = stack.enter_context(found)
        except Exception as error:
            raise BadInput(f"Making the graph '{path}' failed: {classify(error).summary}") from None
        if not isinstance(found, Pregel):
            raise BadInput(
                f"'{path}' is a {type(found).__name__}, not a compiled graph. "
                "Name what builder.compile(checkpointer=...) returns."
            )
        yield found


def own_services(graph: Any, ledger_name: str, *, chosen: bool) -> "Services | None":
    """Return the services of the graph's own engine, with its ledger, rules and masks.

    If the user has `chosen` a ledger, only an engine that writes to it will do.
    """
    from recovery_engine.worker.ownership import services_of

    engines = {each.store.journal.database.name: each for each in services_of(graph)}
    own = engines.get(ledger_name, None if chosen else next(iter(engines.values()), None))
    if engines and own is None:
        _warn_once(f"Warning: the graph records its questions in {', '.join(engines)}.")
    return own


def _attribute(path: str) -> Any:
    module_name, _, attribute = path.rpartition(":")
    if not module_name or not attribute:
        raise BadInput(f"'{path}' is not a graph path. Write module:attr, such as agent:graph.")
    folder = Path.cwd()
    if module_name.endswith(".py"):
        folder, module_name = Path(module_name).absolute().parent, Path(module_name).stem
    sys.path[:0] = [str(folder), str(Path.cwd())]
    try:
        module = import_module(module_name)
    except Exception as error:
        raise BadInput(f"Cannot import '{module_name}': {classify(error).summary}") from None
    try:
        return reduce(getattr, attribute.split("."), module)
    except AttributeError:
        raise BadInput(f"The module '{module_name}' has no attribute '{attribute}'.") from None
