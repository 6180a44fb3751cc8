"""Reads an error that arrives as text: a message, a log, stderr or a whole traceback."""

import builtins
import re

from recovery_engine.diagnosis import pasted, payloads
from recovery_engine.diagnosis.codes import ENVELOPE_CODES
from recovery_engine.diagnosis.patterns import lazy
from recovery_engine.diagnosis.rules.names import CLASSES
from recovery_engine.diagnosis.rules.numbers import PASTED_ERRNOS
from recovery_engine.diagnosis.rules.weight import Weight
from recovery_engine.diagnosis.signal import Signal

_MAX_LINKS = 8

_BETWEEN_LINKS = lazy(
    r"(The above exception was the direct cause of the following exception"
    r"|During handling of the above exception, another exception occurred):?"
)
_GROUP_MARGIN = lazy(r"^ {0,40}[|+] ", re.MULTILINE)
_BETWEEN_MEMBERS = lazy(r"^[ +-]{4,80} \d+ -{4,}$", re.MULTILINE)
_FRAME = lazy(r"\s*(?:File \"?[^\n]*(?:, line \d+|:\d+,? in )|Cell In ?\[)")
_NOISE = lazy(
    r"\s+at \S.*(?:\)|:\d+)$|[\s^~+-]*$|\s*\[Previous line|(?:npm )?(?:WARN|warn|notice)\b"
    r"|\[notice\]|DEPRECATION|\S*:\d+: \w*Warning: |For (?:more|further) information"
    r"|\s+For further information|For troubleshooting|During task with name"
)
_CLASS = r"(?:\w+\.){0,8}((?:[A-Z]\w{0,60})?(?:Error|Exception|ExceptionGroup)|gaierror)"
_HEAD = lazy(rf"{_CLASS}(?::|$)|(?:[a-z_]\w*\.){{1,8}}([A-Z]\w+)(?::|$)")
_QUOTED_CLASS = lazy(rf"(?<![\w.]){_CLASS}(?:: |\()")
# What was sent is echoed in these places: SQL, its parameters, a tool's arguments, a bad value.
_ECHO = lazy(
    r"\[(?:SQL|parameters): [\s\S]*|\(Background on this error[\s\S]*"
    r"|^(?:LINE \d+|DETAIL|QUERY|STATEMENT|CONTEXT): .*"
    r"| with kwargs \{[\s\S]*?(?= with error:|\Z)| ?\[type=\w+, input_value=.*"
    r"|Please fix (?:your mistakes|the error and try again)\.",
    re.MULTILINE,
)

