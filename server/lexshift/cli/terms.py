"""Reads the words that a user types after the corpus."""

from collections.abc import Sequence
from pathlib import Path

from lexshift.cli.options.values import as_typed
from lexshift.corpus.index.search import Term
from lexshift.text.errors import InputError

# Each word, with its list of forms. A word without one is found by its lemma.
Terms = dict[str, tuple[str, ...]]


def corpus_and_terms(
    corpus: str, words: Sequence[str], server: str | None
) -> tuple[str | None, Terms]:
    """With `--server` there is no corpus to name, so the first argument is a word too."""
    if not server:
        return corpus, parse_terms(words)
    if Path(corpus).exists():
        raise InputError(
            f"--server answers from the server's own corpus: leave out {corpus}, "
            "or run from another folder if that is a word"
        )
    return None, parse_terms([corpus, *words])


def parse_terms(given: Sequence[str]) -> Terms:
    """Each is a word, a phrase, a form with wildcards, `form/form`, or `name=form/form`."""
    terms: Terms = {}
    for entry in filter(None, map(str.strip, as_typed(",".join(given)).split(","))):
        name, has_name, listed = entry.rpartition("=")
        forms = tuple(filter(None, map(str.strip, listed.replace("|", "/").split("/"))))
        if has_name and not (name.strip() and forms):
            raise InputError(f"{entry!r}: write a list of forms as lie=lie/lay/lain")
        is_plain = not has_name and forms == (entry,) and not {"*", "?"} & set(entry)
        term = Term(name.strip() or entry, () if is_plain else forms)
        term.check()
        if terms.setdefault(term.word, term.forms) != term.forms:
            raise InputError(f"{term.word!r} has two lists of forms; give each its own name")
    if not terms:
        raise InputError("give one or more words after the corpus")
    return terms
