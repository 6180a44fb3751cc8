"""Tells from a command's words whether it only reads, or makes a single request."""

import re
import shlex
from pathlib import PurePath

_GIT_TRANSFERS = ("clone", "fetch", "ls-remote", "pull", "push")
# An option that is not here may add a request: --location, --retry, --next and --config do.
_CURL_SWITCH = re.compile(
    r"-[46GIOSfgiksv]+|--(?:fail|fail-with-body|silent|show-error|include|head|insecure|get"
    r"|verbose|compressed|globoff|remote-name|no-progress-meter)"
)
_CURL_WITH_VALUE = re.compile(
    r"-[46GISfgiksv]*[AFHXbdmouw]|--(?:request|header|data(?:-raw|-binary|-urlencode)?|json|form"
    r"|output|user|user-agent|cookie|max-time|connect-timeout|write-out|cacert|noproxy)"
)
_CURL_SENDS = re.compile(
    r"-[a-zA-Z46]*?[dFTXKQ].*|--(?:data|json|form|upload|request|config|quote).*"
)
_SHELLS = ("sh", "bash", "dash", "zsh")
_READERS = frozenset(
    {"basename", "cat", "cmp", "cut", "df", "diff", "dig", "dirname", "du", "echo", "false", "file"}
    | {"grep", "head", "id", "jq", "ls", "nproc", "nslookup", "pdfinfo", "ping", "printf", "ps"}
    | {"pwd", "rg", "sleep", "sort", "stat", "tail", "test", "tr", "true", "uname", "uniq", "wc"}
    | {"which", "whoami", "ffprobe", "pdftotext", "tesseract", "lscpu", "nvidia-smi", "cd", "exit"}
)
_READING_SUBCOMMANDS = {
    "git": ("blame", "clone", "describe", "diff", "fetch", "grep", "log", "ls-files", "ls-remote",
            "ls-tree", "pull", "rev-list", "rev-parse", "show", "status"),
    "kubectl": ("describe", "get", "logs", "top"),
    "docker": ("images", "inspect", "logs", "ps"),
}  # fmt: skip
_FIND_ACTS = ("-exec", "-ok", "-delete", "-fprint", "-fls")
_DISCARDED_OUTPUT = re.compile(r"[12&]?>\s*/dev/null|[12]?>&[12]")
_LONGEST_SCRIPT = 10_000


def command_only_reads(command: list[str]) -> bool:
    """Return whether running the command twice surely does what running it once does."""
    if (script := _script_in(command)) is not None:
        return bool(parts := _commands_in(script)) and all(map(command_only_reads, parts))
    program, words = _program(command), command[1:]
    if program == "curl":
        pairs = zip(words, [*words[1:], ""], strict=False)
        return not any(_CURL_SENDS.fullmatch(w) and (w, then) != ("-X", "GET") for w, then in pairs)
    if program == "find":
        return not any(word.startswith(_FIND_ACTS) for word in words)
    if program == "git" and words[:1] == ["-C"]:
        words = words[2:]
    asks_about_itself = words in (["--version"], ["--help"])
    reads = bool(words) and words[0] in _READING_SUBCOMMANDS.get(program, ())
    return program in _READERS or asks_about_itself or reads


def command_name(command: list[str]) -> str:
    """Return the program's name, without the arguments, which may hold anything."""
    script = _script_in(command)
    parts = [each for each in _commands_in(script or "") if not command_only_reads(each)]
    return command_name(parts[0]) if parts and "=" not in parts[0][0] else _program(command)


def _program(command: list[str]) -> str:
    return PurePath(command[0]).name.removesuffix(".exe") if command else ""


def _script_in(command: list[str]) -> str | None:
    is_script = _program(command) in _SHELLS and command[1:2] == ["-c"] and len(command) > 2
    return command[2] if is_script else None


def _commands_in(script: str) -> list[list[str]]:
    """Split a shell's script into commands. Return none if it redirects or substitutes."""
    if len(script) > _LONGEST_SCRIPT or re.search(r"[`\n#]|\$\(", script):
        return []
    words = shlex.shlex(_DISCARDED_OUTPUT.sub(" ", script), posix=True, punctuation_chars=True)
    words.whitespace_split, commands = True, list[list[str]]([[]])
    try:
        for word in words:
            if word in ("|", "||", "&&", ";"):
                commands.append([])
            elif word and not word.strip(words.punctuation_chars):
                return []
            else:
                commands[-1].append(word)
    except ValueError:
        return []
    return list(filter(None, commands))


def makes_one_request(command: list[str]) -> bool:
    """Return whether a refusal in the command's output shows that it did nothing.

    "Connection refused" speaks only for the last request, and a script may have done anything
    before that.
    """
    words = command[1:]
    match _program(command):
        case "curl":
            return _is_one_url(words)
        case "git":
            return bool(words) and words[0] in _GIT_TRANSFERS
    return False


def _is_one_url(words: list[str]) -> bool:
    others, rest = [], iter(words)
    for word in rest:
        if _CURL_WITH_VALUE.fullmatch(word):
            next(rest, None)
        elif not _CURL_SWITCH.fullmatch(word):
            others.append(word)
    # curl expands {a,b} and [1-9] into several URLs.
    return len(others) == 1 and not re.search(r"^-|[{\[]", others[0])
