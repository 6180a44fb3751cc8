"""Puts the wrappers on the clients that the program has imported, and on those it imports later."""

import importlib.util
import inspect
import sys
from collections.abc import Iterator, Sequence
from functools import wraps
from importlib.machinery import ModuleSpec
from types import FunctionType, ModuleType
from typing import Any
from weakref import WeakSet

from recovery_engine.observe.attempt import Watch
from recovery_engine.observe.clients import WRAPPERS, Wrap
from recovery_engine.observe.threads import Method

_MAX_LAYERS = 20

_ours: WeakSet[Method] = WeakSet()


def install() -> bool:
    """Wrap whatever is not wrapped yet. False if a client in use lacks a method that we wrap."""
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)
    loaded = [(name, module) for name in WRAPPERS if (module := sys.modules.get(name))]
    wrapped = [_wrap_module(name, module) for name, module in loaded]
    return all(wrapped)


def watching() -> Watch:
    """A watch for the context that enters it: its thread, and the work that it hands to others."""
    # A mock that was in place before us takes our wrapper with it when it ends.
    return Watch(records=True, sees_all=install())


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


class _Finder:
    """Lets the other finders find a client, and wraps it as soon as it has loaded."""

    def __init__(self) -> None:
        self._finding: set[str] = set()

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in WRAPPERS or name in self._finding or target is not None:
            return None
        self._finding.add(name)
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._finding.discard(name)
        if spec is not None and hasattr(spec.loader, "exec_module"):
            spec.loader = _Loader(name, spec.loader)  # type: ignore[assignment]
        return spec


class _Loader:
    def __init__(self, name: str, loader: Any) -> None:
        self._name, self._loader = name, loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        if module.__spec__ is not None:
            module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        _wrap_module(self._name, module)


_FINDER = _Finder()
