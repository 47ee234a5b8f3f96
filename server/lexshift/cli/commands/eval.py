"""`lexshift eval`"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from statistics import fmean

from lexshift import client as sdk
from lexshift.analysis.pair_scorer import find_scoring
from lexshift.cli.connection import connect
from lexshift.cli.gateway_scorer import GatewayScorer, without_errors
from lexshift.cli.options.training import EvalOptions
from lexshift.cli.output.console import note, stamp_fields, write_csv_file, write_rows
from lexshift.cli.output.files import check_file, write_file
from lexshift.models.bundle import (
    DEFAULT_MODEL,
    Bundle,
    default_context_model,
    find_bundle,
    shipped_bundles,
)
from lexshift.models.manifest import PairManifest
from lexshift.scoring.word_scoring import MEAN
from lexshift.text.errors import InputError
from lexshift.training.data.files import data_folder
from lexshift.training.evaluation import cosimlex, estimates
from lexshift.training.evaluation.analysis import annotator_agreement, serious_errors
from lexshift.training.evaluation.benchmarks import (
    Part,
    find_benchmark,
    other_uses,
    refuse_fitted,
    refuse_seen,
)
from lexshift.training.evaluation.curves import sampling_curves
from lexshift.training.evaluation.dev_sets import DEV_SETS
from lexshift.training.evaluation.scorer import Row
from lexshift.training.metrics import estimate

_FOR_WORD_IN_CONTEXT = ("pairs", "word_scoring", "sampling", "humans", "errors", "curves")
_DEV_SUITE = "dev"
_SENSES_ONLY = "axolotl-fi"  # it has no judged pairs, so only the dev suite's measures fit it


def run(options: EvalOptions) -> None:
    """Measure a model on the benchmark that `options` names."""
    name = options.benchmark.lower()
    if name in (_DEV_SUITE, _SENSES_ONLY):
        _refuse_options(options, *_FOR_WORD_IN_CONTEXT, "blend", "server")
        write_rows(options.format, _dev_suite(options))
    elif name == "cosimlex":
        _refuse_options(options, *_FOR_WORD_IN_CONTEXT, "baseline")
        write_rows(options.format, _cosimlex(options))
    else:
        _refuse_options(options, "blend", "baseline")
        _word_in_context(options)


def _refuse_options(options: EvalOptions, *names: str) -> None:
    for name in names:
        if getattr(options, name):
            raise InputError(f"--{name.replace('_', '-')} is not for {options.benchmark}")


def _dev_suite(options: EvalOptions) -> list[Row]:
    # Imported here, since only this benchmark runs the model in the command's own thread.
    from lexshift.training.evaluation.dev_suite import answer, dev_rows
    from lexshift.training.inference import LocalModel

    _among([options.split or "dev"], ["dev"], "--split")
    known = list(DEV_SETS) if options.benchmark.lower() == _DEV_SUITE else [_SENSES_ONLY]
    data = data_folder(options.data)
    sets = {name: DEV_SETS[name](data) for name in _among(options.part, known, "--part")}
    bundles = [find_bundle(options.model)]
    bundles += [find_bundle(options.baseline)] if options.baseline else []
    for bundle, (name, words) in product(bundles, sets.items()):
        bundle.manifest_as(PairManifest)
        pairs = [pair for word in words for pair in word.pairs]
        refuse_seen(bundle, "comedi" if name.startswith("comedi") else name, "dev", pairs)
    results, precisions = [], []
    for bundle in bundles:
        model = LocalModel(bundle)
        results.append(answer(sets, model))
        precisions.append(model.encoder.precision)
    stamp = stamp_fields(sdk.ModelStamp(bundles[0].name, bundles[0].revision, precisions[0]))
    if options.baseline:
        note(
            f"the baseline is {bundles[1].name}, revision {bundles[1].revision}, in {precisions[1]}"
        )
    if rows := [row | stamp for row in dev_rows(*results)]:
        return rows
    raise InputError(f"{_SENSES_ONLY} measures senses, which need a bi-encoder such as base")


def _word_in_context(options: EvalOptions) -> None:
    benchmark = find_benchmark(options.benchmark)
    (split,) = _among([options.split or benchmark.splits[0]], benchmark.splits, "--split")
    data = partial(data_folder, options.data)
    parts = {
        name: benchmark.read(data, split, name)
        for name in _among(options.part, benchmark.parts, "--part")
    }
    needs_anew = bool(options.word_scoring or options.sampling == "paper")
    modes = dict.fromkeys(options.pairs or ["anew" if needs_anew else benchmark.default_pairs])
    if needs_anew and "anew" not in modes:
        raise InputError("--word-scoring and --sampling need --pairs anew")
    if options.errors and "annotated" not in modes:
        raise InputError("--errors needs --pairs annotated")
    if (options.errors or options.curves or "anew" in modes) and not all(
        part.words for part in parts.values()
    ):
        raise InputError("--errors, --curves and --pairs anew need usages of two periods")
    if options.curves:
        from lexshift.training.evaluation.plots import is_plot, plot_curves  # needs matplotlib

        check_file(options.curves / "curves.csv", lambda content: content.startswith(b"curve,x,"))
        check_file(options.curves / "curves.png", is_plot)
    if options.errors:
        check_file(options.errors, lambda content: content.startswith(b"part,word"))

    rows: list[Row] = []
    with connect(options) as (client, name):
        _check_model(_bundle_of(options, client), options, parts)
        model = GatewayScorer(client, name)
        if "annotated" in modes:
            scored = {name: estimates.score_annotated(part, model) for name, part in parts.items()}
            rows += _rows(scored, {"split": split, "pairs": "annotated"}, model)
            errors = [{"part": n} | row for n in scored for row in serious_errors(scored[n])]
        for scoring in (options.word_scoring or [MEAN]) if "anew" in modes else []:
            scored = {
                name: estimates.score_anew(part, model, scoring, options.sampling == "paper")
                for name, part in parts.items()
            }
            rows += _rows(scored, {"split": split, "pairs": "anew", "scoring": scoring}, model)
        for name, part in parts.items() if options.humans else ():
            rows += [{"split": split, "part": name} | row for row in annotator_agreement(part)]
        write_rows(options.format, rows)
        if options.errors:
            write_csv_file(options.errors, errors or [{"part": None, "word": None}])
        if "anew" in modes:
            note("anew: the set's annotated usages, paired again, and not sampled from a corpus")
        if options.curves:
            points = list(sampling_curves(list(parts.values()), model))
            write_csv_file(options.curves / "curves.csv", points)
            write_file(options.curves / "curves.png", plot_curves(points))


def _rows(scored: Mapping[str, estimates.Scored], setting: Row, model: GatewayScorer) -> list[Row]:
    rows = [
        setting | {"part": name} | estimates.part_estimates(each) for name, each in scored.items()
    ]
    if len(rows) > 1:
        rows.append(setting | {"part": "mean"} | estimates.mean_estimates(rows, [*scored.values()]))
    return [row | stamp_fields(model.stamp) for row in rows]


def _bundle_of(options: EvalOptions, client: sdk.Client) -> Bundle | None:
    if not options.server:
        return find_bundle(options.model)
    name = options.model or DEFAULT_MODEL
    revisions = {model.revision for model in client.list_models() if model.name == name}
    return next((each for each in shipped_bundles() if each.revision in revisions), None)


def _check_model(bundle: Bundle | None, options: EvalOptions, parts: Mapping[str, Part]) -> None:
    if bundle is None:
        raise InputError(
            "the server's model is not one that ships, so its training data cannot be checked; "
            "give its bundle's folder with --model, without --server"
        )
    benchmark = options.benchmark
    for scoring in options.word_scoring:
        find_scoring(bundle, scoring)
    for name, part in parts.items():
        refuse_seen(bundle, benchmark, name, part.pairs)
        if set(options.word_scoring) - {MEAN}:
            refuse_fitted(bundle, part)
    for name, part in parts.items():
        if uses := other_uses(bundle, part) & {"calibration", "stopping"}:
            note(f"{name} served {bundle.name} for {' and '.join(sorted(uses))}, which flatters it")
    if bundle.seen_pairs() is None:
        note(f"{bundle.name} was trained elsewhere: make sure that it has not seen {benchmark}")


def _cosimlex(options: EvalOptions) -> list[Row]:
    if options.split == "dev":
        raise InputError("CoSimLex has no dev set")
    data = data_folder(options.data)
    parts = _among(options.part, cosimlex.LANGUAGES, "--part")
    rows = [row for part in parts for row in _cosimlex_language(options, data, part)]
    for blend in dict.fromkeys(row["blend"] for row in rows) if len(parts) > 1 else ():
        own = [row for row in rows if row["blend"] == blend]
        means = {name: fmean(row[name] for row in own) for name in ("subtask1", "subtask2")}
        rows.append({"blend": blend, "part": "mean"} | means)
    return rows


def _cosimlex_language(options: EvalOptions, data: Path, language: str) -> Iterator[Row]:
    gold = cosimlex.read_cosimlex(data, language)
    sent = [(sdk.Context(**vars(a)), sdk.Context(**vars(b))) for a, b in gold.contexts]
    with connect(options, default=default_context_model(language)) as (client, model):
        stream = client.compare_contexts(sent, model=model, language=language, blends=options.blend)
        results = without_errors(stream, len(sent))
    for blend in results[0].blends:
        predicted = [(each.blends[blend].first, each.blends[blend].second) for each in results]
        yield (
            {"blend": blend, "part": language, "items": len(sent)}
            | estimate(cosimlex.subtask1, predicted, gold.similarities).fields("subtask1")
            | estimate(cosimlex.subtask2, predicted, gold.similarities).fields("subtask2")
            | stamp_fields(results[0].model)
        )


def _among(asked: Iterable[str], known: Sequence[str], flag: str) -> list[str]:
    if not set(asked) <= set(known):
        raise InputError(f"{flag} must be {' or '.join(known)}")
    return list(dict.fromkeys(asked or known))
