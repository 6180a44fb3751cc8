"""Put the observers' wrappers on the modules that the program has imported, or imports later."""

import ctypes
import gc
import inspect
import pkgutil
import sys
from collections.abc import Iterator
from functools import cache, partial, update_wrapper, wraps
from types import BuiltinFunctionType, ModuleType
from typing import Any
from weakref import WeakSet

import wrapt

from recovery_engine.observe import files, mail, mcp, mongo, processes, redis, rpc, threads
from recovery_engine.observe.http import curl, forks, libraries, standard
from recovery_engine.observe.sql import asyncpg, psycopg, sqlalchemy, sqlite
from recovery_engine.observe.wrapping import Method, Wrap

OBSERVERS = (
    *(standard, libraries, forks, curl),
    *(sqlite, psycopg, asyncpg, sqlalchemy),
    *(redis, mongo, mcp, rpc, mail, files, processes, threads),
)
"""Each has `WRAPPERS`. A new observer is registered here."""

_MUST_BE_WHOLE = standard.WRAPPERS | libraries.WRAPPERS
_MAX_LAYERS = 20
_FUNCTIONS = (
    *("function", "builtin_function_or_method", "method_descriptor"),
    "cython_function_or_method",
)
_IMMUTABLE_TYPE = 1 << 8

_ours: WeakSet[Method] = WeakSet()
_in_place: dict[str, tuple[ModuleType, list[tuple[Any, str, object]], bool]] = {}
"""For each module: what its wrapped names held when we last looked, and whether all were there."""


def install() -> bool:
    """Wrap whatever is not wrapped yet. Return False if an HTTP client lacks a method that we wrap.

    It is worth calling again: a mock that was in place before us takes our wrapper with it.
    """
    _hook_imports()
    loaded = [(name, module) for name in _wrappers() if (module := sys.modules.get(name))]
    wrapped = [_wrap_module(name, module) or name not in _MUST_BE_WHOLE for name, module in loaded]
    return all(wrapped)


@cache
def _wrappers() -> dict[str, dict[str, Wrap]]:
    merged: dict[str, dict[str, Wrap]] = {}
    for observer in OBSERVERS:
        for module, wrappers in observer.WRAPPERS.items():
            merged[module] = merged.get(module, {}) | wrappers
    return merged


@cache
def _hook_imports() -> None:
    for name in _wrappers():
        wrapt.register_post_import_hook(partial(_wrap_module, name), name)
    wrapt.register_post_import_hook(
        lambda gevent: gevent.Greenlet.add_spawn_callback(threads.follow_greenlet), "gevent"
    )


def _wrap_module(name: str, module: ModuleType) -> bool:
    seen, held, whole = _in_place.get(name, (None, [], False))
    if seen is module and whole and all(space.get(key) is was for space, key, was in held):
        return True
    held, whole = [], True
    for path, wrap in _wrappers()[name].items():
        class_name, _, key = path.rpartition(".")
        owner = getattr(module, class_name, None) if class_name else module
        # vcrpy puts a class of its own in the module, which sends through the real one.
        owner = getattr(owner, "_baseclass", owner) if class_name else owner
        if isinstance(owner, type | ModuleType) and hasattr(owner, key):
            whole &= _wrap(owner, key, wrap)
            held.append((vars(owner), key, vars(owner).get(key)))
        else:
            whole &= name not in _MUST_BE_WHOLE and (owner is None or isinstance(owner, type))
        if class_name:
            held.append((vars(module), class_name, vars(module).get(class_name)))
    _in_place[name] = module, held, whole
    return whole


def _wrap(owner: Any, name: str, wrap: Wrap) -> bool:
    layers = list(_layers(vars(owner).get(name) or inspect.getattr_static(owner, name)))
    if any(type(layer) is _Builtin or (_is_plain(layer) and layer in _ours) for layer in layers):
        return True
    # OpenTelemetry removes its wrapt proxy only if that is outermost, so we go beneath.
    holder = owner
    for layer in layers:
        if _is_plain(layer):
            wrapper = wraps(layer)(wrap(layer))
            _ours.add(wrapper)
            is_builtin = type(layer) is BuiltinFunctionType
            new = update_wrapper(_Builtin(wrapper), layer) if is_builtin else wrapper
            _set(holder, name if holder is owner else "__wrapped__", new)
            if is_builtin:
                _rebind(name, layer, new)
            return True
        holder = layer
    return False


def _rebind(name: str, original: object, new: object) -> None:
    """Replace a built-in in the modules that have bound it, as `from os import system` does."""
    for module in list(sys.modules.values()):
        if issubclass(type(module), ModuleType):
            space = object.__getattribute__(module, "__dict__")  # `vars` would load a lazy module.
            # A module that is written in C has no `__builtins__`, and is where pickle looks.
            for key in (name, "_builtin_open", "bltn_open") if "__builtins__" in space else ():
                if space.get(key) is original:
                    space[key] = new


def _is_plain(layer: object) -> bool:
    return type(layer).__name__ in _FUNCTIONS


def _layers(method: Any) -> Iterator[Any]:
    for _ in range(_MAX_LAYERS):
        yield method
        if (method := getattr(method, "__wrapped__", None)) is None:
            return


def _set(holder: Any, name: str, value: object) -> None:
    if not (isinstance(holder, type) and holder.__flags__ & _IMMUTABLE_TYPE):
        setattr(holder, name, value)
        return
    # A class that is written in C. A subclass would miss the connections that are open already.
    [attributes] = gc.get_referents(vars(holder))
    attributes[name] = value
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(holder))


class _Builtin:
    """Stands for a built-in function. Like that, it binds to no class, and pickles by its name."""

    __name__: str
    __wrapped__: Method

    def __init__(self, wrapper: Method) -> None:
        self._wrapper = wrapper

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._wrapper(*args, **kwargs)

    # pyfakefs replaces only what `inspect.isbuiltin` accepts, and would leave the real `open`.
    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return BuiltinFunctionType

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("__wrapped__"), name)

    def __reduce__(self) -> Any:
        return pkgutil.resolve_name, (f"{self.__module__}:{self.__name__}",)

    # `os.supports_dir_fd` and the like hold the original.
    def __eq__(self, other: object) -> bool:
        return other is self or bool(self.__wrapped__ == other)

    def __hash__(self) -> int:
        return hash(self.__wrapped__)
