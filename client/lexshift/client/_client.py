"""The client."""

import math
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing
from typing import Any, Literal, Self, Unpack

import grpc

from lexshift.client import _requests, _responses, _study_requests
from lexshift.client._attempts import Attempts
from lexshift.client._channel import Tls, open_channel, token_metadata
from lexshift.client._errors import Error, translate
from lexshift.client._inputs import (
    Context,
    CorpusPeriods,
    Periods,
    Senses,
    StudyOptions,
    Usage,
    Words,
)
from lexshift.client._results import (
    ConcordanceLine,
    ContextResult,
    FormCounts,
    ModelInfo,
    PairResult,
    WordTurnover,
)
from lexshift.client._streaming import exchange
from lexshift.client._word_change import WordChange
from lexshift.v1 import lexshift_pb2 as api
from lexshift.v1.lexshift_pb2_grpc import LexshiftServiceStub

_NOT_SENT_AS_GIVEN = ("model", "drift", "on_progress", "timeout")


class Client:
    """A connection to a gateway, made on first use. Threads may share it.

    A call that fails raises `Error`. A `timeout` is in seconds, and covers the whole call. A call
    that breaks while under way is taken up again, for up to `resume_seconds` without an answer.
    `model` scores usages in every call that names no model of its own.
    """

    def __init__(
        self,
        address: str = "localhost:50051",
        *,
        tls: Tls | None = None,
        token: str | None = None,
        resume_seconds: float = 60,
        model: str | None = None,
    ) -> None:
        self._model = model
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
        """List the models on offer, each with the limits of the server."""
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
        """Score pairs of usages, in order. A bad pair gets an error, and the rest go on.

        `pairs` is read lazily, and may be endless. Closing the generator cancels the call.
        """
        attempts = Attempts(self._address, timeout, self._resume_seconds)
        answers = exchange(
            attempts,
            lambda requests: self._start(self._stub.ScorePairs, requests, attempts.timeout),
            lambda chunk: api.ScorePairsRequest(model=model or self._model or "", pairs=chunk),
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
        """Tell how similar two words are in each of two passages. It streams like `score_pairs`.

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
        periods: Periods,
        *,
        forms: Iterable[str] = (),
        senses: Senses | None = None,
        language: str | None = None,
        **options: Unpack[StudyOptions],
    ) -> WordChange:
        """Compare a word's usages between every two periods.

        `periods` lists inclusive (first, last) years or `Subcorpus` values of the server's corpus,
        or maps labels to those. It may also map labels, oldest first, to your own usages or plain
        texts. `language` lets the word be found in a plain text in any of its forms. If the same
        groups are given for several spans of years, they are compared only within each span.

        `senses` maps your name for each sense to examples of it. They keep their sense, the other
        usages follow them, and what fits none of them stays apart.
        """
        first = self._study_request(
            api.WordChangeRequest,
            periods,
            options,
            word=word,
            forms=_study_requests.as_list(forms, "forms"),
            language=language,
        )
        usages, unsent = _study_requests.write_usages(periods)
        requests = [first, *_study_requests.write_senses(senses or {}), *usages]
        (result,) = self._results(self._stub.WordChange, lambda: iter(requests), options)
        return _responses.read_word_change(result, unsent)

    def compare_words(
        self,
        words: Words,
        periods: CorpusPeriods,
        *,
        senses: Mapping[str, Senses] | None = None,
        **options: Unpack[StudyOptions],
    ) -> list[WordChange]:
        """Do as `word_change` does for each word of the server's corpus, with q-values over all.

        `words` may map each word to the exact forms to find, or to none in order to go by lemma.
        `senses` maps any of the words to examples of its senses.
        """
        terms = _study_requests.write_terms(words, senses or {})
        request = self._study_request(api.CompareWordsRequest, periods, options, terms=terms)
        results = self._results(self._stub.CompareWords, lambda: request, options)
        return [_responses.read_word_change(result, {}) for result in results]

    def scan(
        self,
        periods: CorpusPeriods,
        *,
        candidates: int | None = None,
        min_usages: int | None = None,
        **options: Unpack[StudyOptions],
    ) -> list[WordChange]:
        """Choose the likeliest words on a third of the documents, and test them on the rest.

        A word is searched if two periods each have `min_usages` of it, which is 9 by default. The
        same call goes on from where an interrupted one stopped.
        """
        request = self._study_request(
            api.ScanRequest, periods, options, candidates=candidates, min_usages=min_usages
        )
        results = self._results(self._stub.Scan, lambda: request, options)
        return [_responses.read_word_change(result, {}) for result in results]

    def new_and_gone_words(
        self, periods: CorpusPeriods, *, group_by: str | None = None, timeout: float | None = None
    ) -> list[WordTurnover]:
        """List the words that come or go between the periods, the surest first.

        A scan cannot see them, since one side has too few usages to compare. No model is needed.
        """
        request = _study_requests.write_request(
            api.NewAndGoneWordsRequest, periods, group_by=group_by
        )
        responses = self._stream(self._stub.NewAndGoneWords, request, timeout)
        return [_responses.read(word, WordTurnover) for each in responses for word in each.words]

    def concordance(
        self,
        word: str,
        periods: CorpusPeriods | None = None,
        *,
        forms: Iterable[str] = (),
        sort: Literal["date", "left", "right"] = "date",
        context: int = 0,
        timeout: float | None = None,
    ) -> Generator[ConcordanceLine, None, None]:
        """List every usage of a word in the server's corpus, or in the given periods of it.

        `sort` orders them by date, or by the words on one side. `context` adds so many sentences
        on each side. No model is needed. Closing the generator cancels the call.
        """
        term = {"word": word, "forms": _study_requests.as_list(forms, "forms")}
        request = _study_requests.write_request(
            api.ConcordanceRequest, periods or (), term=term, sort=sort, context=context
        )
        with closing(self._stream(self._stub.Concordance, request, timeout)) as responses:
            for response in responses:
                yield from (_responses.read(line, ConcordanceLine) for line in response.lines)

    def count_forms(
        self,
        word: str,
        periods: CorpusPeriods | None = None,
        *,
        forms: Iterable[str] = (),
        timeout: float | None = None,
    ) -> list[FormCounts]:
        """Count each form of a word in each period, or in the whole corpus. No model is needed."""
        term = {"word": word, "forms": _study_requests.as_list(forms, "forms")}
        request = _study_requests.write_request(api.CountFormsRequest, periods or (), term=term)
        responses = self._stream(self._stub.CountForms, request, timeout)
        return [_responses.read(response.counts, FormCounts) for response in responses]

    def _study_request(
        self,
        kind: Callable[..., _requests.Item],
        periods: Periods,
        options: StudyOptions,
        **fields: object,
    ) -> _requests.Item:
        if unknown := options.keys() - StudyOptions.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        sent = {name: value for name, value in options.items() if name not in _NOT_SENT_AS_GIVEN}
        return _study_requests.write_study(
            kind,
            periods,
            model=options.get("model") or self._model,
            with_drift=options.get("drift"),
            **sent,
            **fields,
        )

    def _stream(
        self, method: Callable[..., Any], request: object, timeout: float | None
    ) -> Generator[Any, None, None]:
        call = self._start(method, request, timeout)
        try:
            yield from call
        except grpc.RpcError as error:
            raise translate(error, self._address) from error
        finally:
            call.cancel()

    def _results(
        self,
        method: Callable[..., Any],
        request: Callable[[], object],
        options: StudyOptions,
    ) -> list[api.WordChangeResult]:
        """Give the results of a call that sends progress first. If it breaks, it is made again."""
        attempts = Attempts(self._address, options.get("timeout"), self._resume_seconds)
        on_progress = options.get("on_progress")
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
