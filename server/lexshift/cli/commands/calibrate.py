"""`lexshift calibrate`"""

import numpy as np

from lexshift.cli.connection import connect
from lexshift.cli.gateway_scorer import GatewayScorer
from lexshift.cli.options.training import CalibrateOptions
from lexshift.cli.output.console import note, stamp_fields, write_rows
from lexshift.cli.output.files import check_folder
from lexshift.models.bundle import check_name, find_bundle
from lexshift.text.language import language_code
from lexshift.training.data.own import read_own_pairs
from lexshift.training.packaging import check_unused
from lexshift.training.recalibrate import check_judgments, held_out_gain, write_recalibrated


def run(options: CalibrateOptions) -> None:
    """Fit a model's scale to a user's judgments, and write the result as a new bundle."""
    check_unused(options.out)
    check_folder(options.out.parent)
    name, bundle = check_name(options.name or options.out.name), find_bundle(options.model)
    language = language_code(options.language) if options.language else None
    pairs = read_own_pairs(options.file, language, options.encoding)
    check_judgments(pairs)
    with connect(options) as (client, served):
        model = GatewayScorer(client, served)
        scores = np.array(model.score_pairs([pair.usages for pair in pairs]))
    result = held_out_gain(scores, pairs)
    written = write_recalibrated(bundle, scores, pairs, name, options.out)
    row = {"pairs": len(pairs), "error_before": result.before, "error_after": result.after}
    write_rows(options.format, [row | result.gain.fields("gain") | stamp_fields(model.stamp)])
    note("errors are root mean squares on held-out pairs, on the 1 to 4 scale")
    if result.gain.low <= 0:
        note(f"the gain may be chance: {bundle.name} itself serves as well")
    note(f"wrote {written.name}, revision {written.revision}, to {options.out}")
