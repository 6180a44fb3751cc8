"""Draft the rule for an unclear error, as the TOML of a configuration file.

The ledger has only the error's summary, while a rule is tried on its raw text. So the draft uses
what the two share: a run of plain words, without ids, masks or what the summary put in front.
"""

import re
from http import HTTPStatus

_MOST_WORDS = 8
_STATUS = re.compile(
    rf"([1-5]\d\d) (?:{'|'.join(re.escape(s.phrase) for s in HTTPStatus)}|Error)(?:: |$)"
)
_CLASS = re.compile(r"([A-Z]\w*[a-z]\w*[A-Z]\w*|\w*(?:Error|Exception))(?:: |$)")
_BREAK = re.compile(
    r"\[(?:redacted|SQL)\]|\S*\.\.\.|: |\?\S+|[\w-]*\d[\w-]*"
    r"|(?<![a-z])(?:req|call|msg|run|tmp)_?\w{8,}"
)


def draft_rule(summary: str, category: str | None = None) -> str | None:
    """Draft a rule for this error, or return None if the summary holds nothing to match."""
    front = _STATUS.match(summary) or _CLASS.match(summary)
    rest = summary[front.end() :] if front else summary
    runs = [re.findall(r"\w+", part)[:_MOST_WORDS] for part in _BREAK.split(rest)]
    words = max(runs, key=lambda run: len("".join(run)))
    if words and summary != "No error message":
        pattern = r"\W+".join(words)
        # One word alone would match far too much.
        is_alone = len(words) == 1 and words[0].isascii()
        condition = f"pattern = '{_around(pattern, rest) if is_alone else pattern}'"
    elif front is None:
        return None
    else:
        condition = f"status = {front[1]}" if front[1].isdigit() else f'exception = "{front[1]}"'
    choices = "or transient (retry it), logic (try another way), configuration"
    note = "the reader's verdict" if category else choices
    return f'[[rules]]\n{condition}\ncategory = "{category or "permanent"}"  # {note}'


def _around(word: str, text: str) -> str:
    """Return a pattern for the word, anchored to the start if the error starts with it."""
    return rf"^\W*{word}\b" if re.match(rf"\W*{word}\b", text) else rf"\b{word}\b"
