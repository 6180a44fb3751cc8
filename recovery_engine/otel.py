"""Sends an engine's metrics and span events to OpenTelemetry. It needs the `otel` extra."""

import threading
import weakref
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from recovery_engine.core.presence import HEALTHY, Presence
from recovery_engine.core.services import Event
from recovery_engine.core.tallies import Tally
from recovery_engine.insight.stats import side_of
from recovery_engine.insight.window import BATCH
from recovery_engine.protocol.circuit import CircuitState
from recovery_engine.protocol.vocabulary import Result, RunStatus
from recovery_engine.resources import require

require("otel", "opentelemetry", "opentelemetry.metrics")

from opentelemetry import metrics, trace  # noqa: E402

if TYPE_CHECKING:
    from recovery_engine.engine import Engine

__all__ = ["instrument"]

_MOST_VALUES = 100
_OVERFLOW = "other"
_STRATEGIES = ("retry", "fix", "alternative", "escalate")
_CIRCUIT_LEVELS = {CircuitState.CLOSED: 0, CircuitState.HALF_OPEN: 1, CircuitState.OPEN: 2}
_SECONDS = (0.01, 0.1, 0.5, 1, 2, 5, 10, 30, 60, 300, 1800, 3600, 86_400)

_lock = threading.Lock()
_by_provider: "weakref.WeakKeyDictionary[metrics.MeterProvider, _Instruments]" = (
    weakref.WeakKeyDictionary()
)


def instrument(engine: "Engine", *, meter_provider: metrics.MeterProvider | None = None) -> None:
    """Report `engine`'s metrics, and add its events to whichever span is current.

    The default is the global meter provider. Calling this twice changes nothing.
    """
    provider, services = meter_provider or metrics.get_meter_provider(), engine.services
    with _lock:
        # A provider keeps only the first callback of an observed instrument, so engines share one.
        if provider not in _by_provider:
            _by_provider[provider] = _Instruments(provider.get_meter("recovery_engine"))
        instruments = _by_provider[provider]
        if instruments.measure not in services.listeners:
            instruments.tallies.append(services.tallies)
            instruments.runs.append(services.presence)
        for listener in (instruments.measure, _add_to_span):
            if listener not in services.listeners:
                services.listeners.append(listener)


class _Instruments:
    def __init__(self, meter: metrics.Meter) -> None:
        self.tallies: list[Mapping[str, Tally]] = []
        self.runs: list[Presence] = []
        self._circuits: dict[str, CircuitState] = {}
        self._seen: defaultdict[str, set[str]] = defaultdict(set)
        self._errors = meter.create_counter(
            "recovery.errors", "{error}", "Calls whose first attempt failed"
        )
        self._attempts = meter.create_counter(
            "recovery.attempts", "{attempt}", "Retries, fixes, alternatives and escalations"
        )
        self._durations = meter.create_histogram(
            "recovery.incident.duration",
            "s",
            "Time from an error to its end",
            explicit_bucket_boundaries_advisory=_SECONDS,
        )
        meter.create_observable_counter(
            "recovery.calls.healthy", [self._healthy], "{call}", "Calls that needed no recovery"
        )
        meter.create_observable_counter(
            "recovery.runs", [self._runs], "{run}", "Runs that have ended, by what they came to"
        )
        meter.create_observable_gauge(
            "recovery.circuit.state", [self._levels], "{state}", "0 closed, 1 half open, 2 open"
        )
        meter.create_observable_up_down_counter(
            "recovery.circuit.status", [self._states], "1", "1 for a circuit's state, 0 for others"
        )

    def measure(self, event: Event) -> None:
        kind, about = event["event"], {"recovery.step": self._bounded("step", event["step"])}
        if kind == "failed" and event["code"] != BATCH:
            about["recovery.category"] = event["category"]
            about["recovery.code"] = self._bounded("code", event["code"])
            about["recovery.side"] = side_of(event["code"], event.get("status"))
            self._errors.add(1, about | _error_type(event, about["recovery.code"]))
        elif kind in _STRATEGIES:
            self._attempts.add(1, about | {"recovery.strategy": kind})
        elif kind == "ended":
            about["recovery.result"] = event["result"]
            about |= _error_type(event, self._bounded("code", event["code"]))
            self._durations.record(max(0, event["seconds"]), about)
        elif kind == "circuit":
            name = self._bounded("dependency", event["dependency"])
            self._circuits[name] = CircuitState(event["state"])

    def _healthy(self, options: metrics.CallbackOptions) -> Iterator[metrics.Observation]:
        calls = Counter[str]()
        for tallies in list(self.tallies):
            for step, tally in list(tallies.items()):
                calls[self._bounded("step", step)] += tally.calls
        return (metrics.Observation(n, {"recovery.step": step}) for step, n in calls.items())

    def _runs(self, options: metrics.CallbackOptions) -> Iterator[metrics.Observation]:
        """Yield these two series from the start, so that the share of degraded runs has a value."""
        runs = Counter({HEALTHY: 0, RunStatus.DEGRADED.value: 0})
        for presence in list(self.runs):
            runs.update(dict(presence.ended))
        return (metrics.Observation(n, {"recovery.run.status": how}) for how, n in runs.items())

    def _levels(self, options: metrics.CallbackOptions) -> Iterator[metrics.Observation]:
        for name, state in list(self._circuits.items()):
            yield metrics.Observation(_CIRCUIT_LEVELS[state], {"recovery.dependency": name})

    def _states(self, options: metrics.CallbackOptions) -> Iterator[metrics.Observation]:
        """Yield a series for each state, so that a sum counts the circuits that are in it."""
        for name, present in list(self._circuits.items()):
            for state in CircuitState:
                about = {"recovery.dependency": name, "recovery.circuit.state": state.value}
                yield metrics.Observation(int(state is present), about)

    def _bounded(self, attribute: str, value: str) -> str:
        """Return `value`, or "other" once there are too many: each is a series to pay for."""
        seen = self._seen[attribute]
        if len(seen) < _MOST_VALUES:
            seen.add(value)
        return value if value in seen else _OVERFLOW


def _error_type(event: Event, code: str | None) -> dict[str, str]:
    """Return the `error.type` attribute, which OpenTelemetry omits for what ended well."""
    if code is None or event.get("result") in (Result.RECOVERED, Result.EXPECTED):
        return {}
    return {"error.type": "_OTHER" if code in ("UNKNOWN", _OVERFLOW) else code}


def _add_to_span(event: Event) -> None:
    span = trace.get_current_span()
    if span.is_recording():
        attributes = {
            f"recovery.{name}": value
            for name, value in event.items()
            # A thread's id is the application's own text, which no redactor has seen.
            if name not in ("type", "event", "thread_id") and isinstance(value, str | int | float)
        }
        attributes |= _error_type(event, event.get("code"))
        span.add_event(f"recovery.{event['event']}", attributes)
