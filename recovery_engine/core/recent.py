"""A dict that forgets its oldest entries."""

from collections import OrderedDict
from collections.abc import Hashable
from contextlib import suppress
from typing import TypeVar

_DEFAULT_SIZE = 4096

T = TypeVar("T")


class Recent(OrderedDict[Hashable, T]):
    """Holds the last `size` entries kept. It takes no lock, since a race can only forget one."""

    def __init__(self, *, size: int = _DEFAULT_SIZE) -> None:
        super().__init__()
        self._size = size

    def keep(self, key: Hashable, value: T) -> None:
        self.pop(key, None)
        self[key] = value
        if len(self) > self._size:
            with suppress(KeyError):
                self.popitem(last=False)
