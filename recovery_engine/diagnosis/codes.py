"""Every code that a built-in rule can give, with its category and its hint."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from recovery_engine.diagnosis.model import Category


class Code(NamedTuple):
    """One kind of failure."""

    category: Category
    hint: str
    named_hint: str | None = None
    """The hint to give when the error names its subject, which takes the place of `{}`."""


_T, _C, _L, _P = Category.TRANSIENT, Category.CONFIGURATION, Category.LOGIC, Category.PERMANENT

_ENVELOPE = {
    "RATE_LIMIT_EXCEEDED": Code(_T, "Wait, then retry. If it recurs, send fewer requests."),
    "INTERNAL_ERROR": Code(_T, "The server failed. Retry, and tell its owner if it persists."),
    "SERVICE_UNAVAILABLE": Code(_T, "The service is down or starting. Retry later."),
    "TIMEOUT": Code(_T, "Retry. If it recurs, allow more time or ask for less at once."),
    "BAD_GATEWAY": Code(_T, "A proxy got no valid answer from the service. Retry later."),
    "AGENT_OVERLOADED": Code(_T, "The service is out of capacity. Retry later, or use another."),
    "AUTHENTICATION_FAILED": Code(
        _C, "Check that credentials are given, and valid for this service."
    ),
    "AGENT_NOT_REGISTERED": Code(_C, "Register this agent with the remote side."),
    "SESSION_EXPIRED": Code(_C, "Refresh the token or sign in again."),
    "NONCE_REUSED": Code(_C, "Make a new nonce for every request."),
    "SIGNATURE_INVALID": Code(_C, "Check the signing key and this machine's clock."),
    "INVALID_MESSAGE": Code(_L, "The request is malformed. Correct it before sending it again."),
    "VALIDATION_FAILED": Code(
        _L, "The call was rejected as it was made. Change it before a retry."
    ),
    "METHOD_NOT_ALLOWED": Code(_L, "Use a method, tool or operation that is on offer."),
    "PAYLOAD_TOO_LARGE": Code(_L, "Send less at once: split or shorten the request."),
    "FORBIDDEN": Code(_P, "Access was refused. Check what this caller is allowed to do."),
    "NOT_FOUND": Code(_P, "Check the name, id or URL, and that this account can see it."),
}

CODES: Mapping[str, Code] = _ENVELOPE | {
    "CONNECTION_REFUSED": Code(_T, "Check that the service is running at that host and port."),
    "CONNECTION_FAILED": Code(_T, "Retry. If it recurs, check that the other side is reachable."),
    "DNS_FAILURE": Code(_T, "Retry. If it recurs, check the host name and the resolver."),
    "INCOMPLETE_RESPONSE": Code(_T, "The response was cut short. Retry."),
    "LOCK_CONTENTION": Code(_T, "Something else is using it. Retry once that has finished."),
    "TRANSACTION_CONFLICT": Code(_T, "A concurrent change won. Run the whole transaction again."),
    "TEMPORARY_FAILURE": Code(_T, "The condition should pass. Retry."),
    "MISSING_ENV_VAR": Code(
        _C, "Set the environment variable that is missing.", "Set the environment variable {}."
    ),
    "MISSING_PATH": Code(
        _C,
        "Check that the file, directory or program exists at that path.",
        "Check that {} exists, or correct the path.",
    ),
    "MISSING_MODULE": Code(
        _C,
        "Install the missing package or library, in a version that fits.",
        "Install the package that provides {}, in a version that fits.",
    ),
    "MISSING_COMMAND": Code(
        _C, "Install the program, or add it to PATH.", "Install {}, or add it to PATH."
    ),
    "MISSING_SCHEMA": Code(
        _C,
        "Check its name, that it was created, and which database is in use.",
        "Check that {} was created, as by a migration, and which database is in use.",
    ),
    "MISSING_PERMISSION": Code(
        _C, "Give this process the permission it lacks.", "Give this process access to {}."
    ),
    "TLS_FAILED": Code(_C, "Check the certificate, the trusted authorities and the URL's scheme."),
    "ADDRESS_IN_USE": Code(_C, "Stop whatever holds the port, or choose another."),
    "OUT_OF_RESOURCES": Code(_C, "The machine lacks a resource. Free it, or raise the limit."),
    "VERSION_MISMATCH": Code(_C, "Check that the versions and the platform fit together."),
    "MISCONFIGURED": Code(_C, "The set-up needs a change. Go by the error's own words."),
    "CODE_ERROR": Code(_L, "The code or its input is wrong. The same call will fail again."),
    "CONTEXT_OVERFLOW": Code(_L, "Shorten the input, or use a model with a larger context."),
    "INVALID_OUTPUT": Code(_L, "The data could not be parsed. Look at what it really holds."),
    "INVALID_QUERY": Code(_L, "Correct the query."),
    "CONSTRAINT_VIOLATION": Code(_L, "The data breaks a constraint. Change the data."),
    "CONFLICT": Code(_L, "The call clashes with the current state. Read that first."),
    "RECURSION_LIMIT": Code(_L, "Look for a loop that never ends before raising the limit."),
    "ELEMENT_NOT_FOUND": Code(_L, "Look at the page again, and use another selector."),
    "QUOTA_EXHAUSTED": Code(
        _P, "A quota or credit is used up. Check the account's limits and plan."
    ),
    "POLICY_REFUSAL": Code(_P, "The provider refuses this request. A person has to review it."),
    "MODEL_NOT_FOUND": Code(_P, "Check the model's name, and that this account may use it."),
    "RETIRED": Code(_P, "What was asked for is no longer offered. Look for a replacement."),
    "NOT_IMPLEMENTED": Code(_P, "The service does not offer this. Use another."),
    "PERMANENT_FAILURE": Code(_P, "Repeating the call will not help. A person has to decide."),
    "UNKNOWN": Code(Category.UNKNOWN, "The error gives no cause. Look at the step's own logs."),
}

ENGINE_CODES: Mapping[str, Code] = {
    "CIRCUIT_OPEN": Code(_T, "The dependency keeps failing. Check it, then retry."),
    "STATED_WAIT": Code(_T, "The dependency asked for a wait. Retry once it is over."),
    "LEDGER_UNAVAILABLE": Code(_T, "Check that the ledger can be written to, then retry."),
    "OUTCOME_UNKNOWN": Code(_T, "Check with the service whether the call took effect."),
    "EMPTY_REPLY": Code(_L, "The model wrote nothing. If it recurs, check the prompt and limits."),
    "TOKEN_LIMIT": Code(_L, "Raise the model's limit on output, or ask for less at once."),
    "TURN_PAUSED": Code(_T, "The provider's own tools need long. If it recurs, ask for less."),
    "UNKNOWN_END_REASON": Code(_L, "The reply was used. Look up what the provider means by this."),
}
"""What the engine itself found wrong. No rule gives these, so an error's text cannot claim them."""

ENVELOPE_CODES: Mapping[str, Category] = MappingProxyType(
    {name: code.category for name, code in _ENVELOPE.items()}
)
"""The codes of the agent-to-agent error envelope."""

DEFAULT_CODES: Mapping[Category, str] = {
    _T: "TEMPORARY_FAILURE",
    _C: "MISCONFIGURED",
    _L: "CODE_ERROR",
    _P: "PERMANENT_FAILURE",
    Category.UNKNOWN: "UNKNOWN",
}
"""The code of a `Failure` or `Rule` that gives a category and nothing more."""

SERVER_SIDE = frozenset(
    {
        "INTERNAL_ERROR",
        "SERVICE_UNAVAILABLE",
        "TIMEOUT",
        "BAD_GATEWAY",
        "AGENT_OVERLOADED",
        "CONNECTION_REFUSED",
        "CONNECTION_FAILED",
        "INCOMPLETE_RESPONSE",
        "NOT_IMPLEMENTED",
    }
)


def is_server_error(code: str, status: int | None = None) -> bool:
    """Return whether the service called is at fault, by `status` if given, else by code."""
    return code in SERVER_SIDE if status is None else status >= 500
