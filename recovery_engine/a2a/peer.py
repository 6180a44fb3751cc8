"""Send one message to another agent over JSON-RPC, and follow its task until it ends or asks.

The SDK's own client is not used: it raises nothing for a failed task, and drops an error's data.
"""

import asyncio
import ssl
import uuid
from contextlib import aclosing
from dataclasses import dataclass
from functools import cache
from typing import Any

import httpx
from a2a.client.card_resolver import parse_agent_card
from a2a.client.transports.http_helpers import parse_sse_stream
from a2a.types import Message, StreamResponse
from a2a.utils.constants import VERSION_HEADER

from recovery_engine.a2a import addresses, replies
from recovery_engine.a2a.parts import Content
from recovery_engine.a2a.replies import Diagnose, PeerReply, Question
from recovery_engine.a2a.versions import OLD, VERSIONS, Operation, Version, version_named
from recovery_engine.core.effects import Report
from recovery_engine.diagnosis import Category, Effect, Failure
from recovery_engine.observe.reporting import report

A_MESSAGE = "a message to an A2A agent"
"""How a sent message is named in a call's list of effects."""

_CONNECT_SECONDS = 10
_LONGEST_POLL = 2
_TAKES_NO_MESSAGE = (-32004, -32602)
"""The error codes with which servers refuse a message to a task that has ended."""


@dataclass(frozen=True, slots=True)
class Interface:
    url: httpx.URL
    version: Version
    tenant: str
    streams: bool
    runs_once: bool
    """Whether the card promises to run a repeated message once."""


@dataclass(slots=True)
class Receipt:
    """What is known of a message that may have been sent before."""

    unheard: bool = False
    """Whether it went out, with no reply since."""
    task_id: str = ""
    """The task that it has started, if that was last seen working."""


class Peer:
    def __init__(self, url: httpx.URL, token: str | None, timeout: float) -> None:
        self.url, self._token, self._timeout = url, token, timeout
        self._interface: Interface | None = None

    async def send(
        self, message: Message, receipt: Receipt, correlation_id: str | None, diagnose: Diagnose
    ) -> Content | Question:
        """Make one attempt to send the message, or to follow the task that it has started.

        Whatever goes wrong is raised as a Failure. `receipt` is kept up to date, also on a cancel.
        """
        reply, sent, was_unheard = PeerReply(diagnose), False, receipt.unheard
        reply.task.id = receipt.task_id
        write: Report | None = None
        try:
            async with asyncio.timeout(self._timeout), await self._client(correlation_id) as client:
                interface = self._interface = self._interface or await self._discover(client)
                call = _Delivery(
                    client, interface, self._credentials(interface.url), reply, diagnose
                )
                if not receipt.task_id:
                    if not interface.runs_once:
                        if was_unheard:
                            raise replies.not_resent()
                        write = report(A_MESSAGE)
                    sent = receipt.unheard = True
                    await call.send(message)
                await call.follow()
            receipt.unheard = False
        except Exception as error:
            failure = self._failure_for(error, diagnose, sent=sent)
            if sent and not reply.is_working and replies.was_turned_away(failure):
                receipt.unheard = was_unheard
            elif write is not None and not reply.is_working:
                replies.put_in_doubt(failure)
            reply.correct_effect(failure)
            raise failure from None
        finally:
            if reply.is_working:
                receipt.task_id, receipt.unheard = reply.task.id, False
            if write is not None:
                write.failed(refused=False) if receipt.unheard else write.withdraw()
        try:
            return reply.outcome()
        except ValueError:
            raise replies.malformed("reply") from None

    def _failure_for(self, error: Exception, diagnose: Diagnose, *, sent: bool) -> Failure:
        if isinstance(error, Failure):
            return error
        if isinstance(error, TimeoutError):
            why = f"The agent's task did not end within {self._timeout:g} s"
            failure = Failure(why, category=Category.TRANSIENT, code="TIMEOUT", effect="possible")
        else:
            failure = replies.unreached(diagnose(error), self._why_no_token(error))
            self._interface = None  # The agent may come back with another card.
        failure.effect = failure.effect if sent else Effect.NONE
        return failure

    async def _client(self, correlation_id: str | None) -> httpx.AsyncClient:
        """Make a client for one call, since calls may come from different event loops."""
        return httpx.AsyncClient(
            headers={addresses.CORRELATION_HEADER: correlation_id} if correlation_id else None,
            timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
            verify=await asyncio.to_thread(_trusted),
            trust_env=not addresses.is_loopback(self.url.host),
        )

    def _credentials(self, url: httpx.URL) -> dict[str, str]:
        same_origin = (url.scheme, url.netloc) == (self.url.scheme, self.url.netloc)
        return {"Authorization": f"Bearer {self._token}"} if self._token and same_origin else {}

    def _why_no_token(self, error: Exception) -> str | None:
        if not isinstance(error, httpx.HTTPStatusError) or error.response.status_code != 401:
            return None
        if self._token and not self._credentials(error.request.url):
            return (
                "The card names another origin, which gets no token. Give that origin as the url."
            )
        return None

    async def _discover(self, client: httpx.AsyncClient) -> Interface:
        given = str(self.url).rstrip("/")
        bases = dict.fromkeys([given, given.removesuffix(addresses.RPC_PATH)])
        places = [base + path for base in bases for path in addresses.CARD_PATHS]
        for place in [given] if given.endswith(".json") else places:
            response = await self._get(client, httpx.URL(place))
            if response.status_code != 404:
                card = replies.decoded(response.raise_for_status().content, "card")
                return _interface_in(card, response.url)
        raise _misconfigured("There is no agent card at that address", "Check the agent's url.")

    async def _get(self, client: httpx.AsyncClient, url: httpx.URL) -> httpx.Response:
        for _ in range(5):
            response = await client.get(url, headers=self._credentials(url))
            if response.next_request is None:
                break
            url = response.next_request.url
        return response


