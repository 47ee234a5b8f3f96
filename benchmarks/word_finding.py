"""Measures how well words and sentences are found, against public annotated data.

    python -m benchmarks.word_finding recall [--test]
    python -m benchmarks.word_finding precision
    python -m benchmarks.word_finding sentences

LEXSHIFT_DATA names the folder of the public sets. Each search is set beside the lemmatiser alone,
which takes a form if it is the word or has the word for its lemma, as lexshift 0.1 did.
"""

import argparse
import html
import json
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from itertools import accumulate
from pathlib import Path

import simplemma

from lexshift.corpus.index.build import build_index
from lexshift.corpus.index.corpus_index import CorpusIndex, DatedUsage
from lexshift.corpus.index.search import Term, without_tag
from lexshift.corpus.index.selection import Selection, Subcorpus
from lexshift.corpus.readers.document import Document, TaggedSentence
from lexshift.corpus.readers.options import ReaderOptions
from lexshift.corpus.readers.sources import open_corpus
from lexshift.corpus.sentences import split_sentences
from lexshift.corpus.words import search_form, word_spans
from lexshift.text.usage import Usage
from lexshift.training.data.files import data_folder, quoted_table, unquoted_table

# Each set's language, and the tables of its usages. The rules were written with these in view.
DEV_SETS = {
    "DWUG EN": ("en", "dwug_en/data/*/uses.csv"),
    "NorDiaChange 1": ("nb", "nordiachange/subset1/data/*/uses.tsv"),
    "RuSemShift": ("ru", "rusemshift/*/DWUG/data/*/uses.csv"),
    "CoMeDi es, dev": ("es", "comedi/dev/spanish/uses.tsv"),
    "CoMeDi sv, dev": ("sv", "comedi/dev/swedish/uses.tsv"),
}
TEST_SETS = {
    "RuShiftEval": ("ru", "rushifteval/durel/*/data/*/uses.csv"),
    "CoMeDi es, test": ("es", "comedi/test_hidden1/spanish/uses.tsv"),
    "CoMeDi sv, test": ("sv", "comedi/test_hidden1/swedish/uses.tsv"),
}
# Each treebank's language and folder, and how often a lemma must occur to be searched for.
TREEBANKS = {"GUM": ("en", "formats/gum", 1), "IcePaHC": ("is", "formats/icepahc", 5)}
CONTENT_TAGS = {"NOUN", "VERB", "ADJ"}
# The treebanks keep no paragraphs, so a splitter gets this many sentences at a time, on one line.
PASSAGE_SENTENCES = 20
PASSAGES_PER_TEXT = 15

Place = tuple[str, int]  # a text, and where a word starts in it
Splitter = Callable[[str, str], Iterable[str]]


@contextmanager
def indexed(texts: Iterable[str], language: str, by_line: bool = False) -> Iterator[CorpusIndex]:
    """An index of plain texts, each with its position as the metadata `number`."""
    with tempfile.TemporaryDirectory() as scratch:
        source, out = Path(scratch, "texts.jsonl"), Path(scratch, "index")
        rows = ({"text": text, "year": 2000, "number": n} for n, text in enumerate(texts))
        source.write_text("\n".join(map(json.dumps, rows)), "utf-8")
        build_index(source, language, out, ReaderOptions(sentence_per_line=by_line))
        with closing(CorpusIndex(out)) as corpus:
            yield corpus


def hits_of(word: str, corpus: CorpusIndex) -> Iterator[DatedUsage]:
    """Every usage that a search takes, copies included."""
    return (line.hit for line in corpus.concordance(Term(word), Selection((Subcorpus(),))))


@cache
def plain_lemma(spelling: str, language: str) -> str:
    """The lemmatiser's own answer."""
    asked = spelling.lower() if spelling.istitle() else spelling
    return search_form(simplemma.lemmatize(asked, language))


