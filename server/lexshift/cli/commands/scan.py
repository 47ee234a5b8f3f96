"""`lexshift scan`"""

from lexshift.cli.options.corpus import ScanOptions
from lexshift.cli.run_record import Settings
from lexshift.cli.study import corpus_of, run_study


def run(options: ScanOptions) -> None:
    settings = Settings.from_options(options, candidates=options.candidates)
    run_study(options, settings, corpus_of(options, options.corpus))
