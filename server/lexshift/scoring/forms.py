"""Whether two periods use a lemma in different forms, as with disadvantage and disadvantaged."""

from collections.abc import Mapping

import numpy as np
import scipy  # which loads its parts on first use, so that a concordance need not wait for them

_MAX_OVERLAP = 0.25
# A word with many forms and few usages overlaps little by chance.
_SIGNIFICANCE = 0.001


def forms_differ(earlier: Mapping[str, int], later: Mapping[str, int]) -> bool:
    """Tell whether two periods' counts of each form overlap little, and not by chance."""
    counts = np.array(
        [[side.get(form, 0) for form in {*earlier, *later}] for side in (earlier, later)]
    )
    if (counts / counts.sum(1, keepdims=True)).min(0).sum() > _MAX_OVERLAP:
        return False
    return bool(scipy.stats.chi2_contingency(counts).pvalue < _SIGNIFICANCE)