class LemmatiserAlone:
    """Finds a word's own spelling, and the forms of its lemma."""

    def __init__(self, texts: Iterable[str], language: str) -> None:
        self._language = language
        self._by_form: defaultdict[str, set[Place]] = defaultdict(set)
        self._by_lemma: defaultdict[str, set[Place]] = defaultdict(set)
        for text in texts:
            for start, end in word_spans(text, None):
                self._by_form[search_form(text[start:end])].add((text, start))
                self._by_lemma[plain_lemma(text[start:end], language)].add((text, start))

    def find(self, word: str) -> set[Place]:
        """A word that is no form's lemma stands for its own lemma."""
        form = search_form(word)
        lemma = form if self._by_lemma[form] else plain_lemma(word, self._language)
        return self._by_form[form] | self._by_form[lemma] | self._by_lemma[lemma]


def marked_usages(data: Path, pattern: str) -> list[tuple[str, Usage]]:
    """The distinct usages of a set, each with its word."""
    usages: dict[tuple[str, Usage], None] = {}
    for path in sorted(data.glob(pattern)):
        for row in quoted_table(path) if "comedi" in pattern else unquoted_table(path):
            span = row.get("indexes_target_token") or row["indices_target_token"]
            start, end = map(int, span.split(":"))
            # The readers turn "&lt;" into "<", which would move the marks.
            text, before, marked = (html.unescape(row["context"][:n]) for n in (None, start, end))
            usages[without_tag(row["lemma"]), Usage(text, len(before), len(marked))] = None
    return list(usages)


def recall(data: Path, sets: dict[str, tuple[str, str]], with_misses: bool) -> None:
    """The share of usages in which a search for the word finds the marked form."""
    print("| Set | Usages | Lemmatiser alone | lexshift |\n|---|---|---|---|")
    for name, (language, pattern) in sets.items():
        usages, found = marked_usages(data, pattern), set()
        with indexed((usage.text for _, usage in usages), language) as corpus:
            for word in sorted({word for word, _ in usages}):
                for hit in hits_of(word, corpus):
                    number = int(hit.metadata["number"])
                    if usages[number][0] == word and _is_marked(hit.usage, usages[number][1]):
                        found.add(number)
        marks = [(word, usage.text[usage.start : usage.end]) for word, usage in usages]
        baseline = LemmatiserAlone({mark for _, mark in marks}, language)
        spelt = {word: {text for text, _ in baseline.find(word)} for word in dict(marks)}
        alone = sum(mark in spelt[word] for word, mark in marks)
        total = len(usages)
        print(f"| {name} | {total:,} | {alone / total:.1%} | {len(found) / total:.1%} |")
        if with_misses:
            missed = Counter(mark for number, mark in enumerate(marks) if number not in found)
            print("; ".join(f"{word}: {mark} {n}" for (word, mark), n in missed.most_common(60)))


def _is_marked(hit: Usage, marked: Usage) -> bool:
    """Whether a hit, whose text is one sentence of the marked usage, overlaps the mark."""
    offset = marked.text.find(hit.text, max(marked.start - hit.end + 1, 0))
    return offset >= 0 and offset + hit.start < marked.end


def treebank(folder: Path) -> list[list[TaggedSentence]]:
    """The sentences of each text."""
    with open_corpus(folder, ReaderOptions(), [], Path("no index")) as sources:
        documents = (item for source in sources for item in source.documents())
        return [list(each.sentences or ()) for each in documents if isinstance(each, Document)]


