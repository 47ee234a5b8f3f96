"""The encoders' latest outputs, by model and tokens."""

from collections.abc import Hashable, Mapping

from cachetools import LRUCache

from lexshift.text.batch import Outputs
from lexshift.text.tokens import TokenSequence

_BYTES_PER_ENTRY = 800
_BYTES_PER_TOKEN = 40  # a Python integer in a tuple


class OutputCache:
    """For the event loop's thread alone."""

    def __init__(self, max_bytes: int) -> None:
        self._rows = LRUCache[Hashable, tuple[int, Outputs]](max_bytes, lambda entry: entry[0])

    def get(self, model: Hashable, sequence: TokenSequence) -> Outputs | None:
        entry = self._rows.get((model, sequence))
        return entry[1] if entry else None

    def keep(self, model: Hashable, outputs: Mapping[TokenSequence, Outputs]) -> None:
        for sequence, row in outputs.items():
            size = _BYTES_PER_ENTRY + _BYTES_PER_TOKEN * len(sequence.ids) + row.nbytes
            if size <= self._rows.maxsize:
                self._rows[model, sequence] = size, row.copy()  # a view would hold its whole batch
