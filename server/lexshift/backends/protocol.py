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
    def runtime(self) -> Runtime: ...

    async def encode(self, batch: Batch) -> Outputs: ...

    async def check(self) -> bool:
        """Whether a canary inference succeeds. What can be repaired is, in the background."""


class Backend(Protocol):
    async def start(self) -> None:
        """Fail now if no model could be run."""

    async def load(self, bundle: Bundle) -> Runner: ...

    async def check(self) -> bool:
        """Whether a model could be loaded now."""

    async def close(self) -> None:
        """Release everything, also after a `start` that failed."""


def canary(bundle: Bundle) -> Batch:
    """The smallest input that runs every layer."""
    return Batch.pack([TokenSequence((0,), ((0, 1),) * bundle.manifest.architecture.targets)])
