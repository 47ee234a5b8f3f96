"""Places usages on a plane, so that alike ones lie close together."""

import numpy as np

from lexshift.scoring.pairing import Scores
from lexshift.scoring.senses import CLUSTERED_USAGES
from lexshift.text.batch import Outputs


def map_positions(vectors: Outputs) -> Scores:
    """Project vectors on their first two principal components, within the unit square.

    Both axes have one scale, and the senses play no part, so the map shows no gap that the
    vectors do not have.
    """
    if len(vectors) == 1:
        return np.full((1, 2), 0.5)
    centred = (vectors - vectors.mean(0)).astype(np.float64)
    core = centred[:: -(-len(centred) // CLUSTERED_USAGES)]
    axes = core.T @ np.linalg.eigh(core @ core.T).eigenvectors[:, :-3:-1]
    positions = centred @ (axes / np.linalg.norm(axes, axis=0).clip(1e-12))
    # An axis has no direction of its own, so each points to its longer tail.
    positions *= np.where((positions**3).sum(0) < 0, -1, 1)
    positions -= (positions.min(0) + positions.max(0)) / 2
    return np.asarray((0.5 + positions / max(np.ptp(positions), 1e-12)).clip(0, 1))
