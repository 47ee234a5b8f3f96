"""Files that lie among the texts of a corpus, and are no part of it."""

import re

from lexshift.corpus.readers.files import SourceFile

_NOTES = re.compile(r"(?:read_?me|licen[cs]e|copying|changelog|citation)(?:[-_.]\w\w)?", re.I)
# How lexshift's own results begin. They quote the corpus, and would be counted as part of it.
_OUR_OUTPUT = {
    ".csv": re.compile(r'^"?word\W{1,3}(?:period|earlier|text\W{1,3}start\W{1,3}end)\W.*document'),
    ".json": re.compile(r'"lexshift": ?"\d|^\{\s*"results": \[\s*\{\s*"word":'),
    ".html": re.compile(r'<meta name="generator" content="lexshift|<title>Change of meaning, '),
}


def why_no_part_of_the_corpus(file: SourceFile) -> str | None:
    """The reason to leave out a README, a licence or one of our own outputs. Otherwise None."""
    if _NOTES.fullmatch(file.stem):
        return "notes about the corpus, to judge by its name"
    if (output := _OUR_OUTPUT.get(file.suffix)) and output.search(file.head()):
        return "an output of lexshift"
    return None
