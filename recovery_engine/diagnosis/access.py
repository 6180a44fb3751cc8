"""Tell the failures that only an operator can mend: credentials, permissions and quotas."""

import re

from recovery_engine.diagnosis.model import Category, Diagnosis
from recovery_engine.diagnosis.origin import Origin, origin_of

_CREDENTIAL_CODES = (
    *("AUTHENTICATION_FAILED", "SESSION_EXPIRED", "SIGNATURE_INVALID"),
    *("AGENT_NOT_REGISTERED", "NONCE_REUSED"),
)
_LOOSE = (Origin.WORDS, Origin.READER)
_CREDENTIAL_NAME = re.compile(r"key(?!error)|token|secret|passw|credential", re.IGNORECASE)


def needs_an_operator(diagnosis: Diagnosis) -> bool:
    """Return whether there is firm evidence of bad credentials, a 403 or a spent quota."""
    if (origin := origin_of(diagnosis.rule)) in (Origin.USER_RULE, Origin.FAILURE):
        return diagnosis.category is Category.PERMANENT or is_about_credentials(diagnosis)
    shut_out = diagnosis.code in ("FORBIDDEN", "QUOTA_EXHAUSTED") or diagnosis.status == 403
    return (shut_out or is_about_credentials(diagnosis)) and origin not in _LOOSE


def is_about_credentials(diagnosis: Diagnosis) -> bool:
    if diagnosis.code in ("MISSING_ENV_VAR", "MISCONFIGURED"):
        return bool(_CREDENTIAL_NAME.search(diagnosis.subject or diagnosis.summary))
    return diagnosis.code in _CREDENTIAL_CODES or diagnosis.status == 401
