"""Tasks that the first release stored, in tables that it made outside the migrations.

Its server was sent "hello" and "ask", each with that word as the message's id and context.
Release 0.2.0 kept the same rows in a database at revision 0006.
"""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
from a2a.types import Task, TaskState
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import interrupt
from sqlalchemy import create_engine, text

from recovery_engine import Ledger
from recovery_engine.a2a import create_app
from recovery_engine.a2a.store import beside
from recovery_engine.ledger import schema
from recovery_engine.ledger.database import Database
from recovery_engine.ledger.tables import Row
from recovery_engine.resources import shipped
from tests.a2a.wire import call, reply_of, says, state_of, tell
from tests.kit import sqlite_saver

STORED = Path(__file__).parent / "0.1.0" / "tasks"


def work(state):
    said = state["messages"][-1].text
    return says(interrupt("which?") if said == "ask" else said)


@pytest.fixture(params=[None, "0006"], ids=["0.1.0", "0.2.0"])
def database(request, location, tmp_path):
    kind = "postgres" if "://" in location else "sqlite"
    tasks = (STORED / f"{kind}.sql").read_text()
    if kind == "postgres":
        import psycopg

        with psycopg.connect(location) as connection:
            connection.execute(tasks)
    else:
        with closing(sqlite3.connect(tmp_path / "ledger.tasks.db")) as connection:
            connection.executescript(tasks)
    database = create_engine(Database(beside(Database(location, create=False)), create=False).url)
    if request.param:
        with database.begin() as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(shipped("migrations")))
            command.upgrade(config, request.param)
    yield database
    database.dispose()


@pytest.fixture
def app(make_engine, location, database):
    kind = "postgres" if "://" in location else "sqlite"
    saver = sqlite_saver()
    saver.conn.executescript((STORED / f"{kind}-checkpoints.sql").read_text())
    graph = StateGraph(MessagesState).add_node(work).add_edge(START, "work").compile(saver)
    app = create_app(graph, engine=make_engine(ledger=location))
    yield app
    app.state.tasks.agent.store.close()


def stored(app, word):
    return call(app, "ListTasks", contextId=word, includeArtifacts=True).get("tasks", [])


def test_stored_tasks_are_read_found_by_their_message_and_answered(app, location):
    [done], [waiting] = stored(app, "hello"), stored(app, "ask")
    assert reply_of(done) == "hello"
    record = app.state.tasks.agent.store.get(done["id"])
    assert record.correlation_id == done["metadata"]["correlation_id"]
    assert tell(app, "hello", messageId="hello", contextId="hello")["id"] == done["id"]
    assert reply_of(tell(app, "blue", taskId=waiting["id"])) == "blue"
    tasks = Database(beside(Database(location, create=False)), create=False)
    with closing(tasks), tasks.reading() as connection:
        options = {"version_table": schema.VERSION_TABLE, "compare_type": True}
        context = MigrationContext.configure(connection, opts=options)
        assert compare_metadata(context, Row.metadata) == []


def test_a_task_that_was_stored_as_working_has_failed(app, database):
    with database.begin() as connection:
        ours = "WHERE context_id = 'ask'"
        task = Task.FromString(
            connection.scalar(text(f"SELECT body FROM recovery_a2a_tasks {ours}"))
        )
        task.status.state = TaskState.TASK_STATE_WORKING
        connection.execute(
            text(f"UPDATE recovery_a2a_tasks SET state = :state, body = :body {ours}"),
            {"state": task.status.state, "body": task.SerializeToString()},
        )
    assert [state_of(task) for task in stored(app, "ask")] == ["failed"]


def test_they_can_be_pruned_before_a_server_has_opened_them(app, location):
    with closing(Ledger(location, now=lambda: time.time() + 10 * 365 * 86_400)) as ledger:
        assert ledger.prune("30d").tasks == 1
    assert stored(app, "hello") == []
    assert [state_of(task) for task in stored(app, "ask")] == ["input_required"]
