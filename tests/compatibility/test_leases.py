"""Leases that a release left in its ledger."""

import sqlite3
import time
from contextlib import closing

import pytest

from recovery_engine.ledger.claims import this_process
from tests.compatibility import stored

NO_SUCH_PID = 2**31 - 1


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_stored_lease_holds_only_while_its_process_lives(
    release, make_engine, location, tmp_path
):
    stored.restore(stored.HERE / release, tmp_path)
    # Release 0.2.0 wrote its clock's offset in front of the process's name.
    offset = f"{time.time() - time.monotonic():.3f}@" if release == "0.2.0" else ""
    dead = f"{this_process().rpartition('/')[0]}/{NO_SUCH_PID}"
    with closing(sqlite3.connect(tmp_path / "ledger.db")) as connection, connection:
        for thread, process in {"alive": this_process(), "dead": dead}.items():
            row = thread, "holder", offset + process, time.time() + 30
            connection.execute("INSERT INTO recovery_leases VALUES (?, ?, ?, ?)", row)
    if "://" in location:
        stored.copy_ledger(tmp_path / "ledger.db", location)
    leases = make_engine(ledger=location).ledger.store.leases
    assert leases.take("dead", "next")
    assert leases.renew("alive", "holder")
    assert not leases.take("alive", "next")
