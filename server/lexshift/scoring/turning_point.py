"""When, over many periods, a word's usage turned."""

import numpy as np

from lexshift.scoring.pairing import Scores
from lexshift.scoring.sampling import Numbers


def turning_point(changes: Scores, sizes: Numbers) -> int:
    """Give the first period after the cut that best divides all the usages in two.

    `changes` has the change between every two periods, and 0 on its diagonal. The best cut has
    much change across it and little on either side, as in the energy statistic for change points
    (Matteson and James 2014). Each period counts by the size of its sample.
    """

    def contrast(cut: int) -> float:
        before, after = sizes[:cut].sum(), sizes[cut:].sum()
        weights = np.concatenate([sizes[:cut] / before, -sizes[cut:] / after])
        return float(-(weights @ changes @ weights) * before * after)

    return max(range(1, len(sizes)), key=contrast)
