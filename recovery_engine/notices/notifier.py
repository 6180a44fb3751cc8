"""Send the notices that are due. Each channel has a thread, so a slow one delays no other."""

import asyncio
import json
import time
from collections.abc import Callable
from concurrent import futures
from dataclasses import asdict, dataclass
from typing import Any

from recovery_engine.config import Config
from recovery_engine.core.closing import announce_new
from recovery_engine.core.modes import Async, on_own_thread
from recovery_engine.core.services import Services, log
from recovery_engine.ledger.notices import PAGE, Notices, Owed
from recovery_engine.notices import wording
from recovery_engine.notices.audience import Audience
from recovery_engine.notices.channel import Channel, Delivery
from recovery_engine.protocol.errors import LedgerError
from recovery_engine.worker.resumer import Resumer

FIRST_WAIT, LONGEST_WAIT = 10, 300
"""Seconds before a notice that failed is sent again. The wait doubles."""

_GATHER_FOR = 10
_MISSED_FOR = 6 * 3600
"""Seconds for which a recipient is tried again, when the others of its channel have the notice."""


class Notifier:
    """Sends the notices that are due. A command's `config` can add masks and set `page_after`."""

    def __init__(self, audience: Audience, config: Config | None = None) -> None:
        config = config or Config()
        self._senders = [_Sender(each, audience.inbox_url, config) for each in audience.channels]
        self.chores: tuple[Callable[[Resumer], Any], ...] = (self.start, self.finish)
        """For a worker: one starts the sending, and the other waits for it, as `run_once` must."""

    async def start(self, resumer: Resumer) -> None:
        self._look(resumer.services, asyncio.current_task() if resumer.mode.is_async else None)

    async def finish(self, resumer: Resumer) -> None:
        for look in [sender.running for sender in self._senders if sender.running]:
            if resumer.mode.is_async:
                await asyncio.wrap_future(look)
            else:
                look.result()

    async def run(self, services: Services) -> None:
        """Send notices without a worker, until this task is cancelled."""
        mode = Async(services.clock)
        while self._senders:
            await announce_new(services, mode, await mode.block(services.store.cut_off.find_dead))
            self._look(services, asyncio.current_task())
            await asyncio.sleep(1)

    def run_once(self, services: Services) -> bool:
        """Send what is due without a worker. Return False if a notice was held up."""
        services.store.cut_off.find_dead()
        self._look(services, None)
        futures.wait([sender.running for sender in self._senders if sender.running])
        return not any(sender.trouble for sender in self._senders)

    def _look(self, services: Services, owner: "asyncio.Task[Any] | None") -> None:
        for sender in self._senders:
            if sender.running is None or sender.running.done():
                sender.running = on_own_thread(sender.look, services, owner)


