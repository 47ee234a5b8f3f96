"""The first and the last usage in the corpus that surely has each sense."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lexshift.analysis.encoded_word import EncodedWord
from lexshift.analysis.progress import Progress
from lexshift.analysis.quotations import quote
from lexshift.analysis.results import Quotation, Sense
from lexshift.analysis.sense_vectors import sense_vectors
from lexshift.analysis.word_senses import WordSenses
from lexshift.corpus.index.corpus_index import ConcordanceLine
from lexshift.scoring.senses import UNLABELLED
from lexshift.text.errors import InputError

# Among thousands of usages some will always look like a sense by accident, and the earliest of
# those would pass for its first. So an attestation must be surer than most of the sense's usages.
SURE_CONFIDENCE = 0.9
_USAGES_PER_STEP = 32


def with_attestations(
    described: Sequence[Sense],
    lines: Sequence[ConcordanceLine],
    word: EncodedWord,
    senses: WordSenses,
    progress: Progress,
) -> list[Sense]:
    """Search `lines`, which are all the word's usages in the order of time, from both ends."""
    search = _Search(word, senses, progress)
    readable = [line for line in lines if search.can_read(line)]
    firsts, lasts = search.first_of_each(readable), search.first_of_each(readable[::-1])
    return [
        replace(sense, first_attestation=firsts.get(number), last_attestation=lasts.get(number))
        for number, sense in enumerate(described)
    ]


class _Search:
    def __init__(self, word: EncodedWord, senses: WordSenses, progress: Progress) -> None:
        self._word, self._senses, self._progress = word, senses, progress
        # A sense that a period's sample lacks needs more evidence there than one that fills it.
        sure = senses.confidence >= SURE_CONFIDENCE
        count = len(senses.model.means)
        self._priors = 0.5 + np.array(
            [np.bincount(senses.labels[part][sure[part]], minlength=count) for part in word.members]
        )
        self._typical = np.array(
            [
                np.median(own) if len(own := senses.closeness[senses.labels == n]) else 0
                for n in range(count)
            ]
        )
        self._judged: dict[int, Quotation | None] = {}

    def can_read(self, line: ConcordanceLine) -> bool:
        usage = line.hit.usage
        try:
            self._word.scorer.encoder.tokenizer.word(usage.text[usage.start : usage.end])
        except InputError:
            return False
        return True

    def first_of_each(self, lines: Sequence[ConcordanceLine]) -> dict[int, Quotation]:
        """Read on only until every sense has been met."""
        found: dict[int, Quotation] = {}
        self._progress.expect(sum(id(line) not in self._judged for line in lines))
        for start in range(0, len(lines), _USAGES_PER_STEP):
            step = lines[start : start + _USAGES_PER_STEP]
            self._judge([line for line in step if id(line) not in self._judged])
            for quotation in filter(None, (self._judged[id(line)] for line in step)):
                assert quotation.sense is not None
                found.setdefault(quotation.sense, quotation)
            if len(found) == len(self._typical):
                break
        return found

    def _judge(self, lines: Sequence[ConcordanceLine]) -> None:
        if not lines:
            return
        usages, model = [line.hit.usage for line in lines], self._senses.model
        with self._progress.part(len(lines)) as advance:
            _, vectors = sense_vectors(self._word.scorer, usages, self._word.form, advance)
        confidence = model.confidence(vectors, self._priors[[line.subcorpus for line in lines]])
        is_sure = (confidence >= SURE_CONFIDENCE) & (model.closeness(vectors) >= self._typical)
        given = self._senses.given_for(usages)
        for row, line in enumerate(lines):
            quotation = quote(line.hit.usage, line.hit.years, line.hit.metadata)
            likeliest = int(confidence[row].argmax())
            judged = None
            if given[row] != UNLABELLED:
                judged = replace(quotation, sense=int(given[row]), confidence=1, labelled_by="user")
            elif is_sure[row, likeliest]:
                sure = float(confidence[row, likeliest])
                judged = replace(quotation, sense=likeliest, confidence=sure, labelled_by="model")
            self._judged[id(line)] = judged
