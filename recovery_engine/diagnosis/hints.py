"""Chooses what to advise. A code covers several faults, and advice for one misleads for another."""

from recovery_engine.diagnosis import words
from recovery_engine.diagnosis.codes import Code
from recovery_engine.diagnosis.signal import Signal

UNSURE = "The cause is not certain. Go by the error's own words."

_DOES_NOT_START = "The program does not start. Run it by itself to see why."
_COPY_EXACTLY = "Read the file again, and copy the text to replace exactly."
_NOT_HERE = "The service is not offered in this region."

# For each code: a phrase, in the notation of `rules.phrases`, and the hint if the error has it.
NARROWER: dict[str, dict[str, str]] = {
    "CONNECTION_FAILED": {
        r"(browser|page|tab|target|window|chrome)\b ~ (crash|closed|not reachable)": (
            "The page or browser is gone. Open a new one, then retry."
        ),
        r"invalid session id": "The browser's session is gone. Open a new one, then retry.",
        r"(navigat\w+ (and|is|was)|is navigating|context was destroyed|frame ~ detached)": (
            "The page changed during the call. Let it load, then retry."
        ),
        r"(process|worker|runner|kernel|engine|actor) ~ (died|dead|crash|termina|stop|exit|no l)": (
            "The process that did the work has stopped. Retry, and read its log if it recurs."
        ),
        r"(cannot start|startup failed|initiali[sz]e response)": _DOES_NOT_START,
        r"cursor ~ not found": "The cursor has expired. Run the query again.",
        r"(proxy|tunnel)\b": "Retry. If it recurs, check the proxy.",
        r"(network|no route|reset by peer)": "Retry. If it recurs, check the network.",
    },
    "TIMEOUT": {
        r"waiting for (locator|selector|element|get by)": (
            "The element was not ready in time. Look at the page, and check the selector."
        ),
        r"(pool|acquir)": "No connection was free in time. Retry, or use fewer at once.",
        r"(connect|dial|handshak|etimedout|10060|server selection)": (
            "Retry. If it recurs, check that the other side is up and reachable."
        ),
    },
    "SESSION_EXPIRED": {
        r"mcp ~ connection closed": (
            "The MCP server has gone. Connect again, and read its log if it exits at once."
        ),
        r"(mcp|jsonrpc|closed resource|broken resource|session (id|not found|terminated))": (
            "The session is over. Connect again to start a new one."
        ),
        r"password": "Check the user's name and password, and sign in again.",
        r"(api|access|secret) key": "The key is no longer valid. Replace it.",
        r"(refresh|renew)": "The token could not be renewed. Sign in again.",
    },
    "AUTHENTICATION_FAILED": {r"publickey": "Check that an SSH key is loaded, and is accepted."},
    "TLS_FAILED": {
        r"host (key|identification)": "Check the host's SSH key against known_hosts.",
        r"wrong version number": (
            "The other side does not speak TLS there. Check the scheme, the port and any proxy."
        ),
    },
    "OUT_OF_RESOURCES": {
        r"(cuda|gpu|vram|kv cache)": "GPU memory is short. Use a smaller model, context or batch.",
        r"(memory|oom|heap|alloc)": "Free some memory, use less at once, or raise the limit.",
        r"open files": "Close files or sockets that are left open, or raise the limit.",
        r"(disk|space|storage|volume)": "Free some disk space, or add more.",
    },
    "MISCONFIGURED": {
        r"(docker daemon (running|is not)|connect to the docker daemon)": (
            "Start Docker, and check that this process can reach it."
        ),
        r"((insufficient|missing|required|without) ~ scope|scopes? ~ (insufficient|missing))": (
            "Give the token the scope that it lacks."
        ),
        r"api (has not been used|(is )?not enabled|is disabled)": "Enable the API for the project.",
        r"(ollama (pull|run)|try pulling)": "Pull the model, or correct its name.",
        r"(inference profile|on demand throughput)": "Call the model by an inference profile.",
        r"deployment ~ (does not exist|not found)": "Check the deployment's name and endpoint.",
        r"((cannot load|error loading) ~ model|model (cannot load|architecture))": (
            "The model did not load. Check its files, and that this runtime can run it."
        ),
        r"((failed|error|cannot) build|build backend)": "A build failed. Read its output.",
        r"(cannot (start|launch)|unexpectedly exited|quit)\b": _DOES_NOT_START,
    },
    "MISSING_PATH": {
        r"not (in )?a git": "Run it inside a git repository.",
        r"(local|disk) cache": "It is not cached, and was not fetched. Check the network and name.",
    },
    "MISSING_MODULE": {
        r"cannot import name": "Check the name, and that the installed version has it.",
        r"(no matching distribution|find a version|locate package|installation candidate)": (
            "Check the package's name, and that the index has a version for this system."
        ),
        r"relative import": "Run the module as part of its package, or import it by its full name.",
        r"find module\W*(@(?!\w)|$)": "Check that the file exists at that path, and was built.",
        r"(dll load|undefined symbol|glibc)": "A native library does not load. Check its version.",
    },
    "MISSING_PERMISSION": {
        r"(connect eacces|socket in a way)": "Check the firewall, and the right to use that port.",
        r"dubious ownership": "Check who owns the repository, or list it in safe.directory.",
        r"read ?only": "It is read-only. Write elsewhere, or make it writable.",
    },
    "MISSING_SCHEMA": {
        r"(unknown database|database ~ does not exist)": "Create it, or correct its name.",
    },
    "MISSING_COMMAND": {
        r"playwright install": "Run `playwright install`.",
        # In a script the name may be a function of its own, or a built-in of another shell.
        r"(line \d+|\w\.sh: \d+):": "Check that it is installed or defined, and which shell runs.",
    },
    "INVALID_QUERY": {r"syntax error": "Correct the syntax where the error points."},
    "VALIDATION_FAILED": {
        r"((old|search) ?(str|string|text|block)|to replace)\b ~ (not|no) (found|match|exact)": (
            _COPY_EXACTLY
        ),
        r"(cannot find|\b0 occurrences) ~ ((old|search) ?(str|text)|to replace)": _COPY_EXACTLY,
        r"tool (use|call) ?ids? ~ (without|did not have)": (
            "Give each tool call in the history its result."
        ),
        r"(tool ~ not found|unknown tool)": "Use a tool that is on offer.",
        r"output (validation|schema)": "The result does not fit its schema. Check what makes it.",
        r"(validation errors? for|param|argument|field|propert)": (
            "Correct the arguments or fields that the error names."
        ),
    },
    "INVALID_OUTPUT": {
        r"(tool (call|use)|function|llm output|output parser)": (
            "What the model wrote could not be used. Ask for it again."
        ),
    },
    "CONTEXT_OVERFLOW": {
        r"(output tokens?|(finish|stop) reason|length limit was|max tokens (limit|was))": (
            "Check the limit on output as well as the size of the input."
        ),
    },
    "METHOD_NOT_ALLOWED": {
        r"(does not support|that supports?|not supported)": (
            "Leave out what is not supported, or use a model or service that supports it."
        ),
    },
    "FORBIDDEN": {
        r"(plan|tier|subscription|licen[sc]e|trial)\b": "Check what the account's plan includes.",
        r"(cloudflare|just a moment|captcha|robots)": "The site turns automated callers away.",
        r"gated": "Ask for access to the repository, and use a token that has it.",
    },
    "QUOTA_EXHAUSTED": {
        r"(resets?|per day|daily)\b": "The allowance is used up. Await its reset, or raise it.",
        r"(credits?|balance|funds)\b": "Check the account's credit and its spending limit.",
    },
    "POLICY_REFUSAL": {
        r"(country|region|territory|location)\b ~ (support|available|allowed)": _NOT_HERE,
        r"(support|available|allowed)\w* ~ (country|region|territory|location)\b": _NOT_HERE,
        r"card\b": "The card was refused. Ask for another way to pay.",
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
