"""The methods paragraph says what was done, and nothing else."""

from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from helpers.made_up_results import made_up_record, made_up_word
from lexshift.cli.output.report.methods import methods_paragraph
from lexshift.cli.output.wording import sense_titles


def paragraph(*words, **record):
    return methods_paragraph(words, made_up_record(words, **record))


def test_a_plain_run_names_its_model_and_its_rule():
    word = made_up_word()
    word = replace(word, periods=(replace(word.periods[0], copies=19), word.periods[1]))
    text = paragraph(word, notices=("The figures may differ.",))
    assert "the periods 1800-1819 and 1820-1839" in text
    assert "model tiny (revision 0123456789ab, fp32), seed 0" in text
    assert "set aside (19 usages)" in text
    assert "the change was at least 0.2, q was below 0.05 and" in text
    assert "no person has checked them" in text
    assert text.endswith("The figures may differ.")
    for absent in ("supplied", "attestation", "reference words", "first pass", "source"):
        assert absent not in text


def test_the_users_labels_are_told_from_the_models():
    label = {"text": "A bank.", "start": 2, "end": 6, "sense": "shore"}
    alone = paragraph(made_up_word(), senses={"bank": [label]})
    assert "We supplied the senses of 1 usage of “bank”" in alone
    assert "no person has checked" not in alone
    both = paragraph(made_up_word(), made_up_word("mouse"), senses={"bank": [label]})
    assert "The other words’ senses are average-linkage clusters" in both


def test_a_model_without_senses_claims_no_test_of_them():
    word = made_up_word()
    text = paragraph(replace(word, senses=(), method=replace(word.method, tests=0)))
    assert "the shift’s interval lay above 0" in text
    for absent in ("cluster", "p-value", "gained"):
        assert absent not in text


@given(st.lists(st.sampled_from(["shore", "sense 1", "Sense 2", "sense 4"]), unique=True))
def test_no_two_senses_have_one_title(names):
    word = made_up_word(counts=((2,) * 6,) * 2)
    named = [replace(word.senses[0], name=name) for name in names]
    titles = sense_titles(replace(word, senses=(*named, *word.senses)))
    assert titles[: len(names)] == names
    assert len({title.casefold() for title in titles}) == len(titles)
