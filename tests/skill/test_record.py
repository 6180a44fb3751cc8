import io
import json

import pytest

from recovery_engine.cli.coding_agent.incident import MEMORY, CommandIncident
from recovery_engine.cli.coding_agent.record import Tried, record
from recovery_engine.cli.terminal import BadInput
from recovery_engine.config import Config
from recovery_engine.insight.stats import gather
from recovery_engine.protocol.errors import LedgerError
from tests.kit import SECRET, SECRET_URL, all_bytes, history

DOWN, BUG, DENIED = "503 Service Unavailable", "KeyError: 'port'", "403 Forbidden"
REFUSED = "[Errno 111] Connection refused"
NO_YAML = "ModuleNotFoundError: No module named 'yaml'"
NO_TOML = "ModuleNotFoundError: No module named 'toml'"


@pytest.fixture
def tell(engine, capsys):
    """One invocation, which shares nothing with the last but the ledger."""

    def invoke(error=None, step="job", **options):
        record(
            step,
            error,
            error is None,
            as_json=True,
            ledger=engine.ledger.name,
            config=Config(),
            **options,
        )
        return json.loads(capsys.readouterr().out)

    return invoke


@pytest.mark.parametrize(
    ("errors", "moves"),
    [
        ([DOWN] * 5, "retry retry retry alternative escalate"),
        ([NO_YAML] * 3, "fix alternative escalate"),
        ([NO_YAML, NO_TOML, BUG, BUG, BUG], "fix fix alternative alternative escalate"),
        ([BUG] * 3, "alternative alternative escalate"),
        ([DOWN, NO_YAML, BUG, DOWN, DENIED], "retry fix alternative retry escalate"),
        ([DOWN, REFUSED] * 2 + [DOWN], "retry retry retry alternative escalate"),
        ([DENIED], "escalate"),
        (["something went wrong"], "escalate"),
        (["429 Too Many Requests. Try again in 2 hours."], "escalate"),
    ],
)
def test_the_count_carries_across_invocations(tell, engine, errors, moves):
    told = [tell(error) for error in errors]
    assert [each["next"] for each in told] == moves.split()
    assert told[-1]["report"].startswith("ERROR ESCALATION")
    [incident] = engine.ledger.incidents()
    assert (incident.result, len(incident.attempts)) == ("escalated", len(errors))
    assert engine.ledger.pending() == []


@pytest.mark.parametrize(("error", "failures"), [(BUG, 3), (NO_YAML, 3), (DOWN, 5)])
def test_an_agent_that_only_ever_retries_is_told_to_ask(tell, error, failures):
    moves = [tell(error, tried=Tried.RETRY if n else None)["next"] for n in range(failures)]
    assert moves.index("escalate") == failures - 1


def test_a_success_ends_the_incident_and_the_next_starts_afresh(tell, engine):
    first = tell(DOWN)
    tell(NO_YAML)
    assert tell(tried=Tried.ALTERNATIVE, note="read it as JSON")["next"] == "continue"
    incident = engine.ledger.incident(first["incident_id"])
    assert history(incident) == [("retry", "failed"), ("alternative", "succeeded")]
    assert (incident.result, incident.attempts[1].detail) == ("recovered", "read it as JSON")
    assert tell(DOWN)["incident_id"] != first["incident_id"]
    assert tell(DOWN, step="other")["wait"] == 0


def test_a_success_with_no_failure_is_a_healthy_call(tell, engine):
    tell()
    stats = gather(engine.ledger)
    assert (stats.calls, stats.errors) == (1, 0)


def test_a_stated_wait_is_kept_and_an_unsafe_repeat_asks(tell):
    assert 20 <= tell("429 Too Many Requests. Try again in 20s.", step="a")["wait"] <= 24
    assert tell(REFUSED, step="b", idempotent=False)["next"] == "retry"
    assert "not safe" in tell("504 Gateway Timeout", step="c", idempotent=False)["report"]


def test_only_one_command_takes_up_an_incident_and_only_for_a_while(engine, clock):
    def reopened():
        incident = CommandIncident(engine.services, "job")
        incident.reopen()
        return incident

    reopened().failed(engine.services.diagnose(BUG), None)
    taken = reopened()
    assert taken.id and not reopened().id
    taken.failed(engine.services.diagnose(BUG), None)
    clock.advance(MEMORY + 1)
    assert not reopened().id


def test_the_ledger_gets_no_secret(tell, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(f"{DOWN} {SECRET_URL}".encode())))
    told = tell("-", step=f"load {SECRET_URL}", tried=Tried.FIX, note=f"used {SECRET_URL}")
    assert told["diagnosis"]["status"] == 503
    assert SECRET.encode() not in all_bytes(tmp_path)


@pytest.mark.parametrize(
    ("step", "error", "ok"),
    [("job", None, False), ("job", DOWN, True), (" ", DOWN, False), ("job", " ", False)],
)
def test_bad_input_records_nothing(tmp_path, step, error, ok):
    with pytest.raises(BadInput):
        record(step, error, ok, ledger=str(tmp_path / "ledger.db"), config=Config())
    assert list(tmp_path.iterdir()) == []


def test_no_move_is_given_that_could_not_be_counted(tmp_path, capsys):
    (notes := tmp_path / "notes.txt").write_text("not a database\n" * 100)
    with pytest.raises(LedgerError, match=r"notes\.txt"):
        record("job", DOWN, ledger=str(notes), config=Config())
    assert capsys.readouterr().out == ""


def test_a_step_stays_unsafe_until_it_is_called_safe(tell):
    assert tell(REFUSED, idempotent=False)["next"] == "retry"
    for _ in range(2):
        told = tell("504 Gateway Timeout")
        assert told["next"] == "escalate" and "Hint" not in told["report"]
    tell(idempotent=True)
    assert tell("504 Gateway Timeout")["next"] == "retry"
