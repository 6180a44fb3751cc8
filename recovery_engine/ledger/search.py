"""Which incidents a search, a time window and the other filters match.

Each incident's words are kept in a narrow table of their own, and a search reads all of that. It
finds any part of a word, and needs no extension of either database.
"""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from sqlalchemy import ColumnElement, Text, and_, bindparam, cast, exists, func, select, union_all

from recovery_engine.ledger.database import Database
from recovery_engine.ledger.journal import Journal, Write, storable
from recovery_engine.ledger.tables import attempts, incidents, later_faults, questions, words

Condition = ColumnElement[bool]

FEW_HITS = 2000
"""So many are looked up one by one. Among more, the newest incidents soon fill a page."""
_MOST_WORDS = 200
_LONGEST_WORD = 2000
_FAULT = ("fingerprint", "category", "error")


def words_in(*texts: str | None) -> list[str]:
    """Return the distinct words, in a form in which neither database has to know about case."""
    text = unicodedata.normalize("NFKC", storable(" ".join(filter(None, texts))))
    # Folding puts a second dot on the Turkish İ, and keeps its dotless i apart from I.
    folded = text.casefold().replace("i\u0307", "i").replace("\u0131", "i")
    return list(dict.fromkeys(folded.split()))


class SearchWriter:
    """Makes the writes by which an incident is found. Each can be made twice."""

    def __init__(self, database: Database) -> None:
        def for_incident(table: Any, *names: str) -> Any:
            values = (cast(bindparam(f"new_{name}"), Text) for name in names)
            row = select(incidents.c.seq, *values).where(incidents.c.id == bindparam("incident"))
            return database.insert(table).from_select(["incident_seq", *names], row)

        add = for_incident(words, "text")
        self._add_words = add.on_conflict_do_update(
            index_elements=["incident_seq"],
            set_={"text": words.c.text + " " + add.excluded.text},
            where=func.replace(words.c.text, add.excluded.text, "") == words.c.text,
        )
        self._add_fault = for_incident(later_faults, *_FAULT).on_conflict_do_nothing()

    def adding(
        self,
        incident: Mapping[str, Any],
        changed: Sequence[Mapping[str, Any]],
        latest: Mapping[str, Any] | None,
    ) -> Iterator[Write]:
        """Yield them for an incident's row, its changed attempts and its latest diagnosis."""
        ours, call = {"incident": incident["id"]}, incident.get("call") or ""
        # The call is JSON, and a person types a path or a quotation without its escapes.
        unescaped = call.replace('\\"', '"').replace("\\\\", "\\")
        own = words_in(incident["error"], incident["step"], incident["thread_id"], call, unescaped)
        if " ... " in incident["error"]:  # The summary has left out the error's middle.
            lines = (incident.get("traceback") or "").splitlines()
            own = words_in(
                *own, *(line for line in lines if not line.startswith((" ", "Traceback")))
            )
        later = words_in(*(attempt["error"] for attempt in changed), (latest or {}).get("summary"))
        for new in (own, [word for word in later if word not in own]):
            if new:
                yield self._add_words, ours | {"new_text": " ".join(new)}
        if latest and any(latest[name] != incident[name] for name in ("fingerprint", "category")):
            fault = {**latest, "error": latest["summary"]}
            yield self._add_fault, ours | {f"new_{name}": fault[name] for name in _FAULT}


@dataclass(frozen=True, slots=True)
class Match:
    """Filters for incidents. Times are epoch seconds."""

    columns: Mapping[str, str] = field(default_factory=dict)
    """A category or a fingerprint may be that of any of an incident's errors."""
    has_words: Sequence[Condition] = ()
    """Conditions on the table of words."""
    last_hit: int = 0
    """The greatest `seq` that meets them."""
    since: float | None = None
    until: float | None = None
    """Anything may have happened in this window: the failure, an attempt, an answer or the end."""
    where: Sequence[Condition] = ()

    @property
    def is_only_a_search(self) -> bool:
        has_window = self.since is not None or self.until is not None
        return bool(self.has_words) and not (self.columns or self.where or has_window)

    def searching(self, journal: Journal, search: str) -> "Match":
        """Add a search. It looks for the newest hits now, so that the words are read only once."""
        # People quote a phrase, as other search boxes teach them to.
        if not (wanted := [word.strip('"\u201c\u201d') or word for word in words_in(search)]):
            return self
        if len(wanted) > _MOST_WORDS or any(len(word) > _LONGEST_WORD for word in wanted):
            raise ValueError("That search is too long. Give a few of its words.")
        wanted.sort(key=len, reverse=True)  # A long word rules the most rows out.
        seq, has_words = (
            words.c.incident_seq,
            [words.c.text.contains(w, autoescape=True) for w in wanted],
        )
        newest = select(seq).where(*has_words).order_by(seq.desc()).limit(FEW_HITS + 1)
        if len(hits := [row[0] for row in journal.rows(newest)]) > FEW_HITS:
            return replace(self, has_words=[seq <= hits[0], *has_words], last_hit=hits[0])
        listed = bindparam("hits", hits, expanding=True, literal_execute=True, type_=seq.type)
        return replace(self, where=[*self.where, incidents.c.seq.in_(listed)])

    def parts(self) -> list[Condition]:
        """Split the matches into sets that share no incident. The first is nearly all of them.

        Each can be read through an index, which one condition with an OR in it could not.
        """
        always = [*self.where]
        if self.has_words:
            always.append(incidents.c.seq + 0 <= self.last_hit)
            always.append(exists().where(words.c.incident_seq == incidents.c.seq, *self.has_words))
        if self.until is not None:
            always.append(incidents.c.started_at < self.until)
        ways = [_ways_to_have(name, value) for name, value in self.columns.items()]
        if self.since is not None:
            ways.append([incidents.c.started_at >= self.since, self._went_on_into(self.since)])
        return [and_(True, *chosen, *always) for chosen in product(*ways)]

    def _went_on_into(self, since: float) -> Condition:
        """Match the incidents that began before the window, and did something in it."""

        def is_inside(time: ColumnElement[float]) -> Condition:
            return time >= since if self.until is None else (time >= since) & (time < self.until)

        each = incidents.alias("earlier")
        made = attempts.c.started_at + attempts.c.wait
        was_active = (
            is_inside(each.c.ended_at)
            | exists().where(
                attempts.c.incident_id == each.c.id,
                is_inside(attempts.c.started_at)
                | is_inside(attempts.c.ended_at)
                | (is_inside(made) & (attempts.c.outcome != "waiting")),
            )
            | exists().where(
                questions.c.incident_id == each.c.id, is_inside(questions.c.answered_at)
            )
        )
        # With "+ 0", the planner reads the index of ends, and not all that began earlier.
        earlier = select(each.c.seq).where(each.c.started_at + 0 < since, was_active)
        not_over = each.c.ended_at >= since, each.c.ended_at.is_(None)
        return incidents.c.seq.in_(union_all(*map(earlier.where, not_over)))


def _ways_to_have(name: str, value: str) -> list[Condition]:
    at_first = incidents.c[name] == value
    if name not in ("category", "fingerprint"):
        return [at_first]
    later = select(later_faults.c.incident_seq).where(later_faults.c[name] == value)
    return [at_first, incidents.c.seq.in_(later) & ~at_first]
