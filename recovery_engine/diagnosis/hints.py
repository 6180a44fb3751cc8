"""Chooses what to advise. A code covers several faults, and advice for one misleads for another."""

from recovery_engine.diagnosis import words
from recovery_engine.diagnosis.codes import Code
from recovery_engine.diagnosis.rules.traps import NEEDS_ROLLBACK
from recovery_engine.diagnosis.signal import Signal

UNSURE = "The cause is not certain. Go by the error's own words."

# For each code: a phrase, in the notation of `rules.phrases`, and the hint if the error has it.
# The phrase must state the cause that its hint names. A word such as "pool" or "proxy" does not.
NARROWER: dict[str, dict[str, str]] = {
    "CONNECTION_FAILED": {
        r"((browser|page|tab|target|window) (has been )?(crash|closed)|chrome not reachable)": (
            "The page or browser is gone. Open a new one, then retry."
        ),
        r"(by another navigation|is navigating|context was destroyed|frame (was |got )?detached)": (
            "The page changed during the call. Let it load, then retry."
        ),
        r"(process|worker|runner|kernel) (\w+ )?(died|crashed|terminated|no longer running)": (
            "The process that did the work has stopped. Retry, and read its log if it recurs."
        ),
        r"(connect to proxy|proxy error|(proxy|tunnel) connection failed)": (
            "Retry. If it recurs, check the proxy."
        ),
    },
    "TIMEOUT": {
        r"waiting for (locator|selector|get by)": (
            "The element was not ready in time. Look at the page, and check the selector."
        ),
        r"(pool timeout|queue pool limit)": "No connection was free. Retry, or use fewer at once.",
        r"(connect (timeout|timed out|etimedout)|dial tcp|server selection timeout)": (
            "Retry. If it recurs, check that the other side is up and reachable."
        ),
    },
    "SESSION_EXPIRED": {
        r"(connection closed|(closed|broken) resource|session (id|not found|terminated))": (
            "The session is over. Connect again to start a new one."
        ),
        r"(api|access|secret) key (\w+ ){0,2}(expired|revoked)": "Replace the key.",
    },
    "AUTHENTICATION_FAILED": {r"publickey": "Check that an SSH key is loaded, and is accepted."},
    "TLS_FAILED": {
        r"host (key|identification)": "Check the host's SSH key against known_hosts.",
        r"wrong version number": "Check the scheme and the port: nothing speaks TLS there.",
    },
    "OUT_OF_RESOURCES": {
        r"(cuda|gpu|hip|mps) ~ out of memory": "Use a smaller model, context or batch on the GPU.",
        r"(out of|enough|allocate) memory": "Free some memory, use less, or raise the limit.",
        r"open files": "Close files or sockets that are left open, or raise the limit.",
        r"(no space left|disk (is )?(full|space))": "Free some disk space, or add more.",
    },
    "MISCONFIGURED": {
        r"docker daemon (running|is not)": "Check that Docker runs, and that it can be reached.",
        r"(insufficient|missing) (\w+ )?scope": "Give the token the scope that it lacks.",
        r"api (has not been used|(is )?not enabled|is disabled)": "Enable the API for the project.",
        r"(ollama (pull|run)|try pulling)": "Pull the model, or correct its name.",
    },
    "MISSING_PATH": {r"not a git repository": "Run it inside a git repository."},
    "MISSING_MODULE": {
        r"(circular|relative) import": "Check how the program's own modules import each other.",
        r"cannot import name": "Check the name, and that the installed version has it.",
        r"(no matching distribution|find a version|locate package)": (
            "Check the package's name, and that the index has a version for this system."
        ),
        r"find module\W*(@(?!\w)|$)": "Check that the file exists at that path, and was built.",
        r"(dll load|undefined symbol|glibc)": "A native library does not load. Check its version.",
    },
    "MISSING_PERMISSION": {
        r"dubious ownership": "Check who owns the repository, or list it in safe.directory.",
        r"read ?only (file|database)": "It is read-only. Write elsewhere, or make it writable.",
    },
    "MISSING_COMMAND": {
        r"playwright install": "Install the browser with `playwright install`.",
        # In a script the name may be a function of its own, or a built-in of another shell.
        r"(line \d+|\w\.sh: \d+):": "Check that it is installed or defined, and which shell runs.",
    },
    "CODE_ERROR": {
        NEEDS_ROLLBACK: "The transaction has already failed or ended. Roll it back, and start anew."
    },
    "INVALID_QUERY": {r"syntax error": "Correct the syntax where the error points."},
    "VALIDATION_FAILED": {
        r"(old ?(str|string|text)|to replace)\b ~ not found": (
            "Read the file again, and copy the text to replace exactly."
        ),
        r"tool (use|call) ?ids? ~ (without|did not have)": "Give each tool call its result.",
    },
    "FORBIDDEN": {r"gated repo": "Ask for access to the repository, and use a token that has it."},
    "POLICY_REFUSAL": {
        r"card (\w+ ){0,2}(declined|error)": "The card was refused. Ask for another way to pay."
    },
}


def choose(code: str, kind: Code, subject: str | None, decisive: Signal) -> str:
    """Return the narrowest hint that the error bears out."""
    if narrower := NARROWER.get(code):
        said = words.plain(words.without_names(" ".join([*decisive.types[:1], decisive.text])))
        for phrase, hint in narrower.items():
            if words.compiled(phrase).search(said):
                return hint
    return kind.named_hint.format(subject) if kind.named_hint and subject else kind.hint
