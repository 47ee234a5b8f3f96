"""Turns the corpus that a command is given into an index."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from lexshift.cli.indexing import reader_options, report_indexing
from lexshift.cli.options.shared import SourceOptions
from lexshift.local.corpus import as_index
from lexshift.text.errors import InputError

# Gives an index for the length of a block, or None where a server has the corpus.
Corpus = AbstractContextManager[Path | None]


def corpus_of(options: SourceOptions, corpus: str | None) -> Corpus:
    """The corpus of a command that takes `--server` in its place."""
    if bool(getattr(options, "server", None)) == bool(corpus):
        raise InputError("give either a corpus or --server, which answers from its own corpus")
    return index_of(options, corpus) if corpus else nullcontext()


def index_of(options: SourceOptions, corpus: str) -> AbstractContextManager[Path]:
    """An index as it is, or a source indexed for the length of a block."""
    return as_index(Path(corpus), options.language, reader_options(options), report_indexing)
