from contextlib import suppress

import pytest
import redis
import redis.asyncio
from redis.backoff import NoBackoff
from redis.retry import Retry

from tests.channels.kit import RETRIED, after, question_about
from tests.channels.servers import LosingProxy, free_port

ONCE = {"retry": Retry(NoBackoff(), 0)}


@pytest.fixture
def db(redis_port):
    with redis.Redis(port=redis_port) as db:
        db.flushall()
        db.rpush("jobs", "a", "b")
        yield db


def locked(db):
    with db.lock("door", timeout=5):
        db.get("key")


def of_the_wrong_type(db):
    with suppress(redis.ResponseError):
        db.incr("jobs")


@pytest.mark.parametrize(
    ("work", "seen"),
    [
        (lambda db: db.incr("paid"), "INCRBY"),
        (lambda db: db.lpush("jobs", "private"), "LPUSH"),
        (lambda db: db.lpop("jobs"), "LPOP"),
        (lambda db: db.set("claim", 1, nx=True, ex=5), "SETNX"),
        (lambda db: db.publish("news", "x"), "PUBLISH"),
        (lambda db: db.register_script("return redis.call('incr', 'n')")(), "EVALSHA"),
        (lambda db: db.pipeline().set("a", 1).xadd("log", {"a": 1}).execute(), "XADD"),
        (lambda db: db.pipeline().lrange("jobs", 0, 0).ltrim("jobs", 1, -1).execute(), "LTRIM"),
        (
            lambda db: db.pipeline().lrange("jobs", 0, -1).delete("jobs").execute(),
            "DEL after a read",
        ),
        (lambda db: (db.set("cached", 1), db.delete("cached")), None),
        (lambda db: db.sadd("seen", 1), "SADD"),
        (lambda db: db.setbit("seen", 1, 1), "SETBIT"),
        (lambda db: db.zadd("due", {"a": 1}, nx=True), "ZADDNX"),
        (lambda db: (db.zadd("due", {"a": 1}), db.zrem("due", "a")), "ZREM"),
        (lambda db: (db.zadd("due", {"a": 1}), db.zremrangebyrank("due", 0, 0)), "ZREMRANGEBYRANK"),
        (lambda db: (db.hset("h", "a", 1), db.hdel("h", "a")), "HDEL"),
        (lambda db: db.pipeline().get("none").delete("none").srem("none", 1).execute(), None),
        (lambda db: (db.get("a"), db.set("nx", "nx"), db.hset("h", "a", 1), db.delete("a")), None),
        (lambda db: db.pipeline().set("a", 1).get("a").execute(), None),
        (lambda db: db.pipeline().incr("never sent"), None),
        (lambda db: db.lpop("empty"), None),
        (locked, None),
        (of_the_wrong_type, None),
    ],
)
def test_only_a_command_whose_repeat_changes_the_result_bars_a_retry(engine, db, work, seen):
    assert after(engine, lambda: work(db)) == ([f"Redis {seen}"] if seen else RETRIED)


def test_the_async_client(engine, redis_port):
    async def work():
        async with redis.asyncio.Redis(port=redis_port) as db:
            await db.incr("paid")
            await db.pipeline().rpush("list", 1).execute()

    assert after(engine, work) == ["Redis INCRBY", "Redis RPUSH"]


def test_a_cluster(engine, redis_cluster_port):
    async def async_work():
        async with redis.asyncio.RedisCluster("127.0.0.1", redis_cluster_port) as db:
            await db.incr("paid")
            await db.pipeline().rpush("list", 1).execute()

    def work():
        db.incr("paid")
        (pipeline := db.pipeline()).rpush("list", 1)
        pipeline.execute()

    with redis.RedisCluster("127.0.0.1", redis_cluster_port) as db:
        seen = [after(engine, each) for each in (work, async_work)]
    assert seen == [["Redis INCRBY", "Redis RPUSH"]] * 2


def test_a_command_with_no_reply_is_not_sent_again(engine, db, redis_port):
    with LosingProxy(redis_port, b"paid") as proxy, redis.Redis(port=proxy.port, **ONCE) as lossy:
        write = question_about(engine, lambda: lossy.incr("paid"))
        read = question_about(engine, lambda: lossy.get("paid"))
    assert (write.effects, db.get("paid")) == (("Redis INCRBY: no answer",), b"1")
    assert read.tried == "retry x3"


def test_a_command_that_never_left_is_retried(engine):
    with redis.Redis(port=free_port(), **ONCE) as away:
        assert question_about(engine, lambda: away.incr("paid")).tried == "retry x3"


def test_setting_a_key_bars_an_unsafe_step(engine, db):
    assert after(engine, lambda: db.set("a", 1), idempotent=False) == ["Redis SET"]
