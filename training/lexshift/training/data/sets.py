"""The sets that a recipe may name. The splits are DeepMistake's (section 3.2.2)."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from lexshift.training.data.judged import JudgedPair
from lexshift.training.data.own import read_own_pairs
from lexshift.training.data.russian import rusemshift
from lexshift.training.data.usage_graphs import GraphWord, read_graphs
from lexshift.training.data.word_in_context import MCL_LANGUAGES, am2ico, mcl_wic, wic, xl_wic

_OTHER_LANGUAGES = MCL_LANGUAGES[1:]
MCL_TRAINING_ROWS = 700  # 70% of each dev set but the English one
OWN_LICENCE, OWN_CREDIT = "not stated", "the model's maker"  # of a user's own data


@dataclass(frozen=True)
class DataSet:
    """Each reader takes the folder of the public sets."""

    read: Callable[[Path], Iterable[JudgedPair]]
    licence: str
    credit: str
    read_words: Callable[[Path], list[GraphWord]] | None = None


def find_set(name: str) -> DataSet:
    """A public set by its name, or else the user's own by its path."""
    if name in DATA_SETS:
        return DATA_SETS[name]
    path = Path(name)
    words = (lambda _: read_graphs(path)) if path.is_dir() else None
    return DataSet(lambda _: read_own_pairs(path), OWN_LICENCE, OWN_CREDIT, words)


def _mcl(read: Callable[[Path], Iterable[JudgedPair]]) -> DataSet:
    return DataSet(read, "CC BY-NC 4.0", "Martelli et al. 2021")


def _mcl_dev(rows: slice, data: Path) -> list[JudgedPair]:
    return [pair for code in _OTHER_LANGUAGES for pair in mcl_wic(data, "dev", code)[rows]]


def _mcl_trial(data: Path) -> list[JudgedPair]:
    sets = [mcl_wic(data, "trial", code) for code in MCL_LANGUAGES]
    sets += [mcl_wic(data, "trial", "en", code) for code in _OTHER_LANGUAGES]
    return [pair for pairs in sets for pair in pairs]


def _mcl_russian(data: Path) -> list[JudgedPair]:
    dev = mcl_wic(data, "dev", "ru")[:MCL_TRAINING_ROWS]
    return dev + mcl_wic(data, "test", "ru") + mcl_wic(data, "trial", "ru")


def _rusemshift(split: str, *parts: int) -> DataSet:
    def words(data: Path) -> list[GraphWord]:
        return [word for part in parts for word in rusemshift(data, split, part)]

    def pairs(data: Path) -> list[JudgedPair]:
        return [pair for word in words(data) for pair in word.pairs]

    return DataSet(pairs, "CC BY-SA 4.0", "Rodina and Kutuzov 2020", words)


DATA_SETS = {
    "mcl-wic-english": _mcl(lambda data: mcl_wic(data, "training", "en")),
    "mcl-wic-others": _mcl(partial(_mcl_dev, slice(MCL_TRAINING_ROWS))),
    "mcl-wic-trial": _mcl(_mcl_trial),
    "mcl-wic-russian": _mcl(_mcl_russian),  # holds a test part, which `eval` then refuses
    "mcl-wic-english-dev": _mcl(lambda data: mcl_wic(data, "dev", "en")),
    "mcl-wic-others-dev": _mcl(partial(_mcl_dev, slice(MCL_TRAINING_ROWS, None))),
    "rusemshift-train": _rusemshift("train", 1, 2),
    "rusemshift-dev1": _rusemshift("dev", 1),
    "rusemshift-dev2": _rusemshift("dev", 2),
    "wic": DataSet(wic, "CC BY-NC 4.0", "Pilehvar and Camacho-Collados 2019"),
    "xl-wic": DataSet(xl_wic, "CC BY-NC 4.0", "Raganato et al. 2020"),
    "am2ico": DataSet(am2ico, "CC BY 4.0", "Liu et al. 2021"),
}
