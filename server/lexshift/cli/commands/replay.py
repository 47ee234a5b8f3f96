"""`lexshift replay`"""

import os
from dataclasses import replace

from lexshift.cli.options.corpus import ReplayOptions
from lexshift.cli.run_record import read_record
from lexshift.cli.study import corpus_of, run_study
from lexshift.models.triton_contract import PRECISION_VARIABLE


def run(options: ReplayOptions) -> None:
    record = read_record(options.file)
    options = replace(
        options,
        model=options.model or record.model.name,
        language=options.language or record.corpus.language,
    )
    if not options.server:
        from lexshift.models.precision import can_run  # a mere client need not import torch

        if can_run(record.model.precision):
            os.environ.setdefault(PRECISION_VARIABLE, record.model.precision)
    run_study(options, record.settings, corpus_of(options, options.corpus), replaying=record)
