"""Several sense-tagged usages of one word, so that six encodings give fifteen judged pairs."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, combinations, zip_longest

from lexshift.text.usage import Usage
from lexshift.training.data.judged import JudgedPair
from lexshift.training.data.senses import TaggedUsage

GROUP_SIZE = 6

SenseGroup = tuple[TaggedUsage, ...]


def sense_groups(tagged: Iterable[TaggedUsage], chooser: random.Random) -> Iterator[SenseGroup]:
    """Groups that share no usage. Words take turns, so that the common ones do not fill a run."""
    words: dict[tuple[str, str], dict[Usage, TaggedUsage]] = defaultdict(dict)
    for each in tagged:
        words[each.word, each.part_of_speech][each.usage] = each
    turns = [_groups_of_word(usages.values(), chooser) for usages in words.values()]
    chooser.shuffle(turns)
    return filter(None, chain.from_iterable(zip_longest(*turns)))


def pairs_in(group: SenseGroup) -> list[JudgedPair]:
    """Every two usages of the group, in the order of `itertools.combinations`."""
    return [
        JudgedPair.same_or_not(one.word, one.usage, other.usage, one.sense == other.sense)
        for one, other in combinations(group, 2)
    ]


def _groups_of_word(usages: Iterable[TaggedUsage], chooser: random.Random) -> Iterator[SenseGroup]:
    """Each group has two or three senses, and at least one of them twice."""
    senses: dict[str, list[TaggedUsage]] = defaultdict(list)
    for each in usages:
        senses[each.sense].append(each)
    left = [chooser.sample(each, len(each)) for each in senses.values()]
    while len(left) > 1 and max(map(len, left)) > 1:
        chooser.shuffle(left)
        # A sense with a single usage may be a slip of its annotator, so it comes last.
        left.sort(key=lambda each: len(each) == 1)
        chosen = left[: chooser.choice((2, 3))]
        share = GROUP_SIZE // len(chosen)
        yield tuple(each.pop() for each in chosen for _ in range(min(share, len(each))))
        left = [each for each in left if each]
