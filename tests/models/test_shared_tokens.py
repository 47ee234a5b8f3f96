"""Sequences with equal tokens take one pass, and each gets the row that it would get alone."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.calling import scores_of, serving
from helpers.sequences import sharing_sequences
from helpers.usages import marked
from lexshift.backends.direct import DirectEncoder
from lexshift.models.network import Network
from lexshift.models.precision import Placement
from lexshift.text.batch import Batch, batches, in_sharing_order
from lexshift.text.tokens import TokenSequence


@pytest.fixture
def passes(monkeypatch):
    """The batch of each pass of an encoder."""
    seen, infer = [], Network.infer

    def noting(network, batch):
        if len(batch.input_ids) > 1:  # not the canary
            seen.append(batch)
        return infer(network, batch)

    monkeypatch.setattr(Network, "infer", noting)
    return seen


@given(sharing_sequences(), st.integers(40, 100), st.integers(1, 6))
def test_batches_and_their_parts_hold_shared_tokens_once(sequences, budget, count):
    ordered = in_sharing_order(sequences)
    packed = list(batches(ordered, budget))
    parts = [part for batch in packed for part in batch.split(count)]
    assert all(len(batch.input_ids) <= budget for batch in packed)
    assert all(part.fits(90, 40) for part in parts)
    whole = Batch.join(parts)
    assert len(whole.input_ids) == sum(map(len, {each.ids for each in sequences}))
    assert whole.read_lengths.tolist() == [len(each.ids) for each in ordered]
    np.testing.assert_equal(vars(whole), vars(Batch.pack(ordered)))


@pytest.mark.parametrize(
    ("lengths", "last_end", "fits"),
    [([3, 0], 3, True), ([3, 0], 4, False), ([0, 3], 3, False), ([4, -1], 3, False)],
)
def test_a_sharer_needs_tokens_before_it_that_hold_its_target(lengths, last_end, fits):
    arrays = [0, 5, 2], lengths, [[[0, 1]], [[1, last_end]]]
    assert Batch(*map(np.int32, arrays)).fits(90, 40) == fits


@pytest.mark.parametrize(
    ("model", "precision"), [("tiny", "fp32"), ("tiny", "int8"), ("tiny_cross", "fp32")]
)
def test_a_row_is_the_same_alone_or_shared(request, model, precision):
    bundle = request.getfixturevalue(model)
    network = Network.load(bundle, Placement("cpu", precision))

    @settings(max_examples=25)
    @given(sharing_sequences(bundle.manifest.architecture.targets).map(in_sharing_order))
    def check(sequences):
        alone = np.concatenate([network.infer(Batch.pack([each])) for each in sequences])
        tolerance = 1e-5 if precision == "fp32" else 0.01
        np.testing.assert_allclose(network.infer(Batch.pack(sequences)), alone, atol=tolerance)

    check()


def test_the_direct_encoder_reads_a_sentence_once_wherever_its_words_stand(tiny, passes):
    sentences = (0, 5, 6, 7, 2), (0, 8, 9, 10, 11, 2)
    sequences = [TokenSequence(ids, ((n, n + 1),)) for n in (1, 2, 3) for ids in sentences]
    together = DirectEncoder(tiny).encode(sequences)
    assert [batch.lengths.tolist() for batch in passes] == [[5, 0, 0, 6, 0, 0]]
    for sequence in sequences:
        alone = DirectEncoder(tiny).encode([sequence])
        np.testing.assert_allclose(together[sequence], alone[sequence], atol=1e-5)


def test_the_gateway_reads_a_sentence_once_wherever_its_words_stand(tiny, passes):
    pairs = [
        (marked("the [bank] of the river"), marked("the [bank] lent money")),
        (marked("the bank of the [river]"), marked("the bank lent [money]")),
    ]
    with serving(tiny) as client:
        together = scores_of(client.score_pairs(pairs, model="tiny"))
        assert [(batch.lengths > 0).tolist() for batch in passes] == [[True, False, True, False]]
        alone = [next(client.score_pairs([pair], model="tiny")).score for pair in pairs]
    assert together == pytest.approx(alone, abs=1e-4)
