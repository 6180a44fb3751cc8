"""Run the served graph for one task, and turn its progress and its end into updates."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from typing import Any

from a2a.types import Message
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage, convert_to_messages
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.pregel import Pregel
from langgraph.types import Command, Interrupt

from recovery_engine.a2a import updates
from recovery_engine.a2a.parts import content_of, part, parts_of, value_of
from recovery_engine.a2a.store import StoredTask
from recovery_engine.a2a.updates import Update
from recovery_engine.core.clock import Clock
from recovery_engine.core.modes import Async
from recovery_engine.core.signals import control_flow
from recovery_engine.diagnosis import Failure
from recovery_engine.graph.checkpointer import awaitable, is_async
from recovery_engine.graph.internals.task import STREAM_EVENTS
from recovery_engine.protocol.answers import is_an_answer
from recovery_engine.protocol.end_users import from_end_user
from recovery_engine.protocol.errors import Stopped
from recovery_engine.protocol.questions import STOPS, Answer, is_escalation

Tell = Callable[[Update], Awaitable[None]]

_STRUCTURED = "Returning structured response"
"""How `create_agent` begins its last message when a tool call gave the structured response."""


class ServedGraph:
    """Runs the graph, with one thread for each A2A context. A crash leaves as an exception."""

    def __init__(
        self, graph: Any, name: str, redact: Callable[[str], str], *, trust_callers: bool
    ) -> None:
        if not isinstance(graph, Pregel):
            raise TypeError(
                f"Serving needs a compiled graph, not {type(graph).__name__}. "
                "Pass what builder.compile(checkpointer=...) returns."
            )
        if "messages" not in graph.channels:
            raise ValueError("A served graph needs `messages` in its state, as MessagesState has.")
        self._graph: Any = graph
        self._can_pause = isinstance(graph.checkpointer, BaseCheckpointSaver)
        self._ready = not self._can_pause
        self._redact, self._trusts_callers = redact, trust_callers
        self._mark = {"a2a_agent": name}
        """Goes into the checkpoints' metadata, because a thread outlasts its pruned tasks."""

    async def has_thread(self, thread_id: str) -> bool:
        if not self._can_pause:
            return False
        saver = (await self._runnable()).checkpointer
        return await saver.aget_tuple({"configurable": {"thread_id": thread_id}}) is not None

    async def began_a_task_on(self, thread_id: str) -> bool:
        saver, where = (await self._runnable()).checkpointer, {"thread_id": thread_id}
        config, only = {"configurable": where}, {"filter": self._mark, "limit": 1}
        with suppress(NotImplementedError):
            return bool([saved async for saved in saver.alist(config, **only)])
        with suppress(NotImplementedError):  # A checkpointer need not list its history.
            return bool(await asyncio.to_thread(lambda: list(saver.list(config, **only))))
        return False

    async def start(self, record: StoredTask, tell: Tell) -> Update:
        message = record.task.history[0]
        said = HumanMessage(content_of(message.parts), id=message.message_id)
        return await self._run(record, {"messages": [said]}, tell)

    async def carry_on(
        self, paused: StoredTask, message: Message | None, first: Answer | None, tell: Tell
    ) -> Update:
        """Resume a paused task with the ledger's answer, `first`, or else with `message`."""
        state = await (await self._runnable()).aget_state(_config(paused))
        if not state.created_at:
            raise Failure(
                "The checkpointer no longer holds this task's thread",
                category="transient",
                hint="Serve the graph with a checkpointer that survives a restart.",
            )
        if first is not None and first.choice in STOPS and _errors(state):
            return updates.STOPPED
        pause = next((p for p in _pauses(state) if _name(p) == paused.asked), None)
        if pause is not None and first is not None:
            update = await self._run(paused, Command(resume={pause.id: first.given()}), tell)
            # If the step refused that answer, the question is open again for the caller's.
            if message is None or update.asked != paused.asked:
                return update
        if pause is not None and message is not None:
            answer = _answer(pause, message)
            if is_escalation(pause.value) and not self._trusts_callers:
                if _is_a_message(answer, _pauses(state)):  # It starts a new turn.
                    return await self._run(paused, Command(resume=answer), tell)
                answer = from_end_user(answer)
            return await self._run(paused, Command(resume={pause.id: answer}), tell)
        if errors := _errors(state):
            raise RuntimeError(f"The thread failed when it was resumed elsewhere: {errors[0]}")
        if state.next and not _pauses(state):
            return await self._run(paused, None, tell)
        return self._resting(paused, state)

    async def _run(self, record: StoredTask, input: Any, tell: Tell) -> Update:
        graph, config = await self._runnable(), _config(record)
        values: dict[str, Any] = {}
        stream = graph.astream(
            input,
            config | {"metadata": self._mark},
            stream_mode=["custom", "updates", "values"],
            subgraphs=True,
            durability="sync" if self._can_pause else None,
        )
        refused = paused = False
        try:
            async with aclosing(stream):
                async for namespace, mode, chunk in stream:
                    if mode == "values":
                        values = values if namespace else chunk
                    elif mode == "updates" and "__interrupt__" in chunk:
                        paused = True
                    elif update := updates.STEP_DONE if mode == "updates" else self._told(chunk):
                        await tell(update)
        except Exception as error:
            if isinstance(signal := control_flow(error), Stopped):
                return updates.STOPPED
            if signal is None or not isinstance(input, Command):
                raise
            refused = True  # The answer does not fit the interrupt's schema.
        if self._can_pause:
            return self._resting(record, await graph.aget_state(config), refused=refused)
        if paused:
            raise Failure(
                "The graph paused, and without a checkpointer nothing can resume it",
                category="configuration",
                hint="Compile the graph with a checkpointer.",
            )
        return _completed(values, record)

    def _resting(self, record: StoredTask, state: Any, *, refused: bool = False) -> Update:
        if pauses := _pauses(state):
            # Questions from parallel branches are put one at a time.
            pause = next((p for p in pauses if _name(p) == record.asked), pauses[0])
            return updates.question(
                pause.value,
                _name(pause),
                record.correlation_id,
                refused=refused,
                trusted=self._trusts_callers,
            )
        if state.next:
            return updates.AT_BREAKPOINT
        return _completed(state.values, record)

    def _told(self, event: Any) -> Update | None:
        """Return the update for a recovery or progress event. Other events stay private."""
        match event:
            case {"type": "recovery"}:
                return updates.recovering(event)
            case {"progress": str(text)}:
                return updates.progress(self._redact(text))
        return None

    async def _runnable(self) -> Any:
        if not self._ready:
            saver = self._graph.checkpointer
            if not await is_async(saver, Async(Clock())):
                self._graph = self._graph.copy({"checkpointer": awaitable(saver)})
            self._ready = True
        return self._graph


