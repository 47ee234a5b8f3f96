"""Turns what a user calls a corpus, an index or a source, into an index."""

import logging
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from lexshift.corpus.index.schema import is_index
from lexshift.corpus.readers.options import ReaderOptions
from lexshift.text.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from lexshift.corpus.index.build import IndexSummary


def warn_of_skipped(summary: "IndexSummary") -> None:
    """Log each file or row that could not be indexed."""
    for item in summary.left_out:
        logging.getLogger(__name__).warning("left out %s: %s", item.name, item.reason)


@contextmanager
def as_index(
    corpus: Path,
    language: str | None,
    options: ReaderOptions,
    on_indexed: Callable[["IndexSummary"], None] = warn_of_skipped,
) -> Iterator[Path]:
    """An index as it is. A source is indexed into a file that lasts as long as the block."""
    if not corpus.exists():
        raise NotFoundError(f"{corpus} does not exist")
    if is_index(corpus):
        yield corpus
        return
    if not language:
        raise InputError(
            f"{corpus} is not a corpus index; to read it as texts, give the language of the "
            'texts, such as --language en (in Python, language="en")'
        )
    # The readers of all the formats take a while to import, and an index needs none.
    from lexshift.corpus.index.build import build_index

    with tempfile.TemporaryDirectory(prefix="lexshift-") as folder:
        on_indexed(build_index(corpus, language, Path(folder, "index"), options))
        yield Path(folder, "index")
