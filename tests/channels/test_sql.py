"""Every driver, against a real database."""

import asyncio
import gc
import sqlite3
import tempfile
import threading
from contextlib import closing, suppress
from urllib.parse import urlsplit

import aiosqlite
import asyncpg
import diskcache
import psycopg
import psycopg2
import psycopg2.extras
import pytest
import sqlalchemy
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.store.sqlite import SqliteStore
from sqlalchemy.ext.asyncio import create_async_engine

from recovery_engine.observe.sql import sqlite
from recovery_engine.observe.sql.parsing import Verb, statements_in
from tests.channels.kit import RETRIED, after, question_about
from tests.channels.servers import LosingProxy
from tests.kit import adds, on_thread, sqlite_saver, two_steps

INSERT = "insert into orders values ('private')"
COMMITTED = ["SQL INSERT orders: committed"]
UNDONE = ["rollback of a transaction that began before the attempt"]


class Plain:
    """A connection of the DB-API. It is opened before anything is guarded."""

    def __init__(self, connection):
        self.connection = connection

    def run(self, *script):
        for sql in script:
            if sql in ("commit()", "rollback()"):
                getattr(self.connection, sql[:-2])()
            else:
                self.connection.cursor().execute(sql)


class Alchemy(Plain):
    def run(self, *script):
        for sql in script:
            if sql in ("commit()", "rollback()"):
                super().run(sql)
            else:
                self.connection.execute(sqlalchemy.text(sql))


def alchemy(url, driver, **options):
    url = url.replace("postgresql:", f"postgresql+{driver}:")
    return Alchemy(
        sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, **options).connect()
    )


OVER_THE_NETWORK = {
    "psycopg": lambda url, auto: Plain(psycopg.connect(url, autocommit=auto)),
    "psycopg2": lambda url, auto: Plain(_with_autocommit(psycopg2.connect(url), auto)),
    "SQLAlchemy on pg8000": lambda url, auto: alchemy(url, "pg8000", **_isolation(auto)),
    "SQLAlchemy on psycopg": lambda url, auto: alchemy(url, "psycopg", **_isolation(auto)),
}


def _with_autocommit(connection, auto):
    connection.autocommit = auto
    return connection


def _isolation(auto):
    return {"isolation_level": "AUTOCOMMIT"} if auto else {}


@pytest.fixture(scope="module")
def url(postgres):
    url = postgres.new_database()
    with psycopg.connect(url) as connection:
        connection.execute("create table orders(item text not null)")
    return url


