"""Finding incidents by their words, by any of their errors, and by when anything happened."""

from contextlib import suppress

import pytest
from sqlalchemy import text

from recovery_engine import Escalated, Failure, Ledger
from recovery_engine.ledger import schema
from tests.kit import SECRET, Script, busy, denied, on_thread, two_steps
from tests.ledger.entries import pause, recover


def steps(ledger, **filters):
    found, incidents = ledger.incidents(**filters), ledger.store.incidents
    assert incidents.count(incidents.match(**filters)) == len(found)
    return [incident.step for incident in found]


def fail(engine, name, *turns, argument=None):
    with suppress(Escalated):
        engine.step(Script(*turns), name=name)(argument)


@pytest.mark.parametrize("few_hits", [0, 2000])
def test_every_word_is_found_anywhere_in_any_case(engine, monkeypatch, few_hits):
    monkeypatch.setattr("recovery_engine.ledger.search.FEW_HITS", few_hits)
    failure = Failure("Die STRAßE in İzmir: ОШИБКА at 100% of a_b", category="permanent")
    fail(engine, "ship", failure, argument={"file": "C:\\orders\\ORD-7", "password": SECRET})
    fail(engine, "bill", busy(), Failure("the Key's expired"), argument="1000 of aXb")
    pause(engine, "order/NIGHT-7731")
    for search, expected in {
        "strasse izmir ошибка": ["ship"],
        "  ord-7   SHIP ": ["ship"],
        "c:\\orders\\": ["ship"],
        "KEY'S busy": ["bill"],
        "r/night-77": ["work"],
        "%": ["ship"],
        "a_b": ["ship"],
        "busy ship": [],
        "' OR 1=1 --": [],
        SECRET: [],
        " ": ["work", "bill", "ship"],
    }.items():
        assert steps(engine.ledger, search=search) == expected, search
    assert steps(engine.ledger, search="of", step="bill") == ["bill"]
    assert [incident.step for incident in engine.ledger.incidents(search="of", limit=1)] == ["bill"]


def test_an_incident_whose_error_changed_is_found_under_both(engine, clock):
    fail(engine, "first", denied())
    fail(engine, "changed", busy(), denied())
    fail(engine, "last", denied())
    fault = engine.ledger.incidents(step="last")[0].fingerprint
    assert steps(engine.ledger, category="transient") == ["changed"]
    for filters in ({"category": "permanent"}, {"fingerprint": fault}, {"search": "denied"}):
        assert steps(engine.ledger, **filters) == ["last", "changed", "first"]
    clock.advance(60)
    engine.ledger.prune(0)
    for name in ("new 1", "new 2"):  # SQLite gives these the numbers of the pruned rows.
        recover(engine, name)
    assert steps(engine.ledger, category="permanent") == steps(engine.ledger, search="denied") == []


def test_a_window_matches_any_activity_and_not_a_mere_wait(engine, clock):
    began = clock.now()
    graph, question = pause(engine)
    clock.advance(7200)
    engine.answer(question, "retry")
    clock.advance(7200)

    def active_hours():
        starts = (began - 1800 + 3600 * hour for hour in range(6))
        return [len(steps(engine.ledger, since=start, until=start + 3600)) for start in starts]

    assert active_hours() == [1, 0, 1, 0, 0, 0]
    engine.resume(graph)
    assert active_hours() == [1, 0, 1, 0, 1, 0]
    assert steps(engine.ledger, since="1m") == ["work"]


@pytest.mark.slow
def test_an_older_ledgers_incidents_are_found_after_its_upgrade(engine, host, location):
    graph = two_steps(engine.node(Script(busy(), denied())))
    graph.invoke({"trail": []}, on_thread("Ärger-1"))
    fail(engine, "ship", denied(), argument="ORD-7")
    fail(engine, "fetch", busy(), TimeoutError("Gateway hiccup"), "ok")
    engine.close()
    with host.begin() as connection:
        for statement in (
            "DROP TABLE recovery_verdicts",
            "DROP TABLE recovery_words",
            "DROP TABLE recovery_later_faults",
            "DROP INDEX recovery_incidents_by_ended_at",
            'ALTER TABLE recovery_incidents DROP COLUMN "call"',
            f"UPDATE {schema.VERSION_TABLE} SET version_num = '0008'",
        ):
            connection.execute(text(statement))
    ledger = Ledger(location)
    for search, step in {"äRGER denied": "work", "ord-7": "ship", "hiccup busy": "fetch"}.items():
        assert steps(ledger, search=search) == [step]
    assert steps(ledger, category="permanent") == ["ship", "work"]
    assert ledger.incidents(step="ship")[0].call == '{"input": "ORD-7"}'
    ledger.close()
