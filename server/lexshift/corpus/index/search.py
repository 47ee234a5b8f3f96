"""Finds every occurrence of a word, a phrase or a list of forms."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexshift.corpus.index.lexicon import Entry, Lexicon
from lexshift.corpus.index.word_forms import WILDCARDS, forms_of, spelt_as
from lexshift.corpus.words import JOINERS, is_unspaced, search_form, split_words
from lexshift.scoring.sampling import Numbers
from lexshift.text.errors import InputError

MAX_FORMS = 200  # the paradigm of a Finnish noun, or a Russian verb
MAX_PHRASE_WORDS = 12

_LEAVE_OUT, _ADD = "-", "+"
_TAGGED = re.compile(r"(.*[^\s_])_([A-Za-z][A-Za-z0-9$]*)", re.DOTALL)
_LETTERS_BESIDE_A_WILDCARD = 2
_LISTED_TAGS = 40
_OFFSET_BITS = 24


class Phrase(NamedTuple):
    """One or more words to find side by side. The tag, in lower case, is that of the last."""

    words: list[str]
    tag: str | None


@dataclass(frozen=True)
class Term:
    """A word or a phrase to find by lemma or else, under that name, exactly these `forms`.

    The word or a form may end in a tag, as *plant_NOUN* does. A form may hold the wildcards * and
    ?. One that starts with - is left out, and one that starts with + is added. If every form has
    such a sign, the word is found by lemma as well.
    """

    word: str
    forms: tuple[str, ...] = ()

    @property
    def by_lemma(self) -> Phrase | None:
        """What to find in all its inflections."""
        if all(form.strip().startswith((_LEAVE_OUT, _ADD)) for form in self.forms):
            return _phrase(self.word, with_wildcards=False)
        return None

    @property
    def listed(self) -> list[Phrase]:
        """What to find as it is spelt."""
        forms = (form.strip() for form in self.forms)
        return [_phrase(form.removeprefix(_ADD)) for form in forms if form[:1] != _LEAVE_OUT]

    @property
    def left_out(self) -> list[Phrase]:
        """What never to count."""
        return [_phrase(form.strip()[1:]) for form in self.forms if form.strip()[:1] == _LEAVE_OUT]

    def check(self) -> None:
        """Raise an InputError if the word or a form cannot be searched for."""
        _ = self.by_lemma, self.listed, self.left_out


@dataclass(frozen=True)
class Hits:
    """Occurrences of a term, in the order of the texts."""

    sentences: Numbers
    first_positions: Numbers
    last_positions: Numbers
    starts: Numbers
    ends: Numbers
    forms: Numbers  # positions in `form_names`
    form_names: Sequence[str]

    @property
    def columns(self) -> tuple[Numbers, ...]:
        """The arrays, which have a number for each hit."""
        return tuple(vars(self).values())[:-1]

    def at(self, chosen: Numbers) -> "Hits":
        """The hits at these positions."""
        return _hits([column[chosen] for column in self.columns], self.form_names)

    def form_counts(self) -> Counter[str]:
        """How often each form occurs."""
        counts: Counter[str] = Counter()
        for name, count in zip(self.form_names, np.bincount(self.forms).tolist(), strict=False):
            counts[name] += count
        return +counts


class Matches(NamedTuple):
    """The hits that count, and those whose form may be another word's."""

    taken: Hits
    doubtful: Hits


def places(sentences: Numbers, offsets: Numbers) -> Numbers:
    """One number for each offset or position in a sentence, which rises through the corpus."""
    return np.asarray((sentences << _OFFSET_BITS) + offsets)


def lie_within(starts: Numbers, ends: Numbers, spans: tuple[Numbers, Numbers]) -> NDArray[np.bool_]:
    """Whether each stretch of `places` lies within one of the spans, whose starts are sorted."""
    furthest = np.append(-1, np.maximum.accumulate(spans[1]))
    return np.asarray(ends <= furthest[np.searchsorted(spans[0], starts, "right")])


def search(term: Term, lexicon: Lexicon) -> Matches:
    """Find a term in a corpus or a text."""
    by_lemma, left_out = term.by_lemma, _listed(term.left_out, lexicon)
    taken, doubtful = _listed(term.listed, lexicon), _listed([], lexicon)
    if by_lemma:
        forms = [forms_of(word, lexicon) for word in by_lemma.words]
        taken = _merged([taken, _adjacent([each.taken for each in forms], by_lemma, lexicon)])
        if any(each.doubtful for each in forms):
            # The sure hits of a single word need not be read again, only to be taken away.
            widened = [each.doubtful + (each.taken if len(forms) > 1 else []) for each in forms]
            doubtful = _outside(_adjacent(widened, by_lemma, lexicon), taken)
    return Matches(_outside(taken, left_out), _outside(doubtful, left_out))


def without_tag(word: str) -> str:
    """*plant* for *plant_NOUN*."""
    tagged = _TAGGED.fullmatch(word.strip())
    return tagged[1] if tagged else word


