"""When, over many periods, a word's usage turned."""

import numpy as np

from lexshift.scoring.pairing import Scores
from lexshift.scoring.sampling import Numbers


def turning_point(shifts: Scores, sizes: Numbers) -> int:
    """The first period after the cut that best divides all the usages in two.

    `shifts` has the shift between every two periods, and 0 on its diagonal. A shift is half a
    squared kernel distance, so that of two pooled samples follows from those of their parts.
    """

    def contrast(cut: int) -> float:
        before, after = sizes[:cut].sum(), sizes[cut:].sum()
        weights = np.concatenate([sizes[:cut] / before, -sizes[cut:] / after])
        return float(-(weights @ shifts @ weights) * before * after)

    return max(range(1, len(sizes)), key=contrast)