@dataclass(frozen=True, slots=True)
class _Delivery:
    client: httpx.AsyncClient
    interface: Interface
    credentials: dict[str, str]
    reply: PeerReply
    diagnose: Diagnose

    async def send(self, message: Message) -> None:
        params = self.interface.version.write_message(message)
        try:
            await self._request("stream" if self.interface.streams else "send", params)
        except Failure as failure:
            if (
                not message.task_id
                or (failure.details or {}).get("rpc_code") not in _TAKES_NO_MESSAGE
            ):
                raise
            # An earlier send of this answer, or someone else's answer, may have got there first.
            self.reply.task.id = message.task_id
            await self._request("get", {"id": message.task_id})
            if self.reply.asks:
                raise

    async def follow(self) -> None:
        wait = 0.05
        while not self.reply.at_rest:
            await asyncio.sleep(wait := min(2 * wait, _LONGEST_POLL))
            await self._request("get", {"id": self.reply.task.id})

    async def _request(self, operation: Operation, params: dict[str, Any]) -> None:
        interface, version = self.interface, self.interface.version
        params = params | ({"tenant": interface.tenant} if interface.tenant else {})
        call = {"jsonrpc": "2.0", "id": str(uuid.uuid4()), "method": version.method(operation)}
        accept = "text/event-stream" if operation == "stream" else "application/json"
        headers = self.credentials | {VERSION_HEADER: version.number, "Accept": accept}
        posting = self.client.stream(
            "POST", interface.url, json=call | {"params": params}, headers=headers
        )
        async with posting as response:
            kind = response.headers.get("content-type", "").lower()
            if response.is_success and kind.startswith("text/event-stream"):
                return await self._read_stream(
                    response, answering="taskId" in params.get("message", ())
                )
            await response.aread()
        self._take(response.raise_for_status().content, operation)
        if not (self.reply.at_rest or self.reply.task.id):
            raise replies.malformed("reply")

    async def _read_stream(self, response: httpx.Response, *, answering: bool) -> None:
        async with aclosing(parse_sse_stream(response)) as events:
            async for _, data in events:
                if data and self._take(data, "stream").HasField("status_update"):
                    answering = False
                # A stream may open with the task as it was before the answer, still asking.
                if self.reply.at_rest and not (answering and self.reply.asks):
                    return
        if not self.reply.at_rest:
            raise Failure(
                "The agent's stream ended before its task did",
                category=Category.TRANSIENT,
                code="INCOMPLETE_RESPONSE",
                effect=Effect.POSSIBLE,
            )

    def _take(self, body: str | bytes, operation: Operation) -> StreamResponse:
        frame, version = replies.decoded(body, "reply"), self.interface.version
        if frame.get("error") is not None:
            raise replies.refused(frame["error"], self.diagnose)
        read = version.read_task if operation == "get" else version.read_event
        try:
            self.reply.take(event := read(frame["result"]))
        except Exception:  # The parsers raise many kinds, and quote the peer in them.
            raise replies.malformed("reply") from None
        return event


def _interface_in(data: dict[str, Any], found_at: httpx.URL) -> Interface:
    try:
        card = parse_agent_card(data)
        offered = [
            (offer, found_at.join(offer.url))
            for offer in card.supported_interfaces
            if offer.protocol_binding.upper() == "JSONRPC" and offer.url
        ]
    except Exception:
        raise replies.malformed("card") from None
    for version in VERSIONS:
        for offer, url in offered:
            if _version_of(offer.protocol_version) is version and url.scheme in ("http", "https"):
                can = card.capabilities
                runs_once = any(each.uri == addresses.RUNS_ONCE for each in can.extensions)
                return Interface(url, version, offer.tenant, can.streaming, runs_once)
    names = (
        f"{i.protocol_binding} {i.protocol_version}".strip() for i in card.supported_interfaces
    )
    raise _misconfigured(
        f"The agent has no usable interface. Its card offers: {', '.join(names)[:100] or 'none'}",
        "This client needs JSON-RPC over HTTP, in A2A version 1.0 or 0.3.",
    )


def _version_of(number: str) -> Version | None:
    """Return the version to speak. Cards from before 0.3, or with no version, get 0.3."""
    return OLD if not number or number.startswith("0.") else version_named(number)


def _misconfigured(message: str, hint: str) -> Failure:
    return Failure(
        message,
        category=Category.CONFIGURATION,
        code="MISCONFIGURED",
        hint=hint,
        effect=Effect.NONE,
    )


@cache
def _trusted() -> ssl.SSLContext:
    """Load the certificate authorities once, since that takes longer than a call on loopback."""
    return httpx.create_ssl_context()
