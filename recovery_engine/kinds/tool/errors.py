"""Tell the failures that a tool's author meant for the model from those that need an operator."""

import dis
import re
import sys
import sysconfig
from typing import Any

from langchain_core.tools import BaseTool, ToolException

from recovery_engine.core.signals import is_a
from recovery_engine.diagnosis import Category, Diagnosis, Failure
from recovery_engine.diagnosis.access import needs_an_operator
from recovery_engine.diagnosis.origin import Origin, origin_of
from recovery_engine.diagnosis.pasted import printed, shorten
from recovery_engine.diagnosis.rules.weight import Weight
from recovery_engine.diagnosis.words import phrases_in, plain

# MCP servers wrap whatever a tool raised. They give a bug no reason, or a KeyError's bare key.
_BARE_CRASH = re.compile(
    r"(?:Error (?:executing|calling) tool '?[\w.-]+'?(?::\s*(?:'[^']*')?)?)?\s*"
)
# A tool's refusal does not use these words.
_JARGON = re.compile(
    r"(?i)\b(index (is )?out of|out of bounds|convert \w+ to (float|int)|panicked|assertion"
    r"|traceback|(unhandled|uncaught) (error|exception)|line:? \d+,? col"
    r"|nonetype|indices must|\w+\(\) (argument|takes|got|missing))"
)
_EVERYDAY = ("out of range", "outside range", "cannot convert")
"""The diagnosis takes these for a bug's words, but a refusal may well use them."""
# What ToolNode and LangChain make of a pydantic error that was raised inside the tool.
_INVALID_INSIDE = ("Error invoking tool '", "Tool input validation error")
_MCP_ADAPTERS = ("langchain_mcp_adapters", "langchain.mcp")
_MCP_ERRORS = ("McpError", "MCPError")
_CORRECTABLE = (400, 404, 409, 422)
_INSTALLED = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})


class ErrorMessage(Failure):
    """The failure of a tool that returned a `ToolMessage` with the status "error"."""

    def __init__(self, text: str) -> None:
        super().__init__(text or "The tool reported an error and gave no reason")
        self.text = text


def text_for_model(error: BaseException, diagnosis: Diagnosis) -> str | None:
    """Return the text of an error that a tool wrote for the model, or None for other errors."""
    if isinstance(error, ErrorMessage):
        return error.text
    # Some MCP servers raise the refusal of the service behind them, where others return it.
    relayed = diagnosis.status in _CORRECTABLE and any(is_a(error, name) for name in _MCP_ERRORS)
    return printed(error) if relayed or isinstance(error, ToolException) else None


def is_refusal(error: BaseException, diagnosis: Diagnosis, *, unsafe: bool) -> bool:
    """Return whether the tool deliberately declined the call, for a reason the model can use."""
    if (words := text_for_model(error, diagnosis)) is None:
        return False
    if diagnosis.category is Category.TRANSIENT or needs_an_operator(diagnosis):
        return False
    return not (unsafe and _reads_as_a_crash(error, shorten(words), diagnosis))


def _reads_as_a_crash(error: BaseException, words: str, diagnosis: Diagnosis) -> bool:
    if words.startswith(_INVALID_INSIDE) or _BARE_CRASH.fullmatch(words) or _JARGON.search(words):
        return True
    if (broke := (diagnosis.status or 0) >= 500) or diagnosis.code != "CODE_ERROR":
        return broke
    # "At most", "can only" and "already closed" suggest a bug in a traceback, but not in an answer.
    telling = phrases_in(plain(words), heavier_than=Weight.VAGUE)
    sure = any(phrase.code == "CODE_ERROR" and said not in _EVERYDAY for phrase, said in telling)
    named = origin_of(diagnosis.rule) in (Origin.CLASS_NAME, Origin.USER_RULE)
    return sure or named or _wraps_unexpected_error(error)


def _wraps_unexpected_error(error: BaseException) -> bool:
    """Return whether the error only wraps an unexpected one.

    `except KeyError: raise ...("No such order")` is deliberate, unless it quotes the KeyError.
    """
    if (cause := error.__cause__ or error.__context__) is None:
        return False
    foreseen = type(cause) in (KeyError, IndexError, ValueError)
    foreseen = foreseen and printed(cause) not in printed(error)
    return not foreseen or (cause.__cause__ or cause.__context__) is not None


def is_vague(diagnosis: Diagnosis, *, in_doubt: bool) -> bool:
    """Return whether `Policy.unattended` gives this error to the model if the call did not act."""
    if diagnosis.category is Category.UNKNOWN or diagnosis.code == "NOT_FOUND":
        return True
    if diagnosis.status == 402 and diagnosis.code != "QUOTA_EXHAUSTED":
        return True  # A declined payment is the customer's to mend, not an operator's.
    # From a safe tool these go to the model anyway, after its fixes and alternatives.
    guessed = origin_of(diagnosis.rule) is Origin.WORDS
    loose = guessed and diagnosis.category is Category.CONFIGURATION
    return in_doubt and (diagnosis.category is Category.LOGIC or loose)


def is_raised_on_purpose(error: BaseException, tool: BaseTool | None) -> bool:
    """Return whether the tool's own code raised this error, with no unexpected one behind it."""
    trace = error.__traceback__
    if trace is None or _wraps_unexpected_error(error):
        return False
    while trace.tb_next is not None:
        trace = trace.tb_next
    frame = trace.tb_frame
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    own = package == _module_of(tool).partition(".")[0]
    own = own or not frame.f_code.co_filename.startswith(_INSTALLED)
    return own and dis.opname[frame.f_code.co_code[trace.tb_lasti]] == "RAISE_VARARGS"


def is_mcp(tool: BaseTool | None) -> bool:
    return _module_of(tool).startswith(_MCP_ADAPTERS)


def mcp_is_in_use() -> bool:
    return any(map(sys.modules.__contains__, _MCP_ADAPTERS))


def _module_of(tool: Any) -> str:
    fn = getattr(tool, "func", None) or getattr(tool, "coroutine", None) or type(tool)
    return str(getattr(getattr(fn, "func", fn), "__module__", ""))
