"""What the watcher's patches cost code that runs outside any guard."""

import copy
import json
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import httpx

from recovery_engine.observe import patches

SERVER = """
import json, sys
from recovery_engine.testing import FaultyService, Reply
with FaultyService(Reply(body=json.loads(sys.argv[1]))) as service:
    print(service.url, flush=True)
    sys.stdin.read()
"""


@contextmanager
def unpatched():
    """Put the libraries' own functions back for a while."""
    swaps = []
    for name, wrappers in patches._wrappers().items():
        for path in wrappers if name in sys.modules else ():
            holder, _, key = path.rpartition(".")
            owner = getattr(sys.modules[name], holder, None) if holder else sys.modules[name]
            if hasattr(wrapper := vars(owner or object).get(key), "__wrapped__"):
                swaps.append((owner, key, wrapper))
    for owner, key, wrapper in swaps:
        patches._set(owner, key, wrapper.__wrapped__)
    try:
        yield
    finally:
        for swap in swaps:
            patches._set(*swap)


@contextmanager
def served(body):
    """Give the URL of a server that answers so. Its CPU time is another process's."""
    command = [sys.executable, "-c", SERVER, json.dumps(body)]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        yield server.stdout.readline().strip()


@contextmanager
def works():
    """Give each piece of work, with how often to do it in one round."""
    data = {"orders": [{"id": number, "items": ["tea"]} for number in range(20)]}
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(sqlite3.connect(Path(folder, "shop.db"))) as on_disk,
        closing(sqlite3.connect(":memory:")) as in_memory,
        served({}) as url,
        httpx.Client(base_url=url, trust_env=False) as client,
    ):
        for db in (on_disk, in_memory):
            db.executescript("create table t(id primary key); insert into t values (1)")

        def select(db):
            return lambda: db.execute("select * from t where id = ?", (1,)).fetchall()

        yield {
            "HTTP request": (lambda: client.post("/pay", json={}), 30),
            "SQLite select on disk": (select(on_disk), 3000),
            "SQLite select in memory": (select(in_memory), 10_000),
            "deepcopy": (lambda: copy.deepcopy(data), 200),
        }