_NUMBER = r"(?<![\w.,/=-])(4[0-3]\d|449|451|499|50\d|51[01]|52\d|530)(?![\w%/]|[.,:-]\d|\([a-z]\))"
_REASON = (
    r"(?:client |server |http )?error\b|status\b(?! (?:is|was)\b)|response\b|method not"
    r"|bad (?:request|gateway)|request (?:time|entity)|(?:payload|content) too|unprocessable"
    r"|too many req|internal|service (?:temporarily )?unav|gateway time|overloaded"
    r"|unsupported media|proxy auth|precondition|resource.(?:has been )?exh|invalid.arg"
)
# These are also said of things, as in "Order 500 not found", so each counts only with its status.
_OWN_REASONS = {
    401: "unauthori",
    402: "payment req",
    403: "forbidden|unauthori|permission.denied|not allowed",
    404: "not found",
    405: "not allowed",
    406: "not acceptable",
    409: r"conflict\b",
    410: r"gone\b",
    501: "not implemented",
    503: "unavailable",
}
_BEFORE_A_REASON = r"[\s:,'\"(\[-]{1,4}"
_HAS_OWN_REASON = "|".join(f"{n}{_BEFORE_A_REASON}(?:{said})" for n, said in _OWN_REASONS.items())
_UNITS = "rows|items|records|bytes|tokens|results|ms|char|times|points|credits|units|miles|dollars"
# A local error quotes any value it likes, aiohttp's parser labels its own errors 400, and FTP's
# replies only look like HTTP's.
_NO_STATUS = frozenset(
    name
    for (_, weight), names in CLASSES.items()
    if weight is Weight.LOCAL
    for name in names.split()
) | {"ClientPayloadError", "HttpProcessingError", "error_perm", "error_temp"}
_QUOTES_NUMBER = lazy("invalid literal for|could not convert string|Expected: [0-9]+\\s+Received: ")
_ANY_STATUS = lazy(r"[45]\d\d")
_STATUS = lazy(
    rf"(?i:(?:\bhttp(?:/[\d.]{{1,3}})?|(?<!exit )status|(?<!exit )code|error|\bresponse|\breturned"
    rf"|(?:responded|failed|rejected) with|\berr)(?: an?| of| is| was)?[\s:'\"(\[<#-]{{1,5}})"
    rf"{_NUMBER}(?! (?:{_UNITS}|instead))"
    rf"|(?i:status|code)=['\"]?([45]\d\d)\b|\bcode E([45]\d\d)\b"
    rf"|{_NUMBER}{_BEFORE_A_REASON}(?i:{_REASON})"
    rf"|(?=[45])(?=(?i:{_HAS_OWN_REASON})){_NUMBER}"
    rf"|(?:^|\b(?i:an?|got|received|getting) |: ){_NUMBER} from\b"
    rf"|(?:^|[A-Za-z)\]]: |\] (?:- )?)[(\[]?{_NUMBER}(?:[:)\]]|, (?!\d)| [-*{{A-Z]|$)"
    rf"|(?i:failed|occurred|exception|forbidden|unauthorized|request|found) [(\[]{_NUMBER}[)\]]"
    rf"|[^\x00-\x7f] ?[(\[]{_NUMBER}[)\]]",
    re.MULTILINE,
)
_NUMBERED = {
    "winerror": ("WinError", lazy(r"\[WinError (\d+)\]")),
    "sqlstate": ("", lazy(r"(?:SQLSTATE[\s:=\[(]{1,3}|\d{4} \(|, ['\"]\[)([0-9A-Z]{5})\b")),
    "ftp": ("error_", lazy(r"error_(?:perm|temp): (\d{3})")),
    "sqlite": ("SQLITE_", lazy(r"SQLITE_([A-Z]+)")),
    "mysql": ("", lazy(r"(?:Error[:)] \(|^\(|ERROR |Error )([1-4]\d{3})(?:, ['\"]| \()")),
    "mssql": ("", lazy(r"(?:\(|Msg |Number: ?|[Ee]rror:? )(1092\d|4[09]\d{3})\b")),
    "jsonrpc": ("-32", lazy(r"(?<!\w)(-32\d{3})\b")),
    "curl": ("curl", lazy(r"curl(?:: \(| )(\d{1,2})\b")),
    "errno": ("E", lazy(r"\b(E[A-Z_]{4,20})\b")),
    "exit": ("xit", lazy(r"(?i)exit(?:ed\.?)? ?(?:(?:with|status|code|was):? ){1,3}(\d+)")),
}
# PostgREST passes the SQLSTATE on as `code`, beside `hint`. Other services use it otherwise.
_POSTGREST = lazy(r"""['"]code['"]: ?['"](\d[0-9A-Z]{4})['"]""")
_ERRNO = lazy(r"(\[Errno |\(os error )(-?\d{1,5})[\])]")
_ENVELOPE = lazy(r"""payload['"]:[^}]{0,400}?['"]code['"]: ?['"]([A-Z_]+)""")


def read(text: str, source: object) -> list[Signal]:
    """Return the chain that `text` describes, the outermost error first."""
    text = pasted.unescape(pasted.clean(text))
    if "Exception Group " + pasted.TRACEBACK in text:
        group, *members = _BETWEEN_MEMBERS.split(_GROUP_MARGIN.sub("", text))
        chain = _chain(group, source)
        leaves = (_chain(member, source) for member in members[:_MAX_LINKS])
        chain[0].members = [leaf for leaf in leaves if "ExceptionGroup" not in leaf[0].types]
        return chain
    return _chain(text, source)


