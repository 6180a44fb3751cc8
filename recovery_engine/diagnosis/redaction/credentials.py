"""Credentials that the words around them give away."""

import re

from .names import FieldKind, is_private, kind_of
from .spans import Shape, changes_often, compiled, looks_generated, preceded_by

_QUOTED = r"(?:'((?:[^'\\\n]|\\.){1,256}+)|\"((?:[^\"\\\n]|\\.){1,256}+))"
_FILLER = r"(?: (?:provided|given|received|passed|used|value|is|was|of|id|hash)){0,2}"


def _is_bearer_token(match: re.Match[str]) -> bool:
    token = match[1][:64]
    return compiled(r"[A-Za-z][a-z]{0,14}(?:[-/][a-z]+)?|[A-Z_]+|\w+=").fullmatch(token) is None


def _is_base64(match: re.Match[str]) -> bool:
    return match[1].endswith("=") or changes_often(match[1][:64])


def _is_stated_key(match: re.Match[str]) -> bool:
    return is_private(FieldKind.AMBIGUOUS, match[1])


def _is_stated_password(match: re.Match[str]) -> bool:
    value = match[match.lastindex or 0]
    is_quoted = match.lastindex != 3
    has_digit = compiled(r"[A-Za-z].*[0-9]|[0-9]{4}").search(value[:64]) is not None
    return is_private(FieldKind.SECRET, value) and (is_quoted or has_digit)


def _is_rejected_secret(match: re.Match[str]) -> bool:
    kind = kind_of(match[1])
    return kind is not None and is_private(kind, match[2])


