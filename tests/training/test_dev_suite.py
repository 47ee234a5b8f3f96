"""The dev suite, and the public sets with gold senses."""

import json
import shutil

import numpy as np
import pytest

from lexshift.text.usage import Usage
from lexshift.training.data.diachronic import DIACHRONIC_SETS
from lexshift.training.data.usage_graphs import read_graphs
from lexshift.training.evaluation.dev_sets import DevWord, misread_usage
from lexshift.training.evaluation.dev_suite import WordResult, dev_rows

NOTHING = np.empty(0)


def test_graphs_in_tsv_files_give_their_senses_and_binary_change(graphs, tmp_path):
    folder = tmp_path / "graphs"
    shutil.copytree(graphs / "data/word3", folder / "data/word3")
    for path in folder.glob("data/*/*.csv"):
        path.rename(path.with_suffix(".tsv"))
    for name, text in {
        "clusters/opt/word3.tsv": "identifier\tcluster\n0-0\t0\n0-1\t-1\n1-0\t1\n",
        "stats/opt/stats_groupings.tsv": "lemma\tchange_binary\tchange_binary_loss\nword3\t1\t0\n",
    }.items():
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_text(text)
    (word,) = read_graphs(folder)
    assert [senses[:2] for senses in word.sample_senses] == [["0", None], ["1", None]]
    assert (word.binary_change, word.binary_gain, word.binary_loss) == (True, None, False)


@pytest.mark.parametrize(
    ("name", "words", "usages"), [("nordiachange-1", 40, 875), ("axolotl-fi", 254, 6554)]
)
def test_a_public_set_is_read_whole(public_data, name, words, usages):
    read = DIACHRONIC_SETS[name](public_data)
    assert len(read) == words
    assert sum(len(sample) for word in read for sample in word.samples) == usages


def test_one_letter_in_twenty_is_misread_and_nothing_else():
    clean = Usage("Dette er 1 ganske lang setning, ikke sant? " * 2000, 0, 5)
    spoilt = misread_usage(clean)
    changed = [a for a, b in zip(clean.text, spoilt.text, strict=True) if a != b]
    assert all(map(str.isalpha, changed))
    assert len(changed) / sum(map(str.isalpha, clean.text)) == pytest.approx(0.05, abs=0.003)
    assert misread_usage(clean) == spoilt


def results(aris):
    return [WordResult(DevWord([]), NOTHING, NOTHING, NOTHING, np.nan, ari, np.nan) for ari in aris]


def test_a_paired_interval_finds_a_steady_gap_that_separate_intervals_would_hide():
    generator = np.random.default_rng(0)
    old = generator.uniform(0, 0.9, 20)
    new = old + 0.03 + generator.normal(0, 0.01, 20)
    ahead, level, mean = dev_rows(
        {"a": results(new), "b": results(old)}, {"a": results(old), "b": results(old)}
    )
    assert ahead["value_low"] < ahead["baseline"] < ahead["value"]
    assert 0.02 < ahead["gap_low"] < ahead["gap"] < ahead["gap_high"] < 0.04
    assert (level["gap_low"], level["gap_high"]) == (0, 0)
    assert (mean["part"], mean["gap"]) == ("mean", pytest.approx(ahead["gap"] / 2))


@pytest.mark.slow
def test_eval_dev_compares_two_kinds_of_model(lexshift, public_data, tiny, tiny_cross, monkeypatch):
    monkeypatch.setattr("lexshift.training.evaluation.dev_suite._RESAMPLES", 50)
    options = ("--data", public_data, "--model", tiny.folder, "--format", "json")
    rows = json.loads(lexshift("eval", "axolotl-fi", *options)[1])["results"]
    assert [(row["measure"], row["words"]) for row in rows] == [("ari", 30), ("sense_auc", 30)]
    options += ("--part", "rushifteval", "--baseline", tiny_cross.folder)
    rows = json.loads(lexshift("eval", "dev", *options)[1])["results"]
    assert [row["measure"] for row in rows] == [
        "sentence_spearman",
        "word_spearman",
        "misread_loss",
    ]
    for row in rows:
        assert row["gap"] == pytest.approx(row["value"] - row["baseline"])
        assert row["gap_low"] < row["gap"] < row["gap_high"]


def test_a_baseline_is_only_for_the_dev_suite(lexshift):
    assert "--baseline is not for comedi" in lexshift("eval", "comedi", "--baseline", "base")[2]
