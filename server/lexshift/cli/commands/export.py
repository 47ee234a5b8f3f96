"""`lexshift export`"""

from argparse import Namespace

from lexshift.cli.output.console import note
from lexshift.models.bundle import find_bundle, shipped_bundles, with_shipped_partners
from lexshift.training.export import export_configuration, export_model, require_gpu


def run(arguments: Namespace) -> None:
    export = export_configuration if arguments.config_only else export_model
    chosen = [find_bundle(model) for model in arguments.model] or shipped_bundles()
    for bundle in with_shipped_partners(chosen):
        note(f"writing {arguments.out / bundle.name}")
        export(bundle, arguments.out)
        if arguments.gpu:
            require_gpu(arguments.out / bundle.name)
