"""Between the API's messages and the gateway's own types."""

from collections.abc import Sequence

from lexshift.gateway import limits
from lexshift.gateway.catalog import Catalog, LoadedModel
from lexshift.gateway.context_scorer import ContextScore
from lexshift.gateway.pair_scorer import PairScore
from lexshift.models.manifest import ContextManifest
from lexshift.text.errors import InputError
from lexshift.text.passage import Passage
from lexshift.text.tokens import MAX_TARGET_TOKENS
from lexshift.text.usage import MAX_TEXT_CHARACTERS, Usage
from lexshift.v1 import lexshift_pb2 as api


def read_usage(message: api.Usage) -> Usage:
    return Usage(message.text, message.start, message.end, message.document or None)


def read_passage(message: api.Context) -> Passage:
    word1, word2 = message.word1, message.word2
    return Passage(message.text, (word1.start, word1.end), (word2.start, word2.end))


def write_models(catalog: Catalog, capacity: limits.Capacity) -> api.ListModelsResponse:
    response = api.ListModelsResponse(
        limits=api.Limits(
            max_text_characters=MAX_TEXT_CHARACTERS,
            max_target_tokens=MAX_TARGET_TOKENS,
            max_periods=limits.MAX_PERIODS,
            max_sample_size=limits.MAX_SAMPLE_SIZE,
            max_words=limits.MAX_WORDS,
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
        manifest = bundle.manifest
        response.models.add(
            name=name,
            revision=bundle.revision,
            kind=manifest.architecture.kind,
            description=manifest.description,
            blends=manifest.blend_names if isinstance(manifest, ContextManifest) else [],
            word_scorings=[] if isinstance(manifest, ContextManifest) else manifest.scorings,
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
    return api.ScorePairsResponse(model=write_stamp(model), results=results)


def write_contexts(
    models: Sequence[LoadedModel], outcomes: Sequence[ContextScore | InputError]
) -> api.CompareContextsResponse:
    response = api.CompareContextsResponse(model=write_stamp(*models))
    for outcome in outcomes:
        if isinstance(outcome, InputError):
            response.results.add(error=str(outcome))
            continue
        result = response.results.add(truncated=outcome.truncated)
        for first, second in outcome.similarities:
            result.similarities.add(first=first, second=second, change=second - first)
    return response


def write_stamp(model: LoadedModel, *partners: LoadedModel) -> api.ModelStamp:
    precisions = dict.fromkeys(each.runner.runtime.precision for each in (model, *partners))
    return api.ModelStamp(
        name=model.bundle.name, revision=model.bundle.revision, precision="+".join(precisions)
    )