def essence(text: str) -> str:
    """Return a cleaned message without stack frames, warnings and echoes of the request."""
    if pasted.TRACEBACK in text:
        before, _, frames = text.rpartition(pasted.TRACEBACK)
        text = _after_frames(frames.lstrip(":")) or before
    elif "\n" in text and any(map(_FRAME.match, text.splitlines())):
        text = _after_frames(text) or text
    text = _ECHO.sub("", text).strip()
    if "\n" not in text:
        return text
    return "\n".join(line for line in text.splitlines() if not _NOISE.match(line)) or text


def read_numbers(signal: Signal) -> None:
    """Add the status and the numbered codes that the signal's words hold."""
    text = signal.text
    if signal.status is None and _ANY_STATUS.search(text) and _may_state_status(signal):
        found = [int(match[match.lastindex or 0]) for match in _STATUS.finditer(text)]
        # A gateway's 500 often quotes the answer that it got, which says more.
        signal.status = next((status for status in found if status != 500), 500 if found else None)
    for scheme, (marker, pattern) in _NUMBERED.items():
        if marker in text:
            signal.codes += [f"{scheme}:{number}" for number in pattern.findall(text)[:_MAX_LINKS]]
    if "hint" in text:
        signal.codes += [f"sqlstate:{state}" for state in _POSTGREST.findall(text)[:_MAX_LINKS]]
    for marker, digits in _ERRNO.findall(text)[:_MAX_LINKS]:
        number = int(digits)
        # On Windows, Rust gives the system's own number, and there 32 is no broken pipe.
        foreign = marker.startswith("(") and pasted.WINDOWS_PATH.search(text)
        if number in PASTED_ERRNOS and not foreign:
            signal.codes.append(f"errno:{PASTED_ERRNOS[number]}")
        elif number > 10_000:
            signal.codes.append(f"winerror:{number}")
    if (envelope := _ENVELOPE.search(text)) and envelope[1] in ENVELOPE_CODES:
        signal.envelope_code = envelope[1]


def _may_state_status(signal: Signal) -> bool:
    return _NO_STATUS.isdisjoint(signal.types) and not _QUOTES_NUMBER.search(signal.message)


def _chain(text: str, source: object) -> list[Signal]:
    parts = _BETWEEN_LINKS.split(text)[::-1][: 2 * _MAX_LINKS]
    chain = [_link(part, source) for part in parts[::2]]
    for signal, relation in zip(chain[1:], parts[1::2], strict=False):
        signal.incidental = relation.startswith("During")
    return chain


def _link(text: str, source: object) -> Signal:
    signal = Signal(source, message=essence(text))
    if pasted.TRACEBACK in text:
        signal.from_environ = any(sign in text for sign in ("environ[", "<frozen os>", 'os.py"'))
    read_numbers(signal)
    if name := _class_name(signal):
        kind = getattr(builtins, name, None)
        is_class = isinstance(kind, type)
        signal.types = (
            tuple(base.__name__ for base in kind.__mro__) if kind and is_class else (name,)
        )
    start = signal.message.find("{")
    if start >= 0 and (data := payloads.parse(signal.message[start:])):
        payloads.read(data, signal)
        signal.stated = essence(signal.stated)
    return signal


def _class_name(signal: Signal) -> str | None:
    if (head := _HEAD.match(signal.message)) and head[1] not in ("Error", "Exception"):
        return head[1] or head[2]
    # With a status, a class further in is the server's own, not what our call raised.
    quoted = _QUOTED_CLASS.findall(signal.message) if signal.status is None else ()
    return next((name for name in quoted if name not in ("Error", "Exception")), None)


def _after_frames(text: str) -> str:
    """Return the lines that follow the last stack frame and its source code."""
    lines = text.splitlines()
    last = max((n for n, line in enumerate(lines) if _FRAME.match(line)), default=-1)
    rest = lines[last + 1 :]
    heads = (n for n, line in enumerate(rest) if _HEAD.match(line.lstrip()))
    unindented = (n for n, line in enumerate(rest) if line[:1].strip())
    start = next(heads, None)
    if start is None and _HEAD.match(lines[0] if lines else ""):
        return lines[0]
    return "\n".join(rest[next(unindented, len(rest)) if start is None else start :]).strip()
