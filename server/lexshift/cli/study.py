"""What `demo`, `change`, `scan` and `replay` share: run the comparison, and write it out."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing

from lexshift.cli.connection import connect, corpus_of_server
from lexshift.cli.corpus_argument import Corpus
from lexshift.cli.options.corpus import ResultOptions
from lexshift.cli.output.console import note
from lexshift.cli.output.ranking import rank_words
from lexshift.cli.output.study_results import write_study
from lexshift.cli.progress import progress_bar
from lexshift.cli.replaying import Replay
from lexshift.cli.run_record import RunRecord, SenseLabel, StudySettings
from lexshift.cli.study_files import StudyFiles
from lexshift.client import Client, Error, StudyOptions, Usage, WordChange, WordTurnover
from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.models.bundle import find_bundle


def run_study(
    options: ResultOptions, settings: StudySettings, corpus: Corpus, replay: Replay | None = None
) -> None:
    """Check all that can be checked, do the work, and write the files and the results."""
    files = StudyFiles(options)
    settings = settings.model_copy(
        update={
            "rank_by": options.rank_by or settings.rank_by,
            "attestations": options.attestations or settings.attestations,
        }
    )
    if not getattr(options, "server", None):
        find_bundle(options.model)  # a wrong name is found before the wait for an index
    with corpus as index:
        if index and replay:
            with closing(CorpusIndex(index)) as opened:
                replay.recognise(opened)
                replay.check_corpus(opened.hash, opened.documents)
        with connect(options, index) as (client, model):
            if replay and not index:
                stamp = corpus_of_server(client)
                replay.check_corpus(stamp.hash, stamp.documents)
            changes = _compare(client, model, settings, files.need_usages)
            is_wanted = settings.words is None or files.need_turnover
            turnover = _new_and_gone(client, settings) if is_wanted else None
    record = RunRecord.of(settings, changes)
    if replay:
        record = record.model_copy(update={"notices": replay.notices(record)})

    ranked = rank_words(changes, settings.rank_by)
    # Files first: a reader that closes the pipe must not cost the user these. But whatever goes
    # wrong with them, the results still reach standard output.
    try:
        files.write(ranked, record, turnover)
    finally:
        write_study(options.format, ranked, record, turnover)


def _compare(
    client: Client, model: str | None, settings: StudySettings, with_usages: bool
) -> list[WordChange]:
    parts = settings.subcorpora()
    senses = {word: _by_sense(labels) for word, labels in settings.senses.items()}
    with progress_bar() as advance:
        options = StudyOptions(
            model=model,
            sample_size=settings.sample_size,
            seed=settings.seed,
            group_by=settings.group_by,
            sampling=settings.sampling,
            word_scoring=settings.word_scoring,
            drift=settings.drift,
            attestations=settings.attestations,
            include_usages=with_usages,
            on_progress=advance,
        )
        if settings.words is None:
            return client.scan(
                parts, candidates=settings.candidates, min_usages=settings.min_usages, **options
            )
        if senses and len(settings.words) == 1:
            # This call sends the labels in parts, so it takes any number of them.
            ((word, forms),) = settings.words.items()
            return [client.word_change(word, parts, forms=forms, senses=senses[word], **options)]
        return client.compare_words(settings.words, parts, senses=senses, **options)


def _new_and_gone(client: Client, settings: StudySettings) -> list[WordTurnover] | None:
    """A failure here, as with a gateway that is too old for the call, must not cost the scan."""
    try:
        return client.new_and_gone_words(settings.subcorpora(), group_by=settings.group_by)
    except Error as error:
        note(f"the words that are new or gone could not be listed: {error}")
        return None


def _by_sense(labels: Sequence[SenseLabel]) -> dict[str, list[Usage]]:
    senses = defaultdict(list)
    for label in labels:
        senses[label.sense].append(Usage(label.text, label.start, label.end, label.document))
    return senses
