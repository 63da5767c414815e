"""Lets a long-lived process load each recording, and compare each take, only once.

Results are found by the contents that they came from, so nothing here can be out of date. None is written to disk.
"""

import hashlib
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import TypeVar, cast
from weakref import WeakKeyDictionary

from ..compare.comparison import compare
from ..compare.result import Comparison
from ..compare.template import Template
from ..motion.take import Take

Result = TypeVar("Result", bound=Take | Comparison)
WORKERS_BYTES = 256 * 2**20
"""Room for about 500 takes of 15 s, with their comparisons."""


class Memory:
    """Packed results, of which the longest unused go first. It keeps nothing until it is given some `room`."""

    def __init__(self) -> None:
        self.room, self._used, self._packed = 0, 0, OrderedDict[Hashable, bytes]()

    def recall(self, kind: type[Result], key: Callable[[], Hashable], work: Callable[[], Result]) -> Result:
        """Return what `work` gave for this key before, or else what it gives now."""
        if not self.room:
            return work()
        if (name := (kind.__name__, key())) in self._packed:
            self._packed.move_to_end(name)
            return cast("Result", kind.unpack(self._packed[name]))
        self._packed[name] = (result := work()).pack()
        self._used += len(self._packed[name])
        while self._used > self.room:
            self._used -= len(self._packed.popitem(last=False)[1])
        return result

    def clear(self) -> None:
        """Forget everything."""
        self._packed.clear()
        self._used = 0


MEMORY = Memory()
_DIGESTS = WeakKeyDictionary[Take | Template, bytes]()


def packed_digest(item: Take | Template) -> bytes:
    """Identify a take or a standard by its contents."""
    if item not in _DIGESTS:
        _DIGESTS[item] = hashlib.sha256(item.pack()).digest()
    return _DIGESTS[item]


def compare_once(take: Take, template: Template, music_start: float | None = None) -> Comparison:
    """Compare a take with a standard, unless the result is in `MEMORY`."""
    return MEMORY.recall(
        Comparison,
        lambda: (packed_digest(take), packed_digest(template), music_start),
        lambda: compare(take, template, music_start),
    )
