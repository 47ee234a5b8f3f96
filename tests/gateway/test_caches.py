"""The caches of vectors, in memory and on disk, which may save work but never change a result."""

import random
import shutil

import numpy as np
import pytest

from helpers.calling import serving
from helpers.usages import MONEY, RIVER, bank_usages
from lexshift.gateway.output_cache import OutputCache
from lexshift.gateway.vector_cache import VectorCache
from lexshift.models.network import Network
from lexshift.text.tokens import TokenSequence

CENTURIES = [(1800, 1899), (1900, 1999)]
MODEL = ("revision", "fp32")
ROWS = {TokenSequence((n, 1), ((0, 1),)): np.full(64, n, np.float32) for n in range(40)}


@pytest.fixture
def encoded(monkeypatch):
    """The number of sequences in each pass of an encoder."""
    counts, infer = [], Network.infer

    def counting(network, batch):
        if len(batch.input_ids) > 1:  # not the canary, which checks that the model answers
            counts.append(len(batch.lengths))
        return infer(network, batch)

    monkeypatch.setattr(Network, "infer", counting)
    return counts


def test_a_later_run_encodes_only_what_is_new(tiny, corpus, tmp_path, encoded):
    def run(periods=CENTURIES, size=10):
        encoded.clear()
        with serving(
            tiny, corpus=corpus, cache_folder=tmp_path / "cache", canary_seconds=999
        ) as client:
            return client.word_change("bank", periods, model="tiny", sample_size=size), sum(encoded)

    first, count = run()
    assert (count, run()) == (20, (first, 0))
    assert run(size=15)[1] == 10
    assert run([(1700, 1799), *CENTURIES])[1] == 10
    shutil.rmtree(tmp_path / "cache")
    assert run() == (first, 20)


def test_nothing_of_a_callers_own_usages_reaches_the_disk(tiny, corpus, tmp_path):
    with serving(tiny, corpus=corpus, cache_folder=tmp_path) as client:
        periods = {"a": bank_usages(RIVER, 5), "b": bank_usages(MONEY, 5)}
        client.word_change("bank", periods, model="tiny")
    assert not list(tmp_path.iterdir())


def test_outputs_are_kept_in_memory_within_a_bound(tiny, encoded):
    periods = {"a": bank_usages(RIVER, 20), "b": bank_usages(MONEY, 20)}
    for size, expected in ((10**6, [0]), (30_000, range(10, 40))):
        with serving(tiny, cache_bytes=size, canary_seconds=999) as client:
            first = client.word_change("bank", periods, model="tiny")
            encoded.clear()
            again = client.word_change("bank", periods, model="tiny")
        assert sum(encoded) in expected
        assert again.comparisons[0].shift == pytest.approx(first.comparisons[0].shift, abs=1e-5)


def test_the_outputs_that_were_unused_longest_leave_memory_first():
    a, b, c, d = ({sequence: row} for sequence, row in list(ROWS.items())[:4])
    cache = OutputCache(3500)  # room for three
    for outputs in (a, b, b, c):
        cache.keep(MODEL, outputs)
    assert cache.get(MODEL, a).keys() == a.keys()
    cache.keep(MODEL, d)
    assert cache.get(MODEL, ROWS).keys() == (a | c | d).keys()
    assert not cache.get(("revision", "int8"), ROWS)


def test_damage_gives_no_wrong_vector_and_heals(tmp_path):
    cache, generator = VectorCache(tmp_path), random.Random(0)
    cache.keep(MODEL, ROWS)
    (path,) = tmp_path.iterdir()
    whole = path.read_bytes()
    damaged = [generator.randbytes(len(whole)), whole[:5000]]
    # Every field of the header, and places all over the rest.
    for place in [*range(100), *generator.sample(range(len(whole)), 100)]:
        flipped = bytearray(whole)
        flipped[place] ^= 1 << generator.randrange(8)
        damaged.append(flipped)
    for content in damaged:
        path.write_bytes(content)
        assert all((row == ROWS[key]).all() for key, row in cache.get(MODEL, [*ROWS]).items())
        for _ in range(2):  # the first write may be what finds the damage
            cache.keep(MODEL, ROWS)
        assert len(cache.get(MODEL, [*ROWS])) >= len(ROWS) - 1


def test_the_cache_is_bounded_and_tells_models_apart(tmp_path):
    cache = VectorCache(tmp_path, max_bytes=100_000)
    for revision in range(30):
        cache.keep((str(revision), "fp32"), ROWS)
    assert next(tmp_path.iterdir()).stat().st_size < 150_000
    counts = [
        len(cache.get(model, [*ROWS])) for model in (("29", "fp32"), ("29", "int8"), ("0", "fp32"))
    ]
    assert counts == [40, 0, 0]


def test_a_folder_that_cannot_be_made_costs_only_time(tmp_path):
    (tmp_path / "file").touch()
    cache = VectorCache(tmp_path / "file" / "cache")
    cache.keep(MODEL, ROWS)
    assert cache.get(MODEL, [*ROWS]) == {}
