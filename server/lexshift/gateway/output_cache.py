"""The encoders' latest outputs in memory, by model and tokens."""

import threading
from collections.abc import Hashable, Iterable

from cachetools import LRUCache

from lexshift.analysis.encoder import OutputsBySequence
from lexshift.text.batch import Outputs
from lexshift.text.tokens import TokenSequence

_BYTES_PER_ENTRY = 800
_BYTES_PER_TOKEN = 40  # a Python integer in a tuple


class OutputCache:
    """Keeps the outputs that were used last, up to a size. Threads may share it."""

    def __init__(self, max_bytes: int) -> None:
        self._rows = LRUCache[Hashable, tuple[int, Outputs]](max_bytes, lambda entry: entry[0])
        self._lock = threading.Lock()

    def get(
        self, model: Hashable, sequences: Iterable[TokenSequence]
    ) -> dict[TokenSequence, Outputs]:
        """Give the outputs of those sequences that are known."""
        with self._lock:
            return {
                each: found[1] for each in sequences if (found := self._rows.get((model, each)))
            }

    def keep(self, model: Hashable, outputs: OutputsBySequence) -> None:
        """Remember outputs, in place of the oldest if there is no room."""
        with self._lock:
            for sequence, row in outputs.items():
                size = _BYTES_PER_ENTRY + _BYTES_PER_TOKEN * len(sequence.ids) + row.nbytes
                if size <= self._rows.maxsize:
                    # A view would hold its whole batch in memory.
                    self._rows[model, sequence] = size, row.copy()
