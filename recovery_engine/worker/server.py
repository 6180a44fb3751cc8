"""Resume threads on a LangGraph server. `Target` describes the methods."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self

import httpx
from langgraph_sdk import get_client
from langgraph_sdk.errors import NotFoundError, UnprocessableEntityError

from recovery_engine.core.lease import Busy, Lease
from recovery_engine.core.recent import Recent
from recovery_engine.ledger.claims import ran_here
from recovery_engine.ledger.questions import Paused
from recovery_engine.ledger.runs import StoredRun
from recovery_engine.ledger.writes import BegunWrite
from recovery_engine.protocol.errors import Stopped
from recovery_engine.worker.target import STEERING, CutOff, Guard, Objection, TaskState, ThreadState

_SET_BY_THE_SERVER = (
    *("run_id", "thread_id", "graph_id", "assistant_id"),
    *("checkpoint_id", "checkpoint_ns", "checkpoint_map"),
)
_SERVER_PREFIXES = ("__", "langgraph_")
_HEADERS = ("x-", "langsmith-")
_GAVE_A_CONTEXT = "__context_provided__"
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1", "0.0.0.0", "::")


def checked_url(url: str) -> str:
    try:
        address = httpx.URL(url)
    except httpx.InvalidURL:
        address = httpx.URL()
    if address.scheme not in ("http", "https") or not address.host:
        raise ValueError("A server's address is an HTTP URL, such as http://127.0.0.1:2024.")
    return url


class ServerGraph:
    """An async client for one server. The SDK takes any API key from the environment."""

    lacks_context = False

    def __init__(self, url: str) -> None:
        self._client, self._address = get_client(url=checked_url(url)), _address(url)
        self._found: Recent[None] = Recent(size=10_000)
        """The ids of the questions whose thread this client has seen on the server."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *raised: object) -> None:
        await self._client.aclose()

    async def objection(self, paused: Paused, run: StoredRun) -> Objection | None:
        thread_id, checkpoint_id = str(paused.question.thread_id), paused.origin.checkpoint_id
        with suppress(NotFoundError, UnprocessableEntityError):
            state = await self._client.threads.get_state(thread_id, checkpoint_id=checkpoint_id)
            if state["created_at"] is not None and not paused.is_about_its_run:
                self._found.keep(paused.question.id, None)
                return None
        return Objection("the worker's server does not have its checkpoint")

    async def deleted(self, paused: Paused, run: StoredRun) -> bool:
        if not (paused.question.id in self._found or self._asked_here(run)):
            return False
        try:
            await self._client.threads.get(str(paused.question.thread_id))
        except NotFoundError:
            # A proxy says 404 too, and so does another project's server that took over the port.
            with suppress(NotFoundError):
                return bool(await self._client.assistants.search(graph_id=run.graph))
        return False

    def _asked_here(self, run: StoredRun) -> bool:
        """Return whether this server asked, and has no login that could hide the thread."""
        if not run.server or run.behind_auth:
            return False
        local = self._address[0] == _THIS_MACHINE[0]
        return _address(run.server) == self._address and (not local or ran_here(run.process))

    def guard_at(self, namespace: str) -> Guard:
        return "there"  # A server does not show its code.

    async def has_finished(self, run: StoredRun, write: BegunWrite) -> bool:
        return False  # The ledger notes no writes of a server's runs.

    async def noted_writes(self, run: StoredRun) -> list[str]:
        return []

    async def state(self, run: StoredRun) -> ThreadState:
        thread_id = str(run.thread_id)
        # In this order, a run that ends between the two reads cannot leave a stale checkpoint.
        thread = await self._client.threads.get(thread_id)
        state = await self._client.threads.get_state(thread_id)
        tasks = [
            TaskState(
                name=task["name"],
                done=task["result"] is not None,
                failed=task["error"] is not None,
                interrupts={pause["id"]: pause["value"] for pause in task["interrupts"]},
                # An idle thread that did not fail rests where the server was told to stop it.
                at_breakpoint=thread["status"] == "interrupted" and not state["interrupts"],
            )
            for task in state["tasks"]
        ]
        checkpoint_id = state["checkpoint"].get("checkpoint_id") or ""
        return ThreadState.of(checkpoint_id, tasks, running=thread["status"] == "busy")

    async def latest_checkpoint(self, thread_id: str) -> str:
        return (await self.state(StoredRun(thread_id=thread_id))).checkpoint_id

    async def steerings_since(self, thread_id: str, checkpoint_id: str) -> list[str]:
        history = self._client.threads.get_history
        latest = await asyncio.gather(
            *(history(thread_id, limit=1, metadata={"source": source}) for source in STEERING)
        )
        return [
            source
            for source, found in zip(STEERING, latest, strict=True)
            if any(
                (each["checkpoint"].get("checkpoint_id") or "") > checkpoint_id for each in found
            )
        ]

    async def run(
        self, run: StoredRun, answers: dict[str, Any], lease: Lease, stop: str | None
    ) -> Any:
        """Run the thread on. The server keeps two runs apart by itself, so `lease` is unused."""
        thread_id = str(run.thread_id)
        with _unreachable_cuts_off():
            output = await self._client.runs.wait(
                thread_id,
                **await self._like_the_last_run(thread_id, run),
                command={"resume": answers} if answers else None,
                durability="sync",
                multitask_strategy="reject",
                on_disconnect="continue",
                raise_error=False,
            )
        match output:
            case {"__error__": {"error": Stopped.__name__, "message": message}}:
                raise Stopped(message)
            case {"__error__": {"error": kind, "message": message}}:
                raise RuntimeError(f"{kind}: {message}")
        return output

    async def _like_the_last_run(self, thread_id: str, run: StoredRun) -> dict[str, Any]:
        """Return the assistant, config and context of the latest run. No checkpoint has them."""
        runs: list[Any] = await self._client.runs.list(thread_id, limit=1)
        if not runs:
            return {"assistant_id": run.graph}
        given = runs[0].get("kwargs") or {}
        config = given.get("config") or {}
        same = {"assistant_id": runs[0]["assistant_id"], "config": {}}
        if "recursion_limit" in config:
            same["config"]["recursion_limit"] = config["recursion_limit"]
        # The server fills each of these two from the other, and refuses a run that has both. Only
        # from a context does it drop the keys that the graph's context schema lacks.
        configurable, context = config.get("configurable") or {}, given.get("context")
        if context and (configurable.get(_GAVE_A_CONTEXT) or context.keys() - configurable.keys()):
            same["context"] = context
        else:
            # The copy in the context lacks what the server added, such as a request's headers.
            own = context
            if own is None:  # An older server keeps no such copy.
                own = {n: v for n, v in configurable.items() if not n.startswith(_HEADERS)}
            if user_id := configurable.get("user_id"):
                own = own | {"user_id": user_id}  # Or the server would put in the worker's.
            same["config"]["configurable"] = {
                name: value
                for name, value in own.items()
                if name not in _SET_BY_THE_SERVER and not name.startswith(_SERVER_PREFIXES)
            }
        if correlation_id := run.correlation_id:
            same["metadata"] = {"correlation_id": correlation_id}
        return same | {name: given.get(name) for name in ("interrupt_before", "interrupt_after")}


def _address(url: str) -> tuple[str, int | None, str]:
    parsed = httpx.URL(url)
    host = _THIS_MACHINE[0] if parsed.host in _THIS_MACHINE else parsed.host
    return host, parsed.port, parsed.path.rstrip("/")


@contextmanager
def _unreachable_cuts_off() -> Iterator[None]:
    try:
        yield
    except httpx.HTTPError as error:
        # `runs.wait` raises httpx's own error, where the SDK's other calls raise ConflictError.
        if isinstance(error, httpx.HTTPStatusError) and error.response.status_code == 409:
            raise Busy from None
        raise CutOff from error
