"""The seam between the gateway and whatever runs the encoder. Only integers cross it."""

from typing import Protocol

from lexshift.models.bundle import Bundle
from lexshift.models.triton_contract import Runtime
from lexshift.scoring.batch import Batch, Outputs


class Backend(Protocol):
    async def start(self) -> None:
        """Fail now if no model could ever be run."""

    async def load(self, bundle: Bundle) -> Runtime:
        """Make a model ready. The gateway calls this before `encode`."""

    async def encode(self, bundle: Bundle, batch: Batch) -> Outputs: ...

    async def close(self) -> None:
        """Release everything, also after a `start` that failed."""
