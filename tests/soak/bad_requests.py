"""Sends generated bad requests: valid ones with fields, messages or bytes spoilt."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import grpc
from google.protobuf.descriptor import FieldDescriptor

from helpers.usages import MONEY, RIVER, bank_pairs, bank_usages
from lexshift.v1 import lexshift_pb2 as api

TEXTS = [
    *(
        "",
        " ",
        "\x00",
        "\u200b",
        "\u0301",
        "\u00ad\n",
        "😀",
        "银行",
        "\ufdfa" * 40,
        "<s></s>",
        "[SEP]",
    ),
    *("../../etc/passwd", "' OR 1 --", "%s{0}", "a-\nb", "(", "\\", "bank " * 300, "x" * 100_001),
    *("tiny", "bert", "en", "zh", "bank", "default", "default.fi"),
]
NUMBERS = [0, 1, 2, 4, 5, 13, 1000, 1001, 1850, 2**31 - 1, -1, -(2**31)]


def valid_requests():
    pairs = [{"first": vars(a), "second": vars(b)} for a, b in bank_pairs(2)]
    context = {
        "text": "the bank by the river",
        "word1": {"end": 3},
        "word2": {"start": 4, "end": 8},
    }
    usages = [{"period": 0, "usage": vars(usage)} for usage in bank_usages(RIVER, 5)]
    usages += [{"period": 1, "text": usage.text} for usage in bank_usages(MONEY, 5)]
    years = [{"years": {"first": first, "last": first + 99}} for first in (1800, 1900)]
    labels = [{"label": "old"}, {"label": "new"}]
    change = {"word": "bank", "model": "tiny", "sample_size": 5}
    return [
        ("ListModels", api.ListModelsRequest()),
        ("ScorePairs", api.ScorePairsRequest(model="tiny", pairs=pairs)),
        (
            "CompareContexts",
            api.CompareContextsRequest(model="bert", pairs=[{"first": context, "second": context}]),
        ),
        ("WordChange", api.WordChangeRequest(**change, periods=labels, usages=usages)),
        ("WordChange", api.WordChangeRequest(**change, periods=years)),
    ]


def spoil_field(message, generator):
    if not message.DESCRIPTOR.fields:
        return
    field = generator.choice(list(message.DESCRIPTOR.fields))
    value = getattr(message, field.name)
    if generator.random() < 0.1:
        message.ClearField(field.name)
    elif field.type == FieldDescriptor.TYPE_MESSAGE:
        if field.is_repeated:
            value = generator.choice(value) if value and generator.random() < 0.8 else value.add()
        spoil_field(value, generator)
    elif field.is_repeated:
        value.append(generator.choice(TEXTS))
    elif field.type == FieldDescriptor.TYPE_STRING:
        setattr(message, field.name, generator.choice(TEXTS))
    else:
        number = generator.choice(NUMBERS)
        setattr(message, field.name, abs(number) if field.type == field.TYPE_UINT32 else number)


def spoilt(valid, generator):
    message = type(valid)()
    message.CopyFrom(valid)
    for _ in range(generator.randint(1, 4)):
        spoil_field(message, generator)
    data = bytearray(message.SerializeToString())
    if not data or generator.random() < 0.2:
        position = generator.randint(0, len(data))
        data[position : position + generator.choice([0, 1, 10**6])] = generator.randbytes(3)
    return bytes(data)


def run_bad_requests(address, *, count, seed):
    """How many calls ended with each status. A hang shows as DEADLINE_EXCEEDED."""
    valid = valid_requests()

    def call(number):
        generator = random.Random(f"{seed} {number}")
        (method, request), *_ = generator.choices(valid, weights=[1, 8, 8, 8, 8])
        messages = 1 if method == "ListModels" else generator.choice([0, *[1] * 16, 2, 3])
        requests = [spoilt(request, generator) for _ in range(messages)]
        responses = channel.stream_stream(f"/lexshift.v1.LexshiftService/{method}")
        try:
            list(responses(iter(requests), timeout=60))
        except grpc.RpcError as error:
            return error.code().name
        return "OK"

    with grpc.insecure_channel(address) as channel, ThreadPoolExecutor(4) as threads:
        return Counter(threads.map(call, range(count)))


# OK is a call whose bad items got their own errors, or whose damage was harmless.
ALLOWED_STATUSES = {"OK", "INVALID_ARGUMENT", "NOT_FOUND"}