@pytest.fixture
def path(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as connection:
        connection.execute("create table orders(item text not null)")
    return tmp_path / "shop.db"


@pytest.fixture(params=["sqlite3", "SQLAlchemy on sqlite3", *OVER_THE_NETWORK])
def connect(request, path):
    def connect(auto=False):
        if request.param == "sqlite3":
            db = Plain(sqlite3.connect(path, isolation_level=None if auto else ""))
        elif request.param == "SQLAlchemy on sqlite3":
            db = alchemy(f"sqlite:///{path}", "", **_isolation(auto))
        else:
            db = OVER_THE_NETWORK[request.param](request.getfixturevalue("url"), auto)
        request.addfinalizer(db.connection.close)
        return db

    return connect


@pytest.mark.parametrize(
    ("script", "seen"),
    [
        ([INSERT, INSERT, "commit()"], COMMITTED),
        ([INSERT, "commit()", INSERT, "rollback()"], COMMITTED),
        ([INSERT], ["SQL INSERT orders: not committed"]),
        ([INSERT, "rollback()"], RETRIED),
        (["select * from orders where item = 'insert into x'", "commit()"], RETRIED),
        (["update orders set item = 'a' where item = 'none'", "commit()"], RETRIED),
        (["create table if not exists notes(a text)", "commit()"], RETRIED),
        (["savepoint a", INSERT, "rollback to savepoint a", "commit()"], RETRIED),
        ([INSERT, "savepoint a", INSERT, "rollback to savepoint a", "commit()"], COMMITTED),
    ],
)
def test_only_changed_rows_that_can_stay_bar_a_retry(engine, connect, script, seen):
    db = connect()
    assert after(engine, lambda: db.run(*script)) == seen


@pytest.mark.parametrize(
    ("before", "script", "seen"),
    [
        ([INSERT], [INSERT, "rollback()"], UNDONE),
        ([INSERT], ["rollback()"], UNDONE),
        (["savepoint a", INSERT], ["rollback to savepoint a"], UNDONE),
        ([INSERT], ["savepoint a", INSERT, "rollback to savepoint a"], RETRIED),
        ([INSERT], ["commit()", INSERT, "rollback()"], RETRIED),
        ([INSERT, "commit()"], ["select 1", INSERT, "rollback()"], RETRIED),
    ],
)
def test_a_rollback_of_the_callers_writes_bars_a_retry(engine, connect, before, script, seen):
    (db := connect()).run(*before)
    assert after(engine, lambda: db.run(*script)) == seen


def test_a_rollback_of_an_outer_steps_writes_bars_the_inner_step(engine, connect):
    def outer():
        db.run(INSERT)
        return after(engine, lambda: db.run(INSERT, "rollback()"))

    db = connect()
    assert engine.step(outer)() == UNDONE


def test_a_transaction_that_sqlalchemy_begins_in_the_attempt_is_its_own(engine, connect):
    def work():
        if isinstance(db, Alchemy):
            db.connection.begin()
        db.run(INSERT, "rollback()")

    db = connect()
    assert after(engine, work) == RETRIED


def test_sqlite_statements_that_tell_nothing_new_are_not_followed(engine, path, monkeypatch):
    def counted(connection, sql, *args, **kwargs):
        followed.append(sql)
        return statement(connection, sql, *args, **kwargs)

    followed, statement = [], sqlite.statement
    monkeypatch.setattr(sqlite, "statement", counted)
    with closing(sqlite3.connect(path)) as db:
        seen = after(engine, lambda: Plain(db).run(*[INSERT, "select 1"] * 50, "commit()"))
    assert (seen, followed) == (COMMITTED, [INSERT, "commit"])


@pytest.mark.parametrize(
    ("script", "seen"),
    [
        ([INSERT, INSERT, "rollback()", "begin", INSERT, "commit()"], COMMITTED),
        (["savepoint a", INSERT, "rollback to a", INSERT, "commit()"], COMMITTED),
        (["insert into orders select 1 where 0", INSERT, "commit()"], COMMITTED),
        ([INSERT, "insert or rollback into orders values (null)"], RETRIED),
    ],
)
def test_a_repeated_sqlite_statement_still_counts_when_it_matters(engine, path, script, seen):
    def work():
        with suppress(sqlite3.IntegrityError):
            Plain(db).run(*script)

    with closing(sqlite3.connect(path)) as db:
        assert after(engine, work) == seen


def fill(name, *more):
    with closing(sqlite3.connect(name)) as db:
        Plain(db).run("create table notes(a)", "insert into notes values (1)", "commit()", *more)


def test_a_scratch_database_of_the_attempts_own_is_no_effect(engine):
    def work():
        fill(":memory:", "insert into notes values (2)"), fill("")
        with tempfile.TemporaryDirectory() as folder, tempfile.NamedTemporaryFile() as file:
            fill(f"{folder}/scratch.db"), fill(file.name)

    assert after(engine, work) == RETRIED


def test_a_real_database_is_not_taken_for_a_scratch_one(engine, path):
    def after_many_scratch_ones():
        [fill(":memory:") for _ in range(20)], gc.collect()
        with closing(sqlite3.connect(path)) as db:
            Plain(db).run(INSERT, "commit()")

    def attached():
        fill(":memory:", f"attach '{path}' as shop", INSERT, "commit()")

    assert [after(engine, work) for work in (after_many_scratch_ones, attached)] == [COMMITTED] * 2


def test_an_outer_steps_scratch_database_is_real_to_an_inner_step(engine):
    def outer():
        with closing(sqlite3.connect(":memory:")) as db:
            db.execute("create table orders(item)")
            return after(engine, lambda: Plain(db).run(INSERT, "commit()"))

    assert engine.step(outer)() == COMMITTED


def test_filling_a_disk_cache_is_no_effect_but_counting_in_it_is(engine, tmp_path):
    def work():
        with diskcache.Cache(tmp_path) as cache:
            cache.set("a", 1), cache.get("a")

    assert after(engine, work) == RETRIED
    with diskcache.Cache(tmp_path) as cache:
        assert after(engine, lambda: cache.incr("a")) != RETRIED


def test_a_write_under_autocommit_is_seen_and_a_refused_one_is_not(engine, connect):
    def refused():
        with suppress(Exception):
            db.run("insert into orders values (null)")

    db = connect(auto=True)
    assert (after(engine, lambda: db.run(INSERT)), after(engine, refused)) == (COMMITTED, RETRIED)


@pytest.mark.parametrize("driver", OVER_THE_NETWORK)
@pytest.mark.parametrize(
    ("word", "auto", "acted"),
    [(b"COMMIT", False, 1), (b"private", True, 1), (b"private", False, 0)],
)
def test_a_lost_reply_matters_only_if_it_is_the_commits(engine, url, driver, word, auto, acted):
    def work():
        db = OVER_THE_NETWORK[driver](url.replace(str(port), str(proxy.port)), auto)
        db.run(INSERT, "commit()")

    port = urlsplit(url).port
    word = word.lower() if "pg8000" in driver else word
    with LosingProxy(port, word) as proxy:
        question = question_about(engine, work)
    assert question.effects == ("SQL INSERT orders: no answer",) * acted


def test_the_other_ways_to_write_with_sqlite3(engine, path):
    def in_with():
        with db:
            db.executemany("insert into orders values (?)", [("a",), ("b",)])

    def undone():
        with suppress(KeyError), db:
            db.execute(INSERT)
            raise KeyError

    def closed():
        with closing(sqlite3.connect(path)) as own:
            own.execute(INSERT)

    with closing(sqlite3.connect(path)) as db:
        script = lambda: db.executescript(f"begin; {INSERT}; commit;")  # noqa: E731
        returning = lambda: (db.execute(f"{INSERT} returning item").fetchall(), db.commit())  # noqa: E731
        seen = [after(engine, work) for work in (in_with, script, returning, undone, closed)]
    assert seen == [COMMITTED, COMMITTED, COMMITTED, RETRIED, RETRIED]


def test_a_connections_own_trace_is_kept_and_threads_can_share_it(engine):
    def read():
        return [db.execute("select ?", (number,)).fetchone() for number in range(2000)]

    def on_threads():
        threads = [threading.Thread(target=read) for _ in range(4)]
        [thread.start() for thread in threads], [thread.join() for thread in threads]

    traced = []
    with closing(sqlite3.connect(":memory:", check_same_thread=False, cached_statements=0)) as db:
        assert after(engine, on_threads) == RETRIED
        db.set_trace_callback(traced.append)
        engine.step(lambda: db.execute("select 1"))()
    assert traced == ["select 1"]


def test_the_other_ways_to_write_with_psycopg(engine, url):
    def copy():
        with db.transaction(), db.cursor().copy("copy orders from stdin") as rows:
            rows.write_row(["a"])

    def many():
        db.cursor().executemany(psycopg.sql.SQL("insert into orders values (%s)"), [["a"], ["b"]])

    def undone():
        with db.transaction():
            many()
            raise psycopg.Rollback

    def values():
        with closing(psycopg2.connect(url)) as old, old:
            cursor = old.cursor(cursor_factory=psycopg2.extras.DictCursor)
            psycopg2.extras.execute_values(cursor, "insert into orders values %s", [["a"]])

    with psycopg.connect(url, autocommit=True) as db:
        seen = [after(engine, work) for work in (copy, many, undone, values)]
    assert seen == [["SQL COPY orders: committed"], COMMITTED, RETRIED, COMMITTED]


@pytest.mark.parametrize("ending", ["commit", "rollback"])
@pytest.mark.parametrize("driver", ["aiosqlite", "asyncpg", "psycopg"])
@pytest.mark.parametrize("through", ["itself", "SQLAlchemy"])
def test_async_drivers(engine, request, path, driver, through, ending):
    url = f"sqlite:///{path}" if driver == "aiosqlite" else request.getfixturevalue("url")

    async def work():
        if through == "SQLAlchemy":
            named = url.replace(":", f"+{driver}:", 1)
            async with create_async_engine(named, poolclass=sqlalchemy.NullPool).connect() as db:
                await db.execute(sqlalchemy.text(INSERT))
                await getattr(db, ending)()
        elif driver == "asyncpg":
            async with asyncpg.create_pool(url, min_size=1) as pool, pool.acquire() as db:
                await (transaction := db.transaction()).start()
                await db.fetchval("insert into orders values ($1) returning item", "a")
                await getattr(transaction, ending)()
        else:
            opening = aiosqlite.connect(path) if driver == "aiosqlite" else None
            async with opening or await psycopg.AsyncConnection.connect(url) as db:
                await db.execute(INSERT)
                await getattr(db, ending)()

    assert after(engine, work) == (COMMITTED if ending == "commit" else RETRIED)


def test_checkpointers_stores_and_ledgers_are_no_effect(make_engine, postgres_url, tmp_path):
    def work():
        for saver in (sqlite_saver(), postgres):
            two_steps(adds("a"), saver).invoke({"trail": []}, on_thread())
        store.put(("users",), "1", {"likes": "tea"})
        after(make_engine(ledger=postgres_url), lambda: None)

    async def async_work():
        async with AsyncSqliteSaver.from_conn_string(str(tmp_path / "threads.db")) as saver:
            await two_steps(adds("a"), saver).ainvoke({"trail": []}, on_thread())

    with (
        PostgresSaver.from_conn_string(postgres_url) as postgres,
        SqliteStore.from_conn_string(":memory:") as store,
    ):
        postgres.setup(), store.setup()
        assert [after(make_engine(), each) for each in (work, async_work)] == [RETRIED] * 2


def test_a_neighbours_write_on_a_shared_connection_is_not_this_calls(engine):
    async def main():
        read, written = asyncio.Event(), asyncio.Event()

        async def reader():
            await db.execute("select * from orders")
            if not read.is_set():
                read.set()
                await written.wait()
                raise ConnectionRefusedError
            return "read"

        async def writer():
            await read.wait()
            await db.execute(INSERT)
            written.set()

        async with aiosqlite.connect(":memory:", isolation_level=None) as db:
            await db.execute("create table orders(item)")
            return await asyncio.gather(engine.step(reader)(), engine.step(writer)())

    assert asyncio.run(main()) == ["read", None]


@pytest.mark.parametrize(
    ("sql", "name"),
    [
        ('/* a; b */ INSERT OR REPLACE INTO "Orders" VALUES (1)', 'INSERT "Orders"'),
        ("-- it's\nupdate shop.orders as o set paid = 1", "UPDATE shop.orders"),
        ("with old as (delete from orders returning *) select * from old", "DELETE orders"),
        ("with new as (select 1) insert into orders select * from new", "INSERT orders"),
        ("select 1; call pay(3)", "CALL pay"),
        ("select transfer_funds(1, 2)", "SELECT transfer_funds"),
        ("do $$ begin insert into t values ('x'); end $$", "DO"),
        ("select replace(a, 'x', 'y') from orders for update", None),
        ("with a as (select 1) select * from a -- ; delete from orders", None),
        ("copy orders to stdout", None),
        ("explain select 'it''s; drop'", None),
    ],
)
def test_a_write_is_named_by_its_verb_and_table(sql, name):
    assert [each.name for each in statements_in(sql) if each.verb is Verb.WRITE] == [name] * bool(
        name
    )
