"""What can become of an action. Each channel brings these about in its own way."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fate:
    is_refusal: bool = False
    """The client is told that nothing was done."""
    is_transient: bool = False

    def time_mends(self, is_write):
        """Whether an action that ends so only has to be tried again later."""
        return self.is_transient and (self.is_refusal or not is_write)


FATES = {
    "ok": Fate(),
    "limited": Fate(is_refusal=True, is_transient=True),
    "busy": Fate(is_refusal=True, is_transient=True),
    "away": Fate(is_refusal=True, is_transient=True),
    "invalid": Fate(is_refusal=True),
    "forbidden": Fate(is_refusal=True),
    # No answer comes. A write that is dropped takes no effect, and one that is lost does.
    "dropped": Fate(is_transient=True),
    "lost": Fate(is_transient=True),
    # A write takes effect, and then something else happens.
    "gateway": Fate(is_transient=True),
    "redirected": Fate(),
    "receipt limited": Fate(),
    "crashed": Fate(),
    "cancelled": Fate(),
}