def _config(record: StoredTask) -> dict[str, Any]:
    where = {"thread_id": record.task.context_id, "correlation_id": record.correlation_id}
    return {"configurable": where | {STREAM_EVENTS: True}}


def _pauses(state: Any) -> list[Interrupt]:
    return [pause for task in state.tasks if task.result is None for pause in task.interrupts]


def _errors(state: Any) -> list[Any]:
    return [task.error for task in state.tasks if task.error is not None]


def _name(pause: Interrupt) -> dict[str, Any]:
    question = pause.value.get("id") if is_escalation(pause.value) else None
    return {"interrupt": pause.id, "question": question}


def _answer(pause: Interrupt, message: Message) -> Any:
    """Read the answer in a message. An escalation's answer may come as JSON in a text part."""
    answer = value_of(message.parts)
    if is_escalation(pause.value) and isinstance(answer, str):
        with suppress(ValueError, RecursionError):
            if isinstance(parsed := json.loads(answer), dict):
                return parsed
    return answer


def _is_a_message(said: Any, pauses: list[Interrupt]) -> bool:
    return isinstance(said, str) and all(
        is_escalation(pause.value) and not is_an_answer(pause.value, said) for pause in pauses
    )


def _completed(values: Any, record: StoredTask) -> Update:
    """End the task with the last thing that the agent said in it, which may be nothing."""
    messages = values.get("messages") or []
    messages = convert_to_messages(messages if isinstance(messages, list) else [messages])
    for message in reversed(messages):
        if message.id == record.task.history[0].message_id:
            break
        # A tool with `return_direct` has the last word.
        direct = message is messages[-1] and isinstance(message, ToolMessage)
        if isinstance(message, AIMessage) or (direct and vars(message)["status"] != "error"):
            parts, structured = parts_of(message), values.get("structured_response")
            if direct and structured is not None and message.text.startswith(_STRUCTURED):
                parts = [part(structured)]
            as_message = message.response_metadata.get("a2a_reply") == "message"
            return updates.completed(parts, direct=as_message)
    return updates.completed([])
