"""Whether a word is confined to one of two sets of documents by more than chance."""

import numpy as np
import scipy  # which loads its parts on first use, so that a concordance need not wait for them

from lexshift.scoring.sampling import Numbers


def expected_share(own_sizes: Numbers, other_sizes: Numbers) -> float:
    """Give the largest share of a word's documents that would lie on one side by chance.

    The sizes are the documents' running words. A rare word meets a document in proportion to its
    size, and a common one meets all alike. Between the two, size counts up to some cap, so every
    cap is tried.
    """
    caps = np.unique(np.r_[own_sizes, other_sizes, 1].clip(1))
    own, other = (_capped_totals(sizes, caps) for sizes in (own_sizes, other_sizes))
    return float((own / np.maximum(own + other, 1)).max())


def confinement_p_value(own: int, other: int, share: float) -> float:
    """Give the chance that so many of a word's documents lie on the side that has this share.

    `own` and `other` count the documents that have the word. A document counts once however often
    it repeats the word, so a burst is no evidence.
    """
    return float(scipy.special.bdtrc(own - 1, own + other, share))


def _capped_totals(sizes: Numbers, caps: Numbers) -> Numbers:
    ordered = np.sort(sizes)
    smaller = np.searchsorted(ordered, caps)
    return np.asarray(np.r_[0, np.cumsum(ordered)][smaller] + caps * (len(ordered) - smaller))