@dataclass(slots=True)
class _Sender:
    """Sends one channel's notices.

    Each `look` reads the new questions, a page of older ones, and a page of announced faults.
    The older ones are read in turn because a parked one falls due later, and because PostgreSQL may
    show a row after one with a higher number.
    """

    channel: Channel
    inbox_url: str | None
    config: Config
    running: "futures.Future[None] | None" = None
    _newest: int = -1
    """The `seq` of the newest question that has been read."""
    _older: int = -1
    """The `seq` after which the next page of older questions starts."""
    _known: str | None = None
    """The fingerprint after which the next page of faults starts. None before the first look."""
    _failed_at: float = float("-inf")
    trouble: str | None = None
    """Why its notices are held up, if they are."""

    def look(self, services: Services, owner: "asyncio.Task[Any] | None") -> None:
        """Find and send the notices that are due, until `owner` ends. Never raise."""
        book = services.store.notices
        page_after = (self.config.policy or services.policy).page_after
        try:
            self._find_begun(book, page_after)
            self._find_ended(book)
            book.find_handled(self.channel.id)
            may_gather = owner is not None
            while (
                not (owner and owner.done())
                and abs(services.clock.now() - self._failed_at) >= FIRST_WAIT
                and (owed := book.claim(self.channel.id))
            ):
                if may_gather and owed.told is None and not (owed.failures or owed.is_handled):
                    may_gather = False
                    self._gather(book, page_after)
                self._settle(services, owed, page_after)
        except Exception as error:
            why = str(error) if isinstance(error, LedgerError) else services.summary(error)
            self._warn(services.redactor(why))

    def _gather(self, book: Notices, page_after: float) -> None:
        """Let a burst of failures arrive, or its notice would count only the first few threads."""
        for _ in range(_GATHER_FOR):
            newest = self._newest
            time.sleep(1)
            self._find_begun(book, page_after)
            if self._newest == newest:
                return

    def _find_begun(self, book: Notices, page_after: float) -> None:
        page = book.find_begun(self.channel.id, self._older, page_after)
        self._older = page[-1] if len(page) == PAGE else -1
        self._newest = max([self._newest, *page])
        while len(page) == PAGE:
            page = book.find_begun(self.channel.id, self._newest, page_after)
            self._newest = max([self._newest, *page])

    def _find_ended(self, book: Notices) -> None:
        """Find the faults that are over: all of them at first, and later a page at a time."""
        to_the_end = self._known is None
        while True:
            page = book.find_ended(self.channel.id, self._known or "")
            self._known = page[-1] if len(page) == PAGE else ""
            if not (to_the_end and self._known):
                return

    def _settle(self, services: Services, owed: Owed, page_after: float) -> None:
        def redact(text: str) -> str:
            return self.config.redactor(services.redactor(text))

        book, now = services.store.notices, services.clock.now
        link = wording.link_to(owed.fingerprint, self.inbox_url)
        if owed.unfinished:
            self._send_the_rest(services, owed, **json.loads(owed.unfinished))
        elif owed.is_handled:
            if (handled := book.handled_fault(owed.fingerprint)) is None:
                book.forget(owed)
            elif self._send(services, owed, wording.handled(handled, self.inbox_url, redact)):
                book.rest(owed)
        elif owed.told is not None:
            if book.goes_on(owed.fingerprint):
                book.rest(owed, owed.told)
            elif self._send(services, owed, wording.ended(owed.told, now(), link, redact)):
                book.forget(owed)
        elif (fault := book.fault(owed.fingerprint, page_after)) is None:
            may_be_open = owed.failures and self.channel.pager
            if not may_be_open or self._send(services, owed, wording.WITHDRAWN):
                book.forget(owed)
        elif self._send(services, owed, wording.begun(fault, link, redact)):
            book.rest(owed, fault)

    def _send(self, services: Services, owed: Owed, notice: wording.Notice) -> bool:
        """Send a notice, and return whether any recipient has it."""
        book, sent = services.store.notices, self.channel.send(notice, owed.alert)
        self._warn(sent.trouble)
        if sent.trouble and not sent.reached:
            self._failed_at = services.clock.now()
            book.put_off(owed, _wait_after(owed))
            return False
        unfinished = _unfinished(asdict(notice), owed.alert, sent) if sent.trouble else None
        book.owe_the_rest(owed, unfinished, FIRST_WAIT)
        return True

    def _send_the_rest(
        self, services: Services, owed: Owed, notice: dict[str, Any], alert: str, reached: list[str]
    ) -> None:
        book = services.store.notices
        sent = self.channel.send(wording.Notice(**notice), alert, reached)
        self._warn(sent.trouble)
        if sent.trouble and services.clock.now() < owed.found_at + _MISSED_FOR:
            book.put_off(owed, _wait_after(owed), _unfinished(notice, alert, sent))
        else:
            book.forget(owed)

    def _warn(self, trouble: str | None) -> None:
        if trouble and trouble != self.trouble:
            told = self.channel.name, trouble.rstrip(".")
            log.warning("Notices to %s are held up: %s. They will be sent again.", *told)
        self.trouble = trouble


def _wait_after(owed: Owed) -> float:
    return float(min(FIRST_WAIT * 2 ** min(owed.failures, 10), LONGEST_WAIT))


def _unfinished(notice: dict[str, Any], alert: str, sent: Delivery) -> str:
    return json.dumps({"notice": notice, "alert": alert, "reached": sent.reached})
