"""Writes what one word's samples show: its periods, its comparisons and its senses."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from lexshift.analysis.context_statistics import (
    context_statistics,
    surroundings_of,
    telling_collocates,
)
from lexshift.analysis.encoded_word import EncodedWord
from lexshift.analysis.results import Comparison, LeftOut, PeriodSummary, Quotation, Sense
from lexshift.analysis.samples import SampledUsage
from lexshift.scoring.change import MIN_USAGES
from lexshift.scoring.course import turning_point
from lexshift.scoring.forms import forms_differ
from lexshift.scoring.senses import gained_senses, sense_change
from lexshift.text.usage import Usage

# Lists that grow with the input are cut here, and quotations at about a page.
_MAX_LISTED = 100
_MAX_QUOTED_CHARACTERS = 2500
_MAX_FIELDS = 20
_MAX_FIELD_CHARACTERS = 200

_QUOTATIONS_PER_SENSE = 4
# A name or a phrase that fills so much of a sample can make a shift by itself.
_FLAGGED_SHARE = 0.25
# A typical usage is easier to read if it is neither a fragment nor a page.
_READABLE_CHARACTERS = range(40, 400)


class Finding:
    def __init__(
        self, word: str, encoded: EncodedWord, language: str | None, common: Collection[str] | None
    ) -> None:
        """`common` holds the corpus's function words, if there is a corpus."""
        self._word = word
        self._encoded = encoded
        self._witnesses = [witness for period in encoded.periods for witness in period.sample]
        ends = np.cumsum([0, *(len(period.sample) for period in encoded.periods)]).tolist()
        self._members = [slice(*two) for two in pairwise(ends)]
        self._around = [surroundings_of(each.usage, language, common) for each in self._witnesses]
        self._habits = [
            context_statistics(self._around[members], word) for members in self._members
        ]
        self._senses = encoded.senses()

    def period(self, number: int, with_usages: bool) -> PeriodSummary:
        evidence, habits = self._encoded.periods[number], self._habits[number]
        members = range(len(self._witnesses))[self._members[number]]
        return PeriodSummary(
            label=evidence.label,
            found=sum(evidence.forms.values()),
            used=len(evidence.sample),
            documents=len(set(evidence.groups)),
            forms=dict(Counter(evidence.forms).most_common(_MAX_LISTED)),
            left_out_count=len(evidence.left_out),
            left_out=tuple(
                LeftOut(position=position, error=error)
                for position, error in evidence.left_out[:_MAX_LISTED]
            ),
            name_share=habits.name_share,
            phrase=habits.phrase,
            phrase_share=habits.phrase_share,
            usages=tuple(map(self._quote, members if with_usages else ())),
        )

    def comparison(self, earlier: int, later: int, permutations: int) -> Comparison:
        first, second = self._encoded.periods[earlier], self._encoded.periods[later]
        message = Comparison(earlier=first.label, later=second.label)
        if not self._encoded.has_enough(earlier, later):
            reason = (
                f"too few usages: {len(first.sample)} in {first.label} and "
                f"{len(second.sample)} in {second.label}; each needs {MIN_USAGES}"
            )
            return replace(message, reason=reason)
        change = self._encoded.scored_pairs(earlier, later).measure(
            self._encoded.seed, permutations
        )
        for name in ("compare", "within_earlier", "within_later", "shift"):
            if figure := getattr(change, name):
                message = replace(
                    message, **{name: figure.value, f"{name}_interval": figure.interval}
                )
        habits = self._habits[earlier], self._habits[later]
        flags = {
            "few documents": change.few_documents,
            "name": max(each.name_share for each in habits) >= _FLAGGED_SHARE,
            "fixed phrase": max(each.phrase_share for each in habits) >= _FLAGGED_SHARE,
            "other forms": forms_differ(first.forms, second.forms),
        }
        members = self._members[earlier], self._members[later]
        message = replace(
            message,
            p_value=change.p_value,
            word_score=change.compare.value,
            few_documents=change.few_documents,
            flags=tuple(flag for flag, is_raised in flags.items() if is_raised),
            earlier_quotation=self._quote(members[0].start + change.telling_usages[0]),
            later_quotation=self._quote(members[1].start + change.telling_usages[1]),
        )
        if self._senses:
            before, after = map(self._senses.counts, members)
            message = replace(
                message,
                sense_change=sense_change(before, after),
                gained=tuple(gained_senses(before, after)),
                lost=tuple(gained_senses(after, before)),
            )
        return message

    def senses(self) -> list[Sense]:
        if not self._senses:
            return []
        labels = self._senses.labels
        counts = np.array([self._senses.counts(members) for members in self._members])
        return [
            Sense(
                counts=tuple(own),
                collocates=tuple(
                    telling_collocates(
                        [self._around[n] for n in np.flatnonzero(labels == sense)],
                        [self._around[n] for n in np.flatnonzero(labels != sense)],
                    )
                ),
                quotations=tuple(map(self._quote, self._typical(sense))),
            )
            for sense, own in enumerate(counts.T.tolist())
        ]

    def turning_point(self, comparisons: Sequence[Comparison]) -> str | None:
        shifts = {(c.earlier, c.later): c.shift for c in comparisons if c.shift is not None}
        labels = {label for couple in shifts for label in couple}
        usable = [period for period in self._encoded.periods if period.label in labels]
        if len(usable) < 3:
            return None
        table = np.array([[shifts.get((a.label, b.label), 0) for b in usable] for a in usable])
        sizes = np.array([len(period.sample) for period in usable])
        return usable[turning_point(table + table.T, sizes)].label

    def _typical(self, sense: int) -> list[int]:
        """The most central usages. Periods take turns, so that the sense is seen over time."""
        senses = self._senses
        assert senses

        def merit(number: int) -> tuple[bool, float]:
            is_readable = len(self._witnesses[number].usage.text) in _READABLE_CHARACTERS
            return is_readable, senses.typicality[number]

        by_period = [
            sorted(own, key=merit, reverse=True)
            for members in self._members
            if (own := (np.flatnonzero(senses.labels[members] == sense) + members.start).tolist())
        ]
        spread = np.linspace(0, len(by_period) - 1, _QUOTATIONS_PER_SENSE).round().astype(int)
        return sorted(by_period[n].pop(0) for n in spread if by_period[n])

    def _quote(self, number: int) -> Quotation:
        quotation = _quote(self._witnesses[number])
        if self._senses:
            return replace(quotation, sense=int(self._senses.labels[number]))
        return quotation


def _quote(witness: SampledUsage) -> Quotation:
    usage, years = witness.usage, witness.years
    spare = len(usage.text) - _MAX_QUOTED_CHARACTERS
    skipped = max(min(usage.start - _MAX_QUOTED_CHARACTERS // 2, spare), 0)
    text = usage.text[skipped : skipped + _MAX_QUOTED_CHARACTERS]
    start, end = usage.start - skipped, min(usage.end - skipped, len(text))
    fields = list(witness.metadata.items())[:_MAX_FIELDS]
    return Quotation(
        usage=Usage(text=text, start=start, end=end, document=usage.document),
        year=years.first if years else None,
        last_year=years.last if years and years.last > years.first else None,
        metadata={name: value[:_MAX_FIELD_CHARACTERS] for name, value in fields},
    )
