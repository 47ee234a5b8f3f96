"""`lexshift scan`"""

from argparse import Namespace

from lexshift.cli.run_record import Settings
from lexshift.cli.study import corpus_of, run_study


def run(arguments: Namespace) -> None:
    settings = Settings.from_arguments(arguments, candidates=arguments.candidates)
    run_study(arguments, settings, corpus_of(arguments))
