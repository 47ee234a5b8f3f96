"""The gateway sizes its batches and its queue by the device that a backend reports."""

import pytest

from helpers.calling import serving
from helpers.usages import MONEY, RIVER, bank_usages
from lexshift.gateway.limits import Capacity
from lexshift.models.streams import Streams


@pytest.mark.parametrize(
    ("device", "limit", "batch", "published"),
    [
        (1024, None, 1024, 4096),
        (3000, None, 3000, 12_000),
        (3000, 4000, 2000, 4000),
        (3000, 1, 1024, 1),
    ],
)
def test_batches_follow_the_device_within_a_set_limit(
    tiny, monkeypatch, device, limit, batch, published
):
    sizes, submit = [], Streams.submit

    def noted(streams, network, sent):
        sizes.append(len(sent.input_ids))
        return submit(streams, network, sent)

    monkeypatch.setattr(Streams, "batch_tokens", device)
    monkeypatch.setattr(Streams, "submit", noted)
    periods = {"old": bank_usages(RIVER, 100), "new": bank_usages(MONEY, 100)}
    with serving(tiny, capacity=Capacity(max_queued_tokens=limit)) as client:
        client.word_change("bank", periods, model="tiny")
        assert client.list_models()[0].limits.max_queued_tokens == published
    assert batch - 50 < max(sizes) <= batch
