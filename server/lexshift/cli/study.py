"""What `demo`, `change`, `scan` and `replay` share: run the comparison, and write it out."""

from argparse import Namespace
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path

from lexshift.cli.connection import connect
from lexshift.cli.indexing import reading_of, temporary_index
from lexshift.cli.output.console import note
from lexshift.cli.output.durel import write_durel
from lexshift.cli.output.ranking import rank_words, write_ranking
from lexshift.cli.output.report.page import write_report
from lexshift.cli.progress import progress_bar
from lexshift.cli.run_record import RunRecord, Settings
from lexshift.client import Client, WordChange
from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.corpus.index.schema import is_index
from lexshift.models.bundle import find_bundle
from lexshift.text.errors import InputError, NotFoundError

Corpus = AbstractContextManager[Path | None]


def corpus_of(arguments: Namespace) -> Corpus:
    if bool(arguments.server) == bool(arguments.corpus):
        raise InputError("give either a corpus or --server, which answers from its own corpus")
    if arguments.server:
        return nullcontext()
    source = Path(arguments.corpus)
    if not source.exists():
        raise NotFoundError(f"{source} does not exist")
    if is_index(source):
        return nullcontext(source)
    if source.is_file() and not arguments.language:
        raise InputError(f"{source} is not a corpus index; to read it as texts, give --language")
    return temporary_index(source, arguments.language, reading_of(arguments))


def run_study(
    arguments: Namespace, settings: Settings, corpus: Corpus, replaying: RunRecord | None = None
) -> None:
    _check_destinations(arguments)
    if not getattr(arguments, "server", None):  # before the wait for an index
        bundle = find_bundle(arguments.model)
        if replaying:
            _check_same("model", replaying.model.revision, bundle.revision)
    with corpus as index:
        if index and replaying:
            with closing(CorpusIndex(index)) as opened:
                _check_same("corpus", replaying.corpus.hash, opened.hash)
        with connect(arguments, index) as (client, model):
            if replaying:  # a server's model is known only now
                for revision in (m.revision for m in client.list_models() if m.name == model):
                    _check_same("model", replaying.model.revision, revision)
            changes = _compare(client, model, settings, bool(arguments.durel))
    record = RunRecord.of(settings, changes)
    if replaying:
        _check_same("model", replaying.model.revision, record.model.revision)
        _check_same("corpus", replaying.corpus.hash, record.corpus.hash)
        if replaying.model.precision != record.model.precision:
            note(f"the record was made in {replaying.model.precision}, so figures may differ")

    ranked = rank_words(changes)
    # Files first: a reader that closes the pipe must not cost the user these.
    if arguments.record:
        arguments.record.write_text(record.model_dump_json(indent=2) + "\n", "utf-8")
    if arguments.report:
        write_report(arguments.report, ranked, record)
    if arguments.durel:
        write_durel(arguments.durel, ranked)
    write_ranking(arguments.format, ranked, record)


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


def _check_destinations(arguments: Namespace) -> None:
    """Before the long work. The suffixes keep a slip from overwriting the user's own files."""
    for flag, suffixes in (("report", (".html", ".htm")), ("record", (".json",))):
        if path := getattr(arguments, flag):
            if path.suffix.lower() not in suffixes or path.is_dir():
                raise InputError(f"--{flag} must name a file that ends in {suffixes[0]}")
            path.parent.mkdir(parents=True, exist_ok=True)
    if folder := arguments.durel:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise InputError(f"{folder} is not empty; give --durel a new folder")


def _check_same(what: str, recorded: str, found: str) -> None:
    if recorded != found:
        raise InputError(f"the record was made with the {what} {recorded}, but this one is {found}")
