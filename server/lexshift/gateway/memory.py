"""How much memory a study needs, so that it can be refused before it starts."""

import math
from collections.abc import Sequence
from itertools import combinations

from lexshift.analysis.query import Query
from lexshift.models.bundle import Bundle
from lexshift.models.manifest import PairManifest
from lexshift.scoring.senses import CLUSTERED_USAGES

_BYTES_PER_SAMPLED_USAGE = 24_000  # its tokens, its vectors and the words around it
_BYTES_PER_TOKEN = 9  # of the longest sequence that a model may read
_BYTES_PER_QUOTATION = 3000
_BYTES_PER_PAIR = 160  # of the largest comparison, in the tables of its statistics
_BYTES_PER_RESAMPLED_USAGE = 20_000
_QUOTATIONS_FOR_SENSES = 20


def working_bytes(query: Query, counts: Sequence[Sequence[int]], bundle: Bundle) -> int:
    """Estimate the most memory that a call takes, beyond the usages that were sent.

    `counts` has, for each word, the usages that each period may have.
    """
    most = [max(period) for period in zip(*counts, strict=True)]
    paired = sorted(min(count, query.size) for count in most)
    held = [sum(own) if query.all_usages else query.workload(own) for own in counts]
    architecture = bundle.manifest_as(PairManifest).architecture
    largest = max(sum(paired[-2:]), min(max(held), CLUSTERED_USAGES))
    pairs = _BYTES_PER_PAIR * math.comb(largest, 2) + _BYTES_PER_RESAMPLED_USAGE * sum(paired[-2:])
    if not architecture.has_vectors:
        tokens = architecture.longest_sequence * (2 if architecture.both_orders else 1)
        # Up to one pair a usage within each period of a comparison, and one across.
        pairs += _BYTES_PER_TOKEN * tokens * sum(2 * a + b for a, b in combinations(paired, 2))
    examples = max(map(len, query.examples.values()), default=0)
    quotations = len(counts) * (2 * len(query.period_pairs) + _QUOTATIONS_FOR_SENSES)
    results = _BYTES_PER_QUOTATION * (quotations + query.with_usages * sum(held))
    return _BYTES_PER_SAMPLED_USAGE * (max(held) + examples) + pairs + results
