"""Answer a JSON-RPC request. Every error is returned as a response, and none is raised.

The SDK's own dispatcher is not used: it sends and logs the text of errors and of bad params.
"""

import uuid
from collections.abc import AsyncIterator, Mapping
from typing import Any

from a2a.server.routes.common import serialize_list_tasks_response
from a2a.types import SendMessageRequest, StreamResponse, Task
from a2a.utils.constants import VERSION_HEADER
from a2a.utils.error_handlers import build_error_details
from a2a.utils.errors import (
    JSON_RPC_ERROR_CODE_MAP,
    A2AError,
    InternalError,
    UnsupportedOperationError,
)
from a2a.utils.task import apply_history_length
from starlette.concurrency import run_in_threadpool as off_loop

from recovery_engine.a2a.addresses import (
    CORRELATION_HEADER,
    correlation_id_in,
    usable_correlation_id,
)
from recovery_engine.a2a.requests import decode, read_params, route
from recovery_engine.a2a.store import StoredTask
from recovery_engine.a2a.tasks import TaskService
from recovery_engine.a2a.updates import AT_REST, TERMINAL, replies_directly
from recovery_engine.a2a.versions import CURRENT, OLD, Operation, Version

Response = dict[str, Any]
Responses = Response | AsyncIterator[Response]


class RpcRequest:
    """Answers one request. Without `can_stream`, a streaming method gives only the final task."""

    def __init__(self, tasks: TaskService, headers: Mapping[str, str], *, can_stream: bool) -> None:
        self._tasks, self._can_stream = tasks, can_stream
        self._asked_version = headers.get(VERSION_HEADER, "")
        self._correlation_id = usable_correlation_id(headers.get(CORRELATION_HEADER))
        self._id: str | int | None = None
        self._version: Version = CURRENT
        self._errors_in_stream = False

    async def answer(self, request: object) -> Responses:
        try:
            return await self._carry_out(*await off_loop(self._read, request))
        except Exception as error:
            response = await self._error(error)
            return _only(response) if self._errors_in_stream else response

    def _read(self, request: object) -> tuple[Operation, Any]:
        data = decode(request)
        self._id = data.get("id")
        # A 0.3 client reads only frames. In 1.0 a stream that opens counts as a success.
        old_streams = OLD.method("stream"), OLD.method("subscribe")
        self._errors_in_stream = self._can_stream and data.get("method") in old_streams
        self._version, operation = route(data, self._asked_version)
        return operation, read_params(self._version, operation, data.get("params", {}))

    async def _carry_out(self, operation: Operation, params: Any) -> Responses:
        tasks, write_task = self._tasks, self._version.write_task
        match operation:
            case "get":
                task = (await tasks.get(params.id)).task
                return self._result(write_task(apply_history_length(task, params)))
            case "cancel":
                return self._result(write_task((await tasks.cancel(params.id)).task))
            case "list":
                page = await tasks.list(params)
                return self._result(serialize_list_tasks_response(page, params.include_artifacts))
            case "subscribe":
                return await self._subscribe(params.id)
        return await self._send(params, streaming=operation == "stream")

    async def _send(self, request: SendMessageRequest, *, streaming: bool) -> Responses:
        given = self._correlation_id or correlation_id_in(request.message.metadata)
        self._correlation_id = given or str(uuid.uuid4())
        record = await self._tasks.accept(request.message, self._correlation_id)
        later, options = self._tasks.follow(record, AT_REST), request.configuration
        if streaming and self._can_stream:
            return self._stream(apply_history_length(record.task, options), later)
        if streaming or not options.return_immediately:
            record = await _last(record, later)
            if not streaming and replies_directly(record.task):
                return self._event(message=record.task.status.message)
        return self._event(task=apply_history_length(record.task, options))

    async def _subscribe(self, id: str) -> Responses:
        record = await self._tasks.get(id)
        if record.state in TERMINAL:
            raise UnsupportedOperationError("The task has ended, so it has no more updates")
        # In 1.0 a subscription outlasts a question. In 0.3 a question is a stream's final event.
        lasting = self._can_stream and self._version is CURRENT
        later = self._tasks.follow(record, TERMINAL if lasting else AT_REST)
        if self._can_stream:
            return self._stream(record.task, later)
        return self._event(task=(await _last(record, later)).task)

    async def _stream(
        self, task: Task, later: AsyncIterator[StoredTask]
    ) -> AsyncIterator[Response]:
        where = {"task_id": task.id, "context_id": task.context_id}
        try:
            yield self._event(task=task)
            async for record in later:
                for artifact in record.task.artifacts:
                    whole = {"artifact": artifact, "last_chunk": True}
                    yield self._event(artifact_update=where | whole)
                yield self._event(status_update=where | {"status": record.task.status})
        except Exception as error:
            yield await self._error(error)

    def _event(self, **payload: Any) -> Response:
        return self._result(self._version.write_event(StreamResponse(**payload)))

    def _result(self, result: Any) -> Response:
        return {"jsonrpc": "2.0", "id": self._id, "result": result}

    async def _error(self, error: Exception) -> Response:
        if not isinstance(error, A2AError):
            correlation_id = self._correlation_id or str(uuid.uuid4())
            told = await off_loop(self._tasks.agent.incidents.report, error, correlation_id)
            # The metadata of an ErrorInfo holds only strings.
            names = ("code", "category", "retry_after")
            data = {name: str(told[name]) for name in names if told[name] is not None}
            error = InternalError(data=data | {"correlation_id": correlation_id})
        response = error_response(error, self._id)
        if self._version is not CURRENT:
            response["error"]["data"] = error.data or {}
        return response


def error_response(error: A2AError, id: str | int | None = None) -> Response:
    # The SDK's own builder raises for a parse error.
    code = JSON_RPC_ERROR_CODE_MAP.get(type(error), JSON_RPC_ERROR_CODE_MAP[InternalError])
    told = {"code": code, "message": error.message, "data": build_error_details(error)}
    return {"jsonrpc": "2.0", "id": id, "error": told}


async def _only(response: Response) -> AsyncIterator[Response]:
    yield response


async def _last(record: StoredTask, later: AsyncIterator[StoredTask]) -> StoredTask:
    async for newer in later:
        record = newer
    return record
