import csv
import io
import json
import sqlite3
from contextlib import closing, suppress

import pytest

from recovery_engine import Escalated, Failure
from tests.kit import SECRET, SECRET_URL, Script, busy, denied, on_thread


def record(engine, name, *turns):
    with suppress(Escalated):
        engine.step(Script(*turns), name=name)()


@pytest.fixture
def history(engine, clock):
    clock.advance(-3 * 3600)
    record(engine, "search", busy(), busy(), "found")
    clock.advance(3 * 3600)
    record(engine, "pay", denied())


def test_the_report_is_the_error_log_form(recovery, history):
    assert recovery("log", "--step", "search").out.splitlines()[:7] == [
        "[ERROR LOG]",
        "Step     : search",
        "Error    : the service is busy",
        "Category : Transient",
        "Attempt 1: retry -> failed",
        "Attempt 2: retry -> succeeded (after 2 s)",
        "Result   : Recovered",
    ]


def test_filters(recovery, history):
    for words, steps in [
        ((), ["pay", "search"]),
        (("--search", "BUSY serv"), ["search"]),
        (("--category", "Transient"), ["search"]),
        (("--result", "escalated"), ["pay"]),
        (("--since", "2h"), ["pay"]),
        (("--since", "2020-01-31"), ["pay", "search"]),
        (("--limit", "1"), ["pay"]),
        (("--step", "x' OR '1'='1"), []),
    ]:
        assert [row["step"] for row in recovery("log", "--json", *words).json] == steps, words


def test_an_incident_is_found_by_thread_fault_or_correlation_id(recovery, history, pause, app):
    app.work.turns = (KeyError("price"),)
    app.graph.invoke({"trail": []}, on_thread("t9", correlation_id="req-7"))
    [row] = recovery("log", "--json", "--thread", "t9").json
    assert recovery("log", "--json", "--correlation-id", "req-7").json == [row]
    assert recovery("log", "--json", "--fingerprint", row["fingerprint"]).json == [row]


def test_json_and_json_lines_hold_the_public_records(recovery, engine, history):
    records = [incident.to_dict() for incident in engine.ledger.incidents()]
    assert recovery("log", "--json").json == records
    assert list(map(json.loads, recovery("log", "--format", "jsonl").out.splitlines())) == records


def test_the_table_keeps_each_incident_on_one_line(recovery, engine, history):
    record(engine, "two\nlines", denied())
    heading, *rows = recovery("log", "--format", "table").out.splitlines()
    assert [row[heading.index("STEP") :].split()[0] for row in rows] == [
        "two\\nlines",
        "pay",
        "search",
    ]


def test_people_get_a_screenful_and_exports_get_everything(recovery, engine):
    for _ in range(52):
        record(engine, "pay", denied())
    ran = recovery("log")
    assert ran.out.count("[ERROR LOG]") == 50 and "--limit" in ran.err
    assert recovery("log", "--limit", 60).out.count("[ERROR LOG]") == 52
    assert len(recovery("log", "--json").json) == 52


def test_csv_cells_stay_text(recovery, engine):
    risky = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t1", "\uff1d1", "007", "12e3", "1-2"]
    plain = ["fetch", "42", 'a "b", c;\nd', "größe"]
    for name in risky + plain:
        record(engine, name, denied())
    rows = csv.DictReader(io.StringIO(recovery("log", "--format", "csv").out))
    assert [row["step"] for row in rows][::-1] == [f"'{name}" for name in risky] + plain


@pytest.mark.parametrize("format", ["report", "table", "json", "jsonl", "csv"])
def test_text_stays_text_and_secrets_stay_out(recovery, engine, format):
    error = Failure(f"[bold]no[/bold] [/x] {SECRET_URL}", category="permanent")
    record(engine, "a\x1b[2J\x9b\u202e\rb", error)
    out = recovery("log", "--format", format).out.replace("\r\n", "\n")
    assert "[bold]no[/bold] [/x]" in out and SECRET not in out
    assert not set(out) & set("\x1b\x9b\u202e\r")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--since", "lately"), "lately"),
        (("--category", "flaky"), "transient"),
        (("--result", "fine"), "recovered"),
        (("--limit", "-1"), "--limit"),
        (("--limit", "9" * 30), "--limit"),
        (("--format", "xml"), "csv"),
        (("--json", "--format", "csv"), "--json"),
        (("--ledger", "mysql:///x"), "mysql"),
        (("--ledger", "."), "Cannot use the ledger"),
    ],
)
def test_bad_input_is_named(recovery, history, words, cause):
    assert recovery("log", *words).refused(cause)


@pytest.mark.parametrize(
    "command", ["log", "pending", "show a", "answer a C", "remembered", "revoke a", "circuits"]
)
def test_a_missing_ledger_is_named_and_not_created(recovery, tmp_path, command):
    assert recovery(*command.split(), "--ledger", "no/such.db").refused("no ledger", "such.db")
    assert list(tmp_path.iterdir()) == []


def test_another_programs_files_are_left_alone(recovery, tmp_path):
    (tmp_path / "notes.txt").write_text("shopping\n" * 200)
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        database.execute("CREATE TABLE orders (id)")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path in before:
        assert recovery("log", "--ledger", path.name).refused(path.name)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_circuits_shows_an_open_circuit(recovery, engine):
    record(engine, "pay", denied())
    assert recovery("circuits").out == "No circuit has opened.\n"
    step = engine.step(Script(busy()), dependency="billing")
    for _ in range(5):
        with suppress(Escalated):
            step()
    [circuit] = recovery("circuits", "--json").json
    assert (circuit["dependency"], circuit["state"]) == ("billing", "open")
    assert recovery("circuits").out.splitlines()[1].split()[:2] == ["billing", "open"]
