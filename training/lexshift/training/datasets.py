"""Readers for the public sets of judged pairs, laid out as their authors publish them."""

import csv
import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean

from lexshift.scoring.errors import NotFoundError
from lexshift.scoring.usage import Usage

DATA_VARIABLE = "LEXSHIFT_DATA"

# "Same sense" is a 3 or a 4 on the graded scale, and "different" a 1 or a 2.
_BINARY_LABELS = {"T": 3.5, "F": 1.5}
_MCL_OTHER_LANGUAGES = ("ar", "fr", "ru", "zh")
# DeepMistake (section 3.2.2) trains on 70% of each dev set but the English one.
_MCL_TRAINING_ROWS = 700

# DeepMistake's lexical split of RuSemShift's two parts. The other words are dev.
_RUSEMSHIFT_TRAINING_WORDS = {
    1: """больница директор дума знатный казенный клиника мазь мама машина насаждение обвинитель
        отдел отделение отрывок палата передовой переулок похищение правитель привет присутствие
        прозвище пружина свалка сволочь смотритель собор тройка трубка уклон управа управление
        философ элемент юношество""",
    2: """бескомпромиссность беспредел валюта взлом вирус выплеск вышка глянец гололед двушка
        дивизион драйвер завязка знамя игра инкубатор исполнитель карта корпус ломберный модель
        однодневка орбита осуществимый перестройка подстава прислуга провальный рождество рыночный
        свинцовый сомнение стаканчик стачка флакон""",
}

# In the order of the gold files' columns, and of the folders `rushifteval1` to `rushifteval3`.
RUSHIFTEVAL_PARTS = ("p12", "p23", "p13")


@dataclass(frozen=True)
class JudgedPair:
    word: str
    first: Usage
    second: Usage
    label: float  # 1 to 4

    @property
    def usages(self) -> tuple[Usage, Usage]:
        return self.first, self.second


@dataclass(frozen=True)
class DataSet:
    read: Callable[[Path], Iterator[JudgedPair]]
    licence: str
    credit: str


def data_folder(given: Path | None) -> Path:
    folder = given or os.environ.get(DATA_VARIABLE)
    if not folder:
        raise NotFoundError(
            f"give --data or set {DATA_VARIABLE}: the folder that holds the public data sets"
        )
    return Path(folder)


def rushifteval_gold(data: Path, split: str, part: str) -> dict[str, float]:
    """Each word's COMPARE score."""
    lines = _require(data / "rushifteval" / f"annotated_{split}set.tsv").read_text("utf-8")
    rows = (line.split("\t") for line in lines.splitlines())
    return {word: float(scores[RUSHIFTEVAL_PARTS.index(part)]) for word, *scores in rows}


def rushifteval_pairs(data: Path, split: str, part: str) -> Iterator[JudgedPair]:
    folder = data / "rushifteval" / "durel" / f"rushifteval{RUSHIFTEVAL_PARTS.index(part) + 1}"
    for word in rushifteval_gold(data, split, part):
        yield from _usage_graph(folder / "data" / word)


def _usage_graph(folder: Path) -> Iterator[JudgedPair]:
    """One word's pairs in the word-usage-graph format, each with its mean judgment."""
    usages = {}
    for row in unquoted_table(folder / "uses.csv"):
        start, end = map(int, row["indexes_target_token"].split(":"))
        usages[row["identifier"]] = Usage(row["context"], start, end)
    judgments = defaultdict(list)
    for row in unquoted_table(folder / "judgments.csv"):
        # 0 is "cannot decide", and NaN a missing judgment.
        if float(row["judgment"]) > 0:
            judgments[row["identifier1"], row["identifier2"]].append(float(row["judgment"]))
    for (first, second), labels in judgments.items():
        yield JudgedPair(folder.name, usages[first], usages[second], fmean(labels))


def _rusemshift(data: Path, *, training: bool) -> Iterator[JudgedPair]:
    for part, words in _RUSEMSHIFT_TRAINING_WORDS.items():
        folders = _require(data / "rusemshift" / f"rusemshift_{part}" / "DWUG" / "data")
        for folder in sorted(folders.glob("*/")):
            if (folder.name in words.split()) == training:
                yield from _usage_graph(folder)


def _mcl_wic(data: Path, stem: str) -> list[JudgedPair]:
    folder = data / "mcl-wic" / "MCL-WiC"
    rows = json.loads(_require(folder / f"{stem}.data").read_bytes())
    tags = {
        row["id"]: row["tag"] for row in json.loads(_require(folder / f"{stem}.gold").read_bytes())
    }
    return [
        JudgedPair(
            row["lemma"],
            Usage(row["sentence1"], int(row["start1"]), int(row["end1"])),
            Usage(row["sentence2"], int(row["start2"]), int(row["end2"])),
            _BINARY_LABELS[tags[row["id"]]],
        )
        for row in rows
    ]


def _mcl_wic_english(data: Path) -> Iterator[JudgedPair]:
    yield from _mcl_wic(data, "training/training.en-en")


def _mcl_wic_others(data: Path) -> Iterator[JudgedPair]:
    for language in _MCL_OTHER_LANGUAGES:
        yield from _mcl_wic(data, f"dev/multilingual/dev.{language}-{language}")[
            :_MCL_TRAINING_ROWS
        ]


def unquoted_table(path: Path) -> Iterator[dict[str, str]]:
    with _require(path).open(encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)


def _require(path: Path) -> Path:
    if not path.exists():
        raise NotFoundError(f"{path} is missing; docs/training.md says where each data set goes")
    return path


_MCL_WIC_TERMS = ("CC BY-NC 4.0", "Martelli et al. 2021")
_RUSEMSHIFT_TERMS = ("CC BY-SA 4.0", "Rodina and Kutuzov 2020")

# What a recipe may learn from. No test set is among them.
DATA_SETS = {
    "mcl-wic-english": DataSet(_mcl_wic_english, *_MCL_WIC_TERMS),
    "mcl-wic-others": DataSet(_mcl_wic_others, *_MCL_WIC_TERMS),
    "rusemshift-train": DataSet(partial(_rusemshift, training=True), *_RUSEMSHIFT_TERMS),
    "rusemshift-dev": DataSet(partial(_rusemshift, training=False), *_RUSEMSHIFT_TERMS),
}
