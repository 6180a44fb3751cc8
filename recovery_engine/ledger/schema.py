"""Bring a database to the current schema, and refuse one from a newer release."""

import os
import threading
from collections.abc import Callable

from sqlalchemy import Connection, inspect

from recovery_engine.ledger.tables import Row
from recovery_engine.resources import shipped

REVISIONS = tuple(f"{number:04}" for number in range(1, 11))
"""Every revision in migrations/, oldest first. Importing Alembic to find out costs 0.5 s."""

VERSION_TABLE = "recovery_version"
_ADVISORY_LOCK = 0x7265636F76657279

# Alembic keeps its context in module globals.
_migrating = threading.Lock()


def _forget_parent() -> None:
    global _migrating
    _migrating = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_parent)


def revision(connection: Connection) -> str | None:
    """Return the database's revision, or None if it holds no ledger."""
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    return connection.exec_driver_sql(f"SELECT version_num FROM {VERSION_TABLE}").scalar()


def lock(connection: Connection) -> None:
    """Make others who call this wait until the transaction ends. SQLite does that unasked."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_ADVISORY_LOCK})")


def is_absent(connection: Connection) -> bool:
    """Return whether none of our tables exist. Release 0.1.0 stored tasks with no revision."""
    return {VERSION_TABLE, *Row.metadata.tables}.isdisjoint(inspect(connection).get_table_names())


def create(connection: Connection) -> None:
    """Make a new ledger as the migrations would, without the time that they take to load."""
    Row.metadata.create_all(connection, checkfirst=False)
    connection.exec_driver_sql(
        f"CREATE TABLE {VERSION_TABLE} (version_num VARCHAR(32) NOT NULL, "
        f"CONSTRAINT {VERSION_TABLE}_pkc PRIMARY KEY (version_num))"
    )
    connection.exec_driver_sql(f"INSERT INTO {VERSION_TABLE} VALUES ('{REVISIONS[-1]}')")


def prepare_upgrade() -> Callable[[Connection], None]:
    """Load Alembic, which is too slow to do under the lock, and return what applies revisions."""
    from alembic import command
    from alembic.config import Config

    def upgrade(connection: Connection) -> None:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(shipped("migrations")).replace("%", "%%"))
        with _migrating:
            command.upgrade(config, "head")

    return upgrade
