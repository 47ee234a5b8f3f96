"""What evaluation asks of a model. The command line answers through the gateway."""

from collections.abc import Sequence
from typing import Any, Protocol

from lexshift.text.usage import Usage

Row = dict[str, Any]


class ServedModel(Protocol):
    def score_pairs(self, pairs: Sequence[tuple[Usage, Usage]]) -> list[float]: ...

    def score_word(self, samples: Sequence[Sequence[Usage]], scoring: str) -> float | None:
        """Between two samples, paired as the gateway pairs them. None for too few usages."""
