"""The graphs that one call has started, so that its retry resumes them and does not start again.

Each run of an inner graph gets a name that is the same in every attempt: a hash of its node names,
a hash of its input, and a counter for identical calls. Paused threads hold these names, so never
change how they are made.
"""

from collections.abc import Mapping

_REPLAY = ""
"""The entry of `names` that holds how many graphs a replay had reached, and its namespace."""


class InnerGraphs:
    """The inner graphs of one attempt.

    Args:
        earlier: What the attempts before it left in `names`.
        acted: Whether an unsafe call ran in one of those graphs.
        wrote: Whether a write was sent from one of them.
    """

    def __init__(
        self, earlier: Mapping[str, str] | None = None, *, acted: bool = False, wrote: bool = False
    ) -> None:
        self.names = dict(earlier or {})
        """The namespace of each run, by its name."""
        self.acted, self.wrote = acted, wrote
        self._to_resume = {name: at for name, at in self.names.items() if name != _REPLAY}
        self._started = 0
        self._replayed_in: str | None = None
        self._unmatched: set[str] = set()

    def to_resume(self, name: str) -> str | None:
        """Return, once only, the namespace in which an earlier attempt ran this graph."""
        if (namespace := self._to_resume.pop(name, None)) is not None:
            return namespace
        reached, _, replay = self.names.get(_REPLAY, "").partition(" ")
        if replay and self._started >= int(reached) and name not in self.names:
            # LangGraph numbers the graphs of a task in the order of their calls.
            namespace = f"{replay}|{self._started}" if self._started else replay
        if namespace is None or namespace in self.names.values():
            self._unmatched.add(_graph_in(name))
            return None
        return namespace

    def started(self, name: str, namespace: str) -> None:
        self.names[name] = namespace
        self._started += 1

    def replays_in(self, namespace: str) -> None:
        """Note that this attempt is a replay, which may fail before it reaches its paused graph."""
        self._replayed_in = namespace

    @property
    def knows_all(self) -> bool:
        """Return whether a retry finds every graph that this attempt has started in any run."""
        return self._replayed_in is not None

    @property
    def may_be_a_rerun(self) -> bool:
        """Return whether a graph started on new input while an earlier run of it is left over."""
        return any(_graph_in(name) in self._unmatched for name in self._to_resume.copy())

    def for_a_retry(self) -> dict[str, str]:
        if self._replayed_in is None or _REPLAY in self.names:
            return dict(self.names)
        return self.names | {_REPLAY: f"{self._started} {self._replayed_in}"}


def name_for(graph: str, input_digest: str) -> str:
    return f"{graph}({input_digest})"


def _graph_in(name: str) -> str:
    return name.rpartition("/")[2].partition("(")[0]
