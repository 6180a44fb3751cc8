"""Weighs one signal against the built-in rules."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from recovery_engine.diagnosis import prose, subjects, words
from recovery_engine.diagnosis.codes import CODES, ENVELOPE_CODES
from recovery_engine.diagnosis.model import Category
from recovery_engine.diagnosis.patterns import lazy
from recovery_engine.diagnosis.rules import browsers
from recovery_engine.diagnosis.rules.names import CLASSES, PROVIDER_CODES
from recovery_engine.diagnosis.rules.numbers import SCHEMES, STATUSES
from recovery_engine.diagnosis.rules.weight import Table, Weight
from recovery_engine.diagnosis.signal import Signal


class Evidence(NamedTuple):
    """A built-in rule that a signal meets."""

    code: str
    weight: Weight
    rule: str

    @property
    def is_guess(self) -> bool:
        """Return whether this evidence rests on words that only suggest."""
        return Weight.NOTHING < self.weight <= Weight.VAGUE


NO_EVIDENCE = Evidence("UNKNOWN", Weight.NOTHING, "none")

_IDENTIFIER = lazy(r"\b(?:[A-Za-z][a-z0-9]*+[A-Z_]\w++|gaierror|ratelimited)")
_ASKED = lazy(r"Limit:? (\d{1,12}), (?:Used:? \d{1,12}, )?Requested:? ~?(\d{1,12})")
_TOKEN_ENDPOINT = lazy(r"/(?:oauth2?|openid-connect)/(?:v[\d.]{1,4}/)?(?:access_)?token\b")
_RELAYED = lazy(
    r"(?i)\b(?:upstream|provider)(?: (?:returned|responded|with|error|status|code|http):?){1,4}"
    r" \(?(40[0-4]|413|422)\b|\b(40[0-4]|413|422):? (?:- )?\{"
)
_LATER = lazy(
    r"(?i)(?:try again|retry) (?:later|shortly|in a|in \d|after \d)|temporarily|retrying.{1,30} may"
)
_RETRY_HEADERS = ("x-should-retry", "stripe-should-retry")
# An error with one of these causes names a variable only as a way to work around it.
_TUNABLE = frozenset(
    {"OUT_OF_RESOURCES", "TLS_FAILED", "ADDRESS_IN_USE", "MISSING_COMMAND", "MISSING_MODULE"}
    | {"CONTEXT_OVERFLOW", "PAYLOAD_TOO_LARGE", "RECURSION_LIMIT", "QUOTA_EXHAUSTED"}
    | {name for name, code in CODES.items() if code.category is Category.TRANSIENT}
)
# LiteLLM raises this, with a 500 of its own, for any error that it does not know.
_CATCH_ALL = "APIConnectionError"
_NOT_ENTITLED = (
    r"((not?|only|cannot|another|different|upgrade|requires?) ~ (plan|tier|sku|subscription|region)"
    r"s?\b|(plan|tier|sku|subscription|region)\b ~ (not|only|cannot|quota)\b)"
)
_CREDENTIAL = lazy(r"key\b|token|credential|password|secret|\b(?:log|sign) ?in|authenticate\b")
_MAX_IDENTIFIERS = 200
_SHOUTED_WORDS = frozenset({"INTERNAL", "ABORTED"})


def _key(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")


def _by_entry(table: Table) -> dict[str, tuple[str, Weight]]:
    return {entry: verdict for verdict, entries in table.items() for entry in entries.split()}


_STATUSES = _by_entry(STATUSES)
_SCHEMES = {scheme: _by_entry(table) for scheme, table in SCHEMES.items()}
_CLASSES = _by_entry(CLASSES)
_NAMES = {
    _key(name): verdict
    for name, verdict in (
        {code: (code, Weight.TYPE) for code in ENVELOPE_CODES}
        | {"INTERNAL_ERROR": ("INTERNAL_ERROR", Weight.WRAPPER)}
        | {"INVALID_MESSAGE": ("INVALID_MESSAGE", Weight.GENERIC)}
        | _CLASSES
        | _by_entry(PROVIDER_CODES)
        # Anthropic's code for a 403 is spelt like Python's class for a local refusal.
        | {"PermissionError": ("FORBIDDEN", Weight.GENERIC)}
    ).items()
}
_PREFIX_LENGTHS = {"sqlstate": 2, "smtp": 1, "ftp": 1, "mysql": 1}


def weigh(signal: Signal) -> Evidence:
    """Return the heaviest evidence in `signal`. Of equals, the most structured wins."""
    variable = subjects.unset_variable(signal)
    if variable is None or signal.envelope_code:
        return _heaviest(signal, signal.text)
    if not subjects.says_unset(signal):
        cause = _heaviest(signal, signal.text.replace(variable, " ") if variable else signal.text)
        if cause.code == "TIMEOUT" or (cause.code in _TUNABLE and cause.weight >= Weight.PHRASE):
            return cause
    return Evidence("MISSING_ENV_VAR", Weight.CERTAIN, "environment")


def heed_server(evidence: Evidence, chain: Sequence[Signal]) -> Evidence:
    """Return `evidence`, unless the server has said otherwise about a retry."""
    transient = CODES[evidence.code].category is Category.TRANSIENT
    for signal in chain:
        for name in _RETRY_HEADERS:
            advice = signal.headers.get(name, "").lower()
            if advice == "false" and transient:
                return Evidence("PERMANENT_FAILURE", Weight.CERTAIN, f"header:{name}")
            # A gateway may say "true" of every 429, also of one whose body says spent credit.
            if advice == "true" and not transient and evidence.weight < Weight.CODE:
                return Evidence("TEMPORARY_FAILURE", Weight.CERTAIN, f"header:{name}")
    return evidence


def _heaviest(signal: Signal, text: str) -> Evidence:
    text = words.without_names(text)
    found = (*_stated(signal), *_codes(signal), *_status(signal), *_class(signal), *_quoted(text))
    named = f"{_class_words(signal)}: {text}" if signal.packages else text
    if _CATCH_ALL in named and ("litellm" in signal.packages or "litellm." in text):
        found, named = tuple(map(_as_last_resort, found)), named.replace(_CATCH_ALL, "")
    best = max((e for e in found if _fits(e, signal)), key=lambda e: e.weight, default=NO_EVIDENCE)
    codes = " ".join(code for code in signal.codes if ":" not in code and code not in text)
    plain = words.plain(f"{named}\n{codes}")
    # The client's words around a body, such as "for url", would pass for the service's.
    own = words.plain(signal.stated) if signal.status and signal.stated else plain
    for phrase, said in words.phrases_in(plain, heavier_than=best.weight):
        code = prose.meaning(phrase, own, signal.status)
        if code and _fits(evidence := Evidence(code, phrase.weight, f"words:{said}"), signal):
            # Words that only confirm a code or a status add weight, but are not the reason.
            confirmed = next((e for e in found if e.code == code), evidence)
            best = confirmed._replace(weight=phrase.weight)
            break
    if best.code == "AUTHENTICATION_FAILED" and _is_about_entitlement(own):
        return best._replace(code="FORBIDDEN")
    return best


def _is_about_entitlement(plain: str) -> bool:
    """Return whether an "Unauthorized" is about a plan or a region, which no new key will mend."""
    return not _CREDENTIAL.search(plain) and words.compiled(_NOT_ENTITLED).search(plain) is not None


def _as_last_resort(evidence: Evidence) -> Evidence:
    wraps = evidence.weight is Weight.WRAPPER
    return evidence._replace(weight=Weight.LAST_RESORT) if wraps else evidence


def marks(signal: Signal) -> Iterator[Evidence]:
    """Return the evidence in a signal's codes and classes alone."""
    yield from _envelope(signal)
    yield from _codes(signal)
    yield from _class(signal)


