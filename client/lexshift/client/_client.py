"""The client."""

import json
import re
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from functools import partial
from typing import Self

import grpc

from lexshift.client import _requests, _responses
from lexshift.client._errors import Error, translated
from lexshift.client._streaming import exchange
from lexshift.client._types import Context, ContextResult, ModelInfo, PairResult, Usage, WordChange
from lexshift.v1 import lexshift_pb2 as api
from lexshift.v1.lexshift_pb2_grpc import LexshiftServiceStub

# No call changes anything, so each may be tried again. A second in all rides out a dropped
# connection, and still reports a wrong address promptly.
_RETRIES = {
    "maxAttempts": 4,
    "initialBackoff": "0.15s",
    "maxBackoff": "1s",
    "backoffMultiplier": 2,
    "retryableStatusCodes": ["UNAVAILABLE"],
}
_SERVICE_CONFIG = json.dumps({"methodConfig": [{"name": [{}], "retryPolicy": _RETRIES}]})
_LOOPBACK = re.compile(r"(localhost|127(\.\d+){3}|\[::1\])(:\d+)?", re.IGNORECASE)


class Client:
    """A connection to a gateway, made on first use. Threads may share it.

    A call that fails raises `Error`. A `timeout` is in seconds, and covers the whole call.
    """

    def __init__(self, address: str = "localhost:50051") -> None:
        self._address = address
        options = [
            ("grpc.service_config", _SERVICE_CONFIG),
            # A result quotes two usages for each pair of periods, which can pass 4 MiB.
            ("grpc.max_receive_message_length", -1),
            # gRPC would send even a call to this machine, text and all, through `http_proxy`.
            ("grpc.enable_http_proxy", int(not _LOOPBACK.fullmatch(address))),
        ]
        self._channel = grpc.insecure_channel(address, options)
        self._stub = LexshiftServiceStub(self._channel)

    def close(self) -> None:
        """Cancel running calls, and drop the connection."""
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def list_models(self, *, timeout: float | None = None) -> list[ModelInfo]:
        with translated(self._address):
            response = self._stub.ListModels(api.ListModelsRequest(), timeout=timeout)
        return _responses.read_models(response)

    def score_pairs(
        self,
        pairs: Iterable[tuple[Usage, Usage]],
        *,
        model: str | None = None,
        timeout: float | None = None,
    ) -> Generator[PairResult, None, None]:
        """One result for each pair, in order. A bad pair gets an error, and the rest go on.

        `pairs` is read lazily, and may be endless. Closing the generator cancels the call.
        """
        answers = exchange(
            self._address,
            partial(self._stub.ScorePairs, timeout=timeout),
            lambda chunk: api.ScorePairsRequest(model=model or "", pairs=chunk),
            map(_requests.write_pair, pairs),
        )
        with closing(answers):
            for result, stamp in answers:
                yield _responses.read_pair_result(result, stamp)

    def compare_contexts(
        self,
        contexts: Iterable[tuple[Context, Context]],
        *,
        model: str | None = None,
        language: str | None = None,
        blends: Sequence[str] = (),
        timeout: float | None = None,
    ) -> Generator[ContextResult, None, None]:
        """How similar two words are in each of two passages. It streams like `score_pairs`.

        `language` picks the default model and blend. `blends` names others of the model's blends,
        which share one pass.
        """
        names = [blends] if isinstance(blends, str) else list(dict.fromkeys(blends)) or ["default"]
        answers = exchange(
            self._address,
            partial(self._stub.CompareContexts, timeout=timeout),
            lambda chunk: api.CompareContextsRequest(
                model=model or "", language=language or "", blends=names, pairs=chunk
            ),
            map(_requests.write_contexts, contexts),
        )
        with closing(answers):
            for result, stamp in answers:
                yield _responses.read_context_result(result, stamp, names)

    def word_change(
        self,
        word: str,
        periods: _requests.Periods,
        *,
        model: str | None = None,
        language: str | None = None,
        sample_size: int | None = None,
        seed: int = 0,
        on_progress: Callable[[int, int], object] | None = None,
        timeout: float | None = None,
    ) -> WordChange:
        """Compare every two periods.

        `periods` is a list of inclusive (first, last) years in the server's corpus, or maps labels,
        oldest first, to your own usages or plain texts. `language` lets the word be found in a
        plain text in any of its forms. `on_progress` gets the work done, and its total.
        """
        requests, unsent = _requests.write_word_change(
            periods, word=word, model=model, language=language, sample_size=sample_size, seed=seed
        )
        call = self._stub.WordChange(iter(requests), timeout=timeout)
        result = None
        try:
            with translated(self._address):
                for response in call:
                    if response.HasField("result"):
                        result = response.result
                    elif on_progress:
                        on_progress(response.progress.done, response.progress.total)
        finally:
            call.cancel()
        if result is None:
            raise Error("INTERNAL", f"{self._address} ended the call without a result")
        return _responses.read_word_change(word, result, unsent)
