"""Measures the default ranking, verdict and senses on the dev sets, through the SDK."""

import argparse
from pathlib import Path

from benchmarks.answers import authors, chance, judged, planted
from lexshift.local import connect
from lexshift.training.data.diachronic import DIACHRONIC_SETS
from lexshift.training.data.files import data_folder

PARTS = ("judged", "examples", "planted", "authors", "chance")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--model", default="base")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    data = data_folder(arguments.data)
    sets = {name: DIACHRONIC_SETS[name](data) for name in ("dwug-en", "nordiachange-1")}
    with connect(model=arguments.model) as client:
        if "judged" in arguments.only:
            for name, words in sets.items():
                judged.report_words(client, name, words)
        if "examples" in arguments.only:
            judged.report_examples(client, sets["dwug-en"])
        if "planted" in arguments.only:
            planted.report(client, sets["dwug-en"])
    if "authors" in arguments.only:
        with connect(data / "ruslit", language="ru", model=arguments.model) as client:
            authors.report(client)
    if "chance" in arguments.only:
        chance.report(arguments.model)


if __name__ == "__main__":
    main()
