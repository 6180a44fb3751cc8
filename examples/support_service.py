"""A streaming support service, as each of the two kinds of chat server.

    python examples/support_service.py            # a server that reads interrupts
    python examples/support_service.py --never    # one that does not: pause="never"

It serves an agent with FastAPI, and plays a customer who asks for a refund while the model's
provider is down. The first server parks the thread, and a worker delivers the answer late. The
second says that it is sorry, and the customer asks again. The payment service then loses its reply
to the refund, so `reconcile` looks it up.

It needs `pip install fastapi uvicorn langchain-openai` and no key; mock_model.py says how to use a
real provider. A real service would also authenticate its customers, and keep its outbox in a
database.
"""

import asyncio
import json
import re
import socket
import sys
import tempfile
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import httpx
import uvicorn
from fastapi import Body, FastAPI
from fastapi.responses import StreamingResponse
from langchain.agents import create_agent
from langchain.tools import ToolRuntime
from langchain_core.messages import AIMessage, RemoveMessage
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.types import Command
from mock_model import Messages, calls, chat_model, fails, says

from recovery_engine import Applied, Engine, Escalated, NotApplied, Policy, Resumed, current_attempt
from recovery_engine.testing import FaultyService, Reply, Request

READS_INTERRUPTS = Policy.unattended(run_deadline=2)
"""A customer is kept waiting for two seconds of retries at most. Then the thread is parked."""
NEVER_PAUSES = Policy.unattended(run_deadline=2, pause="never")

SORRY = "We are sorry: that did not work. Please try again in a moment."
UNSURE = "We cannot tell whether that went through. Please contact us before you ask again."

Lines = AsyncIterator[dict[str, str]]


@dataclass
class Customer:
    id: str


def support_agent(engine: Engine, model: Any, payments: httpx.AsyncClient, saver: Any) -> Any:
    async def refund(order: str, runtime: ToolRuntime[Customer]) -> str:
        """Refund one of the customer's orders."""
        key = {"Idempotency-Key": current_attempt().idempotency_key}
        asked = {"customer": runtime.context.id, "order": order}
        return (await payments.post("/refunds", json=asked, headers=key)).raise_for_status().text

    async def find_refund(order: str) -> Applied | NotApplied:
        """The attempt is the one whose outcome is unknown."""
        found = await payments.get("/refunds", params={"key": current_attempt().idempotency_key})
        return NotApplied() if found.status_code == 404 else Applied(found.raise_for_status().text)

    middleware = engine.middleware({"refund": {"idempotent": False, "reconcile": find_refund}})
    return create_agent(
        model, [refund], middleware=[middleware], context_schema=Customer, checkpointer=saver
    )


async def turn(agent: Any, input: Any, customer: str) -> Lines:
    """Run one turn. Each customer has one thread, which goes by the customer's id."""
    modes = ["messages", "updates"]
    stream = agent.astream(input, thread(customer), context=Customer(customer), stream_mode=modes)
    async for mode, chunk in stream:
        if mode == "messages" and isinstance(chunk[0], RemoveMessage):
            yield {"remove": chunk[0].id}  # That reply broke off, and another follows.
        elif mode == "messages" and isinstance(chunk[0], AIMessage):
            yield {"id": chunk[0].id, "text": chunk[0].text}
        elif mode == "updates" and "__interrupt__" in chunk:
            yield {"id": "notice", "text": chunk["__interrupt__"][0].value["user_message"]}


async def reading_interrupts(agent: Any, customer: str, text: str) -> Lines:
    """Pass the text to a paused thread as its answer. The engine takes it as the next message."""
    is_paused = bool((await agent.aget_state(thread(customer))).interrupts)
    input = Command(resume=text) if is_paused else {"messages": [("user", text)]}
    async for line in turn(agent, input, customer):
        yield line


async def never_pausing(agent: Any, customer: str, text: str) -> Lines:
    """Start a turn for each message. What the engine cannot mend is raised as `Escalated`."""
    try:
        async for line in turn(agent, {"messages": [("user", text)]}, customer):
            yield line
    except Escalated as failure:
        yield {"id": "notice", "text": UNSURE if failure.escalation.may_have_acted else SORRY}


def thread(customer: str) -> dict[str, Any]:
    return {"configurable": {"thread_id": customer}}


