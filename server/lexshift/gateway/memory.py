"""How much memory a study needs, so that it can be refused before it starts."""

import math
from itertools import combinations

from lexshift.analysis.query import Query
from lexshift.models.bundle import Bundle
from lexshift.models.manifest import PairManifest
from lexshift.scoring.senses import CLUSTERED_USAGES

_BYTES_PER_SAMPLED_USAGE = 12_000  # its tokens, its vector and the words around it
_BYTES_PER_TOKEN = 9  # of the longest sequence that a model may read
_BYTES_PER_QUOTATION = 3000
_BYTES_PER_PAIR = 120  # of the largest comparison, in the tables of its statistics
_BYTES_PER_RESAMPLED_USAGE = 80_000
_QUOTATIONS_FOR_SENSES = 20


def working_bytes(query: Query, words: int, bundle: Bundle) -> int:
    """Estimate the most memory that a call takes, beyond the usages that were sent."""
    sizes = sorted(
        query.size if period.years else min(query.size, len(period.given))
        for period in query.periods
    )
    architecture = bundle.manifest_as(PairManifest).architecture
    if not architecture.has_vectors:
        tokens = architecture.longest_sequence * (2 if architecture.both_orders else 1)
        # Up to one pair a usage within each period of a comparison, and one across.
        pairs = _BYTES_PER_TOKEN * tokens * sum(2 * a + b for a, b in combinations(sizes, 2))
    else:
        largest = max(sum(sizes[-2:]), min(sum(sizes), CLUSTERED_USAGES))
        pairs = _BYTES_PER_PAIR * math.comb(largest, 2)
    quotations = (
        2 * len(query.period_pairs) + _QUOTATIONS_FOR_SENSES + query.with_usages * sum(sizes)
    )
    resampling = _BYTES_PER_RESAMPLED_USAGE * sum(sizes[-2:])
    results = _BYTES_PER_QUOTATION * quotations * words
    return _BYTES_PER_SAMPLED_USAGE * sum(sizes) + max(pairs, resampling) + results
