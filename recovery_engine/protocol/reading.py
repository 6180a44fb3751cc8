"""What a reader may say about an error that the rules cannot place, and what that changes."""

from dataclasses import dataclass, replace

from recovery_engine.diagnosis import Category, Diagnosis
from recovery_engine.diagnosis.codes import CODES, DEFAULT_CODES
from recovery_engine.diagnosis.hints import UNSURE
from recovery_engine.diagnosis.origin import Origin, origin_of

_SETTLED = (Origin.USER_RULE, Origin.FAILURE)


def is_unclear(diagnosis: Diagnosis) -> bool:
    """Return whether the built-in rules gave `unknown` or a guess."""
    is_unsure = diagnosis.category is Category.UNKNOWN or diagnosis.hint == UNSURE
    return is_unsure and origin_of(diagnosis.rule) not in _SETTLED


@dataclass(frozen=True, slots=True)
class Verdict:
    """A reader's reply."""

    category: Category
    hint: str | None = None

    def applied_to(self, diagnosis: Diagnosis) -> Diagnosis:
        """Return the diagnosis with this category. Its effect and its fingerprint stay."""
        if self.category is diagnosis.category:
            return replace(diagnosis, hint=self.hint or diagnosis.hint)
        code = DEFAULT_CODES[self.category]
        # A `Failure` may have given a code or a hint of its own, which a fix or a person goes by.
        has_own_hint = diagnosis.hint not in (UNSURE, CODES["UNKNOWN"].hint)
        return replace(
            diagnosis,
            category=self.category,
            code=code if diagnosis.code in CODES else diagnosis.code,
            retry_after=None,
            hint=diagnosis.hint if has_own_hint else self.hint or CODES[code].hint,
            rule=Origin.READER.value,
        )
