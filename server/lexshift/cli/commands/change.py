"""`lexshift change`"""

from contextlib import closing
from pathlib import Path

from lexshift.cli.connection import corpus_of_server, remote_client
from lexshift.cli.corpus_argument import corpus_of
from lexshift.cli.options.corpus import ChangeOptions
from lexshift.cli.run_record import StudySettings
from lexshift.cli.sense_table import read_senses
from lexshift.cli.study import run_study
from lexshift.cli.terms import corpus_and_terms
from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.corpus.index.schema import is_index


def run(options: ChangeOptions) -> None:
    corpus, terms = corpus_and_terms(options.corpus, options.words, options.server)
    settings = StudySettings.of_comparison(options, words=terms)
    if options.senses:
        labels = read_senses(options.senses, terms, _language(options))
        settings = settings.model_copy(update={"senses": labels})
    run_study(options, settings, corpus_of(options, corpus))


def _language(options: ChangeOptions) -> str | None:
    """The corpus's language, without waiting for a source to be indexed."""
    if client := remote_client(options):
        with client:
            return corpus_of_server(client).language
    if is_index(Path(options.corpus)):
        with closing(CorpusIndex(Path(options.corpus))) as index:
            return index.language
    return options.language
