"""Passages in CoSimLex's notation, with each of two words inside `<strong>` tags."""

import re

from lexshift.text.errors import InputError
from lexshift.text.passage import Passage

_TAG = re.compile(r"(</?strong>)", re.IGNORECASE)


def has_marks(marked: str) -> bool:
    """Whether a passage marks its words with tags."""
    return bool(_TAG.search(marked))


def read_marked(marked: str, form1: str) -> Passage:
    """The passage without its tags. `form1` tells which of the marked words is word 1."""
    parts = _TAG.split(marked)
    if [tag.lower() for tag in parts[1::2]] != ["<strong>", "</strong>"] * 2:
        raise InputError("mark exactly two words, each as <strong>word</strong>")
    before, opening, between, closing, _ = texts = parts[::2]
    first = len(before), len(before + opening)
    second = first[1] + len(between), first[1] + len(between + closing)
    if closing.strip().lower() == form1.strip().lower() != opening.strip().lower():
        first, second = second, first
    return Passage("".join(texts), first, second)
