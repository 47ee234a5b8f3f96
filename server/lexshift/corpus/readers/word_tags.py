"""Text whose words carry their part of speech, as in `plane_nn`, `plane_NN1` and `plane/NN`."""

import re
from collections.abc import Iterable, Iterator

import regex

from lexshift.corpus.readers.document import TaggedSentence
from lexshift.corpus.readers.tagged import Analysis, WrittenWord, tagged_sentences

_SAMPLE_CHARACTERS = 5000
_TAGGED = re.compile(r"(\S+)[_/]([A-Za-z][A-Za-z0-9$+*-]{0,11}|[^\w\s]{1,2})")
# SemEval-2020 tags its target words, and no others.
_TARGET = re.compile(r"([^_]+)_(nn|vb)")
_TARGET_TAG = re.compile(r"_(?:nn|vb)(?![^\s.,;:!?])")
_WORD_OR_MARK = regex.compile(r"\w+(?:['’-]\w+)*|\W")  # its \w takes combining marks too
_UNTAGGED = (Analysis(None),)


def has_word_tags(content: str, is_sentence_per_line: bool) -> bool:
    """Whether nearly every word is tagged, or some are in text that has a sentence on each line."""
    sample = content[:_SAMPLE_CHARACTERS]
    if _is_all_tagged(sample.split()):
        return True
    if not _TARGET_TAG.search(content):
        return False
    lines = [line.rstrip() for line in sample.splitlines() if line.strip()]
    stops = sum(line.endswith((".", "!", "?")) for line in lines)
    return is_sentence_per_line or ". " not in sample or 2 * stops > len(lines)


def tagged_lines(lines: Iterable[str]) -> Iterator[TaggedSentence]:
    """Each line as a sentence, without its tags."""
    for line in lines:
        yield from tagged_sentences(written_words(line))


def written_words(line: str) -> list[WrittenWord]:
    """A line's tokens, each with its tag if it has one."""
    tokens = line.split()
    if _is_all_tagged(tokens, at_least=1):
        return [_word(token, _TAGGED.fullmatch(token), None) for token in tokens]
    # Punctuation is parted from the words, and stays where it was.
    return [
        _word(part[0], _TARGET.fullmatch(part[0]), part.start() == 0)
        for token in tokens
        for part in _WORD_OR_MARK.finditer(token)
    ]


def _word(token: str, tagged: re.Match[str] | None, space_before: bool | None) -> WrittenWord:
    if tagged:
        return WrittenWord(tagged[1], (Analysis(None, (tagged[2],)),), space_before)
    return WrittenWord(token, _UNTAGGED, space_before)


def _is_all_tagged(tokens: list[str], at_least: int = 3) -> bool:
    tagged = sum(len(token) < 200 and bool(_TAGGED.fullmatch(token)) for token in tokens)
    return tagged >= max(at_least, 0.9 * len(tokens))
