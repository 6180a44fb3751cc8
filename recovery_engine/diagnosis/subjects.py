"""Finds the variable, module, path, command or table that an error is about."""

import re
from collections.abc import Sequence

from recovery_engine.diagnosis.patterns import lazy
from recovery_engine.diagnosis.signal import Signal

_VARIABLE = r"(?<![\w-])([A-Z][A-Z0-9]{0,40}(?:_[A-Z0-9]{1,40}){1,8})(?![\w-])"
_ANY_VARIABLE = lazy(_VARIABLE)
# A name that opens a message, as in `ERR_CONFIG: ...`, is the error's code.
_LEADING_CODE = lazy(rf"(?m)(?:^|(?<=: ))\[?{_VARIABLE}(?:\]|:)")
_ENVIRONMENT = lazy(r"(?i)\benv(?:iron(?:ment(?:al)?)?)?[ _-]?var(?:iable)?s?\b|\.env\b")
_ONE_WORD_VARIABLE = lazy(r"(?i:var(?:iable)?)\W{1,3}([A-Z]{3,40})\b|\b([A-Z]{3,40})\W{1,2}env")
_ABSENT = lazy(
    r"(?i)\b(?:missing|unset|undefined|empty|required|set(?:ting)?|not (?:found|defined)|provide"
    r"|(?:not|n't) find|define|add)\b"
)
_SAID_UNSET = (
    rf"{_VARIABLE}['\"`]?:? (?:is |was |has )?"
    r"(?:not (?:been )?(?:set|defined|configured|provided|supplied|specified|given|present)"
    r"|unset|unbound variable|missing|empty"
    r"|must be (?:set|defined|provided)|not found in (?:the )?env|required|undefined)"
    rf"|\b(?i:missing|no)(?: the| your| required)?:? ['\"`$]?{_VARIABLE}"
)
_SURELY_UNSET = lazy(_SAID_UNSET)
_UNSET = lazy(rf"{_SAID_UNSET}|\b(?i:set|export)(?: the| your| required)?:? ['\"`$]?{_VARIABLE}")
_MISSING_KEY = lazy(r"(?:^|KeyError[:(] ?)['\"]?(\w{1,200})['\"]?(?:\)|$)", re.MULTILINE)
_CREDENTIAL = lazy(r"[A-Z0-9_]*(?:API_?KEY|_TOKEN|_SECRET|_PASSWORD|(?:ACCESS|SECRET)_KEY\w*)")
_SETTING = lazy(
    r"[A-Z0-9_]+_(?:KEY|URL|URI|DSN|HOST|PORT|ENDPOINT|REGION|BUCKET|HOME|PATH|DIR|BASE|VERSION"
    r"|PROJECT|ENV|CREDENTIALS|(?:CLIENT|TENANT|PROJECT|APP)_ID)"
)
# These quote names from the source code, where constants look like variables.
_ABOUT_CODE = frozenset({"NameError", "AttributeError", "ImportError", "ReferenceError"})

_QUOTED = r"['\"`]([^'\"`\n]{1,500})['\"`]"
_PATH = lazy(
    rf"(?i:directory|denied|specified|found|exist|permitted|open|access|file|mkdir)[:,]? {_QUOTED}"
    # A plain word before the complaint is a path only in a program's `cat: notes: No such file`.
    r"|(?<!\S)(?:(?=[^\s:]{0,500}[/.\\]\w)|(?<=[a-z]: )(?!(?i:error|fatal|cause|reason|open)))"
    r"['\"]?([^\s:'\"]{1,500})['\"]?: (?:No such file|Permission denied)"
    # A path that opens a line is the program's own, and one after "in" is where it looked.
    r"|(?<![\w:/.])(?<! in )(?<! from )(?<!File \")(?!^\S{1,500}: )"
    r"((?:[A-Z]:\\|[.~]{0,2}/)[\w.][^\s'\":,]{0,500}+)(?!:\d)",
    re.MULTILINE,
)
_SUBJECTS = {
    "MISSING_PATH": _PATH,
    "MISSING_PERMISSION": _PATH,
    "MISSING_MODULE": lazy(
        r"(?i:module named|find (?:module|package)|distribution found for|locate package"
        r"|pip install(?: -(?![re] )\S+){0,5}(?! pip\b)|' from) ['\"`]?"
        r"([\w@][\w@./-]{0,200}(?<!\.))"
        r"|(?<![\w.+-])([\w.+-]{1,200}): cannot open shared"
    ),
    "MISSING_COMMAND": lazy(
        r"command not found: (\S{1,200})|spawn (\S{1,200}) ENOENT"
        rf"|(?:to spawn:?|run program|\benv:|\bexec:) {_QUOTED}"
        r"|(?<!\S)(?!(?:\w{0,60}(?i:error|exception)|fatal|failed|by|\d+):)['\"]?([^\s:'\"]{1,200})['\"]?"
        r"(?:: (?:command |executable file )?not found(?!: )| is not recognized)"
    ),
    "MISSING_SCHEMA": lazy(
        r"no such table: ([\w.]{1,200})|(?i:relation|table|database|schema) ['\"`]([\w.-]{1,200})"
    ),
}


def unset_variable(signal: Signal) -> str | None:
    """Return the environment variable that `signal` misses, "" if it is not named, or None."""
    text = signal.text
    if "KeyError" in signal.types and (key := _MISSING_KEY.search(signal.message)):
        return key[1] if _is_variable(key[1], signal.from_environ) else None
    if not _ABOUT_CODE.isdisjoint(signal.types) or signal.status not in (None, 400, 401, 500):
        return None
    named = _ANY_VARIABLE.search(text) if "_" in text else None
    if named and (unset := _UNSET.search(text)):
        return _first_group(unset)
    if "env" in text.lower() and _ENVIRONMENT.search(text) and _ABSENT.search(text):
        named = _ANY_VARIABLE.search(_LEADING_CODE.sub("", text)) or named
        return _first_group(named or _ONE_WORD_VARIABLE.search(text)) or ""
    return None


def says_unset(signal: Signal) -> bool:
    """Return whether the error says outright that a variable is absent, not only to set one."""
    return "KeyError" in signal.types or _SURELY_UNSET.search(signal.text) is not None


def find(code: str, decisive: Signal, chain: Sequence[Signal]) -> str | None:
    """Return the thing that a fault with this code is about, if the error names it."""
    if code == "MISSING_ENV_VAR":
        return unset_variable(decisive) or _first_group(_ANY_VARIABLE.search(decisive.text))
    if code not in _SUBJECTS:
        return None
    for signal in (decisive, *chain):
        # A failed process's subject is its command, which is not the path or module it missed.
        own = (
            signal.subject
            if code == "MISSING_COMMAND" or "SubprocessError" not in signal.types
            else None
        )
        if subject := own or _first_group(_SUBJECTS[code].search(signal.text)):
            return subject
    return None


def _is_variable(key: str, from_environ: bool | None) -> bool:
    if from_environ or _CREDENTIAL.fullmatch(key):
        return True
    return from_environ is None and _SETTING.fullmatch(key) is not None


def _first_group(found: re.Match[str] | None) -> str | None:
    return found[found.lastindex or 0] if found else None
