"""Reads a message by what it is about, where its complaint is worded in no known way.

"Is not", "must" and "invalid" fit any fault. Said of a wheel and a platform, they mean the set-up;
said of a column and a type, the call. One common word decides nothing.
"""

from collections import Counter
from functools import cache

from recovery_engine.diagnosis.codes import CODES
from recovery_engine.diagnosis.patterns import lazy
from recovery_engine.diagnosis.rules.topics import TOPICS
from recovery_engine.diagnosis.rules.weight import Weight
from recovery_engine.diagnosis.words import Phrase

_WORD = lazy(r"[a-z][a-z\d]*")
# Without one of these the words may be ordinary data.
_COMPLAINT = lazy(
    r"\b(?:not?|cannot|never|without|only|must|too|bad\w*|wrong|fail\w*|err|error|exception|fatal"
    r"|un[a-z]{4,}|in(?:valid|correct|compatible)|mis[a-z]{4,}|closed|disallowed|overflow)\b"
)
_LEAD = 3
# A long log mentions everything.
_MAX_LENGTH = 1_000


def leading(words: str, against: str) -> tuple[Phrase, str] | None:
    """Return the clear topic of plain `words`, unless it is in the category of `against`."""
    if len(words) > _MAX_LENGTH or not _COMPLAINT.search(words):
        return None
    terms = _terms()
    met = dict.fromkeys(terms[word] for word in _WORD.findall(words) if word in terms)
    scores: Counter[str] = Counter()
    for _, code, worth in met:
        scores[code] += worth
    if not scores:
        return None
    code, score = scores.most_common(1)[0]
    category = CODES[code].category
    rivals = (n for other, n in scores.items() if CODES[other].category is not category)
    if category is CODES[against].category or score - max(rivals, default=0) < _LEAD:
        return None
    return Phrase("", code, Weight.VAGUE), " ".join(term for term, of, _ in met if of == code)


@cache
def _terms() -> dict[str, tuple[str, str, int]]:
    return {
        form: (term, code, worth)
        for (code, worth), entries in TOPICS.items()
        for term in entries.split()
        for form in (term, f"{term}s")
    }
