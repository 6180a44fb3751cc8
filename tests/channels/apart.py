"""Programs that need a process of their own. Each prints what the engine saw of its payments."""

import json
import sys

program, url, order = sys.argv[1:]
PAY = f"{url}/pay"


def guard():
    from recovery_engine import Engine, Escalated, Failure
    from recovery_engine.testing import FakeClock

    def seen(work):
        def step():
            work()
            raise Failure("busy", category="transient", effect="none")

        try:
            Engine(":memory:", clock=FakeClock()).step(step)()
        except Escalated as asked:
            return [line.replace(url[7:], "") for line in asked.escalation.effects]

    Engine(":memory:").step(print)
    return seen


def pay():
    import urllib.request

    urllib.request.urlopen(PAY, b"{}").close()


def local_work():
    import sqlite3
    import subprocess
    import threading

    db = sqlite3.connect(":memory:")

    def insert():
        db.cursor().execute("create table t(a)")
        db.cursor().execute("insert into t values (1)")
        db.commit()

    def on_a_thread():
        (thread := threading.Thread(target=pay)).start()
        thread.join()

    return [pay, on_a_thread, insert, lambda: subprocess.run(["sync", "/dev/null"], stderr=-3)]


def sentry():
    import sentry_sdk

    sentry_sdk.init(auto_enabling_integrations=False)
    return local_work


def gevent():
    import gevent.monkey

    gevent.monkey.patch_all()
    return lambda: [*local_work(), lambda: gevent.spawn(lambda: gevent.spawn(pay).get()).get()]


def opentelemetry():
    from importlib import import_module

    import httpx
    from opentelemetry import trace
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    spans, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(spans))
    trace.set_tracer_provider(provider)
    for name in ("URLLib", "Threading", "SQLite3", "HTTPXClient"):
        module = import_module(
            f"opentelemetry.instrumentation.{name.lower().removesuffix('client')}"
        )
        getattr(module, f"{name}Instrumentor")().instrument()

    def traced():
        httpx.post(PAY)
        assert [s.name for s in spans.get_finished_spans()].count("POST") == 3

    return lambda: [*local_work(), traced]


def niquests():
    import asyncio

    import niquests
    import requests

    async def async_pay():
        async with niquests.AsyncSession() as session:
            await session.post(PAY)

    return lambda: [
        lambda: requests.post(PAY, json={}),
        lambda: niquests.post(PAY),
        lambda: asyncio.run(async_pay()),
        lambda: requests.post(f"{url}/limited"),
        lambda: niquests.post(f"{url}/graphql", json={"query": "{ orders }"}),
    ]


def interpreters():
    from concurrent.futures import InterpreterPoolExecutor

    def add():
        with InterpreterPoolExecutor(1) as pool:
            assert pool.submit(sum, [1, 2]).result() == 3

    return lambda: [*local_work(), add]


if __name__ == "__main__":
    seen = guard() if order == "engine first" else None
    works = globals()[program]()
    seen = seen or guard()
    print(json.dumps([seen(work) for work in works()]))
