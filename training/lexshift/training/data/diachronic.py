"""The public sets that give each usage of a word a period and a sense. None is ever trained on."""

from collections.abc import Callable
from pathlib import Path

from lexshift.text.usage import Usage
from lexshift.training.data.files import quoted_table
from lexshift.training.data.usage_graphs import GraphWord, read_graphs

_AXOLOTL_PERIODS = ("old", "new")  # before and after 1700


def axolotl_finnish(data: Path) -> list[GraphWord]:
    """AXOLOTL's dev words in old literary Finnish, which have senses but no judged pairs."""
    words: dict[str, GraphWord] = {}
    for row in quoted_table(data / "axolotl" / "axolotl.dev.fi.tsv"):
        if row["word"] not in words:
            periods: dict[str, dict[str, Usage]] = {period: {} for period in _AXOLOTL_PERIODS}
            words[row["word"]] = GraphWord(row["word"], periods, [], [], None)
        word = words[row["word"]]
        # An example that holds the word several times lists every place.
        start, end = map(int, row["indices_target_token"].split(";")[0].split(":"))
        usage = Usage(row["example"], start, end)
        word.periods[row["period"]][row["usage_id"]] = usage
        word.senses[row["usage_id"]] = row["sense_id"]
    return list(words.values())


# Each reader takes the folder of the public sets.
DIACHRONIC_SETS: dict[str, Callable[[Path], list[GraphWord]]] = {
    "dwug-en": lambda data: read_graphs(data / "dwug_en"),
    "nordiachange-1": lambda data: read_graphs(data / "nordiachange" / "subset1"),
    "axolotl-fi": axolotl_finnish,
}
