"""Between the API's messages and the gateway's own types."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Sequence

from lexshift.gateway import limits
from lexshift.gateway.admission import Reserve
from lexshift.gateway.catalog import Catalog, LoadedModel
from lexshift.gateway.context_scorer import ContextScore
from lexshift.gateway.evidence import Evidence, Period, Query, Witness
from lexshift.gateway.pair_scorer import PairScore
from lexshift.gateway.word_change import Comparison
from lexshift.models.manifest import ContextManifest
from lexshift.scoring.change import MIN_USAGES
from lexshift.scoring.errors import InputError
from lexshift.scoring.passage import Passage
from lexshift.scoring.periods import Years
from lexshift.scoring.tokens import MAX_TARGET_TOKENS
from lexshift.scoring.usage import MAX_TEXT_CHARACTERS, Usage
from lexshift.v1 import lexshift_pb2 as api

# Lists that grow with the input are cut here, and quotations at about a page.
_MAX_LISTED = 100
_MAX_QUOTED_CHARACTERS = 2500
# As Python objects. Text that is mostly ASCII takes two bytes a letter once it has a curly quote.
_BYTES_PER_SENT_BYTE = 2
_BYTES_PER_USAGE = 500


def read_usage(message: api.Usage) -> Usage:
    return Usage(message.text, message.start, message.end, message.document or None)


def read_passage(message: api.Context) -> Passage:
    word1, word2 = message.word1, message.word2
    return Passage(message.text, (word1.start, word1.end), (word2.start, word2.end))


async def read_query(
    requests: AsyncIterator[api.WordChangeRequest], reserve: Reserve
) -> tuple[str, Query]:
    """The model's name and the query, from all the requests of a call."""
    first = None
    periods: list[Period] = []
    usages = size = 0
    while (request := await _next_request(requests)) is not None:
        if first is None:
            first = request
            if not 2 <= len(request.periods) <= limits.MAX_PERIODS:
                raise InputError(
                    f"give from 2 to {limits.MAX_PERIODS} periods, not {len(request.periods)}"
                )
            periods = [_read_period(period) for period in request.periods]
        usages += len(request.usages)
        request_bytes = request.ByteSize()
        size += request_bytes
        if usages > limits.MAX_USAGES or size > limits.MAX_CALL_BYTES:
            raise InputError(
                f"a call takes at most {limits.MAX_USAGES:,} usages and "
                f"{limits.MAX_CALL_BYTES // 2**20} MiB; send a sample, or index the texts"
            )
        reserve(_BYTES_PER_SENT_BYTE * request_bytes + _BYTES_PER_USAGE * len(request.usages))
        for item in request.usages:
            if item.period >= len(periods):
                raise InputError(f"a usage names period {item.period}, which was not given")
            given = read_usage(item.usage) if item.HasField("usage") else item.text
            periods[item.period].given.append((item.position, given))
    if first is None:
        raise InputError("the call sent no request")
    sample_size = first.sample_size if first.HasField("sample_size") else None
    return first.model, Query(first.word, periods, first.language or None, sample_size, first.seed)


def write_models(catalog: Catalog, capacity: limits.Capacity) -> api.ListModelsResponse:
    response = api.ListModelsResponse(
        limits=api.Limits(
            max_text_characters=MAX_TEXT_CHARACTERS,
            max_target_tokens=MAX_TARGET_TOKENS,
            max_periods=limits.MAX_PERIODS,
            max_sample_size=limits.MAX_SAMPLE_SIZE,
            max_usages=limits.MAX_USAGES,
            max_call_bytes=limits.MAX_CALL_BYTES,
            max_message_bytes=limits.MAX_MESSAGE_BYTES,
            max_message_items=limits.MAX_MESSAGE_ITEMS,
            max_streams=capacity.max_streams,
            max_streams_per_caller=capacity.max_streams_per_caller,
            max_queued_tokens=capacity.max_queued_tokens,
            max_held_bytes=capacity.max_held_bytes,
        )
    )
    for name, bundle in catalog.bundles.items():
        loaded = catalog.loaded.get(bundle.revision)
        blends = bundle.manifest.blend_names if isinstance(bundle.manifest, ContextManifest) else []
        response.models.add(
            name=name,
            revision=bundle.revision,
            kind=bundle.manifest.architecture.kind,
            description=bundle.manifest.description,
            blends=blends,
            device=loaded.runner.runtime.device if loaded else None,
            precision=loaded.runner.runtime.precision if loaded else None,
        )
    return response


