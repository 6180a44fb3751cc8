"""How long it takes to classify and redact an error. Run: python -m benchmarks.diagnosis"""

import json
import sqlite3
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypedDict

import httpx
from langgraph.graph import END, START, StateGraph

from recovery_engine.diagnosis import classify
from recovery_engine.diagnosis.redaction import Redactor

STEPS = 20
TEN_MB = 10_000_000


class State(TypedDict):
    count: int


def measure() -> dict[str, Any]:
    """Median times: typical errors and a bare LangGraph step in us, hostile inputs in ms."""
    typical = {name: _median(partial(classify, e), 300) * 1e6 for name, e in _typical().items()}
    step = _median(_bare_graph(), 30) / STEPS * 1e6
    hostile = {name: _median(partial(classify, e), 3) * 1e3 for name, e in _hostile().items()}
    escaped = '%25253Dkey=a\\\\"&amp;' * (TEN_MB // 20)
    hostile["10 MB for the model"] = _median(partial(Redactor().excerpt, escaped), 3) * 1e3
    median = statistics.median(typical.values())
    return {
        "langgraph_step_us": round(step, 1),
        "typical_median_us": round(median, 1),
        "typical_in_steps": round(median / step, 2),
        "worst_case_ms": round(max(hostile.values()), 1),
        "typical_us": {name: round(value, 1) for name, value in typical.items()},
        "hostile_ms": {name: round(value, 1) for name, value in hostile.items()},
    }


def _median(call: Callable[[], object], repeats: int) -> float:
    call()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def _bare_graph() -> Callable[[], object]:
    builder = StateGraph(State)
    previous = START
    for number in range(STEPS):
        builder.add_node(f"step{number}", lambda state: {"count": state["count"] + 1})
        builder.add_edge(previous, f"step{number}")
        previous = f"step{number}"
    builder.add_edge(previous, END)
    return partial(builder.compile().invoke, {"count": 0})


def _raised(call: Callable[[], object]) -> Exception:
    try:
        call()
    except Exception as error:
        return error
    raise AssertionError("The call was meant to fail.")


def _typical() -> dict[str, object]:
    request = httpx.Request("GET", "https://api.example.com/v1/items?api_key=abcd1234abcd1234")
    body = {"error": {"message": "Rate limit reached. Try again in 2s.", "code": "rate_limit"}}
    return {
        "timeout": TimeoutError("read timed out"),
        "refused": ConnectionRefusedError(111, "Connection refused"),
        "key error": _raised(lambda: json.loads("{}")["total"]),
        "sqlite": _raised(lambda: sqlite3.connect(":memory:").execute("SELECT * FROM runs")),
        "http 503": _raised(httpx.Response(503, request=request).raise_for_status),
        "http 429, body": _raised(httpx.Response(429, json=body, request=request).raise_for_status),
        "no signal": RuntimeError("something went wrong"),
    }


def _hostile() -> dict[str, object]:
    nested: object = "timeout"
    chained = RuntimeError("first")
    for _ in range(500):
        nested = {"error": nested}
        outer = RuntimeError("token model quota " * 700)
        outer.__cause__, chained = chained, outer
    return {
        "10 MB, one word": "a" * TEN_MB,
        "10 MB of log": "2025-01-01 10:00:00 ERROR worker 7 failed\n" * (TEN_MB // 42),
        "10 MB of bytes": b"\xff\x00 " * (TEN_MB // 3),
        "deep JSON text": "[" * 100_000,
        "deep data": nested,
        "long chain of long causes": chained,
        "wide group": ExceptionGroup("all", [RuntimeError("a b " * 3_000) for _ in range(5_000)]),
        "near misses": "rate limit quota exceeded your model api key is " * 100_000,
        "quotes and slashes": "'/a\\\"{, " * 100_000,
        "digits": "retry after 1" + "1 1." * 100_000,
        "blank lines": "a\n" + " \n" * 100_000 + "b",
        "spaces": "a\n" + " " * 11_000 + "b",
        "one long name": "Aa" * 5_900,
        "frames": "Traceback (most recent call last):\n" + "File at :1 " * 100_000,
    }


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
