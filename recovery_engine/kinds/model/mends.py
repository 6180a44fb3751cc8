"""Choose a mend: a change to a request that a provider refused. The saved thread is untouched."""

import binascii
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.messages.utils import count_tokens_approximately

from recovery_engine.diagnosis import Category, Diagnosis, Effect, Failure
from recovery_engine.diagnosis.origin import Origin, origin_of
from recovery_engine.diagnosis.pasted import printed
from recovery_engine.kinds.conversation.transcript import latest_reply_at
from recovery_engine.kinds.model import histories
from recovery_engine.kinds.model.histories import Place, keyed
from recovery_engine.kinds.model.plain_form import in_plain_form


@dataclass(frozen=True, slots=True)
class Mends:
    """The changes to make to one conversation's requests. `histories.keyed` names the messages."""

    in_order: bool = False
    no_markers: bool = False
    plain_form: bool = False
    plain: frozenset[str] = frozenset()
    no_media: frozenset[Place] = frozenset()
    longest_result: int | None = None
    """The length, in characters, to which tools' results are cut."""
    dropped: frozenset[str] = frozenset()
    ceiling: float | None = None
    """The size, in tokens, above which more messages are dropped."""

    def applied_to(self, request: Any) -> Any:
        if self is NO_MENDS:
            return request
        messages = list(self._kept(request.messages).values())
        ordered = histories.in_order(messages) if self.in_order else messages
        request = request.override(messages=ordered)
        request = in_plain_form(request) if self.plain_form else request
        return histories.without_markers(request) if self.no_markers else request

    def caught_up(self, messages: list[Any]) -> Self:
        """Return these mends, adjusted to a conversation that has changed since they were made."""
        if self.ceiling is None:
            return self
        keys = [key for key, _ in keyed(messages)]
        asked = [key for key, message in keyed(messages) if isinstance(message, HumanMessage)]
        if not self.dropped.isdisjoint(keys[-1:] + asked[-1:]):
            # The thread was forked from an earlier point.
            return replace(self, dropped=frozenset()).caught_up(messages)
        size = count_tokens_approximately(list(self._kept(messages).values()))
        if size <= self.ceiling:
            return self
        # With room to spare, the next few requests start alike, which a prompt cache needs.
        return replace(self.trimmed(messages, 0.8 * self.ceiling / size), ceiling=self.ceiling)

    def trimmed(self, messages: list[Any], share: float) -> Self:
        before = self._kept(messages)
        after = set(map(id, histories.trimmed(list(before.values()), share)))
        gone = {key for key, message in before.items() if id(message) not in after}
        # Trimming all shows nothing of what would fit, so the conversation may grow again.
        ceiling = count_tokens_approximately(list(before.values())) * (share or 0.25)
        return replace(self, dropped=self.dropped | gone, ceiling=ceiling)

    def _kept(self, messages: list[Any]) -> dict[str, Any]:
        return {key: self._mended(key, m) for key, m in keyed(messages) if key not in self.dropped}

    def _mended(self, key: str, message: Any) -> Any:
        if key in self.plain and isinstance(message, AIMessage):
            return histories.plain(message)
        message = histories.without_media(key, message, self.no_media)
        return histories.cut(message, self.longest_result) if self.longest_result else message


NO_MENDS = Mends()

_SHORTEST_RESULT = 1000


def _order(mends: Mends, known: Mends, messages: list[Any]) -> Mends:
    return replace(mends, in_order=True)


def _unmark(mends: Mends, known: Mends, messages: list[Any]) -> Mends:
    return replace(mends, no_markers=True)


def _plain_form(mends: Mends, known: Mends, messages: list[Any]) -> Mends:
    return replace(mends, plain_form=True)


def _simplify(mends: Mends, known: Mends, messages: list[Any]) -> Mends:
    """Strip reasoning from the replies so far. The model needs its later reasoning back."""
    rich = {key for key, message in keyed(messages) if not histories.is_plain(message)}
    return replace(mends, plain=mends.plain | rich)


def _drop_media(which: str, mends: Mends, known: Mends, messages: list[Any]) -> Mends:
    """Leave out one group of attachments in place of the last. Providers seldom name the file."""
    media = histories.media_in(messages)
    new = {key for key, _ in list(keyed(messages))[latest_reply_at(messages) + 1 :]}
    suspects = {
        "damaged": {place for place, block in media.items() if histories.is_damaged(block)},
        "the newest": {place for place in media if place[0] in new},
        "older": {place for place in media if place[0] not in new},
        "all": set(media),
    }[which] - known.no_media
    return replace(mends, no_media=known.no_media | suspects) if suspects else mends


