"""The corpora of SemEval-2020 Task 1, such as `corpus1/token/ccoha1.txt.gz`.

Each has a sentence on each line, and comes twice: as lemmas, and as it was written.
"""

import re
from collections.abc import Iterator
from itertools import zip_longest

from lexshift.corpus.readers import limits
from lexshift.corpus.readers.document import TaggedSentence
from lexshift.corpus.readers.file_format import Dating, Text, TextFormat, TextInput
from lexshift.corpus.readers.files import SourceFile
from lexshift.corpus.readers.folders import Listing
from lexshift.corpus.readers.tagged import Analysis, WrittenWord, tagged_sentences
from lexshift.corpus.readers.word_tags import tagged_lines, written_words
from lexshift.text.periods import Years

_PLACE = re.compile(r"(?:^|/)corpus\d/(?:lemma|token)/[^/]+$")
# The periods as the task's authors give them. The first Latin corpus lies before the year 1.
_PERIODS = {
    "ccoha1": Years(1810, 1860),
    "ccoha2": Years(1960, 2010),
    "dta": Years(1800, 1899),
    "bznd": Years(1946, 1990),
    "kubhist2a": Years(1790, 1830),
    "kubhist2b": Years(1895, 1903),
    "latinise2": Years(1, 2000),
}


def _recognise(file: SourceFile, head: str) -> bool:
    stem = file.stem.lower()
    is_in_its_folder = stem in _PERIODS and re.fullmatch(r"corpus\d", file.path.parent.name)
    return bool(_PLACE.search(file.name) or is_in_its_folder or stem in ("ccoha1", "ccoha2"))


def _lemma_file(file: SourceFile, listing: Listing) -> list[SourceFile]:
    """The lemmas go with the written text, so that no sentence counts twice."""
    if file.path.parent.name != "token":
        return []
    folder = file.path.parent.with_name("lemma")
    twin = listing.at(folder / file.path.name)
    return [twin] if twin else list(listing.in_folder(folder))


def _read(given: TextInput) -> Iterator[Text]:
    file, companions = given.file, given.companions
    years = _PERIODS.get(file.stem.lower())
    yield Text(
        sentences=_with_lemmas(file, companions[0]) if companions else tagged_lines(file.lines()),
        dating=Dating(years, "SemEval-2020's periods", is_sure=False) if years else None,
    )


def _with_lemmas(written: SourceFile, lemmatised: SourceFile) -> Iterator[TaggedSentence]:
    for line, lemma_line in zip_longest(written.lines(), lemmatised.lines(), fillvalue=""):
        lemmas = [word for word in written_words(lemma_line) if word.form[0].isalnum()]
        yield from tagged_sentences(_aligned(written_words(line), lemmas))


def _aligned(words: list[WrittenWord], lemmas: list[WrittenWord]) -> list[WrittenWord]:
    """The words with their lemmas, as far as the two lines plainly match."""
    places = [place for place, word in enumerate(words) if word.form[0].isalnum()]
    pairs = list(zip(places, lemmas, strict=False))
    alike = sum(words[at].form[0].lower() == lemma.form[0].lower() for at, lemma in pairs)
    if len(places) != len(lemmas) or 2 * alike <= len(pairs):
        # Only the targets are placed then, each on the words that begin as it does.
        pairs = []
        for target in {lemma.form: lemma for lemma in lemmas if lemma.analyses[0].tags}.values():
            stem = target.form.lower().rstrip("ey")
            found = [at for at in places if words[at].form.lower().startswith(stem)]
            same = [lemma for lemma in lemmas if lemma.form.lower().startswith(stem)]
            pairs += zip(found, same, strict=True) if len(found) == len(same) else []
    for at, lemma in pairs:
        tags = lemma.analyses[0].tags or words[at].analyses[0].tags
        words[at] = words[at]._replace(analyses=(Analysis(lemma.form, tags),))
    return words


FORMAT = TextFormat(
    recognise=_recognise, read=_read, companions=_lemma_file, max_bytes=limits.MAX_STREAM_BYTES
)
