"""Says which forms of a word were counted, and what was set aside."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from lexshift.cli.output.console import note
from lexshift.cli.output.wording import counted
from lexshift.client import CorpusStamp, FormCounts, PeriodSummary

_SHOWN_FORMS = 8

Counts = Sequence[PeriodSummary] | Sequence[FormCounts]


def listed_forms(forms: Mapping[str, int], most: int | None = None) -> str:
    """Forms with their counts, the commonest first: "bank 12, banks 3"."""
    listed = ", ".join(f"{form} {count}" for form, count in Counter(forms).most_common(most))
    return listed + (", …" if len(forms) > (most or len(forms)) else "")


def forms_found(periods: Counts) -> str:
    """The forms that were counted in all the periods together."""
    return listed_forms(_summed(period.forms for period in periods), _SHOWN_FORMS) or "none"


def set_aside(periods: Counts) -> str:
    """The copies and the doubtful forms that were not counted; empty if there are none."""
    parts = []
    if copies := sum(period.copies for period in periods):
        parts.append(f"{counted(copies, 'copy', 'copies')} set aside")
    if doubtful := _summed(period.forms_not_taken for period in periods):
        parts.append(f"not taken: {listed_forms(doubtful, _SHOWN_FORMS)}")
    return "; ".join(parts)


def note_straddling(corpus: CorpusStamp) -> None:
    """Say how many documents belong to no period, because they lie partly outside each."""
    if count := corpus.straddling_documents:
        documents = counted(count, "document")
        note(f"left out {documents} whose years reach both into a period and out of it")


def _summed(counts: Iterable[Mapping[str, int]]) -> Counter[str]:
    return sum(map(Counter, counts), Counter[str]())
