"""Notices of failures that the program handles, which leave no question."""

import httpx
import pytest

from examples.mock_model import chat_model, fails
from recovery_engine.ledger.tables import notices
from recovery_engine.testing import FaultyService, Reply
from tests.handled import catch, handle
from tests.kit import SECRET, SECRET_URL, busy, denied
from tests.ledger.entries import at_once
from tests.ledger.test_query_plans import plans
from tests.notices.kit import address, failing, heard

HOUR = 3600
BAD_KEY = fails(401, "invalid_api_key", f"@here: a bad key for {SECRET_URL}")
NO_QUOTA = fails(429, "insufficient_quota", "You exceeded your current quota.")


def worker_of(engine, chat, **options):
    return engine.worker(failing(engine, denied(), 0)[0], notify=address(chat), **options)


@pytest.mark.parametrize("is_wrapped", [True, False])
@pytest.mark.parametrize("reply", [BAD_KEY, NO_QUOTA], ids=["key", "quota"])
def test_a_caught_model_error_is_announced_with_no_word_of_waiting(engine, chat, reply, is_wrapped):
    with chat_model(reply) as plain:
        model = engine.model(plain) if is_wrapped else plain
        catch(engine, lambda: model.invoke("Write."))
    worker_of(engine, chat).run_once()
    [incident], [notice] = engine.ledger.incidents(), heard(chat)
    assert notice.startswith(f"A fault in {incident.step} needs an operator\nError: ")
    assert notice.endswith(f"recovery show {incident.id}") and engine.ledger.pending() == []
    assert [word for word in (SECRET, "@here", "thread", "waiting") if word in notice] == []


def test_the_error_that_the_handler_got_counts_and_not_the_first(engine, chat):
    with chat_model(fails(503, "overloaded", "Busy."), NO_QUOTA) as model:
        catch(engine, lambda: engine.model(model).invoke("Write."))
    worker_of(engine, chat).run_once()
    assert "quota" in heard(chat)[0]


@pytest.mark.parametrize("error", [busy(), RuntimeError("that is forbidden")])
def test_what_needs_no_operator_is_not_announced(engine, chat, error):
    handle(engine, error)
    worker_of(engine, chat).run_once()
    assert heard(chat) == []


def test_a_fleet_tells_once_and_again_after_a_long_quiet(make_engine, location, clock, chat):
    engines = [make_engine(ledger=location) for _ in range(3)]
    workers = [worker_of(each, chat, inbox_url="https://ops.example.org") for each in engines]
    told = []
    for hours in (0, 5, 5, 7):
        clock.advance(hours * HOUR)
        engines[0].ledger.prune("1h")
        for engine in engines:
            handle(engine, denied(), times=2)
        at_once(lambda worker: worker.run_once(), workers)
        told.append(len(heard(chat)))
    assert told == [1, 1, 1, 2]
    assert heard(chat)[1].endswith(f"/incidents/{engines[0].ledger.incidents()[0].id}")
    clock.advance(8 * HOUR)
    workers[0].run_once()
    engines[0].ledger.prune("1h")
    assert (len(heard(chat)), engines[0].ledger.store.journal.rows(notices.select())) == (2, [])


def test_refusals_at_many_addresses_are_one_fault(engine, chat):
    with FaultyService(Reply(403)) as site:
        for page in ("news", "sport", "weather"):
            with pytest.raises(httpx.HTTPStatusError) as refused:
                httpx.get(f"{site.url}/{page}").raise_for_status()
            handle(engine, refused.value)
    worker_of(engine, chat).run_once()
    assert len(heard(chat)) == 1


def test_a_return_is_announced_though_no_worker_saw_the_quiet(engine, clock, chat):
    for _ in range(2):
        handle(engine, denied())
        worker_of(engine, chat).run_once()
        clock.advance(7 * HOUR)
    assert len(heard(chat)) == 2


def test_a_new_channel_hears_nothing_of_a_fault_that_has_gone_quiet(engine, clock, chat):
    handle(engine, denied())
    clock.advance(7 * HOUR)
    worker_of(engine, chat).run_once()
    assert heard(chat) == []


def test_it_does_not_silence_a_question_about_the_same_fault(engine, chat):
    handle(engine, denied())
    worker_of(engine, chat).run_once()
    engine.worker(failing(engine, denied())[0], notify=address(chat)).run_once()
    assert len({incident.fingerprint for incident in engine.ledger.incidents()}) == 1
    assert heard(chat)[1].startswith("1 thread waiting")


def test_a_channel_that_failed_is_told_again(engine, clock):
    handle(engine, denied())
    with FaultyService(Reply(400), Reply()) as chat:
        worker = worker_of(engine, chat)
        for _ in range(3):
            worker.run_once()
            clock.advance(200)
    assert len(heard(chat)) == 2


def test_the_look_for_them_scans_no_table(make_engine, location):
    handle(engine := make_engine(ledger=location), denied())
    look = plans(engine.ledger, lambda ledger: ledger.store.notices.find_handled("channel"))
    assert "recovery_notices" in look[0] and "SCAN" not in look[0] and "Seq Scan" not in look[0]
