"""`lexshift data`"""

from lexshift.cli.options.training import DataOptions
from lexshift.cli.output.console import note
from lexshift.text.errors import InputError, LexshiftError, UnavailableError
from lexshift.training.data.fetch import fetch, set_folder
from lexshift.training.data.files import data_folder
from lexshift.training.data.public_sets import PUBLIC_SETS


def run(options: DataOptions) -> None:
    """Fetch or check each set. One that fails does not stop the others."""
    data, failed = data_folder(options.data), []
    if unknown := set(options.sets) - PUBLIC_SETS.keys():
        raise InputError(f"unknown set {min(unknown)!r}; use one of {', '.join(PUBLIC_SETS)}")
    reachable = [
        name
        for name, each in PUBLIC_SETS.items()
        if each.downloads or set_folder(name, data).exists()
    ]
    for name in options.sets or reachable:
        try:
            fetch(name, data, options.mirror)
        except LexshiftError as error:
            note(str(error))
            failed.append(name)
        else:
            note(f"{name}: whole ({PUBLIC_SETS[name].terms})")
    if failed:
        raise UnavailableError(f"missing or changed: {', '.join(failed)}")
