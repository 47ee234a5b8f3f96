"""`lexshift calibrate`"""

from argparse import Namespace

import numpy as np

from lexshift.cli.connection import connect
from lexshift.cli.output.console import note, stamp_fields, write_rows
from lexshift.cli.served import GatewayModel
from lexshift.models.bundle import check_name, find_bundle
from lexshift.text.language import language_code
from lexshift.training.data.own import read_own_pairs
from lexshift.training.packaging import check_unused
from lexshift.training.recalibrate import check_judgments, held_out_gain, write_recalibrated


def run(arguments: Namespace) -> None:
    check_unused(arguments.out)
    name, bundle = check_name(arguments.name or arguments.out.name), find_bundle(arguments.model)
    language = language_code(arguments.language) if arguments.language else None
    pairs = read_own_pairs(arguments.file, language, arguments.encoding)
    check_judgments(pairs)
    with connect(arguments) as (client, served):
        model = GatewayModel(client, served)
        scores = np.array(model.score_pairs([pair.usages for pair in pairs]))
    result = held_out_gain(scores, pairs)
    written = write_recalibrated(bundle, scores, pairs, name, arguments.out)
    row = {"pairs": len(pairs), "error_before": result.before, "error_after": result.after}
    write_rows(arguments.format, [row | result.gain.fields("gain") | stamp_fields(model.stamp)])
    note("errors are root mean squares on held-out pairs, on the 1 to 4 scale")
    if result.gain.low <= 0:
        note(f"the gain may be chance: {bundle.name} itself serves as well")
    note(f"wrote {written.name}, revision {written.revision}, to {arguments.out}")
