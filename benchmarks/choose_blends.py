"""Chooses the default blends of `willgo-multi` and `willgo-en`, and prints them for the recipes.

CoSimLex has no dev set. So the blend for each of its languages is the candidate with the best mean
on subtask 1 over the other three, and that for all other languages is the best over all four.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from statistics import fmean

from lexshift.analysis.context_scorer import ContextScorer
from lexshift.backends.direct import DirectEncoder
from lexshift.models.bundle import find_bundle
from lexshift.scoring.blend import MEASURES, Blend, BlendTerm
from lexshift.training.data.files import data_folder
from lexshift.training.evaluation.cosimlex import LANGUAGES, read_cosimlex, subtask1

DEPTH = 12
ENGLISH_DEPTH = 24
PARTNER = "base"

# Few and smooth, because three small sets cannot tell many candidates apart.
LAYER_RUNS = [
    tuple(range(first, first + length))
    for length in (1, 4)
    for first in range(1, DEPTH - length + 2)
]
MEASURE_SETS = [*((measure,) for measure in MEASURES), MEASURES[:2], MEASURES[2:]]
PARTNER_WEIGHTS = (0, 0.25, 0.5)


def candidates() -> Iterator[Blend]:
    for layers, measures, share in product(LAYER_RUNS, MEASURE_SETS, PARTNER_WEIGHTS):
        own = BlendTerm(weight=1 - share, layers=layers, measures=measures)
        yield (own, BlendTerm(weight=share, model=PARTNER)) if share else (own,)


def measure(data: Path, model: str, blends: Sequence[Blend]) -> dict[str, list[float]]:
    """By language, each blend's figure on subtask 1, from one pass of each encoder."""
    partners = {PARTNER: DirectEncoder(find_bundle(PARTNER))}
    scorer = ContextScorer(DirectEncoder(find_bundle(model)), blends, partners)
    figures = {}
    for language in LANGUAGES:
        gold = read_cosimlex(data, language)
        results = []
        for outcome in scorer.score_contexts(gold.contexts):
            if isinstance(outcome, Exception):
                raise outcome
            results.append(outcome.similarities)
        figures[language] = [
            subtask1(each, gold.similarities) for each in zip(*results, strict=True)
        ]
    return figures


def at_english_depth(blend: Blend) -> Blend:
    ratio = ENGLISH_DEPTH // DEPTH
    return tuple(
        term.model_copy(update={"layers": tuple(ratio * layer for layer in term.layers)})
        for term in blend
    )


def as_toml(blend: Blend) -> str:
    terms = (term.model_dump(mode="json", exclude_defaults=True) for term in blend)
    tables = (", ".join(f"{key} = {json.dumps(value)}" for key, value in t.items()) for t in terms)
    return "[\n" + "".join(f"    {{ {table} }},\n" for table in tables) + "]"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--model", default="willgo-multi", help="a name, or a bundle's folder")
    arguments = parser.parse_args()
    blends = list(candidates())
    figures = measure(data_folder(arguments.data), arguments.model, blends)

    def best(held_out: str | None, among: Sequence[int] = range(len(blends))) -> int:
        others = [language for language in LANGUAGES if language != held_out]
        return max(among, key=lambda number: fmean(figures[each][number] for each in others))

    print(f"# willgo-multi, from {len(blends)} candidates")
    print(f"default = {as_toml(blends[best(None)])}")
    for language in LANGUAGES:
        print(f'"default.{language}" = {as_toml(blends[best(language)])}')
    print(f"\n# willgo-en\ndefault = {as_toml(at_english_depth(blends[best('en')]))}")

    print("\n# Subtask 1 on each language when it is held out, as the candidates widen")
    raw = [n for n, blend in enumerate(blends) if set(blend[0].measures) <= set(MEASURES[:2])]
    alone = [n for n, blend in enumerate(blends) if len(blend) == 1]
    for label, among in {
        "other layers": sorted(set(raw) & set(alone)),
        "and standardised vectors": alone,
        f"and {PARTNER}": range(len(blends)),
    }.items():
        held_out = {language: figures[language][best(language, among)] for language in LANGUAGES}
        listed = ", ".join(f"{language} {figure:.3f}" for language, figure in held_out.items())
        print(f"# {label}: {listed}, mean {fmean(held_out.values()):.3f}")


if __name__ == "__main__":
    main()
