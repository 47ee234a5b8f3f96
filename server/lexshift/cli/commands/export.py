"""`lexshift export`"""

from lexshift.cli.options.training import ExportOptions
from lexshift.cli.output.console import note
from lexshift.models.bundle import find_bundle, shipped_bundles, with_shipped_partners
from lexshift.training.export import export_configuration, export_model, require_gpu


def run(options: ExportOptions) -> None:
    export = export_configuration if options.config_only else export_model
    chosen = [find_bundle(model) for model in options.model] or shipped_bundles()
    for bundle in with_shipped_partners(chosen):
        note(f"writing {options.out / bundle.name}")
        export(bundle, options.out)
        if options.gpu:
            require_gpu(options.out / bundle.name)
