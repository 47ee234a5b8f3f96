"""`lexshift import`"""

from argparse import Namespace

from lexshift.cli.output.console import note
from lexshift.models.bundle import check_name
from lexshift.text.errors import InputError
from lexshift.training.evaluation.benchmarks import BENCHMARKS
from lexshift.training.importers.convert import import_checkpoint


def run(arguments: Namespace) -> None:
    name = check_name(arguments.name or arguments.out.name)
    if not set(arguments.trained_on) <= BENCHMARKS.keys():
        raise InputError(f"--trained-on must be one of {', '.join(BENCHMARKS)}")
    bundle = import_checkpoint(arguments.checkpoint, name, arguments.trained_on, arguments.out)
    note(f"wrote {bundle.name}, revision {bundle.revision}, to {arguments.out}")
    if bundle.manifest.architecture.kind == "bi-encoder":
        note("its cosines are only stretched over 1 to 4; `lexshift calibrate` fits a real scale")
