"""The sets whose pairs are judged only same or different, and CoMeDi's graded pairs."""

import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lexshift.text.usage import Usage
from lexshift.training.data.files import quoted_table, require
from lexshift.training.data.judged import JudgedPair

MCL_LANGUAGES = ("en", "ar", "fr", "ru", "zh")
COMEDI_LANGUAGES = {"es": "spanish", "sv": "swedish", "zh": "chinese"}
_COMEDI_FOLDERS = {"dev": "dev", "test": "test_hidden1"}


def mcl_wic(data: Path, split: str, language: str, other: str | None = None) -> list[JudgedPair]:
    """The split is "training", "dev", "test" or "trial". `other` is sentence 2's language."""
    root, stem = data / "mcl-wic", f"{split}.{language}-{other or language}"
    kind = "crosslingual" if other else "multilingual"
    folder = root / {"training": "MCL-WiC/training", "trial": f"trial/{kind}"}.get(
        split, f"MCL-WiC/{split}/{kind}"
    )
    gold = (root / "test-gold-data" if split == "test" else folder) / f"{stem}.gold"
    # One trial id holds a byte order mark.
    tags = {
        str(row["id"]).replace("\ufeff", ""): row["tag"]
        for row in json.loads(require(gold).read_bytes())
    }
    return [
        JudgedPair.same_or_not(
            row["lemma"], _mcl_usage(row, 1), _mcl_usage(row, 2), tags[str(row["id"])] == "T"
        )
        for row in json.loads(require(folder / f"{stem}.data").read_bytes())
    ]


def wic(data: Path) -> Iterator[JudgedPair]:
    """WiC's training set, which marks a word by its position among the tokens."""

    def usage(text: str, index: str) -> Usage:
        words = text.split(" ")
        start = sum(len(word) + 1 for word in words[: int(index)])
        return Usage(text, start, start + len(words[int(index)]))

    rows, tags = (
        _lines(require(data / "wic" / "train" / f"train.{name}.txt").read_bytes())
        for name in ("data", "gold")
    )
    for (word, _, indexes, *texts), (tag,) in zip(rows, tags, strict=True):
        first, second = map(usage, texts, indexes.split("-"))
        yield JudgedPair.same_or_not(word, first, second, tag == "T")


def xl_wic(data: Path) -> Iterator[JudgedPair]:
    """The validation files: the test files have no labels."""
    with zipfile.ZipFile(require(data / "xl-wic" / "xlwic_wn_xlingual.zip")) as archive:
        for name in sorted(archive.namelist()):
            if name.endswith("/valid.txt"):
                for word, _, *offsets, text1, text2, tag in _lines(archive.read(name)):
                    start1, end1, start2, end2 = map(int, offsets)
                    first, second = Usage(text1, start1, end1), Usage(text2, start2, end2)
                    yield JudgedPair.same_or_not(word, first, second, tag == "1")


def am2ico(data: Path) -> Iterator[JudgedPair]:
    """The dev files. Each pair has one English sentence."""

    def usage(tagged: str) -> Usage:
        before, rest = tagged.split("<word>")
        word, after = rest.split("</word>")
        return Usage(before + word + after, len(before), len(before + word))

    for path in sorted(require(data / "am2ico" / "data").glob("*/dev.tsv")):
        for *texts, tag in _lines(path.read_bytes())[1:]:
            first, second = map(usage, texts)
            yield JudgedPair.same_or_not(
                first.text[first.start : first.end], first, second, tag == "T"
            )


def comedi(data: Path, split: str, language: str) -> Iterator[JudgedPair]:
    """The split is "dev" or "test"."""
    folder = data / "comedi" / _COMEDI_FOLDERS[split] / COMEDI_LANGUAGES[language]
    usages = {}
    for row in quoted_table(folder / "uses.tsv"):
        start, end = map(int, row["indices_target_token"].split(":"))
        usages[row["identifier"]] = Usage(row["context"], start, end)
    for row in quoted_table(folder / "labels.tsv"):
        first, second = usages[row["identifier1"]], usages[row["identifier2"]]
        yield JudgedPair(row["lemma"], first, second, float(row["median_cleaned"]))


def _mcl_usage(row: dict[str, Any], side: int) -> Usage:
    return Usage(row[f"sentence{side}"], int(row[f"start{side}"]), int(row[f"end{side}"]))


def _lines(content: bytes) -> list[list[str]]:
    return [line.decode().split("\t") for line in content.splitlines() if line]
