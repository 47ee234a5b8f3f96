"""The mean scores of pairs within two periods and across them: `compare` and `shift`."""

import math
from dataclasses import dataclass

import numpy as np

from lexshift.scoring.pairing import Scores
from lexshift.scoring.resampling import Design, Estimate, percentile_interval


@dataclass(frozen=True)
class MeanScores:
    """The four means of a comparison. One for which there are no pairs is None."""

    within_earlier: Estimate | None
    within_later: Estimate | None
    compare: Estimate | None
    shift: Estimate | None


class PairMeans:
    """Averages a table of every two usages' scores, in which a pair that was not scored is NaN."""

    def __init__(self, scores: Scores, design: Design) -> None:
        self._design = design
        self._is_counted = design.independent_pairs & ~np.isnan(scores)
        self._scores = np.where(self._is_counted, scores, 0)
        self._totals, self._counts = (
            design.sum_by_unit(design.sum_by_unit(table).T)
            for table in (self._scores, self._is_counted)
        )

    @property
    def shift(self) -> float | None:
        """`shift` alone, without the cost of its interval."""
        shift = float(self._design.observe(self.means)[-1])
        return None if math.isnan(shift) else shift

    def estimate(self, seed: int) -> MeanScores:
        """Give each mean with its interval."""
        observed = self._design.observe(self.means).tolist()
        draws = self._design.bootstrap(self.means, seed).T
        return MeanScores(
            *(
                None if math.isnan(value) else Estimate(value, percentile_interval(own))
                for value, own in zip(observed, draws, strict=True)
            )
        )

    def means(self, earlier: Scores, later: Scores) -> Scores:
        """Give the fields of `MeanScores` for each row of the units' weights."""

        def sums(table: Scores) -> Scores:
            to_earlier, to_later = earlier @ table, later @ table
            parts = to_earlier * earlier, to_later * later, to_later * earlier
            return np.array([part.sum(1) for part in parts])

        with np.errstate(invalid="ignore"):
            within_earlier, within_later, across = means = sums(self._totals) / sums(self._counts)
        return np.column_stack([*means, (within_earlier + within_later) / 2 - across])

    def telling_usages(self) -> tuple[int, int]:
        """Find in each period's sample the usage most like that period and least like the other."""
        is_earlier = self._design.is_earlier[self._design.units]
        with np.errstate(invalid="ignore"):
            to_earlier, to_later = (
                self._scores[:, side].sum(1) / self._is_counted[:, side].sum(1)
                for side in (is_earlier, ~is_earlier)
            )
        gaps = (to_earlier - to_later)[is_earlier], (to_later - to_earlier)[~is_earlier]
        earlier, later = (int(np.nan_to_num(each, nan=-np.inf).argmax()) for each in gaps)
        return earlier, later
