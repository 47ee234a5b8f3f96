"""The largest calls that the gateway takes. Those of one query are in `analysis/query.py`."""

from dataclasses import dataclass

MAX_MESSAGE_BYTES = 4 * 2**20  # gRPC's own default, so that every client library can reach it
MAX_MESSAGE_ITEMS = 10_000  # the answer to so many still fits in one message
MAX_PERIODS = 50  # five centuries by decade
MAX_WORDS = 2000  # more than any hand-made list; a scan covers the whole vocabulary
MAX_USAGES = 200_000
MAX_CALL_BYTES = 128 * 2**20
DEFAULT_CACHE_MIB = 128  # about 25,000 usages
UPLOAD_PAUSE_SECONDS = 60  # between the requests of a WordChange call, which hold memory


@dataclass(frozen=True)
class Capacity:
    """What all calls share. The operator sets these."""

    max_streams: int = 256
    # None leaves it to the devices on which the models run.
    max_queued_tokens: int | None = None
    # For the usages and vectors that WordChange calls hold. The largest single call fits.
    max_held_bytes: int = 2**30

    @property
    def max_streams_per_caller(self) -> int:
        return max(self.max_streams // 2, 1)
