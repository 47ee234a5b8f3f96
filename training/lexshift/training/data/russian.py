"""RuSemShift (Rodina and Kutuzov 2020) and RuShiftEval (Kutuzov and Pivovarova 2021)."""

from dataclasses import replace
from pathlib import Path

from lexshift.training.data.files import require, unquoted_table
from lexshift.training.data.usage_graphs import GraphWord, read_graph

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


def rushifteval_gold(data: Path, split: str, part: str) -> dict[str, float]:
    """Each word's COMPARE score."""
    lines = require(data / "rushifteval" / f"annotated_{split}set.tsv").read_text("utf-8")
    rows = (line.split("\t") for line in lines.splitlines())
    return {word: float(scores[RUSHIFTEVAL_PARTS.index(part)]) for word, *scores in rows}


def rushifteval(data: Path, split: str, part: str) -> list[GraphWord]:
    """The words of one split, "dev" or "test", in one pair of periods."""
    folder = data / "rushifteval" / "durel" / f"rushifteval{RUSHIFTEVAL_PARTS.index(part) + 1}"
    return [
        replace(read_graph(folder / "data" / word), compare=compare)
        for word, compare in rushifteval_gold(data, split, part).items()
    ]


def rusemshift(data: Path, split: str, part: int) -> list[GraphWord]:
    """The split is "train" or "dev"."""
    folder = data / "rusemshift" / f"rusemshift_{part}"
    gold = {row["word"]: float(row["COMPARE"]) for row in unquoted_table(folder / "testset.tsv")}
    return [
        replace(read_graph(path), compare=gold[path.name])
        for path in sorted(require(folder / "DWUG" / "data").glob("*/"))
        if (path.name in _RUSEMSHIFT_TRAINING_WORDS[part].split()) == (split == "train")
    ]
