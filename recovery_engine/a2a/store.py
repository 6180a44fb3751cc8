"""Keep tasks in a database. A change is saved only if the task is unchanged since it was read."""

import time
import uuid
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sql
from a2a.types import Artifact, ListTasksRequest, Message, Role, Task, TaskState
from a2a.utils.task import ListTasksCursor

from recovery_engine.a2a.addresses import correlation_id_in
from recovery_engine.a2a.parts import part
from recovery_engine.a2a.updates import AT_REST, Update
from recovery_engine.core.lease import Lease
from recovery_engine.ledger.database import Database, Location
from recovery_engine.ledger.journal import Journal, storable
from recovery_engine.ledger.ledger import Store
from recovery_engine.ledger.tables import task_messages, tasks
from recovery_engine.ledger.tasks import file_beside
from recovery_engine.protocol.questions import short_id


@dataclass(frozen=True, slots=True)
class StoredTask:
    """One version of a task."""

    task: Task
    created_at: float
    version: int = 0
    asked: dict[str, Any] | None = None

    @property
    def state(self) -> TaskState:
        return self.task.status.state

    @property
    def correlation_id(self) -> str:
        return str(correlation_id_in(self.task.metadata))

    def after(self, update: Update, answer: Message | None = None) -> "StoredTask":
        """Return the next version. Its history keeps questions and answers, but no progress."""
        task = Task()
        task.CopyFrom(self.task)
        where = {"task_id": task.id, "context_id": task.context_id}
        if self.state in AT_REST and task.status.HasField("message"):
            task.history.append(task.status.message)
        if answer is not None:
            task.history.append(answer)
            task.history[-1].context_id = task.context_id
        task.status.Clear()
        task.status.state = update.state
        task.status.timestamp.GetCurrentTime()
        if update.says:
            said = Message(role=Role.ROLE_AGENT, parts=map(part, update.says), **where)
            said.message_id = str(uuid.uuid4())
            task.status.message.CopyFrom(said)
        if update.reply:
            task.artifacts.append(
                Artifact(artifact_id=str(uuid.uuid4()), name="reply", parts=update.reply)
            )
        return StoredTask(task, self.created_at, self.version + 1, update.asked)


def beside(ledger: Database) -> Location:
    """Return where tasks are kept unless the server is told otherwise."""
    return file_beside(ledger) or ledger.url.render_as_string(hide_password=False)


class TaskStore:
    """One agent's tasks. Its methods block, and raise LedgerError if the database fails."""

    def __init__(self, location: Location, agent: str) -> None:
        self._database = Database(location, create=True)
        self._tables = Store(Journal(self._database, time.time))
        self._agent = agent

    def get(self, id: str) -> StoredTask | None:
        return next(iter(self._find(self._select(tasks.c.id == storable(id)))), None)

    def made_by(self, message: Message) -> StoredTask | None:
        """Return the task that this message started or answered, if it has been here before."""
        seen = sql.select(task_messages.c.task_id).where(task_messages.c.key == self._key(message))
        return next(iter(self._find(self._select(tasks.c.id.in_(seen)))), None)

    def in_context(self, context_id: str, *states: TaskState) -> list[StoredTask]:
        where = [tasks.c.state.in_(states)] if states else []
        query = self._select(tasks.c.context_id == context_id, *where)
        return self._find(query if states else query.limit(1))

    def lease(self, id: str) -> Lease:
        """Return the task's lease, not yet taken. A task's run holds it from start to end."""
        # No context id may hold a tab, so a caller cannot name a thread after this lease.
        return Lease(self._tables, f"task\t{id}")

    def begin(self, record: StoredTask, message: Message | None) -> Lease | None:
        """Take the task's lease and store the version that starts a run. None if another won."""
        lease, stored = self.lease(record.task.id), False
        if lease.take():
            try:
                if message is not None and record.version == 0:
                    stored = self._add(record, message)
                else:
                    stored = self.save(record, message)
            finally:
                if not stored:
                    lease.release()
        return lease if stored else None

    def save(self, record: StoredTask, answer: Message | None = None) -> bool:
        """Store a task's next version. Return False if another change came first."""
        unchanged = tasks.c.id == record.task.id, tasks.c.version == record.version - 1
        change = tasks.update().where(*unchanged).values(_row(record))
        with self._database.writing(durable=record.state in AT_REST) as connection:
            saved = connection.execute(change).rowcount == 1
            if saved and answer is not None:
                self._note(connection, answer, record.task.id)
        return saved

    def working(self) -> list[StoredTask]:
        return self._find(self._select(tasks.c.state.not_in(AT_REST)))

    def page(
        self, asked: ListTasksRequest, after: ListTasksCursor | None, size: int
    ) -> tuple[list[StoredTask], int]:
        """Return up to `size` matching tasks, last changed first, and how many match in all."""
        where = []
        if asked.context_id:
            where.append(tasks.c.context_id == storable(asked.context_id))
        if asked.status:
            where.append(tasks.c.state == asked.status)
        if asked.HasField("status_timestamp_after"):
            where.append(
                tasks.c.changed_ns >= _in_range(asked.status_timestamp_after.ToNanoseconds())
            )
        query = self._select(*where)
        with self._database.reading() as connection:
            total = connection.scalar(query.with_only_columns(sql.func.count(tasks.c.id)))
        if after is not None:
            position = _in_range(after.timestamp_ns or 0), storable(after.task_id)
            query = query.where(sql.tuple_(tasks.c.changed_ns, tasks.c.id) < position)
        query = query.order_by(tasks.c.changed_ns.desc(), tasks.c.id.desc()).limit(size)
        return self._find(query), total or 0

    def close(self) -> None:
        self._database.close()

    def _add(self, record: StoredTask, message: Message) -> bool:
        """Store a new task. Return False if its message has one already."""
        task = record.task
        row = {"id": task.id, "agent": self._agent, "context_id": task.context_id}
        with self._database.writing(durable=True) as connection:
            if not self._note(connection, message, task.id):
                return False
            # A caller may repeat the message with the context that it was given meanwhile.
            self._note(
                connection,
                Message(message_id=message.message_id, context_id=task.context_id),
                task.id,
            )
            connection.execute(tasks.insert(), row | _row(record))
        return True

    def _select(self, *where: sql.ColumnElement[bool]) -> Any:
        return sql.select(tasks).where(tasks.c.agent == self._agent, *where)

    def _find(self, query: Any) -> list[StoredTask]:
        with self._database.reading() as connection:
            rows = connection.execute(query).all()
        return [StoredTask(Task.FromString(r.body), r.created_at, r.version, r.asked) for r in rows]

    def _key(self, message: Message) -> str:
        scope = self._agent, message.task_id or message.context_id, message.message_id
        return short_id(repr(scope), 32)

    def _note(self, connection: sql.Connection, message: Message, task_id: str) -> bool:
        add = self._database.insert(task_messages).on_conflict_do_nothing()
        add = add.returning(task_messages.c.key)
        return bool(connection.execute(add, {"key": self._key(message), "task_id": task_id}).all())


def _row(record: StoredTask) -> dict[str, Any]:
    return {
        "state": record.state,
        "changed_ns": record.task.status.timestamp.ToNanoseconds(),
        "version": record.version,
        "body": record.task.SerializeToString(),
        "asked": record.asked,
        "created_at": record.created_at,
    }


def _in_range(nanoseconds: int) -> int:
    return max(0, min(nanoseconds, 2**63 - 1))
