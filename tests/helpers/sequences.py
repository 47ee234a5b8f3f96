"""Random token sequences."""

from hypothesis import strategies as st

from lexshift.text.tokens import TokenSequence


@st.composite
def sharing_sequences(draw, targets=1):
    """Sequences over a few sentences, in any order, whose targets may overlap."""
    sentence = st.lists(st.integers(4, 89), min_size=1, max_size=40).map(tuple)
    sentences = draw(st.lists(sentence, min_size=1, max_size=5))
    sequences = []
    for ids in draw(st.lists(st.sampled_from(sentences), min_size=1, max_size=12)):
        span = st.sets(st.integers(0, len(ids)), min_size=2, max_size=2).map(sorted).map(tuple)
        sequences.append(TokenSequence(ids, tuple(draw(span) for _ in range(targets))))
    return sequences
