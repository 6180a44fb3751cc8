"""What an error says about itself, in one shape whatever library raised it."""

from dataclasses import dataclass, field

from recovery_engine.diagnosis import pasted


@dataclass(frozen=True, slots=True)
class FailedRequest:
    """The HTTP request that failed."""

    method: str
    url: str
    header_names: frozenset[str]
    idempotency_key: str | None = None
    sdk_makes_keys: bool = False
    """Its SDK makes a new key for each call that is given none."""


@dataclass(slots=True)
class Signal:
    """One link of an error's chain of causes. Nothing in it is redacted yet."""

    source: object = None
    """The exception, text or data that this was read from."""
    types: tuple[str, ...] = ()
    """Class names along the MRO, the most specific first."""
    packages: frozenset[str] = frozenset()
    """The top-level packages that define those classes."""
    message: str = ""
    body: str = ""
    """The rest of what was said: a response's body, a process's stderr, notes."""
    stated: str = ""
    """The message field of a structured body."""
    status: int | None = None
    codes: list[str] = field(default_factory=list)
    """A provider's identifiers as given, and numbers with their scheme, as in `sqlstate:40P01`."""
    envelope_code: str | None = None
    headers: dict[str, str] = field(default_factory=dict)
    retry_after: float | None = None
    request: FailedRequest | None = None
    subject: str | None = None
    from_environ: bool | None = None
    """Whether a KeyError came from `os.environ`. None if there is no traceback to tell."""
    connecting: bool = False
    """The traceback shows that no connection had been made yet."""
    redirected: FailedRequest | None = None
    """The first request, if a redirect led from it to the one that failed."""
    refusals_needed: int = 0
    """For a client that retries by itself: how many of its tries must be seen to be refused."""
    fields: "Signal | None" = None
    """What an exception's class and attributes say, without anything read from its words."""
    incidental: bool = False
    """The link before this one was raised while handling it, and does not name it as its cause."""
    members: list[list["Signal"]] = field(default_factory=list)
    """The chains of an exception group."""
    handled: list["Signal"] = field(default_factory=list)
    """The chain of an error that was being handled, where this link names another as its cause."""
    predates: bool = False
    """The caller was already handling this error when it made the call."""
    cut_short: bool = False
    """It has causes or members that were not read."""

    @property
    def text(self) -> str:
        """Return everything that the error says in words."""
        return f"{self.message}\n{self.body}" if self.body else self.message

    def quotes(self, other: "Signal") -> bool:
        """Return whether this message holds the whole of the other's."""
        return len(other.message) > 8 and other.message in self.message

    def add_words(self, text: str) -> None:
        """Add to the body the lines of `text` that the message does not have."""
        new = [line for line in text.splitlines() if line not in self.message]
        self.body = pasted.shorten("\n".join([self.body, *new]).strip())