def _class_words(signal: Signal) -> str:
    """Return the class's name, and its parent's if no table knows either."""
    names = signal.types[:2]
    return ". ".join(names) if _CLASSES.keys().isdisjoint(names) else names[0]


def _fits(evidence: Evidence, signal: Signal) -> bool:
    """Return whether the evidence can be about this call, given the answer that the call got."""
    if signal.status == 413 and evidence.code == "RATE_LIMIT_EXCEEDED":
        # A request that is over a per-minute limit all by itself never gets through.
        return False
    if signal.status == 500 and evidence.code == "CODE_ERROR":
        # A bug inside the server is its own, and says nothing against our request.
        return False
    if evidence.weight > Weight.TYPE or evidence.rule.startswith("status:"):
        return True
    if signal.status == 400:
        transient = CODES[evidence.code].category is Category.TRANSIENT
        return not transient or _LATER.search(signal.text) is not None
    return signal.status != 500 or evidence.code != "INVALID_OUTPUT"


def _envelope(signal: Signal) -> Iterator[Evidence]:
    if signal.envelope_code:
        yield Evidence(signal.envelope_code, Weight.CERTAIN, f"envelope:{signal.envelope_code}")


def _stated(signal: Signal) -> Iterator[Evidence]:
    yield from _envelope(signal)
    yield from _browser(signal)
    if (asked := _ASKED.search(signal.text)) and int(asked[2]) > int(asked[1]) > 0:
        # No wait makes room for a request that is larger than the whole allowance.
        yield Evidence("PAYLOAD_TOO_LARGE", Weight.CERTAIN, "limit")
    if signal.retry_after is not None or "retry-after" in signal.headers:
        yield Evidence("TEMPORARY_FAILURE", Weight.VAGUE, "wait")
    if signal.status == 413 and "retry-after" in signal.headers:
        # RFC 9110: the server sends this header if the condition is temporary.
        yield Evidence("TEMPORARY_FAILURE", Weight.CERTAIN, "headers")
    if signal.status in (500, 502, 503) and (relayed := _RELAYED.search(signal.text)):
        status = relayed[1] or relayed[2]
        yield Evidence(_STATUSES[status][0], Weight.STATUS, f"upstream:{status}")
    if signal.status == 400 and _TOKEN_ENDPOINT.search(signal.text):
        # RFC 6749: a token endpoint refuses a grant or a client with a 400.
        yield Evidence("AUTHENTICATION_FAILED", Weight.PHRASE, "token endpoint")
    spent = signal.headers.get("x-ratelimit-remaining") == "0"
    if signal.status == 403 and (spent or "retry-after" in signal.headers):
        yield Evidence("RATE_LIMIT_EXCEEDED", Weight.REASON, "headers")
    if signal.status == 409 and "retry-after" in signal.headers:
        yield Evidence("LOCK_CONTENTION", Weight.REASON, "headers")