CREDENTIALS = (
    Shape(
        ("@",),
        # Passwords hold unescaped "@", "/" and "#" exactly when a URL fails to parse.
        r"://(?!git@)(?:([^\s/:@\"'<>]*+:(?![0-9]{1,5}(?:[/?#,\"')]))"
        r"(?:(?!://)[^\s@\"]){0,2048}+"
        r"(?:@(?:[^\s/@?\"',.:]*+/)?[^\s/@?\"',]*+(?=@))*+)|([^\s/?#@\"'<>]++))@",
    ),
    Shape(
        ("@",),
        # A client may print an address without its scheme. A port or a dotted host must follow.
        r"(?<![^\s'\"(=])(?!mailto:)([\w.-]{1,64}+:(?![/\\])[^\s@'\"]{1,128}+)"
        r"@(?!sha[0-9])(?:[\w.-]{1,253}+:[0-9]{2,5}\b|(?:[0-9]{1,3}\.){3}[0-9]"
        r"|[\w-]{1,63}+\.[A-Za-z])",
    ),
    Shape(("@tcp(", "@unix("), r"(?<![\w.-])([\w.-]{1,64}+:[^\s]{1,128}?)@(?:tcp|unix)\("),
    Shape(("infura.io/", "alchemy.com/"), r"(?:infura\.io|alchemy\.com)/v[0-9]/([\w-]{20,}+)"),
    Shape(
        ("/keys/", "/mcp/"),
        r"/(?:keys|mcp/s)/([\w=-]{24,}+)",
        lambda match: looks_generated(match[1]),
    ),
    Shape(("jdbc:oracle",), r"jdbc:oracle:\w{1,8}:([^\s@]{1,256}+)@"),
    Shape(
        ("hook", "/services/"),
        r"(?:hooks\.slack\.com/(?:services|workflows|triggers)/|/services/(?=T[A-Z0-9]{6,12}/B)"
        r"|/api/webhooks/(?=[0-9]{12})|/webhookb2/|hooks\.zapier\.com/hooks/catch/)([\w/@-]++)",
    ),
    Shape(
        ("key=", "code=", "signature=", "auth=", "session=", "appid=", "ticket="),
        r"[?&](?i:(?:key|signature|auth|session|appid|ticket)=(?=[^\s&]{6})(?![a-z_]{1,15}\b)"
        r"|code=(?=[^\s&]{12})(?![a-z_]++\b))(?![\w/%.-]{1,200}\.[a-z]{2,7}\b)([\w%+/=.~-]++)",
    ),
    Shape(
        ("bearer",), r"\b(?i:bearer)[ +]++([\w~+/*-]++(?:[.:|][\w~+/*-]++)*+=*+)", _is_bearer_token
    ),
    Shape(("basic ",), r"\bBasic ([A-Za-z0-9+/]{8,}+=*+)", _is_base64),
    Shape(
        ("header value",),
        # HTTP clients quote the whole value of a header that ends in a stray newline.
        r"header value:? b?[\"'](?:\s|\\[nrt]){0,8}+(?:(?:Bearer|Basic|Token) )?+([^\s\"'\\]{8,}+)",
    ),
    Shape(
        ("key", "token", "secret", "credential", "signature"),
        rf"\b(?i:(?:api)?key|token|secret|credentials?|signature)(?i:{_FILLER})"
        r"(?:\)? ?[:=] ?| )[\"'`(\[]?(?=([\w+/*~-]{8,}+(?:\.{1,3}[\w+/*~-]++)*+=*+))\1",
        lambda match: (
            _is_stated_key(match)
            and not preceded_by(
                r"(?i:idempotency|cache|primary|object|partition|public)[ -]", match
            )
        ),
    ),
    Shape(
        ("password ", "passphrase ", "identified "),
        rf"\b(?i:(?:password|passphrase){_FILLER}:?|identified (?:with \w{{1,32}} )?by) "
        r"(?:'([^'\n]{1,256}+)'(?!\w)|\"([^\"\n]{1,256}+)\"(?!\w)|([^\s\"',;\\]+(?<![.):])))",
        _is_stated_password,
    ),
    Shape(
        ("curl",),
        r"(?:(?<![\w-])(?:-u|-U|--user|--proxy-user)(?:[ =]|[\"'], )?[\"']?"
        r"([^\s:\"']{1,128}+:[^\s\"']*+)"
        r"|(?<![\w-])-b(?: |[\"'], )[\"']?([\w.-]{1,80}+=(?:[^\s\"';]|; ?)++))",
    ),
    Shape(("mysql", "mariadb"), r"[ \"']-p(?!ort\b)[\"']?((?![,\s])[^\s\"']{3,}+)"),
    Shape(
        ("login", "sshpass", "mongo", "redis-cli", "sqlcmd"),
        r"\b(?:(?:login|sshpass|mongo(?:sh|dump|restore)?)\b[^\n|;&]{0,160}?[ \"']-p"
        r"|redis-cli\b[^\n|;&]{0,160}?[ \"']-a|sqlcmd\b[^\n|;&]{0,160}?[ \"']-P)"
        r"(?: |[\"'], )(?:'([^'\n]{1,256}+)|\"([^\"\n]{1,256}+)|([^\s\"']++))",
    ),
    Shape(
        ("auth", "cred"),
        r"(?:Auth\(|(?i:auth|credentials|creds)[\"']? ?[=:] ?[(\[])\s{0,40}+"
        rf"b?[\"'][^\"'\n]{{0,128}}+[\"'],\s{{0,40}}+b?{_QUOTED}",
    ),
    Shape(
        ("port",),
        # A "/", "#" or "?" in a URL's password ends the host there, so its start is read as a port.
        r"(?i:invalid port:?|nonnumeric port:|port could not be cast to integer value as) "
        rf"(?![\"']:?-?[0-9]{{0,6}}[\"']){_QUOTED}",
    ),
    Shape(
        ("valid host or port", "ipv4 or ipv6", "nfkc", 'option "port'),
        r"(?<![^\s(])[\"'](\S{1,256}?)[\"'] (?:is not a valid host or port|contains invalid char"
        r"|does not appear to be an IPv4 or IPv6|for connection option \"port)",
    ),
    Shape(
        ("with base 10: ",),
        # The cause of such an error quotes the same text, and does not say that it is a port.
        r"with base 10: b?(?![\"'](?:[0-9 .,+-]{0,40}|[A-Za-z]{0,7}|.{0,5})[\"'](?!\w))" + _QUOTED,
    ),
    Shape(("invalid character",), r"\bHost [\"']([^\s:]{0,128}+:.{1,256}?)[\"'] contains invalid"),
    Shape(("percent-encoded",), rf"invalid percent-encoded token: {_QUOTED}"),
    Shape(
        ("failed to parse", "invalid url", "control characters"),
        # Such a URL may hold anything before its last "@", even a space or a quote.
        r"(?:Failed to parse:|Invalid URL:?|control characters\.) [\"']?(?:\w{1,20}://)?+"
        r"([^\s:/@]{0,128}+:[^\n]{1,256})@",
    ),
    Shape(
        ("input_value=",),
        # Pydantic names the field on one line and shows what it was given on the next.
        r"(?m)^ {0,8}([\w.]++)\r?\n.{0,300}?\binput_value=(?!\{)'?(.{1,300}?)'?, input_type=",
        _is_rejected_secret,
    ),
)
