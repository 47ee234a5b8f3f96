"""What `demo`, `change`, `scan` and `replay` share: run the comparison, and write it out."""

from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path

from lexshift.cli.connection import connect
from lexshift.cli.indexing import reader_options, report_indexing
from lexshift.cli.options.corpus import ChangeOptions, ReplayOptions, ScanOptions, StudyOptions
from lexshift.cli.output.console import note
from lexshift.cli.output.durel import durel_files
from lexshift.cli.output.files import write_file
from lexshift.cli.output.ranking import rank_words, write_ranking
from lexshift.cli.output.report.page import write_report
from lexshift.cli.progress import progress_bar
from lexshift.cli.run_record import RunRecord, Settings
from lexshift.client import Client, WordChange
from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.local.corpus import as_index
from lexshift.models.bundle import find_bundle
from lexshift.text.errors import InputError

Corpus = AbstractContextManager[Path | None]


def corpus_of(options: ChangeOptions | ScanOptions | ReplayOptions, corpus: str | None) -> Corpus:
    if bool(options.server) == bool(corpus):
        raise InputError("give either a corpus or --server, which answers from its own corpus")
    if not corpus:
        return nullcontext()
    return as_index(Path(corpus), options.language, reader_options(options), report_indexing)


def run_study(
    options: StudyOptions, settings: Settings, corpus: Corpus, replaying: RunRecord | None = None
) -> None:
    _check_destinations(options)
    if not getattr(options, "server", None):  # before the wait for an index
        bundle = find_bundle(options.model)
        if replaying:
            _check_same("model", replaying.model.revision, bundle.revision)
    with corpus as index:
        if index and replaying:
            with closing(CorpusIndex(index)) as opened:
                _check_same("corpus", replaying.corpus.hash, opened.hash)
        with connect(options, index) as (client, model):
            if replaying:  # a server's model is known only now
                for revision in (m.revision for m in client.list_models() if m.name == model):
                    _check_same("model", replaying.model.revision, revision)
            changes = _compare(client, model, settings, bool(options.durel))
    record = RunRecord.of(settings, changes)
    if replaying:
        _check_same("model", replaying.model.revision, record.model.revision)
        _check_same("corpus", replaying.corpus.hash, record.corpus.hash)
        if replaying.model.precision != record.model.precision:
            note(f"the record was made in {replaying.model.precision}, so figures may differ")

    ranked = rank_words(changes)
    # Files first: a reader that closes the pipe must not cost the user these.
    if options.record:
        options.record.write_text(record.model_dump_json(indent=2) + "\n", "utf-8")
    if options.report:
        write_report(options.report, ranked, record)
    if options.durel:
        for name, table in durel_files(ranked):
            write_file(options.durel / name, table)
    write_ranking(options.format, ranked, record)


def _compare(
    client: Client, model: str | None, settings: Settings, with_usages: bool
) -> list[WordChange]:
    options = settings.model_dump(exclude={"periods", "words", "candidates"})
    options |= {"model": model, "include_usages": with_usages}
    with progress_bar() as advance:
        if settings.words is None:
            return client.scan(
                settings.periods, candidates=settings.candidates, on_progress=advance, **options
            )
        return client.compare_words(
            settings.words, settings.periods, on_progress=advance, **options
        )


def _check_destinations(options: StudyOptions) -> None:
    """Before the long work. The suffixes keep a slip from overwriting the user's own files."""
    for flag, suffixes in (("report", (".html", ".htm")), ("record", (".json",))):
        if path := getattr(options, flag):
            if path.suffix.lower() not in suffixes or path.is_dir():
                raise InputError(f"--{flag} must name a file that ends in {suffixes[0]}")
            path.parent.mkdir(parents=True, exist_ok=True)
    if folder := options.durel:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise InputError(f"{folder} is not empty; give --durel a new folder")


def _check_same(what: str, recorded: str, found: str) -> None:
    if recorded != found:
        raise InputError(f"the record was made with the {what} {recorded}, but this one is {found}")
