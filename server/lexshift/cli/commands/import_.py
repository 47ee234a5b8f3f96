"""`lexshift import`"""

from lexshift.cli.options.training import ImportOptions
from lexshift.cli.output.console import note
from lexshift.models.bundle import check_name
from lexshift.text.errors import InputError
from lexshift.training.evaluation.benchmarks import BENCHMARKS
from lexshift.training.importers.convert import import_checkpoint


def run(options: ImportOptions) -> None:
    """Write another system's checkpoint as a bundle."""
    name = check_name(options.name or options.out.name)
    if not set(options.trained_on) <= BENCHMARKS.keys():
        raise InputError(f"--trained-on must be one of {', '.join(BENCHMARKS)}")
    bundle = import_checkpoint(
        options.checkpoint, name, options.trained_on, options.out, options.output_scale
    )
    note(f"wrote {bundle.name}, revision {bundle.revision}, to {options.out}")
    if bundle.manifest.architecture.has_vectors:
        note("its cosines are only stretched over 1 to 4; `lexshift calibrate` fits a real scale")
