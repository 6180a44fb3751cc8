"""Observe pymongo's collections, sync and async. Motor runs the sync ones on a pool.

pymongo's own listeners would miss every client that was made before them.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any

from recovery_engine.core.signals import is_a
from recovery_engine.diagnosis.writes import Risk
from recovery_engine.observe.reporting import proves_a_refusal, report
from recovery_engine.observe.transactions import Transaction
from recovery_engine.observe.wrapping import Observing, Wrap, Wrappers, around

_SETS = frozenset({"$set", "$unset", "$setOnInsert", "$addToSet", "$pull", "$pullAll"})
_SETS |= {"$min", "$max", "$currentDate"}
_IN_SEVERAL_STEPS = ("insert_many", "update_many", "delete_many", "bulk_write")
# A repeat of these takes the next document that matches, as from a queue.
_TAKES = ("find_one_and_update", "find_one_and_replace", "find_one_and_delete")
_OTHERS = ("insert_one", "update_one", "replace_one", "delete_one")


def _risk(operation: str, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> Risk:
    if operation == "bulk_write":
        requests = args[0] if args else kwargs["requests"]
        return max(map(_risk_in_bulk, requests)) if isinstance(requests, list) else Risk.WRITE
    if operation.startswith("update"):
        return _risk_of_update(args[1] if len(args) > 1 else kwargs.get("update"))
    return Risk.REPEATABLE if operation.startswith(("replace", "delete")) else Risk.WRITE


def _risk_in_bulk(request: Any) -> Risk:
    return _risk(type(request).__name__.lower(), (), {"update": getattr(request, "_doc", None)})


def _risk_of_update(update: object) -> Risk:
    return Risk.REPEATABLE if isinstance(update, Mapping) and set(update) <= _SETS else Risk.WRITE


def _write(operation: str, collection: Any, *args: Any, **kwargs: Any) -> Observing:
    what = f"MongoDB {operation} {collection.name}"
    made = report(what, _risk(operation, args, kwargs))
    given = (kwargs.get("session"), *args)
    session = next((each for each in given if getattr(each, "in_transaction", 0) is True), None)
    result, error = yield
    if session is not None:
        Transaction.of(session, is_open=True).add(what, made)
    elif error is not None:
        made.failed(refused=_is_refusal(error, operation))
    elif _changed_nothing(result, operation, kwargs):
        made.withdraw()
    else:
        made.done()


def _is_refusal(error: BaseException, operation: str) -> bool:
    if operation in _IN_SEVERAL_STEPS:
        return is_a(error, "ServerSelectionTimeoutError")
    return is_a(error, "WriteError") or proves_a_refusal(error)


def _changed_nothing(result: Any, operation: str, options: Mapping[str, Any]) -> bool:
    if operation in _TAKES:
        return result is None and not options.get("upsert")
    is_counted = operation.startswith("update") and result.acknowledged
    return bool(is_counted and not result.modified_count and result.upserted_id is None)


def _start(session: Any, *args: Any, **kwargs: Any) -> Observing:
    Transaction.of(session, is_open=session.in_transaction)
    yield


def _commit(session: Any) -> Observing:
    transaction = Transaction.of(session, is_open=session.in_transaction)
    _, error = yield
    # The server gives this label only to a transaction that it has aborted.
    aborted = hasattr(error, "has_error_label") and error.has_error_label(  # type: ignore[union-attr]
        "TransientTransactionError"
    )
    transaction.roll_back() if aborted else transaction.commit(answered=error is None)


def _abort(session: Any) -> Observing:
    transaction = Transaction.of(session, is_open=session.in_transaction)
    yield
    transaction.roll_back()


def _collection(name: str) -> dict[str, Wrap]:
    operations = (*_IN_SEVERAL_STEPS, *_TAKES, *_OTHERS)
    return {f"{name}.{each}": around(partial(_write, each)) for each in operations}


def _session(name: str) -> dict[str, Wrap]:
    return {
        f"{name}.start_transaction": around(_start),
        f"{name}.commit_transaction": around(_commit),
        f"{name}.abort_transaction": around(_abort),
    }


WRAPPERS: Wrappers = {
    "pymongo.synchronous.collection": _collection("Collection"),
    "pymongo.synchronous.client_session": _session("ClientSession"),
    "pymongo.asynchronous.collection": _collection("AsyncCollection"),
    "pymongo.asynchronous.client_session": _session("AsyncClientSession"),
}