def _browser(signal: Signal) -> Iterator[Evidence]:
    if found := browsers.NETWORK_CODE.search(signal.text):
        name = found[0].upper()
        for code, parts in browsers.MEANINGS.items():
            if part := re.search(parts, name):
                # Chromium adds the response's status to ERR_ABORTED, and that says more.
                weight = Weight.PHRASE if signal.status else Weight.CODE
                yield Evidence(code, weight, f"words:browser {part[0].lower().strip('_')}")
                return
        yield Evidence("CONNECTION_FAILED", Weight.VAGUE, "words:browser")


def _codes(signal: Signal) -> Iterator[Evidence]:
    for code in signal.codes:
        scheme, _, value = code.partition(":")
        if table := _SCHEMES.get(scheme):
            if verdict := table.get(value) or table.get(value[: _PREFIX_LENGTHS.get(scheme)]):
                yield Evidence(*verdict, code)
        elif verdict := _by_code(code):
            yield Evidence(verdict[0], _second_hand(verdict[1]), f"code:{code}")
        elif code in CODES and code != "UNKNOWN":
            yield Evidence(code, Weight.CODE, f"code:{code}")


def _status(signal: Signal) -> Iterator[Evidence]:
    if signal.status is not None:
        verdict = _STATUSES.get(str(signal.status)) or _STATUSES.get(f"{signal.status // 100}xx")
        if verdict:
            yield Evidence(*verdict, f"status:{signal.status}")


def _by_code(code: str) -> tuple[str, Weight] | None:
    # Slack's `fatal_error` is a 500, but anyone else's FatalError is not worth a retry.
    return None if _key(code) == "fatalerror" and code != "fatal_error" else _NAMES.get(_key(code))


def _by_name(name: str) -> tuple[str, Weight] | None:
    # Anthropic's `api_error` is a 500, but any SDK may call its base class APIError.
    return None if name.lower() == "apierror" else _CLASSES.get(name) or _by_code(name)


def _class(signal: Signal) -> Iterator[Evidence]:
    for name in signal.types:
        if verdict := _by_name(name):
            code, weight = verdict
            # An SDK's own ValidationError or KeyError stands for the server's answer.
            answered = signal.status is not None and name == "ValidationError"
            yield Evidence(code, _second_hand(weight) if answered else weight, f"type:{name}")
            # tarfile's ReadError is no network error, as its ancestor shows.
            if weight is not Weight.WRAPPER:
                return


def _quoted(text: str) -> Iterator[Evidence]:
    for name in _IDENTIFIER.findall(text)[:_MAX_IDENTIFIERS]:
        verdict = _by_name(name)
        if verdict and (name not in _SHOUTED_WORDS or f"StatusCode.{name}" in text):
            yield Evidence(verdict[0], _second_hand(verdict[1]), f"name:{name}")


def _second_hand(weight: Weight) -> Weight:
    """Weigh a class that is only mentioned, so that the words around it still count."""
    return Weight.PHRASE if weight is Weight.LOCAL else weight
