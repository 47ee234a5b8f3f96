"""`lexshift change`"""

import os
from collections.abc import Sequence
from pathlib import Path

from lexshift.cli.options.corpus import ChangeOptions
from lexshift.cli.run_record import Settings
from lexshift.cli.study import corpus_of, run_study
from lexshift.corpus.index.search import Term
from lexshift.text.errors import InputError


def run(options: ChangeOptions) -> None:
    corpus: str | None = options.corpus
    words = options.words
    if options.server:
        if Path(options.corpus).exists():
            raise InputError(
                f"--server answers from the server's own corpus: leave out {options.corpus}, "
                "or run from another folder if that is a word"
            )
        words, corpus = (options.corpus, *words), None
    settings = Settings.from_options(options, words=_terms(words))
    run_study(options, settings, corpus_of(options, corpus))


def _terms(given: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """Each is a word, a phrase, `form/form`, or `name=form/form`."""
    # Under the C locale, Python leaves the bytes of a non-ASCII argument undecoded.
    typed = ",".join(os.fsencode(word).decode(errors="replace") for word in given)
    terms: dict[str, tuple[str, ...]] = {}
    for entry in filter(None, map(str.strip, typed.split(","))):
        name, has_name, listed = entry.rpartition("=")
        forms = tuple(filter(None, map(str.strip, listed.replace("|", "/").split("/"))))
        if has_name and not (name.strip() and forms):
            raise InputError(f"{entry!r}: write a list of forms as lie=lie/lay/lain")
        term = Term(name.strip() or entry, forms if has_name or forms != (entry,) else ())
        term.check()
        if terms.setdefault(term.word, term.forms) != term.forms:
            raise InputError(f"{term.word!r} has two lists of forms; give each its own name")
    if not terms:
        raise InputError("give one or more words after the corpus")
    return terms
