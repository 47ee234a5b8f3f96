"""ScorePairs through the SDK and a real gRPC server."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from benchmarks.servers import free_address
from helpers.calling import scores_of
from helpers.usages import bank_pairs, marked
from lexshift.client import Client, Error, Usage

GOOD = marked("The [bank] failed.")
both_kinds = pytest.mark.parametrize("model", ["tiny", "cross"])


@both_kinds
def test_a_score_depends_neither_on_batch_mates_nor_on_order(client, model):
    pair = bank_pairs(1)[0]
    long = [(marked(f"{n} {'old ' * 80}[bank]{' old' * 80}"), GOOD) for n in range(31)]
    (alone,) = client.score_pairs([pair], model=model)
    among = list(client.score_pairs([*long[:15], pair, *long[15:]], model=model))
    (swapped,) = client.score_pairs([pair[::-1]], model=model)
    assert 1 < alone.score < 4
    assert [among[15].score, swapped.score] == pytest.approx([alone.score] * 2, abs=1e-4)
    assert [result.truncated for result in among] == [True] * 15 + [False] + [True] * 16


@pytest.mark.parametrize(
    ("usage", "message"),
    [
        (Usage("the bank", 4, 4), "second.end (4) must be greater than start"),
        (Usage("the bank", 8, 4), "second.end (4) must be greater than start"),
        (Usage("the bank", 4, 9), "second.end (9) is past the end"),
        (Usage("the bank", -4, 8), "second.start (-4) is negative"),
        (Usage("the   bank", 3, 6), "second.start and end (3:6) mark only blank"),
        (Usage("the \u200b bank", 4, 5), "second.start and end (4:5) mark only blank"),
        (Usage("bank " * 99, 0, 494), "second.start and end mark 99 tokens"),
        (Usage("bank " * 30_000, 0, 4), "second.text has 150,000 characters"),
        (Usage("bank " * 1_000_000, 0, 4), "second.text is too long"),
        (Usage("bank \ud83d", 0, 4), "second.text has a lone surrogate"),
        (Usage(None, 0, 4), "second.text is not a string"),
        (Usage("bank", 0.0, 4), "second.start is not an integer"),
        (Usage("bank", 0, 2**40), "second.end is outside"),
        ("bank", "second is not a Usage"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_item_gets_its_own_error(client, usage, message):
    before, bad, after = client.score_pairs(
        [(GOOD, GOOD), (GOOD, usage), (GOOD, GOOD)], model="tiny"
    )
    assert bad.score is None
    assert bad.error.startswith(message)
    assert (before.score, after.score) == pytest.approx((4, 4))
    assert before.error is after.error is None


def test_pair_500_of_1000_is_bad(client):
    pairs = bank_pairs(1000)
    expected = scores_of(client.score_pairs(pairs, model="tiny"))
    assert len(set(expected)) > 900
    pairs[499], expected[499] = (Usage("", 0, 1), GOOD), None
    assert scores_of(client.score_pairs(pairs, model="tiny")) == pytest.approx(expected, abs=1e-4)


def test_streams_with_nothing_to_score(client):
    assert list(client.score_pairs([], model="tiny")) == []
    results = client.score_pairs([None, (GOOD,), (GOOD, Usage("", 0, 0))], model="tiny")
    assert [bool(result.error) for result in results] == [True] * 3


def test_numpy_offsets_are_integers(client):
    usage = Usage(GOOD.text, np.int64(4), np.int32(8))
    assert scores_of(client.score_pairs([(usage, GOOD)], model="tiny")) == pytest.approx([4])


def test_large_texts_are_spread_over_messages(client):
    usage = Usage("bank " + "😀" * 99_000, 0, 4)
    results = client.score_pairs([(usage, usage)] * 8, model="tiny")
    assert scores_of(results) == pytest.approx([4] * 8)


def test_sixteen_threads_get_what_a_serial_run_gets(client):
    pairs = bank_pairs(16 * 40)
    jobs = [pairs[start::16] for start in range(16)]

    def score(job):
        return scores_of(client.score_pairs(job, model="tiny"))

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(score, jobs)) == [score(job) for job in jobs]


def test_the_callers_exception_reaches_the_caller(client):
    failure = KeyError("mine")

    def pairs():
        yield from bank_pairs(3)
        raise failure

    with pytest.raises(KeyError) as raised:
        list(client.score_pairs(pairs(), model="tiny"))
    assert raised.value is failure


def test_an_endless_generator_is_read_only_a_little_ahead(client):
    pulled = itertools.count()
    results = client.score_pairs(((GOOD, GOOD) for _ in pulled), model="tiny")
    assert len(list(itertools.islice(results, 200))) == 200
    results.close()
    assert next(pulled) <= 300


def test_results_and_the_list_name_the_revision(client, tiny):
    (result,) = client.score_pairs([(GOOD, GOOD)], model="tiny")
    listed = {model.name: model for model in client.list_models()}
    assert result.model.revision == listed["tiny"].revision == tiny.revision
    assert (listed["tiny"].precision, listed["cross"].kind) == ("fp32", "cross-encoder")
    assert listed["base"].limits.max_text_characters == 100_000


def test_an_unknown_model(client):
    with pytest.raises(Error, match="unknown model 'huge'; use one of base") as raised:
        list(client.score_pairs([(GOOD, GOOD)], model="huge"))
    assert raised.value.code == "NOT_FOUND"


def test_an_unreachable_server():
    with Client(free_address()) as client, pytest.raises(Error, match="cannot reach") as raised:
        list(client.score_pairs([(GOOD, GOOD)]))
    assert raised.value.code == "UNAVAILABLE"


def test_a_timeout(client):
    with pytest.raises(Error) as raised:
        list(client.score_pairs(itertools.repeat((GOOD, GOOD)), model="tiny", timeout=0.2))
    assert raised.value.code == "DEADLINE_EXCEEDED"