def _cut(mends: Mends, known: Mends, messages: list[Any]) -> Mends:
    kept = [message for key, message in keyed(messages) if key not in mends.dropped]
    longest = histories.longest_result(kept)
    length = max(min(longest, mends.longest_result or longest) // 4, _SHORTEST_RESULT)
    return replace(mends, longest_result=length) if longest > 2 * length else mends


def _trim(share: float, mends: Mends, known: Mends, messages: list[Any]) -> Mends:
    return replace(mends, dropped=known.dropped).trimmed(messages, share)


_ORDER = "pair tool results with their calls"
UNMARK = "leave out cache markers"
_SIMPLIFY = "leave out earlier reasoning"
_PLAIN_FORM = "send the history in a plain form"
_CUT = "cut oversized results"
_MEDIA = {f"leave out {which} media": which for which in ("damaged", "the newest", "older", "all")}
_TRIMS = {
    "trim old messages to a half": 0.5,
    "trim old messages to a quarter": 0.25,
    "trim all old messages": 0,
}
SHORTENING = frozenset({_CUT, *_TRIMS})

MENDS: dict[str, Callable[[Mends, Mends, list[Any]], Mends]] = {
    _ORDER: _order,
    UNMARK: _unmark,
    _SIMPLIFY: _simplify,
    _PLAIN_FORM: _plain_form,
    _CUT: _cut,
    **{name: partial(_drop_media, which) for name, which in _MEDIA.items()},
    **{name: partial(_trim, share) for name, share in _TRIMS.items()},
}
"""Each mend, under its name as an alternative. Paused threads hold these names.

A mend is given the mends so far, those that were known before this call, and the messages.
"""

OVERFLOWS = ("CONTEXT_OVERFLOW", "PAYLOAD_TOO_LARGE")
_NOT_THE_HISTORY = (
    *("POLICY_REFUSAL", "QUOTA_EXHAUSTED", "RATE_LIMIT_EXCEEDED", "AUTHENTICATION_FAILED"),
    *("INVALID_OUTPUT", "RETIRED"),
)
_NAMES_MEDIA = re.compile(
    r"(?i)image|(?<![a-z])(pdf|audio|video|media|mime|vision|file|document|attachment)"
    r"|multi.?modal|base64|download|inline.?data"
)
_NAMES_MARKERS = re.compile(r"(?i)cache.?(control|point)|prompt.?cach")
_NAMES_REASONING = re.compile(r"(?i)thinking|thought|reasoning|signature|item with id")
_NAMES_FORM = re.compile(r"(?i)surrogate|codec can't|alternate|after role|(function|use)\.name")
# The diagnosis takes these for complaints about a model's output.
_UNPARSED_REQUEST = re.compile(r"request body is not valid JSON|JSON body of your|JSON payload rec")


def as_refused(error: Exception, messages: list[Any]) -> Exception:
    """Turn a failure to read the request, or an attachment of it, into a refusal of the request."""
    if _UNPARSED_REQUEST.search(said := printed(error)):
        return _refusal(said)
    media, response = histories.media_in(messages).values(), getattr(error, "response", None)
    unreadable = bool(media) and isinstance(error, binascii.Error)
    if response is not None and getattr(response, "status_code", None) in (401, 403, 404, 410):
        first = next(iter(getattr(response, "history", ())), response)  # Before any redirect.
        with suppress(AttributeError, RuntimeError):  # A response made by hand has no URL.
            unreadable = str(first.url) in map(histories.url_of, media)
    if not unreadable:
        return error
    return _refusal(f"The model's client could not read an attachment: {error}")


def _refusal(why: str) -> Failure:
    return Failure(why, category=Category.LOGIC, code="VALIDATION_FAILED", effect=Effect.NONE)


def mends_after(known: Mends, names: Sequence[str], messages: list[Any]) -> Mends:
    mends = known
    for name in names:
        mends = MENDS[name](mends, known, messages)
    return mends


def next_mend(diagnosis: Diagnosis, request: Any, known: Mends, tried: Sequence[str]) -> str | None:
    """Name the likeliest mend that gives a request which the provider has not yet refused."""
    messages = request.messages
    steps = [mends_after(known, tried[:count], messages) for count in range(len(tried) + 1)]
    refused = [_content(mends.applied_to(request)) for mends in steps]
    for name in _candidates(diagnosis, refused[-1][0]):
        if name == _CUT or name not in tried:
            mends = MENDS[name](steps[-1], known, messages)
            if _content(mends.applied_to(request)) not in refused:
                return name
    return None


def _candidates(diagnosis: Diagnosis, messages: list[Any]) -> Iterator[str]:
    is_logic, words = diagnosis.category is Category.LOGIC, diagnosis.summary
    by_user_rule = origin_of(diagnosis.rule) is Origin.USER_RULE
    if diagnosis.code in _NOT_THE_HISTORY or (by_user_rule and not is_logic):
        return
    # A missing modality can come as a 404 (OpenRouter), and a broken image as a 500 (Ollama).
    may_be_the_request = is_logic or diagnosis.status in (400, 404, 422, 500)
    if may_be_the_request and _NAMES_MEDIA.search(words) and diagnosis.code != "CONTEXT_OVERFLOW":
        yield from _MEDIA
    if diagnosis.code in OVERFLOWS:
        cuts_first = histories.is_mostly_one_exchange(messages)
        yield from (_CUT, *_TRIMS) if cuts_first else (*_TRIMS, _CUT)
        return
    if may_be_the_request and _NAMES_MARKERS.search(words):
        yield UNMARK
    if may_be_the_request and _NAMES_REASONING.search(words):
        yield _SIMPLIFY
    if may_be_the_request and _NAMES_FORM.search(words):
        yield _PLAIN_FORM
    if is_logic or diagnosis.status in (400, 422):
        # These lose nothing that was said, so they are worth a try whatever the words.
        yield from (_ORDER, _SIMPLIFY, UNMARK, _PLAIN_FORM)


def _content(request: Any) -> tuple[Any, ...]:
    return request.messages, request.system_message, request.tools, request.model_settings
