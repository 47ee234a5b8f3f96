"""Measures a model on CoSimLex (Armendariz et al. 2020), as SemEval-2020 Task 3 did."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from lexshift.corpus.readers.marked import read_marked
from lexshift.scoring.pairing import Scores
from lexshift.text.passage import Passage
from lexshift.training.data.files import unquoted_table
from lexshift.training.metrics import harmonic_correlation, uncentred_pearson

LANGUAGES = ("en", "hr", "fi", "sl")


@dataclass(frozen=True)
class CoSimLex:
    """One language's items: two passages with the same two words, and how people rated them."""

    contexts: list[tuple[Passage, Passage]]
    similarities: Scores  # [items, 2]: the annotators' mean in each context


def read_cosimlex(data: Path, language: str) -> CoSimLex:
    """Read the items of one language."""
    rows = list(unquoted_table(data / "cosimlex" / "cosimlex_dataset" / f"cosimlex_{language}.csv"))
    return CoSimLex(
        [
            (
                read_marked(row["context1"], row["word1_context1"]),
                read_marked(row["context2"], row["word1_context2"]),
            )
            for row in rows
        ],
        np.array([(float(row["sim1"]), float(row["sim2"])) for row in rows]),
    )


def subtask1(predicted: ArrayLike, gold: ArrayLike) -> float:
    """How well the change is predicted. Both arguments are [items, 2]."""
    return uncentred_pearson(np.diff(predicted).ravel(), np.diff(gold).ravel())


def subtask2(predicted: ArrayLike, gold: ArrayLike) -> float:
    """How well the similarities themselves are predicted, with both contexts pooled."""
    return harmonic_correlation(np.ravel(predicted), np.ravel(gold))
