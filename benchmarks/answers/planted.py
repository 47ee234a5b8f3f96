"""The verdict and the turning point in trials whose right answer is known."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import fmean, median
from typing import Unpack

from lexshift import client as sdk
from lexshift.text.usage import Usage
from lexshift.training.data.usage_graphs import GraphWord
from lexshift.training.evaluation.planting import Planter, Trial

# Other seeds than those on which the threshold is fitted.
SEEDS = range(100, 105)
TRIALS: dict[str, Callable[[Planter], Iterator[Trial]]] = {
    "random halves of one period": Planter.random_halves,
    "one sense in both periods": Planter.one_sense,
    "two senses in equal shares in both periods": Planter.equal_shares,
    "a second sense in 15% of one period": lambda planter: planter.second_sense(0.15),
    "a second sense in 30% of one period": lambda planter: planter.second_sense(0.3),
    "a second sense in 50% of one period": lambda planter: planter.second_sense(0.5),
}
STEP_SHARE = 0.4


def study(
    client: sdk.Client,
    trial: Trial,
    senses: Mapping[str, Sequence[Usage]] | None = None,
    **options: Unpack[sdk.StudyOptions],
) -> sdk.WordChange:
    def sent(usages: Sequence[Usage]) -> list[sdk.Usage]:
        return [sdk.Usage(usage.text, usage.start, usage.end) for usage in usages]

    periods = {str(number): sent(usages) for number, usages in enumerate(trial.samples)}
    examples = {name: sent(usages) for name, usages in (senses or {}).items()}
    return client.word_change(trial.word, periods, senses=examples, **options)


def report(client: sdk.Client, words: Sequence[GraphWord]) -> None:
    planters = [Planter(word, seed) for word in words for seed in SEEDS]
    for name, draw in TRIALS.items():
        results = [study(client, trial) for planter in planters for trial in draw(planter)]
        changed = fmean(result.verdict == "changed" for result in results)
        typical = median(result.comparisons[0].change or 0 for result in results)
        print(
            f"{name}: changed in {changed:.1%} of {len(results)} trials on "
            f"{len({result.word for result in results})} words; median change {typical:.3f}",
            flush=True,
        )
    steps = [(2 + n % 3, planter) for n, planter in enumerate(planters)]
    dated = [
        (first, study(client, trial).turning_point)
        for first, planter in steps
        for trial in planter.step(first, STEP_SHARE)
    ]
    errors = [abs(int(found) - first) for first, found in dated if found]
    print(
        f"a step to {STEP_SHARE:.0%} among six periods: a turning point in {len(errors)} of "
        f"{len(dated)} trials, {errors.count(0)} exact and {errors.count(1)} one period off"
    )
