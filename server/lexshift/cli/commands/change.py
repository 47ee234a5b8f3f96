"""`lexshift change`"""

import os
from argparse import Namespace
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from lexshift.cli.connection import connect
from lexshift.cli.indexing import temporary_index
from lexshift.cli.ranking import score_words, write_ranking
from lexshift.corpus.words import check_word
from lexshift.models.bundle import find_bundle
from lexshift.scoring.errors import InputError
from lexshift.scoring.periods import check_periods


def run(arguments: Namespace) -> None:
    check_periods(arguments.periods)
    source = Path(arguments.corpus)
    corpus: AbstractContextManager[Path | None]
    if arguments.server:
        if source.exists():
            raise InputError(
                f"--server answers from the server's own corpus: leave out {source}, "
                "or run from another folder if that is a word"
            )
        words, corpus = _words([arguments.corpus, *arguments.words]), nullcontext()
    else:
        words = _words(arguments.words)
        find_bundle(arguments.model)  # before the wait for an index
        corpus = (
            temporary_index(source, arguments.language, arguments.encoding)
            if source.is_dir()
            else nullcontext(source)
        )
    with corpus as index, connect(arguments, index) as (client, model):
        changes = score_words(
            client, model, words, arguments.periods, arguments.sample_size, arguments.seed
        )
    write_ranking(arguments.format, changes)


def _words(given: Sequence[str]) -> list[str]:
    # Under the C locale, Python leaves the bytes of a non-ASCII argument undecoded.
    typed = ",".join(os.fsencode(word).decode(errors="replace") for word in given)
    words = list(dict.fromkeys(filter(None, map(str.strip, typed.split(",")))))
    if not words:
        raise InputError("give one or more words after the corpus")
    for word in words:
        try:
            check_word(word)
        except InputError as error:
            raise InputError(f"{word!r}: {error}") from error
    return words