def create_app(
    engine: Engine, chat: Any, model: Any, payments_url: str, checkpoints: Path
) -> FastAPI:
    """`chat` is `reading_interrupts` or `never_pausing`, to suit the engine's policy."""
    outbox: dict[str, list[str]] = defaultdict(list)

    async def deliver(resumed: Resumed) -> None:
        if resumed.outcome == "finished":
            outbox[resumed.thread_id].append(resumed.output["messages"][-1].text)
        elif resumed.outcome == "stopped":
            outbox[resumed.thread_id].append("We are sorry: we could not complete your request.")

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with (
            AsyncSqliteSaver.from_conn_string(str(checkpoints)) as saver,
            httpx.AsyncClient(base_url=payments_url) as payments,
        ):
            app.state.agent = agent = support_agent(engine, model, payments, saver)
            async with engine.worker(agent, context_for=Customer, on_resumed=deliver):
                yield

    app = FastAPI(lifespan=lifespan)

    @app.post("/customers/{customer}/messages")
    async def say(customer: str, text: Annotated[str, Body(embed=True)]) -> StreamingResponse:
        lines = (json.dumps(line) + "\n" async for line in chat(app.state.agent, customer, text))
        return StreamingResponse(lines, media_type="application/x-ndjson")

    @app.get("/customers/{customer}/outbox")
    async def late_answers(customer: str) -> list[str]:
        return outbox.get(customer, [])

    return app


# The rest stands in for the provider, the payment service and the customer.


def mock_agent(messages: Messages) -> Reply:
    last = messages[-1]
    if last["role"] == "tool":
        return says(f"The payment service says: {json.loads(last['content'])['status']}.")
    order = re.search(r"\d+", last["content"])
    return calls("refund", order=order[0]) if order else says("Which order is this about?")


class MockPayments:
    """It makes every refund that it is sent, and loses its reply to the first."""

    def __init__(self) -> None:
        self.refunds: list[dict[str, str]] = []

    def __call__(self, request: Request) -> Reply:
        if request.method == "GET":
            found = [refund for refund in self.refunds if request.path.endswith(refund["key"])]
            return Reply(body=found[0]) if found else Reply(404)
        refund = json.loads(request.body) | {"key": request.headers["idempotency-key"]}
        self.refunds.append(refund | {"status": f"order {refund['order']} is refunded"})
        return Reply(body=self.refunds[-1], drop=len(self.refunds) == 1)


@asynccontextmanager
async def customer_of(app: FastAPI) -> AsyncIterator[httpx.AsyncClient]:
    """Serve the app on loopback, and give a client for one customer."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None))
        serving = asyncio.create_task(server.serve([listener]))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/customers/c7"
        try:
            async with httpx.AsyncClient(base_url=url, timeout=60) as client:
                yield client
        finally:
            server.should_exit = True
            await serving


async def shown(client: httpx.AsyncClient, text: str) -> str:
    """Send a message, and return what a browser would be showing at the end of the reply."""
    replies: dict[str, str] = defaultdict(str)
    async with client.stream("POST", "messages", json={"text": text}) as response:
        async for line in response.aiter_lines():
            match json.loads(line):
                case {"remove": id}:
                    replies.pop(id, None)
                case {"id": id, "text": more}:
                    replies[id] += more
    return "".join(replies.values())


async def late_answer(client: httpx.AsyncClient) -> str:
    while not (late := (await client.get("outbox")).json()):
        await asyncio.sleep(0.1)
    return late[-1]


async def play_customer(client: httpx.AsyncClient, engine: Engine) -> None:
    async def ask(text: str) -> str:
        print(f"Customer: {text}\nAgent:    {(reply := await shown(client, text))}")
        return reply

    await ask("I want my money back.")
    if await ask("Please refund order 1042.") == SORRY:
        await asyncio.sleep(3)
        await ask("Please refund order 1042.")
    elif any(question.parked for question in await asyncio.to_thread(engine.ledger.pending)):
        print(f"Later:    {await late_answer(client)}")


async def main(never: bool) -> None:
    outage = fails(503, "overloaded", "The server is overloaded.", retry_after=3)
    policy, chat = (
        (NEVER_PAUSES, never_pausing) if never else (READS_INTERRUPTS, reading_interrupts)
    )
    with (
        tempfile.TemporaryDirectory() as folder,
        Engine(Path(folder, "ledger.db"), policy=policy) as engine,
        FaultyService(payments := MockPayments()) as service,
        chat_model(mock_agent, outage, mock_agent) as model,
    ):
        app = create_app(engine, chat, model, service.url, Path(folder, "checkpoints.db"))
        async with customer_of(app) as client:
            await play_customer(client, engine)
        print(f"\nRefunds made: {len(payments.refunds)}\nThe ledger:")
        for incident in reversed(engine.ledger.incidents()):
            tried = ", ".join(attempt.strategy for attempt in incident.attempts)
            print(f"  {incident.step:8}{incident.code:21}{incident.result:11}{tried}")


if __name__ == "__main__":
    asyncio.run(main(never="--never" in sys.argv))