def precision(data: Path, with_misses: bool) -> None:
    """Searches plain text for each noun, verb and adjective, and checks the hits' gold lemmas."""
    print("| Treebank | Lemmas | Search | Precision | Precision, mean over lemmas | Recall |")
    print("|---|---|---|---|---|---|")
    for name, (language, folder, least) in TREEBANKS.items():
        texts = treebank(data / folder)
        gold: defaultdict[str, set[Place]] = defaultdict(set)
        counts: Counter[str] = Counter()
        for text, tokens in (sentence for sentences in texts for sentence in sentences):
            for start, _, lemma, tags in tokens:
                gold[search_form(lemma or "")].add((text, start))
                if lemma and lemma.isalpha() and not CONTENT_TAGS.isdisjoint(tags):
                    counts[search_form(lemma)] += 1
        words = sorted(word for word, count in counts.items() if count >= least)
        baseline = LemmatiserAlone((each.text for text in texts for each in text), language)
        alone = {word: baseline.find(word) for word in words}
        lines = ("\n".join(sentence.text for sentence in sentences) for sentences in texts)
        with indexed(lines, language, by_line=True) as corpus:
            ours = {w: {(h.usage.text, h.usage.start) for h in hits_of(w, corpus)} for w in words}
        for label, hits in (("lemmatiser alone", alone), ("lexshift", ours)):
            right = {word: len(hits[word] & gold[word]) for word in words}
            shares = [right[word] / len(hits[word]) for word in words if hits[word]]
            found, there_are = (sum(len(each[word]) for word in words) for each in (hits, gold))
            print(
                f"| {name} | {len(words):,} | {label} | {sum(right.values()) / found:.1%} | "
                f"{sum(shares) / len(shares):.1%} | {sum(right.values()) / there_are:.1%} |"
            )
        if with_misses:
            wrong = Counter(
                f"{word}: {text[start:].split()[0]}"
                for word in words
                for text, start in ours[word] - alone[word] - gold[word]
            )
            print("; ".join(f"{each} {count}" for each, count in wrong.most_common(60)))


def splitters() -> dict[str, Splitter]:
    """Ours, and the others, which the `benchmark` extra installs."""
    import blingfire
    import sentence_splitter
    import sentencex
    from icu4py.breakers import SentenceBreaker

    return {
        "lexshift": split_sentences,
        "simplemma": simplemma.split_sentences,
        "ICU": lambda text, language: SentenceBreaker(text, f"{language}@ss=standard"),
        "sentencex": lambda text, language: sentencex.segment(language, text),
        "Moses": sentence_splitter.split_text_into_sentences,
        "BlingFire": lambda text, _: blingfire.text_to_sentences(text).split("\n"),
    }


def sentences(data: Path) -> None:
    """Each splitter's F1 on the treebanks' sentence boundaries."""
    passages = {
        language: [
            [sentence.text for sentence in text[start : start + PASSAGE_SENTENCES]]
            for text in treebank(data / folder)
            for start in range(0, len(text), PASSAGE_SENTENCES)[:PASSAGES_PER_TEXT]
        ]
        for language, folder, _ in TREEBANKS.values()
    }
    print(f"| Splitter | {' | '.join(TREEBANKS)} | Mean | CPU seconds |\n|---|---|---|---|---|")
    for name, split in splitters().items():
        started = time.process_time()
        scores = [_f1(split, own, language) for language, own in passages.items()]
        cells = " | ".join(f"{score:.3f}" for score in (*scores, sum(scores) / len(scores)))
        print(f"| {name} | {cells} | {time.process_time() - started:.2f} |")


def _f1(split: Splitter, passages: Sequence[Sequence[str]], language: str) -> float:
    def boundaries(parts: Iterable[str]) -> set[int]:
        ends = set(accumulate(len("".join(part.split())) for part in parts))
        return ends - {max(ends)}

    pairs = [(boundaries(each), boundaries(split(" ".join(each), language))) for each in passages]
    return 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["recall", "precision", "sentences"])
    parser.add_argument("--test", action="store_true", help="measure recall on the test sets")
    parser.add_argument("--errors", action="store_true", help="list the commonest dev errors")
    arguments, data = parser.parse_args(), data_folder(None)
    if arguments.measure == "recall":
        sets = TEST_SETS if arguments.test else DEV_SETS
        recall(data, sets, arguments.errors and not arguments.test)
    elif arguments.measure == "precision":
        precision(data, arguments.errors)
    else:
        sentences(data)


if __name__ == "__main__":
    main()
