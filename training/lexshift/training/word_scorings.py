"""Fits DeepMistake's ways of scoring a word (section 3.3) to words with a gold COMPARE."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LinearRegression

from lexshift.scoring.calibration import Calibration
from lexshift.scoring.pairing import Scores
from lexshift.scoring.word_scoring import Feature, WordScoring, summarise
from lexshift.training.data.usage_graphs import GraphWord
from lexshift.training.inference import LocalModel, UsagePairs

Score = Callable[[UsagePairs], Scores]

_QUARTILES: tuple[Feature, ...] = ("mean", "lower-quartile", "median", "upper-quartile")
_CENTRES: tuple[Feature, ...] = ("mean", "median")


@dataclass(frozen=True)
class PartnerModel:
    """Another model, whose scores a regression takes in too."""

    revision: str
    score: Score


def fit_word_scorings(
    words: Sequence[GraphWord],
    score: Score,
    model: LocalModel,
    partners: Mapping[str, PartnerModel],
) -> dict[str, WordScoring]:
    """Each of the paper's scorings by its name. `score` gives `model`'s calibrated scores."""
    annotated = [[pair.usages for pair in word.across] for word in words]
    anew = [model.pairs_across(*word.samples) for word in words]

    def regress(
        pairs: Sequence[UsagePairs],
        features: tuple[Feature, ...],
        others: Mapping[str, PartnerModel],
    ) -> WordScoring:
        scorers = [score, *(partner.score for partner in others.values())]
        rows = [summarise([scorer(each) for scorer in scorers], features) for each in pairs]
        fit = LinearRegression().fit(rows, [word.compare for word in words])
        return WordScoring(
            partners={name: partner.revision for name, partner in others.items()},
            features=features,
            weights=tuple(fit.coef_.round(6)),
            intercept=round(fit.intercept_, 6),
        )

    judged = [pair for word in words for pair in word.pairs]
    steps = IsotonicRegression().fit(
        score([pair.usages for pair in judged]).round(6), [pair.label for pair in judged]
    )
    remap = Calibration(similarities=steps.X_thresholds_, scores=steps.y_thresholds_.round(6))
    scorings = {
        "isoreg": WordScoring(remap=remap),
        "linreg": regress(annotated, _QUARTILES, {}),
        "linreg-star": regress(annotated, _CENTRES, {}),
        "linreg-sampled": regress(anew, _QUARTILES, {}),
    }
    if partners:
        scorings["linreg-models"] = regress(annotated, _QUARTILES, partners)
    return scorings
