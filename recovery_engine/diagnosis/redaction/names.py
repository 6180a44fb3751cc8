"""What a field's name says about its value, for text, JSON data and the environment alike."""

from enum import Enum, auto
from functools import lru_cache

from .spans import compiled, looks_generated


class FieldKind(Enum):
    SECRET = auto()
    """Any value is private: `password`."""
    TOKEN = auto()
    """A credential, unless it is plainly a parser's or a model's token: `token`."""
    AMBIGUOUS = auto()
    """Private only if the value looks generated: `key`, `session`, `user`."""
    IDENTITY = auto()
    """Points at a person or an account: `user_id`."""
    AUTHORIZATION = auto()
    """A scheme, which a reader needs, then a credential."""
    COOKIE = auto()
    """A list of pairs, all of them private."""


# Matched against the end of the name in snake_case. The first match decides.
_ENDINGS = (
    (
        None,
        r"\b(?:(?:max|min|num|per|eos|bos|pad|unk|sep|cls|mask|stop|start|end|page|next|sync"
        r"|continuation|cancellation|first|last|unexpected|cost|has|is|use)_token"
        r"|(?:primary|foreign|partition|sort|range|hash|cache|idempotency|object|s3|routing|public"
        r"|row|unique|dup|duplicate|missing|unknown|input|output|memory|lookup|host|gpg)_key"
        r"|(?:has|is|use|using|require|requires|allow)_(?:password|credentials|api_key|auth))",
    ),
    (FieldKind.AUTHORIZATION, r"authorization(?:_header)?|\bauth_header"),
    (FieldKind.COOKIE, r"cookies?"),
    (
        FieldKind.SECRET,
        r"pass_?(?:word|wd|phrase|code)(?:_(?:hash|confirm|confirmation))?|passwords|pwd|\bpw"
        r"|(?:db|pg|sql|smtp|mail|redis|user|admin|root|proxy|ftp|auth|key|store|mq)_?pass"
        r"|secret(?:_(?:value|string))?|api_?keys"
        r"|(?:api|access|secret|private|account|subscription|auth|license|licence|signing|master"
        r"|encryption|app|application|consumer|client|admin|service|role|functions|ssh|shared"
        r"|session|storage|developer|write)_?key(?:_(?:id|data))?"
        r"|(?:access|refresh|auth|api|id|session|security|bearer|private|bot|csrf|xsrf|sas)_?token"
        r"|(?:shared_access|amz|goog)_(?:signature|credential)|client_assertion|code_verifier"
        r"|\b(?:otp|totp|cvv|cvc|pin)|(?:auth|authorization|verification|recovery|mfa)_code",
    ),
    (
        FieldKind.TOKEN,
        r"token|\b(?:jwt|bearer|pat|sig|auth|pass|creds|credentials?|(?:php)?sessid|j?sessionid)",
    ),
    (
        FieldKind.IDENTITY,
        r"\b(?:user|account|acct|customer|org|organi[sz]ation|tenant|subscription|member|owner"
        r"|workspace|team|project|patient|employee|tax|national|client)_?(?:ids?|uuid|number|no)"
        r"|\b(?:user_?name|ssn|social_security(?:_number)?|(?:credit_)?card_?(?:number|no)"
        r"|credit_card|iban|routing_number|phone(?:_number)?|passport(?:_number)?"
        r"|(?:openai|anthropic)_(?:organization|project))",
    ),
    (
        FieldKind.AMBIGUOUS,
        r"\b(?:keys?|authentication|secrets|signature|hmac|salt"
        r"|session(?:_id)?|sid|appid|ticket|assertion|saml_response|key_hash|webhook(?:_url)?"
        r"|user|uid|account|customer|tenant|organi[sz]ation)",
    ),
)
_QUALIFIER = r"_(?:prod|production|dev|staging|test|live|old|new|backup|primary|secondary|b|base)\Z"
_NOT_A_TOKEN = (
    r"(?i)[0-9.]{1,9}|basic|bearer|digest|oauth2?|api_?key|password|default|include|same-origin"
    r"|anonymous|enabled|disabled|failed|expired|[\w~:./\\-]+\.(?:json|pem|ya?ml|txt)"
)
_FILE = r"\.[a-z]{2,7}\Z"
_NOTHING = (
    r"(?i)|none|null|nil|undefined|true|false|yes|no|\*+|\.{3}|%s|\?|%\(\w+\)s|\$[0-9]+"
    r"|<[a-z_ -]+>|(?-i:\$[A-Z_]+)|\$?\{+ ?[a-z_.]+ ?\}+|\[(?:hidden|filtered|masked)\]"
    r"|your[-_ ][a-z_ -]*(?:key|token|secret|password|here)"
)
_COMPLAINT = (
    r"(?i)(?:[a-z']+ ){0,5}(?:required|must|invalid|missing|incorrect|blank|not set|too short)"
    r"(?: [\w ,']*)?\.?"
)


def kind_of(name: str) -> FieldKind | None:
    """Return what `name` says about its value, or None if it says nothing."""
    return _kind_of_ending(name[-48:])


@lru_cache(maxsize=2048)
def _kind_of_ending(name: str) -> FieldKind | None:
    words = "_".join(compiled(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|(?<=[Ss])3").findall(name)).lower()
    words = compiled(_QUALIFIER).sub("", words)
    if name.endswith("_PASS"):
        return FieldKind.SECRET
    for kind, endings in _ENDINGS:
        if compiled(_at_end(endings)).search(words):
            # API_KEY and its like are credentials by convention, whichever word comes first.
            shouted = kind is FieldKind.AMBIGUOUS and name.endswith("_KEY")
            return FieldKind.TOKEN if shouted else kind
    return None


def _at_end(endings: str) -> str:
    return "(?:" + endings.replace(r"\b", "(?<![a-z])") + r")\Z"


def is_private(kind: FieldKind, value: str) -> bool:
    """Return whether a field of this kind gives something away by holding `value`."""
    value = value[:200].strip()
    if kind is FieldKind.AMBIGUOUS and (
        not looks_generated(value) or compiled(_FILE).search(value)
    ):
        return False
    if compiled(_NOTHING).fullmatch(value) or compiled(_COMPLAINT).fullmatch(value):
        return False
    if kind is FieldKind.TOKEN:
        if compiled(_NOT_A_TOKEN).fullmatch(value):
            return False
        return len(value) >= 6 or compiled(r"(?i)[a-z]{2}[0-9]").search(value) is not None
    return True
