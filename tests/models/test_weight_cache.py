"""The cache of int8 weights, which may save a conversion but never changes a result."""

import os
import random
import shutil

import numpy as np
import pytest

from helpers.tiny_models import make_bundle
from helpers.usages import bank_pairs
from lexshift.local import connect
from lexshift.models import fusion
from lexshift.models.network import Network
from lexshift.models.precision import Placement
from lexshift.models.weight_cache import WeightCache
from lexshift.text.batch import Batch
from lexshift.text.tokens import TokenSequence

BATCH = Batch.pack([TokenSequence((0, *range(10, n), 2), ((1, 3),)) for n in (15, 70)])


def outputs(bundle, folder=None, precision="int8"):
    cache = WeightCache(folder) if folder else None
    return Network.load(bundle, Placement("cpu", precision), cache).infer(BATCH)


def files(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_a_later_load_converts_nothing_and_gives_the_same_outputs(tiny, tmp_path, monkeypatch):
    expected, in_fp32 = outputs(tiny), outputs(tiny, tmp_path, "fp32")
    assert not files(tmp_path)
    np.testing.assert_equal(outputs(tiny, tmp_path), expected)
    monkeypatch.delattr(fusion, "to_int8")
    np.testing.assert_equal(outputs(tiny, tmp_path), expected)
    np.testing.assert_equal(outputs(tiny, tmp_path, "fp32"), in_fp32)


def test_other_files_in_its_folder_are_left_alone(tiny, tmp_path):
    (tmp_path / "weights/older").mkdir(parents=True)
    mine = {tmp_path / "weights" / name for name in ("a.pt", "b.safetensors", "c.txt")}
    for path in mine:
        path.write_text("mine")
    outputs(tiny, tmp_path)
    assert mine < set(files(tmp_path))


def test_damage_changes_no_output_and_heals(tiny, tmp_path):
    expected, generator = outputs(tiny, tmp_path), random.Random(0)
    (path,) = files(tmp_path)
    whole = path.read_bytes()
    for _ in range(40):
        damaged = bytearray(whole)
        # Half fall into the header, which names the tensors and their shapes.
        place = generator.randrange(generator.choice([4000, len(whole)]))
        damaged[place] ^= 1 << generator.randrange(8)
        path.write_bytes(generator.choice([damaged, damaged, whole[:place]]))
        np.testing.assert_equal(outputs(tiny, tmp_path), expected)
        assert WeightCache(tmp_path).get(tiny)


def test_a_folder_that_cannot_be_made_costs_only_time(tiny, tmp_path):
    (tmp_path / "file").touch()
    np.testing.assert_equal(outputs(tiny, tmp_path / "file"), outputs(tiny))


def test_only_the_latest_models_are_kept_each_for_its_own_backbone(backbone, tmp_path):
    own, folder = shutil.copytree(backbone, tmp_path / "backbone"), tmp_path / "cache"
    bundles = [make_bundle(tmp_path / f"model{seed}", own, seed=seed) for seed in range(3)]
    for bundle in bundles:
        np.testing.assert_equal(outputs(bundle, folder), outputs(bundle))
    assert [bool(WeightCache(folder).get(each)) for each in bundles] == [False, True, True]
    assert len(files(folder)) == 2
    os.utime(own / "model.safetensors", (0, 0))
    assert not WeightCache(folder).get(bundles[-1])


@pytest.mark.slow
def test_a_private_gateway_keeps_its_weights_in_the_users_cache(tiny, cache_folder, monkeypatch):
    monkeypatch.setenv("LEXSHIFT_PRECISION", "int8")
    with connect(bundles=[tiny.folder]) as client:
        list(client.score_pairs(bank_pairs(1), model="tiny"))
    assert WeightCache(cache_folder).get(tiny)
