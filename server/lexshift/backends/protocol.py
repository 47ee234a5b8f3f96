"""The seam between the gateway and whatever runs the encoder. Only integers cross it."""

from typing import Protocol

from lexshift.models.bundle import Bundle
from lexshift.models.triton_contract import Runtime
from lexshift.text.batch import Batch, Outputs
from lexshift.text.tokens import TokenSequence

# Long enough for a canary to wait behind a full queue on a slow processor.
CANARY_SECONDS = 120


class Runner(Protocol):
    """One revision of one model, ready to run."""

    @property
    def runtime(self) -> Runtime:
        """Where and how the model runs."""

    async def encode(self, batch: Batch) -> Outputs:
        """Give one row of outputs for each sequence."""

    async def check(self) -> bool:
        """Whether a canary inference succeeds. A failure starts a repair in the background."""


class Backend(Protocol):
    """Something that can load models and run them."""

    async def start(self) -> None:
        """Fail now if no model could be run."""

    async def load(self, bundle: Bundle) -> Runner:
        """Make a bundle ready to run."""

    async def check(self) -> bool:
        """Whether a model could be loaded now."""

    async def close(self) -> None:
        """Release everything, also after a `start` that failed."""


def canary(bundle: Bundle) -> Batch:
    """Make the smallest batch that runs every layer."""
    return Batch.pack([TokenSequence((0,), ((0, 1),) * bundle.manifest.architecture.targets)])
