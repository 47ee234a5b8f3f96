"""`lexshift replay`"""

import os
from dataclasses import replace

from lexshift.cli.corpus_argument import corpus_of
from lexshift.cli.options.corpus import ReplayOptions
from lexshift.cli.replaying import Replay
from lexshift.cli.run_record import read_record
from lexshift.cli.study import run_study
from lexshift.models.bundle import shipped_bundles
from lexshift.models.triton_contract import PRECISION_VARIABLE
from lexshift.text.errors import NotFoundError


def run(options: ReplayOptions) -> None:
    record = read_record(options.file)
    recorded = record.model
    if not options.server:
        from lexshift.models.precision import can_run  # a mere client need not import torch

        if not options.model and recorded.name not in [each.name for each in shipped_bundles()]:
            raise NotFoundError(
                f"the record was made with the model {recorded.name!r}, which does not come with "
                "lexshift; give its bundle's folder, or another model, with --model"
            )
        if can_run(recorded.precision):
            os.environ.setdefault(PRECISION_VARIABLE, recorded.precision)
    options = replace(
        options,
        model=options.model or recorded.name,
        language=options.language or record.corpus.language,
    )
    replay = Replay(record, options.allow_other_corpus)
    run_study(options, record.settings, corpus_of(options, options.corpus), replay)
