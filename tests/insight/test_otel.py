import asyncio
from contextlib import suppress

import pytest
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from recovery_engine import Escalated, Policy
from recovery_engine.otel import instrument
from tests.handled import handle
from tests.kit import SECRET, SECRET_URL, Script, denied, on_thread, two_steps

UNAVAILABLE = RuntimeError(f"503 Service Unavailable from {SECRET_URL}")


class Telemetry:
    def __init__(self):
        self.reader, self.exporter = InMemoryMetricReader(), InMemorySpanExporter()
        self.meters = MeterProvider([self.reader], shutdown_on_exit=False)
        tracers = TracerProvider(shutdown_on_exit=False)
        tracers.add_span_processor(SimpleSpanProcessor(self.exporter))
        self.span = tracers.get_tracer("test").start_as_current_span

    def metric(self, name):
        [scope] = self.reader.get_metrics_data().resource_metrics[0].scope_metrics
        [metric] = [metric for metric in scope.metrics if metric.name == name]
        return metric

    def points(self, name):
        """A metric's values, by their attributes' values."""
        return {
            tuple(point.attributes.values()): point.sum if hasattr(point, "sum") else point.value
            for point in self.metric(name).data.data_points
        }


@pytest.fixture
def telemetry(engine):
    made = Telemetry()
    instrument(engine, meter_provider=made.meters)
    return made


def test_metrics_follow_a_recovery(engine, calls, telemetry):
    calls(engine, "search", 2, UNAVAILABLE, UNAVAILABLE, "ok")
    calls(engine, "search", 7, "ok")
    calls(engine, "pay", 1, denied())
    assert telemetry.points("recovery.calls.healthy") == {("search",): 7, ("pay",): 0}
    assert telemetry.points("recovery.errors") == {
        ("search", "transient", "SERVICE_UNAVAILABLE", "server", "SERVICE_UNAVAILABLE"): 2,
        ("pay", "permanent", "FORBIDDEN", "client", "FORBIDDEN"): 1,
    }
    assert telemetry.points("recovery.attempts") == {("search", "retry"): 4, ("pay", "escalate"): 1}
    assert telemetry.points("recovery.incident.duration")["search", "recovered"] == 4


def test_the_circuit_is_a_gauge_and_a_status(engine, clock, telemetry):
    policy = Policy(max_retries=0, circuit_threshold=1)
    step = engine.step(Script(UNAVAILABLE, "ok"), dependency="billing", policy=policy)
    levels, states = [], []
    for _ in range(3):
        with suppress(Escalated):
            step()
        levels.append(telemetry.points("recovery.circuit.state")["billing",])
        status = telemetry.points("recovery.circuit.status")
        assert sorted(status.values()) == [0, 0, 1]
        states.append(max(status, key=status.get)[1])
        clock.advance(60)
    assert (levels, states) == ([2, 1, 0], ["open", "half_open", "closed"])
    assert telemetry.metric("recovery.circuit.status").data.is_monotonic is False


def test_only_what_ended_badly_has_an_error_type(engine, calls, telemetry):
    calls(engine, "mended", 1, UNAVAILABLE, "ok")
    calls(engine, "refused", 1, denied())
    calls(engine, "odd", 1, RuntimeError("hm"))
    points = telemetry.metric("recovery.incident.duration").data.data_points
    types = {p.attributes["recovery.step"]: p.attributes.get("error.type") for p in points}
    assert types == {"mended": None, "refused": "FORBIDDEN", "odd": "_OTHER"}


def test_a_handled_failure_is_an_error_that_ended_badly(engine, telemetry):
    handle(engine, denied())
    assert list(telemetry.points("recovery.errors").values()) == [1]
    assert list(telemetry.points("recovery.incident.duration")) == [
        ("search", "handled", "FORBIDDEN")
    ]


def test_engines_add_up_and_none_counts_twice(engine, make_engine, calls, telemetry):
    other = make_engine()
    for each in (engine, other):
        instrument(each, meter_provider=telemetry.meters)
        calls(each, "work", 3, "ok")
        calls(each, "work", 1, denied())
    assert telemetry.points("recovery.calls.healthy") == {("work",): 6}
    assert list(telemetry.points("recovery.errors").values()) == [2]


def test_names_made_at_run_time_cannot_multiply_series(engine, calls, telemetry):
    for number in range(130):
        calls(engine, f"page {number}", 1, "ok")
    healthy = telemetry.points("recovery.calls.healthy")
    assert (len(healthy), healthy["other",]) == (101, 30)


@pytest.mark.parametrize("way", ["step", "async step", "node"])
def test_redacted_events_land_on_the_current_span(engine, telemetry, way):
    script = Script(UNAVAILABLE, {"trail": []})

    async def awaited():
        return script()

    with telemetry.span("request"):
        if way == "node":
            two_steps(engine.node(script)).invoke({"trail": []}, on_thread(SECRET))
        elif way == "step":
            engine.step(script)()
        else:
            asyncio.run(engine.step(awaited)())
    [span] = telemetry.exporter.get_finished_spans()
    names = [event.name for event in span.events]
    assert names == ["recovery.failed", "recovery.retry", "recovery.ended"]
    assert span.events[0].attributes["recovery.status"] == 503
    types = [event.attributes.get("error.type") for event in span.events]
    assert types == ["SERVICE_UNAVAILABLE", "SERVICE_UNAVAILABLE", None]
    assert SECRET not in span.to_json()


def test_a_hook_that_fails_stops_neither_recovery_nor_telemetry(make_engine, calls):
    telemetry, hook = Telemetry(), Script(OSError("the pager is down"))
    engine = make_engine(on_event=hook, ask=lambda question: "retry")
    instrument(engine, meter_provider=telemetry.meters)
    assert engine.step(Script(denied(), "ok"), name="pay")() == "ok"
    [question] = [event["question"] for event in hook.inputs if event["event"] == "escalate"]
    assert "ERROR ESCALATION" in question["report"]
    assert telemetry.points("recovery.attempts")["pay", "escalate"] == 1


def test_runs_are_counted_by_what_they_came_to(engine, telemetry):
    assert telemetry.points("recovery.runs") == {("healthy",): 0, ("degraded",): 0}
    for turns in ([{}], [{}], [UNAVAILABLE, {}], [denied()]):
        node = engine.node(Script(*turns), ignore_errors=len(turns) == 1)
        two_steps(node).invoke({"trail": []}, on_thread())
    counts = {("healthy",): 2, ("recovered",): 1, ("degraded",): 1}
    assert telemetry.points("recovery.runs") == counts
