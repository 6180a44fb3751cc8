"""Tells a business's refusal from a fault of the machinery that is put in the same words.

A wallet has a balance, a gift certificate expires and a doctor is busy. None of it is a matter for
a retry or an operator. The patterns see text as `words.plain` leaves it.
"""

from recovery_engine.diagnosis.patterns import lazy
from recovery_engine.diagnosis.rules.weight import Weight
from recovery_engine.diagnosis.words import Phrase

_TRADE = lazy(
    r"\b(?:gift|voucher|coupon|promo|discount|loyalty|reward|refund|purchase|cart|basket|checkout"
    r"|(?<!in )(?<!of )order|item|product|stock|offer|price|fare|sale|shipment|shipping|parcel"
    r"|delivery|warranty|booking|reservation|flight|seat|cabin|baggage|luggage|passenger|passport"
    r"|visa|trip|ticket|hotel|room|guest|check in|restaurant|venue|rental|ride|appointment|doctor"
    r"|patient|clinic|therapy|prescription|insurance|student|course|lesson|tutor|exam|gym|membership"
    r"|customer|employee|vacation|loan|mortgage|savings|bank|withdrawal|deposit|cheque|payee"
    r"|(?:credit|debit) card|store credit|meeting|calendar|concert|(?<!of )(?<!to )date"
    # A certificate of birth or of anything else, where TLS would speak of "the certificate".
    r"|(?!(?:the|an?|its|this|peer|client|root|ca|leaf|signed|remote)s? )\w+ certificate (?:has|is)"
    r")s?\b"
)
# Providers write of these too, but with a status.
_MONEY = lazy(r"\b(?:wallet|funds|(?<!credit )balance|credit limit|payment|card|slot|transfer)s?\b")
_MACHINERY = lazy(
    r"\b(?:api|sdk|https?|ssl|tls|x509|dns|tcp|g?rpc|sql|json|url|oauth|jwt|iam|arn|llm|model"
    r"|server|(?<!room )(?<!customer )service|system|backend|upstream|provider|gateway|proxy"
    r"|endpoint|network|socket|host|database|cluster|repo|repository|file|config\w*|env\w*|scope"
    r"|(?<!gift )(?<!loyalty )token|credential|password|authenticat\w+|(?:log|sign) ?in"
    r"|permission(?! to)|forbidden(?! \w)"
    r"|unauthori[sz]ed(?! to)|access (?:is )?denied|rate ?limit\w*|throttl\w+|too many request"
    r"|overloaded|time ?out|lock|deadlock|temporarily unavailable|maintenance|recharge|billing"
    r"|retry|again (?:later|shortly|in \d+))s?\b"
)
_ENTITLEMENT = lazy(r"\b(?:quota|usage|credits|plan|tier|trial|access|permission|privilege)s?\b")

# A business refuses with these statuses. Any other says by itself what kind of fault it is.
_REFUSING = frozenset({400, 404, 409, 410, 422})
# However firmly the words say one of these, a business may have meant them. A timeout or a lost
# connection is not among them, since the call may have acted.
_BORROWED = frozenset(
    {"QUOTA_EXHAUSTED", "FORBIDDEN", "RETIRED", "TLS_FAILED", "AUTHENTICATION_FAILED"}
    | {"SESSION_EXPIRED", "SIGNATURE_INVALID", "RATE_LIMIT_EXCEEDED", "AGENT_OVERLOADED"}
    | {"SERVICE_UNAVAILABLE", "LOCK_CONTENTION", "TEMPORARY_FAILURE"}
)
_BORROWED_IF_VAGUE = frozenset({"CONNECTION_FAILED", "MISCONFIGURED"})


def meaning(phrase: Phrase, words: str, status: int | None) -> str | None:
    """Return the code that `phrase` stands for in a message with these words, if any."""
    vague = phrase.weight <= Weight.VAGUE
    if phrase.code not in _BORROWED and not (vague and phrase.code in _BORROWED_IF_VAGUE):
        return phrase.code
    if (status is not None and status not in _REFUSING) or _MACHINERY.search(words):
        return phrase.code
    unmarked = status is None and not _ENTITLEMENT.search(words)
    if _TRADE.search(words) or (unmarked and _MONEY.search(words)):
        return None
    loose = unmarked and phrase.weight <= Weight.PHRASE
    # Something is refused for good, but nothing says that access or a quota is what is lacking.
    unexplained = loose and phrase.code in ("FORBIDDEN", "QUOTA_EXHAUSTED")
    return "PERMANENT_FAILURE" if unexplained else phrase.code
