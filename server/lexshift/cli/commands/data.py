"""`lexshift data`"""

from argparse import Namespace

from lexshift.cli.output.console import note
from lexshift.text.errors import InputError, LexshiftError, UnavailableError
from lexshift.training.data.fetch import PUBLIC_SETS, fetch
from lexshift.training.data.files import data_folder


def run(arguments: Namespace) -> None:
    data, failed = data_folder(arguments.data), []
    if unknown := set(arguments.sets) - PUBLIC_SETS.keys():
        raise InputError(f"unknown set {min(unknown)!r}; use one of {', '.join(PUBLIC_SETS)}")
    reachable = [
        name for name, each in PUBLIC_SETS.items() if each.downloads or (data / name).exists()
    ]
    for name in arguments.sets or reachable:
        try:
            fetch(name, data, arguments.mirror)
        except LexshiftError as error:
            note(str(error))
            failed.append(name)
        else:
            note(f"{name}: whole ({PUBLIC_SETS[name].terms})")
    if failed:
        raise UnavailableError(f"missing or changed: {', '.join(failed)}")
