"""Put the observers' wrappers on the modules that the program has imported, or imports later."""

import inspect
import sys
from collections.abc import Iterator
from functools import cache, partial, wraps
from types import FunctionType, ModuleType
from typing import Any
from weakref import WeakSet

import wrapt

from recovery_engine.observe import http, threads
from recovery_engine.observe.http import Method, Wrap

WRAPPERS = http.WRAPPERS | threads.WRAPPERS
"""For each module, the methods to wrap. A new observer is registered here."""

_MAX_LAYERS = 20

_ours: WeakSet[Method] = WeakSet()


def install() -> bool:
    """Wrap whatever is not wrapped yet. Return False if a client lacks a method that we wrap.

    It is worth calling again: a mock that was in place before us takes our wrapper with it.
    """
    _hook_imports()
    loaded = [(name, module) for name in WRAPPERS if (module := sys.modules.get(name))]
    wrapped = [_wrap_module(name, module) for name, module in loaded]
    return all(wrapped)


@cache
def _hook_imports() -> None:
    for name in WRAPPERS:
        wrapt.register_post_import_hook(partial(_wrap_module, name), name)


def _wrap_module(name: str, module: ModuleType) -> bool:
    wrapped = [_wrap_method(module, path, wrap) for path, wrap in WRAPPERS[name].items()]
    return all(wrapped)


def _wrap_method(module: ModuleType, path: str, wrap: Wrap) -> bool:
    class_name, name = path.split(".")
    owner = getattr(module, class_name, None)
    # vcrpy puts a class of its own in the module, which sends through the real one.
    owner = getattr(owner, "_baseclass", owner)
    if not isinstance(owner, type) or not hasattr(owner, name):
        return False
    layers = list(_layers(vars(owner).get(name) or inspect.getattr_static(owner, name)))
    if any(type(layer) is FunctionType and layer in _ours for layer in layers):
        return True
    # OpenTelemetry removes its wrapt proxy only if that is outermost, so we go beneath.
    holder: object = owner
    for layer in layers:
        if type(layer) is FunctionType:
            wrapper = wraps(layer)(wrap(layer))
            _ours.add(wrapper)
            setattr(holder, name if holder is owner else "__wrapped__", wrapper)
            return True
        holder = layer
    return False


def _layers(method: Any) -> Iterator[Any]:
    for _ in range(_MAX_LAYERS):
        yield method
        if (method := getattr(method, "__wrapped__", None)) is None:
            return
