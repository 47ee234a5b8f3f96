"""The encoders' latest outputs in memory, by model and tokens."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterable

from lexshift.analysis.encoder import OutputsBySequence
from lexshift.text.batch import Outputs
from lexshift.text.tokens import TokenSequence

_BYTES_PER_ENTRY = 800
_BYTES_PER_TOKEN = 40  # a Python integer in a tuple

_Key = tuple[Hashable, TokenSequence]


class OutputCache:
    """Keeps the outputs that were used last, up to a size. Threads may share it."""

    def __init__(self, max_bytes: int) -> None:
        self._rows = OrderedDict[_Key, Outputs]()  # the longest unused first
        self._free_bytes = self._max_bytes = max_bytes
        self._lock = threading.Lock()

    def get(
        self, model: Hashable, sequences: Iterable[TokenSequence]
    ) -> dict[TokenSequence, Outputs]:
        """Give the outputs of those sequences that are known."""
        found = {}
        with self._lock:
            for sequence in sequences:
                key = model, sequence
                if key in self._rows:
                    self._rows.move_to_end(key)
                    found[sequence] = self._rows[key]
        return found

    def keep(self, model: Hashable, outputs: OutputsBySequence) -> None:
        """Remember outputs, in place of the oldest if there is no room."""
        with self._lock:
            for sequence, row in outputs.items():
                key = model, sequence
                size = _size(key, row)
                if size <= self._max_bytes and key not in self._rows:
                    self._rows[key] = row.copy()  # A view would hold its whole batch in memory.
                    self._free_bytes -= size
                    while self._free_bytes < 0:
                        self._free_bytes += _size(*self._rows.popitem(last=False))


def _size(key: _Key, row: Outputs) -> int:
    return _BYTES_PER_ENTRY + _BYTES_PER_TOKEN * len(key[1].ids) + row.nbytes
