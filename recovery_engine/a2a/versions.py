"""Convert between the JSON of A2A 1.0 or 0.3 and the SDK's 1.0 types, used everywhere else."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from a2a import types
from a2a.compat.v0_3 import conversions as convert
from a2a.compat.v0_3 import types as old
from google.protobuf.json_format import MessageToDict, ParseDict
from pydantic import BaseModel

from recovery_engine.a2a.updates import AT_REST

Operation = Literal["send", "stream", "get", "cancel", "subscribe", "list", "push", "card"]

_REQUESTS: dict[Operation, Any] = {
    "send": types.SendMessageRequest,
    "stream": types.SendMessageRequest,
    "get": types.GetTaskRequest,
    "cancel": types.CancelTaskRequest,
    "subscribe": types.SubscribeToTaskRequest,
    "list": types.ListTasksRequest,
}
_OLD_REQUESTS: dict[Operation, tuple[type[BaseModel], Callable[[Any], Any]]] = {
    "send": (old.SendMessageRequest, convert.to_core_send_message_request),
    "stream": (old.SendMessageRequest, convert.to_core_send_message_request),
    "get": (old.GetTaskRequest, convert.to_core_get_task_request),
    "cancel": (old.CancelTaskRequest, convert.to_core_cancel_task_request),
    "subscribe": (old.TaskResubscriptionRequest, convert.to_core_subscribe_to_task_request),
}


@dataclass(frozen=True, slots=True)
class Version:
    """Protocol 1.0. A method that reads raises if the data does not fit."""

    number: str
    methods: dict[str, Operation]

    def method(self, operation: Operation) -> str:
        return next(name for name, known in self.methods.items() if known == operation)

    def read_params(self, operation: Operation, params: Any) -> Any:
        return ParseDict(params, _REQUESTS[operation](), ignore_unknown_fields=True)

    def write_message(self, message: types.Message) -> Any:
        """Return the params of a call that sends `message` and waits for its task."""
        return {"message": MessageToDict(message)}

    def read_task(self, result: Any) -> types.StreamResponse:
        return self.read_event({"task": result})

    def write_task(self, task: types.Task) -> Any:
        return MessageToDict(task)

    def read_event(self, result: Any) -> types.StreamResponse:
        ParseDict(result, event := types.StreamResponse(), ignore_unknown_fields=True)
        return event

    def write_event(self, event: types.StreamResponse) -> Any:
        return MessageToDict(event)


class _OldVersion(Version):
    def read_params(self, operation: Operation, params: Any) -> Any:
        model, to_core = _OLD_REQUESTS[operation]
        return to_core(model.model_validate({"id": 0, "params": params}))

    def write_message(self, message: types.Message) -> Any:
        said = _dump(convert.to_compat_message(message))
        return {"message": said, "configuration": {"blocking": True}}

    def read_task(self, result: Any) -> types.StreamResponse:
        return self.read_event(result)

    def write_task(self, task: types.Task) -> Any:
        return _dump(convert.to_compat_task(task))

    def read_event(self, result: Any) -> types.StreamResponse:
        response = old.SendStreamingMessageSuccessResponse(result=_with_ids(result))
        return convert.to_core_stream_response(response)

    def write_event(self, event: types.StreamResponse) -> Any:
        result = _dump(convert.to_compat_stream_response(event).result)
        if event.HasField("status_update"):
            # The SDK leaves this false for a question, though the stream ends there.
            result["final"] = event.status_update.status.state in AT_REST
        return result


def _with_ids(data: Any) -> Any:
    """Fill in, as empty, the ids that 0.3 requires and some peers leave out."""
    if isinstance(data, list):
        return [_with_ids(item) for item in data]
    if not isinstance(data, dict):
        return data
    holders = ("status", "message", "history", "artifact", "artifacts")
    inner = {key: _with_ids(data[key]) for key in holders if key in data}
    return {"contextId": "", "messageId": "", "artifactId": ""} | data | inner


def _dump(model: BaseModel) -> dict[str, Any]:
    return model.model_dump(mode="json", by_alias=True, exclude_none=True)


CURRENT = Version(
    "1.0",
    {
        "SendMessage": "send",
        "SendStreamingMessage": "stream",
        "GetTask": "get",
        "CancelTask": "cancel",
        "SubscribeToTask": "subscribe",
        "ListTasks": "list",
        "CreateTaskPushNotificationConfig": "push",
        "GetTaskPushNotificationConfig": "push",
        "ListTaskPushNotificationConfigs": "push",
        "DeleteTaskPushNotificationConfig": "push",
        "GetExtendedAgentCard": "card",
    },
)
OLD = _OldVersion(
    "0.3",
    {
        "message/send": "send",
        "message/stream": "stream",
        "tasks/get": "get",
        "tasks/cancel": "cancel",
        "tasks/resubscribe": "subscribe",
        "tasks/pushNotificationConfig/set": "push",
        "tasks/pushNotificationConfig/get": "push",
        "tasks/pushNotificationConfig/list": "push",
        "tasks/pushNotificationConfig/delete": "push",
        "agent/getAuthenticatedExtendedCard": "card",
    },
)
VERSIONS = (CURRENT, OLD)


def version_named(text: str) -> Version | None:
    """Return the version that this number names, ignoring a patch number."""
    number = ".".join([*text.strip().split("."), "0"][:2])
    return next((version for version in VERSIONS if version.number == number), None)