def write_scores(
    model: LoadedModel, outcomes: Sequence[PairScore | InputError]
) -> api.ScorePairsResponse:
    results = [
        api.PairResult(score=outcome.score, truncated=outcome.truncated)
        if isinstance(outcome, PairScore)
        else api.PairResult(error=str(outcome))
        for outcome in outcomes
    ]
    return api.ScorePairsResponse(model=_write_stamp(model), results=results)


def write_contexts(
    model: LoadedModel, outcomes: Sequence[ContextScore | InputError]
) -> api.CompareContextsResponse:
    response = api.CompareContextsResponse(model=_write_stamp(model))
    for outcome in outcomes:
        if isinstance(outcome, InputError):
            response.results.add(error=str(outcome))
            continue
        result = response.results.add(truncated=outcome.truncated)
        for first, second in outcome.similarities:
            result.similarities.add(first=first, second=second, change=second - first)
    return response


def write_progress(done: int, total: int) -> api.WordChangeResponse:
    return api.WordChangeResponse(progress=api.Progress(done=done, total=total))


def write_change(
    model: LoadedModel, periods: Sequence[Evidence], comparisons: Sequence[Comparison]
) -> api.WordChangeResponse:
    result = api.WordChangeResult(
        model=_write_stamp(model),
        periods=map(_write_period, periods),
        comparisons=map(_write_comparison, comparisons),
    )
    return api.WordChangeResponse(result=result)


async def _next_request(
    requests: AsyncIterator[api.WordChangeRequest],
) -> api.WordChangeRequest | None:
    try:
        async with asyncio.timeout(limits.UPLOAD_PAUSE_SECONDS):
            return await anext(requests, None)
    except TimeoutError as error:
        raise InputError(
            f"no request came for {limits.UPLOAD_PAUSE_SECONDS} s; close your side of the call "
            "after the last one"
        ) from error


def _read_period(message: api.Period) -> Period:
    if not message.HasField("years"):
        return Period(message.label, None)
    years = Years(message.years.first, message.years.last)
    return Period(message.label or str(years), years)


def _write_stamp(model: LoadedModel) -> api.ModelStamp:
    return api.ModelStamp(
        name=model.bundle.name,
        revision=model.bundle.revision,
        precision=model.runner.runtime.precision,
    )


def _write_period(evidence: Evidence) -> api.PeriodSummary:
    return api.PeriodSummary(
        label=evidence.label,
        found=sum(evidence.forms.values()),
        used=len(evidence.sample),
        documents=len(set(evidence.documents)),
        forms=dict(Counter(evidence.forms).most_common(_MAX_LISTED)),
        left_out_count=len(evidence.left_out),
        left_out=[
            api.LeftOut(position=position, error=error)
            for position, error in evidence.left_out[:_MAX_LISTED]
        ],
    )


def _write_comparison(comparison: Comparison) -> api.Comparison:
    earlier, later, change = comparison.earlier, comparison.later, comparison.change
    if change is None:
        reason = (
            f"too few usages: {len(earlier.sample)} in {earlier.label} and "
            f"{len(later.sample)} in {later.label}; each needs {MIN_USAGES}"
        )
        return api.Comparison(earlier=earlier.label, later=later.label, reason=reason)
    return api.Comparison(
        earlier=earlier.label,
        later=later.label,
        compare=change.compare,
        within_earlier=change.within_earlier,
        within_later=change.within_later,
        shift=change.shift,
        p_value=change.p_value,
        few_documents=change.few_documents,
        earlier_quotation=_write_quotation(earlier.sample[change.telling_usages[0]]),
        later_quotation=_write_quotation(later.sample[change.telling_usages[1]]),
    )


def _write_quotation(witness: Witness) -> api.Quotation:
    usage = witness.usage
    spare = len(usage.text) - _MAX_QUOTED_CHARACTERS
    skipped = max(min(usage.start - _MAX_QUOTED_CHARACTERS // 2, spare), 0)
    text = usage.text[skipped : skipped + _MAX_QUOTED_CHARACTERS]
    start, end = usage.start - skipped, min(usage.end - skipped, len(text))
    message = api.Usage(text=text, start=start, end=end, document=usage.document)
    return api.Quotation(usage=message, year=witness.year)
