from contextlib import suppress

import pymongo
import pytest
from pymongo import InsertOne, UpdateOne

from tests.channels.kit import RETRIED, after, question_about
from tests.channels.servers import LosingProxy, free_port

pytestmark = [pytest.mark.slow, pytest.mark.conda]
DIRECT = {"directConnection": True}


@pytest.fixture
def orders(mongo_port):
    with pymongo.MongoClient("127.0.0.1", mongo_port, **DIRECT) as client:
        client.shop.orders.delete_many({})
        client.shop.orders.insert_one({"_id": 1, "paid": 0})
        yield client.shop.orders


def duplicate(orders):
    with suppress(pymongo.errors.DuplicateKeyError):
        orders.insert_one({"_id": 1})


def transaction(orders, *, fails):
    client = orders.database.client
    with suppress(KeyError), client.start_session() as session, session.start_transaction():
        orders.insert_one({}, session=session)
        if fails:
            raise KeyError


@pytest.mark.parametrize(
    ("work", "seen"),
    [
        (lambda orders: orders.insert_one({"card": "private"}), "insert_one orders"),
        (lambda orders: orders.insert_many([{}, {}]), "insert_many orders"),
        (lambda orders: orders.update_one({}, {"$inc": {"paid": 1}}), "update_one orders"),
        (lambda orders: orders.find_one_and_delete({}), "find_one_and_delete orders"),
        (lambda orders: orders.bulk_write([InsertOne({})]), "bulk_write orders"),
        (lambda orders: transaction(orders, fails=False), "insert_one orders: committed"),
        (lambda orders: transaction(orders, fails=True), None),
        (lambda orders: list(orders.find()), None),
        (lambda orders: orders.update_one({"_id": 1}, {"$set": {"paid": 1}}), None),
        (lambda orders: orders.update_one({"_id": 2}, {"$inc": {"paid": 1}}), None),
        (lambda orders: orders.bulk_write([UpdateOne({}, {"$set": {"a": 1}})]), None),
        (lambda orders: orders.delete_one({"_id": 1}), None),
        (duplicate, None),
    ],
)
def test_only_a_write_whose_repeat_changes_the_result_bars_a_retry(engine, orders, work, seen):
    assert after(engine, lambda: work(orders)) == ([f"MongoDB {seen}"] if seen else RETRIED)


def test_aborting_the_callers_transaction_bars_a_retry(engine, orders):
    with orders.database.client.start_session() as session:
        session.start_transaction()
        orders.insert_one({}, session=session)
        [seen] = after(engine, session.abort_transaction)
    assert seen.startswith("rollback")


def test_the_async_client(engine, mongo_port):
    async def work():
        async with pymongo.AsyncMongoClient("127.0.0.1", mongo_port, **DIRECT) as client:
            await client.shop.orders.insert_one({})

    assert after(engine, work) == ["MongoDB insert_one orders"]


def test_an_insert_with_no_reply_is_not_made_again(engine, orders, mongo_port):
    with (
        LosingProxy(mongo_port, b"insert") as proxy,
        pymongo.MongoClient("127.0.0.1", proxy.port, **DIRECT) as lossy,
    ):
        question = question_about(engine, lambda: lossy.shop.orders.insert_one({"new": True}))
    assert question.effects == ("MongoDB insert_one orders: no answer",)
    assert orders.count_documents({"new": True}) == 1


def test_an_insert_that_found_no_server_is_retried(engine):
    with pymongo.MongoClient("127.0.0.1", free_port(), serverSelectionTimeoutMS=10) as away:
        assert question_about(engine, lambda: away.a.b.insert_one({})).tried == "retry x3"
