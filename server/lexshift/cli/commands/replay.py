"""`lexshift replay`"""

import os
from argparse import Namespace

from lexshift.cli.run_record import read_record
from lexshift.cli.study import corpus_of, run_study
from lexshift.models.bundle import shipped_revisions
from lexshift.models.triton_contract import PRECISION_VARIABLE


def run(arguments: Namespace) -> None:
    record = read_record(arguments.file)
    arguments.model = arguments.model or record.model.name
    arguments.language = arguments.language or record.corpus.language
    if not getattr(arguments, "server", None):
        from lexshift.models.precision import can_run  # a mere client need not import torch

        if arguments.model == record.model.name and record.model.revision in shipped_revisions():
            arguments.model = record.model.revision  # the name may have other weights by now
        if can_run(record.model.precision):
            os.environ.setdefault(PRECISION_VARIABLE, record.model.precision)
    run_study(arguments, record.settings, corpus_of(arguments), replaying=record)
