"""Tells from the words in an operation's name whether it only reads."""

from recovery_engine.diagnosis.patterns import lazy

_WORD = lazy(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_LONGEST_NAME = 200
# These are verbs wherever they stand, so whatever follows them is what they get.
_GETS = lazy(r"m?get|describe|fetch|retrieve|find|lookup")
_LOOKS = lazy(
    r"m?search|list|read|query|scan|count|filter|browse|scroll|download|extract|scrape|crawl"
    r"|embed|rerank|(?:de)?tokenize|predict|classify|detect|decrypt|autocomplete|translate"
)
# No word in a name that reads is one of these.
_CHANGES = lazy(
    r"(?:re|un|de|dis)?(?:create|add|insert|upsert|update|delete|remove|put|send|write|saved?|edit"
    r"|modify|replace|append|mark|move|rename|cancel|clear|reset|purge|drop|truncate|alter|upload"
    r"|submit|publish|subscribe|register|assign|attach|detach|associate|approve|reject|accept|pay"
    r"|buy|sell|sale|enable|disable|activate|generate|apply|notify|increment|decrement|claim|pop"
    r"|consume|acquire|reserve|lock|ack|enqueue|dequeue|destroy|erase|wipe|flush|kill|terminate"
    r"|revoke|invoke|execute|exec|make|new|next|otp|toggle|withdraw|redeem|confirm|mutate|join)"
)
# These are things too, as in `get_order`.
_MAY_CHANGE = lazy(
    r"(?:re|un)?(?:set|run|post|order|book|charge|refund|transfer|commit|merge|push|patch|start"
    r"|stop|open|close|share|invite|reply|forward|email|mail|schedule|archive|import|export|copy"
    r"|sync|build|index|deploy|install|trigger|call|do|store|record|track|follow|pin|star|like|flag"
    r"|block|grant|change|load|refresh|restore|request|place|issue|complete|finish|sign|link|tag"
    r"|empty|sort|swap|bump|launch|resume|pause|use|vacuum|optimize|sql|db|database"
    r"|job|running|async|replica|receipt|promote)"
)
_MANY = lazy(r"\w+s|all|dir(?:ectory)?|folder|history|inventory|people|children")
_KNOWN_READ = lazy(
    r"Run\w*Query|[rR]un\w*Reports?|AssumeRole\w*|(?:[sS]tream)?[gG]enerateContent|computeTokens"
)


def names_a_read(name: str) -> bool:
    """Return whether the name of an MCP tool or a remote method says that it only reads."""
    if len(name) > _LONGEST_NAME:
        return False
    if _KNOWN_READ.fullmatch(name):
        return True
    clauses = " ".join(_words(name)).replace(" or ", " and ").replace(" then ", " and ")
    return not names_a_change(name) and all(_reads(c.split()) for c in clauses.split(" and "))


def names_a_change(name: str) -> bool:
    """Return whether any word in `name` can only mean a change."""
    return any(map(_CHANGES.fullmatch, _words(name)))


def starts_with_a_change(text: str) -> bool:
    """Return whether the first word of `text`, taken as a verb, changes something."""
    return any(_CHANGES.fullmatch(word) or _MAY_CHANGE.fullmatch(word) for word in _words(text)[:1])


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name[:_LONGEST_NAME])]


def _reads(words: list[str]) -> bool:
    """Judge by the first verb. Words before it are taken for the name of a service."""
    for at, word in enumerate(words):
        rest = words[at + 1 :]
        if _GETS.fullmatch(word) or _MAY_CHANGE.fullmatch(word):
            return not _MAY_CHANGE.fullmatch(word)
        if _LOOKS.fullmatch(word):
            if not rest:
                # These are no verbs in `message_read`, `mysql_query` and `ticket_scan`.
                return at == 0 or word not in ("read", "query", "scan", "filter")
            if at == 0 and _MANY.fullmatch(rest[-1]):
                return True
            # To list one thing is to offer it, and `wish_list_share` shares.
            several = word != "list" or any(map(_MANY.fullmatch, rest))
            return several and not any(map(_MAY_CHANGE.fullmatch, rest))
    return False
