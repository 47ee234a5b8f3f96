"""What evaluation asks of a model. The command line answers through the gateway."""

from collections.abc import Sequence
from typing import Any, Protocol

from lexshift.text.usage import Usage

Row = dict[str, Any]


class Scorer(Protocol):
    """Scores pairs of usages, and whole words."""

    def score_pairs(self, pairs: Sequence[tuple[Usage, Usage]]) -> list[float]:
        """Each pair's score from 1 to 4."""

    def score_word(self, samples: Sequence[Sequence[Usage]], scoring: str) -> float | None:
        """The score between two samples, as the gateway gives it. None for too few usages."""