def _phrase(typed: str, with_wildcards: bool = True) -> Phrase:
    text, tag = typed.strip(), None
    if tagged := _TAGGED.fullmatch(text):
        text, tag = tagged[1], tagged[2].lower()
    # With a letter in place of each wildcard, the text divides as a corpus does.
    pieces = split_words(re.sub(f"[{WILDCARDS}]", "x", text), None)
    ends = np.cumsum([len(piece) for piece in pieces]).tolist()
    words = [text[start:end] for start, end in zip(ends[::2], ends[1::2], strict=False)]
    patterns = [word for word in words if any(wildcard in word for wildcard in WILDCARDS)]
    problem = None
    if (
        not words
        or pieces[0]
        or pieces[-1]
        or "".join(pieces[::2]).strip(JOINERS)
        or not all(map(search_form, words))
    ):
        problem = "give a word or a phrase, with no punctuation but inner hyphens and apostrophes"
    elif len(words) > MAX_PHRASE_WORDS:
        problem = f"a phrase may have at most {MAX_PHRASE_WORDS} words"
    elif patterns and not with_wildcards:
        problem = "wildcards belong in a list of forms, such as bank=bank*"
    elif any(sum(map(str.isalnum, word)) < _LETTERS_BESIDE_A_WILDCARD for word in patterns):
        problem = f"a word with a wildcard needs at least {_LETTERS_BESIDE_A_WILDCARD} letters"
    if problem:
        raise InputError(f"{typed[:100]!r}: {problem}")
    return Phrase(words, tag)


def _listed(phrases: Sequence[Phrase], lexicon: Lexicon) -> Hits:
    return _merged(
        [
            _adjacent([spelt_as(word, lexicon) for word in phrase.words], phrase, lexicon)
            for phrase in phrases
        ]
    )


def _adjacent(choices: Sequence[Sequence[Entry]], phrase: Phrase, lexicon: Lexicon) -> Hits:
    """Where one entry of each choice follows another with no punctuation between."""
    if phrase.tag:
        choices = [*choices[:-1], _with_tag(choices[-1], phrase.tag, lexicon)]
    hits = _occurring(choices[0], lexicon)
    for word, entries in zip(phrase.words[1:], choices[1:], strict=True):
        following = _occurring(entries, lexicon)
        _, ours, theirs = np.intersect1d(
            places(hits.sentences, hits.last_positions + 1),
            places(following.sentences, following.first_positions),
            assume_unique=True,
            return_indices=True,
        )
        hits, following = hits.at(ours), following.at(theirs)
        kinds, forms = np.unique(
            hits.forms * len(following.form_names) + following.forms, return_inverse=True
        )
        space = "" if is_unspaced(word) else " "
        names = [
            hits.form_names[before] + space + following.form_names[after]
            for before, after in (divmod(kind, len(following.form_names)) for kind in kinds)
        ]
        positions = (hits.first_positions, following.last_positions)
        hits = Hits(hits.sentences, *positions, hits.starts, following.ends, forms, names)
    return hits


def _with_tag(entries: Sequence[Entry], tag: str, lexicon: Lexicon) -> list[Entry]:
    """A tag stands for all that start with it, so that NN finds NNS too."""
    tags = lexicon.tags()
    if not any(each.startswith(tag) for each in tags):
        listed = ", ".join(sorted(tags)[:_LISTED_TAGS]).upper()
        raise InputError(
            f"no word of the corpus has the tag {tag.upper()}; "
            + (f"it has {listed}" if tags else "it has no tags, so give the word without one")
        )
    return [entry for entry in entries if f" {tag}" in f" {entry.tags}"]


def _occurring(entries: Sequence[Entry], lexicon: Lexicon) -> Hits:
    sentences, positions, starts, ends, forms = lexicon.occurrences(entries)
    hits = Hits(sentences, positions, positions, starts, ends, forms, [e.form for e in entries])
    return hits.at(np.argsort(places(sentences, positions), kind="stable"))


def _merged(parts: Sequence[Hits]) -> Hits:
    """All the hits. Of those that start together, the longest is kept."""
    if not parts:
        return _hits([np.arange(0)] * 6, [])
    columns = [np.concatenate(each) for each in zip(*(h.columns for h in parts), strict=True)]
    offsets = np.cumsum([0, *(len(hits.form_names) for hits in parts[:-1])])
    columns[-1] += np.repeat(offsets, [len(hits.forms) for hits in parts])
    joined = _hits(columns, [name for hits in parts for name in hits.form_names])
    starts = places(joined.sentences, joined.starts)
    order = np.lexsort((-joined.ends.astype(np.intp), starts))
    return joined.at(order[np.diff(starts[order], prepend=-1) > 0])


def _outside(hits: Hits, others: Hits) -> Hits:
    """The hits that are not among the others, or part of one."""
    if not len(others.sentences):
        return hits
    spans = places(others.sentences, others.starts), places(others.sentences, others.ends)
    starts, ends = places(hits.sentences, hits.starts), places(hits.sentences, hits.ends)
    return hits.at(np.flatnonzero(~lie_within(starts, ends, spans)))


def _hits(columns: Sequence[Numbers], form_names: Sequence[str]) -> Hits:
    sentences, first_positions, last_positions, starts, ends, forms = columns
    return Hits(sentences, first_positions, last_positions, starts, ends, forms, form_names)
