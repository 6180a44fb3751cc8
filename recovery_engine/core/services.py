"""What every recovery of one engine shares."""

import logging
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

from recovery_engine.core.abandoned import Abandoned
from recovery_engine.core.clock import Clock, steady
from recovery_engine.core.dependency import Dependency
from recovery_engine.core.effects import unwatched
from recovery_engine.core.fix_runs import FixRuns
from recovery_engine.core.live_calls import LiveCalls
from recovery_engine.core.modes import Mode
from recovery_engine.core.presence import Presence
from recovery_engine.core.reader import Reader
from recovery_engine.core.registry import Registry
from recovery_engine.core.site import CallSite
from recovery_engine.core.tallies import Tallies
from recovery_engine.diagnosis import Diagnosis, Redactor, Rule
from recovery_engine.diagnosis.addresses import UrlPatterns
from recovery_engine.diagnosis.classifier import classify_attempt
from recovery_engine.diagnosis.effects import Witness
from recovery_engine.ledger.ledger import Store
from recovery_engine.protocol.policy import Policy
from recovery_engine.protocol.questions import Escalation

log = logging.getLogger("recovery_engine")

Event = dict[str, Any]
_WARNINGS = ("escalate", "circuit")
_MOST_WARNINGS = 1000


def event(kind: str, step: str, message: str, **more: Any) -> Event:
    return {"type": "recovery", "event": kind, "step": step, "message": message} | more


async def call_hook(mode: Mode, hook: Callable[..., object], *args: object) -> Any:
    """Call one of the engine's hooks, which is no part of any attempt that it runs inside."""
    with unwatched():
        return await mode.hook(hook, *args)


@dataclass(eq=False, kw_only=True)
class Services:
    store: Store
    policy: Policy = field(default_factory=Policy)
    clock: Clock = field(default_factory=Clock)
    rules: Sequence[Rule] = ()
    reader: Reader | None = None
    redactor: Redactor = field(default_factory=Redactor)
    ask: Callable[[Escalation], object] | None = None
    before_retry: Callable[[Diagnosis], object] | None = None
    listeners: list[Callable[[Event], object]] = field(default_factory=list)
    stream_events: bool = False
    watch_http: bool = True
    reads: UrlPatterns = field(default_factory=UrlPatterns)
    watch: Callable[[], bool] = bool
    """Installs the observers, and returns whether they see every HTTP client that is in use."""
    on_run: Callable[[Any], object] = bool
    """Is given the outermost loop of each run that this engine guards a part of."""
    metadata_keys: Sequence[str] = ()
    chores: list[Callable[[], None]] = field(default_factory=list)
    """Run every few seconds, off the path of any call, and at exit."""
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    def __post_init__(self) -> None:
        self.steady = steady(self.clock)
        """The time to measure a wait or a duration by."""
        self.tallies = Tallies(self.clock.now)
        self.live_calls = LiveCalls(self.store.parking, self.successes)
        self.abandoned = Abandoned()
        self.presence = Presence(self.store)
        self.fix_runs = FixRuns()
        self.closed = False
        """True once the engine was closed. Only its own calls open the ledger again."""
        self.dependencies = Registry(Dependency.is_idle)
        self._warn = lru_cache(_MOST_WARNINGS)(partial(log.warning, "%s"))

    def locate(self) -> CallSite:
        """Return the place that the running code is called from."""
        return CallSite()

    def run_at(self, site: CallSite) -> Any:
        """Return the `LiveRun` that this place is in, or None. That class needs this one."""
        return None

    def stop_for(self, site: CallSite) -> str | None:
        """Return why the run is stopped, if another branch of it was answered so. It blocks."""
        return None

    async def before_unsafe_call(self, mode: Mode, site: CallSite, step: str) -> None:
        """See to it that the call's intent will still mean this call after a crash."""

    def diagnose(self, error: object, witness: Witness | None = None) -> Diagnosis:
        """Classify an error. This is the boundary: no error goes further unredacted."""
        rules, now = self.rules, self.clock.now()
        return classify_attempt(
            error, witness or Witness(), rules=rules, redactor=self.redactor, now=now
        )

    def summary(self, error: object) -> str:
        """Return an error as one redacted line."""
        return self.diagnose(error).summary

    def dependency(self, name: str | None, policy: Policy, *, own: bool = False) -> Dependency:
        """Return the dependency of that name, or a new one of the step's own.

        `own` says that the engine has made the name up.
        """
        if name is not None and (known := self.dependencies.get(name)) is not None:
            return known
        new = Dependency(
            name, policy, self.steady, self.clock.now, is_declared=bool(name and not own)
        )
        return new if name is None else self.dependencies.add(name, new)

    def successes(self, name: str) -> int:
        """Return how many calls the dependency or step of that name has served in this process."""
        named = self.dependencies.get(name)
        return named.successes if named is not None else self.tallies[name].calls

    def warn_once(self, message: str) -> None:
        self._warn(message)

    async def emit(self, mode: Mode, site: CallSite, *events: Event) -> None:
        """Tell the log, each listener, and the run's stream if that is wanted."""
        for told in events:
            told["thread_id"] = site.thread_id
            level = logging.WARNING if told["event"] in _WARNINGS else logging.INFO
            if log.isEnabledFor(level):
                write = partial(log.log, extra={"recovery": told})
                await mode.block(write, level, "%s: %s", told["step"], told["message"])
            if self.stream_events or site.streams_events:
                with suppress(RuntimeError):  # The run has ended, and its loop is closed.
                    site.stream(dict(told))
            for listener in self.listeners:
                try:
                    await call_hook(mode, listener, dict(told))
                except Exception as error:
                    summary = self.summary(error)
                    await mode.block(log.warning, "An event hook failed: %s", summary)

    def discard(self, site: CallSite, step: str, ids: Sequence[str]) -> None:
        """Take back messages that have been streamed. The event holds nothing of the error."""
        with suppress(RuntimeError):  # The run has ended, and its loop is closed.
            for id in ids:
                site.take_back(id)
            if not (self.stream_events or site.streams_events):  # Else every event names them.
                named = {"discard_message_id": ids[-1], "discard_message_ids": list(ids)}
                site.stream(event("discard", step, "", thread_id=site.thread_id, **named))

    def write_totals(self) -> None:
        """Write the healthy calls counted since last time. They alone never create a ledger."""
        self.tallies.count()
        missing = self.store.journal.database.missing
        if not missing and (totals := self.tallies.take_totals()):
            self.store.health.add_totals(totals)
        if not missing:
            self.presence.write_totals()

    def forget_idle(self) -> None:
        """Free what is kept for steps and dependencies that are gone."""
        self.tallies.sweep()
        self.dependencies.sweep()

    def forget_parent(self) -> None:
        """Take a new id in a forked child, which is another worker."""
        self.id = uuid.uuid4().hex
