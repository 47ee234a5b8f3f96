"""`lexshift export`"""

from argparse import Namespace

from lexshift.cli.output import note
from lexshift.models.bundle import find_bundle, shipped_bundles
from lexshift.training.export import export_configuration, export_model


def run(arguments: Namespace) -> None:
    export = export_configuration if arguments.config_only else export_model
    for bundle in [find_bundle(model) for model in arguments.model] or shipped_bundles():
        note(f"writing {arguments.out / bundle.name}")
        export(bundle, arguments.out)
