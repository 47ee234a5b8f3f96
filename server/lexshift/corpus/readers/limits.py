"""How large and how deeply nested the readers' input may be. Sizes are those after unpacking."""

from collections.abc import Iterator
from contextlib import contextmanager

from lexshift.text.errors import InputError

MIB = 2**20
GIB = 2**30

# A text or a table that is held in memory whole: some 180 million words.
MAX_WHOLE_BYTES = GIB
# XML, HTML and JSON, whose parsed trees take about ten times their size.
MAX_TREE_BYTES = 256 * MIB
# A file that is read line by line, or an archive that is unpacked to a temporary file.
MAX_STREAM_BYTES = 256 * GIB
MAX_LINE_CHARACTERS = 64 * MIB
# Text shrinks to a tenth at best. Beyond MAX_WHOLE_BYTES, far more than that is no corpus.
MAX_PACKING_RATIO = 100
MAX_ARCHIVE_DEPTH = 3
MAX_JSON_DEPTH = 32


def too_large(limit: int) -> InputError:
    """The refusal of a file that is over `limit` bytes."""
    size = f"{limit / GIB:g} GiB" if limit >= GIB else f"{limit / MIB:g} MiB"
    return InputError(f"over the limit of {size} for such a file; split it")


@contextmanager
def within_memory() -> Iterator[None]:
    """Refuses a file that is within the limits, but needs more memory than there is."""
    try:
        yield
    except MemoryError:
        raise InputError("too large for the memory that is free; split it") from None
