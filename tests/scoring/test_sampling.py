from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lexshift.scoring.sampling import sample_across_documents, sample_as_the_paper


@given(st.lists(st.integers(0, 6), max_size=60), st.integers(1, 40), st.integers(0, 9))
def test_documents_take_turns_in_a_sample(documents, size, seed):
    chosen = sample_across_documents(np.array(documents, int), size, seed).tolist()
    assert chosen == sorted(set(chosen))
    taken = Counter(documents[position] for position in chosen)
    if len(set(documents)) < 5:
        assert len(chosen) == min(size, len(documents))
    else:
        assert min(size, len(set(documents))) <= len(chosen) <= size
    for document, available in Counter(documents).items():
        assert taken[document] >= min(available, max(taken.values()) - 1)


def test_one_long_document_cannot_fill_a_sample():
    documents = np.array([0] * 500 + list(range(1, 11)))
    assert Counter(documents[sample_across_documents(documents, 100, 0)] == 0) == {
        True: 5,
        False: 10,
    }


def test_the_papers_sample_leaves_out_the_short_the_long_and_the_edges():
    lengths, at_edge = np.arange(12)[::-1], np.arange(12) == 4
    assert sample_as_the_paper(lengths, at_edge, 100, 0).tolist() == [3, 5, 6, 7, 8]
    assert sample_as_the_paper(lengths, at_edge, 100, 0, (0.5, 0)).tolist() == [0, 1, 2, 3, 5]
    samples = [tuple(sample_as_the_paper(lengths, at_edge, 2, seed)) for seed in (1, 1, 2, 3, 4)]
    assert samples[0] == samples[1]
    assert len(set(samples)) > 1
