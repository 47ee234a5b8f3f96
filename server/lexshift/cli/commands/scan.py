"""`lexshift scan`"""

from lexshift.cli.corpus_argument import corpus_of
from lexshift.cli.options.corpus import ScanOptions
from lexshift.cli.run_record import StudySettings
from lexshift.cli.study import run_study


def run(options: ScanOptions) -> None:
    settings = StudySettings.of_comparison(
        options, candidates=options.candidates, min_usages=options.min_usages
    )
    run_study(options, settings, corpus_of(options, options.corpus))
