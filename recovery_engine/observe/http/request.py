"""Follow one HTTP request, from its sending to its status."""

from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from weakref import WeakKeyDictionary

from recovery_engine.core.call import GOT_A_TOKEN
from recovery_engine.core.effects import Report, resent_safely, watching
from recovery_engine.diagnosis.addresses import address_of
from recovery_engine.diagnosis.refusals import status_refuses
from recovery_engine.diagnosis.writes import READS, Risk, gets_a_token, risk_of
from recovery_engine.observe.mcp import call_carried_by
from recovery_engine.observe.reporting import proves_a_refusal, report_to, set_risk
from recovery_engine.observe.upkeep import is_upkeep
from recovery_engine.protocol.effects import Fate


class Sent:
    """One request. A read is reported only if it fails, so a long attempt's list stays short."""

    def __init__(self, method: object, url: object) -> None:
        self.method, self._url, self._calls = str(method).upper(), str(url), watching()
        self.bytes = b""
        """The start of what http.client has sent of it, until the reply is awaited."""
        self._report: Report | None = None
        self._carries: Report | None = None
        """The MCP call that it carries."""
        self._open = True
        self._body: bytes | None = b""
        if (above := _around.get()) is not None and above.method == self.method:
            above.withdraw()

    def describe(self, headers: Mapping[str, str], body: bytes | None) -> "Sent":
        """Judge whether it writes, from what is known. `body` is None if it cannot be read."""
        self._body = body
        if self.method in READS:
            return self
        if is_upkeep():
            self._carries = call_carried_by(body) if body else None
            self._settle_carried(Fate.UNKNOWN)
            return self
        for call in self._calls if gets_a_token(self._url, body) else ():
            call.notes[GOT_A_TOKEN] = True
        keys = [call.given_key for call in self._calls if call.given_key]
        if any(call.traits.reads.match(self._url) for call in self._calls[:1]):
            risk = Risk.NONE
        else:
            risk = risk_of(self.method, self._url, headers, body, keys)
        if risk is not Risk.NONE or self._report is not None:
            set_risk(self._reported(), min(risk, Risk.REPEATABLE) if resent_safely.get() else risk)
        return self

    def answered(self, status: int, header_names: Container[str]) -> None:
        # A test's mock may stand in for the response.
        first_of_note = 400 if self.method in READS else 300
        if self._open and isinstance(status, int) and (self._report or status >= first_of_note):
            fate = Fate.REFUSED if status_refuses(status, header_names) else Fate.UNKNOWN
            self._settle_carried(fate)
            self._reported().update(status=status, outcome=str(status), fate=fate, ended=True)
            if status < 300:
                self._reported().done(str(status))
            elif status >= 400:
                self._note_for_counting()
        self._open = False

    def failed(self, error: BaseException) -> None:
        if self._open:
            refused = proves_a_refusal(error)
            self._settle_carried(Fate.REFUSED if refused else Fate.UNKNOWN)
            self._reported().failed(refused=refused)
            self._note_for_counting()
        self._open = False

    def withdraw(self) -> None:
        """Leave this request, and each retry of it, to a lower layer of the client to report."""
        self._open = False
        if self._report is not None:
            self._report.withdraw()

    @contextmanager
    def above_lower_layers(self) -> Iterator["Sent"]:
        """Report a failure to send, unless a lower layer of the client reports the request."""
        token = _around.set(self)
        try:
            with reporting_failure(self):
                yield self
        finally:
            _around.reset(token)

    def _note_for_counting(self) -> None:
        if self._body is not None and self.method != "CONNECT":
            self._reported().update(request_hash=hash((self.method, self._url, self._body)))

    def _settle_carried(self, fate: Fate) -> None:
        if self._carries is not None:
            self._carries.update(fate=fate)

    def _reported(self) -> Report:
        if self._report is None:
            what = f"{self.method} {address_of(self._url)}"
            self._report = report_to(self._calls, what, Risk.NONE)
        return self._report


awaited: WeakKeyDictionary[object, Sent] = WeakKeyDictionary()
"""The request that a connection or a response object is waiting on."""
_around: ContextVar[Sent | None] = ContextVar("recovery_request", default=None)
"""The request of a higher layer, while a lower one carries it out."""


@contextmanager
def reporting_failure(sent: Sent | None) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        if sent is not None:
            sent.failed(error)
        raise
