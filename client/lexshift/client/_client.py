"""The client."""

import math
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from typing import Any, Self

import grpc

from lexshift.client import _requests, _responses
from lexshift.client._attempts import Attempts
from lexshift.client._channel import Tls, open_channel, token_metadata
from lexshift.client._errors import Error, translate
from lexshift.client._streaming import exchange
from lexshift.client._types import Context, ContextResult, ModelInfo, PairResult, Usage, WordChange
from lexshift.v1 import lexshift_pb2 as api
from lexshift.v1.lexshift_pb2_grpc import LexshiftServiceStub

OnProgress = Callable[[int, int], object]


class Client:
    """A connection to a gateway, made on first use. Threads may share it.

    A call that fails raises `Error`. A `timeout` is in seconds, and covers the whole call. A call
    that breaks while under way is taken up again, for up to `resume_seconds` without an answer.
    """

    def __init__(
        self,
        address: str = "localhost:50051",
        *,
        tls: Tls | None = None,
        token: str | None = None,
        resume_seconds: float = 60,
    ) -> None:
        self._address = address
        self._resume_seconds = resume_seconds
        self._metadata = token_metadata(address, tls, token)
        self._channel = open_channel(address, tls)
        self._stub = LexshiftServiceStub(self._channel)

    def close(self) -> None:
        """Cancel running calls, and drop the connection."""
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def list_models(self, *, timeout: float | None = None) -> list[ModelInfo]:
        try:
            response = self._start(self._stub.ListModels, api.ListModelsRequest(), timeout)
        except grpc.RpcError as error:
            raise translate(error, self._address) from error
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
        attempts = Attempts(self._address, timeout, self._resume_seconds)
        answers = exchange(
            attempts,
            lambda requests: self._start(self._stub.ScorePairs, requests, attempts.timeout),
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
        attempts = Attempts(self._address, timeout, self._resume_seconds)
        answers = exchange(
            attempts,
            lambda requests: self._start(self._stub.CompareContexts, requests, attempts.timeout),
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
        forms: Iterable[str] = (),
        model: str | None = None,
        language: str | None = None,
        sample_size: int | None = None,
        seed: int = 0,
        group_by: str | None = None,
        sampling: str | None = None,
        word_scoring: str | None = None,
        drift: bool = True,
        include_usages: bool = False,
        on_progress: OnProgress | None = None,
        timeout: float | None = None,
    ) -> WordChange:
        """Compare every two periods.

        `periods` is a list of inclusive (first, last) years in the server's corpus, or maps labels,
        oldest first, to your own usages or plain texts. `language` lets the word be found in a
        plain text in any of its forms. `on_progress` gets the work done, and its total.
        """
        first = _requests.write_request(
            api.WordChangeRequest,
            periods,
            word=word,
            forms=_requests.as_list(forms, "forms"),
            language=language,
            model=model,
            sample_size=sample_size,
            seed=seed,
            group_by=group_by,
            sampling=sampling,
            word_scoring=word_scoring,
            skip_drift=not drift,
            include_usages=include_usages,
        )
        later, unsent = _requests.write_usages(periods)
        (result,) = self._results(
            self._stub.WordChange, lambda: iter([first, *later]), on_progress, timeout
        )
        return _responses.read_word_change(result, unsent)

    def compare_words(
        self,
        words: _requests.Words,
        periods: Sequence[tuple[int, int]],
        *,
        model: str | None = None,
        sample_size: int | None = None,
        seed: int = 0,
        group_by: str | None = None,
        sampling: str | None = None,
        word_scoring: str | None = None,
        drift: bool = True,
        include_usages: bool = False,
        on_progress: OnProgress | None = None,
        timeout: float | None = None,
    ) -> list[WordChange]:
        """Like `word_change` for each word of the server's corpus, with q-values over them all.

        `words` may map each word to the exact forms to find, or to none in order to go by lemma.
        """
        request = _requests.write_request(
            api.CompareWordsRequest,
            periods,
            terms=_requests.write_terms(words),
            model=model,
            sample_size=sample_size,
            seed=seed,
            group_by=group_by,
            sampling=sampling,
            word_scoring=word_scoring,
            skip_drift=not drift,
            include_usages=include_usages,
        )
        results = self._results(self._stub.CompareWords, lambda: request, on_progress, timeout)
        return [_responses.read_word_change(result, {}) for result in results]

    def scan(
        self,
        periods: Sequence[tuple[int, int]],
        *,
        candidates: int | None = None,
        model: str | None = None,
        sample_size: int | None = None,
        seed: int = 0,
        group_by: str | None = None,
        sampling: str | None = None,
        word_scoring: str | None = None,
        drift: bool = True,
        include_usages: bool = False,
        on_progress: OnProgress | None = None,
        timeout: float | None = None,
    ) -> list[WordChange]:
        """Choose the likeliest words on a third of the documents, and test them on the rest.

        The same call goes on from where an interrupted one stopped.
        """
        request = _requests.write_request(
            api.ScanRequest,
            periods,
            candidates=candidates,
            model=model,
            sample_size=sample_size,
            seed=seed,
            group_by=group_by,
            sampling=sampling,
            word_scoring=word_scoring,
            skip_drift=not drift,
            include_usages=include_usages,
        )
        results = self._results(self._stub.Scan, lambda: request, on_progress, timeout)
        return [_responses.read_word_change(result, {}) for result in results]

    def _results(
        self,
        method: Callable[..., Any],
        request: Callable[[], object],
        on_progress: OnProgress | None,
        timeout: float | None,
    ) -> list[api.WordChangeResult]:
        """Of a call that sends progress first. If it breaks, it is made again."""
        attempts = Attempts(self._address, timeout, self._resume_seconds)
        least_left = math.inf
        while True:
            call, results = self._start(method, request(), attempts.timeout), []
            try:
                for response in call:
                    if response.HasField("result"):
                        results.append(response.result)
                        continue
                    done, total = response.progress.done, response.progress.total
                    # A call that broke may start afresh, so only new ground counts.
                    attempts.note_progress(renews_budget=total - done < least_left)
                    least_left = min(least_left, total - done)
                    if on_progress:
                        on_progress(done, total)
                if not results:
                    raise Error("INTERNAL", f"{self._address} ended the call without a result")
                return results
            except grpc.RpcError as error:
                attempts.pause_or_raise(error)
            finally:
                call.cancel()

    def _start(self, method: Callable[..., Any], request: object, timeout: float | None) -> Any:
        try:
            return method(request, timeout=timeout, metadata=self._metadata)
        except ValueError as error:  # gRPC's word for a closed channel
            raise Error("CANCELLED", "the client is closed") from error
