"""A step's options, checked once when it is guarded."""

import inspect
import uuid
from collections.abc import Mapping, Sequence, Set
from typing import Any

from recovery_engine.core.call import Call, Traits
from recovery_engine.core.dependency import Dependency
from recovery_engine.core.options import (
    Options,
    accepted_by,
    check_look_up,
    check_options,
    idempotent_in,
    is_runnable,
    listed,
    name_of,
)
from recovery_engine.core.origins import SCHEME_ENDS_BY, name_with, origins_in
from recovery_engine.core.services import Services
from recovery_engine.protocol.questions import short_id

_SCALARS = frozenset({str, int, float, bool, type(None)})


class Step:
    """Something that the engine guards."""

    injected: Set[str] = frozenset()
    """The parameters that are passed only to a function that asks for them."""
    errors_are_handled = False
    """Whether the program had a handler for the latest error of this tool."""

    def __init__(self, services: Services, fn: Any, options: Options) -> None:
        check_options(options)
        if not is_runnable(fn):
            raise TypeError(f"A step must be callable, not {fn!r:.60}.")
        self.services = services
        self.fn = fn
        self.given_name = options.get("name")
        self.name = self.given_name or name_of(fn)
        self.reconcile, self.idempotent = options.get("reconcile"), idempotent_in(options)
        check_look_up(fn, self.reconcile, self.injected)
        self.watched = not self.idempotent and services.watch_http
        if services.watch_http:  # An idempotent step's client may retry too, which is counted.
            services.watch()
        self.tallies = services.tallies
        self.fixes = _named(options.get("fix"), "fix")
        self.policy = options.get("policy") or services.policy
        self.traits = Traits(
            self.idempotent,
            services.watch_http,
            services.locate,
            has_fixes=bool(self.fixes),
            reads=services.reads,
            pauses=self.policy.pause != "never",
            run_at=services.run_at,
            fn=fn,
        )
        self.alternatives = _named(options.get("alternatives"), "alternative")
        self.partial = options.get("partial")
        self.on_skip = options.get("on_skip")
        self.expected = tuple(listed(options.get("expected")))
        self.ignore_errors = bool(options.get("ignore_errors"))
        self.errors_in_results = options.get("errors_in_results") is not False
        self.timeout = options.get("timeout")
        self.check = options.get("check")
        self.undo, self.id = options.get("undo"), uuid.uuid4().hex
        self.undo_step: Step | None = None
        """The undo as a step of its own, once it has been needed."""
        named = options.get("dependency")
        self.names_dependency = named if callable(named) else None
        """The function that names each call's dependency, if the user gave one."""
        self.dependency = services.dependency(None if callable(named) else named, self.policy)
        self._dependencies: dict[str | None, Dependency] = {None: self.dependency}
        self.is_graph = hasattr(fn, "get_state")
        self.simple = self.idempotent is not False and not (
            self.check or self.timeout or self.undo or self.is_graph
        )
        """Whether a first call needs nothing done before or after it."""
        if inspect.isgeneratorfunction(fn) or inspect.isasyncgenfunction(fn):
            raise TypeError(
                f"Step '{self.name}' is a generator, and items that it has yielded cannot be "
                "taken back for a retry. Guard the code that consumes it."
            )

    def take_on(
        self, call: Call, args: Sequence[Any], kwargs: Mapping[str, Any], state: Any = None
    ) -> bool:
        """Give a new call its input and dependency. Return whether it can take the healthy path.

        A node's one argument is `state` too. A tool gets the state beside its arguments.
        """
        values = (*args, *kwargs.values()) if kwargs else args
        dependency, is_node = self.dependency, state is not None and not kwargs and bool(args)
        for value in state.values() if is_node and type(state) is dict else values:
            kind = type(value)
            if kind not in _SCALARS or (kind is str and "://" in value[:SCHEME_ENDS_BY]):
                if dependency.name is None and (origins := origins_in(values)):
                    name = name_with(call.name, origins)
                    dependency = self.services.dependency(name, self.policy, own=True)
                break
        else:
            call.is_plain = is_node or state is None
            if is_node:
                call.plain_state = state.copy() if type(state) is dict else None
        if self.names_dependency is not None:
            dependency = self._named_for(args, kwargs)
        call.given, call.passed = (() if is_node else values, state), (args, kwargs)
        call.dependency, call.counts = dependency, (dependency.successes, dependency.failures)
        return self.simple and dependency.calm

    def puts_up_with(self, error: Exception) -> bool:
        """Return whether the error is expected or ignored, and so gets no recovery."""
        return self.ignore_errors or isinstance(error, self.expected)

    def _named_for(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Dependency:
        services, fn = self.services, self.names_dependency
        assert fn is not None
        try:
            name = fn(*args, **accepted_by(fn, kwargs))
        except Exception as error:
            why = f"Option 'dependency' of '{self.name}' raised {type(error).__name__}"
            services.warn_once(f"{why}, so such calls share the step's own circuit.")
            name = None
        if name is None:
            return self.dependency
        # Names go into the ledger, and two that are masked alike must stay apart.
        if (known := services.dependencies.get(name := str(name))) is not None:
            return known
        shown = services.redactor(name)
        return services.dependency(
            name if shown == name else f"{shown} {short_id(name, 6)}", self.policy
        )

    def dependency_of(self, alternative: str | None) -> Dependency:
        """Return the step's dependency, or an alternative's, which has a circuit of its own."""
        if (known := self._dependencies.get(alternative)) is not None:
            return known
        # Under a named dependency it outlives this guard too, unless only its position names it.
        fn, shared = self.alternatives.get(str(alternative)), self.dependency.name
        name = f"{shared}/{alternative}" if shared and name_of(fn) == alternative else None
        new = self.services.dependency(name, self.policy)
        return self._dependencies.setdefault(alternative, new)

    def step_with_undo(self, tool: str | None) -> "Step | None":
        """Return this step if it has an undo. A guard of several tools has this method too."""
        return self if self.undo is not None and tool is None else None


def _named(given: Any, kind: str) -> dict[str, Any]:
    """Name fixes or alternatives, so that a paused thread outlives a change in their order."""
    named: dict[str, Any] = {}
    for number, fn in enumerate(listed(given), 1):
        name = name_of(fn).replace("<lambda>", f"{kind} {number}")
        named[f"{name} {number}" if name in named else name] = fn
    return named
