"""A bounded memory of conversations."""

from collections import OrderedDict
from collections.abc import Hashable
from contextlib import suppress
from typing import TypeVar

_MOST_CONVERSATIONS = 4096

T = TypeVar("T")


class Recent(OrderedDict[Hashable, T]):
    """It takes no lock: a race can only forget an entry, which is then learned again."""

    def keep(self, key: Hashable, value: T) -> None:
        self.pop(key, None)
        self[key] = value
        if len(self) > _MOST_CONVERSATIONS:
            with suppress(KeyError):
                self.popitem(last=False)
